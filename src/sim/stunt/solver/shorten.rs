//! Drives a known run again as a beam of many cars, and keeps those that get furthest along it.

use bevy::math::DVec3;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{Arena, MOVE_TICKS, State, Tree, random_move, random_steer};
use crate::{
    sim::{Input, replay::Replay},
    world::{Course, rng::Rng},
};

const SPACING: f64 = 2.0;
/// How many points ahead a car may join the guide, which is how it finds short cuts.
const WINDOW: usize = 48;
const BRANCHES: usize = 4;

/// The path of a finished run.
pub struct Guide {
    /// Evenly spaced, each with the run's velocity there.
    points: Vec<(DVec3, DVec3)>,
    /// The point at which each gate was passed, and the middle of that gate.
    gates: Vec<(usize, DVec3)>,
    ticks: u32,
}

impl Guide {
    pub fn along(run: &Replay, course: &Course) -> Self {
        let mut guide = Self {
            points: Vec::new(),
            gates: Vec::new(),
            ticks: run.ticks(),
        };
        let mut splits = run.solo().splits_ms.iter().peekable();
        let mut here = run.solo().trajectory.poses[0].pose().position;
        guide.points.push((here, DVec3::ZERO));
        for tick in 1..=run.ticks() + 1 {
            let last = here;
            here = run
                .solo()
                .trajectory
                .pose_at(f64::from(tick))
                .map_or(here, |pose| pose.position);
            if guide.points[guide.points.len() - 1].0.distance(here) >= SPACING {
                guide
                    .points
                    .push((here, ((here - last) * 100.0).clamp_length_max(130.0)));
            }
            while splits.next_if(|&&time_ms| time_ms <= tick * 10).is_some() {
                let nearest = course
                    .gates
                    .iter()
                    .map(|gate| gate.centre)
                    .min_by(|a, b| a.distance(here).total_cmp(&b.distance(here)));
                guide
                    .gates
                    .push((guide.points.len() - 1, nearest.unwrap_or(here)));
            }
        }
        guide
    }

    /// The point that a car has reached, and how promising it is, in metres.
    fn judge(&self, state: &State, from: usize, foresight: f64) -> (usize, f64) {
        let passed = state.progress.splits_ms.len();
        let last = self
            .gates
            .get(passed)
            .map_or(self.points.len() - 1, |gate| gate.0);
        let first = passed
            .checked_sub(1)
            .and_then(|gate| self.gates.get(gate))
            .map_or(0, |gate| gate.0)
            .max(from.saturating_sub(3))
            .min(last);
        let (position, velocity) = (state.car.pose.position, state.car.velocity);
        let offsets = (first..=last.min(first + WINDOW)).map(|index| {
            let offset = position - self.points[index].0;
            // Being below the path is far worse than being beside it.
            (
                index,
                offset
                    .with_y(offset.y * if offset.y < -1.0 { 3.0 } else { 0.7 })
                    .length(),
            )
        });
        let cost = |&(index, distance): &(usize, f64)| distance - 0.25 * index as f64;
        let (index, distance) = offsets
            .min_by(|a, b| cost(a).total_cmp(&cost(b)))
            .unwrap_or((first, 0.0));
        let ahead = self.points[(index + 4).min(self.points.len() - 1)];
        let along = (ahead.0 - self.points[index].0)
            .try_normalize()
            .unwrap_or(ahead.1.normalize_or_zero());
        let stray = (distance - 2.0).max(0.0) * if last - index < 10 { 2.0 } else { 0.8 };
        let past = (position - self.points[index].0)
            .dot(along)
            .min(if index == last { 0.0 } else { SPACING });
        (
            index,
            index as f64 * SPACING + past + foresight * velocity.dot(along) - stray
                + 10.0 * passed as f64,
        )
    }

    fn aim(&self, runner: &Runner) -> DVec3 {
        let reach = runner.index + 3 + (runner.state.car.velocity.length() * 0.15) as usize;
        match self.gates.get(runner.state.progress.splits_ms.len()) {
            Some(&(index, centre)) if reach >= index => centre,
            _ => self.points[reach.min(self.points.len() - 1)].0,
        }
    }
}

struct Runner {
    state: State,
    tip: Option<u32>,
    last_move: Input,
    index: usize,
    score: f64,
}

pub fn search(
    arena: &Arena,
    guide: &Guide,
    width: usize,
    rng: &mut Rng,
    go_on: &mut impl FnMut() -> bool,
) -> Option<Vec<Input>> {
    let foresight = f64::from(rng.between(0.2, 0.9));
    let mut tree = Tree::default();
    let mut beam = vec![Runner {
        state: arena.start(),
        tip: None,
        last_move: Input::new(0.0, 1.0, 0.0),
        index: 0,
        score: 0.0,
    }];
    for _ in (0..(guide.ticks + guide.ticks / 2) / MOVE_TICKS + 20).take_while(|_| go_on()) {
        let seed = rng.seed();
        let mut children: Vec<Runner> = beam
            .par_iter()
            .enumerate()
            .flat_map_iter(|(number, runner)| {
                branch(
                    arena,
                    guide,
                    runner,
                    foresight,
                    Rng::new(seed << 16 ^ number as u64),
                )
            })
            .collect();
        if let Some(winner) = children
            .iter()
            .filter(|child| child.state.progress.finish_ms.is_some())
            .min_by_key(|child| child.state.progress.finish_ms)
        {
            let tip = tree.grow(winner.tip, winner.last_move);
            return Some(tree.moves_to(tip));
        }
        children.sort_by(|a, b| b.score.total_cmp(&a.score));
        beam = thin_out(children, width);
        beam.iter_mut()
            .for_each(|runner| runner.tip = tree.grow(runner.tip, runner.last_move));
    }
    None
}

fn branch(
    arena: &Arena,
    guide: &Guide,
    runner: &Runner,
    foresight: f64,
    mut rng: Rng,
) -> impl Iterator<Item = Runner> {
    (0..BRANCHES).filter_map(move |branch| {
        let input = match branch {
            0 => runner.last_move,
            1 => random_move(runner.state.car.steer_towards(guide.aim(runner)), &mut rng),
            _ => random_move(random_steer(&mut rng), &mut rng),
        };
        let mut state = runner.state.clone();
        arena.play(&mut state, input).then(|| {
            let (index, score) = guide.judge(&state, runner.index, foresight);
            Runner {
                state,
                tip: runner.tip,
                last_move: input,
                index,
                score,
            }
        })
    })
}

/// Keeps the best of each small neighbourhood, and some slower cars from larger ones, since the
/// leaders may all be too fast for what is coming.
fn thin_out(best_first: Vec<Runner>, width: usize) -> Vec<Runner> {
    let (mut fine, mut coarse) = (FxHashSet::default(), FxHashSet::default());
    let key = |runner: &Runner, metres: f64, speed: f64| {
        let car = &runner.state.car;
        (
            (car.pose.position / metres).as_ivec3(),
            (car.velocity / speed).round().as_ivec3(),
            car.tyres.drift.side as i8,
        )
    };
    let mut kept = Vec::new();
    for runner in best_first {
        let is_new = coarse.insert(key(&runner, 3.0, 6.0));
        if kept.len() < width
            && (is_new || (kept.len() < width / 2 && fine.insert(key(&runner, 0.7, 1.5))))
        {
            kept.push(runner);
        }
    }
    kept
}
