//! Plays the mix through kira. With no audio device it stays silent.

use std::{collections::HashMap, time::Duration};

use bevy::prelude::*;
use kira::{
    AudioManager, Easing, Frame, StartTime, Tween,
    sound::static_sound::{StaticSoundData, StaticSoundHandle},
};

use super::{Game, Screen, Step, sounds::Sounds};
use crate::sound::{Mix, SAMPLE_RATE, Voice};

pub const GLIDE: Tween = Tween {
    start_time: StartTime::Immediate,
    duration: Duration::from_millis(25),
    easing: Easing::Linear,
};

pub fn plugin(app: &mut App) {
    let device = AudioManager::new(default()).ok();
    app.world_mut().resource_mut::<Sounds>().lacks_device = device.is_none();
    app.insert_non_send(Speakers {
        device,
        ..default()
    });
    app.add_systems(Update, (receive_bank, play).chain().in_set(Step::Show));
}

#[derive(Default)]
pub struct Speakers {
    pub device: Option<AudioManager>,
    version: u32,
    sounds: HashMap<String, StaticSoundData>,
    /// Each loop is started once, and after that only turned up and down.
    loops: HashMap<(&'static str, u8), StaticSoundHandle>,
}

fn receive_bank(sounds: Res<Sounds>, mut speakers: NonSendMut<Speakers>) {
    if speakers.version == sounds.versions[0] || speakers.device.is_none() {
        return;
    }
    speakers
        .loops
        .drain()
        .for_each(|(_, mut old)| old.stop(GLIDE));
    let data = |samples: &[f32]| StaticSoundData {
        sample_rate: SAMPLE_RATE,
        frames: samples.iter().copied().map(Frame::from_mono).collect(),
        settings: default(),
        slice: None,
    };
    speakers.sounds = sounds
        .bank
        .iter()
        .map(|(name, sound)| (name.clone(), data(&sound.samples)))
        .collect();
    speakers.version = sounds.versions[0];
}

pub fn decibels(gain: f32) -> f32 {
    (20.0 * ops::log10(gain.max(1e-6))).max(-60.0)
}

fn play(mut speakers: NonSendMut<Speakers>, mut game: Game) {
    let (
        Speakers {
            device: Some(device),
            sounds,
            loops,
            ..
        },
        settings,
    ) = (&mut *speakers, &game.player.settings)
    else {
        return game.session.cues.clear();
    };
    let race_volume = match *game.screen {
        _ if game.session.is_held || game.is_paused() => 0.0,
        Screen::Race | Screen::Theatre => 1.0,
        Screen::Results => 0.5,
        _ => 0.2,
    };
    let gain = |voice: &Voice| {
        let own = if voice.is_engine() {
            settings.engine_volume
        } else {
            settings.effects_volume
        } as f32
            / 100.0;
        voice.gain
            * own
            * own
            * if voice.name.starts_with("menu") || voice.name == "medal" {
                1.0
            } else {
                race_volume
            }
    };
    let (mix, slowing) = (
        Mix::of(&game.session.show),
        game.session.speed.sqrt().clamp(0.5, 1.5),
    );
    for voice in &mix.loops {
        if !loops.contains_key(&voice.key()) {
            let started = sounds.get(voice.name).and_then(|sound| {
                device
                    .play(sound.loop_region(..).volume(decibels(0.0)))
                    .ok()
            });
            loops.extend(started.map(|playing| (voice.key(), playing)));
        }
    }
    for (key, playing) in loops {
        let voice = mix.loops.iter().find(|voice| voice.key() == *key);
        playing.set_volume(decibels(voice.map_or(0.0, gain)), GLIDE);
        if let Some(voice) = voice {
            playing.set_playback_rate(f64::from(voice.pitch) * slowing, GLIDE);
            playing.set_panning(voice.pan, GLIDE);
        }
    }
    for cue in game.session.cues.iter().filter(|cue| gain(cue) > 0.0) {
        if let Some(sound) = sounds.get(cue.name) {
            // With too many sounds at once, the newest is left out.
            _ = device.play(
                sound
                    .volume(decibels(gain(cue)))
                    .playback_rate(f64::from(cue.pitch)),
            );
        }
    }
    game.session.cues.clear();
}
