//! Opens maps in the background: behind the menus, to race on, or to watch a run on.

mod files;
mod loader;
mod opening;
mod reload;

use bevy::prelude::*;

pub(crate) use self::{
    files::{OpenFileRequested, map_of_replay},
    loader::{LoadRequested, MapLoader},
    opening::{BEST_GHOST, OpenedMap, Purpose, RacePlan, open},
};

pub(super) fn plugin(app: &mut App) {
    app.add_plugins((loader::plugin, files::plugin, reload::plugin));
}
