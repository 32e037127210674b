//! Traffic. It travels singly or in pairs, and each group keeps well behind the one ahead. A pair
//! holds its two lanes and a single vehicle covers at most two, so a way through is always left.

use bevy::prelude::*;
use serde::Serialize;

use super::{car::Car, journey::Journey};
use crate::{
    content::Side,
    sim::{KMH, TICK_SECONDS as DT},
    world::{curve::smoothstep, highway::Highway, rng::Rng},
};

pub const SLOTS: usize = 24;
/// From the middle of one group to the middle of the next.
pub const GAP_METRES: f64 = 55.0;
/// Traffic appears and leaves this far ahead of the car and behind it, out of sight.
const RANGE_METRES: [f64; 3] = [730.0, 1400.0, 90.0];
pub const SIGNAL_SECONDS: f64 = 1.4;
const CHANGE_SECONDS: f64 = 1.6;

#[derive(Component, Clone, Copy, Debug, Reflect)]
#[reflect(Component)]
pub struct Traffic(pub Option<Vehicle>);

#[derive(Clone, Copy, Debug, Serialize, Reflect)]
pub struct Vehicle {
    /// Its place in the highway's list of vehicles.
    pub kind: usize,
    pub metres: f64,
    pub speed: f64,
    /// From 0 on the left, of `lanes`.
    pub lane: u32,
    pub lanes: u32,
    /// The lane that it means to move to, and the seconds since it began to signal.
    pub change: Option<(u32, f64)>,
    /// Which half of a split road it takes.
    pub takes_right: bool,
    pub is_braking: bool,
    pub was_hit: bool,
    cruising_speed: f64,
    group: u32,
    is_paired: bool,
}

impl Vehicle {
    pub fn offset(&self, journey: &Journey) -> f64 {
        let to = self.change.map_or(0.0, |(to, seconds)| {
            (f64::from(to) - f64::from(self.lane))
                * smoothstep((seconds - SIGNAL_SECONDS) / CHANGE_SECONDS)
        });
        self.offset_in(f64::from(self.lane) + to, journey, self.metres)
    }

    /// Where it would be in any lane, anywhere along the road.
    pub fn offset_in(&self, lane: f64, journey: &Journey, metres: f64) -> f64 {
        let slice = journey.at(metres);
        // Each half of a fork ends out of sight, and traffic on the wrong one has left by then.
        f64::from(slice.centres[usize::from(self.takes_right)])
            + 0.92
                * f64::from(slice.half_width)
                * ((2.0 * lane + 1.0) / f64::from(self.lanes) - 1.0)
    }

    pub fn signal(&self) -> Option<Side> {
        self.change.map(|(to, _)| {
            if to < self.lane {
                Side::Left
            } else {
                Side::Right
            }
        })
    }
}

/// What decides where traffic appears and what it does.
#[derive(Component, Clone, Debug)]
pub struct Flow {
    rng: Rng,
    groups: u32,
    /// How far ahead of the leading group the next one appears.
    next_gap: f64,
    has_started: bool,
}

impl Flow {
    pub fn new(seed: u64) -> Self {
        Self {
            rng: Rng::new(seed),
            groups: 0,
            next_gap: 0.0,
            has_started: false,
        }
    }

    pub fn step(
        &mut self,
        slots: &mut [Option<Vehicle>; SLOTS],
        car: &Car,
        journey: &Journey,
        highway: &Highway,
    ) {
        let is_gone = |vehicle: &mut Vehicle| {
            !(-RANGE_METRES[2]..RANGE_METRES[1]).contains(&(vehicle.metres - car.metres))
                || (vehicle.offset(journey) - car.offset).abs()
                    > 0.9 * (vehicle.metres - car.metres).abs() + 200.0
        };
        slots
            .iter_mut()
            .for_each(|slot| slot.take_if(is_gone).map_or((), drop));
        let is_start = !std::mem::replace(&mut self.has_started, true);
        while self.add_group(slots, car, journey, highway, is_start) {}
        let before = *slots;
        for vehicle in slots.iter_mut().flatten() {
            keep_distance(vehicle, &before, car, journey);
            self.change_lanes(vehicle, car);
        }
    }

