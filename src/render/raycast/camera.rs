//! The raycaster's perspective projection.
//!
//! The camera is always level, so upright edges stay upright. A point that is `depth` ahead,
//! `right` to the side and `drop` below the eye appears at:
//!
//! ```text
//! column = centre_column + right * focal_length / depth
//! row    = horizon_row   + drop  * focal_length / depth
//! ```

use bevy::math::{Affine3A, DVec3, Mat3, Vec2, Vec3, Vec3Swizzles};
use fearless_simd::prelude::*;

use super::packet::Directions;
use crate::{
    content::{Colour, environment::Environment},
    render::{
        Quality,
        lanes::{ColourTransform, Floats, lane_indices},
    },
    scene::{camera::Camera, city::View},
    world::city::CityGeometry,
};

/// The depth of the near plane, in metres.
pub const NEAR: f32 = 0.1;
/// Nothing further than this many metres is drawn, however thin the fog.
const MAX_FAR: f32 = 600.0;
/// Nothing further than this many metres is reflected.
const MAX_REFLECTED_METRES: f32 = 220.0;
/// The horizon is this many focal lengths above the middle row, which shows more of the road.
const HORIZON_SHIFT: f32 = 0.1;

/// A view of the town, fitted to a frame. All lengths in the frame are in pixels.
#[derive(Clone, Copy)]
pub struct RayCamera<'a> {
    pub view: &'a View<'a>,
    pub width: usize,
    pub height: usize,
    pub focal_length: f32,
    pub centre_column: f32,
    pub horizon_row: f32,
    pub fog_colour: Colour,
    /// The depth of the far plane, where the fog hides everything.
    pub far: f32,
    /// How far rays go, which for a reflection is less than that.
    pub range: f32,
    /// Negative for a reflection.
    eye_height: f32,
}

/// A point of the ground plan in view space, in metres.
#[derive(Clone, Copy)]
pub struct ViewPoint {
    pub right: f32,
    pub depth: f32,
}

impl<'a> RayCamera<'a> {
    /// `centre` is how far across the frame the camera's axis is, from 0 to 1.
    pub fn new(
        view: &'a View<'a>,
        width: usize,
        height: usize,
        centre: f32,
        quality: Quality,
    ) -> Self {
        let lens = Camera::looking(DVec3::ZERO, DVec3::NEG_Z, DVec3::Y, view.spread);
        let focal_length = lens.focal_length(width, height);
        let environment = &view.town.environment;
        let horizon_row = height as f32 / 2.0 - HORIZON_SHIFT * focal_length;
        let far = environment.fog_metres.min(MAX_FAR);
        Self {
            view,
            width,
            height,
            focal_length,
            centre_column: width as f32 * centre,
            horizon_row: if quality.is_full() {
                horizon_row
            } else {
                horizon_row.round()
            },
            fog_colour: environment.sky.colours[0],
            far,
            range: far,
            eye_height: view.eye.y,
        }
    }

    /// The camera whose rays pass this far from the middle of each pixel.
    pub fn sampling(self, offset: Vec2) -> Self {
        Self {
            centre_column: self.centre_column - offset.x,
            horizon_row: self.horizon_row - offset.y,
            ..self
        }
    }

    /// The camera under the floor that sees what the floor reflects, upside down, with one pixel for every `cell`.
    pub fn mirrored(self, cell: usize) -> Self {
        let floor_rows = self.height as f32 - self.horizon_row;
        Self {
            width: self.width.div_ceil(cell),
            height: (floor_rows as usize).min(self.height).div_ceil(cell).max(1),
            focal_length: self.focal_length / cell as f32,
            centre_column: self.centre_column / cell as f32,
            horizon_row: floor_rows / cell as f32,
            range: self.far.min(MAX_REFLECTED_METRES),
            eye_height: -self.eye_height,
            ..self
        }
    }

    #[inline(always)]
    pub fn is_mirrored(&self) -> bool {
        self.eye_height < 0.0
    }

    /// The most that a ray goes to either side for each metre forward.
    pub fn widest_slope(&self) -> f32 {
        self.centre_column
            .max(self.width as f32 - self.centre_column)
            / self.focal_length
    }

    /// From the world to view space, whose axes run right, down and forward from the eye.
    #[inline]
    pub fn view_transform(&self) -> Affine3A {
        let rotation = self.view_axes().transpose();
        let eye = self.view.eye.with_y(self.eye_height);
        Affine3A::from_mat3_translation(rotation, -(rotation * eye))
    }

