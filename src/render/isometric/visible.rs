//! A dirty-tile blit from the wrapping tile cache, the [`TileWindow`], to the frame. Where the land has holes, the
//! parallax background ([`PlaneBelow`]) shows.
//!
//! Along each row of tiles, neighbours that must be copied whole in the same way are joined into runs, so a frame that
//! is drawn afresh is a few long copies. Of any other tile, only the blocks that are dirty or have holes are copied.

use std::ops::Range;

use arrayvec::ArrayVec;
use bevy::math::IVec2;
use fearless_simd::prelude::*;

use super::{
    Viewport,
    below::{PlaneBelow, RowBelow},
    blocks::BlockSet,
    heights,
    tile::TILE_SIZE,
    window::{Coverage, Slot, TileWindow},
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
    below: &'a PlaneBelow,
    /// As [`PlaneBelow::frame_corner`].
    below_corner: IVec2,
}

impl<'a> VisibleWindow<'a> {
    pub fn new(
        window: &'a TileWindow,
        viewport: &Viewport,
        below: &'a PlaneBelow,
        below_corner: IVec2,
    ) -> Self {
        let window_size = window.size_in_pixels();
        Self {
            window,
            viewport: *viewport,
            start: viewport.corner.rem_euclid(window_size),
            window_size,
            below,
            below_corner,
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

    /// The same with their elevations added, for a depth test.
    #[inline(always)]
    pub fn depths<S: Simd>(&self, simd: S, at: IVec2) -> Words<S> {
        let heights = self.heights(simd, at);
        if !self.window.has_terrain() {
            return heights;
        }
        let index = self.index(at.x as usize, at.y as usize);
        let elevations = &self.window.elevations[index..][..LANES];
        heights + Words::from_fn(simd, |lane| elevations[lane].into())
    }

    /// The heights above the land of the shadow casters over sixteen pixels. The place is clamped to the frame.
    #[inline(always)]
    pub fn shadows<S: Simd>(&self, simd: S, at: IVec2) -> Words<S> {
        let at = at.clamp(IVec2::ZERO, self.size() - 1);
        let index = self.index(at.x as usize, at.y as usize);
        widen(simd, &self.window.shadows[index..])
    }

    /// Brings whole rows of the frame, from row `top`, up to date with the window and the parallax background.
    #[inline(always)]
    pub fn copy_band<S: Simd>(&self, simd: S, mut top: usize, mut pixels: &mut [u32]) {
        let width = self.size().x as usize;
        while !pixels.is_empty() {
            let rows_left_in_tile = TILE_SIZE.y - (self.start.y + top as i32) % TILE_SIZE.y;
            let length = (rows_left_in_tile as usize * width).min(pixels.len());
            let (strip, rest) = pixels.split_at_mut(length);
            self.copy_strip(simd, top, strip);
            top += rows_left_in_tile as usize;
            pixels = rest;
        }
    }

    /// The same for rows that all lie in one row of tiles.
    #[inline(always)]
    fn copy_strip<S: Simd>(&self, simd: S, top: usize, pixels: &mut [u32]) {
        let width = self.size().x;
        let first_tile = (self.start + IVec2::Y * top as i32) / TILE_SIZE;
        let first_corner = first_tile * TILE_SIZE - self.start;
        let first_row = top as i32 - first_corner.y;
        let in_strip = BlockSet::in_rows(first_row..first_row + pixels.len() as i32 / width);

        let slots = self.window.slots_in_row(first_tile.y);
        let mut column = first_tile.x as usize;
        let mut runs = TileRuns::new();
        for left in (first_corner.x..width).step_by(TILE_SIZE.x as usize) {
            let slot = &slots[column];
            // The background scrolls at its own speed, so a block with holes is never up to date.
            let stale = (slot.dirty | slot.holes) & in_strip;
            if stale == in_strip {
                let columns = left.max(0) as usize..(left + TILE_SIZE.x).min(width) as usize;
                add_to_runs(&mut runs, columns, slot.coverage, column == 0);
            } else if stale != BlockSet::NONE {
                self.copy_blocks(simd, slot, stale, first_corner.with_x(left), top, pixels);
            }
            column = if column + 1 == slots.len() {
                0
            } else {
                column + 1
            };
        }
        if !runs.is_empty() {
            self.copy_runs(simd, &runs, top, pixels);
        }
    }

    /// Copies some blocks of the tile whose top left is at `corner` in the frame.
    #[inline(always)]
    fn copy_blocks<S: Simd>(
        &self,
        simd: S,
        slot: &Slot,
        blocks: BlockSet,
        corner: IVec2,
        top: usize,
        pixels: &mut [u32],
    ) {
        let frame_columns = -corner.x..self.size().x - corner.x;
        let plain = blocks & !slot.holes & BlockSet::within_columns(frame_columns.clone());
        let mixed = blocks & !plain & BlockSet::in_columns(frame_columns);
        self.copy_plain_blocks(simd, plain, corner, top, pixels);
        if mixed != BlockSet::NONE {
            self.copy_mixed_blocks(simd, mixed, corner, top, pixels);
        }
    }

    /// For blocks that have no holes, and lie wholly in the frame.
    #[inline(always)]
    fn copy_plain_blocks<S: Simd>(
        &self,
        simd: S,
        blocks: BlockSet,
        corner: IVec2,
        top: usize,
        pixels: &mut [u32],
    ) {
        let width = self.size().x as usize;
        let stride = self.window.stride();
        let colours: &[u32] = &self.window.pixels;
        // The tile's first pixel in row `top`, which may be to the left of the frame.
        let start = self.index(corner.x.max(0) as usize, top) - (-corner.x).max(0) as usize;
        for block in blocks.corners() {
            let row = (corner.y + block.y) as usize - top;
            let own = &colours[start + row * stride + block.x as usize..][..LANES];
            let part = &mut pixels[row * width + (corner.x + block.x) as usize..][..LANES];
            Words::from_slice(simd, own).store_slice(part);
            probe::wrote(simd, part);
        }
    }

    /// For any others. One that hangs over a side of the frame is moved inside, where it may take in a neighbour's holes.
    #[inline(always)]
    fn copy_mixed_blocks<S: Simd>(
        &self,
        simd: S,
        blocks: BlockSet,
        corner: IVec2,
        top: usize,
        pixels: &mut [u32],
    ) {
        let width = self.size().x as usize;
        let inside = |x: i32| (x.max(0) as usize).min(width.saturating_sub(LANES));
        let left = inside(corner.x);
        let colours: &[u32] = &self.window.pixels;
        let below = self
            .below
            .tile_from(self.below_corner, IVec2::new(left as i32, top as i32));
        for block in blocks.corners() {
            let x = inside(corner.x + block.x);
            let row = (corner.y + block.y) as usize - top;
            let index = self.index(x, top + row);
            let is_hole = widen(simd, &self.window.heights[index..]).simd_eq(heights::HOLE);
            let own = Words::from_slice(simd, &colours[index..][..LANES]);
            let behind = &below[row * self.below.stride() + x - left..][..LANES];
            update(
                simd,
                &mut pixels[row * width..][..width],
                x,
                #[inline(always)]
                |_| is_hole.select(Words::from_slice(simd, behind), own),
            );
        }
    }

    #[inline(always)]
    fn copy_runs<S: Simd>(&self, simd: S, runs: &[TileRun], top: usize, pixels: &mut [u32]) {
        for (y, row) in (top..).zip(pixels.chunks_exact_mut(self.size().x as usize)) {
            let row_below = self.below.row(self.below_corner, y);
            for run in runs {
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
                let elevation = self.window.elevations.get(self.index(x, y));
                let steps = code.saturating_sub(heights::MODEL_FOOT)
                    + elevation.map_or(0, |&steps| steps.into());
                let metres = steps as f32 / heights::STEPS_PER_METRE;
                self.viewport.distance(y as f32, metres)
            }
        });
    }
}

/// Adds one tile's columns. Where the window `has_wrapped`, they start a new run.
#[inline(always)]
fn add_to_runs(runs: &mut TileRuns, columns: Range<usize>, coverage: Coverage, has_wrapped: bool) {
    if let Some(run) = runs.last_mut()
        && run.coverage == coverage
        && run.columns.end == columns.start
        && !has_wrapped
    {
        run.columns.end = columns.end;
    } else {
        runs.push(TileRun { columns, coverage });
    }
}

/// The first sixteen bytes, one to a lane.
#[inline(always)]
fn widen<S: Simd>(simd: S, bytes: &[u8]) -> Words<S> {
    let bytes = &bytes[..LANES];
    Words::from_fn(simd, |lane| bytes[lane].into())
}
