//! The narrow phase of collision: exact tests of rays and balls against one-sided triangles.
//!
//! A query gathers its [`Surroundings`] from the broad phase once, and culls them to the few
//! triangles that are [`Nearby`] each shape. A ray is met with a triangle's plane and then tested by
//! its barycentric coordinates. A ball is tested against the plane and then the three edges.

use std::ops::{Add, Mul};

use arrayvec::ArrayVec;
use bevy::math::{DVec3, Vec3};
use fearless_simd::{Level, dispatch, f64x4, f64x8, prelude::*};
use xxhash_rust::xxh3::Xxh3;

use super::bins::{BIN_METRES, Bins, Candidates, Region};
use crate::content::stunt::block::Material;

/// How far outside a triangle's edge a ray still hits, in barycentric terms, so that none slips between two.
const EDGE_SLACK: f64 = 1e-4;

#[derive(Clone, Debug)]
pub struct Triangle {
    pub corners: [DVec3; 3],
    pub normal: DVec3,
    /// For a piece of a curved surface, that surface's normal at each corner.
    vertex_normals: Option<Box<[DVec3; 3]>>,
    /// Dotted with a point's offset from the first corner, these give its barycentric weights of the other two.
    to_barycentric: [DVec3; 2],
    pub material: Material,
}

#[derive(Clone, Copy, Debug)]
pub struct Touch {
    /// How far along the ray, or how deep into the ball.
    pub distance: f64,
    pub normal: DVec3,
    pub material: Material,
}

impl Triangle {
    pub fn new(
        corners: [Vec3; 3],
        vertex_normals: Option<[DVec3; 3]>,
        material: Material,
    ) -> Option<Self> {
        let corners @ [a, b, c] = corners.map(Vec3::as_dvec3);
        let area = (b - a).cross(c - a);
        let per_area = area / area.length_squared();
        let has_area = area.length_squared() > 1e-10;
        has_area.then(|| Self {
            corners,
            normal: area.normalize(),
            vertex_normals: vertex_normals.map(Box::new),
            to_barycentric: [(c - a).cross(per_area), per_area.cross(b - a)],
            material,
        })
    }

    /// The two halves of a flat quad.
    pub fn pair([a, b, c, d]: [Vec3; 4], material: Material) -> impl Iterator<Item = Self> {
        [[a, b, c], [a, c, d]]
            .into_iter()
            .filter_map(move |corners| Self::new(corners, None, material))
    }

    /// The signed distance of a point from the triangle's plane.
    pub(super) fn height(&self, point: DVec3) -> f64 {
        self.normal.dot(point - self.corners[0])
    }

    #[inline]
    fn barycentric(&self, point: DVec3) -> [f64; 2] {
        let offset = point - self.corners[0];
        [
            self.to_barycentric[0].dot(offset),
            self.to_barycentric[1].dot(offset),
        ]
    }

    #[inline]
    fn normal_at(&self, [b, c]: [f64; 2]) -> DVec3 {
        self.vertex_normals.as_ref().map_or(self.normal, |normals| {
            (normals[0] * (1.0 - b - c) + normals[1] * b + normals[2] * c).normalize()
        })
    }

    /// The surface's normal under a point, if that lies over the triangle.
    fn normal_under(&self, point: DVec3) -> Option<DVec3> {
        let [b, c] = self.barycentric(point);
        let is_inside = b >= -EDGE_SLACK && c >= -EDGE_SLACK && b + c <= 1.0 + EDGE_SLACK;
        is_inside.then(|| self.normal_at([b, c]))
    }

    fn ray(&self, from: DVec3, direction: DVec3, reach: f64) -> Option<Touch> {
        let height = self.height(from);
        let closing = -self.normal.dot(direction);
        if height < 0.0 || height >= closing * reach {
            return None;
        }
        let distance = height / closing;
        Some(Touch {
            distance,
            normal: self.normal_under(from + direction * distance)?,
            material: self.material,
        })
    }

    /// For a ball whose middle is `height` above the triangle's plane, and less than its radius.
    fn ball(&self, centre: DVec3, radius: f64, height: f64) -> Option<Touch> {
        let [min, max] = self.bounds();
        if centre.distance_squared(centre.clamp(min, max)) >= radius * radius {
            return None;
        }
        if let Some(normal) = self.normal_under(centre) {
            return Some(Touch {
                distance: radius - height,
                normal,
                material: self.material,
            });
        }

        let from_edge = |edge: usize| {
            let start = self.corners[edge];
            let along = self.corners[(edge + 1) % 3] - start;
            let t = (centre - start).dot(along) / along.length_squared();
            centre - start - along * t.clamp(0.0, 1.0)
        };
        let mut away = from_edge(0);
        for other in [from_edge(1), from_edge(2)] {
            if other.length_squared() < away.length_squared() {
                away = other;
            }
        }
        (away.length_squared() < radius * radius).then(|| Touch {
            distance: radius - away.length(),
            normal: away.normalize_or(self.normal),
            material: self.material,
        })
    }

