//! The results of a run.

use bevy_egui::egui::{Align, pos2};

use super::{Game, board::*};
use crate::{
    render::medal_colour,
    scene::hud::{Gap, Time},
};

pub fn show(board: &mut Board, game: &mut Game) {
    let card = game.session.course().card.clone();
    board.panel(&card.title);
    let line =
        |y: f32, size: f32, colour, text: &str| board.write(pos2(SIZE.x / 2.0, y), Align::Center, size, colour, text);
    let time_ms = game.session.result.as_ref().and_then(|run| run.finish_ms);
    line(62.0, 4.0, WHITE, &time_ms.map_or("TIME UP".into(), |time_ms| Time(time_ms).to_string()));
    let gap = time_ms.zip(game.verdict.best_before_ms).map(|(now, best)| Gap(i64::from(now) - i64::from(best)));
    match (game.session.taint, game.verdict.is_record, gap) {
        (Some(reason), ..) => line(104.0, 1.0, RED, reason),
        (None, true, None) => line(102.0, 2.0, GREEN, "NEW RECORD"),
        (None, true, Some(gap)) => line(102.0, 2.0, GREEN, &format!("NEW RECORD {gap}")),
        (None, false, Some(gap)) => line(102.0, 2.0, RED, &format!("{gap} ON YOUR BEST")),
        (None, false, None) => {}
    }
    let earned = time_ms.filter(|_| game.session.taint.is_none()).and_then(|time_ms| card.medals?.earned(time_ms));
    for (row, (medal, target_ms)) in card.medals.iter().flat_map(|medals| medals.targets()).enumerate() {
        let (y, is_won) = (140.0 + 26.0 * row as f32, earned >= Some(medal));
        let (shine, ink) =
            if is_won { (colour(medal_colour(medal)), colour(medal_colour(medal))) } else { (SLATE, MIST) };
        board.disc(pos2(206.0, y + 5.0), 10.0, shine);
        board.write(pos2(226.0, y), Align::Min, 1.5, ink, medal.name());
        board.write(pos2(385.0, y), Align::Max, 1.5, ink, &Time(target_ms).to_string());
        let missed_by = time_ms
            .filter(|&time_ms| time_ms > target_ms)
            .map(|time_ms| Gap(i64::from(time_ms - target_ms)).to_string());
        board.write(
            pos2(445.0, y + 2.0),
            Align::Max,
            1.0,
            ink,
            if is_won { "WON" } else { missed_by.as_deref().unwrap_or("") },
        );
    }
    match board.column(236.0, &["RETRY", "NEXT TRACK", "TRACKS"]).or(board.presses.back.then_some(2)) {
        Some(0) => game.restart(),
        Some(1) => game.visit(game.place_in_list().map_or(0, |place| (place + 1) % game.gallery.entries.len()), true),
        Some(_) => game.leave_race(),
        None => {}
    }
}
