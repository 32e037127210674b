//! Round decals on the floor: blob shadows, the pools of headlights, and rings.
//!
//! A row of the floor has a single depth, so it cuts a disc along one chord, over which distance is
//! linear in the column. Each chord is blended over the floor before the walls are laid on top.

use std::ops::Range;

use bevy::math::Vec2;
use fearless_simd::prelude::*;

use super::{
    camera::{NEAR, RayCamera, ViewPoint},
    panel::PanelBand,
};
use crate::{
    content::Colour,
    render::{
        lanes::{Floats, UnpackedColours, Words, lane_indices, truncate, update, with_alpha_of},
        spans::{blocks, brightened},
    },
    scene::city::{Pool, PoolStyle},
};

const SHADOW_COLOUR: Colour = Colour::hex(0x0c1028);
/// How quickly each style reaches its full opacity, going in from its edge.
const SHADOW_SHARPNESS: f32 = 2.2;
const LIGHT_SHARPNESS: f32 = 1.4;
const RING_SHARPNESS: f32 = 40.0;
/// The opacity of the disc inside a ring.
const RING_FILL_OPACITY: f32 = 0.18;

/// A disc on the floor, with its bounds on the screen.
pub struct Decal {
    pool: Pool,
    centre: ViewPoint,
    rows: Range<usize>,
    columns: Range<f32>,
}

/// Lists the decals that cover any row of the frame.
pub fn list_visible(camera: &RayCamera, decals: &mut Vec<Decal>) {
    let pools = camera.view.pools.iter();
    decals.extend(pools.filter_map(|pool| Decal::new(pool, camera)));
}

impl Decal {
    fn new(pool: &Pool, camera: &RayCamera) -> Option<Self> {
        // Project the square round the disc. Each `Vec2` holds its far edge, and then its near one.
        let centre = camera.view_point(pool.at);
        let depths = (centre.depth + Vec2::new(pool.radius, -pool.radius)).max(Vec2::splat(NEAR));
        let pixels_per_metre = Vec2::splat(camera.focal_length) / depths;

        let [top, bottom] =
            (pixels_per_metre * camera.eye_height() + camera.horizon_row).to_array();
        let rows = (top + 0.5) as usize..((bottom + 0.5) as usize).min(camera.height);
        if rows.is_empty() {
            return None;
        }

        let left = (pixels_per_metre * (centre.right - pool.radius)).min_element();
        let right = (pixels_per_metre * (centre.right + pool.radius)).max_element();
        Some(Self {
            pool: *pool,
            centre,
            rows,
            columns: left + camera.centre_column..right + camera.centre_column,
        })
    }

    pub fn overlaps(&self, columns: &Range<usize>) -> bool {
        self.columns.start < columns.end as f32 && self.columns.end > columns.start as f32
    }

    /// Blends the decal over the floor in one band.
    #[inline(always)]
    pub fn paint<S: Simd>(&self, simd: S, camera: &RayCamera, band: &mut PanelBand) {
        let radius = self.pool.radius;
        for y in self.rows.start.max(band.rows.start)..self.rows.end.min(band.rows.end) {
            // This row's chord, on a disc of radius 1.
            let depth = camera.floor_depth(y);
            let from_centre = (depth - self.centre.depth) / radius;
            let half_chord_squared = (1.0 - from_centre * from_centre).max(0.0);

            // The same chord in the band's pixels.
            let pixels_per_metre = camera.focal_length / depth;
            let radius_pixels = radius * pixels_per_metre;
            let half_chord = radius_pixels * half_chord_squared.sqrt();
            let middle_in_frame = camera.centre_column + self.centre.right * pixels_per_metre;
            let middle = middle_in_frame - band.left as i32 as f32;

            let strength = self.pool.strength * (256 - camera.fog_weight(depth)) as f32;
            let pixels = &mut *band.pixels[y - band.rows.start];
            for x in blocks([middle - half_chord, middle + half_chord], pixels) {
                let from_middle = lane_indices(simd) + (x as i32 as f32 + 0.5 - middle);
                let across = from_middle * (1.0 / radius_pixels);
                let falloff = (-(across * across) + half_chord_squared).max(0.0);
                update(
                    simd,
                    pixels,
                    x,
                    #[inline(always)]
                    |floor| self.blend(simd, floor, falloff, strength),
                );
            }
        }
    }

    /// `falloff` is 1 - r^2: 1 at the decal's centre, and 0 at its edge and outside it. `strength`
    /// is the blend's weight where the decal is fully opaque, out of 256.
    #[inline(always)]
    fn blend<S: Simd>(
        &self,
        simd: S,
        floor: Words<S>,
        falloff: Floats<S>,
        strength: f32,
    ) -> Words<S> {
        let colours = match self.pool.style {
            PoolStyle::Shade => UnpackedColours::splat(simd, SHADOW_COLOUR),
            PoolStyle::Light => brightened(floor),
            PoolStyle::Ring(colour) => UnpackedColours::splat(simd, colour),
        };
        let opacity = match self.pool.style {
            PoolStyle::Shade => (falloff * SHADOW_SHARPNESS).min(1.0),
            PoolStyle::Light => (falloff * LIGHT_SHARPNESS).min(1.0),
            PoolStyle::Ring(_) => {
                // Opaque out from nine tenths of the radius, and fading quickly inside that.
                let inner_edge = (-falloff * 12.0 + 3.2).max(RING_FILL_OPACITY).min(1.0);
                (falloff * RING_SHARPNESS).min(1.0) * inner_edge
            }
        };
        with_alpha_of(
            floor,
            UnpackedColours::new(floor).mix(colours, truncate(opacity * strength)),
        )
    }
}
