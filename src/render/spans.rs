//! Horizontal spans: finding the pixels that a shape covers in one row, and filling them.
//!
//! A pixel is covered if its centre is. Shapes that share an edge therefore share no pixel.

use std::ops::Range;

use bevy::math::Vec2;
use fearless_simd::{prelude::*, u8x64};

use super::{
    lanes::{Floats, LANES, UnpackedColours, Words, lane_indices, update},
    probe,
};
use crate::content::Colour;

/// The columns of `row` whose centres lie between two x coordinates.
#[inline(always)]
pub fn columns([left, right]: [f32; 2], row: &[u32]) -> Range<usize> {
    let start = round_to_column(left, row.len());
    let end = round_to_column(right, row.len());
    start..end.max(start)
}

/// The first column of each aligned block of 16 pixels that holds any of those [`columns`].
/// Aligned blocks are quicker to read and write.
#[inline(always)]
pub fn blocks(ends: [f32; 2], row: &[u32]) -> impl Iterator<Item = usize> + use<> {
    let span = columns(ends, row);
    let first_block = span.start / LANES;
    let end_block = if span.is_empty() {
        first_block
    } else {
        span.end.div_ceil(LANES)
    };
    (first_block..end_block).map(|block| block * LANES)
}

/// Rounds an x coordinate to the nearest boundary between pixels, from 0 to `width`.
#[inline(always)]
fn round_to_column(x: f32, width: usize) -> usize {
    /// Adding 2^23 to a small positive float leaves it, rounded, in the mantissa. That is far
    /// quicker than `as`, which has to saturate.
    const BIAS: f32 = 8_388_608.0;

    // Unlike `max`, this is a single instruction. It also turns NaN into 0.
    let x = if x > 0.0 { x } else { 0.0 };
    let rounded = (x + BIAS).to_bits() - BIAS.to_bits();
    (rounded as usize).min(width)
}

/// Fills a row between two x coordinates, which may be outside it.
#[inline(always)]
pub fn fill<S: Simd>(simd: S, row: &mut [u32], ends: [f32; 2], colour: Colour) {
    let span = columns(ends, row);
    if !span.is_empty() {
        fill_span(simd, row, span, Words::splat(simd, colour.0));
    }
}

/// Fills `pixels[span]` with the colour that is in every lane of `colour`.
#[inline(always)]
pub fn fill_span<S: Simd>(simd: S, pixels: &mut [u32], span: Range<usize>, colour: Words<S>) {
    let Range { start, end } = span;
    if end > start + LANES {
        let pixels = &mut pixels[start..end];
        probe::wrote(simd, pixels);

        // An unaligned store covers each end, and overlaps the aligned ones between them, each of
        // which fills one cache line.
        colour.store_slice(&mut pixels[end - start - LANES..]);
        colour.store_slice(&mut pixels[..LANES]);
        let misalignment = (pixels.as_ptr().addr() / size_of::<u32>()) % LANES;
        for block in pixels[LANES - misalignment..].as_chunks_mut().0 {
            colour.store_array(block);
        }
    } else {
        fill_short_span(simd, pixels, start, (end - start) as u32, colour);
    }
}

/// As [`fill_span`], for up to 16 pixels.
#[inline(always)]
pub fn fill_short_span<S: Simd>(
    simd: S,
    pixels: &mut [u32],
    start: usize,
    length: u32,
    colour: Words<S>,
) {
    let is_in_span = Words::from_fn(simd, |lane| lane as u32).simd_lt(length);
    update(
        simd,
        pixels,
        start,
        #[inline(always)]
        |old| is_in_span.select(colour, old),
    );
}

/// Pixels as they look in a headlight's beam: three times as bright, saturating.
#[inline(always)]
pub fn brightened<S: Simd>(pixels: Words<S>) -> UnpackedColours<S> {
    let channels = pixels.bitcast::<u8x64<S>>();
    let tripled = channels.saturating_add(channels).saturating_add(channels);
    UnpackedColours::new(tripled.bitcast())
}

/// A convex quadrilateral, set up for scan conversion.
pub struct Quad {
    edges: [QuadEdge; 4],
}

#[derive(Clone, Copy)]
struct QuadEdge {
    start: Vec2,
    end_y: f32,
    x_per_row: f32,
}

impl Quad {
    /// Each span is widened by this many pixels at both ends, so that rounding leaves no crack
    /// between neighbouring quads.
    const OVERLAP: f32 = 0.05;

    /// The corners go round it, in either direction.
    #[inline]
    pub fn new(corners: [Vec2; 4]) -> Self {
        let edges = [0, 1, 2, 3].map(|index| {
            let start = corners[index];
            let end = corners[(index + 1) % 4];
            QuadEdge {
                start,
                end_y: end.y,
                x_per_row: (end.x - start.x) / (end.y - start.y),
            }
        });
        Self { edges }
    }

    /// Its left and right x coordinates along the middle of a row. If it misses the row, the left
    /// is the greater.
    #[inline(always)]
    pub fn between(&self, row: usize) -> [f32; 2] {
        let y = row as f32 + 0.5;
        let mut left = f32::MAX;
        let mut right = f32::MIN;
        for edge in self.edges {
            let crosses_row = (edge.start.y <= y) != (edge.end_y <= y);
            if crosses_row {
                let x = edge.start.x + (y - edge.start.y) * edge.x_per_row;
                left = left.min(x - Self::OVERLAP);
                right = right.max(x + Self::OVERLAP);
            }
        }
        [left, right]
    }

    /// As [`Self::between`], for the sixteen rows from `first_row`.
    #[inline(always)]
    pub fn between_each<S: Simd>(&self, simd: S, first_row: usize) -> [Floats<S>; 2] {
        let y = lane_indices(simd) + (first_row as i32 as f32 + 0.5);
        let mut left = Floats::splat(simd, f32::MAX);
        let mut right = Floats::splat(simd, f32::MIN);
        for edge in &self.edges {
            let crosses_row = y.simd_ge(edge.start.y) ^ y.simd_ge(edge.end_y);
            let x = (y - edge.start.y) * edge.x_per_row + edge.start.x;
            left = crosses_row.select(left.min(x - Self::OVERLAP), left);
            right = crosses_row.select(right.max(x + Self::OVERLAP), right);
        }
        [left, right]
    }
}
