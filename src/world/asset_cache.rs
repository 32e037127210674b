//! Loads each texture and model that a map asks for, once, and charges it to the map's budget.

use std::{collections::BTreeMap, sync::Arc};

use super::{field::Field, model::Model, texture::Texture, texture_file::TextureFile};
use crate::content::{
    Colour, Error, Loader, Name, Result, Source,
    budget::{Budget, Item, OverBudget},
    font::Font,
    library::Asset,
    livery::Livery,
    model::ModelFile,
    texture::TextureRecipe,
};

/// A texture's index in [`AssetCache::textures`], with what is needed to map it onto a polygon.
#[derive(Clone, Copy, Debug)]
pub struct TextureRef {
    pub index: u16,
    /// How much of the world one repeat covers.
    pub metres: [f32; 2],
    pub stripe: Option<Colour>,
}

/// Names to use in place of others, and the file that says so.
pub type Swap<'a> = (&'a BTreeMap<Name, Name>, &'a Source);

pub struct AssetCache<'a> {
    pub loader: &'a Loader<'a>,
    pub budget: Budget,
    pub font: Font,
    pub textures: Vec<Texture>,
    swap: Option<Swap<'a>>,
    texture_refs: BTreeMap<Name, TextureRef>,
    models: BTreeMap<Name, Arc<Model>>,
    /// While painting is deferred, the textures that wait for it, by index.
    deferred: Option<BTreeMap<u16, TextureFile>>,
}

impl<'a> AssetCache<'a> {
    /// A cache that paints each texture as soon as it is asked for.
    pub fn new(loader: &'a Loader<'a>, swap: Option<Swap<'a>>) -> Result<Self> {
        Ok(Self {
            loader,
            budget: Budget::default(),
            font: Font::load(loader)?,
            textures: Vec::new(),
            swap,
            texture_refs: BTreeMap::new(),
            models: BTreeMap::new(),
            deferred: None,
        })
    }

    /// A cache that only charges for textures, and holds placeholders until [`Self::paint_deferred`].
    /// A whole map can then be counted before any of it is painted.
    pub fn deferring(loader: &'a Loader<'a>, swap: Option<Swap<'a>>) -> Result<Self> {
        Ok(Self {
            deferred: Some(BTreeMap::new()),
            ..Self::new(loader, swap)?
        })
    }

    /// Paints the textures that were asked for so far. Later ones are painted at once.
    pub fn paint_deferred(&mut self) -> Result<()> {
        for (index, file) in self.deferred.take().unwrap_or_default() {
            self.textures[usize::from(index)] = file.paint(&self.font)?;
        }
        Ok(())
    }

    /// Adds a texture that has no file.
    pub fn add(&mut self, texture: Texture) -> TextureRef {
        let reference = TextureRef {
            index: self.textures.len() as u16,
            metres: texture.metres,
            stripe: texture.stripe,
        };
        self.textures.push(texture);
        reference
    }

    /// A texture that the game itself names, such as `kerb`.
    pub fn stock(&mut self, name: &str) -> Result<TextureRef> {
        self.texture(&Name::like(name), None)
    }

    /// `named_in` is the file that an error should point into.
    pub fn texture(&mut self, name: &Name, named_in: Option<&Source>) -> Result<TextureRef> {
        if let Some(&known) = self.texture_refs.get(name) {
            return Ok(known);
        }
        let file = self.texture_file(name, named_in)?;
        let reference = self.add(file.placeholder());
        match &mut self.deferred {
            Some(deferred) => {
                deferred.insert(reference.index, file);
            }
            None => self.textures[usize::from(reference.index)] = file.paint(&self.font)?,
        }
        self.texture_refs.insert(name.clone(), reference);
        Ok(reference)
    }

    /// Finds a texture and charges for it, for the caller to paint.
    pub fn texture_file(&self, name: &Name, named_in: Option<&Source>) -> Result<TextureFile> {
        let (name, named_in) = self.swapped(name, named_in);
        let source = self
            .loader
            .require(TextureRecipe::FOLDER, name, &["ron", "png"], named_in)?;
        TextureFile::open(&source, self.loader, &self.budget, |over| {
            over_budget(over, name, named_in.unwrap_or(&source))
        })
    }

    pub fn model(&mut self, name: &Name, named_in: Option<&Source>) -> Result<Arc<Model>> {
        if let Some(model) = self.models.get(name) {
            return Ok(model.clone());
        }
        let (real_name, named_in) = self.swapped(name, named_in);
        let source = self
            .loader
            .require(ModelFile::FOLDER, real_name, &["ron"], named_in)?;
        let model = Arc::new(self.shape(&source)?);
        self.models.insert(name.clone(), model.clone());
        Ok(model)
    }

    /// Each entrant's model, in its livery.
    pub(super) fn cars(&mut self, field: &Field, map: &Source) -> Result<Vec<Arc<Model>>> {
        let entrants = field.entrants.iter();
        entrants
            .map(|entrant| self.car(&entrant.car.model, entrant.named_in(map), &entrant.livery))
            .collect()
    }

    pub fn car(&mut self, name: &Name, named_in: &Source, livery: &Livery) -> Result<Arc<Model>> {
        let model = self.model(name, Some(named_in))?;
        if model.livery_only_together && self.loader.seat_count() == 1 {
            return Ok(model);
        }
        Ok(Arc::new(model.repainted(livery.colours)))
    }

    /// Makes the texture in a recipe or PNG file.
    pub fn paint(&self, source: &Source) -> Result<Texture> {
        TextureFile::open(source, self.loader, &self.budget, |over| source.error(over))?
            .paint(&self.font)
    }

    /// Makes the model in a file, with its wheel if it has one.
    pub fn shape(&mut self, source: &Source) -> Result<Model> {
        let model_file: ModelFile = source.parse()?;
        let mut model = self.build_model(&model_file, source)?;
        if let Some(wheel) = &model_file.wheel {
            let (model_file, source) = self.loader.asset::<ModelFile>(wheel, Some(source))?;
            model.wheel = Some(Box::new(self.build_model(&model_file, &source)?));
        }
        Ok(model)
    }

    /// One model is small enough to build before it is charged for, which gives the exact count.
    fn build_model(&mut self, model_file: &ModelFile, source: &Source) -> Result<Model> {
        let model = Model::build(model_file, source, self)?;
        let polygons = model.polygons.len() + model.distant.len();
        self.budget
            .charge(Item::FileByte, source.bytes.len() as f64)
            .and_then(|()| self.budget.charge(Item::ModelPolygon, polygons as f64))
            .map_err(|over| source.error(over))?;
        Ok(model)
    }

    /// The name to load in place of `name`, and the file that gives that name.
    fn swapped<'b>(
        &self,
        name: &'b Name,
        named_in: Option<&'b Source>,
    ) -> (&'b Name, Option<&'b Source>)
    where
        'a: 'b,
    {
        if let Some((replacements, source)) = self.swap
            && let Some(replacement) = replacements.get(name)
        {
            return (replacement, Some(source));
        }
        (name, named_in)
    }
}

/// The error for an asset that the budget has no room for. It points at where the asset is named.
pub fn over_budget(over: OverBudget, name: &Name, named_in: &Source) -> Error {
    named_in.error_at_name(name, format!("`{name}`: {over}"))
}
