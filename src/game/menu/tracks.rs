//! Free play: the modes, and a card for each map of one.

use bevy_egui::egui::{Align, pos2};

use super::{Cursor, board::*, cards, widgets::inks};
use crate::{
    content::map::Mode,
    game::{Game, Screen},
};

const COLUMNS: usize = 3;
const PAGE: usize = 12;

pub fn modes(board: &mut Board, game: &mut Game, cursor: &mut Cursor) {
    board.page(4640.0, "FREE PLAY");
    let modes: Vec<_> = Mode::ALL
        .into_iter()
        .map(|mode| (mode, game.shelf.of(mode)))
        .filter(|(_, maps)| !maps.is_empty())
        .collect();
    for (number, (mode, maps)) in modes.iter().enumerate() {
        let rect = area(16.0 + 154.0 * number as f32, 52.0, 146.0, 250.0);
        let (is_chosen, is_pressed) = board.item(rect);
        let (back, front) = inks(is_chosen);
        board.fill(rect.expand(if is_chosen { 2.0 } else { 0.0 }), back);
        cards::picture(board, game, rect.with_max_y(200.0), &maps[0]);
        board.write(
            pos2(rect.left() + 8.0, 210.0),
            Align::Min,
            2.0,
            front,
            mode.name(),
        );
        let about = match mode {
            Mode::Stunt => "Time attack through loops, jumps and wall rides.",
            Mode::Highway => "Beat the clock through traffic and forking roads.",
            Mode::City => "Taxi shifts in an open city, and kart races.",
            Mode::Rally => "Eight cars on gravel, mud, snow and ice.",
        };
        for (line, text) in board.folded(about, 1.0, 132.0).iter().enumerate() {
            board.write(
                pos2(rect.left() + 8.0, 234.0 + 11.0 * line as f32),
                Align::Min,
                1.0,
                front,
                text,
            );
        }
        let won = maps
            .iter()
            .filter(|map| game.player.career.medal(map).is_some())
            .count();
        board.write(
            pos2(rect.left() + 8.0, 286.0),
            Align::Min,
            1.0,
            front,
            &format!("{} MAPS, {won} WON", maps.len()),
        );
        if is_pressed {
            (*game.screen, cursor.backdrop) = (Screen::Tracks(*mode), None);
        }
    }
    if board.back(16.0) {
        *game.screen = Screen::Title;
    }
    if !game.shelf.campaign.championship.rounds.is_empty()
        && board.button(area(478.0, 322.0, 146.0, 18.0), 1.0, "RALLY CHAMPIONSHIP")
    {
        *game.screen = Screen::Championship;
    }
    board.hints(16.0, Align::Min, "CHOOSE", "");
}

pub fn show(board: &mut Board, game: &mut Game, cursor: &mut Cursor, mode: Mode) {
    let maps = game.shelf.of(mode);
    if let Some(place) = maps
        .iter()
        .position(|map| cursor.is_new && Some(map) == cursor.backdrop.as_ref())
    {
        (cursor.page, board.chosen) = (place / PAGE, place % PAGE);
    }
    let pages = maps.len().div_ceil(PAGE).max(1);
    cursor.page %= pages;
    board.page(392.0, mode.name());
    for (place, map) in maps.iter().skip(cursor.page * PAGE).take(PAGE).enumerate() {
        let rect = area(
            16.0 + 122.0 * (place % COLUMNS) as f32,
            44.0 + 69.0 * (place / COLUMNS) as f32,
            116.0,
            63.0,
        );
        cards::card(board, game, cursor, rect, map, true);
    }
    if board.back(16.0) {
        *game.screen = Screen::Modes;
    }
    if pages > 1
        && board.button(
            area(102.0, 322.0, 88.0, 18.0),
            1.0,
            &format!("PAGE {}/{pages} >", cursor.page + 1),
        )
    {
        (cursor.page, board.chosen) = (cursor.page + 1, 0);
    }
    if maps
        .iter()
        .filter_map(|map| game.shelf.card(map))
        .any(|card| card.has_rivals)
    {
        cards::choose_rivals(board, game, area(196.0, 322.0, 180.0, 18.0));
    }
    cards::details(board, game, cursor);
    board.hints(16.0, Align::Min, "RACE", "WATCH");
}
