//! A road, written as in turtle graphics: each step starts where the last one ended.
//!
//! Lengths are in metres and angles in degrees.

use serde::{Deserialize, Serialize};

use super::block::{Facing, Material};
use crate::content::{Side, is_default, number::*, yes};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Road {
    /// The middle of its first edge. Whole numbers are the corners of cells. In cells.
    #[serde(deserialize_with = "within::<-256, 256, _, _>")]
    pub at: [f64; 3],
    /// The way that it sets off.
    #[serde(default, skip_serializing_if = "is_default")]
    pub facing: Facing,
    /// Its first width. In metres.
    #[serde(default = "usual_width", deserialize_with = "within::<4, 64, _, _>")]
    pub width: f64,
    /// Its first roll, clockwise; 180 hangs it upside down. In degrees.
    #[serde(
        default,
        skip_serializing_if = "is_default",
        deserialize_with = "within::<-180, 180, _, _>"
    )]
    pub roll: f64,
    /// Whether it is part of the map's route, which follows such roads in the order written.
    #[serde(default = "yes")]
    pub route: bool,
    /// Its pieces and changes, in order.
    pub steps: Vec<Step>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Step {
    /// A straight of this length, which keeps the road's pitch. In metres.
    Straight(#[serde(deserialize_with = "within::<1, 1000, _, _>")] f64),
    /// A turn to the left.
    Left(Turn),
    /// A turn to the right.
    Right(Turn),
    /// Climbs or falls smoothly, and ends at `pitch`.
    Slope(Stretch),
    /// Curves up ever more steeply, for a jump.
    Ramp {
        /// How long it is. In metres.
        #[serde(deserialize_with = "within::<2, 1000, _, _>")]
        length: f64,
        /// How far it climbs, or falls if negative. In metres.
        #[serde(deserialize_with = "within::<-100, 100, _, _>")]
        rise: f64,
    },
    /// No road. It starts again `length` on and `rise` higher, at `pitch`.
    Gap(Stretch),
    /// Moves over by `shift`, to the right if positive.
    Chicane {
        /// How long it is. In metres.
        #[serde(deserialize_with = "within::<4, 1000, _, _>")]
        length: f64,
        /// How far it moves over, to the right if positive. In metres.
        #[serde(deserialize_with = "within::<-200, 200, _, _>")]
        shift: f64,
    },
    /// A hill or a dip.
    Hump {
        /// How long it is. In metres.
        #[serde(deserialize_with = "within::<4, 1000, _, _>")]
        length: f64,
        /// How high its middle is; below 0 it is a dip. In metres.
        #[serde(deserialize_with = "within::<-100, 100, _, _>")]
        height: f64,
    },
    /// A turn that leans over until it is a wall.
    WallRide {
        /// The way that it turns.
        side: Side,
        /// How far it turns.
        #[serde(deserialize_with = "within::<45, 720, _, _>")]
        degrees: f64,
        /// The turn's radius. In metres.
        #[serde(deserialize_with = "within::<15, 500, _, _>")]
        radius: f64,
    },
    /// The edges curl up into walls. It bends by `turn`, to the right if positive.
    HalfPipe {
        /// How long it is. In metres.
        #[serde(deserialize_with = "within::<20, 1000, _, _>")]
        length: f64,
        /// How far it bends, to the right if positive. In degrees.
        #[serde(default, deserialize_with = "within::<-360, 360, _, _>")]
        turn: f64,
        /// How far it climbs, or falls if negative. In metres.
        #[serde(default, deserialize_with = "within::<-500, 500, _, _>")]
        rise: f64,
    },
    /// Comes out `radius` further on, and the road's width plus 4 m to this side.
    Loop {
        /// The side on which it comes out.
        side: Side,
        /// The loop's radius. In metres.
        #[serde(deserialize_with = "within::<8, 100, _, _>")]
        radius: f64,
    },
    /// One whole roll round a line `radius` above the road.
    Corkscrew {
        /// The way that it rolls.
        side: Side,
        /// How long it is. In metres.
        #[serde(deserialize_with = "within::<40, 1000, _, _>")]
        length: f64,
        /// From the road to the line that it rolls round. In metres.
        #[serde(deserialize_with = "within::<1, 40, _, _>")]
        radius: f64,
    },
    /// Twists clockwise about its middle, and stays so.
    Roll {
        /// How long it is. In metres.
        #[serde(deserialize_with = "within::<8, 1000, _, _>")]
        length: f64,
        /// How far it twists, clockwise.
        #[serde(deserialize_with = "within::<-360, 360, _, _>")]
        degrees: f64,
    },
    /// The width that the next piece eases to. In metres.
    Width(#[serde(deserialize_with = "within::<4, 64, _, _>")] f64),
    /// The material from here on. It begins as `Concrete`.
    Surface(Material),
    /// The rails from here on. They begin as `Both`.
    Rails(Rails),
    /// Whether pillars stand under the road from here on, as they do at first.
    Pillars(bool),
    /// The greatest speed at which computer drivers take the next piece. In km/h.
    Pace(#[serde(deserialize_with = "within::<10, 400, _, _>")] f64),
    /// Where the car starts, in place of the first road's beginning.
    Start,
    /// A checkpoint's arch across the road.
    Checkpoint,
    /// A finish's arch across the road.
    Finish,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Turn {
    /// How far it turns.
    #[serde(deserialize_with = "within::<1, 1080, _, _>")]
    pub degrees: f64,
    /// The turn's radius. In metres.
    #[serde(deserialize_with = "within::<4, 1000, _, _>")]
    pub radius: f64,
    /// How far it climbs, or falls if negative. In metres.
    #[serde(
        default,
        skip_serializing_if = "is_default",
        deserialize_with = "within::<-500, 500, _, _>"
    )]
    pub rise: f64,
    /// How far the road leans into the turn. In degrees.
    #[serde(
        default,
        skip_serializing_if = "is_default",
        deserialize_with = "within::<-90, 90, _, _>"
    )]
    pub bank: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stretch {
    /// How long it is. In metres.
    #[serde(deserialize_with = "within::<1, 1000, _, _>")]
    pub length: f64,
    /// How far it climbs, or falls if negative. In metres.
    #[serde(
        default,
        skip_serializing_if = "is_default",
        deserialize_with = "within::<-500, 500, _, _>"
    )]
    pub rise: f64,
    /// The road's slope at the end, upward if positive. In degrees.
    #[serde(
        default,
        skip_serializing_if = "is_default",
        deserialize_with = "within::<-60, 60, _, _>"
    )]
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
    /// Whether there is a rail on this side.
    pub fn on(self, side: Side) -> bool {
        match self {
            Self::Both => true,
            Self::Left => side == Side::Left,
            Self::Right => side == Side::Right,
            Self::Neither => false,
        }
    }
}

pub(super) fn usual_width() -> f64 {
    16.0
}
