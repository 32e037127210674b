//! Fills spans with the sky, by the direction of each pixel's ray.

use std::{
    f32::consts::{FRAC_PI_2, PI, TAU},
    ops::Range,
};

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::lens::Lens;
use crate::{
    render::lanes::{Block, Floats, LANES, blocks_over, counting, fetch, round_low_bits, truncate},
    world::texture::Texture,
};

/// The sky's place in its texture is exact at every 16th column, and runs straight between.
#[simd]
pub fn fill<S: Simd>(
    simd: S,
    sky: &Texture,
    lens: &Lens,
    y: f32,
    span: &Range<usize>,
    texels: &mut [Block],
    pixels: &mut [u32],
) {
    let out = blocks_over(pixels, span);
    let [width, height] = sky.size();
    let first_texel = (2 << sky.height_bits << sky.width_bits) + (1 << sky.width_bits);
    let mut columns = counting(simd) * LANES as f32 + span.start as i32 as f32;
    for blocks in texels[..out.len()].chunks_mut(LANES - 1) {
        let (turns, sines) = directions(simd, lens, columns, y);
        let (across, down) =
            (turns * width - 0.5, ((Floats::splat(simd, 1.0) - sines) * height).max(0.0).min(height - 1.0));
        // The short way round, where a step crosses the south.
        let turn = turns.slide::<1>(turns) - turns;
        let across_step = ((turn - turn.round_ties_even()) * (width / LANES as f32)).to_array();
        let down_step = ((down.slide::<1>(down) - down) * (1.0 / LANES as f32)).to_array();
        let (across, down) = (across.to_array(), down.to_array());
        for (knot, block) in (0..LANES).zip(blocks) {
            let column =
                round_low_bits(counting(simd) * across_step[knot] + across[knot]) & ((1 << sky.width_bits) - 1);
            let row = truncate(counting(simd) * down_step[knot] + down[knot]);
            ((row << (sky.width_bits + 1)) + column + first_texel).store_array(&mut block.0);
        }
        columns += (LANES * (LANES - 1)) as f32;
    }
    fetch(simd, &sky.texels, texels, out);
}

/// Each pixel's bearing in turns, and the sine of its elevation.
#[inline(always)]
fn directions<S: Simd>(simd: S, lens: &Lens, columns: Floats<S>, y: f32) -> (Floats<S>, Floats<S>) {
    let (step, left) = (lens.to_ray.x_axis, lens.to_ray.y_axis * y + lens.to_ray.z_axis);
    let (east, up, north) = (columns * step.x + left.x, columns * step.y + left.y, columns * -step.z - left.z);
    // A polynomial for the arctangent over one eighth of the circle, good to 0.0001 radians.
    let t = east.abs().min(north.abs()) / east.abs().max(north.abs()).max(1e-9);
    let square = t * t;
    let eighth = t * (((square * -0.038_986_5 + 0.146_264_5) * square - 0.321_175) * square + 0.999_213_8);
    let quarter = east.abs().simd_gt(north.abs()).select(Floats::splat(simd, FRAC_PI_2) - eighth, eighth);
    let half = north.simd_lt(0.0).select(Floats::splat(simd, PI) - quarter, quarter);
    (half.copysign(east) * (1.0 / TAU), up / (east * east + up * up + north * north).sqrt())
}
