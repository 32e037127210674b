//! A town's cameras. The raycaster cannot pitch or roll, so each is level.

use bevy::math::{DVec2, Vec2, Vec3, Vec3Swizzles};

use crate::{
    content::planar::Tuning,
    scene::{
        Moment,
        camera::Camera,
        ceremony,
        interpolation::{Interpolated, damp, lerp},
    },
    sim::{
        CarRef, KMH, TICK_SECONDS,
        planar::{Car, forward, lift},
    },
    world::{
        city::{Town, cells::Slab},
        curve::approach,
    },
};

// The chase camera heads for a point past the car's nose, plus some seconds of its travel. So at
// speed it looks mostly along the path, which shows a drift from the side.
const NOSE_METRES: f64 = 8.0;
const TRAVEL_SECONDS: f64 = 0.6;
/// How fast it moves back out after a wall has pushed it in, in m/s.
const EXTEND_SPEED: f64 = 6.0;

/// The rate at which it follows the car up and down, in 1/s, and the furthest that it lags behind.
const RISE_RATE: f64 = 7.0;
const MAX_LAG_RISING_METRES: f64 = 0.8;
const MAX_LAG_FALLING_METRES: f64 = 0.2;
/// How far it keeps under a roof that the car is under.
const ROOF_CLEARANCE_METRES: f64 = 0.5;

const BONNET_HEIGHT: f32 = 1.2;
const MIN_FREE_HEIGHT: f32 = 0.2;

/// A level camera at one moment.
#[derive(Clone, Copy)]
pub struct Viewpoint {
    pub eye: Vec3,
    pub forward: DVec2,
    /// As a [`Camera`]'s.
    pub spread: f64,
}

impl Viewpoint {
    pub fn of_free_camera(camera: Camera) -> Self {
        let height = camera.position.y.max(MIN_FREE_HEIGHT);
        Self {
            eye: camera.position.with_y(height),
            forward: camera.forward.xz().normalize_or(Vec2::NEG_Y).as_dvec2(),
            spread: camera.spread.into(),
        }
    }
}

#[derive(Clone)]
pub(super) struct ChaseCamera {
    heading: Interpolated<f64>,
    /// How far it has risen with the car.
    rise: Interpolated<f64>,
    /// How far it is behind the car.
    distance: f64,
    /// How much speed widens the view: from 0 at rest to 1 at top speed.
    speed_factor: f64,
}

impl ChaseCamera {
    /// A camera that has settled behind a car.
    pub fn behind(own: CarRef, town: &Town) -> Self {
        let mut camera = Self {
            heading: Interpolated::new(own.get::<Car>().heading),
            rise: Interpolated::new(wanted_rise(own, town)),
            distance: full_distance(own.tuning()),
            speed_factor: 0.0,
        };
        camera.snap_heading(own.get());
        camera.update_framing(own, town);
        camera
    }

    pub fn update(&mut self, own: CarRef, town: &Town) {
        let car: &Car = own.get();
        if own.motion().teleported {
            self.snap_heading(car);
            self.rise = Interpolated::new(wanted_rise(own, town));
        } else {
            self.follow_height(car, wanted_rise(own, town));
            let rate = own.tuning::<Tuning>().camera.follow_rate;
            let turn = self.heading_error(car) * approach(rate, TICK_SECONDS);
            self.heading.push(self.heading.current + turn);
        }
        self.update_framing(own, town);
    }

    /// It lags, so that the car is seen to rise and to drop, but never so far that the car leaves the picture.
    fn follow_height(&mut self, car: &Car, wanted: f64) {
        let damped = damp(self.rise.current, wanted, RISE_RATE);
        let keeping_pace = self.rise.current + car.climb.max(0.0) * TICK_SECONDS;
        let lowest = keeping_pace.min(wanted - MAX_LAG_RISING_METRES);
        let highest = car.height + MAX_LAG_FALLING_METRES;
        self.rise.push(damped.max(lowest).min(highest));
    }

    fn snap_heading(&mut self, car: &Car) {
        self.heading = Interpolated::new(self.heading.current + self.heading_error(car));
    }

    /// The angle through which it has still to turn.
    fn heading_error(&self, car: &Car) -> f64 {
        let nose = car.forward();
        let travel = if car.velocity.dot(nose) > 0.0 {
            car.velocity * TRAVEL_SECONDS
        } else {
            DVec2::ZERO
        };
        forward(self.heading.current).angle_to(nose * NOSE_METRES + travel)
    }

