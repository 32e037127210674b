//! The editor's file: where it is, what it held, and its drafts.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use super::{
    drafts::{self, StoredDraft},
    proofs::{self, Proof},
};
use crate::{
    content::{
        Loader, Name, Result, Source,
        library::file_names::sibling,
        map::{MAP_ENDINGS, Map, MapFile, MapId, Mode, template},
        stunt::{map::StuntMap, packed},
    },
    game::profile::Profile,
    platform::{clock::Instant, files},
    sim::replay::{ENDING, Replay},
    store::save,
    world::stunt::draft::{revise, to_ron},
};

const AUTOSAVE_AFTER: Duration = Duration::from_secs(2);

/// A title's first so many letters name a new file.
const MAX_NAME_LETTERS: usize = 48;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum SaveAs {
    SameFile,
    Copy,
}

pub(super) struct TrackFile {
    pub name: Name,
    /// A new map has none until it is saved.
    pub path: Option<PathBuf>,
    /// What the map was when it was last read or saved, as a value and as a person wrote it.
    pub saved: StuntMap,
    text: String,
    /// What lay at its path then.
    on_disk: Option<Vec<u8>>,
    /// The run that this editor last saved beside the map.
    published: Option<Proof>,
    pub has_changes: bool,
    /// When the first change was made that no draft holds.
    changed_since_autosave: Option<Instant>,
    /// The draft that this editor last wrote.
    own_draft: Option<PathBuf>,
    /// The drafts that can be recovered, as they were when last looked for.
    pub other_drafts: Vec<StoredDraft>,
}

impl TrackFile {
    /// Opens a map, or else starts a new one. It also gives the author's run, if the map has one.
    pub fn open(profile: &Profile, map: Option<&str>) -> Result<(Self, Option<Arc<Replay>>)> {
        let loader = profile.loader();
        let file = match map {
            Some(map) => MapFile::open(&loader, map)?,
            None => new_track(&loader)?,
        };
        let Map::Stunt(saved) = file.map.clone() else {
            return Err(file.source.error("the editor opens only stunt maps"));
        };
        let name = file.card.id.name.clone();
        let source_path = Path::new(&file.source.label);
        let is_packed = packed::FORMAT.recognises(&file.source);

        // One that is built into the game is saved in the player's folder, and a packed one as RON beside it.
        let path = if map.is_none() {
            None
        } else if !files::is_file(source_path) {
            Some(path_in_player_folder(profile, &name)?)
        } else if is_packed {
            Some(source_path.with_extension("ron"))
        } else {
            Some(source_path.to_owned())
        };
        let text = if is_packed {
            to_ron(&saved)?
        } else {
            file.source.text().into_owned()
        };
        let is_saved_in_place = path.as_deref() == Some(source_path);
        let on_disk = is_saved_in_place.then(|| file.source.bytes.to_vec());
        let run = match Replay::of_author(&loader, &file) {
            Ok(Some(run)) if map.is_some() => Some(Arc::new(run)),
            _ => None,
        };

        let mut opened = Self {
            name,
            path,
            saved,
            text,
            on_disk,
            published: None,
            has_changes: false,
            changed_since_autosave: None,
            own_draft: None,
            other_drafts: Vec::new(),
        };
        opened.find_drafts(profile);
        Ok((opened, run))
    }

    pub fn note_change(&mut self) {
        self.has_changes = true;
        self.changed_since_autosave.get_or_insert_with(Instant::now);
    }

    pub fn was_changed_outside(&self) -> bool {
        let Some(path) = &self.path else { return false };
        // One more byte than is expected shows that the file has grown.
        let expected_length = self.on_disk.as_ref().map_or(0, Vec::len);
        files::read_start(path, expected_length + 1).is_ok_and(|bytes| Some(bytes) != self.on_disk)
    }

