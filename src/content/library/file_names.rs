//! How a file's name divides into a [`Name`] and an ending.
//!
//! The ending follows the last dot, and may be in any case. The name is all before it, and its case matters.

use std::path::{Path, PathBuf};

use crate::{
    content::Name,
    platform::files::{self, Entry},
};

/// The endings of editors' temporary files.
const TEMPORARY_ENDINGS: &[&str] = &["swp", "swo", "tmp", "kate-swp"];
/// Files that Windows hides by an attribute, not by a dot.
const WINDOWS_HIDDEN: [&str; 2] = ["Thumbs.db", "desktop.ini"];

pub fn has_ending(path: impl AsRef<Path>, endings: &[&str]) -> bool {
    let own = path.as_ref().extension().unwrap_or_default();
    endings
        .iter()
        .any(|ending| own.eq_ignore_ascii_case(ending))
}

pub fn with_lower_case_ending(path: &Path) -> PathBuf {
    match path.extension() {
        Some(ending) => path.with_extension(ending.to_ascii_lowercase()),
        None => path.to_owned(),
    }
}

/// The name by which the library knows a file, or why it can have none.
pub fn name_of(path: &Path) -> Result<Name, String> {
    let stem = path.file_stem().unwrap_or_default();
    let stem = stem.to_str().ok_or("a name must be valid Unicode")?;
    match Name::fault(stem) {
        Some(fault) => Err(fault),
        None => Name::try_from(stem.to_owned()),
    }
}

/// The name of a file that was opened by its path, and so may be called anything.
pub fn nearest_name_of(path: &Path) -> Name {
    Name::like(&path.file_stem().unwrap_or_default().to_string_lossy())
}

/// Whether a file is hidden, or is an editor's backup or temporary file.
pub fn is_hidden_or_temporary(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with('.')
        || name.ends_with(['~', '#'])
        || WINDOWS_HIDDEN.contains(&&*name)
        || has_ending(path, TEMPORARY_ENDINGS)
}

/// The file beside `path` that has its name and one of these endings. Earlier endings win.
pub fn sibling(path: &Path, endings: &[&str]) -> Option<PathBuf> {
    let entries = files::list(path.parent()?).ok()?;
    sibling_among(&entries, path, endings).map(Path::to_owned)
}

/// As [`sibling`], in a folder that has been listed. Of two spellings of one ending, the lower case wins.
pub fn sibling_among<'a>(entries: &'a [Entry], path: &Path, endings: &[&str]) -> Option<&'a Path> {
    let stem = path.file_stem();
    endings.iter().find_map(|&ending| {
        entries
            .iter()
            .filter(|entry| entry.is_file())
            .map(|entry| entry.path.as_path())
            .filter(|other| other.file_stem() == stem && has_ending(other, &[ending]))
            .min_by_key(|other| other.extension() != Some(ending.as_ref()))
    })
}