    pub(super) fn bounds(&self) -> [DVec3; 2] {
        let [a, b, c] = self.corners;
        [a.min(b).min(c), a.max(b).max(c)]
    }
}

#[inline(always)]
fn dot<V: Add<Output = V> + Mul<f64, Output = V>>([x, y, z]: [V; 3], with: DVec3) -> V {
    x * with.x + y * with.y + z * with.z
}

pub struct Collider {
    triangles: Vec<Triangle>,
    bins: Bins,
    /// The SIMD instruction set to run queries on.
    pub level: Level,
}

impl Collider {
    /// `boundary` is the floor and any walls, which are too large for bins.
    pub fn new(mut triangles: Vec<Triangle>, boundary: Vec<Triangle>) -> Self {
        let binned = triangles.len();
        triangles.extend(boundary);
        Self {
            bins: Bins::new(&triangles, binned),
            triangles,
            level: Level::new(),
        }
    }

    /// The first surface along a ray of any length. It is marched a bin at a time.
    pub fn ray(&self, from: DVec3, direction: DVec3, reach: f64) -> Option<Touch> {
        (0..(reach / BIN_METRES).ceil() as u32).find_map(|leg| {
            let start = f64::from(leg) * BIN_METRES;
            let length = (reach - start).min(BIN_METRES);
            let middle = from + direction * (start + length / 2.0);
            let half_size = direction.abs() * (length / 2.0) + 0.01;
            dispatch!(self.level, simd => {
                let mut near = Surroundings::empty(simd, self);
                near.gather(middle, half_size);
                near.ray(from, direction, start + length)
            })
        })
    }

    /// The corners of the triangles that may be within `radius` of a point.
    pub fn around(&self, centre: DVec3, radius: f64) -> Vec<[DVec3; 3]> {
        let mut nearby = Nearby::default();
        dispatch!(self.level, simd => {
            let mut near = Surroundings::empty(simd, self);
            near.gather(centre, DVec3::splat(radius));
            near.broad_phase(&Region { centre, half_axes: [DVec3::ZERO; 3], radius }, &mut nearby);
        });
        nearby.0.iter().map(|triangle| triangle.corners).collect()
    }

    pub fn fingerprint(&self) -> u64 {
        let mut hasher = Xxh3::new();
        for triangle in &self.triangles {
            let bytes = triangle
                .corners
                .map(|corner| corner.as_vec3().to_array().map(f32::to_le_bytes));
            hasher.update(bytemuck::cast_slice(&bytes));
            hasher.update(&[triangle.material as u8]);
        }
        hasher.digest()
    }
}

/// The triangles round one place.
pub struct Surroundings<'a, S> {
    pub simd: S,
    collider: &'a Collider,
    candidates: Candidates,
}

impl<'a, S: Simd> Surroundings<'a, S> {
    #[inline(always)]
    pub fn empty(simd: S, collider: &'a Collider) -> Self {
        Self {
            simd,
            collider,
            candidates: Candidates::default(),
        }
    }

    /// Adds the triangles that may touch the box that reaches this far from `centre`.
    #[inline(always)]
    pub fn gather(&mut self, centre: DVec3, reach: DVec3) {
        self.collider
            .bins
            .gather(self.simd, centre, reach, &mut self.candidates);
    }

    /// Fills `nearby` with those that may touch a region.
    #[inline(always)]
    pub fn broad_phase(&self, region: &Region, Nearby(nearby): &mut Nearby<'a>) {
        let Collider {
            triangles, bins, ..
        } = self.collider;
        nearby.clear();
        bins.cull(self.simd, &self.candidates, region, |number| {
            _ = nearby.try_push(&triangles[number])
        });
    }

    /// The nearest front face along a ray.
    #[inline(always)]
    pub fn ray(&self, from: DVec3, direction: DVec3, mut reach: f64) -> Option<Touch> {
        let half = direction * (reach / 2.0);
        let region = Region {
            centre: from + half,
            half_axes: [half, DVec3::ZERO, DVec3::ZERO],
            radius: 0.0,
        };
        let mut nearby = Nearby::default();
        self.broad_phase(&region, &mut nearby);

        let mut nearest = None;
        for triangle in &nearby.0 {
            if let Some(touch) = triangle.ray(from, direction, reach) {
                reach = touch.distance;
                nearest = Some(touch);
            }
        }
        nearest
    }

