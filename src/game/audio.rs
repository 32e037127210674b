//! Plays the mix through kira. With no audio device it stays silent, and asks for nothing more.

use std::{collections::HashMap, time::Duration};

use bevy::{
    prelude::*,
    tasks::{AsyncComputeTaskPool, Task, futures::check_ready},
};
use bevy_kira_audio::prelude::*;

use super::{Folders, Preferences, Screen, Step, notices::Notices, session::Session};
use crate::{
    content::{self, Loader},
    sound::{self, Bank, Mix, SAMPLE_RATE},
};

const GLIDE: Duration = Duration::from_millis(25);

pub fn plugin(app: &mut App) {
    app.add_plugins(AudioPlugin).add_systems(Startup, start_synthesis);
    app.add_systems(Update, (receive_bank, play).chain().in_set(Step::Show));
}

#[derive(Resource)]
struct Speakers {
    synthesis: Option<Task<content::Result<Bank>>>,
    sounds: HashMap<String, Handle<AudioSource>>,
    /// Each loop is started once, and after that only turned up and down.
    loops: HashMap<&'static str, Handle<AudioInstance>>,
}

fn start_synthesis(mut commands: Commands, folders: Res<Folders>) {
    let library = folders.library.clone();
    let task = AsyncComputeTaskPool::get().spawn(async move { sound::load_bank(&Loader::new(&library)) });
    commands.insert_resource(Speakers { synthesis: Some(task), sounds: HashMap::new(), loops: HashMap::new() });
}

fn receive_bank(
    mut speakers: ResMut<Speakers>,
    mut sources: ResMut<Assets<AudioSource>>,
    mut notices: ResMut<Notices>,
) {
    let Some(bank) = speakers.synthesis.as_mut().and_then(check_ready) else { return };
    speakers.synthesis = None;
    for (name, samples) in notices.report(bank).unwrap_or_default() {
        let frames = samples.into_iter().map(Frame::from_mono).collect();
        let sound = StaticSoundData { sample_rate: SAMPLE_RATE, frames, settings: default(), slice: None };
        speakers.sounds.insert(name, sources.add(AudioSource { sound }));
    }
}

fn decibels(gain: f32) -> f32 {
    (20.0 * ops::log10(gain.max(1e-6))).max(-60.0)
}

fn play(
    (audio, mut instances, speakers): (Res<Audio>, ResMut<Assets<AudioInstance>>, ResMut<Speakers>),
    (screen, preferences): (Res<Screen>, Res<Preferences>),
    mut session: ResMut<Session>,
) {
    let Speakers { sounds, loops, .. } = speakers.into_inner();
    let volume = match *screen {
        _ if !preferences.sound => 0.0,
        Screen::Race => 1.0,
        Screen::Results => 0.5,
        Screen::Title | Screen::Tracks | Screen::Settings { from_race: false } => 0.2,
        Screen::Paused | Screen::Settings { from_race: true } => 0.0,
    };
    let mix = Mix::of(&session.show);
    for voice in &mix.loops {
        if let Some(sound) = sounds.get(voice.name) {
            loops
                .entry(voice.name)
                .or_insert_with(|| audio.play(sound.clone()).looped().with_volume(decibels(0.0)).handle());
        }
    }
    // A loop gets an instance only if there is a device. Without one, kira's commands would pile up.
    let mut has_device = false;
    for (name, handle) in loops.iter() {
        let Some(mut instance) = instances.get_mut(handle) else { continue };
        let voice = mix.loops.iter().find(|voice| voice.name == *name);
        instance.set_decibels(decibels(voice.map_or(0.0, |voice| voice.gain * volume)), AudioTween::linear(GLIDE));
        voice.inspect(|voice| instance.set_playback_rate(voice.pitch.into(), AudioTween::linear(GLIDE)));
        has_device = true;
    }
    for cue in session.cues.drain(..).filter(|_| has_device && preferences.sound) {
        let gain = cue.gain * if cue.name == "menu" { 1.0 } else { volume };
        if let Some(sound) = sounds.get(cue.name) {
            audio.play(sound.clone()).with_volume(decibels(gain)).with_playback_rate(cue.pitch.into());
        }
    }
}
