//! A car's path as sparse, quantised poses. A ghost is drawn from these, so it needs no simulation
//! and outlives any change to the map or the physics.

use bevy::math::{DQuat, DVec3, DVec4, IVec3};
use serde::{Deserialize, Serialize};

use crate::sim::{Pose, TICK_MS};

/// The ticks from one stored pose to the next.
pub const POSE_TICKS: u32 = 4;
const POSE_MS: u32 = POSE_TICKS * TICK_MS;
/// A car that moves further than this between two poses was put there.
const TELEPORT_METRES: f64 = 7.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trajectory {
    /// At tick 0, and every [`POSE_TICKS`] after it.
    pub poses: Vec<StoredPose>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoredPose {
    millimetres: [i32; 3],
    /// A quaternion, in 32,767ths.
    rotation: [i16; 4],
}

impl StoredPose {
    fn new(pose: &Pose) -> Self {
        Self {
            millimetres: (pose.position * 1000.0).as_ivec3().to_array(),
            rotation: pose.rotation.to_array().map(|part| (part * 32767.0) as i16),
        }
    }

    fn position(self) -> DVec3 {
        IVec3::from(self.millimetres).as_dvec3() / 1000.0
    }

    pub fn pose(self) -> Pose {
        let quaternion = DVec4::from(self.rotation.map(f64::from)).normalize_or(DVec4::W);
        Pose {
            position: self.position(),
            rotation: DQuat::from_vec4(quaternion),
        }
    }
}

impl Trajectory {
    pub(super) fn starting_at(pose: &Pose) -> Self {
        Self {
            poses: vec![StoredPose::new(pose)],
        }
    }

    /// Call after each tick, with the number of ticks so far.
    pub(super) fn record(&mut self, ticks: u32, pose: &Pose) {
        if ticks.is_multiple_of(POSE_TICKS) {
            self.poses.push(StoredPose::new(pose));
        }
    }

    pub(super) fn truncate(&mut self, ticks: u32) {
        self.poses.truncate(pose_count(ticks));
    }

    /// Whether it has just the poses of a run of this length.
    pub(super) fn spans(&self, ticks: u32) -> bool {
        self.poses.len() == pose_count(ticks)
    }

    /// Fails, saying where and by how much, if `real` strays from it.
    pub(super) fn compare(&self, real: &Self) -> Result<(), String> {
        let mut pairs = self.poses.iter().zip(&real.poses);
        let Some(index) = pairs.position(|(stored, real)| stored != real) else {
            return Ok(());
        };
        let stored = self.poses[index].pose();
        let real = real.poses[index].pose();
        let tick = index as u32 * POSE_TICKS;
        let metres = stored.position.distance(real.position);
        let degrees =
            2.0 * libm::acos(stored.rotation.dot(real.rotation).abs().min(1.0)).to_degrees();
        Err(format!(
            "its inputs stray from stored pose {index}, at tick {tick}, by {metres:.3} m and {degrees:.2} degrees"
        ))
    }

    /// Where the car is at any moment, between ticks too; `None` once the run has ended.
    pub fn pose_at(&self, tick: f64) -> Option<Pose> {
        let place = tick.max(0.0) / f64::from(POSE_TICKS);
        let index = place as usize;
        let t = place.fract();
        let from = self.poses.get(index)?.pose();
        let to = self.poses.get(index + 1)?.pose();
        let step = to.position - from.position;
        if step.length() > TELEPORT_METRES {
            return Some(from);
        }

        // A Catmull-Rom spline, which keeps a ghost from wobbling against the real car in turns.
        // It is written as the straight step plus a bow, from how the steps either side differ from it.
        let position = |index: usize| self.poses.get(index).map(|stored| stored.position());
        let tangent_change = |neighbouring_step: Option<DVec3>| match neighbouring_step {
            Some(other) if other.length() < TELEPORT_METRES => (other - step) / 2.0,
            _ => DVec3::ZERO,
        };
        let before =
            tangent_change(position(index.wrapping_sub(1)).map(|earlier| from.position - earlier));
        let after = tangent_change(position(index + 2).map(|later| later - to.position));
        let bow = (before * (1.0 - t) - after * t) * (t * (1.0 - t));
        Some(Pose {
            position: from.position + step * t + bow,
            ..from.lerp(&to, t)
        })
    }

    /// The time at which the car came nearest to a position, from `from_ms` until `to_ms` or the end.
    pub fn time_nearest_ms(
        &self,
        position: DVec3,
        from_ms: u32,
        to_ms: Option<u32>,
    ) -> Option<f64> {
        let first = (from_ms / POSE_MS) as usize;
        let last_step = self.poses.len().checked_sub(2)?;
        let last = to_ms.map_or(last_step, |to_ms| last_step.min((to_ms / POSE_MS) as usize));
        let at = |index: usize| self.poses[index].position();
        let distance = |index: &usize| at(*index).distance_squared(position);
        let nearest = (first..=last).min_by(|a, b| distance(a).total_cmp(&distance(b)))?;

        let step = at(nearest + 1) - at(nearest);
        let share = (position - at(nearest)).dot(step) / step.length_squared().max(1e-4);
        Some((nearest as f64 + share.clamp(-1.0, 1.0)) * f64::from(POSE_MS))
    }
}

fn pose_count(ticks: u32) -> usize {
    (ticks / POSE_TICKS) as usize + 1
}
