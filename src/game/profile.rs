//! The player's profile: the settings and the career, which are saved as they change, and where their files are.

use std::{
    ops::Deref,
    path::{Path, PathBuf},
};

use bevy::{ecs::system::SystemParam, prelude::*};

use super::notices::Notices;
use crate::{
    content::{Error, Library, Loader, Result, car::Entry},
    sim::Rivals,
    store::{
        Saved,
        career::{Career, Season},
        records::Records,
        settings::Settings,
    },
};

#[derive(Resource, Clone)]
pub struct Profile {
    pub library: Library,
    folder: Option<PathBuf>,
    pub settings: Settings,
    pub career: Career,
    /// The championship as this game last read it or saved it.
    stored_season: Option<Season>,
}

impl Profile {
    /// A file that cannot be read is left as it is until something is saved, and is then set aside.
    pub(crate) fn load(library: Library, folder: Option<PathBuf>, notices: &mut Notices) -> Self {
        let settings: Settings = folder
            .as_deref()
            .and_then(|folder| read(folder, "settings", notices))
            .unwrap_or_default();
        let career: Career = folder
            .as_deref()
            .and_then(|folder| read(folder, "medals", notices))
            .unwrap_or_default();
        Self {
            library,
            folder,
            settings,
            stored_season: career.season,
            career,
        }
    }

    pub fn folder(&self) -> Result<&Path> {
        self.folder.as_deref().ok_or_else(|| {
            Error::new("cannot save: there is no home folder. Set OVERDRAW_HOME to a folder.")
        })
    }

    pub(crate) fn loader(&self) -> Loader<'_> {
        Loader::new(&self.library).with_entries(vec![self.entry_in_first_car()])
    }

    /// For a run that is only shown, such as an author's.
    pub(crate) fn entry_in_first_car(&self) -> Entry {
        Entry {
            livery: self.settings.livery.clone(),
            ..default()
        }
    }

    /// The game's own content, without what the player has added or replaced.
    pub(crate) fn shipped_library(&self) -> Library {
        let mut library = self.library.clone();
        let is_players = |root: &PathBuf| Some(root) == self.folder.as_ref();
        // A folder that is both the game's and the player's is listed twice, and stays once.
        if let Some(index) = library.roots.iter().position(is_players) {
            library.roots.remove(index);
        }
        library
    }

    pub fn records(&self, rivals: Rivals) -> Result<Records> {
        Ok(Records::new(self.folder()?)
            .against(rivals)
            .with_items(self.settings.items))
    }

    /// The change holds for as long as the game runs, even if it cannot be saved.
    ///
    /// It is made both here and to the file, which may hold other values by now. So it must assign the value that the
    /// player chose, and never toggle or step the one that it finds.
    fn change_settings(&mut self, change: impl Fn(&mut Settings)) -> Result<()> {
        change(&mut self.settings);
        update(self.folder()?, &self.settings, change)
    }

    /// As [`Self::change_settings`]. The championship changes through [`Self::change_season`].
    fn change_career(&mut self, change: impl Fn(&mut Career)) -> Result<()> {
        change(&mut self.career);
        update(self.folder()?, &self.career, change)
    }

    /// Changes the championship that the player sees. If another game has raced rounds since, those stand instead.
    fn change_season(&mut self, change: impl Fn(&mut Career)) -> Result<()> {
        let before = self.career.clone();
        change(&mut self.career);

        let mut other_games = None;
        update(self.folder()?, &self.career, |stored: &mut Career| {
            let has_rounds = stored.season.is_some_and(|season| season.rounds > 0);
            if has_rounds && stored.season != self.stored_season {
                other_games = stored.season;
            } else {
                stored.season = before.season;
                change(stored);
            }
        })?;

        if other_games.is_some() {
            self.career = before;
            self.career.season = other_games;
        }
        self.stored_season = self.career.season;
        match other_games {
            Some(_) => Err(Error::new(
                "Another game has raced on in the championship, so its table is kept instead.",
            )),
            None => Ok(()),
        }
    }
}

/// Reads the [`Profile`], and changes it. A change that cannot be saved is shown as a notice.
#[derive(SystemParam)]
pub(crate) struct ProfileMut<'w> {
    profile: ResMut<'w, Profile>,
    pub notices: ResMut<'w, Notices>,
}

impl Deref for ProfileMut<'_> {
    type Target = Profile;

    fn deref(&self) -> &Profile {
        &self.profile
    }
}

impl ProfileMut<'_> {
    /// See [`Profile::change_settings`].
    pub fn change_settings(&mut self, change: impl Fn(&mut Settings)) {
        self.notices.report(self.profile.change_settings(change));
    }

    pub fn change_career(&mut self, change: impl Fn(&mut Career)) {
        self.notices.report(self.profile.change_career(change));
    }

    pub fn change_season(&mut self, change: impl Fn(&mut Career)) {
        self.notices.report(self.profile.change_season(change));
    }
}

/// Makes a change to what a file holds now. One that cannot be read is set aside, and `seen` takes its place.
fn update<T: Saved + Clone>(folder: &Path, seen: &T, change: impl FnOnce(&mut T)) -> Result<()> {
    if T::load(folder).is_ok() {
        T::update(folder, change)
    } else {
        T::update(folder, |stored| stored.clone_from(seen))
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
