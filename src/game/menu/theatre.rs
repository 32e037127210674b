//! The theatre's controls: a timeline, the inputs, and a row of buttons.

use bevy_egui::egui::{Align, Rect, pos2};

use super::board::*;
use crate::{
    content::medals::Measure,
    game::{
        Game,
        loading::Purpose,
        session::Session,
        theatre::{Shot, Theatre},
    },
    scene::Ghost,
    sim::{Input, KMH, Rivals},
};

const SEEK_TICKS: i32 = 200;
/// After this long with nothing touched, the controls give way to the picture, but for the inputs.
const IDLE_SECONDS: f32 = 4.0;
const SPEEDS: [f64; 2] = [0.125, 8.0];

pub fn show(board: &mut Board, game: &mut Game, theatre: &mut Theatre) {
    let Some(run) = game.session.watching.clone() else {
        return game.restart();
    };
    let (session, mode) = (&mut game.session, run.setup.map.mode);
    let is_touched = board.presses.any.is_some()
        || board.presses.step.x != 0
        || game
            .interface
            .input(|input| input.pointer.delta() != bevy_egui::egui::Vec2::ZERO);
    let is_wanted = is_touched || session.is_held || theatre.export.is_running();
    theatre.idle_seconds = if is_wanted {
        0.0
    } else {
        theatre.idle_seconds + game.time.delta_secs()
    };
    caption(board, session, theatre.idle_seconds < IDLE_SECONDS);
    board.lower(((theatre.idle_seconds - IDLE_SECONDS) * 160.0).clamp(0.0, 45.0));
    board.shade(area(-4000.0, 296.0, 9000.0, 4000.0), 0.88);
    let toggles = timeline(board, session);
    let speed = if session.speed < 1.0 {
        format!("1/{}X", 1.0 / session.speed)
    } else {
        format!("{}X", session.speed)
    };
    let (amount, unit) = if game.player.settings.mph {
        (KMH / 1.609, "MPH")
    } else {
        (KMH, "KM/H")
    };
    // The finish falls within the last tick, so that tick ends after it.
    let whole_ms = run.solo().finish_ms.unwrap_or(run.ticks() * 10);
    let now = Measure::Time.show(whole_ms.min(session.tick() * 10));
    let whole = Measure::Time.show(whole_ms);
    let status = format!(
        "{now} / {whole}   {speed}   {:.0} {unit}{}",
        session.show.race.car(0).motion().velocity.length() * amount,
        if run.is_helped { "   PRACTICE" } else { "" }
    );
    board.write(pos2(16.0, 303.0), Align::Min, 1.0, WHITE, &status);
    inputs(board, session.show.race.car(0).input());
    let shot = if theatre.shot == Shot::Bonnet && mode == crate::content::map::Mode::Rally {
        "CLOSE".into()
    } else {
        format!("{:?}", theatre.shot)
    };
    let labels = [
        (if session.is_held { "PLAY" } else { "PAUSE" }, 50.0),
        ("< STEP", 54.0),
        ("STEP >", 54.0),
        ("SLOWER", 54.0),
        ("FASTER", 54.0),
        (&shot, 78.0),
        ("PNG", 38.0),
        ("GIF", 38.0),
        ("RACE THIS", 78.0),
        ("BACK", 50.0),
    ];
    let (mut left, mut pressed) = (16.0, None);
    for (number, (label, width)) in labels.into_iter().enumerate() {
        pressed = pressed.or(board
            .button(area(left, 336.0, width + 3.0, 18.0), 1.0, label)
            .then_some(number));
        left += width + 6.3;
    }
    match pressed
        .or(toggles.then_some(0))
        .or(board.presses.camera.then_some(5))
        .or(board.presses.back.then_some(9))
    {
        Some(0) => {
            if session.tick() == run.ticks() {
                session.seek(0);
            }
            session.is_held ^= true;
        }
        Some(way @ (1 | 2)) => {
            let tick = session.tick().saturating_add_signed(2 * way as i32 - 3);
            session.seek(tick);
            session.is_held = true;
        }
        Some(way @ (3 | 4)) => {
            session.speed =
                (session.speed * if way == 3 { 0.5 } else { 2.0 }).clamp(SPEEDS[0], SPEEDS[1])
        }
        Some(5) => theatre.shot = theatre.shot.next(mode),
        Some(kind @ (6 | 7)) => theatre.export(game, kind == 7),
        Some(8) => {
            let (map, ghosts) = (
                session.loaded.map.clone(),
                vec![Ghost {
                    label: "REPLAY".into(),
                    run: run.clone(),
                }],
            );
            game.visit(
                map,
                Purpose::Race {
                    seed: run.setup.seed,
                    rivals: run.setup.rivals,
                    ghosts,
                },
            );
        }
        Some(_) => game.leave(),
        None => {}
    }
    let note = match theatre.shot {
        _ if theatre.export.is_running() => "SAVING...",
        Shot::Free if board.presses.is_on_pad => "RIGHT STICK: MOVE   TRIGGERS: ZOOM",
        Shot::Free => "RIGHT MOUSE BUTTON OR IJKL: MOVE   WHEEL OR U, O: ZOOM",
        _ => "",
    };
    board.plate(pos2(SIZE.x / 2.0, 276.0), Align::Center, WHITE, note);
}

