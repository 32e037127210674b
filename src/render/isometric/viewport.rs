//! Where a frame lies in the plane.

use bevy::math::{IVec2, Vec2};

use crate::{
    scene::rally::{VIEW_METRES, View},
    world::rally::projection::Projection,
};

#[derive(Clone, Copy, Debug)]
pub struct Viewport {
    /// Pixels to a metre of the plane.
    pub scale: f32,
    /// The frame's top left, in whole pixels of the plane. Tiles are drawn by this.
    pub corner: IVec2,
    /// The same before rounding. What moves is drawn by this, so that a car which the camera follows does not jitter.
    exact_corner: Vec2,
    pub size: IVec2,
    projection: Projection,
}

impl Viewport {
    /// `centre` is how far across the frame the view's middle is.
    pub fn new(view: &View, size: IVec2, centre: f32) -> Self {
        // The rows of the largest 16:9 picture that fits. A very thin frame is zoomed in, so that it shows less.
        let fitted_rows = (size.y as f32).min(size.x as f32 * 9.0 / 16.0);
        let rows = fitted_rows.max(size.max_element() as f32 / 6.0);
        let scale = (rows * view.zoom / VIEW_METRES).max(1.0);
        let exact_corner = view.centre * scale - size.as_vec2() * Vec2::new(centre, 0.5);
        Self {
            scale,
            corner: exact_corner.round().as_ivec2(),
            exact_corner,
            size,
            projection: view.rally_world.projection,
        }
    }

    /// The same, moved by so many metres of the plane.
    pub(super) fn shaken(self, metres: Vec2) -> Self {
        let exact_corner = self.exact_corner + metres * self.scale;
        Self {
            corner: exact_corner.round().as_ivec2(),
            exact_corner,
            ..self
        }
    }

    /// From metres of the plane to pixels of the frame.
    pub fn to_frame(&self, in_plane: Vec2) -> Vec2 {
        in_plane * self.scale - self.exact_corner
    }

    /// From pixels of the frame to metres of the plane.
    pub fn to_plane(&self, pixel: Vec2) -> Vec2 {
        (pixel + self.exact_corner) / self.scale
    }

    /// For the depth overlay: how far from the viewer something in row `y` is, if it is so many metres high.
    pub(super) fn distance(&self, y: f32, height: f32) -> f32 {
        // The view has no eye, so one is imagined.
        const EYE_METRES: f32 = 20.0;
        let Projection { sin, cos } = self.projection;
        let metres_up_the_frame = (self.size.y as f32 - y) / self.scale;
        (EYE_METRES + (metres_up_the_frame * cos - height) / sin).max(1.0)
    }
}
