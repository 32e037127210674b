//! Sixteen columns of the picture, painted from near to far. What is there already is never covered.

use std::ops::Range;

use fearless_simd::{i32x16, prelude::*};

use crate::{
    render::{
        lanes::{Block, Floats, LANES, Stencil, Words, bits, bits_between, mask, truncate},
        probe,
    },
    scene::overlay::Overlay,
};

pub const BAND_ROWS: usize = LANES;

#[derive(Default)]
pub struct Strip {
    /// For each band: its rows, and the stencil of what has been painted.
    pub tiles: Vec<[Block; BAND_ROWS]>,
    painted: Vec<Block>,
}

impl Strip {
    #[inline(always)]
    pub fn painted<S: Simd>(&self, simd: S, band: usize) -> Stencil<S> {
        Stencil(Words::load_array_ref(simd, &self.painted[band].0))
    }
}

pub struct Canvas<'a, S: Simd> {
    pub simd: S,
    strip: &'a mut Strip,
    /// In each column, the heights between which something may still show.
    pub open: [Floats<S>; 2],
    /// And one run between those that is known to be covered.
    island: [Floats<S>; 2],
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
        strip
            .tiles
            .resize(height.div_ceil(BAND_ROWS), Default::default());
        strip.painted.clear();
        strip.painted.resize(strip.tiles.len(), Block::default());
        Self {
            simd,
            strip,
            open: [Floats::splat(simd, 0.0), Floats::splat(simd, height as f32)],
            island: [Floats::splat(simd, 0.0); 2],
        }
    }

    /// The floor fills all below these heights.
    #[inline(always)]
    pub fn raise_floor(&mut self, lanes: u16, heights: Floats<S>) {
        self.open[1] =
            mask(self.simd, lanes).select(self.open[1].min(whole(heights)), self.open[1]);
        self.join_island();
    }

    #[inline(always)]
    fn join_island(&mut self) {
        let ([start, end], [from, to]) = (self.open, self.island);
        self.open = [
            from.simd_le(start).select(start.max(to), start),
            to.simd_ge(end).select(end.min(from), end),
        ];
    }

    /// Whole rows, less those that are known to be covered.
    #[inline(always)]
    fn trim(&self, [top, bottom]: [Floats<S>; 2]) -> [Floats<S>; 2] {
        let (top, bottom, [from, to]) = (
            whole(top).max(self.open[0]),
            whole(bottom).min(self.open[1]),
            self.island,
        );
        [
            top.simd_ge(from).select(top.max(to), top),
            bottom.simd_le(to).select(bottom.min(from), bottom),
        ]
    }

    /// The columns in which something between two heights may show.
    #[inline(always)]
    pub fn shows(&self, heights: [Floats<S>; 2]) -> u16 {
        let [top, bottom] = self.trim(heights);
        bits(top.simd_lt(bottom))
    }

    /// What may show of a shape that lies between two heights in some of the columns.
    #[inline(always)]
    pub fn clip(&self, lanes: u16, heights: [Floats<S>; 2]) -> Option<Shape<S>> {
        let [top, bottom] = self.trim(heights);
        let lanes = lanes & bits(top.simd_lt(bottom));
        if lanes == 0 {
            return None;
        }
        let shown = mask(self.simd, lanes);
        let top = shown.select(top, Floats::splat(self.simd, 1e6));
        let bottom = shown.select(bottom, Floats::splat(self.simd, 0.0));
        let rows = if lanes.is_power_of_two() {
            let lane = lanes.trailing_zeros() as usize % LANES;
            truncate(top)[lane] as usize..truncate(bottom)[lane] as usize
        } else {
            truncate(top).reduce_min() as usize..truncate(bottom).reduce_max() as usize
        };
        Some(Shape {
            lanes,
            top,
            bottom,
            rows,
        })
    }

    /// `shade` is given the number of each row of the bands that the shape is in, and returns its colours. In a
    /// shape that has holes, those are 0.
    #[inline(always)]
    pub fn paint(
        &mut self,
        shape: Shape<S>,
        cover: Cover,
        mut shade: impl FnMut(usize) -> Words<S>,
    ) {
        let (
            simd,
            Shape {
                lanes,
                top,
                bottom,
                rows,
            },
        ) = (self.simd, shape);
        let weave = if cover == Cover::Ghost {
            Words::from_fn(simd, |lane| 0x5555 << (lane % 2))
        } else {
            Words::splat(simd, !0)
        };
        probe::with(simd, |record| record.counts.spans += 1);
        for band in rows.start / BAND_ROWS..rows.end.div_ceil(BAND_ROWS) {
            let (first, painted) = (band * BAND_ROWS, self.strip.painted(simd, band).0);
            let ends = [
                top.to_int::<i32x16<S>>() - first as i32,
                bottom.to_int::<i32x16<S>>() - first as i32,
            ];
            let mut fresh = Stencil(bits_between(simd, ends) & weave & !painted);
            if fresh.is_empty() {
                continue;
            }
            let mut bit = Words::splat(simd, 1);
            for (y, Block(row)) in (first..).zip(&mut self.strip.tiles[band]) {
                let colours = shade(y);
                (fresh.0 & bit)
                    .simd_ne(0)
                    .select(colours, Words::load_array_ref(simd, row))
                    .store_array(row);
                if cover == Cover::Holed {
                    fresh.0 = colours.simd_eq(0).select(fresh.0 & !bit, fresh.0);
                }
                bit += bit;
            }
            (painted | fresh.0).store_array(&mut self.strip.painted[band].0);
            probe::with(simd, |record| {
                let ((left, distances), shape) = (record.strip, record.counts.spans as f32);
                for (y, lanes) in (0..BAND_ROWS).map(|row| (first + row, bits(fresh.row(row)))) {
                    record.wrote_lanes(left, y, lanes);
                    record.note(Overlay::Depth, (left, y), lanes, |lane| distances[lane]);
                    record.note(Overlay::Masks, (left, y), lanes, |_| shape);
                }
            });
        }
        if cover == Cover::Solid {
            let ([start, end], [from, to]) = (self.open, self.island);
            let (at_start, at_end, joins) = (
                top.simd_le(start),
                bottom.simd_ge(end),
                top.simd_le(to) & bottom.simd_ge(from),
            );
            let shown = mask(self.simd, lanes);
            self.open = [
                (at_start & shown).select(bottom, start),
                (at_end & shown).select(top, end),
            ];
            let is_spent = to.simd_le(start) | from.simd_ge(end);
            let replaces = shown
                & !(at_start | at_end)
                & (is_spent | ((bottom - top) * 2.0).simd_gt(to - from));
            self.island = [
                joins.select(from.min(top), replaces.select(top, from)),
                joins.select(to.max(bottom), replaces.select(bottom, to)),
            ];
            self.join_island();
        }
    }

    #[inline(always)]
    pub fn fill(&mut self, shape: Shape<S>, cover: Cover, colours: Words<S>) {
        self.paint(
            shape,
            cover,
            #[inline(always)]
            |_| colours,
        );
    }
}

/// Where a column has none of it, its top is below its bottom.
pub struct Shape<S: Simd> {
    pub lanes: u16,
    top: Floats<S>,
    bottom: Floats<S>,
    pub rows: Range<usize>,
}

/// The nearest line between rows.
#[inline(always)]
fn whole<S: Simd>(heights: Floats<S>) -> Floats<S> {
    heights + 12_582_912.0 - 12_582_912.0
}
