//! Opens a map or a replay by its path, such as one that is dropped on the window.

use std::path::{Path, PathBuf};

use bevy::{prelude::*, window::FileDragAndDrop};

use super::{
    loader::{LoadRequested, LoaderSystems, MapLoader},
    opening::Purpose,
};
use crate::{
    content::{
        Error, Result, Source,
        library::file_names::has_ending,
        map::{MapId, map_beside},
    },
    game::{
        notices::Notices, profile::Profile, schedule::FrameSet, session::Session, states::Screen,
    },
    scene::{Ghost, MAX_GHOSTS},
    sim::replay::{ENDING, Replay},
};

pub(super) fn plugin(app: &mut App) {
    app.add_message::<FileDragAndDrop>()
        .add_message::<OpenFileRequested>()
        .add_systems(
            Update,
            (request_dropped_files, open_files)
                .chain()
                .before(LoaderSystems)
                .in_set(FrameSet::Load),
        );
}

/// A map is raced. A replay joins a race on its own map as a ghost, and is otherwise watched.
#[derive(Message)]
pub(crate) struct OpenFileRequested(pub PathBuf);

/// The map that a replay's file is played on: the one of its name beside it, or else the library's.
pub(crate) fn map_of_replay(replay: &Path, id: &MapId) -> String {
    match map_beside(replay, &id.name) {
        Some(path) => path.display().to_string(),
        None => id.to_string(),
    }
}

fn request_dropped_files(
    mut drops: MessageReader<FileDragAndDrop>,
    mut requests: MessageWriter<OpenFileRequested>,
) {
    for drop in drops.read() {
        if let FileDragAndDrop::DroppedFile { path_buf, .. } = drop {
            requests.write(OpenFileRequested(path_buf.clone()));
        }
    }
}

fn open_files(
    mut files: MessageReader<OpenFileRequested>,
    mut loads: MessageWriter<LoadRequested>,
    loader: Res<MapLoader>,
    profile: Res<Profile>,
    screen: Res<State<Screen>>,
    mut session: ResMut<Session>,
    mut notices: ResMut<Notices>,
) {
    for OpenFileRequested(path) in files.read() {
        if let Some(refusal) = &loader.refusal {
            notices.error(&Error::in_file(path.display(), refusal));
            continue;
        }
        if !has_ending(path, &[ENDING]) {
            let purpose = Purpose::race_against(profile.settings.rivals);
            loads.write(LoadRequested::new(path.display(), purpose));
            continue;
        }
        let Some(ghost) = notices.report(read_ghost(path)) else {
            continue;
        };

        let id = &ghost.run.setup.map;
        let is_racing = matches!(**screen, Screen::Race | Screen::Paused);
        if is_racing && *id == session.course().card.id {
            notices.toast(format!("Racing against {}", ghost.label));
            session.presentation.ghosts.splice(..0, ghost.split_seats());
            session.presentation.ghosts.truncate(MAX_GHOSTS);
        } else {
            let map = map_of_replay(path, id);
            loads.write(LoadRequested::new(map, Purpose::Watch(Some(ghost))));
        }
    }
}

fn read_ghost(path: &Path) -> Result<Ghost> {
    let source = Source::read(path)?;
    let mode = Replay::read(&source)?.setup.map.mode;
    Ghost::read(&source, mode)
}
