//! Engine, brakes, grip and drifts, for every car that steers freely.
//!
//! It all happens in the plane of the road. A velocity's `x` is to the car's right and its `y` is ahead.

use bevy::{math::DVec2, reflect::Reflect};
use serde::Serialize;

use super::{Input, KMH, TICK_SECONDS as DT, drift::Drift, pedals};
use crate::{
    content::tuning::{Chassis, Surface},
    world::curve::approach,
};

/// A wall that is met more squarely than this sine does not turn the nose away.
const HEAD_ON_SINE: f64 = 0.85;
/// The fastest that a wall turns the nose away, in radians a second, and in radians a metre driven.
const MAX_DEFLECTION_RATE: f64 = 5.0;
const MAX_DEFLECTION_CURVATURE: f64 = 0.4;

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

/// What one tick of rolling does to a car.
pub struct Roll {
    pub velocity: DVec2,
    /// The yaw rate that the car should ease towards, clockwise in radians a second.
    pub yaw_rate: f64,
}

impl Footing {
    /// Level ground, with all the car's weight on it.
    pub fn level(surface: &Surface) -> Self {
        Self {
            surface: surface.clone(),
            traction: 1.0,
            sideways_pull: 0.0,
        }
    }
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

    /// Call once for each tick on the ground.
    pub fn roll(
        &mut self,
        velocity: DVec2,
        input: Input,
        ground: &Footing,
        tuning: Chassis,
    ) -> Roll {
        self.drift.update(
            input,
            velocity.y * KMH,
            tuning.drift.least_kmh,
            tuning.drift.hold_seconds,
            tuning.drift_trigger,
        );
        let turned = if self.drift.is_on() {
            slide(velocity, &self.drift, input, ground, tuning)
        } else {
            corner(velocity, input, ground, tuning)
        };
        Roll {
            velocity: self.apply_pedals(turned.velocity, input, ground, tuning),
            ..turned
        }
    }

    /// Stuns the engine, and returns the yaw rate at which the wall turns the nose away.
    /// `nose_in` is the sine of the angle between the car and the wall.
    pub fn hit_wall(
        &mut self,
        speed: f64,
        nose_in: f64,
        forward_speed: f64,
        tuning: Chassis,
    ) -> f64 {
        self.stun_seconds = tuning.walls.stun_seconds;
        if speed > tuning.traction.drift_ending_hit {
            self.drift.side = 0.0;
        }
        let is_glancing = (0.0..HEAD_ON_SINE).contains(&nose_in) && forward_speed > 0.0;
        if !is_glancing {
            return 0.0;
        }
        (nose_in * tuning.steering.response)
            .min(MAX_DEFLECTION_RATE)
            .min(forward_speed * MAX_DEFLECTION_CURVATURE)
    }

    fn apply_pedals(
        &self,
        velocity: DVec2,
        input: Input,
        ground: &Footing,
        tuning: Chassis,
    ) -> DVec2 {
        let engine = tuning.engine;
        let surface = &ground.surface;
        let kmh = velocity.length() * KMH;
        let is_reversing = velocity.y < 0.5 && input.throttle == 0 && input.brake > 0;
        let is_stunned = self.stun_seconds > 0.0 && kmh > tuning.walls.stun_kmh;

        let mut push = if is_reversing {
            // The push fades over the last quarter of the reversing speed.
            let fade = (4.0 * (1.0 - kmh / engine.reverse_kmh)).clamp(0.0, 1.0);
            -input.brake() * tuning.traction.reverse_push * engine.push_at(0.0) * fade
        } else {
            pedals::engine_push(input, engine, kmh * velocity.y.signum())
        };
        push *= if is_stunned { 0.0 } else { surface.push };

        let mut slowing = velocity.length() * surface.drag;
        if self.boost_seconds > 0.0 {
            push += pedals::boost_push(tuning.accelerator.push, tuning.accelerator.top_kmh, kmh);
        } else {
            slowing += pedals::drag_above(engine.top_kmh(), engine.overspeed_drag, kmh);
        }
        if !is_reversing {
            slowing += pedals::braking(input, engine, tuning.brakes, self.drift.is_on())
                * surface.grip
                + pedals::coasting(input, engine) * surface.grip.min(1.0);
        }

        // In a drift the push follows the path, or it would tighten the turn and gain no speed.
        let direction = if self.drift.is_on() {
            velocity.normalize_or(DVec2::Y)
        } else {
            DVec2::Y
        };
        let pushed = velocity + direction * (push * ground.traction * DT);
        pushed.move_towards(DVec2::ZERO, slowing * ground.traction * DT)
    }
}

