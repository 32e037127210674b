//! Paints one screen tile of all that stands still: the ground, then the props' shadows on it, then the props.

use bevy::math::{IVec2, Vec3};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{
    baking::{RallyKey, RallySprites, TileSpriteBuffers},
    ground::GroundPainter,
    heights, mosaic,
    sprite::HeightSprite,
};
use crate::{
    content::{Colour, grid::rectangle},
    render::lanes::{ColourTransform, LANES, LaneBlock, UnpackedColours, Words},
    world::rally::RallyWorld,
};

/// In pixels.
pub const TILE_SIZE: IVec2 = IVec2::new(64, 32);
pub const BLOCKS_PER_ROW: usize = TILE_SIZE.x as usize / LANES;
const BLOCKS: usize = BLOCKS_PER_ROW * TILE_SIZE.y as usize;

/// Row by row, each with a height code in its top byte.
pub type TilePixels = [LaneBlock; BLOCKS];

/// The tiles that hold any of the plane's pixels from `first` to `last`, both included.
pub fn tiles_covering(first: IVec2, last: IVec2) -> impl Iterator<Item = IVec2> {
    rectangle(first.div_euclid(TILE_SIZE), last.div_euclid(TILE_SIZE) + 1)
}

/// The tile that a thread painted last, and the buffers that it paints with.
pub struct TilePainter {
    pub pixels: TilePixels,
    /// A shadow map: each pixel's height is that of the highest thing that shades the ground there.
    pub shadows: TilePixels,
    ground: GroundPainter,
    sprite_buffers: TileSpriteBuffers,
}

impl Default for TilePainter {
    fn default() -> Self {
        Self {
            pixels: [LaneBlock::default(); BLOCKS],
            shadows: [LaneBlock::default(); BLOCKS],
            ground: GroundPainter::default(),
            sprite_buffers: TileSpriteBuffers::default(),
        }
    }
}

#[derive(Clone, Copy)]
enum PropPass {
    Shadows,
    Models,
}

impl TilePainter {
    /// `corner` is in pixels of the plane. `props` are the indices of those that reach into the tile.
    #[simd]
    pub fn paint<S: Simd>(
        &mut self,
        simd: S,
        world: &RallyWorld,
        corner: IVec2,
        props: &[u32],
        sprites: &RallySprites,
    ) {
        let settings = sprites.cache.settings();
        let sunlight = if let Some(tiling) = &world.land.tiling {
            mosaic::paint(
                tiling,
                world.projection,
                corner,
                settings.scale,
                &mut self.pixels,
            );
            // A mosaic's pictures have their light painted in.
            Colour::WHITE
        } else {
            self.ground
                .paint(simd, world, corner, settings, &mut self.pixels);
            Colour::from_rgb(world.light.on(Vec3::Y))
        };

        self.shadows.fill(LaneBlock::default());
        self.paint_props(simd, PropPass::Shadows, world, corner, props, sprites);
        self.light_ground(simd, sunlight, Colour::from_rgb(world.light.in_shadow()));
        self.paint_props(simd, PropPass::Models, world, corner, props, sprites);
    }

    #[inline(always)]
    fn paint_props<S: Simd>(
        &mut self,
        simd: S,
        pass: PropPass,
        world: &RallyWorld,
        corner: IVec2,
        props: &[u32],
        sprites: &RallySprites,
    ) {
        let scale = sprites.cache.settings().scale;
        for &index in props {
            let (prop, _) = &world.props.all[index as usize];
            let (key, target) = match pass {
                PropPass::Shadows => (RallyKey::of_prop(prop).shadow(), &mut self.shadows),
                PropPass::Models => (RallyKey::of_prop(prop), &mut self.pixels),
            };
            let foot = (world.projection.to_plane(prop.foot()) * scale)
                .round()
                .as_ivec2();
            let sprite = sprites.sprite_in_tile(
                simd.level(),
                world,
                key,
                corner - foot,
                &mut self.sprite_buffers,
            );
            keep_highest(simd, sprite, corner - foot, target);
        }
    }

    #[inline(always)]
    fn light_ground<S: Simd>(&mut self, simd: S, sunlight: Colour, shade: Colour) {
        // What lies flat on the ground casts no shadow.
        const LEAST_CASTER: u32 = (heights::MODEL_FOOT + 1) << heights::SHIFT;
        let in_sun = ColourTransform::new(sunlight, Colour(0), 0);
        let in_shade = ColourTransform::new(shade, Colour(0), 0);
        for (block, shadows) in self.pixels.iter_mut().zip(&self.shadows) {
            let pixels = Words::load_array(simd, block.0);
            let is_shaded = Words::load_array(simd, shadows.0).simd_gt(LEAST_CASTER);
            let lit = is_shaded.select(
                UnpackedColours::new(pixels).transformed(simd, &in_shade),
                UnpackedColours::new(pixels).transformed(simd, &in_sun),
            );
            let is_ground = (pixels >> heights::SHIFT).simd_eq(heights::GROUND);
            is_ground
                .select(with_height(lit, heights::GROUND), pixels)
                .store_array(&mut block.0);
        }
    }
}

/// Replaces the top bytes of some pixels with a height code.
#[inline(always)]
pub fn with_height<S: Simd>(pixels: Words<S>, code: u32) -> Words<S> {
    pixels & heights::COLOUR_BITS | (code << heights::SHIFT)
}

/// Paints a sprite with a depth test, by keeping the greater pixel. `tile_corner` is measured from the model's foot.
#[inline(always)]
fn keep_highest<S: Simd>(
    simd: S,
    sprite: &HeightSprite,
    tile_corner: IVec2,
    pixels: &mut TilePixels,
) {
    // Adding this takes a pixel of the tile to one of the sprite.
    let offset = tile_corner - sprite.corner;
    for y in (-offset.y).max(0)..(sprite.size.y - offset.y).min(TILE_SIZE.y) {
        let span = sprite.span(offset.y + y);
        let start = (span.start - offset.x).clamp(0, TILE_SIZE.x) as usize;
        let end = (span.end - offset.x).clamp(0, TILE_SIZE.x) as usize;
        if start >= end {
            continue;
        }
        for column in start / LANES..end.div_ceil(LANES) {
            let LaneBlock(block) = &mut pixels[y as usize * BLOCKS_PER_ROW + column];
            let own = sprite.load(simd, offset + IVec2::new((column * LANES) as i32, y));
            own.max(Words::load_array(simd, *block)).store_array(block);
        }
    }
}
