//! The ways out of a race: pausing, restarting, leaving, and going on to the results.

use bevy::{input::gamepad::GamepadConnectionEvent, prelude::*};

use crate::game::{
    controls::{Focus, Presses, SeatDevices},
    loading::{LoadRequested, Purpose},
    schedule::FrameSet,
    session::Session,
    states::{ReturnTo, Screen},
};

/// How long after its end a driven run gives way to its results.
const RESULTS_AFTER_TICKS: u32 = 90;
/// How long after its end a run behind the menus starts again.
const REPEAT_AFTER_TICKS: u32 = 150;

pub(super) fn plugin(app: &mut App) {
    app.add_message::<RestartRequested>()
        .add_message::<LeaveRequested>();
    app.add_systems(
        Update,
        (
            pause_when_unattended,
            restart_on_press,
            handle_race_presses.run_if(in_state(Screen::Race)),
            restart.run_if(on_message::<RestartRequested>),
            leave.run_if(on_message::<LeaveRequested>),
        )
            .chain()
            .in_set(FrameSet::Navigate),
    );
    app.add_systems(
        Update,
        (
            go_to_results.run_if(in_state(Screen::Race)),
            repeat_backdrop.run_if(not(in_state(Screen::Theatre))),
        )
            .in_set(FrameSet::Results),
    );
}

/// Starts the race or the replay again.
#[derive(Message)]
pub(crate) struct RestartRequested;

/// Goes back to the [`ReturnTo`], or from the replay of a race together to its standings.
#[derive(Message)]
pub(crate) struct LeaveRequested;

/// Pauses when the window loses the focus, or when a pad that is in use is unplugged.
fn pause_when_unattended(
    focus: Res<Focus>,
    presses: Res<Presses>,
    session: Res<Session>,
    seats: SeatDevices,
    mut connections: MessageReader<GamepadConnectionEvent>,
    screen: Res<State<Screen>>,
    mut next_screen: ResMut<NextState<Screen>>,
) {
    let has_lost_focus = focus.is_changed() && *focus == Focus::Lost;
    let mut has_lost_pad = false;
    for change in connections.read().filter(|change| change.disconnected()) {
        has_lost_pad |= if session.race().setup.is_shared() {
            seats.is_seated(change.gamepad)
        } else {
            presses.is_on_pad
        };
    }
    if *screen == Screen::Race && (has_lost_focus || has_lost_pad) {
        next_screen.set(Screen::Paused);
    }
}

fn restart_on_press(
    presses: Res<Presses>,
    session: Res<Session>,
    screen: Res<State<Screen>>,
    mut restarts: MessageWriter<RestartRequested>,
) {
    // In a menu, a key that has been bound to restart still does the menu's own work.
    let works_the_menu = presses.accept || presses.back || presses.step != IVec2::ZERO;
    let can_restart = match **screen {
        Screen::Race => true,
        Screen::Paused | Screen::Results => !works_the_menu,
        _ => false,
    };
    // One player's slip must not restart everybody's race, so there it takes the menu.
    if presses.restart && can_restart && !session.is_contest {
        restarts.write(RestartRequested);
    }
}

fn handle_race_presses(
    mut presses: ResMut<Presses>,
    return_to: Res<ReturnTo>,
    mut session: ResMut<Session>,
    mut next_screen: ResMut<NextState<Screen>>,
    mut leaves: MessageWriter<LeaveRequested>,
) {
    // The menu that opens in this frame must not see the press that opened it.
    let presses = presses.take();

    for (seat, is_pressed) in presses.seat_cameras.into_iter().enumerate() {
        session.presentation.bonnet_cameras[seat] ^= is_pressed;
    }
    if presses.pause && return_to.is_test_drive {
        leaves.write(LeaveRequested);
    } else if presses.pause {
        next_screen.set(Screen::Paused);
    }
}

fn restart(mut session: ResMut<Session>, mut next_screen: ResMut<NextState<Screen>>) {
    session.restart();
    next_screen.set(if session.is_driven() {
        Screen::Race
    } else {
        Screen::Theatre
    });
}

fn leave(
    screen: Res<State<Screen>>,
    return_to: Res<ReturnTo>,
    mut session: ResMut<Session>,
    mut next_screen: ResMut<NextState<Screen>>,
    mut loads: MessageWriter<LoadRequested>,
) {
    session.retire();
    if session.is_contest && *screen == Screen::Theatre {
        next_screen.set(Screen::Standings);
        return;
    }
    session.is_contest = false;
    next_screen.set(return_to.screen);
    loads.write(LoadRequested::new(&session.loaded.map, Purpose::BACKDROP));
}

fn go_to_results(
    session: Res<Session>,
    return_to: Res<ReturnTo>,
    mut next_screen: ResMut<NextState<Screen>>,
    mut leaves: MessageWriter<LeaveRequested>,
) {
    if session.result.is_none() || session.ticks_since_end <= RESULTS_AFTER_TICKS {
        return;
    }
    if return_to.is_test_drive {
        leaves.write(LeaveRequested);
    } else if session.is_contest {
        next_screen.set(Screen::Standings);
    } else {
        next_screen.set(Screen::Results);
    }
}

fn repeat_backdrop(mut session: ResMut<Session>) {
    if !session.is_driven() && session.ticks_since_end > REPEAT_AFTER_TICKS {
        session.restart();
    }
}
