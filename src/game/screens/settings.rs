//! The settings, which apply and are saved as they change.

use bevy::prelude::*;
use bevy_egui::egui::{Align, Rect};

use crate::{
    game::{
        audio::sounds::Sounds,
        menu::{AddMenu, CENTRE_X, Menu, area},
        picture::Canvas,
        profile::ProfileMut,
        session::Session,
        states::Screen,
        ui::{AMBER, CYAN, INK, MIST, SLATE, WHITE, cycle},
    },
    render::{Colours, Quality, Warp},
    store::settings::Settings,
};

/// The resolutions on offer. The first is automatic, and the last is more rows than any window has.
const ROWS: [Option<u32>; 7] = [
    None,
    Some(240),
    Some(360),
    Some(540),
    Some(720),
    Some(1080),
    Some(8192),
];
const QUALITIES: [Quality; 2] = [Quality::Full, Quality::Classic];
const FRAME_LIMITS: [u32; 7] = [0, 30, 60, 75, 120, 144, 240];
const COLOURS: [Colours; 3] = [Colours::Full, Colours::Rgb565, Colours::Sixteen];
const WARPS: [Warp; 4] = [Warp::None, Warp::Perspective, Warp::FishEye, Warp::Both];

/// One setting, as the menu shows and changes it.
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

fn rows_name(rows: Option<u32>) -> String {
    match rows {
        None => "AUTOMATIC".into(),
        Some(4001..) => "THE WINDOW'S".into(),
        Some(rows) => format!("{rows} ROWS"),
    }
}

fn quality_name(quality: Quality) -> String {
    format!("{quality:?}").to_uppercase()
}

fn colours_name(colours: Colours) -> String {
    let name = match colours {
        Colours::Full => "FULL",
        Colours::Rgb565 => "RGB565",
        Colours::Sixteen => "16",
    };
    name.into()
}

fn warp_name(warp: Warp) -> String {
    let name = match warp {
        Warp::None => "FLAT",
        Warp::Perspective => "PERSPECTIVE",
        Warp::FishEye => "FISH-EYE",
        Warp::Both => "BOTH",
    };
    name.into()
}

fn toggle(is_on: bool, _way: i32) -> bool {
    !is_on
}

struct SettingsTab {
    name: &'static str,
    rows: &'static [Row],
}

/// This tab says what is being drawn, which the window's size and speed also decide.
const PICTURE_TAB: &str = "PICTURE";
/// This tab has a button for the music too.
const SOUND_TAB: &str = "SOUND";

const TABS: [SettingsTab; 4] = [
    SettingsTab {
        name: PICTURE_TAB,
        rows: &[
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
                |limit, way| cycle(&FRAME_LIMITS, limit, way)
            ),
            row!(
                "RESOLUTION",
                rows,
                "Automatic is the window's, or less if frames would be late.",
                rows_name,
                |rows, way| cycle(&ROWS, rows, way)
            ),
            Row {
                name: "QUALITY",
                help: "Full is smooth, lit and moving. Classic is quicker.",
                value: |settings| quality_name(settings.look().drawn_quality()),
                step: |seen, way, target| {
                    target.choose_quality(cycle(&QUALITIES, seen.look().drawn_quality(), way));
                },
            },
            row!(
                "COLOURS",
                colours,
                "Fewer make the quality classic. With 16 there are no textures.",
                colours_name,
                |colours, way| cycle(&COLOURS, colours, way)
            ),
            switch!(
                "CRT LOOK",
                crt,
                "Scanlines and bloom. It makes the quality classic."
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
                warp_name,
                |warp, way| cycle(&WARPS, warp, way)
            ),
        ],
    },
    SettingsTab {
        name: SOUND_TAB,
        rows: &[
            percent!("ENGINES", engine_volume, 0..=100, 10, ""),
            percent!("EFFECTS", effects_volume, 0..=100, 10, ""),
            percent!("MUSIC VOLUME", music_volume, 0..=100, 10, ""),
            switch!(
                "MUSIC",
                music,
                "OGG files in your music folder join the list."
            ),
        ],
    },
    SettingsTab {
        name: "DRIVING",
        rows: &[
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
            switch!(
                "KART ITEMS",
                items,
                "From the next race. A time trial has none."
            ),
            switch!("RUMBLE", rumble, ""),
        ],
    },
    SettingsTab {
        name: "ACCESS",
        rows: &[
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
    },
];

pub(super) fn plugin(app: &mut App) {
    app.add_menu(Screen::Settings, draw);
}

fn draw(
    mut menu: ResMut<Menu>,
    mut profile: ProfileMut,
    mut sounds: ResMut<Sounds>,
    session: Res<Session>,
    canvas: Res<Canvas>,
    mut next_screen: ResMut<NextState<Screen>>,
) {
    menu.centre_panel(400.0, "SETTINGS");
    tab_bar(&mut menu);

    let tab = &TABS[menu.page];
    for (index, row) in tab.rows.iter().enumerate() {
        let step = menu.choice(row_area(index), row.name, &(row.value)(&profile.settings));
        if step != 0 {
            let seen = profile.settings.clone();
            profile.change_settings(|settings| (row.step)(&seen, step, settings));
        }
        if menu.is_last_item_focused() {
            menu.text_centred(295.0, 1.0, CYAN, &menu.truncate(row.help, 1.0, 390.0));
        }
    }
    if tab.name == PICTURE_TAB {
        let size = canvas.frame.size;
        let quality = quality_name(canvas.renderer.look.drawn_quality());
        let drawn = format!("NOW {} X {}, {quality}", size.x, size.y);
        menu.text_centred(308.0, 1.0, MIST, &drawn);
    }
    if tab.name == SOUND_TAB && menu.button(row_area(tab.rows.len()), 1.0, &tune_label(&sounds)) {
        sounds.next_tune();
    }

    if menu.back_button(140.0) {
        next_screen.set(if session.is_driven() {
            Screen::Paused
        } else {
            Screen::Title
        });
    }
    if menu.footer_button(370.0, 130.0, "KEYS AND PAD") {
        next_screen.set(Screen::Controls);
    }
    menu.hints(CENTRE_X, Align::Center, "CHANGE", None);
}

fn row_area(index: usize) -> Rect {
    area(140.0, 71.0 + 22.0 * index as f32, 360.0, 20.0)
}

fn tune_label(sounds: &Sounds) -> String {
    if sounds.lacks_device {
        return "NO SOUND DEVICE WAS FOUND".into();
    }
    let title = sounds.tune.as_ref().map_or("NONE", |tune| &tune.title);
    format!("NEXT TUNE (NOW: {title})")
}

/// The tabs are one item, along which left and right move. The menu's page is the open tab.
fn tab_bar(menu: &mut Menu) {
    let item = menu.item(area(140.0, 44.0, 360.0, 22.0));
    let mut step = menu.take_sideways_step(item);
    if item.is_pressed && menu.presses.accept {
        step += 1;
    }
    menu.page = (menu.page as i32 + step).rem_euclid(TABS.len() as i32) as usize;

    for (index, tab) in TABS.iter().enumerate() {
        let rect = area(140.0 + 91.0 * index as f32, 44.0, 87.0, 22.0);
        if menu.pointer_down_in(rect).is_some() {
            menu.page = index;
        }
        let is_open = menu.page == index;
        let background = match (is_open, item.is_focused) {
            (true, true) => AMBER,
            (true, false) => MIST,
            (false, _) => SLATE,
        };
        menu.fill(rect, background);
        menu.label(
            rect,
            Align::Center,
            if is_open { INK } else { WHITE },
            tab.name,
        );
    }
}
