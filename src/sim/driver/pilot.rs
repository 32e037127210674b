//! Steers any freely turning car along a racing line, by the same input as a player.

use std::sync::Arc;

use bevy::{math::DVec3, reflect::Reflect};
use serde::Serialize;

use super::{Skill, hands::Hands, racing_line::LinePoint};
use crate::{
    content::tuning::{Chassis, DriftTrigger},
    sim::{Input, KMH, Pose, drift::Drift, tyres::full_lock_yaw_rate},
    world::route::{Route, SPACING},
};

/// A car that is this far beyond the route's edge has left it.
const OFF_ROUTE_METRES: f64 = 6.0;

/// What a driver feels of its car.
pub struct CarSenses {
    pub pose: Pose,
    pub velocity: DVec3,
    pub drift: Drift,
    /// The surface's share of full grip, or `None` in the air.
    pub grip: Option<f64>,
}

#[derive(Clone, Serialize, Reflect)]
pub struct Pilot {
    #[serde(skip)]
    #[reflect(ignore)]
    pub route: Arc<Route>,
    /// One point for each of the route's.
    #[serde(skip)]
    #[reflect(ignore)]
    line: Arc<[LinePoint]>,
    /// The route point that the car is nearest to.
    pub index: usize,
    pub skill: Skill,
    pub hands: Hands,
    /// Its car's drifts charge a boost, so it drifts through every long bend.
    pub drifts_for_boosts: bool,
}

impl Pilot {
    pub fn new(route: Arc<Route>, line: Vec<LinePoint>, skill: Skill, seed: u64) -> Self {
        Self {
            route,
            line: line.into(),
            index: 0,
            skill,
            hands: Hands::new(skill, seed),
            drifts_for_boosts: false,
        }
    }

    /// Starts again from the beginning of another route.
    pub fn reroute(&mut self, route: Route, line: Vec<LinePoint>) {
        self.route = route.into();
        self.line = line.into();
        self.index = 0;
    }

    pub fn line_at(&self, metres_ahead: f64) -> &LinePoint {
        let points = (metres_ahead / SPACING).round() as isize;
        &self.line[self.route.ahead(self.index, points)]
    }

    pub fn is_off_route(&self, position: DVec3) -> bool {
        let point = &self.route.points[self.index];
        point.position.distance(position) > point.half_width + OFF_ROUTE_METRES
    }

    /// `aim_offset` moves its line so many metres to the right.
    pub fn decide(
        &mut self,
        car: &CarSenses,
        tuning: Chassis,
        aim_offset: f64,
        tick: u32,
    ) -> Input {
        let Some(grip) = car.grip else {
            return Input::new(0.0, 1.0, 0.0);
        };
        let speed = car.velocity.length();
        let delay = self.hands.delay_seconds();
        let full_lock = full_lock_yaw_rate(speed, grip, tuning).max(0.2);
        let yaw_rate = self.wanted_yaw_rate(car, aim_offset, full_lock, grip);
        let excess_speed = speed - self.line_at(speed * (delay + 0.08)).speed;
        let is_under_pace = speed * KMH < self.skill.pace * tuning.engine.top_kmh();
        let throttle = f64::from(excess_speed < 0.0 && is_under_pace);
        let brake = f64::from(excess_speed > 1.0);

        if car.drift.is_on() {
            let needed = yaw_rate * car.drift.side * speed / (tuning.drift.grip * grip);
            let lock = lock_in_a_drift(needed, tuning.traction.drift_centred);
            return Input::new(car.drift.side * lock, throttle, brake);
        }

        let steer = yaw_rate / full_lock;
        let bend = self.line_at(speed * 0.3).curvature;
        let grip_needed = bend * speed * speed / (tuning.steering.grip * grip);
        let side = grip_needed.signum();
        let wants_drift = if self.drifts_for_boosts {
            self.is_bend_worth_a_drift(speed, side, grip, tuning) && steer * side > 0.3
        } else {
            grip_needed.abs() > 1.05 && steer * side > 0.7
        };
        if self.skill.drifts && wants_drift {
            let lock = steer.abs().max(tuning.drift_trigger.start_lock + 0.02);
            return Input {
                handbrake: true,
                ..Input::new(side * lock, throttle, brake)
            };
        }

        // Braking at much lock would start a drift, so it gives up some of one or the other.
        let gentle_lock = gentle_lock(tuning.drift_trigger);
        if self.skill.keys {
            let key = self.hands.press_key(steer, tick);
            Input::new(key, throttle, if key == 0.0 { brake } else { 0.0 })
        } else if brake > 0.0 && (excess_speed > 4.0 || steer.abs() < gentle_lock) {
            Input::new(steer.clamp(-gentle_lock, gentle_lock), 0.0, 1.0)
        } else {
            Input::new(steer, throttle, brake * gentle_brake(tuning.drift_trigger))
        }
    }

