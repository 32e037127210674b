//! The highway car: a distance along the road, and an offset across it.

use bevy::{
    math::{DQuat, DVec3},
    prelude::*,
};
use serde::Serialize;

use super::{journey::Journey, traffic::Vehicle};
use crate::{
    content::{
        Side,
        highway::tuning::{self, Tuning},
    },
    sim::{Input, KMH, Motion, Pose, TICK_SECONDS as DT, drift::Drift},
    world::{
        curve::approach,
        highway::leg::{Slice, WALL_METRES},
    },
};

pub const HALF_WIDTH: f64 = 0.95;
pub const HALF_LENGTH: f64 = 2.1;
/// How far from the road the car can get on open ground.
const ROAMING_METRES: f64 = 22.0;
/// The steering has its full effect from this speed up, in m/s.
const FULL_STEERING_SPEED: f64 = 30.0;
/// Below this speed, scenery only stops the car.
const CRASH_KMH: f64 = 70.0;
const SLIPSTREAM_METRES: f64 = 45.0;
const NEAR_MISS_METRES: f64 = 1.3;

#[derive(Component, Clone, Copy, Debug, Default, Serialize, Reflect)]
#[reflect(Component)]
pub struct Car {
    pub metres: f64,
    /// To the right of the middle.
    pub offset: f64,
    pub speed: f64,
    /// How fast the steering moves it to the right.
    pub sideways: f64,
    /// How far its nose points to the right, in radians.
    pub yaw: f64,
    pub drift: Drift,
    /// From 0 to 1.
    pub boost: f64,
    pub is_boosting: bool,
    pub is_on_verge: bool,
    pub is_in_slipstream: bool,
    pub crash: Option<Crash>,
    /// What happened to it in the last tick.
    pub event: Option<Event>,
    respawn_held: bool,
}

#[derive(Clone, Copy, Debug, Serialize, Reflect)]
pub struct Crash {
    /// From 0 to 1.
    pub share: f64,
    /// The offset that it tumbles back to.
    pub landing: f64,
    /// It leaves the ground.
    pub is_violent: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Reflect)]
pub enum Event {
    NearMiss,
    /// Against a wall or a vehicle on this side, 1 for the right, at this speed.
    Knock(f64, f64),
    Crash,
}

pub fn step(car: &mut Car, input: Input, journey: &Journey, tuning: &Tuning) {
    let (from, slice) = (car.metres, journey.at(car.metres));
    let respawns = !std::mem::replace(&mut car.respawn_held, input.respawn) && input.respawn;
    car.event = None;
    if car.crash.is_some() {
        return tumble(car, tuning);
    }
    car.is_on_verge = !slice.is_road(car.offset as f32);
    car.drift.update(
        input,
        car.speed * KMH,
        tuning.drift.least_kmh,
        tuning.drift.hold_seconds,
    );
    pedal(car, input, tuning);
    steer(car, input, &slice, tuning);
    car.metres += car.speed * DT;
    car.is_in_slipstream = false;
    keep_within_walls(car, &slice, tuning);
    let is_hit = |(_, prop, _): (f64, &crate::world::highway::leg::Prop, _)| {
        prop.radius > 0.0
            && (f64::from(prop.offset) - car.offset).abs() < f64::from(prop.radius) + HALF_WIDTH
    };
    let has_crashed = journey
        .props(from + HALF_LENGTH, car.metres + HALF_LENGTH)
        .any(is_hit);
    if has_crashed || (respawns && car.is_on_verge) {
        let road = journey.at(car.metres + 20.0);
        let landing = road.centres[road.side_of(car.offset as f32) as usize].into();
        car.crash = Some(Crash {
            share: 0.0,
            landing,
            is_violent: has_crashed && car.speed * KMH > CRASH_KMH,
        });
        (car.event, car.drift, car.is_boosting) =
            (has_crashed.then_some(Event::Crash), Drift::default(), false);
        car.speed *= 0.4;
    }
}

