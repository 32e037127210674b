//! The title, over an endless road that follows the mouse, and the credits.

use bevy_egui::egui::{Align, pos2, vec2};

use super::{Cursor, board::*};
use crate::game::{Game, Screen};

const CREDITS: [(&str, &str); 7] = [
    (
        "THE GAME",
        "Every pixel of the picture is drawn by the processor. The code, art, maps and music are original, and free under the MIT or Apache 2.0 licence.",
    ),
    ("STUNT", "Textured polygons."),
    ("HIGHWAY", "Scanlines and scaled sprites."),
    ("CITY", "Rays cast through a grid."),
    ("RALLY", "Isometric tiles."),
    (
        "BUILT WITH",
        "Rust, Bevy, egui, kira, fearless simd, rayon, tiled and many more. Their licences come with the game.",
    ),
    ("READS MAPS OF", "Licar and Tiled."),
];

/// Returns whether to quit.
pub fn show(board: &mut Board, game: &mut Game, cursor: &mut Cursor) -> bool {
    let logo = pos2(SIZE.x / 2.0, 24.0);
    for shift in [[-2.0, -2.0], [2.0, -2.0], [-2.0, 6.0], [2.0, 6.0]] {
        board.write(
            logo + vec2(shift[0], shift[1]),
            Align::Center,
            8.0,
            INK,
            "OVERDRAW",
        );
    }
    board.write(logo, Align::Center, 8.0, AMBER, "OVERDRAW");
    if let Some(map) = game.shelf.title_map().cloned() {
        cursor.preview(game, &map);
    }
    let all = [
        (
            "CAMPAIGN",
            Some(Screen::Cups),
            !game.shelf.campaign.cups.is_empty(),
        ),
        (
            "FREE PLAY",
            Some(Screen::Modes),
            !game.shelf.cards.is_empty(),
        ),
        ("GARAGE", Some(Screen::Garage), true),
        ("REPLAYS", Some(Screen::Replays), true),
        ("TRACK EDITOR", Some(Screen::Workshop), true),
        ("SETTINGS", Some(Screen::Settings), true),
        ("CREDITS", Some(Screen::Credits), true),
        ("QUIT", None, true),
    ];
    let (labels, screens): (Vec<_>, Vec<_>) = all
        .into_iter()
        .filter(|(.., is_offered)| *is_offered)
        .map(|(label, screen, _)| (label, screen))
        .unzip();
    board.shade(
        area(16.0, 108.0, 166.0, 26.0 * labels.len() as f32 + 26.0),
        0.85,
    );
    let hint = if board.presses.is_on_pad {
        "STICK, THEN A"
    } else {
        "ARROWS, THEN ENTER"
    };
    board.write(
        pos2(99.0, 120.0 + 26.0 * labels.len() as f32),
        Align::Center,
        1.0,
        MIST,
        hint,
    );
    let pressed = board
        .buttons(area(22.0, 114.0, 154.0, 23.0), [0.0, 26.0], 1.5, &labels)
        .map(|number| screens[number]);
    *game.screen = pressed.flatten().unwrap_or(Screen::Title);
    pressed == Some(None)
}

pub fn credits(board: &mut Board, game: &mut Game) {
    board.panel(440.0, concat!("OVERDRAW ", env!("CARGO_PKG_VERSION")));
    let mut y = 56.0;
    for (heading, text) in CREDITS {
        board.write(pos2(120.0, y), Align::Min, 1.0, AMBER, heading);
        for line in board.folded(text, 1.0, 295.0) {
            board.write(pos2(225.0, y), Align::Min, 1.0, WHITE, &line);
            y += 12.0;
        }
        y += 12.0;
    }
    if board.back(280.0) {
        *game.screen = Screen::Title;
    }
}
