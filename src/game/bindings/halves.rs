//! The keys of two players at one keyboard.

use bevy::prelude::*;

use super::control::Control;
use crate::store::settings::{Action, Settings};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect)]
pub enum Half {
    Left,
    Right,
}

/// The actions that a half has, with the default key of each half. Pausing is shared, and restarting is in its menu.
pub const HALF_ACTIONS: [(Action, [&str; 2]); 8] = [
    (Action::Throttle, ["KeyW", "ArrowUp"]),
    (Action::Brake, ["KeyS", "ArrowDown"]),
    (Action::Left, ["KeyA", "ArrowLeft"]),
    (Action::Right, ["KeyD", "ArrowRight"]),
    (Action::Handbrake, ["Space", "Slash"]),
    // Not the Shift keys, since five taps of one open Windows' Sticky Keys.
    (Action::Boost, ["KeyE", "Period"]),
    (Action::Respawn, ["KeyQ", "Enter"]),
    (Action::Camera, ["KeyC", "Comma"]),
];

impl Half {
    pub const BOTH: [Self; 2] = [Self::Left, Self::Right];

    pub fn name(self) -> &'static str {
        match self {
            Self::Left => "LEFT KEYS",
            Self::Right => "RIGHT KEYS",
        }
    }
}

/// An action's key on each half.
pub(super) fn keys_of(settings: &Settings, action: Action) -> [Option<Control>; 2] {
    stored_names(settings, action).map(|name| Control::parse_key(&name))
}

pub(super) fn bind(settings: &mut Settings, action: Action, half: Half, key: Option<Control>) {
    let mut names = stored_names(settings, action);
    names[half as usize] = key.map(Control::stored_name).unwrap_or_default();
    settings.half_keyboards.insert(action, names);
}

fn stored_names(settings: &Settings, action: Action) -> [String; 2] {
    if let Some(names) = settings.half_keyboards.get(&action) {
        return names.clone();
    }
    match HALF_ACTIONS.iter().find(|(own, _)| *own == action) {
        Some((_, defaults)) => defaults.map(String::from),
        None => Default::default(),
    }
}
