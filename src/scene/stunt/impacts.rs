//! What makes an impact felt in the full picture: a shower of sparks, debris, dust, and a shake of the camera.

use bevy::math::{Vec3, ops};

use crate::{
    scene::particles::{
        Particles,
        kinds::{DEBRIS, EMBER, LANDING_DUST},
    },
    sim::{
        CarRef, TICK_SECONDS,
        stunt::car::{Car, Knock, MOUNTS},
    },
};

/// A car that scrapes a wall faster than this, in m/s, throws so many more sparks in each tick.
const SCRAPE_SPEED: f32 = 8.0;
const SCRAPE_SPARKS: u32 = 3;
/// Hitting something faster than this throws a spark and a piece of debris for each m/s, up to a limit.
const HIT_SPEED: f64 = 5.0;
const MAX_DEBRIS: u32 = 18;
/// The share of the car's velocity that each keeps. Sparks fall behind, past the camera.
const SPARK_VELOCITY_SHARE: f32 = 0.65;
const DEBRIS_VELOCITY_SHARE: f32 = 0.85;
const DUST_VELOCITY_SHARE: f32 = 0.9;

/// A car has landed if it was in the air this long, and came down faster than this.
const MIN_FLIGHT_TICKS: u32 = 15;
const LANDING_SPEED: f32 = 3.0;
const DUST_PER_WHEEL: u32 = 3;
/// How fast dust spreads from the wheels, for each metre that they are from the car's middle.
const DUST_SPREAD: f32 = 2.5;

/// A hit or a landing at these speeds shakes the camera as hard as anything can.
const HARDEST_HIT_SPEED: f32 = 25.0;
const HARDEST_LANDING_SPEED: f32 = 45.0;
/// The share of a shake that is lost in a second, as a rate.
const SHAKE_DECAY: f32 = 7.0;
const LEAST_SHAKE: f32 = 0.01;
/// For the yaw, the pitch and the roll: the most radians, and radians of phase a second. No two are in step.
const SHAKE_ANGLES: Vec3 = Vec3::new(0.016, 0.024, 0.02);
const SHAKE_RATES: Vec3 = Vec3::new(61.0, 83.0, 47.0);

#[derive(Clone, Debug, Default)]
pub struct Impacts {
    pub particles: Particles,
    /// From 0 to 1.
    shake: f32,
    flight_ticks: u32,
    last_velocity: Vec3,
}

impl Impacts {
    pub fn update(&mut self, own: CarRef) {
        let car: &Car = own.get();
        self.particles.advance();
        self.shake *= 1.0 - SHAKE_DECAY * TICK_SECONDS as f32;
        if own.motion().teleported || self.shake < LEAST_SHAKE {
            self.shake = 0.0;
        }
        if own.motion().teleported {
            self.flight_ticks = 0;
        }

        if let Some(knock) = car.knock {
            self.hit(car, knock);
        }
        if car.surface().is_none() {
            self.flight_ticks += 1;
        } else if std::mem::take(&mut self.flight_ticks) >= MIN_FLIGHT_TICKS {
            self.land(car);
        }
        self.last_velocity = car.velocity.as_vec3();
    }

    /// For [`crate::scene::camera::Camera::shaken`].
    pub fn shake(&self, seconds: f32) -> Vec3 {
        (SHAKE_RATES * seconds).map(ops::sin) * SHAKE_ANGLES * self.shake
    }

    fn hit(&mut self, car: &Car, knock: Knock) {
        let at = knock.at.as_vec3();
        let velocity = car.velocity.as_vec3();
        let thrown = velocity * DEBRIS_VELOCITY_SHARE;
        if knock.is_wall && velocity.length() > SCRAPE_SPEED {
            self.particles
                .emit_burst(SCRAPE_SPARKS, &EMBER, at, velocity * SPARK_VELOCITY_SHARE);
        }
        if knock.speed > HIT_SPEED {
            let count = (knock.speed as u32).min(MAX_DEBRIS);
            self.particles.emit_burst(count, &DEBRIS, at, thrown);
            self.particles.emit_burst(count, &EMBER, at, thrown);
            self.jolt(knock.speed as f32 / HARDEST_HIT_SPEED);
        }
    }

    fn land(&mut self, car: &Car) {
        let up = car.pose.up().as_vec3();
        let speed = -self.last_velocity.dot(up);
        if speed < LANDING_SPEED {
            return;
        }
        self.jolt(speed / HARDEST_LANDING_SPEED);
        let along_ground = car.velocity.as_vec3().reject_from_normalized(up) * DUST_VELOCITY_SHARE;
        for mount in MOUNTS {
            let hub = car.pose.to_world(mount).as_vec3();
            let outward = hub - car.pose.position.as_vec3();
            let velocity = along_ground + outward * DUST_SPREAD;
            self.particles
                .emit_burst(DUST_PER_WHEEL, &LANDING_DUST, hub - up * 0.4, velocity);
        }
    }

    fn jolt(&mut self, strength: f32) {
        self.shake = self.shake.max(strength.min(1.0));
    }
}
