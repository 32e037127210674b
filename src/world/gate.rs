//! Checkpoints and finishes: boxes that a car's path must touch.

use bevy::{
    math::{DQuat, DVec3},
    reflect::Reflect,
};
use serde::Serialize;

pub const MAX_GATES: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Reflect)]
pub enum GateKind {
    Checkpoint,
    Finish,
}

#[derive(Clone, Copy, Debug, Serialize, Reflect)]
pub struct Gate {
    pub kind: GateKind,
    pub centre: DVec3,
    pub rotation: DQuat,
    pub half_size: DVec3,
    /// An arch spans a road. Otherwise the gate is a marker that fills one cell.
    pub is_arch: bool,
}

impl Gate {
    /// The share of the way from `from` to `to` at which that line first touches the gate,
    /// by the slab test in the gate's own axes.
    pub fn entry(&self, from: DVec3, to: DVec3) -> Option<f64> {
        // An early exit, with no square roots: (a + b)² is at most 2(a² + b²), where a is the
        // gate's bounding radius and b is the line's length.
        if from.distance_squared(self.centre)
            > 2.0 * (self.half_size.length_squared() + from.distance_squared(to))
        {
            return None;
        }
        let inward = self.rotation.inverse();
        let start = inward * (from - self.centre);
        let travel = inward * (to - from);
        let mut enter = 0.0_f64;
        let mut leave = 1.0_f64;
        for axis in 0..3 {
            if travel[axis] != 0.0 {
                let [a, b] = [-1.0, 1.0]
                    .map(|side| (side * self.half_size[axis] - start[axis]) / travel[axis]);
                enter = enter.max(a.min(b));
                leave = leave.min(a.max(b));
            } else if start[axis].abs() > self.half_size[axis] {
                return None;
            }
        }
        (enter <= leave).then_some(enter)
    }

    /// The middle of its lowest face.
    pub fn foot(&self) -> DVec3 {
        self.centre - self.rotation * DVec3::Y * self.half_size.y
    }
}
