//! Drives the session: starts races, feeds them the controls, and keeps records.

use std::sync::Arc;

use bevy::{prelude::*, window::WindowFocused};

use super::{
    Folders, Launch, Screen, Step,
    controls::{Driving, Presses},
    notices::Notices,
    session::Session,
};
use crate::{
    content::{
        self, Error, Loader, Source,
        map::{Card, MapFile, MapId, Mode, catalogue},
    },
    sim::{Rivals, replay::Replay},
    store::records::Records,
    world::Course,
};

const RESULTS_AFTER_TICKS: u32 = 90;
const REPEAT_AFTER_TICKS: u32 = 150;

pub fn plugin(app: &mut App) {
    app.init_resource::<Verdict>().add_message::<Visit>();
    app.add_systems(Update, (visit, pause_when_focus_is_lost, obey_buttons, advance).chain().in_set(Step::Race));
}

/// Asks for a race on a map, or for its author's run to play behind the menus.
#[derive(Message)]
pub struct Visit {
    pub map: MapId,
    pub screen: Screen,
}

/// How the last finish stands against the record.
#[derive(Resource, Default)]
pub struct Verdict {
    /// On the same route.
    pub best_before: Option<u32>,
    pub is_record: bool,
}

pub fn first_session(folders: &Folders, launch: Launch, notices: &mut Notices) -> content::Result<Session> {
    let Some(map) = launch.map else {
        let mut cards = catalogue(&folders.library).0;
        cards.sort_by_key(|card| !is_title_road(card));
        let mut sessions =
            cards.into_iter().map(|card| open(folders, card.id.to_string(), None, Rivals::default(), notices));
        let first = sessions.next().ok_or_else(|| {
            Error::new("there are no maps; set OVERDRAW_CONTENT to the folder that holds assets/ and maps/")
        })?;
        return first.or_else(|error| sessions.find(Result::is_ok).unwrap_or(Err(error)));
    };
    let mut session = open(folders, map, Some(launch.seed), launch.rivals, notices)?;
    let mut ghosts =
        Vec::from_iter(launch.ghost.map(|path| Replay::read(&Source::read(&path)?)).transpose()?.map(Arc::new));
    if let Some(path) = launch.replay {
        let run = Arc::new(Replay::read(&Source::read(&path)?)?);
        match run.outdated_by(session.course()) {
            None => session.watch(run),
            Some(what) => {
                notices.toast(format!("This replay is outdated ({what} differs), so it is shown as a ghost."));
                ghosts.push(run);
            }
        }
    }
    session.show.ghosts.splice(..0, ghosts);
    Ok(session)
}

/// Whether this is a map to show behind the title.
pub fn is_title_road(card: &Card) -> bool {
    card.id.mode == Mode::Highway && !card.ends
}

/// With a seed it is a race, and without one the map's own run plays.
fn open(
    folders: &Folders,
    map: String,
    seed: Option<u64>,
    rivals: Rivals,
    notices: &mut Notices,
) -> content::Result<Session> {
    let (loader, race) = (Loader::new(&folders.library), seed.is_some());
    let file = MapFile::open(&loader, &map)?;
    let course = Course::build(&loader, &file)?;
    let mut session = Session::new(
        map,
        &course,
        (!race).then(|| Arc::new(Replay::showcase(&loader, &file, &course))),
        seed.unwrap_or(0),
        rivals,
    );
    if let Some(folder) = folders.player.as_ref().filter(|_| race) {
        session
            .show
            .ghosts
            .extend(notices.report(Records::new(folder).against(rivals).best(&course)).flatten().map(Arc::new));
    }
    session.files = loader.dependencies();
    Ok(session)
}

fn visit(
    mut visits: MessageReader<Visit>,
    folders: Res<Folders>,
    mut session: ResMut<Session>,
    mut screen: ResMut<Screen>,
    mut notices: ResMut<Notices>,
) {
    let Some(visit) = visits.read().last() else { return };
    let opened = open(
        &folders,
        visit.map.to_string(),
        (visit.screen == Screen::Race).then_some(0),
        session.rivals,
        &mut notices,
    );
    if let Some(opened) = notices.report(opened) {
        let bonnet_camera = visit.screen == Screen::Race && session.show.bonnet_camera;
        *session = opened;
        session.show.bonnet_camera = bonnet_camera;
        *screen = visit.screen;
    }
}

fn pause_when_focus_is_lost(
    mut changes: MessageReader<WindowFocused>,
    mut screen: ResMut<Screen>,
    mut had_focus: Local<bool>,
) {
    for change in changes.read() {
        // A window that opens without focus reports losing it.
        if std::mem::replace(&mut *had_focus, change.focused) && !change.focused && *screen == Screen::Race {
            *screen = Screen::Paused;
        }
    }
}

fn obey_buttons(mut presses: ResMut<Presses>, mut session: ResMut<Session>, mut screen: ResMut<Screen>) {
    if presses.restart && matches!(*screen, Screen::Race | Screen::Paused | Screen::Results) {
        session.restart();
        *screen = Screen::Race;
    }
    if *screen == Screen::Race {
        session.show.bonnet_camera ^= presses.camera;
        if presses.pause {
            *screen = Screen::Paused;
        }
        // The menu that opens in this frame must not see the press that opened it.
        *presses = Presses::default();
    }
}

fn advance(
    time: Res<Time<Real>>,
    folders: Res<Folders>,
    (mut session, mut driving): (ResMut<Session>, ResMut<Driving>),
    (mut screen, mut verdict, mut notices): (ResMut<Screen>, ResMut<Verdict>, ResMut<Notices>),
) {
    if matches!(*screen, Screen::Paused | Screen::Settings { from_race: true }) {
        return driving.forget_taps();
    }
    let was_running = session.result.is_none();
    session.advance(time.delta(), || driving.take());
    if let Some(run) = session.result.clone().filter(|_| was_running) {
        *verdict = judge(&folders, &mut session, run, &mut notices);
    }
    if session.result.is_some() && session.ticks_since_end > RESULTS_AFTER_TICKS && *screen == Screen::Race {
        *screen = Screen::Results;
    } else if session.watching.is_some() && session.ticks_since_end > REPEAT_AFTER_TICKS {
        session.restart();
    }
}

/// Saves a run if it is a record, and makes it the ghost in place of the old one.
fn judge(folders: &Folders, session: &mut Session, run: Arc<Replay>, notices: &mut Notices) -> Verdict {
    let Some(records) = folders.player.as_deref().map(|folder| Records::new(folder).against(session.rivals)) else {
        notices.toast("There is no home folder, so records are not saved. Set OVERDRAW_HOME to a folder for them.");
        return Verdict::default();
    };
    let [best, on_route] = [records.best(session.course()), records.on_route(session.course(), &run.route)]
        .map(|best| best.ok().flatten());
    let measure = session.course().card.measure;
    let is_best = best
        .as_ref()
        .and_then(Replay::mark)
        .zip(run.mark())
        .is_none_or(|(best, mark)| measure.shortfall(mark, best) < 0);
    let is_record = session.taint.is_none() && notices.report(records.offer(session.course(), &run)).unwrap_or(false);
    if is_record && is_best {
        session.show.ghosts.retain(|ghost| Some(&**ghost) != best.as_ref());
        session.next_ghost = Some(run);
    }
    Verdict { best_before: on_route.and_then(|best| best.mark()), is_record }
}
