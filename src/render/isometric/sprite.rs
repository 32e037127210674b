//! A picture of a model from the isometric view, with each pixel's height in its top byte.

use bevy::math::{IVec2, Vec2, Vec3};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::window::{FOOT, STEPS_A_METRE};
use crate::{
    content::Colour,
    render::{
        brush::Quad,
        lanes::{Floats, LANES, Split, Words, counting, look_up_halved, truncate},
    },
    world::texture::Texture,
};

/// On a car, the lowest bits of red say which colour tints a pixel, and the lowest of green that it is on the outline.
pub const TINT_BITS: u32 = 3;
pub const EDGE_BIT: u32 = 0x100;

#[derive(Default)]
pub struct Sprite {
    /// From the model's foot to its top left pixel.
    pub corner: IVec2,
    pub size: IVec2,
    /// Each row has clear pixels before and after it, so that a load may hang over.
    pixels: Vec<u32>,
    /// Where each row's pixels start and end.
    spans: Vec<[i32; 2]>,
}

/// A polygon as it falls in a sprite.
pub struct Facet {
    pub corners: [Vec2; 4],
    /// At each of the first three corners: its height, and its place in the texture.
    pub values: [Vec3; 3],
    pub heights: [f32; 2],
    pub texture: Option<u16>,
    pub colour: Colour,
    pub tint: u32,
}

impl Sprite {
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.pixels)
    }

    #[inline(always)]
    pub fn span(&self, y: i32) -> [i32; 2] {
        self.spans[y as usize]
    }

    #[inline(always)]
    fn index(&self, at: IVec2) -> usize {
        (at.y * (self.size.x + LANES as i32) + at.x + LANES as i32) as usize
    }

    /// It may start up to 16 pixels before the row.
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S, at: IVec2) -> Words<S> {
        Words::from_slice(simd, &self.pixels[self.index(at)..][..LANES])
    }

    /// Draws the part of some facets that lies between two corners. `heights` is working space.
    #[simd]
    pub fn draw<S: Simd>(
        &mut self,
        simd: S,
        facets: &[Facet],
        textures: &[Texture],
        [corner, end]: [IVec2; 2],
        heights: &mut Vec<f32>,
    ) {
        (self.corner, self.size) = (corner, (end - corner).max(IVec2::ZERO));
        let length = self.index(IVec2::Y * self.size.y);
        self.pixels.clear();
        self.pixels.resize(length, 0);
        heights.clear();
        heights.resize(length, -0.05);
        self.spans.clear();
        self.spans.resize(self.size.y as usize, [self.size.x, 0]);
        for facet in facets {
            self.fill(
                simd,
                facet,
                facet.texture.map(|index| &textures[usize::from(index)]),
                heights,
            );
        }
    }

    #[inline(always)]
    fn fill<S: Simd>(
        &mut self,
        simd: S,
        facet: &Facet,
        texture: Option<&Texture>,
        heights: &mut [f32],
    ) {
        let corners = facet.corners.map(|corner| corner - self.corner.as_vec2());
        let [low, high] =
            [Vec2::min, Vec2::max].map(|pick| corners.into_iter().fold(corners[0], pick));
        let ([a, b, c, _], [at_a, at_b, at_c]) = (facet.corners, facet.values);
        let area = (b - a).perp_dot(c - a);
        if high.min_element() < 0.0 || low.cmpgt(self.size.as_vec2()).any() || area.abs() < 1e-4 {
            return;
        }
        let across = ((at_b - at_a) * (c - a).y - (at_c - at_a) * (b - a).y) / area;
        let down = ((at_c - at_a) * (b - a).x - (at_b - at_a) * (c - a).x) / area;
        let halvings = texture.map_or([0; 2], |texture| {
            texture.halvings([1, 2].map(|axis| across[axis].abs().max(down[axis].abs())))
        });
        let quad = Quad::new(corners);
        for y in (low.y as i32).max(0)..((high.y + 1.0) as i32).min(self.size.y) {
            let [from, to] = quad
                .between(y as usize)
                .map(|x| ((x + 0.5) as i32).clamp(0, self.size.x));
            if from >= to {
                continue;
            }
            let (span, start) = (
                &mut self.spans[y as usize],
                at_a + down * (y as f32 + 0.5 - corners[0].y)
                    + across * (from as f32 + 0.5 - corners[0].x),
            );
            *span = [span[0].min(from), span[1].max(to)];
            for x in (from..to).step_by(LANES) {
                let (steps, index) = (
                    counting(simd) + (x - from) as f32,
                    self.index(IVec2::new(x, y)),
                );
                let (pixels, highest) = (
                    &mut self.pixels[index..][..LANES],
                    &mut heights[index..][..LANES],
                );
                let height = (steps * across.x + start.x)
                    .max(facet.heights[0])
                    .min(facet.heights[1]);
                let (before, mut colours) = (
                    Floats::from_slice(simd, highest),
                    Words::splat(simd, facet.colour.0),
                );
                let mut shows = steps.simd_lt((to - from) as f32) & height.simd_ge(before);
                if let Some(texture) = texture {
                    let places = [
                        steps * across.y + start.y + 65_536.0,
                        steps * across.z + start.z + 65_536.0,
                    ];
                    let texels = look_up_halved(
                        simd,
                        texture,
                        [truncate(places[0]), truncate(places[1])],
                        halvings,
                    );
                    (shows, colours) = (
                        shows & texels.simd_ge(128 << 24),
                        Split::new(texels).times(Split::new(colours)),
                    );
                }
                let packed = colours & 0xff_fefc
                    | facet.tint
                    | truncate((height * STEPS_A_METRE + FOOT as f32 + 0.5).min(255.0)) << 24;
                shows
                    .select(packed, Words::from_slice(simd, pixels))
                    .store_slice(pixels);
                shows.select(height, before).store_slice(highest);
            }
        }
    }

    /// Darkens and marks the pixels that are within `width` of its edge.
    pub fn outline(&mut self, width: i32) {
        let is_clear = |sprite: &Self, at: IVec2| {
            !(0..sprite.size.y).contains(&at.y) || sprite.pixels[sprite.index(at)] == 0
        };
        let width = width.min(LANES as i32);
        for y in 0..self.size.y {
            let [from, to] = self.span(y);
            for at in (from..to).map(|x| IVec2::new(x, y)) {
                let (index, ways) = (
                    self.index(at),
                    [IVec2::X, IVec2::NEG_X, IVec2::Y, IVec2::NEG_Y],
                );
                if self.pixels[index] != 0
                    && ways.into_iter().any(|way| is_clear(self, at + way * width))
                {
                    let pixel = self.pixels[index];
                    self.pixels[index] = pixel & (0xff00_0000 | TINT_BITS)
                        | Colour(pixel).mix(Colour(0), 110).0 & 0xff_fefc
                        | EDGE_BIT;
                }
            }
        }
    }
}
