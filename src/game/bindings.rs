//! Which keys and which of a pad's controls do what. Keys go by their place on the keyboard, so they suit any layout.

use bevy::prelude::*;

use crate::store::settings::{Action, Settings};

/// Each action, what it is called, and its usual two keys and two pad controls.
pub const ACTIONS: [(Action, &str, [&str; 4]); 11] = [
    (
        Action::Throttle,
        "THROTTLE",
        ["ArrowUp", "KeyW", "RightTrigger2", "South"],
    ),
    (
        Action::Brake,
        "BRAKE",
        ["ArrowDown", "KeyS", "LeftTrigger2", ""],
    ),
    (
        Action::Left,
        "LEFT",
        ["ArrowLeft", "KeyA", "LeftStickX-", "DPadLeft"],
    ),
    (
        Action::Right,
        "RIGHT",
        ["ArrowRight", "KeyD", "LeftStickX+", "DPadRight"],
    ),
    (
        Action::Handbrake,
        "DRIFT",
        ["Space", "", "West", "RightTrigger"],
    ),
    (
        Action::Boost,
        "BOOST",
        ["ShiftLeft", "ShiftRight", "LeftTrigger", ""],
    ),
    (
        Action::Respawn,
        "BACK TO ROAD",
        ["Enter", "NumpadEnter", "East", ""],
    ),
    (
        Action::Restart,
        "RESTART",
        ["KeyR", "Backspace", "North", ""],
    ),
    (Action::Rewind, "REWIND", ["KeyE", "", "DPadDown", ""]),
    (Action::Camera, "CAMERA", ["KeyC", "", "Select", ""]),
    (Action::Pause, "PAUSE", ["Escape", "KeyP", "Start", ""]),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Control {
    Key(KeyCode),
    Button(GamepadButton),
    /// And whether it is pushed right or up.
    Axis(GamepadAxis, bool),
}

impl Control {
    /// From its name in the settings.
    fn parse(name: &str, is_pad: bool) -> Option<Self> {
        match name.strip_suffix(['+', '-']) {
            _ if !is_pad => ron::from_str(name).ok().map(Self::Key),
            Some(axis) => Some(Self::Axis(ron::from_str(axis).ok()?, name.ends_with('+'))),
            None => ron::from_str(name).ok().map(Self::Button),
        }
    }

    pub fn name(self) -> String {
        match self {
            Self::Key(key) => format!("{key:?}"),
            Self::Button(button) => format!("{button:?}"),
            Self::Axis(axis, is_positive) => {
                format!("{axis:?}{}", if is_positive { '+' } else { '-' })
            }
        }
    }

    pub fn is_pad(self) -> bool {
        !matches!(self, Self::Key(_))
    }

    /// As a player would call it.
    pub fn label(self) -> String {
        const WORDS: [(&str, &str); 27] = [
            ("Key", ""),
            ("Digit", ""),
            ("ArrowUp", "UP ARROW"),
            ("ArrowDown", "DOWN ARROW"),
            ("ArrowLeft", "LEFT ARROW"),
            ("ArrowRight", "RIGHT ARROW"),
            ("Numpad", "NUM "),
            ("Escape", "ESC"),
            ("ShiftLeft", "SHIFT"),
            ("ShiftRight", "R SHIFT"),
            ("Control", "CTRL "),
            ("LeftTrigger2", "LT"),
            ("RightTrigger2", "RT"),
            ("LeftTrigger", "LB"),
            ("RightTrigger", "RB"),
            ("South", "A"),
            ("East", "B"),
            ("West", "X"),
            ("North", "Y"),
            ("DPad", "PAD "),
            ("LeftStick", "STICK "),
            ("RightStick", "R STICK "),
            ("X-", "<"),
            ("X+", ">"),
            ("Y+", "UP"),
            ("Y-", "DOWN"),
            ("Thumb", " CLICK"),
        ];
        WORDS
            .iter()
            .fold(self.name(), |name, (word, label)| name.replace(word, label))
            .to_uppercase()
    }
}

#[derive(Clone, Debug)]
pub struct Bindings([[Option<Control>; 4]; ACTIONS.len()]);

impl Bindings {
    pub fn of(settings: &Settings) -> Self {
        Self(ACTIONS.map(|(action, ..)| {
            let names = Self::names(settings, action);
            std::array::from_fn(|slot| Control::parse(&names[slot], slot >= 2))
        }))
    }

    fn names(settings: &Settings, action: Action) -> [String; 4] {
        settings
            .controls
            .get(&action)
            .cloned()
            .unwrap_or_else(|| ACTIONS[action as usize].2.map(String::from))
    }

    pub fn bind(settings: &mut Settings, action: Action, slot: usize, control: Option<Control>) {
        let mut names = Self::names(settings, action);
        names[slot] = control.map(Control::name).unwrap_or_default();
        settings.controls.insert(action, names);
    }

    pub fn slots(&self, action: Action) -> [Option<Control>; 4] {
        self.0[action as usize]
    }

    /// The first control for an action on the keys or on the pad.
    pub fn label(&self, action: Action, is_pad: bool) -> String {
        self.slots(action)
            .into_iter()
            .flatten()
            .find(|control| control.is_pad() == is_pad)
            .map_or("(NONE)".into(), Control::label)
    }

    /// The name of another action that has this control too.
    pub fn conflict(&self, action: Action, control: Control) -> Option<&'static str> {
        ACTIONS
            .iter()
            .find(|(other, ..)| *other != action && self.slots(*other).contains(&Some(control)))
            .map(|(_, name, _)| *name)
    }
}
