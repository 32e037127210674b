//! Keeps the [`Bindings`] up with the settings, and learns the keys' names from presses.

use bevy::{
    input::keyboard::{Key, KeyboardInput},
    prelude::*,
};

use super::table::Bindings;
use crate::game::{profile::Profile, schedule::FrameSet};

/// While one of these is held, a key types something other than its name.
const MODIFIERS: [KeyCode; 6] = [
    KeyCode::ShiftLeft,
    KeyCode::ShiftRight,
    KeyCode::ControlLeft,
    KeyCode::ControlRight,
    KeyCode::AltLeft,
    KeyCode::AltRight,
];

#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct BindingSystems;

pub(crate) fn plugin(app: &mut App) {
    let bindings = Bindings::of(&app.world().resource::<Profile>().settings);
    app.insert_resource(bindings).add_systems(
        Update,
        (
            follow_settings.run_if(resource_changed::<Profile>),
            learn_from_presses,
        )
            .in_set(BindingSystems)
            .in_set(FrameSet::Controls),
    );
}

fn follow_settings(profile: Res<Profile>, mut bindings: ResMut<Bindings>) {
    bindings.update(&profile.settings);
}

fn learn_from_presses(
    mut inputs: MessageReader<KeyboardInput>,
    keys: Res<ButtonInput<KeyCode>>,
    mut bindings: ResMut<Bindings>,
    mut follows_dead_key: Local<bool>,
) {
    let has_modifier = keys.any_pressed(MODIFIERS) || keys.any_just_released(MODIFIERS);
    for input in inputs.read().filter(|input| input.state.is_pressed()) {
        // After a dead key, the next may report its letter with the accent on.
        let is_plain = !has_modifier && !*follows_dead_key;
        *follows_dead_key = matches!(input.logical_key, Key::Dead(_));

        let letter = match &input.logical_key {
            Key::Character(text) => text.parse().ok(),
            Key::Dead(accent) => *accent,
            _ => None,
        };
        if is_plain && let Some(letter) = letter {
            bindings.layout.set(input.key_code, letter);
        }
    }
}
