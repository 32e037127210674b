//! The player's best runs. A record is a replay, filed under the map, tuning and physics that it was set on.

use std::{
    fs,
    path::{Path, PathBuf},
};

use crate::{
    content::{Result, Side, Source},
    sim::{
        race::{Rivals, Rules},
        replay::{ENDING, Replay},
    },
    world::{Course, fingerprint},
};

#[derive(Clone, Debug)]
pub struct Records {
    folder: PathBuf,
    rivals: Rivals,
}

impl Records {
    pub fn new(player_folder: &Path) -> Self {
        Self {
            folder: player_folder.join("records"),
            rivals: Rivals::default(),
        }
    }

    /// A map with rivals keeps records for each level of them, and for time trials.
    pub fn against(self, rivals: Rivals) -> Self {
        Self { rivals, ..self }
    }

    /// The folder of a course's records, and how their names start.
    fn place(&self, course: &Course) -> (PathBuf, String) {
        let (id, version) = (
            &course.card.id,
            fingerprint(&(course.fingerprints, Rules::of(course).physics_version)),
        );
        let event = if course.card.has_rivals {
            format!("{:?}.", self.rivals).to_lowercase()
        } else {
            String::new()
        };
        (
            self.folder.join(id.mode.name()),
            format!("{}.{event}{version:016x}", id.name),
        )
    }

    pub fn path(&self, course: &Course, route: &[Side]) -> PathBuf {
        let (folder, start) = self.place(course);
        folder.join(format!(
            "{start}{}.{ENDING}",
            route
                .iter()
                .map(|&side| ["-L", "-R"][side as usize])
                .collect::<String>()
        ))
    }

    /// The record for one way through a map's forks.
    pub fn on_route(&self, course: &Course, route: &[Side]) -> Result<Option<Replay>> {
        let path = self.path(course, route);
        path.exists()
            .then(|| Replay::read(&Source::read(&path)?))
            .transpose()
    }

    /// The best by any route.
    pub fn best(&self, course: &Course) -> Result<Option<Replay>> {
        let (folder, start) = self.place(course);
        let is_record = |name: &str| name.starts_with(&start) && name.ends_with(ENDING);
        let files = fs::read_dir(folder)
            .into_iter()
            .flatten()
            .flatten()
            .filter(|file| file.file_name().to_str().is_some_and(is_record));
        let runs = files
            .map(|file| Replay::read(&Source::read(&file.path())?))
            .collect::<Result<Vec<_>>>()?;
        Ok(runs.into_iter().min_by_key(|run| {
            run.mark()
                .map_or(i64::MAX, |mark| course.card.measure.shortfall(mark, 0))
        }))
    }

    /// Keeps a run if it beats the record for its route, and says whether it did.
    pub fn offer(&self, course: &Course, run: &Replay) -> Result<bool> {
        let Some(mark) = run.mark().filter(|_| !run.is_helped) else {
            return Ok(false);
        };
        let path = self.path(course, &run.route);
        // Another running game may have set a better time since this one last looked.
        let _lock = super::lock(&self.folder, &path)?;
        match self.on_route(course, &run.route) {
            Ok(Some(best))
                if best
                    .mark()
                    .is_some_and(|best| course.card.measure.shortfall(mark, best) >= 0) =>
            {
                return Ok(false);
            }
            Ok(_) => {}
            Err(_) => super::set_aside(&path)?,
        }
        super::save(&path, &run.to_bytes()?).map(|()| true)
    }
}
