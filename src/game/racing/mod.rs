//! Drives the session: feeds it the controls, pauses it, and keeps what is won.

mod points;
mod verdict;

use std::time::Instant;

use bevy::{input::gamepad::GamepadConnectionEvent, prelude::*, window::WindowFocused};

pub use self::{points::Award, verdict::Verdict};
use super::{Game, Screen, Step, controls::Driving, tools::profiler::Profile};
use crate::sound::Voice;

const RESULTS_AFTER_TICKS: u32 = 90;
const REPEAT_AFTER_TICKS: u32 = 150;

pub fn plugin(app: &mut App) {
    app.add_message::<WindowFocused>();
    // The tools can end a run too, and they step it between `Step::Race` and `Step::Show`.
    app.add_systems(Update, verdict::judge.in_set(Step::Show));
    app.add_systems(
        Update,
        (pause_when_left, obey_buttons, advance)
            .chain()
            .in_set(Step::Race),
    );
}

impl Game<'_> {
    /// Whether a menu is over a race that has not ended.
    pub fn is_paused(&self) -> bool {
        self.session.watching.is_none()
            && matches!(
                *self.screen,
                Screen::Paused | Screen::Settings | Screen::Controls
            )
    }
}

/// The window has lost the focus, or a pad that was in use has gone.
fn pause_when_left(
    (mut focus, mut pads): (
        MessageReader<WindowFocused>,
        MessageReader<GamepadConnectionEvent>,
    ),
    mut game: Game,
    mut had_focus: Local<bool>,
) {
    // A window that opens without focus reports losing it.
    let losses = focus
        .read()
        .filter(|change| std::mem::replace(&mut *had_focus, change.focused) && !change.focused)
        .count();
    let unplugged = pads
        .read()
        .filter(|change| change.disconnected() && game.presses.is_on_pad)
        .count();
    if losses + unplugged > 0 && *game.screen == Screen::Race {
        *game.screen = Screen::Paused;
    }
}

fn obey_buttons(mut game: Game) {
    // In a menu, a key that has been bound to restart still does the menu's own work.
    let is_free = *game.screen == Screen::Race
        || !(game.presses.accept || game.presses.back || game.presses.step != IVec2::ZERO);
    if game.presses.restart
        && is_free
        && matches!(
            *game.screen,
            Screen::Race | Screen::Paused | Screen::Results
        )
    {
        game.restart();
    }
    if *game.screen == Screen::Race {
        // The menu that opens in this frame must not see the press that opened it.
        let presses = game.presses.take();
        game.session.show.bonnet_cameras[0] ^= presses.camera;
        match (presses.pause, game.lobby.0) {
            (true, Screen::Editor) => game.leave(),
            (true, _) => *game.screen = Screen::Paused,
            (false, _) => {}
        }
    }
}

fn advance(mut game: Game, mut driving: ResMut<Driving>, mut profile: ResMut<Profile>) {
    // The first race waits until the player has found the throttle.
    let waits = !game.player.career.is_taught
        && !game.session.has_begun()
        && driving.is_idle()
        && game.lobby.0 != Screen::Editor;
    if waits || game.is_paused() || matches!(*game.screen, Screen::Editor | Screen::Garage) {
        return driving.forget_taps();
    }
    let (was_running, frame, started) = (
        game.session.result.is_none(),
        game.time.delta(),
        Instant::now(),
    );
    if driving.is_rewinding && was_running && *game.screen == Screen::Race {
        game.session.rewind(frame);
        driving.forget_taps();
    } else {
        game.session.advance(frame, || driving.take());
    }
    profile.note("simulation", started);
    let waited = game.session.ticks_since_end;
    match (*game.screen, &game.session.result) {
        (Screen::Race, Some(_))
            if waited > RESULTS_AFTER_TICKS && game.lobby.0 == Screen::Editor =>
        {
            game.leave()
        }
        (Screen::Race, Some(_)) if waited > RESULTS_AFTER_TICKS => {
            *game.screen = Screen::Results;
            let verdict = game.session.verdict.as_ref();
            if verdict.is_some_and(|verdict| verdict.medal.is_some()) {
                game.session.cues.push(Voice::plain("medal"));
            }
        }
        (Screen::Theatre, _) if waited > 0 => {
            game.session.seek(u32::MAX);
            game.session.is_held = true;
        }
        _ if game.session.watching.is_some() && waited > REPEAT_AFTER_TICKS => {
            game.session.restart()
        }
        _ => {}
    }
}
