//! The city mode: taxi work among traffic, and kart races.

mod cabbie;
pub mod fares;
pub mod people;
pub mod taxi;
pub mod traffic;

use std::sync::Arc;

use bevy::prelude::*;

use super::{
    Race,
    driver::{Driver, Skill},
    pack, planar,
    race::Rules,
    rival::Follower,
};
use crate::world::city::{Game, Town};

pub(super) const RULES: Rules = Rules {
    physics_version: 1,
    save: |world, snapshot| {
        pack::save(world, snapshot);
        snapshot.keep::<fares::Cab>(world);
        snapshot.keep::<taxi::Life>(world);
    },
    hash: planar::hash,
    mend: |race, _| match &race.world.resource::<LoadedCourse>().town.clone().game {
        Game::Taxi(rank) => taxi::mend(race, rank),
        Game::Karts(_) => pack::mend(race),
    },
};

#[derive(Resource)]
struct LoadedCourse {
    town: Arc<Town>,
}

pub(super) fn install(race: &mut Race, town: &Arc<Town>) {
    race.world
        .insert_resource(LoadedCourse { town: town.clone() });
    match &town.game {
        Game::Taxi(rank) => taxi::install(race, town, rank),
        Game::Karts(route) => pack::install(race, town.clone(), route, &town.tuning),
    }
}

pub(super) fn follower(town: &Arc<Town>, skill: Skill, seed: u64) -> Box<dyn Driver> {
    match &town.game {
        Game::Taxi(_) => Box::new(cabbie::Cabbie::new(town, skill, seed)),
        Game::Karts(_) => Box::new(Follower::new(skill, seed)),
    }
}
