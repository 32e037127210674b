//! A highway theme: the colours, light, weather and distance of a stage. None of it affects driving.

use serde::Deserialize;

use crate::content::{Colour, Name, library::Asset, number::*, one};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Theme {
    /// From the horizon up. The first is also the fog's colour.
    #[serde(deserialize_with = "counted::<1, 16, _, _>")]
    pub sky: Vec<Colour>,
    /// The light on models where they face the sun, which is over the driver's left shoulder.
    pub light: Colour,
    pub shade: Colour,
    /// How far away things have faded wholly. Nothing is drawn past 720 m.
    #[serde(deserialize_with = "within::<100, 5000, _, _>")]
    pub fog_metres: f32,
    /// The road seen from above, from edge to edge: a texture whose top points ahead.
    pub road: Name,
    /// The light on the road's texture.
    #[serde(default = "Colour::white")]
    pub road_light: Colour,
    /// Each of these is a pair of colours, which alternate in bands along the road.
    pub ground: [Colour; 2],
    pub shore: [Colour; 2],
    pub water: [Colour; 2],
    pub cliff: [Colour; 2],
    pub rail: [Colour; 2],
    pub tunnel: [Colour; 2],
    /// Far to near.
    #[serde(default, deserialize_with = "counted::<0, 12, _, _>")]
    pub layers: Vec<Layer>,
    #[serde(default)]
    pub depth: Depth,
    #[serde(default)]
    pub weather: Weather,
    #[serde(default)]
    pub headlights: bool,
    /// The colours of the 16-colour mode.
    #[serde(deserialize_with = "counted::<16, 16, _, _>")]
    pub palette: Vec<Colour>,
}

impl Asset for Theme {
    const FOLDER: &'static str = "assets/themes";
}

/// Models in a row along the horizon, which repeats every four widths of a 16:9 picture.
/// Sizes are shares of that picture's height.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Layer {
    #[serde(deserialize_with = "counted::<1, 8, _, _>")]
    pub models: Vec<Name>,
    /// The first stands straight ahead at the start.
    #[serde(deserialize_with = "within::<1, 400, _, _>")]
    pub count: u32,
    /// The least and greatest.
    #[serde(deserialize_with = "positive::<1, _, _>")]
    pub height: [f32; 2],
    /// How far above the horizon their feet are.
    #[serde(default, deserialize_with = "within::<-1, 1, _, _>")]
    pub lift: [f32; 2],
    /// How much of the sky's colour they take.
    #[serde(default, deserialize_with = "within::<0, 1, _, _>")]
    pub haze: f32,
    /// How fast the layer slides in curves and moves with hills. Nearer layers have more.
    #[serde(default = "one", deserialize_with = "within::<0, 3, _, _>")]
    pub slide: f32,
}

/// How distance along the road maps to rows of the picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
pub enum Depth {
    #[default]
    Perspective,
    /// Shows the near road from higher up, as older arcade games did.
    EaseOutQuad,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
pub enum Weather {
    #[default]
    Clear,
    Rain,
    Snow,
}
