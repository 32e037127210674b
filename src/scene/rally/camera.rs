//! A rally's camera. Its angle is fixed, so it only scrolls and zooms, in the plane of the picture.

use std::f32::consts::SQRT_2;

use bevy::math::{DVec2, Vec2, Vec3Swizzles};

use crate::{
    content::planar::Tuning,
    scene::{
        Moment,
        camera::Camera,
        ceremony,
        interpolation::{Interpolated, damp, lerp},
    },
    sim::{
        CarRef, TICK_SECONDS,
        planar::{Car, lift},
    },
    world::{
        arena::Arena,
        curve::approach,
        rally::{RallyWorld, projection::Projection},
    },
};

/// How much of the plane a 16:9 frame shows from top to bottom: seven and a half tiles' widths.
pub const VIEW_METRES: f32 = 30.0 * SQRT_2;
/// A car this far above the middle of the picture is where a banner would be.
const HIGH_CAR_METRES: f32 = 2.0;
/// How fast the camera follows the land's rise and fall. In 1/s.
const ELEVATION_RATE: f64 = 5.0;

/// The part of the plane that a frame shows.
pub struct Framing {
    pub centre: Vec2,
    pub zoom: f32,
}

#[derive(Clone)]
pub(super) struct ScrollCamera {
    /// From the ground under the car to the middle of the picture, in the plane.
    lead: Interpolated<Vec2>,
    /// That of the land under the car, smoothed.
    elevation: Interpolated<f64>,
}

impl ScrollCamera {
    pub fn new(own: CarRef, world: &RallyWorld) -> Self {
        Self {
            lead: Interpolated::new(look_ahead(own, &world.projection)),
            elevation: Interpolated::new(world.land.elevation(own.get::<Car>().position)),
        }
    }

    pub fn update(&mut self, own: CarRef, world: &RallyWorld) {
        // It rises with a car onto a bridge, but not into a jump.
        let car: &Car = own.get();
        let road_height = if car.is_flying {
            world.land.floor(car.position, car.height).height.max(0.0)
        } else {
            car.height
        };
        let elevation = world.land.elevation(car.position);
        if own.motion().teleported {
            self.elevation = Interpolated::new(elevation);
        }
        self.elevation
            .push(damp(self.elevation.current, elevation, ELEVATION_RATE));

        let rise = Vec2::Y * ((road_height - elevation) as f32 * world.projection.cos);
        let swing = ceremony::swing(own, f64::from(own.race.tick()) * TICK_SECONDS);
        let target = look_ahead(own, &world.projection) * (1.0 - swing as f32) - rise;

        let rate = own.tuning::<Tuning>().camera.lead_rate;
        let share = approach(rate, TICK_SECONDS) as f32;
        self.lead.push(self.lead.current.lerp(target, share));
    }

    pub fn framing(&self, own: CarRef, world: &RallyWorld, moment: &Moment) -> Framing {
        if let Some(camera) = &moment.camera {
            return free_framing(camera, world);
        }

        // Its angle is fixed, so at the finish it cuts to the close view, and then settles on the car.
        let zoom = if moment.bonnet_camera || ceremony::swing(own, moment.seconds.into()) > 0.0 {
            own.tuning::<Tuning>().camera.close_zoom as f32
        } else {
            1.0
        };
        let car = own.motion().position_at(moment.share).as_vec3();
        let lead = self
            .lead
            .previous
            .lerp(self.lead.current, moment.share as f32);
        let elevation = lerp(
            self.elevation.previous,
            self.elevation.current,
            moment.share,
        );
        Framing {
            centre: world.projection.to_plane(car.with_y(elevation as f32)) + lead / zoom,
            zoom,
        }
    }

    pub fn shows_car_high(&self) -> bool {
        self.lead.current.y > HIGH_CAR_METRES
    }
}

/// The camera looks where the car points and, more so with speed, where it is going. It keeps
/// within an ellipse, so that the car stays in the picture.
fn look_ahead(own: CarRef, projection: &Projection) -> Vec2 {
    let car: &Car = own.get();
    let tuning = &own.tuning::<Tuning>().camera;
    let ahead = car.forward() * tuning.lead_metres + car.velocity * tuning.lead_seconds;
    let in_plane = projection.to_plane(lift(ahead).as_vec3());
    let limit = DVec2::from(tuning.lead_limit_metres).as_vec2();
    (in_plane / limit).clamp_length_max(1.0) * limit
}

/// Centres the ground that a free camera looks at, and zooms out as that camera rises.
fn free_framing(camera: &Camera, world: &RallyWorld) -> Framing {
    /// A camera at this height shows as much as the game's own.
    const UNZOOMED_HEIGHT: f32 = 40.0;
    const MIN_HEIGHT: f32 = 1.0;
    const MIN_ZOOM: f32 = 0.1;
    const MAX_ZOOM: f32 = 4.0;
    /// A camera that is level, or looks up, is taken to look down by this sine.
    const MIN_DIP: f32 = 0.1;

    let height = camera.position.y;
    let distance_to_ground = height / (-camera.forward.y).max(MIN_DIP);
    let target = camera.position + camera.forward * distance_to_ground;
    let elevation = world.land.elevation(target.xz().as_dvec2());
    Framing {
        centre: world.projection.to_plane(target.with_y(elevation as f32)),
        zoom: (UNZOOMED_HEIGHT / height.max(MIN_HEIGHT)).clamp(MIN_ZOOM, MAX_ZOOM),
    }
}
