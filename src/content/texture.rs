//! A texture recipe: layers painted in order on a picture that wraps round.
//!
//! Places and sizes run from 0 to 1 across the picture, from its top left corner.

use serde::Deserialize;

use super::{Colour, Name, library::Asset, number::*, one};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename = "Texture")]
pub struct TextureRecipe {
    /// Its width and height, each rounded up to a power of two. In texels.
    #[serde(deserialize_with = "within::<1, 1024, _, _>")]
    pub size: [u32; 2],
    /// How much of the world one repeat covers.
    #[serde(default = "one_cell", deserialize_with = "positive::<1000, _, _>")]
    pub metres: [f32; 2],
    /// The colour under the layers.
    pub base: Colour,
    /// Stands in for the texture when textures are off. The default is its average.
    #[serde(default)]
    pub plain: Option<Colour>,
    /// Takes turns with `plain` along a road, so that kerbs and arrows still flash past.
    #[serde(default)]
    pub stripe: Option<Colour>,
    /// On a city's wall: this colour is a hole.
    #[serde(default)]
    pub clear: Option<Colour>,
    /// On a city's wall with no holes: these colours shine by themselves.
    #[serde(default)]
    pub shining: Vec<Colour>,
    /// Emissive: it shines by itself, and takes no shade.
    #[serde(default)]
    pub glow: bool,
    /// How fast it slides across and down in the full picture, as water and lava do. In repeats per second.
    #[serde(default, deserialize_with = "within::<-20, 20, _, _>")]
    pub flow: [f32; 2],
    /// How much it mirrors in the full picture, as a share, where it lies level: water, ice or a wet road.
    #[serde(default, deserialize_with = "within::<0, 1, _, _>")]
    pub reflection: f32,
    /// What is painted over the base, in order.
    #[serde(default, deserialize_with = "counted::<0, 64, _, _>")]
    pub layers: Vec<PaintLayer>,
}

impl Asset for TextureRecipe {
    const FOLDER: &'static str = "assets/textures";
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename = "Layer")]
pub enum PaintLayer {
    /// Soft blotches, so many across and down.
    Noise {
        /// The colour that it paints.
        colour: Colour,
        /// How many blotches there are across and down.
        #[serde(deserialize_with = "within::<1, 512, _, _>")]
        cells: [u32; 2],
        /// Above 1, the blotches get harder edges.
        #[serde(default = "one", deserialize_with = "positive::<100, _, _>")]
        contrast: f32,
    },
    /// Single texels, on this share of the picture.
    Speckle {
        /// The colour that it paints.
        colour: Colour,
        /// The share of the texels that are painted.
        #[serde(deserialize_with = "within::<0, 1, _, _>")]
        share: f32,
    },
    /// A rectangle.
    Rect {
        /// The colour that it paints.
        colour: Colour,
        /// Its top left corner, as shares of the picture.
        #[serde(deserialize_with = "within::<-1, 2, _, _>")]
        at: [f32; 2],
        /// Its width and height, as shares of the picture.
        #[serde(deserialize_with = "positive::<2, _, _>")]
        size: [f32; 2],
        /// Tiles the layer so many times across and down.
        #[serde(default = "once", deserialize_with = "within::<1, 64, _, _>")]
        repeat: [u32; 2],
    },
    /// A filled circle.
    Disc {
        /// The colour that it paints.
        colour: Colour,
        /// Its middle, as shares of the picture.
        #[serde(deserialize_with = "within::<-1, 2, _, _>")]
        at: [f32; 2],
        /// Its radius, as a share of the picture.
        #[serde(deserialize_with = "positive::<2, _, _>")]
        radius: f32,
        /// Tiles the layer so many times across and down.
        #[serde(default = "once", deserialize_with = "within::<1, 64, _, _>")]
        repeat: [u32; 2],
    },
    /// A filled outline.
    Polygon {
        /// The colour that it paints.
        colour: Colour,
        /// Its corners, as shares of the picture.
        #[serde(deserialize_with = "within::<-1, 2, _, _>")]
        points: Vec<[f32; 2]>,
        /// Tiles the layer so many times across and down.
        #[serde(default = "once", deserialize_with = "within::<1, 64, _, _>")]
        repeat: [u32; 2],
    },
    /// Centred on `at`, with `scale` texels to a pixel of the font.
    Text {
        /// The colour that it paints.
        colour: Colour,
        /// What it says.
        text: String,
        /// Its middle, as shares of the picture.
        #[serde(deserialize_with = "within::<0, 1, _, _>")]
        at: [f32; 2],
        /// The size of a pixel of the font. In texels.
        #[serde(default = "one", deserialize_with = "within::<1, 64, _, _>")]
        scale: u32,
    },
    /// A PNG from `assets/textures`, stretched over the picture.
    Picture(Name),
}

/// The metres that a texture covers unless it says otherwise: one cell of a stunt map.
pub fn one_cell() -> [f32; 2] {
    [4.0; 2]
}

fn once() -> [u32; 2] {
    [1; 2]
}
