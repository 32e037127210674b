//! What a fare with a character makes of a ride: the stars that they will pay for, and what they shout.

use bevy::prelude::*;
use serde::Serialize;

use super::fares::{Fare, FareEvent};
use crate::{
    content::{city::character::Wish, planar::Tuning},
    sim::{planar::Car, ticks_in},
    world::{city::TaxiWorld, rng::Rng},
};

pub const MAX_STARS: u32 = 3;
/// After a shout, a fare lets mishaps pass for this long, so that one pile-up costs one star.
const HUSH_TICKS: u32 = 120;
/// A fare who wants speed groans after this long below this speed, in m/s.
const DAWDLE_TICKS: u32 = 300;
const DAWDLE_SPEED: f64 = 10.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Reflect)]
pub struct Shout {
    /// The index of who shouts, among the city's characters.
    pub character: usize,
    pub line: Line,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Reflect)]
pub enum Line {
    Hello,
    Cheer,
    Groan,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Reflect)]
pub struct Mood {
    /// The index of the character who is aboard, if one is.
    pub character: Option<usize>,
    pub stars: u32,
    fast_ticks: u32,
    slow_ticks: u32,
    hush_ticks: u32,
}

/// What a fare has felt of the last tick.
pub(super) struct Felt<'a> {
    pub car: &'a Car,
    pub event: Option<FareEvent>,
    /// The cab hit a loose prop.
    pub has_smashed: bool,
}

impl Fare {
    /// Their index among the city's characters. It follows from their ride, so it takes no random number from the race.
    pub fn character(&self, taxi_world: &TaxiWorld) -> Option<usize> {
        let count = taxi_world.characters.len();
        let seed = self.stop.x.to_bits() ^ self.stop.y.to_bits().rotate_left(32) ^ self.to as u64;
        (count > 0).then(|| Rng::new(seed).below(count))
    }
}

impl Mood {
    /// `fare` is whoever is aboard at the end of the tick.
    pub(super) fn update(
        &mut self,
        fare: Option<Fare>,
        felt: &Felt,
        taxi_world: &TaxiWorld,
        tuning: &Tuning,
    ) -> Option<Shout> {
        if felt.event == Some(FareEvent::Aboard) {
            self.character = fare?.character(taxi_world);
        }
        let character = self.character?;
        let wish = taxi_world.characters.get(character)?.wants;
        self.hush_ticks = self.hush_ticks.saturating_sub(1);

        let line = match felt.event {
            Some(FareEvent::Aboard) => {
                self.stars = if wish == Wish::Care { MAX_STARS } else { 0 };
                Some(Line::Hello)
            }
            Some(FareEvent::Delivered { .. }) if self.stars > 0 => Some(Line::Cheer),
            Some(FareEvent::Delivered { .. } | FareEvent::Left) => Some(Line::Groan),
            _ => self.react(wish, felt, tuning),
        };
        if line.is_some_and(|line| line != Line::Hello) {
            self.hush_ticks = HUSH_TICKS;
        }
        if fare.is_none() {
            *self = Self::default();
        }
        line.map(|line| Shout { character, line })
    }

    fn react(&mut self, wish: Wish, felt: &Felt, tuning: &Tuning) -> Option<Line> {
        let jump_ticks = match felt.event {
            Some(FareEvent::Jump { ticks, .. }) => Some(ticks),
            _ => None,
        };
        match wish {
            Wish::Speed => self.time_speed(felt.car.velocity.length(), tuning),
            Wish::Air => {
                let is_long = jump_ticks? >= ticks_in(tuning.thrills.long_jump_seconds);
                self.add_stars(if is_long { 2 } else { 1 });
                Some(Line::Cheer)
            }
            Wish::Care => {
                let has_crashed = felt.car.knock > tuning.rides.crash_speed;
                let is_shaken = has_crashed || felt.has_smashed || jump_ticks.is_some();
                (is_shaken && self.hush_ticks == 0).then(|| {
                    self.stars = self.stars.saturating_sub(1);
                    Line::Groan
                })
            }
        }
    }

    fn time_speed(&mut self, speed: f64, tuning: &Tuning) -> Option<Line> {
        self.fast_ticks += u32::from(speed > tuning.thrills.fast_speed);
        self.slow_ticks = if speed < DAWDLE_SPEED {
            self.slow_ticks + 1
        } else {
            0
        };
        if self.stars < MAX_STARS && self.fast_ticks >= ticks_in(tuning.thrills.fast_seconds) {
            self.fast_ticks = 0;
            self.add_stars(1);
            Some(Line::Cheer)
        } else {
            (self.slow_ticks == DAWDLE_TICKS).then_some(Line::Groan)
        }
    }

    fn add_stars(&mut self, count: u32) {
        self.stars = (self.stars + count).min(MAX_STARS);
    }
}
