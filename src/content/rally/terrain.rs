//! The shape of a rally's land. Places are (east, south), in metres.

use serde::{Deserialize, Serialize};

use crate::content::{Name, number::*};

/// The highest that the land can be, in metres above its edge.
pub const MAX_ELEVATION: f64 = 200.0;

/// The land follows the road's `elevation`. The picture, the bumps and the strokes are then added, in that order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct RallyTerrain {
    /// A height map, stretched over the map's `size` with the north at its top.
    pub picture: Option<HeightPicture>,
    /// The height of the hummocks that roughen the open land. In metres.
    #[serde(deserialize_with = "within::<0, 10, _, _>")]
    pub bumps: f64,
    /// Hills, valleys and level ground.
    #[serde(deserialize_with = "counted::<0, 1024, _, _>")]
    pub strokes: Vec<Landform>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HeightPicture {
    /// A PNG file in `assets/textures`. Only its red is read.
    pub name: Name,
    /// How much white adds. Black adds nothing. In metres.
    #[serde(deserialize_with = "positive::<200, _, _>")]
    pub height: f64,
}

/// A band of land that is raised, lowered or levelled. One point makes a disc.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Landform {
    /// A round hill, or a ridge.
    Hill {
        /// The band's middle line, as places of (east, south). In metres.
        #[serde(deserialize_with = "within::<0, 4096, _, _>")]
        points: Vec<[f64; 2]>,
        /// From foot to foot. In metres.
        #[serde(deserialize_with = "within::<4, 1000, _, _>")]
        width: f64,
        /// How much its middle rises. In metres.
        #[serde(deserialize_with = "positive::<200, _, _>")]
        height: f64,
    },
    /// A hollow, or a valley. It sinks no lower than 0.
    Valley {
        /// The band's middle line, as places of (east, south). In metres.
        #[serde(deserialize_with = "within::<0, 4096, _, _>")]
        points: Vec<[f64; 2]>,
        /// From rim to rim. In metres.
        #[serde(deserialize_with = "within::<4, 1000, _, _>")]
        width: f64,
        /// How much its middle sinks. In metres.
        #[serde(deserialize_with = "positive::<200, _, _>")]
        depth: f64,
    },
    /// Level ground for a lake, a village or a terrace, with a slope 10 m wide round it.
    Flat {
        /// The band's middle line, as places of (east, south). In metres.
        #[serde(deserialize_with = "within::<0, 4096, _, _>")]
        points: Vec<[f64; 2]>,
        /// The width of the level part. In metres.
        #[serde(deserialize_with = "within::<4, 1000, _, _>")]
        width: f64,
        /// Its height above the land's edge. In metres.
        #[serde(deserialize_with = "within::<0, 200, _, _>")]
        elevation: f64,
    },
}
