//! Paints one screen tile of all that stands still: the ground, then the props' shadows on it, then the props,
//! and at night the light of lamps. The full picture adds reflections and halos (`models`).

mod footing;
mod light;
mod models;
mod ridges;

use bevy::math::{IRect, IVec2, Vec2, Vec3};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use self::{
    footing::Footing,
    ridges::{RidgeSamples, has_ridge},
};
use super::{
    DrawSettings,
    baking::{RallyKey, RallySprites, RasterBuffers, Subject},
    ground::{Canvas, GroundPainter},
    heights, mosaic,
    projected::Role,
    raster::ROTATED_GRID,
    slopes::SlopeTile,
    soft_shadow,
    sprite::HeightSprite,
    surface::{Field, SurfaceTile},
};
use crate::{
    content::grid::rectangle,
    render::lanes::{LANES, LaneBlock, Words, with_alpha_of},
    world::rally::{Prop, RallyWorld},
};

/// In pixels.
pub const TILE_SIZE: IVec2 = IVec2::new(64, 32);
pub const BLOCKS_PER_ROW: usize = TILE_SIZE.x as usize / LANES;
pub const BLOCKS: usize = BLOCKS_PER_ROW * TILE_SIZE.y as usize;

/// Row by row, each with a height code in its top byte.
pub type TilePixels = [LaneBlock; BLOCKS];

/// The tiles that hold any of the plane's pixels from `first` to `last`, both included.
pub fn tiles_covering(first: IVec2, last: IVec2) -> impl Iterator<Item = IVec2> {
    rectangle(first.div_euclid(TILE_SIZE), last.div_euclid(TILE_SIZE) + 1)
}

/// A block's first pixel, from the corner of its tile.
#[inline(always)]
pub fn block_corner(block: usize) -> IVec2 {
    IVec2::new(
        (block % BLOCKS_PER_ROW * LANES) as i32,
        (block / BLOCKS_PER_ROW) as i32,
    )
}

/// All that one tile is painted from.
#[derive(Clone, Copy)]
pub struct TileContents<'a> {
    pub world: &'a RallyWorld,
    /// In pixels of the plane.
    pub corner: IVec2,
    /// Those of the props that reach into it.
    pub prop_indices: &'a [u32],
    pub sprites: &'a RallySprites,
}

impl<'a> TileContents<'a> {
    pub fn props(&self) -> impl Iterator<Item = &'a Prop> + use<'a> {
        let all = &self.world.props.all;
        self.prop_indices
            .iter()
            .map(|&index| &all[index as usize].0)
    }

    fn settings(&self) -> DrawSettings {
        self.sprites.cache.settings()
    }

    pub fn scale(&self) -> f32 {
        self.settings().scale
    }

    /// In its own pixels.
    pub fn bounds(&self) -> IRect {
        IRect::from_corners(IVec2::ZERO, TILE_SIZE)
    }

    /// Where a point of the world is among them.
    pub fn pixel_of(&self, point: Vec3) -> Vec2 {
        self.world.projection.to_plane(point) * self.scale() - self.corner.as_vec2()
    }
}

/// The tile that a thread painted last, and the buffers that it paints with.
pub struct TilePainter {
    pub pixels: TilePixels,
    /// A shadow map: each pixel's height is that of the highest thing that shades the ground there.
    pub shadows: TilePixels,
    /// On terrain, the elevation of what each pixel shows. It is a whole number, and not a top byte.
    pub elevations: TilePixels,
    /// Only in the full picture.
    pub surfaces: SurfaceTile,
    slopes: SlopeTile,
    buffers: RasterBuffers,
    ground: GroundPainter,
    ridge_samples: RidgeSamples,
    /// The part of a projected model that is in the tile.
    part_sprite: HeightSprite,
}

impl Default for TilePainter {
    fn default() -> Self {
        Self {
            pixels: [LaneBlock::default(); BLOCKS],
            shadows: [LaneBlock::default(); BLOCKS],
            elevations: [LaneBlock::default(); BLOCKS],
            surfaces: SurfaceTile::default(),
            slopes: SlopeTile::default(),
            buffers: RasterBuffers::default(),
            ground: GroundPainter::default(),
            ridge_samples: RidgeSamples::default(),
            part_sprite: HeightSprite::default(),
        }
    }
}

impl TilePainter {
    #[simd]
    pub fn paint<S: Simd>(&mut self, simd: S, tile: TileContents) {
        let world = tile.world;
        let is_full = tile.settings().is_full();
        self.find_slopes(simd, tile, Vec2::ZERO);
        let is_on_ridge =
            is_full && world.relief.is_some() && has_ridge(simd, &self.slopes, tile.scale());
        if is_on_ridge {
            self.sample_ridge(simd, tile);
        }
        self.paint_lit_ground(simd, tile, Vec2::ZERO);
        if is_on_ridge {
            let surfaces = &mut self.surfaces.blocks;
            (self.ridge_samples).blend(
                simd,
                tile.scale(),
                &self.slopes,
                &mut self.pixels,
                surfaces,
            );
        }

        if is_full {
            if self.surfaces.may_shine {
                self.paint_smooth_props(simd, Role::Reflection, tile);
            }
            self.paint_smooth_props(simd, Role::Model, tile);
        } else {
            self.paint_sprites(simd, Role::Model, tile);
        }

        for lamp in tile.props().filter(|prop| prop.is_lamp) {
            self.light_lamp(simd, lamp, tile);
        }
        if is_full {
            for prop in tile.props() {
                self.paint_halos(simd, prop, tile);
            }
        }
    }

