//! Drives the session: feeds it the controls, pauses it, and keeps what is won.

use std::{sync::Arc, time::Instant};

use bevy::{input::gamepad::GamepadConnectionEvent, prelude::*, window::WindowFocused};

use super::{
    Game, Screen, Step, controls::Driving, loading::BEST, session::Taint, tools::profiler::Profile,
};
use crate::{
    content::medals::Medal,
    scene::Ghost,
    sim::{pack::CARS, planar::cars, progress::Progress, replay::Replay},
    sound::Voice,
    store::runs,
};

const RESULTS_AFTER_TICKS: u32 = 90;
const REPEAT_AFTER_TICKS: u32 = 150;

pub fn plugin(app: &mut App) {
    app.init_resource::<Verdict>()
        .add_message::<WindowFocused>();
    app.add_systems(
        Update,
        (pause_when_left, obey_buttons, advance)
            .chain()
            .in_set(Step::Race),
    );
}

/// How the last finish stands against what came before.
#[derive(Resource, Default)]
pub struct Verdict {
    /// On the same route.
    pub best_before: Option<Replay>,
    pub is_record: bool,
    pub medal: Option<Medal>,
    /// The cups and liveries that it has opened.
    pub prizes: Vec<String>,
    /// Where each car was when the player finished.
    pub places: Vec<u32>,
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
        game.session.show.bonnet_camera ^= presses.camera;
        match (presses.pause, game.lobby.0) {
            (true, Screen::Editor) => game.leave(),
            (true, _) => *game.screen = Screen::Paused,
            (false, _) => {}
        }
    }
}

fn advance(
    mut game: Game,
    mut driving: ResMut<Driving>,
    mut verdict: ResMut<Verdict>,
    mut profile: ResMut<Profile>,
) {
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
    if let Some(run) = game
        .session
        .result
        .clone()
        .filter(|_| was_running && game.lobby.0 != Screen::Editor)
    {
        *verdict = judge(&mut game, run);
    }
    let waited = game.session.ticks_since_end;
    match (*game.screen, &game.session.result) {
        (Screen::Race, Some(_))
            if waited > RESULTS_AFTER_TICKS && game.lobby.0 == Screen::Editor =>
        {
            game.leave()
        }
        (Screen::Race, Some(_)) if waited > RESULTS_AFTER_TICKS => {
            *game.screen = Screen::Results;
            game.session
                .cues
                .extend(verdict.medal.map(|_| Voice::plain("medal")));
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

/// Keeps a run. If it is a record, it takes the old one's place as a ghost.
fn judge(game: &mut Game, run: Arc<Replay>) -> Verdict {
    let (course, taint, race) = (
        game.session.course().clone(),
        game.session.taint,
        &game.session.show.race,
    );
    let places = cars(race)
        .filter_map(|(car, _)| race.world.get::<Progress>(car)?.place)
        .collect();
    let mut verdict = Verdict {
        places,
        medal: run
            .mark()
            .filter(|_| taint.is_none())
            .and_then(|mark| course.card.medal_for(mark)),
        ..default()
    };
    if let Some(records) = game.notices.report(game.player.records(run.setup.rivals)) {
        let best = records
            .best(&course)
            .ok()
            .flatten()
            .and_then(|best| best.mark());
        verdict.best_before = records.on_route(&course, &run.route).ok().flatten();
        verdict.is_record = taint.is_none()
            && game
                .notices
                .report(records.offer(&course, &run))
                .unwrap_or(false);
        if let Some(mark) = run.mark().filter(|&mark| {
            verdict.is_record
                && best.is_none_or(|best| course.card.measure.shortfall(mark, best) < 0)
        }) {
            game.session.next_ghost = game.player.settings.best_ghost.then(|| Ghost {
                label: BEST.into(),
                run: run.clone(),
            });
            game.shelf
                .portraits
                .entry(course.card.id.clone())
                .and_modify(|portrait| _ = portrait.best.insert(run.setup.rivals, mark));
        }
        if taint < Some(Taint::Reloaded) {
            game.notices.report(
                game.player
                    .folder()
                    .and_then(|folder| runs::keep(folder, &run)),
            );
        }
    }
    if taint.is_none() {
        advance_career(game, &mut verdict);
    }
    verdict
}

fn advance_career(game: &mut Game, verdict: &mut Verdict) {
    let (id, before) = (
        game.session.course().card.id.clone(),
        game.player.career.points(),
    );
    // A home-made map has no place in the order, and one that was opened by its path may only share a name.
    let counts = game.session.course().card.order.is_some()
        && game
            .session
            .loaded
            .map
            .eq_ignore_ascii_case(&id.to_string());
    let medal = verdict.medal.filter(|_| counts);
    let championship = game.shelf.campaign.championship.clone();
    let round = game
        .player
        .career
        .season
        .map(|season| season.rounds)
        .filter(|&round| {
            game.lobby.0 == Screen::Championship
                && championship.rounds.get(round) == Some(&id)
                && verdict.places.len() == CARS
        });
    game.change_career(|career| {
        career.is_taught = true;
        medal.inspect(|&medal| career.win(&id, medal));
        let points =
            || std::array::from_fn(|car| championship.points[verdict.places[car] as usize - 1]);
        round.inspect(|&round| career.score_round(round, points(), championship.rounds.len()));
    });
    let opened = before + 1..=game.player.career.points();
    let cups = game
        .shelf
        .campaign
        .cups
        .iter()
        .filter(|cup| opened.contains(&cup.points))
        .map(|cup| cup.title.clone());
    let liveries = game
        .shelf
        .liveries
        .iter()
        .filter(|livery| opened.contains(&livery.points))
        .map(|livery| format!("{} livery", livery.name));
    verdict.prizes = cups.chain(liveries).collect();
}
