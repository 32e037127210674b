//! Round shapes and streaks with smooth edges, from each pixel's distance to a line segment: dust, sparks, rain and halos.

use bevy::math::{IRect, IVec2, Vec2};
use fearless_simd::prelude::*;

use crate::{
    content::Colour,
    render::lanes::{UnpackedColours, Words, lane_indices, truncate},
};

/// A solid blob's edge fades over this width.
const EDGE_PIXELS: f32 = 1.5;
/// A cloud fades from about its radius to nothing at this many times that.
const CLOUD_REACH: f32 = 1.35;
const CLOUD_HARDNESS: f32 = 1.3;

/// All its measures are in pixels.
#[derive(Clone, Copy)]
pub struct Blob {
    middle: Vec2,
    /// From its middle to one end of its segment.
    half_streak: Vec2,
    /// Where it has faded to nothing.
    reach: f32,
    /// At 1 it fades all the way from its middle. The greater this is, the narrower its edge.
    hardness: f32,
    colour: Colour,
    opacity: f32,
    /// It only brightens what is under it.
    is_light: bool,
}

impl Blob {
    /// One that is thinner than a pixel is fainter instead.
    pub fn solid(middle: Vec2, radius: f32, colour: Colour, opacity: f32) -> Self {
        let reach = radius.max(0.5) + EDGE_PIXELS / 2.0 + 0.25;
        Self {
            middle,
            half_streak: Vec2::ZERO,
            reach,
            hardness: (reach / (2.0 * EDGE_PIXELS)).max(1.0),
            colour,
            opacity: opacity * (2.0 * radius).min(1.0),
            is_light: false,
        }
    }

    pub fn cloud(middle: Vec2, radius: f32, colour: Colour, opacity: f32) -> Self {
        Self {
            reach: (radius * CLOUD_REACH).max(1.0),
            hardness: CLOUD_HARDNESS,
            ..Self::solid(middle, radius, colour, opacity)
        }
    }

    pub fn halo(middle: Vec2, reach: f32, colour: Colour, strength: f32) -> Self {
        Self {
            reach: reach.max(1.0),
            hardness: 1.0,
            is_light: true,
            ..Self::solid(middle, reach, colour, strength)
        }
    }

    /// The same, smeared back along the way that it has come.
    pub fn with_trail(self, travel: Vec2) -> Self {
        Self {
            middle: self.middle - travel / 2.0,
            half_streak: travel / 2.0,
            ..self
        }
    }

    pub fn bounds(&self) -> IRect {
        let half_size = self.half_streak.abs() + self.reach;
        IRect {
            min: (self.middle - half_size).floor().as_ivec2(),
            max: (self.middle + half_size).ceil().as_ivec2(),
        }
    }

    /// Its opacity at sixteen pixels from `at`, in 256ths.
    #[inline(always)]
    pub fn shares<S: Simd>(&self, simd: S, at: IVec2) -> Words<S> {
        let first = at.as_vec2() + 0.5 - self.middle;
        let x = lane_indices(simd) + first.x;
        let half = self.half_streak;
        let distance_squared = if half == Vec2::ZERO {
            x * x + first.y * first.y
        } else {
            let along = (x * half.x + first.y * half.y) * (1.0 / half.length_squared().max(1e-6));
            let along = along.max(-1.0).min(1.0);
            let across = x - along * half.x;
            let down = along * -half.y + first.y;
            across * across + down * down
        };
        let per_square = -self.hardness / (self.reach * self.reach);
        let falloff = (distance_squared * per_square + self.hardness)
            .max(0.0)
            .min(1.0);
        let mut curve = falloff * falloff;
        if self.is_light {
            // Light gathers closely round its source.
            curve *= curve * 0.6 + 0.4;
        }
        truncate(curve * (self.opacity * 256.0))
    }

    /// Lays it over some pixels, by its [`Self::shares`] there.
    #[inline(always)]
    pub fn blend<S: Simd>(&self, simd: S, old: Words<S>, shares: Words<S>) -> Words<S> {
        let colours = if self.is_light {
            // The screen blend multiplies what each colour lacks of white.
            !UnpackedColours::new(!old).times(UnpackedColours::splat(simd, Colour(!self.colour.0)))
        } else {
            Words::splat(simd, self.colour.0)
        };
        UnpackedColours::new(old).mix(UnpackedColours::new(colours), shares)
    }
}
