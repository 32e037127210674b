//! Sound in the window, through `bevy_kira_audio`.
//!
//! [`sounds`] loads the effects and the music, and needs no device. The rest is this plugin:
//! `effects` and `jukebox` spawn an entity for each sound that should be heard, `playback` sends
//! those to the mixer, and [`device`] says whether anything is there to play them.

pub mod device;
mod effects;
mod jukebox;
mod ogg;
mod order;
mod playback;
pub mod sounds;
pub mod tune;

use bevy::prelude::*;
use bevy_kira_audio::AudioPlugin;

use self::order::AudioSet;
pub use self::sounds::PlaySound;
use super::schedule::FrameSet;

/// Opens the default sound device, and plays on it. Needs Bevy's `AssetPlugin`.
pub fn plugin(app: &mut App) {
    device::silence_alsa_errors();
    app.add_plugins((
        AudioPlugin,
        device::plugin,
        effects::plugin,
        jukebox::plugin,
        playback::plugin,
    ));
    app.configure_sets(
        Update,
        (
            AudioSet::CheckDevice,
            AudioSet::ChooseSounds.run_if(device::is_playing),
            AudioSet::Play.run_if(device::is_playing),
        )
            .chain()
            .in_set(FrameSet::Present),
    );
}
