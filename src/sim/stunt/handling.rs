//! What the driver's input does: engine, brakes, steering, drifts, pads and control in the air.
//!
//! The tyres act at the car's middle, so they can turn it but never roll it over.

use bevy::math::{DMat3, DVec2, DVec3};

use super::{car::Car, wheels::Ground};
use crate::{
    content::stunt::{block::Material, tuning::Tuning},
    sim::{Input, KMH, TICK_SECONDS as DT, drift::Drift},
    world::curve::approach,
};

/// The share of its full turn that a drift keeps with the wheel centred.
pub const DRIFT_CENTRED: f64 = 0.5;
/// The tyres hold a little more than the steering asks of them, so that a slide always ends.
const GRIP_RESERVE: f64 = 1.2;
/// The sine of the slip that ordinary cornering makes, and that is left alone.
const EASY_SLIP: f64 = 0.12;

pub(super) fn apply_pads(car: &mut Car, tuning: &Tuning) {
    car.boost_seconds =
        if car.is_on(Material::Accelerator) { tuning.accelerator.seconds } else { (car.boost_seconds - DT).max(0.0) };
    car.fan_seconds = if car.is_on(Material::Fan) { tuning.fan.seconds } else { (car.fan_seconds - DT).max(0.0) };
    car.stun_seconds = (car.stun_seconds - DT).max(0.0);
    car.lifted = car.fan_seconds > 0.0 || (car.lifted && car.grounded_ticks == 0);
    car.accelerate(DVec3::Y * (tuning.fan.lift * car.fan_seconds / tuning.fan.seconds));
}

pub(super) fn drive(car: &mut Car, axes: &DMat3, input: Input, ground: &Ground, tuning: &Tuning) {
    let right = ground.normal.cross(axes.z_axis).normalize_or(axes.x_axis);
    let forward = ground.normal.cross(right);
    // As (to the right, ahead).
    let before = DVec2::new(car.velocity.dot(right), car.velocity.dot(forward));
    car.drift.update(input, before.y * KMH, tuning.drift.least_kmh, tuning.drift.hold_seconds);
    let (turned, yaw) = if car.drift.is_on() {
        slide(before, &car.drift, input, ground, tuning)
    } else {
        grip(before, input, ground.pull.dot(right), ground, tuning)
    };
    let after = pedal(turned, car, input, ground, tuning);
    car.velocity += right * (after.x - before.x) + forward * (after.y - before.y);
    turn(car, ground.normal, yaw, tuning.steering.response * ground.traction);
}

/// Eases the car's turn about `up` towards `yaw`, which is clockwise.
fn turn(car: &mut Car, up: DVec3, yaw: f64, rate: f64) {
    car.spin -= up * ((yaw + car.spin.dot(up)) * approach(rate, DT));
}

/// The rate of turn at full lock, in radians a second.
pub fn lock(speed: f64, grip: f64, tuning: &Tuning) -> f64 {
    let steering = &tuning.steering;
    (speed / steering.radius_metres)
        .min(steering.grip * grip.sqrt() / speed.max(1.0))
        .min(steering.turn_rate.to_radians())
}

/// Ordinary cornering. Returns the new velocity and the wanted rate of turn.
fn grip(velocity: DVec2, input: Input, sideways_pull: f64, ground: &Ground, tuning: &Tuning) -> (DVec2, f64) {
    let speed = velocity.length();
    let hold = tuning.steering.grip * ground.surface.grip * ground.traction * GRIP_RESERVE * DT;
    let change = (-velocity.x * approach(ground.surface.bite, DT) - sideways_pull * DT).clamp(-hold, hold);
    let across = velocity.x + change;
    // Most of the speed taken out of a mild slide goes on ahead.
    let kept = if velocity.y.abs() > velocity.x.abs() {
        0.85 * (velocity.x * velocity.x - across * across).max(0.0)
    } else {
        0.0
    };
    let ahead = (velocity.y * velocity.y + kept).sqrt().copysign(velocity.y);

    let slip = velocity.x / speed.max(5.0);
    let straightening =
        tuning.steering.straightening * ground.surface.grip.sqrt() * (slip - slip.clamp(-EASY_SLIP, EASY_SLIP));
    let yaw = input.steer() * lock(speed, ground.surface.grip, tuning) + straightening;
    (DVec2::new(across, ahead), yaw * 1.0_f64.copysign(velocity.y))
}

