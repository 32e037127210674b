//! The broad phase of collision: a uniform grid of triangles, tested sixteen at a time.
//!
//! Each triangle has an entry in every bin that its bounding box touches. Entries are stored as
//! packets of sixteen, a field at a time. A query first gathers the entries whose boxes touch its
//! own, and then culls those by their planes. It works in single precision with a margin, so it may
//! offer a triangle that does not touch, but never misses one that does.

use arrayvec::ArrayVec;
use bevy::math::{DVec3, IVec3, Vec3};
use fearless_simd::{f32x16, prelude::*, u32x16};

use super::{collision::Triangle, grid::cells_of};

pub const BIN_METRES: f64 = 8.0;
const LANES: usize = 16;
const MAX_CANDIDATES: usize = 1024;
/// In metres. It allows for single precision.
const MARGIN: f32 = 0.02;

/// An oriented box, grown by `radius`. Any of its half-axes may be zero.
#[derive(Clone, Copy)]
pub struct Region {
    pub centre: DVec3,
    pub half_axes: [DVec3; 3],
    pub radius: f64,
}

/// Sixteen entries, one to a lane.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Packet {
    triangles: [u32; LANES],
    /// A bit for each axis on which this is the triangle's first bin.
    first_bin_axes: [u32; LANES],
    /// The triangle's least x, y and z, and its greatest.
    bounds: [[[f32; LANES]; 3]; 2],
    /// The triangle's normal, and the signed distance of the origin from its plane.
    plane: [[f32; LANES]; 4],
}

/// A packet's index, and a bit for each of its entries that passed the box test.
#[derive(Clone, Copy)]
struct Candidate {
    packet: u32,
    lanes: u16,
}

/// The entries that were gathered round one place.
#[derive(Default)]
pub struct Candidates(ArrayVec<Candidate, MAX_CANDIDATES>);

/// Each bin has an entry for each triangle that reaches into it.
pub struct Bins {
    first: IVec3,
    size: IVec3,
    /// Where each bin's entries start. Before them all come those of the triangles that are too large for bins.
    starts: Vec<u32>,
    packets: Vec<Packet>,
}

fn bin_of(point: DVec3) -> IVec3 {
    // The offset makes truncation round down for every point that can lie in a bin.
    (point / BIN_METRES + 4096.0).as_ivec3()
}

/// How many cells of the broad phase the bounding box of some points reaches into.
pub fn cells_covered(points: [DVec3; 4]) -> f64 {
    let [a, b, c, d] = points;
    let low = bin_of(a.min(b).min(c).min(d));
    let high = bin_of(a.max(b).max(c).max(d));
    (high.as_dvec3() - low.as_dvec3() + 1.0).element_product()
}

impl Bins {
    /// The triangles from `binned` on are too large for bins, and are offered everywhere.
    pub fn new(triangles: &[Triangle], binned: usize) -> Self {
        let spans: Vec<_> = triangles[..binned]
            .iter()
            .map(|triangle| triangle.bounds().map(bin_of))
            .collect();
        let [first, last] = spans
            .iter()
            .copied()
            .reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
            .unwrap_or_default();
        let size = last - first + 1;
        let large = binned as u32..triangles.len() as u32;

        // A counting sort. Each start first becomes its bin's end, and counts back down as the bin fills.
        let mut starts = vec![0; size.element_product() as usize + 1];
        for &[low, high] in &spans {
            cells_of(low, high - low + 1).for_each(|bin| starts[index_of(bin - first, size)] += 1);
        }
        let mut total = large.len() as u32;
        for start in &mut starts {
            total += *start;
            *start = total;
        }

        let mut packets = vec![Packet::default(); (total as usize).div_ceil(LANES)];
        let mut enter = |entry: u32, number: u32, first_bin_axes: u32| {
            let packet = &mut packets[entry as usize / LANES];
            packet.set(
                entry as usize % LANES,
                &triangles[number as usize],
                number,
                first_bin_axes,
            );
        };
        for (entry, number) in (0..).zip(large) {
            enter(entry, number, 0);
        }
        for (number, &[low, high]) in (0..).zip(&spans) {
            cells_of(low, high - low + 1).for_each(|bin| {
                let start = &mut starts[index_of(bin - first, size)];
                *start -= 1;
                enter(*start, number, bin.cmpeq(low).bitmask());
            });
        }
        Self {
            first,
            size,
            starts,
            packets,
        }
    }

