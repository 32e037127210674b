//! Some of the pixels of a tile, which is 16 by 16.

use fearless_simd::{i32x16, mask32x16, prelude::*};

use super::{Floats, LANES, Words};

const ALL: u32 = (1 << LANES) - 1;

/// For each column, a bit for each row.
#[derive(Clone, Copy)]
pub struct Stencil<S: Simd>(pub Words<S>);

/// In each lane, those of the low 16 bits that are from one number up to another.
#[inline(always)]
pub fn bits_between<S: Simd>(simd: S, [from, to]: [i32x16<S>; 2]) -> Words<S> {
    let all = Words::splat(simd, ALL);
    let onward = all << from.max(0).min(LANES as i32).bitcast::<Words<S>>();
    onward & all & !(all << to.max(0).min(LANES as i32).bitcast::<Words<S>>())
}

impl<S: Simd> Stencil<S> {
    #[inline(always)]
    pub fn all(simd: S, is_set: bool) -> Self {
        Self(Words::splat(simd, if is_set { ALL } else { 0 }))
    }

    /// Where a function of a pixel is positive, from its values in the first row and their change for each row.
    #[inline(always)]
    pub fn where_positive(simd: S, first: Floats<S>, step: f32) -> Self {
        let step = if step.abs() < 1e-20 { 1e-20 } else { step };
        let change = (first * (-1.0 / step))
            .ceil()
            .max(0.0)
            .min(LANES as f32)
            .to_int();
        Self(
            bits_between(simd, [i32x16::splat(simd, 0), change]) ^ if step > 0.0 { ALL } else { 0 },
        )
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0.simd_eq(0).all_true()
    }

    #[inline(always)]
    pub fn is_whole(self) -> bool {
        self.0.simd_eq(ALL).all_true()
    }

    #[inline(always)]
    pub fn add(&mut self, row: usize, lanes: mask32x16<S>) {
        self.0 = lanes.select(self.0 | 1 << row, self.0);
    }

    #[inline(always)]
    pub fn row(self, row: usize) -> mask32x16<S> {
        (self.0 & 1 << row).simd_ne(0)
    }
}
