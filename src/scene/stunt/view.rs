//! One frame of a stunt race, for the polygon renderer.

use arrayvec::ArrayVec;
use bevy::math::{DQuat, DVec3, FloatExt, Vec3};

use super::{Director, camera::bonnet_camera};
use crate::{
    scene::{
        MAX_GHOSTS, Moment,
        camera::Camera,
        car::{CarLook, MAX_WHEEL_SPIN},
        ceremony,
        ghost::GHOST_OVERLAP_METRES,
        particles::Particles,
    },
    sim::{
        CarRef, MAX_SEATS, Pose,
        progress::Progress,
        stunt::car::{Car, RIDE_HEIGHT},
    },
    world::{model::Model, stunt::Track},
};

/// A ghost this near the camera would hide the road.
const GHOST_CLEARANCE: f32 = 3.5;
/// Another player's car starts to fade this far from the seat's own, and on top of it has this opacity.
const FADE_METRES: f32 = 9.0;
const MIN_OPACITY: f32 = 0.15;
/// It also fades out over this distance as it nears the camera.
const CAMERA_FADE_METRES: f32 = 5.0;
/// The car casts no shadow on ground further away than this.
const SHADOW_RANGE: f64 = 64.0;

pub struct View<'a> {
    pub track: &'a Track,
    pub camera: Camera,
    /// The camera to cull by, if that is another.
    pub culling: Option<Camera>,
    pub is_calm: bool,
    /// Whose view it is.
    pub seat: usize,
    /// That of the seat's car, which the camera shares.
    pub velocity: Vec3,
    /// What the full picture turns the camera by, for [`Camera::shaken`].
    pub shake: Vec3,
    /// What the full picture adds to the particles when the car hits something.
    pub impacts: Option<&'a Particles>,
    /// The seat's car, even from the bonnet. A set has none.
    pub own: Option<OwnCar>,
    /// The seat's car, in its livery.
    pub model: &'a Model,
    /// `None` from the bonnet.
    pub car: Option<CarLook>,
    pub shadow: Option<Shadow>,
    pub ghosts: ArrayVec<CarLook, MAX_GHOSTS>,
    /// The other players' cars.
    pub others: ArrayVec<OtherCar<'a>, MAX_SEATS>,
    pub particles: &'a Particles,
    /// How far the particles have run ahead of this moment.
    pub particle_lead_seconds: f32,
    pub progress: &'a Progress,
    pub seconds: f32,
}

#[derive(Clone, Copy, Debug)]
pub struct OwnCar {
    pub pose: Pose,
    pub is_boosting: bool,
}

pub struct OtherCar<'a> {
    pub model: &'a Model,
    pub look: CarLook,
    /// From 0 to 1. Cars pass through each other, so one fades as it comes close.
    pub opacity: f32,
    pub shadow: Option<Shadow>,
    pub particles: Option<&'a Particles>,
}

#[derive(Clone, Copy, Debug)]
pub struct Shadow {
    /// On the ground under the car, and level with that ground.
    pub pose: Pose,
    /// How far the wheels are above it.
    pub height: f64,
    /// 1 suits a stunt car.
    pub scale: f32,
}

