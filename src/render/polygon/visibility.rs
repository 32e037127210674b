//! Settles which surface owns each pixel of a band.
//!
//! A pixel's key holds its nearness above its surface's number, so the greatest key wins.

use std::hint::black_box;

use fearless_simd::{mask32x16, prelude::*};

use super::{
    lens::{Bounds, Lens},
    outline::Outline,
    surface::Surface,
};
use crate::{
    render::{
        lanes::{Block, Floats, LANES, Words, bits, counting, truncate},
        probe::{self, Record},
    },
    scene::overlay::Overlay,
    world::mesh::Layer,
};

pub const ROWS: usize = LANES;

const NUMBER_BITS: u32 = 15;
pub const NUMBER_MASK: u32 = (1 << NUMBER_BITS) - 1;
/// The numbers of the floor or sky, and of the floor in shadow.
pub const BACKGROUND: u32 = 0;
pub const SHADOW: u32 = 1;
const FIRST_NUMBER: u32 = 2;

/// Nearness times this has its exponent in four bits, from a depth of 4 km to one of 13 cm.
pub const NEARNESS_SCALE: f32 = 8192.0;
pub const SCALED_RANGE: [f32; 2] = [2.002, 65_000.0];
/// The scaled nearness of shadows and patches, which is less than anything else has.
const ON_FLOOR: [f32; 2] = [2.001, 2.0];

#[derive(Default)]
pub struct Band {
    pub top: usize,
    pub rows: usize,
    pub width: usize,
    /// Blocks to a row.
    stride: usize,
    keys: Vec<Block>,
    /// For each column of blocks, its least key when that was last looked at. Keys only grow.
    farthest: Vec<u32>,
    surfaces: Vec<Surface>,
    /// For a probe, the chunk of each surface.
    chunks: Vec<usize>,
}

/// The nearness part of keys, from scaled nearness.
#[inline(always)]
pub fn depth_keys<S: Simd>(scaled: Floats<S>) -> Words<S> {
    (scaled.bitcast::<Words<S>>() << 5) & !NUMBER_MASK
}

/// The least and greatest scaled nearness that something in this layer can have.
#[inline(always)]
pub fn scaled_range(nearness: [f32; 2], layer: Layer) -> [f32; 2] {
    match layer {
        Layer::Shadow => [ON_FLOOR[0]; 2],
        Layer::Patch => [ON_FLOOR[1]; 2],
        _ => nearness.map(|nearness| (nearness * NEARNESS_SCALE).clamp(SCALED_RANGE[0], SCALED_RANGE[1])),
    }
}

/// The lanes of one block that a span covers.
pub struct Cover<S: Simd> {
    pub row: usize,
    /// The block's first column.
    pub x: usize,
    pub columns: Floats<S>,
    pub lanes: mask32x16<S>,
    /// The polygon's nearness, scaled.
    pub scaled: Floats<S>,
}

impl Band {
    #[inline(always)]
    pub fn reset<S: Simd>(&mut self, simd: S, width: usize, top: usize, rows: usize) {
        (self.top, self.rows, self.width, self.stride) = (top, rows, width, width.div_ceil(LANES));
        self.keys.resize(self.stride * rows, Block::default());
        for block in &mut self.keys {
            Words::splat(simd, BACKGROUND).store_array(&mut block.0);
        }
        self.farthest.clear();
        self.farthest.resize(self.stride, 0);
        self.surfaces.clear();
        self.chunks.clear();
    }

    pub fn row(&self, row: usize) -> &[Block] {
        &self.keys[row * self.stride..][..self.stride]
    }

    pub fn surface(&self, number: u32) -> &Surface {
        &self.surfaces[(number - FIRST_NUMBER) as usize]
    }

    /// This band's own rows, of those from `first` to `last` in the frame.
    #[inline(always)]
    pub fn rows_of(&self, [first, last]: [u16; 2]) -> std::ops::Range<usize> {
        usize::from(first).saturating_sub(self.top)..(usize::from(last) + 1).saturating_sub(self.top).min(self.rows)
    }

    /// Whether anything within these bounds could win a pixel.
    #[inline(always)]
    pub fn can_see<S: Simd>(&mut self, simd: S, bounds: &Bounds, layer: Layer) -> bool {
        let rows = self.rows_of(bounds.rows);
        if rows.is_empty() {
            return false;
        }
        let nearest = scaled_range([1.0 / bounds.nearest; 2], layer)[0];
        let best = depth_keys(Floats::splat(simd, nearest))[0] | NUMBER_MASK;
        let [first, last] = bounds.columns.map(|column| usize::from(column) / LANES);
        for column in first..last + 1 {
            if self.farthest[column] > best {
                continue;
            }
            let (mut of_all, mut of_these) = (Words::splat(simd, u32::MAX), Words::splat(simd, u32::MAX));
            for row in 0..self.rows {
                let keys = Words::load_array_ref(simd, &self.keys[row * self.stride + column].0);
                of_all = of_all.min(keys);
                of_these = of_these.min(keys | u32::from(rows.contains(&row)).wrapping_sub(1));
            }
            if of_these.simd_le(best).any_true() {
                return true;
            }
            self.farthest[column] = of_all.reduce_min();
        }
        false
    }

