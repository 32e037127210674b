//! Plays the music, which goes on through menus, races and restarts, and moves to the next tune in time.

use std::time::Duration;

use bevy::prelude::*;
use kira::{
    Tween,
    sound::streaming::{StreamingSoundData, StreamingSoundHandle},
};

use super::{
    Game, Step,
    audio::{GLIDE, Speakers, decibels},
    sounds::Sounds,
};
use crate::content::Error;

const FADE: Tween = Tween {
    duration: Duration::from_millis(1200),
    ..GLIDE
};
/// A tune plays round until it has had this long.
const LEAST_SECONDS: f32 = 150.0;

pub fn plugin(app: &mut App) {
    app.insert_non_send(Turntable::default())
        .add_systems(Update, play.in_set(Step::Show));
}

#[derive(Default)]
struct Turntable {
    version: u32,
    playing: Option<StreamingSoundHandle<Error>>,
    seconds_left: f32,
}

fn play(
    mut speakers: NonSendMut<Speakers>,
    mut turntable: NonSendMut<Turntable>,
    mut sounds: ResMut<Sounds>,
    mut game: Game,
) {
    let (
        Some(device),
        Turntable {
            version,
            playing,
            seconds_left,
        },
    ) = (&mut speakers.device, &mut *turntable)
    else {
        return;
    };
    let (is_on, percent) = (
        game.player.settings.music,
        game.player.settings.music_volume,
    );
    let volume = decibels(if is_on {
        (percent * percent) as f32 / 1e4
    } else {
        0.0
    });
    if *version != sounds.versions[1] {
        playing
            .take()
            .into_iter()
            .for_each(|mut old| old.stop(FADE));
        let seconds = sounds
            .tune
            .as_ref()
            .map_or(1.0, |tune| tune.seconds().max(1.0));
        (*version, *seconds_left) = (
            sounds.versions[1],
            (LEAST_SECONDS / seconds).ceil() * seconds,
        );
        let stream = sounds
            .tune
            .as_ref()
            .map(|tune| StreamingSoundData::from_decoder(tune.needle()));
        *playing =
            stream.and_then(|stream| device.play(stream.loop_region(..).volume(volume)).ok());
    }
    if let Some(error) = playing.as_mut().and_then(|playing| playing.pop_error()) {
        game.notices.complain(&error);
        (*playing, *seconds_left) = (None, -1.0);
    }
    if let Some(playing) = playing {
        playing.set_volume(volume, GLIDE);
        *seconds_left -= game.time.delta_secs() * f32::from(is_on);
    }
    if *seconds_left < 0.0 {
        *seconds_left = f32::MAX;
        sounds.next_tune();
    }
}
