//! Plans spans of sky, by the direction of each pixel's ray.

use std::{
    f32::consts::{FRAC_PI_2, PI, TAU},
    ops::Range,
};

use fearless_simd::prelude::*;

use super::{lens::Lens, plan::Plan};
use crate::{
    content::Colour,
    render::lanes::{Floats, Grade, LANES, Words, counting, round_low_bits, truncate},
    world::{stage::Stage, texture::Texture},
};

/// A smooth sky takes one colour for 16 pixels if they cross no more than this many texels.
const FLAT_TEXELS: f32 = 2.2;

/// The sky's place in its texture is exact at every 16th column, and runs straight between.
#[inline(always)]
pub fn plan<S: Simd>(simd: S, stage: &Stage, lens: &Lens, y: f32, span: &Range<usize>, plan: &mut Plan) {
    let sky = &stage.textures[usize::from(stage.sky)];
    let [width, height] = sky.size();
    let mut x = span.start;
    while x < span.end {
        let knots = counting(simd) * LANES as f32 + (x / LANES * LANES) as i32 as f32;
        let (turns, sines) = directions(simd, lens, knots, y);
        let (across, down) =
            (turns * width - 0.5, ((Floats::splat(simd, 1.0) - sines) * height).max(0.0).min(height - 1.0));
        // The short way round, where a step crosses the south.
        let turn = turns.slide::<1>(turns) - turns;
        let (across_step, down_step) = ((turn - turn.round_ties_even()) * width, down.slide::<1>(down) - down);
        let flat = across_step
            .abs()
            .max(down_step.abs())
            .simd_le(if stage.is_sky_smooth { FLAT_TEXELS } else { 0.0 })
            .to_bitmask();
        let middles = index(sky, across + across_step * 0.5, down + down_step * 0.5).to_array();
        let [across, down, across_step, down_step] =
            [across.to_array(), down.to_array(), across_step.to_array(), down_step.to_array()];
        for knot in 0..(span.end.div_ceil(LANES) - x / LANES).min(LANES - 1) {
            if flat >> knot & 1 != 0 {
                plan.solid(x, Grade::solid(Colour(sky.texels[middles[knot] as usize])));
            } else {
                let t = ((counting(simd) + (x % LANES) as i32 as f32) * (1.0 / LANES as f32)).min(1.0);
                plan.textured(
                    x,
                    Grade::NONE,
                    stage.sky,
                    index(sky, t * across_step[knot] + across[knot], t * down_step[knot] + down[knot]),
                );
            }
            x = (x / LANES + 1) * LANES;
        }
    }
}

#[inline(always)]
fn index<S: Simd>(sky: &Texture, across: Floats<S>, down: Floats<S>) -> Words<S> {
    let first = (2 << sky.height_bits << sky.width_bits) + (1 << sky.width_bits);
    (truncate(down) << (sky.width_bits + 1)) + (round_low_bits(across) & ((1 << sky.width_bits) - 1)) + first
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
