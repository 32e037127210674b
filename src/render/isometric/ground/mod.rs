//! Paints a tile's ground from signed distance fields, so that its curves are as sharp at any size of frame.
//!
//! The ground is described by strokes, which are rounded rectangles in layers (`strokes`). The open land is painted
//! first. Then each layer of fields, roads and patches is blended over it, by each pixel's distance from the nearest
//! of its strokes (`surfaces`). Last, what is beyond the land's edge is cut away, and the cliff is hung there (`coast`).
//! On terrain, the open land is tinted by its height, and is rock where it is steep (`rock`).
//! Noise added to a distance makes an edge ragged (`noise`). In the full picture, water and wet roads shine (`gloss`).

mod coast;
mod gloss;
mod noise;
mod rock;
mod strokes;
mod surfaces;

use bevy::math::Vec2;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use self::strokes::{GroundRegion, NearbyStroke, NearbyStrokes};
use super::{
    DrawSettings, heights,
    slopes::SlopeTile,
    surface::SurfaceTile,
    tile::{TilePixels, with_height},
};
use crate::{
    render::lanes::{Floats, Words, truncate},
    world::rally::RallyWorld,
};

/// The width of the band of another colour round each surface, and inside the land's edge.
const RIM_METRES: f32 = 1.0;
/// How far noise can move the land's edge.
const COAST_NOISE_METRES: f32 = 1.6;

/// In the full picture, an edge is anti-aliased over this width. The ground is foreshortened, so on the screen it is less.
const EDGE_PIXELS: f32 = 1.7;

/// What the ground of a tile is painted into.
pub struct Canvas<'a> {
    pub pixels: &'a mut TilePixels,
    pub surfaces: &'a mut SurfaceTile,
}

/// Holds buffers that are reused from tile to tile.
#[derive(Default)]
pub struct GroundPainter {
    strokes: NearbyStrokes,
}

impl GroundPainter {
    /// `corner` is in pixels of the plane. The ground is left unlit.
    #[simd]
    pub fn paint<S: Simd>(
        &mut self,
        simd: S,
        world: &RallyWorld,
        corner: Vec2,
        settings: DrawSettings,
        slopes: Option<&SlopeTile>,
        canvas: Canvas,
    ) {
        let mut canvas = canvas;
        let level = GroundRegion::of_tile(world, corner, settings.scale);
        let region = match slopes {
            Some(slopes) => level.on_slopes(simd, slopes),
            None => level,
        };
        self.strokes.gather(world, &region);
        let inland_metres = coast::inland_metres(self.strokes.of_land());

        let may_have_land = inland_metres > -coast::reach(&region, settings);
        if may_have_land {
            paint_surfaces(
                simd,
                self.strokes.of_surfaces(),
                world,
                &region,
                settings,
                &mut canvas,
            );
        }

        let may_have_coast = inland_metres < coast::reach(&region, settings) + RIM_METRES;
        if may_have_coast {
            coast::cut(
                simd,
                &mut self.strokes,
                world,
                [region, level],
                settings,
                &mut canvas,
            );
        } else {
            for block in canvas.pixels {
                with_height(Words::load_array(simd, block.0), heights::GROUND)
                    .store_array(&mut block.0);
            }
        }
    }
}

/// Paints the open land and the layers on it, but none that is under a layer that covers the whole tile.
#[inline(always)]
fn paint_surfaces<S: Simd>(
    simd: S,
    strokes: &[NearbyStroke],
    world: &RallyWorld,
    region: &GroundRegion,
    settings: DrawSettings,
    canvas: &mut Canvas,
) {
    let covers_tile = |stroke: &&NearbyStroke| {
        stroke.distance + region.radius + world.paints[&stroke.layer].ragged + RIM_METRES < 0.0
    };
    let covering_layer = strokes.iter().rfind(covers_tile).map(|stroke| stroke.layer);
    if covering_layer.is_none() {
        surfaces::paint_open_land(simd, world, region, settings, canvas.pixels);
        if let Some(slopes) = region.slopes {
            rock::paint(simd, world, region, slopes, settings, canvas.pixels);
        }
    }
    for strokes in strokes.chunk_by(|a, b| a.layer == b.layer) {
        if covering_layer.is_none_or(|covering| strokes[0].layer >= covering) {
            surfaces::paint_layer(simd, strokes, world, region, settings, canvas);
        }
    }
}

/// A share for blending, in 256ths, which rises from none where `value` is 0 to `opacity` where it is `full_at`.
#[inline(always)]
fn ramp<S: Simd>(value: Floats<S>, full_at: f32, opacity: f32) -> Words<S> {
    truncate((value * (1.0 / full_at)).max(0.0).min(1.0) * (256.0 * opacity))
}

/// How much of each pixel is inside an edge, in 256ths, given its middle's signed distance from that edge.
#[inline(always)]
fn coverage<S: Simd>(distance: Floats<S>, settings: DrawSettings) -> Words<S> {
    let width = EDGE_PIXELS / settings.scale;
    ramp(-distance + width / 2.0, width, 1.0)
}
