//! Which samples a polygon covers. Each pixel has four, on a rotated grid.
//!
//! A tile is taken in *strips* of four rows. The lanes of a strip's spans are its rows and, within each, the samples.

use std::ops::Range;

use fearless_simd::{i32x16, prelude::*};

use crate::{
    render::{
        lanes::{Floats, LANES, Words, bits_between},
        polygon::{
            canvas::ROWS,
            depth_buffer::{DepthPlane, exact_key},
            setup::{PolygonSetup, RowSpans},
        },
    },
    world::mesh::DepthLayer,
};

pub const SAMPLES: usize = 4;
/// From a pixel's centre, across and down. No two share a row or a column, so a near-level edge has four steps.
pub const SAMPLE_OFFSETS: [[f32; 2]; SAMPLES] = [
    [-0.125, -0.375],
    [0.375, -0.125],
    [-0.375, 0.125],
    [0.125, 0.375],
];
/// The greatest of those offsets.
pub const SAMPLE_REACH: f32 = 0.375;
pub const STRIP_ROWS: usize = LANES / SAMPLES;
pub const STRIPS: usize = ROWS / STRIP_ROWS;

/// For a lane of a strip's spans, its row in the strip.
#[inline(always)]
fn lane_rows<S: Simd>(simd: S) -> Floats<S> {
    Floats::from_fn(simd, |lane| (lane / SAMPLES) as f32)
}

/// Likewise, its sample's offsets.
#[inline(always)]
fn lane_offsets<S: Simd>(simd: S) -> [Floats<S>; 2] {
    [
        Floats::from_fn(simd, |lane| SAMPLE_OFFSETS[lane % SAMPLES][0]),
        Floats::from_fn(simd, |lane| SAMPLE_OFFSETS[lane % SAMPLES][1]),
    ]
}

/// For each row and sample of a strip, a plane's value in the frame's first column.
#[inline(always)]
pub fn first_column_depths<S: Simd>(
    simd: S,
    DepthPlane(plane): DepthPlane,
    strip: usize,
) -> Floats<S> {
    let [across, down] = lane_offsets(simd);
    let rows = lane_rows(simd) + down + (strip * STRIP_ROWS) as i32 as f32;
    rows * plane.y + plane.z + across * plane.x
}

/// The part of a polygon that is in one band.
pub struct SampledPolygon<S: Simd> {
    /// The tiles that it may cover.
    pub tiles: Range<usize>,
    /// The strips that it may cover.
    pub strips: Range<usize>,
    spans: [RowSpans<S>; STRIPS],
    pub plane: DepthPlane,
    /// None of its keys is greater, but for their face numbers.
    pub nearest_key: u32,
}

impl<S: Simd> SampledPolygon<S> {
    #[inline(always)]
    pub fn new(simd: S, polygon: &PolygonSetup, top: usize, layer: DepthLayer) -> Self {
        let first_row = usize::from(polygon.rows.first).saturating_sub(top);
        let last_row = (usize::from(polygon.rows.last) - top).min(ROWS - 1);
        let strips = first_row / STRIP_ROWS..last_row / STRIP_ROWS + 1;

        let zero = i32x16::splat(simd, 0);
        let mut spans = [RowSpans {
            start: zero,
            end: zero,
        }; STRIPS];
        let mut starts = i32x16::splat(simd, i32::MAX - LANES as i32);
        let mut ends = zero;
        for strip in strips.clone() {
            let first_row = top + strip * STRIP_ROWS;
            let own = polygon.spans_at(simd, first_row, lane_rows(simd), Some(lane_offsets(simd)));
            let has_samples = own.start.simd_lt(own.end);
            starts = has_samples.select(starts.min(own.start), starts);
            ends = has_samples.select(ends.max(own.end), ends);
            spans[strip % STRIPS] = own;
        }

        Self {
            tiles: starts.reduce_min() as usize / LANES
                ..(ends.reduce_max() as usize).div_ceil(LANES),
            strips,
            spans,
            plane: DepthPlane::new(polygon, top, layer),
            nearest_key: exact_key(polygon.max_inverse_depth, layer),
        }
    }

    /// How much greater its inverse depth is at one of a pixel's samples than at the centre.
    #[inline(always)]
    pub fn depth_offset(&self, sample: usize) -> f32 {
        let [across, down] = SAMPLE_OFFSETS[sample];
        self.plane.0.x * across + self.plane.0.y * down
    }

    /// Whether it covers every sample of a tile.
    #[inline(always)]
    pub fn fills(&self, tile: usize) -> bool {
        let [a, b, c, d] = &self.spans;
        let start = a.start.max(b.start).max(c.start.max(d.start));
        let end = a.end.min(b.end).min(c.end.min(d.end));
        (start.simd_le((tile * LANES) as i32) & end.simd_ge(((tile + 1) * LANES) as i32)).all_true()
    }

    /// For each row and sample of a tile's strip, a bit for each pixel in which it covers that sample.
    #[inline(always)]
    pub fn coverage(&self, simd: S, tile: usize, strip: usize) -> Words<S> {
        let left = (tile * LANES) as i32;
        let spans = &self.spans[strip % STRIPS];
        bits_between(simd, [spans.start - left, spans.end - left])
    }
}
