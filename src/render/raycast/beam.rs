//! Walks sixteen rays across a grid together. It always moves the one that lags, and with it all the
//! others in the same rectangle of like cells, so that neighbours share the steps. A ray that meets a textured wall
//! waits a little for its neighbours, so that they also share the work of painting it.

use bevy::math::{IVec2, Vec2};
use fearless_simd::prelude::*;

use crate::{
    render::lanes::{Floats, LANES, Words, bits, mask, truncate},
    render::probe,
    world::city::cells::{CHUNK_BITS, Edge, Grid, Kind, Kinds, Plot, REGION_BITS},
};

/// A ray waits until the others are this many times as far away.
const PATIENCE: f32 = 1.06;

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
    /// For every ray, the distance up to which all its crossings have been told.
    pub reached: Floats<S>,
}

pub trait Visitor<S: Simd> {
    /// Whether rays that come into this kind should wait for their neighbours.
    fn is_costly(&self, _kind: u32) -> bool {
        false
    }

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
    /// What the rays that wait have met, each of its `current` kind.
    met: Crossing<S>,
    /// One of them has met something that is not worth waiting at.
    is_urgent: bool,
}

impl<S: Simd> Beam<S> {
    #[inline(always)]
    pub fn walk(
        self,
        simd: S,
        grid: &Grid,
        kinds: &Kinds,
        [near, far]: [f32; 2],
        visitor: &mut impl Visitor<S>,
    ) {
        let size = (grid.span << CHUNK_BITS).as_vec2();
        let x = Axis::new(simd, self.origin.x, self.directions[0]);
        let z = Axis::new(simd, self.origin.y, self.directions[1]);
        let entries = [x.leaves(size.x, 0.0), z.leaves(size.y, 0.0)];
        let far = x.leaves(0.0, size.x).min(z.leaves(0.0, size.y)).min(far);
        let mut distances = entries[0].max(entries[1]).max(near);
        // A point in each ray's cell.
        let mut probes = [
            x.within(distances, 0.0, size.x),
            z.within(distances, 0.0, size.y),
        ];
        let by_x = bits(entries[0].simd_gt(entries[1]));
        let met = Crossing {
            lanes: 0,
            distances: [distances; 2],
            kind: 0,
            entries: [0; 4],
            reached: distances,
        };
        let mut walk = Walk {
            simd,
            kinds,
            beam: self,
            current: Words::splat(simd, 0),
            by_x,
            met,
            is_urgent: false,
        };
        let mut limit = 0.0;
        loop {
            walk.beam.lanes &= bits(distances.simd_lt(far));
            let free = walk.beam.lanes & !walk.met.lanes;
            let lagging = mask(simd, free).select(distances, Floats::splat(simd, f32::MAX));
            let nearest = lagging.reduce_min();
            if walk.met.lanes == 0 {
                if free == 0 {
                    return;
                }
                limit = nearest * PATIENCE;
            } else if nearest > limit || walk.is_urgent {
                walk.tell(distances, visitor);
                continue;
            }
            let leader = bits(lagging.simd_eq(nearest)).trailing_zeros() as usize % LANES;
            let cell = IVec2::new(
                truncate(probes[0])[leader] as i32,
                truncate(probes[1])[leader] as i32,
            );
            let Stride {
                kind,
                is_cut,
                corners: [low, high],
                sharers,
            } = read(grid, cell, 1 << leader, distances, visitor);
            let is_inside = probes[0].simd_ge(low.x)
                & probes[0].simd_lt(high.x)
                & probes[1].simd_ge(low.y)
                & probes[1].simd_lt(high.y);
            let lanes = free & sharers & bits(is_inside) | 1 << leader;

            probe::with(simd, |record| record.step(lanes));
            let exits = [x.leaves(low.x, high.x), z.leaves(low.y, high.y)];
            let exit = exits[0].min(exits[1]).max(distances);
            if is_cut {
                walk.cross_cut(lanes, [distances, exit], kind, low, visitor);
            } else {
                walk.cross(lanes, [distances, exit], kind, None, visitor);
            }
            let (moved, by_x) = (mask(simd, lanes), exits[0].simd_lt(exits[1]));
            probes = [
                moved.select(
                    by_x.select(
                        x.beyond(low.x, high.x),
                        x.onward(exit, probes[0], low.x, high.x),
                    ),
                    probes[0],
                ),
                moved.select(
                    by_x.select(
                        z.onward(exit, probes[1], low.y, high.y),
                        z.beyond(low.y, high.y),
                    ),
                    probes[1],
                ),
            ];
            (distances, walk.by_x) = (
                moved.select(exit, distances),
                walk.by_x & !lanes | bits(by_x) & lanes,
            );
        }
    }
}

/// A rectangle of like cells, and the rays for which it is that.
struct Stride {
    kind: u32,
    is_cut: bool,
    corners: [Vec2; 2],
    sharers: u16,
}

