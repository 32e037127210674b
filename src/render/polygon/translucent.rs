//! Translucent quads, and how the classic picture blends them over a finished band: gates, ghosts, shadows, smoke and skid marks.
//!
//! They are not sorted. Each is depth-tested against the solid faces, and is either alpha-blended or drawn with
//! screen-door transparency, which covers some pixels wholly by an ordered dither.

use std::{hint::black_box, ops::Range};

use bevy::math::Vec3;
use fearless_simd::{mask32x16, prelude::*};

use super::{
    canvas::{Canvas, ROWS, row_range},
    depth_buffer::{BandPolygon, DepthBuffer, DepthPlane, depth_keys},
    perspective::{Perspective, ScreenPlane, along_row},
    setup::PolygonSetup,
};
use crate::{
    content::Colour,
    render::{
        colours::BAYER,
        lanes::{Floats, LaneBlock, OPAQUE, Stencil, UnpackedColours, Words, bits, mask, truncate},
    },
    world::mesh::DepthLayer,
};

/// A shadow falls on the surfaces whose inverse depth is between these multiples of its own.
const SHADOW_FAR_LIMIT: f32 = 0.85;
const SHADOW_NEAR_LIMIT: f32 = 1.07;
/// A puff fades where what is behind it is less than this share of its depth further off.
const PUFF_FADE_SHARE: f32 = 0.1;
/// A hardness that leaves no visible fade.
const SHARP_EDGE: f32 = 100.0;
/// The pixels in a dither's pattern.
pub const DITHER_PIXELS: u32 = 16;

#[derive(Clone, Copy, Debug)]
pub struct TranslucentQuad {
    pub(super) corners: [Vec3; 4],
    colour: Colour,
    blend: Blend,
    glow: u8,
}

/// See the constructors of [`TranslucentQuad`].
#[derive(Clone, Copy, Debug)]
pub(super) enum Blend {
    Shell { opacity: f32 },
    Tint { opacity: f32 },
    Soft { opacity: f32, hardness: f32 },
    Puff { opacity: f32 },
    Shadow { opacity: f32, hardness: f32 },
}

impl TranslucentQuad {
    /// Part of something that is seen through, but hides its own far side and any other shell behind it.
    ///
    /// The classic picture dithers it, over at most half of the pixels. All dithers leave the same half alone, so what
    /// is behind shows through any number of them.
    pub fn shell(corners: [Vec3; 4], colour: Colour, opacity: f32) -> Self {
        Self::new(corners, colour, Blend::Shell { opacity })
    }

    /// Has the same opacity all over.
    pub fn tint(corners: [Vec3; 4], colour: Colour, opacity: f32) -> Self {
        Self::new(corners, colour, Blend::Tint { opacity })
    }

    /// The ellipse within a rectangle, fading out towards its edge. The greater the hardness, the narrower the fade.
    pub fn soft(corners: [Vec3; 4], colour: Colour, opacity: f32, hardness: f32) -> Self {
        Self::new(corners, colour, Blend::Soft { opacity, hardness })
    }

    /// As [`Self::soft`], with no edge at all: it fades from its middle, and where it nears what is behind it.
    pub fn puff(corners: [Vec3; 4], colour: Colour, opacity: f32) -> Self {
        Self::new(corners, colour, Blend::Puff { opacity })
    }

    /// As [`Self::soft`], but squarer, and only on surfaces that lie close to the quad, on either side of it.
    pub fn shadow(corners: [Vec3; 4], colour: Colour, opacity: f32, hardness: f32) -> Self {
        Self::new(corners, colour, Blend::Shadow { opacity, hardness })
    }

    /// Makes it bloom in the full picture, by so much out of 255.
    pub fn glowing(self, glow: u8) -> Self {
        Self { glow, ..self }
    }

    fn new(corners: [Vec3; 4], colour: Colour, blend: Blend) -> Self {
        Self {
            corners,
            colour,
            blend,
            glow: 0,
        }
    }
}

/// A [`TranslucentQuad`] as it falls on the screen.
pub(super) struct ProjectedQuad {
    pub colour: Colour,
    pub blend: Blend,
    pub glow: u8,
    pub polygon: PolygonSetup,
    /// Two coordinates that run from -1 to 1 across the quad, each divided by the depth. Only a soft edge has them.
    uv_over_depth: [ScreenPlane; 2],
    /// The depth buffer does not hold the floor.
    floor_inverse_depth: ScreenPlane,
}

