//! A dirty-tile blit from the wrapping tile cache, the [`TileWindow`], to the frame. Where the land has holes, the
//! parallax background ([`PlaneBelow`]) shows.
//!
//! Along each row of tiles, neighbours that need the same treatment are joined into runs, so most of a frame is a few
//! long copies. A tile that the scrolled frame already shows is in no run.

use std::ops::Range;

use arrayvec::ArrayVec;
use bevy::math::{IRect, IVec2};
use fearless_simd::prelude::*;

use super::{
    Viewport,
    below::{PlaneBelow, RowBelow},
    heights,
    tile::TILE_SIZE,
    window::{Coverage, TileWindow},
};
use crate::{
    content::image::MAX_SIDE,
    render::{
        lanes::{LANES, Words, update},
        probe::{self, ProbeRecord},
    },
    scene::overlay::Overlay,
};

/// Columns of the frame whose tiles have the same coverage, and are side by side in the window too.
struct TileRun {
    columns: Range<usize>,
    coverage: Coverage,
}

type TileRuns = ArrayVec<TileRun, { MAX_SIDE / TILE_SIZE.x as usize + 2 }>;

/// The part of the window that is in view.
pub struct VisibleWindow<'a> {
    window: &'a TileWindow,
    viewport: Viewport,
    /// The window's pixel at the frame's top left.
    start: IVec2,
    /// In pixels.
    window_size: IVec2,
    /// The part of the frame that still has the last frame's pixels.
    reused: IRect,
}

impl<'a> VisibleWindow<'a> {
    pub fn new(window: &'a TileWindow, viewport: &Viewport, reused: IRect) -> Self {
        let window_size = window.size_in_pixels();
        Self {
            window,
            viewport: *viewport,
            start: viewport.corner.rem_euclid(window_size),
            window_size,
            reused,
        }
    }

    /// The frame's size.
    #[inline(always)]
    pub fn size(&self) -> IVec2 {
        self.viewport.size
    }

    /// Where a pixel of the frame is in the window's buffers.
    #[inline(always)]
    fn index(&self, x: usize, y: usize) -> usize {
        // The frame is smaller than the window, so it wraps once at most, and no division is needed.
        let wrap = |at: usize, size: i32| {
            if at >= size as usize {
                at - size as usize
            } else {
                at
            }
        };
        let row = wrap(self.start.y as usize + y, self.window_size.y);
        let column = wrap(self.start.x as usize + x, self.window_size.x);
        row * self.window.stride() + column
    }

    /// The quantised heights of sixteen pixels, as `heights` encodes them.
    #[inline(always)]
    pub fn heights<S: Simd>(&self, simd: S, at: IVec2) -> Words<S> {
        let index = self.index(at.x as usize, at.y as usize);
        widen(simd, &self.window.heights[index..])
    }

    /// The same for the shadow casters over sixteen pixels. The place is clamped to the frame.
    #[inline(always)]
    pub fn shadows<S: Simd>(&self, simd: S, at: IVec2) -> Words<S> {
        let at = at.clamp(IVec2::ZERO, self.size() - 1);
        let index = self.index(at.x as usize, at.y as usize);
        widen(simd, &self.window.shadows[index..])
    }

    /// Brings whole rows of the frame, from row `top`, up to date with the window and the parallax background.
    #[inline(always)]
    pub fn copy_band<S: Simd>(
        &self,
        simd: S,
        below: &PlaneBelow,
        below_corner: IVec2,
        top: usize,
        pixels: &mut [u32],
    ) {
        let mut runs = TileRuns::new();
        for (y, row) in (top..).zip(pixels.chunks_exact_mut(self.size().x as usize)) {
            let starts_tile_row = (self.start.y + y as i32) % TILE_SIZE.y == 0;
            if y == top || starts_tile_row {
                self.find_runs(y, &mut runs);
            }
            let row_below = below.row(below_corner, y);
            for run in &runs {
                let x = run.columns.start;
                let part = &mut row[run.columns.clone()];
                match run.coverage {
                    Coverage::Empty => {
                        row_below.copy_to(x, part);
                        probe::wrote(simd, part);
                    }
                    Coverage::Partial => self.copy_with_holes(simd, &row_below, x, y, part),
                    Coverage::Full => {
                        part.copy_from_slice(&self.window.pixels[self.index(x, y)..][..part.len()]);
                        probe::wrote(simd, part);
                    }
                }
            }
        }
    }

