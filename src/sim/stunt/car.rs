//! The stunt car: a rigid body on four sprung wheels. Forces are per kilogram throughout.
//!
//! A tick is semi-implicit Euler: the springs and tyres change the velocity, and then the body moves.

use bevy::{
    math::{DMat3, DVec3},
    prelude::*,
};
use fearless_simd::{Simd, dispatch};
use serde::Serialize;

use super::{
    body, handling,
    movers::{Carrier, NearMovers},
    wheels,
};
use crate::world::stunt::StartPose;
use crate::{
    content::stunt::{block::Material, tuning::Tuning},
    sim::{Input, Motion, Pose, TICK_SECONDS, tyres::Tyres},
    world::stunt::{
        Track,
        collision::{Collider, Surroundings},
        movers::MoversAt,
    },
};

/// The height of the car's middle above the road, at rest.
pub const RIDE_HEIGHT: f64 = 0.62;
/// Where the wheels hang from: front left, front right, rear left, rear right.
pub const MOUNTS: [DVec3; 4] = [
    DVec3::new(-0.86, 0.0, -1.35),
    DVec3::new(0.86, 0.0, -1.35),
    DVec3::new(-0.86, 0.0, 1.35),
    DVec3::new(0.86, 0.0, 1.35),
];
/// The moment of inertia about any axis, in m².
pub(super) const INERTIA: f64 = 1.2;

#[derive(Component, Clone, Copy, Debug, Default, Serialize, Reflect)]
pub struct Car {
    pub pose: Pose,
    pub velocity: DVec3,
    /// In radians a second, about the world's axes.
    pub spin: DVec3,
    pub wheels: [Wheel; 4],
    /// How long it has had a wheel on the ground.
    pub grounded_ticks: u32,
    pub tyres: Tyres,
    /// How much longer a fan lifts it.
    pub fan_seconds: f64,
    /// A fan threw it, and it has not landed.
    pub lifted: bool,
    /// How long it has lain on its roof or side.
    pub stranded_ticks: u32,
    /// The body's hardest knock in the last tick.
    pub knock: Option<Knock>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Reflect)]
pub struct Wheel {
    /// From its mount to the ground.
    pub reach: f64,
    /// `None` in the air.
    #[reflect(ignore)]
    pub surface: Option<Material>,
}

/// An impact of the body, as opposed to the wheels.
#[derive(Clone, Copy, Debug, Default, Serialize, Reflect)]
pub struct Knock {
    pub at: DVec3,
    /// Into the surface.
    pub speed: f64,
    pub is_wall: bool,
}

impl Knock {
    /// Any knock on a wall outranks one on the road. Between two of a kind, the harder does.
    pub(super) fn outranks(&self, other: &Self) -> bool {
        if self.is_wall == other.is_wall {
            self.speed > other.speed
        } else {
            self.is_wall
        }
    }
}

/// Advances one car by one tick. `movers` are as they are when it begins.
pub fn step(car: &mut Car, input: Input, collider: &Collider, movers: MoversAt, tuning: &Tuning) {
    dispatch!(collider.level, simd => step_with(simd, car, input, collider, movers, tuning));
}

#[inline(always)]
fn step_with<S: Simd>(
    simd: S,
    car: &mut Car,
    input: Input,
    collider: &Collider,
    movers: MoversAt,
    tuning: &Tuning,
) {
    let axes = DMat3::from_quat(car.pose.rotation);
    let mut near = Surroundings::empty(simd, collider);
    let mut near_movers = NearMovers::default();
    near_movers.gather(car, movers);
    body::gather_surroundings(car, &axes, &near_movers, &mut near);

    // On a mover, the springs and tyres work with the car's velocity relative to it.
    let carrier = if near_movers.is_empty() {
        None
    } else {
        Carrier::of(car, movers).filter(|carrier| {
            near.ray(car.pose.position, -axes.y_axis, carrier.distance)
                .is_none()
        })
    };
    if let Some(carrier) = &carrier {
        car.velocity -= carrier.last_velocity;
    }
    let ground = wheels::apply_suspension(car, &axes, &near, &near_movers, tuning);
    handling::apply_pads(car, tuning);
    match ground {
        Some(ground) => handling::drive(car, &axes, input, &ground, tuning),
        None => handling::fly(car, &axes, input, tuning),
    }
    if let Some(carrier) = &carrier {
        car.velocity += carrier.next_velocity;
    }

    body::sweep(car, &near, &near_movers, tuning);
    body::right_if_stranded(car, &axes, tuning);
}

impl Car {
    pub fn at_start(track: &Track) -> Self {
        let StartPose { position, rotation } = track.start;
        Self::standing(Pose { position, rotation }, &track.collider)
    }

    /// At rest on whatever is close under this pose, or else in the air there.
    pub fn standing(mut pose: Pose, collider: &Collider) -> Self {
        const REACH_METRES: f64 = 1.5;
        /// The ground must lie flat under the car: the cosine of the most that it may be tilted.
        const FLAT_COSINE: f64 = 0.99;

        let ground = collider
            .ray(pose.position, -pose.up(), REACH_METRES)
            .filter(|touch| touch.normal.dot(pose.up()) > FLAT_COSINE);
        if let Some(touch) = ground {
            pose.position += pose.up() * (RIDE_HEIGHT - touch.distance);
        }

        let wheel = Wheel {
            reach: RIDE_HEIGHT,
            surface: ground.map(|touch| touch.material),
        };
        Self {
            pose,
            wheels: [wheel; 4],
            ..Self::default()
        }
    }

    pub fn motion(&self, from: DVec3, teleported: bool) -> Motion {
        Motion {
            from,
            pose: self.pose,
            velocity: self.velocity,
            teleported,
        }
    }

    pub fn is_on(&self, material: Material) -> bool {
        self.wheels
            .iter()
            .any(|wheel| wheel.surface == Some(material))
    }

    /// What the rear wheels are on, or else the front ones.
    pub fn surface(&self) -> Option<Material> {
        self.wheels.iter().rev().find_map(|wheel| wheel.surface)
    }

    /// The sine of the angle from its nose to its path, positive if that lies to the right.
    pub fn slip(&self) -> f64 {
        let local = self.pose.rotation.inverse() * self.velocity;
        // At a crawl the path means little, so the slip fades out.
        local.x / local.with_y(0.0).length().max(3.0)
    }

    /// The steering that turns it towards a point. A point behind it needs full lock.
    pub fn steer_towards(&self, point: DVec3) -> f64 {
        /// The lock for each unit of the sine of the angle to the point.
        const GAIN: f64 = 3.0;

        let local = self.pose.rotation.inverse() * (point - self.pose.position);
        let steer = GAIN * local.x / local.with_y(0.0).length().max(1.0);
        let is_behind = local.z > 0.0;
        let turn_round = if is_behind {
            GAIN.copysign(local.x)
        } else {
            0.0
        };
        (steer + turn_round).clamp(-1.0, 1.0)
    }

    /// Changes the velocity by `change` at `arm` from the middle, which also spins the car.
    pub(super) fn apply_impulse(&mut self, change: DVec3, arm: DVec3) {
        self.velocity += change;
        self.spin += arm.cross(change) / INERTIA;
    }

    /// Applies an acceleration for one tick.
    pub(super) fn accelerate(&mut self, acceleration: DVec3) {
        self.velocity += acceleration * TICK_SECONDS;
    }
}
