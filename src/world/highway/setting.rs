//! A theme made ready to draw, and the numbered list of models that sprites are baked from.

use std::sync::Arc;

use crate::world::field::Field;
use crate::{
    content::{Loader, Name, Result, Source, highway::theme::Theme, library::Asset},
    world::{asset_cache::AssetCache, model::Model, rng::Rng},
};

const PARALLAX_SEED: u64 = 4;

/// The models of a highway, each with the index that its props and sprites know it by.
pub struct ModelTable<'a> {
    pub assets: AssetCache<'a>,
    pub models: Vec<Arc<Model>>,
}

impl<'a> ModelTable<'a> {
    pub fn new(assets: AssetCache<'a>) -> Self {
        Self {
            assets,
            models: Vec::new(),
        }
    }

    /// Each entrant's model.
    pub(super) fn cars(&mut self, field: &Field, map: &Source) -> Result<Vec<u16>> {
        let first = self.models.len() as u16;
        self.models.extend(self.assets.cars(field, map)?);
        Ok((first..self.models.len() as u16).collect())
    }

    pub fn model(&mut self, name: &Name, named_in: Option<&Source>) -> Result<u16> {
        let model = self.assets.model(name, named_in)?;
        let known = self
            .models
            .iter()
            .position(|known| Arc::ptr_eq(known, &model));
        if let Some(index) = known {
            return Ok(index as u16);
        }
        self.models.push(model);
        Ok(self.models.len() as u16 - 1)
    }
}

/// A theme with its assets loaded and its parallax layers laid out.
pub struct LoadedTheme {
    pub theme: Theme,
    /// The road's texture.
    pub road: u16,
    /// Far to near.
    pub parallax_sprites: Vec<ParallaxSprite>,
}

/// One thing in a parallax layer. Its measures are as in [`ParallaxLayer`](crate::content::highway::theme::ParallaxLayer).
#[derive(Clone, Copy, Debug)]
pub struct ParallaxSprite {
    pub model: u16,
    /// From 0 to 1 along its layer.
    pub place: f32,
    pub height: f32,
    pub lift: f32,
    pub haze: f32,
    pub slide: f32,
    pub glow: f32,
    pub mirrored: bool,
}

impl LoadedTheme {
    pub fn load(
        loader: &Loader,
        model_table: &mut ModelTable,
        name: &Name,
        named_in: &Source,
    ) -> Result<Self> {
        let source = loader.require(Theme::FOLDER, name, &["ron"], Some(named_in))?;
        Self::new(model_table, &source)
    }

    pub fn new(model_table: &mut ModelTable, source: &Source) -> Result<Self> {
        let theme: Theme = source.parse()?;
        let mut rng = Rng::new(PARALLAX_SEED);
        let mut parallax_sprites = Vec::new();
        for layer in &theme.layers {
            let models = layer
                .models
                .iter()
                .map(|name| model_table.model(name, Some(source)))
                .collect::<Result<Vec<_>>>()?;
            for index in 0..layer.count {
                let model = models[rng.below(models.len())];
                // A lone model, such as a sun, stands straight ahead.
                let jitter = if layer.count > 1 {
                    0.45 * rng.signed()
                } else {
                    0.0
                };
                parallax_sprites.push(ParallaxSprite {
                    model,
                    place: (index as f32 + jitter) / layer.count as f32,
                    height: rng.between(layer.height[0], layer.height[1]),
                    lift: rng.between(layer.lift[0], layer.lift[1]),
                    haze: layer.haze,
                    slide: layer.slide,
                    glow: layer.glow,
                    mirrored: index > 0 && rng.chance(0.5),
                });
            }
        }
        Ok(Self {
            road: model_table.assets.texture(&theme.road, Some(source))?.index,
            theme,
            parallax_sprites,
        })
    }
}
