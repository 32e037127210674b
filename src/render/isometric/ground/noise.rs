//! Cheap smooth noise from sums of parabolic sine waves, with no table to look up.

use fearless_simd::prelude::*;

use crate::render::lanes::Floats;

/// Adding this to a float, and taking it off again, rounds it to the nearest whole number. It is 1.5 × 2²³.
const ROUNDING: f32 = 12_582_912.0;

/// The sine of so many turns, approximated by two parabolas.
#[inline(always)]
pub fn wave<S: Simd>(turns: Floats<S>) -> Floats<S> {
    // From -0.5 to 0.5.
    let phase = turns - ((turns + ROUNDING) - ROUNDING);
    phase * (phase.abs() * -16.0 + 8.0)
}

/// From -1 to 1, with bumps a few units across. Two waves are bent by a third, which hides their regularity.
#[inline(always)]
pub fn noise<S: Simd>(x: Floats<S>, z: Floats<S>) -> Floats<S> {
    let bend = wave(z * 0.083 - x * 0.047);
    wave(x * 0.131 + z * 0.057 + bend * 0.3) * 0.55
        + wave(z * 0.217 - x * 0.101 - bend * 0.25) * 0.45
}
