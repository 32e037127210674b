//! Fares: who is waiting, who is aboard, and what they pay.

use bevy::{math::DVec2, prelude::*};
use serde::Serialize;

use super::mood::Mood;
use crate::{
    content::planar::{Fares, Ground, Rides, Tuning},
    sim::{
        KMH, TICK_SECONDS, TICKS_PER_SECOND,
        planar::{Car, lift},
        ticks_in,
    },
    world::{
        city::{TaxiWorld, streets::LinkId},
        rng::Rng,
    },
};

pub const WAITING: usize = 10;
/// A cab must stop within this distance for a fare to get in or out.
pub const STOP_METRES: f64 = 5.5;
/// Fares appear up to this far east or west, and north or south, of a cab.
const APPEAR_METRES: f64 = 128.0;
/// The lengths above which a ride is marked as middling, and as long.
const MIDDLING_RIDE_METRES: f64 = 260.0;
const LONG_RIDE_METRES: f64 = 440.0;
/// The share of the bonus is this many times the share of a ride's time that was left, up to all of it.
const FULL_BONUS_FACTOR: f64 = 2.5;

#[derive(Clone, Copy, Debug, Default, Serialize, Reflect)]
pub struct Fare {
    /// Where a cab stops for them.
    pub stop: DVec2,
    pub stands: DVec2,
    /// The landmark that they want, and how far that is.
    pub to: usize,
    pub metres: f64,
}

/// The fares on the streets, which any cab may pick up.
#[derive(Resource, Clone, Debug, Serialize, Reflect)]
pub struct WaitingFares {
    pub fares: [Fare; WAITING],
    rng: Rng,
}

#[derive(Clone, Copy, Debug, Serialize, Reflect)]
pub struct Ride {
    pub fare: Fare,
    pub ticks_left: u32,
    ticks_allowed: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Reflect)]
pub enum FareEvent {
    Aboard,
    Delivered {
        dollars: u32,
        bonus_seconds: u32,
    },
    Tip {
        dollars: u32,
    },
    /// The tip for a jump that lasted so many ticks.
    Jump {
        dollars: u32,
        ticks: u32,
    },
    ChainBroken,
    /// The fare ran out of patience.
    Left,
}

#[derive(Component, Clone, Copy, Debug, Default, Serialize, Reflect)]
pub struct Cab {
    pub ride: Option<Ride>,
    /// The tips earned since the last crash on this ride.
    pub chain: u32,
    /// In the last tick.
    pub had_near_miss: bool,
    drift_ticks: u32,
    air_ticks: u32,
    pub mood: Mood,
    pub takings: Takings,
}

/// What a cab has done in its shift.
#[derive(Clone, Copy, Debug, Default, Serialize, Reflect)]
pub struct Takings {
    pub fares: u32,
    pub fare_dollars: u32,
    pub tip_dollars: u32,
    pub best_chain: u32,
}

impl FareEvent {
    pub fn dollars(self) -> u32 {
        match self {
            Self::Delivered { dollars, .. }
            | Self::Tip { dollars }
            | Self::Jump { dollars, .. } => dollars,
            _ => 0,
        }
    }

    /// What it adds to the shift.
    pub fn bonus_seconds(self) -> u32 {
        match self {
            Self::Delivered { bonus_seconds, .. } => bonus_seconds,
            _ => 0,
        }
    }
}

impl Fare {
    fn near(taxi_world: &TaxiWorld, rules: &Rides, centre: DVec2, rng: &mut Rng) -> Self {
        let streets = &taxi_world.streets;
        let place = streets.random_place(centre, APPEAR_METRES, rng);
        Self::beside(taxi_world, rules, streets.beside_a_block(place.link), rng)
    }

