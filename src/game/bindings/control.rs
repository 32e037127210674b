//! One thing that a player can push, and its names in the settings and on the screen.

use bevy::prelude::*;

use super::layout::KeyboardLayout;

/// The axes that a pedal can be on. Each gives two pedal numbers, one for each way that it can move.
const PEDAL_AXES: [GamepadAxis; 6] = [
    GamepadAxis::LeftZ,
    GamepadAxis::RightZ,
    GamepadAxis::LeftStickX,
    GamepadAxis::LeftStickY,
    GamepadAxis::RightStickX,
    GamepadAxis::RightStickY,
];

#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
pub enum Control {
    Key(KeyCode),
    /// A button, a trigger or a [pedal](Self::pedal).
    Button(GamepadButton),
    /// Half of an axis that rests at its centre: `true` for the half to the right or up.
    Axis(GamepadAxis, bool),
}

impl Control {
    /// The analogue button that stands for an axis that rests at one end. `rises` means that it rests at -1.
    ///
    /// A pad that gilrs has no mapping for has its triggers on the Z axes. Any other pedal is a numbered
    /// `GamepadButton::Other`, which gilrs itself never reports. So a pedal is never confused with a wheel or a stick
    /// that has the same axis on another device.
    pub fn pedal(axis: GamepadAxis, rises: bool) -> Option<Self> {
        let button = match axis {
            GamepadAxis::LeftZ if rises => GamepadButton::LeftTrigger2,
            GamepadAxis::RightZ if rises => GamepadButton::RightTrigger2,
            _ => {
                let index = PEDAL_AXES.iter().position(|&known| known == axis)?;
                let first_number = if rises { 1 + PEDAL_AXES.len() } else { 1 };
                GamepadButton::Other((first_number + index) as u8)
            }
        };
        Some(Self::Button(button))
    }

    /// For a half axis, the pedal that moves the same way along it. The steering axis has none, since a separate set
    /// of pedals often uses it too.
    pub(super) fn pedal_on_same_axis(self) -> Option<Self> {
        match self {
            Self::Axis(GamepadAxis::LeftStickX, _) => None,
            Self::Axis(axis, is_positive) => Self::pedal(axis, is_positive),
            Self::Key(_) | Self::Button(_) => None,
        }
    }

    pub fn is_pad(self) -> bool {
        !matches!(self, Self::Key(_))
    }

    /// Its name in the settings, such as `KeyW`, `South` or `LeftStickX+`.
    pub(super) fn stored_name(self) -> String {
        match self {
            Self::Key(key) => format!("{key:?}"),
            Self::Button(button) => format!("{button:?}"),
            Self::Axis(axis, true) => format!("{axis:?}+"),
            Self::Axis(axis, false) => format!("{axis:?}-"),
        }
    }

    pub(super) fn parse_key(stored_name: &str) -> Option<Self> {
        ron::from_str(stored_name).ok().map(Self::Key)
    }

    pub(super) fn parse_pad(stored_name: &str) -> Option<Self> {
        match stored_name.strip_suffix(['+', '-']) {
            Some(axis) => {
                let axis = ron::from_str(axis).ok()?;
                Some(Self::Axis(axis, stored_name.ends_with('+')))
            }
            None => ron::from_str(stored_name).ok().map(Self::Button),
        }
    }

    /// Its name on the screen.
    pub fn label(self, layout: &KeyboardLayout) -> String {
        match self {
            Self::Key(key) => layout.label(key),
            Self::Button(button) => button_label(button),
            Self::Axis(axis, is_positive) => axis_label(axis, is_positive),
        }
    }
}

/// Buttons have their Xbox names.
fn button_label(button: GamepadButton) -> String {
    let label = match button {
        GamepadButton::South => "A",
        GamepadButton::East => "B",
        GamepadButton::West => "X",
        GamepadButton::North => "Y",
        GamepadButton::C => "C",
        GamepadButton::Z => "Z",
        GamepadButton::LeftTrigger => "LB",
        GamepadButton::RightTrigger => "RB",
        GamepadButton::LeftTrigger2 => "LT",
        GamepadButton::RightTrigger2 => "RT",
        GamepadButton::Select => "SELECT",
        GamepadButton::Start => "START",
        GamepadButton::Mode => "MODE",
        GamepadButton::LeftThumb => "LEFT CLICK",
        GamepadButton::RightThumb => "RIGHT CLICK",
        GamepadButton::DPadUp => "PAD UP",
        GamepadButton::DPadDown => "PAD DOWN",
        GamepadButton::DPadLeft => "PAD LEFT",
        GamepadButton::DPadRight => "PAD RIGHT",
        GamepadButton::Other(number) => return format!("PEDAL {number}"),
    };
    label.into()
}

fn axis_label(axis: GamepadAxis, is_positive: bool) -> String {
    let (name, negative, positive) = match axis {
        GamepadAxis::LeftStickX => ("STICK", "<", ">"),
        GamepadAxis::LeftStickY => ("STICK", "DOWN", "UP"),
        GamepadAxis::RightStickX => ("R STICK", "<", ">"),
        GamepadAxis::RightStickY => ("R STICK", "DOWN", "UP"),
        GamepadAxis::LeftZ => ("LEFT Z", "-", "+"),
        GamepadAxis::RightZ => ("RIGHT Z", "-", "+"),
        GamepadAxis::Other(_) => ("AXIS", "-", "+"),
    };
    let half = if is_positive { positive } else { negative };
    format!("{name} {half}")
}
