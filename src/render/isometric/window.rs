//! The tiles round the view, in a buffer that wraps at its edges.

use std::ops::Range;

use arrayvec::ArrayVec;
use bevy::math::{IRect, IVec2};
use fearless_simd::prelude::*;

use super::{
    Viewport,
    below::{Below, Stripe},
    tile::Tile,
};
use crate::{
    content::grid::rectangle,
    content::image::MAX_SIDE,
    render::{
        lanes::{LANES, Words, update},
        probe::{self, Record},
    },
    scene::overlay::Overlay,
};

/// In pixels.
pub const TILE: IVec2 = IVec2::new(64, 32);
const OPAQUE: u32 = 0xff00_0000;
const NO_TILE: IVec2 = IVec2::MIN;

/// The heights of what is not a model.
pub const HOLE: u32 = 0;
pub const CLIFF: u32 = 1;
pub const GROUND: u32 = 2;
pub const RUTTED: u32 = 3;
/// A model's heights go up from this one, in tenths of a metre.
pub const FOOT: u32 = 4;
pub const STEPS_A_METRE: f32 = 10.0;

/// How much of the plane below a tile hides.
#[derive(Clone, Copy, PartialEq)]
enum Cover {
    Nothing,
    Part,
    Whole,
}

#[derive(Default)]
pub struct Window {
    /// In tiles.
    size: IVec2,
    /// Which tile each slot holds.
    held: Vec<IVec2>,
    covers: Vec<Cover>,
    /// Whether the last frame shows anything else in its place.
    is_stale: Vec<bool>,
    /// Each row ends with a copy of its first pixels, so that a load never has to wrap.
    pixels: Vec<u32>,
    heights: Vec<u8>,
    /// The height of the highest thing that shades each pixel's ground.
    shadows: Vec<u8>,
}

impl Window {
    /// The first and last tile that a frame needs.
    pub fn tiles_for(port: &Viewport) -> [IVec2; 2] {
        [
            port.corner,
            port.corner + port.size + IVec2::new(LANES as i32, -1),
        ]
        .map(|pixel| pixel.div_euclid(TILE))
    }

    pub fn fit(&mut self, port: &Viewport) {
        let size = (port.size + IVec2::X * LANES as i32) / TILE + 2;
        if size != self.size {
            self.size = size;
            let pixels = self.stride() * (size.y * TILE.y) as usize;
            let slots = size.element_product() as usize;
            (self.held, self.covers) = (vec![NO_TILE; slots], vec![Cover::Whole; slots]);
            self.is_stale = vec![true; slots];
            (self.pixels, self.heights, self.shadows) =
                (vec![0; pixels], vec![0; pixels], vec![0; pixels]);
        }
    }

    pub fn forget(&mut self) {
        self.held.fill(NO_TILE);
    }

    fn stride(&self) -> usize {
        (self.size.x * TILE.x) as usize + LANES
    }

    fn slot(&self, tile: IVec2) -> (usize, IVec2) {
        let slot = tile.rem_euclid(self.size);
        ((slot.y * self.size.x + slot.x) as usize, slot * TILE)
    }

    pub fn holds(&self, tile: IVec2) -> bool {
        self.held[self.slot(tile).0] == tile
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, simd: S, place: IVec2, tile: &Tile) {
        const ACROSS: usize = TILE.x as usize / LANES;
        let ((slot, corner), stride) = (self.slot(place), self.stride());
        let (mut least, mut most) = (Words::splat(simd, u32::MAX), Words::splat(simd, 0));
        for (index, (pixels, shadows)) in tile.pixels.iter().zip(&tile.shadows).enumerate() {
            let (row, x) = (
                (corner.y as usize + index / ACROSS) * stride,
                corner.x as usize + index % ACROSS * LANES,
            );
            for &start in &[row + x, row + stride - LANES][..1 + usize::from(x == 0)] {
                (Words::load_array(simd, pixels.0) | OPAQUE)
                    .store_slice(&mut self.pixels[start..start + LANES]);
                self.heights[start..start + LANES]
                    .copy_from_slice(&pixels.0.map(|pixel| (pixel >> 24) as u8));
                self.shadows[start..start + LANES]
                    .copy_from_slice(&shadows.0.map(|shadow| (shadow >> 24) as u8));
            }
            let pixels = Words::load_array(simd, pixels.0);
            (least, most) = (least.min(pixels), most.max(pixels));
        }
        (self.held[slot], self.is_stale[slot]) = (place, true);
        self.covers[slot] = match [least.reduce_min(), most.reduce_max()].map(|pixel| pixel >> 24) {
            [_, HOLE] => Cover::Nothing,
            [HOLE, _] => Cover::Part,
            _ => Cover::Whole,
        };
    }

