//! A landscape: the light, the land and the planes above and below a rally track.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::map::Scatter;
use crate::content::{Colour, Name, library::Asset, number::*, one, planar::Ground};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Landscape {
    /// The sun's degrees clockwise from the north, which is up and to the right in the picture.
    #[serde(deserialize_with = "within::<-360, 360, _, _>")]
    pub bearing: f32,
    #[serde(deserialize_with = "within::<15, 90, _, _>")]
    pub elevation: f32,
    /// The light on what faces the sun, and on what does not.
    pub light: Colour,
    pub shade: Colour,
    /// The texture of the open land, which drives as `Grass`.
    pub ground: Name,
    /// Two colours that lie over it in broad blotches, as strongly as they are opaque.
    pub blotches: [Colour; 2],
    /// What wheels throw up from it, and sound like on it.
    pub ground_like: Ground,
    /// The land's rim, and then the layers of the cliff under it.
    #[serde(deserialize_with = "counted::<2, 7, _, _>")]
    pub cliff: Vec<Colour>,
    /// How each surface looks, where that is not the textures `rally_NAME` and `rally_NAME_road`.
    #[serde(default)]
    pub surfaces: BTreeMap<Ground, Coat>,
    /// The texture of a viaduct's walls, and the two colours of its parapet.
    pub viaduct: Name,
    pub parapet: [Colour; 2],
    pub below: Below,
    #[serde(default, deserialize_with = "counted::<0, 8, _, _>")]
    pub above: Vec<Above>,
    #[serde(default, deserialize_with = "counted::<0, 32, _, _>")]
    pub scenery: Vec<Scatter>,
    /// The colours of the 16-colour mode.
    #[serde(deserialize_with = "counted::<16, 16, _, _>")]
    pub palette: Vec<Colour>,
}

impl Asset for Landscape {
    const FOLDER: &'static str = "assets/landscapes";
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Coat {
    /// The texture of a road, which is stretched from edge to edge, and of a patch.
    pub road: Option<Name>,
    pub patch: Option<Name>,
    /// A band a metre wide round it, as strong as it is opaque.
    pub rim: Colour,
    /// How many metres its edge wanders.
    #[serde(deserialize_with = "within::<0, 2, _, _>")]
    pub ragged: f32,
}

/// The sea or the valley that shows past the land's edge.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Below {
    pub texture: Name,
    /// How fast it passes, where the ground is 1.
    #[serde(deserialize_with = "within::<0, 1, _, _>")]
    pub speed: f32,
    /// In metres a second, to the right.
    #[serde(default, deserialize_with = "within::<-20, 20, _, _>")]
    pub drift: f32,
}

/// Clouds or treetops.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Above {
    pub model: Name,
    /// How fast they pass, where the ground is 1.
    #[serde(deserialize_with = "within::<1, 3, _, _>")]
    pub speed: f32,
    /// How many are over a square of 100 m.
    #[serde(deserialize_with = "positive::<20, _, _>")]
    pub density: f64,
    /// The least and greatest distance from the road's edge.
    #[serde(deserialize_with = "within::<0, 6000, _, _>")]
    pub distance: [f64; 2],
    #[serde(deserialize_with = "positive::<8, _, _>")]
    pub scale: [f32; 2],
    #[serde(default = "one", deserialize_with = "positive::<1, _, _>")]
    pub opacity: f32,
}
