//! A map's card, with its picture, medal and best time, and the details of the chosen one.

use bevy_egui::egui::{Align, Rect, pos2, vec2};

use super::{
    Cursor,
    board::*,
    widgets::{cycle, inks},
};
use crate::{
    content::map::MapId,
    game::{Game, Screen, loading::Purpose, shelf::LEVELS},
    render::medal_colour,
    sim::Rivals,
};

pub fn level_name(rivals: Rivals) -> String {
    if rivals == Rivals::None {
        "TIME TRIAL".into()
    } else {
        format!("{rivals:?}")
    }
}

pub fn picture(board: &Board, game: &mut Game, rect: Rect, id: &MapId) {
    game.shelf.wanted.push(id.clone());
    match game
        .shelf
        .portraits
        .get(id)
        .and_then(|portrait| portrait.picture.as_ref())
    {
        Some(picture) => board.picture(rect, picture),
        None => board.shade(rect, 0.6),
    }
}

/// Pressing it races the map, and the second action shows its author's run. Returns whether it is chosen.
pub fn card(
    board: &mut Board,
    game: &mut Game,
    cursor: &mut Cursor,
    rect: Rect,
    id: &MapId,
    is_open: bool,
) -> bool {
    let Some(card) = game.shelf.card(id).cloned() else {
        return false;
    };
    let ((is_chosen, is_pressed), rivals) = (board.item(rect), game.player.settings.rivals);
    let ((back, front), top) = (inks(is_chosen), rect.with_max_y(rect.max.y - 14.0));
    board.fill(rect.expand(if is_chosen { 2.0 } else { 0.0 }), back);
    picture(board, game, top, id);
    board.label(rect.with_min_y(top.max.y), Align::Min, front, &card.title);
    let best = game.shelf.best(&card, rivals);
    if let Some(best) = best {
        let plate = Rect::from_min_size(rect.min, vec2(64.0, 12.0));
        board.shade(plate, 0.85);
        board.label(
            plate,
            Align::Min,
            WHITE,
            &card.measure.show(best).to_string(),
        );
    }
    if *game.screen == Screen::Cups {
        board.plate(
            top.left_bottom() - vec2(0.0, 17.0),
            Align::Min,
            CYAN,
            id.mode.name(),
        );
    }
    if let Some(medal) = game
        .player
        .career
        .medal(id)
        .max(best.and_then(|best| card.medal_for(best)))
    {
        board.medal(rect.right_top() + vec2(-10.0, 10.0), 7.0, Some(medal));
    }
    if !is_open {
        board.shade(top, 0.7);
        board.label(top, Align::Center, WHITE, "LOCKED");
    } else if is_pressed {
        game.race(id, rivals);
    } else if is_chosen && board.presses.other {
        game.visit(id, Purpose::Watch(None));
    }
    if is_chosen {
        cursor.preview(game, id);
    }
    is_chosen
}

/// Of the map that is playing behind the menu.
pub fn details(board: &Board, game: &Game, cursor: &Cursor) {
    let Some(card) = cursor.backdrop.as_ref().and_then(|id| game.shelf.card(id)) else {
        return;
    };
    let (left, right) = (412.0, 620.0);
    board.shade(area(left - 8.0, 12.0, right - left + 16.0, 114.0), 0.97);
    board.write(
        pos2(left, 20.0),
        Align::Min,
        1.5,
        WHITE,
        &board.clipped(&card.title, 1.5, right - left),
    );
    for (line, text) in board
        .folded(
            if card.about.is_empty() {
                "A home-made map."
            } else {
                &card.about
            },
            1.0,
            right - left,
        )
        .iter()
        .take(3)
        .enumerate()
    {
        board.write(
            pos2(left, 38.0 + 10.0 * line as f32),
            Align::Min,
            1.0,
            MIST,
            text,
        );
    }
    let medals = card
        .medals
        .iter()
        .flat_map(|medals| medals.targets())
        .map(|(medal, mark)| (medal.name(), colour(medal_colour(medal)), mark));
    let best = game
        .shelf
        .best(card, game.player.settings.rivals)
        .map(|mark| ("YOUR BEST", CYAN, mark));
    for (row, (label, colour, mark)) in medals.chain(best).enumerate() {
        let y = 76.0 + 11.0 * row as f32;
        board.write(pos2(left, y), Align::Min, 1.0, colour, label);
        board.write(
            pos2(right, y),
            Align::Max,
            1.0,
            colour,
            &card.measure.show(mark).to_string(),
        );
    }
}

pub fn choose_rivals(board: &mut Board, game: &mut Game, rect: Rect) {
    let now = game.player.settings.rivals;
    let step = board.choice(rect, "RIVALS", &level_name(now));
    if step != 0 {
        game.change_settings(|settings| settings.rivals = cycle(&LEVELS, now, step));
    }
}
