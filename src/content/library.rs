//! Finds content: in `OVERDRAW_CONTENT`, then the player's folder, then inside the binary.

use std::{
    borrow::Cow,
    cell::RefCell,
    collections::BTreeSet,
    env, fs,
    path::{Path, PathBuf},
};

use etcetera::BaseStrategy;
use include_dir::Dir;
use serde::de::DeserializeOwned;

use super::{Error, Name, Result, Source, error::suggestion};

#[cfg(not(debug_assertions))]
static BUILT_IN: &[(&str, Dir)] = &[
    ("assets", include_dir::include_dir!("$CARGO_MANIFEST_DIR/assets")),
    ("maps", include_dir::include_dir!("$CARGO_MANIFEST_DIR/maps")),
];
/// Debug builds carry nothing, so that editing content recompiles nothing.
#[cfg(debug_assertions)]
static BUILT_IN: &[(&str, Dir)] = &[];

/// Where settings, records, replays and the player's own content are kept.
pub fn player_folder() -> Option<PathBuf> {
    folder_from("OVERDRAW_HOME").or_else(|| Some(etcetera::choose_base_strategy().ok()?.data_dir().join("overdraw")))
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
        Self { roots: [folder_from("OVERDRAW_CONTENT"), player_folder()].into_iter().flatten().collect() }
    }

    /// The names of the files in `folder` that have one of these endings.
    pub fn names(&self, folder: &str, endings: &[&str]) -> BTreeSet<Name> {
        let on_disk = self.roots.iter().flat_map(|root| fs::read_dir(root.join(folder))).flatten().flatten();
        let built_in = built_in(folder).and_then(|(dir, inner)| dir.get_dir(inner)).into_iter().flat_map(Dir::files);
        on_disk
            .map(|entry| entry.path())
            .chain(built_in.map(|file| file.path().to_owned()))
            .filter(|path| endings.iter().any(|ending| path.extension().is_some_and(|own| own == *ending)))
            .filter_map(|path| Name::try_from(path.file_stem()?.to_str()?.to_owned()).ok())
            .collect()
    }
}

fn built_in(path: &str) -> Option<(&'static Dir<'static>, &str)> {
    let (top, inner) = path.split_once('/')?;
    BUILT_IN.iter().find(|(name, _)| *name == top).map(|(_, dir)| (dir, inner))
}

/// Reads from a library, and remembers every path on which the result depends.
pub struct Loader<'a> {
    pub library: &'a Library,
    /// The livery that the player has chosen.
    pub livery: Option<Name>,
    tried: RefCell<BTreeSet<PathBuf>>,
}

impl<'a> Loader<'a> {
    pub fn new(library: &'a Library) -> Self {
        Self { library, livery: None, tried: RefCell::default() }
    }

    /// The files that were read, and those that would have been had they existed.
    pub fn dependencies(self) -> BTreeSet<PathBuf> {
        self.tried.into_inner()
    }

    pub fn read(&self, path: &Path) -> Result<Source> {
        self.tried.borrow_mut().extend(std::path::absolute(path));
        Source::read(path)
    }

    /// `folder/name`, with the first of `endings` that exists.
    pub fn find(&self, folder: &str, name: &Name, endings: &[&str]) -> Result<Option<Source>> {
        let files = || endings.iter().map(|ending| format!("{folder}/{name}.{ending}"));
        for path in self.library.roots.iter().flat_map(|root| files().map(|file| root.join(file))) {
            self.tried.borrow_mut().insert(path.clone());
            if path.is_file() {
                return Source::read(&path).map(Some);
            }
        }
        Ok(files().find_map(|label| {
            let (dir, inner) = built_in(&label)?;
            Some(Source { bytes: Cow::Borrowed(dir.get_file(inner)?.contents()), label })
        }))
    }

    /// As [`Self::find`], but a missing file is an error, which points into the file that named it.
    pub fn require(&self, folder: &str, name: &Name, endings: &[&str], named_in: Option<&Source>) -> Result<Source> {
        self.find(folder, name, endings)?.ok_or_else(|| {
            let known = self.library.names(folder, endings);
            let hint = if known.is_empty() {
                "; set OVERDRAW_CONTENT to the folder that holds assets/ and maps/".into()
            } else {
                suggestion(name, known.iter().map(|name| &**name))
            };
            let message = format!("there is no {folder}/{name}.{}{hint}", endings[0]);
            named_in.map_or_else(|| Error::new(&message), |source| source.error_at_name(name, &message))
        })
    }

    /// Reads the RON asset of this type and name.
    pub fn asset<T: Asset>(&self, name: &Name, named_in: Option<&Source>) -> Result<(T, Source)> {
        let source = self.require(T::FOLDER, name, &["ron"], named_in)?;
        Ok((source.parse()?, source))
    }
}

/// A kind of RON file, and the folder that holds it.
pub trait Asset: DeserializeOwned {
    const FOLDER: &'static str;
}
