//! Opens maps: behind the menus, to race on, or to watch a run on. Also files that are dropped on the window.

use std::{path::Path, sync::Arc, time::Instant};

use bevy::{prelude::*, window::FileDragAndDrop};

use super::{
    Game, Launch, Screen, Step, job::Job, notices::Notices, player::Player, session::Session,
    shelf::Shelf,
};
use crate::{
    content::{
        Error, Loader, Name, Result, Source,
        map::{MapFile, MapId, Mode, map_beside, template},
        watchlist::Watchlist,
    },
    scene::{Ghost, MAX_GHOSTS},
    sim::{
        Rivals, Setup,
        replay::{ENDING, Replay},
    },
    world::Course,
};

/// The labels of the ghosts that the game chooses.
pub const BEST: &str = "BEST";
const AUTHOR: &str = "AUTHOR";

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Loading>()
        .add_message::<FileDragAndDrop>();
    app.add_systems(
        Update,
        (open_dropped_files, load).chain().in_set(Step::Load),
    );
}

/// A course, and where it came from.
#[derive(Clone)]
pub struct LoadedCourse {
    /// `MODE/NAME` or a path, to load it again from; empty if it is from no file.
    pub map: String,
    pub course: Arc<Course>,
    pub authors_run: Option<Arc<Replay>>,
    pub livery: Option<Name>,
    pub files: Watchlist,
}

impl LoadedCourse {
    pub fn of(course: &Arc<Course>) -> Self {
        Self {
            map: String::new(),
            course: course.clone(),
            authors_run: None,
            livery: None,
            files: Watchlist::default(),
        }
    }

    pub(super) fn load(loader: &Loader, map: &str) -> Result<Self> {
        let file = MapFile::open(loader, map)?;
        let (course, authors_run) = (
            Course::build(loader, &file)?,
            Replay::of_author(loader, &file)
                .ok()
                .flatten()
                .map(Arc::new),
        );
        Ok(Self {
            map: map.into(),
            course,
            authors_run,
            livery: loader.livery.clone(),
            files: loader.dependencies(),
        })
    }

    /// The author's run if that is current, else the route follower's, else a car at rest.
    pub(super) fn showcase(&self) -> Arc<Replay> {
        let current = self
            .authors_run
            .clone()
            .filter(|run| run.outdated_by(&self.course).is_none());
        current.unwrap_or_else(|| Replay::improvised(&self.course).into())
    }
}

pub(super) enum Purpose {
    Backdrop,
    Race {
        seed: u64,
        rivals: Rivals,
        ghosts: Vec<Ghost>,
    },
    /// With none, the map's own run.
    Watch(Option<Ghost>),
}

/// A session, the screen for it, and what to tell the player.
type Opened = (Session, Option<Screen>, Vec<Error>);

/// One map is loaded at a time, and of those asked for meanwhile only the last.
#[derive(Resource, Default)]
pub(super) struct Loading {
    job: Job<Result<Opened>>,
    next: Option<(String, Purpose)>,
    /// Since when the player has been waiting for a race or a replay.
    pub waiting: Option<Instant>,
    /// What the garage is showing, in place of the player's own.
    pub livery: Option<Name>,
}

impl Loading {
    pub fn is_busy(&self) -> bool {
        self.job.is_running() || self.next.is_some()
    }

    pub fn ask(&mut self, map: String, purpose: Purpose) {
        self.waiting = (!matches!(purpose, Purpose::Backdrop)).then(Instant::now);
        self.next = Some((map, purpose));
    }
}

fn load(mut game: Game, mut old: Local<Option<Session>>) {
    // A frame after it was replaced, nothing else holds its course, and the renderer has let go of its own part.
    if let Some(old) = old.take() {
        Job::start(|| drop(old));
    }
    if let Some(opened) = game
        .loading
        .job
        .finished()
        .filter(|_| game.loading.next.is_none())
    {
        let was_awaited = game.loading.waiting.take().is_some();
        match opened {
            // The editor may have opened while a backdrop was loading.
            Ok(_) if !was_awaited && matches!(*game.screen, Screen::Editor | Screen::Race) => {}
            Ok((mut session, screen, notes)) => {
                notes.iter().for_each(|note| game.notices.complain(note));
                session.show.bonnet_cameras[0] =
                    screen == Some(Screen::Race) && game.session.show.bonnet_cameras[0];
                session.cues = std::mem::take(&mut game.session.cues);
                *old = Some(std::mem::replace(&mut *game.session, session));
                *game.screen = screen.unwrap_or(*game.screen);
            }
            Err(error) => game.notices.complain(&error),
        }
    }
    if !game.loading.job.is_running()
        && let Some((map, purpose)) = game.loading.next.take()
    {
        let (mut player, known) = (game.player.clone(), game.session.loaded.clone());
        game.loading
            .livery
            .take_if(|_| !matches!(purpose, Purpose::Backdrop));
        player.settings.livery = game.loading.livery.clone().or(player.settings.livery);
        game.loading.job = Job::start(move || {
            let is_fresh = known.map == map
                && known.livery == player.settings.livery
                && known.files.changed().is_none();
            open(
                &player,
                if is_fresh {
                    known
                } else {
                    LoadedCourse::load(&player.loader(), &map)?
                },
                purpose,
            )
        });
    }
}