    /// Adds the entries whose boxes touch the one that reaches this far from `centre`, each triangle once.
    #[inline(always)]
    pub fn gather<S: Simd>(
        &self,
        simd: S,
        centre: DVec3,
        reach: DVec3,
        Candidates(candidates): &mut Candidates,
    ) {
        let low = (bin_of(centre - reach) - self.first).max(IVec3::ZERO);
        let high = (bin_of(centre + reach) - self.first).min(self.size - 1);
        let corners = [(centre - reach).as_vec3(), (centre + reach).as_vec3()];
        self.add(simd, [0, self.starts[0]], 0, corners, candidates);
        for y in low.y..high.y + 1 {
            for z in low.z..high.z + 1 {
                for bin in (low.x..high.x + 1).map(|x| IVec3::new(x, y, z)) {
                    let index = index_of(bin, self.size);
                    self.add(
                        simd,
                        [self.starts[index], self.starts[index + 1]],
                        bin.cmpgt(low).bitmask(),
                        corners,
                        candidates,
                    );
                }
            }
        }
    }

    /// Tests one bin's entries. A triangle in several of the query's bins is taken only from the first.
    /// `later` has a bit for each axis on which this bin is not the query's first.
    #[inline(always)]
    fn add<S: Simd>(
        &self,
        simd: S,
        [mut start, end]: [u32; 2],
        later: u32,
        corners: [Vec3; 2],
        candidates: &mut ArrayVec<Candidate, MAX_CANDIDATES>,
    ) {
        while start < end && !candidates.is_full() {
            let number = start / LANES as u32;
            let skipped = start % LANES as u32;
            let next = start - skipped + LANES as u32;
            let packet = &self.packets[number as usize];

            let first_bin_axes = u32x16::load_array_ref(simd, &packet.first_bin_axes);
            let is_first = (first_bin_axes & later).simd_eq(later).to_bitmask() as u16;
            let is_in_bin = u16::MAX << skipped & u16::MAX >> next.saturating_sub(end);
            let lanes = is_first & packet.boxes_touch(simd, corners) & is_in_bin;

            // Pushing and then dropping an empty one avoids a branch that cannot be predicted.
            candidates.push(Candidate {
                packet: number,
                lanes,
            });
            candidates.truncate(candidates.len() - usize::from(lanes == 0));
            start = next;
        }
    }

    /// Calls `offer` with the index of each candidate triangle that may touch a region.
    #[inline(always)]
    pub fn cull<S: Simd>(
        &self,
        simd: S,
        Candidates(candidates): &Candidates,
        region: &Region,
        mut offer: impl FnMut(usize),
    ) {
        let [a, b, c] = region.half_axes;
        let half_axes = [a.as_vec3(), b.as_vec3(), c.as_vec3()];
        let centre = region.centre.as_vec3();
        let radius = region.radius as f32 + MARGIN;
        let reach = (a.abs() + b.abs() + c.abs()).as_vec3() + radius;
        for &Candidate { packet, lanes } in candidates {
            let packet = &self.packets[packet as usize];
            // The separating-axis test, along each triangle's normal.
            let mut extent = f32x16::splat(simd, radius);
            for arm in half_axes {
                extent += packet.along_normals(simd, arm).abs();
            }
            let heights =
                packet.along_normals(simd, centre) + f32x16::load_array_ref(simd, &packet.plane[3]);
            let is_close = heights.abs().simd_le(extent).to_bitmask() as u16;
            let mut lanes =
                lanes & is_close & packet.boxes_touch(simd, [centre - reach, centre + reach]);
            while lanes != 0 {
                offer(packet.triangles[lanes.trailing_zeros() as usize] as usize);
                lanes &= lanes - 1;
            }
        }
    }
}

impl Packet {
    fn set(&mut self, lane: usize, triangle: &Triangle, number: u32, first_bin_axes: u32) {
        self.triangles[lane] = number;
        self.first_bin_axes[lane] = first_bin_axes;
        let [min, max] = triangle.bounds();
        for axis in 0..3 {
            self.bounds[0][axis][lane] = min[axis] as f32;
            self.bounds[1][axis][lane] = max[axis] as f32;
            self.plane[axis][lane] = triangle.normal[axis] as f32;
        }
        self.plane[3][lane] = triangle.height(DVec3::ZERO) as f32;
    }

    #[inline(always)]
    fn boxes_touch<S: Simd>(&self, simd: S, [min, max]: [Vec3; 2]) -> u16 {
        let mut lanes = u16::MAX;
        for axis in 0..3 {
            let lows = f32x16::load_array_ref(simd, &self.bounds[0][axis]);
            let highs = f32x16::load_array_ref(simd, &self.bounds[1][axis]);
            lanes &= (lows.simd_le(max[axis]) & highs.simd_ge(min[axis])).to_bitmask() as u16;
        }
        lanes
    }

    #[inline(always)]
    fn along_normals<S: Simd>(&self, simd: S, vector: Vec3) -> f32x16<S> {
        let [x, y, z, _] = &self.plane;
        f32x16::load_array_ref(simd, x) * vector.x
            + f32x16::load_array_ref(simd, y) * vector.y
            + f32x16::load_array_ref(simd, z) * vector.z
    }
}

fn index_of(bin: IVec3, size: IVec3) -> usize {
    ((bin.y * size.z + bin.z) * size.x + bin.x) as usize
}
