//! The stunt mode's route follower: a pilot, and knowing when to give up and respawn.

use std::sync::Arc;

use bevy::math::DVec3;

use super::car::Car;
use crate::{
    sim::{
        Input, Race,
        driver::{Driver, Skill},
        hands::Hands,
        line,
        pilot::{Pilot, Seat},
    },
    world::stunt::Track,
};

const PATIENCE_TICKS: u32 = 120;

pub struct Follower {
    track: Arc<Track>,
    pilot: Pilot,
    /// Its place on the route when it last passed a gate.
    index_at_gate: usize,
    astray_ticks: u32,
    /// Since it last passed a gate.
    respawns: u32,
}

impl Follower {
    pub fn new(track: &Arc<Track>, skill: Skill, seed: u64) -> Option<Self> {
        let (route, tuning) = (&track.route, &track.tuning);
        if route.is_empty() {
            return None;
        }
        let index = route.nearest_facing(track.start.0, track.start.1 * DVec3::NEG_Z);
        let grip = |index: usize| {
            route.points[index]
                .surface
                .map(|material| tuning.surface(material).grip)
        };
        let line = line::plan(
            route,
            tuning.chassis(),
            grip,
            if skill.keys { 5.0 } else { 2.6 },
            skill,
        )
        .into();
        let pilot = Pilot {
            route: route.clone(),
            line,
            index,
            skill,
            hands: Hands::new(skill, seed),
        };
        Some(Self {
            track: track.clone(),
            pilot,
            index_at_gate: index,
            astray_ticks: 0,
            respawns: 0,
        })
    }

    /// Whether to press respawn. Every other time it presses twice, for a standing start.
    fn gives_up(&mut self, car: &Car) -> bool {
        let point = &self.track.route.points[self.pilot.index];
        let offset = car.pose.position - point.position;
        let is_off = offset.length() > point.half_width + 6.0 || offset.dot(point.up) < -2.0;
        let is_astray = car.velocity.length() < 3.0 || (is_off && car.surface().is_some());
        self.astray_ticks = if is_astray || self.astray_ticks >= PATIENCE_TICKS {
            self.astray_ticks + 1
        } else {
            0
        };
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
            self.pilot.index = self.index_at_gate;
        }
        self.pilot.index = self
            .track
            .route
            .nearest_from(self.pilot.index, 8, car.pose.position);
        if race.progress().just_passed.is_some() {
            (self.index_at_gate, self.respawns) = (self.pilot.index, 0);
        }
        let track = self.track.clone();
        let tuning = &track.tuning;
        let grip = car.surface().map(|material| tuning.surface(material).grip);
        let seat = Seat {
            pose: car.pose,
            velocity: car.velocity,
            drift: car.tyres.drift,
            grip,
        };
        let decision = Input {
            respawn: self.gives_up(car),
            ..self.pilot.decide(&seat, tuning.chassis(), 0.0, race.tick())
        };
        self.pilot.hands.carry_out(decision)
    }
}
