//! What the tuning files of all modes share. Accelerations are in m/s², and rates are per second.

use bevy::reflect::Reflect;
use serde::{Deserialize, Serialize};

use super::{highway, number::*, planar, stunt};

pub const FOLDER: &str = "assets/tuning";

/// A tuning file of any mode.
#[derive(Deserialize)]
pub enum AnyTuning {
    StuntTuning(Box<stunt::tuning::Tuning>),
    CarTuning(Box<planar::Tuning>),
    HighwayTuning(Box<highway::tuning::Tuning>),
}

/// Declares a group of numbers, each with its range.
macro_rules! numbers {
    ($name:ident { $($(#[$doc:meta])* $field:ident: $kind:ty = $range:literal),* $(,)? }) => {
        #[derive(Clone, Debug, Serialize, Deserialize, Reflect)]
        #[serde(deny_unknown_fields)]
        pub struct $name {
            $($(#[$doc])* #[serde(deserialize_with = $range)] pub $field: $kind,)*
        }
    };
}

pub(super) use numbers;

numbers!(Engine {
    /// Pairs of km/h and the push at that speed. The last speed is the top speed.
    push: Vec<[f64; 2]> = "push_curve",
    braking: f64 = "positive::<200, _, _>",
    /// The slowing with no throttle.
    coasting: f64 = "within::<0, 50, _, _>",
    /// The rate at which speed above the top speed is lost.
    overspeed_drag: f64 = "within::<0, 20, _, _>",
    reverse_kmh: f64 = "positive::<200, _, _>",
});

numbers!(Steering {
    /// The most sideways acceleration that the tyres hold, which sets the lock at speed.
    grip: f64 = "positive::<200, _, _>",
    /// The tightest circle, at low speed.
    radius_metres: f64 = "within::<2, 100, _, _>",
    /// The fastest that the car turns, in degrees a second.
    turn_rate: f64 = "positive::<360, _, _>",
    /// The rate at which the turn follows the wheel.
    response: f64 = "positive::<100, _, _>",
    /// The rate at which a slide is pulled straight.
    straightening: f64 = "within::<0, 30, _, _>",
});

numbers!(Drift {
    least_kmh: f64 = "within::<10, 400, _, _>",
    /// The slip with the wheel centred, and at full lock.
    degrees: [f64; 2] = "within::<1, 60, _, _>",
    /// The sideways acceleration at full lock.
    grip: f64 = "positive::<200, _, _>",
    /// The rate at which a drift loses speed.
    scrub: f64 = "within::<0, 10, _, _>",
    /// How long a drift lasts with the wheel centred.
    hold_seconds: f64 = "within::<0, 10, _, _>",
});

numbers!(Walls {
    /// The share of the speed into a wall that comes back.
    bounce: f64 = "within::<0, 1, _, _>",
    /// The speed lost along a wall, as a share of the speed into it.
    friction: f64 = "within::<0, 2, _, _>",
    /// How long after touching a wall the engine gives nothing above `stun_kmh`.
    stun_seconds: f64 = "within::<0, 10, _, _>",
    stun_kmh: f64 = "within::<0, 400, _, _>",
});

numbers!(Surface {
    /// The share of the steering's grip, and of the brakes.
    grip: f64 = "positive::<3, _, _>",
    /// The rate at which the car's path follows its nose. Less makes it slide.
    bite: f64 = "positive::<50, _, _>",
    /// The share of the engine's push.
    push: f64 = "within::<0, 3, _, _>",
    /// The rate at which speed is lost.
    drag: f64 = "within::<0, 10, _, _>",
});

numbers!(Accelerator {
    push: f64 = "within::<0, 400, _, _>",
    top_kmh: f64 = "positive::<400, _, _>",
    /// How long the push goes on after the pad.
    seconds: f64 = "positive::<10, _, _>",
});

/// The parts of a tuning that every car that steers freely has.
#[derive(Clone, Copy)]
pub struct Chassis<'a> {
    pub engine: &'a Engine,
    pub steering: &'a Steering,
    pub drift: &'a Drift,
    pub walls: &'a Walls,
    pub accelerator: &'a Accelerator,
}

fn push_curve<'de, D: serde::Deserializer<'de>>(reader: D) -> Result<Vec<[f64; 2]>, D::Error> {
    let curve: Vec<[f64; 2]> = within::<0, 400, _, _>(reader)?;
    if curve.len() < 2 || !curve.is_sorted_by(|a, b| a[0] < b[0]) {
        return Err(serde::de::Error::custom("expected two or more pairs of (km/h, push), in rising order of speed"));
    }
    Ok(curve)
}

impl Engine {
    pub fn top_kmh(&self) -> f64 {
        self.push.last().map_or(0.0, |point| point[0])
    }

    pub fn push_at(&self, kmh: f64) -> f64 {
        let above = self.push.iter().position(|point| point[0] > kmh);
        match above.map(|index| (self.push[index.saturating_sub(1)], self.push[index])) {
            Some((low, high)) if low[0] < high[0] => low[1] + (high[1] - low[1]) * (kmh - low[0]) / (high[0] - low[0]),
            Some((low, _)) => low[1],
            None => 0.0,
        }
    }
}