    /// Here and below, each pixel is sampled at `offset` from its middle.
    #[inline(always)]
    fn find_slopes<S: Simd>(&mut self, simd: S, tile: TileContents, offset: Vec2) {
        if let Some(relief) = &tile.world.relief {
            let corner = tile.corner.as_vec2() + offset;
            (self.slopes).rasterise(simd, relief, tile.world.projection, corner, tile.scale());
        }
    }

    /// Paints and keeps the ground at each sample of a pixel, and leaves the slopes as they were.
    #[inline(always)]
    fn sample_ridge<S: Simd>(&mut self, simd: S, tile: TileContents) {
        for (sample, &offset) in ROTATED_GRID.iter().enumerate() {
            self.find_slopes(simd, tile, offset);
            self.paint_lit_ground(simd, tile, offset);
            (self.ridge_samples).keep(
                simd,
                sample,
                &self.slopes,
                &self.pixels,
                &self.surfaces.blocks,
            );
        }
        self.find_slopes(simd, tile, Vec2::ZERO);
    }

    #[simd]
    fn paint_lit_ground<S: Simd>(&mut self, simd: S, tile: TileContents, offset: Vec2) {
        self.paint_ground(simd, tile, offset);
        self.paint_sprites(simd, Role::Shadow, tile);
        self.light_ground(simd, tile.world, tile.settings().is_full());
    }

    #[inline(always)]
    fn paint_ground<S: Simd>(&mut self, simd: S, tile: TileContents, offset: Vec2) {
        let TileContents { world, corner, .. } = tile;
        let settings = tile.settings();
        if world.relief.is_some() {
            self.slopes
                .encode(simd, &mut self.elevations, &mut self.shadows);
        } else {
            self.shadows.fill(LaneBlock::default());
        }
        self.surfaces.may_shine = false;
        if settings.is_full() {
            self.surfaces.blocks.fill(LaneBlock::default());
        }

        let Some(tiling) = &world.land.tiling else {
            let slopes = world.relief.is_some().then_some(&self.slopes);
            let canvas = Canvas {
                pixels: &mut self.pixels,
                surfaces: &mut self.surfaces,
            };
            (self.ground).paint(
                simd,
                world,
                corner.as_vec2() + offset,
                settings,
                slopes,
                canvas,
            );
            return;
        };
        mosaic::paint(
            tiling,
            world.projection,
            corner,
            settings.scale,
            &mut self.pixels,
        );
        for (pixels, surfaces) in self.pixels.iter().zip(&mut self.surfaces.blocks) {
            let land = Words::splat(simd, 0);
            let sea = Field::Sea.set(land, Words::splat(simd, 256));
            surfaces.store(pixels.load(simd).simd_eq(0).select(sea, land));
        }
    }

    /// Paints the props' shadows, or in the classic picture the props.
    #[simd]
    fn paint_sprites<S: Simd>(&mut self, simd: S, role: Role, tile: TileContents) {
        let world = tile.world;
        let is_soft = tile.settings().is_full();
        let target = match role {
            Role::Shadow => &mut self.shadows,
            _ => &mut self.pixels,
        };
        for prop in tile.props() {
            let key = RallyKey::of_prop(prop, Subject::Prop).in_role(role);
            let foot = (world.projection.to_plane(prop.foot()) * tile.scale()).round();
            let from_foot = tile.corner - foot.as_ivec2();
            let Some(sprite) = tile.sprites.sprite_in_tile(
                simd.level(),
                world,
                key,
                from_foot,
                &mut self.part_sprite,
                &mut self.buffers,
            ) else {
                continue;
            };
            let footing = world.relief.as_ref().map(|_| Footing::of(prop, world));
            let elevations = &mut self.elevations;
            for_each_block(
                simd,
                sprite,
                from_foot,
                #[inline(always)]
                |block, own| {
                    let old = target[block].load(simd);
                    // Keeping the greater pixel is a depth test.
                    let joined = if is_soft {
                        soft_shadow::joined(own, old)
                    } else {
                        own.max(old)
                    };
                    target[block].store(match &footing {
                        None => joined,
                        Some(footing) if role == Role::Shadow => footing
                            .is_near(elevations[block].load(simd))
                            .select(joined, old),
                        Some(footing) => footing.stand(simd, own, old, &mut elevations[block]),
                    });
                },
            );
        }
    }
}

/// The height codes of `pixels`, with other colours.
#[inline(always)]
pub fn recoloured<S: Simd>(pixels: Words<S>, colours: Words<S>) -> Words<S> {
    with_alpha_of(pixels, colours)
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
