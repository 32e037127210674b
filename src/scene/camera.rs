//! Where a picture is taken from.

use bevy::math::{DVec3, Vec2, Vec3};

use crate::{content::map::Mode, sim::replay::Replay};

/// A trackside camera watches for this many ticks.
const SHOT_TICKS: f64 = 170.0;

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
        let right = forward
            .cross(up)
            .normalize_or(forward.any_orthonormal_vector());
        Self {
            position: position.as_vec3(),
            forward: forward.as_vec3(),
            up: right.cross(forward).as_vec3(),
            spread: spread as f32,
        }
    }

    /// It stands by a place that the car will soon pass, and zooms to keep it in view.
    pub fn trackside(run: &Replay, seat: usize, tick: f64) -> Option<Self> {
        let (last, shot) = (
            f64::from(run.ticks().saturating_sub(5)),
            (tick / SHOT_TICKS).floor(),
        );
        let (car, stand) = (
            run.seats[seat].trajectory.pose_at(tick.min(last))?.position,
            run.seats[seat]
                .trajectory
                .pose_at(((shot + 0.6) * SHOT_TICKS).min(last))?,
        );
        // A city's streets are narrow.
        let [aside, up] = if run.setup.map.mode == Mode::City {
            [2.2, 2.6]
        } else {
            [3.0, 3.2]
        };
        let from = stand.position
            + stand.rotation * DVec3::new(if shot % 2.0 == 0.0 { aside } else { -aside }, up, 0.0);
        let widest = if run.setup.map.mode == Mode::City {
            1.4
        } else {
            1.0
        };
        Some(Self::looking(
            from,
            car - from,
            DVec3::Y,
            (10.0 / from.distance(car)).clamp(0.2, widest),
        ))
    }

    /// Where a point is from the middle of the picture, right and down, in focal lengths; `None` if it is behind.
    pub fn project(&self, point: Vec3) -> Option<Vec2> {
        let offset = point - self.position;
        let depth = Some(offset.dot(self.forward)).filter(|&depth| depth > 0.2)?;
        Some(Vec2::new(offset.dot(self.right()), -offset.dot(self.up)) / depth)
    }

    /// The way through such a place in the picture.
    pub fn ray(&self, place: Vec2) -> DVec3 {
        (self.forward + self.right() * place.x - self.up * place.y)
            .normalize()
            .as_dvec3()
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
