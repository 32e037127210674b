//! The pause menu, with a reminder of the controls.

use bevy::prelude::*;

use crate::game::{
    bindings::{ACTIONS, Bindings},
    menu::{AddMenu, Menu, area},
    racing::{LeaveRequested, RestartRequested},
    session::Session,
    states::Screen,
    ui::{AMBER, CYAN, WHITE},
};

pub(super) fn plugin(app: &mut App) {
    app.add_menu(Screen::Paused, (draw, draw_controls).chain());
}

fn draw(
    mut menu: ResMut<Menu>,
    session: Res<Session>,
    mut next_screen: ResMut<NextState<Screen>>,
    mut restarts: MessageWriter<RestartRequested>,
    mut leaves: MessageWriter<LeaveRequested>,
    mut exit: MessageWriter<AppExit>,
) {
    menu.centre_panel(320.0, &session.course().card.title);

    // A key that has been bound to pause may also work the menu, and then does only that.
    let presses = menu.presses;
    let unpauses =
        presses.back || (presses.pause && presses.step == IVec2::ZERO && !presses.accept);

    let mut button = |row: u8, label| {
        menu.button(
            area(195.0, 46.0 + 28.0 * f32::from(row), 250.0, 24.0),
            1.5,
            label,
        )
    };
    if button(0, "RESUME") || unpauses {
        next_screen.set(Screen::Race);
    }
    if button(1, "RESTART") {
        restarts.write(RestartRequested);
    }
    if button(2, "SETTINGS") {
        next_screen.set(Screen::Settings);
    }
    if button(3, "LEAVE THE RACE") {
        leaves.write(LeaveRequested);
    }
    if button(4, "QUIT") {
        exit.write(AppExit::Success);
    }
}

fn draw_controls(menu: Res<Menu>, bindings: Res<Bindings>) {
    const KEYS_X: f32 = 290.0;
    const PAD_X: f32 = 384.0;

    let mut y = 196.0;
    menu.text_left(KEYS_X, y, AMBER, "KEYS");
    menu.text_left(PAD_X, y, AMBER, "PAD");
    for (action, name, _) in ACTIONS {
        y += 13.0;
        menu.text_left(195.0, y, CYAN, name);
        menu.text_left(KEYS_X, y, WHITE, &bindings.label(action, false));
        menu.text_left(PAD_X, y, WHITE, &bindings.label(action, true));
    }
}
