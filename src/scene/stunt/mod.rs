//! Watches a stunt race: the camera, how the car looks, its effects, and warnings about the way.

mod chase;
mod effects;

use std::sync::Arc;

use arrayvec::ArrayVec;
use bevy::math::{DQuat, DVec3};

use self::{chase::Chase, effects::Effects};
use super::{
    MAX_GHOSTS, Moment, camera::Camera, car::CarLook, hud::Banner, marshal::Marshal,
    particles::Particles,
};
use crate::{
    sim::{
        CarRef, Input, Pose, TICK_SECONDS,
        progress::Progress,
        stunt::car::{Car, RIDE_HEIGHT},
    },
    world::stunt::Track,
};

/// A ghost this near the camera would hide the road.
const GHOST_CLEARANCE: f32 = 3.5;

pub struct View<'a> {
    pub track: &'a Track,
    pub camera: Camera,
    /// If only what this camera would draw is drawn.
    pub culling: Option<Camera>,
    pub is_calm: bool,
    /// `None` from the bonnet.
    pub car: Option<CarLook>,
    pub shadow: Option<Shadow>,
    pub ghosts: ArrayVec<CarLook, MAX_GHOSTS>,
    pub particles: &'a Particles,
    /// How far the particles have run ahead of this moment.
    pub particle_lead_seconds: f32,
    pub progress: &'a Progress,
    pub seconds: f32,
}

#[derive(Clone, Copy, Debug)]
pub struct Shadow {
    /// On the ground under the car, and level with it.
    pub pose: Pose,
    pub height: f64,
}

#[derive(Clone)]
pub(super) struct Director {
    track: Arc<Track>,
    chase: Chase,
    effects: Effects,
    marshal: Marshal,
    /// At the tick before and at this one.
    looks: [CarLook; 2],
    cameras: [Camera; 2],
    velocity: DVec3,
}

impl Director {
    pub fn new(own: CarRef, track: &Arc<Track>) -> Self {
        let car: &Car = own.get();
        let mut chase = Chase::behind(car);
        Self {
            cameras: [chase.follow(car, &track.collider); 2],
            looks: [CarLook {
                pose: car.pose,
                ..CarLook::default()
            }; 2],
            marshal: Marshal::new(own, &track.route),
            track: track.clone(),
            chase,
            effects: Effects::default(),
            velocity: DVec3::ZERO,
        }
    }

    /// Keeps what it knows of its own course, and takes all that has a history from `old`.
    pub fn take_over(&mut self, old: &Self, own: CarRef) {
        self.marshal.take_over(&old.marshal, own, &self.track.route);
        *self = Self {
            track: self.track.clone(),
            marshal: self.marshal.clone(),
            ..old.clone()
        };
    }

    /// Returns the car's top speed in km/h, and any warning.
    pub fn follow(&mut self, own: CarRef) -> (f64, Option<Banner>) {
        let (car, input, jumped): (&Car, Input, _) =
            (own.get(), *own.get(), own.motion().teleported);
        if jumped {
            (self.chase, self.velocity) = (Chase::behind(car), car.velocity);
        }
        let (look, camera) = (
            self.next_look(car, input),
            self.chase.follow(car, &self.track.collider),
        );
        self.looks = [if jumped { look } else { self.looks[1] }, look];
        self.cameras = [if jumped { camera } else { self.cameras[1] }, camera];
        self.effects.follow(car, input, own.race.tick(), jumped);
        self.velocity = car.velocity;
        (
            self.track.tuning.engine.top_kmh(),
            self.marshal
                .follow(own, &self.track.route, car.surface().is_some()),
        )
    }

    pub fn is_inverted(&self) -> bool {
        self.cameras[1].up.as_dvec3().dot(self.looks[1].pose.up()) < -0.2
    }

    fn next_look(&self, car: &Car, input: Input) -> CarLook {
        let last = &self.looks[1];
        let ease = |from: f64, to: f64, share: f64| from + (to - from) * share;
        let is_grounded = car.surface().is_some();
        let felt = if is_grounded {
            car.pose.rotation.inverse() * (car.velocity - self.velocity) / TICK_SECONDS
        } else {
            DVec3::ZERO
        };
        let lean = [
            (-felt.z * 0.0011).clamp(-0.03, 0.03),
            (felt.x * 0.0014).clamp(-0.07, 0.07),
        ];
        // In a drift the front wheels point along the path.
        let steer = if car.tyres.drift.is_on() {
            car.slip()
        } else {
            0.42 * input.steer()
        };
        CarLook {
            pose: car.pose,
            lean: [0, 1].map(|axis| ease(last.lean[axis], lean[axis], 0.12)),
            steer: ease(last.steer, steer, 0.25),
            roll: last.rolled_on(car.velocity.dot(car.pose.forward())),
            droop: car
                .wheels
                .map(|wheel| (wheel.reach - RIDE_HEIGHT).clamp(-0.16, 0.14)),
            braking: input.brake > 0 || input.handbrake,
        }
    }

    pub fn view<'a>(&'a self, own: CarRef<'a>, moment: Moment) -> View<'a> {
        let ([before, now], t) = (self.looks, moment.share);
        let car = before.lerp(&now, t);
        let chase = self.cameras[0].lerp(&self.cameras[1], t);
        let own_camera = if moment.bonnet_camera {
            chase::bonnet(&car.pose, chase.spread)
        } else {
            chase
        };
        let camera = moment.camera.unwrap_or(own_camera);
        let ghosts = moment
            .ghosts
            .iter()
            .filter(|pose| pose.position.as_vec3().distance(camera.position) > GHOST_CLEARANCE)
            .filter(|pose| pose.position.distance(car.pose.position) > 0.3);
        View {
            track: &self.track,
            camera,
            culling: moment
                .camera
                .filter(|_| moment.freezes_culling)
                .map(|_| own_camera),
            is_calm: moment.is_calm,
            car: (!moment.bonnet_camera).then_some(car),
            shadow: self
                .shadow(&car.pose, own.get())
                .filter(|_| !moment.bonnet_camera),
            ghosts: ghosts
                .map(|&pose| CarLook {
                    pose,
                    roll: f64::from(moment.seconds) * 26.0,
                    ..CarLook::default()
                })
                .collect(),
            particles: &self.effects.particles,
            particle_lead_seconds: ((1.0 - t) * TICK_SECONDS) as f32,
            progress: own.progress(),
            seconds: moment.seconds,
        }
    }

    fn shadow(&self, pose: &Pose, car: &Car) -> Option<Shadow> {
        let down = if car.surface().is_some() {
            -pose.up()
        } else {
            DVec3::NEG_Y
        };
        let ground = self.track.collider.ray(pose.position, down, 64.0)?;
        let rotation = DQuat::from_rotation_arc(pose.up(), ground.normal) * pose.rotation;
        Some(Shadow {
            pose: Pose {
                position: pose.position + down * ground.distance,
                rotation,
            },
            height: ground.distance - RIDE_HEIGHT,
        })
    }
}
