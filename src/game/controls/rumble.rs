//! Shakes the pads with the knocks that are heard.

use std::time::Duration;

use bevy::{
    input::gamepad::{GamepadRumbleIntensity, GamepadRumbleRequest},
    prelude::*,
};

use crate::game::{Screen, player::Player, session::Session};

/// The sounds that are felt too.
const KNOCKS: [&str; 2] = ["hit", "landing"];
const DURATION: Duration = Duration::from_millis(130);

/// The rumble that was started last.
#[derive(Default)]
pub(super) struct Rumble {
    force: f32,
    ends_at: Duration,
}

pub(super) fn play(
    session: Res<Session>,
    player: Res<Player>,
    screen: Res<Screen>,
    time: Res<Time<Real>>,
    pads: Query<Entity, With<Gamepad>>,
    mut requests: MessageWriter<GamepadRumbleRequest>,
    mut latest: Local<Rumble>,
) {
    if !player.settings.rumble || *screen != Screen::Race {
        return;
    }

    let force = session
        .cues
        .iter()
        .filter(|cue| KNOCKS.contains(&cue.name))
        .map(|cue| cue.gain)
        .fold(0.0, f32::max);
    let is_running = time.elapsed() < latest.ends_at;
    let force_now = if is_running { latest.force } else { 0.0 };
    if force <= force_now {
        return;
    }
    *latest = Rumble {
        force,
        ends_at: time.elapsed() + DURATION,
    };

    // Bevy sends both motors' shares to the strong one, and adds up rumbles that overlap. Either would saturate it, so
    // only that motor is asked for, and a new rumble replaces the old.
    for gamepad in &pads {
        requests.write(GamepadRumbleRequest::Stop { gamepad });
        requests.write(GamepadRumbleRequest::Add {
            gamepad,
            intensity: GamepadRumbleIntensity::strong_motor(force),
            duration: DURATION,
        });
    }
}