fn pedal(car: &mut Car, input: Input, tuning: &Tuning) {
    let (engine, kmh) = (&tuning.engine, car.speed * KMH);
    // It takes a little to light the boost, so that an empty one does not stutter.
    car.is_boosting =
        input.boost && input.brake == 0 && car.boost > if car.is_boosting { 0.0 } else { 0.15 };
    let mut push = input.throttle() * (1.0 - input.brake()) * engine.push_at(kmh);
    if car.is_boosting {
        car.boost = (car.boost - DT / tuning.boost.seconds).max(0.0);
        push += tuning
            .boost
            .push
            .min((tuning.boost.top_kmh - kmh).max(0.0) / KMH / DT);
    } else {
        push -= (kmh - engine.top_kmh()).max(0.0) / KMH * engine.overspeed_drag;
    }
    let brakes = input.brake().max(if input.handbrake { 0.35 } else { 0.0 })
        * if car.drift.is_on() { 0.5 } else { 1.0 };
    push -= brakes * engine.braking + (1.0 - input.throttle()) * engine.coasting;
    if car.drift.is_on() {
        push -= tuning.drift.scrub;
    }
    if car.is_on_verge {
        push -= (kmh - tuning.verge.top_kmh).max(0.0) / KMH * tuning.verge.drag;
    }
    car.speed = (car.speed + push * DT).max(0.0);
}

/// How fast full lock moves the car across the road.
pub fn steering_speed(speed: f64, tuning: &Tuning) -> f64 {
    tuning.steering.sideways * (speed / FULL_STEERING_SPEED).min(1.0)
}

/// How fast a curve carries the car to the left.
pub fn curve_push(curve: f32, speed: f64, drift: f64, tuning: &Tuning) -> f64 {
    let (curve, pace) = (f64::from(curve), speed * KMH / 290.0);
    tuning.steering.curve_push
        * curve
        * pace
        * pace
        * if drift * curve > 0.0 {
            1.0 - tuning.drift.hold
        } else {
            1.0
        }
}

fn steer(car: &mut Car, input: Input, slice: &Slice, tuning: &Tuning) {
    let response = approach(tuning.steering.response, DT);
    car.sideways += (input.steer() * steering_speed(car.speed, tuning) - car.sideways) * response;
    car.offset += (car.sideways - curve_push(slice.curve, car.speed, car.drift.side, tuning)) * DT;
    let yaw = if car.drift.is_on() {
        car.drift.side * car.drift.angle(input, tuning.drift.degrees)
    } else {
        0.2 * car.sideways / tuning.steering.sideways
    };
    car.yaw += (yaw - car.yaw) * response * if car.drift.is_on() { 0.5 } else { 1.0 };
}

fn keep_within_walls(car: &mut Car, slice: &Slice, tuning: &Tuning) {
    for side in Side::BOTH {
        let room = if slice.has_wall(side) {
            f64::from(WALL_METRES) - HALF_WIDTH
        } else {
            ROAMING_METRES
        };
        let depth = (car.offset - f64::from(slice.edge(side))) * side.sign() - room;
        if depth <= 0.0 {
            continue;
        }
        // A wall that begins beside a car out on the verge draws it in over a moment.
        car.offset -= side.sign() * depth.min(1.0);
        if slice.has_wall(side) {
            let into_wall = (depth / DT).min(tuning.steering.sideways);
            car.speed =
                (car.speed - into_wall * tuning.verge.wall_friction * 0.2).max(car.speed * 0.9);
            (car.sideways, car.event) = (
                -side.sign() * into_wall.min(6.0),
                Some(Event::Knock(side.sign(), into_wall)),
            );
        }
    }
}

