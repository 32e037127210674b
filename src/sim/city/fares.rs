//! Fares: who is waiting, who is aboard, and what they pay.

use bevy::{
    math::{DVec2, IVec2},
    prelude::*,
};

use crate::{
    content::planar::Fares,
    sim::{KMH, TICKS_PER_SECOND, planar::Car},
    world::{
        city::{
            Rank,
            streets::{KERB, PITCH, WAYS, junction, taxi_metres},
        },
        rng::Rng,
    },
};

pub const WAITING: usize = 10;
/// The cab must be this near, and slower than this, for a fare to get in or out.
pub const STOP_METRES: f64 = 5.5;
const STOP_SPEED: f64 = 4.0;
/// A fare who is further than this from the cab gives up, and another turns up nearer.
const FORGOTTEN_METRES: f64 = 260.0;
const SHORTEST_RIDE_METRES: f64 = 120.0;
/// A knock at this speed breaks the chain of tips.
const CRASH_SPEED: f64 = 6.0;
const LONGEST_CHAIN: u32 = 8;

#[derive(Clone, Copy, Debug, Default, Reflect)]
pub struct Fare {
    /// Where the cab stops, and where they stand.
    pub stop: DVec2,
    pub stands: DVec2,
    /// A landmark, and how far that is.
    pub to: usize,
    pub metres: f64,
}

#[derive(Clone, Copy, Debug, Reflect)]
pub struct Ride {
    pub fare: Fare,
    pub ticks_left: u32,
    ticks_allowed: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
pub enum News {
    Aboard,
    /// Dollars, and the seconds added to the shift.
    Delivered(u32, u32),
    Tip(u32),
    ChainBroken,
    /// The fare ran out of patience.
    Left,
}

#[derive(Component, Clone, Debug, Reflect)]
#[reflect(Component, from_reflect = false)]
pub struct Cab {
    pub waiting: [Fare; WAITING],
    pub ride: Option<Ride>,
    /// The tips earned since the last crash on this ride.
    pub chain: u32,
    /// In the last tick.
    pub near_misses: u32,
    pub news: Option<News>,
    drift_ticks: u32,
    #[reflect(ignore)]
    rng: Rng,
}

impl Fare {
    /// At the middle of the side of a block, within a few blocks of `round`.
    fn near(rank: &Rank, round: DVec2, rng: &mut Rng) -> Self {
        let shift = IVec2::new(rng.below(4) as i32, rng.below(4) as i32) - 2;
        let block = (rank.streets.nearest_junction(round) + shift)
            .clamp(IVec2::ZERO, rank.streets.blocks - 1);
        Self::beside(rank, block, WAYS[rng.below(4)].as_dvec2(), rng)
    }

    fn beside(rank: &Rank, block: IVec2, out: DVec2, rng: &mut Rng) -> Self {
        let middle = junction(block) + PITCH / 2.0;
        let stop = middle + out * (PITCH / 2.0 - KERB / 2.0);
        let first = rng.below(rank.landmarks.len());
        let choices = (0..rank.landmarks.len())
            .map(|step| (first + step) % rank.landmarks.len())
            .map(|to| (to, taxi_metres(stop, rank.landmarks[to].1)));
        let (to, metres) = choices
            .reduce(|best, next| {
                if best.1 >= SHORTEST_RIDE_METRES || best.1 >= next.1 {
                    best
                } else {
                    next
                }
            })
            .unwrap_or_default();
        Self {
            stop,
            stands: middle + out * (PITCH / 2.0 - KERB - 1.0),
            to,
            metres,
        }
    }

    /// From 0 for a short ride to 2 for a long one.
    pub fn length_class(&self) -> usize {
        usize::from(self.metres > 260.0) + usize::from(self.metres > 440.0)
    }
}

impl Cab {
    pub(super) fn new(rank: &Rank, at: DVec2, seed: u64) -> Self {
        let mut rng = Rng::new(!seed);
        let mut waiting = [(); WAITING].map(|()| Fare::near(rank, at, &mut rng));
        // One waits at the landmark just ahead of the start.
        let block = rank
            .streets
            .nearest_junction(rank.landmarks[rank.start].1 - DVec2::new(PITCH / 2.0, PITCH));
        waiting[0] = Fare::beside(rank, block, DVec2::Y, &mut rng);
        Self {
            waiting,
            ride: None,
            chain: 0,
            near_misses: 0,
            news: None,
            drift_ticks: 0,
            rng,
        }
    }

