//! The values that the HUD shows.

mod announcer;
mod gap;

use arrayvec::ArrayString;

pub(super) use self::announcer::Announcer;
pub use self::{
    announcer::{Banner, Split},
    gap::Gap,
};
use super::{Ghost, MAX_GHOSTS, engine::Engine};
use crate::{
    content::medals::{Measure, Medal},
    sim::{CarRef, KMH, TICK_MS, TICKS_PER_SECOND},
};

/// How long "Go" is shown at the start.
const GO_TICKS: u32 = 60;
/// The gear shows as reverse from this speed backwards, in m/s.
const REVERSING_SPEED: f64 = 1.0;

#[derive(Clone, Copy, Debug, Default)]
pub struct Hud {
    pub time_ms: u32,
    pub speed_kmh: u32,
    /// 0 in reverse.
    pub gear: usize,
    pub revs: f32,
    /// The checkpoints taken, and their total.
    pub checkpoints: [u32; 2],
    /// The current lap, counted from 1, and their total.
    pub laps: [u32; 2],
    /// The car's place in a race, and how many are racing.
    pub places: Option<[u32; 2]>,
    pub measure: Measure,
    pub score: Option<u32>,
    /// `None` unless the race has a clock that runs down.
    pub seconds_left: Option<u32>,
    /// How full the boost is, if the car has one.
    pub boost: Option<f32>,
    pub route: Option<TripRoute>,
    /// The medal to aim for, and the time or score that wins it.
    pub medal: Option<(Medal, u32)>,
    pub ghosts: [Option<Gap>; MAX_GHOSTS],
    pub is_in_mph: bool,
    /// Whether the banner moves down, because the car is in its usual place.
    pub is_banner_aside: bool,
    /// The keys that get a car out of trouble, in words.
    pub advice: ArrayString<48>,
    pub split: Option<Split>,
    pub banner: Option<Banner>,
    /// This run can set no record.
    pub unranked: bool,
}

/// The way that a highway trip has taken through its pyramid of stages.
#[derive(Clone, Copy, Debug)]
pub struct TripRoute {
    pub rows: u32,
    pub current_row: u32,
    /// Bit `n` is set if the car went right at the end of row `n`.
    pub right_forks: u32,
}

impl Hud {
    /// The values that all modes share.
    pub(super) fn new(
        own: CarRef,
        announcer: &Announcer,
        engine: &Engine,
        ghosts: &[Ghost],
    ) -> Self {
        let course = &own.race.course;
        let progress = own.progress();
        let time_ms = progress.finish_ms.unwrap_or(own.race.tick() * TICK_MS);
        let checkpoints = course.checkpoints() as u32;
        let racers = own.race.cars().len() as u32;
        let gap_to_ghost = |index: usize| Some(Gap::to(ghosts.get(index)?, own, time_ms));

        Self {
            time_ms,
            speed_kmh: (own.motion().velocity.length() * KMH).round() as u32,
            gear: shown_gear(own, engine),
            revs: engine.revs as f32,
            checkpoints: [
                checkpoints.saturating_sub(progress.checkpoints_left),
                checkpoints,
            ],
            laps: [(progress.laps + 1).min(course.laps), course.laps],
            places: progress.place.map(|place| [place, racers]),
            measure: course.card.measure,
            score: progress.score,
            seconds_left: progress
                .ticks_left
                .map(|ticks| ticks.div_ceil(TICKS_PER_SECOND)),
            medal: next_medal(own, time_ms).filter(|_| !own.race.setup.is_together()),
            ghosts: std::array::from_fn(gap_to_ghost),
            split: announcer.split(own),
            banner: announcer.banner(own),
            ..Self::default()
        }
    }
}

fn shown_gear(own: CarRef, engine: &Engine) -> usize {
    let motion = own.motion();
    let is_rolling_back = motion.velocity.dot(motion.pose.forward()) < -REVERSING_SPEED;
    // A car that has spun at speed is still in a high gear.
    let is_in_reverse = is_rolling_back && engine.gear < 2 && own.input().brake > 0;
    if is_in_reverse { 0 } else { engine.gear + 1 }
}

/// The least medal that a score has yet to win, or the best that a time can still win.
fn next_medal(own: CarRef, time_ms: u32) -> Option<(Medal, u32)> {
    let mut best_first = own.race.course.card.medals?.targets().into_iter();
    match own.progress().score {
        Some(score) => best_first.rfind(|&(_, target)| score < target),
        None => best_first.find(|&(_, target)| time_ms <= target),
    }
}
