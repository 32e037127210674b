//! Searches for a good run on any map, to prove that it can be finished and to suggest its medals.

use std::{ops::ControlFlow, sync::Arc};

use rayon::prelude::*;

use super::{PATIENCE_TICKS, Skill, drive, follower};
use crate::{
    sim::{Race, Setup, TICK_MS, replay::Replay, stunt},
    world::{Course, Terrain, rng::Rng},
};

const TRIES_PER_ROUND: usize = 8;

/// One way for the route follower to drive.
struct Attempt {
    skill: Skill,
    /// Seeds the follower's own choices, such as a highway's forks.
    style: u64,
}

/// The route follower's best run over a range of skills.
pub fn best_follower_run(course: &Arc<Course>) -> Option<Replay> {
    let mut runs = Vec::new();
    for daring in [0.7, 0.85, 0.92, 1.0, 1.08] {
        for drifts in [false, true] {
            let skill = Skill {
                daring,
                drifts,
                ..Skill::GOOD
            };
            runs.extend(Attempt { skill, style: 0 }.run(course, 0));
        }
    }
    best_of(course, runs)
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
    let time_ms = |run: &Replay| run.solo().finish_ms.unwrap_or(run.ticks() * TICK_MS);
    let mut rng = Rng::new(seed);
    let mut best = None;
    while report(best.as_ref().map(time_ms)).is_continue() {
        let attempts: Vec<_> = (0..TRIES_PER_ROUND)
            .map(|_| Attempt::random(&mut rng))
            .collect();
        let runs: Vec<_> = attempts
            .into_par_iter()
            .filter_map(|attempt| attempt.run(course, seed))
            .collect();
        best = best_of(course, best.into_iter().chain(runs));
    }
    best
}

impl Attempt {
    fn random(rng: &mut Rng) -> Self {
        Self {
            skill: Skill {
                daring: rng.between(0.8, 1.15).into(),
                drifts: rng.chance(0.5),
                ..Skill::GOOD
            },
            style: rng.below(1 << 16) as u64,
        }
    }

    /// Its run, if that has a result.
    fn run(self, course: &Arc<Course>, seed: u64) -> Option<Replay> {
        let mut race = Race::new(course, Setup::new(course, seed));
        let driver = follower(course, self.skill, self.style)?;
        let run = drive(&mut race, &mut [driver], PATIENCE_TICKS, |_| {});
        run.score_or_time().is_some().then_some(run)
    }
}

/// A run without respawns beats a faster one with them.
fn best_of(course: &Course, runs: impl IntoIterator<Item = Replay>) -> Option<Replay> {
    let shortfall = |run: &Replay| {
        run.score_or_time()
            .map(|score_or_time| course.card.measure.shortfall(score_or_time, 0))
    };
    runs.into_iter()
        .min_by_key(|run| (run.solo().respawns, shortfall(run)))
}
