//! Painting along one row, for the renderers that work by rows.

use std::ops::Range;

use bevy::math::Vec2;
use fearless_simd::{prelude::*, u8x64};

use super::{
    lanes::{LANES, Split, Words, counting, update},
    probe,
};
use crate::content::Colour;

/// The columns of a row whose middles lie between two places.
#[inline(always)]
pub fn columns([from, to]: [f32; 2], row: &[u32]) -> Range<usize> {
    let column = |x: f32| (x + 0.5).min(row.len() as f32) as u32 as usize;
    column(from)..column(to.max(from))
}

#[inline(always)]
pub fn fill<S: Simd>(simd: S, row: &mut [u32], between: [f32; 2], colour: Colour) {
    let (span, paint) = (columns(between, row), Words::splat(simd, colour.0));
    if span.len() >= LANES {
        let pixels = &mut row[span];
        probe::wrote(simd, pixels);
        for block in pixels.as_chunks_mut().0 {
            paint.store_array(block);
        }
        let last = pixels.len() - LANES;
        paint.store_slice(&mut pixels[last..]);
    } else if !span.is_empty() {
        update(
            simd,
            row,
            span.start,
            #[inline(always)]
            |old| counting(simd).simd_lt(span.len() as f32).select(paint, old),
        );
    }
}

/// Pixels as they look in a headlight's beam.
#[inline(always)]
pub fn brightened<S: Simd>(dark: Words<S>) -> Split<S> {
    let bytes = dark.bitcast::<u8x64<S>>();
    Split::new(bytes.saturating_add(bytes).saturating_add(bytes).bitcast())
}

/// A convex quad: each edge's start, the y of its end, and its slope.
pub struct Quad([(Vec2, f32, f32); 4]);

impl Quad {
    #[inline]
    pub fn new(corners: [Vec2; 4]) -> Self {
        Self([0, 1, 2, 3].map(|i| (corners[i], corners[(i + 1) % 4])).map(|(a, b)| (a, b.y, (b.x - a.x) / (b.y - a.y))))
    }

    /// Where it starts and ends along a row. It runs a little over, so that no gap shows between neighbours.
    #[inline(always)]
    pub fn between(&self, row: usize) -> [f32; 2] {
        let (y, mut between) = (row as f32 + 0.5, [f32::MAX, f32::MIN]);
        for (start, end_y, slope) in self.0 {
            if (start.y <= y) != (end_y <= y) {
                let x = start.x + (y - start.y) * slope;
                between = [between[0].min(x - 0.05), between[1].max(x + 0.05)];
            }
        }
        between
    }
}
