//! The wheels: a ray and a spring each, and the gravity or magnet that loads them.

use bevy::math::{DMat3, DVec3};
use fearless_simd::Simd;

use super::car::{Car, MOUNTS, RIDE_HEIGHT, Wheel};
use crate::{
    content::{
        stunt::{block::Material, tuning::Tuning},
        tuning::Surface,
    },
    sim::{KMH, TICK_SECONDS},
    world::stunt::collision::{Surroundings, Touch},
};

/// How far below its mount a wheel finds the road, and a magnet.
const REACH: f64 = RIDE_HEIGHT + 0.42;
pub const MAGNET_REACH: f64 = RIDE_HEIGHT + 1.0;
/// Dampers push no harder past this speed, or a sharp ramp would throw the car.
const DAMPER_LIMIT: f64 = 5.0;

/// What the wheels stand on, taken together.
pub struct Ground {
    pub normal: DVec3,
    pub surface: Surface,
    /// From 0 to 1: how much of their grip the tyres have.
    pub traction: f64,
    /// Gravity, or a magnet's pull.
    pub pull: DVec3,
}

/// Applies gravity and the springs. Returns `None` in the air.
#[inline(always)]
pub fn ride<S: Simd>(
    car: &mut Car,
    axes: &DMat3,
    near: &Surroundings<S>,
    tuning: &Tuning,
) -> Option<Ground> {
    let (mut arms, mut starts) = (MOUNTS, MOUNTS);
    for (arm, start) in arms.iter_mut().zip(&mut starts) {
        *arm = *axes * *arm;
        *start = car.pose.position + *arm;
    }
    let mut touches = near.four_rays(starts, -axes.y_axis, MAGNET_REACH);
    for (touch, wheel) in touches.iter_mut().zip(&mut car.wheels) {
        touch.take_if(|touch| !bears_a_wheel(touch, axes.y_axis));
        *wheel = Wheel {
            reach: touch.map_or(REACH, |touch| touch.distance),
            surface: touch.map(|touch| touch.material),
        };
    }
    let count = touches.iter().flatten().count() as f64;
    let gravity = DVec3::NEG_Y * tuning.gravity;
    if count == 0.0 {
        car.grounded_ticks = 0;
        car.accelerate(gravity);
        return None;
    }
    car.grounded_ticks = car.grounded_ticks.saturating_add(1);
    let normal = touches
        .iter()
        .flatten()
        .map(|touch| touch.normal)
        .sum::<DVec3>()
        .normalize();
    let pull = if car.is_on(Material::Magnet) {
        -normal * tuning.magnet_pull
    } else {
        gravity
    };
    let weight = -pull.dot(normal);
    let suction = if count > 2.0 && car.fan_seconds <= 0.0 {
        suction(car, weight, tuning)
    } else {
        0.0
    };
    let load = apply_springs(car, &arms, &touches, suction, tuning);
    car.accelerate(pull);
    let pressed = ((load.max(0.0) + weight.max(0.0)) / (0.5 * tuning.gravity))
        .clamp(tuning.suspension.cling.min(1.0), 1.0);
    Some(Ground {
        normal,
        surface: blend_surfaces(&touches, count, tuning),
        traction: pressed * (count / 2.0).min(1.0),
        pull,
    })
}

fn bears_a_wheel(touch: &Touch, up: DVec3) -> bool {
    touch.normal.dot(up) > 0.5 && (touch.distance < REACH || touch.material == Material::Magnet)
}

/// The most that the wheels may pull the car towards the road. It never holds a car to a ceiling.
fn suction(car: &Car, weight: f64, tuning: &Tuning) -> f64 {
    let pace = car.velocity.length_squared() * (KMH / 200.0) * (KMH / 200.0);
    tuning.suspension.downforce * pace * (0.4 + 1.5 * weight / tuning.gravity).clamp(0.0, 1.0)
}

/// Returns the sum of the springs' pushes.
#[inline(always)]
fn apply_springs(
    car: &mut Car,
    arms: &[DVec3; 4],
    touches: &[Option<Touch>; 4],
    suction: f64,
    tuning: &Tuning,
) -> f64 {
    let springs = &tuning.suspension;
    // Past this stiffness, a tick is too long a step.
    let stiffness = (tuning.gravity / springs.sag_metres).min(900.0);
    let damping = (2.0 * springs.damping * stiffness.sqrt()).min(60.0);
    let (velocity, spin) = (car.velocity, car.spin);
    let mut load = 0.0;
    for (&arm, touch) in arms.iter().zip(touches) {
        let Some(touch) = touch else { continue };
        let squash = RIDE_HEIGHT + tuning.gravity / stiffness - touch.distance;
        let closing = -(velocity + spin.cross(arm)).dot(touch.normal);
        let push = (stiffness * squash + damping * closing.clamp(-DAMPER_LIMIT, DAMPER_LIMIT))
            .max(-suction)
            / 4.0;
        car.kick(touch.normal * (push * TICK_SECONDS), arm);
        load += push;
    }
    load
}

#[inline(always)]
fn blend_surfaces(touches: &[Option<Touch>; 4], count: f64, tuning: &Tuning) -> Surface {
    let mean = |part: fn(&Surface) -> f64| {
        touches
            .iter()
            .flatten()
            .map(|touch| part(tuning.surface(touch.material)))
            .sum::<f64>()
            / count
    };
    Surface {
        grip: mean(|s| s.grip),
        bite: mean(|s| s.bite),
        push: mean(|s| s.push),
        drag: mean(|s| s.drag),
    }
}
