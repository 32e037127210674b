//! The replay theatre: its cameras, its controls, its photo mode and its exports.

mod camera;
mod controls;
mod export;
mod photo;

use bevy::prelude::*;

pub(super) fn plugin(app: &mut App) {
    app.add_plugins((
        camera::plugin,
        controls::plugin,
        export::plugin,
        photo::plugin,
    ));
}
