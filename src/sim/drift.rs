//! When a drift starts and ends, which is the same for every car.

use bevy::reflect::Reflect;
use serde::Serialize;

use super::{Input, TICK_SECONDS};

/// A drift needs at least this much lock to start.
pub const START_LOCK: f64 = 0.5;
/// A drift needs the handbrake to start, or more brake than this.
pub const START_BRAKE: f64 = 0.3;
/// With no more lock than this into the turn, the wheel counts as centred.
const CENTRED_LOCK: f64 = 0.1;
/// More counter-steer than this ends a drift.
const END_LOCK: f64 = 0.25;
/// A drift ends below this share of the speed that it needs to start.
const END_SPEED_SHARE: f64 = 0.5;

#[derive(Clone, Copy, Debug, Default, Serialize, Reflect)]
pub struct Drift {
    /// 1 in a drift to the right, -1 to the left, and otherwise 0.
    pub side: f64,
    /// How long the wheel has been centred in this drift.
    centred_seconds: f64,
}

impl Drift {
    pub fn is_on(&self) -> bool {
        self.side != 0.0
    }

    /// A dab of either brake while turning starts one. Counter-steer ends it, and so does a wheel
    /// that stays centred for `hold_seconds`.
    pub fn update(&mut self, input: Input, kmh: f64, least_kmh: f64, hold_seconds: f64) {
        if !self.is_on() {
            let is_dabbed = input.handbrake || input.brake() > START_BRAKE;
            if is_dabbed && input.steer().abs() >= START_LOCK && kmh > least_kmh {
                self.side = input.steer().signum();
                self.centred_seconds = 0.0;
            }
            return;
        }

        let into_turn = input.steer() * self.side;
        if into_turn > CENTRED_LOCK {
            self.centred_seconds = 0.0;
        } else {
            self.centred_seconds += TICK_SECONDS;
        }
        if into_turn < -END_LOCK
            || self.centred_seconds > hold_seconds
            || kmh < least_kmh * END_SPEED_SHARE
        {
            self.side = 0.0;
        }
    }

    /// How far the wheel is turned into the drift, from 0 to 1.
    pub fn lock(&self, input: Input) -> f64 {
        (input.steer() * self.side).max(0.0)
    }

    /// The slip angle that it settles at, in radians, from the degrees with the wheel centred and at full lock.
    pub fn angle(&self, input: Input, [centred, full]: [f64; 2]) -> f64 {
        (centred + (full - centred) * self.lock(input)).to_radians()
    }
}
