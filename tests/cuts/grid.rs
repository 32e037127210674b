//! Estimates the time from any place to the end of the lap, by Dijkstra's algorithm on a grid.
//!
//! Each cell has the speed of its ground, and walls and drops are left out. The grid has two
//! storeys, so that a bridge does not join the road under it. The estimate knows nothing of
//! momentum, so it only guides the search.

use std::{cmp::Reverse, collections::BinaryHeap};

use bevy::math::{DVec2, DVec3, IVec2, IVec3, Vec3Swizzles};
use overdraw::{
    content::planar::{Ground, Tuning},
    sim::{KMH, planar::lift, progress::RaceGate},
};

use super::search::{Limits, Track};

const CELL_METRES: f64 = 2.0;
/// How far the grid reaches beyond the route.
const BORDER_METRES: f64 = 40.0;
/// No cell is this near to a wall, so that no step to a neighbour can cross one.
const WALL_CLEARANCE_METRES: f64 = 1.2;
/// A floor above this is on the upper storey.
const STOREY_METRES: f64 = 2.5;
/// The most that the floor may rise or fall from one cell to the next.
const STEP_METRES: f64 = 1.5;
/// The road has a jump where it drops by more than this from one cell to the next.
const JUMP_METRES: f64 = 0.5;
/// A car whose middle is no further than this beyond the road's edge is only clipping an apex.
const APEX_METRES: f64 = 3.0;
const PATH_HALF_WIDTH_METRES: f64 = 5.0;
/// The share of its top speed that a car averages on a road with bends.
const ROAD_PACE: f64 = 0.8;
/// How many times as long a step takes where the limits forbid it.
const FORBIDDEN_COST: f64 = 8.0;

#[derive(Clone, Copy)]
struct Cell {
    height: f64,
    ground: Ground,
}

/// A cell's coordinates are (east, south, storey).
pub struct Grid {
    origin: DVec2,
    size: IVec3,
    cells: Vec<Option<Cell>>,
    is_road: Vec<bool>,
    /// On terrain no road passes over another, so all is on the lower storey.
    has_bridges: bool,
    /// The cells at which the road's jumps take off and land.
    jumps: Vec<[usize; 2]>,
}

/// For each number of gates passed, the seconds from each cell to the end of the lap.
pub struct TimeToGo<'a> {
    grid: &'a Grid,
    legs: Vec<Vec<f64>>,
    road_speed: f64,
}

impl Grid {
    pub fn new(track: &Track) -> Self {
        let places = || track.route.points.iter().map(|point| point.position.xz());
        let origin = places().fold(DVec2::MAX, DVec2::min) - BORDER_METRES;
        let far_corner = places().fold(DVec2::MIN, DVec2::max) + BORDER_METRES;
        let size = ((far_corner - origin) / CELL_METRES).as_ivec2().extend(2);
        let count = size.element_product() as usize;
        let mut grid = Self {
            origin,
            size,
            cells: Vec::new(),
            is_road: vec![false; count],
            has_bridges: !track.arena.has_terrain(),
            jumps: Vec::new(),
        };
        grid.cells = (0..count).map(|index| grid.survey(track, index)).collect();
        grid.jumps = grid.find_jumps(track);
        for point in &track.route.points {
            grid.mark_road(point.position.xz(), point.half_width + APEX_METRES);
        }
        for &[from, to] in &track.paths {
            for metres in 0..=from.distance(to) as u32 {
                grid.mark_road(from.move_towards(to, metres.into()), PATH_HALF_WIDTH_METRES);
            }
        }
        grid
    }

    /// Follows the floor along the road, to find where it drops.
    fn find_jumps(&self, track: &Track) -> Vec<[usize; 2]> {
        let mut height = track.route.points[0].position.y;
        let mut on_the_road = Vec::new();
        for point in &track.route.points {
            let at = point.position.xz();
            height = track.arena.floor(at, height + STEP_METRES).height;
            let index = self.nearest(at, self.storey_of(height)).unwrap();
            if self.cells[index].is_some() {
                on_the_road.push((index, height));
            }
        }
        (on_the_road.array_windows())
            .filter(|[(_, from), (_, to)]| from - to > JUMP_METRES)
            .map(|ends| ends.map(|(index, _)| index))
            .collect()
    }

    pub fn is_road(&self, at: DVec2) -> bool {
        self.nearest(at, 0).is_some_and(|index| self.is_road[index])
    }

    /// `momentum` is the share of the speed lost on slow ground that a car is taken to keep.
    pub fn time_to_go(&self, track: &Track, limits: Limits, momentum: f64) -> TimeToGo<'_> {
        let road_speed = ROAD_PACE * track.tuning.engine.top_kmh() / KMH;
        let speeds = Ground::ALL.map(|ground| {
            let steady = steady_speed(track.tuning, ground).min(road_speed);
            steady + momentum * (road_speed - steady)
        });
        let seconds_a_metre = |index: usize, cell: Cell| {
            let is_forbidden = limits == Limits::Road && !self.is_road[index];
            let cost = if is_forbidden { FORBIDDEN_COST } else { 1.0 };
            cost / speeds[cell.ground as usize]
        };

