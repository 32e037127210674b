//! The depth buffer of a strip, which only the full picture keeps. Meshes, shadows and puffs are tested against it.
//!
//! It holds inverse depths, in 1/metres. On any flat face those are linear down a column. A pixel of the floor,
//! the sky or the backdrop holds 0.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{camera::RayCamera, strip::BAND_ROWS};
use crate::render::lanes::{Floats, LaneBlock, Stencil};

/// The inverse depth of a flat face in 16 columns: `in_first_row + per_row * row`.
#[derive(Clone, Copy)]
pub struct DepthPlane<S: Simd> {
    pub in_first_row: Floats<S>,
    pub per_row: f32,
}

impl<S: Simd> DepthPlane<S> {
    #[inline(always)]
    pub fn upright(simd: S, depths: Floats<S>) -> Self {
        Self {
            in_first_row: Floats::splat(simd, 1.0) / depths,
            per_row: 0.0,
        }
    }

    /// A plane that is `drop` metres below the eye, and that vanishes at these rows.
    #[inline(always)]
    pub fn lying(camera: &RayCamera, drop: f32, horizon: Floats<S>) -> Self {
        let per_row = 1.0 / (drop * camera.focal_length);
        Self {
            in_first_row: (-horizon + 0.5) * per_row,
            per_row,
        }
    }

    #[inline(always)]
    pub fn in_row(&self, y: usize) -> Floats<S> {
        self.in_first_row + self.per_row * y as i32 as f32
    }
}

/// One entry in each list for each band.
#[derive(Default)]
pub struct DepthBuffer {
    tiles: Vec<[LaneBlock; BAND_ROWS]>,
    states: Vec<TileState>,
}

/// A tile is cleared only when it is first needed.
#[derive(Clone, Copy, PartialEq)]
enum TileState {
    Stale,
    InUse,
    /// In use, and nothing in it has a smaller inverse depth than this.
    Bounded(f32),
}

impl DepthBuffer {
    pub fn clear(&mut self, bands: usize) {
        self.tiles.resize(bands, Default::default());
        self.states.clear();
        self.states.resize(bands, TileState::Stale);
    }

    /// `None` if nothing has been painted in it.
    #[inline(always)]
    pub fn tile(&self, band: usize) -> Option<&[LaneBlock; BAND_ROWS]> {
        (self.states[band] != TileState::Stale).then(|| &self.tiles[band])
    }

    #[inline(always)]
    pub fn tile_mut(&mut self, band: usize) -> &mut [LaneBlock; BAND_ROWS] {
        if self.states[band] == TileState::Stale {
            self.states[band] = TileState::InUse;
            self.tiles[band] = Default::default();
        }
        &mut self.tiles[band]
    }

    /// Gives some pixels of a tile the depths of a plane.
    #[simd]
    pub fn write<S: Simd>(
        &mut self,
        simd: S,
        band: usize,
        pixels: Stencil<S>,
        plane: &DepthPlane<S>,
    ) {
        for (row, block) in self.tile_mut(band).iter_mut().enumerate() {
            let depths = plane.in_row(band * BAND_ROWS + row).bitcast();
            block.store(pixels.row(row).select(depths, block.load(simd)));
        }
    }

    /// Hierarchical occlusion culling: whether all of a tile is nearer than this inverse depth.
    #[inline(always)]
    pub fn hides<S: Simd>(
        &mut self,
        simd: S,
        camera: &RayCamera,
        band: usize,
        inverse_depth: f32,
    ) -> bool {
        match self.states[band] {
            TileState::Stale => false,
            TileState::Bounded(least) => least > inverse_depth,
            TileState::InUse => {
                let mut least = Floats::splat(simd, f32::MAX);
                for (y, block) in (band * BAND_ROWS..).zip(&self.tiles[band]) {
                    let painted: Floats<S> = block.load(simd).bitcast();
                    least = least.min(painted.max(camera.floor_inverse_depth(y)));
                }
                // Whatever is painted later is nearer, so the bound stays true.
                let least = least.reduce_min();
                self.states[band] = TileState::Bounded(least);
                least > inverse_depth
            }
        }
    }
}
