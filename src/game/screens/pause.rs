//! The pause menu, with a reminder of the controls.

use bevy::prelude::*;

use crate::game::{
    bindings::{ACTIONS, Bindings, HALF_ACTIONS, Half},
    controls::SeatDevices,
    menu::{AddMenu, Menu, area},
    racing::{LeaveRequested, RestartRequested},
    series::TurnPassed,
    session::Session,
    states::Screen,
    ui::{AMBER, CYAN, RED, WHITE},
};
use crate::store::settings::Action;

pub(super) fn plugin(app: &mut App) {
    app.add_menu(
        Screen::Paused,
        (
            draw,
            draw_controls.run_if(not(is_shared)),
            draw_shared_controls.run_if(is_shared),
        )
            .chain(),
    );
}

fn is_shared(session: Res<Session>) -> bool {
    session.race().setup.is_shared()
}

fn draw(
    mut menu: ResMut<Menu>,
    session: Res<Session>,
    mut next_screen: ResMut<NextState<Screen>>,
    mut restarts: MessageWriter<RestartRequested>,
    mut leaves: MessageWriter<LeaveRequested>,
    mut passes: MessageWriter<TurnPassed>,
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
    // At a hot seat, everybody has one go.
    if session.is_turn() {
        if button(1, "PASS THE TURN") {
            passes.write(TurnPassed);
        }
    } else if session.is_scored_round() {
        if button(1, "RESULTS") {
            next_screen.set(Screen::Results);
        }
    } else if button(1, "RESTART") {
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

fn draw_controls(menu: Res<Menu>, bindings: Res<Bindings>, session: Res<Session>) {
    const KEYS_X: f32 = 290.0;
    const PAD_X: f32 = 384.0;

    let mut y = 196.0;
    menu.text_left(KEYS_X, y, AMBER, "KEYS");
    menu.text_left(PAD_X, y, AMBER, "PAD");
    for (action, name, _) in ACTIONS {
        if session.is_contest && matches!(action, Action::Restart | Action::Rewind) {
            continue;
        }
        y += 13.0;
        menu.text_left(195.0, y, CYAN, name);
        menu.text_left(KEYS_X, y, WHITE, &bindings.label(action, false));
        menu.text_left(PAD_X, y, WHITE, &bindings.label(action, true));
    }
}

/// The controls of each kind of device, and who is waiting for a pad.
fn draw_shared_controls(
    menu: Res<Menu>,
    bindings: Res<Bindings>,
    session: Res<Session>,
    seats: SeatDevices,
) {
    const HALVES_X: [f32; 2] = [262.0, 336.0];
    const PAD_X: f32 = 416.0;

    let mut y = 196.0;
    for (x, half) in HALVES_X.into_iter().zip(Half::BOTH) {
        menu.text_left(x, y, AMBER, half.name());
    }
    menu.text_left(PAD_X, y, AMBER, "PAD");
    for (action, _) in HALF_ACTIONS {
        y += 13.0;
        let (_, name, _) = ACTIONS[action as usize];
        menu.text_left(176.0, y, CYAN, name);
        for (x, half) in HALVES_X.into_iter().zip(Half::BOTH) {
            menu.text_left(
                x,
                y,
                WHITE,
                &bindings.label_of(bindings.key_on(half, action)),
            );
        }
        menu.text_left(PAD_X, y, WHITE, &bindings.label(action, true));
    }

    if let Some(car) = session
        .race()
        .players()
        .find(|car| seats.of(car.index).is_none())
    {
        menu.text_centred(322.0, 1.5, RED, &format!("{} HAS NO PAD", car.name()));
        menu.text_centred(
            340.0,
            1.0,
            WHITE,
            "PLUG IT IN, OR PRESS A BUTTON ON ANOTHER",
        );
    }
}
