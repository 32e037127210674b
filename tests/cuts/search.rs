//! Finds short cuts, by a beam search over inputs with the game's own car physics.
//!
//! The search drives one lap wherever it likes and another on the road. Wherever the first
//! leaves the road, the two are timed between the same places.
//!
//! It drives the bare car, so loose props cost it nothing and it never respawns. One search
//! tries one line, and may pass over a small gain for a cut that turns out slower. Each seed
//! tries another.

use std::collections::{BTreeMap, BTreeSet};

use bevy::math::DVec2;
use overdraw::{
    content::{map::MapId, planar::Tuning},
    sim::{
        Input, TICK_SECONDS, gates,
        planar::{self, Car},
        progress::RaceGate,
    },
    world::{Course, Terrain, arena::Arena, rng::Rng, route::Route},
};

use super::grid::{Grid, TimeToGo};

/// The search holds each input for this long: one move.
const MOVE_TICKS: usize = 20;
const MOVE_SECONDS: f64 = MOVE_TICKS as f64 * TICK_SECONDS;
/// Two minutes, which is far longer than any lap.
const MAX_MOVES: usize = 600;
/// The beam keeps cars of each band of speed, so that some have always braked in time. In m/s.
const SPEED_BAND: f64 = 4.0;
/// A car that is this far behind the best is dropped.
const HOPELESS_SECONDS: f64 = 1.5;
/// A car is credited with this much more of the progress that it made in its last move.
const LOOK_AHEAD_MOVES: f64 = 2.0;
/// What each move off the road costs, when the search must keep to it.
const PENALTY_SECONDS: f64 = 0.6;
/// A cut is timed from this many moves before it to as many after, to count the speed that it costs.
const RUN_UP_MOVES: usize = 5;

#[derive(Clone, Copy, PartialEq)]
pub enum Limits {
    Road,
    Anywhere,
}

/// The parts of a kart circuit or a rally track that the search needs.
pub struct Track<'a> {
    pub map: &'a MapId,
    pub arena: &'a dyn Arena,
    pub route: &'a Route,
    pub tuning: &'a Tuning,
    /// In the order that they count.
    pub gates: Vec<RaceGate>,
    /// The ends of straight paths that count as road.
    pub paths: Vec<[DVec2; 2]>,
}

/// A car at the end of a move.
#[derive(Clone, Copy)]
struct Node {
    car: Car,
    gates_passed: usize,
    /// Its place in the beam of the move before.
    parent: usize,
    time_to_go: f64,
    penalty: f64,
    /// Less is better.
    score: f64,
}

#[derive(Debug)]
pub struct Cut {
    pub leaves: DVec2,
    pub rejoins: DVec2,
    pub gain_seconds: f64,
}

/// How one search is run.
#[derive(Clone, Copy)]
pub struct Effort {
    /// How many cars the beam keeps in each band of speed, on the road and again off it.
    pub width: usize,
    pub seed: u64,
}

impl<'a> Track<'a> {
    pub fn of(course: &'a Course) -> Self {
        let (arena, tuning): (&dyn Arena, _) = match &course.terrain {
            Terrain::City(town) => (&**town, &town.tuning),
            Terrain::Rally(rally_world) => (&*rally_world.land, &rally_world.tuning),
            _ => panic!("{} is not a circuit", course.card.id),
        };
        let route = course.route().unwrap();
        let mut gates = gates::in_route_order(&course.gates, route);
        gates.sort_by_key(|gate| std::cmp::Reverse(gate.order.unwrap().checkpoints_left));
        Self {
            map: &course.card.id,
            arena,
            route,
            tuning,
            gates,
            paths: Vec::new(),
        }
    }
}

/// Each stretch where the quickest lap that is found leaves the road.
pub fn cuts(track: &Track, start: Car, effort: Effort) -> Vec<Cut> {
    let grid = Grid::new(track);
    let free_lap = lap(track, &grid, start, Limits::Anywhere, effort);
    let road_lap = lap(track, &grid, start, Limits::Road, effort);
    compare(&grid, &free_lap, &road_lap)
}

fn compare(grid: &Grid, free_lap: &[Node], road_lap: &[Node]) -> Vec<Cut> {
    // A car that doubles back to a gate is still on its cut, even where that takes it along the road.
    let is_racing = |node: &Node| {
        let level = &road_lap[nearest(road_lap, node)];
        grid.is_road(node.car.position) && node.car.velocity.dot(level.car.velocity) >= 0.0
    };
    let off_road: Vec<usize> = (0..free_lap.len())
        .filter(|&index| !is_racing(&free_lap[index]))
        .collect();
    let lead = |index: usize| time_at(road_lap, &free_lap[index]) - index as f64 * MOVE_SECONDS;
    let cut = |moves: &[usize]| {
        let first = moves[0];
        let last = moves[moves.len() - 1];
        let before = first.saturating_sub(RUN_UP_MOVES);
        let after = (last + RUN_UP_MOVES).min(free_lap.len() - 1);
        Cut {
            leaves: free_lap[first].car.position.round(),
            rejoins: free_lap[last].car.position.round(),
            gain_seconds: lead(after) - lead(before),
        }
    };
    off_road
        .chunk_by(|earlier, later| later - earlier <= RUN_UP_MOVES)
        .map(cut)
        .collect()
}

