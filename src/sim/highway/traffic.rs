//! Traffic. It travels singly or in pairs, and each group keeps well behind the one ahead. A pair
//! holds its two lanes and a single vehicle covers at most two, so a way through is always left.
//! On a two-way stage the left lane is oncoming, and its vehicles travel singly and keep to it.
//!
//! Vehicles exist only in a stretch of road round each player, and players who are close share them.

use bevy::prelude::*;
use serde::Serialize;

use super::{Traveller, journey::Journey};
use crate::{
    content::{Side, highway::tuning::Traffic},
    sim::{KMH, MAX_SEATS, TICK_SECONDS as DT},
    world::{curve::smoothstep, highway::Highway, rng::Rng},
};

/// The most vehicles round one player.
pub const SLOTS: usize = 32;
/// Traffic appears this far ahead of a player, just out of sight.
const HORIZON_METRES: f64 = 730.0;
/// It is kept up to this far ahead of a player, and this far behind.
const AHEAD_METRES: f64 = 1400.0;
const BEHIND_METRES: f64 = 90.0;
/// The first group of a race starts this far ahead.
const FIRST_GROUP_METRES: f64 = 70.0;
/// A new group has at least this much more than its gap, so that it does not start by braking.
const SPARE_GAP_METRES: f64 = 5.0;
/// The least and greatest distance between oncoming vehicles.
const ONCOMING_GAP_METRES: [f32; 2] = [110.0, 330.0];
/// The warning that every change of lane gives.
pub const SIGNAL_SECONDS: f64 = 1.4;
/// How many times the slowing that it plans on a vehicle can manage.
const EMERGENCY_BRAKING: f64 = 3.0;
/// A player is in a vehicle's way if this far ahead of it or more, and within this much across the road.
const IN_FRONT_METRES: f64 = 3.0;
const SAME_LANE_METRES: f64 = 2.6;

#[derive(Clone, Copy, Debug, Serialize, Reflect)]
pub struct Vehicle {
    /// Its position in the highway's list of vehicles.
    pub kind: usize,
    pub metres: f64,
    pub speed: f64,
    pub is_oncoming: bool,
    /// From 0 on the left, of `lanes`.
    pub lane: u32,
    pub lanes: u32,
    /// The leftmost lane that it may use.
    first_lane: u32,
    pub change: Option<LaneChange>,
    /// Which half of a split road it takes.
    pub takes_right: bool,
    pub is_braking: bool,
    /// By the car of each seat.
    pub was_hit: [bool; MAX_SEATS],
    cruising_speed: f64,
    group: u32,
    is_paired: bool,
}

#[derive(Clone, Copy, Debug, Serialize, Reflect)]
pub struct LaneChange {
    pub to: u32,
    /// Since it began to signal.
    pub seconds: f64,
    /// How far it has moved over, from 0 to 1. It follows from `seconds`, so it is not in the checksum.
    #[serde(skip)]
    share: f64,
}

impl Vehicle {
    /// A single vehicle at its cruising speed, in the left lane of the left road.
    fn new(kind: usize, metres: f64, speed: f64, lanes: u32, group: u32) -> Self {
        Self {
            kind,
            metres,
            speed,
            is_oncoming: false,
            lane: 0,
            lanes,
            first_lane: 0,
            change: None,
            takes_right: false,
            is_braking: false,
            was_hit: [false; MAX_SEATS],
            cruising_speed: speed,
            group,
            is_paired: false,
        }
    }

    /// 1 if it goes the racers' way, and -1 if it is oncoming.
    fn direction(&self) -> f64 {
        if self.is_oncoming { -1.0 } else { 1.0 }
    }

    /// Its speed along the road.
    pub fn velocity(&self) -> f64 {
        self.speed * self.direction()
    }

    pub fn offset(&self, journey: &Journey) -> f64 {
        let lanes_moved = self.change.map_or(0.0, |change| {
            (f64::from(change.to) - f64::from(self.lane)) * change.share
        });
        self.offset_in(f64::from(self.lane) + lanes_moved, journey, self.metres)
    }

