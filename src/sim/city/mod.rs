//! The city mode: taxi work among traffic, and kart races.

mod cabbie;
pub mod fares;
pub mod people;
mod streaming;
pub mod taxi;
pub mod traffic;

use std::sync::Arc;

use super::{
    Race,
    driver::{Driver, Skill},
    pack::{self, rival::Follower},
    race::Rules,
};
use crate::world::city::{Town, TownRules};

const KART_RULES: Rules = Rules {
    physics_version: 2,
    adapt: pack::adapt,
};

pub(super) fn rules(town: &Town) -> &'static Rules {
    match town.game {
        TownRules::Taxi(_) => &taxi::RULES,
        TownRules::Karts(_) => &KART_RULES,
    }
}

pub(super) fn install(race: &mut Race, town: &Arc<Town>) {
    match &town.game {
        TownRules::Taxi(_) => taxi::install(race, town),
        TownRules::Karts(route) => pack::install(race, town.clone(), route, &town.tuning),
    }
}

pub(super) fn follower(town: &Arc<Town>, skill: Skill, seed: u64) -> Box<dyn Driver> {
    match &town.game {
        TownRules::Taxi(_) => Box::new(cabbie::Cabbie::new(town, skill, seed)),
        TownRules::Karts(_) => Box::new(Follower::new(skill, seed)),
    }
}
