//! Plays the session's sound effects: loops that follow the race, and cues that sound once.

use std::collections::HashMap;

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_kira_audio::prelude::Frame;

use super::{
    AudioStep,
    playback::{Clip, GLIDE, Playback, Repeat},
    sounds::Sounds,
    volume_gain,
};
use crate::{
    game::{Screen, Step, player::Player, session::Session},
    sound::{Mix, SAMPLE_RATE, Voice},
    store::settings::Settings,
};

/// The race's gain under the results, and behind the other menus.
const RESULTS_GAIN: f32 = 0.5;
const BACKDROP_GAIN: f32 = 0.2;
/// How far slowed or quickened time may bend the loops' pitch.
const MIN_TIME_PITCH: f64 = 0.5;
const MAX_TIME_PITCH: f64 = 1.5;

pub fn plugin(app: &mut App) {
    app.init_resource::<EffectClips>().add_systems(
        Update,
        (
            (receive_bank, play_loops, play_cues)
                .chain()
                .in_set(AudioStep::ChooseSounds),
            clear_cues.after(AudioStep::Play).in_set(Step::Show),
        ),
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
    player: Res<'w, Player>,
    screen: Res<'w, Screen>,
    session: Res<'w, Session>,
}

impl Volumes<'_> {
    fn gain(&self, voice: &Voice) -> f32 {
        let Settings {
            engine_volume,
            effects_volume,
            ..
        } = self.player.settings;
        let percent = if voice.is_engine() {
            engine_volume
        } else {
            effects_volume
        };
        let gain = voice.gain * volume_gain(percent);

        let is_menu_sound = voice.name.starts_with("menu") || voice.name == "medal";
        if is_menu_sound {
            gain
        } else {
            gain * self.race_gain()
        }
    }

    fn race_gain(&self) -> f32 {
        if self.session.is_held {
            return 0.0;
        }
        let is_driving = self.session.watching.is_none();
        match *self.screen {
            Screen::Paused | Screen::Settings | Screen::Controls if is_driving => 0.0,
            Screen::Race | Screen::Theatre => 1.0,
            Screen::Results => RESULTS_GAIN,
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
    let time_pitch = session.speed.sqrt().clamp(MIN_TIME_PITCH, MAX_TIME_PITCH);
    let follow = |playback: &mut Playback, voice: &Voice| {
        playback.gain = volumes.gain(voice);
        playback.pitch = f64::from(voice.pitch) * time_pitch;
        playback.pan = voice.pan;
    };

    // Loops that the mix does not list are silent.
    for (_, mut playback) in &mut loops {
        playback.gain = 0.0;
    }

    for voice in &Mix::of(&session.show, 0).loops {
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
    session: Res<Session>,
    clips: Res<EffectClips>,
    volumes: Volumes,
) {
    for cue in &session.cues {
        let gain = volumes.gain(cue);
        if gain > 0.0
            && let Some(clip) = clips.by_name.get(cue.name)
        {
            let mut playback = Playback::new(clip, Repeat::Once, gain);
            playback.pitch = f64::from(cue.pitch);
            commands.spawn(playback);
        }
    }
}

/// This runs with no device too, so that cues do not pile up.
fn clear_cues(mut session: ResMut<Session>) {
    session.cues.clear();
}
