//! The daily challenge: the first map of the day's that the route follower can finish, with medals from that run.

use std::sync::Arc;

use super::{
    Race, Rivals, Setup, TICKS_PER_SECOND,
    driver::{Skill, drive, follower},
    loaded_map::LoadedMap,
    replay::Replay,
};
use crate::{
    content::{
        Error, Loader, Name, Result, Source,
        car::Entry,
        map::{MapFile, MapId},
        medals::Medals,
    },
    platform::clock,
    world::{
        Course,
        daily::{Day, challenge},
    },
};

/// `daily` is today's challenge and `daily/DATE` any day's. As a map, one is called `MODE/daily-DATE`.
const NAME: &str = "daily";
const ATTEMPTS: u32 = 8;
const PROOF_TICKS: u32 = 300 * TICKS_PER_SECOND;

/// By the date in UTC, so that it is the same day for everyone.
pub fn today() -> Day {
    const SECONDS_PER_DAY: u64 = 24 * 3600;
    Day((clock::unix_time().as_secs() / SECONDS_PER_DAY) as u32)
}

pub fn map_name(day: Day) -> String {
    format!("{NAME}/{day}")
}

/// The day whose challenge a map is, if it is one.
pub fn day_of(id: &MapId) -> Option<Day> {
    id.name.strip_prefix(NAME)?.strip_prefix('-')?.parse().ok()
}

pub(super) fn day_named(map: &str) -> Result<Option<Day>> {
    match map.split_once('/') {
        None if map == NAME => Ok(Some(today())),
        Some((NAME, date)) if !date.contains('.') => date.parse().map(Some).map_err(Error::new),
        _ => Ok(MapId::parse(map).as_ref().and_then(day_of)),
    }
}

/// Everybody drives it in the first car of its class, with no rivals.
pub(super) fn load(loader: &Loader, day: Day) -> Result<LoadedMap> {
    let in_first_car = |entry: &Entry| Entry {
        livery: entry.livery.clone(),
        ..Entry::default()
    };
    let entries = loader.entries.iter().map(in_first_car).collect();
    let loader = Loader::new(loader.library).with_entries(entries);

    let mut fault = Error::new(format!("no challenge of {day} can be finished"));
    for attempt in 0..ATTEMPTS {
        match try_attempt(&loader, day, attempt) {
            Ok(Some(map)) => return Ok(map),
            Ok(None) => {}
            Err(error) => fault = error,
        }
    }
    Err(fault)
}

fn try_attempt(loader: &Loader, day: Day, attempt: u32) -> Result<Option<LoadedMap>> {
    let source = Source::new(map_name(day), challenge(day, attempt).text);
    let mut file = MapFile::new(Name::like(&format!("{NAME}-{day}")), source)?;
    file.card.has_rivals = false;
    let mut course = Course::build(loader, &file)?;
    let Some(proof) = prove(&course) else {
        return Ok(None);
    };

    let result = proof.score_or_time();
    file.card.authors_result = result;
    file.card.medals =
        result.map(|time_ms| Medals::from_good_run(file.card.measure, time_ms.into()));
    if let Some(course) = Arc::get_mut(&mut course) {
        course.card = file.card.clone();
    }
    Ok(Some(LoadedMap {
        file,
        course,
        authors_run: Some(proof.into()),
    }))
}

/// The route follower's run, if it finishes without a respawn.
fn prove(course: &Arc<Course>) -> Option<Replay> {
    let mut race = Race::new(course, Setup::against(course, Rivals::None, 0));
    let driver = follower(course, Skill::GOOD, 0)?;
    let run = drive(&mut race, &mut [driver], PROOF_TICKS, |_| {});
    let is_clean = run.solo().respawns == 0;
    (run.solo().finish_ms.is_some() && is_clean).then_some(run)
}
