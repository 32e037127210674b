//! Beam search along a known run, which finds a quicker one.
//!
//! At each move, every candidate in the beam branches into a few. Each is scored by how far it has
//! got along the known run's path, and the best of them, kept diverse, become the next beam.

use bevy::math::{DVec3, IVec3};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{MOVE_TICKS, MoveTree, Problem, RunId, SearchState, random_move, random_steer};
use crate::{
    sim::{Input, TICK_MS, TICKS_PER_SECOND, replay::Replay, stunt::body::MAX_SPEED},
    world::{Course, rng::Rng},
};

/// From one point of the guide to the next.
const SPACING_METRES: f64 = 2.0;
/// How many points ahead a car may join the guide, which is how it finds short cuts, and how many behind.
const POINTS_AHEAD: usize = 48;
const POINTS_BEHIND: usize = 3;
/// The metres further from the guide that a car may be, to be matched with one point further on.
const METRES_PER_POINT: f64 = 0.25;
/// Within this distance of the guide, a car loses no score.
const FREE_METRES: f64 = 2.0;
/// Within this many points of a gate, straying costs more.
const NEAR_GATE_POINTS: usize = 10;
const SCORE_PER_GATE: f64 = 10.0;
/// The moves allowed on top of one and a half times the known run's.
const SPARE_MOVES: u32 = 20;

/// The path of a known run.
pub struct Guide {
    /// Evenly spaced.
    points: Vec<GuidePoint>,
    /// In the order that they were passed.
    gates: Vec<GuideGate>,
    ticks: u32,
}

#[derive(Clone, Copy)]
struct GuidePoint {
    position: DVec3,
    velocity: DVec3,
}

struct GuideGate {
    /// The point of the guide at which it was passed.
    point: usize,
    centre: DVec3,
}

/// The point of the guide that a car counts as having reached.
#[derive(Clone, Copy)]
struct GuideMatch {
    point: usize,
    distance: f64,
}

/// How far a car has got.
#[derive(Clone, Copy, Default)]
struct Rating {
    point: usize,
    /// How promising it is. In metres along the guide.
    score: f64,
}

impl Guide {
    pub fn along(run: &Replay, course: &Course) -> Self {
        let trajectory = &run.solo().trajectory;
        let mut splits_ms = run.solo().splits_ms.iter().peekable();
        let mut position = trajectory.poses[0].pose().position;
        let mut points = vec![GuidePoint {
            position,
            velocity: DVec3::ZERO,
        }];
        let mut gates = Vec::new();

        for tick in 1..=run.ticks() + 1 {
            let previous = position;
            if let Some(pose) = trajectory.pose_at(f64::from(tick)) {
                position = pose.position;
            }
            if points[points.len() - 1].position.distance(position) >= SPACING_METRES {
                let velocity = (position - previous) * f64::from(TICKS_PER_SECOND);
                points.push(GuidePoint {
                    position,
                    // A respawn looks like a huge speed.
                    velocity: velocity.clamp_length_max(MAX_SPEED),
                });
            }
            while splits_ms.next_if(|&&ms| ms <= tick * TICK_MS).is_some() {
                gates.push(GuideGate {
                    point: points.len() - 1,
                    centre: nearest_gate(course, position),
                });
            }
        }
        Self {
            points,
            gates,
            ticks: run.ticks(),
        }
    }

    /// Rates a car that had reached `from` a move ago. Its speed counts as `foresight_seconds` of travel.
    fn rate(&self, state: &SearchState, from: usize, foresight_seconds: f64) -> Rating {
        // A car cannot get further than its next gate, nor fall back behind its last.
        let passed = state.gates_passed();
        let next_gate = self.gates.get(passed);
        let last_gate = passed.checked_sub(1).and_then(|last| self.gates.get(last));
        let limit = next_gate.map_or(self.points.len() - 1, |gate| gate.point);
        let first = last_gate
            .map_or(0, |gate| gate.point)
            .max(from.saturating_sub(POINTS_BEHIND))
            .min(limit);

        let position = state.car.pose.position;
        let GuideMatch { point, distance } =
            self.best_match(position, first, limit.min(first + POINTS_AHEAD));
        let direction = self.direction_at(point);

        let most_beyond = if point == limit { 0.0 } else { SPACING_METRES };
        let beyond = (position - self.points[point].position).dot(direction);
        let covered = point as f64 * SPACING_METRES + beyond.min(most_beyond);
        let foreseen = foresight_seconds * state.car.velocity.dot(direction);
        let is_near_gate = limit - point < NEAR_GATE_POINTS;
        let stray_weight = if is_near_gate { 2.0 } else { 0.8 };
        let stray = (distance - FREE_METRES).max(0.0) * stray_weight;
        Rating {
            point,
            score: covered + foreseen - stray + SCORE_PER_GATE * passed as f64,
        }
    }

    /// The nearest of the points from `first` to `last`, with a leaning towards later ones.
    fn best_match(&self, position: DVec3, first: usize, last: usize) -> GuideMatch {
        let match_with = |point: usize| {
            let mut offset = position - self.points[point].position;
            // Being below the path is far worse than being beside it.
            offset.y *= if offset.y < -1.0 { 3.0 } else { 0.7 };
            GuideMatch {
                point,
                distance: offset.length(),
            }
        };
        let cost = |found: &GuideMatch| found.distance - METRES_PER_POINT * found.point as f64;
        (first..=last)
            .map(match_with)
            .min_by(|a, b| cost(a).total_cmp(&cost(b)))
            .unwrap_or_else(|| match_with(first))
    }

