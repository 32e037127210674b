//! The list of all maps.

use super::{MapFile, MapId, MapSummary};
use crate::content::{
    Error, Loader,
    library::layout::{Warning, audit},
};

pub struct Catalogue {
    /// In playing order.
    pub cards: Vec<MapSummary>,
    /// Of the maps that cannot be read.
    pub errors: Vec<Error>,
    /// Of the files in any content folder that are not used.
    pub warnings: Vec<Warning>,
}

impl Catalogue {
    pub fn load(loader: &Loader) -> Self {
        let mut cards = Vec::new();
        let mut errors = Vec::new();
        let mut warnings = audit(loader.library);
        for id in MapId::all(loader) {
            match MapFile::find(loader, &id, None) {
                Ok(file) if file.card.id == id => cards.push(file.card),
                Ok(file) => {
                    let folder = file.card.id.mode.folder();
                    let reason = format!("a map of this kind belongs in {folder}");
                    warnings.push(Warning::unused(file.source.label, reason));
                }
                Err(error) => errors.push(error),
            }
        }
        cards.sort_by_key(|card| (card.id.mode, card.order.unwrap_or(u32::MAX)));
        Self {
            cards,
            errors,
            warnings,
        }
    }
}

/// Every map in playing order, and all that a player should be told: the errors, and then the warnings.
pub fn catalogue(loader: &Loader) -> (Vec<MapSummary>, Vec<Error>) {
    let catalogue = Catalogue::load(loader);
    let mut messages = catalogue.errors;
    messages.extend(catalogue.warnings.iter().map(Error::new));
    (catalogue.cards, messages)
}
