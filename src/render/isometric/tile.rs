//! Paints one screen tile of all that stands still: the ground, then the props' shadows on it, then the props,
//! and at night the light of lamps.

use bevy::math::{IVec2, Vec2, Vec3};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{
    baking::{RallyKey, RallySprites, TileSpriteBuffers},
    ground::GroundPainter,
    heights,
    lights::LightPool,
    mosaic,
    slopes::{SlopeLight, SlopeTile},
    sprite::HeightSprite,
};
use crate::{
    content::{Colour, grid::rectangle},
    render::lanes::{ColourTransform, Floats, LANES, LaneBlock, UnpackedColours, Words},
    world::rally::{LAMP_METRES, Prop, RallyWorld},
};

/// In pixels.
pub const TILE_SIZE: IVec2 = IVec2::new(64, 32);
pub const BLOCKS_PER_ROW: usize = TILE_SIZE.x as usize / LANES;
pub const BLOCKS: usize = BLOCKS_PER_ROW * TILE_SIZE.y as usize;

/// What lies flat on the ground casts no shadow.
const LEAST_CASTER: u32 = (heights::MODEL_FOOT + 1) << heights::SHIFT;
/// On terrain, a prop's shadow falls only on land that is within this many steps of its own elevation.
const SHADOW_REACH_STEPS: u32 = 60;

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
    /// On terrain, the elevation of what each pixel shows. It is a whole number, and not a top byte.
    pub elevations: TilePixels,
    slopes: SlopeTile,
    ground: GroundPainter,
    sprite_buffers: TileSpriteBuffers,
}

impl Default for TilePainter {
    fn default() -> Self {
        Self {
            pixels: [LaneBlock::default(); BLOCKS],
            shadows: [LaneBlock::default(); BLOCKS],
            elevations: [LaneBlock::default(); BLOCKS],
            slopes: SlopeTile::default(),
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
        if let Some(relief) = &world.relief {
            self.slopes
                .rasterise(simd, relief, world.projection, corner, settings.scale);
            self.slopes
                .encode(simd, &mut self.elevations, &mut self.shadows);
        } else {
            self.shadows.fill(LaneBlock::default());
        }

        let sunlight = if let Some(tiling) = &world.land.tiling {
            mosaic::paint(
                tiling,
                world.projection,
                corner,
                settings.scale,
                &mut self.pixels,
            );
            // A mosaic's pictures have their light painted in.
            Colour::from_rgb(world.weather.tint())
        } else {
            let slopes = world.relief.is_some().then_some(&self.slopes);
            self.ground
                .paint(simd, world, corner, settings, slopes, &mut self.pixels);
            Colour::from_rgb(world.light.on(Vec3::Y))
        };

        self.paint_props(simd, PropPass::Shadows, world, corner, props, sprites);
        if world.relief.is_some() {
            self.light_slopes(simd, &SlopeLight::new(&world.light));
        } else {
            self.light_ground(simd, sunlight, Colour::from_rgb(world.light.in_shadow()));
        }
        self.paint_props(simd, PropPass::Models, world, corner, props, sprites);

        for &index in props {
            let (prop, _) = &world.props.all[index as usize];
            if prop.is_lamp {
                self.light_lamp(simd, world, prop, corner, settings.scale);
            }
        }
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
            if world.relief.is_some() {
                let footing = Footing::of(prop, world);
                let elevations = &mut self.elevations;
                for_each_block(
                    simd,
                    sprite,
                    corner - foot,
                    #[inline(always)]
                    |block, own| {
                        footing.paint(simd, pass, own, &mut target[block], &mut elevations[block])
                    },
                );
            } else {
                // Keeping the greater pixel is a depth test.
                for_each_block(
                    simd,
                    sprite,
                    corner - foot,
                    #[inline(always)]
                    |block, own| {
                        let highest = own.max(target[block].load(simd));
                        target[block].store(highest);
                    },
                );
            }
        }
    }

    #[inline(always)]
    fn light_slopes<S: Simd>(&mut self, simd: S, light: &SlopeLight) {
        for (index, block) in self.pixels.iter_mut().enumerate() {
            let pixels = block.load(simd);
            let is_shaded = self.shadows[index].load(simd).simd_gt(LEAST_CASTER);
            let in_open = is_shaded.select(Floats::splat(simd, 0.0), Floats::splat(simd, 1.0));
            let lit = light.apply(simd, pixels, self.slopes.load(simd, index), in_open);
            let is_ground = (pixels >> heights::SHIFT).simd_eq(heights::GROUND);
            block.store(is_ground.select(with_height(lit, heights::GROUND), pixels));
        }
    }

