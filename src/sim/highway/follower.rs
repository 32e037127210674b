//! The highway's route follower: picks a clear line through the traffic, and a speed for each curve.
//!
//! A line is a place across the road, from -1 at its left edge to 1 at its right. The follower keeps
//! choosing the cheapest of a few, and steers for it by feed-forward from the curve plus feedback.

use arrayvec::ArrayVec;
use bevy::prelude::*;
use serde::Serialize;

use super::{
    car::{Car, HALF_LENGTH, HALF_WIDTH, curve_push, steering_speed},
    journey::Journey,
    traffic::Vehicle,
    vehicles,
};
use crate::{
    content::{Side, highway::tuning::Tuning, rivals::Habits},
    sim::{
        CarRef, Input, KMH,
        driver::{Driver, Skill, hands::Hands, lapse::Lapses, pilot::gentle_brake},
        race::CoursePart,
    },
    world::highway::Highway,
};

/// How many lines it chooses between, and how often.
const LINES: u32 = 13;
const CHOICE_TICKS: u32 = 5;
/// The room that the outermost lines leave to the road's edge.
const EDGE_MARGIN_METRES: f64 = 0.5;
/// How far before a fork it moves over to the road that it will take.
const FORK_APPROACH_METRES: f64 = 450.0;
/// It heeds a vehicle that it will reach within this time.
const HORIZON_SECONDS: f64 = 3.0;
/// It assumes that it gains on a vehicle at least this fast. In m/s.
const LEAST_CLOSING_SPEED: f64 = 6.0;
/// The share of the car's steering that it counts on for a change of line.
const CROSSING_SHARE: f64 = 0.4;
/// It looks for curves at this many places ahead, this far apart.
const CURVE_SAMPLES: u32 = 10;
const CURVE_SAMPLE_METRES: f64 = 12.0;
/// The speed across the road that it asks for, for each metre that it is off its line. In 1/s.
const STEERING_GAIN: f64 = 4.5;
/// About how long the car takes to answer the wheel.
const CAR_LAG_SECONDS: f64 = 0.06;
/// The most vehicles and racers that it heeds at once.
const MAX_SIGHTINGS: usize = 32;
/// For this long, a driver who has a lapse takes no notice of what is ahead.
const LAPSE_TICKS: u32 = 130;

#[derive(Component, Clone, Serialize, Reflect)]
pub struct Follower {
    habits: Habits,
    lapses: Lapses,
    skill: Skill,
    hands: Hands,
    /// A bit for each fork, from the lowest: 0 is left, and 1 right. It is the race's seed.
    forks: u64,
    line: f64,
}

/// A driver's own car, and the road under it.
pub(super) struct Road<'a> {
    pub highway: &'a Highway,
    pub tuning: &'a Tuning,
    pub car: &'a Car,
    pub journey: &'a Journey,
    pub tick: u32,
}

/// What taking a line would mean.
struct Assessment {
    cost: f64,
    /// The speed that it must slow to, for what blocks the line.
    speed_limit: f64,
}

/// A vehicle or a racer, at the moment when the car will reach it. Offsets are across the road.
#[derive(Clone, Copy)]
struct Encounter {
    /// How soon that is, and how far along the road.
    seconds: f64,
    metres: f64,
    /// The distance from the car's nose to the other's tail, now.
    gap_metres: f64,
    width: f64,
    speed: f64,
    /// The offsets of the other's middle, which differ if it is changing lane.
    leftmost: f64,
    rightmost: f64,
}

