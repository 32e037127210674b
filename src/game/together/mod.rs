//! Sitting down together, at a split screen or a hot seat: who plays, and with which names, liveries and cars.

mod hot_seat;
mod joining;
mod name_editor;
mod players;
mod style_menu;

use bevy::prelude::*;

pub(super) fn plugin(app: &mut App) {
    app.add_plugins((style_menu::plugin, joining::plugin, hot_seat::plugin));
}
