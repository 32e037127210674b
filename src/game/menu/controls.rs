//! Rebinding: two keys and two of a pad's controls for each action.

use bevy::prelude::KeyCode;
use bevy_egui::egui::{Align, Rect, pos2};

use super::{Cursor, board::*, widgets::inks};
use crate::game::{
    Game, Screen,
    bindings::{ACTIONS, Bindings, Control, is_pad_slot},
};

/// How long a slot waits for its new control.
const LISTEN_SECONDS: f32 = 5.0;
const USUAL_NOTE: &str = "THE MENUS KEEP THEIR OWN KEYS, AND ESC OR START ALWAYS PAUSES.";

pub fn show(board: &mut Board, game: &mut Game, cursor: &mut Cursor) {
    // A change of settings resets the bindings' layout until the next frame.
    let layout = game.player.bindings.layout;
    let prompt = listen(board, game, cursor);
    let mut bindings = game.player.bindings.clone();
    bindings.layout = layout;

    board.panel(520.0, "KEYS AND PAD");
    board.write(pos2(279.0, 42.0), Align::Center, 1.0, AMBER, "KEYS");
    board.write(pos2(471.0, 42.0), Align::Center, 1.0, AMBER, "PAD");
    show_slots(board, game, cursor, &bindings);

    let (colour, note) = match (prompt, first_conflict(&bindings)) {
        (Some(prompt), _) => (CYAN, prompt),
        (None, Some(conflict)) => (RED, conflict),
        (None, None) => (MIST, USUAL_NOTE.into()),
    };
    board.write(pos2(SIZE.x / 2.0, 304.0), Align::Center, 1.0, colour, &note);

    if board.back(185.0) {
        *game.screen = Screen::Settings;
    }
    let reset_labels = ["RESET THEM ALL", "SURE? PRESS AGAIN"];
    let reset_button = area(435.0, 322.0, 130.0, 18.0);
    if board.sure(reset_button, &mut cursor.page, reset_labels) {
        game.change_settings(|settings| settings.controls.clear());
    }
    board.hints(SIZE.x / 2.0, Align::Center, "CHANGE", "CLEAR");
}

/// The table, with a row for each action.
fn show_slots(board: &mut Board, game: &mut Game, cursor: &mut Cursor, bindings: &Bindings) {
    for (row, (action, name, _)) in ACTIONS.into_iter().enumerate() {
        let y = 54.0 + 22.0 * row as f32;
        board.label(area(75.0, y, 110.0, 19.0), Align::Min, WHITE, name);

        for (slot, control) in bindings.slots(action).into_iter().enumerate() {
            let rect = area(185.0 + 96.0 * slot as f32, y, 92.0, 19.0);
            let (is_chosen, is_pressed) = board.item(rect);

            let is_listening = cursor
                .listening
                .is_some_and(|(own_action, own_slot, _)| own_action == action && own_slot == slot);
            let content = match control {
                _ if is_listening => SlotContent::Listening,
                None => SlotContent::Empty,
                Some(control) if bindings.conflict(action, control).is_some() => {
                    SlotContent::Conflict(control.label(&bindings.layout))
                }
                Some(control) => SlotContent::Bound(control.label(&bindings.layout)),
            };
            draw_slot(board, rect, content, is_chosen);

            if is_pressed {
                cursor.listening = Some((action, slot, LISTEN_SECONDS));
            } else if is_chosen && board.presses.other {
                game.change_settings(|settings| Bindings::bind(settings, action, slot, None));
            }
        }
    }
}

enum SlotContent {
    Empty,
    Listening,
    /// A control's label.
    Bound(String),
    /// The label of a control that another action has too.
    Conflict(String),
}

fn draw_slot(board: &Board, rect: Rect, content: SlotContent, is_chosen: bool) {
    let (mut background, mut foreground) = inks(is_chosen);
    let text = match content {
        SlotContent::Empty => "-".into(),
        SlotContent::Listening => {
            background = CYAN;
            "PRESS...".into()
        }
        SlotContent::Bound(label) => label,
        SlotContent::Conflict(label) => {
            if !is_chosen {
                background = RED;
                foreground = INK;
            }
            format!("! {label}")
        }
    };
    board.fill(rect, background);
    board.label(rect, Align::Center, foreground, &text);
}

/// A warning about the first control that has two jobs.
fn first_conflict(bindings: &Bindings) -> Option<String> {
    for (action, name, _) in ACTIONS {
        for control in bindings.slots(action).into_iter().flatten() {
            if let Some(other) = bindings.conflict(action, control) {
                let label = control.label(&bindings.layout);
                return Some(format!("! {label} DOES BOTH {name} AND {other}"));
            }
        }
    }
    None
}

/// While a slot waits for its control, every press goes to it. Returns what to tell the player.
fn listen(board: &mut Board, game: &mut Game, cursor: &mut Cursor) -> Option<String> {
    let (action, slot, seconds) = cursor.listening.take()?;
    let seconds_left = seconds - game.time.delta_secs();
    board.is_live = false;

    match board.presses.take().any {
        Some(Control::Key(KeyCode::Escape)) => {}
        Some(control) if control.is_pad() == is_pad_slot(slot) => {
            game.change_settings(|settings| Bindings::bind(settings, action, slot, Some(control)));
        }
        _ if seconds_left > 0.0 => cursor.listening = Some((action, slot, seconds_left)),
        _ => {}
    }

    let request = if is_pad_slot(slot) {
        "PRESS A BUTTON OR A PEDAL, OR PUSH A STICK"
    } else {
        "PRESS A KEY"
    };
    Some(format!("{request}, OR WAIT {} S", seconds_left.ceil()))
}
