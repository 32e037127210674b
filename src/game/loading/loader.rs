//! Answers [`LoadRequested`]: loads the map, replaces the session, and goes to the screen for it.

use std::mem;

use bevy::prelude::*;

use super::opening::{OpenedMap, Purpose, open};
use crate::{
    content::Result,
    game::{
        background,
        notices::Notices,
        profile::Profile,
        schedule::FrameSet,
        session::{LoadedCourse, Session},
        states::{ReturnTo, Screen},
    },
    platform::{clock::Instant, tasks::Task},
};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<MapLoader>()
        .add_message::<LoadRequested>()
        .add_systems(
            Update,
            (accept_requests, finish_load, start_load)
                .chain()
                .in_set(LoaderSystems)
                .in_set(FrameSet::Load),
        );
}

#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct LoaderSystems;

#[derive(Message, Clone)]
pub(crate) struct LoadRequested {
    /// `MODE/NAME` or a path.
    map: String,
    purpose: Purpose,
}

impl LoadRequested {
    pub fn new(map: impl ToString, purpose: Purpose) -> Self {
        Self {
            map: map.to_string(),
            purpose,
        }
    }
}

/// Loads one map at a time. Of the requests that come meanwhile, only the last is kept.
#[derive(Resource, Default, Reflect)]
#[reflect(Resource)]
pub(crate) struct MapLoader {
    #[reflect(ignore)]
    task: Task<Result<OpenedMap>>,
    #[reflect(ignore)]
    queued: Option<LoadRequested>,
    /// Since when the player has been waiting for a race or a replay. Nobody waits for a backdrop.
    pub waiting_since: Option<Instant>,
    /// While another feature owns the session, nothing is loaded, and this says why.
    pub refusal: Option<String>,
}

impl MapLoader {
    pub fn is_busy(&self) -> bool {
        self.task.is_pending() || self.queued.is_some()
    }
}

fn accept_requests(
    mut requests: MessageReader<LoadRequested>,
    mut loader: ResMut<MapLoader>,
    screen: Res<State<Screen>>,
    mut return_to: ResMut<ReturnTo>,
) {
    for request in requests.read() {
        let is_backdrop = matches!(request.purpose, Purpose::Backdrop);
        if loader.refusal.is_some() || (is_backdrop && loader.waiting_since.is_some()) {
            continue;
        }

        loader.queued = Some(request.clone());
        if !is_backdrop {
            loader.waiting_since = Some(Instant::now());
            if !screen.is_part_of_a_run() {
                *return_to = ReturnTo::at(**screen);
            }
        }
    }
}

fn finish_load(
    mut loader: ResMut<MapLoader>,
    mut session: ResMut<Session>,
    screen: Res<State<Screen>>,
    mut next_screen: ResMut<NextState<Screen>>,
    mut notices: ResMut<Notices>,
    mut replaced_session: Local<Option<Session>>,
) {
    // Freeing a course is slow. A frame after its session was replaced, nothing else holds it, so it can be freed
    // in the background.
    if let Some(replaced) = replaced_session.take() {
        background::spawn(|| drop(replaced)).detach();
    }

    let Some(result) = loader.task.poll() else {
        return;
    };
    if loader.queued.is_some() {
        return;
    }
    let was_awaited = loader.waiting_since.take().is_some();
    let Some(mut opened) = notices.report(result) else {
        return;
    };
    // A backdrop may arrive after the player has begun to drive.
    if loader.refusal.is_some() || (!was_awaited && *screen == Screen::Race) {
        return;
    }

    for warning in &opened.warnings {
        notices.error(warning);
    }
    let names = |session: &Session| {
        Vec::from_iter(session.race().players().map(|car| car.name().to_owned()))
    };
    let has_same_players = names(&opened.session) == names(&session);
    if opened.screen == Some(Screen::Race) && has_same_players {
        opened.session.presentation.bonnet_cameras = session.presentation.bonnet_cameras;
    }
    *replaced_session = Some(mem::replace(&mut *session, opened.session));
    if let Some(screen) = opened.screen {
        next_screen.set(screen);
    }
}

fn start_load(mut loader: ResMut<MapLoader>, profile: Res<Profile>, session: Res<Session>) {
    if loader.task.is_pending() {
        return;
    }
    let Some(LoadRequested { map, purpose }) = loader.queued.take() else {
        return;
    };

    let profile = profile.clone();
    let current = session.loaded.clone();
    loader.task = background::spawn(move || {
        let loader = purpose.loader(&profile);
        let has_same_cars = current.entries == loader.entries && current.company == loader.company;
        let can_reuse = current.map == map && has_same_cars && current.files.changed().is_none();
        let loaded = if can_reuse {
            current
        } else {
            LoadedCourse::load(&loader, &map)?
        };
        Ok(open(&profile, loaded, purpose))
    });
}
