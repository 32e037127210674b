//! Presents a highway race: the camera, the car's animation, its effects, and the trip's progress.

mod camera;
mod effects;
mod theme_blend;
mod view;

use std::sync::Arc;

use bevy::math::Vec3;

use self::camera::RoadCamera;
pub use self::{
    camera::Eye,
    theme_blend::ThemeBlend,
    view::{TrafficLook, View, chosen_fork, position_seen_by},
};
use super::{car::CarLook, hud::Hud, interpolation::Interpolated, particles::Particles};
use crate::scene::hud::TripRoute;
use crate::{
    sim::{
        CarRef,
        highway::{car::Car, journey::Journey},
    },
    world::highway::{Highway, Plan},
};

// The car bounces on the verge, from this speed in m/s.
const BOUNCE_SPEED: f64 = 5.0;
const BOUNCE_METRES: f64 = 0.04;
const BOUNCE_RADIANS_PER_METRE: f64 = 1.7;
/// The body's roll at the greatest sideways speed, in radians.
const MAX_ROLL: f64 = 0.05;
/// The front wheels turn this many times as far as the body.
const STEER_PER_YAW: f64 = 1.8;

#[derive(Clone)]
pub(super) struct Director {
    highway: Arc<Highway>,
    look: Interpolated<CarLook>,
    camera: RoadCamera,
    /// Their z is measured from the car.
    particles: Particles,
}

impl Director {
    pub fn new(own: CarRef, highway: &Arc<Highway>) -> Self {
        Self {
            highway: highway.clone(),
            look: Interpolated::new(CarLook::at_rest(own.get::<Car>().pose())),
            camera: RoadCamera::new(own),
            particles: Particles::default(),
        }
    }

    pub fn continue_from(&mut self, old: &Self) {
        *self = Self {
            highway: self.highway.clone(),
            ..old.clone()
        };
    }

    pub fn update(&mut self, own: CarRef) {
        let last_position = self.look.current.pose.position;
        self.look.push(self.next_look(own));
        self.camera.update(own);

        // A teleport moves the car only across the road, and its particles go with it.
        if own.motion().teleported {
            self.look.previous.pose.position.x = own.get::<Car>().offset;
        }
        let teleport = self.look.previous.pose.position.x - last_position.x;
        let advance = last_position.z - self.look.current.pose.position.z;
        self.particles
            .translate(Vec3::new(teleport as f32, 0.0, advance as f32));
        effects::update(&mut self.particles, own);
    }

    fn next_look(&self, own: CarRef) -> CarLook {
        let car: &Car = own.get();
        let last = self.look.current;

        let mut pose = car.pose();
        if car.is_on_verge && car.speed > BOUNCE_SPEED {
            let phase = car.metres * BOUNCE_RADIANS_PER_METRE;
            pose.position.y += BOUNCE_METRES * libm::sin(phase).abs();
        }
        let roll = car.sideways / self.highway.tuning.steering.sideways * MAX_ROLL;
        // A drift is held on opposite lock.
        let steer = if car.drift.is_on() {
            -car.yaw
        } else {
            STEER_PER_YAW * car.yaw
        };

        CarLook {
            pose,
            body_roll: roll,
            steer,
            wheel_spin: last.rolled_on(car.speed),
            braking: own.input().is_braking(),
            ..last
        }
    }

    /// Adds the boost gauge, and a trip's route.
    pub fn fill_hud(&self, own: CarRef, hud: &mut Hud) {
        hud.boost = Some(own.get::<Car>().boost as f32);

        if let Plan::Trip { rows } = self.highway.plan {
            let forks = &own.get::<Journey>().route;
            let mut right_forks = 0;
            for (index, &side) in forks.iter().enumerate() {
                right_forks |= (side as u32) << index;
            }
            hud.route = Some(TripRoute {
                rows: rows as u32,
                current_row: forks.len() as u32,
                right_forks,
            });
        }
    }

    /// The title and the words of the ending, once a trip is finished.
    pub fn ending(&self, own: CarRef) -> Option<(&str, &str)> {
        let is_trip = matches!(self.highway.plan, Plan::Trip { .. });
        if !is_trip || own.progress().finish_ms.is_none() {
            return None;
        }
        let stage = &self.highway.stages[own.get::<Journey>().stage()];
        Some((&stage.title, &stage.ending))
    }
}
