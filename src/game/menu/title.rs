//! The title, over an endless road that follows the mouse.

use bevy::prelude::*;
use bevy_egui::egui::{Align, pos2, vec2};

use super::{Game, board::*};
use crate::{
    content::map::Mode,
    game::{Screen, racing::Visit},
};

pub fn show(board: &mut Board, game: &mut Game) {
    let logo = pos2(SIZE.x / 2.0, 30.0);
    for shift in [[-2.0, -2.0], [2.0, -2.0], [-2.0, 6.0], [2.0, 6.0]] {
        board.write(logo + vec2(shift[0], shift[1]), Align::Center, 8.0, INK, "OVERDRAW");
    }
    board.write(logo, Align::Center, 8.0, AMBER, "OVERDRAW");
    let firsts: Vec<_> =
        Mode::ALL.iter().filter_map(|&mode| Some(game.gallery.of(mode).first()?.card.id.clone())).collect();
    let labels: Vec<&str> = firsts.iter().map(|map| map.mode.name()).chain(["SETTINGS", "QUIT"]).collect();
    let step = board.presses.step.x + board.presses.step.y;
    board.chosen = (board.chosen as i32 + step).rem_euclid(labels.len() as i32) as usize;
    let width = (SIZE.x - 24.0) / labels.len() as f32;
    let place = |number: usize| area(15.0 + width * number as f32, 326.0, width - 6.0, 24.0);
    match (0..labels.len()).filter(|&number| board.button(number, place(number), 1.5, labels[number])).last() {
        Some(number) if number < firsts.len() => {
            game.visits.write(Visit { map: firsts[number].clone(), screen: Screen::Tracks });
        }
        Some(number) if number == firsts.len() => *game.screen = Screen::Settings { from_race: false },
        Some(_) => drop(game.exit.write(AppExit::Success)),
        None => {}
    }
}
