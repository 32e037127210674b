//! Engine, brakes, grip and drifts, for every car that steers freely. It all happens in the plane of the road.

use bevy::{math::DVec2, reflect::Reflect};
use serde::Serialize;

use super::{Input, KMH, TICK_SECONDS as DT, drift::Drift};
use crate::{
    content::tuning::{Chassis, Surface},
    world::curve::approach,
};

/// The share of its full turn that a drift keeps with the wheel centred.
pub const DRIFT_CENTRED: f64 = 0.5;
/// The tyres hold a little more than the steering asks of them, so that a slide always ends.
const GRIP_RESERVE: f64 = 1.2;
/// The sine of the slip that ordinary cornering makes, and that is left alone.
const EASY_SLIP: f64 = 0.12;

#[derive(Clone, Copy, Debug, Default, Serialize, Reflect)]
pub struct Tyres {
    pub drift: Drift,
    pub boost_seconds: f64,
    /// How much longer a wall holds the engine back.
    pub stun_seconds: f64,
}

/// What the tyres stand on.
pub struct Footing {
    pub surface: Surface,
    /// From 0 to 1: how much of their grip they have.
    pub traction: f64,
    /// Gravity's push to the right, on a slope.
    pub sideways_pull: f64,
}

impl Tyres {
    /// Call once a tick, on the ground or not.
    pub fn count_down(&mut self, is_on_accelerator: bool, tuning: Chassis) {
        self.boost_seconds = if is_on_accelerator {
            tuning.accelerator.seconds
        } else {
            (self.boost_seconds - DT).max(0.0)
        };
        self.stun_seconds = (self.stun_seconds - DT).max(0.0);
    }

    /// Velocities are (to the right, ahead). Returns the new one, and the wanted rate of turn.
    pub fn roll(
        &mut self,
        velocity: DVec2,
        input: Input,
        ground: &Footing,
        tuning: Chassis,
    ) -> (DVec2, f64) {
        self.drift.update(
            input,
            velocity.y * KMH,
            tuning.drift.least_kmh,
            tuning.drift.hold_seconds,
        );
        let (turned, yaw) = if self.drift.is_on() {
            slide(velocity, &self.drift, input, ground, tuning)
        } else {
            grip(velocity, input, ground, tuning)
        };
        (pedal(turned, self, input, ground, tuning), yaw)
    }

    /// Returns how fast a wall that is met at this speed turns the nose away, given the sine of their angle.
    pub fn hit_wall(&mut self, speed: f64, nose_in: f64, ahead: f64, tuning: Chassis) -> f64 {
        self.stun_seconds = tuning.walls.stun_seconds;
        if speed > 4.0 {
            self.drift.side = 0.0;
        }
        if (0.0..0.85).contains(&nose_in) && ahead > 0.0 {
            (nose_in * tuning.steering.response)
                .min(5.0)
                .min(ahead * 0.4)
        } else {
            0.0
        }
    }
}

/// The rate of turn at full lock, in radians a second.
pub fn lock(speed: f64, grip: f64, tuning: Chassis) -> f64 {
    let steering = &tuning.steering;
    (speed / steering.radius_metres)
        .min(steering.grip * grip.sqrt() / speed.max(1.0))
        .min(steering.turn_rate.to_radians())
}

/// Ordinary cornering. Returns the new velocity and the wanted rate of turn.
fn grip(velocity: DVec2, input: Input, ground: &Footing, tuning: Chassis) -> (DVec2, f64) {
    let speed = velocity.length();
    let hold = tuning.steering.grip * ground.surface.grip * ground.traction * GRIP_RESERVE * DT;
    let change = (-velocity.x * approach(ground.surface.bite, DT) - ground.sideways_pull * DT)
        .clamp(-hold, hold);
    let across = velocity.x + change;
    // Most of the speed taken out of a mild slide goes on ahead.
    let kept = if velocity.y.abs() > velocity.x.abs() {
        0.85 * (velocity.x * velocity.x - across * across).max(0.0)
    } else {
        0.0
    };
    let ahead = (velocity.y * velocity.y + kept).sqrt().copysign(velocity.y);

    let slip = velocity.x / speed.max(5.0);
    let straightening = tuning.steering.straightening
        * ground.surface.grip.sqrt()
        * (slip - slip.clamp(-EASY_SLIP, EASY_SLIP));
    let yaw = input.steer() * lock(speed, ground.surface.grip, tuning) + straightening;
    (
        DVec2::new(across, ahead),
        yaw * 1.0_f64.copysign(velocity.y),
    )
}

/// A drift: the wheel sets both the angle of slip and how hard the path bends.
fn slide(
    velocity: DVec2,
    drift: &Drift,
    input: Input,
    ground: &Footing,
    tuning: Chassis,
) -> (DVec2, f64) {
    const SLIP_RESPONSE: f64 = 6.0;
    let (speed, side) = (velocity.length().max(1.0), drift.side);
    let into_turn = (input.steer() * side).max(0.0);
    let wanted = libm::sin(drift.angle(input, tuning.drift.degrees));
    let slip = -velocity.x * side / speed;
    let strength =
        (DRIFT_CENTRED + (1.0 - DRIFT_CENTRED) * into_turn) * (0.5 + slip / wanted).clamp(0.0, 1.0);
    let bend = (tuning.drift.grip * ground.surface.grip * ground.traction * strength / speed)
        .min(tuning.steering.turn_rate.to_radians() * 1.3);
    let bent =
        (velocity - velocity.perp() * (side * bend * DT)).normalize_or_zero() * velocity.length();
    (
        bent * (1.0 - tuning.drift.scrub * DT),
        side * (bend + SLIP_RESPONSE * (wanted - slip)),
    )
}

fn pedal(
    mut velocity: DVec2,
    car: &Tyres,
    input: Input,
    ground: &Footing,
    tuning: Chassis,
) -> DVec2 {
    let (engine, surface) = (&tuning.engine, &ground.surface);
    let kmh = velocity.length() * KMH;
    let reversing = velocity.y < 0.5 && input.throttle == 0 && input.brake > 0;
    let mut push = if reversing {
        -input.brake()
            * 0.6
            * engine.push_at(0.0)
            * (4.0 * (1.0 - kmh / engine.reverse_kmh)).clamp(0.0, 1.0)
    } else {
        input.throttle() * (1.0 - input.brake()) * engine.push_at(kmh * velocity.y.signum())
    };
    push *= if car.stun_seconds > 0.0 && kmh > tuning.walls.stun_kmh {
        0.0
    } else {
        surface.push
    };
    let mut slowing = velocity.length() * surface.drag;
    if car.boost_seconds > 0.0 {
        push += tuning
            .accelerator
            .push
            .min((tuning.accelerator.top_kmh - kmh).max(0.0) / KMH / DT);
    } else {
        slowing += (kmh - engine.top_kmh()).max(0.0) / KMH * engine.overspeed_drag;
    }
    if !reversing {
        let brakes = input.brake().max(if input.handbrake { 0.35 } else { 0.0 })
            * if car.drift.is_on() { 0.5 } else { 1.0 };
        slowing += brakes * engine.braking * surface.grip
            + (1.0 - input.throttle()) * engine.coasting * surface.grip.min(1.0);
    }
    // In a drift the push follows the path, or it would tighten the turn and gain no speed.
    let along = if car.drift.is_on() {
        velocity.normalize_or(DVec2::Y)
    } else {
        DVec2::Y
    };
    velocity += along * (push * ground.traction * DT);
    velocity.move_towards(DVec2::ZERO, slowing * ground.traction * DT)
}