    /// Returns whether it added one.
    fn add_group(
        &mut self,
        slots: &mut [Option<Vehicle>; SLOTS],
        car: &Car,
        journey: &Journey,
        highway: &Highway,
        is_start: bool,
    ) -> bool {
        let horizon = car.metres + RANGE_METRES[0];
        let leader = slots
            .iter()
            .flatten()
            .map(|vehicle| vehicle.metres)
            .reduce(f64::max);
        // At the start, the road is filled from close by.
        let metres = leader.map_or(car.metres + 70.0, |leader| leader + self.next_gap);
        let metres = if is_start {
            metres
        } else {
            metres.max(horizon)
        };
        let (leg, _) = journey.leg_at(metres);
        let stage = &highway.stages[leg.stages[1]];
        let per_km = stage.traffic_per_km * leg.crowding;
        if metres > horizon
            || per_km <= 0.0
            || stage.traffic.is_empty()
            || slots.iter().filter(|slot| slot.is_none()).count() < 2
        {
            return false;
        }
        self.groups += 1;
        self.next_gap =
            (1300.0 / per_km * f64::from(self.rng.between(0.5, 1.5))).max(GAP_METRES + 5.0);
        let is_paired = self.rng.chance(0.3);
        let kinds = [(); 2].map(|()| stage.traffic[self.rng.below(stage.traffic.len())]);
        let speed = kinds[..1 + usize::from(is_paired)]
            .iter()
            .map(|&kind| highway.vehicles[kind].0.kmh / KMH)
            .fold(f64::MAX, f64::min);
        let lane = self.rng.below(stage.lanes as usize) as u32;
        let lanes = [
            lane,
            (lane + 1 + self.rng.below(stage.lanes as usize - 1) as u32) % stage.lanes,
        ];
        let [left, right] = journey.at(metres).centres;
        let takes_right = if left.abs() == right.abs() {
            self.rng.chance(0.5)
        } else {
            right.abs() < left.abs()
        };
        for (slot, (kind, lane)) in slots
            .iter_mut()
            .filter(|slot| slot.is_none())
            .zip(kinds.into_iter().zip(lanes))
            .take(1 + usize::from(is_paired))
        {
            *slot = Some(Vehicle {
                kind,
                metres,
                speed,
                lane,
                lanes: stage.lanes,
                change: None,
                takes_right,
                is_braking: false,
                was_hit: false,
                cruising_speed: speed,
                group: self.groups,
                is_paired,
            });
        }
        true
    }

    fn change_lanes(&mut self, vehicle: &mut Vehicle, car: &Car) {
        match vehicle.change {
            Some((to, seconds)) if seconds >= SIGNAL_SECONDS + CHANGE_SECONDS => {
                (vehicle.lane, vehicle.change) = (to, None)
            }
            Some((to, seconds)) => vehicle.change = Some((to, seconds + DT)),
            None if !vehicle.is_paired
                && vehicle.metres > car.metres + 60.0
                && self.rng.chance(0.0015) =>
            {
                let goes_left =
                    vehicle.lane + 1 == vehicle.lanes || (vehicle.lane > 0 && self.rng.chance(0.5));
                vehicle.change = Some((
                    if goes_left {
                        vehicle.lane - 1
                    } else {
                        vehicle.lane + 1
                    },
                    0.0,
                ));
            }
            None => {}
        }
    }
}

/// Slows for the group ahead, and for the player if it comes up behind. A pair does so together.
fn keep_distance(vehicle: &mut Vehicle, others: &[Option<Vehicle>], car: &Car, journey: &Journey) {
    const BRAKING: f64 = 12.0;
    let safe_speed = |room: f64, their_speed: f64| {
        (their_speed * their_speed + 2.0 * BRAKING * room)
            .max(0.0)
            .sqrt()
    };
    let mut wanted = vehicle.cruising_speed;
    for other in others.iter().flatten() {
        if other.group > vehicle.group {
            wanted = wanted.min(safe_speed(
                other.metres - vehicle.metres - GAP_METRES,
                other.speed,
            ));
        } else if other.group == vehicle.group
            && car.metres > other.metres + 3.0
            && (other.offset(journey) - car.offset).abs() < 2.6
        {
            wanted = wanted.min(safe_speed(car.metres - other.metres - 16.0, car.speed));
        }
    }
    vehicle.is_braking = wanted < vehicle.speed - 0.05;
    vehicle.speed = wanted.clamp(vehicle.speed - 3.0 * BRAKING * DT, vehicle.speed + 4.0 * DT);
    vehicle.metres += vehicle.speed * DT;
}