    #[inline(always)]
    fn light_lamp<S: Simd>(
        &mut self,
        simd: S,
        world: &RallyWorld,
        lamp: &Prop,
        corner: IVec2,
        scale: f32,
    ) {
        let middle = world.projection.to_plane(lamp.foot()) * scale - corner.as_vec2();
        let radius = LAMP_METRES * scale;
        let down = Vec2::Y * (radius * world.projection.sin);
        let pool = LightPool::new(middle, Vec2::X * radius, down, 1.0);
        for (index, block) in self.pixels.iter_mut().enumerate() {
            let at = IVec2::new(
                (index % BLOCKS_PER_ROW * LANES) as i32,
                (index / BLOCKS_PER_ROW) as i32,
            );
            let pixels = block.load(simd);
            block.store(recoloured(pixels, pool.apply(simd, pixels, at)));
        }
    }

    #[inline(always)]
    fn light_ground<S: Simd>(&mut self, simd: S, sunlight: Colour, shade: Colour) {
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

/// Where a prop stands on terrain.
struct Footing {
    /// In steps of height code.
    elevation: u32,
    /// Its pixels below this height code are in the land's shadow.
    top_of_shade: u32,
    shade: ColourTransform,
}

impl Footing {
    fn of(prop: &Prop, world: &RallyWorld) -> Self {
        let vertex = (world.relief.as_ref()).map(|relief| relief.vertex_near(prop.at.as_vec2()));
        let shade_metres = vertex.map_or(0.0, |vertex| vertex.shade_metres);
        Self {
            elevation: heights::steps(prop.elevation) as u32,
            top_of_shade: heights::code_at_least(shade_metres, heights::HOLE),
            shade: ColourTransform::new(world.light.shadowing(), Colour(0), 0),
        }
    }

    /// Paints a block of the prop's sprite, or of its shadow's, wherever the land does not hide it.
    #[inline(always)]
    fn paint<S: Simd>(
        &self,
        simd: S,
        pass: PropPass,
        own: Words<S>,
        target: &mut LaneBlock,
        elevations: &mut LaneBlock,
    ) {
        let old = target.load(simd);
        let old_elevations = elevations.load(simd);
        if let PropPass::Shadows = pass {
            let is_near = (old_elevations + SHADOW_REACH_STEPS).simd_gt(self.elevation)
                & old_elevations.simd_lt(self.elevation + SHADOW_REACH_STEPS);
            target.store(is_near.select(own.max(old), old));
            return;
        }

        let code = own >> heights::SHIFT;
        let is_shown = code.simd_gt(heights::HOLE)
            & (code + self.elevation).simd_ge((old >> heights::SHIFT) + old_elevations);
        let shaded = recoloured(
            own,
            UnpackedColours::new(own).transformed(simd, &self.shade),
        );
        target.store(is_shown.select(code.simd_lt(self.top_of_shade).select(shaded, own), old));
        elevations.store(is_shown.select(Words::splat(simd, self.elevation), old_elevations));
    }
}

/// The height codes of `pixels`, with other colours.
#[inline(always)]
fn recoloured<S: Simd>(pixels: Words<S>, colours: Words<S>) -> Words<S> {
    pixels & !heights::COLOUR_BITS | colours & heights::COLOUR_BITS
}

/// Replaces the top bytes of some pixels with a height code.
#[inline(always)]
pub fn with_height<S: Simd>(pixels: Words<S>, code: u32) -> Words<S> {
    pixels & heights::COLOUR_BITS | (code << heights::SHIFT)
}

/// Visits each block of a tile that a sprite reaches, with the sprite's pixels there. `tile_corner` is measured from the model's foot.
#[inline(always)]
fn for_each_block<S: Simd>(
    simd: S,
    sprite: &HeightSprite,
    tile_corner: IVec2,
    mut visit: impl FnMut(usize, Words<S>),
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
            let own = sprite.load(simd, offset + IVec2::new((column * LANES) as i32, y));
            visit(y as usize * BLOCKS_PER_ROW + column, own);
        }
    }
}
