//! A band's hierarchical depth buffer.
//!
//! It stores a *key* for each pixel: the bits of the inverse depth, so that the greatest is the nearest. The last ten
//! bits are dropped and a tie goes to the later polygon, which lets a decal lie in the plane of what it marks.
//!
//! Two things save most of the work for each pixel. Every tile knows the farthest key in each of its columns, so one
//! comparison rejects a polygon, or a whole chunk of faces, that is hidden there. And a tile that one polygon fills stores only that
//! polygon's plane, until something else is drawn in it.

use std::{hint::black_box, ops::Range};

use bevy::math::Vec3;
use fearless_simd::{i32x16, prelude::*};

use super::{
    bounds::ScreenBounds,
    canvas::ROWS,
    perspective::ScreenPlane,
    setup::{PolygonSetup, RowSpans},
};
use crate::{
    render::lanes::{
        Floats, LANES, LaneBlock, Stencil, Words, bits_between, lane_indices, mask, prefetch,
    },
    world::mesh::DepthLayer,
};

/// A polygon is edge on if its plane changes by this many times the polygon's whole range of depth in one pixel.
const EDGE_ON_RATIO: f32 = 6.0;
/// A polygon is drawn this many rows at a time. With fewer lengths of loop, fewer branches are mispredicted.
const ROW_GROUP: usize = 4;
/// Keys are multiples of this.
pub const KEY_STEP: u32 = 1 << 10;
/// Where no polygon is drawn, and the floor or the sky shows.
const BACKGROUND_KEY: u32 = 0;
/// A decal on the floor ([`DepthLayer::Patch`]) hides only the background.
const PATCH_KEY: u32 = 1e-20_f32.to_bits() / KEY_STEP * KEY_STEP;
/// A shadow on the floor hides patches too. Every other polygon's key is greater.
const SHADOW_KEY: u32 = PATCH_KEY + KEY_STEP;

/// The key of a depth in a layer, before its last bits are dropped.
#[inline(always)]
pub fn exact_key(inverse_depth: f32, layer: DepthLayer) -> u32 {
    match layer {
        DepthLayer::Shadow => SHADOW_KEY,
        DepthLayer::Patch => PATCH_KEY,
        _ => inverse_depth.to_bits(),
    }
}

#[inline(always)]
pub fn depth_keys<S: Simd>(inverse_depths: Floats<S>) -> Words<S> {
    inverse_depths.bitcast::<Words<S>>() & !(KEY_STEP - 1)
}

/// The least key in each column of a tile.
#[inline(always)]
fn least_keys<S: Simd>(simd: S, keys: &[LaneBlock; ROWS]) -> Words<S> {
    // A tree of comparisons gives its result sooner than a chain, and the next polygon's coarse test waits for it.
    let mut least = [Words::splat(simd, 0); ROWS / 4];
    for (least, [a, b, c, d]) in least.iter_mut().zip(keys.as_chunks().0) {
        *least = a
            .load(simd)
            .min(b.load(simd))
            .min(c.load(simd).min(d.load(simd)));
    }
    least[0].min(least[1]).min(least[2].min(least[3]))
}

/// A polygon's inverse depth, `x * column + y * row + z`, with rows counted from the top of the band.
#[derive(Clone, Copy, Default)]
pub struct DepthPlane(pub ScreenPlane);

impl DepthPlane {
    /// That of a polygon in the band that starts at row `top`.
    #[inline(always)]
    pub fn new(polygon: &PolygonSetup, top: usize, layer: DepthLayer) -> Self {
        let nearest = f32::from_bits(exact_key(polygon.max_inverse_depth, layer));
        let farthest = f32::from_bits(exact_key(polygon.min_inverse_depth, layer));

        // An edge-on polygon's plane gives wild depths at the centres of pixels that it barely covers, so it takes one
        // depth all over. So do patches and shadows, whose range of keys is nil.
        let Vec3 { x, y, z } = polygon.inverse_depth;
        let has_one_depth = x.abs() + y.abs() >= EDGE_ON_RATIO * (nearest - farthest);
        Self(if has_one_depth {
            Vec3::Z * farthest
        } else {
            Vec3::new(x, y, y * top as i32 as f32 + z)
        })
    }

    /// Returns a function that gives the inverse depths along any row of a tile.
    #[inline(always)]
    pub fn in_tile<S: Simd>(self, simd: S, tile: usize) -> impl Fn(usize) -> Floats<S> {
        let Self(plane) = self;
        let column_terms = (lane_indices(simd) + (tile * LANES) as i32 as f32) * plane.x;
        let row_terms = (lane_indices(simd) * plane.y + plane.z).to_array();
        #[inline(always)]
        move |row| column_terms + row_terms[row % ROWS]
    }
}

