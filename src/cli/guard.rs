//! The one way that a command writes a file, which keeps it from destroying anyone's work.
//!
//! A command reads its inputs, claims its outputs, does its work, and then writes to what it claimed. So a refusal
//! comes before any long work. Paths are compared once they are resolved, so their spelling does not matter.

use std::{
    collections::BTreeSet,
    path::{self, Component, Path, PathBuf},
    sync::{Mutex, MutexGuard},
};

use super::file_kind::FileKind;
use crate::{
    content::{
        Error, Result, Source,
        library::{
            file_names::{has_ending, sibling},
            layout::TOP_FOLDERS,
        },
        map::{MAP_ENDINGS, Mode, RUN_ENDING},
        source::MAX_FILE_BYTES,
    },
    platform::files::{self, EntryKind},
    store::{self, records::Records},
};

/// What a command writes, which decides what it may replace.
#[derive(Clone, Copy, PartialEq)]
pub enum Product {
    /// A map or an asset. It replaces nothing, since another may have been edited by hand.
    Content,
    Replay,
    /// The replay beside a map, which is `prove`'s to remake.
    AuthorsRun,
    Picture,
    Sound,
    Trace,
    Script,
    ManualPage,
}

impl Product {
    /// Whether a file of this kind is an older one of the same product.
    fn supersedes(self, old: FileKind) -> bool {
        match self {
            Self::Content => false,
            Self::Replay | Self::AuthorsRun => old == FileKind::Replay,
            Self::Picture => matches!(old, FileKind::Png | FileKind::Gif),
            Self::Sound => old == FileKind::Wav,
            Self::Trace => old == FileKind::Trace,
            Self::Script => old == FileKind::Script,
            Self::ManualPage => old == FileKind::ManualPage,
        }
    }
}

/// The option of each command that is told which file to write.
#[derive(Clone, Copy, Default, clap::Args)]
pub struct Overwrite {
    /// Replace a map, an asset or a file of another kind. The command's own inputs are never replaced
    #[arg(long)]
    pub force: bool,
}

#[derive(Default)]
pub struct Guard {
    /// The files that the command has read, as they were spelled.
    inputs: Mutex<BTreeSet<PathBuf>>,
    /// The resolved paths of the claims that are held.
    claimed: Mutex<BTreeSet<PathBuf>>,
}

/// Permission to write one file.
pub struct Claim<'a> {
    guard: &'a Guard,
    /// As the user spelled it.
    path: PathBuf,
    /// `None` for a device or a pipe, which holds nothing that could be lost.
    resolved: Option<PathBuf>,
    product: Product,
    overwrite: Overwrite,
}

impl Guard {
    /// Makes a file one of the command's inputs, which not even `--force` replaces.
    pub fn protect(&self, path: &Path) {
        locked(&self.inputs).insert(path.to_owned());
    }

    /// Fails if writing `product` to `path` would lose something.
    pub fn claim(&self, path: &Path, product: Product, overwrite: Overwrite) -> Result<Claim<'_>> {
        let resolved = if files::kind(path) == Some(EntryKind::Stream) {
            None
        } else {
            Some(self.reserve(path)?)
        };
        let claim = Claim {
            guard: self,
            path: path.to_owned(),
            resolved,
            product,
            overwrite,
        };
        claim.check()?;
        Ok(claim)
    }

    /// As [`Self::claim`], for an output that the user need not ask for.
    pub fn claim_if_given(
        &self,
        path: Option<&Path>,
        product: Product,
        overwrite: Overwrite,
    ) -> Result<Option<Claim<'_>>> {
        path.map(|path| self.claim(path, product, overwrite))
            .transpose()
    }

    /// Writes a map or an asset where there is none yet.
    pub fn create(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.claim(path, Product::Content, Overwrite::default())?
            .write(bytes)
    }

    /// Resolves a path, and keeps any other claim from naming the same file.
    fn reserve(&self, path: &Path) -> Result<PathBuf> {
        let resolved = resolve(path)?;
        if !locked(&self.claimed).insert(resolved.clone()) {
            return Err(Error::in_file(
                path.display(),
                "two of the command's outputs name this file; choose another name for one",
            ));
        }
        Ok(resolved)
    }

    fn is_input(&self, resolved: &Path) -> bool {
        locked(&self.inputs)
            .iter()
            .any(|input| files::resolve(input).is_ok_and(|input| input == resolved))
    }
}

