//! A perspective camera, and the replay theatre's trackside shots.

use bevy::math::{DVec3, Vec2, Vec3};

use crate::{content::map::Mode, sim::replay::Replay};

/// A point nearer than this, in metres, is not projected.
const NEAR_PLANE: f32 = 0.2;

/// A trackside camera watches for this many ticks.
const SHOT_TICKS: f64 = 170.0;
/// The car passes a trackside camera this share of the way through its shot.
const PASSING_SHARE: f64 = 0.6;
/// A trajectory is sampled only every few ticks, so it may have no pose this near its end.
const UNSAMPLED_TICKS: u32 = 5;
/// A trackside camera zooms to show this many metres on each side of the car.
const FRAMED_METRES: f64 = 10.0;
const MIN_TRACKSIDE_SPREAD: f64 = 0.2;

/// Where a trackside camera stands, in metres from the car's path, and how far it may zoom out.
struct Tripod {
    aside: f64,
    height: f64,
    max_spread: f64,
}

const OPEN_ROAD_TRIPOD: Tripod = Tripod {
    aside: 3.0,
    height: 3.2,
    max_spread: 1.0,
};
const NARROW_STREET_TRIPOD: Tripod = Tripod {
    aside: 2.2,
    height: 2.6,
    max_spread: 1.4,
};

#[derive(Clone, Copy, Debug)]
pub struct Camera {
    pub position: Vec3,
    pub forward: Vec3,
    pub up: Vec3,
    /// The tangent of half the horizontal field of view in a 16:9 frame. A wider or taller frame
    /// shows more.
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

    /// A camera that stands by a place that the car will soon pass, and zooms to keep it in view.
    /// Its shots alternate between the sides of the road.
    pub fn trackside(run: &Replay, seat: usize, tick: f64) -> Option<Self> {
        let trajectory = &run.seats.get(seat)?.trajectory;
        let last_tick = f64::from(run.ticks().saturating_sub(UNSAMPLED_TICKS));
        let car = trajectory.pose_at(tick.min(last_tick))?.position;

        let shot = (tick / SHOT_TICKS).floor();
        let passing_tick = (shot + PASSING_SHARE) * SHOT_TICKS;
        let passing_pose = trajectory.pose_at(passing_tick.min(last_tick))?;

        let tripod = match run.setup.map.mode {
            Mode::City => NARROW_STREET_TRIPOD,
            _ => OPEN_ROAD_TRIPOD,
        };
        let side = if shot % 2.0 == 0.0 { 1.0 } else { -1.0 };
        let eye = passing_pose.to_world(DVec3::new(side * tripod.aside, tripod.height, 0.0));
        let spread =
            (FRAMED_METRES / eye.distance(car)).clamp(MIN_TRACKSIDE_SPREAD, tripod.max_spread);
        Some(Self::looking(eye, car - eye, DVec3::Y, spread))
    }

    /// Where a point is from the middle of the picture, right and down, in focal lengths. `None` if
    /// it is behind the near plane.
    pub fn project(&self, point: Vec3) -> Option<Vec2> {
        let offset = point - self.position;
        let depth = offset.dot(self.forward);
        if depth > NEAR_PLANE {
            Some(Vec2::new(offset.dot(self.right()), -offset.dot(self.up)) / depth)
        } else {
            None
        }
    }

    /// The direction through a place in the picture: the inverse of [`Self::project`].
    pub fn ray(&self, place: Vec2) -> DVec3 {
        let direction = self.forward + self.right() * place.x - self.up * place.y;
        direction.normalize().as_dvec3()
    }

    /// Turned by small angles in radians: to the right, upwards, and clockwise.
    pub fn shaken(&self, angles: Vec3) -> Self {
        if angles == Vec3::ZERO {
            return *self;
        }
        let forward = self.forward + self.right() * angles.x + self.up * angles.y;
        let up = self.up + self.right() * angles.z;
        let position = self.position.as_dvec3();
        Self::looking(
            position,
            forward.as_dvec3(),
            up.as_dvec3(),
            self.spread.into(),
        )
    }

    pub fn right(&self) -> Vec3 {
        self.forward.cross(self.up)
    }

    /// How many pixels a metre covers at one metre away.
    pub fn focal_length(&self, width: usize, height: usize) -> f32 {
        let width_at_16_9 = (width as f32).min(height as f32 * 16.0 / 9.0);
        let wanted = width_at_16_9 / 2.0 / self.spread;
        // However thin the frame, it shows no more than about 150 degrees.
        let shortest = width.max(height) as f32 / 8.0;
        wanted.max(shortest)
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
