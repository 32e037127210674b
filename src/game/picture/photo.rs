//! What a photo shows. Its preview and the saved picture both come from here.

use crate::{
    render::{Colours, Look, Quality},
    scene::{Presentation, Scenes, View},
    store::settings::Settings,
};

/// A photo is in full quality, whatever the game is played in.
pub(crate) fn photo_look(settings: &Settings) -> Look {
    Look {
        quality: Quality::Full,
        colours: Colours::Full,
        ..settings.look()
    }
}

/// The last tick through the free camera, with nothing drawn over it.
pub(crate) fn photo_scenes(presentation: &Presentation) -> Scenes<'_> {
    let mut scenes = presentation.scenes(1.0);
    for scene in &mut scenes.views {
        scene.hud = None;
        scene.owner = None;
        scene.name_tags.clear();
        // A highway takes only a free camera's place across the road by itself.
        if let View::Highway(view) = &mut scene.view
            && let Some(camera) = presentation.camera
        {
            view.spread = camera.spread.into();
            view.eye.pitch += f64::from(camera.forward.y);
        }
    }
    scenes
}
