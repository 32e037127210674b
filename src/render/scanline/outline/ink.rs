//! Turns the accumulator's sums into pixels: lights and fogs them, and blends them over the frame.

use std::ops::{Neg, Range, Sub};

use bevy::math::Vec3;
use fearless_simd::{i16x32, prelude::*, u16x32};

use super::accumulator::SUBROW_BITS;
use crate::{
    content::Colour,
    render::{
        lanes::{LANES, OPAQUE, Words, truncate, update},
        scanline::smooth::Mirrors,
        spans::fill_span,
    },
};

const LOW_BYTES: u32 = 0x00ff_00ff;
const BOTH_HALVES: u32 = 0x0001_0001;
/// A shadow's alpha is this many bits less than an opaque colour's, so that many can overlap before their sum overflows.
const SHADOW_HEADROOM_BITS: u32 = 5;

/// A colour with premultiplied alpha, or a sum or difference of them. From the lowest, it has 16 bits for each of red,
/// blue, green and alpha, so that one integer operation serves all four.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct Signal(u64);

impl Signal {
    pub const NOTHING: Self = Self(0);
    pub const SHADOW: Self = Self((256 >> SHADOW_HEADROOM_BITS) << 48);

    #[inline(always)]
    pub fn opaque(colour: Colour) -> Self {
        let [red_blue, green_alpha] = channel_pairs(colour.0 | OPAQUE);
        Self(u64::from(red_blue) | u64::from(green_alpha) << 32)
    }

    #[inline(always)]
    pub(super) fn add_weighted(&mut self, other: Self, weight: u32) {
        self.0 = self.0.wrapping_add(other.0.wrapping_mul(weight.into()));
    }
}

impl Sub for Signal {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0.wrapping_sub(other.0))
    }
}

impl Neg for Signal {
    type Output = Self;

    fn neg(self) -> Self {
        Self::NOTHING - self
    }
}

/// Red and blue, and green and alpha.
#[inline(always)]
fn channel_pairs(pixel: u32) -> [u32; 2] {
    [pixel & LOW_BYTES, pixel >> 8 & LOW_BYTES]
}

/// How one row of an outline is painted.
#[derive(Clone, Copy)]
pub struct Ink<'a> {
    /// Multiplies its colours, with 128 counting as 1.
    pub light: Colour,
    pub fog: Colour,
    /// This and the opacity are in 256ths.
    pub fog_share: u32,
    pub opacity: u32,
    /// It is a reflection, and shows only in these.
    pub mirrors: Option<&'a Mirrors>,
    /// Its edges carry [`Signal::SHADOW`].
    pub is_shadow: bool,
}

impl<'a> Ink<'a> {
    /// Leaves colours as they are.
    pub const PLAIN: Self = Self {
        light: Colour::hex(0x808080),
        fog: Colour::WHITE,
        fog_share: 0,
        opacity: 256,
        mirrors: None,
        is_shadow: false,
    };

    /// The value of [`Self::light`] that scales each channel by so much, up to 2.
    pub fn light_of(factors: Vec3) -> Colour {
        Colour::from_rgb(factors * (128.0 / 255.0))
    }

    #[inline(always)]
    pub(super) fn brush<S: Simd>(self, simd: S) -> Brush<'a, S> {
        let [light_red_blue, light_green] = channel_pairs(self.light.0);
        let [fog_red_blue, fog_green] = channel_pairs(self.fog.0);
        let scaled_fog = |pair: u32| (pair * self.fog_share) >> 8 & LOW_BYTES;
        let headroom = u32::from(self.is_shadow) * SHADOW_HEADROOM_BITS;
        Brush {
            shift: SUBROW_BITS - headroom,
            light: [splat(simd, light_red_blue), splat(simd, light_green)],
            through_fog: splat(simd, (256 - self.fog_share) * BOTH_HALVES),
            fog: [
                splat(simd, scaled_fog(fog_red_blue)),
                splat(simd, scaled_fog(fog_green)),
            ],
            opacity: self.opacity,
            mirrors: self.mirrors,
        }
    }
}

/// Two channels of each of sixteen pixels.
type ChannelPairs<S> = u16x32<S>;

#[inline(always)]
fn splat<S: Simd>(simd: S, pair: u32) -> ChannelPairs<S> {
    Words::splat(simd, pair).bitcast()
}

