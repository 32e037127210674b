//! Which pixels a polygon covers, and how near it is at each.
//!
//! Each edge makes a plane with the eye, and a pixel is covered if its ray lies inside all of them.
//! That holds for corners behind the eye too, so nothing is ever clipped.

use bevy::math::{Vec3, Vec4};
use fearless_simd::prelude::*;

use super::lens::{Lens, NEAR, OVERLAP};
use crate::render::lanes::{Floats, counting};

#[derive(Clone, Copy, Debug)]
pub struct Outline {
    /// For each edge: its x in the polygon's first row, and the change for each row.
    starts: Vec4,
    slopes: Vec4,
    /// 0 for an edge that is on the left, and infinity for one on the right.
    sides: Vec4,
    /// One over the depth, as a function of a pixel (x, y, 1).
    pub nearness: Vec3,
    /// The least and greatest of that, which hold it in check where the polygon is seen edge on.
    pub nearness_range: [f32; 2],
    pub columns: [u16; 2],
    pub rows: [u16; 2],
}

impl Outline {
    /// `None` if the polygon faces away, or covers no pixel's middle.
    #[inline]
    pub fn new(points: &[Vec3; 4], normal: Vec3, lens: &Lens) -> Option<Self> {
        let distance = normal.dot(points[0] - lens.eye);
        if distance > -1e-6 {
            return None;
        }
        let from = lens.project(points);
        let to = from.next();
        let bounds = lens.bound(&[[from, to]])?;
        let (dx, dy, dz) = (to.x - from.x, to.y - from.y, to.z - from.z);
        // Inside is where a x + b y + c is not negative.
        let (a, b) = (dy * from.z - dz * from.y, dz * from.x - dx * from.z);
        let c = dx * from.y - dy * from.x + (a.abs() + b.abs()) * OVERLAP;
        // A level edge is tilted by a hair. An edge of no length ends up at x = 0, on the left.
        let least = b.abs() * 1e-7 + 1e-20;
        let a = Vec4::select(a.abs().cmplt(least), least, a);
        let per_a = -a.recip();
        Some(Self {
            starts: (b * f32::from(bounds.rows[0]) + c) * per_a,
            slopes: b * per_a,
            sides: Vec4::select(a.cmpgt(Vec4::ZERO), Vec4::ZERO, Vec4::INFINITY),
            nearness: lens.along(normal / distance),
            nearness_range: [from.z.max_element(), bounds.nearest].map(|depth| 1.0 / depth.max(NEAR)),
            columns: bounds.columns,
            rows: bounds.rows,
        })
    }

    /// For 16 rows from `top`, where it starts and ends. It covers the whole numbers between.
    #[inline(always)]
    pub fn spans<S: Simd>(&self, simd: S, top: usize) -> [Floats<S>; 2] {
        let rows = counting(simd) + (top as f32 - f32::from(self.rows[0]));
        let [first, last] = self.columns.map(f32::from);
        let (mut left, mut right) = (Floats::splat(simd, first), Floats::splat(simd, last));
        for edge in 0..4 {
            let x = rows * self.slopes[edge] + self.starts[edge];
            left = left.max(x - self.sides[edge]);
            right = right.min(x + if self.sides[edge] == 0.0 { f32::INFINITY } else { 0.0 });
        }
        [left, right]
    }
}
