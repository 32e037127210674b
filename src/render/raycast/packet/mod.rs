//! Ray packet traversal of a 2D grid, with empty-space skipping.
//!
//! A classic DDA steps one ray from cell to cell. Here each cell names a large box of identical
//! cells round it (`boxes.rs`), which a ray crosses in one step, and 16 rays travel together:
//!
//! 1. The ray that has travelled least is the *leader*. Look up the box that it is in.
//! 2. Move it, and every other ray in that box, to where they leave the box (`cursors.rs`).
//! 3. If the box was not empty, add those rays' hits to a batch (`batch.rs`). They then wait.
//! 4. When the other rays have caught up, or at once if the hit is cheap to shade, report the batch to a [`Visitor`].
//!
//! Waiting lets neighbouring rays that hit one wall, a few steps apart, be shaded as one vector.
//! Each ray's hits are still reported strictly from front to back.

mod batch;
mod boxes;
mod cursors;

use std::ops::Range;

use bevy::math::Vec2;
use fearless_simd::prelude::*;

use self::{
    batch::{Entry, HitBatch},
    boxes::CellBox,
    cursors::Cursors,
};
use crate::{
    render::{
        lanes::{Floats, bits, first_lane, mask},
        probe,
    },
    world::city::cells::{CellKinds, Grid},
};

/// The kind of a cell with nothing in it.
const EMPTY: u32 = 0;
/// Rays with a hit wait until all the others have gone this many times as far.
const WAIT_RATIO: f32 = 1.06;

/// Up to 16 rays from one point, in a grid's own space, where a cell is one unit wide.
#[derive(Clone, Copy)]
pub struct RayPacket<S: Simd> {
    pub origin: Vec2,
    pub directions: Directions<S>,
    /// A bit for each ray that is in use.
    pub lanes: u16,
}

/// Sixteen directions on the ground plan. Distance along a ray is in lengths of its direction.
#[derive(Clone, Copy)]
pub struct Directions<S: Simd> {
    pub x: Floats<S>,
    pub z: Floats<S>,
}

/// A stretch of each of some rays.
#[derive(Clone, Copy)]
pub struct Segments<S: Simd> {
    /// A bit for each ray that has one. The distances in other lanes mean nothing.
    pub lanes: u16,
    pub near: Floats<S>,
    pub far: Floats<S>,
}

/// Some rays pass through cells of one kind, which is not empty.
pub struct Hit<S: Simd> {
    pub kind: u32,
    pub segments: Segments<S>,
    /// For each of `Edge::ALL`, the rays that came in by that edge from a different kind of cell.
    /// Only those see the sides of this one.
    pub entered_by: [u16; 4],
    /// For each ray, every hit that is nearer than this has been reported.
    pub reported_up_to: Floats<S>,
}

/// What receives the hits of a traversal.
pub trait Visitor<S: Simd> {
    /// Handles a hit, and returns the rays that need go no further.
    fn visit(&mut self, hit: &Hit<S>) -> u16;

    /// Whether this kind is so slow to shade that rays which hit it should wait for the others.
    fn is_worth_batching(&self, _kind: u32) -> bool {
        false
    }

    /// Occlusion culling: the rays that can no longer see anything that is beyond `distances` and
    /// at most `height` tall.
    fn occluded(&self, _distances: Floats<S>, _height: f32) -> u16 {
        0
    }
}

impl<S: Simd> RayPacket<S> {
    /// Reports all that the rays hit within a range of distances, from front to back.
    #[inline(always)]
    pub fn traverse(
        self,
        simd: S,
        grid: &Grid,
        kinds: &CellKinds,
        range: Range<f32>,
        visitor: &mut impl Visitor<S>,
    ) {
        let mut cursors = Cursors::entering(simd, &self, grid, range);
        let mut batch = HitBatch::new(simd, self, cursors.distances);
        let mut wait_until = 0.0;
        loop {
            // Find the leader's distance, among the rays that are free to move.
            batch.packet.lanes &= cursors.in_range();
            let free = batch.packet.lanes & !batch.waiting();
            let free_distances =
                mask(simd, free).select(cursors.distances, Floats::splat(simd, f32::MAX));
            let nearest = free_distances.reduce_min();

            if batch.waiting() == 0 {
                if free == 0 {
                    return;
                }
                wait_until = nearest * WAIT_RATIO;
            } else if nearest > wait_until || batch.has_cheap_hit() {
                batch.flush(cursors.distances, visitor);
                continue;
            }

            // Find the leader's box, and the other rays that can cross it in the same step.
            let leader = first_lane(bits(free_distances.simd_eq(nearest)));
            let cell = cursors.cell(leader);
            let cell_box = CellBox::around(grid, cell, leader, cursors.distances, visitor);
            let followers = free & cell_box.valid_for & cursors.inside(&cell_box);
            let lanes = followers | (1 << leader);
            probe::with(simd, |record| record.count_ray_step(lanes));

            // Cross it.
            let exits = cursors.exits(&cell_box);
            let segments = Segments {
                lanes,
                near: cursors.distances,
                far: exits.distances,
            };
            let entry = Entry::CellSide {
                by_x_edge: cursors.by_x_edge,
            };
            if cell_box.is_split_diagonally {
                batch.add_cut_cell(segments, kinds, &cell_box, entry, visitor);
            } else {
                batch.add(segments, cell_box.kind, entry, visitor);
            }
            cursors.advance(lanes, &cell_box, exits);
        }
    }
}
