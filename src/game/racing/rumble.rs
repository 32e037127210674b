//! Shakes the pads when the player's car hits something or lands.

use std::time::Duration;

use bevy::{
    input::gamepad::{GamepadRumbleIntensity, GamepadRumbleRequest},
    prelude::*,
};

use crate::{
    content::map::Mode,
    game::{
        profile::Profile,
        schedule::FrameSet,
        session::{RaceEvent, Session},
        states::Screen,
    },
    sim::events::EventKind,
};

const DURATION: Duration = Duration::from_millis(130);

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Update, strongest_knock.pipe(play).in_set(FrameSet::Present));
}

/// How hard an event is felt, from 0 to 1. The modes differ as their speeds do.
fn strength(mode: Mode, event: EventKind) -> f32 {
    let strength = match event {
        EventKind::Hit { speed, .. } => match mode {
            Mode::Stunt if speed > 2.5 => 0.2 + speed / 22.0,
            Mode::Highway if speed > 2.0 => 0.1 + speed / 40.0,
            Mode::City | Mode::Rally if speed > 2.0 => 0.15 + speed / 25.0,
            _ => 0.0,
        },
        EventKind::Landing { speed } if speed > 3.0 => match mode {
            Mode::Stunt => speed / 18.0,
            Mode::Highway => 0.0,
            Mode::City | Mode::Rally => speed / 12.0,
        },
        EventKind::Crash => 1.0,
        _ => 0.0,
    };
    strength.min(1.0) as f32
}

fn strongest_knock(mut events: MessageReader<RaceEvent>, session: Res<Session>) -> f32 {
    let mode = session.course().card.id.mode;
    let car = session.car().id();
    events
        .read()
        .filter(|event| event.car == car)
        .map(|event| strength(mode, event.kind))
        .fold(0.0, f32::max)
}

/// The rumble that was started last.
#[derive(Default)]
struct Rumble {
    strength: f32,
    ends_at: Duration,
}

fn play(
    In(strength): In<f32>,
    profile: Res<Profile>,
    screen: Res<State<Screen>>,
    time: Res<Time<Real>>,
    pads: Query<Entity, With<Gamepad>>,
    mut requests: MessageWriter<GamepadRumbleRequest>,
    mut latest: Local<Rumble>,
) {
    let is_running = time.elapsed() < latest.ends_at;
    let strength_now = if is_running { latest.strength } else { 0.0 };
    if !profile.settings.rumble || *screen != Screen::Race || strength <= strength_now {
        return;
    }
    *latest = Rumble {
        strength,
        ends_at: time.elapsed() + DURATION,
    };

    // Bevy sends both motors' shares to the strong one, and adds up rumbles that overlap. Either would saturate it, so
    // only that motor is asked for, and a new rumble replaces the old.
    for gamepad in &pads {
        requests.write(GamepadRumbleRequest::Stop { gamepad });
        requests.write(GamepadRumbleRequest::Add {
            gamepad,
            intensity: GamepadRumbleIntensity::strong_motor(strength),
            duration: DURATION,
        });
    }
}
