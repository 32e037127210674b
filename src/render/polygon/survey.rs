//! How a textured surface lies over sixteen tiles, one to a lane. All that is asked is most or least at a corner.

use bevy::math::Vec3;
use fearless_simd::{i32x16, prelude::*};

use super::{canvas::ROWS, surface::Textured};
use crate::render::lanes::{Floats, LANES, counting, truncate};

/// What has less than this many 256ths between its least fog and its most has the same fog all over.
pub const FOG_STEP: f32 = 4.0;
/// In texels. It allows for rounding.
const MARGIN: f32 = 0.02;

#[derive(Default)]
pub struct Survey {
    first: usize,
    fogs: [u32; LANES],
    corners: [[i32; LANES]; 2],
    sizes: [[u32; LANES]; 2],
}

/// What it found in one tile.
pub struct Lie {
    /// In 256ths, if it is the same all over.
    pub fog: Option<u32>,
    /// The texels that the tile lies within, if they are magnified; or else the size is very large.
    pub corner: [i32; 2],
    pub size: [u32; 2],
}

impl Survey {
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, surface: &Textured, first: usize, top: usize) -> Self {
        let lefts = (counting(simd) + first as i32 as f32) * LANES as f32;
        let nearness = at_corners(surface.nearness, lefts, top);
        let depths = [
            nearness[0].recip(),
            nearness[1].recip(),
            nearness[2].recip(),
            nearness[3].recip(),
        ];
        let ([farthest, _], [near, far]) = (extremes(nearness), extremes(depths));
        let is_ahead = farthest.simd_gt(0.0);
        let [near, far] = [
            (near * surface.fog_rate).min(256.0),
            (far * surface.fog_rate).min(256.0),
        ];
        let fogs = (is_ahead & (far - near).simd_le(FOG_STEP))
            .select((near + far) * 0.5, Floats::splat(simd, 1e3));
        let mut survey = Self {
            first,
            fogs: truncate(fogs).to_array(),
            ..Self::default()
        };
        for axis in 0..2 {
            let [a, b, c, d] = at_corners(surface.uv[axis], lefts, top);
            let [least, most] =
                extremes([a * depths[0], b * depths[1], c * depths[2], d * depths[3]]);
            let corner = (least - MARGIN).round_ties_even();
            let size = (most + MARGIN).round_ties_even() - corner + 1.0;
            let is_magnified = is_ahead & size.simd_le(LANES as f32) & corner.abs().simd_lt(1e6);
            survey.sizes[axis] =
                truncate(is_magnified.select(size, Floats::splat(simd, 1e3))).to_array();
            survey.corners[axis] = corner.to_int::<i32x16<S>>().to_array();
        }
        survey
    }

    #[inline(always)]
    pub fn of(&self, tile: usize) -> Option<Lie> {
        let lane = Some(tile - self.first).filter(|&lane| lane < LANES)?;
        Some(Lie {
            fog: Some(self.fogs[lane]).filter(|&share| share <= 256),
            corner: [self.corners[0][lane], self.corners[1][lane]],
            size: [self.sizes[0][lane], self.sizes[1][lane]],
        })
    }
}

/// A function of a pixel (x, y, 1).
#[inline(always)]
fn at_corners<S: Simd>(plane: Vec3, lefts: Floats<S>, top: usize) -> [Floats<S>; 4] {
    let first = lefts * plane.x + (plane.y * top as i32 as f32 + plane.z);
    let (last, down) = (
        first + plane.x * (LANES - 1) as f32,
        plane.y * (ROWS - 1) as f32,
    );
    [first, last, first + down, last + down]
}

#[inline(always)]
fn extremes<S: Simd>([a, b, c, d]: [Floats<S>; 4]) -> [Floats<S>; 2] {
    [a.min(b).min(c.min(d)), a.max(b).max(c.max(d))]
}
