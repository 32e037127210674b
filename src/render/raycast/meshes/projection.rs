//! Projects 16 polygons at once, by homogeneous rasterisation: each edge and the eye make a plane, which bounds every
//! column's span from above or from below. A polygon that passes behind the eye therefore needs no clipping.
//!
//! Here `u` and `v` are pixels to the right of the camera's axis and below its horizon.

use std::ops::Range;

use bevy::math::{Affine3A, Vec3};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::things::Bounds;
use crate::{
    render::{
        lanes::{
            Floats, LANES, bits, truncate,
            vectors::{Vectors, cross, dot_each, minus_each, normalised, scaled},
        },
        raycast::camera::{NEAR, RayCamera},
    },
    world::city::meshes::PolygonBlock,
};

/// A polygon's four edges, and the line along which it meets the floor.
const LIMITS: usize = 5;
/// Lets a polygon that lies on the floor show.
const FLOOR_BIAS: f32 = 1.002;
/// An upright edge is taken to rise so many rows for each column.
const STEEPEST: f32 = 1e7;

/// One polygon, ready to be cut into spans.
pub struct ProjectedFace {
    pub limits: [Limit; LIMITS],
    /// Its inverse depth is the dot product of this and `(u, v, 1)`.
    pub depth_plane: Vec3,
    pub columns: Range<usize>,
    pub rows: Range<usize>,
}

/// The line `v = slope * u + offset`.
#[derive(Clone, Copy)]
pub struct Limit {
    pub slope: f32,
    pub offset: f32,
    /// The greatest float if the polygon is below the line, and the least if it is above.
    pub side: f32,
}

/// The same for a whole block, with a polygon in each lane.
pub struct ProjectedBlock {
    /// A bit for each polygon that faces the eye and may cover a sample of the panel.
    pub visible: u16,
    limits: [[[f32; LANES]; 3]; LIMITS],
    depth_planes: [[f32; LANES]; 3],
    /// The first column, the one past the last, and the same for rows.
    bounds: [[u32; LANES]; 4],
    /// Unit vectors in view space: the side that shows, and from the eye to the middle.
    normals: [[f32; LANES]; 3],
    sights: [[f32; LANES]; 3],
}

impl ProjectedBlock {
    #[inline(always)]
    pub fn face(&self, lane: usize) -> ProjectedFace {
        let lane = lane % LANES;
        let bound = |index: usize| self.bounds[index][lane] as usize;
        ProjectedFace {
            limits: std::array::from_fn(|index| Limit {
                slope: self.limits[index][0][lane],
                offset: self.limits[index][1][lane],
                side: self.limits[index][2][lane],
            }),
            depth_plane: vector_in(&self.depth_planes, lane),
            columns: bound(0)..bound(1),
            rows: bound(2)..bound(3),
        }
    }

    #[inline(always)]
    pub fn normal(&self, lane: usize) -> Vec3 {
        vector_in(&self.normals, lane)
    }

    #[inline(always)]
    pub fn sight(&self, lane: usize) -> Vec3 {
        vector_in(&self.sights, lane)
    }
}

#[inline(always)]
fn vector_in([x, y, z]: &[[f32; LANES]; 3], lane: usize) -> Vec3 {
    Vec3::new(x[lane], y[lane], z[lane])
}

/// `within` bounds all of the block, and `panel` has the columns that are being drawn.
#[simd]
pub fn project<S: Simd>(
    simd: S,
    camera: &RayCamera,
    to_view: &Affine3A,
    block: &PolygonBlock,
    within: &Bounds,
    panel: &Range<usize>,
) -> ProjectedBlock {
    let zero = Floats::splat(simd, 0.0);
    let mut corners = [[zero; 3]; 4];
    for (corner, [x, y, z]) in corners.iter_mut().zip(&block.corners) {
        for (axis, value) in corner.iter_mut().enumerate() {
            let row = to_view.matrix3.row(axis);
            *value = Floats::load_array_ref(simd, x) * row.x
                + Floats::load_array_ref(simd, y) * row.y
                + Floats::load_array_ref(simd, z) * row.z
                + to_view.translation[axis];
        }
    }

    // A polygon's plane is `normal . point = distance`, and it faces the eye if that is negative.
    let [a, b, c, d] = corners;
    let normal = cross(minus_each(c, a), minus_each(d, b));
    let distance = dot_each(normal, a);
    let is_front = distance.simd_lt(0.0);
    let is_seen_from_behind = bits(distance.simd_gt(0.0)) & block.sheets;
    let in_use = ((1_u32 << block.count) - 1) as u16;
    let (bounds, on_panel) = screen_bounds(simd, camera, &corners, within, panel);

    let focal_length = camera.focal_length;
    let inverse_distance = Floats::splat(simd, 1.0) / distance;
    let depth_plane = [
        normal[0] * inverse_distance * (1.0 / focal_length),
        normal[1] * inverse_distance * (1.0 / focal_length),
        normal[2] * inverse_distance,
    ];

    let winding = is_front.select(Floats::splat(simd, -1.0), Floats::splat(simd, 1.0));
    let mut limits = [[[0.0; LANES]; 3]; LIMITS];
    for (index, limit) in limits[..4].iter_mut().enumerate() {
        let [x, y, z] = scaled(cross(corners[index], corners[(index + 1) % 4]), winding);
        *limit = half_plane(simd, [x, y, z * focal_length]);
    }
    // It is above the floor where it is nearer than the floor.
    let [per_u, per_v, at_axis] = scaled(depth_plane, Floats::splat(simd, FLOOR_BIAS));
    let floor_per_v = 1.0 / (camera.eye_height() * focal_length);
    limits[4] = half_plane(simd, [per_u, per_v - floor_per_v, at_axis]);

    let middle = [a[0] + c[0], a[1] + c[1], a[2] + c[2]];
    ProjectedBlock {
        visible: (bits(is_front) | is_seen_from_behind) & in_use & on_panel,
        limits,
        depth_planes: to_arrays(depth_plane),
        bounds,
        normals: to_arrays(normalised(scaled(normal, -winding))),
        sights: to_arrays(normalised(middle)),
    }
}

