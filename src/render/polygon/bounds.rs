//! Frustum culling by screen-space bounding boxes, for sixteen chunks or polygons at a time, one to a lane.
//!
//! A shape's box takes in its corners that are in front of the near plane, and the points where its edges cross that
//! plane. The box is then cut to the frame, and the shape is culled if no pixel centre is left in it.

use std::ops::Range;

use bevy::math::{Mat3, Vec3};
use fearless_simd::{mask32x16, prelude::*};

use super::{
    canvas::ROWS,
    perspective::{NEAR_METRES, Perspective},
};
use crate::{
    render::lanes::{Floats, LANES, bits},
    world::mesh::Chunk,
};

/// Every polygon is grown by this much, which closes the cracks at T-junctions.
pub const OVERLAP_PIXELS: f32 = 1.0 / 48.0;

/// The edges of a box, as pairs of corners. Bit `n` of a corner's number is set if it is at the far end of axis `n`.
const BOX_EDGES: [[usize; 2]; 12] = [
    [0, 1],
    [2, 3],
    [4, 5],
    [6, 7],
    [0, 2],
    [1, 3],
    [4, 6],
    [5, 7],
    [0, 4],
    [1, 5],
    [2, 6],
    [3, 7],
];

/// A range of columns, rows or bands that includes both its ends.
#[derive(Clone, Copy, Debug)]
pub struct Interval {
    pub first: u16,
    pub last: u16,
}

impl Interval {
    /// With one comparison and no branch.
    #[inline(always)]
    pub fn contains(self, value: u16) -> bool {
        value.wrapping_sub(self.first) <= self.last - self.first
    }

    #[inline(always)]
    pub fn range(self) -> Range<i32> {
        i32::from(self.first)..i32::from(self.last) + 1
    }

    /// The bands that these rows cross.
    #[inline(always)]
    pub fn bands(self) -> Self {
        Self {
            first: self.first / ROWS as u16,
            last: self.last / ROWS as u16,
        }
    }
}

/// The pixels that a shape may cover, and how near it comes.
#[derive(Clone, Copy, Debug)]
pub struct ScreenBounds {
    pub columns: Interval,
    pub rows: Interval,
    pub min_depth: f32,
}

impl ScreenBounds {
    pub fn whole_frame(perspective: &Perspective) -> Self {
        let all = |count: usize| Interval {
            first: 0,
            last: count as u16 - 1,
        };
        Self {
            columns: all(perspective.width),
            rows: all(perspective.height),
            min_depth: 0.0,
        }
    }
}

/// Sixteen vectors, stored as their x values, their y values and their z values.
#[derive(Clone, Copy, Default)]
pub struct Vec3Packet([[f32; LANES]; 3]);

impl Vec3Packet {
    #[inline(always)]
    pub fn set(&mut self, lane: usize, vector: Vec3) {
        for axis in 0..3 {
            self.0[axis][lane] = vector[axis];
        }
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> [Floats<S>; 3] {
        let [x, y, z] = &self.0;
        [
            Floats::load_array_ref(simd, x),
            Floats::load_array_ref(simd, y),
            Floats::load_array_ref(simd, z),
        ]
    }

    /// `matrix * vector` for each of them, as x, y and z.
    #[inline(always)]
    pub fn transformed<S: Simd>(&self, simd: S, matrix: Mat3) -> [Floats<S>; 3] {
        let mut product = [Floats::splat(simd, 0.0); 3];
        for (axis, values) in self.0.iter().enumerate() {
            for (row, sum) in product.iter_mut().enumerate() {
                *sum += Floats::load_array_ref(simd, values) * matrix.col(axis)[row];
            }
        }
        product
    }
}

/// The [`ScreenBounds`] of sixteen shapes.
pub struct BoundsPacket<S: Simd> {
    /// The first column and the first row.
    first: [Floats<S>; 2],
    /// The last column and the last row.
    last: [Floats<S>; 2],
    pub min_depth: Floats<S>,
}

impl<S: Simd> BoundsPacket<S> {
    /// Bounds the boxes of up to sixteen chunks.
    #[inline(always)]
    pub fn of_chunks(simd: S, perspective: &Perspective, chunks: &[Chunk]) -> Self {
        let boxes = chunks.iter().map(|chunk| {
            let eye = perspective.for_layer(chunk.layer).eye;
            [chunk.min - eye, chunk.max - eye]
        });
        Self::of_boxes(simd, perspective, boxes)
    }

