//! What the tuning files of all modes share. Accelerations are in m/s², and rates are per second.

use bevy::reflect::Reflect;
use serde::{Deserialize, Serialize};

use super::number::*;

pub const FOLDER: &str = "assets/tuning";

/// The range of a number, for the tuning panel: the name of the function that checks it in a file.
#[derive(Reflect)]
pub struct Checked(pub &'static str);

impl Checked {
    pub fn range(&self) -> std::ops::RangeInclusive<f64> {
        match *self
            .0
            .split(['<', ','])
            .filter_map(|part| part.trim().parse().ok())
            .collect::<Vec<f64>>()
        {
            [least, most] => least..=most,
            [most] => SMALLEST..=most,
            _ => 0.0..=400.0,
        }
    }
}

/// Makes a type a kind of tuning file, which may be `like` another.
macro_rules! tuning_file {
    ($name:ident) => {
        impl $crate::content::library::Asset for $name {
            const FOLDER: &'static str = $crate::content::tuning::FOLDER;

            fn read(
                loader: &$crate::content::Loader,
                source: &$crate::content::Source,
            ) -> $crate::content::Result<Self> {
                $crate::content::inherit::read(loader, source)
            }
        }
    };
}
pub(super) use tuning_file;

/// Declares a group of numbers, each with its range.
macro_rules! numbers {
    ($name:ident { $($(#[$doc:meta])* $field:ident: $kind:ty = $range:literal),* $(,)? }) => {
        #[derive(Clone, Debug, Serialize, Deserialize, Reflect)]
        #[serde(deny_unknown_fields)]
        pub struct $name {
            $($(#[$doc])* #[serde(deserialize_with = $range)] #[reflect(@$crate::content::tuning::Checked($range))] pub $field: $kind,)*
        }
    };
}

pub(super) use numbers;

numbers!(Engine {
    /// Pairs of a speed and the push at it, in rising order. The last speed is the top speed. In km/h and m/s².
    push: Vec<[f64; 2]> = "push_curve",
    /// The slowing with the brake full on. In m/s².
    braking: f64 = "positive::<200, _, _>",
    /// The slowing with no throttle. In m/s².
    coasting: f64 = "within::<0, 50, _, _>",
    /// The rate at which speed above the top speed is lost. In 1/s.
    overspeed_drag: f64 = "within::<0, 20, _, _>",
    /// The top speed backwards.
    reverse_kmh: f64 = "positive::<200, _, _>",
});

numbers!(Steering {
    /// The most sideways acceleration that the tyres hold, which sets the lock at speed. In m/s².
    grip: f64 = "positive::<200, _, _>",
    /// The radius of the tightest circle, at low speed.
    radius_metres: f64 = "within::<2, 100, _, _>",
    /// The fastest that the car turns. In degrees per second.
    turn_rate: f64 = "positive::<360, _, _>",
    /// The rate at which the turn follows the wheel. In 1/s.
    response: f64 = "positive::<100, _, _>",
    /// The rate at which a slide is pulled straight. In 1/s.
    straightening: f64 = "within::<0, 30, _, _>",
});

numbers!(Drift {
    /// The least speed at which a drift can start.
    least_kmh: f64 = "within::<10, 400, _, _>",
    /// The slip with the wheel centred, and at full lock.
    degrees: [f64; 2] = "within::<1, 60, _, _>",
    /// The sideways acceleration at full lock. In m/s².
    grip: f64 = "positive::<200, _, _>",
    /// The rate at which a drift loses speed. In 1/s.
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
    /// The speed above which a stunned engine gives nothing.
    stun_kmh: f64 = "within::<0, 400, _, _>",
});

numbers!(Surface {
    /// The share of the steering's grip, and of the brakes.
    grip: f64 = "positive::<3, _, _>",
    /// The rate at which the car's path follows its nose. Less makes it slide. In 1/s.
    bite: f64 = "positive::<50, _, _>",
    /// The share of the engine's push.
    push: f64 = "within::<0, 3, _, _>",
    /// The rate at which speed is lost. In 1/s.
    drag: f64 = "within::<0, 10, _, _>",
});

numbers!(Accelerator {
    /// The push that a pad gives. In m/s².
    push: f64 = "within::<0, 400, _, _>",
    /// The speed at which that push ends.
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
        return refuse(
            curve,
            serde::de::Error::custom(
                "expected two or more pairs of (km/h, push), in rising order of speed",
            ),
        );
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
            Some((low, high)) if low[0] < high[0] => {
                low[1] + (high[1] - low[1]) * (kmh - low[0]) / (high[0] - low[0])
            }
            Some((low, _)) => low[1],
            None => 0.0,
        }
    }
}
