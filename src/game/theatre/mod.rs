//! The replay theatre: its cameras, its controls, and its exports.

mod camera;
mod controls;
mod export;

use bevy::prelude::*;

pub(super) fn plugin(app: &mut App) {
    app.add_plugins((camera::plugin, controls::plugin, export::plugin));
}