impl Encounter {
    /// With something of this size, if it is neither passed nor far off. `offsets_at` is given the place of meeting.
    fn foresee(
        car: &Car,
        metres: f64,
        speed: f64,
        [length, width]: [f64; 2],
        offsets_at: impl FnOnce(f64) -> [f64; 2],
    ) -> Option<Self> {
        let gap_metres = metres - car.metres - length / 2.0 - HALF_LENGTH;
        let seconds = gap_metres.max(0.0) / (car.speed - speed).max(LEAST_CLOSING_SPEED);
        let is_passed = gap_metres < -length - 2.0 * HALF_LENGTH;
        if is_passed || seconds > HORIZON_SECONDS {
            return None;
        }
        let metres = car.metres + car.speed * seconds;
        let [first, second] = offsets_at(metres);
        Some(Self {
            seconds,
            metres,
            gap_metres,
            width,
            speed,
            leftmost: first.min(second),
            rightmost: first.max(second),
        })
    }

    /// The room beside the other, for a car anywhere between two offsets.
    fn clearance(&self, from: f64, to: f64) -> f64 {
        let on_the_left = self.leftmost - from.max(to);
        let on_the_right = from.min(to) - self.rightmost;
        on_the_left.max(on_the_right) - self.width / 2.0 - HALF_WIDTH
    }

    /// Whether a car at this offset would run into the other's tail.
    fn blocks(&self, offset: f64) -> bool {
        let apart = (self.leftmost - offset).max(offset - self.rightmost);
        self.gap_metres > 0.0 && apart < self.width / 2.0 + HALF_WIDTH
    }
}

impl Follower {
    /// `mistakes` is how many lapses it has in a minute, before its habits are counted.
    pub(super) fn new(skill: Skill, habits: Habits, mistakes: f64, seed: u64) -> Self {
        Self {
            habits,
            lapses: Lapses::new(mistakes * habits.clumsiness, seed),
            skill,
            hands: Hands::new(skill, seed),
            forks: seed,
            line: 0.0,
        }
    }

    pub fn steady(skill: Skill, seed: u64) -> Self {
        Self::new(skill, Habits::STEADY, 0.0, seed)
    }

