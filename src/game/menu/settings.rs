//! The settings, which apply and are saved as they change.

use bevy_egui::egui::{Align, pos2};

use super::{
    Cursor,
    board::*,
    widgets::{cycle, inks},
};
use crate::{
    game::{Game, Screen, sounds::Sounds},
    render::{Colours, Warp},
    store::settings::Settings,
};

/// The last is more than any window has.
const ROWS: [u32; 6] = [240, 360, 540, 720, 1080, 8192];
const LIMITS: [u32; 7] = [0, 30, 60, 75, 120, 144, 240];
const COLOURS: [Colours; 3] = [Colours::Full, Colours::Rgb565, Colours::Sixteen];
const WARPS: [Warp; 4] = [Warp::None, Warp::Perspective, Warp::FishEye, Warp::Both];

/// A setting.
struct Row {
    name: &'static str,
    help: &'static str,
    /// Its value in words.
    value: fn(&Settings) -> String,
    /// Takes the value in `seen` a step back or on, and assigns that to `target`.
    step: fn(seen: &Settings, way: i32, target: &mut Settings),
}

/// The row of a field, from how its value reads and how a step changes it.
macro_rules! row {
    ($name:literal, $field:ident, $help:literal, $words:expr, $next:expr) => {
        Row {
            name: $name,
            help: $help,
            value: |settings| $words(settings.$field),
            step: |seen, way, target| target.$field = $next(seen.$field, way),
        }
    };
}

macro_rules! switch {
    ($name:literal, $field:ident, $help:literal) => {
        row!(
            $name,
            $field,
            $help,
            |is_on| if is_on { "ON" } else { "OFF" }.into(),
            toggle
        )
    };
}

macro_rules! percent {
    ($name:literal, $field:ident, $range:expr, $step:literal, $help:literal) => {
        row!(
            $name,
            $field,
            $help,
            |percent| format!("{percent}%"),
            |percent: u32, way: i32| percent
                .saturating_add_signed(way * $step)
                .clamp(*$range.start(), *$range.end())
        )
    };
}

fn toggle(is_on: bool, _way: i32) -> bool {
    !is_on
}

const TABS: [(&str, &[Row]); 4] = [
    (
        "PICTURE",
        &[
            switch!("FULL SCREEN", full_screen, ""),
            switch!(
                "VSYNC",
                vsync,
                "Waits for the screen, so that the picture never tears."
            ),
            row!(
                "FRAME LIMIT",
                frame_limit,
                "The most frames a second.",
                |limit: u32| match limit {
                    0 => "NONE".into(),
                    _ => limit.to_string(),
                },
                |limit, way| cycle(&LIMITS, limit, way)
            ),
            row!(
                "RESOLUTION",
                rows,
                "About how many rows of pixels the picture has.",
                |rows: u32| match rows {
                    4001.. => "THE WINDOW'S".into(),
                    _ => format!("{rows} ROWS"),
                },
                |rows, way| cycle(&ROWS, rows, way)
            ),
            row!(
                "COLOURS",
                colours,
                "With 16 there are no textures.",
                |colours: Colours| ["FULL", "RGB565", "16"][colours as usize].into(),
                |colours, way| cycle(&COLOURS, colours, way)
            ),
            switch!("TEXTURES", textures, ""),
            percent!(
                "FIELD OF VIEW",
                view,
                60..=150,
                10,
                "How much shows from side to side."
            ),
            row!(
                "RALLY LENS",
                warp,
                "Bends the rally's picture.",
                |warp: Warp| ["FLAT", "PERSPECTIVE", "FISH-EYE", "BOTH"][warp as usize].into(),
                |warp, way| cycle(&WARPS, warp, way)
            ),
        ],
    ),
    (
        "SOUND",
        &[
            percent!("ENGINES", engine_volume, 0..=100, 10, ""),
            percent!("EFFECTS", effects_volume, 0..=100, 10, ""),
            percent!("MUSIC VOLUME", music_volume, 0..=100, 10, ""),
            switch!(
                "MUSIC",
                music,
                "OGG files in your music folder join the list."
            ),
        ],
    ),
    (
        "DRIVING",
        &[
            row!(
                "SPEED",
                mph,
                "",
                |is_mph| if is_mph { "MPH" } else { "KM/H" }.into(),
                toggle
            ),
            switch!("YOUR BEST AS A GHOST", best_ghost, "From the next race."),
            switch!("THE AUTHOR'S GHOST", authors_ghost, "From the next race."),
            percent!(
                "PAD DEAD ZONE",
                dead_zone,
                0..=50,
                2,
                "How far a stick or a trigger moves before it counts."
            ),
            switch!("RUMBLE", rumble, ""),
        ],
    ),
    (
        "ACCESS",
        &[
            percent!(
                "INTERFACE SIZE",
                interface,
                60..=130,
                10,
                "The HUD, and the menus until they fill the window."
            ),
            switch!("NO SHAKE OR BLINKING", calm, ""),
            switch!(
                "AUTOMATIC THROTTLE",
                auto_throttle,
                "The throttle is down whenever the brake is not."
            ),
        ],
    ),
];

