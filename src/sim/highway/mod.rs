//! The highway mode's systems: the car, the traffic, the way through the forks, and the clock.

pub mod car;
pub mod follower;
pub mod journey;
pub mod traffic;

use std::sync::Arc;

use bevy::prelude::*;

use self::{
    car::Car,
    journey::Journey,
    traffic::{Flow, Traffic},
};
use super::{
    Input, Motion, Race, TICKS_PER_SECOND,
    progress::{GateNumber, Progress},
    race::{LiveTuning, Phase, Rules},
};
use crate::{
    content::highway::tuning::Tuning,
    world::{
        fingerprint,
        highway::{Highway, Plan},
    },
};

pub(super) const RULES: Rules = Rules {
    physics_version: 1,
    save: |world, snapshot| {
        snapshot.keep::<Car>(world);
        snapshot.keep::<Journey>(world);
        snapshot.keep::<Flow>(world);
        snapshot.keep::<Traffic>(world);
    },
    hash: |race| fingerprint(&(race.get::<Car>(), vehicles(race).collect::<Vec<_>>())),
    mend: |race, old| {
        let journey = old.get::<Journey>().retraced(
            &race.world.resource::<LoadedCourse>().highway,
            race.get::<Car>().metres,
        );
        *race.get_mut() = journey;
        let kinds = race.world.resource::<LoadedCourse>().highway.vehicles.len();
        race.world
            .query::<&mut Traffic>()
            .iter_mut(&mut race.world)
            .for_each(|mut traffic| {
                traffic
                    .0
                    .take_if(|vehicle| vehicle.kind >= kinds)
                    .map_or((), drop)
            });
    },
};

#[derive(Resource)]
struct LoadedCourse {
    highway: Arc<Highway>,
    /// The traffic's entities, in the order that they are worked on.
    slots: [Entity; traffic::SLOTS],
}

/// The vehicles on the road, in no order of distance.
pub fn vehicles(race: &Race) -> impl Iterator<Item = &traffic::Vehicle> {
    race.world
        .resource::<LoadedCourse>()
        .slots
        .iter()
        .filter_map(|&slot| race.world.get::<Traffic>(slot)?.0.as_ref())
}

pub(super) fn install(race: &mut Race, highway: &Arc<Highway>) {
    let (car, journey) = (Car::default(), Journey::new(highway, race.setup.seed));
    let slots = std::array::from_fn(|number| {
        race.world
            .spawn((Name::new(format!("Traffic {number}")), Traffic(None)))
            .id()
    });
    race.get_mut::<Progress>().ticks_left = journey
        .allowance(highway)
        .map(|seconds| (seconds * f64::from(TICKS_PER_SECOND)) as u32);
    race.get_mut::<Progress>().score = matches!(highway.plan, Plan::Endless { .. }).then_some(0);
    race.world.insert_resource(LoadedCourse {
        highway: highway.clone(),
        slots,
    });
    race.world
        .insert_resource(LiveTuning(highway.tuning.clone()));
    race.world.entity_mut(race.player).insert((
        car,
        car.motion(&car),
        journey,
        Flow::new(race.setup.seed),
    ));
    race.schedule.add_systems((
        (drive, find_the_way).chain().in_set(Phase::Move),
        keep_time.in_set(Phase::Rules),
    ));
}

fn drive(
    loaded: Res<LoadedCourse>,
    tuning: Res<LiveTuning<Tuning>>,
    player: Single<(&Input, &mut Car, &mut Motion, &mut Flow, &Journey)>,
    mut traffic: Query<&mut Traffic>,
) {
    let (&input, mut car, mut motion, mut flow, journey) = player.into_inner();
    let mut vehicles = loaded
        .slots
        .map(|slot| traffic.get(slot).ok().and_then(|traffic| traffic.0));
    let before = *car;
    car::step(&mut car, input, journey, &tuning.0);
    flow.step(&mut vehicles, &car, journey, &loaded.highway);
    for vehicle in vehicles.iter_mut().flatten() {
        car::meet(
            &mut car,
            &before,
            vehicle,
            journey,
            &loaded.highway.vehicles[vehicle.kind].0,
            &tuning.0,
        );
    }
    *motion = car.motion(&before);
    for (slot, vehicle) in loaded.slots.into_iter().zip(vehicles) {
        traffic
            .get_mut(slot)
            .into_iter()
            .for_each(|mut traffic| traffic.0 = vehicle);
    }
}

fn find_the_way(
    loaded: Res<LoadedCourse>,
    player: Single<(&mut Car, &mut Motion, &mut Journey, &mut Progress)>,
    mut gates: Query<&mut GateNumber>,
) {
    let (mut car, mut motion, mut journey, mut progress) = player.into_inner();
    if let Some(side) = journey.follow(&loaded.highway, car.metres, car.offset) {
        // From here on, offsets are from the middle of the chosen road.
        car.shift(-side.sign() * f64::from(Highway::fork_offset()));
        (motion.pose.position.x, motion.jumped) = (car.offset, true);
        progress.route.push(side);
    }
    // The next gate stands where the journey says, and the rest are out of reach.
    if let Some((number, metres)) = journey.next_gate(&loaded.highway, progress.splits_ms.len()) {
        gates.iter_mut().for_each(|mut entry| {
            entry.gate.centre.z = if entry.number == number {
                -metres
            } else {
                -1e9
            }
        });
    }
}

fn keep_time(loaded: Res<LoadedCourse>, player: Single<(&Car, &mut Journey, &mut Progress)>) {
    let (car, mut journey, mut progress) = player.into_inner();
    if progress.is_over() {
        return;
    }
    let mut ticks_gained = 0;
    if progress.just_passed.is_some() {
        journey.checkpoints += 1;
        ticks_gained = journey
            .allowance(&loaded.highway)
            .map_or(0, |seconds| (seconds * f64::from(TICKS_PER_SECOND)) as u32);
    }
    progress.ticks_left = progress.ticks_left.map(|ticks| ticks + ticks_gained - 1);
    if progress.score.is_some() {
        // The endless road has one checkpoint, which moves on ahead.
        (progress.score, progress.taken[0], progress.waiting) = (Some(car.metres as u32), false, 1);
    }
}
