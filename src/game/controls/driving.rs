//! The cars' input, from the controls that the player has bound.

use bevy::prelude::*;

use super::{
    devices::{Device, Devices},
    seating::SeatDevices,
};
use crate::{
    game::session::Session,
    sim::{Input, MAX_SEATS},
    store::settings::Action,
};

/// An analogue control that is bound to an on-or-off action turns it on past this value.
const SWITCH_POINT: f32 = 0.5;

/// Each seat's input for the next ticks.
#[derive(Resource, Default, Reflect)]
#[reflect(Resource)]
pub(crate) struct DrivingInput {
    seats: [SeatInput; MAX_SEATS],
    pub is_rewinding: bool,
}

#[derive(Default, Reflect)]
struct SeatInput {
    held: Input,
    /// What has been pressed since the last tick, even if it has been let go again.
    tapped: Input,
    /// The way that was steered last: -1 for left, 1 for right. It wins while both are held.
    latest_steer: f64,
}

impl DrivingInput {
    /// A seat's input for one tick, which uses up its taps.
    pub fn take(&mut self, seat: usize) -> Input {
        let input = &mut self.seats[seat];
        merge(input.held, std::mem::take(&mut input.tapped))
    }

    /// Whether every throttle is up.
    pub fn is_idle(&self) -> bool {
        self.seats.iter().all(|input| input.held.throttle == 0)
    }

    pub fn forget_taps(&mut self) {
        for input in &mut self.seats {
            input.tapped = Input::default();
        }
    }
}

impl SeatInput {
    fn read(&mut self, devices: &Devices, device: Device) {
        let tapped = input_from(|action| tap_value(devices, device, action), 0.0);
        if tapped.steer != 0 {
            self.latest_steer = tapped.steer().signum();
        }
        self.tapped = merge(tapped, self.tapped);

        self.held = input_from(
            |action| devices.action_value(device, action),
            self.latest_steer,
        );
        if devices.profile.settings.auto_throttle && self.held.brake == 0 {
            self.held.throttle = u8::MAX;
        }
    }
}

pub(super) fn read(
    devices: Devices,
    seats: SeatDevices,
    session: Res<Session>,
    mut driving: ResMut<DrivingInput>,
) {
    for (seat, input) in driving.seats.iter_mut().enumerate() {
        match seats.of(seat) {
            Some(device) => input.read(&devices, device),
            None => *input = SeatInput::default(),
        }
    }
    let is_rewind_held = devices.action_value(Device::All, Action::Rewind) > SWITCH_POINT;
    driving.is_rewinding = is_rewind_held && !session.is_contest;
}

/// What a press in this frame counts for: as much as it is still pushed, or in full if it is already over.
fn tap_value(devices: &Devices, device: Device, action: Action) -> f32 {
    if !devices.action_just_pressed(device, action) {
        return 0.0;
    }
    let held = devices.action_value(device, action);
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
