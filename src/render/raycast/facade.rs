//! Paints the textured side of a wall.

use bevy::math::{Vec2, Vec3, Vec3Swizzles};
use fearless_simd::prelude::*;

use super::{
    Eye,
    strip::{BAND_ROWS, Canvas, Cover, Shape},
};
use crate::{
    content::Colour,
    render::lanes::{Block, Floats, Grade, Split, Words, bits, fetch, round_low_bits},
    world::{city::cells::Edge, texture::Texture},
};

/// A wall, where one of the rays meets it.
pub struct Side<'a> {
    pub texture: &'a Texture,
    pub has_holes: bool,
    pub bottom: f32,
    pub edge: Edge,
    pub normal: Vec2,
    /// How squarely it faces the ray.
    pub slant: f32,
    pub distance: f32,
    pub light: Vec3,
}

/// A near wall is magnified, so most rows repeat the one above. These are the rows that differ, and the one for each row.
#[derive(Default)]
pub struct Swatches {
    distinct: Vec<Block>,
    chosen: Vec<u16>,
}

impl Swatches {
    #[inline(always)]
    pub fn paint<S: Simd>(
        &mut self,
        eye: &Eye,
        canvas: &mut Canvas<S>,
        shape: Shape<S>,
        side: &Side,
        rays: [Floats<S>; 2],
        distances: Floats<S>,
    ) {
        let (simd, town, texture) = (canvas.simd, eye.view.town, side.texture);
        // The texture lies on its side: across it is down the wall.
        let [down, along] = [
            texture.size()[0] / texture.metres[1],
            texture.size()[1] / texture.metres[0],
        ];
        let level = |texels_a_metre: f32, bits: u32| {
            ((texels_a_metre * side.distance / eye.focal * 1.6) as u32)
                .max(1)
                .ilog2()
                .min(bits)
        };
        let levels = [
            level(down, texture.width_bits),
            level(along / side.slant.max(0.02), texture.height_bits),
        ];
        // A diagonal wall carries on the repeats of a wall that runs east.
        let (axis, sign) = if side.edge == Edge::X {
            (1, -side.normal.x)
        } else {
            (0, side.normal.y.signum())
        };
        let metres = rays[axis] * distances + eye.view.eye.xz()[axis];
        let texels =
            round_low_bits(metres * (sign * along) - 0.5) & ((1 << texture.height_bits) - 1);
        let count = 1 << (texture.width_bits - levels[0]);
        let starts = (((texels | (1 << texture.height_bits)) >> levels[1])
            << (texture.width_bits + 1))
            + count;

        let down = down / (1 << levels[0]) as f32;
        let (per_row, at_horizon) = (
            distances * (down / eye.focal),
            (side.bottom - eye.view.eye.y) * down - 0.5,
        );
        let lights = [
            side.light,
            side.light
                .lerp(Vec3::ONE, 0.3 + 0.7 * town.environment.lamps),
        ];
        let [lit, shining] = lights
            .map(|light| Grade::new(Colour::from_rgb(light), eye.fog, eye.fog_at(side.distance)));

        self.distinct
            .resize(self.distinct.len().max(eye.height + 1), Block::default());
        self.chosen
            .resize(eye.height.next_multiple_of(BAND_ROWS), 0);
        let (mut last, mut found) = (Words::splat(simd, u32::MAX), 0);
        let mut below_horizon = Floats::splat(simd, shape.rows.start as f32 + 0.5 - eye.horizon);
        for chosen in &mut self.chosen[shape.rows.clone()] {
            let places = round_low_bits(per_row * below_horizon + at_horizon) & (count - 1);
            (starts + places).store_array(&mut self.distinct[found].0);
            found += usize::from(shape.lanes & !bits(places.simd_eq(last)) != 0);
            (*chosen, last, below_horizon) = (found as u16 - 1, places, below_horizon + 1.0);
        }
        for block in &mut self.distinct[..found] {
            fetch(simd, &texture.texels, block);
        }
        for Block(block) in &mut self.distinct[..found] {
            let texels = Words::load_array_ref(simd, block);
            let (colours, top_bytes) = (Split::new(texels), texels >> 24);
            let plain = colours.graded(simd, &lit);
            let shaded = if side.has_holes {
                top_bytes.simd_ge(96).select(plain, Words::splat(simd, 0))
            } else if top_bytes.simd_eq(0).all_true() {
                plain
            } else {
                Split::new(plain).mix(Split::new(colours.graded(simd, &shining)), top_bytes)
            };
            shaded.store_array(block);
        }
        let (distinct, chosen) = (&self.distinct[..], &self.chosen[..]);
        canvas.paint(
            shape,
            if side.has_holes {
                Cover::Holed
            } else {
                Cover::Solid
            },
            #[inline(always)]
            |row| Words::load_array_ref(simd, &distinct[usize::from(chosen[row])].0),
        );
    }
}