impl Claim<'_> {
    pub fn write(self, bytes: &[u8]) -> Result<()> {
        // While the command worked, it may have read more inputs, and someone may have saved a file there.
        self.check()?;
        store::save(&self.path, bytes)
    }

    fn check(&self) -> Result<()> {
        let Some(resolved) = &self.resolved else {
            return Ok(());
        };
        let refusal = |reason: &str| Err(Error::in_file(self.path.display(), reason));
        match files::kind(resolved) {
            None | Some(EntryKind::Stream) => return Ok(()),
            Some(EntryKind::Folder) => return refusal("this is a folder; name a file"),
            Some(EntryKind::File) => {}
        }

        if self.guard.is_input(resolved) {
            return refusal(
                "this is one of the command's own inputs, which would be lost; choose another name",
            );
        }
        if !self.overwrite.force
            && let Some(loss) = self.loss(resolved)
        {
            return refusal(&format!(
                "this is {loss}, which would be lost; choose another name, or replace it with --force"
            ));
        }
        Ok(())
    }

    /// What the file that is there now is, unless it may be replaced without asking.
    fn loss(&self, resolved: &Path) -> Option<&'static str> {
        let Ok(start) = files::read_start(resolved, MAX_FILE_BYTES) else {
            return Some("a file that cannot be read");
        };
        let old = FileKind::of(&Source::new(resolved.display(), start));
        if old == FileKind::Empty {
            return None;
        }
        if !self.product.supersedes(old) {
            return Some(old.description());
        }

        if let Some(loss) = self.loss_by_place(resolved) {
            return Some(loss);
        }

        // A link may lead out of a content folder. Past a `..`, the spelling says nothing of where the file is.
        let spelled = path::absolute(&self.path).ok()?;
        if spelled
            .components()
            .any(|part| part == Component::ParentDir)
        {
            return None;
        }
        self.loss_by_place(&spelled)
    }

    /// What a file of the product's own kind is, if its place shows that it is no leftover of an earlier command.
    fn loss_by_place(&self, path: &Path) -> Option<&'static str> {
        match self.product {
            Product::Picture | Product::Sound if is_among_content(path) => Some("an asset"),
            Product::Sound if is_players_tune(path) => Some("one of the player's tunes"),
            Product::Replay if is_authors_run(path) => Some("an author's run"),
            Product::Replay if is_record(path) => Some("one of the player's records"),
            _ => None,
        }
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        if let Some(resolved) = &self.resolved {
            locked(&self.guard.claimed).remove(resolved);
        }
    }
}

/// Whether a file is anywhere under a folder called `assets` or `maps`.
fn is_among_content(path: &Path) -> bool {
    let mut folders = path.parent().unwrap_or(path).iter();
    folders.any(|name| TOP_FOLDERS.iter().any(|top| name.eq_ignore_ascii_case(top)))
}

fn is_authors_run(path: &Path) -> bool {
    // In `maps/MODE/` it needs no map beside it, since the map may be a built-in one.
    let folder = path.parent().unwrap_or(path);
    let is_in_library = Mode::ALL.iter().any(|mode| folder.ends_with(mode.folder()));
    has_ending(path, &[RUN_ENDING]) && (is_in_library || sibling(path, MAP_ENDINGS).is_some())
}

fn is_players_tune(path: &Path) -> bool {
    files::player_folder().is_some_and(|player| is_within(path, &player.join("music")))
}

fn is_record(path: &Path) -> bool {
    files::player_folder().is_some_and(|player| is_within(path, Records::new(&player).folder()))
}

fn is_within(path: &Path, folder: &Path) -> bool {
    files::resolve(folder).is_ok_and(|folder| path.starts_with(folder))
}

/// As [`files::resolve`], with an error that names the path.
pub fn resolve(path: &Path) -> Result<PathBuf> {
    files::resolve(path)
        .map_err(|error| Error::in_file(path.display(), format!("cannot save there: {error}")))
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("nothing panics while it is held")
}
