//! The title, over an endless road that follows the mouse.

use bevy::prelude::*;
use bevy_egui::egui::{Align, pos2};

use crate::game::{
    catalogue::MapCatalogue,
    menu::{AddMenu, Backdrop, CENTRE_X, Menu, MenuScreens, area},
    states::Screen,
    ui::{AMBER, INK, MIST},
};

/// An entry is offered only if some plugin has added a menu for its screen.
const ENTRIES: [(&str, Screen); 9] = [
    ("CAMPAIGN", Screen::Cups),
    ("FREE PLAY", Screen::Modes),
    ("TOGETHER", Screen::Together),
    ("DAILY", Screen::Daily),
    ("GARAGE", Screen::Garage),
    ("REPLAYS", Screen::Replays),
    ("TRACK EDITOR", Screen::EditorTracks),
    ("SETTINGS", Screen::Settings),
    ("CREDITS", Screen::Credits),
];
const ROW_HEIGHT: f32 = 22.0;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(OnEnter(Screen::Title), restore_focus)
        .add_menu(Screen::Title, draw);
}

fn restore_focus(mut menu: ResMut<Menu>) {
    menu.restore_focus(Screen::Title);
}

fn draw(
    mut menu: ResMut<Menu>,
    screens: Res<MenuScreens>,
    catalogue: Res<MapCatalogue>,
    mut backdrop: Backdrop,
    mut next_screen: ResMut<NextState<Screen>>,
    mut exit: MessageWriter<AppExit>,
) {
    if let Some(map) = catalogue.title_map() {
        backdrop.preview(map);
    }
    draw_logo(&menu);

    let mut entries = ENTRIES.to_vec();
    entries.retain(|(_, screen)| screens.contains(screen) && has_content(*screen, &catalogue));
    let height = ROW_HEIGHT * (entries.len() + 1) as f32;
    menu.shade(area(16.0, 104.0, 166.0, height + ROW_HEIGHT), 0.85);
    let hint = if menu.presses.is_on_pad {
        "STICK, THEN A"
    } else {
        "ARROWS, THEN ENTER"
    };
    menu.text(pos2(99.0, 115.0 + height), Align::Center, 1.0, MIST, hint);

    let row_area = |row: usize| {
        area(
            22.0,
            110.0 + ROW_HEIGHT * row as f32,
            154.0,
            ROW_HEIGHT - 3.0,
        )
    };
    for (row, &(label, screen)) in entries.iter().enumerate() {
        if menu.button(row_area(row), 1.5, label) {
            next_screen.set(screen);
        }
    }
    if menu.button(row_area(entries.len()), 1.5, "QUIT") {
        exit.write(AppExit::Success);
    }
}

fn has_content(screen: Screen, catalogue: &MapCatalogue) -> bool {
    match screen {
        Screen::Cups => !catalogue.campaign.cups.is_empty(),
        Screen::Modes | Screen::Together => !catalogue.cards.is_empty(),
        _ => true,
    }
}

fn draw_logo(menu: &Menu) {
    const NAME: &str = "OVERDRAW";
    const TOP: f32 = 24.0;
    const SIZE: f32 = 8.0;

    // Four dark copies make its outline.
    for y in [TOP - 2.0, TOP + 6.0] {
        for x in [CENTRE_X - 2.0, CENTRE_X + 2.0] {
            menu.text(pos2(x, y), Align::Center, SIZE, INK, NAME);
        }
    }
    menu.text_centred(TOP, SIZE, AMBER, NAME);
}