pub fn show(board: &mut Board, game: &mut Game, cursor: &mut Cursor, sounds: &mut Sounds) {
    board.panel(400.0, "SETTINGS");
    tabs(board, &mut cursor.page);
    let rect = |number: usize| area(140.0, 74.0 + 25.0 * number as f32, 360.0, 22.0);
    let rows = TABS[cursor.page].1;
    for (number, row) in rows.iter().enumerate() {
        let way = board.choice(rect(number), row.name, &(row.value)(&game.player.settings));
        if way != 0 {
            let seen = game.player.settings.clone();
            game.change_settings(|settings| (row.step)(&seen, way, settings));
        }
        if board.chosen + 1 == board.count() {
            board.write(
                pos2(SIZE.x / 2.0, 300.0),
                Align::Center,
                1.0,
                CYAN,
                &board.clipped(row.help, 1.0, 390.0),
            );
        }
    }
    let title = sounds.tune.as_ref().map_or("NONE", |tune| &tune.title);
    let label = if sounds.lacks_device {
        "NO SOUND DEVICE WAS FOUND".into()
    } else {
        format!("NEXT TUNE (NOW: {title})")
    };
    if TABS[cursor.page].0 == "SOUND" && board.button(rect(rows.len()), 1.0, &label) {
        sounds.next_tune();
    }
    if board.back(140.0) {
        *game.screen = if game.is_paused() {
            Screen::Paused
        } else {
            Screen::Title
        };
    }
    if board.button(area(370.0, 322.0, 130.0, 18.0), 1.0, "KEYS AND PAD") {
        *game.screen = Screen::Controls;
    }
    board.hints(SIZE.x / 2.0, Align::Center, "CHANGE", "");
}

/// They are one item, along which left and right move.
fn tabs(board: &mut Board, tab: &mut usize) {
    let (is_chosen, is_pressed) = board.item(area(140.0, 44.0, 360.0, 22.0));
    let step = if is_chosen {
        std::mem::take(&mut board.presses.step.x) + i32::from(is_pressed && board.presses.accept)
    } else {
        0
    };
    *tab = (*tab as i32 + step).rem_euclid(TABS.len() as i32) as usize;
    for (number, (name, _)) in TABS.iter().enumerate() {
        let rect = area(140.0 + 91.0 * number as f32, 44.0, 87.0, 22.0);
        *tab = if board.held_in(rect).is_some() {
            number
        } else {
            *tab
        };
        let (back, front) = if *tab == number && !is_chosen {
            (MIST, INK)
        } else {
            inks(*tab == number)
        };
        board.fill(rect, back);
        board.label(rect, Align::Center, front, name);
    }
}
