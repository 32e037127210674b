//! Fills spans with the sky, by the direction of each pixel's ray.

use std::{
    f32::consts::{FRAC_PI_2, PI, TAU},
    ops::Range,
};

use fearless_simd::prelude::*;

use super::lens::Lens;
use crate::{
    render::lanes::{Floats, LANES, counting, fetch, round_low_bits, store, truncate},
    world::texture::Texture,
};

/// The sky's place in its texture is exact at every 16th column, and runs straight between.
#[inline(always)]
pub fn fill<S: Simd>(simd: S, sky: &Texture, lens: &Lens, y: f32, span: Range<usize>, pixels: &mut [u32]) {
    let [width, height] = sky.size();
    let first_texel = (2 << sky.height_bits << sky.width_bits) + (1 << sky.width_bits);
    for first in span.clone().step_by(LANES * (LANES - 1)) {
        let (turns, sines) = directions(simd, lens, counting(simd) * LANES as f32 + first as f32, y);
        let (across, down) = (turns * width - 0.5, (Floats::splat(simd, 1.0) - sines) * height);
        // The short way round, where a step crosses the south.
        let turn = turns.slide::<1>(turns) - turns;
        let across_step = ((turn - turn.round_ties_even()) * (width / LANES as f32)).to_array();
        let down_step = ((down.slide::<1>(down) - down) * (1.0 / LANES as f32)).to_array();
        let (across, down) = (across.to_array(), down.to_array());
        for (knot, x) in (0..LANES - 1).zip((first..span.end).step_by(LANES)) {
            let column =
                round_low_bits(counting(simd) * across_step[knot] + across[knot]) & ((1 << sky.width_bits) - 1);
            let row = truncate((counting(simd) * down_step[knot] + down[knot]).max(0.0).min(height - 1.0));
            store(fetch(simd, &sky.texels, (row << (sky.width_bits + 1)) + column + first_texel), pixels, x);
        }
    }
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
