//! What the player has won, kept in `progress.ron`. A medal stays won even if its map changes.

use std::{cmp::Reverse, collections::BTreeMap};

use serde::{Deserialize, Serialize};

use super::Saved;
use crate::{
    content::{
        Name,
        campaign::{Campaign, Championship, Cup},
        map::MapId,
        medals::Medal,
        number::within,
    },
    sim::{Rivals, pack::CARS, series::PODIUM_PLACES},
    world::daily::Day,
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
    /// The same for each cup that has been played through, by its title.
    pub cups: BTreeMap<String, BTreeMap<Rivals, u32>>,
    /// The run of daily challenges, once one has been finished.
    pub streak: Option<Streak>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Streak {
    /// The last day whose challenge was finished on that day.
    pub last_day: Day,
    /// How many days in a row end with that one.
    pub days: u32,
    /// The most that there have ever been.
    pub longest: u32,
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
            cups: BTreeMap::new(),
            streak: None,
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
        self.medals.values().map(|medal| medal.points()).sum()
    }

    /// The best place in a whole cup, against any rivals.
    pub fn place_in(&self, cup: &Cup) -> Option<u32> {
        self.cups.get(&cup.title)?.values().min().copied()
    }

    pub fn finish_cup(&mut self, title: &str, rivals: Rivals, place: u32) {
        let best = self
            .cups
            .entry(title.into())
            .or_default()
            .entry(rivals)
            .or_insert(place);
        *best = place.min(*best);
    }

    /// The title of the event whose podium would open a car, or `None` if it is open.
    pub fn lock_on<'a>(&self, car: &Name, campaign: &'a Campaign) -> Option<&'a str> {
        let cups = (campaign.cups.iter()).map(|cup| (&cup.prize, &*cup.title, self.place_in(cup)));
        let championship = &campaign.championship;
        let season = (
            &championship.prize,
            Championship::TITLE,
            self.titles.values().min().copied(),
        );

        let mut lock = None;
        for (prize, title, place) in cups.chain((!championship.rounds.is_empty()).then_some(season))
        {
            if prize.as_ref() == Some(car) {
                if place.is_some_and(|place| place <= PODIUM_PLACES) {
                    return None;
                }
                lock = lock.or(Some(title));
            }
        }
        lock
    }

    /// A streak lasts until a whole day has gone by without its challenge.
    pub fn streak_on(&self, today: Day) -> u32 {
        let alive = self
            .streak
            .filter(|streak| today.0 <= streak.last_day.0.saturating_add(1));
        alive.map_or(0, |streak| streak.days)
    }

    /// A day counts once, and a clock that has been set back takes nothing away.
    pub fn finish_daily(&mut self, day: Day) {
        if self.streak.is_some_and(|streak| day <= streak.last_day) {
            return;
        }
        let days = self.streak_on(day).saturating_add(1);
        self.streak = Some(Streak {
            last_day: day,
            days,
            longest: self.streak.map_or(0, |streak| streak.longest).max(days),
        });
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
    pub fn players_place(&self) -> u32 {
        let cars_ahead = self.order().into_iter().take_while(|&car| car != PLAYER);
        cars_ahead.count() as u32 + 1
    }
}
