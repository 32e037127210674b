//! A camera fitted to a frame. Pixels have their middles at whole numbers.

use bevy::math::{Mat3, Vec2, Vec3};
use fearless_simd::{mask32x16, prelude::*};

use crate::{
    render::lanes::{Floats, LANES, bits},
    scene::camera::Camera,
    world::mesh::{Chunk, Layer},
};

/// Nothing nearer than this many metres is drawn.
pub const NEAR: f32 = 0.01;
/// How many pixels every polygon is grown by, which closes the gaps where a corner meets an edge.
pub const OVERLAP: f32 = 1.0 / 48.0;

#[derive(Clone, Copy)]
pub struct Lens {
    pub eye: Vec3,
    pub focal: f32,
    pub width: usize,
    pub height: usize,
    /// Takes an offset from the eye to (x z, y z, z), where z is its depth.
    pub to_frame: Mat3,
    /// Takes a pixel (x, y, 1) to the offset from the eye that it shows at a depth of 1.
    pub to_ray: Mat3,
}

/// The pixels that something may cover, first and last, and its least depth.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub columns: [u16; 2],
    pub rows: [u16; 2],
    pub nearest: f32,
}

/// Sixteen vectors, as their x, y and z.
#[derive(Clone, Copy, Default)]
pub struct Vectors([[f32; LANES]; 3]);

impl Vectors {
    #[inline(always)]
    pub fn set(&mut self, lane: usize, vector: Vec3) {
        (0..3).for_each(|axis| self.0[axis][lane] = vector[axis]);
    }

    #[inline(always)]
    pub fn times<S: Simd>(&self, simd: S, matrix: Mat3) -> [Floats<S>; 3] {
        let mut product = [Floats::splat(simd, 0.0); 3];
        for (axis, values) in self.0.iter().enumerate() {
            for (row, sum) in product.iter_mut().enumerate() {
                *sum += Floats::load_array_ref(simd, values) * matrix.col(axis)[row];
            }
        }
        product
    }
}

/// The [`Bounds`] of sixteen things.
pub struct Extents<S: Simd> {
    /// The first column and row, and the last.
    pub low: [Floats<S>; 2],
    pub high: [Floats<S>; 2],
    pub nearest: Floats<S>,
}

impl<S: Simd> Extents<S> {
    #[inline(always)]
    fn include(&mut self, lanes: mask32x16<S>, point: [Floats<S>; 2]) {
        for (axis, at) in point.into_iter().enumerate() {
            self.low[axis] = lanes.select(self.low[axis].min(at), self.low[axis]);
            self.high[axis] = lanes.select(self.high[axis].max(at), self.high[axis]);
        }
    }

    /// A bit for each that has the middle of a pixel in it.
    #[inline(always)]
    pub fn seen(&self) -> u16 {
        bits(self.low[0].simd_le(self.high[0]) & self.low[1].simd_le(self.high[1]))
    }

    #[inline(always)]
    pub fn of(&self, lane: usize) -> Bounds {
        let ends = |axis: usize| {
            [
                self.low[axis].as_array()[lane] as i32 as u16,
                self.high[axis].as_array()[lane] as i32 as u16,
            ]
        };
        Bounds {
            columns: ends(0),
            rows: ends(1),
            nearest: self.nearest.as_array()[lane],
        }
    }
}

impl Lens {
    /// The camera looks straight at the pixel `middle`.
    pub fn new(camera: &Camera, focal: f32, middle: Vec2, width: usize, height: usize) -> Self {
        let [middle_x, middle_y] = middle.to_array();
        let (right, down, forward) = (camera.right(), -camera.up, camera.forward);
        Self {
            eye: camera.position,
            focal,
            width,
            height,
            to_frame: Mat3::from_cols(
                right * focal + forward * middle_x,
                down * focal + forward * middle_y,
                forward,
            )
            .transpose(),
            to_ray: Mat3::from_cols(
                right / focal,
                down / focal,
                forward - (right * middle_x + down * middle_y) / focal,
            ),
        }
    }

    pub fn for_layer(&self, layer: Layer) -> Self {
        if layer == Layer::Sky {
            Self {
                eye: Vec3::ZERO,
                ..*self
            }
        } else {
            *self
        }
    }

    /// The function of a pixel (x, y, 1) that gives `axis` dotted with that pixel's ray.
    #[inline]
    pub fn along(&self, axis: Vec3) -> Vec3 {
        self.to_ray.mul_transpose_vec3(axis)
    }

    /// The floor's nearness, as a function of a pixel (x, y, 1).
    pub fn floor(&self) -> Vec3 {
        self.along(Vec3::NEG_Y / self.eye.y.max(0.01))
    }

    pub fn whole_frame(&self) -> Bounds {
        Bounds {
            columns: [0, self.width as u16 - 1],
            rows: [0, self.height as u16 - 1],
            nearest: 0.0,
        }
    }

    /// Of up to sixteen chunks.
    #[inline(always)]
    pub fn bound_boxes<S: Simd>(&self, simd: S, chunks: &[Chunk]) -> Extents<S> {
        // A corner's number has a bit for each axis along which it is the greater.
        const EDGES: [[usize; 2]; 12] = [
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
        let [mut min, mut max] = [Vectors::default(); 2];
        for (lane, chunk) in chunks.iter().enumerate() {
            min.set(lane, chunk.min - self.for_layer(chunk.layer).eye);
            max.set(lane, chunk.max - self.for_layer(chunk.layer).eye);
        }
        let mut corners = [[Floats::splat(simd, 0.0); 3]; 8];
        for (number, corner) in corners.iter_mut().enumerate() {
            let offsets = Vectors(std::array::from_fn(|axis| {
                [&min, &max][number >> axis & 1].0[axis]
            }));
            *corner = offsets.times(simd, self.to_frame);
        }
        self.bound(simd, &corners, &EDGES)
    }

    /// Bounds shapes as far as they are in front of the eye, from their corners as (x z, y z, z).
    #[inline(always)]
    pub fn bound<S: Simd>(
        &self,
        simd: S,
        corners: &[[Floats<S>; 3]],
        edges: &[[usize; 2]],
    ) -> Extents<S> {
        let far = Floats::splat(simd, f32::MAX);
        let mut extents = Extents {
            low: [far; 2],
            high: [-far; 2],
            nearest: far,
        };
        for &[x, y, z] in corners {
            let scale = z.max(NEAR).recip();
            extents.include(z.simd_ge(NEAR), [x * scale, y * scale]);
            extents.nearest = extents.nearest.min(z.max(0.0));
        }
        if extents.nearest.simd_lt(NEAR).any_true() {
            for &[from, to] in edges {
                let ([x, y, z], [to_x, to_y, to_z]) = (corners[from], corners[to]);
                let t = (z - NEAR) / (z - to_z);
                let crossing = [(x + (to_x - x) * t) / NEAR, (y + (to_y - y) * t) / NEAR];
                extents.include(z.simd_ge(NEAR) ^ to_z.simd_ge(NEAR), crossing);
            }
        }
        for (axis, size) in [self.width, self.height].into_iter().enumerate() {
            extents.low[axis] = (extents.low[axis] - OVERLAP).ceil().max(0.0);
            extents.high[axis] = (extents.high[axis] + OVERLAP)
                .floor()
                .min(size as f32 - 1.0);
        }
        extents
    }
}
