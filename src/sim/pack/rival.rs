//! A computer driver in a pack. Each has its own line and personality, and drives by the same input as a player.

use bevy::{
    math::{DVec3, Vec3Swizzles},
    prelude::*,
};
use serde::Serialize;

use super::{CARS, Circuit, Racer};
use crate::{
    content::planar::Tuning,
    sim::{
        CarRef, Input, KMH, Motion, Rivals, Setup, TICKS_PER_SECOND,
        driver::{Driver, Skill, pilot::Pilot, racing_line, stuck::StuckTimer},
        planar::{Car, Field},
        race::LiveTuning,
        ticks_in,
    },
    world::rng::Rng,
};

/// How far sideways its aim can move in a tick.
const SWERVE_METRES: f64 = 0.04;

#[derive(Component, Clone, Serialize, Reflect)]
pub struct Rival {
    pilot: Pilot,
    personality: Personality,
    /// How far to the right of the racing line it now aims.
    aim_offset: f64,
    stuck: StuckTimer,
    /// How much longer it runs wide.
    mistake_ticks: u32,
    rng: Rng,
}

#[derive(Clone, Copy, Serialize, Reflect)]
struct Personality {
    /// How far to the right of the racing line it likes to be.
    preferred_offset: f64,
    /// The metres that it leaves beside a car that it passes. The pushy leave none.
    passing_gap_metres: f64,
    /// The share of its top speed at which it lifts.
    pace: f64,
    mistakes_per_minute: f64,
}

/// One player's rivals, from the slowest to the quickest.
pub(super) fn field(circuit: &Circuit, tuning: &Tuning, setup: &Setup) -> Vec<Rival> {
    let Some(levels) = tuning.rivals.as_ref().filter(|_| circuit.route.closed) else {
        return Vec::new();
    };
    let level = match setup.rivals {
        Rivals::None => return Vec::new(),
        Rivals::Easy => &levels.easy,
        Rivals::Medium => &levels.medium,
        Rivals::Hard => &levels.hard,
    };
    let mut rng = Rng::new(setup.seed);
    let path = smooth_path(circuit, tuning, Skill::GOOD);
    let rivalry = &tuning.rivalry;
    let [pushiest, politest] = rivalry.courtesy_metres;
    let rival = |number: usize| {
        let quickness = (number as f64 + 0.4 * f64::from(rng.signed())) / (CARS - 2) as f64;
        let between =
            |[slowest, quickest]: [f64; 2]| (slowest + (quickest - slowest) * quickness).max(0.05);
        let personality = Personality {
            preferred_offset: f64::from(rng.signed()) * rivalry.line_spread * tuning.body.width,
            passing_gap_metres: rng.between(pushiest as f32, politest as f32).into(),
            pace: between(level.pace),
            mistakes_per_minute: level.mistakes * f64::from(rng.between(0.4, 1.6)),
        };
        let skill = Skill {
            daring: between(level.daring),
            drifts: rng.chance(rivalry.drifters as f32),
            ..Skill::GOOD
        };
        let seed = setup.seed.wrapping_mul(16).wrapping_add(number as u64);
        Rival::new(circuit, &path, tuning, skill, personality, seed)
    };
    (0..CARS - 1).map(rival).collect()
}

fn smooth_path(circuit: &Circuit, tuning: &Tuning, skill: Skill) -> Vec<DVec3> {
    // A driver on keys wanders more, so it keeps further from the edges.
    let clearance = if skill.keys { 2.55 } else { 1.55 };
    racing_line::smooth(&circuit.route, tuning.body.width / 2.0 + clearance)
}

impl Rival {
    fn new(
        circuit: &Circuit,
        path: &[DVec3],
        tuning: &Tuning,
        skill: Skill,
        personality: Personality,
        seed: u64,
    ) -> Self {
        let grip = |index: usize| {
            let floor = circuit.arena.floor(path[index].xz(), path[index].y);
            Some(tuning.surface(floor.ground).grip)
        };
        let mut line = racing_line::along(&circuit.route, path, tuning.chassis(), grip, skill);
        for point in &mut line {
            point.speed = point
                .speed
                .min(personality.pace * tuning.engine.top_kmh() / KMH);
        }
        Self {
            pilot: Pilot::new(circuit.route.clone(), line, skill, seed),
            personality,
            aim_offset: 0.0,
            stuck: StuckTimer::default(),
            mistake_ticks: 0,
            rng: Rng::new(seed),
        }
    }

