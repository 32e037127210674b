//! The values that the HUD shows.

use arrayvec::ArrayString;

use super::{Ghost, MAX_GHOSTS, engine::Engine};
use crate::{
    content::medals::{Measure, Medal},
    sim::{Input, KMH, Race, TICKS_PER_SECOND, city::fares::News, replay::Replay},
};

const SPLIT_TICKS: u32 = 220;
const GO_TICKS: u32 = 60;

#[derive(Clone, Copy, Debug, Default)]
pub struct Hud {
    pub time_ms: u32,
    pub speed_kmh: u32,
    /// 0 in reverse.
    pub gear: usize,
    pub revs: f32,
    /// Taken, and in all.
    pub checkpoints: [u32; 2],
    /// This one, counted from 1, and in all.
    pub laps: [u32; 2],
    /// Its place in a race, and how many are racing.
    pub places: Option<[u32; 2]>,
    pub measure: Measure,
    pub score: Option<u32>,
    /// If the race is against a clock that runs down.
    pub seconds_left: Option<u32>,
    /// How full the boost is, if the car has one.
    pub boost: Option<f32>,
    /// The rows of a trip's pyramid, the forks taken, and a bit for each that went right.
    pub route: Option<[u32; 3]>,
    /// The medal to aim for, and its mark.
    pub medal: Option<(Medal, u32)>,
    pub ghosts: [Option<Gap>; MAX_GHOSTS],
    pub is_in_mph: bool,
    /// The car is where a banner would be, so that goes lower.
    pub is_banner_aside: bool,
    /// The keys that get a car out of trouble, in words.
    pub advice: ArrayString<48>,
    pub split: Option<Split>,
    pub banner: Option<Banner>,
    /// This run can set no record.
    pub unranked: bool,
}

/// How the player stands against a ghost.
#[derive(Clone, Copy, Debug)]
pub struct Gap {
    pub label: ArrayString<20>,
    pub mark: Option<u32>,
    /// How much later the player is at this place, in a race against time.
    pub seconds: Option<f64>,
}

impl Gap {
    fn to(ghost: &Ghost, race: &Race, time_ms: u32) -> Self {
        let (progress, is_timed) = (
            race.progress(),
            race.course.card.measure == Measure::Time && race.tick() > GO_TICKS,
        );
        let theirs = match progress.finish_ms {
            Some(_) => ghost.run.finish_ms.map(f64::from),
            None => is_timed
                .then(|| {
                    ghost
                        .run
                        .time_at(race.motion().pose.position, progress.splits_ms.len())
                })
                .flatten(),
        };
        let label = ArrayString::from(&ghost.label[..ghost.label.floor_char_boundary(20)])
            .unwrap_or_default();
        Self {
            label,
            mark: ghost.run.mark(),
            seconds: theirs
                .filter(|_| is_timed)
                .map(|theirs| (f64::from(time_ms) - theirs) / 1000.0),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Split {
    pub time_ms: u32,
    pub ghost_ms: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Banner {
    Countdown(u32),
    Go,
    WrongWay,
    MissedCheckpoint,
    OffTrack,
    GatesLeft(u32),
    MoreTime(u32),
    NearMiss,
    TimeUp,
    Finish,
    Taxi(News),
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
                Split {
                    time_ms,
                    ghost_ms: rival.copied(),
                },
                race.tick(),
            ));
        }
    }

    pub fn hud(&self, race: &Race, engine: &Engine, ghosts: &[Ghost]) -> Hud {
        let (course, progress, tick) = (&race.course, race.progress(), race.tick());
        let time_ms = progress
            .finish_ms
            .unwrap_or(tick * (1000 / TICKS_PER_SECOND));
        let checkpoints = course.checkpoints() as u32;
        Hud {
            time_ms,
            speed_kmh: (race.motion().velocity.length() * KMH).round() as u32,
            gear: if race.motion().velocity.dot(race.motion().pose.forward()) < -1.0
                && engine.gear < 2
                && race.get::<Input>().brake > 0
            {
                0
            } else {
                engine.gear + 1
            },
            revs: engine.revs as f32,
            checkpoints: [checkpoints.saturating_sub(progress.waiting), checkpoints],
            laps: [(progress.laps + 1).min(course.laps), course.laps],
            medal: course
                .card
                .medals
                .map(|medals| medals.targets())
                .and_then(|targets| match progress.score {
                    Some(score) => targets.into_iter().rfind(|&(_, target)| score < target),
                    None => targets.into_iter().find(|&(_, target)| time_ms <= target),
                }),
            ghosts: std::array::from_fn(|number| Some(Gap::to(ghosts.get(number)?, race, time_ms))),
            is_in_mph: false,
            is_banner_aside: false,
            advice: ArrayString::new(),
            measure: course.card.measure,
            score: progress.score,
            seconds_left: progress
                .ticks_left
                .map(|ticks| ticks.div_ceil(TICKS_PER_SECOND)),
            places: None,
            boost: None,
            route: None,
            split: self
                .split
                .filter(|&(_, at)| tick.saturating_sub(at) < SPLIT_TICKS)
                .map(|(split, _)| split),
            banner: (tick < GO_TICKS)
                .then_some(Banner::Go)
                .or(progress.finish_ms.map(|_| Banner::Finish))
                .or((progress.ticks_left == Some(0)).then_some(Banner::TimeUp))
                .or(self.warning),
            unranked: false,
        }
    }
}
