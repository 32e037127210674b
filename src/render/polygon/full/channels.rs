//! Fixed-point arithmetic on all four channels of 16 pixels. The fourth is kept, since it says how much a pixel glows.

use fearless_simd::{i16x32, prelude::*, u16x32};

use crate::render::lanes::{Floats, LaneBlock, Words, shuffle, truncate};

/// Weights and factors have this many bits after the point.
const FRACTION_BITS: u32 = 7;
/// A weight or a factor of 1.
pub const ONE: f32 = (1 << FRACTION_BITS) as f32;
/// Multiplying by this copies a 16-bit value into both halves of a `u32`.
pub const BOTH_HALVES: u32 = 0x0001_0001;

/// Sixteen colours at 16 bits a channel.
#[derive(Clone, Copy)]
pub struct Channels<S: Simd> {
    red_blue: u16x32<S>,
    green_alpha: u16x32<S>,
}

/// A number for each of sixteen pixels, in both halves of its lane.
#[derive(Clone, Copy)]
pub struct Weights<S: Simd>(u16x32<S>);

impl<S: Simd> Weights<S> {
    /// Each value must be between 0 and 2^16.
    #[inline(always)]
    pub fn new(values: Floats<S>) -> Self {
        Self::of_words(truncate(values))
    }

    #[inline(always)]
    pub fn of_words(values: Words<S>) -> Self {
        Self((values | (values << 16)).bitcast())
    }

    /// From values that have been multiplied by [`BOTH_HALVES`].
    #[inline(always)]
    pub fn of_pairs(pairs: Words<S>) -> Self {
        Self(pairs.bitcast())
    }
}

impl<S: Simd> Channels<S> {
    #[inline(always)]
    pub fn unpack(pixels: Words<S>) -> Self {
        let halves: u16x32<S> = pixels.bitcast();
        Self {
            red_blue: halves & 0xff,
            green_alpha: halves >> 8,
        }
    }

    #[inline(always)]
    pub fn splat(simd: S, pixel: u32) -> Self {
        Self::unpack(Words::splat(simd, pixel))
    }

    /// No channel may be over 255.
    #[inline(always)]
    pub fn pack(self) -> Words<S> {
        (self.red_blue | (self.green_alpha << 8)).bitcast()
    }

    #[inline(always)]
    pub fn load(simd: S, [red_blue, green_alpha]: &[LaneBlock; 2]) -> Self {
        Self {
            red_blue: red_blue.load(simd).bitcast(),
            green_alpha: green_alpha.load(simd).bitcast(),
        }
    }

    #[inline(always)]
    pub fn store(self, [red_blue, green_alpha]: &mut [LaneBlock; 2]) {
        red_blue.store(self.red_blue.bitcast());
        green_alpha.store(self.green_alpha.bitcast());
    }

    #[inline(always)]
    pub fn green(self) -> Words<S> {
        self.green_alpha.bitcast::<Words<S>>() & 0xffff
    }

    #[inline(always)]
    pub fn alpha(self) -> Words<S> {
        self.green_alpha.bitcast::<Words<S>>() >> 16
    }

    #[inline(always)]
    pub fn with_alpha(self, alpha: Words<S>) -> Self {
        Self {
            green_alpha: (self.green() | (alpha << 16)).bitcast(),
            ..self
        }
    }

    /// The least and the greatest of red, green and blue.
    #[inline(always)]
    pub fn extremes(self) -> [Words<S>; 2] {
        let red_blue: Words<S> = self.red_blue.bitcast();
        let red = red_blue & 0xffff;
        let blue = red_blue >> 16;
        [
            red.min(blue).min(self.green()),
            red.max(blue).max(self.green()),
        ]
    }

    /// Blends towards `other`, by weights of up to [`ONE`].
    #[inline(always)]
    pub fn lerp(self, other: Self, Weights(weights): Weights<S>) -> Self {
        Self {
            red_blue: lerp(self.red_blue, other.red_blue, weights),
            green_alpha: lerp(self.green_alpha, other.green_alpha, weights),
        }
    }

    /// Interpolates within a grid of packed colours: each pixel is between the lane in `from` and the next.
    #[inline(always)]
    pub fn between_lanes(grid: Words<S>, from: Words<S>, weights: Weights<S>) -> Self {
        Self::unpack(shuffle(grid, from)).lerp(Self::unpack(shuffle(grid, from + 1)), weights)
    }

    /// Multiplies channel by channel, by factors in which [`ONE`] is 1.
    #[inline(always)]
    pub fn scaled(self, factors: Self) -> Self {
        Self {
            red_blue: (self.red_blue * factors.red_blue) >> FRACTION_BITS,
            green_alpha: (self.green_alpha * factors.green_alpha) >> FRACTION_BITS,
        }
    }

    /// Multiplies channel by channel, by factors in which 255 is about 1.
    #[inline(always)]
    pub fn tinted(self, factors: Self) -> Self {
        self.scaled(factors).shifted_down(1)
    }

    #[inline(always)]
    pub fn times(self, Weights(weights): Weights<S>) -> Self {
        Self {
            red_blue: self.red_blue * weights,
            green_alpha: self.green_alpha * weights,
        }
    }

    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        Self {
            red_blue: self.red_blue + other.red_blue,
            green_alpha: self.green_alpha + other.green_alpha,
        }
    }

    /// The screen blend: adds `light`, but only by the share of each channel that is still dark.
    #[inline(always)]
    pub fn screened(self, light: Self) -> Self {
        Self {
            red_blue: self.red_blue + (((self.red_blue ^ 0xff) * light.red_blue) >> 8),
            green_alpha: self.green_alpha + (((self.green_alpha ^ 0xff) * light.green_alpha) >> 8),
        }
    }

    /// Channel by channel.
    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        Self {
            red_blue: self.red_blue.max(other.red_blue),
            green_alpha: self.green_alpha.max(other.green_alpha),
        }
    }

    /// Divides by 2 to this power.
    #[inline(always)]
    pub fn shifted_down(self, bits: u32) -> Self {
        Self {
            red_blue: self.red_blue >> bits,
            green_alpha: self.green_alpha >> bits,
        }
    }

    /// Clamps each channel to 255.
    #[inline(always)]
    pub fn saturated(self) -> Self {
        Self {
            red_blue: self.red_blue.min(0xff),
            green_alpha: self.green_alpha.min(0xff),
        }
    }
}

#[inline(always)]
fn lerp<S: Simd>(from: u16x32<S>, to: u16x32<S>, weights: u16x32<S>) -> u16x32<S> {
    // The difference may be negative, so the shift is a signed one.
    let change: i16x32<S> = ((to - from) * weights).bitcast();
    from + (change >> FRACTION_BITS).bitcast::<u16x32<S>>()
}

/// Packs red, green and blue, each clamped to 255, with no alpha. None may be negative.
#[inline(always)]
pub fn pack_rgb<S: Simd>([red, green, blue]: [Floats<S>; 3]) -> Words<S> {
    truncate(red.min(255.0)) | (truncate(green.min(255.0)) << 8) | (truncate(blue.min(255.0)) << 16)
}
