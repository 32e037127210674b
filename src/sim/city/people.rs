//! People. They walk round their block, and always jump clear of a cab.

use bevy::{math::DVec2, prelude::*};
use serde::Serialize;

use super::streaming::Census;
use crate::{
    content::planar::People,
    sim::{TICK_SECONDS as DT, planar::Car},
    world::{city::streets::Streets, rng::Rng},
};

/// They exist within this distance of a cab, and appear no nearer than the second.
const RANGE_METRES: f64 = 130.0;
const APPEAR_METRES: f64 = 90.0;
/// How many places are tried for newcomers. More would be wasted in a city too small to hide them.
const ATTEMPTS_PER_TICK: usize = 12;
/// They keep at least this far from the line that a cab is about to cover.
pub const CLEARANCE: f64 = 2.2;
/// How fast they jump clear, and walk back. In m/s.
const DODGE_SPEED: f64 = 14.0;
const RETURN_SPEED: f64 = 1.5;

#[derive(Clone, Copy, Debug, Default, Serialize, Reflect)]
pub struct Person {
    block: usize,
    /// The side of its footpath that they are on, and the metres along that.
    side: usize,
    pub along: f64,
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
    streets: &Streets,
    cabs: &[Car],
    tuning: &People,
    rng: &mut Rng,
) {
    let positions = people.iter().flatten().map(|person| person.position);
    let mut census = Census::take(cabs, RANGE_METRES, people.len(), positions);
    let mut attempts = 0;
    for slot in people {
        if !slot.is_some_and(|person| census.is_in_range(person.position)) {
            if let Some(centre) = census.neediest() {
                let is_unseen = |person: &Person| {
                    let is_far =
                        |cab: &Car| person.position.distance(cab.position) >= APPEAR_METRES;
                    cabs.iter().all(is_far)
                };
                attempts += 1;
                if attempts <= ATTEMPTS_PER_TICK
                    && let Some(fresh) =
                        Person::near(streets, centre, tuning, rng).filter(is_unseen)
                {
                    census.count(fresh.position);
                    *slot = Some(fresh);
                }
            } else {
                *slot = None;
            }
        }
        if let Some(person) = slot {
            person.walk(streets, cabs);
        }
    }
}

/// The people round the first cab at the start.
pub(super) fn populate(
    streets: &Streets,
    centre: DVec2,
    tuning: &People,
    rng: &mut Rng,
) -> Vec<Person> {
    /// A small city has at most one for each this many metres of footpath.
    const METRES_EACH: f64 = 8.0;

    let sides = streets.blocks.iter().flat_map(|block| &block.footpath);
    let metres: f64 = sides.map(|side| side.length).sum();
    let count = (tuning.count as usize).min((metres / METRES_EACH) as usize);
    let attempts = (0..8 * count).filter_map(|_| Person::near(streets, centre, tuning, rng));
    attempts.take(count).collect()
}

impl Person {
    /// Someone on a random footpath, if that is within range of `centre`.
    fn near(streets: &Streets, centre: DVec2, tuning: &People, rng: &mut Rng) -> Option<Self> {
        let link = streets.beside_a_block(streets.random_place(centre, RANGE_METRES, rng).link);
        let block = streets.links[link].block?;
        let street = streets.links[link].line;
        let at = street.point(street.length * f64::from(rng.unit()));
        let footpath = &streets.blocks[block].footpath;
        let distance = |side: usize| footpath[side].distance(at);
        let side = (0..footpath.len()).min_by(|&a, &b| distance(a).total_cmp(&distance(b)))?;

        let [slowest, quickest] = tuning.speed.map(|speed| speed as f32);
        let mut person = Self {
            block,
            side,
            along: footpath[side].project(at),
            speed: f64::from(rng.between(slowest, quickest).copysign(rng.signed())),
            number: rng.below(1000) as u32,
            ..Self::default()
        };
        person.update_position(streets);
        (person.position.distance(centre) < RANGE_METRES).then_some(person)
    }

    fn walk(&mut self, streets: &Streets, cabs: &[Car]) {
        let footpath = &streets.blocks[self.block].footpath;
        self.along += self.speed * DT;
        if self.along > footpath[self.side].length {
            self.side = (self.side + 1) % footpath.len();
            self.along = 0.0;
        } else if self.along < 0.0 {
            self.side = (self.side + footpath.len() - 1) % footpath.len();
            self.along = footpath[self.side].length;
        }

        self.leap = (self.leap - 2.0 * DT).max(0.0);
        let mut is_safe = true;
        for cab in cabs {
            is_safe &= !self.dodge(cab);
        }
        if is_safe && self.dodged != DVec2::ZERO {
            self.dodged = self.dodged.move_towards(DVec2::ZERO, RETURN_SPEED * DT);
        }
        self.update_position(streets);
    }

    /// Steps away from the line that a cab covers in the next half second. Returns whether it was near.
    fn dodge(&mut self, cab: &Car) -> bool {
        const ALERT_METRES: f64 = CLEARANCE + 0.6;

        let offset = self.position - cab.position;
        // A quick test, with no square root, of a circle that holds all of that line.
        if offset.length_squared() > 50.0 + 0.5 * cab.velocity.length_squared() {
            return false;
        }
        let direction = cab.velocity.normalize_or(DVec2::X);
        let speed = cab.velocity.length();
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

    fn update_position(&mut self, streets: &Streets) {
        /// How far from the middle of the footpath they keep, to their right. In metres.
        const ASIDE: f64 = 0.35;

        let side = &streets.blocks[self.block].footpath[self.side];
        self.forward = side.direction * self.speed.signum();
        self.position = side.point(self.along) + self.forward.perp() * ASIDE + self.dodged;
    }
}
