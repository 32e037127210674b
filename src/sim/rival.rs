//! A computer driver in a pack. Each has its own line and temper, and drives by the same input as a player.

use std::sync::Arc;

use bevy::{
    math::{DVec3, Vec3Swizzles},
    prelude::*,
};

use super::{
    Input, KMH, Motion, Race, Setup, TICKS_PER_SECOND,
    driver::{Driver, Skill},
    hands::Hands,
    line,
    pack::{CARS, Circuit, Field, Racer},
    pilot::Pilot,
    planar::{Car, cars, forward},
    race::{LiveTuning, Rivals},
};
use crate::{content::planar::Tuning, world::rng::Rng};

const PATIENCE_TICKS: u32 = 130;
const MISTAKE_TICKS: u32 = 70;

#[derive(Component, Clone)]
pub struct Rival {
    pilot: Pilot,
    temper: Temper,
    /// How far to the right of the racing line it now aims.
    aside: f64,
    stuck_ticks: u32,
    /// How much longer it runs wide.
    mistake_ticks: u32,
    rng: Rng,
}

#[derive(Clone, Copy)]
struct Temper {
    /// How far to the right of the racing line it likes to be.
    liking: f64,
    /// The metres that it leaves beside a car that it passes. The pushy leave none.
    courtesy: f64,
    /// The share of its top speed at which it lifts.
    pace: f64,
    mistakes_a_minute: f64,
}

/// The player's rivals, from the slowest to the quickest.
pub(super) fn field(circuit: &Circuit, tuning: &Tuning, setup: &Setup) -> Vec<Rival> {
    let level = match (
        setup.rivals,
        tuning.rivals.as_ref().filter(|_| circuit.route.closed),
    ) {
        (Rivals::Easy, Some(levels)) => &levels.easy,
        (Rivals::Medium, Some(levels)) => &levels.medium,
        (Rivals::Hard, Some(levels)) => &levels.hard,
        _ => return Vec::new(),
    };
    let (mut rng, path) = (
        Rng::new(setup.seed),
        line::smooth(&circuit.route, margin(tuning, Skill::GOOD)),
    );
    let rival = |number: usize| {
        let share = (number as f64 + 0.4 * f64::from(rng.signed())) / (CARS - 2) as f64;
        let between =
            |[slowest, quickest]: [f64; 2]| (slowest + (quickest - slowest) * share).max(0.05);
        let temper = Temper {
            liking: f64::from(rng.signed()) * 0.8 * tuning.body.width,
            courtesy: rng.between(0.2, 1.3).into(),
            pace: between(level.pace),
            mistakes_a_minute: level.mistakes * f64::from(rng.between(0.4, 1.6)),
        };
        let skill = Skill {
            daring: between(level.daring),
            drifts: rng.chance(0.4),
            ..Skill::GOOD
        };
        Rival::new(
            circuit,
            &path,
            tuning,
            (skill, temper),
            setup.seed.wrapping_mul(16).wrapping_add(number as u64),
        )
    };
    (0..CARS - 1).map(rival).collect()
}

/// How far its line keeps from the edges.
fn margin(tuning: &Tuning, skill: Skill) -> f64 {
    tuning.body.width / 2.0 + if skill.keys { 2.55 } else { 1.55 }
}

impl Rival {
    fn new(
        circuit: &Circuit,
        path: &[DVec3],
        tuning: &Tuning,
        (skill, temper): (Skill, Temper),
        seed: u64,
    ) -> Self {
        let grip = |index: usize| {
            Some(
                tuning
                    .surface(circuit.arena.floor(path[index].xz(), path[index].y).ground)
                    .grip,
            )
        };
        let mut line = line::along(&circuit.route, path, tuning.chassis(), grip, skill);
        line.iter_mut().for_each(|mark| {
            mark.speed = mark.speed.min(temper.pace * tuning.engine.top_kmh() / KMH)
        });
        let pilot = Pilot {
            route: circuit.route.clone(),
            line: Arc::from(line),
            index: 0,
            skill,
            hands: Hands::new(skill, seed),
        };
        Self {
            pilot,
            temper,
            aside: 0.0,
            stuck_ticks: 0,
            mistake_ticks: 0,
            rng: Rng::new(seed),
        }
    }