fn open(player: &Player, loaded: LoadedCourse, purpose: Purpose) -> Result<Opened> {
    let (course, mut notes) = (loaded.course.clone(), Vec::new());
    let (seed, rivals, mut ghosts) = match purpose {
        Purpose::Race {
            seed,
            rivals,
            ghosts,
        } => (seed, rivals, ghosts),
        Purpose::Watch(Some(ghost)) if let Some(what) = ghost.run.outdated_by(&course) => {
            notes.push(Error::new(format!(
                "This replay is outdated ({what} differs), so it is shown as a ghost."
            )));
            (0, Rivals::None, vec![ghost])
        }
        Purpose::Watch(ghost) => {
            let run = ghost.map_or_else(|| loaded.showcase(), |ghost| ghost.run);
            let mut session = Session::new(loaded, run.setup.clone(), None);
            session.watch(run);
            return Ok((session, Some(Screen::Theatre), notes));
        }
        Purpose::Backdrop => {
            let run = loaded.showcase();
            return Ok((
                Session::new(loaded, run.setup.clone(), Some(run)),
                None,
                notes,
            ));
        }
    };
    let best = player
        .records(rivals)
        .map_or(Ok(None), |records| records.best(&course))
        .map_err(|error| notes.push(error))
        .ok()
        .flatten();
    ghosts.extend(
        best.filter(|_| player.settings.best_ghost)
            .map(|run| Ghost {
                label: BEST.into(),
                run: run.into(),
            }),
    );
    ghosts.extend(
        loaded
            .authors_run
            .clone()
            .filter(|_| player.settings.authors_ghost)
            .map(|run| Ghost {
                label: AUTHOR.into(),
                run,
            }),
    );
    let mut session = Session::new(loaded, Setup::against(&course, rivals, seed), None);
    session.show.ghosts = ghosts;
    Ok((session, Some(Screen::Race), notes))
}

pub(super) fn first_session(
    player: &Player,
    shelf: &Shelf,
    launch: Launch,
    notices: &mut Notices,
) -> Result<(Session, Screen)> {
    let (session, screen, notes) = match launch {
        Launch::Race {
            map,
            replay,
            ghosts,
            seed,
            rivals,
        } => {
            let loaded = LoadedCourse::load(&player.loader(), &map)?;
            let read = |path: &Path| Ghost::read(&Source::read(path)?, loaded.course.card.id.mode);
            let (ghosts, rivals) = (
                ghosts
                    .iter()
                    .map(|path| read(path))
                    .collect::<Result<Vec<_>>>()?,
                rivals.unwrap_or(player.settings.rivals),
            );
            let watched = replay.as_deref().map(read).transpose()?;
            let mut opened = open(
                player,
                loaded,
                watched.map_or(
                    Purpose::Race {
                        seed,
                        rivals,
                        ghosts: Vec::new(),
                    },
                    |run| Purpose::Watch(Some(run)),
                ),
            )?;
            opened.0.show.ghosts.splice(..0, ghosts);
            opened
        }
        Launch::Title | Launch::Editor { .. } => {
            let loaded = shelf.title_map().and_then(|map| {
                notices.report(LoadedCourse::load(&player.loader(), &map.to_string()))
            });
            let (session, _, notes) = open(
                player,
                loaded.map_or_else(|| stand_in(player), Ok)?,
                Purpose::Backdrop,
            )?;
            (
                session,
                Some(if matches!(launch, Launch::Title) {
                    Screen::Title
                } else {
                    Screen::Editor
                }),
                notes,
            )
        }
    };
    notes.iter().for_each(|note| notices.complain(note));
    Ok((session, screen.unwrap_or(Screen::Title)))
}

/// A road for the title of a game that has no maps.
fn stand_in(player: &Player) -> Result<LoadedCourse> {
    let (loader, id) = (
        player.loader(),
        MapId {
            mode: Mode::Highway,
            name: Name::like("title"),
        },
    );
    Ok(LoadedCourse::of(&Course::build(
        &loader,
        &MapFile::new(
            id.name.clone(),
            Source::new("the title's road", template(&loader, &id)?),
        )?,
    )?))
}

fn open_dropped_files(mut drops: MessageReader<FileDragAndDrop>, mut game: Game) {
    for drop in drops.read() {
        if let FileDragAndDrop::DroppedFile { path_buf, .. } = drop {
            let opened = open_file(&mut game, path_buf);
            game.notices.report(opened);
        }
    }
}

/// A map is raced. A replay joins a race on its own map as a ghost, and is otherwise watched.
pub(super) fn open_file(game: &mut Game, path: &Path) -> Result<()> {
    if *game.screen == Screen::Editor || game.lobby.0 == Screen::Editor {
        return Err(Error::in_file(
            path.display(),
            "leave the editor to open this",
        ));
    } else if !path
        .extension()
        .is_some_and(|ending| ending.eq_ignore_ascii_case(ENDING))
    {
        game.race(path.display(), game.player.settings.rivals);
        return Ok(());
    }
    let source = Source::read(path)?;
    let id = Replay::read(&source)?.setup.map;
    let ghost = Ghost::read(&source, id.mode)?;
    if matches!(*game.screen, Screen::Race | Screen::Paused) && id == game.session.course().card.id
    {
        game.notices
            .toast(format!("Racing against {}", ghost.label));
        game.session.show.ghosts.insert(0, ghost);
        game.session.show.ghosts.truncate(MAX_GHOSTS);
    } else {
        game.visit(map_of_replay(path, &id), Purpose::Watch(Some(ghost)));
    }
    Ok(())
}

/// The map that a replay's file is played on: the one of its name beside it, or else the library's.
pub(super) fn map_of_replay(replay: &Path, id: &MapId) -> String {
    map_beside(replay, &id.name).map_or(id.to_string(), |path| path.display().to_string())
}
