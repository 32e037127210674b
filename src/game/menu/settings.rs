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

/// A setting: its name, a line of help, its value in words, and how to step it.
struct Row(
    &'static str,
    &'static str,
    fn(&Settings) -> String,
    fn(&mut Settings, i32),
);

macro_rules! switch {
    ($name:literal, $field:ident, $help:literal) => {
        Row(
            $name,
            $help,
            |now| if now.$field { "ON" } else { "OFF" }.into(),
            |now, _| now.$field ^= true,
        )
    };
}

macro_rules! percent {
    ($name:literal, $field:ident, $range:expr, $step:literal, $help:literal) => {
        Row(
            $name,
            $help,
            |now| format!("{}%", now.$field),
            |now, way| {
                now.$field = now
                    .$field
                    .saturating_add_signed(way * $step)
                    .clamp(*$range.start(), *$range.end())
            },
        )
    };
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
            Row(
                "FRAME LIMIT",
                "The most frames a second.",
                |now| {
                    if now.frame_limit == 0 {
                        "NONE".into()
                    } else {
                        now.frame_limit.to_string()
                    }
                },
                |now, way| now.frame_limit = cycle(&LIMITS, now.frame_limit, way),
            ),
            Row(
                "RESOLUTION",
                "About how many rows of pixels the picture has.",
                |now| {
                    if now.rows > 4000 {
                        "THE WINDOW'S".into()
                    } else {
                        format!("{} ROWS", now.rows)
                    }
                },
                |now, way| now.rows = cycle(&ROWS, now.rows, way),
            ),
            Row(
                "COLOURS",
                "With 16 there are no textures.",
                |now| ["FULL", "RGB565", "16"][now.colours as usize].into(),
                |now, way| {
                    now.colours = cycle(
                        &[Colours::Full, Colours::Rgb565, Colours::Sixteen],
                        now.colours,
                        way,
                    )
                },
            ),
            switch!("TEXTURES", textures, ""),
            percent!(
                "FIELD OF VIEW",
                view,
                60..=150,
                10,
                "How much shows from side to side."
            ),
            Row(
                "RALLY LENS",
                "Bends the rally's picture.",
                |now| ["FLAT", "PERSPECTIVE", "FISH-EYE", "BOTH"][now.warp as usize].into(),
                |now, way| {
                    now.warp = cycle(
                        &[Warp::None, Warp::Perspective, Warp::FishEye, Warp::Both],
                        now.warp,
                        way,
                    )
                },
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
            Row(
                "SPEED",
                "",
                |now| if now.mph { "MPH" } else { "KM/H" }.into(),
                |now, _| now.mph ^= true,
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
    for (number, Row(name, help, value, step)) in rows.iter().enumerate() {
        let way = board.choice(rect(number), name, &value(&game.player.settings));
        if way != 0 {
            game.change_settings(|settings| step(settings, way));
        }
        if board.chosen + 1 == board.count() {
            board.write(
                pos2(SIZE.x / 2.0, 300.0),
                Align::Center,
                1.0,
                CYAN,
                &board.clipped(help, 1.0, 390.0),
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