/// The pixels round each polygon, and a bit for each that may cover a sample of the panel.
#[inline(always)]
fn screen_bounds<S: Simd>(
    simd: S,
    camera: &RayCamera,
    corners: &[Vectors<S>; 4],
    within: &Bounds,
    panel: &Range<usize>,
) -> ([[u32; LANES]; 4], u16) {
    let mut nearest = Floats::splat(simd, f32::MAX);
    let mut furthest = Floats::splat(simd, f32::MIN);
    let mut lows = [nearest; 2];
    let mut highs = [furthest; 2];
    for corner in corners {
        nearest = nearest.min(corner[2]);
        furthest = furthest.max(corner[2]);
        let scale = camera.pixels_per_metre(simd, corner[2].max(NEAR));
        for axis in 0..2 {
            lows[axis] = lows[axis].min(corner[axis] * scale);
            highs[axis] = highs[axis].max(corner[axis] * scale);
        }
    }

    // The corners do not bound a polygon that crosses the near plane.
    let is_bounded = nearest.simd_gt(NEAR);
    let columns = within.columns.start.max(panel.start)..within.columns.end.min(panel.end);
    let mut visible = bits(furthest.simd_gt(NEAR));
    let mut bounds = [[0; LANES]; 4];
    let axes = [
        (camera.centre_column, &columns),
        (camera.horizon_row, &within.rows),
    ];
    for (axis, (centre, range)) in axes.into_iter().enumerate() {
        let first = Floats::splat(simd, range.start as f32);
        let end = Floats::splat(simd, range.end as f32);
        let low = is_bounded.select((lows[axis] + centre).max(first).min(end), first);
        let high = is_bounded.select((highs[axis] + centre).max(first).min(end), end);
        // Samples lie a quarter and three quarters of the way across each pixel. These count them.
        let first_sample = truncate(low * 2.0 + 0.5);
        let end_sample = truncate(high * 2.0 + 0.5);
        visible &= bits(first_sample.simd_lt(end_sample));
        bounds[2 * axis] = (first_sample >> 1).to_array();
        bounds[2 * axis + 1] = ((end_sample + 1) >> 1).to_array();
    }
    (bounds, visible)
}

/// The slopes, offsets and sides of the limits that keep `per_u * u + per_v * v + constant` from being negative.
#[inline(always)]
fn half_plane<S: Simd>(simd: S, [per_u, per_v, constant]: Vectors<S>) -> [[f32; LANES]; 3] {
    const TINY: f32 = 1e-20;
    // Two polygons that share an upright edge must tilt it the same way, or there would be a crack.
    let sign_source = per_v.simd_eq(0.0).select(per_u, per_v);
    let per_v = per_v
        .abs()
        .max(per_u.abs() * (1.0 / STEEPEST))
        .max(TINY)
        .copysign(sign_source);
    let side = Floats::splat(simd, f32::MAX).copysign(per_v);

    // A triangle's repeated corner makes an edge of no length, which limits nothing.
    let is_void = sign_source.simd_eq(0.0) & constant.simd_eq(0.0);
    let offset = is_void.select(-side, -constant / per_v);
    to_arrays([-per_u / per_v, offset, side])
}

#[inline(always)]
fn to_arrays<S: Simd>([x, y, z]: Vectors<S>) -> [[f32; LANES]; 3] {
    [x.to_array(), y.to_array(), z.to_array()]
}
