//! People. They walk round their block, and always jump clear of the cab.

use bevy::{
    math::{DVec2, IVec2},
    prelude::*,
};

use crate::{
    sim::{TICK_SECONDS as DT, planar::Car},
    world::{
        city::streets::{FRONTAGE, PITCH, Streets, WAYS, junction},
        rng::Rng,
    },
};

pub const COUNT: usize = 90;
const RANGE_METRES: f64 = 130.0;
/// From the middle of a block to the line that they walk.
const BEAT: f64 = PITCH / 2.0 - FRONTAGE + 1.4;
/// They keep at least this far from the line that the cab is about to cover.
pub const CLEARANCE: f64 = 2.2;

#[derive(Clone, Copy, Debug, Default, Reflect)]
pub struct Person {
    block: IVec2,
    /// In sides of the block, from its north-west corner.
    pub round: f64,
    pace: f64,
    dodged: DVec2,
    pub position: DVec2,
    pub forward: DVec2,
    /// From 1 as they leap down to 0 as they land.
    pub leap: f64,
    /// Chooses their model.
    pub number: u32,
}

impl Person {
    pub fn near(streets: Streets, round: DVec2, rng: &mut Rng) -> Self {
        let shift = IVec2::new(rng.below(4) as i32, rng.below(4) as i32) - 2;
        let block =
            (streets.nearest_junction(round) + shift).clamp(IVec2::ZERO, streets.blocks - 1);
        let pace = f64::from(rng.between(1.0, 1.7).copysign(rng.signed()));
        let mut person = Self {
            block,
            round: rng.between(0.0, 4.0).into(),
            pace,
            number: rng.below(1000) as u32,
            ..Self::default()
        };
        person.take_place();
        person
    }

    pub fn step(&mut self, streets: Streets, cab: &Car, rng: &mut Rng) {
        if self.position.distance_squared(cab.position) > RANGE_METRES * RANGE_METRES {
            let fresh = Self::near(streets, cab.position, rng);
            *self = if (90.0..RANGE_METRES).contains(&fresh.position.distance(cab.position)) {
                fresh
            } else {
                *self
            };
        }
        self.round = (self.round + self.pace * DT / (2.0 * BEAT) + 4.0) % 4.0;
        self.leap = (self.leap - 2.0 * DT).max(0.0);
        let (path, speed) = (cab.velocity.normalize_or(DVec2::X), cab.velocity.length());
        let offset = self.position - cab.position;
        let away = offset - path * offset.dot(path).clamp(-1.5, 2.0 + 0.5 * speed);
        if away.length_squared() < (CLEARANCE + 0.6) * (CLEARANCE + 0.6) {
            self.dodged += away.normalize_or(path.perp())
                * (CLEARANCE + 0.3 - away.length()).clamp(0.0, 14.0 * DT);
            self.leap = if self.leap == 0.0 && speed > 4.0 {
                1.0
            } else {
                self.leap
            };
        } else {
            self.dodged = self.dodged.move_towards(DVec2::ZERO, 1.5 * DT);
        }
        self.take_place();
    }

    fn take_place(&mut self) {
        let side = self.round as usize % 4;
        let (out, along) = (WAYS[side].as_dvec2(), WAYS[(side + 1) % 4].as_dvec2());
        self.position = junction(self.block)
            + PITCH / 2.0
            + (out + along * (2.0 * (self.round - side as f64) - 1.0)) * BEAT
            + self.dodged;
        self.forward = along * self.pace.signum();
    }
}
