//! The tiles round the view, in a buffer that wraps at its edges.

use bevy::math::IVec2;
use fearless_simd::prelude::*;

use super::{Viewport, below::Below, tile::Tile};
use crate::{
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

#[derive(Default)]
pub struct Window {
    /// In tiles.
    size: IVec2,
    /// Which tile each slot holds.
    held: Vec<IVec2>,
    /// Whether the plane below shows through it.
    has_holes: Vec<bool>,
    /// Each row ends with a copy of its first pixels, so that a load never has to wrap.
    pixels: Vec<u32>,
    heights: Vec<u8>,
    /// The height of the highest thing that shades each pixel's ground.
    shadows: Vec<u8>,
}

impl Window {
    /// The first and last tile that a frame needs.
    pub fn tiles_for(port: &Viewport) -> [IVec2; 2] {
        [port.corner, port.corner + port.size + IVec2::new(LANES as i32, -1)].map(|pixel| pixel.div_euclid(TILE))
    }

    pub fn fit(&mut self, port: &Viewport) {
        let size = (port.size + IVec2::X * LANES as i32) / TILE + 2;
        if size != self.size {
            self.size = size;
            let pixels = self.stride() * (size.y * TILE.y) as usize;
            let slots = size.element_product() as usize;
            (self.held, self.has_holes) = (vec![NO_TILE; slots], vec![false; slots]);
            (self.pixels, self.heights, self.shadows) = (vec![0; pixels], vec![0; pixels], vec![0; pixels]);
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
        let mut least = Words::splat(simd, u32::MAX);
        for (index, (pixels, shadows)) in tile.pixels.iter().zip(&tile.shadows).enumerate() {
            let (row, x) = ((corner.y as usize + index / ACROSS) * stride, corner.x as usize + index % ACROSS * LANES);
            for &start in &[row + x, row + stride - LANES][..1 + usize::from(x == 0)] {
                (Words::load_array(simd, pixels.0) | OPAQUE).store_slice(&mut self.pixels[start..start + LANES]);
                self.heights[start..start + LANES].copy_from_slice(&pixels.0.map(|pixel| (pixel >> 24) as u8));
                self.shadows[start..start + LANES].copy_from_slice(&shadows.0.map(|shadow| (shadow >> 24) as u8));
            }
            least = least.min(Words::load_array(simd, pixels.0));
        }
        (self.held[slot], self.has_holes[slot]) = (place, least.reduce_min() >> 24 == HOLE);
    }

    /// Stains the bare ground in part of a row of a tile that it holds, which is counted from the tile's corner.
    pub fn press(&mut self, tile: IVec2, y: usize, columns: std::ops::Range<usize>, stain: impl Fn(u32) -> u32) {
        let (corner, stride) = (self.slot(tile).1, self.stride());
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

    pub fn pane(&self, port: &Viewport) -> Pane<'_> {
        let whole = self.size * TILE;
        Pane { window: self, start: port.corner.rem_euclid(whole), whole, size: port.size }
    }
}

/// The window, by the frame's own columns and rows.
pub struct Pane<'a> {
    window: &'a Window,
    start: IVec2,
    whole: IVec2,
    pub size: IVec2,
}

impl Pane<'_> {
    #[inline(always)]
    fn index(&self, x: usize, y: usize) -> usize {
        let wrap = |place: usize, whole: i32| if place >= whole as usize { place - whole as usize } else { place };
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
        widen(simd, &self.window.shadows[self.index(at.x as usize, at.y as usize)..])
    }

    #[inline(always)]
    pub fn copy_row<S: Simd>(&self, simd: S, y: usize, row: &mut [u32]) {
        let (start, line) = (self.index(0, y), self.index(0, y) - self.start.x as usize);
        let (before, after) = row.split_at_mut(row.len().min((self.whole.x - self.start.x) as usize));
        before.copy_from_slice(&self.window.pixels[start..][..before.len()]);
        after.copy_from_slice(&self.window.pixels[line..][..after.len()]);
        probe::wrote(simd, row);
    }

    /// Shows the plane below, whose corner is at `drift`, in the holes of a band whose first row is `top`.
    #[inline(always)]
    pub fn fill_holes<S: Simd>(&self, simd: S, below: &Below, drift: IVec2, top: usize, pixels: &mut [u32]) {
        let width = self.size.x as usize;
        let band = [IVec2::new(0, top as i32), IVec2::new(self.size.x, (top + pixels.len() / width) as i32)];
        let [first, last] = [band[0], band[1] - 1].map(|pixel| (self.start + pixel) / TILE);
        for tile in (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| IVec2::new(x, y))) {
            if !self.window.has_holes[self.window.slot(tile).0] {
                continue;
            }
            let [from, to] = [tile, tile + 1].map(|corner| (corner * TILE - self.start).clamp(band[0], band[1]));
            for y in from.y as usize..to.y as usize {
                let (stripe, row) = (below.row(drift, y), &mut pixels[(y - top) * width..][..width]);
                for x in (from.x as usize..to.x as usize).step_by(LANES) {
                    let is_hole = self.heights(simd, x, y).simd_eq(HOLE);
                    update(
                        simd,
                        row,
                        x,
                        #[inline(always)]
                        |old| is_hole.select(stripe.load(simd, x) | OPAQUE, old),
                    );
                }
            }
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
        let slot =
            |x: usize| self.window.slot((port.corner + IVec2::new(x as i32, y as i32)).div_euclid(TILE)).0 as f32;
        let distance = |x: usize| port.distance(y as f32, height(x).saturating_sub(FOOT) as f32 / STEPS_A_METRE);
        record.note_row(Overlay::Layers, y, layer);
        record.note_row(Overlay::Window, y, slot);
        record.note_row(Overlay::Depth, y, |x| if height(x) == HOLE { f32::NAN } else { distance(x) });
    }
}

#[inline(always)]
fn widen<S: Simd>(simd: S, bytes: &[u8]) -> Words<S> {
    let bytes = &bytes[..LANES];
    Words::from_fn(simd, |lane| bytes[lane].into())
}
