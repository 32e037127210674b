//! Keeps the screen from blanking during play. Desktops count only keys and the mouse as activity, and not pads.

use std::{
    panic::{self, AssertUnwindSafe},
    sync::mpsc::{self, Receiver, Sender},
    thread,
    time::Duration,
};

use bevy::prelude::*;

use crate::game::{
    controls::Presses, logging::downgrade_panics, schedule::FrameSet, states::Screen,
};

/// Outside a race, the screen stays on for this long after the last press on a pad.
const AFTER_PAD_PRESS: Duration = Duration::from_secs(300);

pub(super) fn plugin(app: &mut App) {
    let (requests, receiver) = mpsc::channel();
    thread::spawn(move || serve(receiver));
    app.insert_resource(ScreenSaver {
        requests,
        is_inhibited: false,
        pad_active_until: Duration::ZERO,
    });
    app.add_systems(Startup, catch_release_panics);
    app.add_systems(
        Update,
        update.after(FrameSet::Controls).before(FrameSet::Navigate),
    );
}

/// `keepawake` panics on letting go if the screen saver's service has died meanwhile.
fn catch_release_panics() {
    downgrade_panics("keepawake", "The screen saver could not be released");
}

#[derive(Resource)]
struct ScreenSaver {
    /// Takes each new value of `is_inhibited`.
    requests: Sender<bool>,
    is_inhibited: bool,
    pad_active_until: Duration,
}

fn update(
    screen: Res<State<Screen>>,
    presses: Res<Presses>,
    time: Res<Time<Real>>,
    mut saver: ResMut<ScreenSaver>,
) {
    if presses.any.is_some() && presses.is_on_pad {
        saver.pad_active_until = time.elapsed() + AFTER_PAD_PRESS;
    }

    let is_playing = *screen == Screen::Race || time.elapsed() < saver.pad_active_until;
    if is_playing != saver.is_inhibited {
        saver.is_inhibited = is_playing;
        // If the thread has gone, the screen blanks as it would for any other program.
        let _ = saver.requests.send(is_playing);
    }
}

/// Runs on a thread of its own, since D-Bus can be slow to answer and Windows ties the request to a thread.
fn serve(requests: Receiver<bool>) {
    let mut inhibitor = None;
    for inhibits in requests {
        release(inhibitor.take());
        if inhibits {
            // It fails on a desktop with no screen saver to ask, which the player need not hear of.
            inhibitor = keepawake::Builder::default()
                .display(true)
                .app_name("Overdraw")
                .app_reverse_domain("overdraw")
                .reason("Playing")
                .create()
                .ok();
        }
    }
    release(inhibitor);
}

/// The thread goes on after a failure, since the service may come back.
fn release(inhibitor: Option<keepawake::KeepAwake>) {
    let _ = panic::catch_unwind(AssertUnwindSafe(|| drop(inhibitor)));
}
