//! Writes a race down as it is driven.

use super::{Replay, SeatRun, Trajectory};
use crate::sim::{CarRef, Input, Race, input::SeatInputs, race::Rules, state::STATE_VERSION};

#[derive(Clone, Debug)]
pub struct Recorder {
    seats: Vec<SeatRecording>,
}

#[derive(Clone, Debug)]
struct SeatRecording {
    inputs: Vec<Input>,
    trajectory: Trajectory,
}

impl Recorder {
    pub fn new(race: &Race) -> Self {
        let start = |car: CarRef| SeatRecording {
            inputs: Vec::new(),
            trajectory: Trajectory::starting_at(&car.motion().pose),
        };
        Self {
            seats: race.players().map(start).collect(),
        }
    }

    /// Goes on from a replay.
    pub fn resume(replay: &Replay) -> Self {
        let resume = |run: &SeatRun| SeatRecording {
            inputs: run.inputs.clone(),
            trajectory: run.trajectory.clone(),
        };
        Self {
            seats: replay.seats.iter().map(resume).collect(),
        }
    }

    /// How many ticks it holds.
    pub fn ticks(&self) -> u32 {
        self.seats[0].inputs.len() as u32
    }

    pub fn inputs_of(&self, seat: usize) -> &[Input] {
        &self.seats[seat].inputs
    }

    /// Every seat's input for a tick, if it holds that tick.
    pub fn inputs_at(&self, tick: u32) -> Option<SeatInputs> {
        let input = |seat: &SeatRecording| seat.inputs.get(tick as usize).copied();
        self.seats.iter().map(input).collect()
    }

    /// Forgets all but the first `ticks`.
    pub fn truncate(&mut self, ticks: u32) {
        for seat in &mut self.seats {
            seat.inputs.truncate(ticks as usize);
            seat.trajectory.truncate(ticks);
        }
    }

    /// Call after each step of the race, with that step's inputs.
    pub fn record(&mut self, inputs: &[Input], race: &Race) {
        for (index, (seat, &input)) in self.seats.iter_mut().zip(inputs).enumerate() {
            seat.inputs.push(input);
            let pose = &race.car(index).motion().pose;
            seat.trajectory.record(seat.inputs.len() as u32, pose);
        }
    }

    pub fn finish(self, race: &Race) -> Replay {
        let run = |(seat, car): (SeatRecording, CarRef)| {
            let progress = car.progress();
            SeatRun {
                inputs: seat.inputs,
                trajectory: seat.trajectory,
                splits_ms: progress.splits_ms.clone(),
                finish_ms: progress.finish_ms,
                score: progress.score,
                route: progress.route.clone(),
                place: car.shared_place(),
                respawns: progress.respawns,
            }
        };
        Replay {
            setup: race.setup.clone(),
            physics_version: Rules::of(&race.course).physics_version,
            fingerprints: race.setup.fingerprints(&race.course),
            seats: self
                .seats
                .into_iter()
                .zip(race.players())
                .map(run)
                .collect(),
            checksum: race.checksum(),
            state_version: STATE_VERSION,
            is_assisted: false,
        }
    }
}
