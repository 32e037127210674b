//! Paints the sky from a cylindrical panorama, by the direction of each pixel's ray.
//!
//! The panorama's columns go by bearing, and its rows by the sine of the elevation. Those are worked out exactly down
//! the left and right sides of each tile, one row to a lane, and interpolated linearly in between.

use std::hint::black_box;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{
    canvas::{Canvas, ROWS, TileMask},
    perspective::Perspective,
    texturing::TileTexels,
};
use crate::{
    render::lanes::{
        Floats, LANES, Words, bearings, gather_clustered_in_place, gather_in_place, lane_indices,
        round_low_bits, truncate,
    },
    world::{polygon_world::PolygonWorld, texture::Texture},
};

/// A sky that is only a gradient takes one colour for each row of a tile, if no row crosses more texels than this.
const MAX_FLAT_TEXELS: f32 = 2.2;

/// Paints the pixels in `masks`.
#[simd]
pub fn paint<S: Simd>(
    simd: S,
    world: &PolygonWorld,
    perspective: &Perspective,
    masks: &[TileMask],
    texels: &mut TileTexels,
    canvas: &mut Canvas,
) {
    let sky = &world.textures[usize::from(world.sky)];
    // One tile's right side is the next one's left.
    let mut known_side = None;
    for mask in masks {
        let right = Directions::down_column(simd, perspective, (mask.tile + 1) * LANES, canvas.top);
        let left = match known_side {
            Some((tile, side)) if tile == mask.tile => side,
            _ => Directions::down_column(simd, perspective, mask.tile * LANES, canvas.top),
        };
        known_side = Some((mask.tile + 1, right));

        let rows = TexelRows::between(sky, left, right);
        if world.is_sky_smooth && rows.are_short() {
            paint_flat_rows(simd, sky, &rows, mask, texels, canvas);
        } else {
            paint_each_pixel(simd, sky, &rows, mask, texels, canvas);
        }
    }
}

/// Gives each row of a tile the texel at its middle.
#[inline(always)]
fn paint_flat_rows<S: Simd>(
    simd: S,
    sky: &Texture,
    rows: &TexelRows<Floats<S>>,
    mask: &TileMask,
    texels: &mut TileTexels,
    canvas: &mut Canvas,
) {
    let middles = &mut texels[0];
    texel_indices(
        sky,
        rows.u + rows.u_change * 0.5,
        rows.v + rows.v_change * 0.5,
    )
    .store_array(&mut middles.0);
    gather_in_place(simd, &sky.texels, middles);
    canvas.paint(
        simd,
        mask.tile,
        0..ROWS,
        mask.stencil(simd),
        #[inline(always)]
        |row, _| Words::splat(simd, middles.0[row]),
    );
}

#[inline(always)]
fn paint_each_pixel<S: Simd>(
    simd: S,
    sky: &Texture,
    rows: &TexelRows<Floats<S>>,
    mask: &TileMask,
    texels: &mut TileTexels,
    canvas: &mut Canvas,
) {
    let rows = TexelRows {
        u: rows.u.to_array(),
        v: rows.v.to_array(),
        u_change: rows.u_change.to_array(),
        v_change: rows.v_change.to_array(),
    };
    // This keeps them in memory. Reading rows from there is quicker than taking the vectors apart.
    let rows = black_box(&rows);
    let t = lane_indices(simd) * (1.0 / LANES as f32);
    for (row, block) in texels.iter_mut().enumerate() {
        let u = t * rows.u_change[row] + rows.u[row];
        let v = t * rows.v_change[row] + rows.v[row];
        texel_indices(sky, u, v).store_array(&mut block.0);
    }

    for block in &mut texels[mask.rows()] {
        gather_clustered_in_place(simd, &sky.texels, block);
    }
    canvas.paint(
        simd,
        mask.tile,
        0..ROWS,
        mask.stencil(simd),
        #[inline(always)]
        |row, _| Words::load_array_ref(simd, &texels[row].0),
    );
}

/// Where texels of the full-size mip level are in the texture. `u` wraps round.
#[inline(always)]
fn texel_indices<S: Simd>(sky: &Texture, u: Floats<S>, v: Floats<S>) -> Words<S> {
    let first_texel = (2 << sky.height_bits << sky.width_bits) + (1 << sky.width_bits);
    let row_starts = truncate(v) << (sky.width_bits + 1);
    let columns = round_low_bits(u) & ((1 << sky.width_bits) - 1);
    row_starts + columns + first_texel
}

/// The directions of the rays of sixteen pixels.
#[derive(Clone, Copy)]
pub struct Directions<S: Simd> {
    /// In turns, clockwise from the north.
    pub bearing: Floats<S>,
    elevation_sine: Floats<S>,
}

impl<S: Simd> Directions<S> {
    #[inline(always)]
    pub fn down_column(simd: S, perspective: &Perspective, x: usize, top: usize) -> Self {
        let to_ray = perspective.to_ray;
        let in_row_0 = to_ray.x_axis * x as i32 as f32 + to_ray.z_axis;
        let rows = lane_indices(simd) + top as i32 as f32;
        let east = rows * to_ray.y_axis.x + in_row_0.x;
        let up = rows * to_ray.y_axis.y + in_row_0.y;
        let north = rows * -to_ray.y_axis.z - in_row_0.z;
        Self {
            bearing: bearings(east, north),
            elevation_sine: up / (east * east + up * up + north * north).sqrt(),
        }
    }

    /// Their rows in a panorama so many texels high.
    #[inline(always)]
    pub fn texel_rows(&self, height: f32) -> Floats<S> {
        ((-self.elevation_sine + 1.0) * height)
            .max(0.0)
            .min(height - 1.0)
    }
}

/// For each row of a tile, its texture coordinates on the left, and their change across the tile.
struct TexelRows<T> {
    u: T,
    v: T,
    u_change: T,
    v_change: T,
}

impl<S: Simd> TexelRows<Floats<S>> {
    #[inline(always)]
    fn between(sky: &Texture, left: Directions<S>, right: Directions<S>) -> Self {
        let [width, height] = sky.size();
        let v = left.texel_rows(height);
        let turn = right.bearing - left.bearing;
        Self {
            u: left.bearing * width - 0.5,
            v,
            // Bearings jump by a whole turn at the south, so take the short way round.
            u_change: (turn - turn.round_ties_even()) * width,
            v_change: right.texel_rows(height) - v,
        }
    }

    #[inline(always)]
    fn are_short(&self) -> bool {
        let lengths = self.u_change.abs().max(self.v_change.abs());
        lengths.simd_le(MAX_FLAT_TEXELS).all_true()
    }
}
