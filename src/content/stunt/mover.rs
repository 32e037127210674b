//! A solid piece that repeats one movement for ever: a sweeper, a hammer, a lift or a bridge.

use serde::{Deserialize, Serialize};

use super::{
    block::{Facing, Material},
    road::usual_width,
};
use crate::content::{Name, Side, is_default, number::*};

pub const MAX_MOVERS: usize = 256;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mover {
    /// What it is, and how it moves.
    pub kind: Machine,
    /// A sweeper's hub, a hammer's pivot, the middle of a lift's deck, or of a bridge's hinge. In cells.
    #[serde(deserialize_with = "within::<-256, 256, _, _>")]
    pub at: [f64; 3],
    /// The way that the road runs there.
    #[serde(default, skip_serializing_if = "is_default")]
    pub facing: Facing,
    /// How long one whole cycle takes. In seconds.
    #[serde(deserialize_with = "within::<1, 60, _, _>")]
    pub seconds: f64,
    /// The share of a cycle that it has done when the race starts.
    #[serde(
        default,
        skip_serializing_if = "is_default",
        deserialize_with = "within::<0, 1, _, _>"
    )]
    pub phase: f64,
    /// How it drives, and how a deck looks.
    #[serde(default, skip_serializing_if = "is_default")]
    pub material: Material,
    /// The texture of its arms, head or sides, in place of `mover_body`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub texture: Option<Name>,
    /// A model that moves with it, with its origin at `at`. The car passes through it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub model: Option<Name>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Machine {
    /// Arms that turn round a hub, once in a cycle. The first starts pointing ahead, or up.
    Sweeper(Sweeper),
    /// A head on a shaft, which swings across the road. It starts at the bottom, going right.
    Hammer(Hammer),
    /// A box with a deck on top, which slides away and comes back.
    Lift(Lift),
    /// A deck that reaches ahead from a hinge, and opens and shuts.
    Bridge(Bridge),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sweeper {
    /// From the hub to the tip of an arm. In metres.
    #[serde(deserialize_with = "within::<4, 100, _, _>")]
    pub radius: f64,
    /// How many arms there are.
    #[serde(default = "usual_arms", deserialize_with = "within::<1, 4, _, _>")]
    pub arms: u32,
    /// An arm's width, and its thickness along the axle. In metres.
    #[serde(default = "usual_arm", deserialize_with = "within::<1, 32, _, _>")]
    pub arm: [f64; 2],
    /// The way that it turns. `Right` is clockwise, from above or to a car that comes up to it.
    #[serde(default = "clockwise")]
    pub turn: Side,
    /// Stands it up across the road, like the sails of a windmill.
    #[serde(default, skip_serializing_if = "is_default")]
    pub upright: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hammer {
    /// From the pivot to the middle of the head. In metres.
    #[serde(deserialize_with = "within::<4, 100, _, _>")]
    pub length: f64,
    /// How far it swings to each side. In degrees.
    #[serde(default = "usual_degrees", deserialize_with = "within::<1, 170, _, _>")]
    pub degrees: f64,
    /// The head's size across the road, upwards and along the road. In metres.
    #[serde(default = "usual_head", deserialize_with = "within::<1, 32, _, _>")]
    pub head: [f64; 3],
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lift {
    /// Its size across the road, downwards from the deck and along the road. In metres.
    #[serde(deserialize_with = "within::<1, 200, _, _>")]
    pub size: [f64; 3],
    /// How far it goes to the right, upwards and ahead. In metres.
    #[serde(deserialize_with = "within::<-200, 200, _, _>")]
    pub by: [f64; 3],
    /// How long it rests at home, as a cycle begins, and at the far end. In seconds.
    #[serde(
        default,
        skip_serializing_if = "is_default",
        deserialize_with = "within::<0, 60, _, _>"
    )]
    pub rests: [f64; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bridge {
    /// From the hinge to the tip. In metres.
    #[serde(deserialize_with = "within::<4, 100, _, _>")]
    pub length: f64,
    /// Between its girders. In metres.
    #[serde(default = "usual_width", deserialize_with = "within::<4, 64, _, _>")]
    pub width: f64,
    /// How far its tip rises, or drops if negative. In degrees.
    #[serde(
        default = "usual_degrees",
        deserialize_with = "within::<-90, 90, _, _>"
    )]
    pub degrees: f64,
    /// How long it stays shut, as a cycle begins, and how long open. In seconds.
    #[serde(
        default,
        skip_serializing_if = "is_default",
        deserialize_with = "within::<0, 60, _, _>"
    )]
    pub rests: [f64; 2],
}

fn usual_arms() -> u32 {
    2
}

fn usual_arm() -> [f64; 2] {
    [2.0, 2.0]
}

fn clockwise() -> Side {
    Side::Right
}

fn usual_degrees() -> f64 {
    50.0
}

fn usual_head() -> [f64; 3] {
    [7.0, 4.0, 4.0]
}
