//! The cache of painted tiles: a two-dimensional ring buffer, a little larger than the frame.
//!
//! A tile's slot is its place modulo the window's size. So as the view scrolls, a tile that comes in on one side takes
//! the slot of one that has gone out on the other, and no pixel is ever moved.

mod pressing;

use bevy::math::{IRect, IVec2};
use fearless_simd::prelude::*;

use super::{
    Viewport,
    blocks::BlockSet,
    heights,
    surface::Field,
    tile::{BLOCKS_PER_ROW, TILE_SIZE, TilePainter, tiles_covering},
};
use crate::{
    content::pixels::Pixels,
    render::lanes::{LANES, Words},
};

const OPAQUE: u32 = 0xff00_0000;
const NO_TILE: IVec2 = IVec2::MIN;

/// How much of the plane below a tile hides.
#[derive(Clone, Copy, PartialEq)]
pub enum Coverage {
    Empty,
    Partial,
    Full,
    /// Some of it is water that ripples, and it may have holes too.
    Rippling,
}

#[derive(Clone, Copy)]
pub struct Slot {
    /// The place of the tile that it holds.
    tile: IVec2,
    pub coverage: Coverage,
    /// The blocks in which any of the plane below shows, or any water ripples.
    pub holes: BlockSet,
    /// The blocks where the last frame shows something else, and which must be copied again.
    pub dirty: BlockSet,
}

#[derive(Default)]
pub struct TileWindow {
    /// In tiles.
    size: IVec2,
    slots: Vec<Slot>,
    /// In this and the next four, each row ends with a copy of its first 16 entries, so that a load never has to wrap.
    pub pixels: Pixels,
    pub heights: Vec<u8>,
    /// The height of the highest thing that shades the ground at each pixel.
    pub shadows: Vec<u8>,
    /// What must be added to each height on terrain. On level land it is empty.
    pub elevations: Vec<u16>,
    /// The [`Field`]s of each pixel. In the classic picture it is empty.
    pub surfaces: Vec<u32>,
}

impl TileWindow {
    /// Lists the tiles that it lacks, of those in view and any that a load of 16 pixels from the last column reaches.
    pub fn list_missing(&self, viewport: &Viewport, missing: &mut Vec<IVec2>) {
        let last_pixel = viewport.corner + viewport.size + IVec2::new(LANES as i32, -1);
        let first = viewport.corner.div_euclid(TILE_SIZE);
        let last = last_pixel.div_euclid(TILE_SIZE);
        let first_column = first.x.rem_euclid(self.size.x) as usize;
        missing.clear();
        for y in first.y..=last.y {
            let (wrapped, unwrapped) = self.slots_in_row(y).split_at(first_column);
            for (x, slot) in (first.x..last.x + 1).zip(unwrapped.iter().chain(wrapped)) {
                let tile = IVec2::new(x, y);
                if slot.tile != tile {
                    missing.push(tile);
                }
            }
        }
    }

    /// Makes it large enough for a frame. If its size changes, it loses its tiles.
    pub fn fit(&mut self, viewport: &Viewport, has_terrain: bool, is_full: bool) {
        let size = (viewport.size + IVec2::X * LANES as i32) / TILE_SIZE + 2;
        if size == self.size && has_terrain == self.has_terrain() && is_full == self.is_full() {
            return;
        }
        self.size = size;
        let unused = Slot {
            tile: NO_TILE,
            coverage: Coverage::Full,
            holes: BlockSet::NONE,
            dirty: BlockSet::ALL,
        };
        let length = self.stride() * self.size_in_pixels().y as usize;
        self.slots = vec![unused; size.element_product() as usize];
        self.pixels = Pixels::default();
        self.pixels.resize(length);
        self.heights = vec![0; length];
        self.shadows = vec![0; length];
        self.elevations = vec![0; if has_terrain { length } else { 0 }];
        self.surfaces = vec![0; if is_full { length } else { 0 }];
    }

    #[inline(always)]
    pub fn is_full(&self) -> bool {
        !self.surfaces.is_empty()
    }

