//! Plays the session's sound effects: loops that follow the race, and cues that sound once.

use std::collections::HashMap;

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_kira_audio::prelude::Frame;

use super::{
    order::AudioSet,
    playback::{Clip, GLIDE, Playback, Repeat, volume_gain},
    sounds::{PlaySound, Sounds},
};
use crate::{
    game::{profile::Profile, session::Session, states::Screen},
    sound::{Mix, SAMPLE_RATE, Voice},
    store::settings::Settings,
};

/// The race's gain under the results, and behind the other menus.
const RESULTS_GAIN: f32 = 0.5;
const BACKDROP_GAIN: f32 = 0.2;
/// How far slowed or quickened time may bend the loops' pitch.
const MIN_TIME_PITCH: f64 = 0.5;
const MAX_TIME_PITCH: f64 = 1.5;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<EffectClips>().add_systems(
        Update,
        (receive_bank, play_loops, play_cues)
            .chain()
            .in_set(AudioSet::ChooseSounds),
    );
}

/// The sound bank in the mixer's format.
#[derive(Resource, Default)]
struct EffectClips {
    bank_version: u32,
    by_name: HashMap<String, Clip>,
}

/// Marks the playback of a looped voice, by that voice's key. It is started once, and after that
/// only turned up and down.
#[derive(Component, PartialEq)]
struct LoopKey((&'static str, u8));

/// What decides how loud a voice is.
#[derive(SystemParam)]
struct Volumes<'w> {
    profile: Res<'w, Profile>,
    screen: Res<'w, State<Screen>>,
    session: Res<'w, Session>,
}

impl Volumes<'_> {
    fn gain(&self, voice: &Voice) -> f32 {
        let Settings {
            engine_volume,
            effects_volume,
            ..
        } = self.profile.settings;
        let percent = if voice.is_engine() {
            engine_volume
        } else {
            effects_volume
        };
        let gain = voice.gain * volume_gain(percent);

        let is_menu_sound =
            voice.name.starts_with("menu") || matches!(voice.name, "medal" | "trophy" | "tally");
        if is_menu_sound {
            gain
        } else {
            gain * self.race_gain()
        }
    }

    fn race_gain(&self) -> f32 {
        if self.screen.shows_a_set()
            || self.session.pacing.is_frozen
            || self.session.is_paused_by(**self.screen)
        {
            return 0.0;
        }
        match **self.screen {
            Screen::Race | Screen::Theatre => 1.0,
            Screen::Results | Screen::Standings => RESULTS_GAIN,
            _ => BACKDROP_GAIN,
        }
    }
}

/// Takes in a new bank, and stops the loops so that they start again with its sounds.
fn receive_bank(
    mut commands: Commands,
    sounds: Res<Sounds>,
    mut clips: ResMut<EffectClips>,
    mut loops: Query<(Entity, &mut Playback), With<LoopKey>>,
) {
    if clips.bank_version == sounds.bank_version {
        return;
    }
    clips.bank_version = sounds.bank_version;

    clips.by_name.clear();
    for (name, sound) in sounds.bank.iter() {
        let frames = sound.samples.iter().copied().map(Frame::from_mono);
        let clip = Clip::new(SAMPLE_RATE, frames.collect());
        clips.by_name.insert(name.clone(), clip);
    }

    for (entity, mut playback) in &mut loops {
        playback.stop(GLIDE);
        commands.entity(entity).remove::<LoopKey>();
    }
}

fn play_loops(
    mut commands: Commands,
    session: Res<Session>,
    clips: Res<EffectClips>,
    volumes: Volumes,
    mut loops: Query<(&LoopKey, &mut Playback)>,
) {
    let time_pitch = session
        .pacing
        .speed
        .sqrt()
        .clamp(MIN_TIME_PITCH, MAX_TIME_PITCH);
    let follow = |playback: &mut Playback, voice: &Voice| {
        playback.gain = volumes.gain(voice);
        playback.pitch = f64::from(voice.pitch) * time_pitch;
        playback.pan = voice.pan;
    };

    // Loops that the mix does not list are silent.
    for (_, mut playback) in &mut loops {
        playback.gain = 0.0;
    }

    for voice in &Mix::of_shown(&session.presentation).loops {
        let key = LoopKey(voice.key());
        if let Some((_, mut playback)) = loops.iter_mut().find(|(other, _)| **other == key) {
            follow(&mut playback, voice);
        } else if let Some(clip) = clips.by_name.get(voice.name) {
            let mut playback = Playback::new(clip, Repeat::Loop, 0.0);
            playback.fade_in = Some(GLIDE);
            follow(&mut playback, voice);
            commands.spawn((key, playback));
        }
    }
}

fn play_cues(
    mut commands: Commands,
    mut requests: MessageReader<PlaySound>,
    clips: Res<EffectClips>,
    volumes: Volumes,
) {
    for PlaySound(cue) in requests.read() {
        let gain = volumes.gain(cue);
        if gain > 0.0
            && let Some(clip) = clips.by_name.get(cue.name)
        {
            let mut playback = Playback::new(clip, Repeat::Once, gain);
            playback.pitch = f64::from(cue.pitch);
            playback.pan = cue.pan;
            commands.spawn(playback);
        }
    }
}
