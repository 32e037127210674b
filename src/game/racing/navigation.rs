//! The ways out of a race: pausing, restarting, leaving, and going on to the results.

use bevy::{input::gamepad::GamepadConnectionEvent, prelude::*};

use crate::game::{
    controls::{Focus, Presses, SeatDevices},
    loading::{LoadRequested, Purpose},
    schedule::FrameSet,
    session::Session,
    states::{ReturnTo, Screen},
};

/// How long after its end a driven run gives way to its results: at the least, and if the finish is watched.
const RESULTS_AFTER_TICKS: u32 = 90;
const FINISH_CAMERA_TICKS: u32 = 280;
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
        Screen::Paused | Screen::Results | Screen::Ending => !works_the_menu,
        _ => false,
    };

    // One player's slip must not restart everybody's race, so there it takes the menu.
    if presses.restart && can_restart && !session.is_contest && !session.is_scored_round() {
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

    if presses.any.is_some() {
        session.skip_flyover();
    }
    if presses.accept && session.ticks_since_end > RESULTS_AFTER_TICKS {
        session.ticks_since_end = session.ticks_since_end.max(FINISH_CAMERA_TICKS);
    }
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
    if (session.is_contest || session.is_round) && *screen == Screen::Theatre {
        next_screen.set(Screen::Standings);
        return;
    }
    session.is_contest = false;
    session.is_round = false;
    next_screen.set(return_to.screen);
    loads.write(LoadRequested::new(&session.loaded.map, Purpose::Backdrop));
}

fn go_to_results(
    session: Res<Session>,
    return_to: Res<ReturnTo>,
    mut next_screen: ResMut<NextState<Screen>>,
    mut leaves: MessageWriter<LeaveRequested>,
) {
    let has_finisher = session
        .race()
        .players()
        .any(|car| car.progress().finish_ms.is_some());
    let wait_ticks = if has_finisher && !return_to.is_test_drive {
        FINISH_CAMERA_TICKS
    } else {
        RESULTS_AFTER_TICKS
    };
    if session.result.is_none() || session.ticks_since_end <= wait_ticks {
        return;
    }
    if return_to.is_test_drive {
        leaves.write(LeaveRequested);
    } else if session.ending().is_some() {
        next_screen.set(Screen::Ending);
    } else {
        next_screen.set(session.results_screen());
    }
}

fn repeat_backdrop(mut session: ResMut<Session>) {
    if !session.is_driven() && session.ticks_since_end > REPEAT_AFTER_TICKS {
        session.restart();
    }
}
