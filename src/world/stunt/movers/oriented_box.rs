//! Exact tests of balls and rays against a solid box.
//!
//! A box has an inside, as a mesh of triangles has not, so a ball that is deep in one is still found.

use bevy::math::{DAffine3, DMat3, DVec3};
use serde::Serialize;

#[derive(Clone, Copy, Debug, Serialize)]
pub struct OrientedBox {
    pub centre: DVec3,
    /// A rotation.
    pub axes: DMat3,
    pub half_size: DVec3,
}

#[derive(Clone, Copy)]
pub(super) struct Hit {
    /// How far along the ray, or how deep into the ball.
    pub distance: f64,
    pub normal: DVec3,
}

impl OrientedBox {
    pub fn upright(centre: DVec3, size: DVec3) -> Self {
        Self {
            centre,
            axes: DMat3::IDENTITY,
            half_size: size / 2.0,
        }
    }

    /// `transform` may only turn and shift it.
    pub fn transformed(&self, transform: &DAffine3) -> Self {
        Self {
            centre: transform.transform_point3(self.centre),
            axes: transform.matrix3 * self.axes,
            half_size: self.half_size,
        }
    }

    /// Bit `n` of a corner's index is set if it is on the positive side of axis `n`.
    pub fn corners(&self) -> [DVec3; 8] {
        std::array::from_fn(|index| {
            let signs = [0, 1, 2].map(|axis| if index >> axis & 1 == 1 { 1.0 } else { -1.0 });
            self.centre + self.axes * (self.half_size * DVec3::from(signs))
        })
    }

    pub(super) fn ball(&self, centre: DVec3, radius: f64) -> Option<Hit> {
        let point = self.axes.transpose() * (centre - self.centre);
        let beyond_faces = point.abs() - self.half_size;
        let outside = beyond_faces.max(DVec3::ZERO);
        if outside.length_squared() >= radius * radius {
            return None;
        }

        let (direction, gap) = match outside.try_normalize() {
            Some(direction) => (direction, outside.length()),
            // The centre is inside, so the way out is through the nearest face.
            None => (
                DVec3::AXES[beyond_faces.max_position()],
                beyond_faces.max_element(),
            ),
        };
        Some(Hit {
            distance: radius - gap,
            normal: self.axes * (direction * point.signum()),
        })
    }

    /// By the slab method. A ray that starts inside hits nothing.
    pub(super) fn ray(&self, from: DVec3, direction: DVec3, reach: f64) -> Option<Hit> {
        /// Stands in for no movement along an axis, which would divide by zero.
        const LEAST_SLOPE: f64 = 1e-12;

        let to_own_axes = self.axes.transpose();
        let from = to_own_axes * (from - self.centre);
        let direction = to_own_axes * direction;
        let signs = direction.signum();
        let slopes = direction.abs().max(DVec3::splat(LEAST_SLOPE));
        let entries = (-self.half_size - from * signs) / slopes;
        let exits = (self.half_size - from * signs) / slopes;

        let distance = entries.max_element();
        let axis = entries.max_position();
        ((0.0..reach).contains(&distance) && distance <= exits.min_element()).then(|| Hit {
            distance,
            normal: self.axes.col(axis) * -signs[axis],
        })
    }
}
