//! The results of a run.

use bevy_egui::egui::{Align, pos2};

use super::{Game, board::*};
use crate::{game::Screen, render::medal_colour};

pub fn show(board: &mut Board, game: &mut Game) {
    let card = game.session.course().card.clone();
    let ending = game.session.show.ending();
    board.panel(ending.map_or(&card.title, |(title, _)| title));
    let line =
        |y: f32, size: f32, colour, text: &str| board.write(pos2(SIZE.x / 2.0, y), Align::Center, size, colour, text);
    let mark = game.session.result.as_ref().and_then(|run| run.mark());
    line(58.0, 4.0, WHITE, &mark.map_or("TIME UP".into(), |mark| card.measure.show(mark).to_string()));
    let gap = mark.zip(game.verdict.best_before).map(|(now, best)| card.measure.show_difference(now, best));
    match (game.session.taint, game.verdict.is_record, gap) {
        (Some(reason), ..) => line(98.0, 1.0, RED, reason),
        (None, true, None) => line(96.0, 2.0, GREEN, "NEW RECORD"),
        (None, true, Some(gap)) => line(96.0, 2.0, GREEN, &format!("NEW RECORD {gap}")),
        (None, false, Some(gap)) => line(96.0, 2.0, RED, &format!("{gap} ON YOUR BEST")),
        (None, false, None) => {}
    }
    for (row, text) in board.folded(ending.map_or("", |(_, words)| words), 1.0, 290.0).iter().take(2).enumerate() {
        line(118.0 + 10.0 * row as f32, 1.0, CYAN, text);
    }
    let earned = mark.filter(|_| game.session.taint.is_none()).and_then(|mark| card.medal_for(mark));
    for (row, (medal, target)) in card.medals.iter().flat_map(|medals| medals.targets()).enumerate() {
        let (y, is_won) = (152.0 + 26.0 * row as f32, earned >= Some(medal));
        let (shine, ink) =
            if is_won { (colour(medal_colour(medal)), colour(medal_colour(medal))) } else { (SLATE, MIST) };
        board.disc(pos2(206.0, y + 5.0), 10.0, shine);
        board.write(pos2(226.0, y), Align::Min, 1.5, ink, medal.name());
        board.write(pos2(385.0, y), Align::Max, 1.5, ink, &card.measure.show(target).to_string());
        let missed_by = mark
            .filter(|&mark| card.measure.shortfall(mark, target) > 0)
            .map(|mark| card.measure.show_difference(mark, target).to_string());
        board.write(
            pos2(445.0, y + 2.0),
            Align::Max,
            1.0,
            ink,
            if is_won { "WON" } else { missed_by.as_deref().unwrap_or("") },
        );
    }
    match board.column(244.0, &["RETRY", "NEXT TRACK", "TRACKS"]).or(board.presses.back.then_some(2)) {
        Some(0) => game.restart(),
        Some(1) => game.visit(game.place_in_list().map_or(0, |place| (place + 1) % game.list().len()), Screen::Race),
        Some(_) => game.leave_race(),
        None => {}
    }
}
