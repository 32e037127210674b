//! What the player has won, kept in `progress.ron`. A medal stays won even if its map changes.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Saved;
use crate::{
    content::{map::MapId, medals::Medal, number::within},
    sim::{Rivals, pack::CARS},
};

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

    pub fn win(&mut self, map: &MapId, medal: Medal) {
        let best = self.medals.entry(map.to_string()).or_insert(medal);
        *best = medal.max(*best);
    }

    pub fn points(&self) -> u32 {
        self.medals.values().map(|&medal| medal as u32 + 1).sum()
    }

    /// Adds each car's points for a round, unless that round has been scored already.
    pub fn score_round(&mut self, round: usize, points: [u32; CARS], rounds: usize) {
        let Some(season) = self.season.as_mut().filter(|season| season.rounds == round) else {
            return;
        };
        season.points = std::array::from_fn(|car| season.points[car].saturating_add(points[car]));
        season.rounds += 1;
        if season.rounds >= rounds {
            let place = season
                .order()
                .iter()
                .position(|&car| car == 0)
                .unwrap_or(CARS) as u32
                + 1;
            let best = self.titles.entry(season.rivals).or_insert(place);
            *best = place.min(*best);
        }
    }
}

impl Season {
    /// The cars from first to last. A tie goes to the player.
    pub fn order(&self) -> [usize; CARS] {
        let mut cars = std::array::from_fn(|car| car);
        cars.sort_by_key(|&car| std::cmp::Reverse(self.points[car]));
        cars
    }
}
