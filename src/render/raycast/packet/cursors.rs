//! Where each ray of a packet has got to, and the slab test that moves it across a box.
//!
//! A ray leaves a box at the nearer of its exits along x and along z. Its next cell is not worked
//! out from that distance alone, since rounding could put it back in the same box for ever. Instead
//! each ray keeps a point inside its current cell, which is stepped firmly over the edge.

use std::ops::Range;

use bevy::math::IVec2;
use fearless_simd::{mask32x16, prelude::*};

use super::{RayPacket, boxes::CellBox};
use crate::{
    render::lanes::{Floats, bits, mask, truncate},
    world::city::cells::{CHUNK_BITS, Grid},
};

/// Stands in for a direction of zero, which cannot be divided by.
const TINY_DIRECTION: f32 = 1e-9;
const HALF_CELL: f32 = 0.5;

pub struct Cursors<S: Simd> {
    simd: S,
    x_axis: RayAxis<S>,
    z_axis: RayAxis<S>,
    /// How far each ray has gone.
    pub distances: Floats<S>,
    /// Where each ray stops: at the end of its range, or where it leaves the grid.
    limits: Floats<S>,
    /// A point in each ray's current cell.
    x: Floats<S>,
    z: Floats<S>,
    /// The rays that entered their current cell across a line of constant x. The rest crossed z.
    pub by_x_edge: u16,
}

/// Where each ray leaves a box.
#[derive(Clone, Copy)]
pub struct Exits<S: Simd> {
    pub distances: Floats<S>,
    by_x_edge: mask32x16<S>,
}

impl<S: Simd> Cursors<S> {
    /// Clips the rays to the grid and to `range`, and puts each at its start.
    #[inline(always)]
    pub fn entering(simd: S, packet: &RayPacket<S>, grid: &Grid, range: Range<f32>) -> Self {
        let size = (grid.span << CHUNK_BITS).as_vec2();
        let x_axis = RayAxis::new(simd, packet.origin.x, packet.directions.x);
        let z_axis = RayAxis::new(simd, packet.origin.y, packet.directions.z);

        let x_entries = x_axis.entry_distances(0.0, size.x);
        let z_entries = z_axis.entry_distances(0.0, size.y);
        let x_exits = x_axis.exit_distances(0.0, size.x);
        let z_exits = z_axis.exit_distances(0.0, size.y);
        let distances = x_entries.max(z_entries).max(range.start);
        Self {
            simd,
            distances,
            limits: x_exits.min(z_exits).min(range.end),
            x: x_axis.clamped_at(distances, 0.0, size.x),
            z: z_axis.clamped_at(distances, 0.0, size.y),
            by_x_edge: bits(x_entries.simd_gt(z_entries)),
            x_axis,
            z_axis,
        }
    }

    /// The rays that have not reached their limits.
    #[inline(always)]
    pub fn in_range(&self) -> u16 {
        bits(self.distances.simd_lt(self.limits))
    }

    /// The cell that one ray is in.
    #[inline(always)]
    pub fn cell(&self, lane: usize) -> IVec2 {
        IVec2::new(truncate(self.x)[lane] as i32, truncate(self.z)[lane] as i32)
    }

    /// The rays that are in a box.
    #[inline(always)]
    pub fn inside(&self, &CellBox { min, max, .. }: &CellBox) -> u16 {
        let is_inside_x = self.x.simd_ge(min.x) & self.x.simd_lt(max.x);
        let is_inside_z = self.z.simd_ge(min.y) & self.z.simd_lt(max.y);
        bits(is_inside_x & is_inside_z)
    }

    #[inline(always)]
    pub fn exits(&self, &CellBox { min, max, .. }: &CellBox) -> Exits<S> {
        let x_exits = self.x_axis.exit_distances(min.x, max.x);
        let z_exits = self.z_axis.exit_distances(min.y, max.y);
        Exits {
            distances: x_exits.min(z_exits).max(self.distances),
            by_x_edge: x_exits.simd_lt(z_exits),
        }
    }

    /// Moves some rays out of a box, into the first cell beyond it.
    #[inline(always)]
    pub fn advance(&mut self, lanes: u16, &CellBox { min, max, .. }: &CellBox, exits: Exits<S>) {
        // A ray steps past the box along the axis that it leaves by, and slides along the other.
        let x = exits.by_x_edge.select(
            self.x_axis.just_past(min.x, max.x),
            self.x_axis.slide(self.x, exits.distances, min.x, max.x),
        );
        let z = exits.by_x_edge.select(
            self.z_axis.slide(self.z, exits.distances, min.y, max.y),
            self.z_axis.just_past(min.y, max.y),
        );

        let is_moving = mask(self.simd, lanes);
        self.x = is_moving.select(x, self.x);
        self.z = is_moving.select(z, self.z);
        self.distances = is_moving.select(exits.distances, self.distances);
        self.by_x_edge = (self.by_x_edge & !lanes) | (bits(exits.by_x_edge) & lanes);
    }
}

/// One coordinate of all 16 rays: `origin + direction * distance`. Its methods take the interval
/// `min..max` that a box covers along this axis.
struct RayAxis<S: Simd> {
    simd: S,
    origin: f32,
    directions: Floats<S>,
    inverse_directions: Floats<S>,
}

impl<S: Simd> RayAxis<S> {
    #[inline(always)]
    fn new(simd: S, origin: f32, directions: Floats<S>) -> Self {
        let is_parallel = directions.abs().simd_lt(TINY_DIRECTION);
        let directions = is_parallel.select(Floats::splat(simd, TINY_DIRECTION), directions);
        Self {
            simd,
            origin,
            directions,
            inverse_directions: Floats::splat(simd, 1.0) / directions,
        }
    }

    /// For each ray, the one of two values that it is heading towards.
    #[inline(always)]
    fn ahead(&self, if_decreasing: f32, if_increasing: f32) -> Floats<S> {
        self.directions.simd_gt(0.0).select(
            Floats::splat(self.simd, if_increasing),
            Floats::splat(self.simd, if_decreasing),
        )
    }

    #[inline(always)]
    fn exit_distances(&self, min: f32, max: f32) -> Floats<S> {
        self.ahead(min - self.origin, max - self.origin) * self.inverse_directions
    }

    #[inline(always)]
    fn entry_distances(&self, min: f32, max: f32) -> Floats<S> {
        // A ray enters at the end opposite to the one that it leaves by.
        self.exit_distances(max, min)
    }

    /// The middle of the first cell beyond the interval.
    #[inline(always)]
    fn just_past(&self, min: f32, max: f32) -> Floats<S> {
        self.ahead(min - HALF_CELL, max + HALF_CELL)
    }

    /// The coordinates at some distances, clamped to the interval's cells.
    #[inline(always)]
    fn clamped_at(&self, distances: Floats<S>, min: f32, max: f32) -> Floats<S> {
        let coordinates = self.directions * distances + self.origin;
        coordinates.max(min).min(max - HALF_CELL)
    }

    /// As [`Self::clamped_at`], but never behind `previous`, where rounding could otherwise put it.
    #[inline(always)]
    fn slide(&self, previous: Floats<S>, distances: Floats<S>, min: f32, max: f32) -> Floats<S> {
        let next = self.clamped_at(distances, min, max);
        let is_increasing = self.directions.simd_gt(0.0);
        is_increasing.select(next.max(previous), next.min(previous))
    }
}
