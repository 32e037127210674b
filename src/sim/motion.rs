//! Where a car is and how it moves, in the form that all modes share.

use bevy::{
    math::{DQuat, DVec3},
    prelude::*,
};
use serde::Serialize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Reflect)]
pub struct Pose {
    pub position: DVec3,
    pub rotation: DQuat,
}

impl Pose {
    pub fn forward(&self) -> DVec3 {
        self.rotation * DVec3::NEG_Z
    }

    pub fn up(&self) -> DVec3 {
        self.rotation * DVec3::Y
    }

    /// The world position of a point that is given in the car's own axes.
    pub fn to_world(&self, local: DVec3) -> DVec3 {
        self.position + self.rotation * local
    }

    pub fn lerp(&self, other: &Self, t: f64) -> Self {
        Self {
            position: self.position.lerp(other.position, t),
            rotation: self.rotation.lerp(other.rotation, t),
        }
    }
}

/// Where a car went in the last tick. Each mode writes it, and gates, replays and cameras read it.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Reflect)]
pub struct Motion {
    /// Its position at the start of the tick.
    pub from: DVec3,
    pub pose: Pose,
    pub velocity: DVec3,
    /// It was put here and did not drive, so nothing should interpolate from where it was before.
    pub teleported: bool,
}

impl Motion {
    /// Its position `share` of the way through the tick.
    pub fn position_at(&self, share: f64) -> DVec3 {
        self.pose.position.lerp(self.from, 1.0 - share)
    }
}
