//! Front-to-back span filling in a strip of 16 columns, under a stencil.
//!
//! A face covers one vertical span in each column. Its spans are first clipped against what is
//! known to be hidden (`occlusion.rs`), and then filled a tile of 16 x 16 pixels at a time. Each
//! tile has a one-bit stencil of the pixels that are already painted, and those are never
//! overwritten. So the nearest face wins, with no depth test.

use std::ops::Range;

use fearless_simd::{i32x16, prelude::*};

use super::{
    corners::WallFeet,
    depth::{DepthBuffer, DepthPlane},
    occlusion::{Extents, Occlusion},
};
use crate::{
    render::{
        Quality,
        lanes::{
            Floats, LANES, LaneBlock, Stencil, Words, bits, bits_between, first_lane, mask,
            truncate,
        },
        probe::{self, ProbeRecord},
    },
    scene::overlay::Overlay,
};

pub const BAND_ROWS: usize = LANES;
/// A row that is below the bottom of any frame.
const BELOW_FRAME: f32 = 1e6;
/// Every other row of a tile's column.
const ALTERNATE_ROWS: u32 = 0x5555;

/// The off-screen pixels of one strip, with one entry in each list for each band.
#[derive(Default)]
pub struct StripBuffer {
    /// Only the pixels that are set in the tile's stencil mean anything.
    pub tiles: Vec<[LaneBlock; BAND_ROWS]>,
    pub stencils: Vec<LaneBlock>,
    /// Only the full picture has the rest. These are stencils of the pixels that moving things shade.
    pub shadows: Vec<LaneBlock>,
    pub depths: DepthBuffer,
    pub feet: WallFeet,
}

impl StripBuffer {
    /// The pixels that have been painted in one band.
    #[inline(always)]
    pub fn stencil<S: Simd>(&self, simd: S, band: usize) -> Stencil<S> {
        Stencil(self.stencils[band].load(simd))
    }
}

/// Which pixels of a span are painted.
#[derive(Clone, Copy, PartialEq)]
pub enum Opacity {
    Opaque,
    /// Alpha-tested: all but those whose colour is 0.
    Cutout,
    /// Screen-door transparency: a chequerboard of half of them.
    Stippled,
}

/// The part of a face that may show: at most one run of whole rows in each column.
pub struct Spans<S: Simd> {
    /// A bit for each column that has a span.
    pub lanes: u16,
    /// The other columns run from [`BELOW_FRAME`] to 0.
    extents: Extents<S>,
    /// From the highest span's top to the lowest one's bottom.
    pub rows: Range<usize>,
}

/// A strip that is being painted.
pub struct StripCanvas<'a, S: Simd> {
    pub simd: S,
    pub buffer: &'a mut StripBuffer,
    pub occlusion: Occlusion<S>,
    /// The depths of the face that is being painted, if they are to be kept.
    pub depth_plane: Option<DepthPlane<S>>,
}

impl<'a, S: Simd> StripCanvas<'a, S> {
    /// Starts an empty strip, for a frame of this height.
    #[inline(always)]
    pub fn new(simd: S, buffer: &'a mut StripBuffer, height: usize, quality: Quality) -> Self {
        let bands = height.div_ceil(BAND_ROWS);
        buffer.tiles.resize(bands, Default::default());
        buffer.stencils.clear();
        buffer.stencils.resize(bands, LaneBlock::default());
        if quality.is_full() {
            buffer.shadows.clear();
            buffer.shadows.resize(bands, LaneBlock::default());
            buffer.depths.clear(bands);
            buffer.feet.clear();
        }
        Self {
            simd,
            buffer,
            depth_plane: None,
            occlusion: Occlusion::new(simd, height),
        }
    }

