//! Full screen, vsync, and resting while there is nothing to show.

use std::{num::NonZero, time::Duration};

use bevy::{
    ecs::system::NonSendMarker,
    prelude::*,
    window::{PresentMode, PrimaryWindow, WindowMode, WindowOccluded},
    winit::{UpdateMode, WINIT_WINDOWS, WinitSettings},
};

use crate::game::{picture::Canvas, profile::Profile, schedule::FrameSet, states::Screen};

/// The time between frames while the game is paused. Pads do not wake the event loop, so they must be polled.
const PAUSED_INTERVAL: Duration = Duration::from_millis(66);
/// The time between frames while the window cannot be seen.
const HIDDEN_INTERVAL: Duration = Duration::from_millis(500);

pub(super) fn plugin(app: &mut App) {
    app.add_systems(
        Update,
        (
            track_visibility.in_set(FrameSet::Controls),
            pause_while_hidden
                .run_if(in_state(Screen::Race))
                .in_set(FrameSet::Navigate),
            (
                apply_settings.run_if(resource_changed::<Profile>),
                set_update_mode,
            )
                .in_set(FrameSet::Cameras),
        ),
    );
}

fn apply_settings(mut window: Single<&mut Window, With<PrimaryWindow>>, profile: Res<Profile>) {
    let settings = &profile.settings;
    window.mode = if settings.full_screen {
        WindowMode::BorderlessFullscreen(MonitorSelection::Current)
    } else {
        WindowMode::Windowed
    };

    // `AutoVsync` would prefer `FifoRelaxed`, which tears whenever a frame is late.
    window.present_mode = if settings.vsync {
        PresentMode::Fifo
    } else {
        PresentMode::AutoNoVsync
    };

    // Each frame that is queued would show a key's effect a frame later.
    window.desired_maximum_frame_latency = NonZero::new(1);
}

/// Notes whether the window is covered or minimised.
fn track_visibility(
    window: Single<(Entity, &Window), With<PrimaryWindow>>,
    mut occlusions: MessageReader<WindowOccluded>,
    mut canvas: ResMut<Canvas>,
    mut is_covered: Local<bool>,
    _main_thread: NonSendMarker,
) {
    if let Some(change) = occlusions.read().last() {
        *is_covered = change.occluded;
    }

    // Windows gives a minimised window no size. X11 sends no event, and must be asked, which a window with the focus
    // can be spared.
    let (entity, window) = *window;
    let has_no_size = window.physical_size().min_element() == 0;
    canvas.is_hidden = *is_covered || has_no_size || (!window.focused && is_minimised(entity));
}

/// It must be called on the main thread, which owns winit's windows.
fn is_minimised(window: Entity) -> bool {
    WINIT_WINDOWS.with_borrow(|windows| {
        windows
            .get_window(window)
            .is_some_and(|window| window.is_minimized() == Some(true))
    })
}

fn pause_while_hidden(canvas: Res<Canvas>, mut next_screen: ResMut<NextState<Screen>>) {
    if canvas.is_hidden {
        next_screen.set(Screen::Paused);
    }
}

fn set_update_mode(
    canvas: Res<Canvas>,
    screen: Res<State<Screen>>,
    mut winit: ResMut<WinitSettings>,
) {
    let mode = if canvas.is_hidden {
        UpdateMode::reactive_low_power(HIDDEN_INTERVAL)
    } else if *screen == Screen::Paused {
        UpdateMode::reactive_low_power(PAUSED_INTERVAL)
    } else {
        UpdateMode::Continuous
    };

    // The game runs at full speed without the focus too, since a designer works in another window and watches this one.
    winit.focused_mode = mode;
    winit.unfocused_mode = mode;
}
