//! What a driver does in one tick. Players, replays and computer drivers all produce this.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(
    Component, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Reflect,
)]
#[reflect(Component)]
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
}
