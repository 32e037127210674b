//! The city mode: taxi work among traffic, and kart races.

pub(super) mod cabbie;
pub mod fares;
pub mod mood;
pub mod people;
pub mod scatter;
mod streaming;
pub mod taxi;
pub mod traffic;

use std::sync::Arc;

use super::{Race, kart, pack, race::Rules};
use crate::world::city::{Town, TownRules};

const KART_RULES: Rules = Rules {
    physics_version: 2,
    adapt: |race, old| {
        kart::adapt(race, old);
        scatter::adapt(race, old);
    },
};

pub(super) fn rules(town: &Town) -> &'static Rules {
    match town.game {
        TownRules::Taxi(_) => &taxi::RULES,
        TownRules::Karts(_) => &KART_RULES,
    }
}

pub(super) fn install(race: &mut Race, town: &Arc<Town>) {
    scatter::install(race, town);
    match &town.game {
        TownRules::Taxi(_) => taxi::install(race, town),
        TownRules::Karts(route) => {
            pack::install(race, town.clone(), route, &town.tuning);
            kart::install(race, town);
        }
    }
}
