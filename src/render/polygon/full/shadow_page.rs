//! A page of a shadow map: 64 by 64 texels, each of which can be filtered by itself.
//!
//! Casters are rasterised into a height field, where height grows towards the light, with four samples round each
//! texel's corner. A texel then keeps the highest and the lowest of its sixteen samples, and for each corner how many
//! are nearer the highest. So one fetch gives a receiver between the two heights a smooth, bilinear share of shadow.

use bevy::math::{Vec3, Vec4};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::coverage::{SAMPLE_OFFSETS, SAMPLE_REACH, SAMPLES};
use crate::render::lanes::{
    Floats, LANES, Words, lane_indices, truncate,
    vectors::{Vectors, dot, lerp, saturate, to_floats},
};

pub const PAGE_SIDE: usize = 64;
/// Heights run from 0, where there is no caster, to this.
pub const MAX_HEIGHT: f32 = 4095.0;
const CORNERS: usize = PAGE_SIDE + 1;
/// A row of corners is a whole number of vectors long.
const ROW_LENGTH: usize = CORNERS.next_multiple_of(LANES);

// From its lowest bit, a texel has four counts, the lowest height in 255ths of the highest, and the highest.
const COUNT_BITS: u32 = 3;
const LOW_SHIFT: u32 = 4 * COUNT_BITS;
const HIGH_SHIFT: u32 = LOW_SHIFT + 8;
const LOW_STEPS: f32 = 255.0;

/// A surface may be this many texels from the samples that a lookup on it reads.
const FILTER_REACH_TEXELS: f32 = 1.0 + SAMPLE_REACH;
/// A surface that is edge on to the light is biased as if it had this cosine.
const MIN_FACING: f32 = 0.03;

/// An affine map from the world to a shadow map's columns, rows and heights.
#[derive(Clone, Copy, Default)]
pub struct Projection {
    pub origin: Vec3,
    /// The gradients of the column, the row and the height.
    pub axes: [Vec3; 3],
    /// The steps in the world from a texel to the next across and down, at one height.
    pub texel_steps: [Vec3; 2],
    pub to_light: Vec3,
}

impl Projection {
    /// The columns, rows and heights of four corners.
    #[inline(always)]
    pub fn of_quad(&self, corners: &[Vec3; 4]) -> [Vec4; 3] {
        let [a, b, c, d] = corners;
        let x = Vec4::new(a.x, b.x, c.x, d.x) - self.origin.x;
        let y = Vec4::new(a.y, b.y, c.y, d.y) - self.origin.y;
        let z = Vec4::new(a.z, b.z, c.z, d.z) - self.origin.z;
        self.axes.map(|axis| x * axis.x + y * axis.y + z * axis.z)
    }

    /// A slope-scaled bias: how far a flat surface can rise within the filter's reach, and so seem to shade itself.
    #[inline(always)]
    pub fn bias<S: Simd>(&self, normals: Vectors<S>) -> Floats<S> {
        let [across, down] = self.texel_steps;
        let tilt = dot(normals, across).abs() + dot(normals, down).abs();
        let facing = dot(normals, self.to_light).max(MIN_FACING);
        let height_per_metre = self.axes[2].dot(self.to_light);
        // The least tilt allows for a neighbouring face that curves towards the light.
        (tilt / facing + 0.3 * across.length()) * (FILTER_REACH_TEXELS * height_per_metre)
    }
}

/// How much of the light is kept from sixteen points, from 0 to 1.
///
/// `within` is where each is in its texel. A caster counts fully once it is `1 / sharpness` above the point.
#[inline(always)]
pub fn occlusion<S: Simd>(
    texels: Words<S>,
    within: [Floats<S>; 2],
    heights: Floats<S>,
    sharpness: Floats<S>,
) -> Floats<S> {
    let count_mask = (1 << COUNT_BITS) - 1;
    let top_left = to_floats(texels & count_mask);
    let top_right = to_floats(texels >> COUNT_BITS & count_mask);
    let bottom_left = to_floats(texels >> (2 * COUNT_BITS) & count_mask);
    let bottom_right = to_floats(texels >> (3 * COUNT_BITS) & count_mask);
    let top = lerp(top_left, top_right, within[0]);
    let bottom = lerp(bottom_left, bottom_right, within[0]);
    let high_share = lerp(top, bottom, within[1]) * (1.0 / SAMPLES as f32);

    // A height is rounded down when it is stored, so a surface is never under its own.
    let high = to_floats(texels >> HIGH_SHIFT);
    let low = to_floats(texels >> LOW_SHIFT & 0xff) * (1.0 / LOW_STEPS) * high;
    let heights = heights.max(0.0);
    lerp(
        saturate((low - heights) * sharpness),
        saturate((high - heights) * sharpness),
        high_share,
    )
}

/// The samples of the page that is being drawn.
#[derive(Default)]
pub struct HeightField {
    /// For each row of corners, a row of each sample. It is empty until a caster is drawn.
    rows: Vec<[[f32; ROW_LENGTH]; SAMPLES]>,
}

