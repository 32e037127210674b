//! Bilinear filtering of a ripmap. Where texels are several pixels wide, their edges are blended over only a few pixels,
//! so that a close view stays sharp.

use bevy::math::{Mat2, Vec2};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use crate::{
    content::image::Image,
    render::lanes::{
        Floats, LANES, UnpackedColours, Words, gather_clustered, lane_indices, overwrite,
        ripmap_coordinates, round_low_bits, truncate,
    },
    world::texture::Texture,
};

/// The filter blurs a little already, so it moves to a smaller mip level later than a plain lookup would.
const MIP_BIAS: f32 = 0.7;
/// One texel blends into the next over no more than this.
const MAX_BLEND_PIXELS: f32 = 2.0;

pub struct Filter {
    axes: [Axis; 2],
}

#[derive(Clone, Copy)]
struct Axis {
    mip_level: u32,
    /// At 1, the blend is linear from the middle of one texel to that of the next.
    sharpness: f32,
}

/// The two texels that 16 places lie between along one axis, and the weight of the second in 256ths.
struct Taps<S: Simd> {
    first: Words<S>,
    second: Words<S>,
    weights: Words<S>,
}

impl Filter {
    #[inline(always)]
    pub fn new(texture: &Texture, texels_per_pixel: [f32; 2]) -> Self {
        let levels = texture.mip_levels(texels_per_pixel.map(|texels| texels * MIP_BIAS));
        Self {
            axes: [0, 1].map(|axis| Axis {
                mip_level: levels[axis],
                sharpness: 1.0 / (texels_per_pixel[axis] * MAX_BLEND_PIXELS).clamp(1e-3, 1.0),
            }),
        }
    }

    /// The coordinates are in full-size texels, and wrap round.
    #[simd]
    pub fn sample<S: Simd>(&self, simd: S, texture: &Texture, place: [Floats<S>; 2]) -> Words<S> {
        let columns = self.axes[0].taps(place[0], texture.width_bits);
        let rows = self.axes[1].taps(place[1], texture.height_bits);
        let mut blended_rows = [rows.first, rows.second];
        for row in &mut blended_rows {
            let start = *row << (texture.width_bits + 1);
            let left = gather_clustered(simd, &texture.texels, start | columns.first);
            let right = gather_clustered(simd, &texture.texels, start | columns.second);
            *row = UnpackedColours::new(left).mix(UnpackedColours::new(right), columns.weights);
        }
        let [upper, lower] = blended_rows;
        UnpackedColours::new(upper).mix(UnpackedColours::new(lower), rows.weights)
    }
}

impl Axis {
    #[inline(always)]
    fn taps<S: Simd>(self, texels: Floats<S>, size_bits: u32) -> Taps<S> {
        let step = 1 << self.mip_level;
        let in_level = texels * (1.0 / step as f32) - 0.5;
        let whole = in_level.floor();
        let share = (in_level - whole - 0.5) * self.sharpness + 0.5;
        let first = round_low_bits(whole) << self.mip_level;
        Taps {
            first: ripmap_coordinates(first, size_bits, self.mip_level),
            second: ripmap_coordinates(first + step, size_bits, self.mip_level),
            weights: truncate(share.max(0.0).min(1.0) * 256.0),
        }
    }
}

/// Fills a picture with a texture. `to_repeats` takes its pixels to repeats of that texture.
#[simd]
pub fn fill_with_repeats<S: Simd>(
    simd: S,
    texture: &Texture,
    to_repeats: Mat2,
    picture: &mut Image,
) {
    let size = Vec2::from(texture.size());
    let per_column = to_repeats.x_axis * size;
    let per_row = to_repeats.y_axis * size;
    let filter = Filter::new(texture, per_column.abs().max(per_row.abs()).into());
    let width = picture.width;
    for (y, row) in picture.pixels.chunks_exact_mut(width).enumerate() {
        let start = per_row * (y as f32 + 0.5);
        let mut x = lane_indices(simd) + 0.5;
        overwrite(
            simd,
            row,
            #[inline(always)]
            |_| {
                let place = [x * per_column.x + start.x, x * per_column.y + start.y];
                x += LANES as f32;
                filter.sample(simd, texture, place)
            },
        );
    }
}
