//! A dirty-tile blit from the wrapping tile cache, the [`TileWindow`], to the frame. Where the land has holes, the
//! parallax background ([`PlaneBelow`]) shows.
//!
//! A tile's blocks are *stale* if they are dirty, or have holes or ripples. Along each row of tiles, the rectangles round the stale
//! blocks of neighbours are joined into runs, which are copied row by row: memory is much quicker that way than tile by
//! tile. Only a tile on a coast, where that would blend the background into much that is not stale, goes block by block.

use arrayvec::ArrayVec;
use bevy::math::{IRect, IVec2};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{
    Viewport,
    below::{PlaneBelow, RowBelow},
    blocks::BlockSet,
    heights,
    soft_shadow::widen,
    surface::Field,
    tile::TILE_SIZE,
    water::Waves,
    window::{Coverage, TileWindow},
};
use crate::{
    content::image::MAX_SIDE,
    render::{
        lanes::{LANES, UnpackedColours, Words, update},
        probe::{self, ProbeRecord},
    },
    scene::overlay::Overlay,
};

/// A rectangle of the frame whose tiles have the same coverage, and are side by side in the window too.
struct TileRun {
    area: IRect,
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
    waves: Waves<'a>,
}

impl<'a> VisibleWindow<'a> {
    pub fn new(
        window: &'a TileWindow,
        viewport: &Viewport,
        below: &'a PlaneBelow,
        below_corner: IVec2,
        waves: Waves<'a>,
    ) -> Self {
        let window_size = window.size_in_pixels();
        Self {
            window,
            viewport: *viewport,
            start: viewport.corner.rem_euclid(window_size),
            window_size,
            below,
            below_corner,
            waves,
        }
    }

    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.window.is_full()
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

    /// The [`Field`]s of sixteen pixels of the full picture. The place is clamped to the frame.
    #[inline(always)]
    pub fn surfaces<S: Simd>(&self, simd: S, at: IVec2) -> Words<S> {
        let at = at.clamp(IVec2::ZERO, self.size() - 1);
        self.surfaces_from(simd, self.index(at.x as usize, at.y as usize))
    }

    #[inline(always)]
    fn surfaces_from<S: Simd>(&self, simd: S, index: usize) -> Words<S> {
        Words::from_slice(simd, &self.window.surfaces[index..][..LANES])
    }

    #[inline(always)]
    fn colours_from<S: Simd>(&self, simd: S, index: usize) -> Words<S> {
        Words::from_slice(simd, &self.window.pixels[index..][..LANES])
    }

