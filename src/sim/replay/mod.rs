//! A race as it is stored: its setup, and each seat's inputs, result and ghost.

mod recorder;
mod trajectory;
mod version_1;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use self::{
    recorder::Recorder,
    trajectory::{POSE_TICKS, StoredPose, Trajectory},
};
use super::{
    Input, MAX_SEATS, MAX_TICKS, Race, Setup, TICKS_PER_SECOND,
    driver::{Skill, drive, followers},
    input::SeatInputs,
    race::Rules,
    state::STATE_VERSION,
};
use crate::{
    content::{
        Loader, Result, Side, Source,
        map::{MapFile, RUN_ENDING},
        sealed::Format,
    },
    world::{Course, Fingerprints},
};

pub const ENDING: &str = RUN_ENDING;
const FORMAT: Format = Format {
    noun: "replay",
    magic: *b"ODRP",
    version: 2,
    // Enough for eight seats over two hours.
    max_body_mib: 80,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Replay {
    pub setup: Setup,
    pub physics_version: u32,
    pub fingerprints: Fingerprints,
    /// One for each seat of the setup. All have as many ticks.
    pub seats: Vec<SeatRun>,
    /// The checksum of the race's last state, and the [`STATE_VERSION`] that it was taken under.
    pub checksum: u64,
    pub state_version: u32,
    /// It was rewound, slowed or otherwise helped, and so is no record.
    pub is_assisted: bool,
}

/// What one seat did in a race.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SeatRun {
    pub inputs: Vec<Input>,
    pub trajectory: Trajectory,
    pub splits_ms: Vec<u32>,
    pub finish_ms: Option<u32>,
    pub score: Option<u32>,
    /// The way taken at each fork.
    pub route: Vec<Side>,
    /// From 1, if there were other cars in the race.
    pub place: Option<u32>,
    pub respawns: u32,
}

impl SeatRun {
    /// What it is judged by: its score, or else its time if it finished.
    pub fn score_or_time(&self) -> Option<u32> {
        self.score.or(self.finish_ms)
    }
}

impl Replay {
    pub fn read(source: &Source) -> Result<Self> {
        let body = FORMAT.unseal(source)?;
        let replay: Self = match body.version {
            1 => body.decode::<version_1::Replay>()?.into(),
            _ => body.decode()?,
        };
        replay.validate().map_err(|fault| source.error(fault))?;
        Ok(replay)
    }

    /// As [`Self::read`], for a run that must drive on this course as it did when it was recorded.
    pub fn read_current(source: &Source, course: &Course) -> Result<Self> {
        let run = Self::read(source)?;
        match run.outdated_by(course) {
            None => Ok(run),
            Some(what) => Err(source.error(format!(
                "this run on {} is outdated: {what} differs, so it can only be a ghost",
                run.setup.map
            ))),
        }
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        FORMAT.seal(self)
    }

    /// The run that proves that a map can be finished, which lies beside it.
    pub fn of_author(loader: &Loader, file: &MapFile) -> Result<Option<Self>> {
        let source = match file.path.as_ref().map(|path| path.with_extension(ENDING)) {
            Some(path) => loader
                .locate(&path)
                .map(|path| loader.read(&path))
                .transpose()?,
            None => loader.find(&file.card.id.mode.folder(), &file.card.id.name, &[ENDING])?,
        };
        source.as_ref().map(Self::read).transpose()
    }

    /// The route follower's run, else a car at rest.
    pub fn improvised(course: &Arc<Course>) -> Self {
        Self::by_followers(course, Setup::new(course, 0))
    }

    /// A run with a route follower in each seat, else with the cars at rest.
    pub fn by_followers(course: &Arc<Course>, setup: Setup) -> Self {
        let mut race = Race::new(course, setup);
        let Some(mut drivers) = followers(course, &race.setup, Skill::good_on(&course.card)) else {
            let mut idlers = vec![Vec::new(); race.seat_count()];
            return drive(&mut race, &mut idlers, 6 * TICKS_PER_SECOND, |_| {});
        };
        let seconds = if course.card.ends { 600 } else { 120 };
        drive(&mut race, &mut drivers, seconds * TICKS_PER_SECOND, |_| {})
    }

