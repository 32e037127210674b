//! A band's pixels as a row of tiles, each 16 by 16, and the masks that say which of them to paint.

use std::{cell::RefCell, ops::Range};

use fearless_simd::prelude::*;

use crate::render::{
    lanes::{LANES, LaneBlock, Stencil, Words, bits, prefetch},
    probe,
};

/// The height of a band, and so of a tile.
pub const ROWS: usize = LANES;

/// From the first row whose bit is set to the last.
#[inline(always)]
pub fn row_range(row_bits: u16) -> Range<usize> {
    row_bits.trailing_zeros() as usize..ROWS - row_bits.leading_zeros() as usize
}

/// Has `draw` paint a band: `pixels` holds up to 16 rows of the frame, from row `top`.
pub fn with_whole_tiles(
    top: usize,
    width: usize,
    pixels: &mut [u32],
    draw: impl FnOnce(&mut Canvas),
) {
    thread_local! {
        /// A band that is not a whole number of tiles is drawn here, and then copied to the frame.
        static PADDED_PIXELS: RefCell<Vec<u32>> = RefCell::default();
    }

    PADDED_PIXELS.with_borrow_mut(|padded| {
        let padded_width = width.next_multiple_of(LANES);
        let is_whole_tiles = pixels.len() == padded_width * ROWS;
        padded.resize(padded_width * ROWS, 0);
        let tiles = if is_whole_tiles {
            &mut *pixels
        } else {
            &mut padded[..]
        };
        draw(&mut Canvas::new(top, tiles));
        if !is_whole_tiles {
            let drawn_rows = padded.chunks_exact(padded_width);
            for (row, drawn) in pixels.chunks_exact_mut(width).zip(drawn_rows) {
                row.copy_from_slice(&drawn[..width]);
            }
        }
    });
}

pub struct Canvas<'a> {
    /// The band's first row in the frame.
    pub top: usize,
    pub tile_count: usize,
    /// One for each row of each tile, in the frame's order.
    blocks: &'a mut [[u32; LANES]],
}

impl<'a> Canvas<'a> {
    /// `pixels` holds 16 rows, each a whole number of tiles wide.
    fn new(top: usize, pixels: &'a mut [u32]) -> Self {
        let blocks = pixels.as_chunks_mut().0;
        Self {
            top,
            tile_count: blocks.len() / ROWS,
            blocks,
        }
    }

    /// Recolours the pixels of a tile that are both in `rows` and in `stencil`.
    /// `shade` is given each row's number in turn and its old colours, and returns the new ones.
    #[inline(always)]
    pub fn paint<S: Simd>(
        &mut self,
        simd: S,
        tile: usize,
        rows: Range<usize>,
        stencil: Stencil<S>,
        mut shade: impl FnMut(usize, Words<S>) -> Words<S>,
    ) {
        let blocks = &mut *self.blocks;
        let tile_count = self.tile_count;
        let mut row_bit = Words::splat(simd, 1 << rows.start);
        for row in rows {
            prefetch(blocks, row * tile_count + tile + 2);
            let block = &mut blocks[row * tile_count + tile];
            let lanes = (stencil.0 & row_bit).simd_ne(0);
            let old = Words::load_array_ref(simd, block);
            // The remainder changes nothing, but lets `shade` index by row with no bounds check.
            lanes.select(shade(row % ROWS, old), old).store_array(block);
            probe::with(simd, |record| {
                record.wrote_lanes(tile * LANES, self.top + row, bits(lanes))
            });
            row_bit += row_bit;
        }
    }
}

/// The pixels of one tile that a surface is to paint.
#[derive(Clone, Copy, Default)]
pub struct TileMask {
    stencil: LaneBlock,
    pub tile: usize,
    /// A bit for each row that has any.
    row_bits: u16,
}

impl TileMask {
    #[inline(always)]
    pub fn stencil<S: Simd>(&self, simd: S) -> Stencil<S> {
        Stencil(Words::load_array_ref(simd, &self.stencil.0))
    }

    #[inline(always)]
    pub fn rows(&self) -> Range<usize> {
        row_range(self.row_bits)
    }
}

/// The masks of one surface in one band, from left to right. None is empty.
#[derive(Default)]
pub struct TileMaskList {
    /// Room for one mask for each tile.
    slots: Vec<TileMask>,
    count: usize,
}

impl TileMaskList {
    pub fn make_room(&mut self, tile_count: usize) {
        self.slots.resize(tile_count, TileMask::default());
    }

    /// An empty stencil is stored but not counted, which drops it with no branch.
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, tile: usize, stencil: Stencil<S>) {
        let columns = stencil.0.to_array();
        let row_bits = columns.iter().fold(0, |rows, column| rows | column) as u16;
        self.slots[self.count] = TileMask {
            stencil: LaneBlock(columns),
            tile,
            row_bits,
        };
        self.count += usize::from(row_bits != 0);
    }

    /// Returns the masks, and leaves the list empty.
    #[inline(always)]
    pub fn take(&mut self) -> &[TileMask] {
        &self.slots[..std::mem::take(&mut self.count)]
    }
}
