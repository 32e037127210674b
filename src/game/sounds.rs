//! The effects and the music, made in the background and again when their files change. No device is needed.

use std::{path::PathBuf, sync::Arc};

use bevy::prelude::*;

use super::{Game, Step, job::Watcher, recording::Recording, reload::now_and_then};
use crate::{
    content::{Loader, Result, library::Asset, music::Tune},
    sound::{Bank, music, update_bank},
    store::files_in,
};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Sounds>().add_systems(
        Update,
        (receive, look.run_if(now_and_then()))
            .chain()
            .in_set(Step::Load),
    );
}

#[derive(Resource, Default)]
pub struct Sounds {
    pub bank: Arc<Bank>,
    /// The tune that should be playing.
    pub tune: Option<Recording>,
    /// Goes up whenever either changes.
    pub versions: [u32; 2],
    pub lacks_device: bool,
    /// The tune's place in the list, which goes round.
    number: usize,
    effects: Watcher<Bank>,
    music: Watcher<Option<Recording>>,
}

impl Sounds {
    /// The one that is playing goes on until the next is ready.
    pub fn next_tune(&mut self) {
        (self.number, self.music) = (self.number + 1, Watcher::default());
    }
}

fn look(game: Game, mut sounds: ResMut<Sounds>) {
    let Sounds {
        bank,
        number,
        effects,
        music,
        ..
    } = &mut *sounds;
    effects.look(&game.player.library, || {
        let old = bank.clone();
        move |loader: &mut Loader| update_bank(loader, &old)
    });
    if game.player.settings.music {
        music.look(&game.player.library, || {
            let (number, folder) = (
                *number,
                game.player.folder().ok().map(|folder| folder.join("music")),
            );
            move |loader: &mut Loader| make_tune(loader, number, folder)
        });
    }
}

fn receive(mut game: Game, mut sounds: ResMut<Sounds>) {
    if let Some(bank) = sounds
        .effects
        .finished()
        .and_then(|made| game.notices.receive("sounds", made))
    {
        sounds.bank = bank.into();
        sounds.versions[0] += 1;
    }
    match sounds.music.finished() {
        // A tune that was never good is passed over. One that has just been broken is waited for.
        Some(super::job::Made {
            result: Err(error),
            cause: None,
        }) => {
            game.notices.complain(&error);
            sounds.next_tune();
        }
        made => {
            if let Some(tune) = made.and_then(|made| game.notices.receive("music", made)) {
                sounds.tune = tune;
                sounds.versions[1] += 1;
            }
        }
    }
}

/// The scores come first, and then the player's own files.
fn make_tune(loader: &Loader, number: usize, folder: Option<PathBuf>) -> Result<Option<Recording>> {
    let scores = Vec::from_iter(loader.names(Tune::FOLDER, &["ron"]));
    let mut files = folder
        .and_then(|folder| files_in(&folder).ok())
        .unwrap_or_default();
    files.retain(|path| {
        path.extension()
            .is_some_and(|ending| ending.eq_ignore_ascii_case("ogg"))
    });
    let Some(number) = number.checked_rem(scores.len() + files.len()) else {
        return Ok(None);
    };
    if let Some(name) = scores.get(number) {
        let (tune, source) = loader.asset::<Tune>(name, None)?;
        let samples = music::render(&tune, &source)?;
        return Ok(Some(Recording::of_samples(tune.title, samples)));
    }
    let path = &files[number - scores.len()];
    Recording::of_ogg(
        path.file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .replace('_', " "),
        loader.read(path)?,
    )
    .map(Some)
}
