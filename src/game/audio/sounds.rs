//! Loads the effects and the music in the background, and again when their files change. This
//! needs no device.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use bevy::prelude::*;

use super::tune::DecodedTune;
use crate::{
    content::{Library, Loader, Name, Result, library::Asset, music::Tune, watchlist::Watchlist},
    game::{
        background::{self, Reloaded, Watcher, on_poll_interval},
        notices::Notices,
        profile::Profile,
        schedule::FrameSet,
    },
    platform::tasks::Task,
    sound::{Bank, Voice, music, update_bank},
    store::files_in,
};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Sounds>()
        .add_message::<PlaySound>()
        .add_systems(
            Update,
            (
                (receive_bank, receive_tune),
                (load_bank, load_tune).run_if(on_poll_interval()),
            )
                .chain()
                .in_set(FrameSet::Load),
        );
}

/// Plays a sound effect once.
#[derive(Message, Clone, Copy)]
pub struct PlaySound(pub Voice);

impl PlaySound {
    /// At its own volume and pitch.
    pub fn named(name: &'static str) -> Self {
        Self(Voice::plain(name))
    }
}

#[derive(Resource, Default)]
pub struct Sounds {
    pub bank: Arc<Bank>,
    /// The tune that should be playing.
    pub tune: Option<DecodedTune>,
    pub lacks_device: bool,
    /// Goes up each time that `bank` is replaced.
    pub(super) bank_version: u32,
    /// Goes up each time that `tune` is replaced.
    pub(super) tune_version: u32,
    bank_watcher: Watcher<Bank>,
    /// The wanted tune's place in the playlist, which wraps round.
    playlist_index: usize,
    /// The files of the wanted tune, or `None` until it has been loaded.
    tune_files: Option<Watchlist>,
    /// There is never a second, however fast tunes are skipped, since one may take 700 MB.
    tune_task: Task<TuneLoad>,
}

impl Sounds {
    /// The tune that is playing goes on until the next is ready.
    pub fn next_tune(&mut self) {
        self.playlist_index += 1;
        self.tune_files = None;
    }
}

/// The outcome of loading one entry of the playlist.
struct TuneLoad {
    playlist_index: usize,
    /// The tune is `None` if the playlist is empty.
    reloaded: Reloaded<Option<DecodedTune>>,
    files: Watchlist,
}

enum PlaylistEntry {
    Score(Name),
    Ogg(PathBuf),
}

fn load_bank(profile: Res<Profile>, sounds: ResMut<Sounds>) {
    let sounds = sounds.into_inner();
    sounds.bank_watcher.reload_if_changed(&profile.library, || {
        let old_bank = sounds.bank.clone();
        move |loader: &mut Loader| update_bank(loader, &old_bank)
    });
}

fn receive_bank(mut sounds: ResMut<Sounds>, mut notices: ResMut<Notices>) {
    if let Some(reloaded) = sounds.bank_watcher.poll()
        && let Some(bank) = notices.report_reload("sounds", reloaded)
    {
        sounds.bank = bank.into();
        sounds.bank_version += 1;
    }
}

/// Starts to load the wanted tune, if it is new or one of its files has changed.
fn load_tune(profile: Res<Profile>, mut sounds: ResMut<Sounds>) {
    if !profile.settings.music || sounds.lacks_device || sounds.tune_task.is_pending() {
        return;
    }
    let changed_file = sounds.tune_files.as_ref().and_then(Watchlist::changed);
    if sounds.tune_files.is_some() && changed_file.is_none() {
        return;
    }

    let library = profile.library.clone();
    let music_folder = profile.folder().ok().map(|folder| folder.join("music"));
    let playlist_index = sounds.playlist_index;
    sounds.tune_task = background::spawn(move || {
        let mut files = Watchlist::default();
        let result = read_tune(
            &library,
            music_folder.as_deref(),
            playlist_index,
            &mut files,
        );
        TuneLoad {
            playlist_index,
            reloaded: Reloaded {
                result,
                changed_file,
            },
            files,
        }
    });
}

fn receive_tune(mut sounds: ResMut<Sounds>, mut notices: ResMut<Notices>) {
    let Some(load) = sounds.tune_task.poll() else {
        return;
    };
    let was_skipped = load.playlist_index != sounds.playlist_index;
    if was_skipped {
        return;
    }
    sounds.tune_files = Some(load.files);

    // A tune that never loaded is passed over. One that an edit has just broken plays on as it was.
    let is_reload = load.reloaded.changed_file.is_some();
    if !is_reload && let Err(error) = &load.reloaded.result {
        notices.error(error);
        sounds.next_tune();
    } else if let Some(tune) = notices.report_reload("music", load.reloaded) {
        sounds.tune = tune;
        sounds.tune_version += 1;
    }
}

/// Renders or decodes an entry of the playlist, and sets `files` to those that it depends on.
fn read_tune(
    library: &Library,
    music_folder: Option<&Path>,
    playlist_index: usize,
    files: &mut Watchlist,
) -> Result<Option<DecodedTune>> {
    let loader = Loader::new(library);
    let playlist = playlist(&loader, music_folder);
    *files = loader.dependencies();
    if playlist.is_empty() {
        return Ok(None);
    }

    let tune = match &playlist[playlist_index % playlist.len()] {
        PlaylistEntry::Score(name) => {
            let tune = render_score(&loader, name);
            *files = loader.dependencies();
            tune?
        }
        PlaylistEntry::Ogg(path) => {
            files.add(path);
            DecodedTune::from_ogg(path)?
        }
    };
    Ok(Some(tune))
}

/// The scores come first, and then the player's own files.
fn playlist(loader: &Loader, music_folder: Option<&Path>) -> Vec<PlaylistEntry> {
    let scores = loader.names(Tune::FOLDER, &["ron"]);
    let mut playlist: Vec<_> = scores.into_iter().map(PlaylistEntry::Score).collect();

    let own_files = music_folder.and_then(|folder| files_in(folder).ok());
    for path in own_files.unwrap_or_default() {
        let extension = path.extension().unwrap_or_default();
        if extension.eq_ignore_ascii_case("ogg") {
            playlist.push(PlaylistEntry::Ogg(path));
        }
    }
    playlist
}

fn render_score(loader: &Loader, name: &Name) -> Result<DecodedTune> {
    let (score, source) = loader.asset::<Tune>(name, None)?;
    let track = music::render(&score, &source)?;
    Ok(DecodedTune::from_track(score.title, track))
}
