//! Smoke, dust, sparks and skid marks. Both lists are bounded, and drop their oldest.

use std::collections::VecDeque;

use bevy::math::Vec3;

use crate::{content::Colour, sim::TICK_SECONDS, world::rng::Rng};

const MAX_PUFFS: usize = 160;
const MAX_MARKS: usize = 400;

#[derive(Clone, Copy, Debug)]
pub struct Puff {
    pub position: Vec3,
    pub velocity: Vec3,
    pub kind: &'static PuffKind,
    /// From 0 at birth to 1 at its end.
    pub age: f32,
}

impl Puff {
    /// Its colour in this light, its radius, and its opacity.
    pub fn look(&self, light: Vec3) -> (Colour, f32, f32) {
        let PuffKind {
            colours,
            radii,
            opacity,
            glows,
            ..
        } = self.kind;
        let colour = colours[0].lerp(colours[1], self.age);
        (
            if *glows { colour } else { colour.lit(light) },
            radii[0] + (radii[1] - radii[0]) * self.age,
            opacity * (1.0 - self.age * self.age),
        )
    }
}

#[derive(Debug)]
pub struct PuffKind {
    /// At birth and at the end.
    pub colours: [Colour; 2],
    pub radii: [f32; 2],
    pub opacity: f32,
    pub seconds: f32,
    /// Upward, in m/s².
    pub lift: f32,
    /// How fast it may leave its source, in any direction.
    pub scatter: f32,
    pub glows: bool,
}

const fn cloud(rgb: u32, opacity: f32) -> PuffKind {
    PuffKind {
        colours: [Colour::hex(rgb); 2],
        radii: [0.2, 0.7],
        opacity,
        seconds: 0.45,
        lift: 3.0,
        scatter: 2.6,
        glows: false,
    }
}

pub const SMOKE: PuffKind = cloud(0xf4f2f0, 0.5);
pub const DUST: PuffKind = cloud(0xd8ac74, 0.55);
pub const FROST: PuffKind = cloud(0xe4f6ff, 0.45);
pub const CLIPPINGS: PuffKind = PuffKind {
    radii: [0.07, 0.05],
    lift: -14.0,
    scatter: 4.0,
    ..cloud(0x9ad04c, 1.0)
};
pub const SPARK: PuffKind = PuffKind {
    colours: [Colour::hex(0xfff6b0), Colour::hex(0xff6a1a)],
    radii: [0.07, 0.04],
    seconds: 0.4,
    lift: -16.0,
    scatter: 6.0,
    glows: true,
    opacity: 1.0,
};
pub const FLAME: PuffKind = PuffKind {
    radii: [0.24, 0.08],
    seconds: 0.11,
    lift: 0.0,
    scatter: 0.9,
    opacity: 0.9,
    ..SPARK
};
pub const SPLASH: PuffKind = PuffKind {
    lift: -12.0,
    scatter: 7.0,
    ..cloud(0xe4f6ff, 0.8)
};
pub const GUST: PuffKind = PuffKind {
    radii: [0.12, 0.4],
    lift: 20.0,
    glows: true,
    ..cloud(0xc8f4ff, 0.5)
};

/// Seen from far above, so larger and slower.
pub mod rally {
    use super::{PuffKind, SPARK, cloud};

    const fn plume(rgb: u32, opacity: f32) -> PuffKind {
        PuffKind {
            radii: [0.3, 1.05],
            seconds: 0.6,
            lift: 2.0,
            scatter: 2.2,
            ..cloud(rgb, opacity)
        }
    }

    const fn clods(rgb: u32, radius: f32) -> PuffKind {
        PuffKind {
            radii: [radius, 0.6 * radius],
            seconds: 0.5,
            lift: -14.0,
            scatter: 6.0,
            ..cloud(rgb, 0.95)
        }
    }

    pub const GRAVEL: PuffKind = plume(0xf0d8ac, 0.5);
    pub const RUBBER: PuffKind = plume(0xf4f2f0, 0.4);
    pub const POWDER: PuffKind = plume(0xffffff, 0.6);
    pub const TURF: PuffKind = clods(0x78a83c, 0.2);
    pub const MUD: PuffKind = clods(0x583820, 0.26);
    pub const SPRAY: PuffKind = clods(0xe8faff, 0.5);
    pub const GRIT: PuffKind = PuffKind {
        radii: [0.16, 0.1],
        ..SPARK
    };
}

#[derive(Clone, Copy, Debug)]
pub struct Mark {
    /// Anticlockwise from above.
    pub corners: [Vec3; 4],
    pub colour: Colour,
    pub opacity: f32,
}

#[derive(Clone, Debug)]
pub struct Particles {
    pub puffs: VecDeque<Puff>,
    pub marks: VecDeque<Mark>,
    /// Cosmetic randomness, which cannot touch the race.
    rng: Rng,
}

impl Default for Particles {
    fn default() -> Self {
        Self {
            puffs: VecDeque::with_capacity(MAX_PUFFS),
            marks: VecDeque::with_capacity(MAX_MARKS),
            rng: Rng::new(0),
        }
    }
}

impl Particles {
    pub fn advance(&mut self) {
        const DT: f32 = TICK_SECONDS as f32;
        self.puffs.retain_mut(|puff| {
            puff.velocity = puff.velocity * (1.0 - 1.2 * DT) + Vec3::Y * (puff.kind.lift * DT);
            puff.position += puff.velocity * DT;
            puff.age += DT / puff.kind.seconds;
            puff.age < 1.0
        });
    }

    pub fn puff(&mut self, kind: &'static PuffKind, position: Vec3, velocity: Vec3) {
        let scatter =
            Vec3::new(self.rng.signed(), self.rng.unit(), self.rng.signed()) * kind.scatter;
        push_bounded(
            &mut self.puffs,
            Puff {
                position,
                velocity: velocity + scatter,
                kind,
                age: 0.0,
            },
            MAX_PUFFS,
        );
    }

    /// Moves every puff, for a scene whose origin moves with the car.
    pub fn carry(&mut self, by: Vec3) {
        self.puffs.iter_mut().for_each(|puff| puff.position += by);
    }

    pub fn mark(&mut self, mark: Mark) {
        push_bounded(&mut self.marks, mark, MAX_MARKS);
    }
}

fn push_bounded<T>(list: &mut VecDeque<T>, item: T, most: usize) {
    if list.len() == most {
        list.pop_front();
    }
    list.push_back(item);
}
