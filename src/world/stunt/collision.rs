//! The solid surface of a track: one-sided triangles, sorted into bins for quick lookup.

use std::hint::select_unpredictable;

use arrayvec::ArrayVec;
use bevy::math::{DVec3, IVec3, Vec3};
use xxhash_rust::xxh3::Xxh3;

use super::grid::cells_of;
use crate::content::stunt::block::Material;

const BIN_METRES: f64 = 8.0;
/// How far outside a triangle's edge a ray still hits, in its own proportions, so that none slips between two.
const EDGE_SLACK: f64 = 1e-4;

#[derive(Clone, Debug)]
pub struct Triangle {
    pub corners: [DVec3; 3],
    pub normal: DVec3,
    /// For a piece of a curved surface, that surface's normal at each corner.
    smooth: Option<Box<[DVec3; 3]>>,
    /// Dotted with a point's offset from the first corner, these give its shares of the other two.
    to_shares: [DVec3; 2],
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
    pub fn new(corners: [Vec3; 3], smooth: Option<[DVec3; 3]>, material: Material) -> Option<Self> {
        let corners @ [a, b, c] = corners.map(Vec3::as_dvec3);
        let area = (b - a).cross(c - a);
        let per_area = area / area.length_squared();
        (area.length_squared() > 1e-10).then(|| Self {
            corners,
            normal: area.normalize(),
            smooth: smooth.map(Box::new),
            to_shares: [(c - a).cross(per_area), per_area.cross(b - a)],
            material,
        })
    }

    /// The two halves of a flat quad.
    pub fn pair([a, b, c, d]: [Vec3; 4], material: Material) -> impl Iterator<Item = Self> {
        [[a, b, c], [a, c, d]].into_iter().filter_map(move |corners| Self::new(corners, None, material))
    }

    fn height(&self, point: DVec3) -> f64 {
        self.normal.dot(point - self.corners[0])
    }

    fn shares(&self, point: DVec3) -> [f64; 2] {
        self.to_shares.map(|axis| axis.dot(point - self.corners[0]))
    }

    fn normal_at(&self, [b, c]: [f64; 2]) -> DVec3 {
        self.smooth
            .as_ref()
            .map_or(self.normal, |normals| (normals[0] * (1.0 - b - c) + normals[1] * b + normals[2] * c).normalize())
    }

    /// The surface's normal under a point, if that lies over the triangle.
    fn normal_under(&self, point: DVec3) -> Option<DVec3> {
        let [b, c] = self.shares(point);
        is_inside(b, c).then(|| self.normal_at([b, c]))
    }

    fn ray(&self, from: DVec3, direction: DVec3, reach: f64) -> Option<Touch> {
        let (height, closing) = (self.height(from), -self.normal.dot(direction));
        if height < 0.0 || height >= closing * reach {
            return None;
        }
        let distance = height / closing;
        Some(Touch { distance, normal: self.normal_under(from + direction * distance)?, material: self.material })
    }

    /// For a ball whose middle is `height` above the triangle's plane, and less than its radius.
    fn ball(&self, centre: DVec3, radius: f64, height: f64) -> Option<Touch> {
        let [min, max] = self.bounds();
        if centre.distance_squared(centre.clamp(min, max)) >= radius * radius {
            return None;
        }
        if let Some(normal) = self.normal_under(centre) {
            return Some(Touch { distance: radius - height, normal, material: self.material });
        }
        let from_edge = |edge: usize| {
            let (start, along) = (self.corners[edge], self.corners[(edge + 1) % 3] - self.corners[edge]);
            centre - start - along * ((centre - start).dot(along) / along.length_squared()).clamp(0.0, 1.0)
        };
        let away = [1, 2]
            .map(from_edge)
            .into_iter()
            .fold(from_edge(0), |a, b| if b.length_squared() < a.length_squared() { b } else { a });
        (away.length_squared() < radius * radius).then(|| Touch {
            distance: radius - away.length(),
            normal: away.normalize_or(self.normal),
            material: self.material,
        })
    }

    fn bounds(&self) -> [DVec3; 2] {
        let [a, b, c] = self.corners;
        [a.min(b).min(c), a.max(b).max(c)]
    }
}

