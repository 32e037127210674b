//! Which pixels a polygon covers, and how near it is at each.
//!
//! Each edge makes a plane with the eye, and a pixel is covered if its ray lies inside all of them.
//! That holds for corners behind the eye too, so nothing is ever clipped.

use std::hint::black_box;

use bevy::math::Vec3;
use fearless_simd::{i32x16, prelude::*};
use fearless_simd_macros::simd;

use super::lens::{Bounds, Extents, Lens, NEAR, OVERLAP, Vectors};
use crate::render::lanes::{Floats, LANES, counting, prefetch, set_bits};

const EDGES: [[usize; 2]; 4] = [[0, 1], [1, 2], [2, 3], [3, 0]];

#[derive(Clone, Copy, Debug)]
pub struct Outline {
    /// For each edge: its x in the polygon's first row; the change for each row; and infinity if it is on the left,
    /// or else minus infinity.
    edges: [[f32; 3]; 4],
    /// One over the depth, as a function of a pixel (x, y, 1).
    pub nearness: Vec3,
    /// The least and greatest of that.
    pub nearness_range: [f32; 2],
    pub columns: [u16; 2],
    pub rows: [u16; 2],
}

/// Gives `keep` each polygon that faces the eye and covers the middle of a pixel, in order, with its outline.
/// `shape` is a polygon's corners and its normal.
#[inline(always)]
pub fn outline_each<S: Simd, T>(
    simd: S,
    lens: &Lens,
    polygons: &[T],
    shape: impl Fn(&T) -> (&[Vec3; 4], Vec3),
    mut keep: impl FnMut(&T, Outline),
) {
    let (mut rest, mut corners, mut planes) =
        (polygons.iter(), [Vectors::default(); 4], Vectors::default());
    let Some(mut chosen) = polygons.first().map(|first| [first; LANES]) else {
        return;
    };
    while rest.len() > 0 {
        let mut count = 0;
        while count < LANES
            && let Some(polygon) = rest.next()
        {
            let (points, normal) = shape(polygon);
            prefetch(rest.as_slice(), LANES);
            chosen[count] = polygon;
            count += usize::from(normal.dot(points[0] - lens.eye) <= -1e-6);
        }
        for (lane, (points, normal)) in chosen[..count]
            .iter()
            .map(|polygon| shape(polygon))
            .enumerate()
        {
            corners
                .iter_mut()
                .zip(points)
                .for_each(|(corner, point)| corner.set(lane, *point - lens.eye));
            planes.set(lane, normal * normal.dot(points[0] - lens.eye).recip());
        }
        let outlines = Outlines::new(simd, lens, &corners, &planes);
        // Each is read from memory, which is quicker than taking the vectors apart.
        let outlines = black_box(&outlines);
        for lane in set_bits(outlines.extents.seen() & ((1_u32 << count) - 1) as u16) {
            keep(chosen[lane], outlines.of(lane));
        }
    }
}

/// Sixteen of them, one to a lane.
struct Outlines<S: Simd> {
    extents: Extents<S>,
    edges: [[Floats<S>; 3]; 4],
    nearness: [Floats<S>; 3],
    nearness_range: [Floats<S>; 2],
}

impl<S: Simd> Outlines<S> {
    /// From offsets from the eye, and from normals over their planes' distances.
    #[simd]
    fn new(simd: S, lens: &Lens, offsets: &[Vectors; 4], planes: &Vectors) -> Self {
        let (mut corners, mut farthest) = (
            [[Floats::splat(simd, 0.0); 3]; 4],
            Floats::splat(simd, NEAR),
        );
        for (corner, offset) in corners.iter_mut().zip(offsets) {
            *corner = offset.times(simd, lens.to_frame);
            farthest = farthest.max(corner[2]);
        }
        let (extents, mut edges) = (lens.bound(simd, &corners, &EDGES), corners);
        for [from, to] in EDGES {
            let ([x, y, z], [to_x, to_y, to_z]) = (corners[from], corners[to]);
            let (dx, dy, dz) = (to_x - x, to_y - y, to_z - z);
            // Inside is where a x + b y + c is not negative.
            let (a, b) = (dy * z - dz * y, dz * x - dx * z);
            let c = dx * y - dy * x + (a.abs() + b.abs()) * OVERLAP;
            // A level edge is tilted by a hair. An edge of no length ends up at x = 0, on the left.
            let least = b.abs() * 1e-7 + 1e-20;
            let a = a.abs().simd_lt(least).select(least, a);
            let per_a = -a.recip();
            edges[from] = [
                (b * extents.low[1] + c) * per_a,
                b * per_a,
                Floats::splat(simd, f32::INFINITY).copysign(a),
            ];
        }
        let nearness_range = [farthest.recip(), extents.nearest.max(NEAR).recip()];
        Self {
            extents,
            edges,
            nearness: planes.times(simd, lens.to_ray.transpose()),
            nearness_range,
        }
    }

    #[inline(always)]
    fn of(&self, lane: usize) -> Outline {
        let own = |values: &Floats<S>| values.as_array()[lane];
        let (Bounds { columns, rows, .. }, [x, y, z], [least, most]) =
            (self.extents.of(lane), &self.nearness, &self.nearness_range);
        let mut edges = [[0.0; 3]; 4];
        for (edge, parts) in edges.iter_mut().zip(&self.edges) {
            *edge = [own(&parts[0]), own(&parts[1]), own(&parts[2])];
        }
        Outline {
            edges,
            nearness: Vec3::new(own(x), own(y), own(z)),
            nearness_range: [own(least), own(most)],
            columns,
            rows,
        }
    }
}

impl Outline {
    /// For 16 rows from `top`, its first column and the one past its last.
    #[inline(always)]
    pub fn spans<S: Simd>(&self, simd: S, top: usize) -> [i32x16<S>; 2] {
        let rows = counting(simd) + (top as i32 - i32::from(self.rows[0])) as f32;
        let [first, last] = self.columns.map(f32::from);
        let is_inside = rows.simd_ge(0.0) & rows.simd_le(f32::from(self.rows[1] - self.rows[0]));
        let (mut left, mut right) = (
            Floats::splat(simd, first),
            is_inside.select(Floats::splat(simd, last), Floats::splat(simd, -1.0)),
        );
        for &[start, slope, side] in &self.edges {
            let x = rows * slope + start;
            left = left.max(x.min(side));
            right = right.min(x.max(side));
        }
        [
            left.min(last + 1.0).ceil().to_int(),
            right.max(-1.0).floor().to_int::<i32x16<S>>() + 1,
        ]
    }
}
