//! Photo mode: the theatre's moment, stopped, through a free camera, and saved at any size.

mod camera;
mod panel;
mod size;

use bevy::prelude::*;

pub(super) fn plugin(app: &mut App) {
    app.add_plugins((camera::plugin, size::plugin, panel::plugin));
}
