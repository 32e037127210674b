//! Turns the keys and the pads into the cars' input and the menus' presses.

mod devices;
mod driving;
mod focus;
mod pad;
mod presses;
mod sensor;

use bevy::{prelude::*, window::WindowFocused};

pub(crate) use self::{
    driving::DrivingInput,
    focus::Focus,
    presses::{LOOK_KEYS, Presses, ZOOM_KEYS},
};
use super::{bindings::BindingSystems, schedule::FrameSet};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<DrivingInput>()
        .init_resource::<Presses>()
        .init_resource::<Focus>()
        .add_message::<WindowFocused>()
        .add_systems(
            Update,
            (focus::track, pad::update, driving::read, presses::read)
                .chain()
                .in_set(FrameSet::Controls)
                .after(BindingSystems),
        );
}
