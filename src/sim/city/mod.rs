//! The city mode: taxi work among traffic, and kart races.

mod cabbie;
pub mod fares;
pub mod karts;
pub mod people;
pub mod taxi;
pub mod traffic;

use std::sync::Arc;

use bevy::prelude::*;

use super::{
    Race,
    driver::{Driver, Skill},
    planar::Car,
    race::{LiveTuning, Rules},
};
use crate::world::{
    city::{Game, Town},
    fingerprint,
};

pub(super) const RULES: Rules = Rules {
    physics_version: 1,
    save: |world, snapshot| {
        snapshot.keep::<Car>(world);
        snapshot.keep::<karts::Racer>(world);
        snapshot.keep::<karts::Rival>(world);
        snapshot.keep::<fares::Cab>(world);
        snapshot.keep::<taxi::Life>(world);
    },
    hash: |race| fingerprint(&cars(race).map(|(_, car)| car).collect::<Vec<_>>()),
    mend: |race, _| match &race.world.resource::<Venue>().town.clone().game {
        Game::Taxi(rank) => taxi::mend(race, rank),
        Game::Karts(route) => karts::mend(race, route),
    },
};

#[derive(Resource)]
struct Venue {
    town: Arc<Town>,
    /// The cars that are driven, the player's first, in the order that they are worked on.
    cars: Vec<Entity>,
}

/// The player's car, and then its rivals.
pub fn cars(race: &Race) -> impl Iterator<Item = (Entity, &Car)> {
    race.world.resource::<Venue>().cars.iter().filter_map(|&entity| Some((entity, race.world.get(entity)?)))
}

pub(super) fn install(race: &mut Race, town: &Arc<Town>) {
    race.world.insert_resource(LiveTuning(town.tuning.clone()));
    let cars = match &town.game {
        Game::Taxi(rank) => taxi::install(race, town, rank),
        Game::Karts(route) => karts::install(race, town, route),
    };
    race.world.insert_resource(Venue { town: town.clone(), cars });
}

pub(super) fn follower(town: &Arc<Town>, skill: Skill, seed: u64) -> Box<dyn Driver> {
    match &town.game {
        Game::Taxi(_) => Box::new(cabbie::Cabbie::new(town, skill, seed)),
        Game::Karts(route) => {
            Box::new(karts::Follower { town: town.clone(), rival: karts::Rival::new(town, route, skill, seed) })
        }
    }
}
