//! What the tuning files of all modes share. Accelerations are in m/s², and rates are per second.

use std::ops::RangeInclusive;

use bevy::reflect::Reflect;
use serde::{Deserialize, Deserializer, Serialize, de::Error};

use super::number::*;

pub const FOLDER: &str = "assets/tuning";

/// The slider's range for a field whose check states none, which is the engine's push curve.
const PUSH_CURVE_RANGE: RangeInclusive<f64> = 0.0..=400.0;

/// A reflection attribute that gives the tuning panel a field's range.
///
/// It holds the name of the function that checks the field in a file, such as `within::<0, 90, _, _>`.
#[derive(Reflect)]
pub struct Checked(pub &'static str);

impl Checked {
    /// Reads the limits from the function's generic arguments.
    pub fn range(&self) -> RangeInclusive<f64> {
        let arguments = self.0.split(['<', ',']);
        let limits: Vec<f64> = arguments
            .filter_map(|argument| argument.trim().parse().ok())
            .collect();
        match limits[..] {
            [min, max] if self.0.starts_with("hundredths") => min / 100.0..=max / 100.0,
            [min, max] => min..=max,
            [max] => SMALLEST..=max,
            _ => PUSH_CURVE_RANGE,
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

/// Declares a struct of tuning numbers. Each field names its range check once, for serde and the panel.
macro_rules! numbers {
    ($name:ident { $($(#[$doc:meta])* $field:ident: $kind:ty = $range:literal),* $(,)? }) => {
        #[derive(Clone, Debug, Serialize, Deserialize, Reflect)]
        #[serde(deny_unknown_fields)]
        pub struct $name {
            $(
                $(#[$doc])*
                #[serde(deserialize_with = $range)]
                #[reflect(@$crate::content::tuning::Checked($range))]
                pub $field: $kind,
            )*
        }
    };
}

pub(super) use numbers;

/// Whether a group of numbers is part of a tuning's fingerprint, which keys records and replays.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Affects {
    Driving,
    Picture,
}

/// Like [`numbers!`], for a group in which each field has a default, so that a file may leave it out.
///
/// RON gets every field. The binary form, which is hashed for the fingerprint, gets only the driving
/// numbers that differ from their defaults, each after its name. So adding a field changes no
/// fingerprint, and no two changes look alike. Such groups come last in a tuning.
macro_rules! optional_numbers {
    ($name:ident affects $affects:ident {
        $($(#[$doc:meta])* $field:ident: $kind:ty = $range:literal or $default:expr),* $(,)?
    }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Deserialize, Reflect)]
        #[serde(default, deny_unknown_fields)]
        pub struct $name {
            $(
                $(#[$doc])*
                #[serde(deserialize_with = $range)]
                #[reflect(@$crate::content::tuning::Checked($range))]
                pub $field: $kind,
            )*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default),* }
            }
        }

        impl Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                use serde::ser::SerializeStruct;
                use $crate::content::tuning::Affects;

                let is_text = serializer.is_human_readable();
                let is_hashed = Affects::$affects == Affects::Driving;
                let defaults = Self::default();
                let count = [$(stringify!($field)),*].len();
                let mut group = serializer.serialize_struct(stringify!($name), count)?;
                $(
                    if is_text {
                        group.serialize_field(stringify!($field), &self.$field)?;
                    } else if is_hashed && self.$field != defaults.$field {
                        let label = concat!(stringify!($name), ".", stringify!($field));
                        group.serialize_field(stringify!($field), &(label, self.$field))?;
                    }
                )*
                group.end()
            }
        }
    };
}

pub(super) use optional_numbers;

numbers!(Engine {
    /// Pairs of a speed and the push (the acceleration) at it, in rising order. The last speed is the top speed. In km/h and m/s².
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
    /// The speed above which a pad gives no push.
    top_kmh: f64 = "positive::<400, _, _>",
    /// How long the push goes on after the pad.
    seconds: f64 = "positive::<10, _, _>",
});

optional_numbers!(DriftTrigger affects Driving {
    /// The least share of full lock that starts a drift.
    start_lock: f64 = "hundredths::<5, 100, _>" or 0.5,
    /// A drift starts with the handbrake, or with more than this share of the brake.
    start_brake: f64 = "hundredths::<2, 100, _>" or 0.3,
    /// With no more lock than this into the turn, the wheel counts as centred.
    centred_lock: f64 = "hundredths::<0, 90, _>" or 0.1,
    /// More counter-steer than this share of full lock ends a drift.
    end_lock: f64 = "within::<0, 1, _, _>" or 0.25,
    /// A drift ends below this share of the speed that it needs to start.
    end_speed: f64 = "hundredths::<10, 100, _>" or 0.5,
});

optional_numbers!(Brakes affects Driving {
    /// The handbrake's share of the full brakes.
    handbrake: f64 = "within::<0, 1, _, _>" or 0.35,
    /// The share of the brakes that works in a drift.
    drifting: f64 = "within::<0, 1, _, _>" or 0.5,
});

optional_numbers!(Traction affects Driving {
    /// Reverse gear's share of the engine's push.
    reverse_push: f64 = "hundredths::<10, 200, _>" or 0.6,
    /// How many times the grip that steering asks for the tyres can hold, so that a slide always ends.
    grip_reserve: f64 = "within::<1, 3, _, _>" or 1.2,
    /// The sine of the slip angle that ordinary cornering makes, which is not pulled straight.
    easy_slip: f64 = "within::<0, 1, _, _>" or 0.12,
    /// The share of the energy taken out of a mild slide that goes on ahead.
    slide_carry: f64 = "within::<0, 1, _, _>" or 0.85,
    /// The share of its full turn that a drift keeps with the wheel centred.
    drift_centred: f64 = "hundredths::<0, 90, _>" or 0.5,
    /// The rate at which a drift's slip follows the wheel. In 1/s.
    drift_response: f64 = "within::<1, 30, _, _>" or 6.0,
    /// How many times the steering's `turn_rate` a drift may turn at.
    drift_turn: f64 = "hundredths::<50, 300, _>" or 1.3,
    /// A wall that is met faster than this ends a drift. In m/s.
    drift_ending_hit: f64 = "within::<0, 100, _, _>" or 4.0,
});

/// The parts of a tuning that the stunt car and the planar cars share.
#[derive(Clone, Copy)]
pub struct Chassis<'a> {
    pub engine: &'a Engine,
    pub steering: &'a Steering,
    pub drift: &'a Drift,
    pub walls: &'a Walls,
    pub accelerator: &'a Accelerator,
    pub drift_trigger: &'a DriftTrigger,
    pub brakes: &'a Brakes,
    pub traction: &'a Traction,
}

/// Checks that a number lies from `MIN` to `MAX` hundredths, for limits that are not whole.
pub(super) fn hundredths<'de, const MIN: i32, const MAX: i32, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<f64, D::Error> {
    let number = f64::deserialize(deserializer)?;
    let min = f64::from(MIN) / 100.0;
    let max = f64::from(MAX) / 100.0;
    if (min..=max).contains(&number) {
        return Ok(number);
    }
    let message = format!("expected a number from {min} to {max}, found {number}");
    refuse(number, D::Error::custom(message))
}

fn push_curve<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<[f64; 2]>, D::Error> {
    let curve: Vec<[f64; 2]> = within::<0, 400, _, _>(deserializer)?;
    let is_rising = curve.is_sorted_by(|[kmh, _], [next_kmh, _]| kmh < next_kmh);
    if curve.len() < 2 || !is_rising {
        let message = "expected two or more pairs of (km/h, push), in rising order of speed";
        return refuse(curve, D::Error::custom(message));
    }
    Ok(curve)
}

impl Engine {
    pub fn top_kmh(&self) -> f64 {
        self.push.last().map_or(0.0, |&[kmh, _]| kmh)
    }

    /// The acceleration at a speed, by linear interpolation. It is zero from the top speed up.
    pub fn push_at(&self, kmh: f64) -> f64 {
        let Some(above) = self.push.iter().position(|&[speed, _]| speed > kmh) else {
            return 0.0;
        };
        let [low_kmh, low_push] = self.push[above.saturating_sub(1)];
        let [high_kmh, high_push] = self.push[above];
        if low_kmh < high_kmh {
            low_push + (high_push - low_push) * (kmh - low_kmh) / (high_kmh - low_kmh)
        } else {
            low_push
        }
    }
}
