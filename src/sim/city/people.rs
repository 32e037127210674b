//! People. They walk round their block, and always jump clear of a cab.

use bevy::{
    math::{DVec2, IVec2},
    prelude::*,
};
use serde::Serialize;

use super::{fares::random_block, streaming::Census};
use crate::{
    content::planar::People,
    sim::{TICK_SECONDS as DT, planar::Car},
    world::{
        city::streets::{FRONTAGE, PITCH, Streets, WAYS, junction},
        rng::Rng,
    },
};

/// They exist within this distance of a cab, and appear no nearer than the second.
const RANGE_METRES: f64 = 130.0;
const APPEAR_METRES: f64 = 90.0;
/// From the middle of a block to the line that they walk.
const PATH_METRES: f64 = PITCH / 2.0 - FRONTAGE + 1.4;
/// They keep at least this far from the line that a cab is about to cover.
pub const CLEARANCE: f64 = 2.2;
/// How fast they jump clear, and walk back. In m/s.
const DODGE_SPEED: f64 = 14.0;
const RETURN_SPEED: f64 = 1.5;

#[derive(Clone, Copy, Debug, Default, Serialize, Reflect)]
pub struct Person {
    block: IVec2,
    /// How far round the block they are: from 0 to 4 sides, from its north-west corner.
    pub round: f64,
    /// Negative if they walk anticlockwise.
    speed: f64,
    /// How far dodging has taken them from their path.
    dodged: DVec2,
    pub position: DVec2,
    pub forward: DVec2,
    /// From 1 as they leap down to 0 as they land.
    pub leap: f64,
    /// Chooses their model.
    pub number: u32,
}

pub(super) fn step(
    people: &mut [Option<Person>],
    streets: Streets,
    cabs: &[Car],
    tuning: &People,
    rng: &mut Rng,
) {
    let positions = people.iter().flatten().map(|person| person.position);
    let mut census = Census::take(cabs, RANGE_METRES, people.len(), positions);
    for slot in people {
        if !slot.is_some_and(|person| census.is_in_range(person.position)) {
            if let Some(centre) = census.neediest() {
                let fresh = Person::near(streets, centre, tuning, rng);
                let is_unseen = |cab: &Car| fresh.position.distance(cab.position) >= APPEAR_METRES;
                if fresh.position.distance(centre) < RANGE_METRES && cabs.iter().all(is_unseen) {
                    census.count(fresh.position);
                    *slot = Some(fresh);
                }
            } else {
                *slot = None;
            }
        }
        if let Some(person) = slot {
            person.walk(cabs);
        }
    }
}

impl Person {
    pub fn near(streets: Streets, centre: DVec2, tuning: &People, rng: &mut Rng) -> Self {
        let [slowest, quickest] = tuning.speed.map(|speed| speed as f32);
        let mut person = Self {
            block: random_block(streets, centre, rng),
            speed: f64::from(rng.between(slowest, quickest).copysign(rng.signed())),
            round: rng.between(0.0, 4.0).into(),
            number: rng.below(1000) as u32,
            ..Self::default()
        };
        person.update_position();
        person
    }

    fn walk(&mut self, cabs: &[Car]) {
        self.round = (self.round + self.speed * DT / (2.0 * PATH_METRES) + 4.0) % 4.0;
        self.leap = (self.leap - 2.0 * DT).max(0.0);
        let mut is_safe = true;
        for cab in cabs {
            is_safe &= !self.dodge(cab);
        }
        if is_safe {
            self.dodged = self.dodged.move_towards(DVec2::ZERO, RETURN_SPEED * DT);
        }
        self.update_position();
    }

    /// Steps away from the line that a cab covers in the next half second. Returns whether it was near.
    fn dodge(&mut self, cab: &Car) -> bool {
        const ALERT_METRES: f64 = CLEARANCE + 0.6;

        let direction = cab.velocity.normalize_or(DVec2::X);
        let speed = cab.velocity.length();
        let offset = self.position - cab.position;
        let away = offset - direction * offset.dot(direction).clamp(-1.5, 2.0 + 0.5 * speed);
        if away.length_squared() >= ALERT_METRES * ALERT_METRES {
            return false;
        }
        let step = (CLEARANCE + 0.3 - away.length()).clamp(0.0, DODGE_SPEED * DT);
        self.dodged += away.normalize_or(direction.perp()) * step;
        if self.leap == 0.0 && speed > 4.0 {
            self.leap = 1.0;
        }
        true
    }

    fn update_position(&mut self) {
        let side = self.round as usize % 4;
        let outward = WAYS[side].as_dvec2();
        let along = WAYS[(side + 1) % 4].as_dvec2();
        let from_middle = outward + along * (2.0 * (self.round - side as f64) - 1.0);
        self.position =
            junction(self.block) + PITCH / 2.0 + from_middle * PATH_METRES + self.dodged;
        self.forward = along * self.speed.signum();
    }
}
