//! The presses that work the menus and the cameras. The menus' controls are fixed, so that no rebinding can lock a
//! player out of them.

use bevy::prelude::*;

use super::{devices::Devices, pad::PRESS_POINT};
use crate::{
    game::bindings::Control::{self, Axis, Button, Key},
    store::settings::Action,
};

/// How long a direction is held before it repeats, in seconds.
const REPEAT_DELAY: f32 = 0.4;
/// The seconds between its repeats.
const REPEAT_INTERVAL: f32 = 0.09;
/// A slow frame counts for no more seconds than this, so that a tap that spans one does not repeat.
const LONGEST_FRAME: f32 = 0.1;

const ACCEPT: [Control; 4] = [
    Key(KeyCode::Enter),
    Key(KeyCode::NumpadEnter),
    Key(KeyCode::Space),
    Button(GamepadButton::South),
];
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

/// A way to move in a menu, and the controls for it.
struct Direction {
    step: IVec2,
    controls: [Control; 4],
}

const DIRECTIONS: [Direction; 4] = [
    Direction {
        step: IVec2::NEG_X,
        controls: [
            Key(KeyCode::ArrowLeft),
            Key(KeyCode::KeyA),
            Button(GamepadButton::DPadLeft),
            Axis(GamepadAxis::LeftStickX, false),
        ],
    },
    Direction {
        step: IVec2::X,
        controls: [
            Key(KeyCode::ArrowRight),
            Key(KeyCode::KeyD),
            Button(GamepadButton::DPadRight),
            Axis(GamepadAxis::LeftStickX, true),
        ],
    },
    Direction {
        step: IVec2::NEG_Y,
        controls: [
            Key(KeyCode::ArrowUp),
            Key(KeyCode::KeyW),
            Button(GamepadButton::DPadUp),
            Axis(GamepadAxis::LeftStickY, true),
        ],
    },
    Direction {
        step: IVec2::Y,
        controls: [
            Key(KeyCode::ArrowDown),
            Key(KeyCode::KeyS),
            Button(GamepadButton::DPadDown),
            Axis(GamepadAxis::LeftStickY, false),
        ],
    },
];

/// The buttons that went down in this frame.
#[derive(Resource, Clone, Copy, Default, Reflect)]
#[reflect(Resource)]
pub(crate) struct Presses {
    pub restart: bool,
    pub camera: bool,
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
    time: Res<Time<Real>>,
    mut presses: ResMut<Presses>,
    mut repeat: Local<KeyRepeat>,
) {
    let first = devices.just_pressed().next();
    *presses = Presses {
        restart: devices.action_just_pressed(Action::Restart),
        camera: devices.action_just_pressed(Action::Camera),
        pause: devices.action_just_pressed(Action::Pause) || devices.any_just_pressed(&PAUSE),
        accept: devices.any_just_pressed(&ACCEPT),
        back: devices.any_just_pressed(&BACK),
        secondary: devices.any_just_pressed(&SECONDARY)
            || devices.any_just_pressed(&[v_key(&devices)]),
        step: repeat.step(&devices, time.delta_secs()),
        any: first,
        is_on_pad: first.map_or(presses.is_on_pad, Control::is_pad),
        look: look(&devices),
    };
}

/// The menus' hints say V, so this key goes by its letter, unless the layout has no V to spare.
fn v_key(devices: &Devices) -> Control {
    let moves = |key| {
        DIRECTIONS
            .iter()
            .any(|direction| direction.controls.contains(&Key(key)))
    };
    match devices.bindings.layout.key_for('v') {
        Some(key) if !moves(key) => Key(key),
        _ => Key(KeyCode::KeyV),
    }
}

/// Repeats a direction that is held.
#[derive(Default)]
pub(super) struct KeyRepeat {
    seconds_left: f32,
}

impl KeyRepeat {
    /// This frame's move in a menu.
    fn step(&mut self, devices: &Devices, seconds: f32) -> IVec2 {
        let mut pressed = IVec2::ZERO;
        let mut held = IVec2::ZERO;
        for Direction { step, controls } in DIRECTIONS {
            if devices.any_just_pressed(&controls) {
                pressed += step;
            }
            if controls.iter().any(|&own| devices.value(own) > PRESS_POINT) {
                held += step;
            }
        }

        if pressed != IVec2::ZERO || held == IVec2::ZERO {
            self.seconds_left = REPEAT_DELAY;
            return pressed;
        }

        self.seconds_left -= seconds.min(LONGEST_FRAME);
        if self.seconds_left > 0.0 {
            return IVec2::ZERO;
        }
        self.seconds_left = REPEAT_INTERVAL;
        held
    }
}

fn look(devices: &Devices) -> Vec3 {
    let [key_up, key_left, key_down, key_right] = LOOK_KEYS.map(|key| devices.value(Key(key)));
    let [key_out, key_in] = ZOOM_KEYS.map(|key| devices.value(Key(key)));
    let button = |button| devices.value(Button(button));
    let stick = |axis| devices.value(Axis(axis, true)) - devices.value(Axis(axis, false));

    let right = key_right - key_left + stick(GamepadAxis::RightStickX);
    let up = key_up - key_down + stick(GamepadAxis::RightStickY);
    let closer = key_in + button(GamepadButton::RightTrigger2);
    let further = key_out + button(GamepadButton::LeftTrigger2);
    Vec3::new(right, up, closer - further)
}
