//! A run as it is stored: its setup, its inputs, its result, and sparse poses for its ghost.

use std::sync::Arc;

use bevy::math::{DQuat, DVec3, DVec4, IVec3};
use serde::{Deserialize, Serialize};

use super::{
    Input, MAX_TICKS, Pose, Race, Setup, TICKS_PER_SECOND,
    driver::{Skill, drive, follower},
    race::Rules,
};
use crate::{
    content::{Loader, Result, Side, Source, map::MapFile, sealed::Format},
    world::{Course, Fingerprints},
};

pub const ENDING: &str = "replay";
const FORMAT: Format = Format {
    noun: "replay",
    magic: *b"ODRP",
    version: 1,
};
/// The ticks from one stored pose to the next.
const POSE_TICKS: u32 = 4;
/// A car that moves further than this between two poses was put there.
const JUMP_METRES: f64 = 7.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Replay {
    pub setup: Setup,
    pub physics_version: u32,
    pub fingerprints: Fingerprints,
    pub splits_ms: Vec<u32>,
    pub finish_ms: Option<u32>,
    pub score: Option<u32>,
    pub route: Vec<Side>,
    /// Of the race's last state.
    pub hash: u64,
    pub inputs: Vec<Input>,
    pub poses: Vec<StoredPose>,
    /// It was rewound, slowed or otherwise helped, and so is no record.
    pub is_helped: bool,
}

/// Millimetres, and a quaternion in 32,767ths.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoredPose([i32; 3], [i16; 4]);

impl StoredPose {
    fn new(pose: &Pose) -> Self {
        Self(
            (pose.position * 1000.0).as_ivec3().to_array(),
            pose.rotation.to_array().map(|part| (part * 32767.0) as i16),
        )
    }

    pub fn pose(self) -> Pose {
        let rotation = DQuat::from_vec4(DVec4::from(self.1.map(f64::from)).normalize_or(DVec4::W));
        Pose {
            position: IVec3::from(self.0).as_dvec3() / 1000.0,
            rotation,
        }
    }
}