    /// Visits the keys of each block that a polygon touches.
    #[inline(always)]
    pub fn for_each_block<S: Simd>(
        &mut self,
        simd: S,
        outline: &Outline,
        layer: Layer,
        mut visit: impl FnMut(&mut Block, Cover<S>),
    ) {
        let [left, right] = outline.spans(simd, self.top);
        let [least, most] = scaled_range(outline.nearness_range, layer);
        let plane = outline.nearness * NEARNESS_SCALE;
        let at_left = (counting(simd) + self.top as i32 as f32) * plane.y + plane.z;
        // A narrow polygon visits the same blocks in every row, which the processor learns to expect.
        let [first, last] = outline.columns.map(f32::from);
        let (from, to) = if last - first < LANES as f32 {
            (Floats::splat(simd, first), Floats::splat(simd, last))
        } else {
            (left, right)
        };
        let firsts = (from.min(last) * (1.0 / LANES as f32)).floor();
        let ends = (to.max(-1.0) * (1.0 / LANES as f32) + 1.0).max(firsts);
        let rows = [left.to_array(), right.to_array(), at_left.to_array(), (firsts * LANES as f32).to_array()];
        let blocks = [truncate(firsts).to_array(), truncate(ends).to_array()];
        // Rows read these from memory, which is quicker than taking the vectors apart.
        let ([left, right, at_left, first_columns], [firsts, ends]) = black_box((&rows, &blocks));
        for row in self.rows_of(outline.rows).map(|row| row % ROWS) {
            let (first, end) = (firsts[row] as usize, ends[row] as usize);
            let mut columns = counting(simd) + first_columns[row];
            for (index, block) in self.keys[row * self.stride + first..row * self.stride + end].iter_mut().enumerate() {
                let lanes = columns.simd_ge(left[row]) & columns.simd_le(right[row]);
                let scaled = (columns * plane.x + at_left[row]).max(least).min(most);
                visit(block, Cover { row, x: (first + index) * LANES, columns, lanes, scaled });
                columns += LANES as f32;
            }
        }
    }

    #[inline(always)]
    pub fn add<S: Simd>(&mut self, simd: S, outline: &Outline, surface: &Surface, layer: Layer) {
        // Shadows share a number, so that their spans run together.
        let number = if layer == Layer::Shadow { SHADOW } else { self.surfaces.len() as u32 + FIRST_NUMBER };
        // A hidden polygon is worth finding if it is wide, or once numbers run short.
        let is_suspect = outline.columns[1] - outline.columns[0] > 160 || number > NUMBER_MASK / 4;
        let bounds =
            || Bounds { columns: outline.columns, rows: outline.rows, nearest: 1.0 / outline.nearness_range[1] };
        if number > NUMBER_MASK || (is_suspect && !self.can_see(simd, &bounds(), layer)) {
            return;
        }
        let top = self.top;
        self.for_each_block(
            simd,
            outline,
            layer,
            #[inline(always)]
            |block, cover| {
                let old = Words::load_array_ref(simd, &block.0);
                probe::with(simd, |record| record.wrote_lanes(cover.x, top + cover.row, bits(cover.lanes)));
                cover.lanes.select(old.max(depth_keys(cover.scaled) | number), old).store_array(&mut block.0);
            },
        );
        if number != SHADOW {
            self.surfaces.push(*surface);
        }
    }

    /// Says which chunk the newest surface is from.
    pub fn own_by(&mut self, chunk: usize) {
        self.chunks.resize(self.surfaces.len(), chunk);
    }

    /// Tells a probe what has won each pixel.
    pub fn report(&self, record: &mut Record, lens: &Lens) {
        let floor = lens.along(bevy::math::Vec3::NEG_Y / lens.eye.y.max(0.01));
        for (row, y) in (0..self.rows).zip(self.top..) {
            let key = |x: usize| self.row(row)[x / LANES].0[x % LANES];
            let surface = |x: usize| (key(x) & NUMBER_MASK).checked_sub(FIRST_NUMBER).map(|number| number as usize);
            let nearness = |x: usize| {
                let solid = surface(x)
                    .map_or(0.0, |_| f32::from_bits((key(x) & !NUMBER_MASK) >> 5 | 0x4000_0000) / NEARNESS_SCALE);
                solid.max(floor.x * x as f32 + floor.y * y as f32 + floor.z)
            };
            record.note_row(Overlay::Depth, y, |x| if nearness(x) > 0.0 { 1.0 / nearness(x) } else { f32::NAN });
            record.note_row(Overlay::Chunks, y, |x| surface(x).map_or(f32::NAN, |number| self.chunks[number] as f32));
            // A face has another number in each band, so it is known by its plane or its colour.
            record.note_row(Overlay::Wireframe, y, |x| {
                surface(x).map_or(f32::NAN, |number| self.surfaces[number].signature())
            });
        }
    }

    /// Sets a bit for each column of a row at which another surface starts, the first apart.
    #[inline(always)]
    pub fn find_edges<S: Simd>(&self, simd: S, row: usize, edges: &mut [u16]) {
        let mut before = Words::splat(simd, self.row(row)[0].0[0]);
        for (block, edges) in self.row(row).iter().zip(edges) {
            let keys = Words::load_array_ref(simd, &block.0);
            *edges = ((keys ^ before.slide::<15>(keys)) & NUMBER_MASK).simd_ne(0).to_bitmask() as u16;
            before = keys;
        }
    }
}