    /// A copy, or a new map, takes a free name that is like its title.
    pub fn save(
        &mut self,
        profile: &Profile,
        map: &StuntMap,
        proof: Option<&Proof>,
        target: SaveAs,
    ) -> Result<PathBuf> {
        let (name, path) = match &self.path {
            Some(path) if target == SaveAs::SameFile => (self.name.clone(), path.clone()),
            _ => {
                let name = free_name(profile, &map.title);
                let path = path_in_player_folder(profile, &name)?;
                (name, path)
            }
        };

        // `revise` reads back what it makes. A copy whose comments cannot be kept goes without them.
        let text = match revise(&self.text, &self.saved, map) {
            Err(_) if target == SaveAs::Copy => revise(&to_ron(map)?, map, map)?,
            revised => revised?,
        };
        save(&path, text.as_bytes())?;
        let old_map = std::mem::replace(&mut self.saved, map.clone());
        self.name = name;
        self.path = Some(path.clone());
        self.on_disk = Some(text.clone().into());
        self.text = text;

        if let Some(proof) = proof {
            let beside = sibling(&path, &[ENDING]).unwrap_or_else(|| path.with_extension(ENDING));
            let last = self.published.as_ref();
            proofs::publish(profile, proof, &self.name, &beside, &old_map, last)?;
            self.published = Some(proof.clone());
        }
        self.has_changes = false;
        self.discard_own_draft()?;
        self.find_drafts(profile);
        Ok(path)
    }

    pub fn is_autosave_due(&self) -> bool {
        self.changed_since_autosave
            .is_some_and(|since| since.elapsed() > AUTOSAVE_AFTER)
    }

    /// Brings this editor's draft up to date. A track that is as it was saved needs none.
    pub fn autosave(&mut self, profile: &Profile, map: &StuntMap) -> Result<()> {
        if self.changed_since_autosave.take().is_none() {
            return Ok(());
        }
        let mut draft = None;
        if *map != self.saved {
            draft = Some(drafts::write(
                profile,
                &self.name,
                self.path.as_deref(),
                map,
            )?);
        }
        let old = std::mem::replace(&mut self.own_draft, draft);
        old.map_or(Ok(()), |old| drafts::remove(&old))
    }

    /// Another game may recover this editor's draft, or throw it away. The next autosave then writes it again.
    pub fn check_own_draft(&mut self) {
        if self
            .own_draft
            .take_if(|path| !files::exists(path))
            .is_some()
        {
            self.note_change();
        }
    }

    /// Leaves the work so far as a draft of its own, which later autosaves do not replace.
    pub fn set_draft_aside(&mut self, profile: &Profile, map: &StuntMap) -> Result<()> {
        self.changed_since_autosave = Some(Instant::now());
        self.autosave(profile, map)?;
        self.own_draft = None;
        Ok(())
    }

    pub fn discard_own_draft(&mut self) -> Result<()> {
        self.changed_since_autosave = None;
        let own = self.own_draft.take();
        own.map_or(Ok(()), |own| drafts::remove(&own))
    }

    /// Fills `other_drafts`, with those that differ from the saved track.
    pub fn find_drafts(&mut self, profile: &Profile) {
        self.other_drafts = drafts::find(profile, self.path.as_deref());
        self.other_drafts.retain(|draft| {
            Some(&draft.path) != self.own_draft.as_ref() && draft.map.as_ref() != Ok(&self.saved)
        });
    }
}

/// Where the player's own track of this name is kept.
fn path_in_player_folder(profile: &Profile, name: &Name) -> Result<PathBuf> {
    Ok(profile
        .folder()?
        .join(Mode::Stunt.folder())
        .join(format!("{name}.ron")))
}

fn new_track(loader: &Loader) -> Result<MapFile> {
    let id = MapId {
        mode: Mode::Stunt,
        name: Name::like("My track"),
    };
    let source = Source::new("the new track", template(loader, &id)?);
    MapFile::new(id.name, source)
}

/// A name that is like a title, and that no stunt map has.
fn free_name(profile: &Profile, title: &str) -> Name {
    let title: String = title
        .to_lowercase()
        .chars()
        .take(MAX_NAME_LETTERS)
        .collect();
    let stem = Name::like(&title.trim().replace(' ', "-"));
    let taken = profile.library.names(&Mode::Stunt.folder(), MAP_ENDINGS);
    let free = stem.numbered().find(|name| !taken.contains(name));
    free.unwrap_or_else(|| stem.clone())
}
