//! Sixteen pixels at a time: the vector types and the small kernels that renderers share.
//!
//! Kernels use only operations that round the same on every processor; no fused multiply-adds.

use fearless_simd::{f32x16, i32x16, prelude::*, u16x32, u32x16};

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

/// Stores the pixels at `x`, and drops those past the end of the row.
#[inline(always)]
pub fn store<S: Simd>(pixels: Words<S>, row: &mut [u32], x: usize) {
    match row[x..].first_chunk_mut() {
        Some(whole) => pixels.store_array(whole),
        None => row[x..].iter_mut().zip(pixels.to_array()).for_each(|(pixel, value)| *pixel = value),
    }
}

#[inline(always)]
pub fn load<S: Simd>(simd: S, row: &[u32], x: usize) -> Words<S> {
    match row[x..].first_chunk() {
        Some(whole) => Words::load_array_ref(simd, whole),
        None => Words::from_fn(simd, |lane| row.get(x + lane).copied().unwrap_or(0)),
    }
}

/// Looks up each index in a table whose length is a power of two.
#[inline(always)]
pub fn fetch<S: Simd>(simd: S, table: &[u32], indices: Words<S>) -> Words<S> {
    let mask = table.len() - 1;
    let entry = |index: u32| table[index as usize & mask];
    // Where a texture is magnified, a few lanes hold all the indices that there are.
    let probes = [indices[0], indices[5], indices[10], indices[15]];
    let [a, b, c, d] = [
        indices.simd_eq(probes[0]),
        indices.simd_eq(probes[1]),
        indices.simd_eq(probes[2]),
        indices.simd_eq(probes[3]),
    ];
    if (a | b | c | d).all_true() {
        let last = c.select(Words::splat(simd, entry(probes[2])), Words::splat(simd, entry(probes[3])));
        a.select(Words::splat(simd, entry(probes[0])), b.select(Words::splat(simd, entry(probes[1])), last))
    } else {
        Words::load_array(simd, indices.to_array().map(entry))
    }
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

    /// Multiplies by a light, of which white changes nothing.
    #[inline(always)]
    pub fn lit(self, light: Self) -> Self {
        Self((self.0 * (light.0 + 1)) >> 8, (self.1 * (light.1 + 1)) >> 8)
    }

    /// The pixels `shares` 256ths of the way to `other`.
    #[inline(always)]
    pub fn mix(self, other: Self, shares: Words<S>) -> Words<S> {
        let share: Channels<S> = (shares | (shares << 16)).bitcast();
        // Wrapping makes (a << 8) + (b - a) * share right even when b is the smaller.
        let low = (self.0 << 8) + (other.0 - self.0) * share;
        let high = (self.1 << 8) + (other.1 - self.1) * share;
        ((low >> 8) | (high & 0xff00)).bitcast::<Words<S>>() | 0xff00_0000
    }
}
