//! The highway car: a distance along the road, and an offset across it.

use std::f64::consts::TAU;

use bevy::{
    math::{DQuat, DVec3},
    prelude::*,
};
use serde::Serialize;

use super::journey::Journey;
use crate::{
    content::{Side, highway::tuning::Tuning},
    sim::{
        Input, KMH, Motion, Pose, TICK_SECONDS as DT, drift::Drift, events::EventKind,
        input::RespawnButton, pedals,
    },
    world::{
        curve::{approach, hermite},
        highway::leg::{Slice, WALL_METRES},
    },
};

pub const HALF_WIDTH: f64 = 0.95;
pub const HALF_LENGTH: f64 = 2.1;
/// The speed at which the tuning's `curve_push` is given.
const CURVE_PUSH_KMH: f64 = 290.0;
/// How far the nose points across the road at full lock, in radians.
const FULL_LOCK_YAW: f64 = 0.2;
/// A scrape along a wall lasts several ticks, and each takes this share of the friction's loss.
const WALL_FRICTION_PER_TICK: f64 = 0.2;
/// The share of its speed that the car keeps, at least, in one tick against a wall.
const WALL_KEEPS_AT_LEAST: f64 = 0.9;
/// A crash ends in the middle of the road as that lies this far on.
const LANDING_AHEAD_METRES: f64 = 20.0;
/// How many times as fast as a violent crash a mild one passes.
const MILD_CRASH_PACE: f64 = 1.5;
/// The share of its tumbling speed at which a car bounces back off what it hits squarely, and the most in m/s.
const REBOUND_SHARE: f64 = 0.4;
const MAX_REBOUND: f64 = 9.0;

#[derive(Component, Clone, Copy, Debug, Default, Serialize, Reflect)]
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
    /// The most notable thing that happened to it in the last tick.
    pub incident: Option<Incident>,
    respawn_button: RespawnButton,
}

/// A tumble back to the road, which the driver cannot steer.
#[derive(Clone, Copy, Debug, Serialize, Reflect)]
pub struct Crash {
    /// How much of it is over, from 0 to 1.
    pub share: f64,
    /// The offset that it ends at.
    pub landing: f64,
    /// It leaves the ground.
    pub is_violent: bool,
    /// How fast it was thrown back down the road. This dies away as the crash goes on.
    pub rebound: f64,
}

/// How a car meets what crashes it.
#[derive(Clone, Copy, PartialEq)]
pub enum Impact {
    /// With a corner, on the side that is nearer the road. It tumbles on past.
    Glancing,
    /// It bounces back.
    Square,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Reflect)]
pub enum Incident {
    NearMiss,
    /// Against a wall or a vehicle. `side` is -1 for the left, 0 for the nose and 1 for the right.
    Hit {
        side: f64,
        speed: f64,
    },
    Crash,
    Respawn,
}

impl From<Incident> for EventKind {
    fn from(incident: Incident) -> Self {
        match incident {
            Incident::NearMiss => Self::NearMiss,
            Incident::Hit { side, speed } => Self::Hit { speed, side },
            Incident::Crash => Self::Crash,
            Incident::Respawn => Self::Respawn,
        }
    }
}

/// Advances one car by one tick, on an empty road.
pub fn step(car: &mut Car, input: Input, journey: &Journey, tuning: &Tuning) {
    let from = car.metres;
    let slice = journey.at(from);
    let asks_to_respawn = car.respawn_button.is_pressed(input);
    let has_hit_a_tail = matches!(car.incident.take(), Some(Incident::Hit { side: 0.0, .. }));
    if car.crash.is_some() {
        tumble(car, tuning);
        // It may be thrown against something else on its way back.
        if scenery_impact(car, from, journey) == Some(Impact::Square) {
            car.metres = from;
            bounce_back(car);
            car.incident = Some(Incident::Crash);
        }
        return;
    }

    car.is_on_verge = !slice.is_road(car.offset as f32);
    car.is_in_slipstream = false;
    let drift = &tuning.drift;
    car.drift.update(
        input,
        car.speed * KMH,
        drift.least_kmh,
        drift.hold_seconds,
        &tuning.drift_trigger,
    );
    apply_pedals(car, input, tuning);
    steer(car, input, has_hit_a_tail, &slice, tuning);
    car.metres += car.speed * DT;
    keep_within_walls(car, &slice, tuning);

    if let Some(impact) = scenery_impact(car, from, journey) {
        if impact == Impact::Square {
            car.metres = from;
        }
        crash(car, impact, journey, tuning);
    } else if asks_to_respawn && car.is_on_verge {
        start_tumbling(car, journey, false, tuning);
        car.incident = Some(Incident::Respawn);
    }
}

