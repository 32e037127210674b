//! What can be measured of a car: at one tick of a race, and on a test ground.

use bevy::math::DVec2;

use super::{
    CarRef, Input, KMH, TICK_SECONDS, planar,
    stunt::car::{Car, RIDE_HEIGHT},
    tyres::{Footing, Tyres, full_lock_yaw_rate},
};
use crate::content::tuning::{Chassis, Engine, Surface};

#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub tick: u32,
    pub speed_kmh: f64,
    pub slip_degrees: f64,
    /// How far the stunt car's springs are squashed past their rest; for another car, minus its height in a jump.
    pub suspension_cm: f64,
    pub input: Input,
}

impl Sample {
    pub fn of(car: CarRef) -> Self {
        let motion = car.motion();
        let local = motion.pose.rotation.inverse() * motion.velocity;
        let squash = car
            .try_get::<Car>()
            .map(|car| RIDE_HEIGHT - car.wheels.iter().map(|wheel| wheel.reach).sum::<f64>() / 4.0);
        let is_down = car
            .try_get::<planar::Car>()
            .is_some_and(|car| !car.is_flying);
        Self {
            tick: car.race.tick(),
            speed_kmh: motion.velocity.length() * KMH,
            slip_degrees: libm::atan2(local.x, local.z.abs().max(0.5)).to_degrees(),
            suspension_cm: 100.0
                * squash.unwrap_or(if is_down {
                    0.0
                } else {
                    -motion.pose.position.y
                }),
            input: car.input(),
        }
    }
}

/// A car's figures on flat ground.
#[derive(Clone, Debug)]
pub struct Figures {
    /// Flat out from rest, at each tick of half a minute.
    pub speeds_kmh: Vec<f64>,
    /// Across the tightest circle at 100 km/h, or at the top speed if that is less. A highway car makes none.
    pub circle_metres: Option<f64>,
    /// From that speed to rest.
    pub braking_metres: f64,
}

impl Figures {
    pub fn of(chassis: Chassis, surface: &Surface) -> Self {
        let footing = Footing::level(surface);
        let mut tyres = Tyres::default();
        let mut figures = Self::measure(|speed, input| {
            tyres
                .roll(DVec2::Y * speed, input, &footing, chassis)
                .velocity
                .y
        });
        let speed = figures.top_kmh().clamp(1.0, 100.0) / KMH;
        figures.circle_metres =
            Some(2.0 * speed / full_lock_yaw_rate(speed, surface.grip, chassis));
        figures
    }

    pub fn of_highway(engine: &Engine) -> Self {
        Self::measure(|speed, input| {
            speed
                + if input.brake > 0 {
                    -engine.braking - engine.coasting
                } else {
                    engine.push_at(speed * KMH)
                } * TICK_SECONDS
        })
    }

    fn measure(mut step: impl FnMut(f64, Input) -> f64) -> Self {
        let mut run = |from: f64, input: Input| -> Vec<f64> {
            std::iter::successors(Some(from), |&speed| Some(step(speed, input)))
                .take(3000)
                .collect()
        };
        let speeds_kmh: Vec<f64> = run(0.0, Input::new(0.0, 1.0, 0.0))
            .iter()
            .map(|speed| speed * KMH)
            .collect();
        let stop = run(
            speeds_kmh[speeds_kmh.len() - 1].min(100.0) / KMH,
            Input::new(0.0, 0.0, 1.0),
        );
        Self {
            speeds_kmh,
            circle_metres: None,
            braking_metres: stop.iter().take_while(|&&speed| speed > 0.5).sum::<f64>()
                * TICK_SECONDS,
        }
    }

    pub fn top_kmh(&self) -> f64 {
        self.speeds_kmh.iter().copied().fold(0.0, f64::max)
    }

    pub fn seconds_to(&self, kmh: f64) -> Option<f64> {
        self.speeds_kmh
            .iter()
            .position(|&speed| speed >= kmh)
            .map(|ticks| ticks as f64 * TICK_SECONDS)
    }
}
