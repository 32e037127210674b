//! The car's input, from the controls that the player has bound.

use bevy::prelude::*;

use super::Devices;
use crate::{sim::Input, store::settings::Action};

/// An analogue control that is bound to an on-or-off action turns it on past this value.
const SWITCH_POINT: f32 = 0.5;

/// The input for the next ticks.
#[derive(Resource, Default)]
pub struct Driving {
    held: Input,
    /// What has been pressed since the last tick, even if it has been let go again.
    tapped: Input,
    /// The way that was steered last: -1 for left, 1 for right. It wins while both are held.
    latest_steer: f64,
    pub is_rewinding: bool,
}

impl Driving {
    /// The input for one tick, which uses up the taps.
    pub fn take(&mut self) -> Input {
        merge(self.held, std::mem::take(&mut self.tapped))
    }

    /// Whether the throttle is up.
    pub fn is_idle(&self) -> bool {
        self.held.throttle == 0
    }

    pub fn forget_taps(&mut self) {
        self.tapped = Input::default();
    }
}

pub(super) fn read(devices: Devices, mut driving: ResMut<Driving>) {
    let tapped = input_from(|action| tap_value(&devices, action), 0.0);
    if tapped.steer != 0 {
        driving.latest_steer = tapped.steer().signum();
    }
    driving.tapped = merge(tapped, driving.tapped);

    driving.held = input_from(|action| devices.action_value(action), driving.latest_steer);
    if devices.player.settings.auto_throttle && driving.held.brake == 0 {
        driving.held.throttle = u8::MAX;
    }

    driving.is_rewinding = devices.action_value(Action::Rewind) > SWITCH_POINT;
}

/// What a press in this frame counts for: as much as it is still pushed, or in full if it is already over.
fn tap_value(devices: &Devices, action: Action) -> f32 {
    if !devices.action_just_pressed(action) {
        return 0.0;
    }
    let held = devices.action_value(action);
    if held == 0.0 { 1.0 } else { held }
}

/// `tie_steer` is the steering when left and right are both fully held.
fn input_from(value: impl Fn(Action) -> f32, tie_steer: f64) -> Input {
    let left = f64::from(value(Action::Left));
    let right = f64::from(value(Action::Right));
    let steer = if left == 1.0 && right == 1.0 {
        tie_steer
    } else {
        right - left
    };
    let throttle = f64::from(value(Action::Throttle));
    let brake = f64::from(value(Action::Brake));

    Input {
        handbrake: value(Action::Handbrake) > SWITCH_POINT,
        boost: value(Action::Boost) > SWITCH_POINT,
        respawn: value(Action::Respawn) > SWITCH_POINT,
        ..Input::new(steer, throttle, brake)
    }
}

/// The first input's steering, if it has any, and the greater of each pedal and button.
fn merge(first: Input, second: Input) -> Input {
    Input {
        steer: if first.steer == 0 {
            second.steer
        } else {
            first.steer
        },
        throttle: first.throttle.max(second.throttle),
        brake: first.brake.max(second.brake),
        handbrake: first.handbrake || second.handbrake,
        boost: first.boost || second.boost,
        respawn: first.respawn || second.respawn,
    }
}
