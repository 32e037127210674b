//! Go-Explore, which finds a run with nothing to guide it.
//!
//! An archive divides the track into cells, by coarse position and the set of gates taken. A cell
//! keeps the earliest state that reached it at each coarse velocity. The search returns to a cell
//! that has been tried little, drives on at random (a rollout), and archives whatever is new or earlier.
//! Near a mover, the earliest may be too early, so each part of its cycle has cells of its own.

use std::hash::BuildHasher;

use bevy::math::{DVec3, IVec3};
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{MoveTree, Problem, RunId, SearchState, random_move, random_steer};
use crate::{
    sim::{Input, TICK_SECONDS},
    world::rng::Rng,
};

const CELL_METRES: DVec3 = DVec3::new(4.0, 2.0, 4.0);
/// Velocities are rounded to multiples of this. In m/s.
const VELOCITY_STEP: f64 = 11.0;
/// A mover's cycle is divided into this many parts, for the cells within this distance of it.
const CYCLE_PARTS: f64 = 12.0;
const NEAR_MOVER_METRES: f64 = 16.0;
/// The rollouts of a batch run in parallel, and are then archived in order.
const ROLLOUTS_PER_BATCH: usize = 128;
const BATCHES_PER_ROUND: usize = 100;
const ROLLOUT_MOVES: usize = 14;
/// A rollout goes on for up to this many moves to see a flight through to its landing.
const MAX_ROLLOUT_MOVES: usize = 3 * ROLLOUT_MOVES;
/// Past this many states, about 700 MB, only new cells are added.
const MAX_STATES: usize = 1_200_000;

/// The share of rollouts that start among the cells with the most gates passed.
const FRONTIER_SHARE: f32 = 0.7;
/// What a metre to the next gate adds to a cell's cost. Each choice draws one, so half go by novelty alone.
const GREEDS: [f32; 4] = [0.0, 0.0, 0.02, 0.2];
/// A cell, and then an entry in it, is the best of this many random draws (tournament selection).
const CELL_DRAWS: usize = 24;
const ENTRY_DRAWS: usize = 3;
/// Starting in a cell counts as this many visits to it.
const VISITS_PER_START: u32 = 3;
/// The share of rollouts that steer for the next gate.
const HOMING_SHARE: f32 = 0.2;
/// The chance that a rollout changes its input after a move.
const CHANGE_CHANCE: f32 = 0.3;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct CellKey {
    /// A hash of the gates taken and the laps done.
    gates: u64,
    position: IVec3,
    /// Which part of its cycle the first mover nearby is in.
    cycle_part: Option<u8>,
}

impl CellKey {
    fn of(problem: &Problem, state: &SearchState) -> Self {
        let position = state.car.pose.position;
        let seconds = f64::from(state.tick) * TICK_SECONDS;
        let mut movers = problem.track.movers.iter();
        let nearby = movers.find(|mover| mover.may_reach(position, NEAR_MOVER_METRES));
        Self {
            gates: FxBuildHasher.hash_one((&state.progress.taken, state.progress.laps)),
            position: (position / CELL_METRES).as_ivec3(),
            cycle_part: nearby.map(|mover| (mover.cycle.share_done(seconds) * CYCLE_PARTS) as u8),
        }
    }
}

fn coarse_velocity(state: &SearchState) -> IVec3 {
    (state.car.velocity / VELOCITY_STEP).round().as_ivec3()
}

struct ArchiveCell {
    entries: Vec<ArchiveEntry>,
    /// How often a rollout has started here, or passed through.
    visits: u32,
    metres_to_target: f32,
}

/// The earliest state in a cell at one coarse velocity.
struct ArchiveEntry {
    state: SearchState,
    /// The run that reached it.
    run: RunId,
    velocity: IVec3,
    /// How often a rollout has started from it.
    starts: u32,
}

/// Where a rollout starts, and the seed of its moves.
struct RolloutStart {
    cell: usize,
    entry: usize,
    seed: u64,
}

