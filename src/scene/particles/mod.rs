//! Particles and skid marks. Both lists are bounded, and drop their oldest.

pub(super) mod kinds;

use std::collections::VecDeque;

use bevy::math::Vec3;

pub use self::kinds::{PuffKind, Stain};
use crate::{content::Colour, sim::TICK_SECONDS, world::rng::Rng};

const MAX_PUFFS: usize = 160;
const MAX_SKID_MARKS: usize = 400;
/// The share of its velocity that a puff loses in a second.
const DRAG: f32 = 1.2;

#[derive(Clone, Debug)]
pub struct Particles {
    pub puffs: VecDeque<Puff>,
    pub marks: VecDeque<SkidMark>,
    /// Cosmetic randomness, which cannot touch the race.
    rng: Rng,
}

/// One round particle.
#[derive(Clone, Copy, Debug)]
pub struct Puff {
    pub position: Vec3,
    pub velocity: Vec3,
    pub kind: &'static PuffKind,
    /// From 0 at birth to 1 at its end.
    pub age: f32,
}

#[derive(Clone, Copy, Debug)]
pub struct SkidMark {
    /// Anticlockwise from above.
    pub corners: [Vec3; 4],
    pub colour: Colour,
    pub opacity: f32,
}

/// The sparks that one mode's cars make when they hit something.
pub(super) struct Sparks {
    pub kind: &'static PuffKind,
    /// How many the lightest touch makes.
    pub base_count: u32,
    /// Each m/s of the impact makes one more, up to this many.
    pub max_extra: u32,
    /// The share of the car's velocity that they keep.
    pub inherited_velocity: f32,
}

impl Default for Particles {
    fn default() -> Self {
        Self {
            puffs: VecDeque::with_capacity(MAX_PUFFS),
            marks: VecDeque::with_capacity(MAX_SKID_MARKS),
            rng: Rng::new(0),
        }
    }
}

impl Particles {
    /// Moves and ages every puff by one tick.
    pub(super) fn advance(&mut self) {
        const DT: f32 = TICK_SECONDS as f32;
        self.puffs.retain_mut(|puff| {
            puff.velocity = puff.velocity * (1.0 - DRAG * DT) + Vec3::Y * (puff.kind.lift * DT);
            puff.position += puff.velocity * DT;
            puff.age += DT / puff.kind.seconds;
            puff.age < 1.0
        });
    }

    /// Adds one puff, with its kind's scatter on top of `velocity`.
    pub(super) fn emit(&mut self, kind: &'static PuffKind, position: Vec3, velocity: Vec3) {
        let direction = Vec3::new(self.rng.signed(), self.rng.unit(), self.rng.signed());
        let puff = Puff {
            position,
            velocity: velocity + direction * kind.scatter,
            kind,
            age: 0.0,
        };
        push_bounded(&mut self.puffs, puff, MAX_PUFFS);
    }

    pub(super) fn emit_burst(
        &mut self,
        count: u32,
        kind: &'static PuffKind,
        position: Vec3,
        velocity: Vec3,
    ) {
        for _ in 0..count {
            self.emit(kind, position, velocity);
        }
    }

    pub(super) fn emit_sparks(
        &mut self,
        sparks: &Sparks,
        impact_speed: f64,
        position: Vec3,
        car_velocity: Vec3,
    ) {
        let count = sparks.base_count + (impact_speed as u32).min(sparks.max_extra);
        let velocity = car_velocity * sparks.inherited_velocity;
        self.emit_burst(count, sparks.kind, position, velocity);
    }

    /// Moves every puff, for a scene whose origin moves with the car.
    pub(super) fn translate(&mut self, offset: Vec3) {
        for puff in &mut self.puffs {
            puff.position += offset;
        }
    }

    pub(super) fn add_skid_mark(&mut self, corners: [Vec3; 4], stain: Stain) {
        let mark = SkidMark {
            corners,
            colour: stain.colour,
            opacity: stain.opacity,
        };
        push_bounded(&mut self.marks, mark, MAX_SKID_MARKS);
    }
}

impl Puff {
    /// Its colour in this light, its radius, and its opacity.
    pub fn look(&self, light: Vec3) -> (Colour, f32, f32) {
        let kind = self.kind;
        let unlit = kind.start_colour.lerp(kind.end_colour, self.age);
        let colour = if kind.glows { unlit } else { unlit.lit(light) };
        let radius = kind.start_radius + (kind.end_radius - kind.start_radius) * self.age;
        (colour, radius, kind.opacity * self.fade())
    }

    /// From 1 at birth to 0 at its end, slowly at first.
    pub(super) fn fade(&self) -> f32 {
        1.0 - self.age * self.age
    }
}

/// Adds an item at the back of a list, and drops the front one if the list is full.
pub(super) fn push_bounded<T>(list: &mut VecDeque<T>, item: T, capacity: usize) {
    if list.len() == capacity {
        list.pop_front();
    }
    list.push_back(item);
}
