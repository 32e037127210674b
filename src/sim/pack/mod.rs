//! A race of up to eight planar cars round a route, which karts and rallies share: the grid,
//! contact, respawns, and how far round each car is.

pub mod rival;
mod shortcuts;

use std::sync::{Arc, OnceLock};

use bevy::{
    ecs::query::QueryData,
    math::{DVec3, Vec3Swizzles},
    prelude::*,
};
use serde::Serialize;

use self::{
    rival::{Rival, Surroundings},
    shortcuts::Detour,
};
use super::{
    Input, MAX_SEATS, Motion, Race,
    driver::{Skill, racing_line},
    events::{EventKind, Events},
    gates,
    kart::{Hazard, Hazards, Pocket},
    planar::{self, Car, Field},
    progress::Progress,
    race::{Clock, LiveTuning, Phase},
    state::{EntityKind, Id, Roster, Slot},
};
use crate::{
    content::planar::Tuning,
    world::{
        arena::{Arena, finish_point, start_point},
        city::moving_hazards::Mover,
        field::Tunings,
        gate,
        route::Route,
    },
};

/// A full grid. Rivals take the places that players do not.
pub const CARS: usize = MAX_SEATS;
/// A car that has fallen to this height is put back.
const LOST_HEIGHT_METRES: f64 = -7.0;
/// The most route points that a car can gain in one tick.
const POINTS_PER_TICK: i64 = 4;
/// A gate counts as missed once the car is this many route points past it.
const MISSED_AFTER_POINTS: i64 = 5;
/// A car that missed a gate respawns this many route points before it.
const RETRY_POINTS: isize = 3;

#[derive(Resource, Clone)]
pub(super) struct Circuit {
    pub arena: Arc<dyn Arena>,
    pub route: Arc<Route>,
    pub movers: Vec<Mover>,
    /// For each checkpoint, its number and the route point just before it.
    checkpoints: Vec<(usize, usize)>,
    car_width: f64,
    /// The racing path for a driver with a wheel, and for one on keys. Each is smoothed when it is first needed.
    paths: [OnceLock<Vec<DVec3>>; 2],
    detours: Vec<Detour>,
}

impl Circuit {
    fn racing_path(&self, skill: Skill) -> &[DVec3] {
        self.paths[usize::from(skill.keys)].get_or_init(|| self.smooth_path(&self.route, skill))
    }

    fn smooth_path(&self, route: &Route, skill: Skill) -> Vec<DVec3> {
        // A driver on keys wanders more, so it keeps further from the edges.
        let clearance = if skill.keys { 2.55 } else { 1.55 };
        racing_line::smooth(route, self.car_width / 2.0 + clearance)
    }
}

/// Where a car is on the route.
#[derive(Component, Clone, Copy, Debug, Serialize, Reflect)]
pub struct Racer {
    /// The route point that it is nearest to.
    pub index: usize,
    /// The route point of the first gate that it has gone past and not through.
    pub missed: Option<usize>,
}

/// In a pack, a car's [`Progress::distance`] is in route points from the start line, laps and all.
pub(super) fn install(
    race: &mut Race,
    arena: Arc<dyn Arena>,
    route: &Arc<Route>,
    tunings: &Tunings<Tuning>,
) {
    let course = race.course.clone();
    let checkpoints = gates::route_points(&course.gates, route)
        .into_iter()
        .enumerate()
        .filter(|&(number, _)| course.gates[number].kind == gate::GateKind::Checkpoint);
    race.world.insert_resource(Circuit {
        arena,
        route: route.clone(),
        movers: course.moving_hazards().to_vec(),
        checkpoints: checkpoints.collect(),
        car_width: tunings.body.width,
        paths: default(),
        detours: shortcuts::detours(route, course.shortcuts()),
    });
    planar::install(race, tunings);
    gates::install(race, gates::in_route_order(&course.gates, route));
    race.state.component::<Racer>().component::<Rival>();

    seat_computer_drivers(race);
    line_up(race, route, tunings);
    race.schedule.add_systems((
        (steer_rivals, drive).chain().in_set(Phase::Move),
        find_missed_gates.in_set(Phase::Rules),
    ));
}

