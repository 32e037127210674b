//! What can be measured of a car: at one tick of a race, and on a test ground.

use bevy::math::DVec2;

use super::{
    CarRef, Input, KMH, TICK_SECONDS, TICKS_PER_SECOND,
    highway::car::curve_push,
    planar,
    stunt::{self, car::RIDE_HEIGHT},
    tyres::{Footing, Tyres, full_lock_yaw_rate},
};
use crate::content::{
    self, Loader, Result, Source,
    car::{CarFile, Class},
    library::Asset,
    planar::Ground,
    tuning::{Chassis, Engine, Surface},
};

/// How long each run on the test ground lasts.
const TEST_TICKS: u32 = 30 * TICKS_PER_SECOND;
/// Turning and braking are measured from this speed, or from the top speed if that is less.
const TEST_KMH: f64 = 100.0;
/// A car that is slower than this counts as at rest. In m/s.
const RESTING_SPEED: f64 = 0.5;
/// The curve of a highway that is measured.
const HARD_CURVE: f32 = 8.0;

/// A car at one tick.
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
        Self {
            tick: car.race.tick(),
            speed_kmh: motion.velocity.length() * KMH,
            slip_degrees: libm::atan2(local.x, local.z.abs().max(RESTING_SPEED)).to_degrees(),
            suspension_cm: 100.0 * suspension_metres(car),
            input: car.input(),
        }
    }
}

fn suspension_metres(car: CarRef) -> f64 {
    if let Some(stunt_car) = car.try_get::<stunt::car::Car>() {
        let total_reach: f64 = stunt_car.wheels.iter().map(|wheel| wheel.reach).sum();
        return RIDE_HEIGHT - total_reach / 4.0;
    }
    match car.try_get::<planar::Car>() {
        Some(planar_car) if !planar_car.is_flying => 0.0,
        _ => -car.motion().pose.position.y,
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
    /// The most sideways acceleration that it holds at that speed, with grip and in a drift. In m/s².
    /// A highway car has none, since it only crosses the road.
    pub cornering: Option<[f64; 2]>,
    /// The fastest that a highway car takes a hard curve, with grip and in a drift.
    pub curve_kmh: Option<[f64; 2]>,
}

/// A tuning whose car can be put on the test ground.
pub trait Measurable {
    /// How the car performs on its best ground.
    fn figures(&self) -> Figures;
}

impl Measurable for content::stunt::tuning::Tuning {
    fn figures(&self) -> Figures {
        Figures::of(self.chassis(), &self.surfaces.concrete)
    }
}

impl Measurable for content::highway::tuning::Tuning {
    fn figures(&self) -> Figures {
        // The push grows with the square of the speed, so the push at 1 m/s gives them all.
        let fastest_kmh = |drift_side: f64| {
            let unit_push = curve_push(HARD_CURVE, 1.0, drift_side, self).max(1e-9);
            (self.steering.sideways / unit_push).sqrt() * KMH
        };
        Figures {
            curve_kmh: Some([fastest_kmh(0.0), fastest_kmh(1.0)]),
            ..Figures::of_highway(&self.engine)
        }
    }
}

impl Measurable for content::planar::Tuning {
    fn figures(&self) -> Figures {
        Figures::of(self.chassis(), self.surface(Ground::Tarmac))
    }
}

impl Figures {
    /// `source` is the car's file.
    pub fn of_car(loader: &Loader, car: &CarFile, source: &Source) -> Result<Self> {
        fn measure<T: Asset + Measurable>(
            loader: &Loader,
            car: &CarFile,
            source: &Source,
        ) -> Result<Figures> {
            Ok(loader.asset::<T>(&car.tuning, Some(source))?.0.figures())
        }
        match car.class {
            Class::Stunt => measure::<content::stunt::tuning::Tuning>(loader, car, source),
            Class::Highway => measure::<content::highway::tuning::Tuning>(loader, car, source),
            Class::Taxi | Class::Kart | Class::Rally => {
                measure::<content::planar::Tuning>(loader, car, source)
            }
        }
    }

    pub fn of(chassis: Chassis, surface: &Surface) -> Self {
        let footing = Footing::level(surface);
        let mut tyres = Tyres::default();
        let mut figures = Self::measure(|speed, input| {
            let roll = tyres.roll(DVec2::Y * speed, input, &footing, chassis);
            roll.velocity.y
        });

        let speed = figures.top_kmh().clamp(1.0, TEST_KMH) / KMH;
        let yaw_rate = full_lock_yaw_rate(speed, surface.grip, chassis);
        figures.circle_metres = Some(2.0 * speed / yaw_rate);
        figures.cornering = Some([
            yaw_rate * speed,
            drift_acceleration(speed, &footing, chassis),
        ]);
        figures
    }

    pub fn of_highway(engine: &Engine) -> Self {
        Self::measure(|speed, input| {
            let acceleration = if input.brake > 0 {
                -engine.braking - engine.coasting
            } else {
                engine.push_at(speed * KMH)
            };
            speed + acceleration * TICK_SECONDS
        })
    }

    /// Runs flat out, and then brakes, in a straight line. `step` gives the speed after one tick.
    fn measure(mut step: impl FnMut(f64, Input) -> f64) -> Self {
        let mut speeds_holding = |input: Input, mut speed: f64| {
            let mut speeds = Vec::new();
            for _ in 0..TEST_TICKS {
                speeds.push(speed);
                speed = step(speed, input);
            }
            speeds
        };

        let flat_out = speeds_holding(Input::new(0.0, 1.0, 0.0), 0.0);
        let speeds_kmh: Vec<f64> = flat_out.iter().map(|speed| speed * KMH).collect();

        let from_kmh = speeds_kmh[speeds_kmh.len() - 1].min(TEST_KMH);
        let braking = speeds_holding(Input::new(0.0, 0.0, 1.0), from_kmh / KMH);
        let until_rest = braking.iter().take_while(|&&speed| speed > RESTING_SPEED);
        Self {
            speeds_kmh,
            circle_metres: None,
            cornering: None,
            curve_kmh: None,
            braking_metres: until_rest.sum::<f64>() * TICK_SECONDS,
        }
    }

    pub fn top_kmh(&self) -> f64 {
        self.speeds_kmh.iter().copied().fold(0.0, f64::max)
    }

    /// The speed to which its acceleration is quoted.
    pub fn sprint_kmh(&self) -> f64 {
        if self.top_kmh() > TEST_KMH + 10.0 {
            TEST_KMH
        } else {
            60.0
        }
    }

    /// From rest to a speed, if the car reaches it.
    pub fn seconds_to(&self, kmh: f64) -> Option<f64> {
        self.speeds_kmh
            .iter()
            .position(|&speed| speed >= kmh)
            .map(|ticks| ticks as f64 * TICK_SECONDS)
    }
}

/// How hard the path bends in one tick of a drift at full lock, with the tail swung out.
fn drift_acceleration(speed: f64, footing: &Footing, chassis: Chassis) -> f64 {
    let input = Input::new(1.0, 0.0, 0.0);
    let mut tyres = Tyres::default();
    tyres.drift.side = 1.0;
    let (sin, cos) = libm::sincos(tyres.drift.angle(input, chassis.drift.degrees));
    let before = DVec2::new(-sin, cos);
    let after = tyres.roll(before * speed, input, footing, chassis).velocity;
    after.normalize_or_zero().perp_dot(before) * speed / TICK_SECONDS
}
