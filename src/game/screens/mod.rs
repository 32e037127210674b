//! The menus' screens, one to a file.

mod cards;
mod championship;
mod coach;
mod controls;
mod credits;
mod cups;
mod daily;
mod ending;
mod free_play;
mod garage;
mod pause;
mod replays;
mod results;
mod series;
mod settings;
mod targets;
mod title;

use bevy::prelude::*;

pub(super) fn plugin(app: &mut App) {
    app.add_plugins((
        championship::plugin,
        coach::plugin,
        controls::plugin,
        credits::plugin,
        cups::plugin,
        daily::plugin,
        ending::plugin,
        free_play::plugin,
        garage::plugin,
        pause::plugin,
        replays::plugin,
        results::plugin,
        series::plugin,
        settings::plugin,
        title::plugin,
    ));
}
