//! Finds content: in `OVERDRAW_CONTENT`, then the player's folder, then inside the binary.

pub mod file_names;
pub mod layout;

use std::{
    borrow::Cow,
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use serde::de::DeserializeOwned;

use self::file_names::{has_ending, name_of, sibling_among};
use super::{
    Error, Name, Result, Source, car, error::suggestion, font::Font, watchlist::Watchlist,
};
pub use crate::platform::files::player_folder;
use crate::platform::files::{self, Entry};

/// What to tell someone whose game has found no content at all.
pub const NO_CONTENT_HINT: &str = "set OVERDRAW_CONTENT to the folder that holds assets/ and maps/";

/// A file inside the binary.
struct BuiltInFile {
    /// Such as `maps/stunt/first-light.ron`.
    path: &'static str,
    bytes: &'static [u8],
    /// An unlisted map is carried only because a listed one names it.
    is_listed: bool,
}

/// Written by `build.rs`, and empty in a dev build.
static BUILT_IN: &[BuiltInFile] = include!(concat!(env!("OUT_DIR"), "/built_in.rs"));

#[derive(Clone, Debug)]
pub struct Library {
    /// Folders that hold `assets/` and `maps/`. The first to have a file wins.
    pub roots: Vec<PathBuf>,
}

impl Library {
    pub fn from_environment() -> Self {
        let roots = [files::content_folder(), player_folder()];
        Self {
            roots: roots.into_iter().flatten().collect(),
        }
    }

    /// The names of the files in `folder` that have one of these endings. [`layout::audit`] reports the other files.
    pub fn names(&self, folder: &str, endings: &[&str]) -> BTreeSet<Name> {
        let mut paths = Vec::new();
        for root in &self.roots {
            let entries = files::list(&root.join(folder)).unwrap_or_default();
            let files = entries.into_iter().filter(Entry::is_file);
            paths.extend(files.map(|file| file.path));
        }
        for file in BUILT_IN {
            if file.is_listed && Path::new(file.path).parent() == Some(folder.as_ref()) {
                paths.push(file.path.into());
            }
        }
        paths
            .iter()
            .filter(|path| has_ending(path, endings))
            .filter_map(|path| name_of(path).ok())
            .collect()
    }

    /// Whether it lacks the game's own assets, judged by the font, which every picture needs.
    pub fn lacks_the_games_assets(&self) -> bool {
        self.names(Font::FOLDER, &["ron"]).is_empty()
    }
}

/// Which cars a course is built with.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Company {
    /// The entries, and the rivals if the map has them.
    #[default]
    Usual,
    /// The rivals too, even on a map where each of them has to drive alone.
    Cup,
    /// The entries' cars, of any class, to be looked at and not driven.
    Showroom,
}

/// Reads from a library, and remembers every path on which the result depends.
pub struct Loader<'a> {
    pub library: &'a Library,
    /// What each seat has chosen. A course has a car for each, and at least one.
    pub entries: Vec<car::Entry>,
    pub company: Company,
    /// For the editor, where scenery would move about with every change.
    pub skips_scenery: bool,
    dependencies: RefCell<Watchlist>,
    /// For each folder that has been searched, its files whose endings are not in lower case. There are seldom any.
    unusual_spellings: RefCell<BTreeMap<PathBuf, Vec<Entry>>>,
}

impl<'a> Loader<'a> {
    pub fn new(library: &'a Library) -> Self {
        Self {
            library,
            entries: Vec::new(),
            company: Company::Usual,
            skips_scenery: false,
            dependencies: RefCell::default(),
            unusual_spellings: RefCell::default(),
        }
    }

    /// How many seats a course needs cars for.
    pub fn seat_count(&self) -> usize {
        self.entries.len().max(1)
    }

    pub fn with_entries(self, entries: Vec<car::Entry>) -> Self {
        Self { entries, ..self }
    }

    /// The files that were read, those that would have been had they existed, and the folders that were listed.
    pub fn dependencies(&self) -> Watchlist {
        self.dependencies.borrow().clone()
    }

    pub fn read(&self, path: &Path) -> Result<Source> {
        self.dependencies.borrow_mut().add(path);
        Source::read(path)
    }