    /// One that keeps to the racing line, never lifts on a straight and makes no mistakes.
    pub(super) fn steady(circuit: &Circuit, tuning: &Tuning, skill: Skill, seed: u64) -> Self {
        let personality = Personality {
            preferred_offset: 0.0,
            passing_gap_metres: 0.9,
            pace: 10.0,
            mistakes_per_minute: 0.0,
        };
        let path = smooth_path(circuit, tuning, skill);
        Self::new(circuit, &path, tuning, skill, personality, seed)
    }

    /// The place that it steers for.
    pub fn target(&self) -> DVec3 {
        let point = self.pilot.line_at(8.0);
        point.position + point.forward.cross(DVec3::Y) * self.aim_offset
    }

    pub(super) fn decide(
        &mut self,
        car: &Car,
        motion: &Motion,
        racer: &Racer,
        field: &[Car],
        tuning: &Tuning,
        tick: u32,
    ) -> Input {
        self.pilot.index = racer.index;
        self.choose_line(car, field, tuning);

        let feel = car.feel(motion, tuning);
        let mut decision = self
            .pilot
            .decide(&feel, tuning.chassis(), self.aim_offset, tick);
        if self.is_making_a_mistake(decision, tuning) {
            decision = Input {
                handbrake: decision.handbrake,
                ..Input::new(tuning.rivalry.mistake_steering * decision.steer(), 1.0, 0.0)
            };
        }

        let is_lost = car.velocity.length() < 2.0
            || self.pilot.is_off_route(car.world_position())
            || racer.missed.is_some();
        let patience_ticks = ticks_in(tuning.rivalry.patience_seconds);
        decision.respawn = self.stuck.gives_up(is_lost, patience_ticks);
        self.pilot.hands.carry_out(decision)
    }

    /// It goes round a car that it is catching, on the side with more room.
    fn choose_line(&mut self, car: &Car, field: &[Car], tuning: &Tuning) {
        let route = &self.pilot.route;
        let point = &route.points[self.pilot.index];
        let ahead = car.forward();
        let right = route.forward(self.pilot.index).xz().perp();
        let line_offset = (self.pilot.line_at(0.0).position - point.position)
            .xz()
            .dot(right);
        let berth = tuning.body.width + self.personality.passing_gap_metres;

        let sight = tuning.rivalry.look_ahead_metres + tuning.body.length;
        let is_in_way = |other: &&Car| {
            let offset = other.position - car.position;
            (0.5..sight).contains(&offset.dot(ahead))
                && offset.dot(ahead.perp()).abs() < berth
                && (other.height - car.height).abs() < 3.0
                && (car.velocity - other.velocity).dot(ahead) > -0.5
        };
        let wanted = match field.iter().find(is_in_way) {
            Some(blocker) => {
                let blocker_offset = (blocker.position - point.position.xz()).dot(right);
                blocker_offset - berth.copysign(blocker_offset)
            }
            None => line_offset + self.personality.preferred_offset,
        };

        let room = (point.half_width - tuning.body.width / 2.0 - 0.95).max(0.0);
        let error = wanted.clamp(-room, room) - line_offset - self.aim_offset;
        self.aim_offset += error.clamp(-SWERVE_METRES, SWERVE_METRES);
    }

    /// Now and then, in a turn, it keeps its foot down and runs wide.
    fn is_making_a_mistake(&mut self, decision: Input, tuning: &Tuning) -> bool {
        // About a third of a lap is turns.
        let chance = 3.0 * self.personality.mistakes_per_minute / f64::from(60 * TICKS_PER_SECOND);
        let is_turning = decision.steer().abs() > 0.3;
        if self.mistake_ticks == 0 && is_turning && self.rng.chance(chance as f32) {
            self.mistake_ticks = ticks_in(tuning.rivalry.mistake_seconds);
        } else {
            self.mistake_ticks = self.mistake_ticks.saturating_sub(1);
        }
        self.mistake_ticks > 0
    }
}

/// The route follower of karts and rallies: a steady rival in a player's seat.
pub(in crate::sim) struct Follower {
    skill: Skill,
    seed: u64,
    /// Made at the first tick, from the race's own circuit and tuning.
    rival: Option<Rival>,
}

impl Follower {
    pub fn new(skill: Skill, seed: u64) -> Self {
        Self {
            skill,
            seed,
            rival: None,
        }
    }
}

impl Driver for Follower {
    fn input(&mut self, car: CarRef) -> Input {
        let race = car.race;
        let circuit = race.world.resource::<Circuit>();
        let tuning = race.world.resource::<LiveTuning<Tuning>>();
        let rival = self
            .rival
            .get_or_insert_with(|| Rival::steady(circuit, tuning, self.skill, self.seed));
        let field: Field = race.cars().map(|other| *other.get()).collect();
        rival.decide(
            car.get(),
            car.motion(),
            car.get(),
            &field,
            tuning,
            race.tick(),
        )
    }
}