fn tumble(car: &mut Car, tuning: &Tuning) {
    let Some(crash) = &mut car.crash else { return };
    let step = (DT / tuning.crash.seconds * if crash.is_violent { 1.0 } else { 1.5 })
        .min(1.0 - crash.share);
    let covered = step / (1.0 - crash.share);
    car.offset += (crash.landing - car.offset) * covered;
    car.speed += ((tuning.crash.recovery_kmh / KMH).min(car.speed + 5.0 * DT / covered)
        - car.speed)
        * covered;
    car.metres += car.speed * DT;
    crash.share += step;
    (car.sideways, car.yaw) = (0.0, 0.0);
    car.crash.take_if(|crash| crash.share >= 1.0 - 1e-9);
}

/// Collides with a vehicle, or gains boost from being close to it. Both have already moved in this tick.
pub fn meet(
    car: &mut Car,
    before: &Car,
    vehicle: &mut Vehicle,
    journey: &Journey,
    size: &tuning::Vehicle,
    tuning: &Tuning,
) {
    let (ahead, reach) = (vehicle.metres - car.metres, size.length / 2.0 + HALF_LENGTH);
    if car.crash.is_some() || !(-reach..SLIPSTREAM_METRES + reach).contains(&ahead) {
        return;
    }
    let across = car.offset - vehicle.offset(journey);
    let clearance = across.abs() - size.width / 2.0 - HALF_WIDTH;
    let was_ahead = vehicle.metres - vehicle.speed * DT - before.metres;
    if ahead >= reach {
        car.is_in_slipstream |= clearance < 0.0 && car.speed > vehicle.speed;
        car.boost +=
            f64::from(clearance < 0.0 && car.speed > vehicle.speed) * tuning.boost.slipstream * DT;
    } else if clearance >= 0.0 {
        if was_ahead > 0.0 && ahead <= 0.0 && clearance < NEAR_MISS_METRES && !vehicle.was_hit {
            (car.boost, car.event) = (
                car.boost + tuning.boost.near_miss,
                car.event.or(Some(Event::NearMiss)),
            );
        }
    } else if was_ahead >= reach - 1e-6 && clearance < -0.25 {
        car.event = Some(Event::Knock(0.0, car.speed - vehicle.speed));
        (car.metres, car.speed) = (
            (vehicle.metres - reach).max(before.metres),
            car.speed.min(vehicle.speed * tuning.crash.rear_end),
        );
        (car.drift, vehicle.was_hit) = (Drift::default(), true);
    } else {
        let away = 1.0_f64.copysign(across);
        car.offset -= away * clearance.max(-0.4);
        car.event = Some(Event::Knock(-away, 6.0));
        (car.sideways, car.speed) = (
            away * 7.0,
            car.speed * if vehicle.was_hit { 0.998 } else { 0.92 },
        );
        vehicle.was_hit = true;
    }
    car.boost = car.boost.min(1.0);
}

impl Car {
    /// Measures offsets from a new middle.
    pub fn shift(&mut self, by: f64) {
        self.offset += by;
        self.crash.iter_mut().for_each(|crash| crash.landing += by);
    }

    /// In a crash, it somersaults.
    pub fn pose(&self) -> Pose {
        let mut pose = Pose {
            position: DVec3::new(self.offset, 0.0, -self.metres),
            rotation: DQuat::from_rotation_y(-self.yaw),
        };
        if let Some(Crash {
            share,
            landing,
            is_violent,
        }) = self.crash
        {
            let turn = std::f64::consts::TAU * crate::world::curve::hermite(share, 1.8, 1.0, 0.0);
            pose.rotation =
                DQuat::from_rotation_y(turn.copysign(self.offset - landing + landing * 1e-9));
            if is_violent {
                pose.rotation *= DQuat::from_rotation_x(-turn);
                pose.position.y = 11.0 * share * (1.0 - share);
            }
        }
        pose
    }

    pub fn motion(&self, before: &Self) -> Motion {
        let (from, pose) = (DVec3::new(before.offset, 0.0, -before.metres), self.pose());
        Motion {
            from,
            pose,
            velocity: DVec3::NEG_Z * self.speed,
            jumped: false,
        }
    }
}
