//! Presents a stunt race: the chase camera, the car's animation and its effects.

mod body;
mod camera;
mod effects;
mod impacts;
mod view;

use std::sync::Arc;

pub use self::view::{OtherCar, OwnCar, Shadow, View};
use self::{body::BodyAnimation, camera::ChaseCamera, effects::Effects, impacts::Impacts};
use super::{camera::Camera, interpolation::Interpolated};
use crate::{sim::CarRef, world::stunt::Track};

/// The car is upside down in the picture when the cosine between its up and the camera's is below this.
const INVERTED_COSINE: f64 = -0.2;

#[derive(Clone)]
pub(super) struct Director {
    track: Arc<Track>,
    chase: ChaseCamera,
    camera: Interpolated<Camera>,
    body: BodyAnimation,
    effects: Effects,
    impacts: Impacts,
}

impl Director {
    pub fn new(own: CarRef, track: &Arc<Track>) -> Self {
        let mut chase = ChaseCamera::behind(own);
        let camera = chase.update(own, track);
        Self {
            track: track.clone(),
            chase,
            camera: Interpolated::new(camera),
            body: BodyAnimation::new(own.get()),
            effects: Effects::default(),
            impacts: Impacts::default(),
        }
    }

    pub fn continue_from(&mut self, old: &Self) {
        *self = Self {
            track: self.track.clone(),
            ..old.clone()
        };
    }

    pub fn update(&mut self, own: CarRef) {
        let track = &self.track;
        if own.motion().teleported {
            self.chase = ChaseCamera::behind(own);
            self.camera = Interpolated::new(self.chase.update(own, track));
            self.body.snap(own.get(), own.input());
        } else {
            self.camera.push(self.chase.update(own, track));
            self.body.update(own.get(), own.input());
        }
        self.effects.update(own, track);
        self.impacts.update(own);
    }

    pub fn is_inverted(&self) -> bool {
        let camera_up = self.camera.current.up.as_dvec3();
        camera_up.dot(self.body.look.current.pose.up()) < INVERTED_COSINE
    }
}