    /// Lists the runs that need copying in the row of tiles that holds row `y` of the frame.
    fn find_runs(&self, y: usize, runs: &mut TileRuns) {
        runs.clear();
        let first_tile = (self.start + IVec2::Y * y as i32) / TILE_SIZE;
        let last_column = (self.start.x + self.size().x - 1) / TILE_SIZE.x;
        let in_frame =
            |tile: IVec2| (tile * TILE_SIZE - self.start).clamp(IVec2::ZERO, self.size());

        for column in first_tile.x..=last_column {
            let tile = first_tile.with_x(column);
            let slot = self.window.slot(tile);
            let min = in_frame(tile);
            let max = in_frame(tile + 1);
            // The background scrolls at its own speed, so a tile with holes is never up to date.
            let is_up_to_date = slot.coverage == Coverage::Full
                && !slot.is_dirty
                && self.reused.contains(min)
                && self.reused.contains(max);
            if is_up_to_date {
                continue;
            }

            let columns = min.x as usize..max.x as usize;
            let has_wrapped = self.window.slot_corner(tile).x == 0;
            if let Some(run) = runs.last_mut()
                && run.coverage == slot.coverage
                && run.columns.end == columns.start
                && !has_wrapped
            {
                run.columns.end = columns.end;
            } else {
                runs.push(TileRun {
                    columns,
                    coverage: slot.coverage,
                });
            }
        }
    }

    /// Fills `part` of row `y`, from column `x`, with the plane below, and then with the window where it has no hole.
    #[inline(always)]
    fn copy_with_holes<S: Simd>(
        &self,
        simd: S,
        row_below: &RowBelow,
        x: usize,
        y: usize,
        part: &mut [u32],
    ) {
        row_below.copy_to(x, part);
        probe::wrote(simd, part);
        let start = self.index(x, y);
        for offset in (0..part.len()).step_by(LANES) {
            let is_hole =
                widen(simd, &self.window.heights[start + offset..]).simd_eq(heights::HOLE);
            let own = Words::from_slice(simd, &self.window.pixels[start + offset..][..LANES]);
            update(
                simd,
                part,
                offset,
                #[inline(always)]
                |below| is_hole.select(below, own),
            );
        }
    }

    /// Tells the probe each pixel's layer, slot and depth in row `y`.
    pub fn probe_row(&self, record: &mut ProbeRecord, y: usize) {
        // The layers overlay numbers the kinds of ground by their height codes, and then these.
        const SHADOW_LAYER: f32 = 4.0;
        const MODEL_LAYER: f32 = 5.0;
        let height = |x: usize| u32::from(self.window.heights[self.index(x, y)]);
        let is_shaded =
            |x: usize| u32::from(self.window.shadows[self.index(x, y)]) > heights::MODEL_FOOT;

        record.note_row(Overlay::Layers, y, |x| match height(x) {
            heights::GROUND | heights::RUTTED if is_shaded(x) => SHADOW_LAYER,
            heights::MODEL_FOOT.. => MODEL_LAYER,
            ground => ground as f32,
        });
        record.note_row(Overlay::Window, y, |x| {
            let in_plane = self.viewport.corner + IVec2::new(x as i32, y as i32);
            self.window.slot_index(in_plane.div_euclid(TILE_SIZE)) as f32
        });
        record.note_row(Overlay::Depth, y, |x| match height(x) {
            heights::HOLE => f32::NAN,
            code => {
                let metres =
                    code.saturating_sub(heights::MODEL_FOOT) as f32 / heights::STEPS_PER_METRE;
                self.viewport.distance(y as f32, metres)
            }
        });
    }
}

/// The first sixteen bytes, one to a lane.
#[inline(always)]
fn widen<S: Simd>(simd: S, bytes: &[u8]) -> Words<S> {
    let bytes = &bytes[..LANES];
    Words::from_fn(simd, |lane| bytes[lane].into())
}
