//! What the player keeps, and the one safe way to write a file.

pub mod records;
pub mod settings;

use std::{
    fs,
    io::{self, Write},
    path::Path,
};

use crate::content::{Error, Result};

/// Writes a whole file or nothing: a kill or a full disk leaves the old one as it was.
pub fn save(path: &Path, bytes: &[u8]) -> Result<()> {
    write_beside_and_rename(path, bytes)
        .map_err(|error| Error::in_file(path.display(), format!("cannot write it: {error}")))
}

/// Keeps a file that cannot be read, which a newer game may have written, under another name.
fn set_aside(path: &Path) -> Result<()> {
    let mut names = (1..).map(|number: u32| path.with_extension(format!("unreadable-{number}")));
    let renamed = fs::rename(path, names.find(|name| !name.exists()).unwrap_or_default());
    renamed.map_err(|error| Error::in_file(path.display(), format!("cannot move it aside: {error}")))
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
