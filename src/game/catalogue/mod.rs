//! What the menus offer: the maps, the campaign, the cars and the rivals, and each map's thumbnail and best times.

mod maps;
mod previews;

use bevy::prelude::*;

pub use self::maps::MapCatalogue;
pub(crate) use self::{
    maps::GarageCar,
    previews::{MapPreviews, RIVAL_LEVELS},
};

pub(super) fn plugin(app: &mut App) {
    app.add_plugins((maps::plugin, previews::plugin));
}
