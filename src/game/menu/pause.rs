//! The pause menu, with a reminder of the controls.

use bevy_egui::egui::{Align, pos2};

use super::board::*;
use crate::game::{Game, Screen, bindings::ACTIONS};

/// Returns whether to quit.
pub fn show(board: &mut Board, game: &mut Game) -> bool {
    board.panel(320.0, &game.session.course().card.title);
    let labels = ["RESUME", "RESTART", "SETTINGS", "LEAVE THE RACE", "QUIT"];
    let pressed = board.buttons(area(195.0, 46.0, 250.0, 24.0), [0.0, 28.0], 1.5, &labels);
    match pressed.or((board.presses.back
        || board.presses.pause && board.presses.step.length_squared() == 0)
        .then_some(0))
    {
        Some(0) => *game.screen = Screen::Race,
        Some(1) => game.restart(),
        Some(2) => *game.screen = Screen::Settings,
        Some(3) => game.leave(),
        _ => {}
    }
    let bindings = &game.player.bindings;
    let rows = ACTIONS.map(|(action, name, _)| {
        [
            name.into(),
            bindings.label(action, false),
            bindings.label(action, true),
        ]
    });
    for (row, texts) in [["", "KEYS", "PAD"].map(String::from)]
        .iter()
        .chain(&rows)
        .enumerate()
    {
        for (text, (x, colour)) in texts
            .iter()
            .zip([(195.0, CYAN), (290.0, WHITE), (384.0, WHITE)])
        {
            board.write(
                pos2(x, 196.0 + 13.0 * row as f32),
                Align::Min,
                1.0,
                if row == 0 { AMBER } else { colour },
                text,
            );
        }
    }
    pressed == Some(4)
}
