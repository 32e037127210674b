//! Colours the open land of terrain by its height, and bares the rock where it is steep.

use std::f32::consts::FRAC_1_SQRT_2;

use fearless_simd::prelude::*;

use super::{
    EDGE_PIXELS,
    noise::{hash, noise},
    ramp,
    strokes::GroundRegion,
};
use crate::{
    content::Colour,
    render::{
        isometric::{DrawSettings, slopes::SlopeTile, tile::TilePixels},
        lanes::{Floats, UnpackedColours, Words, round_to_whole},
    },
    world::rally::RallyWorld,
};

/// Rock shows from about this slope.
const ROCKY_SLOPE: f32 = 0.8;
/// How far noise moves that limit.
const ROCKY_NOISE: f32 = 0.14;
/// Bare rock is broken into upright pillars of this width, and each pillar into blocks of this height.
const PILLAR_METRES: f32 = 4.2;
const BLOCK_METRES: f32 = 3.4;
const LEDGE_COLOUR: Colour = Colour::hex(0xfff8e8);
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
    settings: DrawSettings,
    pixels: &mut TilePixels,
) {
    let landscape = &world.landscape;
    let under_rim = |layer: usize| landscape.cliff[layer.min(landscape.cliff.len() - 1)];
    let rock_colours = landscape.rock.unwrap_or([under_rim(1), under_rim(2)]);
    let highest = world.relief.as_ref().map_or(0.0, |relief| relief.highest);
    let bands = (highest / CONTOUR_METRES).max(1.0);
    let edge_metres = settings.is_full().then(|| EDGE_PIXELS / settings.scale);

    for (index, block) in pixels.iter_mut().enumerate() {
        let slopes = slopes.load(simd, index);
        let contours = slopes.height * (1.0 / CONTOUR_METRES);
        let mut band = round_to_whole(contours);
        let mut darkness = contours - band + 0.2;
        if let Some(metres) = edge_metres {
            // The top of a band blends into the foot of the next.
            let width = (slopes.steepness.min(0.5) * (metres / CONTOUR_METRES)).max(1e-4);
            let in_next = ((contours - band - 0.5) / width + 1.0).max(0.0);
            band += in_next;
            darkness -= darkness * in_next;
        }
        let mut colours = UnpackedColours::new(block.load(simd)).mix(
            UnpackedColours::splat(simd, landscape.summit),
            ramp(band, bands, landscape.summit.opacity()),
        );
        colours = UnpackedColours::new(colours).mix(
            UnpackedColours::splat(simd, CONTOUR_COLOUR),
            ramp(darkness, 0.7, CONTOUR_OPACITY),
        );

        if slopes
            .steepness
            .simd_gt(ROCKY_SLOPE - ROCKY_NOISE)
            .any_true()
        {
            let rock = Rock::at(region.places(simd, index), slopes.height);
            let bareness = slopes.steepness + rock.variety * (2.0 * ROCKY_NOISE) - ROCKY_SLOPE;
            let mut blocks = rock.colours(simd, rock_colours);
            if let Some(metres) = edge_metres {
                blocks = rock.with_smooth_joints(simd, blocks, rock_colours, metres);
            }
            colours = UnpackedColours::new(colours)
                .mix(UnpackedColours::new(blocks), ramp(bareness, 0.02, 1.0));
        }
        block.store(colours);
    }
}

/// Where 16 pixels are on their blocks of rock. Each field runs from -0.5 to 0.5.
struct Rock<S: Simd> {
    across: Floats<S>,
    up: Floats<S>,
    /// A random number for each block.
    variety: Floats<S>,
}

impl<S: Simd> Rock<S> {
    /// The pillars stand side by side in the picture, whichever way the slope faces.
    #[inline(always)]
    fn at([x, z]: [Floats<S>; 2], height: Floats<S>) -> Self {
        let roughness = noise(x, z);
        let pillars = (x - z) * (FRAC_1_SQRT_2 / PILLAR_METRES) + roughness * 0.22;
        let pillar = round_to_whole(pillars);
        let across = pillars - pillar;
        // Each pillar's joints are at heights of their own, and dip from its middle.
        let blocks = height * (1.0 / BLOCK_METRES) + hash(pillar) - across.abs() * 0.3;
        let block = round_to_whole(blocks);
        Self {
            across,
            up: blocks - block,
            variety: hash(pillar * 7.0 + block * 3.0),
        }
    }

    /// Fades each block to the average tone over the last half of `edge_metres`, so that no joint is a step.
    #[inline(always)]
    fn with_smooth_joints(
        &self,
        simd: S,
        colours: Words<S>,
        [light, dark]: [Colour; 2],
        edge_metres: f32,
    ) -> Words<S> {
        let from_side = (-self.across.abs() + 0.5) * PILLAR_METRES;
        let from_end = (-self.up.abs() + 0.5) * BLOCK_METRES;
        let shares = ramp(from_side.min(from_end), edge_metres / 2.0, 1.0);
        UnpackedColours::splat(simd, light.lerp(dark, 0.5))
            .mix(UnpackedColours::new(colours), shares)
    }

    /// Each block has a tone of its own, a shaded side, a bright ledge on top and a crack under it.
    #[inline(always)]
    fn colours(&self, simd: S, [light, dark]: [Colour; 2]) -> Words<S> {
        let mut colours = UnpackedColours::splat(simd, light).mix(
            UnpackedColours::splat(simd, dark),
            ramp(self.variety + 0.5, 1.0, 1.0),
        );
        let shaded_side = self.across - self.variety * 0.4 - 0.1;
        for (colour, share) in [
            (CONTOUR_COLOUR, ramp(shaded_side, 0.02, 0.2)),
            (LEDGE_COLOUR, ramp(self.up - 0.3, 0.02, 0.28)),
            (CONTOUR_COLOUR, ramp(-self.up - 0.38, 0.02, 0.25)),
        ] {
            let tint = UnpackedColours::splat(simd, colour);
            colours = UnpackedColours::new(colours).mix(tint, share);
        }
        colours
    }
}