    /// Stains the bare ground in part of a row of a tile that it holds, which is counted from the tile's corner.
    pub fn press(
        &mut self,
        tile: IVec2,
        y: usize,
        columns: Range<usize>,
        stain: impl Fn(u32) -> u32,
    ) {
        let ((slot, corner), stride) = (self.slot(tile), self.stride());
        self.is_stale[slot] = true;
        let row = (corner.y as usize + y) * stride;
        for x in columns.map(|x| corner.x as usize + x) {
            if u32::from(self.heights[row + x]) == GROUND {
                let pixel = stain(self.pixels[row + x]) | OPAQUE;
                for &index in &[row + x, row + x + stride - LANES][..1 + usize::from(x < LANES)] {
                    (self.pixels[index], self.heights[index]) = (pixel, RUTTED as u8);
                }
            }
        }
    }

    /// Call once a frame is drawn, with all the parts of it that were painted over.
    pub fn note_smudges(&mut self, port: &Viewport, smudges: impl Iterator<Item = IRect>) {
        self.is_stale.fill(false);
        for IRect { min, max } in smudges {
            let [first, last] = [min.max(IVec2::ZERO), max.min(port.size) - 1]
                .map(|pixel| (port.corner + pixel).div_euclid(TILE));
            for tile in tiles([first, last]) {
                let slot = self.slot(tile).0;
                self.is_stale[slot] = true;
            }
        }
    }

    /// `kept` is the part of the frame that still has the last one's pixels.
    pub fn pane(&self, port: &Viewport, kept: IRect) -> Pane<'_> {
        let whole = self.size * TILE;
        Pane {
            window: self,
            start: port.corner.rem_euclid(whole),
            whole,
            size: port.size,
            kept,
        }
    }
}

/// From the first to the last, row by row.
pub fn tiles([first, last]: [IVec2; 2]) -> impl Iterator<Item = IVec2> {
    rectangle(first, last + 1)
}

type Runs = ArrayVec<(Range<usize>, Cover), { MAX_SIDE / TILE.x as usize + 2 }>;

/// The window, by the frame's own columns and rows.
pub struct Pane<'a> {
    window: &'a Window,
    start: IVec2,
    whole: IVec2,
    kept: IRect,
    pub size: IVec2,
}