    pub(super) fn decide<'a>(
        &mut self,
        road: &Road,
        traffic: impl Iterator<Item = &'a Vehicle>,
        racers: impl Iterator<Item = &'a Car>,
    ) -> Input {
        let Road {
            car, tuning, tick, ..
        } = *road;
        let mut encounters = ArrayVec::<Encounter, MAX_SIGHTINGS>::new();
        if !self.lapses.update(1.0, LAPSE_TICKS) {
            let with_traffic = traffic.filter_map(|vehicle| meet_vehicle(vehicle, road));
            let with_racers = racers.filter_map(|racer| self.meet_racer(racer, road));
            encounters.extend(with_traffic.chain(with_racers).take(MAX_SIGHTINGS));
            if tick.is_multiple_of(CHOICE_TICKS) {
                self.line = self.cheapest_line(road, &encounters);
            }
        }

        let full_lock_speed = steering_speed(car.speed, tuning).max(1.0);
        let mut steer = self.wanted_lock(road, full_lock_speed);
        if self.skill.keys {
            steer = self.hands.press_key(steer, tick);
        }

        let traffic_speed = self.assess(self.line, road, &encounters).speed_limit;
        let excess_speed = car.speed - self.curve_speed(road).min(traffic_speed);
        let is_under_pace = car.speed * KMH < self.skill.pace * tuning.engine.top_kmh();
        let throttle = f64::from(excess_speed < 0.0 && is_under_pace);
        let brake = f64::from(excess_speed > 2.0);

        let curve_lock = push_in(0.1, 0.0, road) / full_lock_speed;
        let mut decision = self.manage_drift(road, steer, throttle, brake, curve_lock);
        let has_boost = car.is_boosting || car.boost > 0.4;
        decision.boost = !self.skill.keys && has_boost && excess_speed < -8.0 && is_under_pace;
        self.hands.carry_out(decision)
    }

    /// The other keeps its place across the road. A pushy driver leaves it less room than it needs.
    fn meet_racer(&self, other: &Car, road: &Road) -> Option<Encounter> {
        let size = [
            2.0 * HALF_LENGTH,
            2.0 * HALF_WIDTH * (1.2 - self.habits.pushiness),
        ];
        let middle_at = |metres: f64| self.offset_of(0.0, road.car, road.journey, metres);
        Encounter::foresee(road.car, other.metres, other.speed, size, |metres| {
            [other.offset - middle_at(other.metres) + middle_at(metres); 2]
        })
    }

    /// The offset of a line, at some distance.
    fn offset_of(&self, line: f64, car: &Car, journey: &Journey, metres: f64) -> f64 {
        let slice = journey.at(metres.min(journey.fork_metres.unwrap_or(f64::MAX)));
        let side = match journey.fork_metres {
            Some(fork) if fork - car.metres < FORK_APPROACH_METRES => {
                Side::BOTH[(self.forks >> journey.route.len() & 1) as usize]
            }
            _ => journey.at(car.metres).side_of(car.offset as f32),
        };
        let room = f64::from(slice.half_width) - HALF_WIDTH - EDGE_MARGIN_METRES;
        f64::from(slice.centres[side as usize]) + line * room
    }

    fn cheapest_line(&self, road: &Road, encounters: &[Encounter]) -> f64 {
        let mut best_line = 0.0;
        let mut best_cost = f64::INFINITY;
        for number in 0..LINES {
            let line = f64::from(2 * number) / f64::from(LINES - 1) - 1.0;
            let cost = self.assess(line, road, encounters).cost;
            if cost < best_cost {
                best_line = line;
                best_cost = cost;
            }
        }
        best_line
    }

    fn assess(&self, line: f64, road: &Road, encounters: &[Encounter]) -> Assessment {
        let Road {
            car,
            journey,
            tuning,
            ..
        } = *road;

        // On an empty road it likes its present line, the middle, and the inside of the next curve.
        let curve = f64::from(journey.at(car.metres + 60.0).curve);
        let mut cost = 0.25 * (line - self.line).abs() + 0.1 * line * line - 0.03 * line * curve;
        let mut speed_limit = f64::MAX;

        let margin = if self.skill.keys { 1.4 } else { 0.6 };
        let from_middle = car.offset - self.offset_of(0.0, car, journey, car.metres);
        for encounter in encounters {
            // The offset of the line there, and the offset that the car can have got to.
            let target = self.offset_of(line, car, journey, encounter.metres);
            let unsteered = from_middle + self.offset_of(0.0, car, journey, encounter.metres);
            let reach = CROSSING_SHARE * steering_speed(car.speed, tuning) * encounter.seconds;
            let reached = unsteered + (target - unsteered).clamp(-reach, reach);

            // The sooner it comes, the more it costs.
            let leeway = encounter.seconds + 0.4;
            let clearance = encounter.clearance(reached, target);
            if clearance < margin {
                let weight = if clearance < 0.0 { 1.0 } else { 0.3 };
                cost += (4.0 + (margin - clearance).min(3.0)) / leeway * weight;
            }
            // Crossing behind a vehicle is better than staying behind it.
            if encounter.blocks(target) {
                cost += 4.0 / leeway;
            }
            if encounter.blocks(reached) {
                let to_stop = (tuning.engine.braking * encounter.gap_metres).sqrt();
                let speed = encounter.speed.max(0.0) + to_stop;
                speed_limit = speed_limit.min(speed);
            }
        }
        Assessment { cost, speed_limit }
    }

    /// The fastest that it may go now, to be able to hold each curve ahead.
    fn curve_speed(&self, road: &Road) -> f64 {
        let Road {
            car,
            journey,
            tuning,
            ..
        } = *road;
        let usable_steering = tuning.steering.sideways * self.skill.daring.min(1.0) * 0.9;
        let mut limit = f64::MAX;
        for sample in 0..CURVE_SAMPLES {
            let ahead = f64::from(sample) * CURVE_SAMPLE_METRES;
            let curve = journey.at(car.metres + ahead).curve;
            let drift_side = if self.skill.keys { 0.0 } else { curve.into() };
            // The push grows with the square of the speed, so the push at 1 m/s gives them all.
            let unit_push = curve_push(curve, 1.0, drift_side, tuning).abs().max(1e-9);
            let speed_squared = usable_steering / unit_push + tuning.engine.braking * ahead;
            limit = limit.min(speed_squared.sqrt());
        }
        limit
    }

    /// The lock that takes it to its line, where full lock crosses the road at `full_lock_speed`.
    fn wanted_lock(&self, road: &Road, full_lock_speed: f64) -> f64 {
        let Road { car, journey, .. } = *road;
        let delay = self.hands.delay_seconds();
        let push_in = |seconds: f64| push_in(seconds, car.drift.side, road);

        // Where it will be once its late hands and the car have caught up.
        let foreseen = car.offset + self.hands.pending_steering() * full_lock_speed
            - push_in(delay / 2.0) * delay
            + (car.sideways - push_in(delay)) * CAR_LAG_SECONDS;
        let aim_metres = car.metres + car.speed * (delay + 0.22);
        let target = self.offset_of(self.line, car, journey, aim_metres) + self.hands.misjudgement;
        (push_in(delay + CAR_LAG_SECONDS) + STEERING_GAIN * (target - foreseen)) / full_lock_speed
    }

    /// Starts a drift in a curve that needs one, ends it after, and brakes gently so as to start none by mistake.
    ///
    /// `curve_lock` is the lock that would hold the curve without a drift.
    fn manage_drift(
        &self,
        road: &Road,
        steer: f64,
        throttle: f64,
        brake: f64,
        curve_lock: f64,
    ) -> Input {
        let car = road.car;
        if car.drift.is_on() {
            let side = car.drift.side;
            let is_curve_over = curve_lock * side < 0.55;
            let counter_steer = side * (steer * side).min(-0.3);
            let steer = if is_curve_over { counter_steer } else { steer };
            return Input::new(steer, throttle, brake);
        }

        let trigger = &road.tuning.drift_trigger;
        let most_without_drift = if self.skill.drifts { 0.7 } else { 0.82 };
        let needs_drift =
            !self.skill.keys && curve_lock.abs() > most_without_drift && steer * curve_lock > 0.0;
        if steer.abs() < trigger.start_lock {
            Input::new(steer, throttle, brake)
        } else if needs_drift {
            Input {
                handbrake: true,
                ..Input::new(steer, throttle, brake)
            }
        } else {
            Input::new(steer, throttle, brake * gentle_brake(trigger))
        }
    }
}

