//! Sixteen pixels at a time: the vector types and the small kernels that renderers share.
//!
//! Kernels use only operations that round the same on every processor; no fused multiply-adds.
//! They loop with `for`: a closure that is not inlined loses its processor's vector instructions.

use std::{
    f32::consts::{FRAC_PI_2, PI, TAU},
    sync::atomic::{Ordering, compiler_fence},
};

use fearless_simd::{f32x16, i32x16, mask32x16, prelude::*, u8x64, u16x32, u32x16};

use super::probe;
use crate::content::Colour;

pub const LANES: usize = 16;

pub type Floats<S> = f32x16<S>;
pub type Words<S> = u32x16<S>;
/// Two channels of each pixel, with room to multiply.
type Channels<S> = u16x32<S>;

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
    let eighth = t * (((square * -0.038_986_5 + 0.146_264_5) * square - 0.321_175) * square + 0.999_213_8);
    let quarter = east.abs().simd_gt(north.abs()).select(-eighth + FRAC_PI_2, eighth);
    north.simd_lt(0.0).select(-quarter + PI, quarter).copysign(east) * (1.0 / TAU)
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

/// Replaces the 16 pixels from `x`, or as many of them as the row has.
#[inline(always)]
pub fn update<S: Simd>(simd: S, row: &mut [u32], x: usize, change: impl FnOnce(Words<S>) -> Words<S>) {
    let rest = &mut row[x..];
    let old = match rest.first_chunk() {
        Some(whole) => Words::load_array_ref(simd, whole),
        None => Words::from_fn(simd, |lane| rest.get(lane).copied().unwrap_or(0)),
    };
    let new = change(old);
    probe::wrote(simd, &rest[..rest.len().min(LANES)]);
    match rest.first_chunk_mut() {
        Some(whole) => new.store_array(whole),
        None => (0..LANES).for_each(|lane| rest.get_mut(lane).into_iter().for_each(|pixel| *pixel = new[lane])),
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
        let last = next(rest).to_array();
        rest.copy_from_slice(&last[..rest.len()]);
    }
}

/// Replaces each index with its entry in a table.
///
/// Plain loads through stored indices beat every processor's gather instruction.
#[inline(always)]
pub fn fetch<S: Simd>(simd: S, table: &[u32], Block(lanes): &mut Block) {
    assert!(Words::load_array_ref(simd, lanes).simd_lt(table.len() as u32).all_true());
    for lane in lanes {
        // This stops the compiler from merging the loads back into a gather, and costs nothing.
        compiler_fence(Ordering::SeqCst);
        // SAFETY: all the lanes were checked at once above; checking each would double the cost.
        *lane = unsafe { *table.get_unchecked(*lane as usize) };
    }
}

/// As [`fetch`], if every index is near the first or the last, as in a magnified texture. Returns whether it was.
#[inline(always)]
fn fetch_nearby<S: Simd>(simd: S, table: &[u32], Block(lanes): &mut Block) -> bool {
    if !has_wide_registers::<S>() {
        return false;
    }
    let (indices, [first, last]) =
        (Words::load_array_ref(simd, lanes), [lanes[0], lanes[LANES - 1]].map(|index| index.wrapping_sub(8)));
    let (from_first, from_last) = (indices - first, indices - last);
    let is_first = from_first.simd_lt(LANES as u32);
    let picks = is_first.select(from_first, from_last);
    let window = |start: u32| table.get(start as usize..).and_then(<[u32]>::first_chunk::<LANES>);
    let (true, Some(first), Some(last)) = (picks.simd_lt(LANES as u32).all_true(), window(first), window(last)) else {
        return false;
    };
    is_first
        .select(pick(Words::load_array_ref(simd, first), picks), pick(Words::load_array_ref(simd, last), picks))
        .store_array(lanes);
    true
}

/// Each index's entry in a table.
#[inline(always)]
pub fn look_up<S: Simd>(simd: S, table: &[u32], indices: Words<S>) -> Words<S> {
    let mut block = Block(indices.to_array());
    fetch(simd, table, &mut block);
    Words::load_array_ref(simd, &block.0)
}

/// As [`fetch`], where the indices are often near each other.
#[inline(always)]
pub fn fetch_often_nearby<S: Simd>(simd: S, table: &[u32], block: &mut Block) {
    if !fetch_nearby(simd, table, block) {
        fetch(simd, table, block);
    }
}

/// For each lane, the lane of `values` that it names.
#[inline(always)]
pub fn pick<S: Simd>(values: Words<S>, lanes: Words<S>) -> Words<S> {
    values.swizzle_dyn(bytes_of(lanes))
}

/// As [`look_up`], for indices that rise from the first lane, and by less than 16 in all.
#[inline(always)]
pub fn spread<S: Simd>(simd: S, table: &[u32], indices: Words<S>) -> Words<S> {
    match table[indices[0] as usize..].first_chunk() {
        Some(window) if can_pick::<S>() => pick(Words::load_array_ref(simd, window), indices - indices[0]),
        _ => look_up(simd, table, indices),
    }
}

