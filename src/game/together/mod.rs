//! Playing together, on a split screen or in turns at a hot seat: who plays, what they race, and their points.

mod hot_seat;
mod joining;
mod name_editor;
mod party;
mod players;
mod rounds;
mod series;
mod standings;
mod style_menu;

use bevy::prelude::*;

pub use self::party::Party;
pub(crate) use self::{
    rounds::{NextRaceRequested, SeriesRequested, TurnPassed},
    series::random_mix,
};

pub(super) fn plugin(app: &mut App) {
    app.add_plugins((
        party::plugin,
        rounds::plugin,
        style_menu::plugin,
        joining::plugin,
        hot_seat::plugin,
        standings::plugin,
    ));
}
