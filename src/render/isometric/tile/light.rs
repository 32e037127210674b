//! Lights a tile: its ground by the sun and its shadow map, and all of it by lamps.

use bevy::math::{Vec2, Vec3};
use fearless_simd::prelude::*;

use super::{TileContents, TilePainter, block_corner, recoloured, with_height};
use crate::{
    content::Colour,
    render::{
        isometric::{
            heights,
            lights::LightPool,
            slopes::SlopeLight,
            soft_shadow,
            surface::{Field, complement},
        },
        lanes::{ColourTransform, UnpackedColours, Words, truncate, vectors::to_floats},
    },
    world::rally::{LAMP_METRES, Prop, RallyWorld},
};

/// What lies flat on the ground casts no shadow.
const LEAST_CASTER: u32 = (heights::MODEL_FOOT + 1) << heights::SHIFT;

impl TilePainter {
    #[inline(always)]
    pub(super) fn light_ground<S: Simd>(&mut self, simd: S, world: &RallyWorld, is_soft: bool) {
        // A mosaic's pictures have their light painted in.
        let sunlight = match world.land.tiling {
            Some(_) => world.weather.tint(),
            None => world.light.on(Vec3::Y),
        };
        let [in_sun, in_shade] = [sunlight, world.light.in_shadow()]
            .map(|light| ColourTransform::new(Colour::from_rgb(light), Colour(0), 0));
        let slope_light = world.relief.as_ref().map(|_| SlopeLight::new(&world.light));

        for (index, block) in self.pixels.iter_mut().enumerate() {
            let pixels = block.load(simd);
            let shadows = self.shadows[index].load(simd);
            let mut shade = if is_soft {
                soft_shadow::shade(shadows)
            } else {
                (shadows.simd_gt(LEAST_CASTER))
                    .select(Words::splat(simd, 256), Words::splat(simd, 0))
            };

            let mut lit = if let Some(light) = &slope_light {
                let slopes = self.slopes.load(simd, index);
                let sunlit = slopes.sunlit_share() * (to_floats(complement(shade)) * (1.0 / 256.0));
                shade = complement(truncate(sunlit * 256.0));
                light.apply(simd, pixels, slopes, sunlit)
            } else {
                let colours = UnpackedColours::new(pixels);
                let shaded = UnpackedColours::new(colours.transformed(simd, &in_shade));
                UnpackedColours::new(colours.transformed(simd, &in_sun)).mix(shaded, shade)
            };
            if is_soft {
                lit = soft_shadow::occluded(simd, lit, soft_shadow::occlusion(shadows));
                let surfaces = &mut self.surfaces.blocks[index];
                surfaces.store(Field::Shade.set(surfaces.load(simd), shade));
            }
            let is_ground = (pixels >> heights::SHIFT).simd_eq(heights::GROUND);
            block.store(is_ground.select(with_height(lit, heights::GROUND), pixels));
        }
    }

    #[inline(always)]
    pub(super) fn light_lamp<S: Simd>(&mut self, simd: S, lamp: &Prop, tile: TileContents) {
        let radius = LAMP_METRES * tile.scale();
        let down = Vec2::Y * (radius * tile.world.projection.sin);
        let pool = LightPool::new(tile.pixel_of(lamp.foot()), Vec2::X * radius, down, 1.0);
        for (index, block) in self.pixels.iter_mut().enumerate() {
            let pixels = block.load(simd);
            block.store(recoloured(
                pixels,
                pool.apply(simd, pixels, block_corner(index)),
            ));
        }
    }
}
