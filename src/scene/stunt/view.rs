//! One frame of a stunt race, for the polygon renderer.

use arrayvec::ArrayVec;
use bevy::math::{DQuat, DVec3};

use super::{Director, camera::bonnet_camera};
use crate::{
    scene::{
        MAX_GHOSTS, Moment,
        camera::Camera,
        car::{CarLook, MAX_WHEEL_SPIN},
        ghost::GHOST_OVERLAP_METRES,
        particles::Particles,
    },
    sim::{
        CarRef, Pose,
        progress::Progress,
        stunt::car::{Car, RIDE_HEIGHT},
    },
    world::stunt::Track,
};

/// A ghost this near the camera would hide the road.
const GHOST_CLEARANCE: f32 = 3.5;
/// The car casts no shadow on ground further away than this.
const SHADOW_RANGE: f64 = 64.0;

pub struct View<'a> {
    pub track: &'a Track,
    pub camera: Camera,
    /// The camera to cull by, if that is another.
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
    /// On the ground under the car, and level with that ground.
    pub pose: Pose,
    /// How far the wheels are above it.
    pub height: f64,
}

impl Director {
    pub fn view<'a>(&'a self, own: CarRef<'a>, moment: &Moment) -> View<'a> {
        let look = &self.body.look;
        let car = look.previous.lerp(&look.current, moment.share);

        let chase = self
            .camera
            .previous
            .lerp(&self.camera.current, moment.share);
        let own_camera = if moment.bonnet_camera {
            bonnet_camera(&car.pose, chase.spread)
        } else {
            chase
        };
        let camera = moment.camera.unwrap_or(own_camera);

        let mut view = View {
            track: &self.track,
            camera,
            culling: None,
            is_calm: moment.is_calm,
            car: None,
            shadow: None,
            ghosts: visible_ghosts(moment, &camera, &car.pose),
            particles: &self.effects.particles,
            particle_lead_seconds: moment.lag_seconds() as f32,
            progress: own.progress(),
            seconds: moment.seconds,
        };
        if moment.camera.is_some() && moment.freezes_culling {
            view.culling = Some(own_camera);
        }
        if !moment.bonnet_camera {
            view.car = Some(car);
            view.shadow = shadow(&self.track, &car.pose, own.get());
        }
        view
    }
}

fn visible_ghosts(moment: &Moment, camera: &Camera, car: &Pose) -> ArrayVec<CarLook, MAX_GHOSTS> {
    let wheel_roll = f64::from(moment.seconds) * MAX_WHEEL_SPIN;
    moment
        .ghosts
        .iter()
        .filter(|pose| pose.position.as_vec3().distance(camera.position) > GHOST_CLEARANCE)
        .filter(|pose| pose.position.distance(car.position) > GHOST_OVERLAP_METRES)
        .map(|&pose| CarLook {
            roll: wheel_roll,
            ..CarLook::at_rest(pose)
        })
        .collect()
}

/// The shadow falls on the surface that the car drives on, even a wall, or from the air straight down.
fn shadow(track: &Track, pose: &Pose, car: &Car) -> Option<Shadow> {
    let down = if car.surface().is_some() {
        -pose.up()
    } else {
        DVec3::NEG_Y
    };
    let ground = track.collider.ray(pose.position, down, SHADOW_RANGE)?;
    Some(Shadow {
        pose: Pose {
            position: pose.position + down * ground.distance,
            rotation: DQuat::from_rotation_arc(pose.up(), ground.normal) * pose.rotation,
        },
        height: ground.distance - RIDE_HEIGHT,
    })
}
