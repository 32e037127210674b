//! The highway's route follower: picks a clear line through the traffic, and a speed for each curve.

use std::sync::Arc;

use super::{
    car::{Car, HALF_LENGTH, HALF_WIDTH, curve_push, steering_speed},
    journey::Journey,
    vehicles,
};
use crate::{
    content::Side,
    sim::{
        CarRef, Input,
        drift::START_LOCK,
        driver::{Driver, Skill, hands::Hands, pilot::GENTLE_BRAKE},
    },
    world::highway::Highway,
};

/// How many lines across the road it chooses between.
const LINES: u32 = 13;

pub struct Follower {
    highway: Arc<Highway>,
    skill: Skill,
    hands: Hands,
    /// The low bits of the seed choose the forks: 0 is left, and 1 right.
    forks: u64,
    /// From -1 at the left edge of its road to 1 at the right.
    line: f64,
}

impl Follower {
    pub fn new(highway: &Arc<Highway>, skill: Skill, seed: u64) -> Self {
        Self {
            highway: highway.clone(),
            skill,
            hands: Hands::new(skill, seed),
            forks: seed,
            line: 0.0,
        }
    }

    /// The offset of a line, at some distance.
    fn offset_of(&self, line: f64, car: &Car, journey: &Journey, metres: f64) -> f64 {
        let slice = journey.at(metres.min(journey.fork_metres.unwrap_or(f64::MAX)));
        let side = match journey.fork_metres {
            Some(fork) if fork - car.metres < 450.0 => {
                Side::BOTH[(self.forks >> journey.route.len() & 1) as usize]
            }
            _ => journey.at(car.metres).side_of(car.offset as f32),
        };
        f64::from(slice.centres[side as usize])
            + line * (f64::from(slice.half_width) - HALF_WIDTH - 0.5)
    }

    /// How bad a line is, and the speed that it must slow to if something blocks it.
    fn judge(&self, line: f64, own: CarRef) -> (f64, f64) {
        let (car, journey): (&Car, &Journey) = (own.get(), own.get());
        let mut cost = 0.25 * (line - self.line).abs() + 0.1 * line * line
            - 0.03 * line * f64::from(journey.at(car.metres + 60.0).curve);
        let mut limit = f64::MAX;
        let crossing_speed = 0.4 * steering_speed(car.speed, &self.highway.tuning);
        for vehicle in vehicles(own.race) {
            let size = &self.highway.vehicles[vehicle.kind].0;
            let room = vehicle.metres - car.metres - size.length / 2.0 - HALF_LENGTH;
            let seconds = room.max(0.0) / (car.speed - vehicle.speed).max(6.0);
            if room < -size.length - 2.0 * HALF_LENGTH || seconds > 3.0 {
                continue;
            }
            let metres = car.metres + car.speed * seconds;
            let (target, now) = (
                self.offset_of(line, car, journey, metres),
                car.offset - self.offset_of(0.0, car, journey, car.metres)
                    + self.offset_of(0.0, car, journey, metres),
            );
            let reached =
                now + (target - now).clamp(-crossing_speed * seconds, crossing_speed * seconds);
            let lanes = [
                vehicle.lane,
                vehicle.change.map_or(vehicle.lane, |change| change.to),
            ]
            .map(|lane| vehicle.offset_in(lane.into(), journey, metres));
            let (left, right) = (lanes[0].min(lanes[1]), lanes[0].max(lanes[1]));
            let clearance = (left - reached.max(target)).max(reached.min(target) - right)
                - size.width / 2.0
                - HALF_WIDTH;
            let margin = if self.skill.keys { 1.4 } else { 0.6 };
            if clearance < margin {
                cost += (4.0 + (margin - clearance).min(3.0)) / (seconds + 0.4)
                    * if clearance < 0.0 { 1.0 } else { 0.3 };
            }
            // Crossing behind a vehicle is better than staying behind it.
            if room > 0.0 && (left - target).max(target - right) < size.width / 2.0 + HALF_WIDTH {
                cost += 4.0 / (seconds + 0.4);
            }
            let is_blocked = (left - reached).max(reached - right) < size.width / 2.0 + HALF_WIDTH;
            if is_blocked && room > 0.0 {
                limit =
                    limit.min(vehicle.speed + (self.highway.tuning.engine.braking * room).sqrt());
            }
        }
        (cost, limit)
    }

