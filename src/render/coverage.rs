//! Anti-aliased convex quads, blended over a finished frame. A pixel's coverage is its distance inside the nearest edge.

use bevy::math::{IRect, Vec2};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::lanes::{Floats, LANES, UnpackedColours, lane_indices, truncate, update};
use crate::content::{Colour, image::Image};

/// A pixel whose middle is on an edge gets this much. It is over a half, so that no seam shows between two quads.
const COVERAGE_ON_EDGE: f32 = 0.7;

/// The distance inside an edge is `normal . pixel + offset`.
#[derive(Clone, Copy)]
struct Edge {
    normal: Vec2,
    offset: f32,
}

/// The pixels of a frame that a quad may touch.
pub fn bounds_of(corners: [Vec2; 4], frame: &Image) -> IRect {
    let size = frame.size().as_vec2();
    let min = corners.into_iter().fold(size, Vec2::min) - 1.0;
    let max = corners.into_iter().fold(Vec2::ZERO, Vec2::max) + 2.0;
    IRect {
        min: min.clamp(Vec2::ZERO, size).as_ivec2(),
        max: max.clamp(Vec2::ZERO, size).as_ivec2(),
    }
}

/// The corners go round it in either direction, in pixels. A triangle repeats one.
#[simd]
pub fn blend_quad<S: Simd>(
    simd: S,
    frame: &mut Image,
    corners: [Vec2; 4],
    colour: Colour,
    opacity: f32,
) {
    let [a, b, c, d] = corners;
    let area = (c - a).perp_dot(d - b);
    if area == 0.0 {
        return;
    }
    let edges = [[a, b], [b, c], [c, d], [d, a]].map(|[from, to]| {
        match (to - from).perp().try_normalize() {
            Some(normal) => Edge {
                normal: normal * area.signum(),
                offset: COVERAGE_ON_EDGE - normal.dot(from) * area.signum(),
            },
            None => Edge {
                normal: Vec2::ZERO,
                offset: 1.0,
            },
        }
    });

    let bounds = bounds_of(corners, frame);
    let paint = UnpackedColours::splat(simd, colour);
    let width = frame.width;
    for y in bounds.min.y as usize..bounds.max.y as usize {
        // Each edge's distance at the row's left end, and the columns between which all are positive.
        let at_left =
            edges.map(|edge| edge.normal.dot(Vec2::new(0.5, y as f32 + 0.5)) + edge.offset);
        let mut first = bounds.min.x as f32;
        let mut end = bounds.max.x as f32;
        for (edge, distance) in edges.iter().zip(at_left) {
            if edge.normal.x > 0.0 {
                first = first.max(-distance / edge.normal.x);
            } else if edge.normal.x < 0.0 {
                end = end.min(1.0 - distance / edge.normal.x);
            }
        }

        let row = &mut frame.pixels[y * width..][..bounds.max.x as usize];
        for x in (first as usize..end as usize).step_by(LANES) {
            let columns = lane_indices(simd) + x as i32 as f32;
            let mut coverage = Floats::splat(simd, 1.0);
            for (edge, distance) in edges.iter().zip(at_left) {
                coverage = coverage.min(columns * edge.normal.x + distance);
            }
            let weights = truncate(coverage.max(0.0) * (256.0 * opacity));
            update(
                simd,
                row,
                x,
                #[inline(always)]
                |old| UnpackedColours::new(old).mix(paint, weights),
            );
        }
    }
}
