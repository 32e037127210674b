//! All that starts a race: the map, the players, the rivals and the seed.

use serde::{Deserialize, Serialize};

use crate::{
    content::{Name, map::MapId},
    world::Course,
};

pub const MAX_SEATS: usize = 8;
/// How many can drive at one screen.
pub const MAX_LOCAL_PLAYERS: usize = 4;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    pub map: MapId,
    pub rivals: Rivals,
    pub seed: u64,
    /// From one to [`MAX_SEATS`]. Each gets a car, and gives it an input every tick.
    pub seats: Vec<Seat>,
}

/// A player's place in a race. A person or a computer driver may sit in it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Seat {
    /// What its player is called.
    pub name: String,
    /// The paint of its car, which does not affect the driving.
    pub livery: Option<Name>,
}

/// How well the computer's own cars drive.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    clap::ValueEnum,
)]
pub enum Rivals {
    /// A time trial
    None,
    #[default]
    Medium,
    Easy,
    Hard,
}

impl Seat {
    /// The seat of a player who has chosen no name or livery. `index` counts from 0.
    pub fn unnamed(index: usize) -> Self {
        Self {
            name: format!("P{}", index + 1),
            livery: None,
        }
    }
}

impl Setup {
    /// One player, against the default rivals.
    pub fn new(course: &Course, seed: u64) -> Self {
        Self::against(course, Rivals::default(), seed)
    }

    /// One player. On a map that has no rivals, there are none.
    pub fn against(course: &Course, rivals: Rivals, seed: u64) -> Self {
        Self {
            map: course.card.id.clone(),
            rivals: if course.card.has_rivals {
                rivals
            } else {
                Rivals::None
            },
            seed,
            seats: vec![Seat::unnamed(0)],
        }
    }

    /// The same race for this many unnamed players.
    pub fn with_players(self, count: usize) -> Self {
        Self {
            seats: (0..count).map(Seat::unnamed).collect(),
            ..self
        }
    }

    /// The same players, rivals and seed on another course, or on a new version of this one.
    pub fn on(&self, course: &Course) -> Self {
        Self {
            seats: self.seats.clone(),
            ..Self::against(course, self.rivals, self.seed)
        }
    }

    /// What each seat's car is painted in. A lone player who has chosen nothing for this race has `usual`.
    pub fn liveries(&self, usual: Option<&Name>) -> Vec<Option<Name>> {
        liveries_of(&self.seats, usual)
    }

    /// A car's slot on the grid. The seats' slots turn with the seed, so that a series favours none.
    pub fn grid_slot(&self, car: usize) -> usize {
        let seats = self.seats.len();
        if car < seats {
            (car + (self.seed % seats as u64) as usize) % seats
        } else {
            car
        }
    }

    /// Whether it is a split screen, or a turn at a hot seat. Only there does a seat choose its own livery.
    pub fn is_together(&self) -> bool {
        self.is_shared() || self.seats.iter().any(|seat| seat.livery.is_some())
    }

    /// Whether several players race each other.
    pub fn is_shared(&self) -> bool {
        self.seats.len() > 1
    }
}

/// As [`Setup::liveries`].
pub fn liveries_of(seats: &[Seat], usual: Option<&Name>) -> Vec<Option<Name>> {
    match seats {
        [Seat { livery: None, .. }] => vec![usual.cloned()],
        _ => seats.iter().map(|seat| seat.livery.clone()).collect(),
    }
}