    #[inline(always)]
    pub fn has_terrain(&self) -> bool {
        !self.elevations.is_empty()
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

    /// The slots that a row of tiles shares.
    pub fn slots_in_row(&self, tile_row: i32) -> &[Slot] {
        &self.slots[self.slot_index(IVec2::Y * tile_row)..][..self.size.x as usize]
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
    pub fn store<S: Simd>(&mut self, simd: S, tile: IVec2, painter: &TilePainter) {
        let corner = self.slot_corner(tile);
        let stride = self.stride();
        let mut holes = BlockSet::NONE;
        let mut greatest = Words::splat(simd, 0);
        let mut has_water = false;
        for (index, pixels) in painter.pixels.iter().enumerate() {
            let row_start = (corner.y as usize + index / BLOCKS_PER_ROW) * stride;
            let x = corner.x as usize + index % BLOCKS_PER_ROW * LANES;
            self.store_block(simd, row_start + x, painter, index);
            if x == 0 {
                self.store_block(simd, row_start + stride - LANES, painter, index);
            }
            let pixels = Words::load_array(simd, pixels.0);
            let mut has_hole = (pixels >> heights::SHIFT).simd_eq(heights::HOLE).any_true();
            if self.is_full() {
                let surfaces = painter.surfaces.blocks[index].load(simd);
                let ripples = Field::Water.is_in_any(surfaces);
                has_hole |= ripples || Field::Sea.is_in_any(surfaces);
                has_water |= ripples;
            }
            holes |= BlockSet::only_if(index, has_hole);
            greatest = greatest.max(pixels);
        }

        let coverage = if greatest.reduce_max() >> heights::SHIFT == heights::HOLE {
            Coverage::Empty
        } else if has_water {
            Coverage::Rippling
        } else if holes != BlockSet::NONE {
            Coverage::Partial
        } else {
            Coverage::Full
        };
        *self.slot_mut(tile) = Slot {
            tile,
            coverage,
            holes,
            dirty: BlockSet::ALL,
        };
    }

    /// Copies a tile from another window, which must hold it.
    pub fn copy_tile(&mut self, tile: IVec2, source: &Self) {
        let from = source.rows_of(tile);
        let to = self.rows_of(tile);
        copy_rows(&source.pixels, from, &mut self.pixels, to);
        copy_rows(&source.heights, from, &mut self.heights, to);
        copy_rows(&source.shadows, from, &mut self.shadows, to);
        if self.has_terrain() {
            copy_rows(&source.elevations, from, &mut self.elevations, to);
        }
        if self.is_full() {
            copy_rows(&source.surfaces, from, &mut self.surfaces, to);
        }
        *self.slot_mut(tile) = Slot {
            dirty: BlockSet::ALL,
            ..*source.slot(tile)
        };
    }

    fn rows_of(&self, tile: IVec2) -> TileRows {
        let corner = self.slot_corner(tile);
        TileRows {
            start: corner.y as usize * self.stride() + corner.x as usize,
            stride: self.stride(),
            is_leftmost: corner.x == 0,
        }
    }

    /// Colours and heights are stored apart, so that the colours can be copied straight to a frame.
    #[inline(always)]
    fn store_block<S: Simd>(&mut self, simd: S, start: usize, painter: &TilePainter, block: usize) {
        let pixels = &painter.pixels[block].0;
        let shadows = &painter.shadows[block].0;
        let height_of = |pixel: u32| (pixel >> heights::SHIFT) as u8;
        (Words::load_array_ref(simd, pixels) | OPAQUE)
            .store_slice(&mut self.pixels[start..start + LANES]);
        self.heights[start..start + LANES].copy_from_slice(&pixels.map(height_of));
        self.shadows[start..start + LANES].copy_from_slice(&shadows.map(height_of));
        if self.has_terrain() {
            let elevations = painter.elevations[block].0.map(|steps| steps as u16);
            self.elevations[start..start + LANES].copy_from_slice(&elevations);
        }
        if self.is_full() {
            self.surfaces[start..start + LANES].copy_from_slice(&painter.surfaces.blocks[block].0);
        }
    }

    /// Makes every block dirty, or none.
    pub fn set_all_dirty(&mut self, is_dirty: bool) {
        for slot in &mut self.slots {
            slot.dirty = if is_dirty {
                BlockSet::ALL
            } else {
                BlockSet::NONE
            };
        }
    }

    /// Marks the blocks under a part of the frame as dirty.
    pub fn add_dirty_rect(&mut self, viewport: &Viewport, area: IRect) {
        let min = viewport.corner + area.min.max(IVec2::ZERO);
        let max = viewport.corner + area.max.min(viewport.size);
        if min.cmpge(max).any() {
            return;
        }
        for tile in tiles_covering(min, max - 1) {
            let start = min - tile * TILE_SIZE;
            let end = max - tile * TILE_SIZE;
            self.slot_mut(tile).dirty |=
                BlockSet::in_rows(start.y..end.y) & BlockSet::in_columns(start.x..end.x);
        }
    }
}

/// Where a tile's rows are in each of a window's buffers.
#[derive(Clone, Copy)]
struct TileRows {
    start: usize,
    stride: usize,
    /// If so, each row's first block is repeated at the end of the window's row.
    is_leftmost: bool,
}

fn copy_rows<T: Copy>(source: &[T], from: TileRows, target: &mut [T], to: TileRows) {
    const WIDTH: usize = TILE_SIZE.x as usize;
    for y in 0..TILE_SIZE.y as usize {
        let row = &source[from.start + y * from.stride..][..WIDTH];
        let start = to.start + y * to.stride;
        target[start..][..WIDTH].copy_from_slice(row);
        if to.is_leftmost {
            target[start + to.stride - LANES..][..LANES].copy_from_slice(&row[..LANES]);
        }
    }
}
