//! What a driver does in one tick. Players, replays and computer drivers all produce this.

use arrayvec::ArrayVec;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::MAX_SEATS;

/// One tick's input for each seat.
pub type SeatInputs = ArrayVec<Input, MAX_SEATS>;

#[derive(
    Component, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Reflect,
)]
pub struct Input {
    /// From -127, full left, to 127.
    pub steer: i8,
    pub throttle: u8,
    pub brake: u8,
    pub handbrake: bool,
    pub boost: bool,
    pub respawn: bool,
}

impl Input {
    /// Brings a car with no driver to rest. The trace of throttle keeps the brake from reversing it.
    pub const PARKED: Self = Self {
        steer: 0,
        throttle: 3,
        brake: u8::MAX,
        handbrake: true,
        boost: false,
        respawn: false,
    };

    /// From steering of -1 to 1, and pedals of 0 to 1.
    pub fn new(steer: f64, throttle: f64, brake: f64) -> Self {
        let pedal = |share: f64| (share * 255.0 + 0.5) as u8;
        let steer = (steer.clamp(-1.0, 1.0) * 127.0).round() as i8;
        Self {
            steer,
            throttle: pedal(throttle),
            brake: pedal(brake),
            ..Self::default()
        }
    }

    pub fn steer(self) -> f64 {
        f64::from(self.steer.max(-127)) / 127.0
    }

    pub fn throttle(self) -> f64 {
        f64::from(self.throttle) / 255.0
    }

    pub fn brake(self) -> f64 {
        f64::from(self.brake) / 255.0
    }

    /// Whether either brake is on, and so the brake lights.
    pub fn is_braking(self) -> bool {
        self.brake > 0 || self.handbrake
    }
}

/// Turns the respawn button, which may be held for many ticks, into single presses.
#[derive(Clone, Copy, Debug, Default, Serialize, Reflect)]
pub struct RespawnButton {
    was_held: bool,
}

impl RespawnButton {
    /// Call once a tick.
    pub fn is_pressed(&mut self, input: Input) -> bool {
        let is_pressed = input.respawn && !self.was_held;
        self.was_held = input.respawn;
        is_pressed
    }
}
