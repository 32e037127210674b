//! Loads what is seen first.

use std::path::PathBuf;

use bevy::prelude::*;

use super::{
    catalogue::MapCatalogue,
    loading::{self, OpenedMap, Purpose, RacePlan},
    notices::Notices,
    profile::Profile,
    session::LoadedCourse,
    states::{FirstScreen, Screen},
};
use crate::{
    content::{
        Library, Name, Result, Source,
        car::CarChoices,
        map::{MapFile, MapId, Mode, template},
    },
    scene::Ghost,
    sim::{Rivals, Seat, replay::Replay},
    world::Course,
};

/// What the command line asked to see first.
pub enum Launch {
    Title,
    Race {
        map: String,
        replay: Option<PathBuf>,
        ghosts: Vec<PathBuf>,
        seed: u64,
        rivals: Option<Rivals>,
        players: usize,
        /// Where they are not those of the garage.
        cars: CarChoices,
    },
    Editor {
        map: String,
    },
}

/// Inserts the resources that are read from files: the profile, the catalogue and the first session.
pub fn load(
    world: &mut World,
    library: Library,
    player_folder: Option<PathBuf>,
    launch: &Launch,
) -> Result<()> {
    let mut notices = Notices::default();
    let profile = Profile::load(library, player_folder, &mut notices);
    let catalogue = MapCatalogue::load(&profile.library, &mut notices);

    let opened = open_first_map(launch, &profile, &catalogue, &mut notices)?;
    for warning in &opened.warnings {
        notices.error(warning);
    }

    world.insert_resource(FirstScreen(opened.screen.unwrap_or(Screen::Title)));
    world.insert_resource(opened.session);
    world.insert_resource(catalogue);
    world.insert_resource(profile);
    world.insert_resource(notices);
    Ok(())
}

fn open_first_map(
    launch: &Launch,
    profile: &Profile,
    catalogue: &MapCatalogue,
    notices: &mut Notices,
) -> Result<OpenedMap> {
    let Launch::Race {
        map,
        replay,
        ghosts,
        seed,
        rivals,
        players,
        cars,
    } = launch
    else {
        let loaded = title_course(profile, catalogue, notices)?;
        return Ok(loading::open(profile, loaded, Purpose::Backdrop));
    };

    let plan = RacePlan {
        seed: *seed,
        rivals: rivals.unwrap_or(profile.settings.rivals),
        cars: cars.clone(),
        ..default()
    };
    let seat = |index: usize| Seat {
        cars: cars.clone(),
        ..Seat::unnamed(index)
    };
    let watched = replay.as_deref().map(Source::read).transpose()?;
    let purpose = match &watched {
        Some(source) => Purpose::Watch(Some(Ghost::read(
            source,
            Replay::read(source)?.setup.map.mode,
        )?)),
        None if *players > 1 => Purpose::Contest((0..*players).map(seat).collect(), plan),
        None => Purpose::Race(plan),
    };
    let loaded = LoadedCourse::load(&purpose.loader(profile), map)?;

    // Only now is the map's mode known, which every run must be of.
    let mode = loaded.course.card.id.mode;
    watched
        .map(|source| Ghost::read(&source, mode))
        .transpose()?;
    let read_ghost = |path: &PathBuf| Ghost::read(&Source::read(path)?, mode);
    let ghosts: Vec<Ghost> = ghosts.iter().map(read_ghost).collect::<Result<_>>()?;

    let mut opened = loading::open(profile, loaded, purpose);
    let ghosts = ghosts.into_iter().flat_map(Ghost::split_seats);
    opened.session.presentation.ghosts.splice(..0, ghosts);
    Ok(opened)
}

/// The course behind the title. If no map can be loaded, it is the template of a highway.
fn title_course(
    profile: &Profile,
    catalogue: &MapCatalogue,
    notices: &mut Notices,
) -> Result<LoadedCourse> {
    if let Some(map) = catalogue.title_map()
        && let Some(loaded) =
            notices.report(LoadedCourse::load(&profile.loader(), &map.to_string()))
    {
        return Ok(loaded);
    }

    let loader = profile.loader();
    let id = MapId {
        mode: Mode::Highway,
        name: Name::like("title"),
    };
    let source = Source::new("the title's road", template(&loader, &id)?);
    let course = Course::build(&loader, &MapFile::new(id.name, source)?)?;
    Ok(LoadedCourse::of(&course))
}