impl HeightField {
    /// Draws a flat, convex quad, given as by [`Projection::of_quad`], if it touches the page.
    #[inline(always)]
    pub fn add_quad<S: Simd>(&mut self, simd: S, quad: [Vec4; 3]) {
        let [x, y, _] = quad;
        let first = Vec4::splat(-SAMPLE_REACH);
        let last = Vec4::splat(PAGE_SIDE as f32 + SAMPLE_REACH);
        let is_outside =
            x.cmplt(first).all() | x.cmpgt(last).all() | y.cmplt(first).all() | y.cmpgt(last).all();
        if !is_outside {
            self.rasterise(simd, quad);
        }
    }

    /// Tests the quad's four edge functions at every sample of its bounding box.
    #[simd]
    fn rasterise<S: Simd>(&mut self, simd: S, [x, y, height]: [Vec4; 3]) {
        let corner = |index: usize| Vec3::new(x[index], y[index], height[index]);
        let normal = (corner(2) - corner(0)).cross(corner(3) - corner(1));
        if normal.z.abs() < 1e-6 {
            return;
        }
        let rise_across = -normal.x / normal.z;
        let rise_down = -normal.y / normal.z;
        let highest = height.max_element().min(MAX_HEIGHT);

        // A sample is inside an edge where `across * (its x - x) + down * (its y - y)` is not negative.
        let next = |values: Vec4| Vec4::new(values.y, values.z, values.w, values.x);
        let across = (y - next(y)) * normal.z.signum();
        let down = (next(x) - x) * normal.z.signum();

        let corners_within = |values: Vec4| {
            let first = (values.min_element() - SAMPLE_REACH).ceil() as usize;
            let end = (values.max_element() + SAMPLE_REACH + 1.0) as usize;
            first.min(CORNERS)..end.min(CORNERS)
        };
        let columns = corners_within(x);
        let rows = corners_within(y);
        self.rows.resize(CORNERS, [[0.0; ROW_LENGTH]; SAMPLES]);

        for block in columns.start / LANES..columns.end.div_ceil(LANES) {
            let block_x = lane_indices(simd) + (block * LANES) as i32 as f32;
            for (sample, [offset_x, offset_y]) in SAMPLE_OFFSETS.into_iter().enumerate() {
                let sample_x = block_x + offset_x;
                let mut column_terms = [sample_x; 4];
                for (edge, terms) in column_terms.iter_mut().enumerate() {
                    *terms = (sample_x - x[edge]) * across[edge];
                }
                let column_heights = (sample_x - x.x) * rise_across + height.x;

                for row in rows.clone() {
                    let sample_y = row as i32 as f32 + offset_y;
                    let row_terms = (sample_y - y) * down;
                    let [a, b, c, d] = column_terms;
                    let inside = (a + row_terms.x)
                        .min(b + row_terms.y)
                        .min((c + row_terms.z).min(d + row_terms.w));
                    let own = (column_heights + (sample_y - y.x) * rise_down).min(highest);
                    let stored = &mut self.rows[row][sample].as_chunks_mut().0[block];
                    let old = Floats::load_array_ref(simd, stored);
                    let new = inside.simd_ge(0.0).select(own.max(old), old);
                    new.store_array(stored);
                }
            }
        }
    }

    /// Writes the page's texels to rows that are `stride` apart, and empties itself for the next page.
    #[simd]
    pub fn finish<S: Simd>(&mut self, simd: S, texels: &mut [u32], stride: usize) {
        for (y, row) in texels.chunks_mut(stride).take(PAGE_SIDE).enumerate() {
            let row = &mut row[..PAGE_SIDE];
            if self.rows.is_empty() {
                row.fill(0);
                continue;
            }
            for (block, texels) in row.as_chunks_mut().0.iter_mut().enumerate() {
                self.texels(simd, block * LANES, y).store_array(texels);
            }
        }
        self.rows.clear();
        self.rows.reserve(CORNERS);
    }

    /// Sixteen texels of a row.
    #[inline(always)]
    fn texels<S: Simd>(&self, simd: S, x: usize, y: usize) -> Words<S> {
        let mut corners = [[Floats::splat(simd, 0.0); SAMPLES]; 4];
        let mut high = Floats::splat(simd, 0.0);
        let mut low = Floats::splat(simd, MAX_HEIGHT);
        for (corner, heights) in corners.iter_mut().enumerate() {
            for (height, row) in heights.iter_mut().zip(&self.rows[y + corner / 2]) {
                *height = Floats::from_slice(simd, &row[x + corner % 2..][..LANES]);
                high = high.max(*height);
                low = low.min(*height);
            }
        }

        let low_steps = truncate(low * LOW_STEPS / high.max(1.0));
        let mut texels = truncate(high) << HIGH_SHIFT | low_steps << LOW_SHIFT;
        let middle = (high + low) * 0.5;
        for (corner, heights) in corners.iter().enumerate() {
            let one = 1 << (corner as u32 * COUNT_BITS);
            for height in heights {
                texels = height.simd_gt(middle).select(texels + one, texels);
            }
        }
        texels
    }
}
