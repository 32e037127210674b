//! Plays the music, which goes on through menus, races and restarts, and moves to the next tune in time.

use std::time::Duration;

use bevy::prelude::*;
use bevy_kira_audio::prelude::*;

use super::{
    Game, Step,
    audio::{GLIDE, Speakers, decibels},
    sounds::Sounds,
};

const FADE: Duration = Duration::from_millis(1200);
/// A tune plays round until it has had this long.
const LEAST_SECONDS: f32 = 150.0;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, play.in_set(Step::Show));
}

#[derive(Default)]
struct Turntable {
    version: u32,
    instance: Option<Handle<AudioInstance>>,
    seconds_left: f32,
}

fn play(
    (audio, speakers, mut sounds): (Res<Audio>, Res<Speakers>, ResMut<Sounds>),
    (mut sources, mut instances): (ResMut<Assets<AudioSource>>, ResMut<Assets<AudioInstance>>),
    game: Game,
    mut turntable: Local<Turntable>,
) {
    let (settings, has_changed) = (&game.player.settings, turntable.version != sounds.versions[1]);
    let volume =
        decibels(if settings.music { (settings.music_volume * settings.music_volume) as f32 / 1e4 } else { 0.0 });
    if let Some(mut instance) = turntable.instance.as_ref().and_then(|handle| instances.get_mut(handle)) {
        if has_changed {
            instance.stop(AudioTween::linear(FADE))
        } else {
            instance.set_decibels(volume, GLIDE)
        }
        turntable.seconds_left -= game.time.delta_secs() * f32::from(settings.music);
    }
    if has_changed && speakers.has_device {
        let start = |sound: &StaticSoundData| {
            audio.play(sources.add(AudioSource { sound: sound.clone() })).looped().with_volume(volume).handle()
        };
        let sound = sounds.tune.as_ref().map(|(_, sound)| sound);
        let seconds = sound.map_or(1.0, |sound| sound.duration().as_secs_f32().max(1.0));
        *turntable = Turntable {
            version: sounds.versions[1],
            instance: sound.map(start),
            seconds_left: (LEAST_SECONDS / seconds).ceil() * seconds,
        };
    } else if turntable.seconds_left < 0.0 {
        turntable.seconds_left = f32::MAX;
        sounds.next_tune();
    }
}
