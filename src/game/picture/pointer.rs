//! Picking: where the mouse is in the picture and in the world.

use bevy::{ecs::system::SystemParam, math::DVec3, prelude::*};

use super::canvas::{Canvas, scenes_of};
use crate::render::SplitLayout;
use crate::{
    game::{profile::Profile, session::Session, ui::UiContext},
    scene::View,
};

#[derive(Clone, Copy)]
pub(crate) struct Ray {
    pub origin: DVec3,
    pub direction: DVec3,
}

impl Ray {
    /// Nothing further away than this is picked, in metres.
    pub const REACH: f64 = 2000.0;

    pub fn at(self, distance: f64) -> DVec3 {
        self.origin + self.direction * distance
    }
}

#[derive(SystemParam)]
pub(crate) struct PicturePointer<'w> {
    canvas: Res<'w, Canvas>,
    context: Res<'w, UiContext>,
    profile: Res<'w, Profile>,
    session: Res<'w, Session>,
}

impl PicturePointer<'_> {
    /// In the frame's pixels. It is `None` while the mouse is over one of egui's windows.
    fn position(&self) -> Option<Vec2> {
        if self.context.has_pointer() {
            return None;
        }
        let point = self.context.pointer_latest_pos()?;
        Some((Vec2::new(point.x, point.y) - self.canvas.corner) * self.canvas.pixels_per_point)
    }

    /// The ray from the camera through the mouse. Only the stunt mode has one.
    pub fn ray(&self) -> Option<Ray> {
        let scenes = scenes_of(&self.session, &self.profile.settings);
        let View::Stunt(view) = &scenes.views[0].view else {
            return None;
        };
        let size = self.canvas.frame.size;
        let centre = size.as_vec2() * Vec2::new(self.canvas.renderer.centre, 0.5);
        let focal_length = view.camera.focal_length(size.x as usize, size.y as usize);
        Some(Ray {
            origin: view.camera.position.as_dvec3(),
            direction: view.camera.ray((self.position()? - centre) / focal_length),
        })
    }

    /// Of things at points in the world, the one that shows nearest to the mouse.
    /// It must be within `reach`, which is a share of the frame's height.
    pub fn nearest<T>(&self, things: impl Iterator<Item = (T, DVec3)>, reach: f32) -> Option<T> {
        let scenes = scenes_of(&self.session, &self.profile.settings);
        let frame_size = self.canvas.frame.size;
        let layout = SplitLayout::new(scenes.views.len(), frame_size, self.profile.settings.split);
        let (cell, pointer) = layout.locate(self.position()?)?;
        let scene = scenes.views.get(cell)?;
        let size = layout.view_size;

        let mut nearest = None;
        let mut nearest_pixels = reach * size.y as f32;
        for (thing, point) in things {
            if let Some(shown_at) = self.canvas.renderer.project(scene, size, point)
                && shown_at.distance(pointer) < nearest_pixels
            {
                nearest = Some(thing);
                nearest_pixels = shown_at.distance(pointer);
            }
        }
        nearest
    }
}