    #[inline(always)]
    pub fn world_direction(&self, in_view_space: Vec3) -> Vec3 {
        self.view_axes() * in_view_space
    }

    #[inline(always)]
    fn view_axes(&self) -> Mat3 {
        let forward = self.view.forward;
        let right = Vec3::new(-forward.y, 0.0, forward.x);
        Mat3::from_cols(right, Vec3::NEG_Y, Vec3::new(forward.x, 0.0, forward.y))
    }

    #[inline(always)]
    pub fn geometry(&self) -> &'a CityGeometry {
        &self.view.town.geometry
    }

    #[inline(always)]
    pub fn environment(&self) -> &'a Environment {
        &self.view.town.environment
    }

    /// Where the eye is on the ground plan.
    #[inline(always)]
    pub fn position(&self) -> Vec2 {
        self.view.eye.xz()
    }

    /// How far the eye is above the floor.
    #[inline(always)]
    pub fn eye_height(&self) -> f32 {
        self.eye_height
    }

    pub fn view_point(&self, point: Vec2) -> ViewPoint {
        let offset = point - self.position();
        ViewPoint {
            right: offset.dot(self.view.forward.perp()),
            depth: offset.dot(self.view.forward),
        }
    }

    /// Where a point of the world appears; `None` if it is behind the near plane.
    pub fn project(&self, point: Vec3) -> Option<Vec2> {
        let ViewPoint { right, depth } = self.view_point(point.xz());
        if depth > NEAR {
            let centre = Vec2::new(self.centre_column, self.horizon_row);
            let offset = Vec2::new(right, self.eye_height() - point.y);
            Some(centre + offset * (self.focal_length / depth))
        } else {
            None
        }
    }

    /// The direction of the ray through the frame's first column.
    pub fn leftmost_ray(&self) -> Vec2 {
        let right = (0.5 - self.centre_column) / self.focal_length;
        self.view.forward + self.view.forward.perp() * right
    }

    /// The directions of the rays through the 16 columns from `left`.
    ///
    /// They are not normalised: each goes one metre forward, so distance along a ray is depth.
    #[inline(always)]
    pub fn strip_rays<S: Simd>(&self, simd: S, left: usize) -> Directions<S> {
        let first_offset = left as f32 + 0.5 - self.centre_column;
        let right = (lane_indices(simd) + first_offset) / self.focal_length;
        let forward = self.view.forward;
        Directions {
            x: right * -forward.y + forward.x,
            z: right * forward.x + forward.y,
        }
    }

    /// The pixels that one metre covers at each depth.
    #[inline(always)]
    pub fn pixels_per_metre<S: Simd>(&self, simd: S, depths: Floats<S>) -> Floats<S> {
        Floats::splat(simd, self.focal_length) / depths
    }

    /// The row in each column at which a plane vanishes that rises by `slope` for each metre east and south.
    #[inline(always)]
    pub fn horizon_of_slope<S: Simd>(&self, slope: Vec2, rays: Directions<S>) -> Floats<S> {
        (rays.x * slope.x + rays.z * slope.y) * -self.focal_length + self.horizon_row
    }

    /// The depth of the floor in a row. It is negative above the horizon.
    pub fn floor_depth(&self, row: usize) -> f32 {
        self.eye_height() * self.focal_length / (row as f32 + 0.5 - self.horizon_row)
    }

    #[inline(always)]
    pub fn floor_inverse_depth(&self, row: usize) -> f32 {
        (row as i32 as f32 + 0.5 - self.horizon_row) * (1.0 / (self.eye_height * self.focal_length))
    }

    /// Linear fog, from 0 at the eye to 256 at the far plane.
    #[inline]
    pub fn fog_weight(&self, depth: f32) -> u32 {
        // Converting to a signed integer is the quicker instruction.
        (depth * (256.0 / self.far)).min(256.0) as i32 as u32
    }

    /// The colour transform for a surface in some light, seen through the fog at its depth.
    #[inline(always)]
    pub fn light_and_fog(&self, light: Vec3, depth: f32) -> ColourTransform {
        let light = Colour::from_rgb(light);
        ColourTransform::new(light, self.fog_colour, self.fog_weight(depth))
    }
}
