//! Where a picture is taken from.

use bevy::math::{DVec3, Vec3};

#[derive(Clone, Copy, Debug)]
pub struct Camera {
    pub position: Vec3,
    pub forward: Vec3,
    pub up: Vec3,
    /// The tangent of half the view's width in a 16:9 frame. A wider or taller frame shows more.
    pub spread: f32,
}

impl Camera {
    /// `up` need only be roughly right.
    pub fn looking(position: DVec3, forward: DVec3, up: DVec3, spread: f64) -> Self {
        let forward = forward.normalize_or(DVec3::NEG_Z);
        let right = forward.cross(up).normalize_or(forward.any_orthonormal_vector());
        Self {
            position: position.as_vec3(),
            forward: forward.as_vec3(),
            up: right.cross(forward).as_vec3(),
            spread: spread as f32,
        }
    }

    pub fn right(&self) -> Vec3 {
        self.forward.cross(self.up)
    }

    /// How many pixels a metre covers at one metre away.
    pub fn focal_length(&self, width: usize, height: usize) -> f32 {
        let wanted = (width as f32).min(height as f32 * 16.0 / 9.0) / 2.0 / self.spread;
        // However thin the frame, it shows no more than about 150 degrees.
        wanted.max(width.max(height) as f32 / 8.0)
    }

    pub fn lerp(&self, other: &Self, t: f64) -> Self {
        let mix = |a: Vec3, b: Vec3| a.as_dvec3().lerp(b.as_dvec3(), t);
        let spread = f64::from(self.spread) * (1.0 - t) + f64::from(other.spread) * t;
        Self::looking(
            mix(self.position, other.position),
            mix(self.forward, other.forward),
            mix(self.up, other.up),
            spread,
        )
    }
}
