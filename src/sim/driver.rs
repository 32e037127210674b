//! Whatever gives a race its input when no player does.

use std::sync::Arc;

use super::{
    Input, Race, Setup,
    replay::{Recorder, Replay},
    stunt,
};
use crate::world::{Course, Terrain};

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
    pub drifts: bool,
}

impl Skill {
    pub const GOOD: Self = Self { daring: 0.92, delay_ticks: 0, keys: false, drifts: false };
    pub const NEW_PLAYER: Self = Self { daring: 0.62, delay_ticks: 20, keys: true, drifts: false };
}

/// The route follower, if the map has a route.
pub fn follower(course: &Course, skill: Skill, seed: u64) -> Option<Box<dyn Driver>> {
    match &course.terrain {
        Terrain::Stunt(track) => Some(Box::new(stunt::follower::Follower::new(track, skill, seed)?)),
    }
}

/// Runs a race until it is over or has lasted `ticks`, and shows `watch` each tick from the start.
pub fn drive(race: &mut Race, driver: &mut dyn Driver, ticks: u32, mut watch: impl FnMut(&Race)) -> Replay {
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
pub const PATIENCE_TICKS: u32 = 60_000;

/// The route follower's fastest finish over a range of skills.
pub fn best_follower_run(course: &Arc<Course>) -> Option<Replay> {
    let skills = [0.7, 0.85, 0.92, 1.0, 1.08]
        .into_iter()
        .flat_map(|daring| [false, true].map(|drifts| Skill { daring, drifts, ..Skill::GOOD }));
    let runs = skills.filter_map(|skill| {
        let mut race = Race::new(course, Setup::new(course, 0));
        Some(drive(&mut race, &mut *follower(course, skill, 0)?, PATIENCE_TICKS, |_| {}))
    });
    runs.filter(|run| run.finish_ms.is_some()).min_by_key(|run| (run.respawns(), run.finish_ms))
}
