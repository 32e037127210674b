//! The choice between a split screen and a hot seat.

use bevy::prelude::*;
use bevy_egui::egui::{Align, Rect, pos2, vec2};

use crate::game::{
    catalogue::MapCatalogue,
    menu::{AddMenu, Menu, area},
    states::Screen,
    ui::{INK, to_egui},
};

struct Style {
    name: &'static str,
    about: &'static str,
    screen: Screen,
    /// Its emblem has so many columns and rows of players.
    emblem: [usize; 2],
}

const STYLES: [Style; 2] = [
    Style {
        name: "SPLIT SCREEN",
        about: "Two to four players at once, each with a pad or half of the keyboard.",
        screen: Screen::Joining,
        emblem: [2, 2],
    },
    Style {
        name: "HOT SEAT",
        about: "Up to eight players take turns, against each other's ghosts.",
        screen: Screen::HotSeat,
        emblem: [8, 1],
    },
];

pub(super) fn plugin(app: &mut App) {
    app.add_systems(OnEnter(Screen::Together), restore_focus)
        .add_menu(Screen::Together, draw);
}

fn restore_focus(mut menu: ResMut<Menu>) {
    menu.restore_focus(Screen::Together);
}

fn draw(
    mut menu: ResMut<Menu>,
    catalogue: Res<MapCatalogue>,
    mut next_screen: ResMut<NextState<Screen>>,
) {
    menu.full_panel("TOGETHER");
    for (column, style) in STYLES.iter().enumerate() {
        let rect = area(16.0 + 308.0 * column as f32, 52.0, 300.0, 250.0);
        let item = menu.item(rect);
        menu.fill(rect, item.background());
        draw_emblem(&menu, rect.with_max_y(222.0).shrink(8.0), style, &catalogue);

        let left = rect.left() + 8.0;
        menu.text(
            pos2(left, 230.0),
            Align::Min,
            2.0,
            item.text_colour(),
            style.name,
        );
        for (row, line) in menu.wrap(style.about, 1.0, 284.0).iter().enumerate() {
            menu.text_left(left, 256.0 + 11.0 * row as f32, item.text_colour(), line);
        }
        if item.is_pressed {
            next_screen.set(style.screen);
        }
    }
    if menu.back_button(16.0) {
        next_screen.set(Screen::Title);
    }
    menu.hints(16.0, Align::Min, "CHOOSE", None);
}

/// A grid of numbered cells, each in a livery's colour.
fn draw_emblem(menu: &Menu, rect: Rect, style: &Style, catalogue: &MapCatalogue) {
    let [columns, rows] = style.emblem;
    menu.fill(rect, INK);
    let grid = rect.shrink(2.0);
    let size = grid.size() / vec2(columns as f32, rows as f32);
    for (index, livery) in catalogue.liveries.iter().take(columns * rows).enumerate() {
        let offset = size * vec2((index % columns) as f32, (index / columns) as f32);
        let cell = Rect::from_min_size(grid.min + offset, size).shrink(2.0);
        menu.fill(cell, to_egui(livery.colours[0]));
        let number = (index + 1).to_string();
        menu.text(
            cell.center() - vec2(0.0, 10.0),
            Align::Center,
            3.0,
            INK,
            &number,
        );
    }
}
