//! What the tuning files of all modes share. Accelerations are in m/s², and rates are per second.

use bevy::reflect::Reflect;
use serde::{Deserialize, Serialize};

use super::{highway, number::*, stunt};

pub const FOLDER: &str = "assets/tuning";

/// A tuning file of any mode.
#[derive(Deserialize)]
pub enum AnyTuning {
    StuntTuning(Box<stunt::tuning::Tuning>),
    HighwayTuning(Box<highway::tuning::Tuning>),
}

/// Declares a group of numbers, each with its range.
macro_rules! numbers {
    ($name:ident { $($(#[$doc:meta])* $field:ident: $kind:ty = $range:literal,)* }) => {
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
