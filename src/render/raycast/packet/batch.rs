//! Holds back at most one hit for each ray, so that neighbouring rays can be shaded together.

use bevy::math::Vec2;
use fearless_simd::prelude::*;

use super::{EMPTY, Hit, RayPacket, Segments, Visitor, boxes::CellBox};
use crate::{
    render::lanes::{Floats, Words, bits, first_lane, mask},
    world::city::cells::{CellKind, CellKinds, Edge},
};

/// How some rays came into the cells that they are crossing.
#[derive(Clone, Copy)]
pub enum Entry {
    /// The rays in `by_x_edge` crossed a line of constant x, and the rest a line of constant z.
    CellSide { by_x_edge: u16 },
    /// They all crossed the diagonal of a cut cell.
    Diagonal(Edge),
}

pub struct HitBatch<S: Simd> {
    simd: S,
    /// The rays being traced. Those that finish are taken out of its `lanes`.
    pub packet: RayPacket<S>,
    /// The kind that each ray crossed last. For a waiting ray, that is the kind that it hit.
    last_kinds: Words<S>,
    /// The hits that have not been reported. Their rays are waiting.
    pending: Segments<S>,
    /// As [`Hit::entered_by`], for all the pending hits.
    entered_by: [u16; 4],
    has_cheap_hit: bool,
}

impl<S: Simd> HitBatch<S> {
    #[inline(always)]
    pub fn new(simd: S, packet: RayPacket<S>, distances: Floats<S>) -> Self {
        Self {
            simd,
            packet,
            last_kinds: Words::splat(simd, EMPTY),
            pending: Segments {
                lanes: 0,
                near: distances,
                far: distances,
            },
            entered_by: [0; 4],
            has_cheap_hit: false,
        }
    }

    /// The rays that cannot move until the batch is flushed.
    #[inline(always)]
    pub fn waiting(&self) -> u16 {
        self.pending.lanes
    }

    /// Whether it holds a hit that is cheap to shade, and so is not worth holding a ray up for.
    #[inline(always)]
    pub fn has_cheap_hit(&self) -> bool {
        self.has_cheap_hit
    }

    /// Notes that some rays cross cells of one kind. Unless that is empty, they start to wait.
    #[inline(always)]
    pub fn add(
        &mut self,
        segments: Segments<S>,
        kind: u32,
        entry: Entry,
        visitor: &impl Visitor<S>,
    ) {
        let is_crossing = mask(self.simd, segments.lanes);
        if kind != EMPTY && segments.lanes != 0 {
            // There is no face between two boxes of the same kind.
            let entering = segments.lanes & !bits(self.last_kinds.simd_eq(kind));
            match entry {
                Entry::Diagonal(edge) => self.entered_by[edge as usize] |= entering,
                Entry::CellSide { by_x_edge } => {
                    self.entered_by[Edge::X as usize] |= entering & by_x_edge;
                    self.entered_by[Edge::Z as usize] |= entering & !by_x_edge;
                }
            }
            self.has_cheap_hit |= entering == 0 || !visitor.is_worth_batching(kind);

            self.pending.lanes |= segments.lanes;
            self.pending.near = is_crossing.select(segments.near, self.pending.near);
            self.pending.far = is_crossing.select(segments.far, self.pending.far);
        }
        self.last_kinds = is_crossing.select(Words::splat(self.simd, kind), self.last_kinds);
    }

    /// As [`Self::add`], for a cell that has a different kind on each side of a diagonal. A ray
    /// that crosses the diagonal is split there into two segments.
    #[inline(always)]
    pub fn add_cut_cell(
        &mut self,
        Segments { lanes, near, far }: Segments<S>,
        kinds: &CellKinds,
        cell: &CellBox,
        entry: Entry,
        visitor: &mut impl Visitor<S>,
    ) {
        let CellKind::Cut { is_sum, sides } = kinds.list[cell.kind as usize] else {
            return;
        };
        let [negative_kind, positive_kind] = sides;

        // From the cell's corner, the diagonal is x + z - 1 = 0, or else x - z = 0. Along a ray,
        // the left of that equation is `at_origin + slope * distance`, and its sign gives the side.
        let diagonal = if is_sum { Edge::Sum } else { Edge::Difference };
        let z_sign = if is_sum { 1.0 } else { -1.0 };
        let origin = self.packet.origin - cell.min;
        let at_origin = Vec2::new(1.0, z_sign).dot(origin) - f32::from(is_sum);
        let slope = self.packet.directions.x + self.packet.directions.z * z_sign;
        let starts_positive = bits((slope * near + at_origin).simd_gt(0.0));
        let ends_positive = bits((slope * far + at_origin).simd_gt(0.0));

        let crossing = lanes & (starts_positive ^ ends_positive);
        let to_diagonal = Floats::splat(self.simd, -at_origin) / slope;
        let split = mask(self.simd, crossing).select(to_diagonal.max(near).min(far), far);

        let before = |lanes| Segments {
            lanes,
            near,
            far: split,
        };
        self.add(
            before(lanes & !starts_positive),
            negative_kind,
            entry,
            visitor,
        );
        self.add(
            before(lanes & starts_positive),
            positive_kind,
            entry,
            visitor,
        );

        // A ray has room for only one pending hit.
        if self.waiting() & crossing != 0 {
            self.flush(near, visitor);
        }

        let after = |lanes| Segments {
            lanes,
            near: split,
            far,
        };
        let entry = Entry::Diagonal(diagonal);
        self.add(
            after(crossing & !ends_positive),
            negative_kind,
            entry,
            visitor,
        );
        self.add(
            after(crossing & ends_positive),
            positive_kind,
            entry,
            visitor,
        );
    }

    /// Reports the pending hits, one kind at a time. `distances` is how far the rays that are not
    /// waiting have gone.
    #[inline(always)]
    pub fn flush(&mut self, distances: Floats<S>, visitor: &mut impl Visitor<S>) {
        let reported_up_to = mask(self.simd, self.waiting()).select(self.pending.near, distances);
        while self.waiting() != 0 {
            let kind = self.last_kinds[first_lane(self.waiting())];
            let lanes = self.waiting() & bits(self.last_kinds.simd_eq(kind));
            let finished = visitor.visit(&Hit {
                kind,
                segments: Segments {
                    lanes,
                    ..self.pending
                },
                entered_by: self.entered_by.map(|entering| entering & lanes),
                reported_up_to,
            });
            self.packet.lanes &= !(finished & lanes);
            self.pending.lanes &= !lanes;
        }
        self.entered_by = [0; 4];
        self.has_cheap_hit = false;
    }
}