    /// Where it would be in any lane, anywhere along the road.
    pub fn offset_in(&self, lane: f64, journey: &Journey, metres: f64) -> f64 {
        let slice = journey.at(metres);
        // Each half of a fork ends out of sight, and traffic on the wrong one has left by then.
        let centre = f64::from(slice.centres[usize::from(self.takes_right)]);
        let across = (2.0 * lane + 1.0) / f64::from(self.lanes) - 1.0;
        centre + 0.92 * f64::from(slice.half_width) * across
    }

    pub fn signal(&self) -> Option<Side> {
        let change = self.change?;
        Some(if change.to < self.lane {
            Side::Left
        } else {
            Side::Right
        })
    }

    /// Whether it is in the stretch of road that is kept round a car at this distance.
    pub fn is_in_range_of(&self, metres: f64) -> bool {
        (-BEHIND_METRES..AHEAD_METRES).contains(&(self.metres - metres))
    }

    /// Whether it is in a player's stretch, and has not gone far off down the other road of a fork.
    fn is_near(&self, Traveller { car, journey, .. }: &Traveller) -> bool {
        self.is_in_range_of(car.metres)
            && (self.offset(journey) - car.offset).abs()
                <= 0.9 * (self.metres - car.metres).abs() + 200.0
    }
}

/// Decides where traffic appears and what it does.
#[derive(Resource, Clone, Debug, Serialize, Reflect)]
pub struct Flow {
    rng: Rng,
    groups: u32,
    /// How far ahead of the leading group the next one appears.
    next_gap: f64,
    /// The same for the next oncoming vehicle, behind the last.
    next_oncoming_gap: f64,
    has_started: bool,
}

impl Flow {
    pub fn new(seed: u64) -> Self {
        Self {
            rng: Rng::new(seed),
            groups: 0,
            next_gap: 0.0,
            next_oncoming_gap: 0.0,
            has_started: false,
        }
    }

    pub fn step(
        &mut self,
        slots: &mut [Option<Vehicle>],
        players: &[Traveller],
        highway: &Highway,
        tuning: &Traffic,
    ) {
        for slot in slots.iter_mut() {
            slot.take_if(|vehicle| !players.iter().any(|player| vehicle.is_near(player)));
        }
        for player in players {
            while let Some(metres) = self.next_place(slots, player, players)
                && self.add_group(slots, metres, player.journey, highway, tuning)
            {}
            self.add_oncoming(slots, player, players, highway);
        }
        self.has_started = true;

        // All choose their speeds before any moves, so that their order does not matter.
        let mut speeds = [0.0; SLOTS * MAX_SEATS];
        for (slot, speed) in slots.iter().zip(&mut speeds) {
            if let Some(vehicle) = slot {
                *speed = safe_speed(vehicle, slots, players, tuning);
            }
        }
        for (slot, wanted) in slots.iter_mut().zip(speeds) {
            if let Some(vehicle) = slot {
                advance(vehicle, wanted, tuning);
                self.change_lanes(vehicle, players, tuning);
            }
        }
    }

    /// Where the next group ahead of a player is due, if one is due now.
    fn next_place(
        &self,
        slots: &[Option<Vehicle>],
        player: &Traveller,
        players: &[Traveller],
    ) -> Option<f64> {
        let own = slots
            .iter()
            .flatten()
            .filter(|vehicle| vehicle.is_in_range_of(player.car.metres));
        let leader = (own.clone().filter(|vehicle| !vehicle.is_oncoming))
            .map(|vehicle| vehicle.metres)
            .reduce(f64::max);
        let due = leader.map_or(player.car.metres + FIRST_GROUP_METRES, |leader| {
            leader + self.next_gap
        });
        let horizon = player.car.metres + HORIZON_METRES;
        if due > horizon || own.count() + 2 > SLOTS {
            return None;
        }
        // At the start, the road is filled from close by.
        if !self.has_started {
            return Some(due);
        }
        is_out_of_sight(horizon, players).then_some(horizon)
    }

