//! A coverage mask for a tile of 16 x 16 pixels, held in one vector.

use fearless_simd::{i32x16, mask32x16, prelude::*};

use super::{Floats, LANES, Words};

/// A column with all 16 of its rows set.
const FULL_COLUMN: u32 = (1 << LANES) - 1;
/// Stands in for a step of zero, which cannot be divided by.
const TINY_STEP: f32 = 1e-20;

/// One bit for each pixel of a tile. Lane `x` is a column, and its bit `y` is that column's row `y`.
#[derive(Clone, Copy)]
pub struct Stencil<S: Simd>(pub Words<S>);

impl<S: Simd> Stencil<S> {
    /// Every pixel, or none.
    #[inline(always)]
    pub fn all(simd: S, is_set: bool) -> Self {
        let column = if is_set { FULL_COLUMN } else { 0 };
        Self(Words::splat(simd, column))
    }

    /// A half-plane: the pixels where a linear function is positive. The function has the values
    /// `top_row` along the tile's first row, and grows by `row_step` with each row.
    #[inline(always)]
    pub fn where_positive(simd: S, top_row: Floats<S>, row_step: f32) -> Self {
        let row_step = if row_step.abs() < TINY_STEP {
            TINY_STEP
        } else {
            row_step
        };

        // In each column, the first row after the function has crossed zero.
        let crossing = (top_row * (-1.0 / row_step)).ceil();
        let crossing = crossing.max(0.0).min(LANES as f32).to_int();
        let above_crossing = bits_between(simd, [i32x16::splat(simd, 0), crossing]);

        // A function that grows downwards is positive below the crossing instead.
        let inversion = if row_step > 0.0 { FULL_COLUMN } else { 0 };
        Self(above_crossing ^ inversion)
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0.simd_eq(0).all_true()
    }

    #[inline(always)]
    pub fn is_whole(self) -> bool {
        self.0.simd_eq(FULL_COLUMN).all_true()
    }

    /// Sets some pixels of one row.
    #[inline(always)]
    pub fn add(&mut self, row: usize, columns: mask32x16<S>) {
        self.0 = columns.select(self.0 | (1 << row), self.0);
    }

    /// The pixels that are set in one row.
    #[inline(always)]
    pub fn row(self, row: usize) -> mask32x16<S> {
        (self.0 & (1 << row)).simd_ne(0)
    }
}

/// In each lane, sets the bits `start..end`. Both are first clamped to a tile's 16 rows.
#[inline(always)]
pub fn bits_between<S: Simd>(simd: S, [start, end]: [i32x16<S>; 2]) -> Words<S> {
    bits_from(simd, start) & FULL_COLUMN & !bits_from(simd, end)
}

/// In each lane, sets 16 bits from `first` upwards.
#[inline(always)]
fn bits_from<S: Simd>(simd: S, first: i32x16<S>) -> Words<S> {
    let shift: Words<S> = first.max(0).min(LANES as i32).bitcast();
    Words::splat(simd, FULL_COLUMN) << shift
}
