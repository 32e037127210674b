//! What a car that steers on a floor needs to know of a town or a rally track.
//!
//! A position on the floor is (east, south).

use bevy::math::{DQuat, DVec2, DVec3};

use super::{
    gate::{Gate, GateKind},
    route::Route,
};
use crate::content::planar::Ground;

/// An open route has this many points before its start line, for the grid, and this many after its finish, to stop in.
pub const GRID_POINTS: usize = 22;
pub const RUN_OFF_POINTS: usize = 35;

pub trait Arena: Send + Sync {
    /// What lies under something at this height: on a bridge or beneath it.
    fn floor(&self, at: DVec2, height: f64) -> Floor;

    /// The way from the nearest wall to a place, if one is within `reach`.
    fn nearest_wall(&self, at: DVec2, height: f64, reach: f64) -> Option<DVec2>;

    /// Whether the floor is hills and valleys, whose slopes pull on a car.
    fn has_terrain(&self) -> bool {
        false
    }

    /// The share of their usual grip that tyres have, on every surface.
    fn grip(&self) -> f64 {
        1.0
    }

    /// What stops a circle at this height from sinking or rising into a wall that it overlaps.
    fn clearance(&self, _at: DVec2, _height: f64, _radius: f64) -> Clearance {
        Clearance::OPEN
    }
}

/// The heights between which something is free to move.
#[derive(Clone, Copy, Debug)]
pub struct Clearance {
    /// The lowest that it can sink.
    pub ledge: Floor,
    /// The highest that it can rise.
    pub ceiling: f64,
}

impl Clearance {
    pub const OPEN: Self = Self {
        ledge: Floor::NONE,
        ceiling: f64::INFINITY,
    };
}

#[derive(Clone, Copy, Debug)]
pub struct Floor {
    pub ground: Ground,
    pub height: f64,
    /// The rise for each metre east and south.
    pub slope: DVec2,
}

impl Floor {
    /// Past the land's edge.
    pub const NONE: Self = Self {
        height: -1000.0,
        ..Self::level(Ground::Grass)
    };

    pub const fn level(ground: Ground) -> Self {
        Self {
            ground,
            height: 0.0,
            slope: DVec2::ZERO,
        }
    }

    /// In a tie, this one.
    pub fn higher(self, other: Self) -> Self {
        if other.height > self.height {
            other
        } else {
            self
        }
    }
}

/// The route point of the start line. An open field has no road, and so no room for a grid.
pub fn start_point(route: &Route) -> usize {
    if route.closed || route.points.len() <= GRID_POINTS {
        0
    } else {
        GRID_POINTS
    }
}

/// The route point of the finish line. On a closed route it is one past the last, which is the first again.
pub fn finish_point(route: &Route) -> usize {
    if route.closed {
        route.points.len()
    } else {
        route.points.len().saturating_sub(RUN_OFF_POINTS)
    }
}

/// The finish, and then checkpoints that are evenly spaced from the start to it.
/// Each reaches `margin` past the route's edges.
pub fn lap_gates(route: &Route, checkpoints: usize, margin: f64) -> Vec<Gate> {
    let start = start_point(route);
    let finish = finish_point(route);
    let gate = |number: usize| {
        let (kind, index) = if number == 0 {
            (GateKind::Finish, finish % route.points.len())
        } else {
            let along = (finish - start) * number / (checkpoints + 1);
            (GateKind::Checkpoint, start + along)
        };
        let point = &route.points[index];
        line_gate(
            kind,
            point.position,
            route.forward(index),
            point.half_width + margin,
        )
    };
    (0..=checkpoints).map(gate).collect()
}

/// A flat gate across the floor, which faces `ahead` and spans `reach` to each side.
pub fn line_gate(kind: GateKind, centre: DVec3, ahead: DVec3, reach: f64) -> Gate {
    let rotation = DQuat::from_rotation_y(libm::atan2(-ahead.x, -ahead.z));
    Gate {
        kind,
        centre,
        rotation,
        half_size: DVec3::new(reach, 12.0, 0.0),
        is_arch: true,
    }
}
