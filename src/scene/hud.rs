//! The values that the HUD shows.

use arrayvec::ArrayString;

use super::{Ghost, MAX_GHOSTS, engine::Engine};
use crate::{
    content::medals::{Measure, Medal},
    sim::{
        CarRef, KMH, TICK_MS, TICKS_PER_SECOND, city::fares::FareEvent, events::EventKind,
        replay::SeatRun,
    },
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
    fn to(ghost: &Ghost, own: CarRef, time_ms: u32) -> Self {
        let progress = own.progress();
        let is_timed = own.race.course.card.measure == Measure::Time && own.race.tick() > GO_TICKS;
        let theirs = match progress.finish_ms {
            Some(_) => ghost.run.solo().finish_ms.map(f64::from),
            None if is_timed => time_alongside(ghost.run.solo(), own),
            None => None,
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

/// When a run came nearest to where a car now is, between the same two gates.
fn time_alongside(run: &SeatRun, own: CarRef) -> Option<f64> {
    let passed = own.progress().splits_ms.len();
    let from_ms = match passed.checked_sub(1) {
        Some(last) => *run.splits_ms.get(last)?,
        None => 0,
    };
    let to_ms = run.splits_ms.get(passed).copied();
    run.trajectory
        .time_nearest_ms(own.motion().pose.position, from_ms, to_ms)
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
    Taxi(FareEvent),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Announcer {
    /// The latest split, and its tick.
    split: Option<(Split, u32)>,
    warning: Option<Banner>,
}

impl Announcer {
    pub fn follow(&mut self, own: CarRef, warning: Option<Banner>, ghost: Option<&SeatRun>) {
        let progress = own.progress();
        self.warning = warning.filter(|_| progress.finish_ms.is_none());
        for event in own.events() {
            if let EventKind::Gate { time_ms, .. } = event {
                let ghost_ms =
                    ghost.and_then(|run| run.splits_ms.get(progress.splits_ms.len() - 1).copied());
                self.split = Some((Split { time_ms, ghost_ms }, own.race.tick()));
            }
        }
    }

    pub fn hud(&self, own: CarRef, engine: &Engine, ghosts: &[Ghost]) -> Hud {
        let course = &own.race.course;
        let progress = own.progress();
        let tick = own.race.tick();
        let time_ms = progress.finish_ms.unwrap_or(tick * TICK_MS);
        let checkpoints = course.checkpoints() as u32;
        Hud {
            time_ms,
            speed_kmh: (own.motion().velocity.length() * KMH).round() as u32,
            gear: if own.motion().velocity.dot(own.motion().pose.forward()) < -1.0
                && engine.gear < 2
                && own.input().brake > 0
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
            ghosts: std::array::from_fn(|number| Some(Gap::to(ghosts.get(number)?, own, time_ms))),
            is_in_mph: false,
            is_banner_aside: false,
            advice: ArrayString::new(),
            measure: course.card.measure,
            score: progress.score,
            seconds_left: progress
                .ticks_left
                .map(|ticks| ticks.div_ceil(TICKS_PER_SECOND)),
            places: progress
                .place
                .map(|place| [place, own.race.cars().len() as u32]),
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
