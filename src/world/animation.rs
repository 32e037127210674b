//! Poses the parts of a model that move. A pose is a function of the time, so a seek gives the same picture.

use std::{f32::consts::TAU, ops::Range};

use bevy::math::{Mat3, Vec3, ops};

use super::{mesh::Polygon, model::Model};
use crate::content::motion::Motion;

/// How much of a wave lies between a flag's fixed edge and its free one.
const WAVES_ALONG_FLAP: f32 = 0.75;
/// A shorter cycle would only flicker, and is slowed to this.
const MIN_SECONDS: f32 = 0.05;
const REFLECTION: Vec3 = Vec3::new(-1.0, 1.0, 1.0);

/// How far a wheel steers at full lock, in radians.
const FULL_LOCK: f32 = 0.5;

/// What a vehicle's wheels and driver follow.
#[derive(Clone, Copy, Debug, Default)]
pub struct Driving {
    /// How far it has rolled forwards.
    pub metres: f32,
    /// From -1 at full left lock to 1 at full right.
    pub steer: f32,
}

/// One copy of a part that has a motion.
#[derive(Clone, Debug)]
pub struct MovingPart {
    /// Where it is among the model's polygons, which are at rest.
    pub polygons: Range<usize>,
    pub motion: Motion,
    /// How far through its cycle it starts, as a share.
    pub phase: f32,
    /// From the part's first copy to this one. A copy takes its axle along with it.
    pub shift: Vec3,
    /// It is a reflection across x = 0, and so is its motion.
    pub is_mirrored: bool,
}

impl MovingPart {
    fn seconds(&self) -> f32 {
        self.motion.seconds().unwrap_or(0.0).max(MIN_SECONDS)
    }

    pub fn is_wheel(&self) -> bool {
        matches!(self.motion, Motion::Wheel { .. })
    }

    /// Visits its polygons as they are at this time.
    pub fn pose_at(
        &self,
        model: &Model,
        seconds: f32,
        driving: Driving,
        visit: impl FnMut(Polygon),
    ) {
        self.pose(model, seconds / self.seconds(), driving, visit);
    }

    /// Visits its polygons as they are after so many cycles.
    fn pose(&self, model: &Model, cycles: f32, driving: Driving, mut visit: impl FnMut(Polygon)) {
        let angle = TAU * (cycles + self.phase).fract();
        let side = if self.is_mirrored {
            REFLECTION
        } else {
            Vec3::ONE
        };
        let turned_about = |about: [f32; 3], rotation: Mat3| {
            let pivot = (Vec3::from(about) + self.shift) * side;
            (rotation, pivot - rotation * pivot)
        };
        let hinged = |axis: [f32; 3], about: [f32; 3], angle: f32| {
            // A reflection reverses the sense of a rotation.
            let axis = Vec3::from(axis).normalize_or(Vec3::Y) * side * side.x;
            turned_about(about, Mat3::from_axis_angle(axis, angle))
        };
        let at_rest = &model.polygons[self.polygons.clone()];

        let (rotation, shift) = match self.motion {
            Motion::Turn { axis, about, .. } => hinged(axis, about, angle),
            Motion::Swing {
                axis,
                about,
                degrees,
                ..
            } => hinged(axis, about, degrees.to_radians() * ops::sin(angle)),
            Motion::Bob { by, .. } => (Mat3::IDENTITY, Vec3::from(by) * side * ops::sin(angle)),
            Motion::Wheel { hub } => {
                let is_front = hub[2] + self.shift.z < 0.0;
                let steer = if is_front { driving.steer } else { 0.0 };
                let spin = Mat3::from_rotation_x(-(driving.metres / hub[1].max(0.01)) % TAU);
                turned_about(hub, Mat3::from_rotation_y(-steer * FULL_LOCK) * spin)
            }
            Motion::Glance { about, degrees } => turned_about(
                about,
                Mat3::from_rotation_y(-driving.steer * degrees.to_radians()),
            ),
            Motion::Flap {
                from, along, by, ..
            } => {
                let from = (Vec3::from(from) + self.shift) * side;
                let along = Vec3::from(along) * side;
                let by = Vec3::from(by) * side;
                let flap = |corner: Vec3| {
                    let reach = (corner - from).dot(along) / along.length_squared().max(1e-6);
                    let reach = reach.clamp(0.0, 1.0);
                    corner + by * reach * ops::sin(angle - TAU * WAVES_ALONG_FLAP * reach)
                };
                for polygon in at_rest {
                    visit(Polygon {
                        corners: polygon.corners.map(flap),
                        ..*polygon
                    });
                }
                return;
            }
        };
        for polygon in at_rest {
            visit(polygon.moved(rotation, shift));
        }
    }
}

impl Model {
    pub fn has_motion(&self) -> bool {
        !self.moving_parts.is_empty()
    }

    /// Visits the polygons that move, as they are at this time. The others are those without [`Polygon::moves`].
    pub fn for_each_moving_polygon(&self, seconds: f32, mut visit: impl FnMut(Polygon)) {
        for part in &self.moving_parts {
            part.pose_at(self, seconds, Driving::default(), &mut visit);
        }
    }

    /// The least and greatest corner of a box that holds it in every pose.
    pub fn bounds_in_motion(&self) -> [Vec3; 2] {
        const POSES: u32 = 16;
        /// Allows for what lies between those poses, as a share of the box's size.
        const MARGIN: f32 = 0.02;

        let mut min = self.min;
        let mut max = self.max;
        for pose in 0..POSES {
            let share = pose as f32 / POSES as f32;
            let driving = Driving {
                metres: share,
                steer: if pose % 2 == 0 { 1.0 } else { -1.0 },
            };
            for part in &self.moving_parts {
                part.pose(self, share, driving, |polygon| {
                    min = polygon.corners.into_iter().fold(min, Vec3::min);
                    max = polygon.corners.into_iter().fold(max, Vec3::max);
                });
            }
        }
        let margin = (max - min) * MARGIN;
        [min - margin, max + margin]
    }

    /// The length of its slowest motion, which is that of a loop of baked frames.
    pub fn loop_seconds(&self) -> f32 {
        let cycles = self.moving_parts.iter().map(MovingPart::seconds);
        cycles.fold(MIN_SECONDS, f32::max)
    }

    /// A still copy, so far through a loop, from 0 to 1. Each motion is fitted into the loop a whole number of times.
    pub fn frame_of_loop(&self, share: f32) -> Self {
        let loop_seconds = self.loop_seconds();
        let mut polygons = self.polygons.clone();
        for part in &self.moving_parts {
            let cycles = share * (loop_seconds / part.seconds()).round();
            let mut index = part.polygons.start;
            part.pose(self, cycles, Driving::default(), |polygon| {
                polygons[index] = polygon;
                index += 1;
            });
        }
        self.with_polygons(polygons)
    }
}
