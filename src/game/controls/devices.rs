//! Reads the keyboard and the pads: all as one for a lone player, or each by itself.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{focus::Focus, pad::Pad};
use crate::{
    game::{
        bindings::{Bindings, Control, Half},
        profile::Profile,
        ui::UiContext,
    },
    store::settings::Action,
};

/// The share of its travel at which a stick or a trigger counts as fully pushed. Worn ones never reach 1.
const FULL_TRAVEL: f32 = 0.97;

/// What a player drives with.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
pub(crate) enum Device {
    /// The whole keyboard and every pad.
    All,
    Keys(Half),
    Pad(Entity),
}

impl Device {
    /// The control to tell its player of, for an action. `is_on_pad` is whether a pad was used last.
    pub fn control_for(
        self,
        action: Action,
        bindings: &Bindings,
        is_on_pad: bool,
    ) -> Option<Control> {
        match self {
            Self::All => bindings.first(action, is_on_pad),
            Self::Keys(half) => bindings.key_on(half, action),
            Self::Pad(_) => bindings.first(action, true),
        }
    }
}

#[derive(SystemParam)]
pub(super) struct Devices<'w, 's> {
    keys: Res<'w, ButtonInput<KeyCode>>,
    pads: Query<'w, 's, (Entity, &'static Pad), With<Gamepad>>,
    focus: Res<'w, Focus>,
    context: Res<'w, UiContext>,
    pub profile: Res<'w, Profile>,
    pub bindings: Res<'w, Bindings>,
}

impl Devices<'_, '_> {
    /// A device's keyboard, unless someone is typing in a text field.
    fn keyboard(&self, device: Device) -> Option<&ButtonInput<KeyCode>> {
        if matches!(device, Device::Pad(_)) || self.context.egui_wants_keyboard_input() {
            None
        } else {
            Some(&self.keys)
        }
    }

    /// A device's pads, unless the player has gone to another window.
    fn pads(&self, device: Device) -> impl Iterator<Item = &Pad> {
        let is_heard = move |entity| {
            *self.focus != Focus::Lost && (device == Device::All || device == Device::Pad(entity))
        };
        let heard = self
            .pads
            .iter()
            .filter(move |&(entity, _)| is_heard(entity));
        heard.map(|(_, pad)| pad)
    }

    pub fn connected_pads(&self) -> impl Iterator<Item = Device> {
        self.pads.iter().map(|(entity, _)| Device::Pad(entity))
    }

    /// How far a control is pushed past the dead zone, from 0 to 1.
    pub fn value(&self, device: Device, control: Control) -> f32 {
        if let Control::Key(key) = control {
            let is_held = self.keyboard(device).is_some_and(|keys| keys.pressed(key));
            return f32::from(is_held);
        }

        let travel = self
            .pads(device)
            .map(|pad| pad.travel(control))
            .fold(0.0, f32::max);
        let dead_zone = self.profile.settings.dead_zone as f32 / 100.0;
        ((travel - dead_zone) / (FULL_TRAVEL - dead_zone)).clamp(0.0, 1.0)
    }

    /// The controls that went down in this frame, even those that are already up again.
    pub fn just_pressed(&self, device: Device) -> impl Iterator<Item = Control> {
        let keys = self
            .keyboard(device)
            .into_iter()
            .flat_map(|keys| keys.get_just_pressed())
            .map(|&key| Control::Key(key));
        keys.chain(self.pads(device).flat_map(Pad::just_pressed))
    }

    pub fn any_just_pressed(&self, device: Device, controls: &[Control]) -> bool {
        self.just_pressed(device)
            .any(|control| controls.contains(&control))
    }

    /// The value of whichever of an action's controls is pushed furthest.
    pub fn action_value(&self, device: Device, action: Action) -> f32 {
        self.controls(device, action)
            .map(|control| self.value(device, control))
            .fold(0.0, f32::max)
    }

    pub fn action_just_pressed(&self, device: Device, action: Action) -> bool {
        self.controls(device, action)
            .any(|control| self.any_just_pressed(device, &[control]))
    }

    fn controls(&self, device: Device, action: Action) -> impl Iterator<Item = Control> {
        let (half_key, usual) = match device {
            Device::Keys(half) => (self.bindings.key_on(half, action), None),
            Device::All | Device::Pad(_) => (None, Some(self.bindings.controls(action))),
        };
        half_key.into_iter().chain(usual.into_iter().flatten())
    }
}
