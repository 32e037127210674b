//! Loads the course again, in the background, when any file that it depends on is saved, made or removed.

use std::{
    sync::{Arc, Weak},
    time::Duration,
};

use bevy::{prelude::*, time::common_conditions::on_real_timer};

use super::{Game, Step, job::Watcher, loading::LoadedCourse};
use crate::{content::Loader, sim::replay::Replay, world::Course};

const KIND: &str = "course";
/// How often files are looked at.
pub const LOOK_EVERY: Duration = Duration::from_millis(200);

pub fn plugin(app: &mut App) {
    app.init_resource::<Reloader>().add_systems(
        Update,
        (receive, look.run_if(now_and_then()))
            .chain()
            .in_set(Step::Load),
    );
}

/// A run condition that holds once in each [`LOOK_EVERY`].
pub fn now_and_then() -> impl FnMut(Res<Time<Real>>) -> bool + Clone {
    on_real_timer(LOOK_EVERY)
}

#[derive(Resource, Default)]
struct Reloader {
    /// The course whose files are being watched.
    course: Weak<Course>,
    /// With a run to show on it, if the one being watched no longer fits.
    watcher: Watcher<(LoadedCourse, Option<Arc<Replay>>)>,
}

fn look(game: Game, mut reloader: ResMut<Reloader>) {
    reloader.watcher.look(&game.player.library, || {
        let (LoadedCourse { map, livery, .. }, watched) =
            (game.session.loaded.clone(), game.session.watching.clone());
        move |loader: &mut Loader| {
            loader.livery = livery;
            let loaded = LoadedCourse::load(loader, &map)?;
            let run = watched
                .filter(|run| run.outdated_by(&loaded.course).is_some())
                .map(|_| loaded.showcase());
            Ok((loaded, run))
        }
    });
}

fn receive(mut game: Game, mut reloader: ResMut<Reloader>) {
    if reloader.course.as_ptr() != Arc::as_ptr(game.session.course()) {
        *reloader = Reloader {
            course: Arc::downgrade(game.session.course()),
            watcher: Watcher::over(game.session.loaded.files.clone()),
        };
        game.notices.broken.remove(KIND);
    }
    if let Some((loaded, run)) = reloader
        .watcher
        .finished()
        .and_then(|made| game.notices.receive(KIND, made))
    {
        if game.session.watching.is_some() && run.is_some() {
            game.session.watching = run;
        }
        game.session.change_course(loaded);
    }
}