impl Director {
    /// `seats` has each seat's director.
    pub fn view<'a>(
        &'a self,
        own: CarRef<'a>,
        moment: &Moment,
        seats: impl Iterator<Item = &'a Self>,
    ) -> View<'a> {
        let car = self.look_at(moment);

        let chase = self
            .camera
            .previous
            .lerp(&self.camera.current, moment.share);
        let own_camera = if moment.bonnet_camera {
            bonnet_camera(&car.pose, chase.spread)
        } else {
            swung(
                chase,
                &car.pose,
                ceremony::swing(own, moment.seconds.into()),
                &self.track,
            )
        };
        let camera = moment.camera.unwrap_or(own_camera);

        let mut view = View {
            track: &self.track,
            camera,
            culling: None,
            is_calm: moment.is_calm,
            seat: own.index,
            velocity: own.get::<Car>().velocity.as_vec3(),
            shake: Vec3::ZERO,
            impacts: None,
            own: Some(OwnCar {
                pose: car.pose,
                is_boosting: own.get::<Car>().tyres.boost_seconds > 0.0,
            }),
            model: &self.track.cars[own.entrant_index()],
            car: None,
            shadow: None,
            ghosts: visible_ghosts(moment, &camera, &car.pose),
            others: ArrayVec::new(),
            particles: &self.effects.particles,
            particle_lead_seconds: moment.lag_seconds() as f32,
            progress: own.progress(),
            seconds: moment.seconds,
        };
        if !moment.is_calm {
            view.impacts = Some(&self.impacts.particles);
            if moment.camera.is_none() {
                view.shake = self.impacts.shake(moment.seconds);
            }
        }
        if moment.camera.is_some() && moment.freezes_culling {
            view.culling = Some(own_camera);
        }
        if !moment.bonnet_camera {
            view.car = Some(car);
            view.shadow = shadow(&self.track, &car.pose, own.get(), moment);
        }
        for (director, other) in seats.zip(own.race.players()) {
            if other.index != own.index {
                view.others
                    .push(director.seen_by_another(other, moment, &camera, &car.pose));
            }
        }
        view
    }

    fn look_at(&self, moment: &Moment) -> CarLook {
        let look = &self.body.look;
        look.previous.lerp(&look.current, moment.share)
    }

    /// This seat's car, for the view of a seat that has this camera and a car at `viewer`.
    fn seen_by_another(
        &self,
        own: CarRef,
        moment: &Moment,
        camera: &Camera,
        viewer: &Pose,
    ) -> OtherCar<'_> {
        let look = self.look_at(moment);
        let position = look.pose.position;
        let from_car = position.distance(viewer.position) as f32;
        let from_camera = (position.as_vec3() - camera.position).dot(camera.forward);
        let by_car = MIN_OPACITY.lerp(1.0, from_car / FADE_METRES);
        let by_camera = (from_camera - GHOST_CLEARANCE) / CAMERA_FADE_METRES;
        OtherCar {
            model: &self.track.cars[own.entrant_index()],
            look,
            opacity: by_car.min(by_camera).clamp(0.0, 1.0),
            shadow: shadow(&self.track, &look.pose, own.get(), moment),
            particles: Some(&self.effects.particles),
        }
    }
}

/// The chase camera, taken `swing` of the way round to the car's front. It stays short of any wall.
fn swung(chase: Camera, car: &Pose, swing: f64, track: &Track) -> Camera {
    const CLEARANCE_METRES: f64 = 0.5;

    if swing == 0.0 {
        return chase;
    }
    let up = chase.up.as_dvec3().lerp(car.up(), (4.0 * swing).min(1.0));
    let turn = DQuat::from_axis_angle(car.up(), swing * ceremony::SWING_ANGLE);
    let (direction, length) =
        (turn * (chase.position.as_dvec3() - car.position)).normalize_and_length();
    let hit = track
        .collider
        .ray(car.position, direction, length + CLEARANCE_METRES);
    let reach = hit.map_or(length, |hit| hit.distance - CLEARANCE_METRES);
    let forward = (turn * chase.forward.as_dvec3()).lerp(-direction, 0.7 * swing);
    let spread = f64::from(chase.spread) * (1.0 - 0.2 * swing);
    Camera::looking(car.position + direction * reach, forward, up, spread)
}

fn visible_ghosts(moment: &Moment, camera: &Camera, car: &Pose) -> ArrayVec<CarLook, MAX_GHOSTS> {
    let wheel_spin = f64::from(moment.seconds) * MAX_WHEEL_SPIN;
    moment
        .ghosts
        .iter()
        .filter(|pose| pose.position.as_vec3().distance(camera.position) > GHOST_CLEARANCE)
        .filter(|pose| pose.position.distance(car.position) > GHOST_OVERLAP_METRES)
        .map(|&pose| CarLook {
            wheel_spin,
            ..CarLook::at_rest(pose)
        })
        .collect()
}

/// The shadow falls on the surface that the car drives on, even a wall, or from the air straight down.
fn shadow(track: &Track, pose: &Pose, car: &Car, moment: &Moment) -> Option<Shadow> {
    let down = if car.surface().is_some() {
        -pose.up()
    } else {
        DVec3::NEG_Y
    };
    let ground = track.ray(pose.position, down, SHADOW_RANGE, moment.seconds.into())?;
    Some(Shadow {
        pose: Pose {
            position: pose.position + down * ground.distance,
            rotation: DQuat::from_rotation_arc(pose.up(), ground.normal) * pose.rotation,
        },
        height: ground.distance - RIDE_HEIGHT,
        scale: 1.0,
    })
}
