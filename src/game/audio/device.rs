//! Whether a sound device is playing, which `bevy_kira_audio` does not say.
//!
//! With no device it queues commands for ever, and after a device is lost its sounds never end.
//! So a heartbeat, a second of silence, is played over and over, and other sounds are sent only
//! while it keeps reaching its end.
//!
//! The heartbeat also frees the last tune's memory: kira drops the sounds that have ended only
//! when it starts another.

use bevy::prelude::*;
use bevy_kira_audio::prelude::{
    Audio, AudioControl, AudioInstance, AudioSource, Frame, PlaybackState,
};

use super::{order::AudioSet, playback::static_sound, sounds::Sounds};
use crate::{
    game::{logging::downgrade_panics, notices::Notices},
    sound::SAMPLE_RATE,
};

/// A heartbeat that has not ended in this time never will. Wireless speakers take a second or two
/// to wake.
const TIMEOUT_SECONDS: f32 = 4.0;
/// A longer frame counts as this long, since the device may have been suspended with the game.
const MAX_FRAME_SECONDS: f32 = 0.25;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<DeviceMonitor>()
        .init_resource::<Heartbeat>()
        .add_systems(Startup, catch_backend_panics)
        .add_systems(Update, check_heartbeat.in_set(AudioSet::CheckDevice));
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
pub enum DeviceState {
    /// The first heartbeat has yet to start.
    #[default]
    Opening,
    Playing,
    /// None could be opened at launch, which is the only time that `bevy_kira_audio` tries.
    Missing,
    /// It has stopped taking samples. It may start again.
    Lost,
}

/// Works out the device's state from the heartbeat's.
#[derive(Resource, Debug, Default, Reflect)]
#[reflect(Resource)]
pub struct DeviceMonitor {
    pub state: DeviceState,
    /// Since a heartbeat last ended.
    waited_seconds: f32,
}

impl DeviceMonitor {
    /// Takes the state of a heartbeat that was requested in an earlier frame.
    pub fn observe(&mut self, heartbeat: PlaybackState, frame_seconds: f32) {
        self.waited_seconds += frame_seconds.min(MAX_FRAME_SECONDS);
        if heartbeat == PlaybackState::Stopped {
            self.waited_seconds = 0.0;
        }

        self.state = if heartbeat == PlaybackState::Queued {
            DeviceState::Missing
        } else if self.waited_seconds > TIMEOUT_SECONDS {
            DeviceState::Lost
        } else {
            DeviceState::Playing
        };
    }
}

pub(super) fn is_playing(monitor: Res<DeviceMonitor>) -> bool {
    monitor.state == DeviceState::Playing
}

#[derive(Resource)]
struct Heartbeat {
    silence: Handle<AudioSource>,
    instance: Option<Handle<AudioInstance>>,
}

impl FromWorld for Heartbeat {
    fn from_world(world: &mut World) -> Self {
        let frames = vec![Frame::ZERO; SAMPLE_RATE as usize];
        let sound = static_sound(SAMPLE_RATE, frames.into());
        Self {
            silence: world.add_asset(AudioSource { sound }),
            instance: None,
        }
    }
}

fn check_heartbeat(
    audio: Res<Audio>,
    time: Res<Time<Real>>,
    mut instances: ResMut<Assets<AudioInstance>>,
    mut heartbeat: ResMut<Heartbeat>,
    mut monitor: ResMut<DeviceMonitor>,
    mut sounds: ResMut<Sounds>,
    mut notices: ResMut<Notices>,
) {
    let state_before = monitor.state;
    if let Some(instance) = &heartbeat.instance {
        let playback = audio.state(instance);
        monitor.observe(playback, time.delta_secs());
        if playback == PlaybackState::Stopped {
            instances.remove(instance);
            heartbeat.instance = None;
        }
    }
    if heartbeat.instance.is_none() {
        heartbeat.instance = Some(audio.play(heartbeat.silence.clone()).handle());
    }

    if monitor.state != state_before {
        sounds.lacks_device = monitor.state != DeviceState::Playing;
        match monitor.state {
            DeviceState::Missing => notices.toast("No sound device was found"),
            DeviceState::Lost => notices.toast("The sound device has stopped"),
            DeviceState::Opening | DeviceState::Playing => {}
        }
    }
}

/// When a device goes and the next will not open, kira panics on a thread of its own. That ends
/// only the sound, so it is logged and kept from the crash report.
fn catch_backend_panics() {
    // This is both the name of a crate and that of kira's module for it.
    downgrade_panics("cpal", "The sound device failed");
}

/// ALSA prints eight lines each time that it fails to open a device, and kira tries twice a second
/// after losing one. The failure itself still reaches the log.
pub(super) fn silence_alsa_errors() {
    #[cfg(target_os = "linux")]
    {
        // The `alsa` crate can set a handler only for the calling thread, which is not kira's.
        // The handler is variadic in C. The caller clears the arguments, so ours may take none.
        #[link(name = "asound")]
        unsafe extern "C" {
            safe fn snd_lib_error_set_handler(handler: extern "C" fn()) -> std::ffi::c_int;
        }
        extern "C" fn ignore() {}

        snd_lib_error_set_handler(ignore);
    }
}
