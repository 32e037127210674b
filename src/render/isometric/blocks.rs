//! Sets of a tile's blocks. A block is 16 pixels of one row: one vector, and one cache line of the window.

use std::{
    num::NonZero,
    ops::{BitAnd, BitOr, BitOrAssign, Range},
};

use bevy::math::{IRect, IVec2};

use super::tile::{BLOCKS_PER_ROW, TILE_SIZE};
use crate::render::lanes::LANES;

/// The bit of the first block in every row.
const FIRST_COLUMN: u128 = u128::MAX / ((1 << BLOCKS_PER_ROW) - 1);

/// A bit for each block, row by row.
#[derive(Clone, Copy, PartialEq)]
pub struct BlockSet(u128);

const _: () = assert!(BLOCKS_PER_ROW * TILE_SIZE.y as usize == u128::BITS as usize);

impl BlockSet {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u128::MAX);

    /// The block with this index, if `is_set`.
    #[inline(always)]
    pub fn only_if(index: usize, is_set: bool) -> Self {
        Self(u128::from(is_set) << index)
    }

    /// Those in some rows. Here and below, pixels are counted from the tile's corner, and may lie outside it.
    #[inline(always)]
    pub fn in_rows(rows: Range<i32>) -> Self {
        let from = |y: i32| {
            u128::MAX.unbounded_shl(y.clamp(0, TILE_SIZE.y) as u32 * BLOCKS_PER_ROW as u32)
        };
        Self(from(rows.start) & !from(rows.end))
    }

    /// Those that hold any of some columns, of which there must be at least one.
    #[inline(always)]
    pub fn in_columns(columns: Range<i32>) -> Self {
        let [start, end] = [columns.start, columns.end].map(clamp_column);
        let in_one_row = (u8::MAX << (start / LANES)) & !(u8::MAX << end.div_ceil(LANES));
        Self(FIRST_COLUMN * u128::from(in_one_row))
    }

    #[inline(always)]
    pub fn count(self) -> u32 {
        self.0.count_ones()
    }

    /// The least rectangle of pixels that holds them all. There must be at least one.
    #[inline(always)]
    pub fn bounds(self) -> IRect {
        let mut columns = 0_u32;
        for column in 0..BLOCKS_PER_ROW {
            columns |= u32::from(self.0 & (FIRST_COLUMN << column) != 0) << column;
        }
        let row_of = |index: u32| (index / BLOCKS_PER_ROW as u32) as i32;
        let first = IVec2::new(
            columns.trailing_zeros() as i32,
            row_of(self.0.trailing_zeros()),
        );
        let last = IVec2::new(columns.ilog2() as i32, row_of(self.0.ilog2()));
        let block_size = IVec2::new(LANES as i32, 1);
        IRect {
            min: first * block_size,
            max: (last + 1) * block_size,
        }
    }

    /// The first pixel of each block, row by row.
    #[inline(always)]
    pub fn corners(self) -> impl Iterator<Item = IVec2> {
        let mut remaining = self.0;
        std::iter::from_fn(move || {
            let index = NonZero::new(remaining)?.trailing_zeros() as usize;
            remaining &= remaining - 1;
            Some(IVec2::new(
                (index % BLOCKS_PER_ROW * LANES) as i32,
                (index / BLOCKS_PER_ROW) as i32,
            ))
        })
    }
}

#[inline(always)]
fn clamp_column(x: i32) -> usize {
    x.clamp(0, TILE_SIZE.x) as usize
}

impl BitAnd for BlockSet {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for BlockSet {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for BlockSet {
    #[inline(always)]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bounds_of_any_two_blocks_hold_both_and_no_more() {
        let area = |index: usize| {
            let min = BlockSet::only_if(index, true).corners().next().unwrap();
            IRect::from_corners(min, min + IVec2::new(LANES as i32, 1))
        };
        for first in 0..u128::BITS as usize {
            for second in 0..=first {
                let both = BlockSet::only_if(first, true) | BlockSet::only_if(second, true);
                assert_eq!(both.bounds(), area(first).union(area(second)));
            }
        }
    }
}
