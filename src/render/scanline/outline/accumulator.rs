//! Rasterises edges with exact coverage, by a signed-area accumulation buffer, as font renderers do.
//!
//! Each edge adds its change of colour to the cells that it passes through, weighted by how much of their height it
//! spans. A running sum along a row of cells then gives each pixel's colour, averaged over its area, with premultiplied
//! alpha. Edges may come in any order, and colours that meet leave no seam.
//!
//! Sixteen edges are walked at once. Only the blocks of cells that an edge touched are summed; between them the colour
//! is constant. All is in integers, so the changes cancel exactly.

use std::{
    ops::Range,
    sync::atomic::{Ordering, compiler_fence},
};

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{EdgePacket, Ink, Placement, Signal};
use crate::render::lanes::{
    Floats, LANES, LaneBlock, Words, bits, round_to_whole, set_bits, shuffle_blocks, truncate,
    vectors::to_floats,
};

/// Edges start and end on whole subrows, of which a row has 2 to this power.
pub const SUBROW_BITS: u32 = 6;
const SUBROWS: f32 = (1 << SUBROW_BITS) as f32;
/// An edge is walked in steps that cross at most this many columns, each of which is taken to be upright.
const STEP_COLUMNS: f32 = 1.25;

/// For each row of a window, how far it is shifted to the right, as the bits of an `f32`.
pub type Ripples = [LaneBlock; 2];

/// The part of the frame that is being painted.
pub struct Window {
    pub rows: Range<usize>,
    /// It starts at a multiple of 16.
    pub columns: Range<usize>,
    /// Nothing shows from here down.
    pub clip_row: f32,
}

impl Window {
    /// A row of cells has room for what falls just past the last column.
    #[inline(always)]
    fn blocks_per_row(&self) -> usize {
        (self.columns.len() + 2).div_ceil(LANES)
    }
}

/// Between shapes, every cell is zero.
#[derive(Default)]
pub struct Accumulator {
    /// Sixteen cells, each a [`Signal`], take a pair of vectors.
    cells: Vec<[LaneBlock; 2]>,
    is_touched: Vec<bool>,
}

/// Sixteen edges in a window's space: x is in columns and y in subrows, from its top left.
struct PlacedEdges<S: Simd> {
    top_x: Floats<S>,
    top_y: Floats<S>,
    /// Columns a subrow.
    slope: Floats<S>,
    least_x: Floats<S>,
    greatest_x: Floats<S>,
    /// The whole subrows that each has inside the window.
    start: Floats<S>,
    end: Floats<S>,
}

impl<S: Simd> PlacedEdges<S> {
    #[inline(always)]
    fn new(simd: S, packet: &EdgePacket, placement: &Placement, window: &Window) -> Self {
        let [first_x, first_y] = place_ends(simd, packet, 0, placement, window);
        let [second_x, second_y] = place_ends(simd, packet, 1, placement, window);
        let is_upright = first_y.simd_le(second_y);
        let top_x = is_upright.select(first_x, second_x);
        let bottom_x = is_upright.select(second_x, first_x);
        let top_y = first_y.min(second_y);
        let bottom_y = first_y.max(second_y);

        let bottom_row = window.clip_row.min(window.rows.end as i32 as f32);
        let subrows = (bottom_row - window.rows.start as i32 as f32) * SUBROWS;
        Self {
            top_x,
            top_y,
            slope: (bottom_x - top_x) / (bottom_y - top_y).max(0.01),
            least_x: first_x.min(second_x),
            greatest_x: first_x.max(second_x),
            start: round_to_whole(top_y.min(subrows).max(0.0)),
            end: round_to_whole(bottom_y.min(subrows).max(0.0)),
        }
    }

    #[inline(always)]
    fn x_at(&self, y: Floats<S>) -> Floats<S> {
        let x = (y - self.top_y) * self.slope + self.top_x;
        x.max(self.least_x).min(self.greatest_x)
    }
}

/// Takes one end of each edge to a window's space.
#[inline(always)]
fn place_ends<S: Simd>(
    simd: S,
    packet: &EdgePacket,
    end: usize,
    placement: &Placement,
    window: &Window,
) -> [Floats<S>; 2] {
    let transform = &placement.transform;
    let [least, greatest] = placement.heights;
    let mut x = Floats::load_array_ref(simd, &packet.xs[end]);
    let unclipped_y = Floats::load_array_ref(simd, &packet.ys[end]);
    let y = unclipped_y.max(least).min(greatest);
    let mut scale = Floats::splat(simd, 1.0);
    if transform.y_axis.z != 0.0 {
        // A clipped end slides along its edge.
        let run = Floats::load_array_ref(simd, &packet.xs[1])
            - Floats::load_array_ref(simd, &packet.xs[0]);
        let drop = Floats::load_array_ref(simd, &packet.ys[1])
            - Floats::load_array_ref(simd, &packet.ys[0]);
        x += (y - unclipped_y) * run / drop.max(1e-6);
        scale /= y * transform.y_axis.z + transform.z_axis.z;
    }
    let column = (x * transform.x_axis.x + y * transform.y_axis.x + transform.z_axis.x) * scale;
    let row = (y * transform.y_axis.y + transform.z_axis.y) * scale;
    [
        column - window.columns.start as i32 as f32,
        (row - window.rows.start as i32 as f32) * SUBROWS,
    ]
}

impl Accumulator {
    /// Makes room for any window in so many rows of a frame.
    pub fn make_room(&mut self, width: usize, rows: usize) {
        let blocks = (width + 2).div_ceil(LANES) * rows;
        if self.cells.len() < blocks {
            self.cells.resize(blocks, Default::default());
            self.is_touched.resize(blocks, false);
        }
    }

