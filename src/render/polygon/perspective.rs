//! A pinhole camera fitted to a frame. Pixel centres are at whole numbers.

use bevy::math::{Mat3, Vec2, Vec3};
use fearless_simd::prelude::*;

use crate::{
    render::lanes::{Floats, LANES, lane_indices},
    scene::camera::Camera,
    world::mesh::DepthLayer,
};

/// Nothing nearer than this is drawn.
pub const NEAR_METRES: f32 = 0.01;

/// A value that is linear across the screen: at the pixel (x, y), it is `plane.x * x + plane.y * y + plane.z`.
///
/// Over a flat polygon, the inverse depth is such a value, and so is any texture coordinate divided by the depth.
pub type ScreenPlane = Vec3;

/// A screen plane's values at the 16 pixels of one tile in row `y` of the frame.
#[inline(always)]
pub fn along_row<S: Simd>(simd: S, plane: ScreenPlane, tile: usize, y: usize) -> Floats<S> {
    let columns = lane_indices(simd) + (tile * LANES) as i32 as f32;
    columns * plane.x + (plane.y * y as i32 as f32 + plane.z)
}

#[derive(Clone, Copy)]
pub struct Perspective {
    pub eye: Vec3,
    /// In pixels.
    pub focal: f32,
    pub width: usize,
    pub height: usize,
    /// Takes an offset from the eye to homogeneous coordinates: (x z, y z, z) for the pixel (x, y) at depth z.
    pub to_homogeneous: Mat3,
    /// The inverse: takes a pixel (x, y, 1) to the offset from the eye that it shows at a depth of 1.
    pub to_ray: Mat3,
    /// How far from its centre a pixel is sampled, across or down.
    pub sample_reach: f32,
}

impl Perspective {
    /// The principal point is the pixel that the camera looks straight at.
    pub fn new(
        camera: &Camera,
        focal: f32,
        principal_point: Vec2,
        width: usize,
        height: usize,
    ) -> Self {
        let right = camera.right();
        let down = -camera.up;
        let forward = camera.forward;
        let to_homogeneous = Mat3::from_cols(
            right * focal + forward * principal_point.x,
            down * focal + forward * principal_point.y,
            forward,
        )
        .transpose();
        let to_ray = Mat3::from_cols(
            right / focal,
            down / focal,
            forward - (right * principal_point.x + down * principal_point.y) / focal,
        );
        Self {
            eye: camera.position,
            focal,
            width,
            height,
            to_homogeneous,
            to_ray,
            sample_reach: 0.0,
        }
    }

    /// What is in the sky moves with the camera, so it is always seen from the origin.
    pub fn for_layer(&self, layer: DepthLayer) -> Self {
        if layer == DepthLayer::Sky {
            Self {
                eye: Vec3::ZERO,
                ..*self
            }
        } else {
            *self
        }
    }

    /// The offset from the eye that a pixel shows at a depth of 1.
    pub fn ray(&self, pixel: Vec2) -> Vec3 {
        self.to_ray * pixel.extend(1.0)
    }

    /// The unit vector along which depth is measured.
    pub fn forward(&self) -> Vec3 {
        self.to_homogeneous.row(2)
    }

    /// The dot product of `axis` with each pixel's ray.
    #[inline]
    pub fn dot_rays(&self, axis: Vec3) -> ScreenPlane {
        self.to_ray.mul_transpose_vec3(axis)
    }

    /// The inverse depth of the endless floor at y = 0. It is negative above the horizon.
    pub fn floor_inverse_depth(&self) -> ScreenPlane {
        self.dot_rays(Vec3::NEG_Y / self.eye.y.max(0.01))
    }
}
