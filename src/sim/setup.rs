//! All that starts a race: the map, the players, the rivals and the seed.

use serde::{Deserialize, Serialize};

use super::classification::Competitor;
use crate::{
    content::{
        Name,
        car::{CarChoices, Class, Entry},
        map::{MapId, MapSummary},
        planar::{Level, Levels},
    },
    world::{Course, Fingerprints, fingerprint},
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
    /// Whether karts that race each other have items.
    pub items: bool,
    /// The cars from the pole back. With none listed, the players start behind the rivals.
    pub grid: Vec<usize>,
}

/// A player's place in a race. A person or a computer driver may sit in it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Seat {
    /// What its player is called.
    pub name: String,
    /// The paint of its car, which does not affect the driving.
    pub livery: Option<Name>,
    /// What its player drives. A setup has only the car of that race, unless that is the first of its class.
    #[serde(default)]
    pub cars: CarChoices,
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

impl Rivals {
    /// For a race that says nothing of them. A highway stage is then driven alone.
    pub fn usual_on(card: &MapSummary) -> Self {
        match card.class {
            Class::Kart | Class::Rally => Self::default(),
            _ => Self::None,
        }
    }

    pub fn level(self, levels: &Levels) -> Option<&Level> {
        match self {
            Self::None => None,
            Self::Easy => Some(&levels.easy),
            Self::Medium => Some(&levels.medium),
            Self::Hard => Some(&levels.hard),
        }
    }
}

impl Seat {
    /// The seat of a player who has chosen no name or livery. `index` counts from 0.
    pub fn unnamed(index: usize) -> Self {
        Self {
            name: format!("P{}", index + 1),
            livery: None,
            cars: CarChoices::new(),
        }
    }

    pub fn entry(&self) -> Entry {
        Entry {
            livery: self.livery.clone(),
            cars: self.cars.clone(),
        }
    }
}

impl Setup {
    /// One player, against the usual rivals.
    pub fn new(course: &Course, seed: u64) -> Self {
        Self::against(course, Rivals::usual_on(&course.card), seed)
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
            seats: Vec::new(),
            items: true,
            grid: Vec::new(),
        }
        .with_seats(vec![Seat::unnamed(0)], course)
    }

    /// The same race for these players, each in the car that the course has for their seat.
    pub fn with_seats(self, mut seats: Vec<Seat>, course: &Course) -> Self {
        for (index, seat) in seats.iter_mut().enumerate() {
            let car = course.field.seat(index).car_name.clone();
            seat.cars = car
                .map(|car| (course.card.class, car))
                .into_iter()
                .collect();
        }
        Self { seats, ..self }
    }

    /// The same race for this many unnamed players, all in the first one's car.
    pub fn with_players(self, count: usize) -> Self {
        let seat = |index: usize| Seat {
            cars: self.seats[0].cars.clone(),
            ..Seat::unnamed(index)
        };
        Self {
            seats: (0..count).map(seat).collect(),
            ..self
        }
    }

    /// The same players, rivals and seed on another course, or on a new version of this one.
    pub fn on(&self, course: &Course) -> Self {
        Self {
            items: self.items,
            grid: self.grid.clone(),
            ..Self::against(course, self.rivals, self.seed)
        }
        .with_seats(self.seats.clone(), course)
    }

    /// What a course must be built for. A lone player who has chosen no livery for this race has `usual`.
    pub fn entries(&self, usual: Option<&Name>) -> Vec<Entry> {
        entries_of(&self.seats, usual)
    }

    /// The rivals take the places on the grid that the players leave.
    pub fn rival_count(&self, card: &MapSummary) -> usize {
        if card.has_rivals && self.rivals != Rivals::None {
            MAX_SEATS - self.seats.len()
        } else {
            0
        }
    }

    /// A time trial has none.
    pub fn has_items(&self, card: &MapSummary) -> bool {
        let has_company = self.is_shared() || self.rivals != Rivals::None;
        self.items && has_company && card.class == Class::Kart
    }

    /// The same race, with the grid in this order. If that is not of just this race's cars, the usual grid stays.
    pub fn with_grid(self, order: &[Competitor], card: &MapSummary) -> Self {
        let seats = self.seats.len();
        let count = seats + self.rival_count(card);
        let car_of = |who: &Competitor| match *who {
            Competitor::Player(seat) => Some(seat).filter(|&seat| seat < seats),
            // The quickest rival always has the last car.
            Competitor::Rival(number) => {
                Some(number + 1).filter(|car| (seats..count).contains(car))
            }
        };
        let mut grid: Vec<usize> = order.iter().filter_map(car_of).collect();
        if grid.len() != count || !card.has_rivals {
            grid.clear();
        }
        Self { grid, ..self }
    }

    /// The course's fingerprints, with those of the rivals and the item boxes if this race has them.
    pub fn fingerprints(&self, course: &Course) -> Fingerprints {
        let mut fingerprints = course.fingerprints;
        if self.rival_count(&course.card) > 0 {
            fingerprints.tuning =
                fingerprint(&(fingerprints.tuning, course.field.rivals_fingerprint));
        }
        if self.has_items(&course.card) {
            fingerprints.map =
                fingerprint(&(fingerprints.map, course.items().map(|kit| &kit.boxes)));
        }
        fingerprints
    }

    /// A car's slot on the grid, from the back. Unless the grid is given, the seats' slots turn with the seed, so
    /// that a series favours none.
    pub fn grid_slot(&self, car: usize) -> usize {
        if let Some(slot) = self.grid.iter().rev().position(|&listed| listed == car) {
            return slot;
        }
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

/// As [`Setup::entries`].
pub fn entries_of(seats: &[Seat], usual: Option<&Name>) -> Vec<Entry> {
    let mut entries: Vec<Entry> = seats.iter().map(Seat::entry).collect();
    if let [
        Entry {
            livery: livery @ None,
            ..
        },
    ] = &mut entries[..]
    {
        *livery = usual.cloned();
    }
    entries
}
