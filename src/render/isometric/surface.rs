//! What the full picture keeps about each pixel of a tile, beside its colour and height: six fields in one word.

use fearless_simd::prelude::*;

use super::tile::{BLOCKS, TilePixels};
use crate::render::lanes::{LaneBlock, Words};

/// Each field but the last is a share, which is kept in sixteenths and handled in 256ths.
#[derive(Clone, Copy)]
pub enum Field {
    /// Of the sunlight that the ground loses, even where a model hides that ground.
    Shade,
    /// Of water that ripples.
    Water,
    /// Of the plane below that shows.
    Sea,
    /// Of a reflection that shows.
    Gloss,
    /// Of a pixel on a model's edge that the model leaves open.
    Gap,
    /// A bit for each sample that a rut covers.
    Rut,
}

const FIELD_BITS: u32 = 5;
const FIELD_MASK: u32 = (1 << FIELD_BITS) - 1;
/// From sixteenths to 256ths.
const SHARE_SHIFT: u32 = 4;

impl Field {
    #[inline(always)]
    pub const fn shift(self) -> u32 {
        self as u32 * FIELD_BITS
    }

    #[inline(always)]
    pub const fn bits(self) -> u32 {
        FIELD_MASK << self.shift()
    }

    #[inline(always)]
    pub fn get<S: Simd>(self, surfaces: Words<S>) -> Words<S> {
        ((surfaces >> self.shift()) & FIELD_MASK) << SHARE_SHIFT
    }

    #[inline(always)]
    pub fn set<S: Simd>(self, surfaces: Words<S>, shares: Words<S>) -> Words<S> {
        let sixteenths = (shares + (1 << (SHARE_SHIFT - 1))) >> SHARE_SHIFT;
        surfaces & !self.bits() | sixteenths << self.shift()
    }

    /// Blends the field towards other shares, by weights in 256ths.
    #[inline(always)]
    pub fn blend<S: Simd>(
        self,
        surfaces: Words<S>,
        shares: Words<S>,
        weights: Words<S>,
    ) -> Words<S> {
        let kept = scaled(self.get(surfaces), complement(weights));
        self.set(surfaces, kept + scaled(shares, weights))
    }

    #[inline(always)]
    pub fn is_in_any<S: Simd>(self, surfaces: Words<S>) -> bool {
        (surfaces & self.bits()).simd_ne(0).any_true()
    }
}

/// The surfaces of a tile that is being painted.
pub struct SurfaceTile {
    pub blocks: TilePixels,
    /// If not, no pixel has any gloss or water.
    pub may_shine: bool,
}

impl Default for SurfaceTile {
    fn default() -> Self {
        Self {
            blocks: [LaneBlock::default(); BLOCKS],
            may_shine: false,
        }
    }
}

/// The product of two shares, each in 256ths.
#[inline(always)]
pub fn scaled<S: Simd>(shares: Words<S>, by: Words<S>) -> Words<S> {
    (shares * by) >> 8
}

/// What each share leaves of 256.
#[inline(always)]
pub fn complement<S: Simd>(shares: Words<S>) -> Words<S> {
    // In wrapping arithmetic, `!n` is -1 - n.
    !shares + 257
}
