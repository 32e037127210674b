//! On a kart circuit or a rally track, gates count in order and in the right direction.

use std::sync::Arc;

use bevy::math::DVec3;
use overdraw::{
    content::map::Mode,
    sim::{
        Race, Rivals, Setup, driver, gates,
        progress::{Progress, RaceGate, TickPath},
    },
    world::Course,
};

use crate::support::{case, course, inputs, maps_of, shipped};

/// Every shipped kart circuit and rally track.
pub fn circuits() -> Vec<Arc<Course>> {
    let maps = [Mode::City, Mode::Rally].into_iter().flat_map(maps_of);
    let circuits: Vec<_> = maps
        .map(|id| shipped(&id).0)
        .filter(|course| course.route().is_some())
        .collect();
    assert!(circuits.len() >= 12);
    circuits
}

fn gates_of(course: &Course) -> Vec<RaceGate> {
    gates::in_route_order(&course.gates, course.route().unwrap())
}

/// The progress of a car that covers each of these lines in one tick.
fn after(course: &Course, gates: &[RaceGate], lines: impl Iterator<Item = [DVec3; 2]>) -> Progress {
    let mut progress = Progress::new(&course.gates);
    for (tick, [from, to]) in (0..).zip(lines) {
        progress.advance(|| gates.iter(), course.laps, TickPath { from, to, tick });
    }
    progress
}

/// The lines of one lap of the route, from just after the start line.
fn lap(course: &Course) -> Vec<[DVec3; 2]> {
    let route = course.route().unwrap();
    let line = |index| [1, 2].map(|step| route.points[route.ahead(index, step)].position);
    (0..route.points.len()).map(line).collect()
}

/// A short line through a gate, in the direction that counts.
fn through(gate: &RaceGate) -> [DVec3; 2] {
    [-0.5, 0.5].map(|metres| gate.gate.centre + gate.order.unwrap().forward * metres)
}

#[test]
fn driving_meadow_ring_backwards_counts_no_lap() {
    let course = course("city/meadow-ring");
    let script = inputs(&case("reverse-meadow-ring.txt"));
    let ticks = script.len() as u32;
    let mut race = Race::new(&course, Setup::against(&course, Rivals::None, 0));
    let run = driver::drive(&mut race, &mut [script], ticks, |_| {});
    assert_eq!(race.car(0).progress().laps, 0);
    assert_eq!(run.score_or_time(), None);
}

#[test]
fn on_every_circuit_a_lap_counts_forwards_and_no_gate_counts_backwards() {
    for course in circuits() {
        let gates = gates_of(&course);
        let forwards = after(&course, &gates, lap(&course).into_iter());
        assert_eq!(
            (forwards.laps, forwards.splits_ms.len()),
            (1, gates.len()),
            "{}",
            course.card.id
        );

        let backwards = lap(&course).into_iter().rev().map(|[from, to]| [to, from]);
        let backwards = after(
            &course,
            &gates,
            backwards.cycle().take(3 * lap(&course).len()),
        );
        assert_eq!(backwards.laps, 0, "{}", course.card.id);
    }
}

#[test]
fn a_gate_that_is_taken_out_of_turn_or_from_behind_does_not_count() {
    for course in circuits() {
        let gates = gates_of(&course);
        let mut in_turn = gates.clone();
        in_turn.sort_by_key(|gate| std::cmp::Reverse(gate.order.unwrap().checkpoints_left));

        let all = after(&course, &gates, in_turn.iter().map(through));
        let without_the_first = after(&course, &gates, in_turn.iter().skip(1).map(through));
        let from_behind = after(
            &course,
            &gates,
            in_turn.iter().map(through).map(|[from, to]| [to, from]),
        );
        assert_eq!(all.laps, 1);
        assert_eq!(without_the_first.splits_ms, [0; 0]);
        assert_eq!(from_behind.splits_ms, [0; 0]);
    }
}

#[test]
fn a_designer_may_list_gates_in_any_order_and_draw_them_either_way_round() {
    let course = course("rally/pine-loop");
    let mut shuffled = course.gates.clone();
    shuffled[1..].reverse();
    shuffled[1].rotation *= bevy::math::DQuat::from_xyzw(0.0, 1.0, 0.0, 0.0);
    let gates = gates::in_route_order(&shuffled, course.route().unwrap());
    assert_eq!(after(&course, &gates, lap(&course).into_iter()).laps, 1);
}
