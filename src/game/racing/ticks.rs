//! Plays the session's ticks, and tells the other features what happened in them.

use std::{
    sync::{Arc, Weak},
    time::Duration,
};

use bevy::{ecs::system::SystemParam, prelude::*};

use crate::{
    game::{
        audio::PlaySound,
        controls::DrivingInput,
        profile::Profile,
        schedule::FrameSet,
        session::{PlayedTick, RaceEvent, RunFinished, Session},
        states::{ReturnTo, Screen},
        timings::FrameTimings,
    },
    platform::clock::Instant,
    sim::replay::Replay,
    sound,
};

pub(super) fn plugin(app: &mut App) {
    app.add_message::<RaceEvent>()
        .add_message::<RunFinished>()
        .add_systems(
            Update,
            (
                advance.in_set(FrameSet::Race),
                announce_finish
                    .in_set(FinishAnnounced)
                    .in_set(FrameSet::Results),
            ),
        );
}

/// A system that runs after this set reads a [`RunFinished`] while the session is still at that finish.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FinishAnnounced;

/// Plays ticks with the players' controls, and sends each tick's messages.
#[derive(SystemParam)]
pub(crate) struct Ticker<'w> {
    pub session: ResMut<'w, Session>,
    driving: ResMut<'w, DrivingInput>,
    messages: TickMessages<'w>,
}

impl Ticker<'_> {
    fn advance(&mut self, frame: Duration) {
        self.session.advance(
            frame,
            |seat| self.driving.take(seat),
            |tick| self.messages.send(tick),
        );
    }

    pub fn step_forward(&mut self) {
        self.session.step_forward(
            |seat| self.driving.take(seat),
            |tick| self.messages.send(tick),
        );
    }
}

#[derive(SystemParam)]
struct TickMessages<'w> {
    events: MessageWriter<'w, RaceEvent>,
    sounds: MessageWriter<'w, PlaySound>,
}

impl TickMessages<'_> {
    fn send(&mut self, tick: PlayedTick) {
        match tick {
            PlayedTick::Beat => _ = self.sounds.write(PlaySound::named("count")),
            PlayedTick::Go => _ = self.sounds.write(PlaySound::named("go")),
            PlayedTick::Race(presentation) => {
                self.events
                    .write_batch(presentation.race.events().iter().copied().map(RaceEvent));
                self.sounds
                    .write_batch(sound::shown_cues(presentation).into_iter().map(PlaySound));
            }
        }
    }
}

fn advance(
    mut ticker: Ticker,
    screen: Res<State<Screen>>,
    return_to: Res<ReturnTo>,
    profile: Res<Profile>,
    time: Res<Time<Real>>,
    mut timings: ResMut<FrameTimings>,
) {
    // The first race waits until the player has found the throttle, and a turn until the seat has changed hands.
    let is_first_race =
        !profile.career.is_taught && !return_to.is_test_drive && !ticker.session.is_contest;
    let waits_for_throttle = (is_first_race || ticker.session.is_turn())
        && !ticker.session.has_begun()
        && ticker.session.presentation.flyover.is_none()
        && ticker.driving.is_idle();
    if waits_for_throttle || screen.stops_time() || ticker.session.is_paused_by(**screen) {
        ticker.driving.forget_taps();
        return;
    }

    let started = Instant::now();
    let can_rewind = *screen == Screen::Race && ticker.session.result.is_none();
    if can_rewind && ticker.driving.is_rewinding {
        ticker.session.rewind(time.delta());
        ticker.driving.forget_taps();
    } else {
        ticker.advance(time.delta());
    }
    timings.add_since("simulation", started);
}

/// Announces each result once, however the run came to its end.
fn announce_finish(
    session: Res<Session>,
    mut finishes: MessageWriter<RunFinished>,
    mut announced: Local<Weak<Replay>>,
) {
    if let Some(run) = &session.result
        && announced.as_ptr() != Arc::as_ptr(run)
    {
        *announced = Arc::downgrade(run);
        finishes.write(RunFinished { run: run.clone() });
    }
}
