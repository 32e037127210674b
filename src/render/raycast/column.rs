//! One column of the picture, painted from near to far. What is there already is never covered.

use std::ops::Range;

use fearless_simd::{mask32x16, prelude::*};

use crate::{
    content::Colour,
    render::lanes::{Block, Floats, Grade, LANES, Split, Words, counting, fetch, round_low_bits},
};

pub struct Column<'a> {
    pub x: usize,
    blocks: &'a mut [Block],
    texels: &'a mut [Block],
    /// The rows that may still be open, and one run within them that is known to be covered.
    pub open: Range<i32>,
    island: Range<i32>,
    /// The blocks that have been painted in.
    pub touched: Range<usize>,
}

/// A column of a wall's texture.
pub struct Streak<'a> {
    /// A power of two of them.
    pub texels: &'a [u32],
    /// The texel at row 0, and the change for each row.
    pub line: [f32; 2],
    /// For texels that take the light, and for those that shine.
    pub grades: [Grade; 2],
    pub has_holes: bool,
}

impl<'a> Column<'a> {
    pub fn new(blocks: &'a mut [Block], texels: &'a mut [Block], height: usize, x: usize) -> Self {
        Self { x, touched: blocks.len()..0, blocks, texels, open: 0..height as i32, island: 0..0 }
    }

    /// The rows whose middles lie between two heights, less those known to be covered.
    #[inline(always)]
    pub fn uncovered(&self, top: f32, bottom: f32) -> Range<i32> {
        let (top, bottom) = (((top + 0.5) as i32).max(self.open.start), ((bottom + 0.5) as i32).min(self.open.end));
        let start = if self.island.contains(&top) { self.island.end } else { top };
        start..if self.island.contains(&bottom.saturating_sub(1)) { self.island.start } else { bottom }
    }

    #[inline(always)]
    fn cover(&mut self, rows: Range<i32>) {
        let joins = rows.start <= self.island.end && rows.end >= self.island.start;
        let rows = if joins { rows.start.min(self.island.start)..rows.end.max(self.island.end) } else { rows };
        if rows.end >= self.open.end {
            self.open.end = self.open.end.min(rows.start);
        } else if rows.start <= self.open.start {
            self.open.start = self.open.start.max(rows.end);
        } else if joins || rows.len() > self.island.len() / 4 {
            self.island = rows;
        }
    }

    #[inline(always)]
    fn reach(&mut self, rows: &Range<i32>) -> Range<usize> {
        let blocks = rows.start as usize / LANES..(rows.end as usize).div_ceil(LANES);
        self.touched = self.touched.start.min(blocks.start)..self.touched.end.max(blocks.end);
        blocks
    }

    /// `rows` comes from [`Self::uncovered`], and is not empty. A ghost takes only every other pixel.
    #[inline(always)]
    pub fn fill<S: Simd>(&mut self, simd: S, rows: Range<i32>, colour: Colour, grade: &Grade, is_ghost: bool) {
        let (paint, blocks) = (Split::splat(simd, colour).graded(simd, grade), self.reach(&rows));
        let checker = mask32x16::from_bitmask(simd, if is_ghost { 0x5555 << (self.x & 1) } else { 0xffff });
        for index in blocks {
            lay(simd, &mut self.blocks[index], index, &rows, checker, paint);
        }
        if !is_ghost {
            self.cover(rows);
        }
    }

    #[inline(always)]
    pub fn texture<S: Simd>(&mut self, simd: S, rows: Range<i32>, streak: &Streak) {
        let blocks = self.reach(&rows);
        let texels = &mut self.texels[blocks.clone()];
        let mut heights: Floats<S> = counting(simd) + (blocks.start * LANES) as i32 as f32;
        for block in &mut *texels {
            (round_low_bits(heights * streak.line[1] + streak.line[0]) & (streak.texels.len() as u32 - 1))
                .store_array(&mut block.0);
            heights += LANES as f32;
        }
        for block in &mut *texels {
            fetch(simd, streak.texels, block);
        }
        for (index, block) in blocks.zip(&*texels) {
            let texels = Words::load_array_ref(simd, &block.0);
            let (colours, top_bytes) = (Split::new(texels), texels >> 24);
            let mut lit = colours.graded(simd, &streak.grades[0]);
            if !streak.has_holes {
                lit = Split::new(lit).mix(Split::new(colours.graded(simd, &streak.grades[1])), top_bytes);
            }
            lay(
                simd,
                &mut self.blocks[index],
                index,
                &rows,
                top_bytes.simd_ge(if streak.has_holes { 96 } else { 0 }),
                lit,
            );
        }
        if !streak.has_holes {
            self.cover(rows);
        }
    }
}

#[inline(always)]
fn lay<S: Simd>(simd: S, block: &mut Block, index: usize, rows: &Range<i32>, shown: mask32x16<S>, paint: Words<S>) {
    let old = Words::load_array_ref(simd, &block.0);
    let from_start = Words::from_fn(simd, |lane| lane as u32) + ((index * LANES) as i32 - rows.start) as u32;
    (shown & from_start.simd_lt((rows.end - rows.start) as u32) & old.simd_eq(0))
        .select(paint, old)
        .store_array(&mut block.0);
}
