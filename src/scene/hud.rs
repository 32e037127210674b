//! The values that the HUD shows.

use super::engine::Engine;
use crate::{
    content::map::Medal,
    sim::{KMH, Race, TICKS_PER_SECOND, replay::Replay},
};

const SPLIT_TICKS: u32 = 220;
const GO_TICKS: u32 = 60;

#[derive(Clone, Copy, Debug, Default)]
pub struct Hud {
    pub time_ms: u32,
    pub speed_kmh: u32,
    pub gear: usize,
    pub revs: f32,
    /// Taken, and in all.
    pub checkpoints: [u32; 2],
    /// This one, counted from 1, and in all.
    pub laps: [u32; 2],
    /// The best medal still within reach, and its time.
    pub medal: Option<(Medal, u32)>,
    pub ghost_ms: Option<u32>,
    pub split: Option<Split>,
    pub banner: Option<Banner>,
    /// This run can set no record.
    pub unranked: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Split {
    pub time_ms: u32,
    /// Negative when ahead of the ghost.
    pub gap_ms: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Banner {
    Countdown(u32),
    Go,
    WrongWay,
    MissedCheckpoint,
    OffTrack,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Announcer {
    /// The latest split, and its tick.
    split: Option<(Split, u32)>,
    warning: Option<Banner>,
}

impl Announcer {
    pub fn follow(&mut self, race: &Race, warning: Option<Banner>, ghost: Option<&Replay>) {
        let progress = race.progress();
        self.warning = warning.filter(|_| progress.finish_ms.is_none());
        if let (Some(_), Some(&time_ms)) = (progress.just_passed, progress.splits_ms.last()) {
            let rival = ghost.and_then(|run| run.splits_ms.get(progress.splits_ms.len() - 1));
            self.split = Some((
                Split { time_ms, gap_ms: rival.map(|&rival| i64::from(time_ms) - i64::from(rival)) },
                race.tick(),
            ));
        }
    }

    pub fn hud(&self, race: &Race, engine: &Engine, ghost: Option<&Replay>) -> Hud {
        let (course, progress, tick) = (&race.course, race.progress(), race.tick());
        let time_ms = progress.finish_ms.unwrap_or(tick * (1000 / TICKS_PER_SECOND));
        let checkpoints = course.checkpoints() as u32;
        Hud {
            time_ms,
            speed_kmh: (race.motion().velocity.length() * KMH).round() as u32,
            gear: engine.gear + 1,
            revs: engine.revs as f32,
            checkpoints: [checkpoints.saturating_sub(progress.waiting), checkpoints],
            laps: [(progress.laps + 1).min(course.laps), course.laps],
            medal: course
                .card
                .medals
                .and_then(|medals| medals.targets().into_iter().find(|&(_, target)| time_ms <= target)),
            ghost_ms: ghost.and_then(|run| run.finish_ms),
            split: self.split.filter(|&(_, at)| tick.saturating_sub(at) < SPLIT_TICKS).map(|(split, _)| split),
            banner: (tick < GO_TICKS).then_some(Banner::Go).or(self.warning),
            unranked: false,
        }
    }
}

/// `m:ss.mmm`, without allocating.
pub struct Time(pub u32);

impl std::fmt::Display for Time {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}:{:02}.{:03}", self.0 / 60_000, self.0 / 1000 % 60, self.0 % 1000)
    }
}

/// A signed number of seconds, such as `-0.125`.
pub struct Gap(pub i64);

impl std::fmt::Display for Gap {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{:+.3}", self.0 as f64 / 1000.0)
    }
}
