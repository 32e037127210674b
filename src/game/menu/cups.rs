//! The campaign: its cups down the left, and the maps of one beside them.

use bevy_egui::egui::{Align, pos2};

use super::{Cursor, board::*, cards, widgets::inks};
use crate::{
    content::map::MapId,
    game::{Game, Screen},
};

/// The cup and the place in it of the next map, from the one after `last`, that is open and not yet won; else the next.
pub fn next(game: &Game, last: Option<&MapId>) -> Option<(usize, usize)> {
    let (career, cups) = (&game.player.career, &game.shelf.campaign.cups);
    let open = cups
        .iter()
        .enumerate()
        .filter(|(_, cup)| cup.points <= career.points());
    let mut places: Vec<_> = open
        .flat_map(|(number, cup)| {
            cup.maps
                .iter()
                .enumerate()
                .map(move |(place, map)| ((number, place), map))
        })
        .collect();
    let after = places
        .iter()
        .position(|(_, map)| Some(*map) == last)
        .map_or(0, |place| place + 1);
    places.rotate_left(after);
    places
        .iter()
        .find(|(_, map)| career.medal(map).is_none() && Some(*map) != last)
        .or(places.first())
        .map(|(place, _)| *place)
}

pub fn show(board: &mut Board, game: &mut Game, cursor: &mut Cursor) {
    let (cups, points) = (
        game.shelf.campaign.cups.clone(),
        game.player.career.points(),
    );
    if let Some((cup, place)) = next(game, None).filter(|_| cursor.is_new) {
        (cursor.page, board.chosen) = (cup, cups.len() + place);
    }
    board.page(392.0, "CAMPAIGN");
    board.write(
        pos2(376.0, 14.0),
        Align::Max,
        1.0,
        CYAN,
        &format!("{points} MEDAL POINTS"),
    );
    board.write(
        pos2(376.0, 26.0),
        Align::Max,
        1.0,
        MIST,
        "BRONZE 1, SILVER 2, GOLD 3",
    );
    let height = (272.0 / cups.len().max(1) as f32).min(39.0);
    // From a card, left leads to its own cup.
    if board.presses.step.x < 0
        && board.chosen.checked_sub(cups.len()).is_some_and(|card| {
            card % 2 == 0
                && cups
                    .get(cursor.page)
                    .is_some_and(|cup| card < cup.maps.len())
        })
    {
        (board.chosen, board.presses.step.x) = (cursor.page, 0);
    }
    for (number, cup) in cups.iter().enumerate() {
        let rect = area(16.0, 44.0 + height * number as f32, 112.0, height - 3.0);
        let (is_chosen, is_pressed) = board.item(rect);
        cursor.page = if is_chosen { number } else { cursor.page };
        let (back, front) = inks(is_chosen);
        board.fill(rect, back);
        board.fill(
            area(
                129.0,
                rect.top(),
                if cursor.page == number { 3.0 } else { 0.0 },
                rect.height(),
            ),
            AMBER,
        );
        board.label(
            rect.with_max_y(rect.top() + rect.height().min(18.0)),
            Align::Min,
            front,
            &cup.title,
        );
        let lower = rect.with_min_y(rect.top() + 15.0);
        if height > 30.0 && cup.points > points {
            board.label(
                lower,
                Align::Min,
                if is_chosen { INK } else { MIST },
                &format!("NEEDS {} POINTS", cup.points),
            );
        } else if height > 30.0 {
            for (place, map) in cup.maps.iter().enumerate() {
                board.medal(
                    pos2(28.0 + 17.0 * place as f32, lower.center().y),
                    7.0,
                    game.player.career.medal(map),
                );
            }
        }
        board.chosen = if is_pressed { cups.len() } else { board.chosen };
        board.presses.accept &= !is_pressed;
    }
    for (place, map) in cups
        .get(cursor.page)
        .iter()
        .flat_map(|cup| cup.maps.iter().enumerate())
    {
        let rect = area(
            140.0 + 121.0 * (place % 2) as f32,
            44.0 + 91.0 * (place / 2) as f32,
            115.0,
            85.0,
        );
        cards::card(
            board,
            game,
            cursor,
            rect,
            map,
            cups[cursor.page].points <= points,
        );
    }
    if board.back(16.0) {
        *game.screen = Screen::Title;
    }
    cards::choose_rivals(board, game, area(196.0, 322.0, 180.0, 18.0));
    cards::details(board, game, cursor);
    board.hints(16.0, Align::Min, "RACE", "WATCH");
}