/// The yaw rate at full lock: the least of what the turning circle, the grip and the tuning allow.
pub fn full_lock_yaw_rate(speed: f64, grip: f64, tuning: Chassis) -> f64 {
    let steering = &tuning.steering;
    (speed / steering.radius_metres)
        .min(steering.grip * grip.sqrt() / speed.max(1.0))
        .min(steering.turn_rate.to_radians())
}

/// Ordinary cornering: the tyres cancel as much of the sideways speed as their grip allows.
fn corner(velocity: DVec2, input: Input, ground: &Footing, tuning: Chassis) -> Roll {
    let speed = velocity.length();
    let surface = &ground.surface;
    let grip = tuning.steering.grip * surface.grip * ground.traction;
    let most = grip * tuning.traction.grip_reserve * DT;
    let wanted = -velocity.x * approach(surface.bite, DT) - ground.sideways_pull * DT;
    let sideways = velocity.x + wanted.clamp(-most, most);

    let is_mild = velocity.y.abs() > velocity.x.abs();
    let carried = if is_mild {
        tuning.traction.slide_carry * (velocity.x * velocity.x - sideways * sideways).max(0.0)
    } else {
        0.0
    };
    let ahead = (velocity.y * velocity.y + carried)
        .sqrt()
        .copysign(velocity.y);

    let slip = velocity.x / speed.max(5.0);
    let easy_slip = tuning.traction.easy_slip;
    let excess_slip = slip - slip.clamp(-easy_slip, easy_slip);
    let straightening = tuning.steering.straightening * surface.grip.sqrt() * excess_slip;
    let yaw_rate = input.steer() * full_lock_yaw_rate(speed, surface.grip, tuning) + straightening;
    Roll {
        velocity: DVec2::new(sideways, ahead),
        // In reverse, the same lock turns the car the other way.
        yaw_rate: yaw_rate * 1.0_f64.copysign(velocity.y),
    }
}

/// A drift: the wheel sets both the slip angle and how hard the path bends.
fn slide(velocity: DVec2, drift: &Drift, input: Input, ground: &Footing, tuning: Chassis) -> Roll {
    let speed = velocity.length().max(1.0);
    let wanted_slip = libm::sin(drift.angle(input, tuning.drift.degrees));
    let slip = -velocity.x * drift.side / speed;

    // The path bends fully only once the tail has swung out.
    let swung_out = (0.5 + slip / wanted_slip).clamp(0.0, 1.0);
    let centred = tuning.traction.drift_centred;
    let strength = (centred + (1.0 - centred) * drift.lock(input)) * swung_out;
    let path_turn_rate = (tuning.drift.grip * ground.surface.grip * ground.traction * strength
        / speed)
        .min(tuning.steering.turn_rate.to_radians() * tuning.traction.drift_turn);
    let direction =
        (velocity - velocity.perp() * (drift.side * path_turn_rate * DT)).normalize_or_zero();
    Roll {
        velocity: direction * velocity.length() * (1.0 - tuning.drift.scrub * DT),
        yaw_rate: drift.side
            * (path_turn_rate + tuning.traction.drift_response * (wanted_slip - slip)),
    }
}
