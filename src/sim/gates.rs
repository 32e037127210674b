//! Puts a course's gates in a race, and tests each car's path against them.
//!
//! On a stunt track, checkpoints count in any order and from either side. On a circuit they count
//! in the order and the direction of its route.

use bevy::{math::DVec3, prelude::*};

use super::{
    Motion, Race,
    events::{EventKind, Events},
    progress::{GateOrder, Progress, RaceGate, TickPath},
    race::{Clock, Phase},
    state::Id,
};
use crate::world::{
    gate::{Gate, GateKind},
    route::Route,
};

#[derive(Resource, Clone, Copy, Debug, Reflect)]
#[reflect(Resource)]
pub struct Laps(pub u32);

pub fn in_any_order(gates: &[Gate]) -> Vec<RaceGate> {
    let numbered = gates.iter().enumerate();
    numbered
        .map(|(number, &gate)| RaceGate::in_any_order(number, gate))
        .collect()
}

/// A designer may list a circuit's gates in any order and draw them either way round, so both
/// are taken from the route.
pub fn in_route_order(gates: &[Gate], route: &Route) -> Vec<RaceGate> {
    let points = route_points(gates, route);
    let checkpoints =
        || (0..gates.len()).filter(|&number| gates[number].kind == GateKind::Checkpoint);
    let ordered = |(number, &gate): (usize, &Gate)| {
        let checkpoints_left = match gate.kind {
            GateKind::Finish => 0,
            GateKind::Checkpoint => checkpoints()
                .filter(|&other| (points[other], other) >= (points[number], number))
                .count(),
        };
        let normal = gate.rotation * DVec3::NEG_Z;
        let order = GateOrder {
            checkpoints_left: checkpoints_left as u32,
            forward: normal * normal.dot(route.forward(points[number])).signum(),
        };
        RaceGate {
            number,
            gate,
            order: Some(order),
        }
    };
    gates.iter().enumerate().map(ordered).collect()
}

/// For each gate of a circuit, the point of the route just before it.
pub(super) fn route_points(gates: &[Gate], route: &Route) -> Vec<usize> {
    let point = |gate| route.nearest_crossing(gate).unwrap_or(0);
    gates.iter().map(point).collect()
}

/// Adds gates that stand still and are the same for every car.
pub(super) fn install(race: &mut Race, gates: Vec<RaceGate>) {
    for gate in gates {
        let name = Name::new(format!("{:?} {}", gate.gate.kind, gate.number));
        race.world.spawn((name, gate));
    }
    race.world.insert_resource(Laps(race.course.laps));
    race.schedule.add_systems(pass_gates.in_set(Phase::Gates));
}

fn pass_gates(
    clock: Res<Clock>,
    laps: Res<Laps>,
    gates: Query<&RaceGate>,
    mut cars: Query<(&Id, &Motion, &mut Progress)>,
    mut events: ResMut<Events>,
) {
    for (&id, motion, mut progress) in &mut cars {
        progress.advance(|| gates.iter(), laps.0, path_of(motion, clock.0));
        report_gate(id, &progress, &mut events);
    }
}

pub(super) fn path_of(motion: &Motion, tick: u32) -> TickPath {
    TickPath {
        from: motion.from,
        to: motion.pose.position,
        tick,
    }
}

/// Emits an event if the car has just passed a gate.
pub(super) fn report_gate(car: Id, progress: &Progress, events: &mut Events) {
    if progress.just_passed.is_some()
        && let Some(&time_ms) = progress.splits_ms.last()
    {
        let finished = progress.finish_ms.is_some();
        events.emit(car, EventKind::Gate { time_ms, finished });
    }
}
