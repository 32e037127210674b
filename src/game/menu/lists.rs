//! The screens that are lists: replays to watch, and tracks to edit.

use std::path::Path;

use bevy_egui::egui::{Align, pos2};

use super::{Cursor, board::*, widgets::inks};
use crate::{
    content::{Source, map::Mode},
    game::{
        Game, Screen,
        editor::{Desk, Editor},
        loading::open_file,
    },
    sim::replay::Replay,
    store::runs::newest_in,
};

const PAGE: usize = 12;

/// Shows a page of rows, each with three columns. Returns the one that was pressed.
fn list(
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
            rect.with_min_x(200.0).with_max_x(305.0),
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

pub fn replays(board: &mut Board, game: &mut Game, cursor: &mut Cursor) {
    if cursor.is_new {
        let files = game
            .player
            .folder()
            .map(newest_in)
            .unwrap_or_default()
            .into_iter();
        let is_run = |path: &Path| {
            !path.components().any(|part| {
                ["maps", "reports"]
                    .iter()
                    .any(|folder| part.as_os_str() == *folder)
            })
        };
        let within = |path: &std::path::PathBuf| {
            game.player
                .folder()
                .is_ok_and(|folder| path.strip_prefix(folder).is_ok_and(is_run))
        };
        cursor.replays = files.filter(within).map(|path| (path, None)).collect();
    }
    board.page(392.0, "REPLAYS");
    let Cursor { page, replays, .. } = cursor;
    if replays.is_empty() {
        board.write(
            pos2(16.0, 52.0),
            Align::Min,
            1.0,
            WHITE,
            "YOUR RECORDS AND YOUR LAST RUNS WILL BE HERE.",
        );
        board.write(
            pos2(16.0, 66.0),
            Align::Min,
            1.0,
            MIST,
            "A REPLAY THAT IS DROPPED ON THE WINDOW PLAYS TOO.",
        );
    }
    let pressed = list(board, page, replays.len(), |number| {
        let (path, row) = &mut replays[number];
        row.get_or_insert_with(|| describe(game, path)).clone()
    });
    if let Some(number) = pressed {
        let opened = open_file(game, &replays[number].0);
        game.notices.report(opened);
    }
    if board.back(16.0) {
        *game.screen = Screen::Title;
    }
    board.hints(16.0, Align::Min, "WATCH", "");
}

fn describe(game: &Game, path: &Path) -> [String; 3] {
    let Ok(run) = Source::read(path).and_then(|source| Replay::read(&source)) else {
        return [
            path.file_stem()
                .unwrap_or_default()
                .to_string_lossy()
                .into(),
            "UNREADABLE".into(),
            String::new(),
        ];
    };
    let (card, is_record) = (
        game.shelf.card(&run.setup.map),
        path.ancestors()
            .nth(2)
            .is_some_and(|folder| folder.ends_with("records")),
    );
    let kind = if run.is_helped {
        "PRACTICE".into()
    } else if is_record {
        "RECORD".into()
    } else {
        age(path)
    };
    let mark = run.mark().map(|mark| {
        card.map(|card| card.measure)
            .unwrap_or_default()
            .show(mark)
            .to_string()
    });
    [
        card.map_or(run.setup.map.to_string(), |card| card.title.clone()),
        kind,
        mark.unwrap_or("TIME UP".into()),
    ]
}

fn age(path: &Path) -> String {
    let written = path.metadata().and_then(|file| file.modified()).ok();
    match written
        .and_then(|time| time.elapsed().ok())
        .map_or(0, |age| age.as_secs() / 60)
    {
        0 => "JUST NOW".into(),
        minutes @ ..120 => format!("{minutes} MIN AGO"),
        minutes @ ..2880 => format!("{} HOURS AGO", minutes / 60),
        minutes => format!("{} DAYS AGO", minutes / 1440),
    }
}

pub fn workshop(board: &mut Board, game: &mut Game, cursor: &mut Cursor, desk: &mut Desk) {
    board.page(392.0, "TRACK EDITOR");
    // The player's own tracks have no place in the order, and come first here.
    let mut cards: Vec<_> = game
        .shelf
        .cards
        .iter()
        .filter(|card| card.id.mode == Mode::Stunt)
        .cloned()
        .collect();
    cards.sort_by_key(|card| card.order);
    let row = |number: usize| match number.checked_sub(1).map(|number| &cards[number]) {
        None => ["+ NEW TRACK".into(), String::new(), String::new()],
        Some(card) => [
            card.title.clone(),
            if card.order.is_some() {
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
