//! Whatever gives a race its input when no player does.

use std::{ops::ControlFlow, sync::Arc};

use rayon::prelude::*;

use super::{
    Input, Race, Setup, city, highway,
    replay::{Recorder, Replay},
    rival::Follower,
    stunt,
};
use crate::world::{Course, Terrain, rng::Rng};

pub trait Driver: Send + Sync {
    fn input(&mut self, race: &Race) -> Input;
}

/// Inputs written down beforehand. After the last, it lets go of everything.
impl Driver for Vec<Input> {
    fn input(&mut self, race: &Race) -> Input {
        self.get(race.tick() as usize).copied().unwrap_or_default()
    }
}

/// How well the route follower drives.
#[derive(Clone, Copy, Debug)]
pub struct Skill {
    /// The share of the car's grip that it dares to use.
    pub daring: f64,
    /// How late its hands are.
    pub delay_ticks: usize,
    /// It steers with on-off keys.
    pub keys: bool,
    /// It drifts even where grip would do.
    pub drifts: bool,
}

impl Skill {
    pub const GOOD: Self = Self {
        daring: 0.92,
        delay_ticks: 0,
        keys: false,
        drifts: false,
    };
    pub const NEW_PLAYER: Self = Self {
        daring: 0.62,
        delay_ticks: 20,
        keys: true,
        drifts: false,
    };
}

/// The route follower, if the map has a route.
pub fn follower(course: &Course, skill: Skill, seed: u64) -> Option<Box<dyn Driver>> {
    match &course.terrain {
        Terrain::Stunt(track) => Some(Box::new(stunt::follower::Follower::new(
            track, skill, seed,
        )?)),
        Terrain::Highway(road) => Some(Box::new(highway::follower::Follower::new(
            road, skill, seed,
        ))),
        Terrain::City(town) => Some(city::follower(town, skill, seed)),
        Terrain::Rally(rally_world) => rally_world
            .route
            .closed
            .then(|| Box::new(Follower::new(skill, seed)) as _),
    }
}

/// Runs a race until it is over or has lasted `ticks`, and shows `watch` each tick from the start.
pub fn drive(
    race: &mut Race,
    driver: &mut dyn Driver,
    ticks: u32,
    mut watch: impl FnMut(&Race),
) -> Replay {
    let mut recorder = Recorder::new(race);
    watch(race);
    while !race.is_over() && race.tick() < ticks {
        let input = driver.input(race);
        race.step(input);
        recorder.record(input, race);
        watch(race);
    }
    recorder.finish(race)
}

/// The longest that the route follower is given when nothing else limits it.
pub const PATIENCE_TICKS: u32 = 120_000;

fn follow(course: &Arc<Course>, skill: Skill, seed: u64, style: u64) -> Option<Replay> {
    let mut race = Race::new(course, Setup::new(course, seed));
    Some(drive(
        &mut race,
        &mut *follower(course, skill, style)?,
        PATIENCE_TICKS,
        |_| {},
    ))
    .filter(|run| run.mark().is_some())
}

fn best_of(course: &Course, runs: impl IntoIterator<Item = Replay>) -> Option<Replay> {
    runs.into_iter().min_by_key(|run| {
        (
            run.respawns(),
            run.mark()
                .map(|mark| course.card.measure.shortfall(mark, 0)),
        )
    })
}

/// The route follower's best run over a range of skills.
pub fn best_follower_run(course: &Arc<Course>) -> Option<Replay> {
    let skills = [0.7, 0.85, 0.92, 1.0, 1.08].into_iter().flat_map(|daring| {
        [false, true].map(|drifts| Skill {
            daring,
            drifts,
            ..Skill::GOOD
        })
    });
    best_of(
        course,
        skills.filter_map(|skill| follow(course, skill, 0, 0)),
    )
}

/// Searches for a good run until `report`, which is told the best time so far, breaks.
/// `old` is a run on an earlier version of the map, to start from.
pub fn solve(
    course: &Arc<Course>,
    seed: u64,
    old: Option<&Replay>,
    mut report: impl FnMut(Option<u32>) -> ControlFlow<()>,
) -> Option<Replay> {
    if let Terrain::Stunt(track) = &course.terrain {
        return stunt::solver::solve(course, track, seed, old, report);
    }
    // Where the way is never in doubt, the search is over how the route follower takes it.
    let (mut rng, mut best) = (Rng::new(seed), None);
    while report(
        best.as_ref()
            .map(|run: &Replay| run.finish_ms.unwrap_or(run.ticks() * 10)),
    )
    .is_continue()
    {
        let tries: Vec<_> = (0..8)
            .map(|_| {
                (
                    Skill {
                        daring: rng.between(0.8, 1.15).into(),
                        drifts: rng.chance(0.5),
                        ..Skill::GOOD
                    },
                    rng.below(1 << 16),
                )
            })
            .collect();
        let runs: Vec<_> = tries
            .into_par_iter()
            .filter_map(|(skill, style)| follow(course, skill, seed, style as u64))
            .collect();
        best = best_of(course, best.into_iter().chain(runs));
    }
    best
}
