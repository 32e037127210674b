//! Smooths the skyline of a hill against what lies behind it, by adaptive supersampling.
//!
//! Few tiles hold such an edge. The ground of those is painted again for each sample of a pixel, and a pixel takes in
//! those of its samples that fall on the other side.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{BLOCKS, BLOCKS_PER_ROW, TilePixels, recoloured};
use crate::render::{
    isometric::{
        heights,
        raster::{MAX_SAMPLES, shares_of},
        slopes::SlopeTile,
        surface::{Field, complement},
    },
    lanes::{Floats, LaneBlock, UnpackedColours, Words},
};

/// Land that is higher than its neighbour by as much as so many pixels show is in front of it.
const STEP_PIXELS: f32 = 6.0;

/// The lit ground at one sample of 16 pixels.
#[derive(Clone, Copy, Default)]
struct SampleBlock {
    pixels: LaneBlock,
    surfaces: LaneBlock,
    /// The bits of the land's heights.
    heights: LaneBlock,
}

/// For each block of a tile, its samples.
#[derive(Default)]
pub struct RidgeSamples(Vec<[SampleBlock; MAX_SAMPLES]>);

/// Whether one part of a tile's terrain hides another. There are `scale` pixels to a metre of the plane.
#[simd]
pub fn has_ridge<S: Simd>(simd: S, slopes: &SlopeTile, scale: f32) -> bool {
    let mut greatest = Floats::splat(simd, 0.0);
    for block in BLOCKS_PER_ROW..BLOCKS {
        let above = slopes.load(simd, block - BLOCKS_PER_ROW).height;
        greatest = greatest.max(slopes.load(simd, block).height - above);
    }
    greatest.reduce_max() * scale > STEP_PIXELS
}

impl RidgeSamples {
    /// Keeps a tile that has been painted at one sample of its pixels.
    #[simd]
    pub fn keep<S: Simd>(
        &mut self,
        simd: S,
        sample: usize,
        slopes: &SlopeTile,
        pixels: &TilePixels,
        surfaces: &TilePixels,
    ) {
        self.0.resize(BLOCKS, Default::default());
        for (block, samples) in self.0.iter_mut().enumerate() {
            let kept = &mut samples[sample];
            kept.pixels = pixels[block];
            kept.surfaces = surfaces[block];
            kept.heights
                .store::<S>(slopes.load(simd, block).height.bitcast());
        }
    }

    /// Blends the samples into the same tile, painted at the middles of its pixels.
    #[simd]
    pub fn blend<S: Simd>(
        &self,
        simd: S,
        scale: f32,
        slopes: &SlopeTile,
        pixels: &mut TilePixels,
        surfaces: &mut TilePixels,
    ) {
        let none = Words::splat(simd, 0);
        for (block, samples) in self.0.iter().enumerate() {
            let own = pixels[block].load(simd);
            let own_surfaces = surfaces[block].load(simd);
            let own_height = slopes.load(simd, block).height;

            // A running average, in which each sample counts by how much of it is not sea.
            let mut colours = own;
            let mut total = none;
            for sample in samples {
                let height: Floats<S> = sample.heights.load(simd).bitcast();
                let is_across = (height - own_height)
                    .abs()
                    .simd_gt(STEP_PIXELS / 2.0 / scale);
                let sea =
                    Field::Sea.get(is_across.select(sample.surfaces.load(simd), own_surfaces));
                let weights = complement(sea) >> MAX_SAMPLES.ilog2();
                total += weights;
                let added = UnpackedColours::new(is_across.select(sample.pixels.load(simd), own));
                colours = UnpackedColours::new(colours).mix(added, shares_of(weights, total));
            }

            let blended = Field::Sea.set(own_surfaces, complement(total));
            let is_sea = Field::Sea.get(blended).simd_eq(256);
            let coded = own.max(Words::splat(simd, heights::CLIFF << heights::SHIFT));
            pixels[block].store(is_sea.select(none, recoloured(coded, colours)));
            surfaces[block].store(blended);
        }
    }
}
