//! An environment: the sky, light, floor and scenery round a track. None of it affects driving.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Colour, Name, library::Asset, number::*, one};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Environment {
    /// The sky's colours or picture.
    pub sky: Sky,
    /// Where the sun is, and its light.
    pub sun: Sun,
    /// The light on what faces away from the sun.
    pub shade: Colour,
    /// How far away things have faded wholly into the horizon's colour.
    #[serde(deserialize_with = "within::<50, 10000, _, _>")]
    pub fog_metres: f32,
    /// How strongly lamps and headlights shine, from 0 by day to 1 at night.
    #[serde(default, deserialize_with = "within::<0, 1, _, _>")]
    pub lamps: f32,
    /// The ground's texture.
    pub floor: Name,
    /// Fields, lakes or drifts on the floor.
    #[serde(default, deserialize_with = "counted::<0, 16, _, _>")]
    pub patches: Vec<Patches>,
    /// Rings of distant land or buildings, the farthest first.
    #[serde(default, deserialize_with = "counted::<0, 8, _, _>")]
    pub skyline: Vec<Skyline>,
    /// The clouds, if there are any.
    #[serde(default)]
    pub clouds: Option<Clouds>,
    /// How many stars there are.
    #[serde(default, deserialize_with = "within::<0, 2000, _, _>")]
    pub stars: u32,
    /// Models strewn over the floor.
    #[serde(default, deserialize_with = "counted::<0, 16, _, _>")]
    pub scenery: Vec<Scatter>,
    /// Models on the edges of roads.
    #[serde(default, deserialize_with = "counted::<0, 16, _, _>")]
    pub roadside: Vec<Roadside>,
    /// Textures and models to use in place of others, such as `{"kerb": "kerb_neon"}`.
    #[serde(default)]
    pub swap: BTreeMap<Name, Name>,
    /// The colours of the 16-colour mode.
    #[serde(deserialize_with = "counted::<16, 16, _, _>")]
    pub palette: Vec<Colour>,
}

impl Asset for Environment {
    const FOLDER: &'static str = "assets/environments";
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sky {
    /// Colours from the horizon up, closer together near the horizon. The first is also the fog's.
    #[serde(deserialize_with = "counted::<1, 16, _, _>")]
    pub colours: Vec<Colour>,
    /// A texture to show in their place: once round from the north, and from the zenith to the horizon.
    #[serde(default)]
    pub picture: Option<Name>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sun {
    /// Its direction, clockwise from the north. In degrees.
    #[serde(deserialize_with = "within::<-360, 360, _, _>")]
    pub bearing: f32,
    /// Its height above the horizon. In degrees.
    #[serde(deserialize_with = "within::<5, 90, _, _>")]
    pub elevation: f32,
    /// The light on what faces the sun.
    pub light: Colour,
    /// The colour of the sun itself.
    pub disc: Colour,
    /// The disc's width. In degrees.
    #[serde(deserialize_with = "within::<0, 40, _, _>")]
    pub size: f32,
    /// The glow round the disc; its opacity is its strength.
    pub glow: Colour,
}

/// Fields, lakes or drifts, scattered over the floor.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Patches {
    /// The texture that covers each.
    pub texture: Name,
    /// Tints the texture.
    #[serde(default = "Colour::white")]
    pub tint: Colour,
    /// The most that are laid.
    #[serde(deserialize_with = "within::<0, 200, _, _>")]
    pub count: u32,
    /// The radius of the largest. In metres.
    #[serde(deserialize_with = "positive::<500, _, _>")]
    pub radius: f32,
    /// Keeps scenery off them, as a lake would.
    #[serde(default)]
    pub bare: bool,
}

/// One ring of distant land or buildings. Later rings stand nearer.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Skyline {
    /// What the ring is made of.
    pub form: Landform,
    /// How tall the tallest looks. In degrees.
    #[serde(deserialize_with = "positive::<30, _, _>")]
    pub height: f32,
    /// How many stand round the horizon.
    #[serde(deserialize_with = "within::<6, 200, _, _>")]
    pub count: u32,
    /// Their colour in the light.
    pub lit: Colour,
    /// Their colour in the shade.
    pub shade: Colour,
    /// Snow on peaks, a band on mesas, windows in towers.
    #[serde(default)]
    pub trim: Option<Colour>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub enum Landform {
    Peaks,
    Hills,
    Mesas,
    Towers,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Clouds {
    /// How many there are.
    #[serde(deserialize_with = "within::<0, 100, _, _>")]
    pub count: u32,
    /// Their colour in the light.
    pub lit: Colour,
    /// Their colour in the shade.
    pub shade: Colour,
}

/// A model strewn over the floor, clear of the track.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scatter {
    /// The model to strew.
    pub model: Name,
    /// The most that are placed.
    #[serde(deserialize_with = "within::<0, 2000, _, _>")]
    pub count: u32,
    /// How many stand together.
    #[serde(default = "one", deserialize_with = "within::<1, 50, _, _>")]
    pub clump: u32,
    /// The smallest and largest scale.
    #[serde(deserialize_with = "positive::<50, _, _>")]
    pub scale: [f32; 2],
    /// The least and greatest distance from the track. In metres.
    #[serde(deserialize_with = "within::<0, 1000, _, _>")]
    pub distance: [f32; 2],
}

/// A model fixed to the edges of roads, on alternate sides. Its -x side faces the road.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Roadside {
    /// The model to place.
    pub model: Name,
    /// The spacing along the road.
    #[serde(deserialize_with = "within::<8, 2000, _, _>")]
    pub every_metres: f32,
}
