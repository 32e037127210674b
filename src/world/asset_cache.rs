//! Makes each texture and model that a world asks for, once.

use std::{collections::BTreeMap, sync::Arc};

use super::{model::Model, painter, texture::Texture};
use crate::content::{
    Colour, Loader, Name, Result, Source,
    font::Font,
    image::Image,
    library::{Asset, file_names::has_ending},
    livery::Liveries,
    model::Design,
    texture::{Recipe, one_cell},
};

/// A texture's place in the asset cache's list, with what geometry needs to know of it.
#[derive(Clone, Copy, Debug)]
pub struct Skin {
    pub index: u16,
    pub metres: [f32; 2],
    pub stripe: Option<Colour>,
}

/// Names to use in place of others, and the file that says so.
pub type Swap<'a> = (&'a BTreeMap<Name, Name>, &'a Source);

pub struct AssetCache<'a> {
    loader: &'a Loader<'a>,
    pub font: Font,
    pub textures: Vec<Texture>,
    swap: Option<Swap<'a>>,
    skins: BTreeMap<Name, Skin>,
    models: BTreeMap<Name, Arc<Model>>,
}

impl<'a> AssetCache<'a> {
    pub fn new(loader: &'a Loader<'a>, swap: Option<Swap<'a>>) -> Result<Self> {
        let font = Font::load(loader)?;
        Ok(Self {
            loader,
            font,
            textures: Vec::new(),
            swap,
            skins: BTreeMap::new(),
            models: BTreeMap::new(),
        })
    }

    pub fn add(&mut self, texture: Texture) -> Skin {
        let skin = Skin {
            index: self.textures.len() as u16,
            metres: texture.metres,
            stripe: texture.stripe,
        };
        self.textures.push(texture);
        skin
    }

    /// A texture that the game itself names, such as `kerb`.
    pub fn stock(&mut self, name: &str) -> Result<Skin> {
        self.texture(&Name::like(name), None)
    }

    pub fn texture(&mut self, name: &Name, named_in: Option<&Source>) -> Result<Skin> {
        if let Some(&skin) = self.skins.get(name) {
            return Ok(skin);
        }
        let (real_name, named_in) = self.swapped(name, named_in);
        let source = self
            .loader
            .require(Recipe::FOLDER, real_name, &["ron", "png"], named_in)?;
        let texture = self.paint(&source)?;
        let skin = self.add(texture);
        self.skins.insert(name.clone(), skin);
        Ok(skin)
    }

    pub fn model(&mut self, name: &Name, named_in: Option<&Source>) -> Result<Arc<Model>> {
        if let Some(model) = self.models.get(name) {
            return Ok(model.clone());
        }
        let (real_name, named_in) = self.swapped(name, named_in);
        let model = self.shape(&self.loader.require(
            Design::FOLDER,
            real_name,
            &["ron"],
            named_in,
        )?)?;
        Ok(self
            .models
            .entry(name.clone())
            .or_insert(Arc::new(model))
            .clone())
    }

    /// A model in the livery of the player, who is number 0, or of a rival.
    pub fn car(
        &mut self,
        name: &Name,
        named_in: Option<&Source>,
        number: usize,
    ) -> Result<Arc<Model>> {
        let liveries = Liveries::for_a_field(self.loader)?;
        Ok(self
            .model(name, named_in)?
            .repainted(liveries[number % liveries.len()].colours)
            .into())
    }

    /// Makes the texture in a recipe or PNG file.
    pub fn paint(&self, source: &Source) -> Result<Texture> {
        Ok(if has_ending(&source.label, &["png"]) {
            Texture::new(&Image::from_png(source)?, one_cell())
        } else {
            let recipe: Recipe = source.parse()?;
            let picture = |name: &Name| {
                Image::from_png(&self.loader.require(
                    Recipe::FOLDER,
                    name,
                    &["png"],
                    Some(source),
                )?)
            };
            let texture = Texture::new(
                &painter::paint(&recipe, &self.font, picture)?,
                recipe.metres,
            );
            Texture {
                glow: recipe.glow,
                stripe: recipe.stripe,
                plain: recipe.plain.unwrap_or(texture.plain),
                ..texture
            }
        })
    }

    /// A texture for a wall of cells, turned on its side so that a column is a row, and whether it has holes.
    /// A texel's top byte is its opacity if so, and otherwise how much it shines.
    pub fn facade(&mut self, name: &Name, named_in: Option<&Source>) -> Result<(Texture, bool)> {
        let (real_name, named_in) = self.swapped(name, named_in);
        let source = self
            .loader
            .require(Recipe::FOLDER, real_name, &["ron", "png"], named_in)?;
        let flat = self.paint(&source)?;
        let (clear, shining) = if has_ending(&source.label, &["png"]) {
            Default::default()
        } else {
            source
                .parse()
                .map(|recipe: Recipe| (recipe.clear, recipe.shining))?
        };
        let [width, height] = flat.size().map(|side| side as usize);
        let is = |texel: u32, colour: &Colour| texel << 8 == colour.0 << 8;
        let solid = (0..width * height)
            .map(|index| flat.at(index, index / width))
            .find(|&texel| !clear.iter().any(|hole| is(texel, hole)))
            .unwrap_or(0);
        let turned = Image::from_fn(height, width, |y, x| match (flat.at(x, y), clear) {
            // A hole keeps a solid colour, so that none of its own bleeds into the smaller copies.
            (texel, Some(hole)) => {
                if is(texel, &hole) {
                    solid & 0xff_ffff
                } else {
                    texel
                }
            }
            (texel, None) => {
                if flat.glow || shining.iter().any(|colour| is(texel, colour)) {
                    texel
                } else {
                    texel & 0xff_ffff
                }
            }
        });
        let plain = if clear.is_some() {
            Colour(solid)
        } else {
            flat.plain
        };
        Ok((
            Texture {
                plain,
                ..Texture::with_top_bytes(&turned, flat.metres, 0)
            },
            clear.is_some(),
        ))
    }

    /// Makes the model in a file.
    pub fn shape(&mut self, source: &Source) -> Result<Model> {
        let design: Design = source.parse()?;
        let mut model = Model::build(&design, source, self)?;
        if let Some(wheel) = &design.wheel {
            let (design, source) = self.loader.asset::<Design>(wheel, Some(source))?;
            model.wheel = Some(Box::new(Model::build(&design, &source, self)?));
        }
        Ok(model)
    }

    fn swapped<'b>(
        &self,
        name: &'b Name,
        named_in: Option<&'b Source>,
    ) -> (&'b Name, Option<&'b Source>)
    where
        'a: 'b,
    {
        self.swap
            .and_then(|(swap, source)| Some((swap.get(name)?, Some(source))))
            .unwrap_or((name, named_in))
    }
}
