//! The sound effects, synthesised from their recipes.

use std::{collections::BTreeMap, sync::Arc};

use super::synth;
use crate::{
    content::{Loader, Result, library::Asset, sound::SoundRecipe},
    world::fingerprint,
};

/// Every sound, by name.
pub type Bank = BTreeMap<String, Sound>;

#[derive(Clone)]
pub struct Sound {
    pub samples: Arc<[f32]>,
    /// A hash of its recipe's file.
    recipe_hash: u64,
}

pub fn load_bank(loader: &Loader) -> Result<Bank> {
    update_bank(loader, &Bank::new())
}

/// Synthesises only the sounds whose files differ from those of the old bank.
pub fn update_bank(loader: &Loader, old: &Bank) -> Result<Bank> {
    let mut bank = Bank::new();
    for name in loader.names(SoundRecipe::FOLDER, &["ron"]) {
        let (recipe, source) = loader.asset::<SoundRecipe>(&name, None)?;
        let recipe_hash = fingerprint(&source.bytes);
        let sound = match old.get(&*name) {
            Some(sound) if sound.recipe_hash == recipe_hash => sound.clone(),
            _ => Sound {
                samples: synth::render(&recipe).into(),
                recipe_hash,
            },
        };
        bank.insert(name.into(), sound);
    }
    Ok(bank)
}
