//! Lighting, fogging and mixing the colours of sixteen pixels.

use fearless_simd::{prelude::*, u16x32};

use super::Words;
use crate::content::Colour;

/// Two channels of each pixel, with room to multiply.
type Channels<S> = u16x32<S>;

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
        Self(
            ((self.0 * light.0) >> 7).min(0xff),
            ((self.1 * light.1) >> 7).min(0xff),
        )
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
        Self::join(
            (self.0 << 8) + (other.0 - self.0) * share,
            (self.1 << 8) + (other.1 - self.1) * share,
        )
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
        Self([
            clear,
            clear,
            (fog.0 & 0xff_00ff) * share,
            (fog.0 >> 8 & 0xff_00ff) * share,
        ])
    }

    /// `share` is 256ths of the way to the fog.
    #[inline(always)]
    pub fn new(light: Colour, fog: Colour, share: u32) -> Self {
        let pair = |colour: Colour, shift: u32| (colour.0 >> shift) & 0xff_00ff;
        let factor = |shift| (((pair(light, shift) * (256 - share)) >> 8) & 0xff_00ff) + 0x1_0001;
        Self([
            factor(0),
            factor(8),
            pair(fog, 0) * share,
            pair(fog, 8) * share,
        ])
    }
}
