//! The final order of a race, with every rival's result.

use std::sync::Arc;

use rayon::prelude::*;

use super::{
    CarRef, Input, MAX_SEATS, Race, Rivals, TICKS_PER_SECOND,
    driver::{Skill, drive, follower},
    replay::Replay,
};
use crate::{
    content::{
        Name,
        car::{CarChoices, Entry},
        livery::Livery,
        medals::Measure,
        rivals::RIVAL_COUNT,
    },
    world::{Course, field::Entrant, rng::Rng},
};

/// The rivals get this long to finish, once the players have.
const HOMECOMING_TICKS: u32 = 120 * TICKS_PER_SECOND;
/// A rival who drives alone gives up after this many times the time for bronze, or else after ten minutes.
const BRONZES_ALLOWED: f64 = 2.5;
const MAX_SOLO_TICKS: u32 = 600 * TICKS_PER_SECOND;

/// Someone who keeps their points from race to race.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Competitor {
    Player(usize),
    /// Counted from the slowest.
    Rival(usize),
}

impl Competitor {
    pub fn in_car(car: CarRef) -> Self {
        car.rival_number()
            .map_or(Self::Player(car.index), Self::Rival)
    }

    pub fn is_player(self) -> bool {
        matches!(self, Self::Player(_))
    }
}

/// One line of the results.
#[derive(Clone, Debug)]
pub struct Placing {
    pub who: Competitor,
    /// From 1. Equal results share a place.
    pub place: u32,
    pub name: String,
    pub livery: Livery,
    /// The name of a rival's icon.
    pub face: Option<Name>,
    pub car_title: String,
    /// The car, to show it on a podium.
    pub entry: Entry,
    pub score_or_time: Option<u32>,
}

impl Placing {
    fn new(who: Competitor, name: &str, entrant: &Entrant, score_or_time: Option<u32>) -> Self {
        let class = entrant.car.class;
        let car = entrant
            .car_name
            .clone()
            .unwrap_or_else(|| class.first_car());
        Self {
            who,
            place: 0,
            name: name.into(),
            livery: entrant.livery.clone(),
            face: entrant
                .rival
                .as_ref()
                .map(|rival| rival.character.face.clone()),
            car_title: entrant.car.title.clone(),
            entry: Entry {
                livery: Some(entrant.livery.name.clone()),
                cars: CarChoices::from([(class, car)]),
            },
            score_or_time,
        }
    }

    pub fn of(car: CarRef) -> Self {
        let is_lone_player = car.rival_number().is_none() && !car.race.setup.is_together();
        let name = if is_lone_player { "You" } else { car.name() };
        Self::new(
            Competitor::in_car(car),
            name,
            car.entrant(),
            car.score_or_time(),
        )
    }
}

/// A rival's run on a map where rivals cannot race alongside.
#[derive(Clone)]
pub struct SoloRival {
    pub placing: Placing,
    pub run: Arc<Replay>,
}

/// Has each of the rivals that so many players leave room for drive the course alone, in the same traffic.
/// There are none on a map that has rivals of its own, or on a course that was not built for a cup.
pub fn solo_rivals(
    course: &Arc<Course>,
    rivals: Rivals,
    players: usize,
    seed: u64,
) -> Vec<SoloRival> {
    let field = &course.field;
    let level = field
        .levels
        .as_ref()
        .and_then(|levels| rivals.level(levels));
    let Some(level) = level.filter(|_| !course.card.has_rivals) else {
        return Vec::new();
    };
    let ticks = match course.card.medals {
        Some(medals) if course.card.measure == Measure::Time => {
            (medals.bronze * BRONZES_ALLOWED * f64::from(TICKS_PER_SECOND)) as u32
        }
        _ => MAX_SOLO_TICKS,
    };

    let drive_alone = |number: usize| {
        let entrant = &field.entrants[field.index_of_rival(number)];
        let character = &entrant.rival.as_ref()?.character;
        let mut rng = Rng::new(course.fingerprints.map ^ seed.wrapping_add(number as u64));
        let skill = Skill::of_rival(number, level, &character.habits, &mut rng);
        let driver = follower(course, skill, rng.seed())?;
        let mut race = Race::of_rival(course, number, seed);
        let run = drive(&mut race, &mut [driver], ticks.min(MAX_SOLO_TICKS), |_| {});
        Some(SoloRival {
            placing: Placing::of(race.car(0)),
            run: run.into(),
        })
    };
    let numbers = players - 1..RIVAL_COUNT;
    numbers.into_par_iter().filter_map(drive_alone).collect()
}

/// For a race that the players have ended. A copy of it is run on until the rivals are home.
pub fn classify(race: &Race, solo_rivals: &[SoloRival]) -> Vec<Placing> {
    let mut rest = Race::new(&race.course, race.setup.clone());
    rest.restore(&race.snapshot());
    let parked = &[Input::PARKED; MAX_SEATS][..race.seat_count()];
    let is_racing = |car: CarRef| !car.is_player() && !car.progress().is_over();
    while rest.cars().any(is_racing) && rest.tick() < race.tick() + HOMECOMING_TICKS {
        rest.step(parked);
    }

    let mut cars: Vec<CarRef> = rest.cars().collect();
    cars.sort_by_key(|car| car.progress().place);
    let mut placings: Vec<Placing> = cars.into_iter().map(Placing::of).collect();
    placings.extend(solo_rivals.iter().map(|rival| rival.placing.clone()));
    rank(&mut placings, race.course.card.measure);
    placings
}

/// Sorts by result, and numbers the places. Those with no result stay in their order, behind the rest.
pub fn rank(placings: &mut [Placing], measure: Measure) {
    placings.sort_by_key(|placing| {
        let result = placing.score_or_time;
        result.map_or(i64::MAX, |result| measure.shortfall(result, 0))
    });
    for index in 0..placings.len() {
        let result = placings[index].score_or_time;
        let is_level = |other: &Placing| result.is_some() && other.score_or_time == result;
        let first = placings.iter().position(is_level).unwrap_or(index);
        placings[index].place = first as u32 + 1;
    }
}
