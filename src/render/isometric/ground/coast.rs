//! Ends the land at its edge, and hangs a cliff under that.
//!
//! The land is the union of its strokes, less the chasms, plus the causeways over them. The cliff is no geometry: each
//! of its strata is the land's own outline again, lower down the screen, painted wherever there is still a hole.

use fearless_simd::prelude::*;

use super::{
    COAST_NOISE_METRES, RIM_METRES,
    noise::{noise, wave},
    ramp,
    strokes::{FAR_METRES, GroundRegion, NearbyStroke, NearbyStrokes},
};
use crate::{
    content::Colour,
    render::{
        isometric::{
            heights,
            tile::{TilePixels, with_height},
        },
        lanes::{Floats, UnpackedColours, Words},
    },
    world::rally::{RallyWorld, land::GroundLayer},
};

const STRATUM_METRES: f32 = 1.1;
const STREAK_COLOUR: Colour = Colour::hex(0x141830);

/// How far within the land's edge the tile's middle is, before any noise. It is negative beyond the edge.
pub fn inland_metres(land: &[NearbyStroke]) -> f32 {
    let distance_to = |layer: GroundLayer| {
        let strokes = land.iter().filter(|stroke| stroke.layer == layer);
        strokes
            .map(|stroke| stroke.distance)
            .fold(FAR_METRES, f32::min)
    };
    -distance_to(GroundLayer::Land)
        .max(-distance_to(GroundLayer::Chasm))
        .min(distance_to(GroundLayer::Causeway))
}

/// Gives every pixel of a tile its height code. The cliff's first colour is that of the rim on top of the land.
/// `level` is `surface` without its terrain, which has fallen to 0 by the land's edge.
#[inline(always)]
pub fn cut<S: Simd>(
    simd: S,
    strokes: &mut NearbyStrokes,
    world: &RallyWorld,
    surface: GroundRegion,
    level: GroundRegion,
    pixels: &mut TilePixels,
) {
    let tint = Colour::from_rgb(world.weather.tint());
    for (stratum, &colour) in world.landscape.cliff.iter().enumerate() {
        let is_surface = stratum == 0;
        // What shows at a pixel from so far down is under the ground that is further up the screen.
        let region = if is_surface {
            surface
        } else {
            level.shifted(world.projection.behind() * (STRATUM_METRES * stratum as f32))
        };
        strokes.gather(world, &region);
        let land = strokes.of_land();
        if !is_surface && inland_metres(land) < -region.radius - COAST_NOISE_METRES {
            continue;
        }

        for (index, block) in pixels.iter_mut().enumerate() {
            let old = Words::load_array(simd, block.0);
            let is_hole = old.simd_lt(heights::CLIFF << heights::SHIFT);
            if !is_surface && !is_hole.any_true() {
                continue;
            }
            let [x, z] = region.places(simd, index);
            let distance = distance_from_land(simd, land, x, z);
            let is_land = distance.simd_lt(0.0);
            let new = if is_surface {
                let rim_shares = ramp(distance + RIM_METRES, 0.2, colour.opacity());
                let with_rim =
                    UnpackedColours::new(old).mix(UnpackedColours::splat(simd, colour), rim_shares);
                is_land.select(
                    with_height(with_rim, heights::GROUND),
                    Words::splat(simd, heights::HOLE),
                )
            } else {
                let rock = streaked(simd, colour.times(tint), x - z, stratum);
                (is_hole & is_land).select(with_height(rock, heights::CLIFF), old)
            };
            new.store_array(&mut block.0);
        }
    }
}

/// The signed distance from the land's ragged edge, which is negative on land.
#[inline(always)]
fn distance_from_land<S: Simd>(
    simd: S,
    strokes: &[NearbyStroke],
    x: Floats<S>,
    z: Floats<S>,
) -> Floats<S> {
    let mut to_land = Floats::splat(simd, FAR_METRES);
    let mut to_chasm = to_land;
    let mut to_causeway = to_land;
    for stroke in strokes {
        let distance = stroke.measure(x, z).distance;
        match stroke.layer {
            GroundLayer::Land => to_land = to_land.min(distance),
            GroundLayer::Chasm => to_chasm = to_chasm.min(distance),
            _ => to_causeway = to_causeway.min(distance),
        }
    }
    to_land.max(-to_chasm).min(to_causeway) + noise(x * 0.3, z * 0.3) * COAST_NOISE_METRES
}

/// Rock with upright streaks, which make it look faceted. `across` goes from left to right on the screen.
#[inline(always)]
fn streaked<S: Simd>(simd: S, colour: Colour, across: Floats<S>, stratum: usize) -> Words<S> {
    let waves = wave(across * 0.13 + stratum as f32 * 0.17) + wave(across * 0.31) * 0.6;
    UnpackedColours::splat(simd, colour).mix(
        UnpackedColours::splat(simd, STREAK_COLOUR),
        ramp(waves, 0.3, 0.16),
    )
}
