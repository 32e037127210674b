//! Whether the window has the keyboard's focus.

use bevy::{prelude::*, window::WindowFocused};

/// Pads report to every program, so the game must check this itself.
#[derive(Resource, Clone, Copy, Default, PartialEq, Reflect)]
#[reflect(Resource)]
pub(crate) enum Focus {
    /// With no window manager, a window never gets the focus, and must work without it.
    #[default]
    NeverHeld,
    Held,
    Lost,
}

pub(super) fn track(mut changes: MessageReader<WindowFocused>, mut focus: ResMut<Focus>) {
    for change in changes.read() {
        if change.focused {
            *focus = Focus::Held;
        } else if *focus == Focus::Held {
            *focus = Focus::Lost;
        }
    }
}
