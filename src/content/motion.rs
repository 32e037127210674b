//! How a part of a model moves. A motion follows the race's clock or a car's driving, and changes only the picture.

use serde::Deserialize;

use super::number::*;

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Motion {
    /// Goes round and round, as sails and wheels do.
    Turn {
        /// The direction of its axle. It turns anticlockwise as seen from that side.
        #[serde(deserialize_with = "within::<-1, 1, _, _>")]
        axis: [f32; 3],
        /// A point on its axle. In metres.
        #[serde(default, deserialize_with = "within::<-1000, 1000, _, _>")]
        about: [f32; 3],
        /// How long one turn takes. In seconds.
        #[serde(deserialize_with = "positive::<600, _, _>")]
        seconds: f32,
    },
    /// Rocks to and fro, as a pendulum, a wing or a leg does.
    Swing {
        /// The direction of its hinge.
        #[serde(deserialize_with = "within::<-1, 1, _, _>")]
        axis: [f32; 3],
        /// A point on its hinge. In metres.
        #[serde(default, deserialize_with = "within::<-1000, 1000, _, _>")]
        about: [f32; 3],
        /// How far it goes each way. In degrees.
        #[serde(deserialize_with = "within::<-180, 180, _, _>")]
        degrees: f32,
        /// How long it takes to go there and back. In seconds.
        #[serde(deserialize_with = "positive::<600, _, _>")]
        seconds: f32,
    },
    /// Slides to and fro, as a buoy does.
    Bob {
        /// How far it goes each way. In metres.
        #[serde(deserialize_with = "within::<-100, 100, _, _>")]
        by: [f32; 3],
        /// How long it takes to go there and back. In seconds.
        #[serde(deserialize_with = "positive::<600, _, _>")]
        seconds: f32,
    },
    /// A wave runs from a fixed edge to a free one, as along a flag.
    Flap {
        /// A point on the fixed edge. In metres.
        #[serde(default, deserialize_with = "within::<-1000, 1000, _, _>")]
        from: [f32; 3],
        /// From the fixed edge to the free one. In metres.
        #[serde(deserialize_with = "within::<-1000, 1000, _, _>")]
        along: [f32; 3],
        /// How far the free edge goes each way. In metres.
        #[serde(deserialize_with = "within::<-100, 100, _, _>")]
        by: [f32; 3],
        /// How long one wave takes. In seconds.
        #[serde(deserialize_with = "positive::<600, _, _>")]
        seconds: f32,
    },
    /// A wheel of a city's vehicle, which rolls as that moves. One that is ahead of the middle also steers.
    Wheel {
        /// Its middle, whose height is its radius. In metres.
        #[serde(deserialize_with = "within::<-1000, 1000, _, _>")]
        hub: [f32; 3],
    },
    /// Turns to the side that a city's vehicle steers to, as its driver's head does.
    Glance {
        /// A point on its upright axle. In metres.
        #[serde(deserialize_with = "within::<-1000, 1000, _, _>")]
        about: [f32; 3],
        /// How far it turns at full lock. In degrees.
        #[serde(deserialize_with = "within::<-180, 180, _, _>")]
        degrees: f32,
    },
}

impl Motion {
    /// How long it takes to come back to where it began, if it follows the clock.
    pub fn seconds(self) -> Option<f32> {
        match self {
            Self::Turn { seconds, .. }
            | Self::Swing { seconds, .. }
            | Self::Bob { seconds, .. }
            | Self::Flap { seconds, .. } => Some(seconds),
            Self::Wheel { .. } | Self::Glance { .. } => None,
        }
    }
}
