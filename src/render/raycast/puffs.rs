//! Smoke, sparks and debris in the full picture: round, soft particles, which fade out where they meet a surface.

use std::ops::Range;

use bevy::math::{Vec2, Vec3, Vec3Swizzles};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{
    camera::RayCamera,
    panel::PanelBand,
    strip::{BAND_ROWS, StripBuffer},
};
use crate::{
    content::Colour,
    render::{
        lanes::{Floats, LANES, UnpackedColours, lane_indices, truncate, update},
        spans::blocks,
    },
    scene::city::ModelInstance,
};

/// A puff fades out as it comes from the first of these depths to the second, in metres.
const FADE_DEPTHS: [f32; 2] = [3.2, 1.8];
/// How quickly a spark reaches its full opacity, going in from its edge.
const SPARK_SHARPNESS: f32 = 1.6;
/// A spark's radius, for each metre of the cube that the classic picture draws.
const SPARK_RADIUS: f32 = 0.72;
/// A cloud's top is its own colour, and its underside is so many 256ths darker.
const UNDERSIDE_WEIGHT: f32 = 60.0;

pub struct Puff {
    middle: Vec2,
    /// In pixels, and in metres.
    radius: f32,
    radius_metres: f32,
    depth: f32,
    rows: Range<usize>,
    colour: Colour,
    opacity: f32,
    is_cloud: bool,
}

/// Lists the puffs that are in view, from the furthest.
pub fn list_visible(camera: &RayCamera, puffs: &mut Vec<Puff>) {
    let models = camera.view.models.iter();
    let cubes = models.filter(|model| model.figure == camera.view.town.puff);
    puffs.extend(cubes.filter_map(|cube| Puff::new(cube, camera)));
    puffs.sort_unstable_by_key(|puff| (!puff.depth.to_bits(), puff.middle.x.to_bits()));
}

impl Puff {
    fn new(cube: &ModelInstance, camera: &RayCamera) -> Option<Self> {
        let (radius_metres, opacity) = match cube.cloud {
            Some(cloud) => (cloud.radius, cloud.opacity),
            None => (SPARK_RADIUS * cube.scale, 1.0),
        };
        let middle = camera.project(cube.position + Vec3::Y * (radius_metres / 2.0))?;
        let depth = camera.view_point(cube.position.xz()).depth;
        let radius = radius_metres * camera.focal_length / depth;
        let rows =
            (middle.y - radius) as usize..((middle.y + radius + 1.0) as usize).min(camera.height);
        let [clear, gone] = FADE_DEPTHS;
        let opacity = opacity * ((depth - gone) / (clear - gone)).min(1.0);
        (opacity > 0.0 && radius > 0.0 && !rows.is_empty()).then(|| Self {
            middle,
            radius,
            radius_metres,
            depth,
            rows,
            colour: (cube.glow.unwrap_or(Colour::WHITE))
                .mix(camera.fog_colour, camera.fog_weight(depth)),
            opacity,
            is_cloud: cube.cloud.is_some(),
        })
    }

    #[inline(always)]
    pub fn overlaps(&self, columns: &Range<usize>, rows: &Range<usize>) -> bool {
        self.rows.start < rows.end
            && self.rows.end > rows.start
            && self.middle.x - self.radius < columns.end as f32
            && self.middle.x + self.radius > columns.start as f32
    }

    /// Blends it over one band. `strips` have the depths of what is there.
    #[simd]
    pub fn paint<S: Simd>(
        &self,
        simd: S,
        camera: &RayCamera,
        strips: &[StripBuffer],
        band: &mut PanelBand,
    ) {
        let middle = self.middle.x - band.left as f32;
        // It is clear where a surface is at its front, and at its fullest where the surface is behind its middle.
        let front = 1.0 / (self.depth - self.radius_metres).max(0.5 * self.depth);
        let softness = 1.0 / (front - 1.0 / (self.depth + self.radius_metres)).max(1e-9);

        for y in self.rows.start.max(band.rows.start)..self.rows.end.min(band.rows.end) {
            let down = ((y as f32 + 0.5 - self.middle.y) / self.radius).clamp(-1.0, 1.0);
            let half_chord_squared = (1.0 - down * down).max(0.0);
            let half_chord = self.radius * half_chord_squared.sqrt();
            let underside = if self.is_cloud {
                UNDERSIDE_WEIGHT * (down + 1.0) / 2.0
            } else {
                0.0
            };
            let colour =
                UnpackedColours::splat(simd, self.colour.mix(camera.fog_colour, underside as u32));

            let pixels = &mut *band.pixels[y - band.rows.start];
            for x in blocks([middle - half_chord, middle + half_chord], pixels) {
                let across =
                    (lane_indices(simd) + (x as i32 as f32 + 0.5 - middle)) * (1.0 / self.radius);
                let falloff = (-(across * across) + half_chord_squared).max(0.0);
                let density = if self.is_cloud {
                    falloff * falloff
                } else {
                    (falloff * falloff * SPARK_SHARPNESS).min(1.0)
                };

                let mut surface = Floats::splat(simd, camera.floor_inverse_depth(y));
                if let Some(tile) = strips[x / LANES].depths.tile(y / BAND_ROWS) {
                    surface = surface.max(tile[y % BAND_ROWS].load(simd).bitcast::<Floats<S>>());
                }
                let clearance = ((-surface + front) * softness).max(0.0).min(1.0);
                let weights = truncate(density * clearance * (256.0 * self.opacity));
                update(
                    simd,
                    pixels,
                    x,
                    #[inline(always)]
                    |old| UnpackedColours::new(old).mix_with_alpha(colour, weights),
                );
            }
        }
    }
}
