//! The state of each pad, wheel or set of pedals, measured from where its controls rest.
//!
//! It is built from Bevy's raw events. Bevy's own `Gamepad` starts every control at zero and drops a report that
//! changes nothing, so it cannot tell a pedal that has never moved from one that is half pressed.

use bevy::{
    input::gamepad::{GamepadConnectionEvent, GamepadInput, RawGamepadEvent},
    prelude::*,
};

use super::sensor::Sensor;
use crate::game::bindings::Control;

/// An analogue control is pressed once it passes this share of its travel.
pub(super) const PRESS_POINT: f32 = 0.6;
/// It is released below this share. The gap keeps a noisy sensor from pressing it again and again.
const RELEASE_POINT: f32 = 0.5;

#[derive(Component, Default)]
pub(super) struct Pad {
    /// The axes and buttons that have reported so far.
    sensors: Vec<Sensor>,
    held: Vec<Control>,
    just_pressed: Vec<Control>,
    seconds_connected: f32,
}

impl Pad {
    /// How far a control is from its rest, from 0 to 1.
    pub fn travel(&self, control: Control) -> f32 {
        travel(&self.sensors, control)
    }

    pub fn just_pressed(&self) -> impl Iterator<Item = Control> {
        self.just_pressed.iter().copied()
    }

    fn begin_frame(&mut self, seconds: f32) {
        self.just_pressed.clear();
        self.seconds_connected += seconds;
        for sensor in &mut self.sensors {
            sensor.wait(seconds);
        }
    }

    fn report(&mut self, input: GamepadInput, value: f32) {
        match self.sensors.iter_mut().find(|known| known.input == input) {
            Some(sensor) => sensor.report(value),
            None => {
                let sensor = Sensor::new(input, value, self.seconds_connected);
                self.sensors.push(sensor);
            }
        }
        self.find_presses();
    }

    /// Runs after every report, so that a tap within one frame counts.
    fn find_presses(&mut self) {
        self.held
            .retain(|&control| travel(&self.sensors, control) > RELEASE_POINT);

        for push in self.sensors.iter().filter_map(Sensor::push) {
            if push.travel > PRESS_POINT && !self.held.contains(&push.control) {
                self.held.push(push.control);
                self.just_pressed.push(push.control);
            }
        }
    }
}

fn travel(sensors: &[Sensor], control: Control) -> f32 {
    sensors
        .iter()
        .filter_map(Sensor::push)
        .filter(|push| push.control == control)
        .map(|push| push.travel)
        .fold(0.0, f32::max)
}

pub(super) fn update(
    mut connections: MessageReader<GamepadConnectionEvent>,
    mut reports: MessageReader<RawGamepadEvent>,
    mut pads: Query<&mut Pad>,
    time: Res<Time<Real>>,
    mut commands: Commands,
) {
    // A device may report in the frame that it connects, before its component can be inserted.
    let mut connected: Vec<(Entity, Pad)> = connections
        .read()
        .filter(|change| change.connected())
        .map(|change| (change.gamepad, Pad::default()))
        .collect();

    for mut pad in &mut pads {
        pad.begin_frame(time.delta_secs());
    }

    for report in reports.read() {
        let (entity, input, value) = match report {
            RawGamepadEvent::Axis(event) => (event.gamepad, event.axis.into(), event.value),
            RawGamepadEvent::Button(event) => (event.gamepad, event.button.into(), event.value),
            RawGamepadEvent::Connection(_) => continue,
        };
        if let Some((_, pad)) = connected.iter_mut().rfind(|(new, _)| *new == entity) {
            pad.report(input, value);
        } else if let Ok(mut pad) = pads.get_mut(entity) {
            pad.report(input, value);
        }
    }

    for (entity, pad) in connected {
        commands.entity(entity).insert(pad);
    }
}
