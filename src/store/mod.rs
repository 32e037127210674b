//! What the player keeps: settings, progress, records, best and last runs and bug reports.

pub mod best_runs;
pub mod career;
pub mod records;
pub mod report;
pub mod runs;
pub mod settings;

use std::{
    io,
    path::{Path, PathBuf},
};

use serde::{Serialize, de::DeserializeOwned};

use crate::{
    content::{Error, Result, Source, source::to_ron},
    platform::{self, clock, files},
};

/// The digits of the time in a unique name.
const TIME_DIGITS: usize = 16;

/// A RON file in the player's folder.
pub trait Saved: Default + Serialize + DeserializeOwned {
    const FILE: &'static str;

    /// Brings what an earlier version wrote up to this one.
    fn migrate(&mut self) {}

    /// A missing file gives the defaults.
    fn load(player_folder: &Path) -> Result<Self> {
        let path = player_folder.join(Self::FILE);
        if !files::exists(&path) {
            return Ok(Self::default());
        }
        let mut value: Self = Source::read(&path)?.parse()?;
        value.migrate();
        Ok(value)
    }

    /// Changes what the file holds now, which another running game may have written.
    fn update(player_folder: &Path, change: impl FnOnce(&mut Self)) -> Result<()> {
        let path = player_folder.join(Self::FILE);
        let _lock = lock(player_folder, &path)?;
        let mut value = match Self::load(player_folder) {
            Ok(value) => value,
            Err(_) => {
                set_aside(&path)?;
                Self::default()
            }
        };
        change(&mut value);
        save(&path, to_ron(&value, 2)?.as_bytes())
    }
}

/// As [`files::replace`], with an error that names the file.
pub fn save(path: &Path, bytes: &[u8]) -> Result<()> {
    files::replace(path, bytes).map_err(|error| cannot_save(path, error))
}

/// As [`files::list_recursively`], with an error that names the folder.
pub fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    files::list_recursively(folder).map_err(|error| Error::in_file(folder.display(), error))
}

/// A name for a new file, `MICROSECONDS-PROCESS`. Later names sort later, and no other game makes the same.
pub fn unique_name() -> String {
    let microseconds = clock::unix_time().as_micros();
    format!("{microseconds:0TIME_DIGITS$}-{}", platform::process_id())
}

fn is_unique_name(name: &str) -> bool {
    let is_number = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    name.split_once('-').is_some_and(|(time, process)| {
        time.len() == TIME_DIGITS && is_number(time) && is_number(process)
    })
}

/// Waits until no other game is changing a folder, and keeps them out while `file` is saved.
fn lock(folder: &Path, file: &Path) -> Result<files::Lock> {
    files::lock(folder).map_err(|error| cannot_save(file, error))
}

/// Keeps a file that cannot be read, which a newer game may have written, as `NAME.unreadable-N`.
fn set_aside(path: &Path) -> Result<()> {
    match files::rename_aside(path, "unreadable") {
        Ok(_) => Ok(()),
        Err(error) => Err(Error::in_file(
            path.display(),
            format!("cannot move it aside: {error}"),
        )),
    }
}

fn cannot_save(path: &Path, error: io::Error) -> Error {
    Error::in_file(path.display(), format!("cannot save it: {error}"))
}