#[inline(always)]
fn read<S: Simd>(
    grid: &Grid,
    cell: IVec2,
    leader: u16,
    distances: Floats<S>,
    visitor: &impl Visitor<S>,
) -> Stride {
    let Some(place) = grid.place_of(cell) else {
        return empty(cell, CHUNK_BITS, leader);
    };
    for (top, level) in [(place.region_top, REGION_BITS), (place.top, place.level)] {
        let blind = if top == 0.0 {
            0xffff
        } else {
            visitor.ignores(distances, top)
        };
        if blind & leader != 0 {
            return empty(cell, level, blind);
        }
    }
    let (
        Plot {
            kind,
            is_cut,
            corners: [low, high],
        },
        origin,
    ) = (
        grid.chunks[place.chunk as usize].at(cell),
        (cell >> CHUNK_BITS << CHUNK_BITS).as_vec2(),
    );
    Stride {
        kind,
        is_cut,
        corners: [origin + low.as_vec2(), origin + high.as_vec2()],
        sharers: 0xffff,
    }
}

/// The square round a cell whose side has so many bits.
#[inline(always)]
fn empty(cell: IVec2, level: u32, sharers: u16) -> Stride {
    let low = (cell >> level << level).as_vec2();
    Stride {
        kind: 0,
        is_cut: false,
        corners: [low, low + (1 << level) as f32],
        sharers,
    }
}

impl<S: Simd> Walk<'_, S> {
    /// The rays come in by a side of the cell, or else by `edge`.
    #[inline(always)]
    fn cross(
        &mut self,
        lanes: u16,
        [near, far]: [Floats<S>; 2],
        kind: u32,
        edge: Option<Edge>,
        visitor: &impl Visitor<S>,
    ) {
        let (met, chosen) = (&mut self.met, mask(self.simd, lanes));
        if kind != 0 && lanes != 0 {
            let fresh = lanes & !bits(self.current.simd_eq(kind));
            match edge {
                Some(edge) => met.entries[edge as usize] |= fresh,
                None => {
                    met.entries[Edge::X as usize] |= fresh & self.by_x;
                    met.entries[Edge::Z as usize] |= fresh & !self.by_x;
                }
            }
            met.lanes |= lanes;
            self.is_urgent |= fresh == 0 || !visitor.is_costly(kind);
            met.distances = [
                chosen.select(near, met.distances[0]),
                chosen.select(far, met.distances[1]),
            ];
        }
        self.current = chosen.select(Words::splat(self.simd, kind), self.current);
    }

    /// Tells the visitor what the waiting rays have met, a kind at a time. The others have got to `distances`.
    #[inline(always)]
    fn tell(&mut self, distances: Floats<S>, visitor: &mut impl Visitor<S>) {
        let reached = mask(self.simd, self.met.lanes).select(self.met.distances[0], distances);
        while self.met.lanes != 0 {
            let kind = self.current[self.met.lanes.trailing_zeros() as usize % LANES];
            let lanes = self.met.lanes & bits(self.current.simd_eq(kind));
            let entries = self.met.entries.map(|entering| entering & lanes);
            self.beam.lanes &= !visitor.cross(&Crossing {
                lanes,
                kind,
                entries,
                reached,
                ..self.met
            }) | !lanes;
            self.met.lanes &= !lanes;
        }
        (self.met.entries, self.is_urgent) = ([0; 4], false);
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
        let Kind::Cut { is_sum, sides } = self.kinds.list[kind as usize] else {
            return;
        };
        let (sign, edge) = if is_sum {
            (1.0, Edge::Sum)
        } else {
            (-1.0, Edge::Difference)
        };
        let start = Vec2::new(1.0, sign).dot(self.beam.origin - corner) - f32::from(is_sum);
        let rate = self.beam.directions[0] + self.beam.directions[1] * sign;
        let [starts_high, ends_high] = [
            bits((rate * near + start).simd_gt(0.0)),
            bits((rate * far + start).simd_gt(0.0)),
        ];
        let changes = lanes & (starts_high ^ ends_high);
        let middle = mask(self.simd, changes).select(
            (Floats::splat(self.simd, -start) / rate).max(near).min(far),
            far,
        );
        self.cross(
            lanes & !starts_high,
            [near, middle],
            sides[0],
            None,
            visitor,
        );
        self.cross(lanes & starts_high, [near, middle], sides[1], None, visitor);
        if self.met.lanes & changes != 0 {
            self.tell(near, visitor);
        }
        self.cross(
            changes & !ends_high,
            [middle, far],
            sides[0],
            Some(edge),
            visitor,
        );
        self.cross(
            changes & ends_high,
            [middle, far],
            sides[1],
            Some(edge),
            visitor,
        );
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
        let direction = direction
            .abs()
            .simd_lt(1e-9)
            .select(Floats::splat(simd, 1e-9), direction);
        Self {
            simd,
            origin,
            direction,
            per_cell: Floats::splat(simd, 1.0) / direction,
        }
    }

    #[inline(always)]
    fn choose(&self, backwards: f32, forwards: f32) -> Floats<S> {
        self.direction.simd_gt(0.0).select(
            Floats::splat(self.simd, forwards),
            Floats::splat(self.simd, backwards),
        )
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
        (self.direction * distances + self.origin)
            .max(low)
            .min(high - 0.5)
    }

    /// Never back from `before`, whatever rounding says.
    #[inline(always)]
    fn onward(&self, distances: Floats<S>, before: Floats<S>, low: f32, high: f32) -> Floats<S> {
        let now = self.within(distances, low, high);
        self.direction
            .simd_gt(0.0)
            .select(now.max(before), now.min(before))
    }
}
