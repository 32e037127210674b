//! Reading, listing and safely replacing files. Nothing here keeps a file open, but for a [`Lock`].

use std::{
    env, fs,
    io::{self, ErrorKind, Read, Write},
    path::{self, Component, Path, PathBuf},
    time::SystemTime,
};

use etcetera::BaseStrategy;

/// How many broken links in a row are followed before they count as a loop. Linux has the same limit.
const MAX_LINKS: u32 = 40;

/// Where settings, records, replays and the player's own content are kept.
pub fn player_folder() -> Option<PathBuf> {
    if let Some(folder) = folder_in_variable("OVERDRAW_HOME") {
        return Some(folder);
    }
    let folders = etcetera::choose_base_strategy().ok()?;
    Some(folders.data_dir().join("overdraw"))
}

/// A folder of content that comes before the player's, such as a checkout.
pub fn content_folder() -> Option<PathBuf> {
    folder_in_variable("OVERDRAW_CONTENT")
}

fn folder_in_variable(variable: &str) -> Option<PathBuf> {
    path::absolute(env::var_os(variable)?).ok()
}

/// What a path leads to, after any links.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    File,
    Folder,
    /// A device or a pipe.
    Stream,
}

impl EntryKind {
    fn of(file_type: fs::FileType) -> Self {
        if file_type.is_file() {
            Self::File
        } else if file_type.is_dir() {
            Self::Folder
        } else {
            Self::Stream
        }
    }
}

/// `None` if nothing is there.
pub fn kind(path: &Path) -> Option<EntryKind> {
    Some(EntryKind::of(fs::metadata(path).ok()?.file_type()))
}

pub fn exists(path: &Path) -> bool {
    kind(path).is_some()
}

pub fn is_file(path: &Path) -> bool {
    kind(path) == Some(EntryKind::File)
}

pub fn is_folder(path: &Path) -> bool {
    kind(path) == Some(EntryKind::Folder)
}

/// Changes whenever a file is saved, or a folder gains or loses an entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    pub modified: SystemTime,
    pub length: u64,
}

/// `None` if nothing is there.
pub fn stamp(path: &Path) -> Option<Stamp> {
    let metadata = fs::metadata(path).ok()?;
    Some(Stamp {
        modified: metadata.modified().ok()?,
        length: metadata.len(),
    })
}

/// A whole file. One of more than `max_bytes` fails with [`ErrorKind::FileTooLarge`].
pub fn read(path: &Path, max_bytes: usize) -> io::Result<Vec<u8>> {
    let bytes = read_start(path, max_bytes.saturating_add(1))?;
    if bytes.len() > max_bytes {
        return Err(ErrorKind::FileTooLarge.into());
    }
    Ok(bytes)
}

/// A file's first `max_bytes`, or all of a shorter one.
pub fn read_start(path: &Path, max_bytes: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    fs::File::open(path)?
        .take(max_bytes as u64)
        .read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// One thing in a folder.
#[derive(Clone, Debug)]
pub struct Entry {
    pub path: PathBuf,
    /// `None` for a broken link.
    pub kind: Option<EntryKind>,
    pub is_link: bool,
}

impl Entry {
    pub fn is_file(&self) -> bool {
        self.kind == Some(EntryKind::File)
    }

    pub fn is_folder(&self) -> bool {
        self.kind == Some(EntryKind::Folder)
    }
}

/// What a folder holds, in order of name. The empty path, which is the parent of `a.ron`, is the current folder.
pub fn list(folder: &Path) -> io::Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for entry in fs::read_dir(Path::new(".").join(folder))? {
        let entry = entry?;
        let path = folder.join(entry.file_name());
        let file_type = entry.file_type()?;
        let is_link = file_type.is_symlink();
        let kind = if is_link {
            kind(&path)
        } else {
            Some(EntryKind::of(file_type))
        };
        entries.push(Entry {
            path,
            kind,
            is_link,
        });
    }
    entries.sort_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
    Ok(entries)
}

/// The files in a folder and in those within it, in order. A link is listed and not entered, since it may lead in a circle.
pub fn list_recursively(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in list(folder)? {
        if entry.is_folder() && !entry.is_link {
            paths.extend(list_recursively(&entry.path)?);
        } else {
            paths.push(entry.path);
        }
    }
    Ok(paths)
}

/// The one spelling of the place that [`replace`] would write to: absolute, with no links and no `..`.
///
/// Neither the file nor its folders need exist, so `absent/../map.ron` resolves as `map.ron` does.
pub fn resolve(path: &Path) -> io::Result<PathBuf> {
    fs::canonicalize(path).or_else(|_| resolve_by_components(path, MAX_LINKS))
}

fn resolve_by_components(path: &Path, links_left: u32) -> io::Result<PathBuf> {
    let mut resolved = PathBuf::new();
    for component in path::absolute(path)?.components() {
        if component == Component::ParentDir {
            resolved.pop();
            continue;
        }
        resolved.push(component);
        if let Ok(existing) = fs::canonicalize(&resolved) {
            resolved = existing;
        } else if let Ok(target) = fs::read_link(&resolved) {
            if links_left == 0 {
                return Err(io::Error::other("its links lead in a circle"));
            }
            resolved.pop();
            resolved = resolve_by_components(&resolved.join(target), links_left - 1)?;
        }
    }
    Ok(resolved)
}

/// Writes a whole file or nothing: a kill or a full disk leaves the old one as it was. Missing folders are made.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let resolved = resolve(path)?;
    // A device or a pipe must be written to, not replaced. Standard output has no resolved path when it is a pipe.
    for spelling in [path, &resolved] {
        if exists(spelling) && !is_file(spelling) {
            return fs::write(spelling, bytes);
        }
    }

    let folder = resolved.parent().unwrap_or(&resolved);
    fs::create_dir_all(folder)?;
    // A plain temporary file would be readable only by its owner.
    let mut file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(&resolved)?;
    Ok(())
}

/// Gives a file the ending `ENDING-N`, with the first number that is free, and returns its new path.
pub fn rename_aside(path: &Path, ending: &str) -> io::Result<PathBuf> {
    let free = (1..=u32::MAX)
        .map(|number| path.with_extension(format!("{ending}-{number}")))
        .find(|candidate| !exists(candidate))
        .ok_or(ErrorKind::AlreadyExists)?;
    fs::rename(path, &free)?;
    Ok(free)
}

pub fn remove(path: &Path) -> io::Result<()> {
    fs::remove_file(path)
}

/// Keeps other running games from locking the same folder, until it is dropped.
#[must_use]
pub struct Lock {
    _file: fs::File,
}

/// Waits until no other game holds a folder's lock, and takes it. The folder is made if it is missing.
pub fn lock(folder: &Path) -> io::Result<Lock> {
    fs::create_dir_all(folder)?;
    let file = fs::File::create(folder.join("lock"))?;
    file.lock()?;
    Ok(Lock { _file: file })
}
