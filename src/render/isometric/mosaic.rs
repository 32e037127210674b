//! Paints a screen tile's ground from the stamps of an imported Tiled map, with nearest-pixel scaling.
//!
//! The map's cells are diamonds. They are painted layer by layer and from the top of the picture down, as Tiled does.
//! "Source" pixels are those of the map as Tiled would draw it, at the stamps' own size.

use std::{f32::consts::SQRT_2, ops::Range};

use bevy::math::{IVec2, Vec2};

use super::{
    heights,
    tile::{BLOCKS_PER_ROW, TILE_SIZE, TilePixels},
};
use crate::{
    content::{Colour, image::Image, rally::map::TILE_METRES},
    render::lanes::{LANES, LaneBlock},
    world::rally::{mosaic::Tiling, projection::Projection},
};

/// `corner` is in pixels of the plane, of which there are `scale` to a metre.
pub fn paint(
    tiling: &Tiling,
    projection: Projection,
    corner: IVec2,
    scale: f32,
    pixels: &mut TilePixels,
) {
    pixels.fill(LaneBlock::default());
    let source_per_pixel = tiling.tile_pixels / (TILE_METRES as f32 * SQRT_2 * scale);
    let source = SourcePixels::new(corner, source_per_pixel);

    // The cells whose stamps can reach this tile, counted in half cells across and down the picture.
    let half_cell = Vec2::new(1.0, projection.sin) * (tiling.tile_pixels / 2.0);
    let in_half_cells = |pixel: IVec2| (pixel.as_vec2() / half_cell).floor().as_ivec2();
    let [least_reach, greatest_reach] = tiling.reach;
    let min = in_half_cells(source.first() - greatest_reach);
    let max = in_half_cells(source.last() - least_reach);

    for layer in &tiling.layers {
        // The cell (x, y) has its top corner x - y half cells across, and x + y down.
        for down in (min.y - 1).max(0)..=max.y.min(tiling.size.element_sum()) {
            for across in (min.x..=max.x + 1).filter(|across| (across + down) % 2 == 0) {
                let Some(cell) = tiling.index(IVec2::new(down + across, down - across) / 2) else {
                    continue;
                };
                let stamp = &tiling.stamps[usize::from(layer[cell])];
                // A stamp that stands is drawn as a prop.
                if !stamp.stands {
                    let middle = (IVec2::new(across, down + 1).as_vec2() * half_cell + 0.01)
                        .floor()
                        .as_ivec2();
                    source.paint_stamp(&stamp.image, middle + stamp.offset, pixels);
                }
            }
        }
    }
}

/// The source column of each of a tile's columns, and the source row of each of its rows.
struct SourcePixels {
    columns: [i32; TILE_SIZE.x as usize],
    rows: [i32; TILE_SIZE.y as usize],
}

impl SourcePixels {
    fn new(corner: IVec2, source_per_pixel: f32) -> Self {
        let to_source = |start: i32, step: usize| {
            let pixel_centre = f64::from(start) + step as f64 + 0.5;
            (pixel_centre * f64::from(source_per_pixel)).floor() as i32
        };
        Self {
            columns: std::array::from_fn(|x| to_source(corner.x, x)),
            rows: std::array::from_fn(|y| to_source(corner.y, y)),
        }
    }

    fn first(&self) -> IVec2 {
        IVec2::new(self.columns[0], self.rows[0])
    }

    fn last(&self) -> IVec2 {
        IVec2::new(
            self.columns[self.columns.len() - 1],
            self.rows[self.rows.len() - 1],
        )
    }

    /// `corner` is the stamp's top left, in source pixels.
    fn paint_stamp(&self, stamp: &Image, corner: IVec2, pixels: &mut TilePixels) {
        let columns = indices_within(&self.columns, corner.x, stamp.width);
        for y in indices_within(&self.rows, corner.y, stamp.height) {
            let stamp_row = &stamp.pixels[(self.rows[y] - corner.y) as usize * stamp.width..];
            for x in columns.clone() {
                let LaneBlock(block) = &mut pixels[y * BLOCKS_PER_ROW + x / LANES];
                blend(
                    &mut block[x % LANES],
                    stamp_row[(self.columns[x] - corner.x) as usize],
                );
            }
        }
    }
}

/// The indices of the sorted values that are in a range.
fn indices_within(values: &[i32], start: i32, length: usize) -> Range<usize> {
    let end = start + length as i32;
    values.partition_point(|&value| value < start)..values.partition_point(|&value| value < end)
}

/// Over a hole there is nothing to blend with, so there a texel is either wholly solid or wholly clear.
#[inline]
fn blend(pixel: &mut u32, texel: u32) {
    let opacity = texel >> 24;
    let is_hole = *pixel >> heights::SHIFT == heights::HOLE;
    if opacity == 0 || (is_hole && opacity < 128) {
        return;
    }
    let colour = if is_hole || opacity == 255 {
        texel
    } else {
        Colour(*pixel).mix(Colour(texel), opacity + 1).0
    };
    *pixel = colour & heights::COLOUR_BITS | heights::GROUND << heights::SHIFT;
}
