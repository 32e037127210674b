//! When a drift starts and ends, which is the same for every car.

use bevy::reflect::Reflect;
use serde::Serialize;

use super::{Input, TICK_SECONDS};
use crate::content::tuning::DriftTrigger;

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
    pub fn update(
        &mut self,
        input: Input,
        kmh: f64,
        least_kmh: f64,
        hold_seconds: f64,
        trigger: &DriftTrigger,
    ) {
        if !self.is_on() {
            let is_dabbed = input.handbrake || input.brake() > trigger.start_brake;
            if is_dabbed && input.steer().abs() >= trigger.start_lock && kmh > least_kmh {
                self.side = input.steer().signum();
                self.centred_seconds = 0.0;
            }
            return;
        }

        let into_turn = input.steer() * self.side;
        if into_turn > trigger.centred_lock {
            self.centred_seconds = 0.0;
        } else {
            self.centred_seconds += TICK_SECONDS;
        }
        if into_turn < -trigger.end_lock
            || self.centred_seconds > hold_seconds
            || kmh < least_kmh * trigger.end_speed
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