    /// Clips a face that covers `extents` in the columns `lanes`; `None` if it is all hidden.
    #[inline(always)]
    pub fn clip(&self, lanes: u16, extents: Extents<S>) -> Option<Spans<S>> {
        let clipped = self.occlusion.clip(extents);
        let lanes = lanes & clipped.occupied();
        if lanes == 0 {
            return None;
        }

        let has_span = mask(self.simd, lanes);
        let top = has_span.select(clipped.top, Floats::splat(self.simd, BELOW_FRAME));
        let bottom = has_span.select(clipped.bottom, Floats::splat(self.simd, 0.0));
        // With a single column, reading its lane is quicker than reducing the whole vector.
        let rows = if lanes.is_power_of_two() {
            let lane = first_lane(lanes);
            truncate(top)[lane] as usize..truncate(bottom)[lane] as usize
        } else {
            truncate(top).reduce_min() as usize..truncate(bottom).reduce_max() as usize
        };
        Some(Spans {
            lanes,
            extents: Extents { top, bottom },
            rows,
        })
    }

    /// Paints spans with one colour for each column.
    #[inline(always)]
    pub fn fill(&mut self, spans: Spans<S>, opacity: Opacity, colours: Words<S>) {
        self.paint(
            spans,
            opacity,
            #[inline(always)]
            |_| colours,
        );
    }

    /// Paints spans with the colours that `shade_row` gives for each row of the frame. It is called
    /// for whole tiles, so also for rows just outside the spans, whose colours are not used.
    #[inline(always)]
    pub fn paint(
        &mut self,
        spans: Spans<S>,
        opacity: Opacity,
        mut shade_row: impl FnMut(usize) -> Words<S>,
    ) {
        let simd = self.simd;
        let pattern = if opacity == Opacity::Stippled {
            Words::from_fn(simd, |lane| ALTERNATE_ROWS << (lane % 2))
        } else {
            Words::splat(simd, u32::MAX)
        };
        probe::with(simd, |record| record.counts.spans += 1);

        for band in spans.rows.start / BAND_ROWS..spans.rows.end.div_ceil(BAND_ROWS) {
            // The stencil test: which pixels of this tile are in a span, and still unpainted?
            let first_row = band * BAND_ROWS;
            let top = spans.extents.top.to_int::<i32x16<S>>() - first_row as i32;
            let bottom = spans.extents.bottom.to_int::<i32x16<S>>() - first_row as i32;
            let painted = self.buffer.stencil(simd, band).0;
            let mut passed = bits_between(simd, [top, bottom]) & pattern & !painted;
            if Stencil(passed).is_empty() {
                continue;
            }

            let mut row_bit = Words::splat(simd, 1);
            for (y, row) in (first_row..).zip(&mut self.buffer.tiles[band]) {
                let colours = shade_row(y);
                let is_written = (passed & row_bit).simd_ne(0);
                row.store(is_written.select(colours, row.load(simd)));
                if opacity == Opacity::Cutout {
                    // A hole stays out of the stencil, so that what is behind can fill it.
                    passed = colours.simd_eq(0).select(passed & !row_bit, passed);
                }
                row_bit += row_bit;
            }

            self.buffer.stencils[band].store(painted | passed);
            if let Some(plane) = &self.depth_plane {
                self.buffer.depths.write(simd, band, Stencil(passed), plane);
            }
            probe::with(simd, |record| {
                report_tile(record, first_row, Stencil(passed))
            });
        }

        if opacity == Opacity::Opaque {
            self.occlusion.add_opaque(spans.lanes, spans.extents);
        }
    }
}

/// Tells the probe which pixels of a tile the current face has painted.
fn report_tile<S: Simd>(record: &mut ProbeRecord, first_row: usize, painted: Stencil<S>) {
    let left = record.strip_left;
    let depths = record.strip_depths;
    let face_number = record.counts.spans as f32;
    for row in 0..BAND_ROWS {
        let y = first_row + row;
        let lanes = bits(painted.row(row));
        record.wrote_lanes(left, y, lanes);
        record.note(Overlay::Depth, (left, y), lanes, |lane| depths[lane]);
        record.note(Overlay::Masks, (left, y), lanes, |_| face_number);
    }
}