    /// Adds an oncoming vehicle at a player's horizon, if one is due and its lane is free all the way.
    fn add_oncoming(
        &mut self,
        slots: &mut [Option<Vehicle>],
        player: &Traveller,
        players: &[Traveller],
        highway: &Highway,
    ) {
        let horizon = player.car.metres + HORIZON_METRES;
        let stage_at = |metres: f64| &highway.stages[player.journey.leg_at(metres).0.stages[1]];
        let stage = stage_at(horizon);
        let is_due = stage.is_two_way
            && stage_at(player.car.metres).is_two_way
            && !stage.traffic.is_empty()
            && is_out_of_sight(horizon, players);
        if !is_due {
            return;
        }
        let own = (slots.iter().flatten()).filter(|other| other.is_in_range_of(player.car.metres));
        let is_in_the_way = |other: &Vehicle| {
            if other.is_oncoming {
                (horizon - other.metres).abs() < self.next_oncoming_gap
            } else {
                other.first_lane == 0
            }
        };
        if own.clone().any(is_in_the_way) || own.count() + 2 >= SLOTS {
            return;
        }
        let Some(slot) = slots.iter_mut().find(|slot| slot.is_none()) else {
            return;
        };

        let [least, most] = ONCOMING_GAP_METRES;
        self.next_oncoming_gap = self.rng.between(least, most).into();
        self.groups += 1;
        let kind = stage.traffic[self.rng.below(stage.traffic.len())];
        let speed = highway.vehicles[kind].spec.kmh / KMH;
        // At a fork, it comes down the road that the players took.
        let [left, right] = player.journey.at(horizon).centres;
        *slot = Some(Vehicle {
            is_oncoming: true,
            takes_right: right.abs() < left.abs(),
            ..Vehicle::new(kind, horizon, speed, stage.lanes, self.groups)
        });
    }

    /// Returns whether it added one.
    fn add_group(
        &mut self,
        slots: &mut [Option<Vehicle>],
        metres: f64,
        journey: &Journey,
        highway: &Highway,
        tuning: &Traffic,
    ) -> bool {
        let (leg, _) = journey.leg_at(metres);
        let stage = &highway.stages[leg.stages[1]];
        let per_km = stage.traffic_per_km * leg.crowding;
        let free = slots.iter().filter(|slot| slot.is_none()).count();
        if per_km <= 0.0 || stage.traffic.is_empty() || free < 2 {
            return false;
        }

        let rng = &mut self.rng;
        self.groups += 1;
        let first_lane = u32::from(stage.is_two_way);
        let own_lanes = stage.lanes - first_lane;
        // A pair must leave a lane free.
        let pairs = if own_lanes > 2 { tuning.pairs } else { 0.0 };
        let mean_gap = 1000.0 * (1.0 + pairs) / per_km;
        self.next_gap =
            (mean_gap * f64::from(rng.between(0.5, 1.5))).max(tuning.gap_metres + SPARE_GAP_METRES);
        let is_paired = rng.chance(pairs as f32);
        let size = if is_paired { 2 } else { 1 };
        let kinds: [usize; 2] =
            std::array::from_fn(|_| stage.traffic[rng.below(stage.traffic.len())]);
        let speeds = kinds[..size]
            .iter()
            .map(|&kind| highway.vehicles[kind].spec.kmh / KMH);
        let speed = speeds.fold(f64::MAX, f64::min);
        let lane = rng.below(own_lanes as usize) as u32;
        let other_lane = (lane + 1 + rng.below(own_lanes as usize - 1) as u32) % own_lanes;
        // Past a fork, it takes the road that the players took.
        let [left, right] = journey.at(metres).centres;
        let takes_right = if left.abs() == right.abs() {
            rng.chance(0.5)
        } else {
            right.abs() < left.abs()
        };

        let free_slots = slots.iter_mut().filter(|slot| slot.is_none());
        for (member, slot) in free_slots.take(size).enumerate() {
            *slot = Some(Vehicle {
                lane: first_lane + [lane, other_lane][member],
                first_lane,
                takes_right,
                is_paired,
                ..Vehicle::new(kinds[member], metres, speed, stage.lanes, self.groups)
            });
        }
        true
    }

