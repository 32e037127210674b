//! Finds each tile's footprint on a textured surface: which texels it shows, and how much its fog varies.
//!
//! Over a plane, the depth and the texture coordinates are greatest and least at a tile's corners, so only those four
//! pixels are evaluated. Sixteen neighbouring tiles are done at a time, one to a lane.

use fearless_simd::{i32x16, prelude::*};

use super::{
    canvas::ROWS,
    perspective::ScreenPlane,
    shading::{FOG_TOLERANCE, FULL_FOG, TextureMapping},
};
use crate::render::lanes::{Floats, LANES, lane_indices, truncate};

/// A footprint is grown by this much, to allow for rounding.
const MARGIN_TEXELS: f32 = 0.02;
/// Stands for the fog of a tile where it is not uniform, and for the size of a footprint that is too large to use.
const OUT_OF_RANGE: f32 = 1e3;
/// Beyond this, a coordinate is too imprecise for its footprint to be trusted.
const MAX_COORDINATE: f32 = 1e6;

pub struct TileFootprint {
    /// In 256ths, if it is about the same all over the tile.
    pub uniform_fog: Option<u32>,
    /// The rectangle of texels that holds all that the tile shows. It is huge unless the texture is magnified there.
    pub left: i32,
    pub top: i32,
    pub width: u32,
    pub height: u32,
}

/// The footprints of sixteen tiles in a row.
#[derive(Default)]
pub struct FootprintPacket {
    first_tile: usize,
    fogs: [u32; LANES],
    /// Across and down.
    first_texels: [[i32; LANES]; 2],
    sizes: [[u32; LANES]; 2],
}

impl FootprintPacket {
    /// `top` is the band's first row.
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, mapping: &TextureMapping, first_tile: usize, top: usize) -> Self {
        let out_of_range = Floats::splat(simd, OUT_OF_RANGE);
        let lefts = (lane_indices(simd) + first_tile as i32 as f32) * LANES as f32;
        let inverse_depths = at_corners(mapping.inverse_depth, lefts, top);
        let depths = [
            inverse_depths[0].recip(),
            inverse_depths[1].recip(),
            inverse_depths[2].recip(),
            inverse_depths[3].recip(),
        ];
        // A tile that takes in the plane's horizon has no bounded footprint.
        let is_bounded = least(inverse_depths).simd_gt(0.0);

        let near_fog = (least(depths) * mapping.fog_per_metre).min(FULL_FOG);
        let far_fog = (greatest(depths) * mapping.fog_per_metre).min(FULL_FOG);
        let is_uniform = is_bounded & (far_fog - near_fog).simd_le(FOG_TOLERANCE);
        let fogs = is_uniform.select((near_fog + far_fog) * 0.5, out_of_range);
        let mut packet = Self {
            first_tile,
            fogs: truncate(fogs).to_array(),
            ..Self::default()
        };

        for axis in 0..2 {
            let [a, b, c, d] = at_corners(mapping.uv_over_depth[axis], lefts, top);
            let texels = [a * depths[0], b * depths[1], c * depths[2], d * depths[3]];
            let first = (least(texels) - MARGIN_TEXELS).round_ties_even();
            let size = (greatest(texels) + MARGIN_TEXELS).round_ties_even() - first + 1.0;
            let is_magnified =
                is_bounded & size.simd_le(LANES as f32) & first.abs().simd_lt(MAX_COORDINATE);
            packet.sizes[axis] = truncate(is_magnified.select(size, out_of_range)).to_array();
            packet.first_texels[axis] = first.to_int::<i32x16<S>>().to_array();
        }
        packet
    }

    /// `None` for a tile that is past the packet's last.
    #[inline(always)]
    pub fn get(&self, tile: usize) -> Option<TileFootprint> {
        let lane = tile - self.first_tile;
        if lane >= LANES {
            return None;
        }
        let fog = self.fogs[lane];
        Some(TileFootprint {
            uniform_fog: if fog <= FULL_FOG as u32 {
                Some(fog)
            } else {
                None
            },
            left: self.first_texels[0][lane],
            top: self.first_texels[1][lane],
            width: self.sizes[0][lane],
            height: self.sizes[1][lane],
        })
    }
}

/// A plane's values at the four corner pixels of each tile.
#[inline(always)]
fn at_corners<S: Simd>(plane: ScreenPlane, lefts: Floats<S>, top: usize) -> [Floats<S>; 4] {
    let top_left = lefts * plane.x + (plane.y * top as i32 as f32 + plane.z);
    let top_right = top_left + plane.x * (LANES - 1) as f32;
    let down = plane.y * (ROWS - 1) as f32;
    [top_left, top_right, top_left + down, top_right + down]
}

#[inline(always)]
fn least<S: Simd>([a, b, c, d]: [Floats<S>; 4]) -> Floats<S> {
    a.min(b).min(c.min(d))
}

#[inline(always)]
fn greatest<S: Simd>([a, b, c, d]: [Floats<S>; 4]) -> Floats<S> {
    a.max(b).max(c.max(d))
}