fn is_inside(b: f64, c: f64) -> bool {
    (b >= -EDGE_SLACK) & (c >= -EDGE_SLACK) & (b + c <= 1.0 + EDGE_SLACK)
}

pub struct Collider {
    triangles: Vec<Triangle>,
    /// The floor and any walls, which are too large for bins.
    limits: Vec<Triangle>,
    first_bin: IVec3,
    bins: IVec3,
    /// Where each bin's entries start.
    starts: Vec<u32>,
    entries: Vec<Entry>,
}

#[derive(Clone, Copy, Default)]
struct Entry {
    min: Vec3,
    max: Vec3,
    triangle: u32,
    /// A bit for each axis on which this is the triangle's first bin.
    first: u32,
}

fn bin_of(point: DVec3) -> IVec3 {
    // The offset makes truncation round down for every point that can lie in a bin.
    (point / BIN_METRES + 4096.0).as_ivec3()
}

impl Collider {
    pub fn new(triangles: Vec<Triangle>, limits: Vec<Triangle>) -> Self {
        let spans: Vec<[IVec3; 2]> = triangles.iter().map(|triangle| triangle.bounds().map(bin_of)).collect();
        let [first_bin, last_bin] =
            spans.iter().copied().reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap_or_default();
        let bins = last_bin - first_bin + 1;
        let mut collider = Self { triangles, limits, first_bin, bins, starts: Vec::new(), entries: Vec::new() };
        let mut starts = vec![0; bins.element_product() as usize + 1];
        for &[low, high] in &spans {
            cells_of(low, high - low + 1).for_each(|bin| starts[collider.index_of(bin)] += 1);
        }
        // Each now holds its bin's end, and counts back to its start as the bin fills.
        let total = starts.iter_mut().fold(0, |sum, count| {
            *count += sum;
            *count
        });
        let mut entries = vec![Entry::default(); total as usize];
        for (triangle, &[low, high]) in spans.iter().enumerate() {
            let [min, max] = collider.triangles[triangle].bounds().map(DVec3::as_vec3);
            cells_of(low, high - low + 1).for_each(|bin| {
                let start = &mut starts[collider.index_of(bin)];
                *start -= 1;
                entries[*start as usize] =
                    Entry { min, max, triangle: triangle as u32, first: bin.cmpeq(low).bitmask() };
            });
        }
        (collider.starts, collider.entries) = (starts, entries);
        collider
    }

    fn index_of(&self, bin: IVec3) -> usize {
        let bin = bin - self.first_bin;
        ((bin.y * self.bins.z + bin.z) * self.bins.x + bin.x) as usize
    }

    /// Fills `nearby` with the triangles that may touch the box reaching this far from `centre`.
    pub fn gather<'a>(&'a self, centre: DVec3, reach: DVec3, nearby: &mut Nearby<'a>) {
        let mut offer = |triangle: &'a Triangle| {
            if triangle.height(centre).abs() <= triangle.normal.abs().dot(reach) && !nearby.0.is_full() {
                nearby.0.push(triangle);
            }
        };
        self.limits.iter().for_each(&mut offer);
        let (min, max) = ((centre - reach).as_vec3(), (centre + reach).as_vec3());
        let low = bin_of(centre - reach).max(self.first_bin);
        let high = bin_of(centre + reach).min(self.first_bin + self.bins - 1);
        cells_of(low, high - low + 1).for_each(|bin| {
            let index = self.index_of(bin);
            // A triangle in several of these bins is taken from the first of them alone.
            let later = bin.cmpgt(low).bitmask();
            for entry in &self.entries[self.starts[index] as usize..self.starts[index + 1] as usize] {
                if (later & !entry.first == 0) & entry.min.cmple(max).all() & entry.max.cmpge(min).all() {
                    offer(&self.triangles[entry.triangle as usize]);
                }
            }
        });
    }

    /// The first surface along a ray of any length.
    pub fn ray(&self, from: DVec3, direction: DVec3, reach: f64) -> Option<Touch> {
        (0..(reach / BIN_METRES).ceil() as u32).find_map(|leg| {
            let start = f64::from(leg) * BIN_METRES;
            let length = (reach - start).min(BIN_METRES);
            let mut nearby = Nearby::default();
            self.gather(
                from + direction * (start + length / 2.0),
                direction.abs() * (length / 2.0) + 0.01,
                &mut nearby,
            );
            nearby.ray(from, direction, start + length)
        })
    }

    pub fn fingerprint(&self) -> u64 {
        let mut hasher = Xxh3::new();
        for triangle in self.triangles.iter().chain(&self.limits) {
            hasher.update(bytemuck::cast_slice(
                &triangle.corners.map(|corner| corner.as_vec3().to_array().map(f32::to_le_bytes)),
            ));
            hasher.update(&[triangle.material as u8]);
        }
        hasher.digest()
    }
}