    /// Widens the view with speed, and keeps in front of walls.
    fn update_framing(&mut self, own: CarRef, town: &Town) {
        let car: &Car = own.get();
        let tuning: &Tuning = own.tuning();

        let top_speed = tuning.engine.top_kmh() / KMH;
        let speed_factor = car.velocity.length() / top_speed;
        self.speed_factor = damp(self.speed_factor, speed_factor, tuning.camera.widening_rate);

        let wanted = (self.distance + EXTEND_SPEED * TICK_SECONDS).min(full_distance(tuning));
        let swing = swing_angle(own, f64::from(own.race.tick()) * TICK_SECONDS);
        let boom = Boom {
            town,
            pivot: car.position.as_vec2(),
            direction: -forward(self.heading.current + swing).as_vec2(),
            height: eye_height(tuning) + self.rise.current as f32,
        };
        self.distance = boom.free_length(wanted as f32).into();
    }

    /// The game's own camera: this one, or the one on the bonnet.
    pub fn viewpoint(&self, own: CarRef, moment: &Moment) -> Viewpoint {
        let tuning: &Tuning = own.tuning();
        let car_position = own.motion().position_at(moment.share);
        let position = car_position.xz();
        let spread = tuning.camera.spread + tuning.camera.widening * self.speed_factor;
        if moment.bonnet_camera {
            return Viewpoint {
                eye: car_position.as_vec3() + Vec3::Y * BONNET_HEIGHT,
                forward: own.get::<Car>().forward(),
                spread,
            };
        }

        let heading = lerp(
            self.heading.current,
            self.heading.previous,
            1.0 - moment.share,
        );
        let forward = forward(heading + swing_angle(own, moment.seconds.into()));
        let eye = lift(position - forward * self.distance).as_vec3();
        let rise = lerp(self.rise.previous, self.rise.current, moment.share);
        Viewpoint {
            eye: eye.with_y(eye_height(tuning) + rise as f32),
            forward,
            spread,
        }
    }
}

/// The car's height, or less if that would put the eye in a roof over the car.
fn wanted_rise(own: CarRef, town: &Town) -> f64 {
    let car: &Car = own.get();
    if car.height <= 0.0 {
        return 0.0;
    }
    let slabs = town.geometry.slabs_at(car.position).iter();
    let roofs = slabs.filter(|slab| slab.facade.is_some() && f64::from(slab.bottom) > car.height);
    let room_needed = f64::from(eye_height(own.tuning())) + ROOF_CLEARANCE_METRES;
    let limits = roofs.map(|roof| f64::from(roof.bottom) - room_needed);
    limits.fold(car.height, f64::min).max(0.0)
}

fn swing_angle(own: CarRef, seconds: f64) -> f64 {
    ceremony::SWING_ANGLE * ceremony::swing(own, seconds)
}

fn full_distance(tuning: &Tuning) -> f64 {
    tuning.camera.distance_metres + tuning.camera.distance_lengths * tuning.body.length
}

fn eye_height(tuning: &Tuning) -> f32 {
    let camera = &tuning.camera;
    camera.height_metres as f32 + camera.height_lengths as f32 * tuning.body.length as f32
}

/// The level line from a car back to its camera.
struct Boom<'a> {
    town: &'a Town,
    pivot: Vec2,
    direction: Vec2,
    height: f32,
}

impl Boom<'_> {
    /// How much of `wanted` metres is clear of obstacles.
    fn free_length(&self, wanted: f32) -> f32 {
        const STEP: f32 = 0.1;
        const CLEARANCE: f32 = 0.4;
        const MIN_LENGTH: f32 = 0.3;

        let obstacle = (0..)
            .map(|step| STEP * step as f32)
            .take_while(|&metres| metres < wanted + CLEARANCE)
            .find(|&metres| self.is_obstructed(metres));
        match obstacle {
            Some(metres) => (metres - CLEARANCE).max(MIN_LENGTH),
            None => wanted,
        }
    }

    /// Whether there is a wall here, or a prop that is thicker than a lamp post.
    fn is_obstructed(&self, metres: f32) -> bool {
        const THICK_METRES: f32 = 0.7;

        self.slab_in_view(metres).is_some_and(|slab| {
            slab.facade.is_some() || self.slab_in_view(metres + THICK_METRES).is_some()
        })
    }

    /// A slab that reaches the band of heights round the eye.
    fn slab_in_view(&self, metres: f32) -> Option<&Slab> {
        const BELOW_EYE: f32 = 0.5;
        const ABOVE_EYE: f32 = 0.3;

        let geometry = &self.town.geometry;
        let at = (self.pivot + self.direction * metres).as_dvec2();
        geometry.slabs_at(at).iter().find(|slab| {
            let top = geometry.top_of(slab, at).height as f32;
            top > self.height - BELOW_EYE && slab.bottom < self.height + ABOVE_EYE
        })
    }
}
