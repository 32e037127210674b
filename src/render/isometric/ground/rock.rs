//! Colours the open land of terrain by its height, and bares the rock where it is steep.

use fearless_simd::prelude::*;

use super::{
    noise::{noise, wave},
    ramp,
    strokes::GroundRegion,
};
use crate::{
    content::Colour,
    render::{
        isometric::{slopes::SlopeTile, tile::TilePixels},
        lanes::{UnpackedColours, round_to_whole},
    },
    world::rally::RallyWorld,
};

/// Rock shows from about this slope.
const ROCKY_SLOPE: f32 = 0.8;
/// How far noise moves that limit.
const ROCKY_NOISE: f32 = 0.14;
/// The height of a pair of layers in the rock.
const STRATA_METRES: f32 = 2.6;
/// The land is tinted in bands of this height. Each darkens towards its top, so they show its shape as contour lines do.
const CONTOUR_METRES: f32 = 2.5;
const CONTOUR_COLOUR: Colour = Colour::hex(0x183048);
const CONTOUR_OPACITY: f32 = 0.13;

#[inline(always)]
pub fn paint<S: Simd>(
    simd: S,
    world: &RallyWorld,
    region: &GroundRegion,
    slopes: &SlopeTile,
    pixels: &mut TilePixels,
) {
    let landscape = &world.landscape;
    let under_rim = |layer: usize| landscape.cliff[layer.min(landscape.cliff.len() - 1)];
    let [light, dark] = landscape.rock.unwrap_or([under_rim(1), under_rim(2)]);
    let highest = world.relief.as_ref().map_or(0.0, |relief| relief.highest);
    let bands = (highest / CONTOUR_METRES).max(1.0);

    for (index, block) in pixels.iter_mut().enumerate() {
        let slopes = slopes.load(simd, index);
        let contours = slopes.height * (1.0 / CONTOUR_METRES);
        let band = round_to_whole(contours);
        let mut colours = UnpackedColours::new(block.load(simd)).mix(
            UnpackedColours::splat(simd, landscape.summit),
            ramp(band, bands, landscape.summit.opacity()),
        );
        colours = UnpackedColours::new(colours).mix(
            UnpackedColours::splat(simd, CONTOUR_COLOUR),
            ramp(contours - band + 0.2, 0.7, CONTOUR_OPACITY),
        );

        if slopes
            .steepness
            .simd_gt(ROCKY_SLOPE - ROCKY_NOISE)
            .any_true()
        {
            let [x, z] = region.places(simd, index);
            let roughness = noise(x, z);
            let layers = wave(slopes.height * (1.0 / STRATA_METRES) + roughness * 0.08);
            let rock = UnpackedColours::splat(simd, light)
                .mix(UnpackedColours::splat(simd, dark), ramp(layers, 0.15, 1.0));
            let bareness = slopes.steepness + roughness * ROCKY_NOISE - ROCKY_SLOPE;
            colours = UnpackedColours::new(colours)
                .mix(UnpackedColours::new(rock), ramp(bareness, 0.03, 1.0));
        }
        block.store(colours);
    }
}