/// The part of a quad that is in one tile.
struct QuadTile<'a> {
    tile: usize,
    rows: Range<usize>,
    /// For each row, a bit for each pixel.
    coverage: &'a [u32; ROWS],
    plane: DepthPlane,
    /// The depth buffer's.
    keys: &'a mut [LaneBlock; ROWS],
}

/// What a quad adds to sixteen pixels of a row.
pub(super) struct Fragments<S: Simd> {
    pub is_shown: mask32x16<S>,
    /// Negative outside a soft edge.
    pub opacity: Floats<S>,
}

impl ProjectedQuad {
    /// A picture with no textures has no soft edges, which would be out of place among its plain colours.
    #[inline(always)]
    pub fn new(
        quad: &TranslucentQuad,
        polygon: PolygonSetup,
        perspective: &Perspective,
        has_soft_edges: bool,
    ) -> Self {
        let mut blend = quad.blend;
        if !has_soft_edges
            && let Blend::Soft { hardness, .. } | Blend::Shadow { hardness, .. } = &mut blend
        {
            *hardness = SHARP_EDGE;
        }

        let [origin, u_corner, opposite, v_corner] = quad.corners;
        let middle = (origin + opposite) / 2.0;
        let coordinate_towards = |corner: Vec3| {
            let gradient = (corner - origin) * (2.0 / corner.distance_squared(origin).max(1e-9));
            let at_eye = gradient.dot(perspective.eye - middle);
            perspective.dot_rays(gradient) + polygon.inverse_depth * at_eye
        };
        Self {
            colour: quad.colour,
            blend,
            glow: quad.glow,
            polygon,
            uv_over_depth: match blend {
                Blend::Shell { .. } | Blend::Tint { .. } => Default::default(),
                Blend::Soft { .. } | Blend::Puff { .. } | Blend::Shadow { .. } => {
                    [u_corner, v_corner].map(coordinate_towards)
                }
            },
            floor_inverse_depth: perspective.floor_inverse_depth(),
        }
    }

    pub fn rows(&self) -> Range<i32> {
        self.polygon.rows.range()
    }

    /// It shows on nothing that has a greater key.
    #[inline(always)]
    pub fn nearest_key(&self) -> u32 {
        // A shadow also falls on what is a little in front of it.
        (self.polygon.max_inverse_depth * SHADOW_NEAR_LIMIT).to_bits()
    }

    /// Blends the part of it that is in one band, which it must cross.
    #[inline(always)]
    pub fn blend<S: Simd>(&self, simd: S, depths: &mut DepthBuffer, canvas: &mut Canvas) {
        let top = canvas.top;
        let polygon = BandPolygon::new(simd, &self.polygon, top, DepthLayer::Solid);
        let nearest_key = self.nearest_key();

        for tile in polygon.tiles.clone() {
            let coverage = polygon.coverage(simd, tile);
            let row_bits = bits(coverage.simd_ne(0));
            if !depths.may_pass(simd, tile, nearest_key) || row_bits == 0 {
                continue;
            }
            let coverage = coverage.to_array();
            let part = QuadTile {
                tile,
                rows: row_range(row_bits),
                // This keeps it in memory. Reading rows from there is quicker than taking the vector apart.
                coverage: black_box(&coverage),
                plane: polygon.plane,
                keys: depths.keys(simd, tile),
            };
            match self.blend {
                Blend::Shell { opacity } => self.dither_tile(simd, part, opacity, canvas),
                _ => self.blend_tile(simd, part, canvas),
            }
        }
    }

    /// A fading car is hundreds of dithers, so they have a loop to themselves.
    #[inline(always)]
    fn dither_tile<S: Simd>(&self, simd: S, part: QuadTile, opacity: f32, canvas: &mut Canvas) {
        let density = ((opacity * DITHER_PIXELS as f32 + 0.5) as u32).min(DITHER_PIXELS / 2);
        let inverse_depths = part.plane.in_tile(simd, part.tile);
        let paint = Words::splat(simd, self.colour.0 | OPAQUE);
        canvas.paint(
            simd,
            part.tile,
            part.rows,
            Stencil::all(simd, true),
            #[inline(always)]
            |row, behind| {
                let own_keys = depth_keys(inverse_depths(row));
                let old_keys = part.keys[row].load(simd);
                let thresholds = Words::block_splat(BAYER[row % 4].simd_into(simd));
                let is_shown = own_keys.simd_gt(old_keys)
                    & thresholds.simd_lt(density)
                    & mask(simd, part.coverage[row] as u16);
                // It writes its depth, so that it hides its own far side and other dithers behind it.
                part.keys[row].store(is_shown.select(own_keys, old_keys));
                is_shown.select(paint, behind)
            },
        );
    }