    #[simd]
    pub fn add<S: Simd>(
        &mut self,
        simd: S,
        window: &Window,
        packets: &[EdgePacket],
        placement: &Placement,
        ripples: Option<&Ripples>,
    ) {
        let rows = [window.rows.start, window.rows.end].map(|y| y as i32 as f32);
        let [least, greatest] = placement.heights_for(rows);
        for packet in packets {
            if packet.heights[1] >= least && packet.heights[0] <= greatest {
                let edges = PlacedEdges::new(simd, packet, placement, window);
                self.walk(simd, window, &edges, &packet.changes, ripples);
            }
        }
    }

    /// Steps down all the edges together. A step never leaves its row.
    #[inline(always)]
    fn walk<S: Simd>(
        &mut self,
        simd: S,
        window: &Window,
        edges: &PlacedEdges<S>,
        changes: &[Signal; LANES],
        ripples: Option<&Ripples>,
    ) {
        let cells: &mut [Signal] = bytemuck::cast_slice_mut(&mut self.cells);
        let is_touched = &mut self.is_touched[..];
        let stride = (window.blocks_per_row() * LANES) as u32;
        let width = window.columns.len() as i32 as f32;
        let subrows_per_column = Floats::splat(simd, 1.0) / edges.slope.abs().max(1e-3);

        // Outside the window, a step may be as long as the way to it.
        let first_x = edges.x_at(edges.start);
        let mut columns = (-first_x).max(first_x - width).max(STEP_COLUMNS);
        let mut y = truncate(edges.start);
        let end = truncate(edges.end);
        loop {
            let walking = bits(y.simd_lt(end));
            if walking == 0 {
                break;
            }
            let row = y >> SUBROW_BITS;
            let step = truncate((columns * subrows_per_column).max(1.0).min(SUBROWS));
            let next_y = (y + step).min((row + 1) << SUBROW_BITS).min(end);
            let height = next_y - y;
            let mut x = edges.x_at(to_floats(y + next_y) * 0.5);
            columns = ((-x).max(x - width) * 0.25).max(STEP_COLUMNS);
            if let Some(ripples) = ripples {
                x += shuffle_blocks(simd, ripples, row).bitcast::<Floats<S>>();
            }
            y = next_y;

            // The part of the step's cell that lies to its right takes the change, and the next cell takes the rest.
            let x = truncate(x.max(0.0).min(width) * 256.0);
            let beyond = ((x & 0xff) * height + 0x80) >> 8;
            let indices = (row * stride + (x >> 8)).to_array();
            let weights = [(height - beyond).to_array(), beyond.to_array()];
            for lane in set_bits(walking) {
                let lane = lane % LANES;
                let index = indices[lane] as usize;
                let pair = &mut cells[index..index + 2];
                pair[0].add_weighted(changes[lane], weights[0][lane]);
                // Merged into one wide store, the pair could not be forwarded to the next step's, which overlaps it.
                compiler_fence(Ordering::SeqCst);
                pair[1].add_weighted(changes[lane], weights[1][lane]);
                is_touched[(index + 1) / LANES] = true;
                is_touched[index / LANES] = true;
            }
        }
    }

    /// Paints all that has been added, and leaves the cells empty. `pixels` holds the window's rows, whole.
    #[inline(always)]
    pub fn resolve<'a, S: Simd>(
        &mut self,
        simd: S,
        window: &Window,
        pixels: &mut [u32],
        ink_at: impl Fn(usize) -> Ink<'a>,
    ) {
        let blocks = window.blocks_per_row();
        let width = pixels.len() / window.rows.len();
        let column_of = |block: usize| (window.columns.start + block * LANES).min(width);
        for (number, y) in window.rows.clone().enumerate() {
            let row = &mut pixels[number * width..][..width];
            let cells = &mut self.cells[number * blocks..][..blocks];
            let is_touched = &mut self.is_touched[number * blocks..][..blocks];
            let brush = ink_at(y).brush(simd);
            let mut carry = [0; 2];
            let mut next = 0;
            while let Some(gap) = is_touched[next..].iter().position(|&touched| touched) {
                let block = next + gap;
                if gap > 0 && carry != [0; 2] {
                    brush.paint_flat(simd, carry, row, column_of(next)..column_of(block));
                }
                is_touched[block] = false;
                let sums = running_sums(simd, &mut cells[block], carry);
                carry = [sums[0][LANES - 1], sums[1][LANES - 1]];
                if column_of(block) < width {
                    brush.paint_block(simd, sums, row, column_of(block));
                }
                next = block + 1;
            }
        }
    }
}

/// Empties a block, and returns the sum up to each of its cells: the low halves of the signals, and the high halves.
#[inline(always)]
fn running_sums<S: Simd>(simd: S, block: &mut [LaneBlock; 2], carry: [u32; 2]) -> [Words<S>; 2] {
    let first = block[0].load(simd);
    let second = block[1].load(simd);
    *block = Default::default();
    let low = first.unzip_low(second);
    // A low half that is negative has borrowed from the high half.
    let high = first.unzip_high(second) + (low >> 31);
    [prefix_sum(low) + carry[0], prefix_sum(high) + carry[1]]
}

/// By Hillis and Steele's method.
#[inline(always)]
fn prefix_sum<S: Simd>(mut values: Words<S>) -> Words<S> {
    values += values.shift_elements_right::<1>(0);
    values += values.shift_elements_right::<2>(0);
    values += values.shift_elements_right::<4>(0);
    values + values.shift_elements_right::<8>(0)
}
