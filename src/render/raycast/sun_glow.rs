//! The glow that the full picture spreads over the sky round the sun.

use bevy::math::{Vec2, Vec3};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{camera::RayCamera, panel::PanelBand};
use crate::{
    content::Colour,
    render::{
        lanes::{UnpackedColours, lane_indices, truncate, update},
        spans::blocks,
    },
};

/// In focal lengths.
const RADIUS: f32 = 0.75;
/// It fades out over this slope above the horizon, where the sky must meet the fog.
const HORIZON_FADE: f32 = 0.08;

pub struct SunGlow {
    middle: Vec2,
    colour: Colour,
}

impl SunGlow {
    /// `None` if the sun is behind the camera.
    pub fn new(camera: &RayCamera) -> Option<Self> {
        let eye = Vec3::new(
            camera.position().x,
            camera.eye_height(),
            camera.position().y,
        );
        Some(Self {
            middle: camera.project(eye + camera.geometry().light.to_sun)?,
            colour: camera.environment().sun.glow,
        })
    }

    #[simd]
    pub fn paint<S: Simd>(&self, simd: S, camera: &RayCamera, band: &mut PanelBand) {
        let radius = RADIUS * camera.focal_length;
        let middle = self.middle.x - band.left as f32;
        let colour = UnpackedColours::splat(simd, self.colour);
        for (y, pixels) in band.rows.clone().zip(&mut band.pixels) {
            let row = y as f32 + 0.5;
            let down = (row - self.middle.y) / radius;
            let height = (camera.horizon_row - row) / (HORIZON_FADE * camera.focal_length);
            if down.abs() >= 1.0 || height <= 0.0 {
                continue;
            }
            let strength = 256.0 * self.colour.opacity() * height.min(1.0);
            for x in blocks([middle - radius, middle + radius], pixels) {
                let across =
                    (lane_indices(simd) + (x as i32 as f32 + 0.5 - middle)) * (1.0 / radius);
                let nearness = (-(across * across + down * down).sqrt() + 1.0).max(0.0);
                let weights = truncate(nearness * nearness * strength);
                update(
                    simd,
                    pixels,
                    x,
                    #[inline(always)]
                    |sky| UnpackedColours::new(sky).mix(colour, weights),
                );
            }
        }
    }
}