/// An [`Ink`] in vectors. Each array has red and blue, and then green and alpha.
pub(super) struct Brush<'a, S: Simd> {
    /// Takes a sum to 8 bits.
    shift: u32,
    light: [ChannelPairs<S>; 2],
    through_fog: ChannelPairs<S>,
    fog: [ChannelPairs<S>; 2],
    opacity: u32,
    mirrors: Option<&'a Mirrors>,
}

/// Sixteen colours that have been lit and fogged. No channel is greater than its alpha.
#[derive(Clone, Copy)]
struct Premultiplied<S: Simd> {
    channels: [ChannelPairs<S>; 2],
    /// In both halves of each pixel.
    alpha: ChannelPairs<S>,
}

impl<S: Simd> Brush<'_, S> {
    /// Paints the sixteen pixels from column `x`.
    #[inline(always)]
    pub fn paint_block(&self, simd: S, sums: [Words<S>; 2], row: &mut [u32], x: usize) {
        self.blend(simd, self.shade(sums), row, x);
    }

    /// Paints whole blocks, all of whose pixels have one sum.
    #[inline(always)]
    pub fn paint_flat(&self, simd: S, sum: [u32; 2], row: &mut [u32], columns: Range<usize>) {
        let source = self.shade([Words::splat(simd, sum[0]), Words::splat(simd, sum[1])]);
        let is_opaque = sum[1] >> (16 + self.shift) == 0xff && self.opacity == 256;
        if is_opaque && self.mirrors.is_none() {
            let [red_blue, green] = source.channels;
            fill_span(simd, row, columns, pack(red_blue << 8, green << 8));
        } else {
            for x in columns.step_by(LANES) {
                self.blend(simd, source, row, x);
            }
        }
    }

    #[inline(always)]
    fn shade(&self, sums: [Words<S>; 2]) -> Premultiplied<S> {
        let red_blue = self.to_bytes(sums[0]);
        let green_alpha = self.to_bytes(sums[1]);
        let alpha = green_alpha.bitcast::<Words<S>>() >> 16;
        let alpha: ChannelPairs<S> = (alpha | (alpha << 16)).bitcast();
        Premultiplied {
            channels: [
                self.light_and_fog(0, red_blue, alpha),
                self.light_and_fog(1, green_alpha, alpha),
            ],
            alpha,
        }
    }

    /// Edges that cross can take a sum out of range, and so can shadows that overlap.
    #[inline(always)]
    fn to_bytes(&self, sums: Words<S>) -> ChannelPairs<S> {
        let channels = sums.bitcast::<i16x32<S>>() >> self.shift;
        channels.max(0).min(0xff).bitcast()
    }

    #[inline(always)]
    fn light_and_fog(
        &self,
        pair: usize,
        channels: ChannelPairs<S>,
        alpha: ChannelPairs<S>,
    ) -> ChannelPairs<S> {
        let lit = ((channels * self.light[pair]) >> 7).min(alpha);
        (lit * self.through_fog + alpha * self.fog[pair]) >> 8
    }

    /// Porter and Duff's "over".
    #[inline(always)]
    fn blend(&self, simd: S, source: Premultiplied<S>, row: &mut [u32], x: usize) {
        let weights = match self.mirrors {
            Some(mirrors) => {
                let weights = truncate(mirrors.strengths(simd, x) * self.opacity as i32 as f32);
                (weights | (weights << 16)).bitcast()
            }
            None => splat(simd, self.opacity * BOTH_HALVES),
        };
        // Rounding the cover up keeps the sums below within 16 bits. An alpha of 255 covers all.
        let cover = (source.alpha * weights + 0xff) >> 8;
        let kept = splat(simd, 256 * BOTH_HALVES) - (cover + (cover >> 7)).min(256);
        update(
            simd,
            row,
            x,
            #[inline(always)]
            |old| {
                let old: ChannelPairs<S> = old.bitcast();
                pack(
                    (old & 0xff) * kept + source.channels[0] * weights,
                    (old >> 8) * kept + source.channels[1] * weights,
                )
            },
        );
    }
}

/// Packs channels in 8.8 fixed point into opaque pixels.
#[inline(always)]
fn pack<S: Simd>(red_blue: ChannelPairs<S>, green_alpha: ChannelPairs<S>) -> Words<S> {
    ((red_blue >> 8) | (green_alpha & 0xff00)).bitcast::<Words<S>>() | OPAQUE
}
