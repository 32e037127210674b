//! The files that something was made from, as they were then.
//!
//! Changes are found by polling. Looking at a few hundred files is cheap, and sees saves by rename, on any file system.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use super::library::file_names::with_lower_case_ending;
use crate::platform::files::{self, Stamp};

#[derive(Clone, Debug, Default)]
pub struct Watchlist {
    /// Files and folders. One that did not exist has no stamp.
    paths: BTreeMap<PathBuf, Option<Stamp>>,
    /// The folders in which a missing file might appear with its ending in another case, such as `floor.PNG`.
    searched_folders: BTreeMap<PathBuf, Option<Stamp>>,
}

impl Watchlist {
    /// Call before reading a file or listing a folder. Returns whether it exists.
    pub fn add(&mut self, path: &Path) -> bool {
        self.paths
            .entry(path.to_owned())
            .or_insert_with(|| files::stamp(path))
            .is_some()
    }

    /// Call before searching a folder for a missing file. Unrelated files in that folder do not count as changes.
    pub(super) fn add_searched_folder(&mut self, folder: &Path) {
        self.searched_folders
            .entry(folder.to_owned())
            .or_insert_with(|| files::stamp(folder));
    }

    /// The paths that existed when they were added.
    pub fn existing(&self) -> impl Iterator<Item = &Path> {
        self.paths
            .iter()
            .filter(|(_, stamp)| stamp.is_some())
            .map(|(path, _)| path.as_path())
    }

    /// The name of something that has been saved, made or removed since; a file's rather than its folder's.
    pub fn changed(&self) -> Option<String> {
        let path = self.changed_path().or_else(|| self.new_spelling())?;
        let name = path.file_name().unwrap_or_default();
        Some(name.to_string_lossy().into())
    }

    fn changed_path(&self) -> Option<PathBuf> {
        // A file sorts after its folder, so the search starts from the end.
        self.paths
            .iter()
            .rfind(|(path, stamp)| files::stamp(path) != **stamp)
            .map(|(path, _)| path.clone())
    }

    /// A file that was missing, and is now there with its ending in another case.
    fn new_spelling(&self) -> Option<PathBuf> {
        let is_new_spelling = |path: &PathBuf| {
            let usual_spelling = self.paths.get(&with_lower_case_ending(path));
            usual_spelling.is_some_and(Option::is_none) && !self.paths.contains_key(path)
        };
        self.searched_folders
            .iter()
            .filter(|(folder, stamp)| files::stamp(folder) != **stamp)
            .flat_map(|(folder, _)| files::list(folder).unwrap_or_default())
            .map(|entry| entry.path)
            .find(is_new_spelling)
    }
}
