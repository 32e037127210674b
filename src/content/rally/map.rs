//! A rally track: a curve through control points, and what stands round it. Places are (east, south), in metres.

use serde::{Deserialize, Serialize};

use super::{mosaic::Mosaic, terrain::RallyTerrain};
use crate::content::{
    Name, Side, is_default, map::map_file, medals::Medals, number::*, one, planar::Ground,
};

/// The side of a tile.
pub const TILE_METRES: f64 = 4.0;
/// The most tiles along either side of a map.
pub const MAX_TILES: u32 = 1024;

map_file! {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(deny_unknown_fields, default)]
    pub struct Rally {
        /// The times to beat. In seconds.
        pub medals: Option<Medals>,
        /// Its light, land and scenery: a file in `assets/landscapes`.
        pub landscape: Name,
        /// How the car drives: a file in `assets/tuning`.
        pub tuning: Name,
        /// How the car looks: a file in `assets/models`. A map that names its own model or tuning is driven in that car alone.
        pub car: Name,
        /// How many laps a race has.
        #[serde(deserialize_with = "within::<1, 99, _, _>")]
        pub laps: u32,
        /// The road does not go back to its first point, and is driven once.
        #[serde(skip_serializing_if = "is_default")]
        pub point_to_point: bool,
        /// It rains, so the light is grey and tyres have less grip.
        #[serde(skip_serializing_if = "is_default")]
        pub rain: bool,
        /// It is dark but for headlights and lamps.
        #[serde(skip_serializing_if = "is_default")]
        pub night: bool,
        /// At night, each of these models lights the ground for 10 m round it, wherever it stands.
        #[serde(skip_serializing_if = "is_default", deserialize_with = "counted::<0, 32, _, _>")]
        pub lamps: Vec<Name>,
        /// The map's extent, east and south. A tile is 4 m wide. In tiles.
        #[serde(deserialize_with = "within::<1, 1024, _, _>")]
        pub size: [u32; 2],
        /// How many times as wide as high a tile looks.
        #[serde(deserialize_with = "within::<1, 8, _, _>")]
        pub ratio: f64,
        /// The land ends about this far from the road. Without it, the land fills `size`. In metres.
        #[serde(deserialize_with = "within::<4, 200, _, _>")]
        pub shore: Option<f64>,
        /// Varies the scenery.
        pub seed: u64,
        /// The road runs through these and back to the first, which is the start. With none, it is a free drive.
        #[serde(deserialize_with = "counted::<0, 1024, _, _>")]
        pub points: Vec<Point>,
        /// Where a free drive starts: east, south, and its heading clockwise from the north. In metres and degrees.
        #[serde(deserialize_with = "within::<-360, 4096, _, _>")]
        pub start: Option<[f64; 3]>,
        /// Hills and valleys. Without it, the land is flat.
        #[serde(skip_serializing_if = "is_default")]
        pub terrain: Option<RallyTerrain>,
        /// Scenery to use in place of the landscape's own.
        pub scenery: Option<Vec<Scatter>>,
        /// What lies on and round the road.
        #[serde(deserialize_with = "counted::<0, 65536, _, _>")]
        pub pieces: Vec<Piece>,
        /// Pictures laid tile by tile, in place of the land and the road. `import` writes it.
        pub mosaic: Option<Mosaic>,
    }
}

impl Default for Rally {
    fn default() -> Self {
        Self {
            title: String::new(),
            about: String::new(),
            order: None,
            medals: None,
            landscape: Name::like("forest"),
            tuning: Name::like("rally"),
            car: Name::like("rally_car"),
            laps: 3,
            point_to_point: false,
            rain: false,
            night: false,
            lamps: Vec::new(),
            size: [128; 2],
            ratio: 2.0,
            shore: None,
            seed: 0,
            points: Vec::new(),
            start: None,
            terrain: None,
            scenery: None,
            pieces: Vec::new(),
            mosaic: None,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Point {
    /// Where the road passes, as (east, south). In metres.
    #[serde(deserialize_with = "within::<0, 4096, _, _>")]
    pub at: [f64; 2],
    /// The road's width. Left out, it stays as it was. It begins as 12. In metres.
    #[serde(
        default,
        skip_serializing_if = "is_default",
        deserialize_with = "within::<6, 30, _, _>"
    )]
    pub width: Option<f64>,
    /// The road's surface from here on. It begins as `Gravel`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub surface: Option<Ground>,
    /// Above 0, the road is on a viaduct. It needs 4 m or more to cross another. In metres.
    #[serde(
        default,
        skip_serializing_if = "is_default",
        deserialize_with = "within::<0, 10, _, _>"
    )]
    pub height: f64,
    /// On `terrain`, the road's height above the land's edge. Left out, it climbs evenly between the points that give one. In metres.
    #[serde(
        default,
        skip_serializing_if = "is_default",
        deserialize_with = "within::<0, 200, _, _>"
    )]
    pub elevation: Option<f64>,
    /// On `terrain`, how far the road leans into its turn here. Below 0 it leans out. In degrees.
    #[serde(
        default,
        skip_serializing_if = "is_default",
        deserialize_with = "within::<-20, 20, _, _>"
    )]
    pub camber: f64,
}