fn meet_vehicle(vehicle: &Vehicle, road: &Road) -> Option<Encounter> {
    let spec = &road.highway.vehicles[vehicle.kind].spec;
    let next_lane = vehicle.change.map_or(vehicle.lane, |change| change.to);
    let size = [spec.length, spec.width];
    Encounter::foresee(
        road.car,
        vehicle.metres,
        vehicle.velocity(),
        size,
        |metres| {
            [vehicle.lane, next_lane]
                .map(|lane| vehicle.offset_in(lane.into(), road.journey, metres))
        },
    )
}

/// The curve's push on the car where it will be in so many seconds.
fn push_in(seconds: f64, drift_side: f64, road: &Road) -> f64 {
    let car = road.car;
    let curve = road.journey.at(car.metres + car.speed * seconds).curve;
    curve_push(curve, car.speed, drift_side, road.tuning)
}

impl Driver for Follower {
    fn input(&mut self, own: CarRef) -> Input {
        let race = own.race;
        let road = Road {
            highway: race.world.resource::<CoursePart<Highway>>(),
            tuning: own.tuning(),
            car: own.get(),
            journey: own.get(),
            tick: race.tick(),
        };
        // It follows other players closely, for their slipstream, and steers only round rivals.
        let rivals = own
            .others()
            .filter(|other| !other.is_player() && !other.progress().is_over());
        self.decide(&road, vehicles(race), rivals.map(|rival| rival.get()))
    }
}
