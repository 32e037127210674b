//! The height code that tiles and sprites keep in each pixel's top byte.
//!
//! Of two things at one pixel the higher is the nearer, so taking the greater of two pixels is a depth test.
//! The lowest codes name the kinds of ground, and the rest measure models.
//!
//! On terrain, a code is measured from the land that the thing stands on. Tiles then keep that land's *elevation* too,
//! in the same steps, and the depth test is of the two added together.

use fearless_simd::prelude::*;

use crate::render::lanes::{Floats, Words, truncate};

pub const SHIFT: u32 = 24;

/// Nothing is here, and the plane below shows. In a sprite, the pixel is clear.
pub const HOLE: u32 = 0;
pub const CLIFF: u32 = 1;
pub const GROUND: u32 = 2;
/// Ground that a wheel mark has darkened.
pub const RUTTED: u32 = 3;
/// A model at ground level. Its higher parts count up from this.
pub const MODEL_FOOT: u32 = 4;
pub const STEPS_PER_METRE: f32 = 10.0;

/// The bits of a pixel that hold its colour.
pub const COLOUR_BITS: u32 = (1 << SHIFT) - 1;

/// The steps of height code in so many metres.
pub fn steps(metres: f32) -> i32 {
    (metres * STEPS_PER_METRE).round() as i32
}

/// The code of a height above the ground, but no less than `lowest`.
pub fn code_at_least(metres: f32, lowest: u32) -> u32 {
    (MODEL_FOOT as i32 + steps(metres)).max(lowest as i32) as u32
}

/// The codes of sixteen heights on a model.
#[inline(always)]
pub fn codes<S: Simd>(metres: Floats<S>) -> Words<S> {
    truncate((metres * STEPS_PER_METRE + MODEL_FOOT as f32 + 0.5).min(255.0))
}
