//! The editor's file: where it is, what it held, and the copy that outlives a crash.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use crate::{
    content::{
        Name, Result, Source,
        map::{MAP_ENDINGS, Map, MapFile, MapId, Mode, template},
        stunt::{map::StuntMap, packed},
    },
    game::{Game, player::Player},
    sim::replay::{ENDING, Replay},
    store::save,
    world::{
        fingerprint,
        stunt::draft::{revise, to_ron},
    },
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
    pub has_changes: bool,
    changed_since_autosave: Option<Instant>,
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
        let path = match map {
            // A packed map is saved as RON beside it, and one from inside the game goes to the player's folder.
            Some(_) if own.is_file() => Some(own.with_extension("ron")),
            Some(_) => Some(place(player, &name)?),
            None => None,
        };
        let text = if packed::FORMAT.recognises(&file.source) {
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
        Ok((
            Self {
                name,
                path,
                saved,
                text,
                on_disk,
                has_changes: false,
                changed_since_autosave: None,
            },
            run,
        ))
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
        proof: Option<&Replay>,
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
        let text = if as_copy {
            revise(&self.text, &self.saved, map).or_else(|_| to_ron(map))?
        } else {
            revise(&self.text, &self.saved, map)?
        };
        save(&path, text.as_bytes())?;
        self.forget_autosave(player);
        *self = Self {
            name,
            path: Some(path.clone()),
            saved: map.clone(),
            on_disk: Some(text.clone().into()),
            text,
            has_changes: false,
            changed_since_autosave: None,
        };
        if let Some(mut run) = proof.cloned() {
            run.setup.map.name = self.name.clone();
            save(&path.with_extension(ENDING), &run.to_bytes()?)?;
        }
        Ok(path)
    }

    /// Maps of one name in different folders each have their own.
    fn autosave_path(&self, player: &Player) -> Result<PathBuf> {
        let place = self
            .path
            .as_ref()
            .and_then(|path| std::path::absolute(path).ok())
            .map(|path| path.to_string_lossy().into_owned());
        Ok(player.folder()?.join("drafts").join(format!(
            "{}.{:08x}.ron",
            self.name,
            fingerprint(&place) as u32
        )))
    }

    pub fn is_autosave_due(&self) -> bool {
        self.changed_since_autosave
            .is_some_and(|since| since.elapsed() > AUTOSAVE_AFTER)
    }

    pub fn autosave(&mut self, game: &mut Game, map: &StuntMap) {
        if self.changed_since_autosave.take().is_some() {
            let text = Map::Stunt(map.clone()).to_ron();
            game.notices.report(
                self.autosave_path(&game.player)
                    .and_then(|path| save(&path, text?.as_bytes())),
            );
        }
    }

    /// Work on this map that was never saved.
    pub fn autosaved(&self, player: &Player) -> Option<StuntMap> {
        let Map::Stunt(map) = Source::read(&self.autosave_path(player).ok()?)
            .ok()?
            .parse()
            .ok()?
        else {
            return None;
        };
        (map != self.saved).then_some(map)
    }

    pub fn forget_autosave(&mut self, player: &Player) {
        self.changed_since_autosave = None;
        self.autosave_path(player)
            .into_iter()
            .for_each(|path| drop(fs::remove_file(path)));
    }
}

fn place(player: &Player, name: &Name) -> Result<PathBuf> {
    Ok(player
        .folder()?
        .join(Mode::Stunt.folder())
        .join(format!("{name}.ron")))
}