    /// The fastest that it may go now, to be able to hold each curve ahead.
    fn curve_speed(&self, car: &Car, journey: &Journey) -> f64 {
        let tuning = &self.highway.tuning;
        let limit = |ahead: f64| {
            let curve = journey.at(car.metres + ahead).curve;
            let push = curve_push(
                curve,
                1.0,
                if self.skill.keys { 0.0 } else { curve.into() },
                tuning,
            )
            .abs()
            .max(1e-9);
            (tuning.steering.sideways * self.skill.daring.min(1.0) * 0.9 / push
                + tuning.engine.braking * ahead)
                .sqrt()
        };
        (0..10)
            .map(|step| limit(f64::from(step) * 12.0))
            .fold(f64::MAX, f64::min)
    }
}

impl Driver for Follower {
    fn input(&mut self, own: CarRef) -> Input {
        let (car, journey, highway): (&Car, &Journey, _) =
            (own.get(), own.get(), self.highway.clone());
        let tuning = &highway.tuning;
        if own.race.tick().is_multiple_of(5) {
            let lines = (0..LINES).map(|line| f64::from(2 * line) / f64::from(LINES - 1) - 1.0);
            self.line = lines
                .map(|line| (self.judge(line, own).0, line))
                .min_by(|a, b| a.0.total_cmp(&b.0))
                .map_or(0.0, |best| best.1);
        }
        let (delay, full) = (
            self.hands.delay_seconds(),
            steering_speed(car.speed, tuning).max(1.0),
        );
        let push_at = |seconds: f64| {
            curve_push(
                journey.at(car.metres + car.speed * seconds).curve,
                car.speed,
                car.drift.side,
                tuning,
            )
        };
        // Where it will be once its late hands and the car have caught up.
        let foreseen = car.offset + self.hands.pending_steering() * full
            - push_at(delay / 2.0) * delay
            + (car.sideways - push_at(delay)) * 0.06;
        let target = self.offset_of(
            self.line,
            car,
            journey,
            car.metres + car.speed * (delay + 0.22),
        ) + self.hands.misjudgement;
        let steer = (push_at(delay + 0.06) + 4.5 * (target - foreseen)) / full;

        let wanted = self.curve_speed(car, journey);
        let excess = car.speed - wanted.min(self.judge(self.line, own).1);
        let (throttle, mut brake) = (f64::from(excess < 0.0), f64::from(excess > 2.0));
        let mut steer = if self.skill.keys {
            self.hands.press_key(steer, own.race.tick())
        } else {
            steer
        };
        let bend = curve_push(
            journey.at(car.metres + car.speed * 0.1).curve,
            car.speed,
            0.0,
            tuning,
        ) / full;
        let needs_drift = !self.skill.keys
            && bend.abs() > if self.skill.drifts { 0.7 } else { 0.82 }
            && steer * bend > 0.0;
        if car.drift.is_on() && bend * car.drift.side < 0.55 {
            steer = car.drift.side * (steer * car.drift.side).min(-0.3);
        } else if !car.drift.is_on() && !needs_drift && steer.abs() >= START_LOCK {
            // More brake than this would start a drift.
            brake *= GENTLE_BRAKE;
        }
        let boost = !self.skill.keys && excess < -8.0 && (car.is_boosting || car.boost > 0.4);
        let decision = Input {
            handbrake: needs_drift && !car.drift.is_on() && steer.abs() >= START_LOCK,
            boost,
            ..Input::new(steer, throttle, brake)
        };
        self.hands.carry_out(decision)
    }
}
