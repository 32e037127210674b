//! Paints a tile's ground from a mosaic's pictures, in the order that Tiled draws them.

use bevy::math::{IVec2, Vec2};

use super::{
    tile::{ACROSS, Layer},
    window::{GROUND, TILE},
};
use crate::{
    content::{Colour, rally::map::TILE_METRES},
    render::lanes::{Block, LANES},
    world::rally::{mosaic::Tiling, projection::Projection},
};

/// `corner` is in pixels of the plane, of which there are `scale` to a metre.
pub fn paint(
    tiling: &Tiling,
    projection: Projection,
    corner: IVec2,
    scale: f32,
    pixels: &mut Layer,
) {
    pixels.fill(Block::default());
    let shrink = tiling.tile_pixels / (TILE_METRES as f32 * std::f32::consts::SQRT_2 * scale);
    // The mosaic's own pixel for each of the tile's columns and rows.
    let own = |start: i32, step: usize| {
        ((f64::from(start) + step as f64 + 0.5) * f64::from(shrink)).floor() as i32
    };
    let columns: [i32; TILE.x as usize] = std::array::from_fn(|x| own(corner.x, x));
    let rows: [i32; TILE.y as usize] = std::array::from_fn(|y| own(corner.y, y));
    let half = Vec2::new(1.0, projection.sin) * (tiling.tile_pixels / 2.0);
    let [low, high] = [
        IVec2::new(columns[0], rows[0]) - tiling.reach[1],
        IVec2::new(columns[columns.len() - 1], rows[rows.len() - 1]) - tiling.reach[0],
    ]
    .map(|pixel| (pixel.as_vec2() / half).floor().as_ivec2());
    for layer in &tiling.layers {
        // In half tiles, a tile's middle is x - y across and x + y + 1 down.
        for down in (low.y - 1).max(0)..=high.y.min(tiling.size.element_sum()) {
            for across in (low.x..=high.x + 1).filter(|across| (across + down) % 2 == 0) {
                let Some(index) = tiling.index(IVec2::new(down + across, down - across) / 2) else {
                    continue;
                };
                let stamp = &tiling.stamps[usize::from(layer[index])];
                let start = (IVec2::new(across, down + 1).as_vec2() * half + 0.01)
                    .floor()
                    .as_ivec2()
                    + stamp.offset;
                let within = |own: &[i32], start: i32, length: usize| {
                    own.partition_point(|&at| at < start)
                        ..own.partition_point(|&at| at < start + length as i32)
                };
                let span = within(
                    &columns,
                    start.x,
                    if stamp.stands { 0 } else { stamp.image.width },
                );
                for y in within(&rows, start.y, stamp.image.height) {
                    let source =
                        &stamp.image.pixels[(rows[y] - start.y) as usize * stamp.image.width..];
                    for x in span.clone() {
                        lay(
                            &mut pixels[y * ACROSS + x / LANES].0[x % LANES],
                            source[(columns[x] - start.x) as usize],
                        );
                    }
                }
            }
        }
    }
}

#[inline]
fn lay(pixel: &mut u32, texel: u32) {
    let colour = match (texel >> 24, *pixel >> 24) {
        (0, _) | (..128, 0) => return,
        (255, _) | (_, 0) => texel,
        (opacity, _) => Colour(*pixel).mix(Colour(texel), opacity + 1).0,
    };
    *pixel = colour & 0xff_ffff | GROUND << 24;
}
