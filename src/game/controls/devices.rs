//! The keyboard and all the pads, read as one device.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{focus::Focus, pad::Pad};
use crate::{
    game::{
        bindings::{Bindings, Control},
        profile::Profile,
        ui::UiContext,
    },
    store::settings::Action,
};

/// The share of its travel at which a stick or a trigger counts as fully pushed. Worn ones never reach 1.
const FULL_TRAVEL: f32 = 0.97;

#[derive(SystemParam)]
pub(super) struct Devices<'w, 's> {
    keys: Res<'w, ButtonInput<KeyCode>>,
    pads: Query<'w, 's, &'static Pad, With<Gamepad>>,
    focus: Res<'w, Focus>,
    context: Res<'w, UiContext>,
    pub profile: Res<'w, Profile>,
    pub bindings: Res<'w, Bindings>,
}

impl Devices<'_, '_> {
    /// The keyboard, unless someone is typing in a text field.
    fn keyboard(&self) -> Option<&ButtonInput<KeyCode>> {
        if self.context.egui_wants_keyboard_input() {
            None
        } else {
            Some(&self.keys)
        }
    }

    /// The pads, unless the player has gone to another window.
    fn pads(&self) -> impl Iterator<Item = &Pad> {
        self.pads.iter().filter(|_| *self.focus != Focus::Lost)
    }

    /// How far a control is pushed past the dead zone, from 0 to 1.
    pub fn value(&self, control: Control) -> f32 {
        if let Control::Key(key) = control {
            let is_held = self.keyboard().is_some_and(|keys| keys.pressed(key));
            return f32::from(is_held);
        }

        let travel = self
            .pads()
            .map(|pad| pad.travel(control))
            .fold(0.0, f32::max);
        let dead_zone = self.profile.settings.dead_zone as f32 / 100.0;
        ((travel - dead_zone) / (FULL_TRAVEL - dead_zone)).clamp(0.0, 1.0)
    }

    /// The controls that went down in this frame, even those that are already up again.
    pub fn just_pressed(&self) -> impl Iterator<Item = Control> {
        let keys = self
            .keyboard()
            .into_iter()
            .flat_map(|keys| keys.get_just_pressed())
            .map(|&key| Control::Key(key));
        keys.chain(self.pads().flat_map(Pad::just_pressed))
    }

    pub fn any_just_pressed(&self, controls: &[Control]) -> bool {
        self.just_pressed()
            .any(|control| controls.contains(&control))
    }

    /// The value of whichever of an action's controls is pushed furthest.
    pub fn action_value(&self, action: Action) -> f32 {
        let controls = self.bindings.controls(action);
        controls
            .map(|control| self.value(control))
            .fold(0.0, f32::max)
    }

    pub fn action_just_pressed(&self, action: Action) -> bool {
        let mut controls = self.bindings.controls(action);
        controls.any(|control| self.any_just_pressed(&[control]))
    }
}
