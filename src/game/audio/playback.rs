//! Sends every [`Playback`] to the mixer, through one limiter, and despawns it when it ends.

use std::{sync::Arc, time::Duration};

use bevy::prelude::*;
use bevy_kira_audio::prelude::{
    Audio, AudioControl, AudioInstance, AudioSource, AudioTween, Decibels, Frame, PlaybackState,
    StaticSoundData,
};

use super::order::AudioSet;
use crate::sound::{
    balance,
    mixer::limiter::{Limiter, PeakEnvelope},
};

/// How long a sound takes to reach a new gain, pitch or pan.
pub const GLIDE: Duration = Duration::from_millis(25);
/// How fast the limiter makes room for a sound that is starting.
const LIMITER_ATTACK: Duration = Duration::from_millis(1);

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Update, (despawn_ended, play).chain().in_set(AudioSet::Play));
}

/// The gain for a volume setting. The square makes its steps sound about even.
pub fn volume_gain(percent: u32) -> f32 {
    (percent * percent) as f32 / 10_000.0
}

pub fn static_sound(sample_rate: u32, frames: Arc<[Frame]>) -> StaticSoundData {
    StaticSoundData {
        sample_rate,
        frames,
        settings: default(),
        slice: None,
    }
}

/// Samples in the mixer's format, with their peaks for the limiter. Clones share them.
#[derive(Clone)]
pub struct Clip {
    pub sound: StaticSoundData,
    peaks: PeakEnvelope,
}

impl Clip {
    pub fn new(sample_rate: u32, frames: Arc<[Frame]>) -> Self {
        let stereo = frames.iter().map(|frame| vec2(frame.left, frame.right));
        Self {
            peaks: PeakEnvelope::measure(stereo, sample_rate),
            sound: static_sound(sample_rate, frames),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Repeat {
    Once,
    Loop,
}

/// A sound that is playing, or that starts in this frame. It glides to changes in its fields.
#[derive(Component)]
pub struct Playback {
    pub gain: f32,
    /// The playback rate: 1 plays the clip as it is.
    pub pitch: f64,
    /// From -1 on the left to 1 on the right.
    pub pan: f32,
    pub fade_in: Option<Duration>,
    clip: Clip,
    repeat: Repeat,
    /// A fade to silence that has been asked for, and not yet sent to the mixer.
    fade_out: Option<Duration>,
    instance: Option<Handle<AudioInstance>>,
}

impl Playback {
    pub fn new(clip: &Clip, repeat: Repeat, gain: f32) -> Self {
        Self {
            gain,
            pitch: 1.0,
            pan: 0.0,
            fade_in: None,
            clip: clip.clone(),
            repeat,
            fade_out: None,
            instance: None,
        }
    }

    pub fn stop(&mut self, fade_out: Duration) {
        self.fade_out = Some(fade_out);
    }

    /// Whether the mixer has played any of it.
    fn has_begun(&self, audio: &Audio) -> bool {
        let position =
            (self.instance.as_ref()).and_then(|instance| audio.state(instance).position());
        position.is_some_and(|seconds| seconds > 0.0)
    }

    /// The highest level that it can still reach, on the left and the right.
    fn peak(&self, audio: &Audio) -> Vec2 {
        let position = match (&self.instance, self.repeat) {
            (Some(instance), Repeat::Once) => audio.state(instance).position(),
            _ => None,
        };
        self.clip.peaks.after(position.unwrap_or(0.0)) * balance(self.pan) * self.gain
    }

    fn start(&mut self, audio: &Audio, sources: &mut Assets<AudioSource>, volume: Decibels) {
        // The asset is dropped once the command has run. The mixer keeps the samples.
        let sound = self.clip.sound.clone();
        let mut command = audio.play(sources.add(AudioSource { sound }));
        command
            .with_volume(volume)
            .with_playback_rate(self.pitch)
            .with_panning(self.pan);
        if self.repeat == Repeat::Loop {
            command.looped();
        }
        if let Some(duration) = self.fade_in {
            command.linear_fade_in(duration);
        }
        self.instance = Some(command.handle());
    }

    fn update(&mut self, instance: &mut AudioInstance, volume: Decibels, volume_glide: Duration) {
        instance.set_decibels(volume, AudioTween::linear(volume_glide));
        instance.set_playback_rate(self.pitch, AudioTween::linear(GLIDE));
        instance.set_panning(self.pan, AudioTween::linear(GLIDE));
        if let Some(duration) = self.fade_out.take() {
            instance.stop(AudioTween::linear(duration));
        }
    }
}

/// `bevy_kira_audio` never removes an instance itself. A sound that the mixer had no room for
/// counts as stopped too.
fn despawn_ended(
    mut commands: Commands,
    audio: Res<Audio>,
    mut instances: ResMut<Assets<AudioInstance>>,
    playbacks: Query<(Entity, &Playback)>,
) {
    for (entity, playback) in &playbacks {
        if let Some(instance) = &playback.instance
            && audio.state(instance) == PlaybackState::Stopped
        {
            instances.remove(instance);
            commands.entity(entity).despawn();
        }
    }
}

fn play(
    audio: Res<Audio>,
    time: Res<Time<Real>>,
    mut sources: ResMut<Assets<AudioSource>>,
    mut instances: ResMut<Assets<AudioInstance>>,
    mut playbacks: Query<&mut Playback>,
    mut limiter: Local<Limiter>,
) {
    let peak = playbacks.iter().map(|playback| playback.peak(&audio)).sum();
    let master_gain = limiter.update(peak, time.delta_secs());

    // The mixer takes only the latest change of each volume, so a later frame's glide must not replace the attack.
    let is_any_starting = playbacks.iter().any(|playback| !playback.has_begun(&audio));
    let volume_glide = if is_any_starting && master_gain < 1.0 {
        LIMITER_ATTACK
    } else {
        GLIDE
    };

    for mut playback in &mut playbacks {
        let volume = decibels(playback.gain * master_gain);
        let Some(handle) = &playback.instance else {
            playback.start(&audio, &mut sources, volume);
            continue;
        };
        if let Some(instance) = instances.get_mut_untracked(handle) {
            playback.update(instance, volume, volume_glide);
        }
    }
}

fn decibels(gain: f32) -> Decibels {
    Decibels((20.0 * ops::log10(gain)).max(Decibels::SILENCE.0))
}