    fn direction_at(&self, point: usize) -> DVec3 {
        let ahead = self.points[(point + 4).min(self.points.len() - 1)];
        (ahead.position - self.points[point].position)
            .try_normalize()
            .unwrap_or(ahead.velocity.normalize_or_zero())
    }

    /// A place to steer for: further along the guide with more speed, but never past the next gate.
    fn aim(&self, candidate: &Candidate) -> DVec3 {
        let speed = candidate.state.car.velocity.length();
        let point = candidate.rating.point + 3 + (speed * 0.15) as usize;
        match self.gates.get(candidate.state.gates_passed()) {
            Some(gate) if point >= gate.point => gate.centre,
            _ => self.points[point.min(self.points.len() - 1)].position,
        }
    }
}

fn nearest_gate(course: &Course, position: DVec3) -> DVec3 {
    let centres = course.gates.iter().map(|gate| gate.centre);
    centres
        .min_by(|a, b| a.distance(position).total_cmp(&b.distance(position)))
        .unwrap_or(position)
}

/// One car of the beam.
struct Candidate {
    state: SearchState,
    /// The run that led here. It lacks `last_move` until the candidate has been kept.
    run: RunId,
    last_move: Input,
    rating: Rating,
}

/// The ways in which a candidate chooses its next move.
#[derive(Clone, Copy)]
enum Branch {
    RepeatLastMove,
    FollowGuide,
    Random,
}

const BRANCHES: [Branch; 4] = [
    Branch::RepeatLastMove,
    Branch::FollowGuide,
    Branch::Random,
    Branch::Random,
];

/// The moves of the first candidate to finish, if any does.
pub fn search(
    problem: &Problem,
    guide: &Guide,
    beam_width: usize,
    rng: &mut Rng,
    go_on: &mut impl FnMut() -> bool,
) -> Option<Vec<Input>> {
    let foresight_seconds = f64::from(rng.between(0.2, 0.9));
    let max_moves = (guide.ticks + guide.ticks / 2) / MOVE_TICKS + SPARE_MOVES;
    let mut tree = MoveTree::default();
    let mut beam = vec![Candidate {
        state: problem.start(),
        run: None,
        last_move: Input::new(0.0, 1.0, 0.0),
        rating: Rating::default(),
    }];

    for _ in 0..max_moves {
        if !go_on() {
            break;
        }
        let seed = rng.seed();
        let mut children: Vec<Candidate> = beam
            .par_iter()
            .enumerate()
            .flat_map_iter(|(number, parent)| {
                // A generator each, so that the result does not depend on the threads.
                let rng = Rng::new(seed << 16 ^ number as u64);
                children_of(parent, problem, guide, foresight_seconds, rng)
            })
            .collect();

        let finishers = children.iter().filter(|child| child.state.has_finished());
        if let Some(winner) = finishers.min_by_key(|child| child.state.progress.finish_ms) {
            let run = tree.extend(winner.run, winner.last_move);
            return Some(tree.moves_of(run));
        }

        children.sort_by(|a, b| b.rating.score.total_cmp(&a.rating.score));
        beam = prune(children, beam_width);
        for candidate in &mut beam {
            candidate.run = tree.extend(candidate.run, candidate.last_move);
        }
    }
    None
}

/// One for each branch that does not lose the car.
fn children_of(
    parent: &Candidate,
    problem: &Problem,
    guide: &Guide,
    foresight_seconds: f64,
    mut rng: Rng,
) -> impl Iterator<Item = Candidate> {
    BRANCHES.into_iter().filter_map(move |branch| {
        let input = match branch {
            Branch::RepeatLastMove => parent.last_move,
            Branch::FollowGuide => {
                random_move(parent.state.car.steer_towards(guide.aim(parent)), &mut rng)
            }
            Branch::Random => random_move(random_steer(&mut rng), &mut rng),
        };
        let mut state = parent.state.clone();
        if !problem.play(&mut state, input) {
            return None;
        }
        Some(Candidate {
            rating: guide.rate(&state, parent.rating.point, foresight_seconds),
            state,
            run: parent.run,
            last_move: input,
        })
    })
}

/// Cars that have the same one are so alike that only the best is worth keeping.
#[derive(PartialEq, Eq, Hash)]
struct Neighbourhood {
    position: IVec3,
    velocity: IVec3,
    drift_side: i8,
}

impl Neighbourhood {
    fn coarse(candidate: &Candidate) -> Self {
        Self::of(candidate, 3.0, 6.0)
    }

    fn fine(candidate: &Candidate) -> Self {
        Self::of(candidate, 0.7, 1.5)
    }

    fn of(candidate: &Candidate, step_metres: f64, step_speed: f64) -> Self {
        let car = &candidate.state.car;
        Self {
            position: (car.pose.position / step_metres).as_ivec3(),
            velocity: (car.velocity / step_speed).round().as_ivec3(),
            drift_side: car.tyres.drift.side as i8,
        }
    }
}

/// Fills half of the beam with the best of each fine neighbourhood, and the rest with the best of
/// each coarse one. That keeps some slower cars, since the leaders may all be too fast for what is coming.
fn prune(best_first: Vec<Candidate>, beam_width: usize) -> Vec<Candidate> {
    let mut seen_coarse = FxHashSet::default();
    let mut seen_fine = FxHashSet::default();
    let mut kept = Vec::new();
    for candidate in best_first {
        if kept.len() == beam_width {
            break;
        }
        let is_in_first_half = kept.len() < beam_width / 2;
        if seen_coarse.insert(Neighbourhood::coarse(&candidate))
            || (is_in_first_half && seen_fine.insert(Neighbourhood::fine(&candidate)))
        {
            kept.push(candidate);
        }
    }
    kept
}
