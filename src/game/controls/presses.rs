//! The presses that work the menus and the cameras, from whichever device they come.

use std::collections::VecDeque;

use bevy::prelude::*;

use super::{
    devices::{Device, Devices},
    navigation::{DevicePresses, MenuAction, is_step_key},
    seating::SeatDevices,
};
use crate::{
    game::bindings::Control::{self, Axis, Button, Key},
    sim::MAX_SEATS,
    store::settings::Action,
};

const BACK: [Control; 3] = [
    Key(KeyCode::Escape),
    Button(GamepadButton::East),
    Button(GamepadButton::Start),
];
const PAUSE: [Control; 2] = [Key(KeyCode::Escape), Button(GamepadButton::Start)];
/// The key for V does this too; see [`v_key`].
const SECONDARY: [Control; 2] = [Key(KeyCode::Delete), Button(GamepadButton::West)];

/// The keys that move a free camera up, left, down and right, and those that zoom it out and in.
pub(crate) const LOOK_KEYS: [KeyCode; 4] =
    [KeyCode::KeyI, KeyCode::KeyJ, KeyCode::KeyK, KeyCode::KeyL];
pub(crate) const ZOOM_KEYS: [KeyCode; 2] = [KeyCode::KeyU, KeyCode::KeyO];

/// The buttons that went down in this frame.
#[derive(Resource, Clone, Copy, Default, Reflect)]
#[reflect(Resource)]
pub(crate) struct Presses {
    pub restart: bool,
    pub camera: bool,
    /// The same for each seat's own device.
    pub seat_cameras: [bool; MAX_SEATS],
    pub pause: bool,
    pub accept: bool,
    pub back: bool,
    /// A screen's secondary action, such as clearing a binding.
    pub secondary: bool,
    /// The move in a menu. Right and down are positive.
    pub step: IVec2,
    /// The first control that went down, whatever it does.
    pub any: Option<Control>,
    /// Whether the last thing to be pressed, in any frame, was on a pad.
    pub is_on_pad: bool,
    /// What is held to move a free camera: right, up and closer.
    pub look: Vec3,
}

impl Presses {
    /// Returns the presses and clears them, so that each acts once.
    pub fn take(&mut self) -> Self {
        let cleared = Self {
            is_on_pad: self.is_on_pad,
            look: self.look,
            ..Self::default()
        };
        std::mem::replace(self, cleared)
    }
}

pub(super) fn read(
    devices: Devices,
    seats: SeatDevices,
    frame: Res<DevicePresses>,
    mut presses: ResMut<Presses>,
    mut steps: Local<VecDeque<IVec2>>,
) {
    // A menu takes one step in a frame, so those that come together wait their turn.
    for press in &frame.presses {
        if let MenuAction::Step(step) = press.action {
            steps.push_back(step);
        }
    }

    let has_action = |action| devices.action_just_pressed(Device::All, action);
    let has_any = |controls: &[Control]| devices.any_just_pressed(Device::All, controls);
    let has_camera = |seat| {
        let device = seats.of(seat);
        device.is_some_and(|device| devices.action_just_pressed(device, Action::Camera))
    };
    let first = devices.just_pressed(Device::All).next();
    *presses = Presses {
        restart: has_action(Action::Restart),
        camera: has_action(Action::Camera),
        seat_cameras: std::array::from_fn(has_camera),
        pause: has_action(Action::Pause) || has_any(&PAUSE),
        accept: frame
            .presses
            .iter()
            .any(|press| press.action == MenuAction::Accept),
        back: has_any(&BACK),
        secondary: has_any(&SECONDARY) || has_any(&[v_key(&devices)]),
        step: steps.pop_front().unwrap_or_default(),
        any: first,
        is_on_pad: first.map_or(presses.is_on_pad, Control::is_pad),
        look: look(&devices),
    };
}

/// The menus' hints say V, so this key goes by its letter, unless the layout has no V to spare.
fn v_key(devices: &Devices) -> Control {
    match devices.bindings.layout.key_for('v') {
        Some(key) if !is_step_key(key) => Key(key),
        _ => Key(KeyCode::KeyV),
    }
}

fn look(devices: &Devices) -> Vec3 {
    let value = |control| devices.value(Device::All, control);
    let [key_up, key_left, key_down, key_right] = LOOK_KEYS.map(|key| value(Key(key)));
    let [key_out, key_in] = ZOOM_KEYS.map(|key| value(Key(key)));
    let button = |button| value(Button(button));
    let stick = |axis| value(Axis(axis, true)) - value(Axis(axis, false));

    let right = key_right - key_left + stick(GamepadAxis::RightStickX);
    let up = key_up - key_down + stick(GamepadAxis::RightStickY);
    let closer = key_in + button(GamepadButton::RightTrigger2);
    let further = key_out + button(GamepadButton::LeftTrigger2);
    Vec3::new(right, up, closer - further)
}
