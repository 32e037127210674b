//! Draws one tile of the plane in its three layers: base, shadow and object.

use bevy::math::IVec2;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{
    bakery::{Bakery, Order, Part},
    ground::Ground,
    mosaic,
    sprite::Sprite,
    window::{FOOT, GROUND, TILE},
};
use crate::{
    content::Colour,
    render::lanes::{Block, Grade, LANES, Split, Words},
    world::rally::RallyWorld,
};

pub const ACROSS: usize = TILE.x as usize / LANES;
pub const BLOCKS: usize = ACROSS * TILE.y as usize;
pub type Layer = [Block; BLOCKS];

pub struct Tile {
    /// A pixel's top byte is its height.
    pub pixels: Layer,
    pub shadows: Layer,
    ground: Ground,
    part: Part,
}

impl Default for Tile {
    fn default() -> Self {
        Self {
            pixels: [Block::default(); BLOCKS],
            shadows: [Block::default(); BLOCKS],
            ground: Ground::default(),
            part: Part::default(),
        }
    }
}

impl Tile {
    /// `corner` is in pixels of the plane, and `props` are the numbers of those that reach into the tile.
    #[simd]
    pub fn paint<S: Simd>(
        &mut self,
        simd: S,
        rally_world: &RallyWorld,
        corner: IVec2,
        props: &[u32],
        bakery: &Bakery,
    ) {
        let style = bakery.style;
        let sunlight = match &rally_world.land.tiling {
            Some(tiling) => {
                mosaic::paint(
                    tiling,
                    rally_world.projection,
                    corner,
                    style.scale,
                    &mut self.pixels,
                );
                None
            }
            None => {
                self.ground
                    .paint(simd, rally_world, corner, style, &mut self.pixels);
                Some(Colour::from_rgb(rally_world.light.on(bevy::math::Vec3::Y)))
            }
        };
        self.shadows.fill(Block::default());
        for is_shadow in [true, false] {
            for &number in props {
                let prop = &rally_world.props.all[number as usize].0;
                let foot = (rally_world.projection.to_plane(prop.foot()) * style.scale)
                    .round()
                    .as_ivec2();
                let sprite = bakery.part(
                    simd.level(),
                    rally_world,
                    Order {
                        is_shadow,
                        ..Order::of(prop)
                    },
                    corner - foot,
                    &mut self.part,
                );
                lay_highest(
                    simd,
                    sprite,
                    corner - foot,
                    if is_shadow {
                        &mut self.shadows
                    } else {
                        &mut self.pixels
                    },
                );
            }
            if is_shadow {
                self.light(
                    simd,
                    sunlight,
                    Colour::from_rgb(rally_world.light.in_shadow()),
                );
            }
        }
    }

    /// A mosaic is already lit by its painter.
    #[inline(always)]
    fn light<S: Simd>(&mut self, simd: S, sunlight: Option<Colour>, shade: Colour) {
        let [sun, shade] =
            [sunlight.unwrap_or(Colour::WHITE), shade].map(|light| Grade::new(light, Colour(0), 0));
        for (block, shadow) in self.pixels.iter_mut().zip(&self.shadows) {
            let pixels = Words::load_array(simd, block.0);
            let is_shaded = Words::load_array(simd, shadow.0).simd_gt((FOOT + 1) << 24);
            let lit = is_shaded.select(
                Split::new(pixels).graded(simd, &shade),
                Split::new(pixels).graded(simd, &sun),
            );
            (pixels >> 24)
                .simd_eq(GROUND)
                .select(lit & 0xff_ffff | (GROUND << 24), pixels)
                .store_array(&mut block.0);
        }
    }
}

/// With heights in the top byte, keeping the greater pixel is a depth test. `corner` is the tile's, from the sprite's foot.
#[inline(always)]
fn lay_highest<S: Simd>(simd: S, sprite: &Sprite, corner: IVec2, layer: &mut Layer) {
    let from = corner - sprite.corner;
    for y in (-from.y).max(0)..(sprite.size.y - from.y).min(TILE.y) {
        let [first, end] = sprite
            .span(from.y + y)
            .map(|x| (x - from.x).clamp(0, TILE.x) as usize);
        for column in first / LANES..if first < end { end.div_ceil(LANES) } else { 0 } {
            let block = &mut layer[y as usize * ACROSS + column].0;
            let own = sprite.load(simd, from + IVec2::new((column * LANES) as i32, y));
            own.max(Words::load_array(simd, *block)).store_array(block);
        }
    }
}