/// A drift: the wheel sets both the angle of slip and how hard the path bends.
fn slide(velocity: DVec2, drift: &Drift, input: Input, ground: &Ground, tuning: &Tuning) -> (DVec2, f64) {
    const SLIP_RESPONSE: f64 = 6.0;
    let (speed, side) = (velocity.length().max(1.0), drift.side);
    let into_turn = (input.steer() * side).max(0.0);
    let wanted = libm::sin(drift.angle(input, tuning.drift.degrees));
    let slip = -velocity.x * side / speed;
    let strength = (DRIFT_CENTRED + (1.0 - DRIFT_CENTRED) * into_turn) * (0.5 + slip / wanted).clamp(0.0, 1.0);
    let bend = (tuning.drift.grip * ground.surface.grip * ground.traction * strength / speed)
        .min(tuning.steering.turn_rate.to_radians() * 1.3);
    let bent = (velocity - velocity.perp() * (side * bend * DT)).normalize_or_zero() * velocity.length();
    (bent * (1.0 - tuning.drift.scrub * DT), side * (bend + SLIP_RESPONSE * (wanted - slip)))
}

fn pedal(mut velocity: DVec2, car: &Car, input: Input, ground: &Ground, tuning: &Tuning) -> DVec2 {
    let (engine, surface) = (&tuning.engine, &ground.surface);
    let kmh = velocity.length() * KMH;
    let reversing = velocity.y < 0.5 && input.throttle == 0 && input.brake > 0;
    let mut push = if reversing {
        -input.brake() * 0.6 * engine.push_at(0.0) * (4.0 * (1.0 - kmh / engine.reverse_kmh)).clamp(0.0, 1.0)
    } else {
        input.throttle() * (1.0 - input.brake()) * engine.push_at(kmh * velocity.y.signum())
    };
    push *= if car.stun_seconds > 0.0 && kmh > tuning.walls.stun_kmh { 0.0 } else { surface.push };
    let mut slowing = velocity.length() * surface.drag;
    if car.boost_seconds > 0.0 {
        push += tuning.accelerator.push.min((tuning.accelerator.top_kmh - kmh).max(0.0) / KMH / DT);
    } else {
        slowing += (kmh - engine.top_kmh()).max(0.0) / KMH * engine.overspeed_drag;
    }
    if !reversing {
        let brakes =
            input.brake().max(if input.handbrake { 0.35 } else { 0.0 }) * if car.drift.is_on() { 0.5 } else { 1.0 };
        slowing +=
            brakes * engine.braking * surface.grip + (1.0 - input.throttle()) * engine.coasting * surface.grip.min(1.0);
    }
    // In a drift the push follows the path, or it would tighten the turn and gain no speed.
    let along = if car.drift.is_on() { velocity.normalize_or(DVec2::Y) } else { DVec2::Y };
    velocity += along * (push * ground.traction * DT);
    velocity.move_towards(DVec2::ZERO, slowing * ground.traction * DT)
}

pub(super) fn fly(car: &mut Car, axes: &DMat3, input: Input, tuning: &Tuning) {
    let air = &tuning.air;
    let up = axes.y_axis;
    if input.brake > 0 {
        car.spin *= 1.0 - approach(air.spin_braking * input.brake(), DT);
        let level = car.velocity.with_y(0.0);
        car.velocity += level.move_towards(DVec3::ZERO, air.braking * input.brake() * DT) - level;
    } else {
        // A spring towards level, damped just enough not to overshoot.
        let tumble = car.spin.reject_from_normalized(up);
        car.spin += up.cross(DVec3::Y) * (air.levelling * DT) - tumble * approach(1.7 * air.levelling.sqrt(), DT);
        let agility = if car.lifted { 2.5 } else { 1.0 };
        turn(car, up, input.steer() * air.turn_rate.to_radians() * agility, 6.0);
    }
    if car.lifted {
        let [right, back] = [axes.x_axis, axes.z_axis].map(|axis| axis.with_y(0.0));
        car.accelerate((right * input.steer() - back * (0.5 * input.throttle())) * tuning.fan.control);
    }
}
