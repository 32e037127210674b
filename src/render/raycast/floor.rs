//! The rows behind the walls: the sky's gradient, and the floor with the marks on it.

use bevy::math::{Vec2, Vec3Swizzles};
use fearless_simd::{i32x16, prelude::*};

use super::Eye;
use crate::{
    content::Colour,
    render::{
        brush::{brightened, columns, fill},
        lanes::{Block, Floats, Grade, LANES, Split, Words, counting, fetch, round_low_bits, truncate, update},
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
    fn depth_of(&self, y: usize) -> f32 {
        self.view.eye.y * self.focal / (y as f32 + 0.5 - self.horizon)
    }
}

#[inline(always)]
pub fn paint_row<S: Simd>(simd: S, eye: &Eye, y: usize, texels: &mut Vec<Block>, row: &mut [u32]) {
    let depth = eye.depth_of(y);
    if !(0.0..eye.far).contains(&depth) {
        return fill(simd, row, [0.0, f32::MAX], eye.sky(y as f32));
    }
    let floor = &eye.view.town.fabric.floor;
    let start = (eye.view.eye.xz() + eye.ray(0.0) * depth) * CELLS_A_METRE;
    let step = eye.view.forward.perp() * (depth * CELLS_A_METRE / eye.focal);
    // A row covers far more floor in depth than a pixel does across. Half of that is a fair trade of blur and shimmer.
    let level = ((step.length() * (0.6 * depth / eye.view.eye.y).max(1.4)) as u32).max(1).ilog2().min(CHUNK_BITS);
    let blocks = row.len().div_ceil(LANES);
    texels.resize(texels.len().max(2 * blocks), Block::default());
    let (places, within) = texels.split_at_mut(blocks);
    let mut across = counting(simd);
    for (place, within) in places.iter_mut().zip(&mut *within) {
        let (east, south) =
            (cell(across * step.x + start.x, floor.span.x), cell(across * step.y + start.y, floor.span.y));
        (south.0 * floor.span.x as u32 + east.0).store_array(&mut place.0);
        (((south.1 >> level) << (CHUNK_BITS - level)) + (east.1 >> level) + LEVEL_STARTS[level as usize])
            .store_array(&mut within.0);
        across += LANES as f32;
    }
    for place in &mut *places {
        // A straight line that starts and ends in one chunk stays in it.
        if place.0[0] == place.0[LANES - 1] {
            Words::splat(simd, floor.starts[place.0[0] as usize]).store_array(&mut place.0);
        } else {
            fetch(simd, &floor.starts, place);
        }
    }
    for (place, within) in places.iter_mut().zip(&*within) {
        (Words::load_array_ref(simd, &place.0) + Words::load_array_ref(simd, &within.0)).store_array(&mut place.0);
    }
    for block in &mut *places {
        fetch(simd, &floor.texels[usize::from(!eye.textures)], block);
    }
    let grade = Grade::new(Colour::WHITE, eye.fog, eye.fog_at(depth));
    for (index, block) in places.iter().enumerate() {
        update(
            simd,
            row,
            index * LANES,
            #[inline(always)]
            |_| Split::new(Words::load_array_ref(simd, &block.0)).graded(simd, &grade),
        );
    }
}

/// Along one axis: the place of each cell's chunk, with the border first and last, and the cell within it.
#[inline(always)]
fn cell<S: Simd>(cells: Floats<S>, span: i32) -> (Words<S>, Words<S>) {
    const OFFSET: i32 = 1 << 20;
    let whole = (round_low_bits(cells + (OFFSET as f32 - 0.5)) & 0x3f_ffff).bitcast::<i32x16<S>>();
    (
        ((whole >> CHUNK_BITS) + (1 - (OFFSET >> CHUNK_BITS))).max(0).min(span - 1).bitcast(),
        (whole & (CHUNK - 1)).bitcast(),
    )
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
