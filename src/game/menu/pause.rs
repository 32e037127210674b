//! The pause menu, and the reminder of the controls at the start of a race.

use bevy::prelude::*;
use bevy_egui::egui::{Align, pos2};

use super::{Game, board::*};
use crate::{content::map::Mode, game::Screen};

/// What each control does, its keys, and its pad buttons.
const CONTROLS: [[&str; 3]; 8] = [
    ["DRIVE", "ARROWS, WASD", "STICK, TRIGGERS"],
    ["DRIFT", "SPACE + STEER", "X + STEER"],
    ["BOOST", "SHIFT", "LB"],
    ["LAST GATE", "ENTER", "B"],
    ["..AT REST", "ENTER TWICE", "B TWICE"],
    ["RESTART", "R", "Y"],
    ["CAMERA", "C", "SELECT"],
    ["INSPECTOR", "F1", ""],
];
const HINT_TICKS: u32 = 200;

pub fn show(board: &mut Board, game: &mut Game) {
    board.panel("PAUSED");
    match board.column(60.0, &["RESUME", "RESTART", "SETTINGS", "TRACKS", "QUIT"]).or(board.presses.back.then_some(0)) {
        Some(0) => *game.screen = Screen::Race,
        Some(1) => game.restart(),
        Some(2) => *game.screen = Screen::Settings { from_race: true },
        Some(3) => game.leave_race(),
        Some(_) => drop(game.exit.write(AppExit::Success)),
        None => {}
    }
    for (row, texts) in [["", "KEYS", "PAD"]].iter().chain(&CONTROLS).enumerate() {
        for (text, (x, colour)) in texts.iter().zip([(176.0, CYAN), (256.0, WHITE), (364.0, WHITE)]) {
            board.write(
                pos2(x, 214.0 + 14.0 * row as f32),
                Align::Min,
                1.0,
                if row == 0 { AMBER } else { colour },
                text,
            );
        }
    }
}

/// Shown until the player has a run of their own to race against.
pub fn hint(board: &Board, game: &Game) {
    let show = &game.session.show;
    if show.race.tick() < HINT_TICKS && show.ghosts.is_empty() && game.session.watching.is_none() {
        let particular = match game.session.course().card.id.mode {
            Mode::Stunt => "ENTER: LAST GATE",
            Mode::Highway => "SHIFT: BOOST",
            Mode::City if game.session.course().card.has_rivals => "ENTER: TO THE TRACK",
            Mode::Rally => "ENTER: TO THE TRACK",
            Mode::City => "STOP IN A RING",
        };
        board.shade(area(12.0, 196.0, 138.0, 52.0), 0.8);
        for (row, text) in ["ARROWS: DRIVE", "SPACE: DRIFT", particular, "R: RESTART"].into_iter().enumerate() {
            board.write(pos2(18.0, 202.0 + 11.0 * row as f32), Align::Min, 1.0, WHITE, text);
        }
    }
}
