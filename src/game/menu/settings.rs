//! The settings, which apply and are saved as they change.

use super::{Game, board::Board};
use crate::{game::Screen, render::Colours};

/// The last is more than any window has.
const ROWS: [u32; 4] = [360, 540, 720, 8192];
const COLOURS: [(Colours, &str); 3] = [(Colours::Full, "FULL"), (Colours::Rgb565, "RGB565"), (Colours::Sixteen, "16")];

pub fn show(board: &mut Board, game: &mut Game, from_race: bool) {
    board.panel("SETTINGS");
    let mut settings = **game.preferences;
    let rows = ROWS.iter().position(|&rows| rows >= settings.rows).unwrap_or(0);
    let colours = COLOURS.iter().position(|&(colours, _)| colours == settings.colours).unwrap_or(0);
    let switch = |label: &str, on: bool| format!("{label}: {}", if on { "ON" } else { "OFF" });
    let labels = [
        if rows + 1 == ROWS.len() { "PIXELS: SHARPEST".into() } else { format!("PIXELS: {} ROWS", settings.rows) },
        format!("COLOURS: {}", COLOURS[colours].1),
        switch("TEXTURES", settings.textures && settings.colours != Colours::Sixteen),
        switch("FULL SCREEN", settings.full_screen),
        switch("SOUND", settings.sound),
        "BACK".into(),
    ];
    let (back, sideways) = (labels.len() - 1, board.presses.step.x);
    let pressed = board.column(60.0, &labels.each_ref().map(String::as_str)).or(board.presses.back.then_some(back));
    let next = |index: usize, count: usize| (index + if sideways < 0 { count - 1 } else { 1 }) % count;
    match pressed.or((sideways != 0 && board.chosen != back).then_some(board.chosen)) {
        Some(0) => settings.rows = ROWS[next(rows, ROWS.len())],
        Some(1) => settings.colours = COLOURS[next(colours, COLOURS.len())].0,
        Some(2) => settings.textures ^= true,
        Some(3) => settings.full_screen ^= true,
        Some(4) => settings.sound ^= true,
        Some(_) => *game.screen = if from_race { Screen::Paused } else { Screen::Title },
        None => {}
    }
    if settings != **game.preferences {
        **game.preferences = settings;
        if let Some(folder) = &game.folders.player {
            game.notices.report(settings.save(folder));
        }
    }
}
