//! What a map's runs are judged by, and its medals.
//!
//! A run's *score* is a whole number of thousandths: of a second, a kilometre or a dollar.

use std::{cmp::Ordering, fmt};

use serde::{Deserialize, Serialize};

use super::number::*;

/// How many times worse than a good run the usual gold, silver and bronze are.
const MEDAL_MARGINS: [f64; 3] = [1.06, 1.2, 1.5];
/// The range of a suggested target, in seconds, kilometres or dollars.
const MIN_TARGET: f64 = 0.1;
const MAX_TARGET: f64 = 100_000.0;

/// What a score counts. A lower time is better, and so is a higher distance or sum.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Measure {
    #[default]
    Time,
    Distance,
    Money,
}

impl Measure {
    /// How much worse one score is than another; negative if it is better.
    pub fn shortfall(self, score: u32, other: u32) -> i64 {
        let excess = i64::from(score) - i64::from(other);
        match self {
            Self::Time => excess,
            Self::Distance | Self::Money => -excess,
        }
    }

    /// Formats a score, such as `1:02.345` or `12.34 km`.
    pub fn show(self, score: u32) -> impl fmt::Display {
        let units = score / 1000;
        let thousandths = score % 1000;
        fmt::from_fn(move |f| match self {
            Self::Time => write!(f, "{}:{:02}.{thousandths:03}", units / 60, units % 60),
            Self::Distance => write!(f, "{units}.{:02} km", thousandths / 10),
            Self::Money => write!(f, "${units}"),
        })
    }

    /// The nearest result that beats this one, and is shown as another.
    pub fn just_better_than(self, score: u32) -> u32 {
        match self {
            Self::Time => score.saturating_sub(1),
            Self::Distance => score.saturating_add(10),
            Self::Money => score.saturating_add(1000),
        }
    }

    /// Formats one score less another, such as `-0.125` or `+$12`. No difference has no sign.
    pub fn show_difference(self, score: u32, other: u32) -> impl fmt::Display {
        let sign = match score.cmp(&other) {
            Ordering::Less => "-",
            Ordering::Equal => "",
            Ordering::Greater => "+",
        };
        let units = score.abs_diff(other) / 1000;
        let thousandths = score.abs_diff(other) % 1000;
        fmt::from_fn(move |f| match self {
            Self::Time => write!(f, "{sign}{units}.{thousandths:03}"),
            Self::Distance => write!(f, "{sign}{units}.{thousandths:03} km"),
            Self::Money => write!(f, "{sign}${units}"),
        })
    }
}

/// The targets to beat, in seconds, kilometres or dollars.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Medals {
    /// The hardest target.
    #[serde(deserialize_with = "positive::<100000, _, _>")]
    pub gold: f64,
    /// The target between the other two.
    #[serde(deserialize_with = "positive::<100000, _, _>")]
    pub silver: f64,
    /// The easiest target.
    #[serde(deserialize_with = "positive::<100000, _, _>")]
    pub bronze: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Medal {
    Bronze,
    Silver,
    Gold,
    /// For beating the author's run.
    Author,
}

impl Medal {
    pub fn name(self) -> &'static str {
        match self {
            Self::Bronze => "bronze",
            Self::Silver => "silver",
            Self::Gold => "gold",
            Self::Author => "author",
        }
    }

    /// What it is worth in the campaign.
    pub fn points(self) -> u32 {
        match self {
            Self::Bronze => 1,
            Self::Silver => 2,
            Self::Gold => 3,
            Self::Author => 4,
        }
    }
}

impl Medals {
    /// The usual targets for a map on which a good run has this score.
    pub fn from_good_run(measure: Measure, score: f64) -> Self {
        let [gold, silver, bronze] = MEDAL_MARGINS.map(|margin| {
            // Each is rounded in the player's favour, to a tenth of a unit or to a whole dollar.
            let tenths = match measure {
                Measure::Time => (score * margin / 100.0).ceil(),
                Measure::Distance => (score / margin / 100.0).floor(),
                // Earnings vary far more than times do, so the margin is squared.
                Measure::Money => (score / margin / margin / 1000.0).floor() * 10.0,
            };
            (tenths / 10.0).clamp(MIN_TARGET, MAX_TARGET)
        });
        Self {
            gold,
            silver,
            bronze,
        }
    }

    /// Each medal and the score that wins it, best first.
    pub fn targets(&self) -> [(Medal, u32); 3] {
        [
            (Medal::Gold, self.gold),
            (Medal::Silver, self.silver),
            (Medal::Bronze, self.bronze),
        ]
        .map(|(medal, target)| (medal, (target * 1000.0).round() as u32))
    }
}
