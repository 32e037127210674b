//! Cheap smooth noise from sums of parabolic sine waves, with no table to look up.

use fearless_simd::prelude::*;

use crate::render::lanes::{Floats, round_to_whole};

/// The sine of so many turns, approximated by two parabolas.
#[inline(always)]
pub fn wave<S: Simd>(turns: Floats<S>) -> Floats<S> {
    // From -0.5 to 0.5.
    let phase = turns - round_to_whole(turns);
    phase * (phase.abs() * -16.0 + 8.0)
}

/// From -1 to 1, with bumps a few units across. Two waves are bent by a third, which hides their regularity.
#[inline(always)]
pub fn noise<S: Simd>(x: Floats<S>, z: Floats<S>) -> Floats<S> {
    let bend = wave(z * 0.083 - x * 0.047);
    wave(x * 0.131 + z * 0.057 + bend * 0.3) * 0.55
        + wave(z * 0.217 - x * 0.101 - bend * 0.25) * 0.45
}

/// A number from -0.5 to 0.5 that is unrelated to those of the whole numbers next to this one.
#[inline(always)]
pub fn hash<S: Simd>(whole: Floats<S>) -> Floats<S> {
    let scrambled = wave(whole * 0.381_966) * 9.73;
    scrambled - round_to_whole(scrambled)
}
