//! When tyres are seen to slide, where they are, and what they throw up. Each mode supplies its own
//! numbers. None of this affects the driving.

use std::ops::Range;

use bevy::math::DVec2;

use super::particles::{
    PuffKind,
    kinds::{CLIPPINGS, DUST, FROST, SMOKE, SPLASH},
};
use crate::{
    content::planar::{Ground, Tuning},
    sim::{Input, planar},
};

/// A pedal beyond this, out of 255, is pressed hard enough to spin or lock the wheels.
const HARD_PEDAL: u8 = 200;

/// How a car moves over the ground. Speeds are in m/s.
#[derive(Clone, Copy)]
pub struct GroundMotion {
    pub speed: f64,
    /// Negative in reverse.
    pub forward_speed: f64,
    /// The sine of the angle between the car's nose and its path.
    pub slip: f64,
}

impl GroundMotion {
    pub fn of_planar(car: &planar::Car) -> Self {
        Self {
            speed: car.velocity.length(),
            forward_speed: car.velocity.dot(car.forward()),
            slip: car.slip(),
        }
    }
}

/// When one mode's tyres slide. Speeds are in m/s.
pub struct Traction {
    /// Nothing skids at or below this speed.
    pub skid_speed: f64,
    /// The tyres skid beyond this slip.
    pub max_slip: f64,
    /// Hard braking locks the wheels above this speed.
    pub lock_speed: f64,
    /// Whether that is so in any direction, and not only forwards.
    pub locks_in_reverse: bool,
    /// The speeds at which full throttle spins the wheels.
    pub wheelspin_speeds: Range<f64>,
}

impl Traction {
    /// Tyres that never slide, for a mode that needs only some of the rules.
    pub const PERFECT: Self = Self {
        skid_speed: f64::INFINITY,
        max_slip: f64::INFINITY,
        lock_speed: f64::INFINITY,
        locks_in_reverse: false,
        wheelspin_speeds: 0.0..0.0,
    };

    pub fn is_sliding(&self, motion: GroundMotion, input: Input) -> bool {
        self.is_skidding(motion, input) || self.is_spinning(motion.speed, input)
    }

    pub fn is_spinning(&self, speed: f64, input: Input) -> bool {
        input.throttle > HARD_PEDAL && self.wheelspin_speeds.contains(&speed)
    }

    fn is_skidding(&self, motion: GroundMotion, input: Input) -> bool {
        let braked_speed = if self.locks_in_reverse {
            motion.speed
        } else {
            motion.forward_speed
        };
        let is_locked =
            input.handbrake || (input.brake > HARD_PEDAL && braked_speed > self.lock_speed);
        let is_sideways = motion.slip.abs() > self.max_slip;
        motion.speed > self.skid_speed && (is_locked || is_sideways)
    }
}

/// Where a planar car's rear wheels are, from its middle.
pub struct RearAxle {
    /// As a share of the body's length.
    pub behind: f64,
    /// As a share of the body's width.
    pub half_track: f64,
}

impl RearAxle {
    /// The left wheel and the right, on the ground.
    pub fn wheels(&self, car: &planar::Car, tuning: &Tuning) -> [DVec2; 2] {
        let body = &tuning.body;
        let forward = car.forward();
        let middle = car.position - forward * (self.behind * body.length);
        let to_right = forward.perp() * (self.half_track * body.width);
        [middle - to_right, middle + to_right]
    }
}

/// What one kind of ground throws up.
pub struct Spray {
    /// From a tyre that rolls fast enough, whether or not it slides. Hard ground has none.
    pub rolling: Option<&'static PuffKind>,
    /// From any other tyre that slides.
    pub sliding: &'static PuffKind,
}

impl Spray {
    /// Ground that throws this up only under a sliding tyre.
    pub const fn hard(kind: &'static PuffKind) -> Self {
        Self {
            rolling: None,
            sliding: kind,
        }
    }

    /// Ground that throws this up under a rolling tyre too.
    pub const fn loose(kind: &'static PuffKind) -> Self {
        Self {
            rolling: Some(kind),
            sliding: kind,
        }
    }
}

/// What each kind of ground throws up in one mode.
pub struct SprayTable {
    /// A rolling tyre throws up loose ground above this speed, in m/s.
    pub rolling_speed: f64,
    pub by_ground: fn(Ground) -> Spray,
}

impl SprayTable {
    /// For the stunt and city modes, whose cameras are close behind the car.
    pub const CLOSE_UP: Self = Self {
        rolling_speed: 4.0,
        by_ground: |ground| match ground {
            Ground::Tarmac | Ground::Boost => Spray::hard(&SMOKE),
            Ground::Ice | Ground::Snow => Spray::hard(&FROST),
            Ground::Water => Spray::loose(&SPLASH),
            Ground::Dirt | Ground::Gravel | Ground::Mud => Spray {
                rolling: Some(&DUST),
                sliding: &SMOKE,
            },
            Ground::Grass => Spray {
                rolling: Some(&CLIPPINGS),
                sliding: &SMOKE,
            },
        },
    };

    /// What a tyre throws up, if anything.
    pub fn thrown(
        &self,
        ground: Ground,
        speed: f64,
        is_sliding: bool,
    ) -> Option<&'static PuffKind> {
        let spray = (self.by_ground)(ground);
        if spray.rolling.is_some() && speed > self.rolling_speed {
            spray.rolling
        } else if is_sliding {
            Some(spray.sliding)
        } else {
            None
        }
    }
}
