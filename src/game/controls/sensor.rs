//! Calibrates one axis or button: learns where it rests, and says which control a move from there pushes.
//!
//! No backend says where a control rests, and most say nothing at all until it moves. But an analogue control moves in
//! small steps, so its first report is close to its rest:
//!
//! | First report | Taken for | Pushes |
//! |---|---|---|
//! | An axis near 0 | a stick or a wheel | either half of that axis |
//! | An axis near -1 or 1 | a pedal or a trigger | a button, over the axis's whole travel |
//! | A D-pad button at 0.5 | an axis that carries two directions | either direction |
//! | A trigger at 0.5 or 1 | a trigger that gilrs has read without its range | that trigger |
//!
//! The guess is wrong for a digital stick, and for a control that was held while its device connected. Both are put
//! right when the control is let go.

use bevy::{input::gamepad::GamepadInput, prelude::*};

use crate::game::bindings::Control;

/// An axis whose first report is further out than this rests at that end.
const NEAR_END: f32 = 0.7;
/// How far from the centre a stick's spring may leave it.
const CENTRE_SLACK: f32 = 0.1;
/// Two readings this close are the same position.
const NOISE: f32 = 0.02;
/// No hand or foot keeps a control within `NOISE` of one place part-way along its travel for this many seconds.
const STILL_SECONDS: f32 = 1.5;
/// A trigger that sits fully in for this many seconds, before it has ever sat out, is an inverted one.
const INVERTED_SECONDS: f32 = 5.0;
/// Reports within this many seconds of connecting give a device's initial state, and are not the player's doing.
const INITIAL_STATE_SECONDS: f32 = 0.05;

/// A control that is away from its rest.
pub(super) struct Push {
    pub control: Control,
    /// From 0 to 1.
    pub travel: f32,
}

pub(super) struct Sensor {
    pub input: GamepadInput,
    /// From -1 to 1 for an axis, and from 0 to 1 for a button.
    value: f32,
    rest: f32,
    /// Once it is, `rest` no longer changes.
    is_rest_certain: bool,
    /// Where it has been, give or take `NOISE`, for `still_seconds`.
    still_at: f32,
    still_seconds: f32,
}

impl Sensor {
    /// Guesses the rest from the first report.
    pub fn new(input: GamepadInput, value: f32, seconds_connected: f32) -> Self {
        let rest = match input {
            GamepadInput::Axis(_) if value.abs() > NEAR_END => value.signum(),
            GamepadInput::Button(button) if is_trigger(button) => {
                guess_trigger_rest(value, seconds_connected)
            }
            _ => 0.0,
        };
        let is_rest_certain = match input {
            // Only a stick can be digital or spring back to the centre, and these are triggers or pedals.
            GamepadInput::Axis(GamepadAxis::LeftZ | GamepadAxis::RightZ) => true,
            GamepadInput::Axis(_) => rest == 0.0,
            GamepadInput::Button(_) => false,
        };

        let mut sensor = Self {
            input,
            value,
            rest,
            is_rest_certain,
            still_at: value,
            still_seconds: 0.0,
        };
        sensor.report(value);
        sensor
    }

    pub fn report(&mut self, value: f32) {
        let previous = std::mem::replace(&mut self.value, value);
        if !is_near(value, self.still_at) {
            self.still_at = value;
            self.still_seconds = 0.0;
        }

        match self.input {
            GamepadInput::Button(button) if dpad_axis(button).is_some() => {
                if is_near(value, 0.5) {
                    self.settle(0.5);
                }
            }
            _ => {
                // Only a switch goes from an end to zero between two reports.
                let is_switch = is_near(previous.abs(), 1.0) && is_near(value, 0.0);
                let is_back_at_zero = self.rest == 0.0 && is_near(value, 0.0);
                if is_switch || is_back_at_zero {
                    self.settle(0.0);
                }
            }
        }
    }

    /// Lets time pass. A control that keeps still where a spring could hold it rests there.
    pub fn wait(&mut self, seconds: f32) {
        self.still_seconds += seconds;
        if self.still_seconds < STILL_SECONDS {
            return;
        }

        match self.input {
            GamepadInput::Axis(_) if self.value.abs() < CENTRE_SLACK => self.settle(0.0),
            GamepadInput::Button(button) if is_trigger(button) => {
                if self.value < CENTRE_SLACK {
                    self.settle(0.0);
                } else if is_near(self.value, 0.5) {
                    self.settle(0.5);
                } else if self.rest == 1.0 && self.still_seconds > INVERTED_SECONDS {
                    self.settle(1.0);
                }
            }
            _ => {}
        }
    }

    fn settle(&mut self, rest: f32) {
        if !self.is_rest_certain {
            self.rest = rest;
            self.is_rest_certain = true;
        }
    }

    /// The control that it pushes, unless it is at its rest.
    pub fn push(&self) -> Option<Push> {
        let offset = self.value - self.rest;
        let (control, travel) = match self.input {
            GamepadInput::Axis(axis) if self.rest == 0.0 => {
                (Control::Axis(axis, offset > 0.0), offset.abs())
            }
            GamepadInput::Axis(axis) => {
                let rises = self.rest < 0.0;
                (Control::pedal(axis, rises)?, offset.abs() / 2.0)
            }
            GamepadInput::Button(button) => match dpad_axis(button) {
                Some(axis) if self.rest == 0.5 => {
                    let direction = if offset < 0.0 { axis.low } else { axis.high };
                    (Control::Button(direction), offset.abs() * 2.0)
                }
                _ if self.rest == 1.0 => (Control::Button(button), -offset),
                _ => (Control::Button(button), offset / (1.0 - self.rest)),
            },
        };

        if travel > 0.0 {
            Some(Push { control, travel })
        } else {
            None
        }
    }
}

fn guess_trigger_rest(value: f32, seconds_connected: f32) -> f32 {
    // Exactly 1, later on, is the press of a digital trigger.
    let may_be_inverted = value < 1.0 || seconds_connected < INITIAL_STATE_SECONDS;
    if is_near(value, 0.5) {
        0.5
    } else if is_near(value, 1.0) && may_be_inverted {
        1.0
    } else {
        0.0
    }
}

/// The two directions of a D-pad that share an axis. gilrs reports the whole axis as one of the two buttons.
struct DpadAxis {
    /// The direction at 0.
    low: GamepadButton,
    /// The direction at 1.
    high: GamepadButton,
}

fn dpad_axis(button: GamepadButton) -> Option<DpadAxis> {
    use GamepadButton::{DPadDown, DPadLeft, DPadRight, DPadUp};
    match button {
        DPadLeft | DPadRight => Some(DpadAxis {
            low: DPadLeft,
            high: DPadRight,
        }),
        DPadUp | DPadDown => Some(DpadAxis {
            low: DPadUp,
            high: DPadDown,
        }),
        _ => None,
    }
}

fn is_trigger(button: GamepadButton) -> bool {
    matches!(
        button,
        GamepadButton::LeftTrigger2 | GamepadButton::RightTrigger2
    )
}

fn is_near(value: f32, position: f32) -> bool {
    (value - position).abs() <= NOISE
}