/// The part of a polygon that is in one band.
pub struct BandPolygon<S: Simd> {
    /// The tiles that it may cover.
    pub tiles: Range<usize>,
    /// The rows of the band that it may cover, as a whole number of [`ROW_GROUP`]s.
    pub rows: Range<usize>,
    spans: RowSpans<S>,
    pub plane: DepthPlane,
    /// None of its keys is greater.
    pub nearest_key: u32,
}

impl<S: Simd> BandPolygon<S> {
    #[inline(always)]
    pub fn new(simd: S, polygon: &PolygonSetup, top: usize, layer: DepthLayer) -> Self {
        let spans = polygon.spans(simd, top);
        let mut first_column = usize::from(polygon.columns.first);
        let mut last_column = usize::from(polygon.columns.last);
        // A wide polygon may cross this band in only a few of its tiles.
        if last_column - first_column > 3 * LANES {
            let has_pixels = spans.start.simd_lt(spans.end);
            let starts = has_pixels.select(spans.start, i32x16::splat(simd, i32::MAX));
            let lasts = has_pixels.select(spans.end - 1, i32x16::splat(simd, 0));
            first_column = starts.reduce_min() as usize;
            last_column = lasts.reduce_max() as usize;
        }

        let first_row = usize::from(polygon.rows.first).saturating_sub(top);
        let end_row = (usize::from(polygon.rows.last) + 1 - top).min(ROWS);
        let row_count = (end_row - first_row).next_multiple_of(ROW_GROUP);
        let first_row = first_row.min(ROWS - row_count);

        Self {
            tiles: first_column / LANES..last_column / LANES + 1,
            rows: first_row..first_row + row_count,
            spans,
            plane: DepthPlane::new(polygon, top, layer),
            nearest_key: exact_key(polygon.max_inverse_depth, layer),
        }
    }

    /// Whether it falls between pixels' centres, as many small and distant ones do.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.spans.start.simd_ge(self.spans.end).all_true()
    }

    #[inline(always)]
    fn fills(&self, tile: usize) -> bool {
        let reaches_left = self.spans.start.simd_le((tile * LANES) as i32);
        let reaches_right = self.spans.end.simd_ge(((tile + 1) * LANES) as i32);
        (reaches_left & reaches_right).all_true()
    }

    /// For each row of a tile, a bit for each pixel that it covers.
    #[inline(always)]
    pub fn coverage(&self, simd: S, tile: usize) -> Words<S> {
        let left = (tile * LANES) as i32;
        bits_between(simd, [self.spans.start - left, self.spans.end - left])
    }
}

/// How a tile's depths are stored.
#[derive(Clone, Copy)]
enum TileStorage {
    /// All is background.
    Cleared,
    /// One polygon fills it.
    Plane(DepthPlane),
    /// In `DepthBuffer::keys`.
    PerPixel,
}

/// The pixels of a tile that no polygon has painted.
pub struct Background<S: Simd> {
    pub unshaded: Stencil<S>,
    /// Where a shadow lies on the floor.
    pub shaded: Stencil<S>,
}

/// Each list has an entry for each tile.
#[derive(Default)]
pub struct DepthBuffer {
    storage: Vec<TileStorage>,
    /// Row by row. They are out of date unless the tile's storage is `PerPixel`.
    keys: Vec<[LaneBlock; ROWS]>,
    /// The least key in each column.
    farthest_keys: Vec<LaneBlock>,
}

impl DepthBuffer {
    #[inline(always)]
    pub fn clear(&mut self, tile_count: usize) {
        self.keys.resize(tile_count, Default::default());
        self.storage.clear();
        self.storage.resize(tile_count, TileStorage::Cleared);
        self.farthest_keys.clear();
        self.farthest_keys
            .resize(tile_count, LaneBlock([BACKGROUND_KEY; LANES]));
    }

    /// A tile's key for each pixel. One that is cleared, or stored as a plane, is first expanded to those. The caller
    /// may raise them, but never lower them.
    #[inline(always)]
    pub fn keys<S: Simd>(&mut self, simd: S, tile: usize) -> &mut [LaneBlock; ROWS] {
        let keys = &mut self.keys[tile];
        let plane = match std::mem::replace(&mut self.storage[tile], TileStorage::PerPixel) {
            TileStorage::PerPixel => return keys,
            TileStorage::Cleared => DepthPlane::default(),
            TileStorage::Plane(plane) => plane,
        };
        let inverse_depths = plane.in_tile(simd, tile);
        for (row, LaneBlock(keys)) in keys.iter_mut().enumerate() {
            depth_keys(inverse_depths(row)).store_array(keys);
        }
        keys
    }

