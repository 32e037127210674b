//! The window itself. The rest of the game runs without it.

mod egui_style;
mod frame_limit;
mod keep_awake;
mod modes;
mod startup;

use bevy::prelude::*;

pub(super) use self::startup::open;
#[cfg(target_os = "linux")]
use super::bindings::xkb;

pub(super) fn plugin(app: &mut App) {
    app.add_plugins((
        egui_style::plugin,
        frame_limit::plugin,
        keep_awake::plugin,
        modes::plugin,
    ));
    #[cfg(target_os = "linux")]
    app.add_plugins(xkb::plugin);
}