    /// On the right of the middle of a link.
    fn beside(taxi_world: &TaxiWorld, rules: &Rides, link: LinkId, rng: &mut Rng) -> Self {
        let streets = &taxi_world.streets;
        let stop = streets.links[link].fare_stop();
        let metres_to =
            |landmark: usize| streets.distance(stop, taxi_world.landmarks[landmark].stop);

        // From a random landmark on, the first that is far enough away, or else the furthest.
        let count = taxi_world.landmarks.len();
        let first = rng.below(count);
        let mut to = first;
        for next in (1..count).map(|step| (first + step) % count) {
            if metres_to(to) < rules.shortest_metres && metres_to(to) < metres_to(next) {
                to = next;
            }
        }
        Self {
            stop,
            stands: streets.links[link].fare_stand(),
            to,
            metres: metres_to(to),
        }
    }

    /// From 0 for a short ride to 2 for a long one.
    pub fn length_class(&self) -> usize {
        usize::from(self.metres > MIDDLING_RIDE_METRES)
            + usize::from(self.metres > LONG_RIDE_METRES)
    }
}

impl WaitingFares {
    pub(super) fn new(taxi_world: &TaxiWorld, rules: &Rides, centre: DVec2, seed: u64) -> Self {
        let mut rng = Rng::new(!seed);
        let mut fares = std::array::from_fn(|_| Fare::near(taxi_world, rules, centre, &mut rng));
        // One waits at the landmark just ahead of the start.
        let link = taxi_world.landmarks[taxi_world.start].link;
        fares[0] = Fare::beside(taxi_world, rules, link, &mut rng);
        Self { fares, rng }
    }

    /// Moves the fares that no cab is near. The cabs get them in turn.
    pub(super) fn replace_forgotten(
        &mut self,
        taxi_world: &TaxiWorld,
        rules: &Rides,
        cabs: &[Car],
    ) {
        for (fare, cab) in self.fares.iter_mut().zip(cabs.iter().cycle()) {
            let is_far = |cab: &Car| fare.stop.distance(cab.position) > rules.forgotten_metres;
            if cabs.iter().all(is_far) {
                *fare = Fare::near(taxi_world, rules, cab.position, &mut self.rng);
            }
        }
    }

    /// Takes the fare that a cab has stopped for. Another appears near where that one is going.
    fn pick_up(&mut self, car: &Car, taxi_world: &TaxiWorld, rules: &Rides) -> Option<Fare> {
        let fare = self
            .fares
            .iter_mut()
            .find(|fare| has_stopped_at(car, fare.stop, rules))?;
        let next = Fare::near(
            taxi_world,
            rules,
            taxi_world.landmarks[fare.to].stop,
            &mut self.rng,
        );
        Some(std::mem::replace(fare, next))
    }
}

fn has_stopped_at(car: &Car, stop: DVec2, rules: &Rides) -> bool {
    car.velocity.length() < rules.stop_speed
        && car.world_position().distance(lift(stop)) < STOP_METRES
}

impl Cab {
    /// Where the fare aboard is going, or else the nearest who is waiting.
    pub fn goal(&self, waiting: &WaitingFares, taxi_world: &TaxiWorld, position: DVec2) -> DVec2 {
        if let Some(ride) = self.ride {
            return taxi_world.landmarks[ride.fare.to].stop;
        }
        let stops = waiting.fares.iter().map(|fare| fare.stop);
        stops
            .map(|stop| (stop, taxi_world.streets.distance(position, stop)))
            .min_by(|(_, a), (_, b)| a.total_cmp(b))
            .map_or(position, |(stop, _)| stop)
    }

    pub(super) fn step(
        &mut self,
        car: &Car,
        waiting: &mut WaitingFares,
        taxi_world: &TaxiWorld,
        rates: &Fares,
        tuning: &Tuning,
        tick: u32,
    ) -> Option<FareEvent> {
        let rules = &tuning.rides;
        let jump_ticks = self.time_jump(car, tuning);
        let Some(ride) = self.ride.take() else {
            self.ride = Some(Ride::new(waiting.pick_up(car, taxi_world, rules)?, rates));
            self.chain = 0;
            return Some(FareEvent::Aboard);
        };
        if has_stopped_at(car, taxi_world.landmarks[ride.fare.to].stop, rules) {
            let for_stars = f64::from(self.mood.stars) * tuning.thrills.star_share;
            return Some(ride.pay(taxi_world, rates, for_stars, tick));
        }

        self.drift_ticks = if car.tyres.drift.is_on() {
            self.drift_ticks + 1
        } else {
            0
        };
        let Some(ticks_left) = ride.ticks_left.checked_sub(1) else {
            return Some(FareEvent::Left);
        };
        self.ride = Some(Ride { ticks_left, ..ride });
        let Some(ticks) = jump_ticks else {
            return self.tip(car, rates, rules);
        };
        let for_air = tuning.thrills.air_dollars * f64::from(ticks) * TICK_SECONDS;
        let dollars = self.extend_chain(rates, rules) + for_air as u32;
        Some(FareEvent::Jump { dollars, ticks })
    }

