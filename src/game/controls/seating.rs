//! Which device drives which seat of a split screen.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::devices::{Device, Devices};
use crate::game::{
    bindings::{Control, HALF_ACTIONS, Half},
    session::Session,
};

#[derive(Resource, Default, Reflect)]
#[reflect(Resource)]
pub(crate) struct Seating {
    seats: Vec<SeatedDevice>,
}

#[derive(Clone, Copy, Reflect)]
struct SeatedDevice {
    /// The device that it had last.
    device: Option<Device>,
    is_connected: bool,
    /// Nobody chose this half of the keyboard or has used it yet, so a pad may take its place.
    is_provisional: bool,
}

impl Seating {
    /// For players who have each chosen a device.
    pub fn chosen(devices: impl IntoIterator<Item = Device>) -> Self {
        let seat_with = |device| SeatedDevice {
            device: Some(device),
            is_connected: true,
            is_provisional: false,
        };
        Self {
            seats: devices.into_iter().map(seat_with).collect(),
        }
    }

    /// For players who have chosen nothing. The first two have the keyboard, and any others wait for pads.
    pub fn provisional(count: usize) -> Self {
        let seat_at = |index: usize| {
            let device = Half::BOTH.get(index).map(|&half| Device::Keys(half));
            SeatedDevice {
                device,
                is_connected: device.is_some(),
                is_provisional: true,
            }
        };
        Self {
            seats: (0..count).map(seat_at).collect(),
        }
    }

    /// The seat that a new pad takes: the first that lacks a device, else the last whose keys are unused.
    fn seat_for_new_pad(&mut self) -> Option<&mut SeatedDevice> {
        let vacant = self.seats.iter().position(|seat| !seat.is_connected);
        let index = vacant.or(self.seats.iter().rposition(|seat| seat.is_provisional))?;
        self.seats.get_mut(index)
    }
}

/// The device of each seat of the session.
#[derive(SystemParam)]
pub(crate) struct SeatDevices<'w> {
    seating: Res<'w, Seating>,
    session: Res<'w, Session>,
}

impl SeatDevices<'_> {
    /// It is `None` while the seat has no device that is connected.
    pub fn of(&self, seat: usize) -> Option<Device> {
        if !self.session.race().setup.is_shared() {
            return (seat == 0).then_some(Device::All);
        }
        let seated = self.seating.seats.get(seat)?;
        seated.device.filter(|_| seated.is_connected)
    }

    /// Whether a seat of a split screen has this pad, or had it until it was unplugged.
    pub fn is_seated(&self, pad: Entity) -> bool {
        let has_it = |seat: &SeatedDevice| seat.device == Some(Device::Pad(pad));
        self.seating.seats.iter().any(has_it)
    }
}

/// A pad that comes back is the same entity, and so has its seat again. Any other takes a seat by pressing a button.
pub(super) fn update(devices: Devices, mut seating: ResMut<Seating>) {
    for seat in &mut seating.seats {
        match seat.device {
            Some(pad @ Device::Pad(_)) => {
                seat.is_connected = devices.connected_pads().any(|other| other == pad);
            }
            Some(keys) => {
                let mut actions = HALF_ACTIONS.into_iter();
                seat.is_provisional &=
                    !actions.any(|(action, _)| devices.action_just_pressed(keys, action));
            }
            None => {}
        }
    }

    for pad in devices.connected_pads() {
        let is_seated = seating.seats.iter().any(|seat| seat.device == Some(pad));
        let has_pressed = devices
            .just_pressed(pad)
            .any(|control| matches!(control, Control::Button(_)));
        if !is_seated
            && has_pressed
            && let Some(seat) = seating.seat_for_new_pad()
        {
            *seat = SeatedDevice {
                device: Some(pad),
                is_connected: true,
                is_provisional: false,
            };
        }
    }
}
