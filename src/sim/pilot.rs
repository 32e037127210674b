//! Steers any freely turning car along a racing line, by the same input as a player.

use std::sync::Arc;

use bevy::math::DVec3;

use super::{
    Input, Pose,
    drift::{DRIFT_LOCK, Drift},
    driver::Skill,
    hands::Hands,
    line::Mark,
    tyres::{DRIFT_CENTRED, lock},
};
use crate::{
    content::tuning::Chassis,
    world::route::{Route, SPACING},
};

const GENTLE: f64 = DRIFT_LOCK - 0.02;

/// What a driver feels of its car.
pub struct Seat {
    pub pose: Pose,
    pub velocity: DVec3,
    pub drift: Drift,
    /// The surface's share of full grip, or `None` in the air.
    pub grip: Option<f64>,
}

#[derive(Clone)]
pub struct Pilot {
    pub route: Arc<Route>,
    /// A mark for each point of the route.
    pub line: Arc<[Mark]>,
    /// Its place on the route.
    pub index: usize,
    pub skill: Skill,
    pub hands: Hands,
}

impl Pilot {
    fn mark(&self, metres_ahead: f64) -> &Mark {
        &self.line[self
            .route
            .ahead(self.index, (metres_ahead / SPACING).round() as isize)]
    }

    /// `aside` moves its line so many metres to the right.
    pub fn decide(&mut self, car: &Seat, tuning: Chassis, aside: f64, tick: u32) -> Input {
        let Some(grip) = car.grip else {
            return Input::new(0.0, 1.0, 0.0);
        };
        let speed = car.velocity.length();
        let delay = self.hands.delay_seconds();
        let full_lock = lock(speed, grip, tuning).max(0.2);
        let yaw = self.wanted_yaw(car, aside, delay, full_lock, grip);
        let excess = speed - self.mark(speed * (delay + 0.08)).speed;
        let (throttle, brake) = (f64::from(excess < 0.0), f64::from(excess > 1.0));

        if car.drift.is_on() {
            let share = yaw * car.drift.side * speed / (tuning.drift.grip * grip);
            let into_turn = if share < 0.4 {
                -0.5
            } else {
                ((share - DRIFT_CENTRED) / (1.0 - DRIFT_CENTRED)).max(0.15)
            };
            return Input::new(car.drift.side * into_turn, throttle, brake);
        }
        let steer = yaw / full_lock;
        let bend = self.mark(speed * 0.3).curvature * speed * speed / (tuning.steering.grip * grip);
        if self.skill.drifts && bend.abs() > 1.05 && steer * bend.signum() > 0.7 {
            return Input {
                handbrake: true,
                ..Input::new(steer, throttle, brake)
            };
        }
        // Braking at much lock would start a drift.
        if self.skill.keys {
            let key = self.hands.press_key(steer, tick);
            Input::new(key, throttle, if key == 0.0 { brake } else { 0.0 })
        } else if brake > 0.0 && (excess > 4.0 || steer.abs() < GENTLE) {
            Input::new(steer.clamp(-GENTLE, GENTLE), 0.0, 1.0)
        } else {
            Input::new(steer, throttle, brake * 0.29)
        }
    }

    /// The rate of turn that follows the line's bend and closes the gap to it.
    fn wanted_yaw(&self, car: &Seat, aside: f64, delay: f64, full_lock: f64, grip: f64) -> f64 {
        let speed = car.velocity.length().max(6.0);
        let here = self.mark(0.0);
        let right = here.forward.cross(car.pose.up());
        let past = (car.pose.position - here.position).dot(here.forward);
        let path = car.velocity.normalize_or(car.pose.forward());
        let heading = if !car.drift.is_on() {
            path.lerp(car.pose.forward(), if speed < 8.0 { 1.0 } else { 0.35 })
        } else {
            path
        };
        let mut angle =
            libm::atan2(heading.dot(right), heading.dot(here.forward)) - here.curvature * past;
        let mut offset =
            (car.pose.position - here.position).dot(right) - self.hands.misjudgement - aside;
        // Allow for what its late hands will have done by the time that this takes effect.
        let steered = self.hands.pending_steering() * full_lock;
        let swing = steered - self.mark(speed * delay / 2.0).curvature * speed * delay;
        offset += speed * delay * (angle + swing / 2.0);
        angle += swing;
        let eagerness = 3.0 * grip.sqrt() / (1.0 + 1.5 * delay);
        let approach = (offset * eagerness / (1.8 * speed)).clamp(-0.6, 0.6);
        self.mark(speed * (delay + 0.1)).curvature * speed - 1.8 * eagerness * (angle + approach)
    }
}