impl Replay {
    pub fn read(source: &Source) -> Result<Self> {
        let replay: Self = FORMAT.open(source)?;
        if replay.inputs.len() > MAX_TICKS as usize {
            return Err(source.error("this replay is longer than the limit of two hours"));
        }
        if replay.poses.len() != replay.inputs.len() / POSE_TICKS as usize + 1 {
            return Err(
                source.error("this replay is malformed: its poses and inputs differ in length")
            );
        }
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
            Some(path) => path.exists().then(|| loader.read(&path)).transpose()?,
            None => loader.find(&file.card.id.mode.folder(), &file.card.id.name, &[ENDING])?,
        };
        source.as_ref().map(Self::read).transpose()
    }

    /// The author's run if that is current, else the route follower's, else a car at rest.
    pub fn showcase(loader: &Loader, file: &MapFile, course: &Arc<Course>) -> Self {
        let authors = Self::of_author(loader, file)
            .ok()
            .flatten()
            .filter(|run| run.outdated_by(course).is_none());
        authors.unwrap_or_else(|| Self::improvised(course))
    }

    /// The route follower's run, else a car at rest.
    pub fn improvised(course: &Arc<Course>) -> Self {
        let mut race = Race::new(course, Setup::new(course, 0));
        match follower(course, Skill::GOOD, 0) {
            Some(mut driver) => drive(
                &mut race,
                &mut *driver,
                if course.card.ends { 600 } else { 120 } * TICKS_PER_SECOND,
                |_| {},
            ),
            None => drive(&mut race, &mut Vec::new(), 6 * TICKS_PER_SECOND, |_| {}),
        }
    }

    /// What it is judged by: its score, or else its time if it finished.
    pub fn mark(&self) -> Option<u32> {
        self.score.or(self.finish_ms)
    }

    pub fn ticks(&self) -> u32 {
        self.inputs.len() as u32
    }

    pub fn respawns(&self) -> usize {
        self.inputs
            .array_windows()
            .filter(|[before, now]| now.respawn && !before.respawn)
            .count()
    }

    /// What has changed since it was recorded, if anything has.
    pub fn outdated_by(&self, course: &Course) -> Option<&'static str> {
        [
            (
                self.setup.map.mode != course.card.id.mode
                    || self.fingerprints.map != course.fingerprints.map,
                "the map",
            ),
            (
                self.fingerprints.tuning != course.fingerprints.tuning,
                "the tuning",
            ),
            (
                self.physics_version != Rules::of(course).physics_version,
                "the game's physics",
            ),
        ]
        .into_iter()
        .find_map(|(changed, what)| changed.then_some(what))
    }

    /// Simulates the inputs again.
    pub fn rerun(&self, course: &Arc<Course>) -> Self {
        drive(
            &mut Race::new(course, self.setup.clone()),
            &mut self.inputs.clone(),
            self.ticks(),
            |_| {},
        )
    }

    /// Fails, with the reason, unless its inputs give just the result that it holds.
    pub fn verify(&self, course: &Arc<Course>) -> std::result::Result<(), String> {
        if let Some(what) = self.outdated_by(course) {
            if self.setup.map != course.card.id {
                return Err(format!(
                    "it was recorded on {}, and {what} of {} is not the same",
                    self.setup.map, course.card.id
                ));
            }
            return Err(format!(
                "it is outdated: {what} has changed since it was recorded"
            ));
        }
        let again = Self {
            is_helped: self.is_helped,
            ..self.rerun(course)
        };
        match self
            .poses
            .iter()
            .zip(&again.poses)
            .position(|(stored, real)| stored != real)
        {
            Some(index) => {
                let [stored, real] = [self, &again].map(|run| run.poses[index].pose());
                let degrees = 2.0
                    * libm::acos(stored.rotation.dot(real.rotation).abs().min(1.0)).to_degrees();
                let (tick, metres) = (
                    index as u32 * POSE_TICKS,
                    stored.position.distance(real.position),
                );
                Err(format!(
                    "its inputs stray from stored pose {index}, at tick {tick}, by {metres:.3} m and {degrees:.2} degrees"
                ))
            }
            None if again != *self => {
                Err("its inputs do not give the times and final state that it holds".into())
            }
            None => Ok(()),
        }
    }

    /// The milliseconds at which it came nearest to a place, between the gates that a car with so many splits is between.
    pub fn time_at(&self, position: DVec3, splits: usize) -> Option<f64> {
        const POSE_MS: u32 = POSE_TICKS * 1000 / TICKS_PER_SECOND;
        let index = |split: usize| {
            self.splits_ms
                .get(split)
                .map(|time_ms| (time_ms / POSE_MS) as usize)
        };
        let first = splits.checked_sub(1).map_or(Some(0), index)?;
        let last = self
            .poses
            .len()
            .checked_sub(2)?
            .min(index(splits).unwrap_or(usize::MAX));
        let place = |index: usize| IVec3::from(self.poses[index].0).as_dvec3() / 1000.0;
        let nearest = (first..=last).min_by(|&a, &b| {
            place(a)
                .distance_squared(position)
                .total_cmp(&place(b).distance_squared(position))
        })?;
        let step = place(nearest + 1) - place(nearest);
        let share = ((position - place(nearest)).dot(step) / step.length_squared().max(1e-4))
            .clamp(-1.0, 1.0);
        Some((nearest as f64 + share) * f64::from(POSE_MS))
    }

    /// Where its ghost is at any moment, between ticks too; `None` once the run has ended.
    pub fn pose_at(&self, tick: f64) -> Option<Pose> {
        let place = tick.max(0.0) / f64::from(POSE_TICKS);
        let (index, t) = (place as usize, place.fract());
        let (from, to) = (
            self.poses.get(index)?.pose(),
            self.poses.get(index + 1)?.pose(),
        );
        let step = to.position - from.position;
        if step.length() > JUMP_METRES {
            return Some(from);
        }
        // A Catmull-Rom spline, which keeps the ghost from wobbling against the real car in turns.
        let neighbour = |index: usize| self.poses.get(index).map(|stored| stored.pose().position);
        let smooth = |other: Option<DVec3>| {
            other
                .filter(|other| other.length() < JUMP_METRES)
                .map_or(DVec3::ZERO, |other| (other - step) / 2.0)
        };
        let before =
            smooth(neighbour(index.wrapping_sub(1)).map(|position| from.position - position));
        let after = smooth(neighbour(index + 2).map(|position| position - to.position));
        let bow = (before * (1.0 - t) - after * t) * (t * (1.0 - t));
        Some(Pose {
            position: from.position + step * t + bow,
            ..from.lerp(&to, t)
        })
    }
}

/// Writes a run down as it is driven.
#[derive(Clone, Debug)]
pub struct Recorder {
    inputs: Vec<Input>,
    poses: Vec<StoredPose>,
}

impl Recorder {
    pub fn new(race: &Race) -> Self {
        Self {
            inputs: Vec::new(),
            poses: vec![StoredPose::new(&race.motion().pose)],
        }
    }

    /// Goes on from a run.
    pub fn resume(run: &Replay) -> Self {
        Self {
            inputs: run.inputs.clone(),
            poses: run.poses.clone(),
        }
    }

    pub fn inputs(&self) -> &[Input] {
        &self.inputs
    }

    /// Forgets what follows a tick.
    pub fn cut(&mut self, tick: u32) {
        self.inputs.truncate(tick as usize);
        self.poses.truncate((tick / POSE_TICKS) as usize + 1);
    }

    /// Call after each step of the race.
    pub fn record(&mut self, input: Input, race: &Race) {
        self.inputs.push(input);
        if self.inputs.len().is_multiple_of(POSE_TICKS as usize) {
            self.poses.push(StoredPose::new(&race.motion().pose));
        }
    }

    pub fn finish(self, race: &Race) -> Replay {
        Replay {
            setup: race.setup.clone(),
            physics_version: Rules::of(&race.course).physics_version,
            fingerprints: race.course.fingerprints,
            splits_ms: race.progress().splits_ms.clone(),
            finish_ms: race.progress().finish_ms,
            score: race.progress().score,
            route: race.progress().route.clone(),
            hash: race.hash(),
            inputs: self.inputs,
            poses: self.poses,
            is_helped: false,
        }
    }
}