/// How the race stands.
fn caption(board: &Board, session: &Session, has_hints: bool) {
    let (course, progress) = (session.course(), session.show.race.car(0).progress());
    let facts = [
        Some(board.clipped(&course.card.title, 1.0, 160.0)),
        progress
            .place
            .filter(|_| session.show.race.setup.rivals != Rivals::None)
            .map(|place| format!("PLACE {place}")),
        (course.laps > 1)
            .then(|| format!("LAP {}/{}", course.laps.min(progress.laps + 1), course.laps)),
        progress
            .score
            .map(|score| course.card.measure.show(score).to_string()),
    ];
    board.plate(
        pos2(16.0, 12.0),
        Align::Min,
        WHITE,
        &facts.into_iter().flatten().collect::<Vec<_>>().join("   "),
    );
    let hints = if board.presses.is_on_pad {
        "A: PAUSE   SELECT: CAMERA"
    } else {
        "SPACE: PAUSE   C: CAMERA"
    };
    board.plate(
        pos2(624.0, 12.0),
        Align::Max,
        MIST,
        if has_hints { hints } else { "" },
    );
}

/// Left and right seek along it. Returns whether it was pressed by a key.
fn timeline(board: &mut Board, session: &mut Session) -> bool {
    let (rect, ticks) = (
        area(16.0, 315.0, 608.0, 16.0),
        session.inputs().len().max(1) as f32,
    );
    let (is_chosen, is_pressed) = board.item(rect);
    let step = if is_chosen {
        std::mem::take(&mut board.presses.step.x)
    } else {
        0
    };
    match board.held_in(rect) {
        Some(at) => session.seek(((at.x - rect.left()) / rect.width() * ticks) as u32),
        None if step != 0 => session.seek(
            session
                .tick()
                .saturating_add_signed(step * SEEK_TICKS.max(ticks as i32 / 60)),
        ),
        None => {}
    }
    let (bar, place) = (rect.shrink2([0.0, 5.0].into()), |tick: f32| {
        rect.left() + rect.width() * tick / ticks
    });
    let (now, ink) = (
        place(session.tick() as f32),
        if is_chosen { AMBER } else { MIST },
    );
    board.fill(bar, SLATE);
    board.fill(bar.with_max_x(now), ink);
    for &time_ms in session
        .watching
        .iter()
        .flat_map(|run| run.solo().splits_ms.iter().take(200))
    {
        board.fill(
            area(
                place(time_ms as f32 / 10.0).min(rect.right()) - 0.5,
                bar.top(),
                1.0,
                bar.height(),
            ),
            CYAN,
        );
    }
    board.fill(area(now - 2.0, rect.top(), 4.0, rect.height()), ink);
    is_pressed && board.presses.accept
}

fn inputs(board: &Board, input: Input) {
    let steering = area(340.0, 302.0, 70.0, 9.0);
    let [from, to] = [0.0, input.steer() as f32].map(|steer| steering.center().x + 35.0 * steer);
    board.fill(steering, SLATE);
    board.fill(
        Rect::from_x_y_ranges(from.min(to) - 0.5..=from.max(to) + 0.5, steering.y_range()),
        CYAN,
    );
    let pedals = [
        ("GAS", input.throttle(), GREEN),
        ("BRAKE", input.brake(), RED),
        ("DRIFT", input.handbrake.into(), AMBER),
        ("BOOST", input.boost.into(), CYAN),
    ];
    for (number, (name, share, colour)) in pedals.into_iter().enumerate() {
        let rect = area(416.0 + 53.0 * number as f32, 301.0, 49.0, 11.0);
        board.fill(rect, SLATE);
        board.fill(
            rect.with_max_x(rect.left() + rect.width() * share as f32),
            colour,
        );
        board.label(
            rect,
            Align::Center,
            if share > 0.5 { INK } else { MIST },
            name,
        );
    }
}
