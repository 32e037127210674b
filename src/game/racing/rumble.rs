//! Shakes a player's pad when their car hits something or lands.

use std::time::Duration;

use bevy::{
    ecs::system::SystemParam,
    input::gamepad::{GamepadRumbleIntensity, GamepadRumbleRequest},
    prelude::*,
};

use crate::{
    content::map::Mode,
    game::{
        controls::{Device, SeatDevices},
        profile::Profile,
        schedule::FrameSet,
        session::{RaceEvent, Session},
        states::Screen,
    },
    sim::{MAX_SEATS, events::EventKind},
};

const DURATION: Duration = Duration::from_millis(130);

pub(super) fn plugin(app: &mut App) {
    app.add_systems(
        Update,
        strongest_knocks.pipe(play).in_set(FrameSet::Present),
    );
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

/// For each seat.
fn strongest_knocks(
    mut events: MessageReader<RaceEvent>,
    session: Res<Session>,
) -> [f32; MAX_SEATS] {
    let mode = session.course().card.id.mode;
    let mut strengths = [0.0_f32; MAX_SEATS];
    for event in events.read() {
        if let Some(car) = session.race().players().find(|car| car.id() == event.car) {
            strengths[car.index] = strengths[car.index].max(strength(mode, event.kind));
        }
    }
    strengths
}

/// The rumble that was started last for a seat.
#[derive(Default)]
struct Rumble {
    strength: f32,
    ends_at: Duration,
}

impl Rumble {
    /// Starts a new one, unless a stronger is still running. Returns whether it did.
    fn start(&mut self, strength: f32, now: Duration) -> bool {
        let strength_now = if now < self.ends_at {
            self.strength
        } else {
            0.0
        };
        if strength > strength_now {
            self.strength = strength;
            self.ends_at = now + DURATION;
        }
        strength > strength_now
    }
}

#[derive(SystemParam)]
struct Motors<'w, 's> {
    pads: Query<'w, 's, Entity, With<Gamepad>>,
    requests: MessageWriter<'w, GamepadRumbleRequest>,
}

impl Motors<'_, '_> {
    /// Bevy sends both motors' shares to the strong one, and adds up rumbles that overlap. Either would saturate it, so
    /// only that motor is asked for, and a new rumble replaces the old.
    fn run(&mut self, device: Device, strength: f32) {
        for gamepad in &self.pads {
            if device == Device::All || device == Device::Pad(gamepad) {
                self.requests.write(GamepadRumbleRequest::Stop { gamepad });
                self.requests.write(GamepadRumbleRequest::Add {
                    gamepad,
                    intensity: GamepadRumbleIntensity::strong_motor(strength),
                    duration: DURATION,
                });
            }
        }
    }
}

fn play(
    In(strengths): In<[f32; MAX_SEATS]>,
    profile: Res<Profile>,
    screen: Res<State<Screen>>,
    time: Res<Time<Real>>,
    seats: SeatDevices,
    mut motors: Motors,
    mut latest: Local<[Rumble; MAX_SEATS]>,
) {
    if !profile.settings.rumble || *screen != Screen::Race {
        return;
    }
    for (seat, strength) in strengths.into_iter().enumerate() {
        if let Some(device) = seats.of(seat)
            && latest[seat].start(strength, time.elapsed())
        {
            motors.run(device, strength);
        }
    }
}