    /// As [`Self::ray`] from each corner of a rectangle, whose first and last are opposite.
    #[inline(always)]
    pub fn four_rays(&self, from: [DVec3; 4], direction: DVec3, reach: f64) -> [Option<Touch>; 4] {
        let half_axes = [
            (from[1] - from[0]) / 2.0,
            (from[2] - from[0]) / 2.0,
            direction * (reach / 2.0),
        ];
        let mut nearby = Nearby::default();
        self.broad_phase(
            &Region {
                centre: from[0].midpoint(from[3]) + half_axes[2],
                half_axes,
                radius: 0.0,
            },
            &mut nearby,
        );
        nearby.four_rays(self.simd, from, direction, reach)
    }
}

/// The triangles that may touch one shape.
#[derive(Default)]
pub struct Nearby<'a>(ArrayVec<&'a Triangle, 1024>);

impl Nearby<'_> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A ray to a lane, with no branch that depends on a triangle.
    #[inline(always)]
    fn four_rays<S: Simd>(
        &self,
        simd: S,
        from: [DVec3; 4],
        direction: DVec3,
        reach: f64,
    ) -> [Option<Touch>; 4] {
        let along = |axis: usize| [from[0][axis], from[1][axis], from[2][axis], from[3][axis]];
        let [x, y, z] = [
            f64x4::load_array(simd, along(0)),
            f64x4::load_array(simd, along(1)),
            f64x4::load_array(simd, along(2)),
        ];
        let mut nearest = f64x4::splat(simd, reach);
        // For each ray, the index of the triangle that it hits.
        let mut owners = f64x4::splat(simd, f64::MAX);
        for (index, triangle) in (0_u16..).zip(&self.0) {
            let normal = triangle.normal;
            let corner = triangle.corners[0];
            let [to_b, to_c] = triangle.to_barycentric;

            let offsets = [x - corner.x, y - corner.y, z - corner.z];
            let distances = dot(offsets, normal) * (1.0 / (-normal.dot(direction)).max(1e-9));
            let b = dot(offsets, to_b) + distances * to_b.dot(direction);
            let c = dot(offsets, to_c) + distances * to_c.dot(direction);
            let is_inside =
                b.simd_ge(-EDGE_SLACK) & c.simd_ge(-EDGE_SLACK) & (b + c).simd_le(1.0 + EDGE_SLACK);
            let hits = distances.simd_ge(0.0) & distances.simd_lt(nearest) & is_inside;
            nearest = hits.select(distances, nearest);
            owners = hits.select(f64x4::splat(simd, index.into()), owners);
        }

        let mut touches = [None; 4];
        for (ray, touch) in touches.iter_mut().enumerate() {
            if let Some(triangle) = self.0.get(owners[ray] as u32 as usize) {
                let normal =
                    triangle.normal_at(triangle.barycentric(from[ray] + direction * nearest[ray]));
                *touch = Some(Touch {
                    distance: nearest[ray],
                    normal,
                    material: triangle.material,
                });
            }
        }
        touches
    }

    /// A bit for each of up to eight balls round a point that may touch the surface.
    #[inline(always)]
    pub fn may_touch<S: Simd, const N: usize>(
        &self,
        simd: S,
        middle: DVec3,
        half_axes: &[DVec3; N],
        radius: f64,
    ) -> u64 {
        const SLACK: f64 = 1e-6;
        let along =
            |axis: usize| std::array::from_fn(|lane| middle[axis] + half_axes[lane % N][axis]);
        let [x, y, z] = [
            f64x8::load_array(simd, along(0)),
            f64x8::load_array(simd, along(1)),
            f64x8::load_array(simd, along(2)),
        ];
        let mut lanes = 0;
        for triangle in &self.0 {
            let corner = triangle.corners[0];
            let [min, max] = triangle.bounds();
            let heights = dot([x - corner.x, y - corner.y, z - corner.z], triangle.normal);
            // From the nearest point of the triangle's bounding box.
            let a = x - x.max(min.x).min(max.x);
            let b = y - y.max(min.y).min(max.y);
            let c = z - z.max(min.z).min(max.z);
            let is_near = (a * a + b * b + c * c).simd_lt(radius * radius + SLACK);
            lanes |=
                (is_near & heights.simd_gt(-SLACK) & heights.simd_lt(radius + SLACK)).to_bitmask();
        }
        lanes
    }

    /// Where a ball is deepest in the surface.
    #[inline(always)]
    pub fn ball(&self, centre: DVec3, radius: f64) -> Option<Touch> {
        let mut deepest: Option<Touch> = None;
        for triangle in &self.0 {
            let height = triangle.height(centre);
            let depth_to_beat = deepest.map_or(0.0, |touch| touch.distance);
            if (height >= 0.0) & (radius - height > depth_to_beat)
                && let Some(touch) = triangle.ball(centre, radius, height)
                && touch.distance > depth_to_beat
            {
                deepest = Some(touch);
            }
        }
        deepest
    }
}
