//! Runs the session: plays its ticks with the controls, and pauses, restarts and leaves it.

mod navigation;
mod rumble;
mod ticks;

use bevy::prelude::*;

pub(crate) use self::{
    navigation::{LeaveRequested, RestartRequested},
    ticks::{FinishAnnounced, Ticker},
};

pub(super) fn plugin(app: &mut App) {
    app.add_plugins((navigation::plugin, ticks::plugin, rumble::plugin));
}
