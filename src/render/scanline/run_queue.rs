//! Paints a sprite's runs in batches.
//!
//! Most runs are a few pixels long, and most rows have a few runs, so a loop over rows and then over runs spends its
//! time on mispredicted branches. Here the runs of many rows are queued in one flat list, scaled and fogged sixteen at
//! a time, and filled with one store each. The few that are longer than a store are filled afterwards. A sprite's
//! runs never overlap, so their order does not matter.

use fearless_simd::prelude::*;

use super::sprite::FixedPointMap;
use crate::{
    content::Colour,
    render::{
        lanes::{LANES, UnpackedColours, Words, bits, set_bits},
        spans::{fill_short_span, fill_span},
    },
};

/// The queue is painted before it holds more runs than this.
const CAPACITY: usize = 256;
/// Runs are filled this many at a time, with a bit for each.
const GROUP: usize = u64::BITS as usize;

/// Each list has an entry for each run.
pub struct RunQueue {
    count: usize,
    /// As [`RunBatch::ends`].
    ends: [u32; CAPACITY],
    colours: [u32; CAPACITY],
    row_starts: [u32; CAPACITY],
    fog_shares: [u32; CAPACITY],
    spans: SpanGroup,
}

/// Up to sixteen runs of one row of a sprite, one to a lane.
pub struct RunBatch<S: Simd> {
    pub count: usize,
    /// In the sprite's columns: the start in the low half, and the end in the high half.
    pub ends: Words<S>,
    pub colours: Words<S>,
    /// Where their row of the frame starts, among the pixels that will be painted.
    pub row_start: usize,
    /// In 256ths.
    pub fog_share: u32,
}

/// A group of runs as they fall in the frame.
struct SpanGroup {
    starts: [u32; GROUP],
    lengths: [u32; GROUP],
    colours: [u32; GROUP],
}

/// What all the runs of a placed sprite share.
pub struct RunPlacement {
    pub to_frame_column: FixedPointMap,
    pub frame_width: usize,
    pub fog: Colour,
}

impl Default for RunQueue {
    fn default() -> Self {
        Self {
            count: 0,
            ends: [0; _],
            colours: [0; _],
            row_starts: [0; _],
            fog_shares: [0; _],
            spans: SpanGroup {
                starts: [0; _],
                lengths: [0; _],
                colours: [0; _],
            },
        }
    }
}

impl RunQueue {
    /// Whether another batch might not fit.
    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.count > CAPACITY - LANES
    }

    #[inline(always)]
    pub fn push<S: Simd>(&mut self, simd: S, batch: RunBatch<S>) {
        let free = self.count..self.count + LANES;
        batch.ends.store_slice(&mut self.ends[free.clone()]);
        batch.colours.store_slice(&mut self.colours[free.clone()]);
        Words::splat(simd, batch.row_start as u32).store_slice(&mut self.row_starts[free.clone()]);
        Words::splat(simd, batch.fog_share).store_slice(&mut self.fog_shares[free]);
        self.count += batch.count;
    }

    /// Paints the runs, and leaves the queue empty.
    #[inline(always)]
    pub fn paint<S: Simd>(&mut self, simd: S, placement: &RunPlacement, pixels: &mut [u32]) {
        let count = std::mem::take(&mut self.count);
        for first in (0..count).step_by(GROUP) {
            let group_length = (count - first).min(GROUP);
            let mut long = 0;
            for offset in (0..group_length).step_by(LANES) {
                long |= u64::from(self.place(simd, placement, first + offset)) << offset;
            }
            let queued = u64::MAX >> (GROUP - group_length);

            let spans = &self.spans;
            for index in set_bits(queued & !long) {
                let colour = Words::splat(simd, spans.colours[index]);
                let start = spans.starts[index] as usize;
                fill_short_span(simd, pixels, start, spans.lengths[index], colour);
            }
            for index in set_bits(queued & long) {
                let colour = Words::splat(simd, spans.colours[index]);
                let start = spans.starts[index] as usize;
                fill_span(
                    simd,
                    pixels,
                    start..start + spans.lengths[index] as usize,
                    colour,
                );
            }
        }
    }

    /// Scales and fogs the sixteen runs from `first`, into `spans`. Returns the lanes of those longer than a store.
    #[inline(always)]
    fn place<S: Simd>(&mut self, simd: S, placement: &RunPlacement, first: usize) -> u16 {
        let ends = Words::from_slice(simd, &self.ends[first..][..LANES]);
        let map = &placement.to_frame_column;
        let starts = map.apply_to_lanes(ends & 0xffff, placement.frame_width);
        let lengths = map.apply_to_lanes(ends >> 16, placement.frame_width) - starts;
        let row_starts = Words::from_slice(simd, &self.row_starts[first..][..LANES]);

        let colours = Words::from_slice(simd, &self.colours[first..][..LANES]);
        let fog_shares = Words::from_slice(simd, &self.fog_shares[first..][..LANES]);
        let fog = UnpackedColours::splat(simd, placement.fog);
        let fogged = UnpackedColours::new(colours).mix(fog, fog_shares);

        let in_group = first % GROUP;
        (row_starts + starts).store_slice(&mut self.spans.starts[in_group..][..LANES]);
        lengths.store_slice(&mut self.spans.lengths[in_group..][..LANES]);
        fogged.store_slice(&mut self.spans.colours[in_group..][..LANES]);
        bits(lengths.simd_gt(LANES as u32))
    }
}