/// As [`look_up`], in a table of 1, 2 or 4 blocks. Indices past its end go round.
#[inline(always)]
pub fn pick_among<S: Simd, const N: usize>(simd: S, blocks: &[Block; N], indices: Words<S>) -> Words<S> {
    if N == 1 && can_pick::<S>() {
        return pick(Words::load_array_ref(simd, &blocks[0].0), indices & (LANES - 1) as u32);
    } else if !has_wide_registers::<S>() {
        return look_up(simd, bytemuck::cast_slice(blocks), indices & (N * LANES - 1) as u32);
    }
    let (bytes, mut pairs) = (bytes_of(indices & (2 * LANES - 1) as u32), [indices; 2]);
    for (pair, [Block(low), Block(high)]) in pairs.iter_mut().zip(blocks.as_chunks().0) {
        *pair = Words::load_array_ref(simd, low).concat_swizzle_dyn(Words::load_array_ref(simd, high), bytes);
    }
    if N == 2 { pairs[0] } else { (indices & (2 * LANES) as u32).simd_eq(0).select(pairs[0], pairs[1]) }
}

/// The places of the bytes of some lanes.
#[inline(always)]
fn bytes_of<S: Simd>(lanes: Words<S>) -> u8x64<S> {
    (lanes * 0x0404_0404 + 0x0302_0100).bitcast()
}

/// Whether [`pick`] is quicker than [`look_up`]. It is not on an x86-64 from before AVX2.
const fn can_pick<S: Simd>() -> bool {
    size_of::<S::u32s>() >= size_of::<Block>() / 2 || cfg!(target_arch = "aarch64")
}

/// Only a processor that holds all the lanes in one register can pick from two blocks quickly.
const fn has_wide_registers<S: Simd>() -> bool {
    size_of::<S::u32s>() == size_of::<Block>()
}

/// A colour as (red and blue, green and opacity).
#[derive(Clone, Copy)]
pub struct Split<S: Simd>(Channels<S>, Channels<S>);

impl<S: Simd> Split<S> {
    #[inline(always)]
    pub fn new(pixels: Words<S>) -> Self {
        let channels: Channels<S> = pixels.bitcast();
        Self(channels & 0xff, channels >> 8)
    }

    #[inline(always)]
    pub fn splat(simd: S, colour: Colour) -> Self {
        Self::new(Words::splat(simd, colour.0))
    }

    /// Lights the pixels and fogs them.
    #[inline(always)]
    pub fn graded(self, simd: S, grade: &Grade) -> Words<S> {
        let [low_times, high_times, low_plus, high_plus] = grade.0;
        Self::join(
            self.0 * pair(simd, low_times) + pair(simd, low_plus),
            self.1 * pair(simd, high_times) + pair(simd, high_plus),
        )
    }

    /// Each channel times the other's.
    #[inline(always)]
    pub fn times(self, other: Self) -> Words<S> {
        Self::join(self.0 * (other.0 + 1), self.1 * (other.1 + 1))
    }

    /// In a light whose channels are 128ths.
    #[inline(always)]
    pub fn lit(self, light: Self) -> Self {
        Self(((self.0 * light.0) >> 7).min(0xff), ((self.1 * light.1) >> 7).min(0xff))
    }

    /// From channels that are 256 times too large.
    #[inline(always)]
    fn join(low: Channels<S>, high: Channels<S>) -> Words<S> {
        (low >> 8).bitcast::<Words<S>>() | (high.bitcast::<Words<S>>() & 0xff00) | 0xff00_0000
    }

    /// The pixels `shares` 256ths of the way to `other`.
    #[inline(always)]
    pub fn mix(self, other: Self, shares: Words<S>) -> Words<S> {
        let share: Channels<S> = (shares | (shares << 16)).bitcast();
        // Wrapping makes (a << 8) + (b - a) * share right even when b is the smaller.
        Self::join((self.0 << 8) + (other.0 - self.0) * share, (self.1 << 8) + (other.1 - self.1) * share)
    }
}

#[inline(always)]
fn pair<S: Simd>(simd: S, channels: u32) -> Channels<S> {
    Words::splat(simd, channels).bitcast()
}

/// Light and fog as one multiply and add: factors and then addends, in 256ths, laid out as a [`Split`] is.
#[derive(Clone, Copy, Debug, Default)]
pub struct Grade([u32; 4]);

impl Grade {
    pub const NONE: Self = Self([0x100_0100, 0x100_0100, 0, 0]);

    /// As [`Self::new`] in white light.
    #[inline(always)]
    pub fn fog(fog: Colour, share: u32) -> Self {
        let clear = (256 - share) * 0x1_0001;
        Self([clear, clear, (fog.0 & 0xff_00ff) * share, (fog.0 >> 8 & 0xff_00ff) * share])
    }

    /// `share` is 256ths of the way to the fog.
    #[inline(always)]
    pub fn new(light: Colour, fog: Colour, share: u32) -> Self {
        let pair = |colour: Colour, shift: u32| (colour.0 >> shift) & 0xff_00ff;
        let factor = |shift| (((pair(light, shift) * (256 - share)) >> 8) & 0xff_00ff) + 0x1_0001;
        Self([factor(0), factor(8), pair(fog, 0) * share, pair(fog, 8) * share])
    }
}
