//! Painting along one row, for the renderers that work by rows.

use std::ops::Range;

use bevy::math::Vec2;
use fearless_simd::{prelude::*, u8x64};

use super::{
    lanes::{LANES, Split, Words, update},
    probe,
};
use crate::content::Colour;

/// The columns of a row whose middles lie between two places.
#[inline(always)]
pub fn columns([from, to]: [f32; 2], row: &[u32]) -> Range<usize> {
    let (start, end) = (nearest_line(from, row.len()), nearest_line(to, row.len()));
    start..end.max(start)
}

/// The first column of each block of a row that has any of those. Whole blocks are quicker to read and write.
#[inline(always)]
pub fn blocks(between: [f32; 2], row: &[u32]) -> impl Iterator<Item = usize> + use<> {
    let span = columns(between, row);
    (span.start / LANES..if span.is_empty() {
        0
    } else {
        span.end.div_ceil(LANES)
    })
        .map(|block| block * LANES)
}

/// Of those between pixels, from 0 to `last`. Adding 2^23 rounds far more quickly than `as` does.
#[inline(always)]
fn nearest_line(place: f32, last: usize) -> usize {
    let held = if place > 0.0 { place } else { 0.0 };
    (((held + 8_388_608.0).to_bits() - 8_388_608.0_f32.to_bits()) as usize).min(last)
}

#[inline(always)]
pub fn fill<S: Simd>(simd: S, row: &mut [u32], between: [f32; 2], colour: Colour) {
    let span = columns(between, row);
    if !span.is_empty() {
        fill_span(simd, row, span, Words::splat(simd, colour.0));
    }
}

#[inline(always)]
pub fn fill_span<S: Simd>(
    simd: S,
    pixels: &mut [u32],
    Range { start, end }: Range<usize>,
    paint: Words<S>,
) {
    if end > start + LANES {
        let pixels = &mut pixels[start..end];
        probe::wrote(simd, pixels);
        paint.store_slice(&mut pixels[end - start - LANES..]);
        paint.store_slice(&mut pixels[..LANES]);
        // Between its ends, each store fills one cache line.
        let skipped = LANES - pixels.as_ptr().addr() / size_of::<u32>() % LANES;
        for block in pixels[skipped..].as_chunks_mut().0 {
            paint.store_array(block);
        }
    } else {
        let inside = Words::from_fn(simd, |lane| lane as u32).simd_lt((end - start) as u32);
        update(
            simd,
            pixels,
            start,
            #[inline(always)]
            |old| inside.select(paint, old),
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
        Self(
            [0, 1, 2, 3]
                .map(|i| (corners[i], corners[(i + 1) % 4]))
                .map(|(a, b)| (a, b.y, (b.x - a.x) / (b.y - a.y))),
        )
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
