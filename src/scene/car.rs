//! How a car looks at one moment.

use super::interpolation::lerp;
use crate::sim::{Pose, TICK_SECONDS};

pub const WHEEL_RADIUS: f64 = 0.37;
/// In radians a second. Any faster, and the spokes would seem to stand still or run backwards.
pub(super) const MAX_WHEEL_SPIN: f64 = 26.0;

#[derive(Clone, Copy, Debug, Default)]
pub struct CarLook {
    pub pose: Pose,
    /// The body's extra pitch and roll, in radians.
    pub lean: [f64; 2],
    /// The front wheels' angle, clockwise.
    pub steer: f64,
    /// How far the wheels have turned about their axles, in radians.
    pub roll: f64,
    /// How far each wheel hangs below where it rests.
    pub droop: [f64; 4],
    pub braking: bool,
}

impl CarLook {
    /// A car that stands still on its springs.
    pub(super) fn at_rest(pose: Pose) -> Self {
        Self {
            pose,
            ..Self::default()
        }
    }

    /// How far the wheels will have turned after another tick at this speed.
    pub fn rolled_on(&self, speed: f64) -> f64 {
        let spin = (speed / WHEEL_RADIUS).clamp(-MAX_WHEEL_SPIN, MAX_WHEEL_SPIN);
        self.roll + spin * TICK_SECONDS
    }

    pub fn lerp(&self, next: &Self, t: f64) -> Self {
        Self {
            pose: self.pose.lerp(&next.pose, t),
            roll: lerp(self.roll, next.roll, t),
            ..*next
        }
    }
}
