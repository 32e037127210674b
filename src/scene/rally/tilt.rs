//! How a car lies on the slopes of terrain.

use bevy::math::DVec2;

use crate::{
    scene::interpolation::damp,
    sim::planar::{Car, forward},
    world::rally::heightmap::Heightmap,
};

/// How fast a car's tilt follows the ground's, and in the air its own path. In 1/s.
const GROUND_RATE: f64 = 30.0;
const AIR_RATE: f64 = 4.0;

/// In radians.
#[derive(Clone, Copy, Default)]
pub(super) struct Tilt {
    /// Nose up.
    pub pitch: f64,
    /// To the left, wheels and all.
    pub bank: f64,
}

impl Tilt {
    /// That of a car with all its wheels on the ground.
    pub fn on(heightmap: &Heightmap, at: DVec2, heading: f64) -> Self {
        let slope = heightmap.sample(at).slope;
        let ahead = forward(heading);
        Self {
            pitch: libm::atan(slope.dot(ahead)),
            bank: libm::atan(slope.dot(ahead.perp())),
        }
    }

    /// Call once a tick.
    pub fn follow(&mut self, car: &Car, heightmap: &Heightmap) {
        let (target, rate) = if car.is_flying {
            let pitch = car.pitch();
            (Self { pitch, bank: 0.0 }, AIR_RATE)
        } else {
            (Self::on(heightmap, car.position, car.heading), GROUND_RATE)
        };
        self.pitch = damp(self.pitch, target.pitch, rate);
        self.bank = damp(self.bank, target.bank, rate);
    }
}
