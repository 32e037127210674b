//! Races for points: a cup played straight through, alone or together, or any other series of a party's.

mod party;
mod rounds;
mod standings;

use bevy::prelude::*;

pub use self::party::{Party, Style};
pub(crate) use self::rounds::{NextRaceRequested, SeriesRequested, TurnPassed};

pub(super) fn plugin(app: &mut App) {
    app.add_plugins((party::plugin, rounds::plugin, standings::plugin));
}
