//! What the driver's input does to the stunt car, on the ground and in the air; and what pads do.
//!
//! The tyres act at the car's middle, so they can turn it but never roll it over.

use bevy::math::{DMat3, DVec2, DVec3};

use super::{car::Car, wheels::Ground};
use crate::{
    content::stunt::{block::Material, tuning::Tuning},
    sim::{Input, TICK_SECONDS as DT, tyres::Footing},
    world::curve::approach,
};

pub(super) fn apply_pads(car: &mut Car, tuning: &Tuning) {
    car.tyres
        .count_down(car.is_on(Material::Accelerator), tuning.chassis());
    car.fan_seconds = if car.is_on(Material::Fan) {
        tuning.fan.seconds
    } else {
        (car.fan_seconds - DT).max(0.0)
    };
    car.lifted = car.fan_seconds > 0.0 || (car.lifted && car.grounded_ticks == 0);
    car.accelerate(DVec3::Y * (tuning.fan.lift * car.fan_seconds / tuning.fan.seconds));
}

pub(super) fn drive(car: &mut Car, axes: &DMat3, input: Input, ground: &Ground, tuning: &Tuning) {
    let right = ground.normal.cross(axes.z_axis).normalize_or(axes.x_axis);
    let forward = ground.normal.cross(right);
    // As (to the right, ahead).
    let before = DVec2::new(car.velocity.dot(right), car.velocity.dot(forward));
    let footing = Footing {
        surface: ground.surface.clone(),
        traction: ground.traction,
        sideways_pull: ground.pull.dot(right),
    };
    let roll = car.tyres.roll(before, input, &footing, tuning.chassis());
    car.velocity += right * (roll.velocity.x - before.x) + forward * (roll.velocity.y - before.y);
    turn(
        car,
        ground.normal,
        roll.yaw_rate,
        tuning.steering.response * ground.traction,
    );
}

/// Eases the car's turn about `up` towards `yaw`, which is clockwise.
fn turn(car: &mut Car, up: DVec3, yaw: f64, rate: f64) {
    car.spin -= up * ((yaw + car.spin.dot(up)) * approach(rate, DT));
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
        car.spin += up.cross(DVec3::Y) * (air.levelling * DT)
            - tumble * approach(1.7 * air.levelling.sqrt(), DT);
        let agility = if car.lifted { 2.5 } else { 1.0 };
        turn(
            car,
            up,
            input.steer() * air.turn_rate.to_radians() * agility,
            6.0,
        );
    }
    if car.lifted {
        let [right, back] = [axes.x_axis, axes.z_axis].map(|axis| axis.with_y(0.0));
        car.accelerate(
            (right * input.steer() - back * (0.5 * input.throttle())) * tuning.fan.control,
        );
    }
}
