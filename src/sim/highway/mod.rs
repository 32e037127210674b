//! The highway mode's systems: the cars, the traffic, the way through the forks, and the clock.
//!
//! Each car has its own [`Journey`], the road round it, so cars may get any distance apart. All
//! journeys take the same forks, which the first car to reach each one chooses.

pub mod car;
mod contact;
pub mod follower;
pub mod journey;
mod rivals;
pub mod traffic;

use std::sync::Arc;

use arrayvec::ArrayVec;
use bevy::prelude::*;
use serde::Serialize;

use self::{
    car::{Car, Incident},
    journey::Journey,
    traffic::{Flow, Vehicle},
};
use super::{
    Input, MAX_SEATS, Motion, Race, TICKS_PER_SECOND,
    events::{EventKind, Events},
    gates,
    progress::{Progress, RaceGate},
    race::{Clock, CoursePart, LiveTuning, Phase, Rules},
    state::{EntityKind, Id, Pool, Roster, Slot, clone_in_place},
};
use crate::{
    content::{Side, highway::tuning::Tuning},
    world::{
        Course,
        highway::{Highway, Plan},
    },
};

/// From the middle of one car on the grid to the next, across the road and along it.
const GRID_METRES: [f64; 2] = [3.0, 9.0];
const CARS_ABREAST: usize = 4;

pub(super) const RULES: Rules = Rules {
    physics_version: 2,
    adapt,
};

/// The side taken at each fork that any car has reached.
#[derive(Resource, Debug, Serialize, Reflect)]
pub struct Forks {
    pub sides: Vec<Side>,
}

clone_in_place!(Forks { sides });

/// A racing car and the road round it, as the traffic and the other cars see them.
#[derive(Clone, Copy)]
pub struct Traveller<'a> {
    pub car: Car,
    pub journey: &'a Journey,
    /// The traffic stops behind it, and can hit it.
    pub is_solid: bool,
}

/// The vehicles on the road, in no order of distance.
pub fn vehicles(race: &Race) -> impl Iterator<Item = &Vehicle> {
    race.pooled(EntityKind::Traffic)
}

pub(super) fn install(race: &mut Race, highway: &Arc<Highway>) {
    let count = race.car_count();
    let has_rivals = count > race.seat_count();
    let seed = race.setup.seed;
    race.world.insert_resource(CoursePart(highway.clone()));
    race.tune(&highway.tuning);
    race.world.insert_resource(Flow::new(seed));
    race.world.insert_resource(Forks { sides: Vec::new() });
    race.state
        .component::<Car>()
        .component::<Journey>()
        .component::<Slot<Vehicle>>()
        .resource::<Flow>()
        .resource::<Forks>();

    let journey = Journey::new(highway, seed);
    let abreast = if has_rivals { 2 } else { CARS_ABREAST };
    for index in 0..count {
        let car = on_the_grid(race.setup.grid_slot(index), count.min(abreast));
        race.equip(index, (car, car.motion(&car), journey.clone()));
        let mut progress = race.car_mut::<Progress>(index);
        progress.ticks_left = journey.allowance_ticks(highway);
        progress.score = matches!(highway.plan, Plan::Endless { .. }).then_some(0);
    }
    race.replace_all(
        EntityKind::Traffic,
        vec![Slot::<Vehicle>(None); traffic::SLOTS * count],
    );
    if has_rivals {
        rivals::install(race);
    }

    race.schedule.add_systems((
        (drive, find_the_way).chain().in_set(Phase::Move),
        keep_time.in_set(Phase::Rules),
    ));
    if highway.plan == Plan::TimeAttack {
        let gates = gates::in_any_order(&race.course.gates);
        gates::install(race, gates);
    } else {
        race.world.insert_resource(CoursePart(race.course.clone()));
        race.schedule
            .add_systems(pass_own_gate.in_set(Phase::Gates));
    }
}

