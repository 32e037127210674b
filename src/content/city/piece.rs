//! What can be placed by hand in a city or a circuit. Places are (east, south), in metres.

use serde::{Deserialize, Serialize};

use crate::content::{Colour, Name, number::*, one, planar::Ground, stunt::block::Facing};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Piece {
    Floor {
        area: Area,
        texture: Name,
        #[serde(default)]
        ground: Ground,
    },
    /// A PNG laid on the floor from its north-west corner. Where it is transparent, the floor stays.
    Picture {
        name: Name,
        #[serde(deserialize_with = "within::<0, 2048, _, _>")]
        at: [f32; 2],
        #[serde(deserialize_with = "positive::<16, _, _>")]
        metres_a_pixel: f32,
        /// Each pixel drives as the nearest of these colours does.
        #[serde(default, deserialize_with = "counted::<0, 32, _, _>")]
        legend: Vec<(Colour, Ground)>,
    },
    /// It replaces whatever stood there.
    Wall {
        area: Area,
        #[serde(deserialize_with = "counted::<1, 16, _, _>")]
        storeys: Vec<Storey>,
        /// Above 0, it is a roof that can be driven under.
        #[serde(default, deserialize_with = "within::<0, 200, _, _>")]
        from: f32,
        /// The colour of its top and its underside.
        #[serde(default = "Colour::white")]
        cap: Colour,
    },
    Clear {
        area: Area,
    },
    Prop {
        model: Name,
        #[serde(deserialize_with = "within::<0, 2048, _, _>")]
        at: [f32; 2],
        #[serde(default)]
        facing: Facing,
        #[serde(default = "one", deserialize_with = "positive::<8, _, _>")]
        scale: f32,
    },
    /// A pool of light on the floor.
    Lamp {
        #[serde(deserialize_with = "within::<0, 2048, _, _>")]
        at: [f32; 2],
        #[serde(deserialize_with = "positive::<40, _, _>")]
        radius: f32,
        colour: Colour,
    },
}

/// A shape whose sides all run straight or at 45 degrees.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Area {
    Rect {
        #[serde(deserialize_with = "within::<0, 2048, _, _>")]
        at: [f32; 2],
        #[serde(deserialize_with = "positive::<2048, _, _>")]
        size: [f32; 2],
        /// How much is cut off each corner.
        #[serde(default, deserialize_with = "within::<0, 1024, _, _>")]
        chamfer: f32,
    },
    Line {
        #[serde(deserialize_with = "within::<0, 2048, _, _>")]
        from: [f32; 2],
        #[serde(deserialize_with = "within::<0, 2048, _, _>")]
        to: [f32; 2],
        #[serde(deserialize_with = "positive::<200, _, _>")]
        width: f32,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Storey {
    pub texture: Name,
    #[serde(deserialize_with = "positive::<200, _, _>")]
    pub height: f32,
}
