//! The chase camera. It keeps the horizon level, except that it follows the car over a loop.

use bevy::math::DVec3;

use crate::{
    scene::camera::Camera,
    sim::{Pose, TICK_SECONDS, stunt::car::Car},
    world::{curve::approach, stunt::collision::Collider},
};

const BEHIND: f64 = 6.9;
const ABOVE: f64 = 2.4;
/// It looks at a point this far ahead of the car, and this far above it.
const AIM: (f64, f64) = (9.0, 0.2);
/// How close it may come to a surface.
const CLEARANCE: f64 = 0.45;

#[derive(Clone, Debug)]
pub struct Chase {
    /// The way that it trails the car.
    heading: DVec3,
    /// The side of the car that it keeps to.
    side: DVec3,
    /// The top of the picture.
    up: DVec3,
    /// While this counts down, it rolls with the car.
    looping_ticks: u32,
    /// From 0 at rest to 1 at 200 km/h.
    rush: f64,
    /// How far it looks into the turn.
    glance: f64,
    /// The share of its distance that the walls leave it.
    room: f64,
}

impl Chase {
    pub fn behind(car: &Car) -> Self {
        let side = if car.surface().is_some() {
            car.pose.up()
        } else {
            DVec3::Y
        };
        Self {
            heading: car.pose.forward(),
            side,
            up: DVec3::Y,
            looping_ticks: 0,
            rush: rush(car),
            glance: 0.0,
            room: 1.0,
        }
    }

    pub fn follow(&mut self, car: &Car, collider: &Collider) -> Camera {
        let is_grounded = car.surface().is_some();
        let (forward, car_up) = (car.pose.forward(), car.pose.up());
        let is_steep = is_grounded && forward.y.abs() > 0.65;
        self.looping_ticks = if is_steep {
            70
        } else {
            self.looping_ticks
                .saturating_sub(1 + 6 * u32::from(car_up.y > 0.8))
        };
        let is_looping = self.looping_ticks > 0;

        let pace = if is_looping { 13.0 } else { 7.0 };
        self.heading = ease(
            self.heading,
            wanted_heading(car, is_grounded || is_looping).unwrap_or(self.heading),
            pace,
            self.side,
        );
        self.side = if is_grounded || is_looping {
            ease(self.side, car_up, pace, forward)
        } else {
            ease(self.side, DVec3::Y, 2.5, forward)
        };
        self.up = if is_looping {
            ease(self.up, car_up, pace, forward)
        } else {
            ease(self.up, DVec3::Y, 6.0, forward)
        };
        self.rush += (rush(car) - self.rush) * approach(3.0, TICK_SECONDS);
        self.glance += (-car.spin.dot(car_up).clamp(-2.0, 2.0) * 0.9 - self.glance)
            * approach(4.0, TICK_SECONDS);

        let side = self
            .side
            .reject_from_normalized(self.heading)
            .normalize_or(car_up);
        // It comes closer as the view widens, so that the car stays the same size.
        let hanging = (-side.dot(self.up)).max(0.0);
        let offset = side * (ABOVE + 1.2 * hanging) - self.heading * (BEHIND - 0.7 * self.rush);
        let (direction, distance) = offset.normalize_and_length();
        let free = collider
            .ray(car.pose.position, direction, distance + 1.5)
            .map_or(distance, |wall| {
                wall.distance
                    - (CLEARANCE / -wall.normal.dot(direction).min(-0.3)).min(wall.distance * 0.6)
            });
        self.room =
            (self.room + (1.0 - self.room) * approach(3.0, TICK_SECONDS)).min(free / distance);
        let aim = self.heading * AIM.0
            + side * (AIM.1 - 1.6 * hanging)
            + self.heading.cross(side) * self.glance;
        Camera::looking(
            car.pose.position + offset * self.room,
            aim - offset,
            self.up,
            0.92 + 0.2 * self.rush,
        )
    }
}

fn rush(car: &Car) -> f64 {
    (car.velocity.length() / 55.0).min(1.6)
        + if car.tyres.boost_seconds > 0.0 {
            0.3
        } else {
            0.0
        }
}

fn wanted_heading(car: &Car, is_guided: bool) -> Option<DVec3> {
    let forward = car.pose.forward();
    if is_guided {
        // Mostly along the path, which shows a drift from the side.
        let is_advancing = car.velocity.dot(forward) > 0.0;
        (forward * 10.0
            + if is_advancing {
                car.velocity * 0.6
            } else {
                DVec3::ZERO
            })
        .try_normalize()
    } else {
        let level = (forward * 12.0 + car.velocity * 0.6)
            .with_y(0.0)
            .try_normalize()?;
        let climb = (car.velocity.y / (car.velocity.length() + 20.0)).clamp(-0.6, 0.2);
        Some((level + DVec3::Y * (0.6 * climb - 0.05)).normalize())
    }
}

/// Turns one unit vector towards another. If they are opposite, it turns about `axis`.
fn ease(from: DVec3, to: DVec3, rate: f64, axis: DVec3) -> DVec3 {
    let to = if from.dot(to) < 0.0 {
        to.reject_from_normalized(from)
            .normalize_or(axis.cross(from))
    } else {
        to
    };
    from.lerp(to, approach(rate, TICK_SECONDS)).normalize_or(to)
}

/// The bonnet camera, which rolls with the car.
pub fn bonnet(car: &Pose, spread: f32) -> Camera {
    Camera::looking(
        car.position + car.up() * 0.45,
        car.forward(),
        car.up(),
        spread.into(),
    )
}
