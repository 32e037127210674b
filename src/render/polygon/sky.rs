//! Paints the sky, by the direction of each pixel's ray.

use std::hint::black_box;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{
    canvas::{Canvas, Mark, ROWS},
    lens::Lens,
    shading::Texels,
};
use crate::{
    render::lanes::{
        Floats, LANES, Words, bearings, counting, fetch, fetch_often_nearby, round_low_bits,
        truncate,
    },
    world::{stage::Stage, texture::Texture},
};

/// A smooth sky takes one colour for 16 pixels if they cross no more than this many texels.
const FLAT_TEXELS: f32 = 2.2;

/// The sky's place in its texture is exact at the sides of each tile, and runs straight between.
#[simd]
pub fn paint<S: Simd>(
    simd: S,
    stage: &Stage,
    lens: &Lens,
    marks: &[Mark],
    texels: &mut Texels,
    canvas: &mut Canvas,
) {
    let sky = &stage.textures[usize::from(stage.sky)];
    let ([width, height], mut next) = (sky.size(), None);
    for mark in marks {
        let right = directions(simd, lens, (mark.tile + 1) * LANES, canvas.top);
        let left = match next.replace((mark.tile + 1, right)) {
            Some((tile, left)) if tile == mark.tile => left,
            _ => directions(simd, lens, mark.tile * LANES, canvas.top),
        };
        let (across, down) = (
            left[0] * width - 0.5,
            ((-left[1] + 1.0) * height).max(0.0).min(height - 1.0),
        );
        // The short way round, where a tile crosses the south.
        let turn = right[0] - left[0];
        let across_step = (turn - turn.round_ties_even()) * width;
        let down_step = ((-right[1] + 1.0) * height).max(0.0).min(height - 1.0) - down;
        let (place, stencil) = ((mark.tile, 0..ROWS), mark.stencil(simd));
        if stage.is_sky_smooth
            && across_step
                .abs()
                .max(down_step.abs())
                .simd_le(FLAT_TEXELS)
                .all_true()
        {
            let middles = &mut texels[0];
            index(sky, across + across_step * 0.5, down + down_step * 0.5)
                .store_array(&mut middles.0);
            fetch(simd, &sky.texels, middles);
            canvas.paint(
                simd,
                place,
                stencil,
                #[inline(always)]
                |row, _| Words::splat(simd, middles.0[row]),
            );
            continue;
        }
        let rows = [
            across.to_array(),
            down.to_array(),
            across_step.to_array(),
            down_step.to_array(),
        ];
        let ([across, down, across_step, down_step], t) =
            (black_box(&rows), counting(simd) * (1.0 / LANES as f32));
        for (row, block) in texels.iter_mut().enumerate() {
            index(
                sky,
                t * across_step[row] + across[row],
                t * down_step[row] + down[row],
            )
            .store_array(&mut block.0);
        }
        for block in &mut texels[mark.rows()] {
            fetch_often_nearby(simd, &sky.texels, block);
        }
        canvas.paint(
            simd,
            place,
            stencil,
            #[inline(always)]
            |row, _| Words::load_array_ref(simd, &texels[row].0),
        );
    }
}

#[inline(always)]
fn index<S: Simd>(sky: &Texture, across: Floats<S>, down: Floats<S>) -> Words<S> {
    let first = (2 << sky.height_bits << sky.width_bits) + (1 << sky.width_bits);
    (truncate(down) << (sky.width_bits + 1))
        + (round_low_bits(across) & ((1 << sky.width_bits) - 1))
        + first
}

/// For 16 pixels down a column: each one's bearing in turns, and the sine of its elevation.
#[inline(always)]
fn directions<S: Simd>(simd: S, lens: &Lens, x: usize, top: usize) -> [Floats<S>; 2] {
    let (step, first) = (
        lens.to_ray.y_axis,
        lens.to_ray.x_axis * x as i32 as f32 + lens.to_ray.z_axis,
    );
    let rows = counting(simd) + top as i32 as f32;
    let (east, up, north) = (
        rows * step.x + first.x,
        rows * step.y + first.y,
        rows * -step.z - first.z,
    );
    [
        bearings(east, north),
        up / (east * east + up * up + north * north).sqrt(),
    ]
}
