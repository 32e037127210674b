//! A band's visibility buffer: for each of four samples a pixel, the nearest face.
//!
//! A sample's *key* is as in `depth_buffer`, but its last ten bits hold the face's number in the tile. So the depth test
//! is one `max`, a tie still goes to the later face, and no colour is worked out until the tile is complete.
//! A tile that is empty, or that one face fills, stores no samples.

use std::hint::black_box;

use fearless_simd::{i32x16, prelude::*};

use super::{
    channels::BOTH_HALVES,
    coverage::{SAMPLES, STRIP_ROWS, STRIPS, SampledPolygon, first_column_depths},
};
use crate::render::{
    lanes::{Floats, LANES, LaneBlock, Words, bits, lane_indices, mask, set_bits},
    polygon::{
        canvas::ROWS,
        depth_buffer::{DepthPlane, KEY_STEP},
    },
};

/// How many faces a tile can tell apart.
pub const MAX_FACES: usize = KEY_STEP as usize;
/// Selects a key's face number.
pub const FACE_BITS: u32 = KEY_STEP - 1;
/// The face number of the sky and the floor.
pub const BACKGROUND: u32 = 0;
/// A bit for each strip of a tile.
pub const ALL_STRIPS: u8 = (1 << STRIPS) - 1;

/// A block of keys for each row and sample.
pub type StripKeys = [LaneBlock; STRIP_ROWS * SAMPLES];

/// How many of each pixel's samples in a tile a surface has.
#[derive(Default)]
pub struct SampleCounts {
    /// Times [`BOTH_HALVES`].
    pub rows: [LaneBlock; ROWS],
    /// A bit for each row that has any. The other rows are out of date.
    pub row_bits: u16,
}

#[derive(Clone, Copy)]
enum Storage {
    /// One face has every sample.
    Whole {
        plane: DepthPlane,
        face: u32,
    },
    PerSample,
}

#[derive(Clone, Copy)]
struct Tile {
    storage: Storage,
    /// The chunk that has drawn in it since its farthest keys were found, if any has.
    changed_by: Option<u32>,
}

/// Each list has an entry for each tile.
#[derive(Default)]
pub struct SampleBuffer {
    tiles: Vec<Tile>,
    /// Out of date unless the tile's storage is `PerSample`.
    keys: Vec<[StripKeys; STRIPS]>,
    /// No key in each column is less.
    farthest_keys: Vec<LaneBlock>,
    /// Counts the chunks that have been drawn.
    chunk_number: u32,
}

impl SampleBuffer {
    #[inline(always)]
    pub fn clear(&mut self, tile_count: usize) {
        let empty = Tile {
            storage: Storage::Whole {
                plane: DepthPlane::default(),
                face: BACKGROUND,
            },
            changed_by: None,
        };
        self.keys.resize(tile_count, Default::default());
        self.tiles.clear();
        self.tiles.resize(tile_count, empty);
        self.farthest_keys.clear();
        self.farthest_keys.resize(tile_count, LaneBlock::default());
        self.chunk_number = 0;
    }

    /// The coarse test takes in what was drawn before this. Keeping it up to date for each face would cost more.
    #[inline(always)]
    pub fn end_chunk(&mut self) {
        self.chunk_number += 1;
    }

    /// The coarse test: whether this key could pass at any sample of a tile.
    #[inline(always)]
    pub fn may_pass<S: Simd>(&mut self, simd: S, tile: usize, key: u32) -> bool {
        let farthest = &mut self.farthest_keys[tile];
        if !farthest.load(simd).simd_le(key | FACE_BITS).any_true() {
            return false;
        }
        let changed_by = &mut self.tiles[tile].changed_by;
        if changed_by.is_none_or(|chunk| chunk == self.chunk_number) {
            return true;
        }

        *changed_by = None;
        let mut least = [Words::splat(simd, u32::MAX); SAMPLES];
        for row in self.keys[tile].as_flattened().as_chunks::<SAMPLES>().0 {
            for (least, keys) in least.iter_mut().zip(row) {
                *least = least.min(keys.load(simd));
            }
        }
        let least = least[0].min(least[1]).min(least[2].min(least[3]));
        farthest.store(least);
        least.simd_le(key | FACE_BITS).any_true()
    }

    /// The face that has every sample of a tile, if the tile is stored as that.
    #[inline(always)]
    pub fn sole_face(&self, tile: usize) -> Option<u32> {
        match self.tiles[tile].storage {
            Storage::Whole { face, .. } => Some(face),
            Storage::PerSample => None,
        }
    }

