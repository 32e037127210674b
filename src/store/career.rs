//! What the player has won, kept in `progress.ron`. A medal stays won even if its map changes.

use std::{cmp::Reverse, collections::BTreeMap};

use serde::{Deserialize, Serialize};

use super::Saved;
use crate::{
    content::{map::MapId, medals::Medal, number::within},
    sim::{Rivals, pack::CARS},
};

/// The player's index among a season's cars.
const PLAYER: usize = 0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Career {
    /// The version of this file's format.
    #[serde(deserialize_with = "within::<1, 1, _, _>")]
    version: u32,
    /// The first race has shown the controls.
    pub is_taught: bool,
    /// The best on each map, by `MODE/NAME`.
    pub medals: BTreeMap<String, Medal>,
    /// The championship that is under way, or has just ended.
    pub season: Option<Season>,
    /// The best place in a whole championship, against each level of rivals.
    pub titles: BTreeMap<Rivals, u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Season {
    /// The level of its rivals.
    pub rivals: Rivals,
    /// How many rounds have been raced.
    pub rounds: usize,
    /// The player's points, and then each rival's.
    pub points: [u32; CARS],
}

impl Default for Career {
    fn default() -> Self {
        Self {
            version: 1,
            is_taught: false,
            medals: BTreeMap::new(),
            season: None,
            titles: BTreeMap::new(),
        }
    }
}

impl Saved for Career {
    const FILE: &'static str = "progress.ron";
}

impl Career {
    pub fn medal(&self, map: &MapId) -> Option<Medal> {
        self.medals.get(&map.to_string()).copied()
    }

    /// Keeps a medal, unless the map has a better one.
    pub fn win(&mut self, map: &MapId, medal: Medal) {
        let best = self.medals.entry(map.to_string()).or_insert(medal);
        *best = medal.max(*best);
    }

    /// The medal points, which open cups and liveries.
    pub fn points(&self) -> u32 {
        let worth = |medal: &Medal| match medal {
            Medal::Bronze => 1,
            Medal::Silver => 2,
            Medal::Gold => 3,
        };
        self.medals.values().map(worth).sum()
    }

    /// Adds each car's points for a round, counted from 0, unless that round has been scored already.
    pub fn score_round(&mut self, round: usize, points: [u32; CARS], rounds_in_season: usize) {
        let Some(season) = &mut self.season else {
            return;
        };
        if season.rounds != round {
            return;
        }

        for (total, earned) in season.points.iter_mut().zip(points) {
            *total = total.saturating_add(earned);
        }
        season.rounds += 1;

        if season.rounds >= rounds_in_season {
            let place = season.players_place();
            let best = self.titles.entry(season.rivals).or_insert(place);
            *best = place.min(*best);
        }
    }
}

impl Season {
    /// The cars from first to last. A tie goes to the player.
    pub fn order(&self) -> [usize; CARS] {
        let mut cars = std::array::from_fn(|car| car);
        cars.sort_by_key(|&car| Reverse(self.points[car]));
        cars
    }

    /// Counted from 1.
    fn players_place(&self) -> u32 {
        let cars_ahead = self.order().into_iter().take_while(|&car| car != PLAYER);
        cars_ahead.count() as u32 + 1
    }
}
