//! The renderer and its frame, and what other features may ask of the picture.

use bevy::prelude::*;

use crate::{
    game::{schedule::FrameSet, session::Session},
    render::{Frame, Look, Renderer},
    scene::{Scenes, debug_draw::DebugDraw},
    store::settings::Settings,
};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Canvas>()
        .add_systems(Update, clear_gizmos.before(FrameSet::Cameras));
}

#[derive(Resource, Reflect)]
#[reflect(Component, from_reflect = false)]
pub(crate) struct Canvas {
    #[reflect(ignore)]
    pub renderer: Renderer,
    #[reflect(ignore)]
    pub frame: Frame,
    /// Lines and faces to draw over this frame's scene. Add them in [`FrameSet::Cameras`].
    #[reflect(ignore)]
    pub gizmos: DebugDraw,
    /// The frame has at least about this many rows, whatever the settings say.
    pub min_rows: u32,
    /// The frame's pixels to one of egui's points.
    pub pixels_per_point: f32,
    /// Where the frame's top left is in the window, in egui's points.
    pub corner: Vec2,
    /// Nothing is drawn while the window cannot be seen.
    pub is_hidden: bool,
}

impl Default for Canvas {
    fn default() -> Self {
        Self {
            renderer: Renderer::new(Look::default()),
            frame: Frame::new(IVec2::new(640, 360)),
            gizmos: DebugDraw::default(),
            min_rows: 0,
            pixels_per_point: 0.5,
            corner: Vec2::ZERO,
            is_hidden: false,
        }
    }
}

/// The session's views, with the player's field of view unless a free camera is in use.
pub(super) fn scenes_of<'a>(session: &'a Session, settings: &Settings) -> Scenes<'a> {
    let mut scenes = session.scenes();
    if session.presentation.camera.is_none() {
        for scene in &mut scenes.views {
            scene.widen(settings.view as f32 / 100.0);
        }
    }
    scenes
}

fn clear_gizmos(mut canvas: ResMut<Canvas>) {
    canvas.gizmos = DebugDraw::default();
}