        // Each leg ends where the next begins, so they are worked out from the last.
        let mut legs = vec![vec![0.0; self.cells.len()]];
        for gate in track.gates.iter().rev() {
            legs.insert(0, self.leg(gate, &legs[0], seconds_a_metre));
        }
        TimeToGo {
            grid: self,
            legs,
            road_speed,
        }
    }

    /// The seconds from each cell through a gate, given those from each cell `after` it.
    fn leg(
        &self,
        gate: &RaceGate,
        after: &[f64],
        seconds_a_metre: impl Fn(usize, Cell) -> f64,
    ) -> Vec<f64> {
        let mut seconds = vec![f64::INFINITY; self.cells.len()];
        let mut is_settled = vec![false; self.cells.len()];
        // The bits of positive floats sort as the floats do.
        let mut queue = BinaryHeap::new();

        // The search starts just before the gate, and may not go through it from behind.
        let depth = gate.order.unwrap().forward * 1.5 * CELL_METRES;
        for index in (0..self.cells.len()).filter(|&index| self.cells[index].is_some()) {
            let at = lift(self.place(index));
            if gate.gate.entry(at, at + depth).is_some() {
                seconds[index] = after[index];
                queue.push(Reverse((after[index].to_bits(), index)));
            } else if gate.gate.entry(at, at - depth).is_some() {
                is_settled[index] = true;
            }
        }

        while let Some(Reverse((_, index))) = queue.pop() {
            if std::mem::replace(&mut is_settled[index], true) {
                continue;
            }
            let cell = self.cells[index].unwrap();
            let pace = seconds_a_metre(index, cell);
            self.each_neighbour(index, cell, |neighbour, metres| {
                let through_here = seconds[index] + metres * pace;
                if !is_settled[neighbour] && through_here < seconds[neighbour] {
                    seconds[neighbour] = through_here;
                    queue.push(Reverse((through_here.to_bits(), neighbour)));
                }
            });
        }
        seconds
    }

    /// Visits each cell from which a car can reach this one.
    fn each_neighbour(&self, index: usize, cell: Cell, mut visit: impl FnMut(usize, f64)) {
        for &[take_off, landing] in &self.jumps {
            if landing == index {
                visit(take_off, self.place(take_off).distance(self.place(landing)));
            }
        }
        let here = self.coordinates(index).xy();
        let storeys = if cell.height > 0.0 { 0..2 } else { 0..1 };
        for storey in storeys {
            for east in -1..=1 {
                for south in -1..=1 {
                    let step = IVec2::new(east, south);
                    if let Some(neighbour) = self.index((here + step).extend(storey))
                        && let Some(other) = self.cells[neighbour]
                        && (other.height - cell.height).abs() < STEP_METRES
                    {
                        visit(neighbour, step.as_dvec2().length() * CELL_METRES);
                    }
                }
            }
        }
    }

    /// What a cell holds, if a car can be there.
    fn survey(&self, track: &Track, index: usize) -> Option<Cell> {
        let at = self.place(index);
        let storey = self.coordinates(index).z;
        let probe_height = if storey == 0 { STOREY_METRES } else { 20.0 };
        let floor = track.arena.floor(at, probe_height);
        let is_open = floor.height >= 0.0
            && self.storey_of(floor.height) == storey
            && track
                .arena
                .nearest_wall(at, floor.height, WALL_CLEARANCE_METRES)
                .is_none();
        is_open.then_some(Cell {
            height: floor.height,
            ground: floor.ground,
        })
    }

    fn storey_of(&self, height: f64) -> i32 {
        i32::from(self.has_bridges && height > STOREY_METRES)
    }

    fn mark_road(&mut self, middle: DVec2, radius: f64) {
        let low = ((middle - radius - self.origin) / CELL_METRES).as_ivec2();
        let high = ((middle + radius - self.origin) / CELL_METRES).as_ivec2();
        for storey in 0..2 {
            for east in low.x..=high.x {
                for south in low.y..=high.y {
                    let index = self.index(IVec3::new(east, south, storey)).unwrap();
                    self.is_road[index] |= self.place(index).distance(middle) <= radius;
                }
            }
        }
    }

    fn nearest(&self, at: DVec2, storey: i32) -> Option<usize> {
        let cell = ((at - self.origin) / CELL_METRES).round().as_ivec2();
        self.index(cell.extend(storey))
    }

    fn index(&self, cell: IVec3) -> Option<usize> {
        let is_inside = cell.cmpge(IVec3::ZERO).all() && cell.cmplt(self.size).all();
        is_inside.then(|| ((cell.z * self.size.y + cell.y) * self.size.x + cell.x) as usize)
    }

    fn coordinates(&self, index: usize) -> IVec3 {
        let row = index as i32 / self.size.x;
        IVec3::new(
            index as i32 % self.size.x,
            row % self.size.y,
            row / self.size.y,
        )
    }

    fn place(&self, index: usize) -> DVec2 {
        self.origin + self.coordinates(index).xy().as_dvec2() * CELL_METRES
    }
}

impl TimeToGo<'_> {
    /// By the best of the cells round a place. It is infinite if none leads to the next gate.
    pub fn at(&self, gates_passed: usize, position: DVec3) -> f64 {
        let grid = self.grid;
        let corner = ((position.xz() - grid.origin) / CELL_METRES).as_ivec2();
        let mut best = f64::INFINITY;
        // A car that is high up may be on a bridge, or only in the air.
        for storey in (0..=grid.storey_of(position.y)).rev() {
            for step in [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE] {
                if let Some(index) = grid.index((corner + step).extend(storey)) {
                    let to_cell = grid.place(index).distance(position.xz()) / self.road_speed;
                    best = best.min(to_cell + self.legs[gates_passed][index]);
                }
            }
            if best.is_finite() {
                break;
            }
        }
        best
    }
}

/// The speed at which a ground's drag matches the engine's push.
fn steady_speed(tuning: &Tuning, ground: Ground) -> f64 {
    let surface = tuning.surface(ground);
    let mut speed = 1.0;
    while tuning.engine.push_at(speed * KMH) * surface.push > speed * surface.drag {
        speed += 0.5;
    }
    speed
}
