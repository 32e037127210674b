//! Plays the music, which goes on through menus, races and restarts, and asks for the next tune
//! when it is due.

use std::time::Duration;

use bevy::prelude::*;

use super::{
    order::AudioSet,
    playback::{Playback, Repeat, volume_gain},
    sounds::Sounds,
};
use crate::{game::profile::Profile, store::settings::Settings};

const FADE_OUT: Duration = Duration::from_millis(1200);
/// A tune repeats, whole, until it has played for at least this long.
const MIN_PLAY_SECONDS: f32 = 150.0;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(
        Update,
        (change_tune, play_tune)
            .chain()
            .in_set(AudioSet::ChooseSounds),
    );
}

/// Marks the playback of the current tune, but not of one that is fading out.
#[derive(Component)]
struct CurrentTune {
    /// Until the next tune is asked for, or `None` once it has been.
    seconds_left: Option<f32>,
}

/// When a tune has been loaded, fades out the old one and starts it.
fn change_tune(
    mut commands: Commands,
    sounds: Res<Sounds>,
    mut current: Query<(Entity, &mut Playback), With<CurrentTune>>,
    mut tune_version: Local<u32>,
) {
    if *tune_version == sounds.tune_version {
        return;
    }
    *tune_version = sounds.tune_version;

    for (entity, mut playback) in &mut current {
        playback.stop(FADE_OUT);
        commands.entity(entity).remove::<CurrentTune>();
    }

    if let Some(tune) = &sounds.tune {
        let seconds = tune.seconds().max(1.0);
        let repeats = (MIN_PLAY_SECONDS / seconds).ceil();
        commands.spawn((
            Playback::new(&tune.clip, Repeat::Loop, 0.0),
            CurrentTune {
                seconds_left: Some(repeats * seconds),
            },
        ));
    }
}

/// Follows the volume setting, and counts the tune's time while music is on.
fn play_tune(
    profile: Res<Profile>,
    time: Res<Time<Real>>,
    mut sounds: ResMut<Sounds>,
    mut current: Query<(&mut CurrentTune, &mut Playback)>,
) {
    let Settings {
        music: is_on,
        music_volume,
        ..
    } = profile.settings;

    for (mut tune, mut playback) in &mut current {
        if !is_on {
            playback.gain = 0.0;
            continue;
        }
        playback.gain = volume_gain(music_volume);

        if let Some(seconds_left) = &mut tune.seconds_left {
            *seconds_left -= time.delta_secs();
            if *seconds_left < 0.0 {
                tune.seconds_left = None;
                sounds.next_tune();
            }
        }
    }
}
