//! Rebinding: two keys and two of a pad's controls for each action.

use bevy::prelude::KeyCode;
use bevy_egui::egui::{Align, pos2};

use super::{Cursor, board::*, widgets::inks};
use crate::game::{
    Game, Screen,
    bindings::{ACTIONS, Bindings, Control},
};

const LISTEN_SECONDS: f32 = 5.0;

pub fn show(board: &mut Board, game: &mut Game, cursor: &mut Cursor) {
    let listening = listen(board, game, cursor);
    board.panel(520.0, "KEYS AND PAD");
    board.write(pos2(279.0, 42.0), Align::Center, 1.0, AMBER, "KEYS");
    board.write(pos2(471.0, 42.0), Align::Center, 1.0, AMBER, "PAD");
    let mut conflict = None;
    for (row, (action, name, _)) in ACTIONS.into_iter().enumerate() {
        let y = 54.0 + 22.0 * row as f32;
        board.label(area(75.0, y, 110.0, 19.0), Align::Min, WHITE, name);
        for (slot, control) in game.player.bindings.slots(action).into_iter().enumerate() {
            let rect = area(185.0 + 96.0 * slot as f32, y, 92.0, 19.0);
            let ((is_chosen, is_pressed), label) =
                (board.item(rect), control.map_or("-".into(), Control::label));
            let other = control.and_then(|control| game.player.bindings.conflict(action, control));
            let (back, front) = if other.is_some() && !is_chosen {
                (RED, INK)
            } else {
                inks(is_chosen)
            };
            let is_waiting = cursor
                .listening
                .is_some_and(|(own, place, _)| (own, place) == (action, slot));
            board.fill(rect, if is_waiting { CYAN } else { back });
            board.label(
                rect,
                Align::Center,
                front,
                &if is_waiting {
                    "PRESS...".into()
                } else {
                    format!("{}{label}", if other.is_some() { "! " } else { "" })
                },
            );
            conflict =
                conflict.or(other.map(|other| format!("! {label} DOES BOTH {name} AND {other}")));
            if is_pressed {
                cursor.listening = Some((action, slot, LISTEN_SECONDS));
            } else if is_chosen && board.presses.other {
                game.change_settings(|settings| Bindings::bind(settings, action, slot, None));
            }
        }
    }
    let (ink, note) = match (listening, conflict) {
        (Some(note), _) => (CYAN, note),
        (None, Some(conflict)) => (RED, conflict),
        (None, None) => (
            MIST,
            "THE MENUS KEEP THEIR OWN KEYS, AND ESC OR START ALWAYS PAUSES.".into(),
        ),
    };
    board.write(pos2(SIZE.x / 2.0, 304.0), Align::Center, 1.0, ink, &note);
    if board.back(185.0) {
        *game.screen = Screen::Settings;
    }
    if board.sure(
        area(435.0, 322.0, 130.0, 18.0),
        &mut cursor.page,
        ["RESET THEM ALL", "SURE? PRESS AGAIN"],
    ) {
        game.change_settings(|settings| settings.controls.clear());
    }
    board.hints(SIZE.x / 2.0, Align::Center, "CHANGE", "CLEAR");
}

/// While a binding waits, every press goes to it. Returns what to tell the player.
fn listen(board: &mut Board, game: &mut Game, cursor: &mut Cursor) -> Option<String> {
    let (action, slot, seconds) = cursor.listening.take()?;
    let (pressed, is_pad, seconds) = (
        board.presses.take().any,
        slot >= 2,
        seconds - game.time.delta_secs(),
    );
    board.is_live = false;
    match pressed {
        Some(Control::Key(KeyCode::Escape)) => {}
        Some(control) if control.is_pad() == is_pad => {
            game.change_settings(|settings| Bindings::bind(settings, action, slot, Some(control)))
        }
        _ => cursor.listening = (seconds > 0.0).then_some((action, slot, seconds)),
    }
    Some(format!(
        "{}, OR WAIT {} S",
        if is_pad {
            "PRESS A BUTTON OR PUSH A STICK"
        } else {
            "PRESS A KEY"
        },
        seconds.ceil()
    ))
}
