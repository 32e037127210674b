//! Empty-space skipping: finds the largest box of cells that a ray can cross in one step.
//!
//! The grid has three levels: regions, chunks and cells. A region or a chunk is skipped whole if it
//! is too low to show over what has been painted. An empty chunk names a precomputed rectangle of
//! empty chunks, such as a length of street. In any other, each cell names one of identical cells.

use bevy::math::{IVec2, Vec2};
use fearless_simd::prelude::*;

use super::{EMPTY, Visitor};
use crate::{
    render::lanes::{ALL_LANES, Floats},
    world::city::cells::{CHUNK, CHUNK_BITS, Grid, Place, REGION_BITS, SECTOR_BITS},
};

/// An axis-aligned box of cells that can all be treated as one kind.
pub struct CellBox {
    pub kind: u32,
    /// It is a single cell, with a different kind on each side of a diagonal.
    pub is_split_diagonally: bool,
    pub min: Vec2,
    pub max: Vec2,
    /// The rays that may treat it so. A box that is hidden from some rays is empty only for those.
    pub valid_for: u16,
}

impl CellBox {
    /// The box round the cell that the ray in lane `leader` has reached.
    #[inline(always)]
    pub fn around<S: Simd>(
        grid: &Grid,
        cell: IVec2,
        leader: usize,
        distances: Floats<S>,
        visitor: &impl Visitor<S>,
    ) -> Self {
        let leader_bit = 1 << leader;
        let Some(place) = grid.place_of(cell) else {
            return Self::empty_square(cell, CHUNK_BITS, leader_bit);
        };

        // Try to skip the whole region, and then the chunk.
        for (height, side_bits) in [(place.region_top, REGION_BITS), (place.top, CHUNK_BITS)] {
            if height == 0.0 {
                return Self::clearing(cell, place);
            }
            let can_skip = visitor.occluded(distances, height);
            if can_skip & leader_bit != 0 {
                return Self::empty_square(cell, side_bits, can_skip);
            }
        }

        let plot = grid.chunks[place.chunk as usize].at(cell);
        let chunk_corner = square_corner(cell, CHUNK_BITS);
        let [min, max] = plot.corners;
        Self {
            kind: plot.kind,
            is_split_diagonally: plot.is_cut,
            min: chunk_corner + min.as_vec2(),
            max: chunk_corner + max.as_vec2(),
            valid_for: ALL_LANES,
        }
    }

    /// The rectangle of empty chunks round `cell`, which is in `place`.
    #[inline(always)]
    fn clearing(cell: IVec2, place: &Place) -> Self {
        let sector_corner = square_corner(cell, SECTOR_BITS);
        let [min, max] = place.clearing;
        Self {
            kind: EMPTY,
            is_split_diagonally: false,
            min: sector_corner + min.as_vec2() * CHUNK as f32,
            max: sector_corner + max.as_vec2() * CHUNK as f32,
            valid_for: ALL_LANES,
        }
    }

    /// The aligned square round `cell` with a side of `1 << side_bits`, taken as empty.
    #[inline(always)]
    fn empty_square(cell: IVec2, side_bits: u32, valid_for: u16) -> Self {
        let min = square_corner(cell, side_bits);
        Self {
            kind: EMPTY,
            is_split_diagonally: false,
            min,
            max: min + (1 << side_bits) as f32,
            valid_for,
        }
    }
}

/// Rounds a cell's coordinates down to multiples of `1 << side_bits`.
#[inline(always)]
fn square_corner(cell: IVec2, side_bits: u32) -> Vec2 {
    ((cell >> side_bits) << side_bits).as_vec2()
}
