//! A camera fitted to a frame. Pixels have their middles at whole numbers.

use bevy::math::{Mat3, Mat4, Vec2, Vec3, Vec4};

use crate::{scene::camera::Camera, world::mesh::Layer};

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
    to_frame: Mat3,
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

/// Four points as (x z, y z, z).
#[derive(Clone, Copy)]
pub struct Corners {
    pub x: Vec4,
    pub y: Vec4,
    pub z: Vec4,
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
            to_frame: Mat3::from_cols(right * focal + forward * middle_x, down * focal + forward * middle_y, forward)
                .transpose(),
            to_ray: Mat3::from_cols(
                right / focal,
                down / focal,
                forward - (right * middle_x + down * middle_y) / focal,
            ),
        }
    }

    pub fn for_layer(&self, layer: Layer) -> Self {
        if layer == Layer::Sky { Self { eye: Vec3::ZERO, ..*self } } else { *self }
    }

    /// The function of a pixel (x, y, 1) that gives `axis` dotted with that pixel's ray.
    #[inline]
    pub fn along(&self, axis: Vec3) -> Vec3 {
        self.to_ray.mul_transpose_vec3(axis)
    }

    #[inline(always)]
    pub fn project(&self, [a, b, c, d]: &[Vec3; 4]) -> Corners {
        let offsets = |axis: usize| Vec4::new(a[axis], b[axis], c[axis], d[axis]) - self.eye[axis];
        let (x, y, z, to) = (offsets(0), offsets(1), offsets(2), self.to_frame);
        let row = |row: usize| x * to.x_axis[row] + y * to.y_axis[row] + z * to.z_axis[row];
        Corners { x: row(0), y: row(1), z: row(2) }
    }

    pub fn whole_frame(&self) -> Bounds {
        Bounds { columns: [0, self.width as u16 - 1], rows: [0, self.height as u16 - 1], nearest: 0.0 }
    }

    /// `None` if the box is out of view.
    pub fn bound_box(&self, min: Vec3, max: Vec3) -> Option<Bounds> {
        let [low, high] = [min.y, max.y].map(|y| {
            self.project(
                &[[min.x, min.z], [max.x, min.z], [max.x, max.z], [min.x, max.z]].map(|[x, z]| Vec3::new(x, y, z)),
            )
        });
        self.bound(&[[low, low.next()], [high, high.next()], [low, high]])
    }

    /// Bounds some edges, each given by its two ends, as far as they are in front of the eye.
    /// Every corner must start or end an edge.
    #[inline(always)]
    pub fn bound(&self, edges: &[[Corners; 2]]) -> Option<Bounds> {
        // As (least x, least y, -greatest x, -greatest y).
        let mut extent = Vec4::MAX;
        let mut nearest = f32::MAX;
        let mut include = |x: Vec4, y: Vec4, counts| {
            let counted = |values| Vec4::select(counts, values, Vec4::MAX);
            let points = Mat4::from_cols(counted(x), counted(y), counted(-x), counted(-y)).transpose();
            extent = extent.min(points.x_axis.min(points.y_axis)).min(points.z_axis.min(points.w_axis));
        };
        for [from, to] in edges {
            let near = Vec4::splat(NEAR);
            let is_ahead = from.z.cmpge(near);
            let scale = from.z.max(near).recip();
            include(from.x * scale, from.y * scale, is_ahead);
            nearest = nearest.min(from.z.min_element());
            let crosses = is_ahead ^ to.z.cmpge(near);
            if crosses.any() {
                let t = (near - from.z) / (to.z - from.z);
                include((from.x + (to.x - from.x) * t) / NEAR, (from.y + (to.y - from.y) * t) / NEAR, crosses);
            }
        }
        let limits = Vec4::new(0.0, 0.0, 1.0 - self.width as f32, 1.0 - self.height as f32);
        // Rounds up, by truncating what has been made negative.
        let cut = ((extent - OVERLAP).max(limits).min(Vec4::splat(16_000.0)) - 16_384.0).as_ivec4() + 16_384;
        (cut.x <= -cut.z && cut.y <= -cut.w).then(|| Bounds {
            columns: [cut.x as u16, -cut.z as u16],
            rows: [cut.y as u16, -cut.w as u16],
            nearest: nearest.max(0.0),
        })
    }
}

impl Corners {
    /// Each corner's neighbour.
    #[inline]
    pub fn next(&self) -> Self {
        use bevy::math::Vec4Swizzles;
        Self { x: self.x.yzwx(), y: self.y.yzwx(), z: self.z.yzwx() }
    }
}
