//! Sound in the window, through `bevy_kira_audio`.
//!
//! [`sounds`] loads the effects and the music, and needs no device. The rest is this plugin:
//! `effects` and `jukebox` spawn an entity for each sound that should be heard, `playback` sends
//! those to the mixer, and [`device`] says whether anything is there to play them.

pub mod device;
mod effects;
mod jukebox;
mod ogg;
mod playback;
pub mod sounds;
pub mod tune;

use bevy::prelude::*;
use bevy_kira_audio::AudioPlugin;

use super::Step;

/// The order of the sound systems in a frame.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum AudioStep {
    CheckDevice,
    ChooseSounds,
    Play,
}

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
            AudioStep::CheckDevice,
            AudioStep::ChooseSounds.run_if(device::is_playing),
            AudioStep::Play.run_if(device::is_playing),
        )
            .chain()
            .in_set(Step::Show),
    );
}

/// The gain for a volume setting. The square makes its steps sound about even.
fn volume_gain(percent: u32) -> f32 {
    (percent * percent) as f32 / 10_000.0
}
