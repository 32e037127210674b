//! The stunt mode's systems. The mathematics is in plain functions, which the solver calls too.

pub mod body;
pub mod car;
pub mod follower;
mod handling;
pub mod respawn;
pub mod solver;
mod wheels;

use std::sync::Arc;

use bevy::prelude::*;

use self::{car::Car, respawn::Respawn};
use super::{
    Input, Motion, Race,
    progress::Progress,
    race::{Clock, LiveTuning, Phase, Rules},
};
use crate::{
    content::stunt::tuning::Tuning,
    world::{Course, fingerprint, stunt::Track},
};

pub(super) const RULES: Rules = Rules {
    physics_version: 1,
    save: |world, snapshot| {
        snapshot.keep::<Car>(world);
        snapshot.keep::<Respawn>(world);
    },
    hash: |race| fingerprint(race.get::<Car>()),
    mend: |_, _| {},
};

#[derive(Resource)]
struct LoadedCourse {
    course: Arc<Course>,
    track: Arc<Track>,
}

pub(super) fn install(race: &mut Race, track: &Arc<Track>) {
    let car = Car::at_start(track);
    race.world.insert_resource(LoadedCourse {
        course: race.course.clone(),
        track: track.clone(),
    });
    race.world.insert_resource(LiveTuning(track.tuning.clone()));
    race.world.entity_mut(race.player).insert((
        car,
        Respawn::new(car),
        car.motion(car.pose.position, true),
    ));
    race.schedule.add_systems((
        drive.in_set(Phase::Move),
        remember_gates.in_set(Phase::Rules),
    ));
}

fn drive(
    clock: Res<Clock>,
    loaded: Res<LoadedCourse>,
    tuning: Res<LiveTuning<Tuning>>,
    mut cars: Query<(&Input, &mut Car, &mut Respawn, &mut Motion)>,
) {
    for (&input, mut car, mut respawn, mut motion) in &mut cars {
        let comeback = respawn.answer(input, clock.0, respawn::is_lost(&car, &loaded.track));
        if let Some(saved) = comeback {
            *car = saved;
        }
        let from = car.pose.position;
        car::step(&mut car, input, &loaded.track.collider, &tuning.0);
        *motion = car.motion(from, comeback.is_some());
    }
}

fn remember_gates(loaded: Res<LoadedCourse>, mut cars: Query<(&Car, &Progress, &mut Respawn)>) {
    for (car, progress, mut respawn) in &mut cars {
        if let Some(gate) = progress
            .just_passed
            .and_then(|number| loaded.course.gates.get(number))
        {
            respawn.remember(car, gate, &loaded.track.collider);
        }
    }
}
