//! When a drift starts and ends, which is the same for every car.

use bevy::reflect::Reflect;
use serde::Serialize;

use super::{Input, TICK_SECONDS};

/// A drift needs at least this much lock to start.
pub const DRIFT_LOCK: f64 = 0.5;

#[derive(Clone, Copy, Debug, Default, Serialize, Reflect)]
pub struct Drift {
    /// 1 in a drift to the right, -1 to the left, and otherwise 0.
    pub side: f64,
    /// How long the wheel has been centred in this drift.
    slack_seconds: f64,
}

impl Drift {
    pub fn is_on(&self) -> bool {
        self.side != 0.0
    }

    /// A dab of either brake while turning starts one. Counter-steer ends it, and so does a centred wheel in time.
    pub fn update(&mut self, input: Input, kmh: f64, least_kmh: f64, hold_seconds: f64) {
        if !self.is_on() {
            if (input.handbrake || input.brake() > 0.3)
                && input.steer().abs() >= DRIFT_LOCK
                && kmh > least_kmh
            {
                *self = Self {
                    side: input.steer().signum(),
                    slack_seconds: 0.0,
                };
            }
            return;
        }
        let into_turn = input.steer() * self.side;
        self.slack_seconds = if into_turn > 0.1 {
            0.0
        } else {
            self.slack_seconds + TICK_SECONDS
        };
        if into_turn < -0.25 || self.slack_seconds > hold_seconds || kmh < least_kmh * 0.5 {
            self.side = 0.0;
        }
    }

    /// The slip that it settles at, in radians, from the angles with the wheel centred and at full lock.
    pub fn angle(&self, input: Input, [centred, full]: [f64; 2]) -> f64 {
        (centred + (full - centred) * (input.steer() * self.side).max(0.0)).to_radians()
    }
}
