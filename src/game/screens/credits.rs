//! The credits.

use bevy::prelude::*;

use crate::game::{
    menu::{AddMenu, Menu},
    states::Screen,
    ui::{AMBER, WHITE},
};

/// Each heading, and its text.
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
const LINE_HEIGHT: f32 = 12.0;

pub(super) fn plugin(app: &mut App) {
    app.add_menu(Screen::Credits, draw);
}

fn draw(mut menu: ResMut<Menu>, mut next_screen: ResMut<NextState<Screen>>) {
    menu.centre_panel(440.0, concat!("OVERDRAW ", env!("CARGO_PKG_VERSION")));

    let mut y = 56.0;
    for (heading, text) in CREDITS {
        menu.text_left(120.0, y, AMBER, heading);
        for line in menu.wrap(text, 1.0, 295.0) {
            menu.text_left(225.0, y, WHITE, &line);
            y += LINE_HEIGHT;
        }
        y += LINE_HEIGHT;
    }

    if menu.back_button(280.0) {
        next_screen.set(Screen::Title);
    }
}
