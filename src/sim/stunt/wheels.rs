//! Ray-cast suspension. Each wheel is a ray down from its mount, with a damped spring along it.
//!
//! Gravity, or a magnet, loads the springs. At speed they may also pull, which is the downforce.

use bevy::math::{DMat3, DVec3};
use fearless_simd::Simd;

use super::{
    car::{Car, MOUNTS, RIDE_HEIGHT, Wheel},
    movers::NearMovers,
};
use crate::{
    content::{
        stunt::{block::Material, tuning::Tuning},
        tuning::Surface,
    },
    sim::{KMH, TICK_SECONDS},
    world::stunt::collision::{Surroundings, Touch},
};

/// How far below its mount a wheel finds the road, and a magnet.
pub const WHEEL_REACH: f64 = RIDE_HEIGHT + 0.42;
pub const MAGNET_REACH: f64 = RIDE_HEIGHT + 1.0;
/// A surface bears a wheel if the cosine between its normal and the car's up is over this.
const BEARING_COSINE: f64 = 0.5;
/// Dampers push no harder past this speed, or a sharp ramp would throw the car. In m/s.
const DAMPER_LIMIT: f64 = 5.0;
/// Past this stiffness or damping, a tick is too long a step and the springs go unstable.
const MAX_STIFFNESS: f64 = 900.0;
const MAX_DAMPING: f64 = 60.0;
/// The speed at which the tuning's `downforce` is given.
const DOWNFORCE_KMH: f64 = 200.0;

/// What each wheel's ray has hit.
type Touches = [Option<Touch>; 4];

/// What the wheels stand on, taken together.
pub struct GroundContact {
    pub normal: DVec3,
    pub surface: Surface,
    /// From 0 to 1: how much of their grip the tyres have.
    pub traction: f64,
    /// Gravity, or a magnet's pull.
    pub pull: DVec3,
}

/// Applies gravity and the springs. Returns `None` in the air.
#[inline(always)]
pub fn apply_suspension<S: Simd>(
    car: &mut Car,
    axes: &DMat3,
    near: &Surroundings<S>,
    movers: &NearMovers,
    tuning: &Tuning,
) -> Option<GroundContact> {
    let mut half_axes = MOUNTS;
    for arm in &mut half_axes {
        *arm = *axes * *arm;
    }
    let touches = cast_rays(car, &half_axes, axes.y_axis, near, movers);
    let wheels_down = touches.iter().flatten().count() as f64;
    let gravity = DVec3::NEG_Y * tuning.gravity;
    if wheels_down == 0.0 {
        car.grounded_ticks = 0;
        car.accelerate(gravity);
        return None;
    }
    car.grounded_ticks = car.grounded_ticks.saturating_add(1);

    let normals = touches.iter().flatten().map(|touch| touch.normal);
    let normal = normals.sum::<DVec3>().normalize();
    let pull = if car.is_on(Material::Magnet) {
        -normal * tuning.magnet_pull
    } else {
        gravity
    };
    let weight = -pull.dot(normal);
    let downforce = if wheels_down > 2.0 && car.fan_seconds <= 0.0 {
        max_downforce(car, weight, tuning)
    } else {
        0.0
    };
    let load = apply_springs(car, &half_axes, &touches, downforce, tuning);
    car.accelerate(pull);

    Some(GroundContact {
        normal,
        surface: mean_surface(&touches, wheels_down, tuning),
        traction: traction(load, weight, wheels_down, tuning),
        pull,
    })
}

/// Finds what bears each wheel, and records it in the car.
#[inline(always)]
fn cast_rays<S: Simd>(
    car: &mut Car,
    half_axes: &[DVec3; 4],
    up: DVec3,
    near: &Surroundings<S>,
    movers: &NearMovers,
) -> Touches {
    let mut mounts = *half_axes;
    for mount in &mut mounts {
        *mount += car.pose.position;
    }
    let mut touches = near.four_rays(mounts, -up, MAGNET_REACH);
    if !movers.is_empty() {
        movers.cast_rays(&mounts, -up, MAGNET_REACH, &mut touches);
    }
    for (touch, wheel) in touches.iter_mut().zip(&mut car.wheels) {
        touch.take_if(|touch| !bears_a_wheel(touch, up));
        *wheel = Wheel {
            reach: touch.map_or(WHEEL_REACH, |touch| touch.distance),
            surface: touch.map(|touch| touch.material),
        };
    }
    touches
}

fn bears_a_wheel(touch: &Touch, up: DVec3) -> bool {
    let is_in_reach = touch.distance < WHEEL_REACH || touch.material == Material::Magnet;
    touch.normal.dot(up) > BEARING_COSINE && is_in_reach
}

/// The most that the wheels may pull the car towards the road.
fn max_downforce(car: &Car, weight: f64, tuning: &Tuning) -> f64 {
    const PER_SPEED: f64 = KMH / DOWNFORCE_KMH;

    let speed_factor = car.velocity.length_squared() * PER_SPEED * PER_SPEED;
    // It fades on a wall, and never holds a car to a ceiling.
    let slope_factor = (0.4 + 1.5 * weight / tuning.gravity).clamp(0.0, 1.0);
    tuning.suspension.downforce * speed_factor * slope_factor
}

/// The tyres have all their grip on two wheels or more, with half of the car's weight on them.
#[inline(always)]
fn traction(load: f64, weight: f64, wheels_down: f64, tuning: &Tuning) -> f64 {
    let pressure = (load.max(0.0) + weight.max(0.0)) / (0.5 * tuning.gravity);
    let least = tuning.suspension.cling.min(1.0);
    pressure.clamp(least, 1.0) * (wheels_down / 2.0).min(1.0)
}

/// Returns the sum of the springs' pushes.
#[inline(always)]
fn apply_springs(
    car: &mut Car,
    half_axes: &[DVec3; 4],
    touches: &Touches,
    downforce: f64,
    tuning: &Tuning,
) -> f64 {
    let suspension = &tuning.suspension;
    let stiffness = (tuning.gravity / suspension.sag_metres).min(MAX_STIFFNESS);
    let damping = (2.0 * suspension.damping * stiffness.sqrt()).min(MAX_DAMPING);
    let rest_length = RIDE_HEIGHT + tuning.gravity / stiffness;
    // Every spring sees the car as it was before any of them pushed.
    let velocity = car.velocity;
    let spin = car.spin;

    let mut load = 0.0;
    for (&arm, touch) in half_axes.iter().zip(touches) {
        let Some(touch) = touch else { continue };
        let closing_speed = -(velocity + spin.cross(arm)).dot(touch.normal);
        let spring = stiffness * (rest_length - touch.distance);
        let damper = damping * closing_speed.clamp(-DAMPER_LIMIT, DAMPER_LIMIT);
        // Each wheel carries a quarter of the car.
        let push = (spring + damper).max(-downforce) / 4.0;
        car.apply_impulse(touch.normal * (push * TICK_SECONDS), arm);
        load += push;
    }
    load
}

#[inline(always)]
fn mean_surface(touches: &Touches, wheels_down: f64, tuning: &Tuning) -> Surface {
    let mean = |property: fn(&Surface) -> f64| {
        let values = touches
            .iter()
            .flatten()
            .map(|touch| property(tuning.surface(touch.material)));
        values.sum::<f64>() / wheels_down
    };
    Surface {
        grip: mean(|surface| surface.grip),
        bite: mean(|surface| surface.bite),
        push: mean(|surface| surface.push),
        drag: mean(|surface| surface.drag),
    }
}