    /// The place that it steers for.
    pub fn target(&self) -> DVec3 {
        let mark = &self.pilot.line[self.pilot.route.ahead(self.pilot.index, 4)];
        mark.position + mark.forward.cross(DVec3::Y) * self.aside
    }

    pub(super) fn decide(
        &mut self,
        (car, motion, racer): (&Car, &Motion, &Racer),
        field: &[Car],
        tuning: &Tuning,
        tick: u32,
    ) -> Input {
        self.pilot.index = racer.index;
        self.choose_line(car, field, tuning);
        let point = &self.pilot.route.points[racer.index];
        let is_lost = car.velocity.length() < 2.0
            || point.position.distance(car.place()) > point.half_width + 6.0
            || racer.missed.is_some();
        self.stuck_ticks = if is_lost && self.stuck_ticks < PATIENCE_TICKS {
            self.stuck_ticks + 1
        } else {
            0
        };
        let mut decision = self.pilot.decide(
            &car.seat(motion, tuning),
            tuning.chassis(),
            self.aside,
            tick,
        );
        if self.errs(decision) {
            decision = Input {
                handbrake: decision.handbrake,
                ..Input::new(0.55 * decision.steer(), 1.0, 0.0)
            };
        }
        self.pilot.hands.carry_out(Input {
            respawn: self.stuck_ticks == PATIENCE_TICKS,
            ..decision
        })
    }

    /// It goes round a car that it is catching, on the side with more room.
    fn choose_line(&mut self, car: &Car, field: &[Car], tuning: &Tuning) {
        let Pilot {
            route, line, index, ..
        } = &self.pilot;
        let (ahead, point, right) = (
            forward(car.heading),
            &route.points[*index],
            route.forward(*index).xz().perp(),
        );
        let (line, berth) = (
            (line[*index].position - point.position).xz().dot(right),
            tuning.body.width + self.temper.courtesy,
        );
        let is_in_way = |other: &&Car| {
            let offset = other.position - car.position;
            (0.5..7.0 + tuning.body.length).contains(&offset.dot(ahead))
                && offset.dot(ahead.perp()).abs() < berth
                && (other.height - car.height).abs() < 3.0
        };
        let blocker = field
            .iter()
            .filter(is_in_way)
            .find(|other| (car.velocity - other.velocity).dot(ahead) > -0.5);
        let wanted = blocker.map_or(line + self.temper.liking, |other| {
            let across = (other.position - point.position.xz()).dot(right);
            across - berth.copysign(across)
        });
        let room = (point.half_width - tuning.body.width / 2.0 - 0.95).max(0.0);
        self.aside += (wanted.clamp(-room, room) - line - self.aside).clamp(-0.04, 0.04);
    }

    /// Now and then, in a turn, it keeps its foot down and runs wide. About a third of a lap is turns.
    fn errs(&mut self, decision: Input) -> bool {
        let chance = 3.0 * self.temper.mistakes_a_minute / f64::from(60 * TICKS_PER_SECOND);
        let begins = self.mistake_ticks == 0
            && decision.steer().abs() > 0.3
            && self.rng.chance(chance as f32);
        self.mistake_ticks = if begins {
            MISTAKE_TICKS
        } else {
            self.mistake_ticks.saturating_sub(1)
        };
        self.mistake_ticks > 0
    }
}

/// The route follower: a rival with no temper, in the player's seat.
pub(super) struct Follower {
    skill: Skill,
    seed: u64,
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
    fn input(&mut self, race: &Race) -> Input {
        let (circuit, tuning) = (
            race.world.resource::<Circuit>(),
            &race.world.resource::<LiveTuning<Tuning>>().0,
        );
        let rival = self.rival.get_or_insert_with(|| {
            let temper = Temper {
                liking: 0.0,
                courtesy: 0.9,
                pace: 10.0,
                mistakes_a_minute: 0.0,
            };
            let path = line::smooth(&circuit.route, margin(tuning, self.skill));
            Rival::new(circuit, &path, tuning, (self.skill, temper), self.seed)
        });
        let field: Field = cars(race).map(|(_, car)| *car).collect();
        rival.decide(
            (race.get(), race.get(), race.get()),
            &field,
            tuning,
            race.tick(),
        )
    }
}
