//! The last runs on each map, kept whether they were records or not.

use std::{
    cmp::Reverse,
    path::{Path, PathBuf},
};

use super::{is_unique_name, save, unique_name};
use crate::{
    content::{Result, library::file_names::has_ending},
    platform::files,
    sim::replay::{ENDING, Replay},
};

/// How many runs are kept for each map.
pub const KEPT: usize = 5;

/// Saves a run in `last-runs/MODE/NAME/`, and removes the oldest there. Races together have the folder `together` in
/// it, so that they push out none of the player's own.
pub fn keep(player_folder: &Path, run: &Replay) -> Result<()> {
    let map = &run.setup.map;
    let mut folder = player_folder
        .join("last-runs")
        .join(map.mode.name())
        .join(&*map.name);
    if run.setup.is_together() {
        folder.push("together");
    }
    let path = folder.join(format!("{}.{ENDING}", unique_name()));
    save(&path, &run.to_bytes()?)?;

    // A replay that the player has renamed, or put there, is never removed.
    let mut own_runs = newest_in(&folder);
    own_runs.retain(|path| path.parent() == Some(&folder));
    own_runs.retain(|path| is_unique_name(&path.file_stem().unwrap_or_default().to_string_lossy()));
    for old in own_runs.iter().skip(KEPT) {
        // Another running game may have removed it first.
        let _ = files::remove(old);
    }
    Ok(())
}

/// Every replay in a folder and those within it, the newest first.
pub fn newest_in(folder: &Path) -> Vec<PathBuf> {
    let mut paths = files::list_recursively(folder).unwrap_or_default();
    paths.retain(|path| has_ending(path, &[ENDING]));
    paths.sort_by_cached_key(|path| {
        let saved_at = files::stamp(path).map(|stamp| stamp.modified);
        Reverse((saved_at, path.clone()))
    });
    paths
}
