//! The track list: a card for each map, over the chosen map's author's run.

use bevy::math::IVec2;
use bevy_egui::egui::{Align, Rect, pos2, vec2};

use super::{Game, board::*, gallery::Entry};
use crate::{game::Screen, render::medal_colour, sim::Rivals};

const COLUMNS: usize = 3;
const PAGE: usize = 12;

pub fn show(board: &mut Board, game: &mut Game) {
    let count = game.list().len();
    let (before, has_rivals) = (board.chosen, game.list().iter().any(|entry| entry.card.has_rivals));
    let last = count + usize::from(has_rivals);
    board.chosen = step(board.chosen.min(last), board.presses.step, count, last);
    let event = usize::from(game.session.rivals == Rivals::None);
    board.shade(area(-4000.0, -4000.0, 4392.0, 9000.0), 0.94);
    board.write(pos2(16.0, 12.0), Align::Min, 4.0, AMBER, game.session.course().card.id.mode.name());
    let shown = if board.chosen < count { board.chosen } else { game.place_in_list().unwrap_or(0) };
    let (page, pages) = (shown / PAGE, count.div_ceil(PAGE));
    for place in page * PAGE..count.min((page + 1) * PAGE) {
        let (column, row) = (place % COLUMNS, place % PAGE / COLUMNS);
        let rect = area(16.0 + 122.0 * column as f32, 50.0 + 68.0 * row as f32, 116.0, 62.0);
        if board.item(place, rect) {
            game.visit(place, Screen::Race);
            return;
        }
        card(board, rect, &game.list()[place], event, board.chosen == place);
    }
    if pages > 1
        && board.button(usize::MAX, area(300.0, 20.0, 76.0, 18.0), 1.0, &format!("PAGE {}/{pages} >", page + 1))
    {
        board.chosen = (page + 1) % pages * PAGE;
    } else if board.chosen == usize::MAX {
        board.chosen = shown;
    }
    if board.button(count, area(16.0, 326.0, 116.0, 20.0), 1.0, "BACK") || board.presses.back {
        return game.go_to_title();
    }
    if has_rivals && board.button(last, area(138.0, 326.0, 140.0, 20.0), 1.0, ["RACE", "TIME TRIAL"][event]) {
        game.session.rivals = [Rivals::None, Rivals::Medium][event];
    }
    board.write(pos2(376.0, 333.0), Align::Max, 1.0, MIST, "ENTER: RACE");
    if let Some(entry) = game.list().get(shown) {
        details(board, entry, event);
    }
    if board.chosen != before && board.chosen < count {
        game.visit(board.chosen, Screen::Tracks);
    }
}

/// Moves through the cards, and from their last row to the buttons below, which are numbered `count` to `last`.
fn step(chosen: usize, step: IVec2, count: usize, last: usize) -> usize {
    match step.y {
        1 if chosen < count => (chosen + COLUMNS).min(count),
        1 => 0,
        -1 if chosen >= count => count.saturating_sub(1),
        -1 => chosen.checked_sub(COLUMNS).unwrap_or(count),
        _ => chosen.saturating_add_signed(step.x as isize).min(last),
    }
}

fn card(board: &Board, rect: Rect, entry: &Entry, event: usize, is_chosen: bool) {
    let (back, front) = if is_chosen { (AMBER, INK) } else { (SLATE, WHITE) };
    board.fill(rect.expand(if is_chosen { 2.0 } else { 0.0 }), back);
    if let Some(picture) = &entry.picture {
        board.picture(rect.with_max_y(rect.max.y - 16.0), picture);
    }
    board.write(
        rect.left_bottom() + vec2(4.0, -11.0),
        Align::Min,
        1.0,
        front,
        &board.clipped(&entry.card.title, 1.0, rect.width() - 8.0),
    );
    let Some(best) = entry.best[event] else { return };
    board.shade(Rect::from_min_size(rect.min, vec2(56.0, 12.0)), 0.85);
    board.write(rect.min + vec2(3.0, 2.0), Align::Min, 1.0, WHITE, &entry.card.measure.show(best).to_string());
    if let Some(medal) = entry.card.medal_for(best) {
        let centre = rect.right_top() + vec2(-10.0, 10.0);
        board.disc(centre, 7.0, colour(medal_colour(medal)));
        board.write(centre - vec2(0.0, 3.5), Align::Center, 1.0, INK, &medal.name()[..1]);
    }
}

fn details(board: &Board, entry: &Entry, event: usize) {
    let (left, right) = (412.0, 620.0);
    board.shade(area(left - 8.0, 12.0, right - left + 16.0, 104.0), 0.94);
    board.write(pos2(left, 20.0), Align::Min, 2.0, WHITE, &board.clipped(&entry.card.title, 2.0, right - left));
    for (line, text) in board.folded(&entry.card.about, 1.0, right - left + 4.0).iter().take(2).enumerate() {
        board.write(pos2(left, 41.0 + 10.0 * line as f32), Align::Min, 1.0, MIST, text);
    }
    let medals = entry.card.medals.iter().flat_map(|medals| medals.targets());
    let rows = medals.map(|(medal, mark)| (medal.name(), colour(medal_colour(medal)), mark));
    for (row, (label, colour, mark)) in rows.chain(entry.best[event].map(|mark| ("YOUR BEST", CYAN, mark))).enumerate()
    {
        let y = 68.0 + 11.0 * row as f32;
        board.write(pos2(left, y), Align::Min, 1.0, colour, label);
        board.write(pos2(right, y), Align::Max, 1.0, colour, &entry.card.measure.show(mark).to_string());
    }
}
