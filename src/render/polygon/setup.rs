//! Polygon setup by homogeneous rasterisation, for sixteen polygons at a time, one to a lane.
//!
//! Each edge makes a plane with the eye, and a pixel is covered if its ray lies inside all four planes. That holds for
//! corners behind the eye too, so nothing is ever clipped. Each plane's equation is solved for x, which gives the edge
//! as a line on the screen. A row's span then runs from the rightmost left edge to the leftmost right edge.

use std::hint::black_box;

use bevy::math::Vec3;
use fearless_simd::{i32x16, prelude::*};
use fearless_simd_macros::simd;

use super::{
    bounds::{BoundsPacket, Interval, OVERLAP_PIXELS, Vec3Packet},
    perspective::{NEAR_METRES, Perspective, ScreenPlane},
};
use crate::render::lanes::{Floats, LANES, lane_indices, prefetch, set_bits};

const QUAD_EDGES: [[usize; 2]; 4] = [[0, 1], [1, 2], [2, 3], [3, 0]];
/// Too small to move any edge that has a length.
const TINY: f32 = 1e-20;

/// Which pixels a polygon covers, and its depth at each.
#[derive(Clone, Copy, Debug)]
pub struct PolygonSetup {
    edges: [Edge<f32>; 4],
    pub inverse_depth: ScreenPlane,
    /// At its farthest corner.
    pub min_inverse_depth: f32,
    /// At its nearest corner.
    pub max_inverse_depth: f32,
    pub columns: Interval,
    pub rows: Interval,
}

/// An edge as a line on the screen. `T` is one number, or one for each lane.
#[derive(Clone, Copy, Debug, Default)]
struct Edge<T> {
    /// In the polygon's first row.
    x: T,
    /// The change in x for each row.
    slope: T,
    /// Infinity for a left edge, and minus infinity for a right one. So `x.min(side)` is a limit on the left that a
    /// right edge does not affect, and `x.max(side)` is the reverse, with no branch.
    side: T,
}

/// For each of a band's sixteen rows, the columns that a polygon covers.
#[derive(Clone, Copy)]
pub struct RowSpans<S: Simd> {
    pub start: i32x16<S>,
    /// One past the last.
    pub end: i32x16<S>,
}

/// Calls `keep`, in order, with the setup of each polygon that faces the eye and has a pixel centre in its bounds.
#[inline(always)]
pub fn set_up_each<S: Simd, T>(
    simd: S,
    perspective: &Perspective,
    polygons: &[T],
    corners_and_normal: impl Fn(&T) -> (&[Vec3; 4], Vec3),
    mut keep: impl FnMut(&T, PolygonSetup),
) {
    let Some(first) = polygons.first() else {
        return;
    };
    let mut front_faces = [first; LANES];
    let mut offsets = [Vec3Packet::default(); 4];
    let mut planes = Vec3Packet::default();
    let mut rest = polygons.iter();

    while rest.len() > 0 {
        // Back-face culling, with no branch: a back face is overwritten by the next polygon.
        let mut count = 0;
        while count < LANES
            && let Some(polygon) = rest.next()
        {
            let (corners, normal) = corners_and_normal(polygon);
            prefetch(rest.as_slice(), LANES);
            front_faces[count] = polygon;
            count += usize::from(normal.dot(corners[0] - perspective.eye) <= -1e-6);
        }

        for (lane, polygon) in front_faces[..count].iter().enumerate() {
            let (corners, normal) = corners_and_normal(polygon);
            for (offset, corner) in offsets.iter_mut().zip(corners) {
                offset.set(lane, *corner - perspective.eye);
            }
            planes.set(
                lane,
                normal * normal.dot(corners[0] - perspective.eye).recip(),
            );
        }

        let packet = SetupPacket::new(simd, perspective, &offsets, &planes);
        // This keeps the packet in memory. Reading lanes from there is quicker than taking the vectors apart.
        let packet = black_box(&packet);
        let filled_lanes = ((1_u32 << count) - 1) as u16;
        for lane in set_bits(packet.bounds.visible_lanes() & filled_lanes) {
            keep(front_faces[lane], packet.lane(lane));
        }
    }
}

/// The [`PolygonSetup`] of sixteen polygons.
struct SetupPacket<S: Simd> {
    bounds: BoundsPacket<S>,
    edges: [Edge<Floats<S>>; 4],
    inverse_depth: [Floats<S>; 3],
    min_inverse_depth: Floats<S>,
    max_inverse_depth: Floats<S>,
}

