//! The stunt mode's systems. The mathematics is in plain functions, which the solver calls too.
//!
//! Stunt cars pass through each other, so each drives exactly as it would alone.

pub mod body;
pub mod car;
pub mod follower;
mod handling;
mod lookahead;
pub mod movers;
mod plan;
pub mod respawn;
mod run_up;
pub mod solver;
mod wheels;

use std::sync::Arc;

use bevy::prelude::*;

use self::{car::Car, respawn::Respawn};
use super::{
    Input, Motion, Race,
    events::{EventKind, Events},
    gates,
    progress::Progress,
    race::{Clock, CoursePart, LiveTuning, Phase, Rules},
    state::Id,
};
use crate::{
    content::stunt::tuning::Tuning,
    world::{Course, stunt::Track},
};

pub(super) const RULES: Rules = Rules {
    physics_version: 1,
    adapt,
};

pub(super) fn install(race: &mut Race, track: &Arc<Track>) {
    race.world.insert_resource(CoursePart(race.course.clone()));
    race.world.insert_resource(CoursePart(track.clone()));
    race.tune(&track.tuning);
    race.state.component::<Car>().component::<Respawn>();

    let car = Car::at_start(track);
    for seat in 0..race.seat_count() {
        race.equip(
            seat,
            (car, Respawn::new(car), car.motion(car.pose.position, true)),
        );
    }
    let gates = gates::in_any_order(&race.course.gates);
    gates::install(race, gates);
    race.schedule.add_systems((
        drive.in_set(Phase::Move),
        remember_gates.in_set(Phase::Rules),
    ));
}

/// A car with no gate behind it respawns at the start, which may have moved.
fn adapt(race: &mut Race, old: &Race) {
    if race.drives_like(old) {
        return;
    }
    let start = Car::at_start(race.world.resource::<CoursePart<Track>>());
    for seat in 0..race.seat_count() {
        if race.car(seat).progress().splits_ms.is_empty() {
            race.equip(seat, Respawn::new(start));
        }
    }
}

fn drive(
    clock: Res<Clock>,
    track: Res<CoursePart<Track>>,
    tunings: Res<LiveTuning<Tuning>>,
    mut cars: Query<(
        &Id,
        &Input,
        &mut Car,
        &mut Respawn,
        &mut Motion,
        &mut Progress,
    )>,
    mut events: ResMut<Events>,
) {
    for (&id, &input, mut car, mut respawn, mut motion, mut progress) in &mut cars {
        let tuning = tunings.of(id.index);
        let respawned = respawn.update(&mut car, input, clock.0, &track, tuning);
        if respawned {
            progress.respawns += 1;
            events.emit(id, EventKind::Respawn);
        }
        let from = car.pose.position;
        let movers = movers::at_tick(&track, clock.0);
        car::step(&mut car, input, &track.collider, movers, tuning);
        *motion = car.motion(from, respawned);
        report_impacts(id, &car, &mut events);
    }
}

fn report_impacts(id: Id, car: &Car, events: &mut Events) {
    if let Some(knock) = car.knock.filter(|knock| knock.is_wall) {
        let speed = knock.speed;
        events.emit(id, EventKind::Hit { speed, side: 0.0 });
    }
    if car.grounded_ticks == 1 {
        let speed = -car.velocity.dot(car.pose.up());
        events.emit(id, EventKind::Landing { speed });
    }
}

fn remember_gates(
    course: Res<CoursePart<Course>>,
    track: Res<CoursePart<Track>>,
    mut cars: Query<(&Car, &mut Progress, &mut Respawn)>,
) {
    for (car, mut progress, mut respawn) in &mut cars {
        if let Some(gate) = progress
            .just_passed
            .and_then(|number| course.gates.get(number))
        {
            respawn.remember(car, gate, &track.collider);
            // With no one way round, whoever passed their last gate first is ahead.
            progress.distance = -i64::from(progress.splits_ms.last().copied().unwrap_or(0));
        }
    }
}
