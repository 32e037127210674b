//! A texture's file, read and charged for but not yet painted.

use std::collections::BTreeMap;

use super::{
    painter,
    texture::{MAX_SIDE, Texture},
};
use crate::content::{
    Error, Loader, Name, Result, Source,
    budget::{Budget, Item, OverBudget},
    font::Font,
    image::Image,
    library::{Asset, file_names::has_ending},
    texture::{PaintLayer, TextureRecipe, one_cell},
};

/// The least that a texture is charged for, in texels. It keeps a map's textures within 16-bit indices.
const MIN_TEXELS: f64 = 1024.0;

pub enum TextureFile {
    Png(Source),
    Recipe {
        recipe: TextureRecipe,
        /// The PNG files that its layers name.
        pictures: BTreeMap<Name, Source>,
    },
}

impl TextureFile {
    /// `refuse` makes the error for a texture that the budget has no room for.
    pub fn open(
        source: &Source,
        loader: &Loader,
        budget: &Budget,
        refuse: impl Fn(OverBudget) -> Error,
    ) -> Result<Self> {
        let charge = |item, count| budget.charge(item, count).map_err(&refuse);
        // Returns the size.
        let charge_png = |png: &Source| {
            let size = Image::png_size(png)?;
            charge(Item::Pixel, png.bytes.len() as f64 / 4.0)?;
            charge(Item::DecodedPixel, size.as_dvec2().element_product())?;
            Ok(size.as_uvec2().to_array())
        };

        if has_ending(&source.label, &["png"]) {
            charge(Item::Texel, texel_count(charge_png(source)?))?;
            return Ok(Self::Png(source.clone()));
        }

        charge(Item::FileByte, source.bytes.len() as f64)?;
        let recipe: TextureRecipe = source.parse()?;
        charge(Item::Texel, texel_count(recipe.size))?;
        charge(Item::PaintedTexel, painter::work(&recipe))?;

        let mut pictures = BTreeMap::new();
        for layer in &recipe.layers {
            if let PaintLayer::Picture(name) = layer {
                let png = loader.require(TextureRecipe::FOLDER, name, &["png"], Some(source))?;
                charge_png(&png)?;
                pictures.insert(name.clone(), png);
            }
        }
        Ok(Self::Recipe { recipe, pictures })
    }

    pub fn recipe(&self) -> Option<&TextureRecipe> {
        match self {
            Self::Png(_) => None,
            Self::Recipe { recipe, .. } => Some(recipe),
        }
    }

    /// How much of the world one repeat covers.
    pub fn metres(&self) -> [f32; 2] {
        self.recipe().map_or(one_cell(), |recipe| recipe.metres)
    }

    /// A texture of one texel that maps onto polygons as the real one will.
    pub fn placeholder(&self) -> Texture {
        Texture {
            stripe: self.recipe().and_then(|recipe| recipe.stripe),
            ..Texture::new(&Image::filled(1, 1, 0), self.metres())
        }
    }

    pub fn paint(&self, font: &Font) -> Result<Texture> {
        match self {
            Self::Png(source) => Ok(Texture::new(&Image::from_png(source)?, self.metres())),
            Self::Recipe { recipe, pictures } => {
                let image = painter::paint(recipe, font, |name| Image::from_png(&pictures[name]))?;
                let texture = Texture::new(&image, recipe.metres);
                Ok(Texture {
                    glow: recipe.glow,
                    flow: recipe.flow,
                    reflection: recipe.reflection,
                    stripe: recipe.stripe,
                    plain: recipe.plain.unwrap_or(texture.plain),
                    ..texture
                })
            }
        }
    }
}

/// How many texels to charge for a texture that is made from a picture of this size.
pub fn texel_count(size: [u32; 2]) -> f64 {
    let [width, height] = size.map(|side| f64::from(side.next_power_of_two().min(MAX_SIDE as u32)));
    (width * height).max(MIN_TEXELS)
}
