//! What the other features are told of a run.

use std::sync::Arc;

use bevy::prelude::*;

use crate::sim::{events::Event, replay::Replay};

/// Something that happened in a tick that was newly played. Seeking sends none.
#[derive(Message, Clone, Copy, Deref)]
pub struct RaceEvent(pub Event);

/// A run that was driven has ended, by a finish or by the clock.
#[derive(Message)]
pub(crate) struct RunFinished {
    pub run: Arc<Replay>,
}