    /// Whether the line bends to one side for long enough to charge a boost, and more than the widest drift does.
    fn is_bend_worth_a_drift(&self, speed: f64, side: f64, grip: f64, tuning: Chassis) -> bool {
        const SECONDS_AHEAD: [f64; 3] = [0.2, 0.45, 0.7];
        const MARGIN: f64 = 1.3;

        let widest = tuning.drift.grip * grip * tuning.traction.drift_centred;
        SECONDS_AHEAD.iter().all(|seconds| {
            let curvature = self.line_at(speed * seconds).curvature;
            side * curvature * speed * speed > MARGIN * widest
        })
    }

    /// Feed-forward from the line's curvature, plus feedback on the errors of heading and offset.
    fn wanted_yaw_rate(&self, car: &CarSenses, aim_offset: f64, full_lock: f64, grip: f64) -> f64 {
        let delay = self.hands.delay_seconds();
        let speed = car.velocity.length().max(6.0);
        let here = self.line_at(0.0);
        let right = here.forward.cross(car.pose.up());
        let from_line = car.pose.position - here.position;

        // At a crawl the path means little, and in a drift the nose does.
        let path = car.velocity.normalize_or(car.pose.forward());
        let heading = if car.drift.is_on() {
            path
        } else {
            path.lerp(car.pose.forward(), if speed < 8.0 { 1.0 } else { 0.35 })
        };
        let mut heading_error = libm::atan2(heading.dot(right), heading.dot(here.forward))
            - here.curvature * from_line.dot(here.forward);
        let mut offset_error = from_line.dot(right) - self.hands.misjudgement - aim_offset;

        // Allow for what its late hands will have done by the time that this takes effect.
        let steered = self.hands.pending_steering() * full_lock;
        let swing = steered - self.line_at(speed * delay / 2.0).curvature * speed * delay;
        offset_error += speed * delay * (heading_error + swing / 2.0);
        heading_error += swing;

        let gain = 3.0 * grip.sqrt() / (1.0 + 1.5 * delay);
        let approach_angle = (offset_error * gain / (1.8 * speed)).clamp(-0.6, 0.6);
        let feed_forward = self.line_at(speed * (delay + 0.1)).curvature * speed;
        feed_forward - 1.8 * gain * (heading_error + approach_angle)
    }
}

/// The most lock at which braking starts no drift.
pub fn gentle_lock(trigger: &DriftTrigger) -> f64 {
    trigger.start_lock - 0.02
}

/// The most brake that starts no drift at any lock.
pub fn gentle_brake(trigger: &DriftTrigger) -> f64 {
    trigger.start_brake - 0.01
}

/// The lock into a drift that gives this share of its tightest turn. If little is needed, it
/// counter-steers to end the drift.
fn lock_in_a_drift(share: f64, centred_share: f64) -> f64 {
    if share < 0.8 * centred_share {
        -0.5
    } else {
        ((share - centred_share) / (1.0 - centred_share)).max(0.15)
    }
}
