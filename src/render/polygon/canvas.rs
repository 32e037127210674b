//! A band's pixels, as tiles of 16 by 16.

use std::ops::Range;

use fearless_simd::prelude::*;

use crate::render::{
    lanes::{Block, LANES, Stencil, Words, bits, prefetch},
    probe,
};

pub const ROWS: usize = LANES;

pub struct Canvas<'a> {
    pub top: usize,
    /// To a row.
    pub tiles: usize,
    blocks: &'a mut [[u32; LANES]],
}

/// A stencil that is not empty, and its place.
#[derive(Clone, Copy, Default)]
pub struct Mark {
    bits: Block,
    pub tile: usize,
    rows: u16,
}

impl Mark {
    #[inline(always)]
    pub fn stencil<S: Simd>(&self, simd: S) -> Stencil<S> {
        Stencil(Words::load_array_ref(simd, &self.bits.0))
    }

    /// From the first that has a pixel to the last.
    #[inline(always)]
    pub fn rows(&self) -> Range<usize> {
        self.rows.trailing_zeros() as usize..ROWS - self.rows.leading_zeros() as usize
    }
}

/// The pixels that one surface is to paint, from left to right.
#[derive(Default)]
pub struct Marks {
    room: Vec<Mark>,
    count: usize,
}

impl Marks {
    pub fn fit(&mut self, tiles: usize) {
        self.room.resize(tiles, Mark::default());
    }

    #[inline(always)]
    pub fn add<S: Simd>(&mut self, tile: usize, stencil: Stencil<S>) {
        let (bits, mark) = (stencil.0.to_array(), &mut self.room[self.count]);
        *mark = Mark {
            bits: Block(bits),
            tile,
            rows: bits.iter().fold(0, |rows, column| rows | column) as u16,
        };
        self.count += usize::from(mark.rows != 0);
    }

    #[inline(always)]
    pub fn take(&mut self) -> &[Mark] {
        &self.room[..std::mem::take(&mut self.count)]
    }
}

impl<'a> Canvas<'a> {
    /// `pixels` holds whole tiles, row by row.
    pub fn new(top: usize, pixels: &'a mut [u32]) -> Self {
        let blocks = pixels.as_chunks_mut().0;
        Self {
            top,
            tiles: blocks.len() / ROWS,
            blocks,
        }
    }

    /// Gives some rows of a tile new colours, where a stencil has pixels. `shade` is given each row and its old colours.
    #[inline(always)]
    pub fn paint<S: Simd>(
        &mut self,
        simd: S,
        (tile, rows): (usize, Range<usize>),
        stencil: Stencil<S>,
        mut shade: impl FnMut(usize, Words<S>) -> Words<S>,
    ) {
        let (blocks, tiles, mut bit) = (
            &mut *self.blocks,
            self.tiles,
            Words::splat(simd, 1 << rows.start),
        );
        for row in rows {
            prefetch(blocks, row * tiles + tile + 2);
            let (block, lanes) = (
                &mut blocks[row * tiles + tile],
                (stencil.0 & bit).simd_ne(0),
            );
            let old = Words::load_array_ref(simd, block);
            lanes.select(shade(row % ROWS, old), old).store_array(block);
            probe::with(simd, |record| {
                record.wrote_lanes(tile * LANES, self.top + row, bits(lanes))
            });
            bit += bit;
        }
    }
}
