//! Lists in pages, and the list of tracks to edit.

use bevy_egui::egui::Align;

use super::{Cursor, board::*, widgets::inks};
use crate::{
    content::{
        Loader,
        map::{Card, MapId, Mode},
    },
    game::{
        Game, Screen,
        editor::{Desk, Editor},
    },
};

pub const PAGE: usize = 12;

/// Shows a page of rows, each with three columns. Returns the one that was pressed.
pub fn list(
    board: &mut Board,
    page: &mut usize,
    count: usize,
    mut row: impl FnMut(usize) -> [String; 3],
) -> Option<usize> {
    let (pages, mut pressed) = (count.div_ceil(PAGE).max(1), None);
    *page %= pages;
    for number in (*page * PAGE..count).take(PAGE) {
        let (rect, [name, kind, value]) = (
            area(16.0, 44.0 + 23.0 * (number % PAGE) as f32, 360.0, 20.0),
            row(number),
        );
        let (is_chosen, is_pressed) = board.item(rect);
        let (back, front) = inks(is_chosen);
        board.fill(rect, back);
        board.label(rect.with_max_x(200.0), Align::Min, front, &name);
        board.label(
            rect.with_min_x(200.0).with_max_x(316.0),
            Align::Min,
            if is_chosen { INK } else { MIST },
            &kind,
        );
        board.label(rect, Align::Max, front, &value);
        pressed = pressed.or(is_pressed.then_some(number));
    }
    if pages > 1
        && board.button(
            area(288.0, 322.0, 88.0, 18.0),
            1.0,
            &format!("PAGE {}/{pages} >", *page + 1),
        )
    {
        (*page, board.chosen) = (*page + 1, 0);
    }
    pressed
}

pub fn workshop(board: &mut Board, game: &mut Game, cursor: &mut Cursor, desk: &mut Desk) {
    board.page(392.0, "TRACK EDITOR");
    if cursor.is_new {
        cursor.shipped = MapId::all(&Loader::new(&game.player.shipped_library()));
    }
    let is_built_in = |card: &Card| card.order.is_some() && cursor.shipped.contains(&card.id);
    let mut cards: Vec<_> = game
        .shelf
        .cards
        .iter()
        .filter(|card| card.id.mode == Mode::Stunt)
        .cloned()
        .collect();
    // The player's own tracks come first.
    cards.sort_by_key(|card| (is_built_in(card), card.order));
    let row = |number: usize| match number.checked_sub(1).map(|number| &cards[number]) {
        None => ["+ NEW TRACK".into(), String::new(), String::new()],
        Some(card) => [
            card.title.clone(),
            if is_built_in(card) {
                "BUILT IN"
            } else {
                "YOURS"
            }
            .into(),
            String::new(),
        ],
    };
    let first = cursor.page * PAGE;
    let pressed = list(board, &mut cursor.page, cards.len() + 1, row);
    if let Some(card) = (first + board.chosen)
        .checked_sub(1)
        .filter(|_| board.chosen < PAGE)
        .and_then(|number| cards.get(number))
    {
        cursor.preview(game, &card.id);
    }
    if let Some(number) = pressed {
        let map = number
            .checked_sub(1)
            .map(|number| cards[number].id.to_string());
        desk.0 = game
            .notices
            .report(Editor::open(&game.player, map.as_deref()));
        *game.screen = if desk.0.is_some() {
            Screen::Editor
        } else {
            Screen::Workshop
        };
    }
    if board.back(16.0) {
        *game.screen = Screen::Title;
    }
    board.hints(16.0, Align::Min, "EDIT", "");
}
