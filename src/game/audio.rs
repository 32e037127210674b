//! Plays the mix through kira. With no audio device it stays silent, and asks for nothing more.

use std::{collections::HashMap, time::Duration};

use bevy::prelude::*;
use bevy_kira_audio::prelude::*;

use super::{
    Game, Screen, Step,
    sounds::{Sounds, sound_data},
};
use crate::sound::{Mix, Voice};

pub const GLIDE: AudioTween = AudioTween::linear(Duration::from_millis(25));

pub fn plugin(app: &mut App) {
    app.add_plugins(AudioPlugin).init_resource::<Speakers>();
    app.add_systems(Update, (receive_bank, play).chain().in_set(Step::Show));
}

#[derive(Resource, Default)]
pub struct Speakers {
    version: u32,
    sounds: HashMap<String, Handle<AudioSource>>,
    /// Each loop is started once, and after that only turned up and down.
    loops: HashMap<(&'static str, u8), Handle<AudioInstance>>,
    /// A loop gets an instance only if there is a device. Without one, kira's commands would pile up.
    pub has_device: bool,
}

fn receive_bank(
    (sounds, mut speakers): (Res<Sounds>, ResMut<Speakers>),
    (mut sources, mut instances): (ResMut<Assets<AudioSource>>, ResMut<Assets<AudioInstance>>),
) {
    if speakers.version == sounds.versions[0] || (speakers.version > 0 && !speakers.has_device) {
        return;
    }
    for (_, handle) in speakers.loops.drain() {
        instances.get_mut(&handle).into_iter().for_each(|mut instance| instance.stop(GLIDE));
    }
    let source = |samples: &[f32]| AudioSource { sound: sound_data(samples.iter().copied().map(Frame::from_mono)) };
    speakers.sounds =
        sounds.bank.iter().map(|(name, sound)| (name.clone(), sources.add(source(&sound.samples)))).collect();
    speakers.version = sounds.versions[0];
}

pub fn decibels(gain: f32) -> f32 {
    (20.0 * ops::log10(gain.max(1e-6))).max(-60.0)
}

fn play(audio: Res<Audio>, mut instances: ResMut<Assets<AudioInstance>>, speakers: ResMut<Speakers>, mut game: Game) {
    let (Speakers { sounds, loops, has_device, .. }, settings) = (speakers.into_inner(), &game.player.settings);
    let race_volume = match *game.screen {
        _ if game.session.is_held || game.is_paused() => 0.0,
        Screen::Race | Screen::Theatre => 1.0,
        Screen::Results => 0.5,
        _ => 0.2,
    };
    let gain = |voice: &Voice| {
        let own = if voice.is_engine() { settings.engine_volume } else { settings.effects_volume } as f32 / 100.0;
        voice.gain * own * own * if voice.name.starts_with("menu") || voice.name == "medal" { 1.0 } else { race_volume }
    };
    let (mix, slowing) = (Mix::of(&game.session.show), game.session.speed.sqrt().clamp(0.5, 1.5));
    for voice in mix.loops.iter().take(if *has_device { usize::MAX } else { 1 }) {
        if let Some(sound) = sounds.get(voice.name) {
            loops
                .entry(voice.key())
                .or_insert_with(|| audio.play(sound.clone()).looped().with_volume(decibels(0.0)).handle());
        }
    }
    for (key, handle) in loops.iter() {
        let Some(mut instance) = instances.get_mut(handle) else { continue };
        let voice = mix.loops.iter().find(|voice| voice.key() == *key);
        instance.set_decibels(decibels(voice.map_or(0.0, gain)), GLIDE);
        if let Some(voice) = voice {
            instance.set_playback_rate(f64::from(voice.pitch) * slowing, GLIDE);
            instance.set_panning(voice.pan, GLIDE);
        }
        *has_device = true;
    }
    for cue in game.session.cues.iter().filter(|cue| *has_device && gain(cue) > 0.0) {
        if let Some(sound) = sounds.get(cue.name) {
            audio.play(sound.clone()).with_volume(decibels(gain(cue))).with_playback_rate(cue.pitch.into());
        }
    }
    game.session.cues.clear();
}