    /// How many ticks a jump lasted, if the cab has just come down from one on dry land.
    fn time_jump(&mut self, car: &Car, tuning: &Tuning) -> Option<u32> {
        if car.is_flying {
            self.air_ticks += 1;
            return None;
        }
        let ticks = std::mem::take(&mut self.air_ticks);
        let has_landed = car.landing != 0.0 && car.ground != Ground::Water;
        (has_landed && ticks >= ticks_in(tuning.thrills.jump_seconds)).then_some(ticks)
    }

    pub(super) fn count(&mut self, event: FareEvent) {
        let takings = &mut self.takings;
        if let FareEvent::Delivered { dollars, .. } = event {
            takings.fares += 1;
            takings.fare_dollars = takings.fare_dollars.saturating_add(dollars);
        } else {
            takings.tip_dollars = takings.tip_dollars.saturating_add(event.dollars());
        }
        takings.best_chain = takings.best_chain.max(self.chain);
    }

    fn tip(&mut self, car: &Car, rates: &Fares, rules: &Rides) -> Option<FareEvent> {
        if car.knock > rules.crash_speed {
            let had_chain = std::mem::take(&mut self.chain) > 0;
            return had_chain.then_some(FareEvent::ChainBroken);
        }
        let has_drifted_enough = self.drift_ticks == ticks_in(rules.tipped_drift_seconds);
        if !self.had_near_miss && !has_drifted_enough {
            return None;
        }
        let dollars = self.extend_chain(rates, rules);
        Some(FareEvent::Tip { dollars })
    }

    /// Returns the tip that the longer chain earns.
    fn extend_chain(&mut self, rates: &Fares, rules: &Rides) -> u32 {
        self.chain = (self.chain + 1).min(rules.longest_chain);
        (rates.tip * f64::from(self.chain)).ceil() as u32
    }
}

impl Ride {
    fn new(fare: Fare, rates: &Fares) -> Self {
        let seconds = fare.metres * KMH / rates.pace_kmh + rates.grace_seconds;
        let ticks = (seconds * f64::from(TICKS_PER_SECOND)) as u32 + 1;
        Self {
            fare,
            ticks_left: ticks,
            ticks_allowed: ticks,
        }
    }

    /// How much of the fare's time is left, from 1 to 0.
    pub fn share_left(&self) -> f64 {
        f64::from(self.ticks_left) / f64::from(self.ticks_allowed)
    }

    /// Time to spare adds to both the pay and the shift. The second shrinks as the shift wears on.
    /// `for_stars` is the share of the price that the fare's stars add.
    fn pay(&self, taxi_world: &TaxiWorld, rates: &Fares, for_stars: f64, tick: u32) -> FareEvent {
        let spare = self.share_left();
        let [flat, a_100_metres] = rates.price;
        let price = flat + a_100_metres * self.fare.metres / 100.0;

        let shift_seconds = f64::from(tick) / f64::from(TICKS_PER_SECOND);
        let freshness = (1.0 - shift_seconds / rates.tiring_seconds).max(0.0);
        let bonus = rates.bonus_seconds * freshness * (FULL_BONUS_FACTOR * spare).min(1.0);
        FareEvent::Delivered {
            dollars: (price * (1.0 + spare + for_stars)) as u32,
            bonus_seconds: if taxi_world.shift.is_some() {
                bonus.ceil() as u32
            } else {
                0
            },
        }
    }
}