/// A journey holds legs of the old road, whose props name the old road's models, so it is always made again.
fn adapt(race: &mut Race, old: &Race) {
    let highway = race.world.resource::<CoursePart<Highway>>().0.clone();
    for index in 0..race.car_count() {
        let car = race.car(index);
        let journey = car
            .get::<Journey>()
            .retraced(&highway, car.get::<Car>().metres);
        race.equip(index, journey);
    }

    // Traffic keeps its kind by name, since the list of kinds may have changed.
    let old_highway = old.world.resource::<CoursePart<Highway>>();
    let same_kind = |kind: usize| {
        let name = old_highway.tuning.vehicles.keys().nth(kind)?;
        highway.tuning.vehicles.keys().position(|new| new == name)
    };
    let mut slots = race.world.query::<&mut Slot<Vehicle>>();
    for mut slot in slots.iter_mut(&mut race.world) {
        slot.0 = slot.0.and_then(|mut vehicle| {
            vehicle.kind = same_kind(vehicle.kind)?;
            Some(vehicle)
        });
    }

    if let (Plan::Trip { rows }, Plan::Trip { rows: old_rows }) = (highway.plan, old_highway.plan)
        && rows != old_rows
    {
        keep_trip_progress(race, old);
    }
}

/// A trip that has gained or lost rows keeps its clocks, and the forks and checkpoints that it still has.
fn keep_trip_progress(race: &mut Race, old: &Race) {
    for old_car in old.players() {
        let before = old_car.progress();
        let route = race.car(old_car.index).get::<Journey>().route.clone();
        let passed = before.splits_ms.len().min(route.len());
        let mut progress = race.car_mut::<Progress>(old_car.index);
        progress.route = route;
        progress.ticks_left = before.ticks_left;
        progress.splits_ms.extend(&before.splits_ms[..passed]);
        progress.taken[..passed].fill(true);
        progress.checkpoints_left -= passed as u32;
    }
}

/// Slots fill each row from the left, and the rows from the back.
fn on_the_grid(slot: usize, abreast: usize) -> Car {
    let [across, along] = GRID_METRES;
    let mut car = Car::default();
    car.offset = across * ((slot % abreast) as f64 - (abreast - 1) as f64 / 2.0);
    car.metres = along * (slot / abreast) as f64;
    car
}

fn drive(
    highway: Res<CoursePart<Highway>>,
    roster: Res<Roster>,
    tunings: Res<LiveTuning<Tuning>>,
    mut flow: ResMut<Flow>,
    mut traffic: Pool<Vehicle>,
    journeys: Query<&Journey>,
    mut cars: Query<(&Input, &mut Car, &mut Motion, &Progress)>,
) {
    // Traffic that waited behind parked cars would block the finish for a player who is still to come.
    let seats = roster.cars().len() - roster.of_kind(EntityKind::Rival).len();
    let is_any_player_racing = cars
        .iter_many(&roster.cars()[..seats])
        .any(|(.., progress)| !progress.is_over());

    let mut before = ArrayVec::<Car, MAX_SEATS>::new();
    let mut moved = ArrayVec::<Traveller, MAX_SEATS>::new();
    let mut is_racing = ArrayVec::<bool, MAX_SEATS>::new();
    for (&entity, journey) in roster.cars().iter().zip(journeys.iter_many(roster.cars())) {
        let Ok((&input, mut car, _, progress)) = cars.get_mut(entity) else {
            continue;
        };
        let tuning = tunings.of(before.len());
        before.push(*car);
        car::step(&mut car, input, journey, tuning);
        moved.push(Traveller {
            car: *car,
            journey,
            is_solid: !progress.is_over() || !is_any_player_racing,
        });
        is_racing.push(!progress.is_over());
    }

    traffic.update(EntityKind::Traffic, |vehicles| {
        flow.step(vehicles, &moved, &highway, &tunings.traffic);
        for (seat, &entity) in roster.cars().iter().enumerate() {
            let Ok((_, mut car, mut motion, _)) = cars.get_mut(entity) else {
                continue;
            };
            let journey = moved[seat].journey;
            let tuning = tunings.of(seat);
            let is_solid = moved[seat].is_solid;
            for vehicle in vehicles.iter_mut().flatten().filter(|_| is_solid) {
                let obstacle = contact::Obstacle::of_vehicle(vehicle, seat, &highway);
                let offset = || vehicle.offset(journey);
                if contact::meet(&mut car, &before[seat], journey, &obstacle, offset, tuning) {
                    vehicle.was_hit[seat] = true;
                    // A head-on crash stops both.
                    if car.crash.is_some() {
                        vehicle.speed = 0.0;
                    }
                }
            }
            // A car whose race is over is parked, and in nobody's way.
            for other in (0..moved.len())
                .filter(|&other| other != seat && is_racing[other] && is_racing[seat])
            {
                contact::meet_player(&mut car, &before[seat], journey, moved[other], tuning);
            }
            *motion = car.motion(&before[seat]);
        }
    });
}

