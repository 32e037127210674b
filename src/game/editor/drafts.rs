//! Drafts: the copies of unsaved work, in `drafts/`, that outlive a crash.
//!
//! A draft is `NAME.KEY.UNIQUE.ron`, where `KEY` stands for the track's path. It is never rewritten: an autosave makes
//! a new file, and then removes its own last one. So no editor, in this game or another, writes over another's work.

use std::{
    io,
    path::{Path, PathBuf},
};

use crate::{
    content::{Error, Name, Result, Source, map::Map, stunt::map::StuntMap},
    game::profile::Profile,
    platform::files,
    store::{files_in, save, unique_name},
    world::fingerprint,
};

const FOLDER: &str = "drafts";

/// A draft that was found on disk.
pub(super) struct StoredDraft {
    pub path: PathBuf,
    pub map: Result<StuntMap>,
    /// It is of the track that is open, and not of another.
    pub is_of_this_track: bool,
}

impl StoredDraft {
    fn read(path: PathBuf, is_of_this_track: bool) -> Self {
        let map = Source::read(&path).and_then(|source| match source.parse()? {
            Map::Stunt(map) => Ok(map),
            _ => Err(source.error("this draft is not a stunt map")),
        });
        Self {
            path,
            map,
            is_of_this_track,
        }
    }
}

/// The part of a draft's file name that tells its track. All the tracks that have no file yet have the same.
fn key(track: Option<&Path>) -> String {
    let place = track
        .and_then(|path| std::path::absolute(path.with_extension("ron")).ok())
        .map(|path| path.to_string_lossy().into_owned());
    format!(".{:08x}.", fingerprint(&place) as u32)
}

/// Writes a new draft of the track whose file is `track`, and returns its path.
pub(super) fn write(
    profile: &Profile,
    name: &Name,
    track: Option<&Path>,
    map: &StuntMap,
) -> Result<PathBuf> {
    let file_name = format!("{name}{}{}.ron", key(track), unique_name());
    let path = profile.folder()?.join(FOLDER).join(file_name);
    save(&path, Map::Stunt(map.clone()).to_ron()?.as_bytes())?;
    Ok(path)
}

/// A track's drafts, the newest first.
///
/// For a track with no file, those of all other tracks follow, so that a draft can be reached when its track is gone.
pub(super) fn find(profile: &Profile, track: Option<&Path>) -> Vec<StoredDraft> {
    let key = key(track);
    let paths = profile
        .folder()
        .and_then(|folder| files_in(&folder.join(FOLDER)))
        .unwrap_or_default();

    let mut drafts = Vec::new();
    for path in paths {
        let file_name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_of_this_track = file_name.contains(&key);
        if file_name.ends_with(".ron") && (is_of_this_track || track.is_none()) {
            drafts.push(StoredDraft::read(path, is_of_this_track));
        }
    }
    drafts.sort_by_cached_key(|draft| {
        let written = files::stamp(&draft.path).map(|stamp| stamp.modified);
        std::cmp::Reverse((draft.is_of_this_track, written, draft.path.clone()))
    });
    drafts
}

/// Another game may have removed it already, which is no error.
pub(super) fn remove(path: &Path) -> Result<()> {
    match files::remove(path) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(Error::in_file(
            path.display(),
            format!("cannot remove it: {error}"),
        )),
        _ => Ok(()),
    }
}
