//! Animates the stunt car's body and wheels.

use bevy::math::DVec3;

use crate::{
    scene::{
        car::CarLook,
        interpolation::{Interpolated, lerp},
    },
    sim::{
        Input, TICK_SECONDS,
        stunt::car::{Car, RIDE_HEIGHT},
    },
};

// The body leans against its acceleration, by so many radians for each m/s².
const PITCH_PER_ACCELERATION: f64 = 0.0011;
const ROLL_PER_ACCELERATION: f64 = 0.0014;
const MAX_PITCH: f64 = 0.03;
const MAX_ROLL: f64 = 0.07;

/// The front wheels' angle at full lock.
const FULL_LOCK: f64 = 0.42;

// The share of the way to its target that each covers in a tick.
const LEAN_SMOOTHING: f64 = 0.12;
const STEER_SMOOTHING: f64 = 0.25;

// How far a wheel may be drawn above and below where it rests, in metres.
const MAX_BUMP: f64 = 0.16;
const MAX_DROOP: f64 = 0.14;

#[derive(Clone)]
pub struct BodyAnimation {
    pub look: Interpolated<CarLook>,
    last_velocity: DVec3,
}

impl BodyAnimation {
    pub fn new(car: &Car) -> Self {
        Self {
            look: Interpolated::new(CarLook::at_rest(car.pose)),
            last_velocity: DVec3::ZERO,
        }
    }

    pub fn update(&mut self, car: &Car, input: Input) {
        self.look.push(self.next_look(car, input));
        self.last_velocity = car.velocity;
    }

    /// In place of [`Self::update`] for a car that has teleported.
    pub fn snap(&mut self, car: &Car, input: Input) {
        self.last_velocity = car.velocity;
        self.look = Interpolated::new(self.next_look(car, input));
    }

    fn next_look(&self, car: &Car, input: Input) -> CarLook {
        let last = &self.look.current;

        let acceleration = if car.surface().is_some() {
            car.pose.rotation.inverse() * (car.velocity - self.last_velocity) / TICK_SECONDS
        } else {
            DVec3::ZERO
        };
        let pitch = (-acceleration.z * PITCH_PER_ACCELERATION).clamp(-MAX_PITCH, MAX_PITCH);
        let roll = (acceleration.x * ROLL_PER_ACCELERATION).clamp(-MAX_ROLL, MAX_ROLL);

        // In a drift the front wheels point along the path.
        let steer = if car.tyres.drift.is_on() {
            car.slip()
        } else {
            FULL_LOCK * input.steer()
        };

        CarLook {
            pose: car.pose,
            body_pitch: lerp(last.body_pitch, pitch, LEAN_SMOOTHING),
            body_roll: lerp(last.body_roll, roll, LEAN_SMOOTHING),
            steer: lerp(last.steer, steer, STEER_SMOOTHING),
            wheel_spin: last.rolled_on(car.velocity.dot(car.pose.forward())),
            droop: car
                .wheels
                .map(|wheel| (wheel.reach - RIDE_HEIGHT).clamp(-MAX_BUMP, MAX_DROOP)),
            braking: input.is_braking(),
        }
    }
}
