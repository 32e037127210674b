//! The stunt mode's route follower: a pilot, a plan for any movers, and knowing when to give up and respawn.

use std::sync::Arc;

use super::{
    lookahead::Lookahead,
    plan::{Plan, Situation},
};
use crate::content::stunt::tuning::Tuning;
use crate::world::stunt::StartPose;
use crate::{
    sim::{
        CarRef, Input,
        driver::{Driver, Skill, pilot::Pilot, racing_line, stuck::StuckTimer},
    },
    world::stunt::Track,
};

const PATIENCE_TICKS: u32 = 120;
/// From one look ahead to the next, unless the car is held back.
const LOOK_TICKS: u32 = 40;

pub struct Follower {
    track: Arc<Track>,
    pilot: Pilot,
    lookahead: Lookahead,
    plan: Plan,
    next_look_tick: u32,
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
            lookahead: Lookahead::new(track),
            plan: Plan::default(),
            next_look_tick: 0,
            stuck: StuckTimer::default(),
            attempts: 0,
            second_press_ticks: 0,
        }
    }

    /// Whether to press respawn. Every other time it presses twice, for a standing start.
    fn presses_respawn(&mut self, now: &Situation) -> bool {
        if self.second_press_ticks > 0 {
            self.second_press_ticks -= 1;
            return self.second_press_ticks == 0 && self.attempts.is_multiple_of(2);
        }
        let is_waiting = self.plan.hold_at(now.tick).is_some();
        let is_stalled = now.car.velocity.length() < 3.0 && !is_waiting;
        let is_stuck = is_stalled || now.has_left_the_road(&self.pilot);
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
        let track = self.track.clone();
        let now = Situation {
            track: &track,
            tuning: own.tuning(),
            car: own.get(),
            tick: own.race.tick(),
        };
        if own.motion().teleported {
            self.pilot.index = self.index_at_gate;
            self.plan = Plan::default();
            self.next_look_tick = now.tick;
        }
        self.pilot.index = now.nearest_point(self.pilot.index);
        if own.progress().just_passed.is_some() {
            self.index_at_gate = self.pilot.index;
            self.attempts = 0;
            self.lookahead.pass_gate();
        }

        if now.tick >= self.next_look_tick {
            self.plan = self.lookahead.plan(&self.pilot, &now);
            let hold = self.plan.hold_at(now.tick);
            self.next_look_tick = hold.map_or(now.tick + LOOK_TICKS, |hold| hold.until);
        }
        let mut decision = self.plan.decide(&mut self.pilot, &now);
        decision.respawn = self.presses_respawn(&now);
        self.pilot.hands.carry_out(decision)
    }
}