struct Rollout {
    /// The run that it continues.
    parent: RunId,
    steps: Vec<RolloutStep>,
}

struct RolloutStep {
    input: Input,
    /// The cell that the move ended in, if the archive has it already.
    cell: Option<usize>,
    /// The state after the move, if that is worth archiving.
    state: Option<SearchState>,
}

#[derive(Default)]
pub struct Explorer {
    cells: Vec<ArchiveCell>,
    cell_indices: FxHashMap<CellKey, usize>,
    /// The cells, grouped by how many gates they have passed.
    cells_by_gates: Vec<Vec<usize>>,
    state_count: usize,
    tree: MoveTree,
}

impl Explorer {
    pub fn new(problem: &Problem) -> Self {
        let mut explorer = Self::default();
        explorer.archive(problem, problem.start(), None);
        explorer
    }

    /// Explores for a while. Returns a finishing run, if it finds one that beats `best_ms`.
    pub fn explore(
        &mut self,
        problem: &Problem,
        best_ms: Option<u32>,
        rng: &mut Rng,
        go_on: &mut impl FnMut() -> bool,
    ) -> Option<Vec<Input>> {
        for _ in 0..BATCHES_PER_ROUND {
            if !go_on() {
                break;
            }
            let starts: Vec<RolloutStart> = (0..ROLLOUTS_PER_BATCH)
                .map(|_| self.choose_start(rng))
                .collect();
            let rollouts: Vec<Rollout> = starts
                .par_iter()
                .map(|start| self.roll_out(problem, start))
                .collect();
            for rollout in rollouts {
                if let Some(moves) = self.merge(problem, rollout, best_ms) {
                    return Some(moves);
                }
            }
        }
        None
    }

    fn choose_start(&mut self, rng: &mut Rng) -> RolloutStart {
        let cell_index = self.choose_cell(rng);
        let cell = &mut self.cells[cell_index];
        let entry_index = cell.choose_entry(rng);
        cell.visits += VISITS_PER_START;
        cell.entries[entry_index].starts += 1;
        RolloutStart {
            cell: cell_index,
            entry: entry_index,
            seed: rng.seed(),
        }
    }

    /// Favours cells that have passed the most gates, have had few visits, and lie near the next gate.
    fn choose_cell(&self, rng: &mut Rng) -> usize {
        let most_gates = self.cells_by_gates.len() - 1;
        let gates = if rng.chance(FRONTIER_SHARE) {
            most_gates
        } else {
            rng.below(most_gates + 1)
        };
        let mut candidates = &self.cells_by_gates[gates];
        if candidates.is_empty() {
            candidates = &self.cells_by_gates[most_gates];
        }

        let greed = GREEDS[rng.below(GREEDS.len())];
        let cost = |&index: &usize| {
            let cell = &self.cells[index];
            (cell.visits as f32 + 2.0) * (1.0 + greed * cell.metres_to_target)
        };
        (0..CELL_DRAWS)
            .map(|_| candidates[rng.below(candidates.len())])
            .min_by(|a, b| cost(a).total_cmp(&cost(b)))
            .unwrap_or(0)
    }

    fn roll_out(&self, problem: &Problem, start: &RolloutStart) -> Rollout {
        let entry = &self.cells[start.cell].entries[start.entry];
        let mut state = entry.state.clone();
        let mut rng = Rng::new(start.seed);
        let is_homing = rng.chance(HOMING_SHARE);
        let mut input = random_move(random_steer(&mut rng), &mut rng);
        let mut steps = Vec::new();

        for number in 0..MAX_ROLLOUT_MOVES {
            if number >= ROLLOUT_MOVES && state.car.surface().is_some() {
                break;
            }
            if is_homing && let Some(target) = problem.target(&state) {
                input.steer = Input::new(state.car.steer_towards(target), 0.0, 0.0).steer;
            }
            if !problem.play(&mut state, input) {
                break;
            }

            let cell = self
                .cell_indices
                .get(&CellKey::of(problem, &state))
                .copied();
            let is_worth_keeping =
                state.has_finished() || cell.is_none_or(|cell| self.would_improve(cell, &state));
            steps.push(RolloutStep {
                input,
                cell,
                state: is_worth_keeping.then(|| state.clone()),
            });

            if state.has_finished() {
                break;
            }
            if rng.chance(CHANGE_CHANCE) {
                input = random_move(random_steer(&mut rng), &mut rng);
            }
        }
        Rollout {
            parent: entry.run,
            steps,
        }
    }

