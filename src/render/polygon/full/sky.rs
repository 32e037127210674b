//! Shades the sky from its panorama, with bilinear filtering.
//!
//! As in the classic picture, directions are worked out only down the sides of a tile. A gradient's colours are
//! interpolated between those, and a picture's coordinates are.

use std::hint::black_box;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{
    channels::{Channels, ONE, Weights},
    filtering::Taps,
    shader::{TileBuffers, TilePlace},
};
use crate::{
    render::{
        lanes::{Floats, LANES, LaneBlock, lane_indices, set_bits, truncate},
        polygon::{draw_list::Pass, sky::Directions},
    },
    world::texture::Texture,
};

/// The sky down one side of a tile, a row to a lane.
#[derive(Clone, Copy, Default)]
pub struct SkyColumn {
    /// The column's first pixel. One tile's right side is the next one's left, so it is kept.
    pixel: Option<[usize; 2]>,
    /// In texels.
    u: [f32; LANES],
    v: [f32; LANES],
    colours: LaneBlock,
}

/// Adds the sky's samples in a tile. `side` is the last column that was worked out.
#[simd]
pub fn shade<S: Simd>(
    simd: S,
    pass: &Pass,
    place: TilePlace,
    side: &mut SkyColumn,
    buffers: &mut TileBuffers,
) {
    let sky = &pass.world.textures[usize::from(pass.world.sky)];
    let pixel = [place.tile * LANES, place.top];
    if side.pixel != Some(pixel) {
        side.move_to(simd, pass, pixel, &mut buffers.taps[0]);
    }
    let left = *side;
    let next_pixel = [pixel[0] + LANES, place.top];
    side.move_to(simd, pass, next_pixel, &mut buffers.taps[0]);
    // This keeps them in memory. Reading rows from there is quicker than taking the vectors apart.
    let (left, right) = black_box((&left, &*side));

    let shares = lane_indices(simd) * (1.0 / LANES as f32);
    for row in set_bits(buffers.counts.row_bits) {
        let row = row % LANES;
        let colours = if pass.world.is_sky_smooth {
            let end = Channels::splat(simd, right.colours.0[row]);
            Channels::splat(simd, left.colours.0[row]).lerp(end, Weights::new(shares * ONE))
        } else {
            // Bearings jump by a whole turn at the south, so take the short way round.
            let width = sky.size()[0];
            let turn = (right.u[row] - left.u[row]) / width;
            let u = shares * ((turn - turn.round_ties_even()) * width) + left.u[row];
            let v = shares * (right.v[row] - left.v[row]) + left.v[row];
            sample(simd, sky, [u, v], &mut buffers.taps[0])
        };
        buffers.accumulate(simd, row, colours);
    }
}

impl SkyColumn {
    #[simd]
    fn move_to<S: Simd>(&mut self, simd: S, pass: &Pass, pixel: [usize; 2], taps: &mut Taps) {
        let sky = &pass.world.textures[usize::from(pass.world.sky)];
        let [width, height] = sky.size();
        let directions = Directions::down_column(simd, &pass.perspective, pixel[0], pixel[1]);
        let u = directions.bearing * width - 0.5;
        let v = (directions.texel_rows(height) - 0.5).max(0.0);
        self.pixel = Some(pixel);
        self.u = u.to_array();
        self.v = v.to_array();
        self.colours.store(sample(simd, sky, [u, v], taps).pack());
    }
}

/// From the full-size mip level, with texels' centres at whole numbers. The sky does not glow.
#[inline(always)]
fn sample<S: Simd>(simd: S, sky: &Texture, [u, v]: [Floats<S>; 2], taps: &mut Taps) -> Channels<S> {
    let width = 1 << sky.width_bits;
    let columns = truncate(u.floor()) & (width - 1) | width;
    let rows = truncate(v) + (1 << sky.height_bits);
    let weights = [(u - u.floor()) * ONE, (v - v.floor()) * ONE];
    let stride = 2 << sky.width_bits;
    let indices = rows << (sky.width_bits + 1) | columns;
    taps.aim(indices, weights, sky.texels.len() - stride);
    taps.fetch(&sky.texels, stride);
    Channels::unpack(taps.blend(simd).pack() & 0xff_ffff)
}