    fn change_lanes(&mut self, vehicle: &mut Vehicle, players: &[Traveller], tuning: &Traffic) {
        if let Some(change) = &mut vehicle.change {
            if change.seconds >= SIGNAL_SECONDS + tuning.lane_change_seconds {
                vehicle.lane = change.to;
                vehicle.change = None;
            } else {
                change.seconds += DT;
                change.share =
                    smoothstep((change.seconds - SIGNAL_SECONDS) / tuning.lane_change_seconds);
            }
            return;
        }
        let is_well_ahead =
            |player: &Traveller| vehicle.metres > player.car.metres + tuning.courtesy_metres;
        let is_clear = |player: &Traveller| {
            is_well_ahead(player) || !vehicle.is_in_range_of(player.car.metres)
        };
        let may_change = !vehicle.is_paired
            && !vehicle.is_oncoming
            && players.iter().any(is_well_ahead)
            && players.iter().all(is_clear);
        if may_change && self.rng.chance((tuning.lane_changes * DT) as f32) {
            let goes_left = vehicle.lane + 1 == vehicle.lanes
                || (vehicle.lane > vehicle.first_lane && self.rng.chance(0.5));
            let to = if goes_left {
                vehicle.lane - 1
            } else {
                vehicle.lane + 1
            };
            vehicle.change = Some(LaneChange {
                to,
                seconds: 0.0,
                share: 0.0,
            });
        }
    }
}

fn is_out_of_sight(metres: f64, players: &[Traveller]) -> bool {
    let would_see = |player: &Traveller| {
        (player.car.metres - BEHIND_METRES..player.car.metres + HORIZON_METRES).contains(&metres)
    };
    !players.iter().any(would_see)
}

/// Slows for the group ahead, and for a player in its way. A pair does so together.
fn safe_speed(
    vehicle: &Vehicle,
    slots: &[Option<Vehicle>],
    players: &[Traveller],
    tuning: &Traffic,
) -> f64 {
    let speed_to_follow = |room: f64, their_speed: f64| {
        (their_speed * their_speed + 2.0 * tuning.braking * room)
            .max(0.0)
            .sqrt()
    };
    let mut wanted = vehicle.cruising_speed;
    let direction = vehicle.direction();
    for other in slots.iter().flatten() {
        if other.group == vehicle.group {
            for Traveller { car, journey, .. } in players.iter().filter(|player| player.is_solid) {
                let ahead = (car.metres - other.metres) * direction;
                if ahead > IN_FRONT_METRES
                    && (other.offset(journey) - car.offset).abs() < SAME_LANE_METRES
                {
                    let their_speed = (car.speed * direction).max(0.0);
                    wanted = wanted.min(speed_to_follow(
                        ahead - tuning.following_metres,
                        their_speed,
                    ));
                }
            }
        } else if other.is_oncoming == vehicle.is_oncoming {
            let ahead = (other.metres - vehicle.metres) * direction;
            if ahead > 0.0 {
                wanted = wanted.min(speed_to_follow(ahead - tuning.gap_metres, other.speed));
            }
        }
    }
    wanted
}

fn advance(vehicle: &mut Vehicle, wanted_speed: f64, tuning: &Traffic) {
    vehicle.is_braking = wanted_speed < vehicle.speed - 0.05;
    let slowest = vehicle.speed - EMERGENCY_BRAKING * tuning.braking * DT;
    vehicle.speed = wanted_speed.clamp(slowest, vehicle.speed + tuning.acceleration * DT);
    vehicle.metres += vehicle.velocity() * DT;
}
