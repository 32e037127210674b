//! What a kart circuit lays out by rule: rows beside the track, scattered scenery and moving hazards.

use serde::{Deserialize, Serialize};

use crate::content::{Name, Side, number::*, one};

/// Models beside the track. Each faces it as nearly as a point of the compass can.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TracksideRow {
    /// The model to place.
    pub model: Name,
    /// Where the row begins and ends, from the start. To pass the start, count on past 1. In laps.
    #[serde(default = "whole_lap", deserialize_with = "within::<0, 2, _, _>")]
    pub along: [f64; 2],
    /// The side of the track. Left out, it stands on both.
    #[serde(default)]
    pub side: Option<Side>,
    /// From the track's edge to the model's. In metres.
    #[serde(default = "one", deserialize_with = "within::<0, 100, _, _>")]
    pub gap: f64,
    /// The spacing. In metres.
    #[serde(deserialize_with = "within::<2, 1000, _, _>")]
    pub every: f64,
    /// Scales the model.
    #[serde(default = "one", deserialize_with = "positive::<8, _, _>")]
    pub scale: f32,
}

/// Models that are strewn over the ground that the track and the pieces leave free.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TracksideScatter {
    /// The model to strew.
    pub model: Name,
    /// How many stand in a square of 100 m, where they grow. In 1/hectare.
    #[serde(deserialize_with = "positive::<1000, _, _>")]
    pub density: f64,
    /// The share of the ground on which they grow, in clumps.
    #[serde(default = "one", deserialize_with = "positive::<1, _, _>")]
    pub cover: f64,
    /// The least and greatest distance from the track's edge. In metres.
    #[serde(deserialize_with = "within::<0, 3000, _, _>")]
    pub distance: [f64; 2],
    /// Scales the model.
    #[serde(default = "one", deserialize_with = "positive::<8, _, _>")]
    pub scale: f32,
}

/// A solid model that keeps to a timetable, and knocks karts aside.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MovingHazard {
    /// How it looks. It faces the way that it goes.
    pub model: Name,
    /// The way that it goes.
    pub path: HazardPath,
    /// How long it takes to get back to where it began.
    #[serde(deserialize_with = "within::<2, 600, _, _>")]
    pub seconds: f64,
    /// The share of that time that has gone when the race starts.
    #[serde(default, deserialize_with = "within::<0, 1, _, _>")]
    pub phase: f64,
    /// The radius that a kart hits, before scaling. In metres.
    #[serde(default = "one", deserialize_with = "positive::<4, _, _>")]
    pub solid: f64,
    /// Scales the model.
    #[serde(default = "one", deserialize_with = "positive::<4, _, _>")]
    pub scale: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum HazardPath {
    /// To and fro, slowing to turn at each end.
    Shuttle {
        /// Where it begins, as (east, south). In metres.
        #[serde(deserialize_with = "within::<0, 2048, _, _>")]
        from: [f64; 2],
        /// Where it turns back. In metres.
        #[serde(deserialize_with = "within::<0, 2048, _, _>")]
        to: [f64; 2],
    },
    /// Clockwise round a circle, from its north.
    Orbit {
        /// The circle's middle, as (east, south). In metres.
        #[serde(deserialize_with = "within::<0, 2048, _, _>")]
        centre: [f64; 2],
        /// The circle's radius. In metres.
        #[serde(deserialize_with = "positive::<200, _, _>")]
        radius: f64,
    },
}

fn whole_lap() -> [f64; 2] {
    [0.0, 1.0]
}
