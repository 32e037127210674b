//! Splits the floor's texels along the edges that cross them, for the full picture. See `world/city/floor_edges.rs`.
//!
//! A row of pixels crosses such an edge at one column. So each texel on the row gets two colours, and that column.

use bevy::math::Vec2;
use fearless_simd::{i32x16, mask32x16, prelude::*};

use crate::{
    render::lanes::{Floats, OPAQUE, Words},
    world::city::floor_edges::packed,
};

/// Where a row of pixels crosses the edges of 16 texels.
pub struct Crossings<S: Simd> {
    pub columns: Floats<S>,
    /// Whether it goes from the texel's own side to the other there, and not the other way.
    pub leaves: mask32x16<S>,
}

/// The row runs along `start + step * column`, in texels that are mirrored by `mirror`. `start` is measured from
/// each texel's middle. One with no edge is left at a column beyond any frame.
#[inline(always)]
pub fn crossings<S: Simd>(
    simd: S,
    edges: Words<S>,
    start: [Floats<S>; 2],
    step: Vec2,
    mirror: Vec2,
) -> Crossings<S> {
    const TINY_RATE: f32 = 1e-9;
    let signed: i32x16<S> = edges.bitcast();
    let offsets = (signed >> packed::OFFSET_SHIFT) & packed::OFFSET_STEPS as i32;

    // How far beyond the edge the row is at its first column, and how that changes with each column.
    let mut beyond = offsets.to_float::<Floats<S>>() * -packed::OFFSET_STEP;
    let mut rate = Floats::splat(simd, 0.0);
    for (axis, shift) in packed::NORMAL_SHIFTS.into_iter().enumerate() {
        let steps = (signed << (32 - packed::NORMAL_BITS - shift)) >> (32 - packed::NORMAL_BITS);
        let normal = steps.to_float::<Floats<S>>() * (mirror[axis] / packed::NORMAL_STEPS);
        beyond += normal * start[axis];
        rate += normal * step[axis];
    }
    let rate = rate
        .abs()
        .simd_lt(TINY_RATE)
        .select(Floats::splat(simd, TINY_RATE), rate);
    let has_no_edge = edges.simd_eq(0);
    Crossings {
        columns: has_no_edge.select(Floats::splat(simd, f32::MAX), -beyond / rate),
        leaves: rate.simd_gt(0.0),
    }
}

/// The colours that lie beyond edges of paint.
#[inline(always)]
pub fn colours_beyond<S: Simd>(edges: Words<S>) -> Words<S> {
    const HALF_STEP: u32 = 0x04_0404;
    let red = (edges & 0x001f) << 3;
    let green = (edges & 0x03e0) << 6;
    let blue = (edges & 0x7c00) << 9;
    red | green | blue | HALF_STEP | OPAQUE
}