    /// The first seat's run, which in a solo race is the only one.
    pub fn solo(&self) -> &SeatRun {
        &self.seats[0]
    }

    /// The first seat's score or time.
    pub fn score_or_time(&self) -> Option<u32> {
        self.solo().score_or_time()
    }

    pub fn ticks(&self) -> u32 {
        self.solo().inputs.len() as u32
    }

    /// Every seat's input for one of its ticks.
    pub fn inputs_at(&self, tick: u32) -> SeatInputs {
        self.seats
            .iter()
            .map(|seat| seat.inputs[tick as usize])
            .collect()
    }

    /// What has changed since it was recorded, if anything has.
    pub fn outdated_by(&self, course: &Course) -> Option<&'static str> {
        let now = self.setup.fingerprints(course);
        if self.setup.map.mode != course.card.id.mode || self.fingerprints.map != now.map {
            Some("the map")
        } else if self.physics_version != Rules::of(course).physics_version {
            Some("the game's physics")
        } else if self.fingerprints.tuning != now.tuning {
            Some("the tuning")
        } else {
            None
        }
    }

    /// Simulates the inputs again.
    pub fn rerun(&self, course: &Arc<Course>) -> Self {
        let mut race = Race::new(course, self.setup.clone());
        let mut scripts: Vec<_> = self.seats.iter().map(|seat| seat.inputs.clone()).collect();
        Self {
            is_assisted: self.is_assisted,
            ..drive(&mut race, &mut scripts, self.ticks(), |_| {})
        }
    }

    /// Fails, with the reason, unless its inputs give just the result that it holds.
    pub fn verify(&self, course: &Arc<Course>) -> std::result::Result<(), String> {
        self.reproduce(course).map(drop)
    }

    /// As [`Self::verify`], and gives the run as it would be recorded now.
    pub fn reproduce(&self, course: &Arc<Course>) -> std::result::Result<Self, String> {
        match self.outdated_by(course) {
            Some(what) if self.setup.map != course.card.id => {
                return Err(format!(
                    "it was recorded on {}, and {what} of {} is not the same",
                    self.setup.map, course.card.id
                ));
            }
            Some(what) => {
                return Err(format!(
                    "it is outdated: {what} has changed since it was recorded"
                ));
            }
            None => {}
        }
        let again = self.rerun(course);
        for (stored, real) in self.seats.iter().zip(&again.seats) {
            stored.trajectory.compare(&real.trajectory)?;
        }
        if !self.has_result_of(&again) {
            return Err("its inputs do not give the times and final state that it holds".into());
        }
        Ok(again)
    }

    fn has_result_of(&self, rerun: &Self) -> bool {
        if self.state_version == STATE_VERSION {
            return self == rerun;
        }
        // Its checksum is of other state, and it may not have counted places and respawns as now.
        self.seats.iter().zip(&rerun.seats).all(|(stored, real)| {
            stored.inputs.len() == real.inputs.len()
                && stored.splits_ms == real.splits_ms
                && stored.finish_ms == real.finish_ms
                && stored.score == real.score
                && stored.route == real.route
        })
    }

    fn validate(&self) -> std::result::Result<(), &'static str> {
        let seats = self.seats.len();
        if !(1..=MAX_SEATS).contains(&seats) || seats != self.setup.seats.len() {
            return Err("this replay is malformed: it needs one run for each of 1 to 8 seats");
        }
        let grid = &self.setup.grid;
        if grid.len() > MAX_SEATS || !(0..grid.len()).all(|car| grid.contains(&car)) {
            return Err("this replay is malformed: its grid does not list each car once");
        }
        let ticks = self.solo().inputs.len();
        if ticks > MAX_TICKS as usize {
            return Err("this replay is longer than the limit of two hours");
        }
        let is_whole =
            |seat: &SeatRun| seat.inputs.len() == ticks && seat.trajectory.spans(ticks as u32);
        if !self.seats.iter().all(is_whole) {
            return Err("this replay is malformed: its poses and inputs differ in length");
        }
        Ok(())
    }
}
