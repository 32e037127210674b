//! Ends the land at its edge, and hangs a cliff under that.
//!
//! The land is the union of its strokes, less the chasms, plus the causeways over them. The cliff is no geometry: each
//! of its strata is the land's own outline again, lower down the screen, painted wherever there is still a hole.

use fearless_simd::prelude::*;

use super::{
    COAST_NOISE_METRES, Canvas, EDGE_PIXELS, RIM_METRES, coverage,
    noise::{noise, wave},
    ramp,
    strokes::{FAR_METRES, GroundRegion, NearbyStroke, NearbyStrokes},
};
use crate::{
    content::Colour,
    render::{
        isometric::{
            DrawSettings, heights,
            raster::shares_of,
            surface::{Field, complement},
            tile::{recoloured, with_height},
        },
        lanes::{Floats, LaneBlock, UnpackedColours, Words},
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

/// Land whose edge is further than this from the middle of a region does not show in it.
pub fn reach(region: &GroundRegion, settings: DrawSettings) -> f32 {
    region.radius + COAST_NOISE_METRES + EDGE_PIXELS / settings.scale
}

/// Gives every pixel of a tile its height code. The cliff's first colour is that of the rim on top of the land.
/// `level` is `surface` without its terrain, which has fallen to 0 by the land's edge.
#[inline(always)]
pub fn cut<S: Simd>(
    simd: S,
    strokes: &mut NearbyStrokes,
    world: &RallyWorld,
    [surface, level]: [GroundRegion; 2],
    settings: DrawSettings,
    canvas: &mut Canvas,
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
        if !is_surface && inland_metres(land) < -reach(&region, settings) {
            continue;
        }

        let blocks = canvas.pixels.iter_mut().zip(&mut canvas.surfaces.blocks);
        for (index, (block, surfaces)) in blocks.enumerate() {
            let old = block.load(simd);
            let is_hole = old.simd_lt(heights::CLIFF << heights::SHIFT);
            let shows_sea = if settings.is_full() {
                Field::Sea.is_in_any(surfaces.load(simd))
            } else {
                is_hole.any_true()
            };
            if !is_surface && !shows_sea {
                continue;
            }
            let [x, z] = region.places(simd, index);
            let distance = distance_from_land(simd, land, x, z);
            let new = if is_surface {
                let rim_shares = ramp(distance + RIM_METRES, 0.2, colour.opacity());
                let with_rim =
                    UnpackedColours::new(old).mix(UnpackedColours::splat(simd, colour), rim_shares);
                with_height(with_rim, heights::GROUND)
            } else {
                with_height(
                    streaked(simd, colour.times(tint), x - z, stratum),
                    heights::CLIFF,
                )
            };

            let behind = if is_surface {
                Words::splat(simd, heights::HOLE)
            } else {
                old
            };
            block.store(if settings.is_full() {
                lay_behind(simd, behind, new, coverage(distance, settings), surfaces)
            } else if is_surface {
                distance.simd_lt(0.0).select(new, behind)
            } else {
                (is_hole & distance.simd_lt(0.0)).select(new, behind)
            });
        }
    }
}

/// Lays `new` pixels behind the `old`, so that they fill what those leave open, up to their own coverage.
#[inline(always)]
fn lay_behind<S: Simd>(
    simd: S,
    old: Words<S>,
    new: Words<S>,
    covered: Words<S>,
    surfaces: &mut LaneBlock,
) -> Words<S> {
    let is_hole = old.simd_eq(heights::HOLE);
    let old_surfaces = surfaces.load(simd);
    let old_sea = is_hole.select(Words::splat(simd, 256), Field::Sea.get(old_surfaces));
    let new_surfaces = Field::Sea.set(old_surfaces, old_sea.min(complement(covered)));
    let sea = Field::Sea.get(new_surfaces);
    // Nothing shines where there is no ground.
    let is_sea = sea.simd_eq(256);
    surfaces.store(is_sea.select(new_surfaces & Field::Sea.bits(), new_surfaces));

    let weights = shares_of(complement(old_sea), complement(sea));
    let colours = UnpackedColours::new(new).mix(UnpackedColours::new(old), weights);
    is_sea.select(old, recoloured(is_hole.select(new, old), colours))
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
