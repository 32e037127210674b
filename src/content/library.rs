//! Finds content: in `OVERDRAW_CONTENT`, then the player's folder, then inside the binary.

use std::{
    borrow::Cow,
    cell::RefCell,
    collections::BTreeSet,
    env, fs,
    path::{Path, PathBuf},
};

use etcetera::BaseStrategy;
use serde::de::DeserializeOwned;

use super::{Error, Name, Result, Source, error::suggestion, watchlist::Watchlist};

/// Each file's path, its bytes, and whether it shows in lists.
static BUILT_IN: &[(&str, &[u8], bool)] = include!(concat!(env!("OUT_DIR"), "/built_in.rs"));

/// Where settings, records, replays and the player's own content are kept.
pub fn player_folder() -> Option<PathBuf> {
    folder_from("OVERDRAW_HOME").or_else(|| {
        Some(
            etcetera::choose_base_strategy()
                .ok()?
                .data_dir()
                .join("overdraw"),
        )
    })
}

fn folder_from(variable: &str) -> Option<PathBuf> {
    std::path::absolute(env::var_os(variable)?).ok()
}

#[derive(Clone, Debug)]
pub struct Library {
    /// Folders that hold `assets/` and `maps/`. The first to have a file wins.
    pub roots: Vec<PathBuf>,
}

impl Library {
    pub fn from_environment() -> Self {
        Self {
            roots: [folder_from("OVERDRAW_CONTENT"), player_folder()]
                .into_iter()
                .flatten()
                .collect(),
        }
    }

    /// The names of the files in `folder` that have one of these endings.
    pub fn names(&self, folder: &str, endings: &[&str]) -> BTreeSet<Name> {
        let on_disk = self
            .roots
            .iter()
            .flat_map(|root| fs::read_dir(root.join(folder)))
            .flatten()
            .flatten();
        let built_in = BUILT_IN.iter().filter(|(path, _, is_listed)| {
            *is_listed && Path::new(path).parent() == Some(folder.as_ref())
        });
        on_disk
            .map(|entry| entry.path())
            .chain(built_in.map(|(path, ..)| path.into()))
            .filter(|path| {
                endings
                    .iter()
                    .any(|ending| path.extension().is_some_and(|own| own == *ending))
            })
            .filter_map(|path| Name::try_from(path.file_stem()?.to_str()?.to_owned()).ok())
            .collect()
    }
}

/// Reads from a library, and remembers every path on which the result depends.
pub struct Loader<'a> {
    pub library: &'a Library,
    /// The livery that the player has chosen.
    pub livery: Option<Name>,
    /// For the editor, where scenery would move about with every change.
    pub skips_scenery: bool,
    tried: RefCell<Watchlist>,
}

impl<'a> Loader<'a> {
    pub fn new(library: &'a Library) -> Self {
        Self {
            library,
            livery: None,
            skips_scenery: false,
            tried: RefCell::default(),
        }
    }

    pub fn with_livery(self, livery: Option<Name>) -> Self {
        Self { livery, ..self }
    }

    /// The files that were read, those that would have been had they existed, and the folders that were listed.
    pub fn dependencies(&self) -> Watchlist {
        self.tried.borrow().clone()
    }

    pub fn read(&self, path: &Path) -> Result<Source> {
        self.tried.borrow_mut().add(path);
        Source::read(path)
    }

    /// As [`Library::names`].
    pub fn names(&self, folder: &str, endings: &[&str]) -> BTreeSet<Name> {
        self.library
            .roots
            .iter()
            .for_each(|root| _ = self.tried.borrow_mut().add(&root.join(folder)));
        self.library.names(folder, endings)
    }

    /// Every `folder/name` with one of these endings, from the one that wins. Each is read when it is asked for.
    pub fn versions(
        &self,
        folder: &str,
        name: &Name,
        endings: &[&str],
    ) -> impl Iterator<Item = Result<Source>> {
        let files: Vec<String> = endings
            .iter()
            .map(|ending| format!("{folder}/{name}.{ending}"))
            .collect();
        let paths: Vec<PathBuf> = self
            .library
            .roots
            .iter()
            .flat_map(|root| files.iter().map(|file| root.join(file)))
            .collect();
        let on_disk = paths
            .into_iter()
            .filter(|path| self.tried.borrow_mut().add(path) && path.is_file());
        let built_in = files.into_iter().filter_map(|label| {
            let (_, bytes, _) = BUILT_IN.iter().find(|(path, ..)| *path == label)?;
            Some(Ok(Source {
                bytes: Cow::Borrowed(*bytes),
                label,
            }))
        });
        on_disk.map(|path| Source::read(&path)).chain(built_in)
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
        self.find(folder, name, endings)?.ok_or_else(|| {
            let known = self.library.names(folder, endings);
            let hint = if self.library.names("assets/fonts", &["ron"]).is_empty() {
                "; set OVERDRAW_CONTENT to the folder that holds assets/ and maps/".into()
            } else {
                suggestion(name, known.iter().map(|name| &**name))
            };
            let message = format!("there is no {folder}/{name}.{}{hint}", endings[0]);
            named_in.map_or_else(
                || Error::new(&message),
                |source| source.error_at_name(name, &message),
            )
        })
    }

    /// Reads the RON asset of this type and name.
    pub fn asset<T: Asset>(&self, name: &Name, named_in: Option<&Source>) -> Result<(T, Source)> {
        let source = self.require(T::FOLDER, name, &["ron"], named_in)?;
        Ok((T::read(self, &source)?, source))
    }
}

/// A kind of RON file, and the folder that holds it.
pub trait Asset: DeserializeOwned {
    const FOLDER: &'static str;

    fn read(_: &Loader, source: &Source) -> Result<Self> {
        source.parse()
    }
}
