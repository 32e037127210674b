//! The rows behind the walls: the sky's gradient, and the floor with the marks on it.

use std::ops::Range;

use bevy::math::{Vec2, Vec3Swizzles};
use fearless_simd::{i32x16, prelude::*};

use super::Eye;
use crate::{
    content::Colour,
    render::{
        brush::{brightened, columns, fill},
        lanes::{Block, Floats, Grade, LANES, Split, Words, counting, fetch, pick, truncate, update},
    },
    scene::city::PoolStyle,
    world::{
        backdrop::along,
        city::{
            cells::{CELLS_A_METRE, CHUNK, CHUNK_BITS},
            floor::LEVEL_STARTS,
        },
    },
};

impl Eye<'_> {
    pub fn sky(&self, row: f32) -> Colour {
        along(&self.view.town.environment.sky.colours, (self.horizon - row) / self.focal / 0.55)
    }

    /// Of the floor in a row below the horizon.
    pub fn depth_of(&self, y: usize) -> f32 {
        self.view.eye.y * self.focal / (y as f32 + 0.5 - self.horizon)
    }
}

/// A row crosses far fewer texels than it has pixels. Those are listed in `line`, lit once, and then spread out.
/// Only the `open` columns are painted.
#[inline(always)]
pub fn paint_row<S: Simd>(simd: S, eye: &Eye, y: usize, open: &Range<usize>, line: &mut Vec<u32>, row: &mut [u32]) {
    let depth = eye.depth_of(y);
    if !(0.0..eye.far).contains(&depth) {
        return fill(simd, row, [open.start as f32, open.end as f32], eye.sky(y as f32));
    }
    let step = eye.view.forward.perp() * (depth * CELLS_A_METRE / eye.focal);
    // A row covers far more floor in depth than a pixel does across. Half of that is a fair trade of blur and shimmer.
    let blurred = ((step.length() * 0.6 * depth / eye.view.eye.y) as u32).max(1).ilog2().min(CHUNK_BITS);
    // Sixteen pixels must cross no more than sixteen texels.
    let level = blurred.max(((step.abs().element_sum() / 0.45) as u32).max(1).ilog2()).min(24);
    let (signs, texel) = (step.signum(), (1 << level) as f32);
    // Mirrored so that the row runs up both axes, the texel at (i, j) from its first is number i + j along it.
    let start = (eye.view.eye.xz() + eye.ray(0.0) * depth) * CELLS_A_METRE / texel * signs;
    let (first, offset, step) = (start.floor().as_ivec2(), start - start.floor(), step.abs() / texel);

    let floor = &eye.view.town.fabric.floor;
    let (grade, mip) = (Grade::new(Colour::WHITE, eye.fog, eye.fog_at(depth)), level.min(CHUNK_BITS));
    let [least, count] = [open.start, open.end].map(|x| (step.element_sum() * x as f32) as usize);
    let blocks = least.saturating_sub(2) / LANES..(count + 2).div_ceil(LANES);
    line.resize(line.len().max(row.len() + 4 * LANES), 0);
    let mut numbers = counting(simd) + (blocks.start * LANES) as f32;
    for colours in &mut line.as_chunks_mut().0[blocks] {
        let i = ((numbers + (1.0 - offset.element_sum())) * (step.x / step.element_sum()) + offset.x).floor();
        let east = cell(i, first.x, signs.x, level, floor.span.x);
        let south = cell(numbers - i, first.y, signs.y, level, floor.span.y);
        let mut block = Block::default();
        (south.0 * floor.span.x as u32 + east.0).store_array(&mut block.0);
        fetch(simd, &floor.starts, &mut block);
        let within = ((south.1 >> mip) << (CHUNK_BITS - mip)) + (east.1 >> mip) + LEVEL_STARTS[mip as usize];
        (Words::load_array_ref(simd, &block.0) + within).store_array(&mut block.0);
        fetch(simd, &floor.texels[usize::from(!eye.textures)], &mut block);
        Split::new(Words::load_array_ref(simd, &block.0)).graded(simd, &grade).store_array(colours);
        numbers += LANES as f32;
    }
    let mut across = counting(simd) + open.start as f32;
    for x in open.clone().step_by(LANES) {
        let numbers = truncate(across * step.x + offset.x) + truncate(across * step.y + offset.y);
        let lowest = numbers[0];
        let window = Words::from_slice(simd, &line[lowest as usize..][..LANES]);

        update(
            simd,
            row,
            x,
            #[inline(always)]
            |_| pick(window, numbers - lowest),
        );
        across += LANES as f32;
    }
}

/// Along one axis: the place of each texel's chunk, with the border first and last, and its cell within that.
#[inline(always)]
fn cell<S: Simd>(texels: Floats<S>, first: i32, sign: f32, level: u32, span: i32) -> (Words<S>, Words<S>) {
    let cells = ((texels.to_int::<i32x16<S>>() + first) ^ -i32::from(sign < 0.0)) << level;
    (((cells >> CHUNK_BITS) + 1).max(0).min(span - 1).bitcast(), (cells & (CHUNK - 1)).bitcast())
}

/// `pixels` holds whole rows from `top`.
#[inline(always)]
pub fn paint_pools<S: Simd>(simd: S, eye: &Eye, top: usize, pixels: &mut [u32]) {
    let bottom = top + pixels.len() / eye.width;
    if bottom as f32 <= eye.horizon {
        return;
    }
    let depths = eye.depth_of(bottom - 1)..if top as f32 > eye.horizon { eye.depth_of(top) } else { eye.far };
    for pool in &eye.view.pools {
        let Vec2 { x: aside, y: depth } = eye.relative(pool.at);
        if depth + pool.radius < depths.start || depth - pool.radius > depths.end {
            continue;
        }
        for (y, row) in (top..).zip(pixels.chunks_exact_mut(eye.width)) {
            let (scale, deep) = (eye.focal / eye.depth_of(y), (eye.depth_of(y) - depth) / pool.radius);
            if scale <= 0.0 || deep.abs() >= 1.0 {
                continue;
            }
            let (middle, reach) = (eye.middle + aside * scale, pool.radius * scale);
            let (half, strength) =
                (reach * (1.0 - deep * deep).sqrt(), pool.strength * (256 - eye.fog_at(eye.depth_of(y))) as f32);
            for x in columns([middle - half, middle + half], row).step_by(LANES) {
                let across = (counting(simd) + (x as f32 + 0.5 - middle)) * (1.0 / reach);
                let inside = (-(across * across) + (1.0 - deep * deep)).max(0.0);
                update(
                    simd,
                    row,
                    x,
                    #[inline(always)]
                    |old| {
                        let (paint, shares) = match pool.style {
                            PoolStyle::Shade => (Split::splat(simd, Colour::hex(0x0c1028)), (inside * 2.2).min(1.0)),
                            PoolStyle::Light => (brightened(old), (inside * 1.4).min(1.0)),
                            PoolStyle::Ring(colour) => (
                                Split::splat(simd, colour),
                                (inside * 40.0).min(1.0) * (-inside * 12.0 + 3.2).max(0.18).min(1.0),
                            ),
                        };
                        Split::new(old).mix(paint, truncate(shares * strength))
                    },
                );
            }
        }
    }
}
