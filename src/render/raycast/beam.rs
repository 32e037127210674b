//! Walks sixteen rays across a grid together. It always moves the one that lags, and with it all the
//! others in the same square of like cells, so that neighbours share the work of what they meet.

use bevy::math::{IVec2, Vec2};
use fearless_simd::prelude::*;

use crate::{
    render::lanes::{Floats, LANES, Words, bits, mask, truncate},
    world::city::cells::{CHUNK_BITS, CUT, Edge, Grid, Kind, Kinds, REGION_BITS},
};

/// In cells. Distances are in lengths of each ray's direction.
#[derive(Clone, Copy)]
pub struct Beam<S: Simd> {
    pub origin: Vec2,
    pub directions: [Floats<S>; 2],
    /// A bit for each ray that is in use.
    pub lanes: u16,
}

/// Some rays pass through cells of one kind, which is not empty.
pub struct Crossing<S: Simd> {
    pub lanes: u16,
    pub distances: [Floats<S>; 2],
    pub kind: u32,
    /// The rays that came from another kind, by each of [`Edge::ALL`].
    pub entries: [u16; 4],
}

pub trait Visitor<S: Simd> {
    /// Returns the rays that have no need to go on.
    fn cross(&mut self, crossing: &Crossing<S>) -> u16;

    /// The rays for which all that is no taller than this, from these distances on, may be taken as empty.
    fn ignores(&self, _distances: Floats<S>, _top: f32) -> u16 {
        0
    }
}

struct Walk<'a, S: Simd> {
    simd: S,
    kinds: &'a Kinds,
    beam: Beam<S>,
    /// The kind that each ray last crossed, and the rays that last crossed a line of constant x.
    current: Words<S>,
    by_x: u16,
}

impl<S: Simd> Beam<S> {
    #[inline(always)]
    pub fn walk(self, simd: S, grid: &Grid, kinds: &Kinds, [near, far]: [f32; 2], visitor: &mut impl Visitor<S>) {
        let size = (grid.span << CHUNK_BITS).as_vec2();
        let x = Axis::new(simd, self.origin.x, self.directions[0]);
        let z = Axis::new(simd, self.origin.y, self.directions[1]);
        let entries = [x.leaves(size.x, 0.0), z.leaves(size.y, 0.0)];
        let far = x.leaves(0.0, size.x).min(z.leaves(0.0, size.y)).min(far);
        let mut distances = entries[0].max(entries[1]).max(near);
        // A point in each ray's cell.
        let mut probes = [x.within(distances, 0.0, size.x), z.within(distances, 0.0, size.y)];
        let by_x = bits(entries[0].simd_gt(entries[1]));
        let mut walk = Walk { simd, kinds, beam: self, current: Words::splat(simd, 0), by_x };
        loop {
            walk.beam.lanes &= bits(distances.simd_lt(far));
            if walk.beam.lanes == 0 {
                return;
            }
            let waiting = mask(simd, walk.beam.lanes).select(distances, Floats::splat(simd, f32::MAX));
            let leader = bits(waiting.simd_eq(waiting.reduce_min())).trailing_zeros() as usize % LANES;
            let cell = IVec2::new(truncate(probes[0])[leader] as i32, truncate(probes[1])[leader] as i32);
            let (kind, level, sharers) = read(grid, cell, 1 << leader, distances, visitor);
            let side = if level == CUT { 0 } else { level };
            let low = (cell >> side << side).as_vec2();
            let high = low + (1 << side) as f32;
            let is_inside = probes[0].simd_ge(low.x)
                & probes[0].simd_lt(high.x)
                & probes[1].simd_ge(low.y)
                & probes[1].simd_lt(high.y);
            let lanes = walk.beam.lanes & sharers & bits(is_inside) | 1 << leader;

            let exits = [x.leaves(low.x, high.x), z.leaves(low.y, high.y)];
            let exit = exits[0].min(exits[1]).max(distances);
            if level == CUT {
                walk.cross_cut(lanes, [distances, exit], kind, low, visitor);
            } else {
                walk.cross(lanes, [distances, exit], kind, None, visitor);
            }
            let (moved, by_x) = (mask(simd, lanes), exits[0].simd_lt(exits[1]));
            probes = [
                moved.select(by_x.select(x.beyond(low.x, high.x), x.onward(exit, probes[0], low.x, high.x)), probes[0]),
                moved.select(by_x.select(z.onward(exit, probes[1], low.y, high.y), z.beyond(low.y, high.y)), probes[1]),
            ];
            (distances, walk.by_x) = (moved.select(exit, distances), walk.by_x & !lanes | bits(by_x) & lanes);
        }
    }
}

