//! The route follower: steers along a racing line at a set skill, by the same input as a player.

use std::sync::Arc;

use super::{
    car::Car,
    handling::{DRIFT_CENTRED, lock},
    line::{self, Mark},
};
use crate::{
    sim::{
        Input, Race,
        drift::DRIFT_LOCK,
        driver::{Driver, Skill},
        hands::Hands,
    },
    world::{route::SPACING, stunt::Track},
};

const GENTLE: f64 = DRIFT_LOCK - 0.02;
const PATIENCE_TICKS: u32 = 120;

pub struct Follower {
    track: Arc<Track>,
    skill: Skill,
    line: Vec<Mark>,
    /// Its place on the route now, and when it last passed a gate.
    index: usize,
    index_at_gate: usize,
    hands: Hands,
    astray_ticks: u32,
    /// Since it last passed a gate.
    respawns: u32,
}

impl Follower {
    pub fn new(track: &Arc<Track>, skill: Skill, seed: u64) -> Option<Self> {
        if track.route.is_empty() {
            return None;
        }
        let index = track.route.nearest_facing(track.start.0, track.start.1 * bevy::math::DVec3::NEG_Z);
        Some(Self {
            track: track.clone(),
            skill,
            line: line::plan(&track.route, &track.tuning, skill),
            index,
            index_at_gate: index,
            hands: Hands::new(skill, seed),
            astray_ticks: 0,
            respawns: 0,
        })
    }

    fn mark(&self, metres_ahead: f64) -> &Mark {
        &self.line[self.track.route.ahead(self.index, (metres_ahead / SPACING).round() as isize)]
    }

    fn decide(&mut self, car: &Car, tick: u32) -> Input {
        let Some(surface) = car.surface() else { return Input::new(0.0, 1.0, 0.0) };
        let tuning = &self.track.tuning;
        let (speed, grip) = (car.velocity.length(), tuning.surface(surface).grip);
        let delay = self.hands.delay_seconds();
        let full_lock = lock(speed, grip, tuning).max(0.2);
        let yaw = self.wanted_yaw(car, delay, full_lock, grip);
        let excess = speed - self.mark(speed * (delay + 0.08)).speed;
        let (throttle, brake) = (f64::from(excess < 0.0), f64::from(excess > 1.0));

        if car.drift.is_on() {
            let share = yaw * car.drift.side * speed / (tuning.drift.grip * grip);
            let into_turn =
                if share < 0.4 { -0.5 } else { ((share - DRIFT_CENTRED) / (1.0 - DRIFT_CENTRED)).max(0.15) };
            return Input::new(car.drift.side * into_turn, throttle, brake);
        }
        let steer = yaw / full_lock;
        let bend = self.mark(speed * 0.3).curvature * speed * speed / (tuning.steering.grip * grip);
        if self.skill.drifts && bend.abs() > 1.05 && steer * bend.signum() > 0.7 {
            return Input { handbrake: true, ..Input::new(steer, throttle, brake) };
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
    fn wanted_yaw(&self, car: &Car, delay: f64, full_lock: f64, grip: f64) -> f64 {
        let speed = car.velocity.length().max(6.0);
        let here = self.mark(0.0);
        let right = here.forward.cross(car.pose.up());
        let past = (car.pose.position - here.position).dot(here.forward);
        let path = car.velocity.normalize_or(car.pose.forward());
        let heading =
            if !car.drift.is_on() { path.lerp(car.pose.forward(), if speed < 8.0 { 1.0 } else { 0.35 }) } else { path };
        let mut angle = libm::atan2(heading.dot(right), heading.dot(here.forward)) - here.curvature * past;
        let mut offset = (car.pose.position - here.position).dot(right) - self.hands.misjudgement;
        // Allow for what its late hands will have done by the time that this takes effect.
        let steered = self.hands.pending_steering() * full_lock;
        let swing = steered - self.mark(speed * delay / 2.0).curvature * speed * delay;
        offset += speed * delay * (angle + swing / 2.0);
        angle += swing;
        let eagerness = 3.0 * grip.sqrt() / (1.0 + 1.5 * delay);
        let approach = (offset * eagerness / (1.8 * speed)).clamp(-0.6, 0.6);
        self.mark(speed * (delay + 0.1)).curvature * speed - 1.8 * eagerness * (angle + approach)
    }

    /// Whether to press respawn. Every other time it presses twice, for a standing start.
    fn gives_up(&mut self, car: &Car) -> bool {
        let point = &self.track.route.points[self.index];
        let offset = car.pose.position - point.position;
        let is_off = offset.length() > point.half_width + 6.0 || offset.dot(point.up) < -2.0;
        let is_astray = car.velocity.length() < 3.0 || (is_off && car.surface().is_some());
        self.astray_ticks = if is_astray || self.astray_ticks >= PATIENCE_TICKS { self.astray_ticks + 1 } else { 0 };
        match self.astray_ticks.checked_sub(PATIENCE_TICKS) {
            Some(0) => {
                self.respawns += 1;
                true
            }
            Some(2) => {
                self.astray_ticks = 0;
                self.respawns.is_multiple_of(2)
            }
            _ => false,
        }
    }
}

impl Driver for Follower {
    fn input(&mut self, race: &Race) -> Input {
        let car: &Car = race.get();
        if race.motion().jumped {
            self.index = self.index_at_gate;
        }
        self.index = self.track.route.nearest_from(self.index, 8, car.pose.position);
        if race.progress().just_passed.is_some() {
            (self.index_at_gate, self.respawns) = (self.index, 0);
        }
        let decision = Input { respawn: self.gives_up(car), ..self.decide(car, race.tick()) };
        self.hands.carry_out(decision)
    }
}