    /// Bounds up to sixteen boxes, each given by the offsets of its least and greatest corners from the eye.
    #[inline(always)]
    pub fn of_boxes(
        simd: S,
        perspective: &Perspective,
        boxes: impl Iterator<Item = [Vec3; 2]>,
    ) -> Self {
        let mut min = Vec3Packet::default();
        let mut max = Vec3Packet::default();
        for (lane, [least, greatest]) in boxes.enumerate() {
            min.set(lane, least);
            max.set(lane, greatest);
        }

        let mut corners = [[Floats::splat(simd, 0.0); 3]; 8];
        for (number, corner) in corners.iter_mut().enumerate() {
            let offsets = Vec3Packet(std::array::from_fn(|axis| {
                let end = if number >> axis & 1 == 0 { &min } else { &max };
                end.0[axis]
            }));
            *corner = offsets.transformed(simd, perspective.to_homogeneous);
        }
        Self::new(simd, perspective, &corners, &BOX_EDGES)
    }

    /// `corners` are in homogeneous coordinates, and `edges` are pairs of indices into them.
    #[inline(always)]
    pub fn new(
        simd: S,
        perspective: &Perspective,
        corners: &[[Floats<S>; 3]],
        edges: &[[usize; 2]],
    ) -> Self {
        let huge = Floats::splat(simd, f32::MAX);
        let mut bounds = Self {
            first: [huge; 2],
            last: [-huge; 2],
            min_depth: huge,
        };
        for &[x, y, z] in corners {
            let inverse_depth = z.max(NEAR_METRES).recip();
            bounds.include(
                z.simd_ge(NEAR_METRES),
                [x * inverse_depth, y * inverse_depth],
            );
            bounds.min_depth = bounds.min_depth.min(z.max(0.0));
        }

        if bounds.min_depth.simd_lt(NEAR_METRES).any_true() {
            for &[from, to] in edges {
                let [x, y, z] = corners[from];
                let [to_x, to_y, to_z] = corners[to];
                let crosses_near_plane = z.simd_ge(NEAR_METRES) ^ to_z.simd_ge(NEAR_METRES);
                let t = (z - NEAR_METRES) / (z - to_z);
                let crossing = [
                    (x + (to_x - x) * t) / NEAR_METRES,
                    (y + (to_y - y) * t) / NEAR_METRES,
                ];
                bounds.include(crosses_near_plane, crossing);
            }
        }

        // Round inwards to pixel centres, and cut to the frame.
        let margin = OVERLAP_PIXELS + perspective.sample_reach;
        for (axis, size) in [perspective.width, perspective.height]
            .into_iter()
            .enumerate()
        {
            bounds.first[axis] = (bounds.first[axis] - margin).ceil().max(0.0);
            bounds.last[axis] = (bounds.last[axis] + margin).floor().min(size as f32 - 1.0);
        }
        bounds
    }

    /// Grows the boxes of some lanes to take in a point each.
    #[inline(always)]
    fn include(&mut self, lanes: mask32x16<S>, point: [Floats<S>; 2]) {
        for (axis, at) in point.into_iter().enumerate() {
            self.first[axis] = lanes.select(self.first[axis].min(at), self.first[axis]);
            self.last[axis] = lanes.select(self.last[axis].max(at), self.last[axis]);
        }
    }

    #[inline(always)]
    pub fn first_rows(&self) -> Floats<S> {
        self.first[1]
    }

    /// A bit for each lane whose box has a pixel centre in it.
    #[inline(always)]
    pub fn visible_lanes(&self) -> u16 {
        bits(self.first[0].simd_le(self.last[0]) & self.first[1].simd_le(self.last[1]))
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> ScreenBounds {
        let interval = |axis: usize| Interval {
            first: self.first[axis].as_array()[lane] as i32 as u16,
            last: self.last[axis].as_array()[lane] as i32 as u16,
        };
        ScreenBounds {
            columns: interval(0),
            rows: interval(1),
            min_depth: self.min_depth.as_array()[lane],
        }
    }
}
