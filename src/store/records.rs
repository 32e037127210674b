//! The player's best runs. A record is a replay, filed under the map, tuning and physics that it was set on.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
};

use crate::{
    content::{Error, Result, Source},
    sim::{
        race::Rules,
        replay::{ENDING, Replay},
    },
    world::{Course, fingerprint},
};

#[derive(Clone, Debug)]
pub struct Records {
    folder: PathBuf,
}

impl Records {
    pub fn new(player_folder: &Path) -> Self {
        Self { folder: player_folder.join("records") }
    }

    pub fn path(&self, course: &Course) -> PathBuf {
        let (id, version) = (&course.card.id, fingerprint(&(course.fingerprints, Rules::of(course).physics_version)));
        self.folder.join(id.mode.name()).join(format!("{}.{version:016x}.{ENDING}", id.name))
    }

    pub fn best(&self, course: &Course) -> Result<Option<Replay>> {
        let path = self.path(course);
        path.exists().then(|| Replay::read(&Source::read(&path)?)).transpose()
    }

    /// Keeps a finished run if it beats the record, and says whether it did.
    pub fn offer(&self, course: &Course, run: &Replay) -> Result<bool> {
        let Some(time_ms) = run.finish_ms else { return Ok(false) };
        let path = self.path(course);
        let failed = |error| Error::in_file(path.display(), format!("cannot save the record: {error}"));
        // Another running game may have set a better time since this one last looked.
        let lock =
            fs::create_dir_all(&self.folder).and_then(|()| File::create(self.folder.join("lock"))).map_err(failed)?;
        lock.lock().map_err(failed)?;
        match self.best(course) {
            Ok(Some(best)) if best.finish_ms.is_some_and(|best_ms| best_ms <= time_ms) => return Ok(false),
            Ok(_) => {}
            Err(_) => super::set_aside(&path)?,
        }
        super::save(&path, &run.to_bytes()?).map(|()| true)
    }
}