/// A model strewn over the open land, wherever it hides no road.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scatter {
    /// The model to strew.
    pub model: Name,
    /// How many stand in a square of 100 m, where they grow. In 1/hectare.
    #[serde(deserialize_with = "positive::<1000, _, _>")]
    pub density: f64,
    /// The share of the land on which they grow, in clumps.
    #[serde(default = "one", deserialize_with = "positive::<1, _, _>")]
    pub cover: f64,
    /// The least and greatest distance from the road's edge. In metres.
    #[serde(deserialize_with = "within::<0, 6000, _, _>")]
    pub distance: [f64; 2],
    /// The smallest and largest scale.
    #[serde(default = "unscaled", deserialize_with = "positive::<8, _, _>")]
    pub scale: [f32; 2],
    /// What a car meets when it drives into it.
    #[serde(default)]
    pub body: Body,
}

/// What a car meets when it drives into something.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Body {
    #[default]
    Nothing,
    /// A post of this radius. In metres.
    Solid(#[serde(deserialize_with = "positive::<40, _, _>")] f64),
    /// It is knocked over.
    Loose,
    /// A wall joins each model of a `Row` to the next.
    Fence,
}

/// `along` counts control points from 0, so 2.5 is halfway from the third to the fourth.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Piece {
    /// Models beside the road. Each faces it, with its own x along it.
    Row {
        /// The model to place.
        model: Name,
        /// Where the row begins and ends. To pass the start, count on past the last point. In control points.
        #[serde(deserialize_with = "within::<0, 2048, _, _>")]
        along: [f64; 2],
        /// The side of the road. Left out, it stands on both.
        #[serde(default)]
        side: Option<Side>,
        /// From the road's edge; below 0 it is on the road. In metres.
        #[serde(default = "one", deserialize_with = "within::<-30, 100, _, _>")]
        gap: f64,
        /// The spacing. In metres.
        #[serde(deserialize_with = "within::<1, 1000, _, _>")]
        every: f64,
        /// Scales the model.
        #[serde(default = "one", deserialize_with = "positive::<8, _, _>")]
        scale: f32,
        /// What a car meets when it drives into it.
        #[serde(default)]
        body: Body,
    },
    /// A jump across the road, whose lip is at `along`.
    Ramp {
        /// Where its lip is. In control points.
        #[serde(deserialize_with = "within::<0, 1024, _, _>")]
        along: f64,
        /// How long it is. In metres.
        #[serde(deserialize_with = "within::<3, 30, _, _>")]
        length: f64,
        /// How high its lip is. In metres.
        #[serde(deserialize_with = "positive::<3, _, _>")]
        height: f64,
        /// On this half of the road alone.
        #[serde(default)]
        side: Option<Side>,
    },
    /// On `terrain`, a hump in the road, which a fast car flies off.
    Crest {
        /// Where its top is. In control points.
        #[serde(deserialize_with = "within::<0, 1024, _, _>")]
        along: f64,
        /// From foot to foot. In metres.
        #[serde(deserialize_with = "within::<16, 100, _, _>")]
        length: f64,
        /// How high it is. In metres.
        #[serde(deserialize_with = "positive::<4, _, _>")]
        height: f64,
    },
    /// A path that leaves the road and joins it again. Bold rivals take it if it suits their car.
    Shortcut {
        /// Where it leaves and joins. In control points.
        #[serde(deserialize_with = "within::<0, 1024, _, _>")]
        along: [f64; 2],
        /// The places that it passes between those, as (east, south). In metres.
        #[serde(default, deserialize_with = "within::<0, 4096, _, _>")]
        points: Vec<[f64; 2]>,
        /// Its width. In metres.
        #[serde(deserialize_with = "within::<4, 30, _, _>")]
        width: f64,
        /// What it is made of.
        surface: Ground,
    },
    /// A pond, a stream or a slick: a band of another surface, over the road too. One point makes a disc.
    Patch {
        /// What it is made of.
        surface: Ground,
        /// The band's middle line, as places of (east, south). In metres.
        #[serde(deserialize_with = "within::<0, 4096, _, _>")]
        points: Vec<[f64; 2]>,
        /// The band's width. In metres.
        #[serde(deserialize_with = "within::<1, 400, _, _>")]
        width: f64,
    },
    /// A band of another texture, under the road. No scenery grows on it.
    Field {
        /// How it looks.
        texture: Name,
        /// The band's middle line, as places of (east, south). In metres.
        #[serde(deserialize_with = "within::<0, 4096, _, _>")]
        points: Vec<[f64; 2]>,
        /// The band's width. In metres.
        #[serde(deserialize_with = "within::<1, 400, _, _>")]
        width: f64,
    },
    /// More land, beyond the `shore`.
    Land {
        /// The band's middle line, as places of (east, south). In metres.
        #[serde(deserialize_with = "within::<0, 4096, _, _>")]
        points: Vec<[f64; 2]>,
        /// The band's width. In metres.
        #[serde(deserialize_with = "within::<1, 400, _, _>")]
        width: f64,
    },
    /// A gap in the land, which cars fall into. The road crosses it on a causeway.
    Chasm {
        /// The band's middle line, as places of (east, south). In metres.
        #[serde(deserialize_with = "within::<0, 4096, _, _>")]
        points: Vec<[f64; 2]>,
        /// The band's width. In metres.
        #[serde(deserialize_with = "within::<1, 400, _, _>")]
        width: f64,
    },
    /// A surface on single tiles, counted east and south from 0.
    Tiles {
        /// What they are made of.
        surface: Ground,
        /// The north-west tile, as (east, south). In tiles.
        #[serde(deserialize_with = "within::<0, 1023, _, _>")]
        at: [u32; 2],
        /// The rectangle's extent, east and south. In tiles.
        #[serde(default = "one_tile", deserialize_with = "within::<1, 1024, _, _>")]
        size: [u32; 2],
    },
    /// One model.
    Prop {
        /// The model to place.
        model: Name,
        /// Where it stands, as (east, south). In metres.
        #[serde(deserialize_with = "within::<0, 4096, _, _>")]
        at: [f64; 2],
        /// Its heading, clockwise from the north. At 135 it faces the viewer. In degrees.
        #[serde(default, deserialize_with = "within::<-360, 360, _, _>")]
        facing: f64,
        /// Scales the model.
        #[serde(default = "one", deserialize_with = "positive::<8, _, _>")]
        scale: f32,
        /// What a car meets when it drives into it.
        #[serde(default)]
        body: Body,
    },
    /// One of the mosaic's stamps, counted from 1, standing upright.
    Stamp {
        /// Its number in the mosaic's `stamps`, from 1.
        stamp: u16,
        /// Where it stands, as (east, south). In metres.
        #[serde(deserialize_with = "within::<0, 4096, _, _>")]
        at: [f64; 2],
        /// What a car meets when it drives into it.
        #[serde(default, skip_serializing_if = "is_default")]
        body: Body,
    },
    /// A wall that is not drawn, for what a model or a picture already shows. In metres.
    Wall(#[serde(deserialize_with = "within::<0, 4096, _, _>")] Vec<[f64; 2]>),
    /// A checkpoint between two places. With none, the game sets its own.
    Gate {
        /// One end, as (east, south). In metres.
        #[serde(deserialize_with = "within::<0, 4096, _, _>")]
        from: [f64; 2],
        /// The other end. In metres.
        #[serde(deserialize_with = "within::<0, 4096, _, _>")]
        to: [f64; 2],
    },
}

fn unscaled() -> [f32; 2] {
    [1.0; 2]
}

fn one_tile() -> [u32; 2] {
    [1; 2]
}
