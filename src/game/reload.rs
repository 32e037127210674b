//! Loads the course again when any file that it depends on is saved, made or removed.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, SystemTime},
};

use bevy::{prelude::*, time::common_conditions::on_real_timer};

use super::{Folders, Step, notices::Notices, session::Session};
use crate::{
    content::{Loader, map::MapFile},
    sim::replay::Replay,
    world::Course,
};

/// Looking at a few dozen files is cheap, and sees saves by rename and on any file system.
const LOOK_EVERY: Duration = Duration::from_millis(200);

pub fn plugin(app: &mut App) {
    app.add_systems(Update, reload.run_if(on_real_timer(LOOK_EVERY)).in_set(Step::Reload));
}

type Stamp = Option<(SystemTime, u64)>;

#[derive(Default)]
struct Watch {
    map: String,
    files: Vec<(PathBuf, Stamp)>,
}

fn stamp(path: &Path) -> Stamp {
    fs::metadata(path).ok().and_then(|metadata| Some((metadata.modified().ok()?, metadata.len())))
}

fn reload(folders: Res<Folders>, mut session: ResMut<Session>, mut notices: ResMut<Notices>, mut watch: Local<Watch>) {
    if watch.map != session.map {
        let files = session.files.iter().map(|path| (path.clone(), stamp(path))).collect();
        (*watch, notices.broken) = (Watch { map: session.map.clone(), files }, None);
    }
    let mut changed = None;
    for (path, seen) in &mut watch.files {
        let now = stamp(path);
        if std::mem::replace(seen, now) != now {
            changed = path.file_name().map(|name| name.to_string_lossy().into_owned());
        }
    }
    let Some(name) = changed else { return };
    let loader = Loader::new(&folders.library);
    let loaded = MapFile::open(&loader, &session.map).and_then(|file| Ok((Course::build(&loader, &file)?, file)));
    notices.broken = loaded.as_ref().err().cloned();
    if let Ok((course, file)) = loaded {
        if session.watching.as_ref().is_some_and(|run| run.outdated_by(&course).is_some()) {
            session.watching = Some(Arc::new(Replay::showcase(&loader, &file, &course)));
        }
        session.change_course(&course);
        notices.toast(format!("Reloaded {name}"));
    }
    for path in loader.dependencies() {
        if watch.files.iter().all(|(known, _)| *known != path) {
            let now = stamp(&path);
            watch.files.push((path, now));
        }
    }
}
