//! The last runs on each map, kept whether they were records or not, and runs that are exported.

use std::{
    cmp::Reverse,
    path::{Path, PathBuf},
};

use super::{is_unique_name, save, unique_name};
use crate::{
    content::{Name, Result, Source, library::file_names::has_ending, medals::Measure},
    platform::files,
    sim::replay::{ENDING, Replay, SeatRun},
    world::Course,
};

/// How many runs are kept for each map.
pub const KEPT: usize = 5;
/// The folder of what the theatre saves.
pub const EXPORTS: &str = "exports";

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

/// Saves a run in `exports/` under a name that a friend can read, such as `Pine Loop - 1m 02.345s - Terrier`.
/// An earlier export of that name is kept.
pub fn export(player_folder: &Path, course: &Course, run: &Replay) -> Result<PathBuf> {
    const MAX_TITLE_LETTERS: usize = 28;

    let measure = course.card.measure;
    let winner = run.seats.iter().min_by_key(|seat| seat.place);
    let result = match winner.and_then(SeatRun::score_or_time) {
        Some(time_ms) if measure == Measure::Time => {
            measure.show(time_ms).to_string().replace(':', "m ") + "s"
        }
        Some(score) => measure.show(score).to_string(),
        None => "unfinished".into(),
    };
    let title: String = course.card.title.chars().take(MAX_TITLE_LETTERS).collect();
    let mut parts = vec![title, result];
    if run.setup.is_together() {
        parts.push(Vec::from_iter(run.setup.seats.iter().map(|seat| &*seat.name)).join(", "));
    } else {
        parts.push(course.field.seat(0).car.title.clone());
    }
    parts.retain(|part| !part.is_empty());

    let bytes = run.to_bytes()?;
    let folder = player_folder.join(EXPORTS);
    let name = Name::like(&parts.join(" - "));
    let mut paths = name
        .numbered()
        .map(|name| folder.join(format!("{name}.{ENDING}")));
    let is_free = |path: &PathBuf| {
        !files::exists(path) || Source::read(path).is_ok_and(|old| old.bytes == bytes)
    };
    let path = paths.find(is_free).expect("the numbered names never end");
    save(&path, &bytes)?;
    Ok(path)
}