    /// As [`Library::names`].
    pub fn names(&self, folder: &str, endings: &[&str]) -> BTreeSet<Name> {
        for root in &self.library.roots {
            self.dependencies.borrow_mut().add(&root.join(folder));
        }
        self.library.names(folder, endings)
    }

    /// The file at `path`, whose ending is in lower case, or else one that differs only in the case of its ending.
    pub fn locate(&self, path: &Path) -> Option<PathBuf> {
        let mut dependencies = self.dependencies.borrow_mut();
        if dependencies.add(path) && files::is_file(path) {
            return Some(path.to_owned());
        }

        let folder = path.parent()?;
        let ending = path.extension()?.to_str()?;
        dependencies.add_searched_folder(folder);
        let mut unusual_spellings = self.unusual_spellings.borrow_mut();
        let entries = unusual_spellings
            .entry(folder.to_owned())
            .or_insert_with(|| list_unusual_spellings(folder));
        let found = sibling_among(entries, path, &[ending])?;
        dependencies.add(found);
        Some(found.to_owned())
    }

    /// Every `folder/name` with one of these endings, from the one that wins. Each is read when it is asked for.
    pub fn versions(
        &self,
        folder: &str,
        name: &Name,
        endings: &[&str],
    ) -> impl Iterator<Item = Result<Source>> {
        let stem = format!("{folder}/{name}.");
        let mut candidates = Vec::new();
        for root in &self.library.roots {
            for ending in endings {
                candidates.push(root.join(format!("{stem}{ending}")));
            }
        }

        let on_disk = candidates
            .into_iter()
            .filter_map(|candidate| self.locate(&candidate))
            .map(|path| Source::read(&path));
        let built_in = endings
            .iter()
            .filter_map(move |ending| built_in(&stem, ending))
            .map(Ok);
        on_disk.chain(built_in)
    }

    /// `folder/name`, with the first of `endings` that exists.
    pub fn find(&self, folder: &str, name: &Name, endings: &[&str]) -> Result<Option<Source>> {
        self.versions(folder, name, endings).next().transpose()
    }

    /// As [`Self::find`], but a missing file is an error, which points into the file that named it.
    pub fn require(
        &self,
        folder: &str,
        name: &Name,
        endings: &[&str],
        named_in: Option<&Source>,
    ) -> Result<Source> {
        if let Some(source) = self.find(folder, name, endings)? {
            return Ok(source);
        }

        let hint = if self.library.lacks_the_games_assets() {
            format!("; {NO_CONTENT_HINT}")
        } else {
            let known = self.library.names(folder, endings);
            suggestion(name, known.iter().map(|name| &**name))
        };
        let message = format!("there is no {folder}/{name}.{}{hint}", endings[0]);
        Err(match named_in {
            Some(source) => source.error_at_name(name, &message),
            None => Error::new(&message),
        })
    }

    /// Reads the RON asset of this type and name.
    pub fn asset<T: Asset>(&self, name: &Name, named_in: Option<&Source>) -> Result<(T, Source)> {
        let source = self.require(T::FOLDER, name, &["ron"], named_in)?;
        Ok((T::read(self, &source)?, source))
    }
}

fn list_unusual_spellings(folder: &Path) -> Vec<Entry> {
    let mut entries = files::list(folder).unwrap_or_default();
    entries.retain(|entry| {
        let ending = entry.path.extension().unwrap_or_default();
        ending.as_encoded_bytes().iter().any(u8::is_ascii_uppercase)
    });
    entries
}

/// The built-in file whose path is `stem`, which ends with its dot, and then `ending` in any case.
fn built_in(stem: &str, ending: &str) -> Option<Source> {
    let file = BUILT_IN.iter().find(|file| {
        let own_ending = file.path.strip_prefix(stem);
        own_ending.is_some_and(|own| own.eq_ignore_ascii_case(ending))
    })?;
    Some(Source {
        label: file.path.into(),
        bytes: Cow::Borrowed(file.bytes),
    })
}

/// A kind of RON file, and the folder that holds it.
pub trait Asset: DeserializeOwned {
    const FOLDER: &'static str;

    fn read(_: &Loader, source: &Source) -> Result<Self> {
        source.parse()
    }
}
