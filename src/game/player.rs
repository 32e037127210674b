//! The player's settings and career, which are saved as they change, and where their files are.

use std::path::{Path, PathBuf};

use bevy::prelude::*;

use super::{bindings::Bindings, notices::Notices};
use crate::{
    content::{Error, Library, Loader, Result},
    sim::Rivals,
    store::{Saved, career::Career, records::Records, settings::Settings},
};

#[derive(Resource, Clone)]
pub struct Player {
    pub library: Library,
    folder: Option<PathBuf>,
    pub settings: Settings,
    pub bindings: Bindings,
    pub career: Career,
}

impl Player {
    /// A file that cannot be read is left as it is until something is saved, and is then set aside.
    pub(super) fn new(library: Library, folder: Option<PathBuf>, notices: &mut Notices) -> Self {
        let settings: Settings = folder
            .as_deref()
            .and_then(|folder| read(folder, "settings", notices))
            .unwrap_or_default();
        let career = folder
            .as_deref()
            .and_then(|folder| read(folder, "medals", notices))
            .unwrap_or_default();
        Self {
            library,
            folder,
            bindings: Bindings::of(&settings),
            settings,
            career,
        }
    }

    pub fn folder(&self) -> Result<&Path> {
        self.folder.as_deref().ok_or_else(|| {
            Error::new("cannot save: there is no home folder. Set OVERDRAW_HOME to a folder.")
        })
    }

    pub fn loader(&self) -> Loader<'_> {
        Loader::new(&self.library).with_livery(self.settings.livery.clone())
    }

    pub fn records(&self, rivals: Rivals) -> Result<Records> {
        Ok(Records::new(self.folder()?).against(rivals))
    }

    /// The change holds for as long as the game runs, even if it cannot be saved.
    pub fn change_settings(&mut self, change: impl Fn(&mut Settings)) -> Result<()> {
        change(&mut self.settings);
        self.bindings = Bindings::of(&self.settings);
        Settings::update(self.folder()?, change)
    }

    pub fn change_career(&mut self, change: impl Fn(&mut Career)) -> Result<()> {
        change(&mut self.career);
        Career::update(self.folder()?, change)
    }
}

fn read<T: Saved>(folder: &Path, what: &str, notices: &mut Notices) -> Option<T> {
    let explain = |error| {
        format!(
            "Your {what} cannot be read, so the game starts without them. The file is kept.\n{error}"
        )
    };
    notices.report(T::load(folder).map_err(|error| Error::new(explain(error))))
}
