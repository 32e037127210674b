//! See-through quads, laid over a finished band: gates, ghosts, shadows, smoke and skid marks.

use std::hint::black_box;

use bevy::math::Vec3;
use fearless_simd::{mask32x16, prelude::*};

use super::{
    canvas::{Canvas, ROWS},
    lens::Lens,
    outline::Outline,
    shading::along_row,
    visibility::{Depths, Slice, keys_of},
};
use crate::{
    content::Colour,
    render::{
        colours::BAYER,
        lanes::{Floats, Split, Stencil, Words, bits, mask, truncate},
    },
    world::mesh::Layer,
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
        Self {
            colour,
            style: Style::Dither {
                density: density.min(8),
            },
        }
    }

    pub fn tint(colour: Colour, opacity: f32) -> Self {
        Self {
            colour,
            style: Style::Tint { opacity },
        }
    }

    /// The ellipse within a parallelogram, which fades out towards its edge.
    pub fn soft(colour: Colour, opacity: f32, hardness: f32) -> Self {
        Self {
            colour,
            style: Style::Soft { opacity, hardness },
        }
    }

    /// As [`Self::soft`], but squarer, and only on surfaces that lie close to the quad.
    pub fn shadow(colour: Colour, opacity: f32, hardness: f32) -> Self {
        Self {
            colour,
            style: Style::Shadow { opacity, hardness },
        }
    }

    pub(super) fn place(
        &self,
        corners: &[Vec3; 4],
        outline: Outline,
        lens: &Lens,
        is_soft: bool,
    ) -> PlacedVeil {
        let mut veil = *self;
        // A soft edge would be out of place among plain colours.
        if let (Style::Soft { hardness, .. } | Style::Shadow { hardness, .. }, false) =
            (&mut veil.style, is_soft)
        {
            *hardness = 100.0;
        }
        let middle = (corners[0] + corners[2]) / 2.0;
        let uv = [corners[1], corners[3]].map(|corner| {
            let axis =
                (corner - corners[0]) * (2.0 / corner.distance_squared(corners[0]).max(1e-9));
            lens.along(axis) + outline.nearness * axis.dot(lens.eye - middle)
        });
        PlacedVeil {
            veil,
            outline,
            uv,
            floor: lens.floor(),
        }
    }
}

/// The vectors are functions of a pixel (x, y, 1).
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
    pub fn lay<S: Simd>(&self, simd: S, depths: &mut Depths, canvas: &mut Canvas) {
        let [first, last] = self.outline.rows.map(usize::from);
        if first >= canvas.top + ROWS || last < canvas.top {
            return;
        }
        let slice = Slice::new(simd, &self.outline, canvas.top, Layer::Solid);
        let nearest = (self.outline.nearness_range[1] * SHADOW_DEPTH[1]).to_bits();
        for tile in slice.tiles.clone() {
            let cover = slice.cover(simd, tile);
            let rows = bits(cover.simd_ne(0));
            if !depths.is_open(simd, tile, nearest) || rows == 0 {
                continue;
            }
            let (cover, top, paint) = (
                cover.to_array(),
                canvas.top,
                Split::splat(simd, self.veil.colour),
            );
            let (cover, nearness, tile_keys) = (
                black_box(&cover),
                slice.plane.rows(simd, tile),
                depths.keys(simd, tile),
            );
            canvas.paint(
                simd,
                (
                    tile,
                    rows.trailing_zeros() as usize..ROWS - rows.leading_zeros() as usize,
                ),
                Stencil::all(simd, true),
                #[inline(always)]
                |row, behind| {
                    let (own, keys) = (
                        keys_of(nearness(row)),
                        Words::load_array_ref(simd, &tile_keys[row].0),
                    );
                    let (shown, opacity) = self.look(simd, tile, top + row, own, keys);
                    let shown = shown & mask(simd, cover[row] as u16);
                    if let Style::Dither { .. } = self.veil.style {
                        // It hides its own far side, and other dithers behind it.
                        shown.select(own, keys).store_array(&mut tile_keys[row].0);
                    }
                    shown.select(
                        Split::new(behind).mix(paint, truncate(opacity.max(0.0) * 256.0)),
                        behind,
                    )
                },
            );
        }
    }

    /// Where it shows in a row of a tile, and how thickly, from its own keys and those that are there.
    #[inline(always)]
    fn look<S: Simd>(
        &self,
        simd: S,
        tile: usize,
        y: usize,
        own: Words<S>,
        keys: Words<S>,
    ) -> (mask32x16<S>, Floats<S>) {
        let (is_nearer, nearness) = (own.simd_gt(keys), own.bitcast::<Floats<S>>());
        match self.veil.style {
            Style::Dither { density } => (
                is_nearer & Words::block_splat(BAYER[y % 4].simd_into(simd)).simd_lt(density),
                Floats::splat(simd, 1.0),
            ),
            Style::Tint { opacity } => (is_nearer, Floats::splat(simd, opacity)),
            Style::Soft { opacity, hardness } => {
                let (u, v) = self.squared_uv(simd, tile, y, nearness);
                (is_nearer, ((u + v - 1.0) * -hardness).min(1.0) * opacity)
            }
            Style::Shadow { opacity, hardness } => {
                let (u, v) = self.squared_uv(simd, tile, y, nearness);
                let solid = keys
                    .bitcast::<Floats<S>>()
                    .max(along_row(simd, self.floor, tile, y));
                let is_close = solid.simd_lt(nearness * SHADOW_DEPTH[1])
                    & solid.simd_gt(nearness * SHADOW_DEPTH[0]);
                (
                    is_close,
                    ((u * u + v * v * v - 1.0) * -hardness).min(1.0) * opacity,
                )
            }
        }
    }

    #[inline(always)]
    fn squared_uv<S: Simd>(
        &self,
        simd: S,
        tile: usize,
        y: usize,
        nearness: Floats<S>,
    ) -> (Floats<S>, Floats<S>) {
        let depth = nearness.recip();
        let (u, v) = (
            along_row(simd, self.uv[0], tile, y) * depth,
            along_row(simd, self.uv[1], tile, y) * depth,
        );
        (u * u, v * v)
    }
}