/// How fast full lock moves the car across the road.
pub fn steering_speed(speed: f64, tuning: &Tuning) -> f64 {
    tuning.steering.sideways * (speed / tuning.handling.full_steering_speed).min(1.0)
}

/// How fast a curve carries the car to the left. A drift into the curve holds some of that.
pub fn curve_push(curve: f32, speed: f64, drift_side: f64, tuning: &Tuning) -> f64 {
    let curve = f64::from(curve);
    let pace = speed * KMH / CURVE_PUSH_KMH;
    let share = if drift_side * curve > 0.0 {
        1.0 - tuning.drift.hold
    } else {
        1.0
    };
    tuning.steering.curve_push * curve * pace * pace * share
}

fn apply_pedals(car: &mut Car, input: Input, tuning: &Tuning) {
    let engine = &tuning.engine;
    let kmh = car.speed * KMH;
    let boost_needed = if car.is_boosting {
        0.0
    } else {
        tuning.boosting.least
    };
    car.is_boosting = input.boost && input.brake == 0 && car.boost > boost_needed;

    let mut push = pedals::engine_push(input, engine, kmh);
    if car.is_boosting {
        car.boost = (car.boost - DT / tuning.boost.seconds).max(0.0);
        push += pedals::boost_push(tuning.boost.push, tuning.boost.top_kmh, kmh);
    } else {
        push -= pedals::drag_above(engine.top_kmh(), engine.overspeed_drag, kmh);
    }
    push -= pedals::braking(input, engine, &tuning.brakes, car.drift.is_on())
        + pedals::coasting(input, engine);
    if car.drift.is_on() {
        push -= tuning.drift.scrub;
    }
    if car.is_on_verge {
        push -= pedals::drag_above(tuning.verge.top_kmh, tuning.verge.drag, kmh);
    }
    car.speed = (car.speed + push * DT).max(0.0);
}

fn steer(car: &mut Car, input: Input, has_hit_a_tail: bool, slice: &Slice, tuning: &Tuning) {
    /// There is no reverse, so a car that pushes at a standing one keeps this share of its steering, to edge round it.
    const EDGING_SHARE: f64 = 0.3;

    let mut full_lock = steering_speed(car.speed, tuning);
    if has_hit_a_tail {
        full_lock = full_lock.max(EDGING_SHARE * tuning.steering.sideways);
    }
    let response = approach(tuning.steering.response, DT);
    car.sideways += (input.steer() * full_lock - car.sideways) * response;
    car.offset += (car.sideways - curve_push(slice.curve, car.speed, car.drift.side, tuning)) * DT;

    if car.drift.is_on() {
        let yaw = car.drift.side * car.drift.angle(input, tuning.drift.degrees);
        car.yaw += (yaw - car.yaw) * response * 0.5;
    } else {
        let yaw = FULL_LOCK_YAW * car.sideways / tuning.steering.sideways;
        car.yaw += (yaw - car.yaw) * response;
    }
}

fn keep_within_walls(car: &mut Car, slice: &Slice, tuning: &Tuning) {
    for side in Side::BOTH {
        let room = if slice.has_wall(side) {
            f64::from(WALL_METRES) - HALF_WIDTH
        } else {
            tuning.handling.roaming_metres
        };
        let depth = (car.offset - f64::from(slice.edge(side))) * side.sign() - room;
        if depth <= 0.0 {
            continue;
        }
        // A wall that begins beside a car out on the verge draws it in over a moment.
        car.offset -= side.sign() * depth.min(1.0);
        if slice.has_wall(side) {
            let speed = (depth / DT).min(tuning.steering.sideways);
            let loss = speed * tuning.verge.wall_friction * WALL_FRICTION_PER_TICK;
            car.speed = (car.speed - loss).max(car.speed * WALL_KEEPS_AT_LEAST);
            car.sideways = -side.sign() * speed.min(tuning.handling.wall_rebound);
            car.incident = Some(Incident::Hit {
                side: side.sign(),
                speed,
            });
        }
    }
}

