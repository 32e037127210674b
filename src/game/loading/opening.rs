//! Makes the session for a course that has been loaded.

use crate::{
    content::{Error, Loader, car::CarChoices, library::Company},
    game::{
        profile::Profile,
        session::{LoadedCourse, Session},
        states::Screen,
    },
    scene::Ghost,
    sim::{
        Rivals, Seat, Setup,
        classification::{Competitor, SoloRival, solo_rivals},
        setup::entries_of,
    },
    world::Course,
};

/// The labels of the ghosts that the game chooses.
pub(crate) const BEST_GHOST: &str = "BEST";
const AUTHORS_GHOST: &str = "AUTHOR";

/// What a map is opened for.
#[derive(Clone)]
pub(crate) enum Purpose {
    /// Its own run plays behind the menu.
    Backdrop,
    Race(RacePlan),
    /// A split screen, or one seat for a hot seat's turn.
    Contest(Vec<Seat>, RacePlan),
    /// The theatre shows this run, or else the map's own.
    Watch(Option<Ghost>),
}

#[derive(Clone, Default)]
pub(crate) struct RacePlan {
    pub seed: u64,
    pub rivals: Rivals,
    pub ghosts: Vec<Ghost>,
    /// A lone player's cars, where they are not those of the garage.
    pub cars: CarChoices,
    /// From the pole back. It may be empty.
    pub grid: Vec<Competitor>,
    /// It scores in a series, so there are rivals on every map.
    pub is_round: bool,
    pub skips_flyover: bool,
}

impl Purpose {
    pub fn race_against(rivals: Rivals) -> Self {
        Self::Race(RacePlan {
            rivals,
            ..RacePlan::default()
        })
    }

    /// A loader that builds the cars that it needs.
    pub fn loader<'a>(&self, profile: &'a Profile) -> Loader<'a> {
        let usual = profile.settings.livery.as_ref();
        let mut loader = profile.loader();
        match self {
            Self::Backdrop | Self::Watch(None) => {}
            Self::Watch(Some(ghost)) => loader.entries = ghost.run.setup.entries(usual),
            Self::Contest(seats, _) => loader.entries = entries_of(seats, usual),
            Self::Race(plan) => {
                let mut entry = profile.settings.entry();
                entry.cars.extend(plan.cars.clone());
                loader.entries = vec![entry];
            }
        }
        if let Self::Race(plan) | Self::Contest(_, plan) = self
            && plan.is_round
            && plan.rivals != Rivals::None
        {
            loader.company = Company::Cup;
        }
        loader
    }
}

pub(crate) struct OpenedMap {
    pub session: Session,
    /// The screen to go to. A backdrop has none.
    pub screen: Option<Screen>,
    pub warnings: Vec<Error>,
}

impl OpenedMap {
    fn new(session: Session, screen: Option<Screen>) -> Self {
        Self {
            session,
            screen,
            warnings: Vec::new(),
        }
    }
}

pub(crate) fn open(profile: &Profile, loaded: LoadedCourse, purpose: Purpose) -> OpenedMap {
    match purpose {
        Purpose::Backdrop => {
            let run = loaded.showcase();
            OpenedMap::new(Session::new(loaded, run.setup.clone(), Some(run)), None)
        }
        Purpose::Race(plan) => open_race(profile, loaded, plan),
        Purpose::Contest(seats, plan) => {
            let mut session = session_for(profile, loaded, seats, plan);
            session.is_contest = true;
            OpenedMap::new(session, Some(Screen::Race))
        }
        Purpose::Watch(Some(ghost)) if let Some(what) = ghost.run.outdated_by(&loaded.course) => {
            let warning =
                format!("This replay is outdated ({what} differs), so it is shown as a ghost.");
            let plan = RacePlan {
                rivals: Rivals::None,
                ghosts: vec![ghost],
                ..RacePlan::default()
            };
            let mut opened = open_race(profile, loaded, plan);
            opened.warnings.insert(0, Error::new(warning));
            opened
        }
        Purpose::Watch(ghost) => {
            let run = ghost.map_or_else(|| loaded.showcase(), |ghost| ghost.run);
            let mut session = Session::new(loaded, run.setup.clone(), None);
            session.watch(run);
            OpenedMap::new(session, Some(Screen::Theatre))
        }
    }
}

/// Adds the ghosts that the settings ask for, after the given ones.
fn open_race(profile: &Profile, loaded: LoadedCourse, mut plan: RacePlan) -> OpenedMap {
    plan.ghosts = plan
        .ghosts
        .into_iter()
        .flat_map(Ghost::split_seats)
        .collect();
    let mut warnings = Vec::new();
    if let Ok(records) = profile.records(plan.rivals) {
        match records.best(&loaded.course) {
            Ok(Some(run)) if profile.settings.best_ghost => plan.ghosts.push(Ghost {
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
        plan.ghosts.push(Ghost {
            label: AUTHORS_GHOST.into(),
            run: run.clone(),
        });
    }

    OpenedMap {
        session: session_for(profile, loaded, vec![Seat::unnamed(0)], plan),
        screen: Some(Screen::Race),
        warnings,
    }
}

fn session_for(
    profile: &Profile,
    loaded: LoadedCourse,
    seats: Vec<Seat>,
    plan: RacePlan,
) -> Session {
    let course = loaded.course.clone();
    let setup = Setup {
        items: profile.settings.items,
        ..Setup::against(&course, plan.rivals, plan.seed)
    };
    let setup = setup
        .with_seats(seats, &course)
        .with_grid(&plan.grid, &course.card);
    let solo_rivals = solo_rivals(&course, plan.rivals, setup.seats.len(), plan.seed);

    let mut session = Session::new(loaded, setup, None);
    session.presentation.ghosts = plan.ghosts;
    session
        .presentation
        .ghosts
        .extend(ghost_of_best(&solo_rivals, &course));
    session.solo_rivals = solo_rivals;
    session.is_round = plan.is_round;
    if !plan.skips_flyover {
        session.begin_with_flyover();
    }
    session
}

/// The one to beat, of the rivals who have driven alone.
fn ghost_of_best(rivals: &[SoloRival], course: &Course) -> Option<Ghost> {
    let with_results = rivals
        .iter()
        .filter_map(|rival| Some((rival.placing.score_or_time?, rival)));
    let (_, best) =
        with_results.min_by_key(|&(result, _)| course.card.measure.shortfall(result, 0))?;
    Some(Ghost {
        label: best.placing.name.clone(),
        run: best.run.clone(),
    })
}
