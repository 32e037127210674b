//! A landscape: the light, the land and the planes above and below a rally track.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::map::Scatter;
use crate::content::{Colour, Name, library::Asset, number::*, one, planar::Ground};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Landscape {
    /// The sun's direction, clockwise from the north, which is up and to the right in the picture. In degrees.
    #[serde(deserialize_with = "within::<-360, 360, _, _>")]
    pub bearing: f32,
    /// The sun's height above the horizon. In degrees.
    #[serde(deserialize_with = "within::<15, 90, _, _>")]
    pub elevation: f32,
    /// The light on what faces the sun.
    pub light: Colour,
    /// The light on what faces away from the sun.
    pub shade: Colour,
    /// The texture of the open land, which drives as `Grass`.
    pub ground: Name,
    /// Two colours that lie over the open land in broad blotches. Their opacity is their strength.
    pub blotches: [Colour; 2],
    /// The surface whose spray and tyre noise the open land has.
    pub ground_like: Ground,
    /// The land's rim, and then the layers of the cliff under it.
    #[serde(deserialize_with = "counted::<2, 7, _, _>")]
    pub cliff: Vec<Colour>,
    /// On terrain, the colours of the lightest and darkest blocks of steep rock. Left out, they are the first two under the cliff's rim.
    #[serde(default)]
    pub rock: Option<[Colour; 2]>,
    /// On terrain, the colour that the open land turns as it climbs. Its opacity is its strength at the top.
    #[serde(default)]
    pub summit: Colour,
    /// How each surface looks, where that is not the textures `rally_NAME` and `rally_NAME_road`.
    #[serde(default)]
    pub surfaces: BTreeMap<Ground, SurfaceLook>,
    /// The texture of a viaduct's walls.
    pub viaduct: Name,
    /// The two colours of a viaduct's parapet.
    pub parapet: [Colour; 2],
    /// The sea or the valley past the land's edge.
    pub below: Below,
    /// Clouds or treetops that pass overhead.
    #[serde(default, deserialize_with = "counted::<0, 8, _, _>")]
    pub above: Vec<Above>,
    /// Models strewn over the open land.
    #[serde(default, deserialize_with = "counted::<0, 32, _, _>")]
    pub scenery: Vec<Scatter>,
    /// The colours of the 16-colour mode.
    #[serde(deserialize_with = "counted::<16, 16, _, _>")]
    pub palette: Vec<Colour>,
}

impl Asset for Landscape {
    const FOLDER: &'static str = "assets/landscapes";
}

/// How one surface is drawn.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default, rename = "Coat")]
pub struct SurfaceLook {
    /// The texture of a road, which is stretched from edge to edge.
    pub road: Option<Name>,
    /// The texture of a patch.
    pub patch: Option<Name>,
    /// The colour of a band a metre wide round the surface. Its opacity is its strength.
    pub rim: Colour,
    /// How far its edge wanders. In metres.
    #[serde(deserialize_with = "within::<0, 2, _, _>")]
    pub ragged: f32,
}

/// The sea or the valley that shows past the land's edge.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Below {
    /// How it looks.
    pub texture: Name,
    /// Its parallax: how fast it scrolls, as a share of the speed of the ground.
    #[serde(deserialize_with = "within::<0, 1, _, _>")]
    pub speed: f32,
    /// How fast it moves to the right by itself. In m/s.
    #[serde(default, deserialize_with = "within::<-20, 20, _, _>")]
    pub drift: f32,
}

/// Clouds or treetops.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Above {
    /// The model to strew.
    pub model: Name,
    /// Their parallax: how fast they scroll, as a multiple of the speed of the ground.
    #[serde(deserialize_with = "within::<1, 3, _, _>")]
    pub speed: f32,
    /// How many are over a square of 100 m. In 1/hectare.
    #[serde(deserialize_with = "positive::<20, _, _>")]
    pub density: f64,
    /// The least and greatest distance from the road's edge. In metres.
    #[serde(deserialize_with = "within::<0, 6000, _, _>")]
    pub distance: [f64; 2],
    /// The smallest and largest scale.
    #[serde(deserialize_with = "positive::<8, _, _>")]
    pub scale: [f32; 2],
    /// How much they hide of what is under them.
    #[serde(default = "one", deserialize_with = "positive::<1, _, _>")]
    pub opacity: f32,
}