pub(super) fn adapt(race: &mut Race, old: &Race) {
    if race.drives_like(old) {
        return;
    }
    seat_computer_drivers(race);
    let route = race.world.resource::<Circuit>().route.clone();
    let count = race.car_count();
    for index in 0..count {
        let car: &Car = race.car(index).get();
        let racer = Racer {
            index: route.nearest_facing(car.world_position(), planar::lift(car.forward())),
            missed: None,
        };
        race.equip(index, racer);
    }
}

/// Gives each rival a fresh driver. Each player gets one too, to drive on from the finish, since a parked car would
/// block those still racing.
fn seat_computer_drivers(race: &mut Race) {
    if race.car_count() == 1 || !race.course.card.ends {
        return;
    }
    let drivers: Vec<Rival> = race.cars().map(Rival::for_car).collect();
    for (index, driver) in drivers.into_iter().enumerate() {
        race.equip(index, driver);
    }
}

/// Puts the cars on a staggered grid.
fn line_up(race: &mut Race, route: &Route, tuning: &Tuning) {
    let count = race.car_count();
    let points_per_row = (tuning.body.length / 2.2).round().max(1.0) as isize;
    for index in 0..count {
        let row = (count - 1).saturating_sub(race.setup.grid_slot(index));
        let side = if count == 1 {
            0.0
        } else {
            [-0.4, 0.4][row % 2]
        };
        let points = -2 - row as isize * points_per_row;
        let racer = Racer {
            index: route.ahead(start_point(route), points),
            missed: None,
        };
        let mut position = across(route, racer.index, side);
        if race.course.route().is_none() {
            // An open field has only a start, with no road behind it to line up on.
            position -= route.forward(0) * (row as f64 * tuning.body.length);
        }
        let mut car = Car::default();
        car.put_back(position, route.forward(racer.index).xz());
        race.equip(index, (car, car.placed(), racer));
        race.car_mut::<Progress>(index).distance = points as i64;
    }
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct ComputerDriven {
    id: &'static Id,
    progress: &'static Progress,
    motion: &'static Motion,
    racer: &'static Racer,
    pocket: Option<&'static Pocket>,
    rival: &'static mut Rival,
    input: &'static mut Input,
}

pub(super) fn steer_rivals(
    circuit: Res<Circuit>,
    roster: Res<Roster>,
    clock: Res<Clock>,
    tunings: Res<LiveTuning<Tuning>>,
    cars: Query<&Car>,
    slots: Query<&Slot<Hazard>>,
    mut driven: Query<ComputerDriven>,
) {
    let field: Field = cars.iter_many(roster.cars()).copied().collect();
    let slots = slots.iter_many(roster.of_kind(EntityKind::Hazard));
    let hazards: Hazards = slots.filter_map(|slot| slot.0).collect();
    for (index, &entity) in roster.cars().iter().enumerate() {
        if let Ok(mut own) = driven.get_mut(entity)
            && (own.id.kind == EntityKind::Rival || own.progress.is_over())
        {
            *own.input = own.rival.decide(&Surroundings {
                index,
                field: &field,
                motion: own.motion,
                racer: own.racer,
                pocket: own.pocket,
                hazards: &hazards,
                movers: &circuit.movers,
                tuning: tunings.of(index),
                tick: clock.0,
            });
        }
    }
}

pub(super) fn drive(
    circuit: Res<Circuit>,
    roster: Res<Roster>,
    tunings: Res<LiveTuning<Tuning>>,
    mut cars: Query<(
        &Id,
        &Input,
        &mut Car,
        &mut Motion,
        &mut Racer,
        &mut Progress,
    )>,
    mut events: ResMut<Events>,
) {
    let route = &circuit.route;
    let field: Field = cars
        .iter_many(roster.cars())
        .map(|(_, _, car, ..)| *car)
        .collect();
    for (index, &entity) in roster.cars().iter().enumerate() {
        let Ok((&id, &input, mut car, mut motion, mut racer, mut progress)) = cars.get_mut(entity)
        else {
            continue;
        };
        let tuning = tunings.of(index);
        let respawns = car.respawn_button.is_pressed(input) || car.height < LOST_HEIGHT_METRES;
        let mut point = racer.index;
        car.knock = 0.0;
        if respawns {
            point = racer
                .missed
                .map_or(point, |gate| route.ahead(gate, -RETRY_POINTS));
            let spot = clear_spot(&circuit, point, &field, index, tuning);
            car.put_back(spot, route.forward(point).xz());
            progress.respawns += 1;
            events.emit(id, EventKind::Respawn);
        } else {
            planar::collide_with_field(&mut car, index, &field, &tunings);
        }

        let from = car.world_position();
        planar::step(&mut car, input, &*circuit.arena, tuning);
        *motion = car.motion(from, respawns);

        let point = route.nearest_from(point, POINTS_PER_TICK as isize, motion.pose.position);
        let point = shortcuts::rejoin(route, point, motion.pose);
        progress.distance += points_gained(route, racer.index, point, respawns);
        racer.index = point;
    }
}

/// How many route points lie from one to another, allowing for the wrap at the start line.
fn points_gained(route: &Route, from: usize, to: usize, respawned: bool) -> i64 {
    let count = route.points.len() as i64;
    let moved = to as i64 - from as i64;
    if respawned {
        // A respawn goes backwards, by anything up to a lap.
        (moved - POINTS_PER_TICK).rem_euclid(count) - count + POINTS_PER_TICK
    } else {
        (moved + count / 2).rem_euclid(count) - count / 2
    }
}

/// On the route, `side` of the way from its middle to its right edge.
fn across(route: &Route, index: usize, side: f64) -> DVec3 {
    let point = &route.points[index];
    let right = route.forward(index).xz().perp();
    point.position + planar::lift(right * (side * point.half_width))
}

/// Across the route at a point, as far as can be from walls and from all cars but `field[own]`.
fn clear_spot(
    circuit: &Circuit,
    point: usize,
    field: &[Car],
    own: usize,
    tuning: &Tuning,
) -> DVec3 {
    /// More room than this is no better.
    const AMPLE_METRES: f64 = 4.0;

    let room = |spot: &DVec3| {
        let arena = &circuit.arena;
        let has_no_ground = arena.floor(spot.xz(), spot.y).height < 0.0;
        if has_no_ground
            || arena
                .nearest_wall(spot.xz(), spot.y, tuning.body.width)
                .is_some()
        {
            return -1.0;
        }
        (0..field.len())
            .filter(|&other| other != own)
            .map(|other| field[other].world_position().distance(*spot))
            .fold(AMPLE_METRES, f64::min)
    };
    // The last of the best is taken, so the middle wins a tie.
    [0.45, -0.45, 0.0]
        .map(|side| across(&circuit.route, point, side))
        .into_iter()
        .max_by(|a, b| room(a).total_cmp(&room(b)))
        .unwrap_or_default()
}

fn find_missed_gates(circuit: Res<Circuit>, mut cars: Query<(&mut Racer, &Progress)>) {
    let route = &circuit.route;
    let lap_points = route.points.len();
    let start = start_point(route);
    let has_finish = finish_point(route) > start;
    for (mut racer, progress) in &mut cars {
        let into_lap =
            progress.distance - i64::from(progress.laps) * lap_points as i64 + start as i64;
        let next_gate = circuit
            .checkpoints
            .iter()
            .filter(|&&(number, _)| progress.taken.get(number) == Some(&false))
            .map(|&(_, point)| point)
            .min()
            .unwrap_or(finish_point(route));
        let has_missed = has_finish
            && progress.finish_ms.is_none()
            && into_lap > next_gate as i64 + MISSED_AFTER_POINTS;
        racer.missed = has_missed.then_some(next_gate % lap_points);
    }
}
