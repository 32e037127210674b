//! A low-polygon model: a list of simple forms. It faces -z and stands on y = 0, in metres.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Colour, Name, library::Asset, motion::Motion, number::*, one};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename = "Model")]
pub struct ModelFile {
    /// The forms that it is made of.
    #[serde(deserialize_with = "counted::<1, 256, _, _>")]
    pub parts: Vec<Part>,
    /// The ways in which its parts move, by name.
    #[serde(default)]
    pub motions: BTreeMap<Name, Motion>,
    /// For a car, the model of its right wheels, centred on the axle.
    #[serde(default)]
    pub wheel: Option<Name>,
    /// For a car, the paints that take a livery's main colour, and those that take its trim. The first of each is the brightest.
    #[serde(default)]
    pub livery: [Vec<Colour>; 2],
    /// It takes a livery only to tell several players apart. A lone player's keeps its own paints.
    #[serde(default)]
    pub livery_only_together: bool,
}

impl Asset for ModelFile {
    const FOLDER: &'static str = "assets/models";
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Part {
    /// Its shape.
    pub form: Form,
    /// Its colour.
    #[serde(default = "Colour::white")]
    pub paint: Colour,
    /// Paints for each band of a loft or lathe, in place of `paint`. The list repeats.
    #[serde(default)]
    pub bands: Vec<Colour>,
    /// How it takes the light.
    #[serde(default)]
    pub finish: Finish,
    /// Tinted by the paint. It is stretched over a `Panel`, and repeats on other forms.
    #[serde(default)]
    pub texture: Option<Name>,
    /// Where its origin goes. In metres.
    #[serde(default, deserialize_with = "within::<-1000, 1000, _, _>")]
    pub at: [f32; 3],
    /// Turns it about x, then y, then z. In degrees.
    #[serde(default, deserialize_with = "within::<-360, 360, _, _>")]
    pub turn: [f32; 3],
    /// Stretches it along x, y and z, before it is turned.
    #[serde(default = "unscaled", deserialize_with = "positive::<100, _, _>")]
    pub scale: [f32; 3],
    /// Adds the part's reflection across x = 0.
    #[serde(default)]
    pub mirror: bool,
    /// Places the part so many times, each one `step` on from the last.
    #[serde(default = "one", deserialize_with = "within::<1, 32, _, _>")]
    pub times: u32,
    /// From each copy to the next. In metres.
    #[serde(default, deserialize_with = "within::<-1000, 1000, _, _>")]
    pub step: [f32; 3],
    /// Which of the model's `motions` it makes in the full picture.
    #[serde(default)]
    pub motion: Option<Name>,
    /// How far through its motion it starts, as a share.
    #[serde(default, deserialize_with = "within::<0, 1, _, _>")]
    pub phase: f32,
    /// How much further through the motion each copy is than the last, as a share. Reflections count on from the copies.
    #[serde(default, deserialize_with = "within::<-1, 1, _, _>")]
    pub ripple: f32,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Form {
    /// A box of this size, centred on `at`. In metres.
    Box(#[serde(deserialize_with = "positive::<1000, _, _>")] [f32; 3]),
    /// A profile of (radius, height), from the bottom up, spun round the y axis.
    Lathe {
        /// How many sides it has.
        #[serde(deserialize_with = "within::<3, 32, _, _>")]
        sides: u32,
        /// From 2 to 64 points of (radius, height), from the bottom up. In metres.
        #[serde(deserialize_with = "within::<-1000, 1000, _, _>")]
        profile: Vec<[f32; 2]>,
        /// Moves each corner at random by up to this share of its radius, for rocks and leaves.
        #[serde(default, deserialize_with = "within::<0, 1, _, _>")]
        rough: f32,
    },
    /// A skin over ribs, from front to back, the same on both sides of x = 0.
    Loft(#[serde(deserialize_with = "counted::<2, 64, _, _>")] Vec<Rib>),
    /// A flat, convex, one-sided polygon, anticlockwise from its bottom left corner. In metres.
    Panel(#[serde(deserialize_with = "within::<-1000, 1000, _, _>")] Vec<[f32; 3]>),
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rib {
    /// Its place along the model. In metres.
    #[serde(deserialize_with = "within::<-1000, 1000, _, _>")]
    pub z: f32,
    /// The right half, as (x, y) from the bottom up. Every rib has as many points. In metres.
    #[serde(deserialize_with = "within::<-1000, 1000, _, _>")]
    pub outline: Vec<[f32; 2]>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
pub enum Finish {
    #[default]
    Matte,
    /// Reflects the sky and the sun.
    Gloss,
    /// Takes no shade.
    Glow,
    /// Glows while the car brakes.
    BrakeLight,
}

fn unscaled() -> [f32; 3] {
    [1.0; 3]
}