    #[inline(always)]
    fn blend_tile<S: Simd>(&self, simd: S, part: QuadTile, canvas: &mut Canvas) {
        let top = canvas.top;
        let inverse_depths = part.plane.in_tile(simd, part.tile);
        let paint = UnpackedColours::splat(simd, self.colour);
        canvas.paint(
            simd,
            part.tile,
            part.rows,
            Stencil::all(simd, true),
            #[inline(always)]
            |row, behind| {
                let own_keys = depth_keys(inverse_depths(row));
                let old_keys = part.keys[row].load(simd);
                let fragments = self.fragments(simd, part.tile, top + row, own_keys, old_keys);
                let is_shown = fragments.is_shown & mask(simd, part.coverage[row] as u16);
                let shares = truncate(fragments.opacity.max(0.0) * 256.0);
                is_shown.select(UnpackedColours::new(behind).mix(paint, shares), behind)
            },
        );
    }

    /// Depth-tests and shades one tile's part of row `y`.
    #[inline(always)]
    pub fn fragments<S: Simd>(
        &self,
        simd: S,
        tile: usize,
        y: usize,
        own_keys: Words<S>,
        old_keys: Words<S>,
    ) -> Fragments<S> {
        let is_nearer = own_keys.simd_gt(old_keys);
        let inverse_depth = own_keys.bitcast::<Floats<S>>();
        match self.blend {
            Blend::Shell { opacity } | Blend::Tint { opacity } => Fragments {
                is_shown: is_nearer,
                opacity: Floats::splat(simd, opacity),
            },
            Blend::Soft { opacity, hardness } => {
                // The edge is the circle u² + v² = 1.
                let [u2, v2] = self.squared_uv(simd, tile, y, inverse_depth);
                Fragments {
                    is_shown: is_nearer,
                    opacity: ((u2 + v2 - 1.0) * -hardness).min(1.0) * opacity,
                }
            }
            Blend::Puff { opacity } => {
                let [u2, v2] = self.squared_uv(simd, tile, y, inverse_depth);
                let inside = (-u2 - v2 + 1.0).max(0.0);
                let floor = along_row(simd, self.floor_inverse_depth, tile, y);
                let surface = old_keys.bitcast::<Floats<S>>().max(floor);
                let gap = (inverse_depth - surface)
                    * (1.0 / (PUFF_FADE_SHARE * self.polygon.max_inverse_depth));
                Fragments {
                    is_shown: is_nearer,
                    opacity: inside * inside * gap.min(1.0) * opacity,
                }
            }
            Blend::Shadow { opacity, hardness } => {
                // The edge is the superellipse u⁴ + v⁶ = 1.
                let [u2, v2] = self.squared_uv(simd, tile, y, inverse_depth);
                let floor = along_row(simd, self.floor_inverse_depth, tile, y);
                let surface = old_keys.bitcast::<Floats<S>>().max(floor);
                Fragments {
                    is_shown: surface.simd_lt(inverse_depth * SHADOW_NEAR_LIMIT)
                        & surface.simd_gt(inverse_depth * SHADOW_FAR_LIMIT),
                    opacity: ((u2 * u2 + v2 * v2 * v2 - 1.0) * -hardness).min(1.0) * opacity,
                }
            }
        }
    }

    #[inline(always)]
    fn squared_uv<S: Simd>(
        &self,
        simd: S,
        tile: usize,
        y: usize,
        inverse_depth: Floats<S>,
    ) -> [Floats<S>; 2] {
        let depth = inverse_depth.recip();
        let u = along_row(simd, self.uv_over_depth[0], tile, y) * depth;
        let v = along_row(simd, self.uv_over_depth[1], tile, y) * depth;
        [u * u, v * v]
    }
}
