//! What a map's runs are judged by, and its medals. A run's mark is in thousandths of a second, kilometre or dollar.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::number::*;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Measure {
    #[default]
    Time,
    Distance,
    Money,
}

impl Measure {
    /// How much worse one mark is than another; negative if it is better.
    pub fn shortfall(self, mark: u32, other: u32) -> i64 {
        (i64::from(mark) - i64::from(other)) * if self == Self::Time { 1 } else { -1 }
    }

    /// Such as `1:02.345` or `12.34 km`.
    pub fn show(self, mark: u32) -> impl fmt::Display {
        fmt::from_fn(move |f| match self {
            Self::Time => write!(
                f,
                "{}:{:02}.{:03}",
                mark / 60_000,
                mark / 1000 % 60,
                mark % 1000
            ),
            Self::Distance => write!(f, "{}.{:02} km", mark / 1000, mark % 1000 / 10),
            Self::Money => write!(f, "${}", mark / 1000),
        })
    }

    /// Such as `-0.125`.
    pub fn show_difference(self, mark: u32, other: u32) -> impl fmt::Display {
        let decimals = if self == Self::Money { 0 } else { 3 };
        fmt::from_fn(move |f| {
            write!(
                f,
                "{:+.decimals$}",
                (f64::from(mark) - f64::from(other)) / 1000.0
            )
        })
    }
}

/// The marks to beat, in seconds, kilometres or dollars.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Medals {
    /// The hardest mark.
    #[serde(deserialize_with = "positive::<100000, _, _>")]
    pub gold: f64,
    /// The mark between the other two.
    #[serde(deserialize_with = "positive::<100000, _, _>")]
    pub silver: f64,
    /// The easiest mark.
    #[serde(deserialize_with = "positive::<100000, _, _>")]
    pub bronze: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Medal {
    Bronze,
    Silver,
    Gold,
}

impl Medal {
    pub fn name(self) -> &'static str {
        match self {
            Self::Bronze => "bronze",
            Self::Silver => "silver",
            Self::Gold => "gold",
        }
    }
}

impl Medals {
    /// The usual targets for a map on which a good run has this mark.
    pub fn from_good_run(measure: Measure, mark: f64) -> Self {
        let target = |factor: f64| {
            match measure {
                Measure::Time => (mark * factor / 100.0).ceil(),
                Measure::Distance => (mark / factor / 100.0).floor(),
                // Earnings vary far more than times do.
                Measure::Money => (mark / factor / factor / 1000.0).floor() * 10.0,
            }
        };
        let [gold, silver, bronze] =
            [1.06, 1.2, 1.5].map(|factor| (target(factor) / 10.0).clamp(0.1, 100_000.0));
        Self {
            gold,
            silver,
            bronze,
        }
    }

    /// Each medal and its mark, best first.
    pub fn targets(&self) -> [(Medal, u32); 3] {
        [
            (Medal::Gold, self.gold),
            (Medal::Silver, self.silver),
            (Medal::Bronze, self.bronze),
        ]
        .map(|(medal, target)| (medal, (target * 1000.0).round() as u32))
    }
}
