//! What the driver's input does to the stunt car, on the ground and in the air; and what pads do.
//!
//! The tyres act at the car's middle, so they can turn it but never roll it over.

use bevy::math::{DMat3, DVec2, DVec3};

use super::{car::Car, wheels::GroundContact};
use crate::{
    content::stunt::{block::Material, tuning::Tuning},
    sim::{Input, TICK_SECONDS as DT, tyres::Footing},
    world::curve::approach,
};

/// Twice the damping ratio of the spring that levels a flying car: just enough not to overshoot visibly.
const LEVELLING_DAMPING: f64 = 1.7;

/// Runs the timers of accelerators and fans, and applies a fan's lift.
pub(super) fn apply_pads(car: &mut Car, tuning: &Tuning) {
    let is_on_accelerator = car.is_on(Material::Accelerator);
    car.tyres.count_down(is_on_accelerator, tuning.chassis());

    let fan = &tuning.fan;
    car.fan_seconds = if car.is_on(Material::Fan) {
        fan.seconds
    } else {
        (car.fan_seconds - DT).max(0.0)
    };
    car.lifted = car.fan_seconds > 0.0 || (car.lifted && car.grounded_ticks == 0);
    car.accelerate(DVec3::Y * (fan.lift * car.fan_seconds / fan.seconds));
}

pub(super) fn drive(
    car: &mut Car,
    axes: &DMat3,
    input: Input,
    ground: &GroundContact,
    tuning: &Tuning,
) {
    // The tyres work in the plane of the road, with x to the right and y ahead.
    let right = ground.normal.cross(axes.z_axis).normalize_or(axes.x_axis);
    let forward = ground.normal.cross(right);
    let velocity = DVec2::new(car.velocity.dot(right), car.velocity.dot(forward));
    let footing = Footing {
        surface: ground.surface.clone(),
        traction: ground.traction,
        sideways_pull: ground.pull.dot(right),
    };
    let roll = car.tyres.roll(velocity, input, &footing, tuning.chassis());

    let change = roll.velocity - velocity;
    car.velocity += right * change.x + forward * change.y;
    let response = tuning.steering.response * ground.traction;
    ease_yaw_rate(car, ground.normal, roll.yaw_rate, response);
}

pub(super) fn fly(car: &mut Car, axes: &DMat3, input: Input, tuning: &Tuning) {
    if input.brake > 0 {
        brake_in_the_air(car, input, tuning);
    } else {
        level_out(car, axes.y_axis, tuning);
        steer_in_the_air(car, axes.y_axis, input, tuning);
    }

    if car.lifted {
        let right = axes.x_axis.with_y(0.0);
        let back = axes.z_axis.with_y(0.0);
        let throttle = tuning.air_control.fan_throttle * input.throttle();
        car.accelerate((right * input.steer() - back * throttle) * tuning.fan.control);
    }
}

/// Stops the car's spin, and slows it over the ground.
fn brake_in_the_air(car: &mut Car, input: Input, tuning: &Tuning) {
    let air = &tuning.air;
    car.spin *= 1.0 - approach(air.spin_braking * input.brake(), DT);

    let horizontal = car.velocity.with_y(0.0);
    let loss = air.braking * input.brake() * DT;
    car.velocity += horizontal.move_towards(DVec3::ZERO, loss) - horizontal;
}

/// A damped spring turns the car's `up` towards the world's.
fn level_out(car: &mut Car, up: DVec3, tuning: &Tuning) {
    let stiffness = tuning.air.levelling;
    let tumble = car.spin.reject_from_normalized(up);
    let spring = up.cross(DVec3::Y) * (stiffness * DT);
    let damper = tumble * approach(LEVELLING_DAMPING * stiffness.sqrt(), DT);
    car.spin += spring - damper;
}

fn steer_in_the_air(car: &mut Car, up: DVec3, input: Input, tuning: &Tuning) {
    let control = &tuning.air_control;
    let agility = if car.lifted { control.fan_turn } else { 1.0 };
    let yaw_rate = input.steer() * tuning.air.turn_rate.to_radians() * agility;
    ease_yaw_rate(car, up, yaw_rate, control.response);
}

/// Eases the car's spin about `up` towards `yaw_rate`, which is clockwise.
fn ease_yaw_rate(car: &mut Car, up: DVec3, yaw_rate: f64, response: f64) {
    car.spin -= up * ((yaw_rate + car.spin.dot(up)) * approach(response, DT));
}
