//! What every command works with.

use std::path::Path;

use super::{cars::CarOption, guard::Guard, output::Output};
use crate::{
    content::{
        Library, Loader, Result, Source,
        map::{Catalogue, MapSummary},
    },
    sim::loaded_map::LoadedMap,
};

pub struct Context {
    pub library: Library,
    pub output: Output,
    pub guard: Guard,
}

impl Context {
    pub fn new(output: Output) -> Self {
        Self {
            library: Library::from_environment(),
            output,
            guard: Guard::default(),
        }
    }

    /// What this reads is not protected. A command that writes files uses [`Self::load_inputs`].
    pub fn loader(&self) -> Loader<'_> {
        Loader::new(&self.library)
    }

    /// Loads something, and protects every file that went into it from being written over.
    pub fn load_inputs<T>(&self, load: impl FnOnce(&mut Loader) -> Result<T>) -> Result<T> {
        let mut loader = self.loader();
        let loaded = load(&mut loader);
        for path in loader.dependencies().existing() {
            self.guard.protect(path);
        }
        loaded
    }

    /// Loads a map, and protects it and its assets.
    pub fn load_map(&self, map: &str) -> Result<LoadedMap> {
        self.load_inputs(|loader| LoadedMap::load(loader, map))
    }

    /// As [`Self::load_map`], with every seat in the car that `--car` names.
    pub fn load_map_for(&self, map: &str, car: &CarOption, players: usize) -> Result<LoadedMap> {
        self.load_inputs(|loader| {
            loader.entries = vec![car.entry(loader)?; players];
            let loaded = LoadedMap::load(loader, map)?;
            car.check_is_driven(loader, &loaded.course)?;
            Ok(loaded)
        })
    }

    /// Reads a file, and protects it.
    pub fn read(&self, path: &Path) -> Result<Source> {
        self.load_inputs(|loader| loader.read(path))
    }

    /// Every map that can be read, in playing order. The others are reported, and so are files that are not used.
    pub fn all_maps(&self) -> Vec<MapSummary> {
        let catalogue = Catalogue::load(&self.loader());
        for warning in &catalogue.warnings {
            self.output.warn(warning);
        }
        for error in &catalogue.errors {
            self.output.fail(error);
        }
        catalogue.cards
    }

    /// These maps, or all of them if there are none.
    pub fn maps_or_all(&self, maps: &[String]) -> Vec<String> {
        if !maps.is_empty() {
            return maps.to_vec();
        }
        let cards = self.all_maps();
        cards.iter().map(|card| card.id.to_string()).collect()
    }

    /// Does a job for each item, and goes on after an error.
    ///
    /// If standard output closes, the rest are left undone. The command then fails, since it cannot vouch for them.
    pub fn for_each<T>(&self, items: &[T], mut job: impl FnMut(&T) -> Result<()>) {
        for item in items {
            if self.output.is_closed() {
                self.output.fail_quietly();
                return;
            }
            self.output.report(job(item));
        }
    }
}
