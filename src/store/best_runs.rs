//! The five best runs on each map, in any car and against any rivals.
//!
//! They are in `best-runs/MODE/NAME/VERSION/`, where `VERSION` is a fingerprint of the map and the physics.

use std::path::{Path, PathBuf};

use super::{is_unique_name, save, unique_name};
use crate::{
    content::{Result, Source, library::file_names::has_ending},
    platform::files,
    sim::{
        race::Rules,
        replay::{ENDING, Replay},
    },
    world::{Course, fingerprint},
};

pub const KEPT: usize = 5;

pub struct BestRun {
    pub path: PathBuf,
    pub run: Replay,
    pub score_or_time: u32,
}

/// The best first. Of two that are level, the earlier stays ahead.
pub fn list(player_folder: &Path, course: &Course) -> Vec<BestRun> {
    // A replay that the player has renamed or put there, or that cannot be read, is neither listed nor removed.
    let read = |path: PathBuf| {
        let is_own =
            has_ending(&path, &[ENDING]) && is_unique_name(&path.file_stem()?.to_string_lossy());
        let source = Source::read(is_own.then_some(&path)?).ok()?;
        let run = Replay::read(&source).ok()?;
        Some(BestRun {
            score_or_time: run.score_or_time()?,
            path,
            run,
        })
    };
    let entries = files::list(&folder(player_folder, course)).unwrap_or_default();
    let mut runs: Vec<BestRun> = entries
        .into_iter()
        .filter_map(|entry| read(entry.path))
        .collect();
    let measure = course.card.measure;
    runs.sort_by_cached_key(|best| (measure.shortfall(best.score_or_time, 0), best.path.clone()));
    runs
}

/// Keeps a run if it is among the best, and gives its position there, from 0.
pub fn offer(player_folder: &Path, course: &Course, run: &Replay) -> Result<Option<usize>> {
    let Some(result) = run.score_or_time().filter(|_| !run.is_assisted) else {
        return Ok(None);
    };
    let kept = list(player_folder, course);
    let measure = course.card.measure;
    let position = kept.partition_point(|best| measure.shortfall(result, best.score_or_time) >= 0);
    if position >= KEPT {
        return Ok(None);
    }

    let path = folder(player_folder, course).join(format!("{}.{ENDING}", unique_name()));
    save(&path, &run.to_bytes()?)?;
    for beaten in kept.iter().skip(KEPT - 1) {
        // Another running game may have removed it first.
        let _ = files::remove(&beaten.path);
    }
    Ok(Some(position))
}

fn folder(player_folder: &Path, course: &Course) -> PathBuf {
    let id = &course.card.id;
    let version = fingerprint(&(course.fingerprints.map, Rules::of(course).physics_version));
    player_folder
        .join("best-runs")
        .join(id.mode.name())
        .join(&*id.name)
        .join(format!("{version:016x}"))
}
