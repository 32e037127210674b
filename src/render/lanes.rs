//! Sixteen pixels at a time: the vector types and the small kernels that renderers share.
//!
//! Kernels use only operations that round the same on every processor; no fused multiply-adds.
//! They loop with `for`: a closure that is not inlined loses its processor's vector instructions.

use std::sync::atomic::{Ordering, compiler_fence};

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

/// A bit for each lane, from the lowest.
#[inline(always)]
pub fn bits<S: Simd>(mask: mask32x16<S>) -> u16 {
    mask.to_bitmask() as u16
}

#[inline(always)]
pub fn mask<S: Simd>(simd: S, bits: u16) -> mask32x16<S> {
    mask32x16::from_bitmask(simd, bits.into())
}

/// Sixteen values on one cache line.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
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
pub fn fetch_nearby<S: Simd>(simd: S, table: &[u32], Block(lanes): &mut Block) -> bool {
    // Only a processor that holds all the lanes in one register can shuffle them quickly.
    if size_of::<S::u32s>() < size_of::<Block>() {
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

/// For each lane, the lane of `values` that it names.
#[inline(always)]
pub fn pick<S: Simd>(values: Words<S>, lanes: Words<S>) -> Words<S> {
    values.swizzle_dyn((lanes * 0x0404_0404 + 0x0302_0100).bitcast::<u8x64<S>>())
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

    pub fn signature(&self) -> f32 {
        (self.0[2] >> 8 | self.0[3]) as f32
    }

    /// Turns any pixel into this colour.
    #[inline(always)]
    pub fn solid(colour: Colour) -> Self {
        Self([0, 0, (colour.0 & 0xff_00ff) << 8, colour.0 & 0xff00])
    }

    /// `share` is 256ths of the way to the fog.
    #[inline(always)]
    pub fn new(light: Colour, fog: Colour, share: u32) -> Self {
        let pair = |colour: Colour, shift: u32| (colour.0 >> shift) & 0xff_00ff;
        let factor = |shift| (((pair(light, shift) * (256 - share)) >> 8) & 0xff_00ff) + 0x1_0001;
        Self([factor(0), factor(8), pair(fog, 0) * share, pair(fog, 8) * share])
    }
}
