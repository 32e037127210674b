//! SIMD building blocks that all the renderers share. A vector has 16 lanes, and usually holds 16
//! neighbouring pixels of one row.
//!
//! Kernels follow two rules:
//!
//! - They use only operations that round the same on every processor, so no fused multiply-adds.
//! - Vector code is `#[inline(always)]`, closures included, and loops with `for`. Code that is not
//!   inlined into a `#[simd]` function is compiled without that function's instruction set.

mod colour;
mod gather;
mod stencil;
pub mod vectors;

use std::{
    f32::consts::{FRAC_PI_2, PI, TAU},
    num::NonZero,
};

use fearless_simd::{f32x16, i32x16, mask32x16, prelude::*, u32x16};

pub use self::{
    colour::{ColourTransform, OPAQUE, UnpackedColours, average, with_alpha_of},
    gather::{
        gather, gather_ascending, gather_clustered, gather_clustered_in_place, gather_in_place,
        ripmap_coordinates, sample_ripmap, shuffle, shuffle_blocks,
    },
    stencil::{Stencil, bits_between},
};
use super::probe;

pub const LANES: usize = 16;
/// A lane bitmask has one bit for each lane, with lane 0 in the lowest. This one selects them all.
pub const ALL_LANES: u16 = u16::MAX;

/// 1.5 x 2^23. Floats of this size are whole numbers, so adding it to a small value rounds that
/// value, and leaves the result in the low bits of the mantissa.
const ROUNDING_BIAS: f32 = 12_582_912.0;

pub type Floats<S> = f32x16<S>;
/// Packed RGBA pixels, or indices.
pub type Words<S> = u32x16<S>;

/// One vector in memory, aligned so that it fills exactly one cache line.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub struct LaneBlock(pub [u32; LANES]);

impl LaneBlock {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Words<S> {
        Words::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, values: Words<S>) {
        values.store_array(&mut self.0);
    }
}

/// Each lane's own index: 0, 1, 2 and so on.
#[inline(always)]
pub fn lane_indices<S: Simd>(simd: S) -> Floats<S> {
    Floats::from_fn(simd, |lane| lane as f32)
}

/// Converts to integers, rounding towards zero. The values must fit in an `i32`.
#[inline(always)]
pub fn truncate<S: Simd>(values: Floats<S>) -> Words<S> {
    values.to_int::<i32x16<S>>().bitcast()
}

/// Rounds to the nearest whole numbers. It is exact for magnitudes below 2^22.
#[inline(always)]
pub fn round_to_whole<S: Simd>(values: Floats<S>) -> Floats<S> {
    values + ROUNDING_BIAS - ROUNDING_BIAS
}

/// Rounds to the nearest integers, in two's complement. Only the low 22 bits of each result are
/// valid, which is enough for texture coordinates that are about to be wrapped with a mask.
#[inline(always)]
pub fn round_low_bits<S: Simd>(values: Floats<S>) -> Words<S> {
    (values + ROUNDING_BIAS).bitcast()
}

/// The compass bearing of each direction: `atan2(east, north)`, in turns from -0.5 to 0.5.
#[inline(always)]
pub fn bearings<S: Simd>(east: Floats<S>, north: Floats<S>) -> Floats<S> {
    // Reduce to the first octant, where a polynomial gives the arctangent to 0.0001 radians.
    let tangent = east.abs().min(north.abs()) / east.abs().max(north.abs()).max(1e-9);
    let square = tangent * tangent;
    let polynomial =
        ((square * -0.038_986_5 + 0.146_264_5) * square - 0.321_175) * square + 0.999_213_8;
    let in_octant = tangent * polynomial;

    // Reflect the angle back into the direction's own octant.
    let is_mostly_east_west = east.abs().simd_gt(north.abs());
    let in_quadrant = is_mostly_east_west.select(-in_octant + FRAC_PI_2, in_octant);
    let in_half = north.simd_lt(0.0).select(-in_quadrant + PI, in_quadrant);
    in_half.copysign(east) * (1.0 / TAU)
}

/// Converts a vector mask to a lane bitmask.
#[inline(always)]
pub fn bits<S: Simd>(mask: mask32x16<S>) -> u16 {
    mask.to_bitmask() as u16
}

/// Converts a lane bitmask to a vector mask.
#[inline(always)]
pub fn mask<S: Simd>(simd: S, lanes: u16) -> mask32x16<S> {
    mask32x16::from_bitmask(simd, lanes.into())
}

/// The lowest lane of a bitmask that is not empty.
#[inline(always)]
pub fn first_lane(lanes: u16) -> usize {
    // The remainder lets the compiler drop the bounds check when this indexes a vector.
    lanes.trailing_zeros() as usize % LANES
}

/// The index of each bit that is set, from the lowest.
#[inline(always)]
pub fn set_bits(bits: impl Into<u64>) -> impl Iterator<Item = usize> {
    let mut remaining = bits.into();
    std::iter::from_fn(move || {
        let lowest = NonZero::new(remaining)?.trailing_zeros();
        remaining &= remaining - 1;
        Some(lowest as usize)
    })
}

/// Hints that `list[index]` will soon be used. The index may be past the end of the list.
#[inline(always)]
pub fn prefetch<T>(list: &[T], index: usize) {
    let address = list.as_ptr().wrapping_add(index);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has the instruction, which reads nothing and cannot fault.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    // Other processors are given no hint.
    let _ = address;
}

/// Loads the first 16 pixels of a slice. A shorter slice is padded with zeros.
#[inline(always)]
pub fn load_padded<S: Simd>(simd: S, pixels: &[u32]) -> Words<S> {
    match pixels.first_chunk() {
        Some(block) => Words::load_array_ref(simd, block),
        None => Words::load_array(simd, pad_tail(pixels)),
    }
}

/// Read, modify, write: replaces the 16 pixels from column `x`, or as many as the row has left.
#[inline(always)]
pub fn update<S: Simd>(
    simd: S,
    row: &mut [u32],
    x: usize,
    change: impl FnOnce(Words<S>) -> Words<S>,
) {
    let pixels = &mut row[x..];
    let changed = change(load_padded(simd, pixels));
    probe::wrote(simd, &pixels[..pixels.len().min(LANES)]);
    match pixels.first_chunk_mut() {
        Some(block) => changed.store_array(block),
        None => store_tail(changed.to_array(), pixels),
    }
}

/// Replaces a whole row from left to right, 16 pixels at a time. `next` is given the old pixels,
/// of which there may be fewer at the end of the row, and returns the new ones.
#[inline(always)]
pub fn overwrite<S: Simd>(simd: S, row: &mut [u32], mut next: impl FnMut(&[u32]) -> Words<S>) {
    probe::wrote(simd, row);
    let (blocks, tail) = row.as_chunks_mut();
    for block in blocks {
        next(block).store_array(block);
    }
    if !tail.is_empty() {
        store_tail(next(tail).to_array(), tail);
    }
}

/// Pads the last few pixels of a row to a whole vector.
#[cold]
fn pad_tail(tail: &[u32]) -> [u32; LANES] {
    let mut lanes = [0; LANES];
    lanes[..tail.len()].copy_from_slice(tail);
    lanes
}

/// Stores as much of a vector as fits in the last few pixels of a row.
#[cold]
fn store_tail(lanes: [u32; LANES], tail: &mut [u32]) {
    tail.copy_from_slice(&lanes[..tail.len()]);
}