impl Pane<'_> {
    #[inline(always)]
    fn index(&self, x: usize, y: usize) -> usize {
        let wrap = |place: usize, whole: i32| {
            if place >= whole as usize {
                place - whole as usize
            } else {
                place
            }
        };
        wrap(self.start.y as usize + y, self.whole.y) * self.window.stride()
            + wrap(self.start.x as usize + x, self.whole.x)
    }

    #[inline(always)]
    pub fn heights<S: Simd>(&self, simd: S, x: usize, y: usize) -> Words<S> {
        widen(simd, &self.window.heights[self.index(x, y)..])
    }

    /// A place outside the frame gives the shadows at its edge.
    #[inline(always)]
    pub fn shadows<S: Simd>(&self, simd: S, at: IVec2) -> Words<S> {
        let at = at.clamp(IVec2::ZERO, self.size - 1);
        widen(
            simd,
            &self.window.shadows[self.index(at.x as usize, at.y as usize)..],
        )
    }

    /// Fills a band, whose first row is `top`. In the holes goes the plane below, whose corner is at `drift`.
    #[inline(always)]
    pub fn copy<S: Simd>(
        &self,
        simd: S,
        below: &Below,
        drift: IVec2,
        top: usize,
        pixels: &mut [u32],
    ) {
        let mut runs = Runs::new();
        for (y, row) in (top..).zip(pixels.chunks_exact_mut(self.size.x as usize)) {
            if y == top || (self.start.y + y as i32) % TILE.y == 0 {
                self.find_runs(y, &mut runs);
            }
            let stripe = below.row(drift, y);
            for (columns, cover) in &runs {
                let (x, part) = (columns.start, &mut row[columns.clone()]);
                match cover {
                    Cover::Nothing => stripe.copy(x, part),
                    Cover::Part => self.blend(simd, &stripe, x, y, part),
                    Cover::Whole => {
                        part.copy_from_slice(&self.window.pixels[self.index(x, y)..][..part.len()])
                    }
                }
                probe::wrote(simd, if *cover == Cover::Part { &[] } else { part });
            }
        }
    }

    /// Lists the stretches of like tiles along a row that need copying. None of them wraps.
    fn find_runs(&self, y: usize, runs: &mut Runs) {
        runs.clear();
        let first = (self.start + IVec2::Y * y as i32) / TILE;
        for column in first.x..=(self.start.x + self.size.x - 1) / TILE.x {
            let (slot, corner) = self.window.slot(first.with_x(column));
            let [min, max] = [0, 1].map(|far| {
                ((first.with_x(column) + far) * TILE - self.start).clamp(IVec2::ZERO, self.size)
            });
            let (from, to, own) = (min.x as usize, max.x as usize, self.window.covers[slot]);
            if own == Cover::Whole
                && !self.window.is_stale[slot]
                && self.kept.contains(min)
                && self.kept.contains(max)
            {
                continue;
            }
            match runs.last_mut() {
                Some((columns, cover)) if *cover == own && columns.end == from && corner.x > 0 => {
                    columns.end = to
                }
                _ => runs.push((from..to, own)),
            }
        }
    }

    #[inline(always)]
    fn blend<S: Simd>(&self, simd: S, stripe: &Stripe, x: usize, y: usize, part: &mut [u32]) {
        stripe.copy(x, part);
        probe::wrote(simd, part);
        let start = self.index(x, y);
        for along in (0..part.len()).step_by(LANES) {
            let is_hole = widen(simd, &self.window.heights[start + along..]).simd_eq(HOLE);
            let own = Words::from_slice(simd, &self.window.pixels[start + along..][..LANES]);
            update(
                simd,
                part,
                along,
                #[inline(always)]
                |below| is_hole.select(below, own),
            );
        }
    }

    /// Tells a probe what a row holds.
    pub fn report(&self, record: &mut Record, y: usize, port: &Viewport) {
        let height = |x: usize| u32::from(self.window.heights[self.index(x, y)]);
        let layer = |x: usize| match height(x) {
            GROUND | RUTTED if u32::from(self.window.shadows[self.index(x, y)]) > FOOT => 4.0,
            FOOT.. => 5.0,
            low => low as f32,
        };
        let slot = |x: usize| {
            self.window
                .slot((port.corner + IVec2::new(x as i32, y as i32)).div_euclid(TILE))
                .0 as f32
        };
        let distance = |x: usize| {
            port.distance(
                y as f32,
                height(x).saturating_sub(FOOT) as f32 / STEPS_A_METRE,
            )
        };
        record.note_row(Overlay::Layers, y, layer);
        record.note_row(Overlay::Window, y, slot);
        record.note_row(Overlay::Depth, y, |x| {
            if height(x) == HOLE {
                f32::NAN
            } else {
                distance(x)
            }
        });
    }
}

#[inline(always)]
fn widen<S: Simd>(simd: S, bytes: &[u8]) -> Words<S> {
    let bytes = &bytes[..LANES];
    Words::from_fn(simd, |lane| bytes[lane].into())
}
