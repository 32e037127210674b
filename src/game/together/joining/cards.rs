//! Draws the lobby: a card for each player, and an invitation in each empty place.

use bevy::prelude::*;
use bevy_egui::egui::{Align, Rect, pos2};

use super::lobby::{Card, Lobby, Row};
use crate::{
    game::{
        bindings::{Bindings, Half},
        catalogue::MapCatalogue,
        controls::Device,
        menu::{Item, Menu, area},
        states::Screen,
        together::{name_editor, players},
        ui::{CYAN, GREEN, INK, MIST, SLATE, WHITE},
    },
    sim::{Seat, setup::MAX_LOCAL_PLAYERS},
    store::settings::Action,
};

pub(super) fn draw(
    mut menu: ResMut<Menu>,
    lobby: Res<Lobby>,
    catalogue: Res<MapCatalogue>,
    bindings: Res<Bindings>,
    mut next_screen: ResMut<NextState<Screen>>,
) {
    // Keys and pads work the cards, so only the mouse reaches the menu's own button.
    menu.presses.take();
    menu.focus = usize::MAX;

    menu.full_panel("SPLIT SCREEN");
    for index in 0..MAX_LOCAL_PLAYERS {
        let rect = area(16.0 + 154.0 * index as f32, 52.0, 146.0, 250.0);
        if let Some(card) = lobby.cards.get(index) {
            let seat = &lobby.seats[index];
            draw_card(&menu, rect, card, seat, &catalogue);
            draw_controls(&menu, rect, card, &bindings);
        } else {
            draw_invitation(&menu, rect, &lobby);
        }
    }

    if menu.back_button(16.0) {
        next_screen.set(Screen::Together);
    }
    let status = if lobby.cards.len() < 2 {
        "IT TAKES TWO TO RACE"
    } else {
        "IT BEGINS WHEN EVERYBODY IS READY"
    };
    menu.text_right(624.0, 327.0, WHITE, status);
    menu.text_left(16.0, 346.0, MIST, "ESC: BACK");
}

fn draw_invitation(menu: &Menu, rect: Rect, lobby: &Lobby) {
    menu.fill(rect, SLATE.lerp_to_gamma(INK, 0.5));
    let centre = rect.center().x;
    menu.text(pos2(centre, 110.0), Align::Center, 2.0, MIST, "JOIN");

    let mut ways = vec![["A", "ON A PAD"]];
    if !lobby.has(Device::Keys(Half::Left)) {
        ways.push(["SPACE", "FOR THE LEFT KEYS"]);
    }
    if !lobby.has(Device::Keys(Half::Right)) {
        ways.push(["ENTER", "FOR THE ARROWS"]);
    }
    for (row, [press, device]) in ways.into_iter().enumerate() {
        let y = 146.0 + 34.0 * row as f32;
        menu.text(pos2(centre, y), Align::Center, 1.5, CYAN, press);
        menu.text(pos2(centre, y + 14.0), Align::Center, 1.0, MIST, device);
    }
}

fn draw_card(menu: &Menu, rect: Rect, card: &Card, seat: &Seat, catalogue: &MapCatalogue) {
    let livery = players::livery_of(seat, &catalogue.liveries);
    menu.fill(rect, SLATE.lerp_to_gamma(INK, 0.25));
    if let Some(livery) = livery {
        players::draw_swatch(menu, rect.with_max_y(rect.top() + 16.0), livery);
    }

    for (number, row) in Row::ALL.into_iter().enumerate() {
        let field = area(
            rect.left() + 6.0,
            74.0 + 28.0 * number as f32,
            rect.width() - 12.0,
            24.0,
        );
        let item = Item {
            is_focused: row == card.row,
            is_pressed: false,
        };
        let (background, text) = match (row, &card.editor) {
            (Row::Name, Some(editor)) => (CYAN, editor.shown()),
            (Row::Name, None) => (item.background(), seat.name.clone()),
            (Row::Livery, _) => {
                let name = livery.map_or("", |livery| &livery.name);
                (
                    item.background(),
                    format!("< {} >", menu.truncate(name, 1.5, 96.0)),
                )
            }
            (Row::Car, _) => {
                let car = catalogue.chosen_car(&seat.cars, card.class);
                let title = menu.truncate(car.map_or("", |car| &car.file.title), 1.0, 96.0);
                menu.fill(field, item.background());
                let line = |y: f32| pos2(field.center().x, field.top() + y);
                menu.text(
                    line(3.0),
                    Align::Center,
                    1.0,
                    item.dim_colour(),
                    &format!("{} CAR", card.class.name()),
                );
                menu.text(
                    line(14.0),
                    Align::Center,
                    1.0,
                    item.text_colour(),
                    &format!("< {title} >"),
                );
                continue;
            }
            (Row::Ready, _) if card.is_ready => (GREEN, "READY!".into()),
            (Row::Ready, _) => (item.background(), "READY?".into()),
        };
        menu.fill(field, background);
        let top = pos2(field.center().x, field.top() + 7.0);
        menu.text(top, Align::Center, 1.5, item.text_colour(), &text);
    }
}

/// How to work the card, and how to drive.
fn draw_controls(menu: &Menu, rect: Rect, card: &Card, bindings: &Bindings) {
    let left = rect.left() + 8.0;
    if card.editor.is_some() {
        let hint = match card.device {
            Device::Keys(_) => name_editor::KEYBOARD_HINT,
            _ => name_editor::PAD_HINT,
        };
        for (row, line) in hint.split("   ").enumerate() {
            menu.text_left(left, 192.0 + 12.0 * row as f32, CYAN, line);
        }
        return;
    }

    let label = |action| bindings.label_of(card.device.control_for(action, bindings, false));
    let [accept, back] = match card.device {
        Device::Keys(Half::Left) => ["SPACE", "TAB"],
        Device::Keys(Half::Right) => ["ENTER", "BACKSPACE"],
        Device::All | Device::Pad(_) => ["A", "B"],
    };
    let lines = [
        (
            if card.row == Row::Car {
                "NEXT CLASS"
            } else {
                "CHOOSE"
            },
            accept.into(),
        ),
        ("LEAVE", back.into()),
        ("", String::new()),
        ("THROTTLE", label(Action::Throttle)),
        ("BRAKE", label(Action::Brake)),
        ("LEFT", label(Action::Left)),
        ("RIGHT", label(Action::Right)),
        ("DRIFT", label(Action::Handbrake)),
        ("BOOST, ITEM", label(Action::Boost)),
        ("TO ROAD", label(Action::Respawn)),
    ];
    for (row, (what, control)) in lines.iter().enumerate() {
        let y = 188.0 + 11.0 * row as f32;
        menu.text_left(left, y, MIST, what);
        menu.text_right(rect.right() - 8.0, y, WHITE, control);
    }
}
