//! The window itself: full screen, vsync, and resting while there is nothing to show.

mod egui_style;
mod frame_limit;
mod keep_awake;

use std::{num::NonZero, time::Duration};

use bevy::{
    ecs::system::NonSendMarker,
    prelude::*,
    window::{PresentMode, WindowMode, WindowOccluded},
    winit::{UpdateMode, WINIT_WINDOWS, WinitSettings},
};

use super::{Screen, Step, player::Player, screen::Canvas};

/// The time between frames while the game is paused. Pads do not wake the event loop, so they must be polled.
const PAUSED_INTERVAL: Duration = Duration::from_millis(66);
/// The time between frames while the window cannot be seen.
const HIDDEN_INTERVAL: Duration = Duration::from_millis(500);

pub fn plugin(app: &mut App) {
    app.add_plugins((egui_style::plugin, frame_limit::plugin, keep_awake::plugin));
    #[cfg(target_os = "linux")]
    app.add_plugins(super::bindings::xkb::plugin);

    app.add_systems(
        Update,
        (
            apply_settings.run_if(resource_changed::<Player>),
            (track_visibility, pause_while_hidden, set_update_mode).chain(),
        )
            .after(Step::Race)
            .before(Step::Show),
    );
}

fn apply_settings(mut window: Single<&mut Window>, player: Res<Player>) {
    let settings = &player.settings;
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
    window: Single<(Entity, &Window)>,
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

fn pause_while_hidden(canvas: Res<Canvas>, mut screen: ResMut<Screen>) {
    if canvas.is_hidden && *screen == Screen::Race {
        *screen = Screen::Paused;
    }
}

fn set_update_mode(canvas: Res<Canvas>, screen: Res<Screen>, mut winit: ResMut<WinitSettings>) {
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