    /// Whether a state reaches its cell earlier than any at its velocity, and there is room for it.
    fn would_improve(&self, cell: usize, state: &SearchState) -> bool {
        let velocity = coarse_velocity(state);
        let entries = &self.cells[cell].entries;
        match entries.iter().find(|entry| entry.velocity == velocity) {
            Some(entry) => state.tick < entry.state.tick,
            None => self.state_count < MAX_STATES,
        }
    }

    /// Archives a rollout's states. Returns its whole run, if that finishes and beats `best_ms`.
    fn merge(
        &mut self,
        problem: &Problem,
        rollout: Rollout,
        best_ms: Option<u32>,
    ) -> Option<Vec<Input>> {
        for cell in rollout.steps.iter().filter_map(|step| step.cell) {
            self.cells[cell].visits += 1;
        }

        // Moves after the last state that is kept would only fill the tree.
        let last_kept = rollout
            .steps
            .iter()
            .rposition(|step| step.state.is_some())?;
        let mut run = rollout.parent;
        for step in rollout.steps.into_iter().take(last_kept + 1) {
            run = self.tree.extend(run, step.input);
            let Some(state) = step.state else {
                continue;
            };
            match state.progress.finish_ms {
                None => self.archive(problem, state, run),
                Some(time) if best_ms.is_some_and(|best| best <= time) => return None,
                Some(_) => return Some(self.tree.moves_of(run)),
            }
        }
        None
    }

    fn archive(&mut self, problem: &Problem, state: SearchState, run: RunId) {
        let cell = self.find_or_add_cell(problem, &state);
        let entries = &mut self.cells[cell].entries;
        let velocity = coarse_velocity(&state);
        match entries.iter_mut().find(|entry| entry.velocity == velocity) {
            Some(entry) => {
                if state.tick < entry.state.tick {
                    entry.state = state;
                    entry.run = run;
                }
            }
            None => {
                entries.push(ArchiveEntry {
                    state,
                    run,
                    velocity,
                    starts: 0,
                });
                self.state_count += 1;
            }
        }
    }

    fn find_or_add_cell(&mut self, problem: &Problem, state: &SearchState) -> usize {
        let new_index = self.cells.len();
        let index = *self
            .cell_indices
            .entry(CellKey::of(problem, state))
            .or_insert(new_index);
        if index == new_index {
            let gates = state.gates_passed();
            if self.cells_by_gates.len() <= gates {
                self.cells_by_gates.resize(gates + 1, Vec::new());
            }
            self.cells_by_gates[gates].push(index);
            self.cells.push(ArchiveCell::empty(problem, state));
        }
        index
    }
}

impl ArchiveCell {
    fn empty(problem: &Problem, state: &SearchState) -> Self {
        let to_target = problem
            .target(state)
            .map_or(DVec3::ZERO, |target| target - state.car.pose.position);
        Self {
            entries: Vec::new(),
            visits: 0,
            // Height counts for more than distance, since it is harder to gain.
            metres_to_target: (to_target.length() + 2.0 * to_target.y.max(0.0)) as f32,
        }
    }

    /// Favours entries that are fast, and that few rollouts have started from.
    fn choose_entry(&self, rng: &mut Rng) -> usize {
        let worth = |&index: &usize| {
            let entry = &self.entries[index];
            (entry.state.car.velocity.length() + 8.0) / f64::from(entry.starts + 2)
        };
        (0..ENTRY_DRAWS)
            .map(|_| rng.below(self.entries.len()))
            .max_by(|a, b| worth(a).total_cmp(&worth(b)))
            .unwrap_or(0)
    }
}
