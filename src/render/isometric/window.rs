//! The tiles round the view, in a buffer that wraps at its edges. A pixel's top byte is its height.

use bevy::math::IVec2;
use fearless_simd::prelude::*;

use super::{Viewport, below::Stripe, tile::Tile};
use crate::{
    render::{
        lanes::{LANES, Words, update},
        probe::{self, Record},
    },
    scene::overlay::Overlay,
};

/// In pixels.
pub const TILE: IVec2 = IVec2::new(64, 32);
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
    /// Each row ends with a copy of its first pixels, so that a load never has to wrap.
    pixels: Vec<u32>,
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
            (self.held, self.pixels, self.shadows) =
                (vec![NO_TILE; size.element_product() as usize], vec![0; pixels], vec![0; pixels]);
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
        self.held[slot] = place;
        for (index, (pixels, shadows)) in tile.pixels.iter().zip(&tile.shadows).enumerate() {
            let (row, x) = ((corner.y as usize + index / ACROSS) * stride, corner.x as usize + index % ACROSS * LANES);
            for &start in &[row + x, row + stride - LANES][..1 + usize::from(x == 0)] {
                Words::load_array(simd, pixels.0).store_slice(&mut self.pixels[start..start + LANES]);
                self.shadows[start..start + LANES].copy_from_slice(&shadows.0.map(|shadow| (shadow >> 24) as u8));
            }
        }
    }

    /// Changes some pixels of one row of a tile that it holds. They are counted from the tile's corner.
    pub fn change(&mut self, tile: IVec2, y: usize, columns: std::ops::Range<usize>, change: impl Fn(u32) -> u32) {
        let (corner, stride) = (self.slot(tile).1, self.stride());
        let row = &mut self.pixels[(corner.y as usize + y) * stride..][..stride];
        row[corner.x as usize..][columns].iter_mut().for_each(|pixel| *pixel = change(*pixel));
        if corner.x == 0 {
            row.copy_within(..LANES, stride - LANES);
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
    fn load<S: Simd>(&self, simd: S, x: usize, y: usize) -> Words<S> {
        Words::from_slice(simd, &self.window.pixels[self.index(x, y)..][..LANES])
    }

    #[inline(always)]
    pub fn heights<S: Simd>(&self, simd: S, x: usize, y: usize) -> Words<S> {
        self.load(simd, x, y) >> 24
    }

    /// A place outside the frame gives the shadows at its edge.
    #[inline(always)]
    pub fn shadows<S: Simd>(&self, simd: S, at: IVec2) -> Words<S> {
        let at = at.clamp(IVec2::ZERO, self.size - 1);
        let bytes = &self.window.shadows[self.index(at.x as usize, at.y as usize)..][..LANES];
        Words::from_fn(simd, |lane| bytes[lane].into())
    }

    #[inline(always)]
    pub fn copy_row<S: Simd>(&self, simd: S, y: usize, below: &Stripe, row: &mut [u32]) {
        // A plain copy is the quickest way through memory, and leaves the row in the nearest cache.
        let (start, line) = (self.index(0, y), self.index(0, y) - self.start.x as usize);
        let (before, after) = row.split_at_mut(row.len().min((self.whole.x - self.start.x) as usize));
        before.copy_from_slice(&self.window.pixels[start..][..before.len()]);
        after.copy_from_slice(&self.window.pixels[line..][..after.len()]);
        let aligned = row.as_ptr().align_offset(size_of::<[u32; LANES]>()).min(row.len());
        probe::wrote(simd, row);
        for (x, block) in (aligned..).step_by(LANES).zip(row[aligned..].as_chunks_mut().0) {
            finished(simd, Words::load_array_ref(simd, block), below, x).store_array(block);
            probe::wrote(simd, block);
        }
        for x in [0, row.len().saturating_sub(LANES)] {
            update(
                simd,
                row,
                x,
                #[inline(always)]
                |pixels| finished(simd, pixels, below, x),
            );
        }
    }

    /// Tells a probe what a row holds.
    pub fn report(&self, record: &mut Record, y: usize, port: &Viewport) {
        let height = |x: usize| self.window.pixels[self.index(x, y)] >> 24;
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

/// Pixels of the window as the frame has them: opaque, and with the plane below in their holes.
#[inline(always)]
fn finished<S: Simd>(simd: S, pixels: Words<S>, below: &Stripe, x: usize) -> Words<S> {
    let is_hole = pixels.simd_lt((HOLE + 1) << 24);
    (if is_hole.any_true() { is_hole.select(below.load(simd, x), pixels) } else { pixels }) | 0xff00_0000
}