    /// A tile's keys. One that is stored as a whole is first expanded to those.
    #[inline(always)]
    pub fn keys<S: Simd>(&mut self, simd: S, tile: usize) -> &mut [StripKeys; STRIPS] {
        let keys = &mut self.keys[tile];
        let storage = std::mem::replace(&mut self.tiles[tile].storage, Storage::PerSample);
        if let Storage::Whole { plane, face } = storage {
            let column_terms = column_terms(simd, plane, tile);
            for (strip, keys) in keys.iter_mut().enumerate() {
                let depths = first_column_depths(simd, plane, strip).to_array();
                for (keys, depth) in keys.iter_mut().zip(black_box(&depths)) {
                    keys.store(keys_of(column_terms + *depth, face));
                }
            }
        }
        keys
    }

    /// Gives a face the samples of a tile where it is nearest. Returns a bit for each strip in which it covers any.
    #[inline(always)]
    pub fn draw<S: Simd>(
        &mut self,
        simd: S,
        polygon: &SampledPolygon<S>,
        tile: usize,
        face: u32,
    ) -> u8 {
        let plane = polygon.plane;
        if self.sole_face(tile) == Some(BACKGROUND) && polygon.fills(tile) {
            self.tiles[tile].storage = Storage::Whole { plane, face };
            let inverse_depths = plane.in_tile(simd, tile);
            let half_pixel = (plane.0.x.abs() + plane.0.y.abs()) / 2.0;
            let farthest = inverse_depths(0).min(inverse_depths(ROWS - 1)) - half_pixel;
            self.farthest_keys[tile].store(keys_of(farthest.max(0.0), face));
            return ALL_STRIPS;
        }

        self.tiles[tile].changed_by = Some(self.chunk_number);
        let column_terms = column_terms(simd, plane, tile);
        let tile_keys = self.keys(simd, tile);
        let mut strip_bits = 0;
        for strip in polygon.strips.clone() {
            let coverage = polygon.coverage(simd, tile, strip);
            if coverage.simd_eq(0).all_true() {
                continue;
            }
            strip_bits |= 1 << strip;

            let lanes = (
                coverage.to_array(),
                first_column_depths(simd, plane, strip).to_array(),
            );
            // This keeps them in memory. Reading lanes from there is quicker than taking the vectors apart.
            let (coverage, depths) = black_box(&lanes);
            for (lane, keys) in tile_keys[strip % STRIPS].iter_mut().enumerate() {
                // As signed numbers, the keys of a plane that has run behind the eye never win.
                let own: i32x16<S> = keys_of(column_terms + depths[lane], face).bitcast();
                let old: i32x16<S> = keys.load(simd).bitcast();
                let is_covered = mask(simd, coverage[lane] as u16);
                keys.store(is_covered.select(own.max(old), old).bitcast());
            }
        }
        strip_bits
    }

    /// Counts a face's samples in some strips of a tile.
    #[inline(always)]
    pub fn count<S: Simd>(
        &self,
        simd: S,
        tile: usize,
        face: u32,
        strip_bits: u8,
        counts: &mut SampleCounts,
    ) {
        if let Some(sole_face) = self.sole_face(tile) {
            counts.rows = [LaneBlock([SAMPLES as u32 * BOTH_HALVES; LANES]); ROWS];
            counts.row_bits = if face == sole_face { u16::MAX } else { 0 };
            return;
        }

        let mut row_bits = 0;
        for strip in set_bits(strip_bits) {
            let rows = self.keys[tile][strip % STRIPS].as_chunks::<SAMPLES>().0;
            for (offset, samples) in rows.iter().enumerate() {
                let mut count = Words::splat(simd, 0);
                for keys in samples {
                    let is_own = ((keys.load(simd) ^ face) & FACE_BITS).simd_eq(0);
                    count = is_own.select(count + BOTH_HALVES, count);
                }
                let row = (strip * STRIP_ROWS + offset) % ROWS;
                counts.rows[row].store(count);
                row_bits |= u16::from(bits(count.simd_ne(0)) != 0) << row;
            }
        }
        counts.row_bits = row_bits;
    }
}

/// What each column of a tile adds to [`first_column_depths`].
#[inline(always)]
pub fn column_terms<S: Simd>(simd: S, DepthPlane(plane): DepthPlane, tile: usize) -> Floats<S> {
    (lane_indices(simd) + (tile * LANES) as i32 as f32) * plane.x
}

#[inline(always)]
fn keys_of<S: Simd>(inverse_depths: Floats<S>, face: u32) -> Words<S> {
    inverse_depths.bitcast::<Words<S>>() & !FACE_BITS | face
}
