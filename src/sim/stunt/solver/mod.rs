//! The solver: finds a run with no route to follow, and then shortens it.
//!
//! It drives in moves of a tenth of a second, by the same physics as a race. [`explore`] finds a
//! first run, and [`shorten`] improves the best so far.

mod explore;
mod shorten;

use std::{ops::ControlFlow, sync::Arc};

use bevy::math::DVec3;

use self::{explore::Explorer, shorten::Guide};
use super::{
    car::{self, Car},
    movers::{self, is_crushed},
    respawn::is_lost,
};
use crate::{
    sim::{
        Input, Race, Setup,
        driver::drive,
        gates,
        progress::{Progress, RaceGate, TickPath},
        replay::Replay,
    },
    world::{Course, rng::Rng, stunt::Track},
};

const MOVE_TICKS: u32 = 10;
/// The beam of the search grows by a third each round, between these widths.
const FIRST_BEAM_WIDTH: usize = 60;
const MAX_BEAM_WIDTH: usize = 4000;
/// One round in this many explores for another line, even when there is a run to shorten.
const EXPLORE_EVERY: u32 = 4;

/// Searches until `report`, which is told the best time so far, breaks.
/// `old` is a run on an earlier version of the map, to start from.
pub fn solve(
    course: &Arc<Course>,
    track: &Track,
    seed: u64,
    old: Option<&Replay>,
    mut report: impl FnMut(Option<u32>) -> ControlFlow<()>,
) -> Option<Replay> {
    let problem = Problem {
        course,
        track,
        gates: gates::in_any_order(&course.gates),
    };
    let mut rng = Rng::new(seed);
    let mut best = old
        .map(|old| old.rerun(course))
        .filter(|run| run.solo().finish_ms.is_some());
    let mut explorer = Explorer::new(&problem);
    let mut beam_width = FIRST_BEAM_WIDTH;

    for round in 1_u32.. {
        let best_ms = best.as_ref().and_then(|run| run.solo().finish_ms);
        let mut go_on = || report(best_ms).is_continue();
        if !go_on() {
            break;
        }

        let moves = match best.as_ref().or(old) {
            Some(run) if !round.is_multiple_of(EXPLORE_EVERY) => {
                beam_width = (beam_width + beam_width / 3).min(MAX_BEAM_WIDTH);
                let guide = Guide::along(run, course);
                shorten::search(&problem, &guide, beam_width, &mut rng, &mut go_on)
            }
            _ => explorer.explore(&problem, best_ms, &mut rng, &mut go_on),
        };
        let Some(moves) = moves else {
            continue;
        };

        let run = problem.record(&moves, seed);
        if let Some(finish_ms) = run.solo().finish_ms
            && best_ms.is_none_or(|best_ms| finish_ms < best_ms)
        {
            best = Some(run);
        }
    }
    best
}

/// The track to be solved, and the rules for moving on it.
struct Problem<'a> {
    course: &'a Arc<Course>,
    track: &'a Track,
    gates: Vec<RaceGate>,
}

/// All that a run's future depends on.
#[derive(Clone)]
struct SearchState {
    car: Car,
    progress: Progress,
    tick: u32,
}

impl SearchState {
    fn gates_passed(&self) -> usize {
        self.progress.splits_ms.len()
    }

    fn has_finished(&self) -> bool {
        self.progress.finish_ms.is_some()
    }
}

impl Problem<'_> {
    fn start(&self) -> SearchState {
        SearchState {
            car: Car::at_start(self.track),
            progress: Progress::new(&self.course.gates),
            tick: 0,
        }
    }

    /// Makes one move. Returns false if it loses or crushes the car.
    fn play(&self, state: &mut SearchState, input: Input) -> bool {
        let track = self.track;
        for _ in 0..MOVE_TICKS {
            let from = state.car.pose.position;
            let movers = movers::at_tick(track, state.tick);
            if is_crushed(&state.car, movers) {
                return false;
            }
            car::step(
                &mut state.car,
                input,
                &track.collider,
                movers,
                &track.tuning,
            );
            let path = TickPath {
                from,
                to: state.car.pose.position,
                tick: state.tick,
            };
            state
                .progress
                .advance(|| self.gates.iter(), self.course.laps, path);
            state.tick += 1;
        }
        !is_lost(&state.car, track)
    }

    /// The middle of the nearest gate that would count.
    fn target(&self, state: &SearchState) -> Option<DVec3> {
        let gates = self.course.gates.iter().enumerate();
        let awaited = gates.filter(|(number, gate)| state.progress.awaits(*number, gate));
        let distance = |point: &DVec3| point.distance_squared(state.car.pose.position);
        awaited
            .map(|(_, gate)| gate.centre)
            .min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }

    /// Drives the moves in a real race.
    fn record(&self, moves: &[Input], seed: u64) -> Replay {
        let inputs: Vec<Input> = moves
            .iter()
            .flat_map(|&input| [input; MOVE_TICKS as usize])
            .collect();
        let ticks = inputs.len() as u32;
        let mut race = Race::new(self.course, Setup::new(self.course, seed));
        drive(&mut race, &mut [inputs], ticks, |_| {})
    }
}

/// Mostly flat out, with now and then the brake, a lift or a drift.
fn random_move(steer: f64, rng: &mut Rng) -> Input {
    let flat_out = Input::new(steer, 1.0, 0.0);
    match rng.below(20) {
        0 | 1 => Input::new(steer, 0.0, 1.0),
        2 => Input::new(steer, 0.0, 0.0),
        3 => Input {
            handbrake: true,
            ..flat_out
        },
        _ => flat_out,
    }
}

fn random_steer(rng: &mut Rng) -> f64 {
    /// Full lock and straight ahead are listed twice, to make them twice as likely.
    const LOCKS: [f64; 10] = [-1.0, -1.0, -0.45, -0.15, 0.0, 0.0, 0.15, 0.45, 1.0, 1.0];

    LOCKS[rng.below(LOCKS.len())]
}

/// The moves of many runs, stored as a prefix tree so that runs share their beginnings.
#[derive(Default)]
struct MoveTree {
    nodes: Vec<MoveNode>,
}

struct MoveNode {
    parent: RunId,
    input: Input,
}

/// A run, as the index of its last node in a [`MoveTree`]. `None` is the run of no moves.
type RunId = Option<u32>;

impl MoveTree {
    /// The run that is one move longer than `parent`.
    fn extend(&mut self, parent: RunId, input: Input) -> RunId {
        self.nodes.push(MoveNode { parent, input });
        Some(self.nodes.len() as u32 - 1)
    }

    fn moves_of(&self, mut run: RunId) -> Vec<Input> {
        let mut moves = Vec::new();
        while let Some(index) = run {
            let node = &self.nodes[index as usize];
            moves.push(node.input);
            run = node.parent;
        }
        moves.reverse();
        moves
    }
}
