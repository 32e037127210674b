//! The effects and the music, made in the background and again when their files change. No device is needed.

use std::{path::PathBuf, sync::Arc};

use bevy::prelude::*;
use bevy_kira_audio::prelude::{Frame, StaticSoundData};

use super::{Game, Step, job::Watcher, reload::now_and_then};
use crate::{
    content::{Error, Loader, Result, library::Asset, music::Tune},
    sound::{Bank, SAMPLE_RATE, music, update_bank},
    store::files_in,
};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Sounds>()
        .add_systems(Update, (receive, look.run_if(now_and_then())).chain().in_set(Step::Load));
}

#[derive(Resource, Default)]
pub struct Sounds {
    pub bank: Arc<Bank>,
    /// The tune that should be playing, and its title.
    pub tune: Option<(String, StaticSoundData)>,
    /// Goes up whenever either changes.
    pub versions: [u32; 2],
    /// The tune's place in the list, which goes round.
    number: usize,
    effects: Watcher<Bank>,
    music: Watcher<Option<(String, StaticSoundData)>>,
}

impl Sounds {
    /// The one that is playing goes on until the next is ready.
    pub fn next_tune(&mut self) {
        (self.number, self.music) = (self.number + 1, Watcher::default());
    }
}

pub(super) fn sound_data(frames: impl Iterator<Item = Frame>) -> StaticSoundData {
    StaticSoundData { sample_rate: SAMPLE_RATE, frames: frames.collect(), settings: default(), slice: None }
}

fn look(game: Game, mut sounds: ResMut<Sounds>) {
    let Sounds { bank, number, effects, music, .. } = &mut *sounds;
    effects.look(&game.player.library, || {
        let old = bank.clone();
        move |loader: &mut Loader| update_bank(loader, &old)
    });
    if game.player.settings.music {
        music.look(&game.player.library, || {
            let (number, folder) = (*number, game.player.folder().ok().map(|folder| folder.join("music")));
            move |loader: &mut Loader| make_tune(loader, number, folder)
        });
    }
}

fn receive(mut game: Game, mut sounds: ResMut<Sounds>) {
    if let Some(bank) = sounds.effects.finished().and_then(|made| game.notices.receive("sounds", made)) {
        sounds.bank = bank.into();
        sounds.versions[0] += 1;
    }
    match sounds.music.finished() {
        // A tune that was never good is passed over. One that has just been broken is waited for.
        Some(super::job::Made { result: Err(error), cause: None }) => {
            game.notices.complain(&error);
            sounds.versions[1] += 1;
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
fn make_tune(loader: &Loader, number: usize, folder: Option<PathBuf>) -> Result<Option<(String, StaticSoundData)>> {
    let scores = Vec::from_iter(loader.names(Tune::FOLDER, &["ron"]));
    let mut files = folder.and_then(|folder| files_in(&folder).ok()).unwrap_or_default();
    files.retain(|path| path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("ogg")));
    let Some(number) = number.checked_rem(scores.len() + files.len()) else { return Ok(None) };
    if let Some(name) = scores.get(number) {
        let (tune, source) = loader.asset::<Tune>(name, None)?;
        let frames = dwindling(music::render(&tune, &source)?).map(|sample| Frame::new(sample.x, sample.y));
        return Ok(Some((tune.title, sound_data(frames))));
    }
    let path = &files[number - scores.len()];
    let sound = StaticSoundData::from_cursor(std::io::Cursor::new(loader.read(path)?.bytes));
    let sound = sound.map_err(|error| Error::in_file(path.display(), format!("cannot play it: {error}")))?;
    Ok(Some((path.file_stem().unwrap_or_default().to_string_lossy().into(), sound)))
}

/// Frees a long list as it goes through it, so that a copy of it needs no more room than the list did.
fn dwindling<T: Default>(mut list: Vec<T>) -> impl Iterator<Item = T> {
    list.reverse();
    (0..list.len()).map(move |done| {
        if done % (1 << 18) == 0 {
            list.shrink_to_fit();
        }
        list.pop().unwrap_or_default()
    })
}
