//! The stunt mode's route follower: a pilot, and knowing when to give up and respawn.

use std::sync::Arc;

use super::car::Car;
use crate::content::stunt::tuning::Tuning;
use crate::world::stunt::StartPose;
use crate::{
    sim::{
        CarRef, Input,
        driver::{
            Driver, Skill,
            pilot::{CarSenses, Pilot},
            racing_line,
            stuck::StuckTimer,
        },
    },
    world::stunt::Track,
};

const PATIENCE_TICKS: u32 = 120;

pub struct Follower {
    track: Arc<Track>,
    pilot: Pilot,
    /// Its route point when it last passed a gate.
    index_at_gate: usize,
    stuck: StuckTimer,
    /// How often it has given up since it last passed a gate.
    attempts: u32,
    /// Counts down from a press of respawn to the tick at which it may press again.
    second_press_ticks: u32,
}

impl Follower {
    /// The track must have a route.
    pub fn new(track: &Arc<Track>, tuning: &Tuning, skill: Skill, seed: u64) -> Self {
        let route = &track.route;
        let grip = |index: usize| Some(tuning.surface(route.points[index].surface?).grip);
        let margin = if skill.keys { 5.0 } else { 2.6 };
        let line = racing_line::plan(route, tuning.chassis(), grip, margin, skill);
        let mut pilot = Pilot::new(route.clone(), line, skill, seed);
        let StartPose { position, rotation } = track.start;
        pilot.index = route.nearest_facing(position, rotation * bevy::math::DVec3::NEG_Z);
        Self {
            track: track.clone(),
            index_at_gate: pilot.index,
            pilot,
            stuck: StuckTimer::default(),
            attempts: 0,
            second_press_ticks: 0,
        }
    }

    /// Whether to press respawn. Every other time it presses twice, for a standing start.
    fn presses_respawn(&mut self, car: &Car) -> bool {
        if self.second_press_ticks > 0 {
            self.second_press_ticks -= 1;
            return self.second_press_ticks == 0 && self.attempts.is_multiple_of(2);
        }
        let point = &self.track.route.points[self.pilot.index];
        let is_below_road = (car.pose.position - point.position).dot(point.up) < -2.0;
        let is_off = is_below_road || self.pilot.is_off_route(car.pose.position);
        let is_stuck = car.velocity.length() < 3.0 || (is_off && car.surface().is_some());
        if !self.stuck.gives_up(is_stuck, PATIENCE_TICKS) {
            return false;
        }
        self.stuck = StuckTimer::default();
        self.attempts += 1;
        self.second_press_ticks = 2;
        true
    }
}

impl Driver for Follower {
    fn input(&mut self, own: CarRef) -> Input {
        let car: &Car = own.get();
        if own.motion().teleported {
            self.pilot.index = self.index_at_gate;
        }
        self.pilot.index = self
            .track
            .route
            .nearest_from(self.pilot.index, 8, car.pose.position);
        if own.progress().just_passed.is_some() {
            self.index_at_gate = self.pilot.index;
            self.attempts = 0;
        }

        let tuning: &Tuning = own.tuning();
        let feel = CarSenses {
            pose: car.pose,
            velocity: car.velocity,
            drift: car.tyres.drift,
            grip: car.surface().map(|material| tuning.surface(material).grip),
        };
        let mut decision = self
            .pilot
            .decide(&feel, tuning.chassis(), 0.0, own.race.tick());
        decision.respawn = self.presses_respawn(car);
        self.pilot.hands.carry_out(decision)
    }
}
