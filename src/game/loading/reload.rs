//! Hot reloading: loads the course again when any file that it depends on is saved, made or removed.

use std::sync::{Arc, Weak};

use bevy::prelude::*;

use super::loader::LoaderSystems;
use crate::{
    content::Loader,
    game::{
        background::{Watcher, on_poll_interval},
        notices::Notices,
        profile::Profile,
        schedule::FrameSet,
        session::{LoadedCourse, Session},
    },
    sim::replay::Replay,
    world::Course,
};

/// What the notices keep this reload's error under.
const KIND: &str = "course";

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<CourseReloader>().add_systems(
        Update,
        (
            follow_session,
            finish_reload,
            follow_session,
            check_files.run_if(on_poll_interval()),
        )
            .chain()
            .after(LoaderSystems)
            .in_set(FrameSet::Load),
    );
}

#[derive(Resource, Default)]
struct CourseReloader {
    /// The course whose files are being watched.
    course: Weak<Course>,
    watcher: Watcher<NewVersion>,
}

struct NewVersion {
    loaded: LoadedCourse,
    /// A run to show in place of the one being watched, if that is now outdated.
    replacement_run: Option<Arc<Replay>>,
}

/// Watches the files of whichever course the session has.
fn follow_session(
    session: Res<Session>,
    mut reloader: ResMut<CourseReloader>,
    mut notices: ResMut<Notices>,
) {
    if reloader.course.as_ptr() != Arc::as_ptr(session.course()) {
        reloader.course = Arc::downgrade(session.course());
        reloader.watcher = Watcher::over(session.loaded.files.clone());
        notices.broken.remove(KIND);
    }
}

fn finish_reload(
    mut session: ResMut<Session>,
    mut reloader: ResMut<CourseReloader>,
    mut notices: ResMut<Notices>,
) {
    let Some(reloaded) = reloader.watcher.poll() else {
        return;
    };
    let Some(version) = notices.report_reload(KIND, reloaded) else {
        return;
    };

    if !session.is_driven() && version.replacement_run.is_some() {
        session.watching = version.replacement_run;
    }
    session.change_course(version.loaded);
}

fn check_files(profile: Res<Profile>, session: Res<Session>, mut reloader: ResMut<CourseReloader>) {
    reloader.watcher.reload_if_changed(&profile.library, || {
        let map = session.loaded.map.clone();
        let entries = session.loaded.entries.clone();
        let company = session.loaded.company;
        let watched = session.watching.clone();
        move |loader: &mut Loader| {
            loader.entries = entries;
            loader.company = company;
            let loaded = LoadedCourse::load(loader, &map)?;
            let is_outdated = watched.is_some_and(|run| run.outdated_by(&loaded.course).is_some());
            let replacement_run = if is_outdated {
                Some(loaded.showcase())
            } else {
                None
            };
            Ok(NewVersion {
                loaded,
                replacement_run,
            })
        }
    });
}
