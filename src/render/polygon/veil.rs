//! See-through quads, laid over a finished band: gates, ghosts, shadows, smoke and skid marks.

use bevy::math::Vec3;
use fearless_simd::prelude::*;

use super::{
    lens::Lens,
    outline::Outline,
    visibility::{Band, Cover, NEARNESS_SCALE, NUMBER_MASK, SCALED_RANGE, depth_keys},
};
use crate::{
    content::Colour,
    render::{
        colours::BAYER,
        lanes::{Floats, Split, Words, truncate, update},
    },
    world::mesh::{Layer, area_vector},
};

/// A shadow falls on what is between these multiples of its own nearness.
const SHADOW_DEPTH: [f32; 2] = [0.85, 1.07];

#[derive(Clone, Copy, Debug)]
pub struct Veil {
    colour: Colour,
    style: Style,
}

#[derive(Clone, Copy, Debug)]
enum Style {
    Dither { density: u32 },
    Tint { opacity: f32 },
    Soft { opacity: f32, hardness: f32 },
    Shadow { opacity: f32, hardness: f32 },
}

impl Veil {
    /// Covers `density` pixels in 16, and at most 8. All dithers leave the same half of the pixels
    /// alone, so what is behind shows through any number of them.
    pub fn dither(colour: Colour, density: u32) -> Self {
        Self { colour, style: Style::Dither { density: density.min(8) } }
    }

    pub fn tint(colour: Colour, opacity: f32) -> Self {
        Self { colour, style: Style::Tint { opacity } }
    }

    /// The ellipse within a parallelogram, which fades out towards its edge.
    pub fn soft(colour: Colour, opacity: f32, hardness: f32) -> Self {
        Self { colour, style: Style::Soft { opacity, hardness } }
    }

    /// As [`Self::soft`], but squarer, and only on surfaces that lie close to the quad.
    pub fn shadow(colour: Colour, opacity: f32, hardness: f32) -> Self {
        Self { colour, style: Style::Shadow { opacity, hardness } }
    }

    pub(super) fn place(&self, corners: &[Vec3; 4], lens: &Lens, is_soft: bool) -> Option<PlacedVeil> {
        let mut veil = *self;
        // A soft edge would be out of place among plain colours.
        if let (Style::Soft { hardness, .. } | Style::Shadow { hardness, .. }, false) = (&mut veil.style, is_soft) {
            *hardness = 100.0;
        }
        let outline = Outline::new(corners, area_vector(corners).try_normalize()?, lens)?;
        let middle = (corners[0] + corners[2]) / 2.0;
        let uv = [corners[1], corners[3]].map(|corner| {
            let axis = (corner - corners[0]) * (2.0 / corner.distance_squared(corners[0]).max(1e-9));
            (lens.along(axis) + outline.nearness * axis.dot(lens.eye - middle)) * NEARNESS_SCALE
        });
        Some(PlacedVeil { veil, outline, uv, floor: lens.along(Vec3::NEG_Y / lens.eye.y.max(0.01)) * NEARNESS_SCALE })
    }
}

/// The vectors are functions of a pixel (x, y, 1), scaled as nearness is.
pub(super) struct PlacedVeil {
    veil: Veil,
    outline: Outline,
    /// From -1 to 1 across the quad, times its nearness.
    uv: [Vec3; 2],
    /// The floor's nearness, which the band does not hold.
    floor: Vec3,
}

impl PlacedVeil {
    #[inline(always)]
    pub fn lay<S: Simd>(&self, simd: S, band: &mut Band, pixels: &mut [u32]) {
        if band.rows_of(self.outline.rows).is_empty() {
            return;
        }
        let (top, width, colour) = (band.top, band.width, self.veil.colour);
        let paint = Split::splat(simd, colour);
        band.for_each_block(
            simd,
            &self.outline,
            Layer::Solid,
            #[inline(always)]
            |block, cover| {
                let (y, row) = (top + cover.row, &mut pixels[cover.row * width..][..width]);
                let (keys, own) = (Words::load_array_ref(simd, &block.0), depth_keys(cover.scaled));
                let is_nearer = cover.lanes & own.simd_gt(keys);
                if (cover.lanes & keys.simd_le(depth_keys((cover.scaled * SHADOW_DEPTH[1]).min(SCALED_RANGE[1]))))
                    .all_false()
                {
                    return;
                }
                let (shown, opacity) = match self.veil.style {
                    Style::Dither { density } => {
                        let shown = is_nearer & Words::block_splat(BAYER[y % 4].simd_into(simd)).simd_lt(density);
                        // It hides its own far side, and other dithers behind it.
                        shown.select(own, keys).store_array(&mut block.0);
                        (shown, Floats::splat(simd, 1.0))
                    }
                    Style::Tint { opacity } => (is_nearer, Floats::splat(simd, opacity)),
                    Style::Soft { opacity, hardness } => {
                        let (u, v) = self.squared_uv(&cover, y);
                        (is_nearer, ((u + v - 1.0) * -hardness).min(1.0) * opacity)
                    }
                    Style::Shadow { opacity, hardness } => {
                        let (u, v) = self.squared_uv(&cover, y);
                        let solid: Floats<S> = (((keys & !NUMBER_MASK) >> 5) | 0x4000_0000).bitcast();
                        let nearness = solid.max(at(self.floor, &cover, y)).max(SCALED_RANGE[0]);
                        let is_close = nearness.simd_lt(cover.scaled * SHADOW_DEPTH[1])
                            & nearness.simd_gt(cover.scaled * SHADOW_DEPTH[0]);
                        (cover.lanes & is_close, ((u * u + v * v * v - 1.0) * -hardness).min(1.0) * opacity)
                    }
                };
                let shares = shown.select(truncate(opacity.max(0.0) * 256.0), Words::splat(simd, 0));
                update(
                    simd,
                    row,
                    cover.x,
                    #[inline(always)]
                    |behind| Split::new(behind).mix(paint, shares),
                );
            },
        );
    }

    #[inline(always)]
    fn squared_uv<S: Simd>(&self, cover: &Cover<S>, y: usize) -> (Floats<S>, Floats<S>) {
        let depth = cover.scaled.recip();
        let (u, v) = (at(self.uv[0], cover, y) * depth, at(self.uv[1], cover, y) * depth);
        (u * u, v * v)
    }
}

#[inline(always)]
fn at<S: Simd>(plane: Vec3, cover: &Cover<S>, y: usize) -> Floats<S> {
    cover.columns * plane.x + (plane.y * y as i32 as f32 + plane.z)
}
