//! The solver: finds a run with no route to follow, and then shortens it.
//!
//! It drives in moves of a tenth of a second, by the same physics as a race.

mod explore;
mod shorten;

use std::{ops::ControlFlow, sync::Arc};

use bevy::math::DVec3;

use self::{explore::Explorer, shorten::Guide};
use super::{
    car::{self, Car},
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

/// Searches until `report`, which is told the best time so far, breaks.
/// `old` is a run on an earlier version of the map, to start from.
pub fn solve(
    course: &Arc<Course>,
    track: &Track,
    seed: u64,
    old: Option<&Replay>,
    mut report: impl FnMut(Option<u32>) -> ControlFlow<()>,
) -> Option<Replay> {
    let arena = Arena {
        course,
        track,
        gates: gates::in_any_order(&course.gates),
    };
    let mut rng = Rng::new(seed);
    let mut best = old
        .map(|old| old.rerun(course))
        .filter(|run| run.solo().finish_ms.is_some());
    let mut explorer = Explorer::new(&arena);
    let mut width = 60;
    for round in 0_u32.. {
        let time = best.as_ref().and_then(|run| run.solo().finish_ms);
        let mut go_on = || report(time).is_continue();
        if !go_on() {
            break;
        }
        // Shortening polishes one line; exploring, now and then, looks for another.
        let moves = match best.as_ref().or(old).filter(|_| round % 4 != 3) {
            Some(run) => {
                width = (width + width / 3).min(4000);
                shorten::search(
                    &arena,
                    &Guide::along(run, course),
                    width,
                    &mut rng,
                    &mut go_on,
                )
            }
            None => explorer.explore(&arena, time, &mut rng, &mut go_on),
        };
        let found = moves.map(|moves| arena.record(&moves, seed));
        best = best
            .into_iter()
            .chain(found)
            .filter(|run| run.solo().finish_ms.is_some())
            .min_by_key(|run| run.solo().finish_ms);
    }
    best
}

struct Arena<'a> {
    course: &'a Arc<Course>,
    track: &'a Track,
    gates: Vec<RaceGate>,
}

#[derive(Clone)]
struct State {
    car: Car,
    progress: Progress,
    tick: u32,
}

impl Arena<'_> {
    fn start(&self) -> State {
        State {
            car: Car::at_start(self.track),
            progress: Progress::new(&self.course.gates),
            tick: 0,
        }
    }

    /// Makes one move. Returns false if it loses the car.
    fn play(&self, state: &mut State, input: Input) -> bool {
        for _ in 0..MOVE_TICKS {
            let from = state.car.pose.position;
            car::step(
                &mut state.car,
                input,
                &self.track.collider,
                &self.track.tuning,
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
        !is_lost(&state.car, self.track)
    }

    /// The middle of the nearest gate that would count.
    fn target(&self, state: &State) -> Option<DVec3> {
        let open = self
            .course
            .gates
            .iter()
            .enumerate()
            .filter(|(number, gate)| state.progress.awaits(*number, gate));
        let distance = |point: &DVec3| point.distance_squared(state.car.pose.position);
        open.map(|(_, gate)| gate.centre)
            .min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }

    fn record(&self, moves: &[Input], seed: u64) -> Replay {
        let inputs: Vec<Input> = moves
            .iter()
            .flat_map(|&input| [input; MOVE_TICKS as usize])
            .collect();
        let ticks = inputs.len() as u32;
        drive(
            &mut Race::new(self.course, Setup::new(self.course, seed)),
            &mut [inputs],
            ticks,
            |_| {},
        )
    }
}

/// Mostly flat out, with now and then a lift, the brake or a drift.
fn random_move(steer: f64, rng: &mut Rng) -> Input {
    match rng.below(20) {
        0 | 1 => Input::new(steer, 0.0, 1.0),
        2 => Input::new(steer, 0.0, 0.0),
        3 => Input {
            handbrake: true,
            ..Input::new(steer, 1.0, 0.0)
        },
        _ => Input::new(steer, 1.0, 0.0),
    }
}

fn random_steer(rng: &mut Rng) -> f64 {
    [-1.0, -1.0, -0.45, -0.15, 0.0, 0.0, 0.15, 0.45, 1.0, 1.0][rng.below(10)]
}

/// Runs that share their beginnings: each move, and the one before it.
#[derive(Default)]
struct Tree(Vec<(Option<u32>, Input)>);

impl Tree {
    fn grow(&mut self, from: Option<u32>, input: Input) -> Option<u32> {
        self.0.push((from, input));
        Some(self.0.len() as u32 - 1)
    }

    fn moves_to(&self, tip: Option<u32>) -> Vec<Input> {
        let chain = std::iter::successors(tip, |&link| self.0[link as usize].0);
        let mut moves: Vec<Input> = chain.map(|link| self.0[link as usize].1).collect();
        moves.reverse();
        moves
    }
}