/// When a lap draws level with a car.
fn time_at(lap: &[Node], other: &Node) -> f64 {
    let index = nearest(lap, other);
    let car = &lap[index].car;
    let ahead = (other.car.position - car.position).dot(car.velocity);
    index as f64 * MOVE_SECONDS + ahead / car.velocity.length_squared().max(1.0)
}

/// The move of a lap that ends nearest to a car. Gates tell the lap's start from its end.
fn nearest(lap: &[Node], other: &Node) -> usize {
    let position = other.car.world_position();
    let distance = |index: usize| lap[index].car.world_position().distance(position);
    (0..lap.len())
        .filter(|&index| lap[index].gates_passed.abs_diff(other.gates_passed) <= 1)
        .min_by(|&a, &b| distance(a).total_cmp(&distance(b)))
        .unwrap()
}

/// The quickest lap that the search finds, move by move.
fn lap(track: &Track, grid: &Grid, start: Car, limits: Limits, effort: Effort) -> Vec<Node> {
    let mut rng = Rng::new(effort.seed);
    let momentum = f64::from(rng.between(0.0, 0.35));
    let time_to_go = grid.time_to_go(track, limits, momentum);
    let mut beams = vec![vec![Node {
        car: start,
        gates_passed: 0,
        parent: 0,
        time_to_go: time_to_go.at(0, start.world_position()),
        penalty: 0.0,
        score: 0.0,
    }]];

    while beams.len() < MAX_MOVES {
        let mut children = Vec::new();
        for (parent, node) in beams[beams.len() - 1].iter().enumerate() {
            for input in moves(&mut rng) {
                let mut child = Node { parent, ..*node };
                child.drive(track, input);
                if limits == Limits::Road && !grid.is_road(child.car.position) {
                    child.penalty += PENALTY_SECONDS;
                }
                child.rate(&time_to_go);
                children.push(child);
            }
        }
        let beam = select(children, grid, effort.width);
        let Some(leader) = beam.first() else {
            let lost = beams[beams.len() - 1][0].car.world_position().round();
            panic!("some car should get past {lost} on {}", track.map);
        };
        let has_won =
            |node: &&Node| node.gates_passed == track.gates.len() && node.penalty <= leader.penalty;
        if let Some(&winner) = beam.iter().find(has_won) {
            return trace_back(&beams, winner);
        }
        beams.push(beam);
    }
    let stuck = beams[beams.len() - 1][0].car.world_position().round();
    panic!(
        "the search should finish a lap of {}, but is at {stuck}",
        track.map
    );
}

/// Straight on, a turn and a drift to each side, and the brakes.
fn moves(rng: &mut Rng) -> [Input; 6] {
    let lock = f64::from(rng.between(0.4, 1.4));
    let drift = |steer: f64| Input {
        handbrake: true,
        ..Input::new(steer, 1.0, 0.0)
    };
    [
        Input::new(0.0, 1.0, 0.0),
        Input::new(-lock, 1.0, 0.0),
        Input::new(lock, 1.0, 0.0),
        drift(-1.0),
        drift(1.0),
        Input::new(f64::from(rng.signed()), 0.0, 1.0),
    ]
}

/// The best cars of each class, best first, with no two that are nearly alike.
fn select(mut nodes: Vec<Node>, grid: &Grid, width: usize) -> Vec<Node> {
    nodes.retain(|node| node.score.is_finite());
    nodes.sort_by(|a, b| a.score.total_cmp(&b.score));
    let best_score = nodes.first().map_or(0.0, |node| node.score);

    let mut seen = BTreeSet::new();
    let mut class_sizes = BTreeMap::new();
    nodes.retain(|node| {
        let car = &node.car;
        let coarse_place = (car.position / 2.0).as_ivec2().to_array();
        let coarse_velocity = (car.velocity / SPEED_BAND).round().as_ivec2().to_array();
        if node.score > best_score + HOPELESS_SECONDS
            || !seen.insert([coarse_place, coarse_velocity])
        {
            return false;
        }
        let band = (car.velocity.length() / SPEED_BAND) as u32;
        let class_size = class_sizes
            .entry((band, grid.is_road(car.position)))
            .or_insert(0);
        *class_size += 1;
        *class_size <= width
    });
    nodes
}

fn trace_back(beams: &[Vec<Node>], last: Node) -> Vec<Node> {
    let mut lap = vec![last];
    for beam in beams.iter().rev() {
        lap.push(beam[lap[lap.len() - 1].parent]);
    }
    lap.reverse();
    lap
}

impl Node {
    fn drive(&mut self, track: &Track, input: Input) {
        for _ in 0..MOVE_TICKS {
            let from = self.car.world_position();
            planar::step(&mut self.car, input, track.arena, track.tuning);
            let to = self.car.world_position();
            if let Some(next) = track.gates.get(self.gates_passed)
                && next.order.unwrap().forward.dot(to - from) > 0.0
                && next.gate.entry(from, to).is_some()
            {
                self.gates_passed += 1;
            }
        }
    }

    fn rate(&mut self, time_to_go: &TimeToGo) {
        let position = self.car.world_position();
        let has_fallen = position.y < -1.0;
        let remaining = if has_fallen {
            f64::INFINITY
        } else {
            time_to_go.at(self.gates_passed, position)
        };
        let progress = (self.time_to_go - remaining).min(2.0 * MOVE_SECONDS);
        self.time_to_go = remaining;
        self.score = remaining - LOOK_AHEAD_MOVES * progress + self.penalty;
    }
}