/// How it hit the solid props that its nose has swept over since it was at `from`, if it hit any.
fn scenery_impact(car: &Car, from: f64, journey: &Journey) -> Option<Impact> {
    let mut impact = None;
    for (_, prop, _) in journey.props(from + HALF_LENGTH, car.metres + HALF_LENGTH) {
        let radius = f64::from(prop.radius);
        let across = car.offset - f64::from(prop.offset);
        if radius == 0.0 || across.abs() >= radius + HALF_WIDTH {
            continue;
        }
        let is_on_road_side = across * (landing_for(car, journey) - car.offset) > 0.0;
        if across.abs() < radius || !is_on_road_side {
            return Some(Impact::Square);
        }
        impact = Some(Impact::Glancing);
    }
    impact
}

/// Starts the tumble that follows an impact with scenery or with oncoming traffic.
pub fn crash(car: &mut Car, impact: Impact, journey: &Journey, tuning: &Tuning) {
    let is_violent = car.speed * KMH > tuning.collisions.crash_kmh;
    start_tumbling(car, journey, is_violent, tuning);
    if impact == Impact::Square {
        bounce_back(car);
    }
    car.incident = Some(Incident::Crash);
}

fn bounce_back(car: &mut Car) {
    if let Some(crash) = &mut car.crash {
        crash.rebound = (car.speed * REBOUND_SHARE).min(MAX_REBOUND);
    }
    car.speed = 0.0;
}

/// The offset that a crash ends at.
fn landing_for(car: &Car, journey: &Journey) -> f64 {
    if let Some(crash) = car.crash {
        return crash.landing;
    }
    let road = journey.at(car.metres + LANDING_AHEAD_METRES);
    road.centres[road.side_of(car.offset as f32) as usize].into()
}

fn start_tumbling(car: &mut Car, journey: &Journey, is_violent: bool, tuning: &Tuning) {
    car.crash = Some(Crash {
        share: 0.0,
        landing: landing_for(car, journey),
        is_violent,
        rebound: 0.0,
    });
    car.drift = Drift::default();
    car.is_boosting = false;
    car.speed *= tuning.collisions.crash_keeps;
}

/// Carries a crashed car to its landing, which it reaches at the recovery speed at most. It never gains speed.
fn tumble(car: &mut Car, tuning: &Tuning) {
    let Some(crash) = &mut car.crash else { return };
    let pace = if crash.is_violent {
        1.0
    } else {
        MILD_CRASH_PACE
    };
    let step = (DT / tuning.crash.seconds * pace).min(1.0 - crash.share);
    // This tick's share of what is left.
    let covered = step / (1.0 - crash.share);
    let final_speed = (tuning.crash.recovery_kmh / KMH).min(car.speed);

    car.offset += (crash.landing - car.offset) * covered;
    car.speed += (final_speed - car.speed) * covered;
    car.metres += (car.speed - crash.rebound * (1.0 - crash.share)) * DT;
    car.sideways = 0.0;
    car.yaw = 0.0;
    crash.share += step;
    if crash.share >= 1.0 - 1e-9 {
        car.crash = None;
    }
}

impl Car {
    /// Measures offsets from a new middle.
    pub fn shift(&mut self, by: f64) {
        self.offset += by;
        if let Some(crash) = &mut self.crash {
            crash.landing += by;
        }
    }

    /// A position on a highway is its offset, its height, and minus its distance.
    pub fn position(&self) -> DVec3 {
        DVec3::new(self.offset, 0.0, -self.metres)
    }

    /// In a crash it spins once, and in a violent one it somersaults too.
    pub fn pose(&self) -> Pose {
        let mut pose = Pose {
            position: self.position(),
            rotation: DQuat::from_rotation_y(-self.yaw),
        };
        if let Some(Crash {
            share,
            landing,
            is_violent,
            ..
        }) = self.crash
        {
            let turn = TAU * hermite(share, 1.8, 1.0, 0.0);
            let side = self.offset - landing + landing * 1e-9;
            pose.rotation = DQuat::from_rotation_y(turn.copysign(side));
            if is_violent {
                pose.rotation *= DQuat::from_rotation_x(-turn);
                pose.position.y = 11.0 * share * (1.0 - share);
            }
        }
        pose
    }

    pub fn motion(&self, before: &Self) -> Motion {
        Motion {
            from: before.position(),
            pose: self.pose(),
            velocity: DVec3::NEG_Z * self.speed,
            teleported: false,
        }
    }
}
