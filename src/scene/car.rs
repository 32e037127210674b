//! How a car looks at one moment.

use crate::sim::{Pose, TICK_SECONDS};

pub const WHEEL_RADIUS: f64 = 0.37;

#[derive(Clone, Copy, Debug, Default)]
pub struct CarLook {
    pub pose: Pose,
    /// The body's extra pitch and roll, in radians.
    pub lean: [f64; 2],
    /// The front wheels' angle, clockwise.
    pub steer: f64,
    /// How far the wheels have turned.
    pub roll: f64,
    /// How far each wheel hangs below where it rests.
    pub droop: [f64; 4],
    pub braking: bool,
}

impl CarLook {
    /// How far the wheels will have turned after another tick at this speed.
    pub fn rolled_on(&self, speed: f64) -> f64 {
        // Faster than this, the spokes would seem to stand still or run backwards.
        self.roll + (speed / WHEEL_RADIUS).clamp(-26.0, 26.0) * TICK_SECONDS
    }

    pub fn lerp(&self, next: &Self, t: f64) -> Self {
        Self {
            pose: self.pose.lerp(&next.pose, t),
            roll: self.roll + (next.roll - self.roll) * t,
            ..*next
        }
    }
}