    /// Lays `own`, the colours of the window's pixels from `index`, over those of the plane below.
    #[inline(always)]
    fn over_below<S: Simd>(
        &self,
        simd: S,
        index: usize,
        own: Words<S>,
        below: Words<S>,
    ) -> Words<S> {
        if self.is_full() {
            let sea = Field::Sea.get(self.surfaces_from(simd, index));
            return UnpackedColours::new(own).mix(UnpackedColours::new(below), sea);
        }
        let is_hole = widen(simd, &self.window.heights[index..]).simd_eq(heights::HOLE);
        is_hole.select(below, own)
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
            let mut stale = (slot.dirty | slot.holes) & in_strip;
            if left < 0 || left + TILE_SIZE.x > width {
                stale = stale & BlockSet::in_columns(-left..width - left);
            }
            if stale != BlockSet::NONE {
                let corner = first_corner.with_x(left);
                if slot.coverage == Coverage::Partial && stale.count() <= in_strip.count() / 2 {
                    self.copy_blocks(simd, stale, corner, top, pixels);
                } else {
                    let bounds = stale.bounds();
                    let area = IRect {
                        min: (corner + bounds.min).max(IVec2::ZERO),
                        max: (corner + bounds.max).min(self.size()),
                    };
                    add_to_runs(&mut runs, area, slot.coverage, column == 0);
                }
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

    /// Copies some blocks of the tile whose top left is at `corner` in the frame. One that hangs over a side of the frame
    /// is moved inside.
    #[inline(always)]
    fn copy_blocks<S: Simd>(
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
        let below = self
            .below
            .tile_from(self.below_corner, IVec2::new(left as i32, top as i32));
        for block in blocks.corners() {
            let x = inside(corner.x + block.x);
            let row = (corner.y + block.y) as usize - top;
            let index = self.index(x, top + row);
            let own = self.colours_from(simd, index);
            let behind = &below[row * self.below.stride() + x - left..][..LANES];
            update(
                simd,
                &mut pixels[row * width..][..width],
                x,
                #[inline(always)]
                |_| self.over_below(simd, index, own, Words::from_slice(simd, behind)),
            );
        }
    }

    #[inline(always)]
    fn copy_runs<S: Simd>(&self, simd: S, runs: &[TileRun], top: usize, pixels: &mut [u32]) {
        for (y, row) in (top..).zip(pixels.chunks_exact_mut(self.size().x as usize)) {
            let row_below = self.below.row(self.below_corner, y);
            for run in runs {
                let IRect { min, max } = run.area;
                if !(min.y..max.y).contains(&(y as i32)) {
                    continue;
                }
                let x = min.x as usize;
                let part = &mut row[x..max.x as usize];
                match run.coverage {
                    Coverage::Empty => {
                        row_below.copy_to(x, part);
                        probe::wrote(simd, part);
                    }
                    Coverage::Partial => self.copy_with_holes(simd, &row_below, x, y, part),
                    Coverage::Rippling => self.copy_with_ripples(simd, x, y, part),
                    Coverage::Full => {
                        part.copy_from_slice(&self.window.pixels[self.index(x, y)..][..part.len()]);
                        probe::wrote(simd, part);
                    }
                }
            }
        }
    }

    /// Fills `part` of row `y`, from column `x`, with the window, and with the plane below where that has holes.
    #[inline(always)]
    fn copy_with_holes<S: Simd>(
        &self,
        simd: S,
        row_below: &RowBelow,
        x: usize,
        y: usize,
        part: &mut [u32],
    ) {
        let start = self.index(x, y);
        for (offset, below) in (0..part.len()).step_by(LANES).zip(row_below.blocks_from(x)) {
            let own = self.colours_from(simd, start + offset);
            update(
                simd,
                part,
                offset,
                #[inline(always)]
                |_| self.over_below(simd, start + offset, own, Words::from_slice(simd, below)),
            );
        }
    }

    /// Fills `part` of row `y`, from column `left`, with the window, its water's ripples, and the plane below.
    #[simd]
    fn copy_with_ripples<S: Simd>(&self, simd: S, left: usize, y: usize, part: &mut [u32]) {
        let waves = self.waves.row(y);
        let start = self.index(left, y);
        for offset in (0..part.len()).step_by(LANES) {
            let x = left + offset;
            let index = start + offset;
            let surfaces = self.surfaces_from(simd, index);
            let mut colours = self.colours_from(simd, index);
            if Field::Water.is_in_any(surfaces) {
                let aside = self.index(x + waves.wobble, y);
                let is_water_aside = Field::Water
                    .get(self.surfaces_from(simd, aside))
                    .simd_eq(256);
                let still = is_water_aside.select(self.colours_from(simd, aside), colours);
                let rippled = UnpackedColours::new(waves.ripple(simd, still, x));
                colours = UnpackedColours::new(colours).mix(rippled, Field::Water.get(surfaces));
            }
            if Field::Sea.is_in_any(surfaces) {
                let below = self
                    .below
                    .tile_from(self.below_corner, IVec2::new(x as i32, y as i32));
                colours = self.over_below(
                    simd,
                    index,
                    colours,
                    Words::from_slice(simd, &below[..LANES]),
                );
            }
            update(
                simd,
                part,
                offset,
                #[inline(always)]
                |_| colours,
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

/// Adds part of one tile. Where the window `has_wrapped`, it starts a new run.
#[inline(always)]
fn add_to_runs(runs: &mut TileRuns, area: IRect, coverage: Coverage, has_wrapped: bool) {
    if let Some(run) = runs.last_mut()
        && run.coverage == coverage
        && run.area.max.x == area.min.x
        && !has_wrapped
    {
        run.area = run.area.union(area);
    } else {
        runs.push(TileRun { area, coverage });
    }
}
