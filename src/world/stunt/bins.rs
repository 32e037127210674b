//! Finds the triangles that may touch a shape, sixteen at a time. It may offer a few that do not, but misses none.

use arrayvec::ArrayVec;
use bevy::math::{DVec3, IVec3, Vec3};
use fearless_simd::{f32x16, prelude::*, u32x16};

use super::{collision::Triangle, grid::cells_of};

pub const BIN_METRES: f64 = 8.0;
const LANES: usize = 16;
const MOST_GROUPS: usize = 1024;
/// In metres. It allows for single precision.
const MARGIN: f32 = 0.02;

/// All that is within `radius` of a box, which reaches from its centre along three arms and may be flat.
#[derive(Clone, Copy)]
pub struct Region {
    pub centre: DVec3,
    pub arms: [DVec3; 3],
    pub radius: f64,
}

/// Sixteen entries, one to a lane.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Sheet {
    triangles: [u32; LANES],
    /// A bit for each axis on which this is the triangle's first bin.
    firsts: [u32; LANES],
    /// Its least x, y and z, and its greatest.
    bounds: [[[f32; LANES]; 3]; 2],
    /// Its normal, and the height of the origin above it.
    plane: [[f32; LANES]; 4],
}

/// A sheet's number, and a bit for each of its entries that counts.
#[derive(Clone, Copy)]
struct Group {
    sheet: u32,
    lanes: u16,
}

/// The entries round one place.
#[derive(Default)]
pub struct Groups(ArrayVec<Group, MOST_GROUPS>);

/// Each bin has an entry for each triangle that reaches into it.
pub struct Bins {
    first: IVec3,
    size: IVec3,
    /// Where each bin's entries start. Before them all come those of the triangles that are too large for bins.
    starts: Vec<u32>,
    sheets: Vec<Sheet>,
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
        let (size, large) = (last - first + 1, binned as u32..triangles.len() as u32);
        let mut starts = vec![0; size.element_product() as usize + 1];
        for &[low, high] in &spans {
            cells_of(low, high - low + 1).for_each(|bin| starts[index_of(bin - first, size)] += 1);
        }
        // Each now holds its bin's end, and counts back to its start as the bin fills.
        let total = starts.iter_mut().fold(large.len() as u32, |sum, count| {
            *count += sum;
            *count
        });
        let mut sheets = vec![Sheet::default(); (total as usize).div_ceil(LANES)];
        let mut enter = |entry: u32, number: u32, firsts: u32| {
            sheets[entry as usize / LANES].set(
                entry as usize % LANES,
                &triangles[number as usize],
                number,
                firsts,
            );
        };
        (0..)
            .zip(large)
            .for_each(|(entry, number)| enter(entry, number, 0));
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
            sheets,
        }
    }

    /// Adds the entries whose boxes touch the one that reaches this far from `centre`, each triangle once.
    #[inline(always)]
    pub fn gather<S: Simd>(
        &self,
        simd: S,
        centre: DVec3,
        reach: DVec3,
        Groups(groups): &mut Groups,
    ) {
        let low = (bin_of(centre - reach) - self.first).max(IVec3::ZERO);
        let high = (bin_of(centre + reach) - self.first).min(self.size - 1);
        let corners = [(centre - reach).as_vec3(), (centre + reach).as_vec3()];
        self.add(simd, [0, self.starts[0]], 0, corners, groups);
        for y in low.y..high.y + 1 {
            for z in low.z..high.z + 1 {
                for bin in (low.x..high.x + 1).map(|x| IVec3::new(x, y, z)) {
                    let index = index_of(bin, self.size);
                    self.add(
                        simd,
                        [self.starts[index], self.starts[index + 1]],
                        bin.cmpgt(low).bitmask(),
                        corners,
                        groups,
                    );
                }
            }
        }
    }

    /// A triangle in several bins is taken from the first of them alone. `later` has the axes on which this is not.
    #[inline(always)]
    fn add<S: Simd>(
        &self,
        simd: S,
        [mut start, end]: [u32; 2],
        later: u32,
        corners: [Vec3; 2],
        groups: &mut ArrayVec<Group, MOST_GROUPS>,
    ) {
        while start < end && !groups.is_full() {
            let (number, skipped) = (start / LANES as u32, start % LANES as u32);
            let (sheet, next) = (
                &self.sheets[number as usize],
                start - skipped + LANES as u32,
            );
            let is_first = (u32x16::load_array_ref(simd, &sheet.firsts) & later)
                .simd_eq(later)
                .to_bitmask() as u16;
            let lanes = is_first
                & sheet.boxes_touch(simd, corners)
                & u16::MAX << skipped
                & u16::MAX >> next.saturating_sub(end);
            groups.push(Group {
                sheet: number,
                lanes,
            });
            groups.truncate(groups.len() - usize::from(lanes == 0));
            start = next;
        }
    }

    /// Offers the number of each triangle among these that may touch a region.
    #[inline(always)]
    pub fn sift<S: Simd>(
        &self,
        simd: S,
        Groups(groups): &Groups,
        region: &Region,
        mut offer: impl FnMut(usize),
    ) {
        let ([a, b, c], centre, radius) = (
            region.arms,
            region.centre.as_vec3(),
            region.radius as f32 + MARGIN,
        );
        let (arms, reach) = (
            [a.as_vec3(), b.as_vec3(), c.as_vec3()],
            (a.abs() + b.abs() + c.abs()).as_vec3() + radius,
        );
        for &Group { sheet, lanes } in groups {
            let (sheet, mut room) = (&self.sheets[sheet as usize], f32x16::splat(simd, radius));
            for arm in arms {
                room += sheet.along_normals(simd, arm).abs();
            }
            let heights =
                sheet.along_normals(simd, centre) + f32x16::load_array_ref(simd, &sheet.plane[3]);
            let is_close = heights.abs().simd_le(room).to_bitmask() as u16;
            let mut lanes =
                lanes & is_close & sheet.boxes_touch(simd, [centre - reach, centre + reach]);
            while lanes != 0 {
                offer(sheet.triangles[lanes.trailing_zeros() as usize] as usize);
                lanes &= lanes - 1;
            }
        }
    }
}

impl Sheet {
    fn set(&mut self, lane: usize, triangle: &Triangle, number: u32, firsts: u32) {
        (self.triangles[lane], self.firsts[lane]) = (number, firsts);
        let ([min, max], plane) = (
            triangle.bounds(),
            triangle.normal.extend(triangle.height(DVec3::ZERO)),
        );
        (0..3).for_each(|axis| {
            [self.bounds[0][axis][lane], self.bounds[1][axis][lane]] =
                [min[axis] as f32, max[axis] as f32]
        });
        (0..4).for_each(|part| self.plane[part][lane] = plane[part] as f32);
    }

    #[inline(always)]
    fn boxes_touch<S: Simd>(&self, simd: S, [min, max]: [Vec3; 2]) -> u16 {
        let mut lanes = u16::MAX;
        for axis in 0..3 {
            let is_before = f32x16::load_array_ref(simd, &self.bounds[0][axis]).simd_le(max[axis]);
            lanes &= (is_before
                & f32x16::load_array_ref(simd, &self.bounds[1][axis]).simd_ge(min[axis]))
            .to_bitmask() as u16;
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
