//! A race of up to eight planar cars round a route: the grid, their knocks and respawns, and who is ahead.

use std::sync::Arc;

use arrayvec::ArrayVec;
use bevy::{
    math::{DVec2, DVec3, Vec3Swizzles},
    prelude::*,
};

use super::{
    Input, Motion, Race,
    planar::{self, Car, Cars, forward, shove},
    progress::Progress,
    race::{Clock, LiveTuning, Phase, Snapshot},
    rival::{self, Rival},
};
use crate::{
    content::planar::Tuning,
    world::{arena::Arena, route::Route},
};

pub const CARS: usize = 8;
/// A car that has fallen this far is put back.
const LOST_METRES: f64 = -7.0;

#[derive(Resource, Clone)]
pub(super) struct Circuit {
    pub arena: Arc<dyn Arena>,
    pub route: Arc<Route>,
    /// Where the route meets each gate. The finish is the first.
    gate_points: Vec<usize>,
}

/// How far round a car is.
#[derive(Component, Clone, Copy, Debug, Reflect)]
#[reflect(Component)]
pub struct Racer {
    /// Its place on the route, and how many points that is from the start line, laps and all.
    pub index: usize,
    pub points: i64,
    /// The place on the route of the first gate that it has gone past and not through.
    pub missed: Option<usize>,
}

/// The player starts at the back.
pub(super) fn install(race: &mut Race, arena: Arc<dyn Arena>, route: &Arc<Route>, tuning: &Tuning) {
    let gate_points = race
        .course
        .gates
        .iter()
        .map(|gate| route.crossing(gate).unwrap_or(0))
        .collect();
    let circuit = Circuit {
        arena,
        route: route.clone(),
        gate_points,
    };
    let mut cars = vec![race.player];
    for (number, rival) in (1..).zip(rival::field(&circuit, tuning, &race.setup)) {
        let state = (rival, Input::default(), Progress::new(&race.course.gates));
        cars.push(
            race.world
                .spawn((Name::new(format!("Rival {number}")), state))
                .id(),
        );
    }
    let count = cars.len();
    let rows = (tuning.body.length / 2.2).round().max(1.0) as isize;
    for (slot, &entity) in (0..).zip(cars.iter().rev()) {
        let (points, side) = (
            -2 - slot * rows,
            if count == 1 {
                0.0
            } else {
                [-0.4, 0.4][slot as usize % 2]
            },
        );
        let (mut car, index) = (Car::default(), route.ahead(0, points));
        car.put_back(across(route, index, side), route.forward(index).xz());
        let racer = Racer {
            index,
            points: points as i64,
            missed: None,
        };
        race.world
            .entity_mut(entity)
            .insert((car, car.motion(car.place(), true), racer));
    }
    race.get_mut::<Progress>().place = (count > 1).then_some(count as u32);
    race.world.insert_resource(circuit);
    race.world.insert_resource(Cars(cars));
    race.world.insert_resource(LiveTuning(tuning.clone()));
    race.schedule.add_systems((
        (steer_rivals, drive).chain().in_set(Phase::Move),
        rank.in_set(Phase::Rules),
    ));
}

pub(super) fn save(world: &World, snapshot: &mut Snapshot) {
    snapshot.keep::<Car>(world);
    snapshot.keep::<Racer>(world);
    snapshot.keep::<Rival>(world);
}

pub(super) fn mend(race: &mut Race) {
    let (circuit, tuning) = (
        race.world.resource::<Circuit>().clone(),
        &race.world.resource::<LiveTuning<Tuning>>().0,
    );
    let (route, mut fresh) = (
        &circuit.route,
        rival::field(&circuit, tuning, &race.setup).into_iter(),
    );
    for (number, entity) in race
        .world
        .resource::<Cars>()
        .0
        .clone()
        .into_iter()
        .enumerate()
    {
        let mut entity = race.world.entity_mut(entity);
        let Some((car, mut racer, mut progress)) = entity
            .get_components_mut::<(&Car, &mut Racer, &mut Progress)>()
            .ok()
        else {
            continue;
        };
        (racer.index, racer.missed) = (
            route.nearest_facing(car.place(), planar::lift(forward(car.heading))),
            None,
        );
        if progress.taken.len() != circuit.gate_points.len() {
            *progress = Progress::new(&race.course.gates);
        }
        if let Some(rival) = (number > 0).then(|| fresh.next()).flatten() {
            entity.insert(rival);
        }
    }
}

/// Every car, as each of the others sees it at the start of a tick.
pub(super) type Field = ArrayVec<Car, CARS>;

fn steer_rivals(
    (order, clock, tuning): (Res<Cars>, Res<Clock>, Res<LiveTuning<Tuning>>),
    cars: Query<(&Car, &Motion, &Racer)>,
    mut rivals: Query<(Entity, &mut Rival, &mut Input)>,
) {
    let field: Field = cars.iter_many(&order.0).map(|(car, ..)| *car).collect();
    for (entity, mut rival, mut input) in &mut rivals {
        *input = cars
            .get(entity)
            .map_or(*input, |own| rival.decide(own, &field, &tuning.0, clock.0));
    }
}

