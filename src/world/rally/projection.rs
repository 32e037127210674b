//! The isometric view: from the south-east, with no perspective.
//!
//! The *plane* is the endless picture of the world, in metres to the right and down. Of two things at
//! one place in it the higher is the nearer, so heights serve as the depth buffer.

use std::f32::consts::FRAC_1_SQRT_2;

use bevy::math::{Vec2, Vec3};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Projection {
    /// The sine and cosine of the angle at which the view looks down.
    pub sin: f32,
    pub cos: f32,
}

impl Projection {
    /// `ratio` is how many times as wide as high a tile looks.
    pub fn new(ratio: f64) -> Self {
        let sin = 1.0 / ratio as f32;
        Self {
            sin,
            cos: (1.0 - sin * sin).sqrt(),
        }
    }

    #[inline]
    pub fn to_plane(self, at: Vec3) -> Vec2 {
        Vec2::new(
            (at.x - at.z) * FRAC_1_SQRT_2,
            (at.x + at.z) * FRAC_1_SQRT_2 * self.sin - at.y * self.cos,
        )
    }

    /// The place on the ground, east and south, that shows here.
    #[inline]
    pub fn to_ground(self, plane: Vec2) -> Vec2 {
        let down = plane.y / self.sin;
        Vec2::new(down + plane.x, down - plane.x) * FRAC_1_SQRT_2
    }

    pub fn to_viewer(self) -> Vec3 {
        Vec3::new(self.cos * FRAC_1_SQRT_2, self.sin, self.cos * FRAC_1_SQRT_2)
    }

    /// From a point to the ground that it hides, for each metre of its height.
    pub fn behind(self) -> Vec2 {
        self.to_ground(Vec2::NEG_Y * self.cos)
    }
}
