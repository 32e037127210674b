//! The order of the sound systems in a frame.

use bevy::prelude::*;

#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum AudioSet {
    CheckDevice,
    ChooseSounds,
    Play,
}
