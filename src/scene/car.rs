//! How a car looks at one moment.

use super::interpolation::lerp;
use crate::sim::{Pose, TICK_SECONDS};

pub const WHEEL_RADIUS: f64 = 0.37;
/// In radians a second. Any faster, and the spokes would seem to stand still or run backwards.
pub(super) const MAX_WHEEL_SPIN: f64 = 26.0;

#[derive(Clone, Copy, Debug, Default)]
pub struct CarLook {
    pub pose: Pose,
    /// How far the body leans on its springs, in radians.
    pub body_pitch: f64,
    pub body_roll: f64,
    /// The front wheels' angle, clockwise.
    pub steer: f64,
    /// How far the wheels have turned about their axles, in radians.
    pub wheel_spin: f64,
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
        self.wheel_spin + spin * TICK_SECONDS
    }

    pub fn lerp(&self, next: &Self, t: f64) -> Self {
        Self {
            pose: self.pose.lerp(&next.pose, t),
            wheel_spin: lerp(self.wheel_spin, next.wheel_spin, t),
            ..*next
        }
    }
}
