//! A road, written as the steps of a turtle. Lengths are in metres and angles in degrees.

use serde::{Deserialize, Serialize};

use super::block::{Facing, Material};
use crate::content::{Side, is_default, number::*, yes};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Road {
    /// The middle of its first edge, in cells. Whole numbers are the corners of cells.
    #[serde(deserialize_with = "within::<-256, 256, _, _>")]
    pub at: [f64; 3],
    #[serde(default, skip_serializing_if = "is_default")]
    pub facing: Facing,
    #[serde(default = "usual_width", deserialize_with = "within::<4, 64, _, _>")]
    pub width: f64,
    /// Its first roll, clockwise; 180 hangs it upside down.
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "within::<-180, 180, _, _>")]
    pub roll: f64,
    /// Whether it is part of the map's route, which follows such roads in the order written.
    #[serde(default = "yes")]
    pub route: bool,
    pub steps: Vec<Step>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Step {
    /// Keeps the road's pitch.
    Straight(#[serde(deserialize_with = "within::<1, 1000, _, _>")] f64),
    Left(Turn),
    Right(Turn),
    /// Climbs or falls smoothly, and ends at `pitch`.
    Slope(Stretch),
    /// Curves up ever more steeply, for a jump.
    Ramp {
        #[serde(deserialize_with = "within::<2, 1000, _, _>")]
        length: f64,
        #[serde(deserialize_with = "within::<-100, 100, _, _>")]
        rise: f64,
    },
    /// No road. It starts again `length` on and `rise` higher, at `pitch`.
    Gap(Stretch),
    /// Moves over by `shift`, to the right if positive.
    Chicane {
        #[serde(deserialize_with = "within::<4, 1000, _, _>")]
        length: f64,
        #[serde(deserialize_with = "within::<-200, 200, _, _>")]
        shift: f64,
    },
    Hump {
        #[serde(deserialize_with = "within::<4, 1000, _, _>")]
        length: f64,
        #[serde(deserialize_with = "within::<-100, 100, _, _>")]
        height: f64,
    },
    /// A turn that leans over until it is a wall.
    WallRide {
        side: Side,
        #[serde(deserialize_with = "within::<45, 720, _, _>")]
        degrees: f64,
        #[serde(deserialize_with = "within::<15, 500, _, _>")]
        radius: f64,
    },
    /// The edges curl up into walls. It bends by `turn`, to the right if positive.
    HalfPipe {
        #[serde(deserialize_with = "within::<20, 1000, _, _>")]
        length: f64,
        #[serde(default, deserialize_with = "within::<-360, 360, _, _>")]
        turn: f64,
        #[serde(default, deserialize_with = "within::<-500, 500, _, _>")]
        rise: f64,
    },
    /// Comes out `radius` further on, and the road's width plus 4 m to this side.
    Loop {
        side: Side,
        #[serde(deserialize_with = "within::<8, 100, _, _>")]
        radius: f64,
    },
    /// One whole roll round a line `radius` above the road.
    Corkscrew {
        side: Side,
        #[serde(deserialize_with = "within::<40, 1000, _, _>")]
        length: f64,
        #[serde(deserialize_with = "within::<1, 40, _, _>")]
        radius: f64,
    },
    /// Twists clockwise about its middle, and stays so.
    Roll {
        #[serde(deserialize_with = "within::<8, 1000, _, _>")]
        length: f64,
        #[serde(deserialize_with = "within::<-360, 360, _, _>")]
        degrees: f64,
    },
    /// The width that the next piece eases to.
    Width(#[serde(deserialize_with = "within::<4, 64, _, _>")] f64),
    Surface(Material),
    Rails(Rails),
    Pillars(bool),
    /// The most km/h at which computer drivers take the next piece.
    Pace(#[serde(deserialize_with = "within::<10, 400, _, _>")] f64),
    /// Where the car starts, in place of the first road's beginning.
    Start,
    Checkpoint,
    Finish,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Turn {
    #[serde(deserialize_with = "within::<1, 1080, _, _>")]
    pub degrees: f64,
    #[serde(deserialize_with = "within::<4, 1000, _, _>")]
    pub radius: f64,
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "within::<-500, 500, _, _>")]
    pub rise: f64,
    /// How far the road leans into the turn.
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "within::<-90, 90, _, _>")]
    pub bank: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stretch {
    #[serde(deserialize_with = "within::<1, 1000, _, _>")]
    pub length: f64,
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "within::<-500, 500, _, _>")]
    pub rise: f64,
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "within::<-60, 60, _, _>")]
    pub pitch: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Rails {
    Both,
    Left,
    Right,
    Neither,
}

impl Rails {
    pub fn on(self, side: Side) -> bool {
        matches!((self, side), (Self::Both, _) | (Self::Left, Side::Left) | (Self::Right, Side::Right))
    }
}

pub(super) fn usual_width() -> f64 {
    16.0
}
