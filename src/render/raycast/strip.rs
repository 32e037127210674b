//! Sixteen columns of the picture, painted from near to far. What is there already is never covered.

use std::ops::Range;

use fearless_simd::prelude::*;

use crate::render::lanes::{Block, Floats, Words, bits, mask};

#[derive(Default)]
pub struct Strip {
    pub rows: Vec<Block>,
    /// For each row, a bit for each of its pixels that has been painted.
    pub painted: Vec<u16>,
}

pub struct Canvas<'a, S: Simd> {
    pub simd: S,
    strip: &'a mut Strip,
    /// In each column, the heights between which something may still show.
    pub open: [Floats<S>; 2],
}

/// Which pixels of a shape are drawn.
#[derive(Clone, Copy, PartialEq)]
pub enum Cover {
    Solid,
    Holed,
    /// Every other one.
    Ghost,
}

impl<'a, S: Simd> Canvas<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, strip: &'a mut Strip, height: usize) -> Self {
        strip.rows.resize(height, Block::default());
        strip.painted.clear();
        strip.painted.resize(height, 0);
        Self { simd, strip, open: [Floats::splat(simd, 0.0), Floats::splat(simd, height as f32)] }
    }

    /// The floor fills all below these heights.
    #[inline(always)]
    pub fn raise_floor(&mut self, lanes: u16, heights: Floats<S>) {
        self.open[1] = mask(self.simd, lanes).select(self.open[1].min(heights), self.open[1]);
    }

    /// What may show of a shape that lies between two heights in some of the columns.
    #[inline(always)]
    pub fn clip(&self, lanes: u16, [top, bottom]: [Floats<S>; 2]) -> Option<Shape<S>> {
        let (top, bottom) = (top.max(self.open[0]), bottom.min(self.open[1]));
        let shown = mask(self.simd, lanes) & top.simd_lt(bottom);
        if !shown.any_true() {
            return None;
        }
        let [top, bottom] =
            [shown.select(top, Floats::splat(self.simd, 1e9)), shown.select(bottom, Floats::splat(self.simd, -1e9))];
        let rows = (top.reduce_min() + 0.5) as i32 as usize..(bottom.reduce_max() + 0.5) as i32 as usize;
        Some(Shape { top, bottom, rows })
    }

    /// `shade` is given the middle of a row, and returns its colours and a bit for each that is not a hole.
    #[inline(always)]
    pub fn paint(&mut self, shape: Shape<S>, cover: Cover, mut shade: impl FnMut(f32) -> (Words<S>, u16)) {
        let (lanes, Shape { top, bottom, rows }) = (shape.lanes(), shape);

        let mut weave = if cover == Cover::Ghost { 0x5555_u16 << (rows.start & 1) } else { 0xffff };
        let pixels = self.strip.rows[rows.clone()].iter_mut().zip(&mut self.strip.painted[rows.clone()]);
        for (y, (Block(row), painted)) in (rows.start as i32..).zip(pixels) {
            let wanted = lanes & weave & !*painted;
            weave = weave.rotate_left(1);
            if wanted != 0 {
                let middle = y as f32 + 0.5;
                let (colours, solid) = shade(middle);
                let fresh = wanted & solid & bits(top.simd_lt(middle) & bottom.simd_ge(middle));
                mask(self.simd, fresh).select(colours, Words::load_array_ref(self.simd, row)).store_array(row);
                *painted |= fresh;
            }
        }
        if cover == Cover::Solid {
            let [start, end] = self.open;
            self.open = [top.simd_le(start).select(bottom, start), bottom.simd_ge(end).select(top, end)];
        }
    }

    #[inline(always)]
    pub fn fill(&mut self, shape: Shape<S>, cover: Cover, colours: Words<S>) {
        self.paint(
            shape,
            cover,
            #[inline(always)]
            |_| (colours, 0xffff),
        );
    }
}

/// Where a column has none of it, its top is below its bottom.
pub struct Shape<S: Simd> {
    top: Floats<S>,
    bottom: Floats<S>,
    rows: Range<usize>,
}

impl<S: Simd> Shape<S> {
    #[inline(always)]
    pub fn lanes(&self) -> u16 {
        bits(self.top.simd_lt(self.bottom))
    }
}
