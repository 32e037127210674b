//! Each device's own moves and presses in a menu. These controls are fixed, so that no rebinding can lock a player out.

use bevy::{input::keyboard::KeyboardInput, prelude::*};

use super::{
    devices::{Device, Devices},
    pad::PRESS_POINT,
};
use crate::game::bindings::{
    Control::{self, Axis, Button, Key},
    Half,
};

/// How long a direction is held before it repeats, in seconds.
const REPEAT_DELAY: f32 = 0.4;
/// The seconds between its repeats.
const REPEAT_INTERVAL: f32 = 0.09;
/// A slow frame counts for no more seconds than this, so that a tap that spans one does not repeat.
const LONGEST_FRAME: f32 = 0.1;

#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
pub(crate) enum MenuAction {
    /// Right and down are positive.
    Step(IVec2),
    Accept,
    Back,
}

/// An action, and the controls for it on each kind of device.
struct Mapping {
    action: MenuAction,
    left_keys: &'static [Control],
    right_keys: &'static [Control],
    pad: &'static [Control],
}

const MAPPINGS: [Mapping; 6] = [
    Mapping {
        action: MenuAction::Step(IVec2::NEG_X),
        left_keys: &[Key(KeyCode::KeyA)],
        right_keys: &[Key(KeyCode::ArrowLeft)],
        pad: &[
            Button(GamepadButton::DPadLeft),
            Axis(GamepadAxis::LeftStickX, false),
        ],
    },
    Mapping {
        action: MenuAction::Step(IVec2::X),
        left_keys: &[Key(KeyCode::KeyD)],
        right_keys: &[Key(KeyCode::ArrowRight)],
        pad: &[
            Button(GamepadButton::DPadRight),
            Axis(GamepadAxis::LeftStickX, true),
        ],
    },
    Mapping {
        action: MenuAction::Step(IVec2::NEG_Y),
        left_keys: &[Key(KeyCode::KeyW)],
        right_keys: &[Key(KeyCode::ArrowUp)],
        pad: &[
            Button(GamepadButton::DPadUp),
            Axis(GamepadAxis::LeftStickY, true),
        ],
    },
    Mapping {
        action: MenuAction::Step(IVec2::Y),
        left_keys: &[Key(KeyCode::KeyS)],
        right_keys: &[Key(KeyCode::ArrowDown)],
        pad: &[
            Button(GamepadButton::DPadDown),
            Axis(GamepadAxis::LeftStickY, false),
        ],
    },
    Mapping {
        action: MenuAction::Accept,
        left_keys: &[Key(KeyCode::Space)],
        right_keys: &[Key(KeyCode::Enter), Key(KeyCode::NumpadEnter)],
        pad: &[Button(GamepadButton::South)],
    },
    Mapping {
        action: MenuAction::Back,
        left_keys: &[Key(KeyCode::Tab)],
        right_keys: &[Key(KeyCode::Backspace)],
        pad: &[Button(GamepadButton::East)],
    },
];

impl Mapping {
    fn controls(&self, device: Device) -> &'static [Control] {
        match device {
            Device::Keys(Half::Left) => self.left_keys,
            Device::Keys(Half::Right) => self.right_keys,
            Device::All | Device::Pad(_) => self.pad,
        }
    }
}

/// Whether a key moves the focus in a menu.
pub(super) fn is_step_key(key: KeyCode) -> bool {
    MAPPINGS.iter().any(|mapping| {
        matches!(mapping.action, MenuAction::Step(_))
            && (mapping.left_keys.contains(&Key(key)) || mapping.right_keys.contains(&Key(key)))
    })
}

#[derive(Clone, Copy, Debug, Reflect)]
pub(crate) struct DevicePress {
    pub device: Device,
    pub action: MenuAction,
}

/// What was pressed in this frame, and by whom.
#[derive(Resource, Default, Reflect)]
#[reflect(Resource)]
pub(crate) struct DevicePresses {
    pub presses: Vec<DevicePress>,
    /// The letters that the keyboard typed. A backspace is [`Self::BACKSPACE`].
    pub typed: String,
}

impl DevicePresses {
    pub const BACKSPACE: char = '\u{8}';
}

/// The direction that was pressed last, while it is held and nothing else has been pressed.
#[derive(Clone, Copy)]
pub(super) struct Repeat {
    press: DevicePress,
    controls: &'static [Control],
    seconds_left: f32,
}

pub(super) fn read(
    devices: Devices,
    time: Res<Time<Real>>,
    mut frame: ResMut<DevicePresses>,
    mut repeat: Local<Option<Repeat>>,
) {
    frame.presses.clear();
    // Any press ends a repeat, so that one player's held stick cannot keep the focus from another.
    if devices.just_pressed(Device::All).next().is_some() {
        *repeat = None;
    }
    *repeat = repeat.filter(|held| held.is_held(&devices));
    if let Some(held) = &mut *repeat {
        frame.presses.extend(held.advance(time.delta_secs()));
    }

    let halves = Half::BOTH.map(Device::Keys);
    for device in halves.into_iter().chain(devices.connected_pads()) {
        for mapping in &MAPPINGS {
            let controls = mapping.controls(device);
            if !devices.any_just_pressed(device, controls) {
                continue;
            }
            let press = DevicePress {
                device,
                action: mapping.action,
            };
            frame.presses.push(press);
            if let MenuAction::Step(_) = press.action {
                *repeat = Some(Repeat {
                    press,
                    controls,
                    seconds_left: REPEAT_DELAY,
                });
            }
        }
    }
}

impl Repeat {
    fn is_held(&self, devices: &Devices) -> bool {
        let is_down = |&control: &Control| devices.value(self.press.device, control) > PRESS_POINT;
        self.controls.iter().any(is_down)
    }

    /// Returns the press, if it is due again.
    fn advance(&mut self, seconds: f32) -> Option<DevicePress> {
        self.seconds_left -= seconds.min(LONGEST_FRAME);
        if self.seconds_left > 0.0 {
            return None;
        }
        self.seconds_left = REPEAT_INTERVAL;
        Some(self.press)
    }
}

pub(super) fn read_typing(
    mut inputs: MessageReader<KeyboardInput>,
    mut frame: ResMut<DevicePresses>,
) {
    frame.typed.clear();
    for input in inputs.read().filter(|input| input.state.is_pressed()) {
        if input.key_code == KeyCode::Backspace {
            frame.typed.push(DevicePresses::BACKSPACE);
        } else if let Some(text) = &input.text {
            frame.typed.push_str(text);
        }
    }
}
