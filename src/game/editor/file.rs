//! The editor's file: where it is, what it held, and its drafts.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use super::{
    drafts::{self, StoredDraft},
    proofs::{self, Proof},
};
use crate::{
    content::{
        Name, Result, Source,
        map::{MAP_ENDINGS, Map, MapFile, MapId, Mode, template},
        stunt::{map::StuntMap, packed},
    },
    game::player::Player,
    sim::replay::{ENDING, Replay},
    store::save,
    world::stunt::draft::{revise, to_ron},
};

const AUTOSAVE_AFTER: Duration = Duration::from_secs(2);

pub struct File {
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

impl File {
    /// With the author's run, if the map has one.
    pub fn open(player: &Player, map: Option<&str>) -> Result<(Self, Option<Arc<Replay>>)> {
        let (loader, new) = (
            player.loader(),
            MapId {
                mode: Mode::Stunt,
                name: Name::like("My track"),
            },
        );
        let file = match map {
            Some(map) => MapFile::open(&loader, map)?,
            None => MapFile::new(
                new.name.clone(),
                Source::new("the new track", template(&loader, &new)?),
            )?,
        };
        let Map::Stunt(saved) = file.map.clone() else {
            return Err(file.source.error("the editor opens only stunt maps"));
        };
        let (own, name) = (Path::new(&file.source.label), file.card.id.name.clone());
        let is_packed = packed::FORMAT.recognises(&file.source);
        let path = match map {
            // A packed map is saved as RON beside it, and one from inside the game goes to the player's folder.
            Some(_) if own.is_file() && is_packed => Some(own.with_extension("ron")),
            Some(_) if own.is_file() => Some(own.to_owned()),
            Some(_) => Some(place(player, &name)?),
            None => None,
        };
        let text = if is_packed {
            to_ron(&saved)?
        } else {
            file.source.text().into_owned()
        };
        let on_disk =
            (own.is_file() && path.as_deref() == Some(own)).then(|| file.source.bytes.to_vec());
        let run = Replay::of_author(&loader, &file)
            .ok()
            .flatten()
            .filter(|_| map.is_some())
            .map(Arc::new);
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
        opened.find_drafts(player);
        Ok((opened, run))
    }

    pub fn note_change(&mut self) {
        self.has_changes = true;
        self.changed_since_autosave.get_or_insert_with(Instant::now);
    }

    pub fn was_changed_outside(&self) -> bool {
        self.path
            .as_ref()
            .and_then(|path| fs::read(path).ok())
            .is_some_and(|bytes| Some(bytes) != self.on_disk)
    }

    /// A copy, or a new map, takes a free name that is like its title.
    pub fn save(
        &mut self,
        player: &Player,
        map: &StuntMap,
        proof: Option<&Proof>,
        as_copy: bool,
    ) -> Result<PathBuf> {
        let (name, path) = match self.path.clone().filter(|_| !as_copy) {
            Some(path) => (self.name.clone(), path),
            None => {
                let (taken, stem) = (
                    player.library.names(&Mode::Stunt.folder(), MAP_ENDINGS),
                    Name::like(
                        &map.title
                            .to_lowercase()
                            .chars()
                            .take(48)
                            .collect::<String>()
                            .trim()
                            .replace(' ', "-"),
                    ),
                );
                let name = stem
                    .numbered()
                    .find(|name| !taken.contains(name))
                    .unwrap_or(stem.clone());
                (name.clone(), place(player, &name)?)
            }
        };
        // `revise` reads back what it makes. A copy whose comments cannot be kept goes without them.
        let text = match revise(&self.text, &self.saved, map) {
            Err(_) if as_copy => revise(&to_ron(map)?, map, map)?,
            revised => revised?,
        };
        save(&path, text.as_bytes())?;
        let old_map = std::mem::replace(&mut self.saved, map.clone());
        self.name = name;
        self.path = Some(path.clone());
        self.on_disk = Some(text.clone().into());
        self.text = text;

        if let Some(proof) = proof {
            let beside = path.with_extension(ENDING);
            let last = self.published.as_ref();
            proofs::publish(player, proof, &self.name, &beside, &old_map, last)?;
            self.published = Some(proof.clone());
        }
        self.has_changes = false;
        self.discard_own_draft()?;
        self.find_drafts(player);
        Ok(path)
    }

    pub fn is_autosave_due(&self) -> bool {
        self.changed_since_autosave
            .is_some_and(|since| since.elapsed() > AUTOSAVE_AFTER)
    }

    /// Brings this editor's draft up to date. A track that is as it was saved needs none.
    pub fn autosave(&mut self, player: &Player, map: &StuntMap) -> Result<()> {
        if self.changed_since_autosave.take().is_none() {
            return Ok(());
        }
        let mut draft = None;
        if *map != self.saved {
            draft = Some(drafts::write(
                player,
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
        if self.own_draft.take_if(|path| !path.exists()).is_some() {
            self.note_change();
        }
    }

    /// Leaves the work so far as a draft of its own, which later autosaves do not replace.
    pub fn set_draft_aside(&mut self, player: &Player, map: &StuntMap) -> Result<()> {
        self.changed_since_autosave = Some(Instant::now());
        self.autosave(player, map)?;
        self.own_draft = None;
        Ok(())
    }

    pub fn discard_own_draft(&mut self) -> Result<()> {
        self.changed_since_autosave = None;
        let own = self.own_draft.take();
        own.map_or(Ok(()), |own| drafts::remove(&own))
    }

    /// Fills `other_drafts`, with those that differ from the saved track.
    pub fn find_drafts(&mut self, player: &Player) {
        self.other_drafts = drafts::find(player, self.path.as_deref());
        self.other_drafts.retain(|draft| {
            Some(&draft.path) != self.own_draft.as_ref() && draft.map.as_ref() != Ok(&self.saved)
        });
    }
}

fn place(player: &Player, name: &Name) -> Result<PathBuf> {
    Ok(player
        .folder()?
        .join(Mode::Stunt.folder())
        .join(format!("{name}.ron")))
}
