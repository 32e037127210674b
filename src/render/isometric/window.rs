//! The cache of painted tiles: a two-dimensional ring buffer, a little larger than the frame.
//!
//! A tile's slot is its place modulo the window's size. So as the view scrolls, a tile that comes in on one side takes
//! the slot of one that has gone out on the other, and no pixel is ever moved.

use std::ops::Range;

use bevy::math::{IRect, IVec2};
use fearless_simd::prelude::*;

use super::{
    Viewport, heights,
    tile::{BLOCKS_PER_ROW, TILE_SIZE, TilePixels, tiles_covering},
};
use crate::render::lanes::{LANES, Words};

const OPAQUE: u32 = 0xff00_0000;
const NO_TILE: IVec2 = IVec2::MIN;

/// How much of the plane below a tile hides.
#[derive(Clone, Copy, PartialEq)]
pub enum Coverage {
    Empty,
    Partial,
    Full,
}

#[derive(Clone, Copy)]
pub struct Slot {
    /// The place of the tile that it holds.
    tile: IVec2,
    pub coverage: Coverage,
    /// The last frame shows something else where this tile is, so it must be copied again.
    pub is_dirty: bool,
}

#[derive(Default)]
pub struct TileWindow {
    /// In tiles.
    size: IVec2,
    slots: Vec<Slot>,
    /// In this and the next two, each row ends with a copy of its first 16 entries, so that a load never has to wrap.
    pub pixels: Vec<u32>,
    pub heights: Vec<u8>,
    /// The height of the highest thing that shades the ground at each pixel.
    pub shadows: Vec<u8>,
}

impl TileWindow {
    /// Those in view, and any that a load of 16 pixels from the frame's last column reaches.
    pub fn tiles_needed(viewport: &Viewport) -> impl Iterator<Item = IVec2> + use<> {
        let last_pixel = viewport.corner + viewport.size + IVec2::new(LANES as i32, -1);
        tiles_covering(viewport.corner, last_pixel)
    }

    /// Makes it large enough for a frame. If its size changes, it loses its tiles.
    pub fn fit(&mut self, viewport: &Viewport) {
        let size = (viewport.size + IVec2::X * LANES as i32) / TILE_SIZE + 2;
        if size == self.size {
            return;
        }
        self.size = size;
        let unused = Slot {
            tile: NO_TILE,
            coverage: Coverage::Full,
            is_dirty: true,
        };
        let length = self.stride() * self.size_in_pixels().y as usize;
        self.slots = vec![unused; size.element_product() as usize];
        self.pixels = vec![0; length];
        self.heights = vec![0; length];
        self.shadows = vec![0; length];
    }

    pub fn clear(&mut self) {
        for slot in &mut self.slots {
            slot.tile = NO_TILE;
        }
    }

    pub fn size_in_pixels(&self) -> IVec2 {
        self.size * TILE_SIZE
    }

    /// From one row of pixels to the next.
    #[inline(always)]
    pub fn stride(&self) -> usize {
        (self.size.x * TILE_SIZE.x) as usize + LANES
    }

    pub fn slot_index(&self, tile: IVec2) -> usize {
        let slot = tile.rem_euclid(self.size);
        (slot.y * self.size.x + slot.x) as usize
    }

    pub fn slot(&self, tile: IVec2) -> &Slot {
        &self.slots[self.slot_index(tile)]
    }

    fn slot_mut(&mut self, tile: IVec2) -> &mut Slot {
        let index = self.slot_index(tile);
        &mut self.slots[index]
    }

    /// The window's pixel at the top left of a tile's slot.
    pub fn slot_corner(&self, tile: IVec2) -> IVec2 {
        tile.rem_euclid(self.size) * TILE_SIZE
    }

    pub fn holds(&self, tile: IVec2) -> bool {
        self.slot(tile).tile == tile
    }

    #[inline(always)]
    pub fn store<S: Simd>(
        &mut self,
        simd: S,
        tile: IVec2,
        pixels: &TilePixels,
        shadows: &TilePixels,
    ) {
        let corner = self.slot_corner(tile);
        let stride = self.stride();
        let mut least = Words::splat(simd, u32::MAX);
        let mut greatest = Words::splat(simd, 0);
        for (index, (pixels, shadows)) in pixels.iter().zip(shadows).enumerate() {
            let row_start = (corner.y as usize + index / BLOCKS_PER_ROW) * stride;
            let x = corner.x as usize + index % BLOCKS_PER_ROW * LANES;
            self.store_block(simd, row_start + x, &pixels.0, &shadows.0);
            if x == 0 {
                self.store_block(simd, row_start + stride - LANES, &pixels.0, &shadows.0);
            }
            let pixels = Words::load_array(simd, pixels.0);
            least = least.min(pixels);
            greatest = greatest.max(pixels);
        }

        let coverage = if greatest.reduce_max() >> heights::SHIFT == heights::HOLE {
            Coverage::Empty
        } else if least.reduce_min() >> heights::SHIFT == heights::HOLE {
            Coverage::Partial
        } else {
            Coverage::Full
        };
        *self.slot_mut(tile) = Slot {
            tile,
            coverage,
            is_dirty: true,
        };
    }

    /// Colours and heights are stored apart, so that the colours can be copied straight to a frame.
    #[inline(always)]
    fn store_block<S: Simd>(
        &mut self,
        simd: S,
        start: usize,
        pixels: &[u32; LANES],
        shadows: &[u32; LANES],
    ) {
        let height_of = |pixel: u32| (pixel >> heights::SHIFT) as u8;
        (Words::load_array_ref(simd, pixels) | OPAQUE)
            .store_slice(&mut self.pixels[start..start + LANES]);
        self.heights[start..start + LANES].copy_from_slice(&pixels.map(height_of));
        self.shadows[start..start + LANES].copy_from_slice(&shadows.map(height_of));
    }

    /// Recolours the bare ground in part of a row of a tile that it holds, and marks it as rutted.
    /// `y` and `columns` are counted from the tile's corner.
    pub fn press_rut(
        &mut self,
        tile: IVec2,
        y: i32,
        columns: Range<i32>,
        recolour: impl Fn(u32) -> u32,
    ) {
        self.slot_mut(tile).is_dirty = true;
        let corner = self.slot_corner(tile);
        let stride = self.stride();
        let row_start = (corner.y + y) as usize * stride;
        for column in columns {
            let x = (corner.x + column) as usize;
            let index = row_start + x;
            if u32::from(self.heights[index]) == heights::GROUND {
                let pixel = recolour(self.pixels[index]) | OPAQUE;
                self.set_rutted(index, pixel);
                if x < LANES {
                    self.set_rutted(index + stride - LANES, pixel);
                }
            }
        }
    }

    fn set_rutted(&mut self, index: usize, pixel: u32) {
        self.pixels[index] = pixel;
        self.heights[index] = heights::RUTTED as u8;
    }

    /// Call once a frame is finished, with all the parts of it that were painted over. Only their tiles stay dirty.
    pub fn set_dirty_tiles(
        &mut self,
        viewport: &Viewport,
        drawn_over: impl Iterator<Item = IRect>,
    ) {
        for slot in &mut self.slots {
            slot.is_dirty = false;
        }
        for rectangle in drawn_over {
            let first = viewport.corner + rectangle.min.max(IVec2::ZERO);
            let last = viewport.corner + rectangle.max.min(viewport.size) - 1;
            for tile in tiles_covering(first, last) {
                self.slot_mut(tile).is_dirty = true;
            }
        }
    }
}
