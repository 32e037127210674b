//! Fixed-point colour arithmetic on 16 pixels at once: lighting, fog and blending.
//!
//! A packed pixel has four 8-bit channels, with red in the lowest byte. They are unpacked into two
//! vectors of 16-bit integers, which leaves room to multiply each channel by a factor of up to
//! 256. The high byte of each product is then packed back into an opaque pixel.

use fearless_simd::{prelude::*, u16x32};

use super::Words;
use crate::content::Colour;

/// Selects the low byte of each half of a `u32`.
const LOW_BYTES: u32 = 0x00ff_00ff;
/// Multiplying by this copies a 16-bit value into both halves of a `u32`.
const BOTH_HALVES: u32 = 0x0001_0001;
/// The alpha bits of an opaque pixel.
pub const OPAQUE: u32 = 0xff00_0000;

/// Two channels of each of 16 pixels, at 16 bits each.
type ChannelPairs<S> = u16x32<S>;

/// Sixteen colours, unpacked to 16 bits a channel.
#[derive(Clone, Copy)]
pub struct UnpackedColours<S: Simd> {
    red_blue: ChannelPairs<S>,
    green_alpha: ChannelPairs<S>,
}

impl<S: Simd> UnpackedColours<S> {
    #[inline(always)]
    pub fn new(pixels: Words<S>) -> Self {
        let halves: ChannelPairs<S> = pixels.bitcast();
        Self {
            red_blue: halves & 0xff,
            green_alpha: halves >> 8,
        }
    }

    #[inline(always)]
    pub fn splat(simd: S, colour: Colour) -> Self {
        Self::new(Words::splat(simd, colour.0))
    }

    /// Applies light and fog, and packs the result.
    #[inline(always)]
    pub fn transformed(self, simd: S, transform: &ColourTransform) -> Words<S> {
        let ColourTransform { factors, offsets } = *transform;
        pack(
            self.red_blue * splat_pair(simd, factors.red_blue) + splat_pair(simd, offsets.red_blue),
            self.green_alpha * splat_pair(simd, factors.green_alpha)
                + splat_pair(simd, offsets.green_alpha),
        )
    }

    /// Modulates: multiplies channel by channel, with 255 counting as 1, and packs the result.
    #[inline(always)]
    pub fn times(self, other: Self) -> Words<S> {
        pack(
            self.red_blue * (other.red_blue + 1),
            self.green_alpha * (other.green_alpha + 1),
        )
    }

    /// Multiplies by a lightmap's texels, with 128 counting as 1, so that light can also brighten.
    #[inline(always)]
    pub fn lit(self, light: Self) -> Self {
        Self {
            red_blue: ((self.red_blue * light.red_blue) >> 7).min(0xff),
            green_alpha: ((self.green_alpha * light.green_alpha) >> 7).min(0xff),
        }
    }

    /// Blends towards `other` by each pixel's weight, from 0 to 256, and packs the result.
    #[inline(always)]
    pub fn mix(self, other: Self, weights: Words<S>) -> Words<S> {
        let [red_blue, green_alpha] = self.blended(other, weights);
        pack(red_blue, green_alpha)
    }

    /// As [`Self::mix`], but alpha is blended too.
    #[inline(always)]
    pub fn mix_with_alpha(self, other: Self, weights: Words<S>) -> Words<S> {
        let [red_blue, green_alpha] = self.blended(other, weights);
        ((red_blue >> 8) | (green_alpha & 0xff00)).bitcast()
    }

    /// In 8.8 fixed point.
    #[inline(always)]
    fn blended(self, other: Self, weights: Words<S>) -> [ChannelPairs<S>; 2] {
        let weights: ChannelPairs<S> = (weights | (weights << 16)).bitcast();
        // The arithmetic wraps, so 256a + (b - a) * weight is right even when b is less than a.
        [
            (self.red_blue << 8) + (other.red_blue - self.red_blue) * weights,
            (self.green_alpha << 8) + (other.green_alpha - self.green_alpha) * weights,
        ]
    }
}

/// The average of each byte of two pixels, rounded down.
#[inline(always)]
pub fn average<S: Simd>(a: Words<S>, b: Words<S>) -> Words<S> {
    (a & b) + (((a ^ b) >> 1) & 0x7f7f_7f7f)
}

/// The red, green and blue of `colours`, with the alpha of `source`.
#[inline(always)]
pub fn with_alpha_of<S: Simd>(source: Words<S>, colours: Words<S>) -> Words<S> {
    (colours & !OPAQUE) | (source & OPAQUE)
}

/// Packs channels in 8.8 fixed point into opaque pixels.
#[inline(always)]
fn pack<S: Simd>(red_blue: ChannelPairs<S>, green_alpha: ChannelPairs<S>) -> Words<S> {
    let red_blue = (red_blue >> 8).bitcast::<Words<S>>();
    let green = green_alpha.bitcast::<Words<S>>() & 0xff00;
    red_blue | green | OPAQUE
}

/// Gives every pixel the same two 16-bit channels.
#[inline(always)]
fn splat_pair<S: Simd>(simd: S, pair: u32) -> ChannelPairs<S> {
    Words::splat(simd, pair).bitcast()
}

/// Light and fog folded into one multiply and add: `(colour * factor + offset) / 256`.
#[derive(Clone, Copy, Debug, Default)]
pub struct ColourTransform {
    factors: WideColour,
    offsets: WideColour,
}

impl ColourTransform {
    /// Leaves colours as they are.
    pub const NONE: Self = Self {
        factors: WideColour::splat(256),
        offsets: WideColour::splat(0),
    };

    /// Multiplies by `light`, and then blends towards `fog` by a weight from 0 to 256.
    #[inline(always)]
    pub fn new(light: Colour, fog: Colour, fog_weight: u32) -> Self {
        let through_fog = WideColour::scaled(light, 256 - fog_weight);
        // Adding 1 turns full light, 255, into a factor of 256.
        let factor = |pair: u32| ((pair >> 8) & LOW_BYTES) + BOTH_HALVES;
        Self {
            factors: WideColour {
                red_blue: factor(through_fog.red_blue),
                green_alpha: factor(through_fog.green_alpha),
            },
            offsets: WideColour::scaled(fog, fog_weight),
        }
    }

    /// Only blends towards `fog`, by a weight from 0 to 256.
    #[inline(always)]
    pub fn fog(fog: Colour, fog_weight: u32) -> Self {
        Self {
            factors: WideColour::splat(256 - fog_weight),
            offsets: WideColour::scaled(fog, fog_weight),
        }
    }
}

/// One colour at 16 bits a channel, with the channels paired as in [`UnpackedColours`].
#[derive(Clone, Copy, Debug, Default)]
struct WideColour {
    red_blue: u32,
    green_alpha: u32,
}

impl WideColour {
    #[inline(always)]
    const fn splat(channel: u32) -> Self {
        Self {
            red_blue: channel * BOTH_HALVES,
            green_alpha: channel * BOTH_HALVES,
        }
    }

    /// Each channel of `colour` times a factor of at most 256.
    #[inline(always)]
    fn scaled(colour: Colour, factor: u32) -> Self {
        Self {
            red_blue: (colour.0 & LOW_BYTES) * factor,
            green_alpha: ((colour.0 >> 8) & LOW_BYTES) * factor,
        }
    }
}
