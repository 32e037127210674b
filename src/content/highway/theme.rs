//! A highway theme: the colours, light, weather and horizon of a stage. None of it affects driving.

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
    /// The light on models where they face away from the sun.
    pub shade: Colour,
    /// How far away things have faded wholly. Nothing is drawn past 720 m.
    #[serde(deserialize_with = "within::<100, 5000, _, _>")]
    pub fog_metres: f32,
    /// The road seen from above, from edge to edge: a texture whose top points ahead.
    pub road: Name,
    /// The light on the road's texture.
    #[serde(default = "Colour::white")]
    pub road_light: Colour,
    /// The colours of the ground. Each of these pairs alternates in bands along the road.
    pub ground: [Colour; 2],
    /// The colours of the strip between a rail and water.
    pub shore: [Colour; 2],
    /// The colours of water.
    pub water: [Colour; 2],
    /// How much water mirrors in the full picture. Lava has 0.
    #[serde(default = "half", deserialize_with = "within::<0, 1, _, _>")]
    pub water_reflection: f32,
    /// How fast its waves move in the full picture, where 1 is a sea. Ice has 0.
    #[serde(default = "one", deserialize_with = "within::<0, 10, _, _>")]
    pub water_flow: f32,
    /// The colours of cliffs.
    pub cliff: [Colour; 2],
    /// The colours of rails. The first also paints a bridge's verge and a tunnel's mouth.
    pub rail: [Colour; 2],
    /// The colours of a tunnel's inside.
    pub tunnel: [Colour; 2],
    /// Rows of models along the horizon, from far to near.
    #[serde(default, deserialize_with = "counted::<0, 12, _, _>")]
    pub layers: Vec<ParallaxLayer>,
    /// How distance along the road maps to rows of the picture.
    #[serde(default)]
    pub depth: Depth,
    /// What falls from the sky.
    #[serde(default)]
    pub weather: Weather,
    /// The car's headlights are on.
    #[serde(default)]
    pub headlights: bool,
    /// How strongly lamps and neon glow in the full picture: 0 by day, and 1 at night.
    #[serde(default, deserialize_with = "within::<0, 1, _, _>")]
    pub glow: f32,
    /// The colours of the 16-colour mode.
    #[serde(deserialize_with = "counted::<16, 16, _, _>")]
    pub palette: Vec<Colour>,
}

fn half() -> f32 {
    0.5
}

impl Asset for Theme {
    const FOLDER: &'static str = "assets/themes";
}

/// A parallax layer: models in a row along the horizon, which repeats every four widths of a 16:9 picture.
/// Sizes are shares of that picture's height.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename = "Layer")]
pub struct ParallaxLayer {
    /// The models, which are chosen at random.
    #[serde(deserialize_with = "counted::<1, 8, _, _>")]
    pub models: Vec<Name>,
    /// How many stand in the row. The first is straight ahead at the start.
    #[serde(deserialize_with = "within::<1, 400, _, _>")]
    pub count: u32,
    /// The least and greatest height. In picture heights.
    #[serde(deserialize_with = "positive::<1, _, _>")]
    pub height: [f32; 2],
    /// The least and greatest height of their feet above the horizon. In picture heights.
    #[serde(default, deserialize_with = "within::<-1, 1, _, _>")]
    pub lift: [f32; 2],
    /// How much of the sky's colour they take.
    #[serde(default, deserialize_with = "within::<0, 1, _, _>")]
    pub haze: f32,
    /// How fast the layer slides in curves and moves with hills. Nearer layers have more.
    #[serde(default = "one", deserialize_with = "within::<0, 3, _, _>")]
    pub slide: f32,
    /// How strongly they glow in the full picture, as a sun does.
    #[serde(default, deserialize_with = "within::<0, 1, _, _>")]
    pub glow: f32,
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
