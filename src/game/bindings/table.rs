//! The controls of each action: the defaults, with the player's changes.

use bevy::prelude::*;

use super::{
    control::Control,
    halves::{self, Half},
    layout::KeyboardLayout,
};
use crate::store::settings::{Action, Settings};

/// Each action has this many slots for controls: first those for keys, and then those for a pad.
const SLOTS: usize = 4;
const KEY_SLOTS: usize = 2;

/// Each action in the order of its enum, with its name in the menus and its default controls.
pub const ACTIONS: [(Action, &str, [&str; SLOTS]); 11] = [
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
        "BOOST, ITEM",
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

pub(crate) fn is_pad_slot(slot: usize) -> bool {
    slot >= KEY_SLOTS
}

/// The controls of every action.
#[derive(Resource, Debug, Reflect)]
#[reflect(Resource)]
pub struct Bindings {
    slots: [[Option<Control>; SLOTS]; ACTIONS.len()],
    /// Each action's key on each half of a shared keyboard.
    halves: [[Option<Control>; 2]; ACTIONS.len()],
    /// What the player's keys are called.
    pub layout: KeyboardLayout,
}

impl Bindings {
    /// The defaults, with the player's changes.
    pub fn of(settings: &Settings) -> Self {
        let slots = ACTIONS.map(|(action, ..)| {
            let names = stored_names(settings, action);
            std::array::from_fn(|slot| {
                if is_pad_slot(slot) {
                    Control::parse_pad(&names[slot])
                } else {
                    Control::parse_key(&names[slot])
                }
            })
        });
        Self {
            slots,
            halves: ACTIONS.map(|(action, ..)| halves::keys_of(settings, action)),
            layout: KeyboardLayout::default(),
        }
    }

    /// Takes the controls of new settings, and keeps the keys' names.
    pub(super) fn update(&mut self, settings: &Settings) {
        let new = Self::of(settings);
        self.slots = new.slots;
        self.halves = new.halves;
    }

    /// Puts a control in one of an action's slots, or empties the slot.
    pub fn bind(settings: &mut Settings, action: Action, slot: usize, control: Option<Control>) {
        let mut names = stored_names(settings, action);
        names[slot] = control.map(Control::stored_name).unwrap_or_default();
        settings.controls.insert(action, names);
    }

    /// As [`Self::bind`], for a half of a shared keyboard.
    pub fn bind_half(settings: &mut Settings, action: Action, half: Half, key: Option<Control>) {
        halves::bind(settings, action, half, key);
    }

    pub fn key_on(&self, half: Half, action: Action) -> Option<Control> {
        self.halves[action as usize][half as usize]
    }

    /// The name of another action that has the same key as this one, on either half.
    pub fn half_conflict(&self, half: Half, action: Action) -> Option<&'static str> {
        let key = self.key_on(half, action)?;
        for (other, name, _) in ACTIONS {
            for other_half in Half::BOTH {
                let is_itself = other == action && other_half == half;
                if !is_itself && self.key_on(other_half, other) == Some(key) {
                    return Some(name);
                }
            }
        }
        self.slots(Action::Pause)
            .contains(&Some(key))
            .then_some("PAUSE")
    }

    pub fn slots(&self, action: Action) -> [Option<Control>; SLOTS] {
        self.slots[action as usize]
    }

    /// Every control that works an action. A half axis that is bound stands for a pedal on that axis too.
    pub fn controls(&self, action: Action) -> impl Iterator<Item = Control> {
        let bound = self.slots(action).into_iter().flatten();
        let pedals = bound.clone().filter_map(Control::pedal_on_same_axis);
        bound.chain(pedals)
    }

    /// An action's first control on a pad, or else its first key.
    pub fn first(&self, action: Action, is_pad: bool) -> Option<Control> {
        let mut bound = self.slots(action).into_iter().flatten();
        bound.find(|control| control.is_pad() == is_pad)
    }

    /// What to tell the player to press for an action.
    pub fn label(&self, action: Action, is_pad: bool) -> String {
        self.label_of(self.first(action, is_pad))
    }

    pub fn label_of(&self, control: Option<Control>) -> String {
        match control {
            Some(control) => control.label(&self.layout),
            None => "(NONE)".into(),
        }
    }

    /// The name of another action that has this control too.
    pub fn conflict(&self, action: Action, control: Control) -> Option<&'static str> {
        for (other, name, _) in ACTIONS {
            if other != action && self.slots(other).contains(&Some(control)) {
                return Some(name);
            }
        }
        None
    }
}

/// An action's controls as the settings name them.
fn stored_names(settings: &Settings, action: Action) -> [String; SLOTS] {
    let (_, _, defaults) = ACTIONS[action as usize];
    match settings.controls.get(&action) {
        Some(names) => names.clone(),
        None => defaults.map(String::from),
    }
}
