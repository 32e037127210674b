//! What the full picture makes of hits and landings: sparks, debris, rings of dust, and a shake of the view.

use std::f64::consts::TAU;

use bevy::math::{DVec2, Vec2, Vec3, ops};

use super::effects::{HARD_LANDING_SPEED, PARTICLE_RANGE_METRES, apparent_ground, particle_origin};
use crate::{
    content::planar::Ground,
    scene::{
        interpolation::damp,
        particles::{
            Particles, PuffKind,
            kinds::{
                self,
                rally::{GRAVEL, GRIT, POWDER, SPRAY},
            },
        },
    },
    sim::{
        CarRef,
        pack::CARS,
        planar::{Car, forward, lift},
    },
    world::rally::RallyWorld,
};

const SPARK: PuffKind = PuffKind {
    start_radius: 0.1,
    end_radius: 0.06,
    scatter: 11.0,
    ..GRIT
};
const DEBRIS: PuffKind = PuffKind {
    start_radius: 0.17,
    end_radius: 0.12,
    seconds: 0.6,
    ..kinds::DEBRIS
};
const DUST: PuffKind = billow(GRAVEL);
const SNOW: PuffKind = billow(POWDER);

/// A gentler hit, in m/s, only scrapes. It throws no debris, and does not shake the view.
const HARD_HIT_SPEED: f64 = 4.0;
/// Each m/s of a hit throws one spark, up to this many, and a hard hit half as many pieces of debris.
const MAX_SPARKS: u32 = 14;
/// From a car's middle to where it is hit.
const BODY_METRES: f64 = 1.2;
/// The share of a car's velocity that all it throws keeps.
const INHERITED_VELOCITY: f32 = 0.55;
const RING_PUFFS: u32 = 14;
/// How fast a ring of dust spreads, in m/s.
const RING_SPEED: f64 = 6.5;

/// The shake for each m/s of a hit or a landing, and the most that there can be.
const SHAKE_METRES_PER_SPEED: f64 = 0.025;
const MAX_SHAKE_METRES: f64 = 0.45;
/// How fast it dies away, in 1/s.
const SHAKE_DECAY_RATE: f64 = 9.0;
/// Across and down, in radians a second. They differ, so that it follows no simple path.
const SHAKE_RATES: Vec2 = Vec2::new(61.0, 83.0);

const fn billow(kind: PuffKind) -> PuffKind {
    PuffKind {
        start_radius: 0.5,
        end_radius: 1.5,
        opacity: 0.35,
        seconds: 0.7,
        scatter: 1.0,
        ..kind
    }
}

#[derive(Clone, Default)]
pub(super) struct Impacts {
    pub particles: Particles,
    shake_metres: f64,
    /// Each car's, at the last tick. A hit comes from the side opposite to the change.
    velocities: [DVec2; CARS],
}

impl Impacts {
    pub fn update(&mut self, own: CarRef, world: &RallyWorld) {
        self.particles.advance();
        let own_car: &Car = own.get();
        self.shake_metres = damp(self.shake_metres, 0.0, SHAKE_DECAY_RATE).max(shake_of(own_car));

        for racer in own.race.cars() {
            let car: &Car = racer.get();
            let push = car.velocity - self.velocities[racer.index];
            self.velocities[racer.index] = car.velocity;
            if car.position.distance(own_car.position) < PARTICLE_RANGE_METRES {
                self.emit_hit(car, push);
                if car.landing > HARD_LANDING_SPEED {
                    self.emit_ring(car, world);
                }
            }
        }
    }

    /// How far the view is moved, in metres of the plane.
    pub fn shake(&self, seconds: f32) -> Vec2 {
        (SHAKE_RATES * seconds).map(ops::sin) * self.shake_metres as f32
    }

    fn emit_hit(&mut self, car: &Car, push: DVec2) {
        let contact = particle_origin(car, car.position - push.normalize_or_zero() * BODY_METRES);
        let velocity = inherited_velocity(car);
        let sparks = (car.knock.round() as u32).min(MAX_SPARKS);
        self.particles.emit_burst(sparks, &SPARK, contact, velocity);
        if car.knock > HARD_HIT_SPEED {
            self.particles
                .emit_burst(sparks / 2, &DEBRIS, contact, velocity);
        }
    }

    fn emit_ring(&mut self, car: &Car, world: &RallyWorld) {
        let kind = match apparent_ground(car, world) {
            Ground::Water => &SPRAY,
            Ground::Snow | Ground::Ice => &SNOW,
            _ if world.weather.rain => &SPRAY,
            _ => &DUST,
        };
        for puff in 0..RING_PUFFS {
            let outwards = forward(TAU * f64::from(puff) / f64::from(RING_PUFFS));
            let origin = particle_origin(car, car.position + outwards * BODY_METRES);
            let velocity = inherited_velocity(car) + lift(outwards * RING_SPEED).as_vec3();
            self.particles.emit(kind, origin, velocity);
        }
    }
}

fn inherited_velocity(car: &Car) -> Vec3 {
    lift(car.velocity).as_vec3() * INHERITED_VELOCITY
}

/// How far its last tick would shake its own view.
fn shake_of(car: &Car) -> f64 {
    let speed = car.knock.max(car.landing);
    if speed > HARD_HIT_SPEED {
        (speed * SHAKE_METRES_PER_SPEED).min(MAX_SHAKE_METRES)
    } else {
        0.0
    }
}