fn drive(
    (circuit, order, tuning): (Res<Circuit>, Res<Cars>, Res<LiveTuning<Tuning>>),
    mut cars: Query<(&Input, &mut Car, &mut Motion, &mut Racer)>,
) {
    let (route, tuning) = (&circuit.route, &tuning.0);
    let field: Field = cars.iter_many(&order.0).map(|(_, car, ..)| *car).collect();
    for (number, &entity) in order.0.iter().enumerate() {
        let Ok((&input, mut car, mut motion, mut racer)) = cars.get_mut(entity) else {
            continue;
        };
        let others = || {
            field
                .iter()
                .enumerate()
                .filter(move |(other, _)| *other != number)
                .map(|(_, other)| other)
        };
        let respawns = car.asks_to_respawn(input) || car.height < LOST_METRES;
        let mut index = racer.index;
        car.knock = 0.0;
        if respawns {
            index = racer.missed.map_or(index, |gate| route.ahead(gate, -3));
            car.put_back(
                clear_spot(&circuit, index, others, tuning),
                route.forward(index).xz(),
            );
        } else {
            others().for_each(|other| bump(&mut car, &field[number], other, tuning));
        }
        let from = car.place();
        planar::step(&mut car, input, &*circuit.arena, tuning);
        *motion = car.motion(from, respawns);
        let (index, count) = (
            route.nearest_from(index, 4, motion.pose.position),
            route.points.len() as i64,
        );
        let moved = index as i64 - racer.index as i64;
        racer.points += if respawns {
            (moved - 4).rem_euclid(count) - count + 4
        } else {
            (moved + count / 2).rem_euclid(count) - count / 2
        };
        racer.index = index;
    }
}

/// On the route, `side` of the way from its middle to its right edge.
fn across(route: &Route, index: usize, side: f64) -> DVec3 {
    let point = &route.points[index];
    point.position + planar::lift(route.forward(index).xz().perp() * (side * point.half_width))
}

/// Across the route at a point, as far as can be from walls and from the other cars.
fn clear_spot<'a, I: Iterator<Item = &'a Car>>(
    circuit: &Circuit,
    index: usize,
    others: impl Fn() -> I,
    tuning: &Tuning,
) -> DVec3 {
    let room = |spot: &DVec3| {
        let is_barred = circuit.arena.floor(spot.xz(), spot.y).height < 0.0
            || circuit
                .arena
                .nearest_wall(spot.xz(), spot.y, tuning.body.width)
                .is_some();
        if is_barred {
            -1.0
        } else {
            others()
                .map(|car| car.place().distance(*spot))
                .fold(4.0, f64::min)
        }
    };
    let spots = [0.45, -0.45, 0.0].map(|side| across(&circuit.route, index, side));
    spots
        .into_iter()
        .max_by(|a, b| room(a).total_cmp(&room(b)))
        .unwrap_or_default()
}

/// Both cars work from how they were at the start of the tick, so each gets the opposite of the other.
fn bump(car: &mut Car, before: &Car, other: &Car, tuning: &Tuning) {
    let is_far =
        before.position.distance_squared(other.position) > tuning.body.length * tuning.body.length;
    if is_far || (before.height - other.height).abs() > 1.4 {
        return;
    }
    let (gap, normal) = before
        .hull(forward(before.heading), tuning)
        .gap(&other.hull(forward(other.heading), tuning));
    if gap < 0.0 {
        let change: DVec2 = shove(gap, normal, before.velocity - other.velocity);
        car.velocity += change;
        car.knock = car.knock.max(change.length());
    }
}

fn rank(circuit: Res<Circuit>, order: Res<Cars>, mut cars: Query<(&mut Racer, &mut Progress)>) {
    let standing = |(racer, progress): (&Racer, &Progress)| {
        (
            progress.finish_ms.unwrap_or(u32::MAX),
            std::cmp::Reverse((progress.splits_ms.len(), racer.points)),
        )
    };
    let field: ArrayVec<_, CARS> = cars.iter_many(&order.0).map(standing).collect();
    for (number, &entity) in order.0.iter().enumerate() {
        let Ok((mut racer, mut progress)) = cars.get_mut(entity) else {
            continue;
        };
        let ahead = field
            .iter()
            .enumerate()
            .filter(|&(other, theirs)| (theirs, other) < (&field[number], number))
            .count();
        progress.place = (field.len() > 1).then_some(ahead as u32 + 1);
        racer.missed = missed_gate(&circuit, &racer, &progress);
    }
}

fn missed_gate(circuit: &Circuit, racer: &Racer, progress: &Progress) -> Option<usize> {
    let count = circuit.route.points.len();
    let into_lap = racer.points - i64::from(progress.laps) * count as i64;
    let open = circuit
        .gate_points
        .iter()
        .zip(&progress.taken)
        .skip(1)
        .filter(|(_, taken)| !**taken);
    let next = open.map(|(&point, _)| point).min().unwrap_or(count);
    (circuit.route.closed && progress.finish_ms.is_none() && into_lap > next as i64 + 5)
        .then_some(next % count)
}
