//! Makes the session for a course that has been loaded.

use crate::{
    content::{Error, Name},
    game::{
        profile::Profile,
        session::{LoadedCourse, Session},
        states::Screen,
    },
    scene::Ghost,
    sim::{Rivals, Seat, Setup, setup::liveries_of},
};

/// The labels of the ghosts that the game chooses.
pub(crate) const BEST_GHOST: &str = "BEST";
const AUTHORS_GHOST: &str = "AUTHOR";

/// What a map is opened for.
#[derive(Clone)]
pub(crate) enum Purpose {
    /// Its own run plays behind the menu, in this livery or else in the player's.
    Backdrop { livery: Option<Name> },
    Race {
        seed: u64,
        rivals: Rivals,
        ghosts: Vec<Ghost>,
    },
    /// A split screen, or one seat for a hot seat's turn.
    Contest {
        seats: Vec<Seat>,
        seed: u64,
        rivals: Rivals,
        ghosts: Vec<Ghost>,
    },
    /// The theatre shows this run, or else the map's own.
    Watch(Option<Ghost>),
}

impl Purpose {
    pub const BACKDROP: Self = Self::Backdrop { livery: None };

    pub fn race_against(rivals: Rivals) -> Self {
        Self::Race {
            seed: 0,
            rivals,
            ghosts: Vec::new(),
        }
    }

    /// What each seat's car must be painted in.
    pub fn liveries(&self, profile: &Profile) -> Vec<Option<Name>> {
        let usual = profile.settings.livery.as_ref();
        match self {
            Self::Backdrop {
                livery: livery @ Some(_),
            } => vec![livery.clone()],
            Self::Contest { seats, .. } => liveries_of(seats, usual),
            Self::Watch(Some(ghost)) => ghost.run.setup.liveries(usual),
            _ => vec![usual.cloned()],
        }
    }
}

pub(crate) struct OpenedMap {
    pub session: Session,
    /// The screen to go to. A backdrop has none.
    pub screen: Option<Screen>,
    pub warnings: Vec<Error>,
}

pub(crate) fn open(profile: &Profile, loaded: LoadedCourse, purpose: Purpose) -> OpenedMap {
    match purpose {
        Purpose::Backdrop { .. } => {
            let run = loaded.showcase();
            OpenedMap {
                session: Session::new(loaded, run.setup.clone(), Some(run)),
                screen: None,
                warnings: Vec::new(),
            }
        }
        Purpose::Race {
            seed,
            rivals,
            ghosts,
        } => open_race(profile, loaded, seed, rivals, ghosts),
        Purpose::Contest {
            seats,
            seed,
            rivals,
            ghosts,
        } => {
            let setup = Setup {
                seats,
                ..Setup::against(&loaded.course, rivals, seed)
            };
            let mut session = Session::new(loaded, setup, None);
            session.is_contest = true;
            session.presentation.ghosts = ghosts;
            OpenedMap {
                session,
                screen: Some(Screen::Race),
                warnings: Vec::new(),
            }
        }
        Purpose::Watch(Some(ghost)) if let Some(what) = ghost.run.outdated_by(&loaded.course) => {
            let warning =
                format!("This replay is outdated ({what} differs), so it is shown as a ghost.");
            let mut opened = open_race(profile, loaded, 0, Rivals::None, vec![ghost]);
            opened.warnings.insert(0, Error::new(warning));
            opened
        }
        Purpose::Watch(ghost) => {
            let run = ghost.map_or_else(|| loaded.showcase(), |ghost| ghost.run);
            let mut session = Session::new(loaded, run.setup.clone(), None);
            session.watch(run);
            OpenedMap {
                session,
                screen: Some(Screen::Theatre),
                warnings: Vec::new(),
            }
        }
    }
}

/// Adds the ghosts that the settings ask for, after the given ones.
fn open_race(
    profile: &Profile,
    loaded: LoadedCourse,
    seed: u64,
    rivals: Rivals,
    ghosts: Vec<Ghost>,
) -> OpenedMap {
    let mut ghosts: Vec<Ghost> = ghosts.into_iter().flat_map(Ghost::split_seats).collect();
    let mut warnings = Vec::new();
    if let Ok(records) = profile.records(rivals) {
        match records.best(&loaded.course) {
            Ok(Some(run)) if profile.settings.best_ghost => ghosts.push(Ghost {
                label: BEST_GHOST.into(),
                run: run.into(),
            }),
            Ok(_) => {}
            Err(error) => warnings.push(error),
        }
    }
    if profile.settings.authors_ghost
        && let Some(run) = &loaded.authors_run
    {
        ghosts.push(Ghost {
            label: AUTHORS_GHOST.into(),
            run: run.clone(),
        });
    }

    let setup = Setup::against(&loaded.course, rivals, seed);
    let mut session = Session::new(loaded, setup, None);
    session.presentation.ghosts = ghosts;
    OpenedMap {
        session,
        screen: Some(Screen::Race),
        warnings,
    }
}