/// The triangles round one place.
#[derive(Default)]
pub struct Nearby<'a>(ArrayVec<&'a Triangle, 1024>);

impl<'a> Nearby<'a> {
    pub fn triangles(&self) -> impl Iterator<Item = [DVec3; 3]> {
        self.0.iter().map(|triangle| triangle.corners)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The nearest front face along a ray.
    pub fn ray(&self, from: DVec3, direction: DVec3, mut reach: f64) -> Option<Touch> {
        let mut nearest = None;
        for triangle in &self.0 {
            if let Some(touch) = triangle.ray(from, direction, reach) {
                (reach, nearest) = (touch.distance, Some(touch));
            }
        }
        nearest
    }

    /// As [`Self::ray`] for four parallel rays, with no branch that depends on a triangle.
    pub fn four_rays(&self, from: [DVec3; 4], direction: DVec3, reach: f64) -> [Option<Touch>; 4] {
        let [x, y, z] = [0, 1, 2].map(|axis| from.map(|point| point[axis]));
        let (mut nearest, mut owners) = ([reach; 4], [usize::MAX; 4]);
        for (index, triangle) in self.0.iter().enumerate() {
            let (closing, corner) = (-triangle.normal.dot(direction), triangle.corners[0]);
            let (per_closing, [to_b, to_c]) = (1.0 / closing.max(1e-9), triangle.to_shares);
            let drift = [to_b.dot(direction), to_c.dot(direction)];
            for ray in 0..4 {
                let offset = DVec3::new(x[ray], y[ray], z[ray]) - corner;
                let distance = triangle.normal.dot(offset) * per_closing;
                let (b, c) = (to_b.dot(offset) + drift[0] * distance, to_c.dot(offset) + drift[1] * distance);
                let hits = (distance >= 0.0) & (distance < nearest[ray]) & is_inside(b, c);
                nearest[ray] = select_unpredictable(hits, distance, nearest[ray]);
                owners[ray] = select_unpredictable(hits, index, owners[ray]);
            }
        }
        std::array::from_fn(|ray| {
            let (triangle, distance) = (self.0.get(owners[ray])?, nearest[ray]);
            Some(Touch {
                distance,
                normal: triangle.normal_at(triangle.shares(from[ray] + direction * distance)),
                material: triangle.material,
            })
        })
    }

    /// Fills `close` with the triangles whose fronts may be within `radius` of a rectangle.
    pub fn close_to(&self, centre: DVec3, [across, along]: [DVec3; 2], radius: f64, close: &mut Self) {
        close.0.clear();
        for &triangle in &self.0 {
            let (height, tilt) =
                (triangle.height(centre), triangle.normal.dot(across).abs() + triangle.normal.dot(along).abs());
            if (height - tilt < radius) & (height + tilt > -radius) {
                close.0.push(triangle);
            }
        }
    }

    /// Where a ball is deepest in the surface.
    pub fn ball(&self, centre: DVec3, radius: f64) -> Option<Touch> {
        let mut deepest: Option<Touch> = None;
        for triangle in &self.0 {
            let height = triangle.height(centre);
            let depth_to_beat = deepest.map_or(0.0, |touch| touch.distance);
            if (height >= 0.0) & (radius - height > depth_to_beat) {
                deepest =
                    triangle.ball(centre, radius, height).filter(|touch| touch.distance > depth_to_beat).or(deepest);
            }
        }
        deepest
    }
}
