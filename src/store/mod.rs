//! What the player keeps, and the one safe way to write a file.

pub mod career;
pub mod records;
pub mod report;
pub mod runs;
pub mod settings;

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    time::SystemTime,
};

use serde::{Serialize, de::DeserializeOwned};

use crate::content::{Error, Result, Source, source::to_ron};

/// A RON file in the player's folder.
pub trait Saved: Default + Serialize + DeserializeOwned {
    const FILE: &'static str;

    fn load(player_folder: &Path) -> Result<Self> {
        let path = player_folder.join(Self::FILE);
        if path.exists() {
            Source::read(&path)?.parse()
        } else {
            Ok(Self::default())
        }
    }

    /// Changes what the file holds now, which another running game may have written.
    fn update(player_folder: &Path, change: impl FnOnce(&mut Self)) -> Result<()> {
        let path = player_folder.join(Self::FILE);
        let _lock = lock(player_folder, &path)?;
        let mut value =
            Self::load(player_folder).or_else(|_| set_aside(&path).map(|()| Self::default()))?;
        change(&mut value);
        save(&path, to_ron(&value, 2)?.as_bytes())
    }
}

/// Waits until no other game is changing a folder, and keeps them out while `file` is saved.
fn lock(folder: &Path, file: &Path) -> Result<fs::File> {
    let lock = fs::create_dir_all(folder).and_then(|()| fs::File::create(folder.join("lock")));
    lock.and_then(|lock| lock.lock().map(|()| lock))
        .map_err(|error| Error::in_file(file.display(), format!("cannot save it: {error}")))
}

/// For a new file. Later names sort later, and no other game makes the same.
pub fn unique_name() -> String {
    let now = SystemTime::now()
        .duration_since(SystemTime::UNIX_EPOCH)
        .unwrap_or_default();
    format!("{:016}-{}", now.as_micros(), std::process::id())
}

fn is_unique_name(name: &str) -> bool {
    name.split_once('-').is_some_and(|(time, _)| {
        time.len() == 16
            && name
                .bytes()
                .all(|byte| byte.is_ascii_digit() || byte == b'-')
    })
}

/// In a folder and those within it, in order.
pub fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)
        .map_err(|error| Error::in_file(folder.display(), error))?
        .flatten()
    {
        files.extend(if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            files_in(&entry.path())?
        } else {
            vec![entry.path()]
        });
    }
    files.sort();
    Ok(files)
}

/// Writes a whole file or nothing: a kill or a full disk leaves the old one as it was.
pub fn save(path: &Path, bytes: &[u8]) -> Result<()> {
    write_beside_and_rename(path, bytes)
        .map_err(|error| Error::in_file(path.display(), format!("cannot save it: {error}")))
}

/// Keeps a file that cannot be read, which a newer game may have written, under another name.
fn set_aside(path: &Path) -> Result<()> {
    let mut names = (1..).map(|number: u32| path.with_extension(format!("unreadable-{number}")));
    let renamed = fs::rename(path, names.find(|name| !name.exists()).unwrap_or_default());
    renamed
        .map_err(|error| Error::in_file(path.display(), format!("cannot move it aside: {error}")))
}

fn write_beside_and_rename(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // A device or a pipe must be written to, not replaced.
    if path.exists() && !path.is_file() {
        return fs::write(path, bytes);
    }
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;
    let mut file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(&path)?;
    Ok(())
}