/// A cell's kind, the bits of the side of the square round it that is the same, and the rays for which that holds.
#[inline(always)]
fn read<S: Simd>(
    grid: &Grid,
    cell: IVec2,
    leader: u16,
    distances: Floats<S>,
    visitor: &impl Visitor<S>,
) -> (u32, u32, u16) {
    let Some((chunk, region_top)) = grid.chunk_at(cell) else { return (0, CHUNK_BITS, leader) };
    for (top, level) in [(region_top, REGION_BITS), (chunk.top, CHUNK_BITS)] {
        let blind = if top == 0.0 { 0xffff } else { visitor.ignores(distances, top) };
        if blind & leader != 0 {
            return (0, level, blind);
        }
    }
    let (kind, level) = chunk.at(cell);
    (kind, level, 0xffff)
}

impl<S: Simd> Walk<'_, S> {
    /// The rays come in by a side of the cell, or else by `edge`.
    #[inline(always)]
    fn cross(
        &mut self,
        lanes: u16,
        distances: [Floats<S>; 2],
        kind: u32,
        edge: Option<Edge>,
        visitor: &mut impl Visitor<S>,
    ) {
        if kind != 0 && lanes != 0 {
            let fresh = lanes & !bits(self.current.simd_eq(kind));
            let mut entries = [0; 4];
            match edge {
                Some(edge) => entries[edge as usize] = fresh,
                None => entries = [fresh & self.by_x, fresh & !self.by_x, 0, 0],
            }
            self.beam.lanes &= !visitor.cross(&Crossing { lanes, distances, kind, entries });
        }
        self.current = mask(self.simd, lanes).select(Words::splat(self.simd, kind), self.current);
    }

    #[inline(always)]
    fn cross_cut(
        &mut self,
        lanes: u16,
        [near, far]: [Floats<S>; 2],
        kind: u32,
        corner: Vec2,
        visitor: &mut impl Visitor<S>,
    ) {
        let Kind::Cut { is_sum, sides } = self.kinds.list[kind as usize] else { return };
        let (sign, edge) = if is_sum { (1.0, Edge::Sum) } else { (-1.0, Edge::Difference) };
        let start = Vec2::new(1.0, sign).dot(self.beam.origin - corner) - f32::from(is_sum);
        let rate = self.beam.directions[0] + self.beam.directions[1] * sign;
        let [starts_high, ends_high] =
            [bits((rate * near + start).simd_gt(0.0)), bits((rate * far + start).simd_gt(0.0))];
        let changes = lanes & (starts_high ^ ends_high);
        let middle = mask(self.simd, changes).select((Floats::splat(self.simd, -start) / rate).max(near).min(far), far);
        for step in 0..4 {
            let (side, is_first) = (step & 1, step < 2);
            let (some, high) = if is_first { (lanes, starts_high) } else { (changes, ends_high) };
            let (distances, edge) = if is_first { ([near, middle], None) } else { ([middle, far], Some(edge)) };
            self.cross(some & if side == 1 { high } else { !high }, distances, sides[side], edge, visitor);
        }
    }
}

/// The rays, along one axis.
struct Axis<S: Simd> {
    simd: S,
    origin: f32,
    direction: Floats<S>,
    per_cell: Floats<S>,
}

impl<S: Simd> Axis<S> {
    #[inline(always)]
    fn new(simd: S, origin: f32, direction: Floats<S>) -> Self {
        let direction = direction.abs().simd_lt(1e-9).select(Floats::splat(simd, 1e-9), direction);
        Self { simd, origin, direction, per_cell: Floats::splat(simd, 1.0) / direction }
    }

    #[inline(always)]
    fn choose(&self, backwards: f32, forwards: f32) -> Floats<S> {
        self.direction.simd_gt(0.0).select(Floats::splat(self.simd, forwards), Floats::splat(self.simd, backwards))
    }

    #[inline(always)]
    fn leaves(&self, low: f32, high: f32) -> Floats<S> {
        self.choose(low - self.origin, high - self.origin) * self.per_cell
    }

    #[inline(always)]
    fn beyond(&self, low: f32, high: f32) -> Floats<S> {
        self.choose(low - 0.5, high + 0.5)
    }

    #[inline(always)]
    fn within(&self, distances: Floats<S>, low: f32, high: f32) -> Floats<S> {
        (self.direction * distances + self.origin).max(low).min(high - 0.5)
    }

    /// Never back from `before`, whatever rounding says.
    #[inline(always)]
    fn onward(&self, distances: Floats<S>, before: Floats<S>, low: f32, high: f32) -> Floats<S> {
        let now = self.within(distances, low, high);
        self.direction.simd_gt(0.0).select(now.max(before), now.min(before))
    }
}
