//! The files that something was made from, as they were then.
//!
//! Looking at a few hundred files is cheap, and sees saves by rename, on any file system.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    time::SystemTime,
};

/// When a file was changed and how long it is, if it exists.
type Stamp = Option<(SystemTime, u64)>;

#[derive(Clone, Debug, Default)]
pub struct Watchlist(BTreeMap<PathBuf, Stamp>);

fn stamp(path: &Path) -> Stamp {
    fs::metadata(path)
        .ok()
        .and_then(|metadata| Some((metadata.modified().ok()?, metadata.len())))
}

impl Watchlist {
    /// Call before reading a file or listing a folder. Returns whether it exists.
    pub fn add(&mut self, path: &Path) -> bool {
        self.0
            .entry(path.to_owned())
            .or_insert_with(|| stamp(path))
            .is_some()
    }

    /// The name of one that has been saved, made or removed since; a file's rather than a folder's.
    pub fn changed(&self) -> Option<String> {
        let (path, _) = self.0.iter().rfind(|(path, seen)| stamp(path) != **seen)?;
        Some(
            path.file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into(),
        )
    }
}