/// Keeps each journey up with its car, and turns the car on to the chosen road at a fork.
fn find_the_way(
    highway: Res<CoursePart<Highway>>,
    roster: Res<Roster>,
    mut forks: ResMut<Forks>,
    mut cars: Query<(&mut Car, &mut Motion, &mut Journey, &mut Progress)>,
) {
    // In order of distance, so that the leader chooses even when two reach a fork in one tick.
    let mut order: ArrayVec<Entity, MAX_SEATS> = roster.cars().iter().copied().collect();
    let metres = |entity: &Entity| cars.get(*entity).map_or(0.0, |(car, ..)| car.metres);
    order.sort_by(|a, b| metres(b).total_cmp(&metres(a)));

    for entity in order {
        let Ok((mut car, mut motion, mut journey, mut progress)) = cars.get_mut(entity) else {
            continue;
        };
        progress.distance = (car.metres * 100.0) as i64;
        journey.follow(&highway, car.metres);
        let Some(own_side) = journey.side_at_fork(car.metres, car.offset) else {
            continue;
        };
        let fork = journey.route.len();
        if forks.sides.len() <= fork {
            forks.sides.push(own_side);
        }
        let chosen = forks.sides.get(fork).copied().unwrap_or(own_side);
        journey.choose(&highway, chosen);
        progress.route.push(chosen);

        // From here on, offsets are from the middle of the chosen road. A car on the other road
        // keeps its place across that road, and so is carried over to this one.
        car.shift(-own_side.sign() * f64::from(Highway::fork_offset()));
        motion.pose.position.x = car.offset;
        motion.teleported = true;
    }
}

/// On a trip or the endless road, a car's next gate stands wherever its own journey says.
fn pass_own_gate(
    course: Res<CoursePart<Course>>,
    highway: Res<CoursePart<Highway>>,
    clock: Res<Clock>,
    mut cars: Query<(&Id, &Motion, &Journey, &mut Progress)>,
    mut events: ResMut<Events>,
) {
    for (&id, motion, journey, mut progress) in &mut cars {
        let gate = next_gate(&course, &highway, journey, &progress);
        progress.advance(|| gate.iter(), course.laps, gates::path_of(motion, clock.0));
        gates::report_gate(id, &progress, &mut events);
    }
}

/// The gate that a car on a trip or the endless road is heading for.
pub fn next_gate(
    course: &Course,
    highway: &Highway,
    journey: &Journey,
    progress: &Progress,
) -> Option<RaceGate> {
    let passed = progress.splits_ms.len();
    let number = match highway.plan {
        Plan::TimeAttack => return None,
        Plan::Trip { .. } => passed,
        Plan::Endless { .. } => 0,
    };
    let mut gate = *course.gates.get(number)?;
    gate.centre.z = -journey.gate_metres(passed)?;
    Some(RaceGate::in_any_order(number, gate))
}

/// Reports what each car ran into, and runs its clock.
fn keep_time(
    highway: Res<CoursePart<Highway>>,
    mut cars: Query<(&Id, &Car, &mut Journey, &mut Progress)>,
    mut events: ResMut<Events>,
) {
    for (&id, car, mut journey, mut progress) in &mut cars {
        if let Some(incident) = car.incident {
            events.emit(id, incident.into());
            progress.respawns += u32::from(incident == Incident::Respawn);
        }
        if progress.is_over() {
            continue;
        }
        let mut ticks_gained = 0;
        if progress.just_passed.is_some() {
            journey.checkpoints += 1;
            ticks_gained = journey.allowance_ticks(&highway).unwrap_or(0);
        }
        if ticks_gained > 0 {
            let seconds = ticks_gained / TICKS_PER_SECOND;
            events.emit(id, EventKind::TimeAdded { seconds });
        }
        if highway.plan != Plan::TimeAttack {
            progress.ticks_left = progress.ticks_left.map(|ticks| ticks + ticks_gained - 1);
        }
        if matches!(highway.plan, Plan::Endless { .. }) {
            // The endless road has one checkpoint, which is always still to be taken.
            progress.score = Some(car.metres as u32);
            progress.taken[0] = false;
            progress.checkpoints_left = 1;
        }
    }
}
