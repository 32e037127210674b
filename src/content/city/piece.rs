//! What can be placed by hand in a city or a circuit. Places are (east, south), in metres.

use serde::{Deserialize, Serialize};

use crate::content::{Colour, Name, number::*, one, planar::Ground, stunt::block::Facing};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Piece {
    /// A stretch of floor with its own look and feel.
    Floor {
        /// Where it lies.
        area: Area,
        /// How it looks.
        texture: Name,
        /// How it drives.
        #[serde(default)]
        ground: Ground,
    },
    /// A PNG laid on the floor from its north-west corner. Where it is transparent, the floor stays.
    Picture {
        /// A PNG in `assets/textures`.
        name: Name,
        /// Its north-west corner, as (east, south). In metres.
        #[serde(deserialize_with = "within::<0, 2048, _, _>")]
        at: [f32; 2],
        /// The width of floor that one pixel covers. In metres.
        #[serde(deserialize_with = "positive::<16, _, _>")]
        metres_a_pixel: f32,
        /// Each pixel drives as the nearest of these colours does.
        #[serde(default, deserialize_with = "counted::<0, 32, _, _>")]
        legend: Vec<(Colour, Ground)>,
    },
    /// A solid, which replaces whatever stood there.
    Wall {
        /// Where it stands.
        area: Area,
        /// Its storeys, from the bottom up.
        #[serde(deserialize_with = "counted::<1, 16, _, _>")]
        storeys: Vec<Storey>,
        /// The height of its underside. Above 0, it is a roof that can be driven under. In metres.
        #[serde(default, deserialize_with = "within::<0, 200, _, _>")]
        from: f32,
        /// The colour of its top and its underside.
        #[serde(default = "Colour::white")]
        cap: Colour,
        /// Whether what stands above it and below it stays, as for a parapet on a deck.
        #[serde(default)]
        stacked: bool,
    },
    /// A level surface above the floor, which cars can drive on. It clears 3.5 m of headroom over itself.
    Deck {
        /// Where it lies.
        area: Area,
        /// The height of its top. In metres.
        #[serde(deserialize_with = "positive::<200, _, _>")]
        height: f32,
        /// The height of its underside. What is lower stays. In metres.
        #[serde(default, deserialize_with = "within::<0, 200, _, _>")]
        underside: f32,
        /// The texture of its top.
        #[serde(default = "deck_texture")]
        texture: Name,
        /// The texture of its sides.
        #[serde(default = "deck_sides")]
        sides: Name,
        /// How it drives.
        #[serde(default)]
        ground: Ground,
    },
    /// A deck that slopes, by up to 1 in 3. It must run straight or at 45 degrees.
    Ramp {
        /// The middle of one end, as (east, south). In metres.
        #[serde(deserialize_with = "within::<0, 2048, _, _>")]
        from: [f32; 2],
        /// The middle of the other end. In metres.
        #[serde(deserialize_with = "within::<0, 2048, _, _>")]
        to: [f32; 2],
        /// From side to side. In metres.
        #[serde(deserialize_with = "within::<1, 200, _, _>")]
        width: f32,
        /// The height of its top at `from` and at `to`. In metres.
        #[serde(deserialize_with = "within::<0, 200, _, _>")]
        heights: [f32; 2],
        /// The height of its underside, which is level. What is lower stays. In metres.
        #[serde(default, deserialize_with = "within::<0, 200, _, _>")]
        underside: f32,
        /// The texture of its top. It is stretched across the ramp, and points towards `to`.
        #[serde(default = "ramp_texture")]
        texture: Name,
        /// The texture of its sides.
        #[serde(default = "deck_sides")]
        sides: Name,
        /// How it drives.
        #[serde(default)]
        ground: Ground,
    },
    /// Removes walls and props.
    Clear {
        /// What is cleared.
        area: Area,
    },
    /// A model. It is solid, unless the map lists it as `loose`.
    Prop {
        /// The model to place.
        model: Name,
        /// Where it stands, as (east, south). In metres.
        #[serde(deserialize_with = "within::<0, 2048, _, _>")]
        at: [f32; 2],
        /// The way that it faces.
        #[serde(default)]
        facing: Facing,
        /// Scales the model.
        #[serde(default = "one", deserialize_with = "positive::<8, _, _>")]
        scale: f32,
    },
    /// A straight row of props, evenly spaced.
    Props {
        /// The model to place.
        model: Name,
        /// Where the first stands, as (east, south). In metres.
        #[serde(deserialize_with = "within::<0, 2048, _, _>")]
        from: [f32; 2],
        /// Where the last stands. In metres.
        #[serde(deserialize_with = "within::<0, 2048, _, _>")]
        to: [f32; 2],
        /// How many there are.
        #[serde(deserialize_with = "within::<2, 200, _, _>")]
        count: u32,
        /// The way that each faces.
        #[serde(default)]
        facing: Facing,
    },
    /// A pool of light on the floor.
    Lamp {
        /// Its middle, as (east, south). In metres.
        #[serde(deserialize_with = "within::<0, 2048, _, _>")]
        at: [f32; 2],
        /// How far the light reaches. In metres.
        #[serde(deserialize_with = "positive::<40, _, _>")]
        radius: f32,
        /// The colour of the light.
        colour: Colour,
    },
}

fn deck_texture() -> Name {
    Name::like("city_concrete")
}

fn ramp_texture() -> Name {
    Name::like("city_ramp")
}

fn deck_sides() -> Name {
    Name::like("city_ramp_side")
}

/// A shape whose sides all run straight or at 45 degrees.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Area {
    /// A rectangle.
    Rect {
        /// Its north-west corner, as (east, south). In metres.
        #[serde(deserialize_with = "within::<0, 2048, _, _>")]
        at: [f32; 2],
        /// Its extent, east and south. In metres.
        #[serde(deserialize_with = "positive::<2048, _, _>")]
        size: [f32; 2],
        /// How much is cut off each corner. In metres.
        #[serde(default, deserialize_with = "within::<0, 1024, _, _>")]
        chamfer: f32,
    },
    /// A strip between two places.
    Line {
        /// One end, as (east, south). In metres.
        #[serde(deserialize_with = "within::<0, 2048, _, _>")]
        from: [f32; 2],
        /// The other end. In metres.
        #[serde(deserialize_with = "within::<0, 2048, _, _>")]
        to: [f32; 2],
        /// The strip's width. In metres.
        #[serde(deserialize_with = "positive::<200, _, _>")]
        width: f32,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Storey {
    /// The texture of its sides.
    pub texture: Name,
    /// How tall it is. In metres.
    #[serde(deserialize_with = "positive::<200, _, _>")]
    pub height: f32,
}
