//! Sixteen pixels at a time: the vector types and the small kernels that renderers share.
//!
//! Kernels use only operations that round the same on every processor; no fused multiply-adds.
//! They loop with `for`: a closure that is not inlined loses its processor's vector instructions.

mod shades;
mod stencil;
mod tables;

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use fearless_simd::{f32x16, i32x16, mask32x16, prelude::*, u32x16};

pub use self::{
    shades::{Grade, Split},
    stencil::{Stencil, bits_between},
    tables::{
        fetch, fetch_often_nearby, look_up, look_up_halved, look_up_often_nearby, pick, pick_among,
        spread,
    },
};
use super::probe;

pub const LANES: usize = 16;

pub type Floats<S> = f32x16<S>;
pub type Words<S> = u32x16<S>;

/// 0, 1, 2 and so on.
#[inline(always)]
pub fn counting<S: Simd>(simd: S) -> Floats<S> {
    Floats::from_fn(simd, |lane| lane as f32)
}

/// Rounds towards zero. The values must fit.
#[inline(always)]
pub fn truncate<S: Simd>(values: Floats<S>) -> Words<S> {
    values.to_int::<i32x16<S>>().bitcast()
}

/// The nearest whole numbers, in the low 22 bits; right for negative values too.
#[inline(always)]
pub fn round_low_bits<S: Simd>(values: Floats<S>) -> Words<S> {
    (values + 12_582_912.0).bitcast()
}

/// Clockwise from the north, in turns from -0.5 to 0.5.
#[inline(always)]
pub fn bearings<S: Simd>(east: Floats<S>, north: Floats<S>) -> Floats<S> {
    // A polynomial for the arctangent over one eighth of the circle, good to 0.0001 radians.
    let t = east.abs().min(north.abs()) / east.abs().max(north.abs()).max(1e-9);
    let square = t * t;
    let eighth =
        t * (((square * -0.038_986_5 + 0.146_264_5) * square - 0.321_175) * square + 0.999_213_8);
    let quarter = east
        .abs()
        .simd_gt(north.abs())
        .select(-eighth + FRAC_PI_2, eighth);
    north
        .simd_lt(0.0)
        .select(-quarter + PI, quarter)
        .copysign(east)
        * (1.0 / TAU)
}

/// A bit for each lane, from the lowest.
#[inline(always)]
pub fn bits<S: Simd>(mask: mask32x16<S>) -> u16 {
    mask.to_bitmask() as u16
}

#[inline(always)]
pub fn mask<S: Simd>(simd: S, bits: u16) -> mask32x16<S> {
    mask32x16::from_bitmask(simd, bits.into())
}

/// The number of each bit that is set, from the lowest.
#[inline(always)]
pub fn set_bits(bits: impl Into<u64>) -> impl Iterator<Item = usize> {
    let mut rest = bits.into();
    std::iter::from_fn(move || {
        let lowest = std::num::NonZero::new(rest)?.trailing_zeros();
        rest &= rest - 1;
        Some(lowest as usize)
    })
}

/// Sixteen values on one cache line.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub struct Block(pub [u32; LANES]);

/// Starts to bring a place in a list, which may be past its end, into the cache.
#[inline(always)]
pub fn prefetch<T>(list: &[T], index: usize) {
    let place = list.as_ptr().wrapping_add(index);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has the instruction, which reads nothing and cannot fault.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(place.cast());
    }
    let _ = place;
}

/// The first 16 pixels, or as many as there are and then zeros.
#[inline(always)]
pub fn load_some<S: Simd>(simd: S, pixels: &[u32]) -> Words<S> {
    match pixels.first_chunk() {
        Some(whole) => Words::load_array_ref(simd, whole),
        None => Words::load_array(simd, padded(pixels)),
    }
}

#[cold]
fn padded(few: &[u32]) -> [u32; LANES] {
    let mut all = [0; LANES];
    all[..few.len()].copy_from_slice(few);
    all
}

#[cold]
fn store_few(all: [u32; LANES], few: &mut [u32]) {
    few.copy_from_slice(&all[..few.len()]);
}

/// Replaces the 16 pixels from `x`, or as many of them as the row has.
#[inline(always)]
pub fn update<S: Simd>(
    simd: S,
    row: &mut [u32],
    x: usize,
    change: impl FnOnce(Words<S>) -> Words<S>,
) {
    let rest = &mut row[x..];
    let new = change(load_some(simd, rest));
    probe::wrote(simd, &rest[..rest.len().min(LANES)]);
    match rest.first_chunk_mut() {
        Some(whole) => new.store_array(whole),
        None => store_few(new.to_array(), rest),
    }
}

/// Fills a row from the left with the blocks that `next` gives for each place. The last may be cut short.
#[inline(always)]
pub fn overwrite<S: Simd>(simd: S, row: &mut [u32], mut next: impl FnMut(&[u32]) -> Words<S>) {
    probe::wrote(simd, row);
    let (blocks, rest) = row.as_chunks_mut();
    for block in blocks {
        next(block).store_array(block);
    }
    if !rest.is_empty() {
        store_few(next(rest).to_array(), rest);
    }
}
