//! Whatever gives a seat its input when no player does.

pub(super) mod hands;
pub(super) mod lapse;
pub(super) mod pilot;
pub(super) mod racing_line;
mod search;
pub(super) mod stuck;

use bevy::reflect::Reflect;
use serde::Serialize;

pub use self::search::{best_follower_run, solve};
use super::{
    CarRef, Input, Race, Setup, city, highway,
    input::SeatInputs,
    pack,
    replay::{Recorder, Replay},
    stunt,
};
use crate::{
    content::{
        car::Class,
        map::MapSummary,
        planar::Level,
        rivals::{Habits, RIVAL_COUNT},
    },
    world::{Course, Terrain, rng::Rng},
};

/// The longest that the route follower is given when nothing else limits it: 20 minutes.
pub const PATIENCE_TICKS: u32 = 120_000;

pub trait Driver: Send + Sync {
    /// The input for the next tick of this car's race.
    fn input(&mut self, car: CarRef) -> Input;
}

/// Inputs written down beforehand. After the last, it lets go of everything.
impl Driver for Vec<Input> {
    fn input(&mut self, car: CarRef) -> Input {
        self.get(car.race.tick() as usize)
            .copied()
            .unwrap_or_default()
    }
}

impl Driver for Box<dyn Driver> {
    fn input(&mut self, car: CarRef) -> Input {
        (**self).input(car)
    }
}

/// How well the route follower drives.
#[derive(Clone, Copy, Debug, Serialize, Reflect)]
pub struct Skill {
    /// The share of the car's grip that it dares to use.
    pub daring: f64,
    /// Its reaction time.
    pub delay_ticks: usize,
    /// It steers with on-off keys.
    pub keys: bool,
    /// It drifts even where grip would do.
    pub drifts: bool,
    /// The share of the car's top speed at which it lifts off the throttle.
    pub pace: f64,
}

impl Skill {
    pub const GOOD: Self = Self {
        daring: 0.92,
        delay_ticks: 0,
        keys: false,
        drifts: false,
        pace: 10.0,
    };
    pub const NEW_PLAYER: Self = Self {
        daring: 0.62,
        delay_ticks: 20,
        keys: true,
        ..Self::GOOD
    };

    /// [`Self::GOOD`], which in a kart means drifting too.
    pub fn good_on(card: &MapSummary) -> Self {
        Self {
            drifts: card.class == Class::Kart,
            ..Self::GOOD
        }
    }

    /// One of the seven rivals, counted from the slowest. The race's seed shuffles neighbours a little.
    pub(super) fn of_rival(number: usize, level: &Level, habits: &Habits, rng: &mut Rng) -> Self {
        let quickness = (number as f64 + 0.9 * f64::from(rng.signed())) / (RIVAL_COUNT - 1) as f64;
        let between =
            |[slowest, quickest]: [f64; 2]| (slowest + (quickest - slowest) * quickness).max(0.05);
        Self {
            daring: between(level.daring),
            pace: between(level.pace),
            drifts: habits.drifts,
            ..Self::GOOD
        }
    }
}

/// The route follower, if the map has a route.
pub fn follower(course: &Course, skill: Skill, seed: u64) -> Option<Box<dyn Driver>> {
    let has_route = match &course.terrain {
        Terrain::Stunt(track) => !track.route.is_empty(),
        Terrain::Rally(rally_world) => rally_world.has_road(),
        Terrain::Highway(_) | Terrain::City(_) => true,
    };
    let follower = RouteFollower {
        skill,
        seed,
        driver: None,
    };
    has_route.then(|| Box::new(follower) as _)
}

/// Makes its mode's driver at the first tick, when it knows which car it has.
struct RouteFollower {
    skill: Skill,
    seed: u64,
    driver: Option<Box<dyn Driver>>,
}

impl Driver for RouteFollower {
    fn input(&mut self, car: CarRef) -> Input {
        let Self { skill, seed, .. } = *self;
        let make_driver = || -> Box<dyn Driver> {
            match &car.race.course.terrain {
                Terrain::Stunt(track) => Box::new(stunt::follower::Follower::new(
                    track,
                    car.tuning(),
                    skill,
                    seed,
                )),
                Terrain::Highway(_) => Box::new(highway::follower::Follower::steady(skill, seed)),
                Terrain::City(town) if town.items.is_none() => {
                    Box::new(city::cabbie::Cabbie::new(town, skill, seed))
                }
                Terrain::City(_) | Terrain::Rally(_) => {
                    Box::new(pack::rival::Rival::steady(car, skill, seed))
                }
            }
        };
        self.driver.get_or_insert_with(make_driver).input(car)
    }
}

/// A route follower for each seat. Each is a little less daring than the last, so that they spread out.
pub fn followers(course: &Course, setup: &Setup, skill: Skill) -> Option<Vec<Box<dyn Driver>>> {
    let for_seat = |seat: usize| {
        let daring = skill.daring * (1.0 - 0.025 * seat as f64);
        let seed = setup.seed.wrapping_add(seat as u64);
        follower(course, Skill { daring, ..skill }, seed)
    };
    (0..setup.seats.len()).map(for_seat).collect()
}

/// Asks the driver of each seat for its next input.
pub fn inputs(race: &Race, drivers: &mut [impl Driver]) -> SeatInputs {
    let seats = drivers.iter_mut().zip(race.players());
    seats.map(|(driver, car)| driver.input(car)).collect()
}

/// Runs a race until it is over or has lasted `ticks`, with a driver for each seat.
/// `watch` sees the start, and then each tick.
pub fn drive(
    race: &mut Race,
    drivers: &mut [impl Driver],
    ticks: u32,
    mut watch: impl FnMut(&Race),
) -> Replay {
    let mut recorder = Recorder::new(race);
    watch(race);
    while !race.is_over() && race.tick() < ticks {
        let inputs = inputs(race, drivers);
        race.step(&inputs);
        recorder.record(&inputs, race);
        watch(race);
    }
    recorder.finish(race)
}