impl<S: Simd> SetupPacket<S> {
    /// `offsets` go from the eye to the corners. `planes` are the normals, each over its plane's distance from the eye.
    #[simd]
    fn new(
        simd: S,
        perspective: &Perspective,
        offsets: &[Vec3Packet; 4],
        planes: &Vec3Packet,
    ) -> Self {
        let zero = Floats::splat(simd, 0.0);
        let mut corners = [[zero; 3]; 4];
        let mut max_depth = Floats::splat(simd, NEAR_METRES);
        for (corner, offset) in corners.iter_mut().zip(offsets) {
            *corner = offset.transformed(simd, perspective.to_homogeneous);
            max_depth = max_depth.max(corner[2]);
        }
        let bounds = BoundsPacket::new(simd, perspective, &corners, &QUAD_EDGES);

        let mut edges = [Edge {
            x: zero,
            slope: zero,
            side: zero,
        }; 4];
        for [from, to] in QUAD_EDGES {
            edges[from] = edge_between(simd, corners[from], corners[to], bounds.first_rows());
        }

        Self {
            edges,
            inverse_depth: planes.transformed(simd, perspective.to_ray.transpose()),
            min_inverse_depth: max_depth.recip(),
            max_inverse_depth: bounds.min_depth.max(NEAR_METRES).recip(),
            bounds,
        }
    }

    #[inline(always)]
    fn lane(&self, lane: usize) -> PolygonSetup {
        let own = |values: &Floats<S>| values.as_array()[lane];
        let mut edges = [Edge::default(); 4];
        for (edge, packet) in edges.iter_mut().zip(&self.edges) {
            *edge = Edge {
                x: own(&packet.x),
                slope: own(&packet.slope),
                side: own(&packet.side),
            };
        }
        let bounds = self.bounds.lane(lane);
        let [x, y, z] = &self.inverse_depth;
        PolygonSetup {
            edges,
            inverse_depth: Vec3::new(own(x), own(y), own(z)),
            min_inverse_depth: own(&self.min_inverse_depth),
            max_inverse_depth: own(&self.max_inverse_depth),
            columns: bounds.columns,
            rows: bounds.rows,
        }
    }
}

/// The edge from one corner to the next, both in homogeneous coordinates.
#[inline(always)]
fn edge_between<S: Simd>(
    simd: S,
    [x, y, z]: [Floats<S>; 3],
    [to_x, to_y, to_z]: [Floats<S>; 3],
    first_row: Floats<S>,
) -> Edge<Floats<S>> {
    let dx = to_x - x;
    let dy = to_y - y;
    let dz = to_z - z;

    // The edge function is the corners' cross product: a pixel (x, y) is inside where a x + b y + c >= 0.
    let a = dy * z - dz * y;
    let b = dz * x - dx * z;
    let c = dx * y - dy * x + (a.abs() + b.abs()) * OVERLAP_PIXELS + TINY;

    // Solving for x divides by `a`, so a level edge is tilted very slightly. An edge of no length, which every
    // triangle has, becomes a left edge at x = -1, where it limits nothing.
    let least_a = b.abs() * 1e-7 + TINY;
    let a = a.abs().simd_lt(least_a).select(least_a, a);
    let minus_inverse_a = -a.recip();
    Edge {
        x: (b * first_row + c) * minus_inverse_a,
        slope: b * minus_inverse_a,
        side: Floats::splat(simd, f32::INFINITY).copysign(a),
    }
}

impl PolygonSetup {
    /// Its spans in the sixteen rows from `top`. A row that it does not cover has `start >= end`.
    #[inline(always)]
    pub fn spans<S: Simd>(&self, simd: S, top: usize) -> RowSpans<S> {
        self.spans_at(simd, top, lane_indices(simd), None)
    }

    /// Its spans in any rows, counted from `top`. Each lane may be sampled at its own offset from the pixels' centres.
    #[inline(always)]
    pub fn spans_at<S: Simd>(
        &self,
        simd: S,
        top: usize,
        rows: Floats<S>,
        offsets: Option<[Floats<S>; 2]>,
    ) -> RowSpans<S> {
        // Counted from the polygon's first row.
        let rows = rows + (top as i32 - i32::from(self.rows.first)) as f32;
        let is_covered =
            rows.simd_ge(0.0) & rows.simd_le(f32::from(self.rows.last - self.rows.first));
        let last_column = f32::from(self.columns.last);

        let mut left = Floats::splat(simd, f32::from(self.columns.first));
        let mut right =
            is_covered.select(Floats::splat(simd, last_column), Floats::splat(simd, -1.0));
        for edge in &self.edges {
            let x = match offsets {
                Some([across, down]) => (rows + down) * edge.slope + edge.x - across,
                None => rows * edge.slope + edge.x,
            };
            left = left.max(x.min(edge.side));
            right = right.min(x.max(edge.side));
        }
        RowSpans {
            start: left.min(last_column + 1.0).ceil().to_int(),
            end: right.max(-1.0).floor().to_int::<i32x16<S>>() + 1,
        }
    }
}
