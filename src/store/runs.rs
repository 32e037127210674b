//! The last runs on each map, kept whether they were records or not.

use std::{
    fs,
    path::{Path, PathBuf},
};

use crate::{
    content::Result,
    sim::replay::{ENDING, Replay},
};

pub const KEPT: usize = 5;

pub fn keep(player_folder: &Path, run: &Replay) -> Result<()> {
    let map = &run.setup.map;
    let folder = player_folder
        .join("last-runs")
        .join(map.mode.name())
        .join(&*map.name);
    super::save(
        &folder.join(format!("{}.{ENDING}", super::unique_name())),
        &run.to_bytes()?,
    )?;
    // Only what this wrote is ever removed.
    let is_own = |path: &&PathBuf| {
        path.file_stem()
            .and_then(|stem| stem.to_str())
            .is_some_and(super::is_unique_name)
    };
    newest_in(&folder)
        .iter()
        .filter(is_own)
        .skip(KEPT)
        .for_each(|old| drop(fs::remove_file(old)));
    Ok(())
}

/// Every replay in a folder and those within it, the newest first.
pub fn newest_in(folder: &Path) -> Vec<PathBuf> {
    let mut files = super::files_in(folder).unwrap_or_default();
    files.retain(|path| path.extension().is_some_and(|ending| ending == ENDING));
    files.sort_by_cached_key(|path| {
        std::cmp::Reverse((
            fs::metadata(path)
                .and_then(|metadata| metadata.modified())
                .ok(),
            path.clone(),
        ))
    });
    files
}
