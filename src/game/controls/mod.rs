//! Turns the keys and the pads into the cars' input and the menus' presses.

mod devices;
mod driving;
mod focus;
mod navigation;
mod pad;
mod presses;
mod seating;
mod sensor;

use bevy::{prelude::*, window::WindowFocused};

pub(crate) use self::{
    devices::Device,
    driving::DrivingInput,
    focus::Focus,
    navigation::{DevicePresses, MenuAction},
    presses::{LOOK_KEYS, Presses, ZOOM_KEYS},
    seating::{SeatDevices, Seating},
};
use super::{bindings::BindingSystems, schedule::FrameSet};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<DrivingInput>()
        .init_resource::<Presses>()
        .init_resource::<DevicePresses>()
        .init_resource::<Seating>()
        .init_resource::<Focus>()
        .add_message::<WindowFocused>()
        .add_systems(
            Update,
            (
                focus::track,
                pad::update,
                seating::update,
                driving::read,
                navigation::read,
                navigation::read_typing,
                presses::read,
            )
                .chain()
                .in_set(FrameSet::Controls)
                .after(BindingSystems),
        );
}
