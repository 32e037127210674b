//! Presents a highway race: the camera, the car's animation, its effects, and the trip's progress.

mod camera;
mod effects;
mod impacts;
mod theme_blend;
mod view;

use std::sync::Arc;

use bevy::math::{DQuat, Vec3};

use self::camera::RoadCamera;
pub use self::{
    camera::Eye,
    impacts::Impacts,
    theme_blend::ThemeBlend,
    view::{TrafficLook, View, chosen_fork, position_seen_by},
};
use super::{
    car::CarLook,
    ceremony,
    hud::{Hud, TripRoute},
    interpolation::Interpolated,
    particles::Particles,
};
use crate::{
    content::highway::tuning::Tuning,
    sim::{
        CarRef, TICK_SECONDS,
        highway::{car::Car, journey::Journey},
    },
    world::highway::{Highway, LoadedStage, Plan},
};

// The car bounces on the verge, from this speed in m/s.
const BOUNCE_SPEED: f64 = 5.0;
const BOUNCE_METRES: f64 = 0.04;
const BOUNCE_RADIANS_PER_METRE: f64 = 1.7;
/// The body's roll at the greatest sideways speed, in radians.
const MAX_ROLL: f64 = 0.05;
/// The front wheels turn this many times as far as the body.
const STEER_PER_YAW: f64 = 1.8;
/// How far round a car that has finished slides, in radians.
const FINISH_YAW: f64 = 2.1;

#[derive(Clone)]
pub(super) struct Director {
    highway: Arc<Highway>,
    look: Interpolated<CarLook>,
    camera: RoadCamera,
    /// Their z is measured from the car.
    particles: Particles,
    impacts: Impacts,
}

impl Director {
    pub fn new(own: CarRef, highway: &Arc<Highway>) -> Self {
        Self {
            highway: highway.clone(),
            look: Interpolated::new(CarLook::at_rest(own.get::<Car>().pose())),
            camera: RoadCamera::new(own),
            particles: Particles::default(),
            impacts: Impacts::default(),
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
        self.look.push(next_look(own, self.look.current));
        self.camera.update(own);

        // A teleport moves the car only across the road, and its particles go with it.
        if own.motion().teleported {
            self.look.previous.pose.position.x = own.get::<Car>().offset;
        }
        let teleport = self.look.previous.pose.position.x - last_position.x;
        let advance = last_position.z - self.look.current.pose.position.z;
        let shift = Vec3::new(teleport as f32, 0.0, advance as f32);
        self.particles.translate(shift);
        effects::update(&mut self.particles, own);
        self.impacts.update(own, shift);
    }

    /// Adds the boost gauge, and a stage's distance or a trip's route.
    pub fn fill_hud(&self, own: CarRef, hud: &mut Hud) {
        let car: &Car = own.get();
        hud.boost = Some(car.boost as f32);
        hud.route = TripRoute::of(own);
        if self.highway.plan == Plan::TimeAttack {
            let length = self.highway.stages[0].leg.length();
            hud.metres_left = Some((length - car.metres).max(0.0) as u32);
        }
    }

    /// The last stage, once a trip is finished.
    pub fn ending(&self, own: CarRef) -> Option<&LoadedStage> {
        let is_trip = matches!(self.highway.plan, Plan::Trip { .. });
        if !is_trip || own.progress().finish_ms.is_none() {
            return None;
        }
        Some(&self.highway.stages[own.get::<Journey>().stage()])
    }
}

fn next_look(own: CarRef, last: CarLook) -> CarLook {
    let car: &Car = own.get();

    let mut pose = car.pose();
    if car.is_on_verge && car.speed > BOUNCE_SPEED {
        let phase = car.metres * BOUNCE_RADIANS_PER_METRE;
        pose.position.y += BOUNCE_METRES * libm::sin(phase).abs();
    }
    // Past the finish it slides round, to show its side.
    let swing = ceremony::swing(own, f64::from(own.race.tick()) * TICK_SECONDS);
    pose.rotation *= DQuat::from_rotation_y(FINISH_YAW * swing);
    let roll = car.sideways / own.tuning::<Tuning>().steering.sideways * MAX_ROLL;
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