    /// The coarse test: whether this key could pass at any pixel of a tile.
    #[inline(always)]
    pub fn may_pass<S: Simd>(&self, simd: S, tile: usize, key: u32) -> bool {
        Words::load_array_ref(simd, &self.farthest_keys[tile].0)
            .simd_le(key)
            .any_true()
    }

    /// Occlusion culling: whether anything within these bounds could show in the band that starts at row `top`.
    #[inline(always)]
    pub fn may_show<S: Simd>(
        &self,
        simd: S,
        top: usize,
        bounds: &ScreenBounds,
        layer: DepthLayer,
    ) -> bool {
        let nearest_key = exact_key(1.0 / bounds.min_depth, layer);
        let first_row = usize::from(bounds.rows.first);
        let last_row = usize::from(bounds.rows.last);
        let first_tile = usize::from(bounds.columns.first) / LANES;
        let last_tile = usize::from(bounds.columns.last) / LANES;

        for tile in first_tile..last_tile + 1 {
            if !self.may_pass(simd, tile, nearest_key) {
                continue;
            }
            if !matches!(self.storage[tile], TileStorage::PerPixel) {
                return true;
            }
            // Look again, at only the rows within the bounds. Clamping them keeps the loop's length fixed.
            let keys = &self.keys[tile];
            let mut farthest = Words::splat(simd, u32::MAX);
            for y in top..top + ROWS {
                let row = y.max(first_row).min(last_row) % ROWS;
                farthest = farthest.min(Words::load_array_ref(simd, &keys[row].0));
            }
            if farthest.simd_le(nearest_key).any_true() {
                return true;
            }
        }
        false
    }

    /// The depth test. Writes a polygon's keys at the pixels of a tile where it is nearest, and returns those pixels.
    #[inline(always)]
    pub fn test_and_write<S: Simd>(
        &mut self,
        simd: S,
        polygon: &BandPolygon<S>,
        tile: usize,
    ) -> Stencil<S> {
        let inverse_depths = polygon.plane.in_tile(simd, tile);
        if matches!(self.storage[tile], TileStorage::Cleared) & polygon.fills(tile) {
            self.storage[tile] = TileStorage::Plane(polygon.plane);
            let farthest = inverse_depths(0).min(inverse_depths(ROWS - 1));
            depth_keys(farthest).store_array(&mut self.farthest_keys[tile].0);
            return Stencil::all(simd, true);
        }

        let coverage = polygon.coverage(simd, tile).to_array();
        // This keeps it in memory. Reading rows from there is quicker than taking the vector apart.
        let coverage = black_box(&coverage);
        let tile_keys = self.keys(simd, tile);
        let mut passed = Stencil::all(simd, false);
        let mut row_bit = Words::splat(simd, 1 << polygon.rows.start);
        for first_row in polygon.rows.clone().step_by(ROW_GROUP) {
            for offset in 0..ROW_GROUP {
                // The remainder changes nothing, but saves the bounds checks.
                let row = (first_row + offset) % ROWS;
                let LaneBlock(keys) = &mut tile_keys[row];
                // The same row of the next tile.
                prefetch(keys, ROWS * LANES);
                let old = Words::load_array_ref(simd, keys);
                let own = inverse_depths(row);
                // The old key has lost its last bits and this depth has not, so a tie passes.
                let passes =
                    mask(simd, coverage[row] as u16) & own.simd_ge(old.bitcast::<Floats<S>>());
                passes.select(depth_keys(own), old).store_array(keys);
                // This transposes: `coverage` has a lane for each row, and a stencil has one for each column.
                passed.0 = passes.select(passed.0 | row_bit, passed.0);
                row_bit += row_bit;
            }
        }

        let farthest = least_keys(simd, tile_keys);
        farthest.store_array(&mut self.farthest_keys[tile].0);
        passed
    }

    /// `None` if solid polygons cover the whole tile.
    #[inline(always)]
    pub fn background<S: Simd>(&mut self, simd: S, tile: usize) -> Option<Background<S>> {
        if !self.may_pass(simd, tile, SHADOW_KEY) {
            return None;
        }
        let is_cleared = matches!(self.storage[tile], TileStorage::Cleared);
        let mut unshaded = Stencil::all(simd, is_cleared);
        let mut shaded = Stencil::all(simd, false);
        if !is_cleared {
            for (row, LaneBlock(keys)) in self.keys(simd, tile).iter().enumerate() {
                let keys = Words::load_array_ref(simd, keys);
                unshaded.add(row, keys.simd_eq(BACKGROUND_KEY));
                shaded.add(row, keys.simd_eq(SHADOW_KEY));
            }
        }
        Some(Background { unshaded, shaded })
    }
}