    /// Where the fare is going, or else the nearest who is waiting.
    pub fn goal(&self, rank: &Rank, at: DVec2) -> DVec2 {
        let nearest = || {
            self.waiting
                .iter()
                .map(|fare| fare.stop)
                .min_by(|a, b| taxi_metres(*a, at).total_cmp(&taxi_metres(*b, at)))
        };
        self.ride
            .map(|ride| rank.landmarks[ride.fare.to].1)
            .or_else(nearest)
            .unwrap_or(at)
    }

    /// Returns the dollars earned, and the ticks added to the shift.
    pub(super) fn step(&mut self, car: &Car, rank: &Rank, rates: &Fares, tick: u32) -> (u32, u32) {
        for fare in self
            .waiting
            .iter_mut()
            .filter(|fare| fare.stop.distance(car.position) > FORGOTTEN_METRES)
        {
            *fare = Fare::near(rank, car.position, &mut self.rng);
        }
        let has_stopped_at = |place: DVec2| {
            car.velocity.length() < STOP_SPEED && car.position.distance(place) < STOP_METRES
        };
        let Some(ride) = self.ride.take() else {
            if let Some(waiting) = self
                .waiting
                .iter_mut()
                .find(|fare| has_stopped_at(fare.stop))
            {
                let fare = std::mem::replace(
                    waiting,
                    Fare::near(rank, rank.landmarks[waiting.to].1, &mut self.rng),
                );
                let ticks = ((fare.metres * KMH / rates.pace_kmh + rates.grace_seconds)
                    * f64::from(TICKS_PER_SECOND)) as u32
                    + 1;
                (self.ride, self.chain, self.news) = (
                    Some(Ride {
                        fare,
                        ticks_left: ticks,
                        ticks_allowed: ticks,
                    }),
                    0,
                    Some(News::Aboard),
                );
            }
            return (0, 0);
        };
        if has_stopped_at(rank.landmarks[ride.fare.to].1) {
            let spare = f64::from(ride.ticks_left) / f64::from(ride.ticks_allowed);
            let freshness = (1.0
                - f64::from(tick) / f64::from(TICKS_PER_SECOND) / rates.tiring_seconds)
                .max(0.0);
            let dollars = ((rates.price[0] + rates.price[1] * ride.fare.metres / 100.0)
                * (1.0 + spare)) as u32;
            let seconds = if rank.shift.is_some() {
                (rates.bonus_seconds * freshness * (2.5 * spare).min(1.0)).ceil() as u32
            } else {
                0
            };
            self.news = Some(News::Delivered(dollars, seconds));
            return (dollars, seconds * TICKS_PER_SECOND);
        }
        self.ride = ride
            .ticks_left
            .checked_sub(1)
            .map(|ticks_left| Ride { ticks_left, ..ride });
        self.news = self.ride.is_none().then_some(News::Left);
        (self.tips(car, rates), 0)
    }

    fn tips(&mut self, car: &Car, rates: &Fares) -> u32 {
        self.drift_ticks = if car.tyres.drift.is_on() {
            self.drift_ticks + 1
        } else {
            0
        };
        if car.knock > CRASH_SPEED {
            self.news = self
                .news
                .or((std::mem::take(&mut self.chain) > 0).then_some(News::ChainBroken));
        } else if self.ride.is_some()
            && (self.near_misses > 0 || self.drift_ticks == TICKS_PER_SECOND / 2)
        {
            self.chain = (self.chain + 1).min(LONGEST_CHAIN);
            let dollars = (rates.tip * f64::from(self.chain)).ceil() as u32;
            self.news = Some(News::Tip(dollars));
            return dollars;
        }
        0
    }
}
