//! The developer's and the designer's tools, in one panel beside the picture. Nothing else in the game depends on them.

mod inspector;
mod overlays;
mod panel;
mod plots;
mod profiler;
mod sliders;
mod telemetry;
mod time_controls;
mod tuning;

use bevy::prelude::*;

pub use self::panel::{Tab, ToolPanel};

pub fn plugin(app: &mut App) {
    app.add_plugins((
        panel::plugin,
        time_controls::plugin,
        inspector::plugin,
        overlays::plugin,
        profiler::plugin,
        telemetry::plugin,
        tuning::plugin,
    ));
}
