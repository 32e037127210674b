//! The rally's sprites, and the scanline rasteriser that bakes them, with a depth buffer and affine texture mapping.
//!
//! The view has no perspective, so a face's height and texture coordinates are linear across the screen, and one mip
//! level suits all of it. The depth test keeps the highest face at each pixel, and that height is stored with its
//! colour, so that the sprite can later be hidden by anything else pixel by pixel.
//!
//! The polygon renderer cannot do this job: it needs an eye at a finite distance, keeps no heights, and has no holes
//! in its textures.

use std::ops::Range;

use bevy::math::{IRect, IVec2, Vec2, Vec3};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{heights, spans::QuadSpans};
use crate::{
    content::Colour,
    render::lanes::{Floats, LANES, UnpackedColours, Words, lane_indices, sample_ripmap, truncate},
    world::texture::Texture,
};

/// The lowest two bits of a pixel's red hold its [`Tint`].
pub const TINT_BITS: u32 = 3;
/// The lowest bit of its green is set if it is on the sprite's outline.
pub const OUTLINE_BIT: u32 = 0x100;
const COLOUR_BITS: u32 = heights::COLOUR_BITS & !TINT_BITS & !OUTLINE_BIT;

/// The depth buffer starts at this height, which hides what is under the ground.
const LOWEST_METRES: f32 = -0.05;
/// Added to texture coordinates to keep them positive, so that truncation rounds them down. Every size divides it.
const TEXEL_BIAS: f32 = 65_536.0;
/// A texel with less than half opacity is a hole.
const LEAST_SOLID_TEXEL: u32 = 128 << 24;

/// Which colour multiplies a pixel of a car as it is painted, so that all liveries share one sprite.
#[derive(Clone, Copy)]
pub enum Tint {
    None,
    Main,
    Trim,
    BrakeLight,
}

/// A picture of a model, with a height code in each pixel's top byte. A clear pixel is 0.
#[derive(Default)]
pub struct HeightSprite {
    /// From the model's foot to its top left pixel.
    pub corner: IVec2,
    pub size: IVec2,
    /// There are 16 clear pixels before and after each row, so that a load may hang over either end.
    pixels: Vec<u32>,
    /// For each row, the columns outside which it is clear.
    spans: Vec<Range<i32>>,
}

/// A polygon, ready to be rasterised.
pub struct ProjectedFace {
    /// In pixels from the model's foot.
    pub corners: [Vec2; 4],
    /// What is interpolated, at the first three corners: the height as x, and the texture coordinates as y and z.
    pub attributes: [Vec3; 3],
    pub min_height: f32,
    pub max_height: f32,
    pub texture: Option<u16>,
    /// Multiplies the texture, if it has one.
    pub colour: Colour,
    pub tint: Tint,
}

impl HeightSprite {
    pub fn heap_bytes(&self) -> usize {
        size_of_val(&*self.pixels)
    }

    /// It is empty, and may be reversed, if the row is clear.
    #[inline(always)]
    pub fn span(&self, y: i32) -> Range<i32> {
        self.spans[y as usize].clone()
    }

    /// Sixteen pixels of a row. They may start up to 16 before it.
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S, at: IVec2) -> Words<S> {
        Words::from_slice(simd, &self.pixels[self.index(at)..][..LANES])
    }

    #[inline(always)]
    fn index(&self, at: IVec2) -> usize {
        (at.y * (self.size.x + LANES as i32) + at.x + LANES as i32) as usize
    }

    /// Replaces the sprite with the part of some faces that is within `bounds`. `depth_buffer` is only scratch space.
    #[simd]
    pub fn rasterise<S: Simd>(
        &mut self,
        simd: S,
        faces: &[ProjectedFace],
        textures: &[Texture],
        bounds: IRect,
        depth_buffer: &mut Vec<f32>,
    ) {
        self.corner = bounds.min;
        self.size = (bounds.max - bounds.min).max(IVec2::ZERO);
        let length = self.index(IVec2::Y * self.size.y);
        self.pixels.clear();
        self.pixels.resize(length, 0);
        depth_buffer.clear();
        depth_buffer.resize(length, LOWEST_METRES);
        // Reversed, so that any pixels that are added set both ends.
        let clear_row = Range {
            start: self.size.x,
            end: 0,
        };
        self.spans.clear();
        self.spans.resize(self.size.y as usize, clear_row);

        for face in faces {
            let texture = face.texture.map(|index| &textures[usize::from(index)]);
            self.rasterise_face(simd, face, texture, depth_buffer);
        }
    }

    #[inline(always)]
    fn rasterise_face<S: Simd>(
        &mut self,
        simd: S,
        face: &ProjectedFace,
        texture: Option<&Texture>,
        depth_buffer: &mut [f32],
    ) {
        let corners = face.corners.map(|corner| corner - self.corner.as_vec2());
        let Some(spans) = QuadSpans::new(corners, self.size) else {
            return;
        };
        let Some(Gradients {
            per_column,
            per_row,
        }) = Gradients::of(face)
        else {
            return;
        };
        let texels_per_pixel = per_column.abs().max(per_row.abs());
        let mip_levels = texture.map_or([0; 2], |texture| {
            texture.mip_levels([texels_per_pixel.y, texels_per_pixel.z])
        });

        for y in spans.rows.clone() {
            let Range { start, end } = spans.columns(y);
            if start >= end {
                continue;
            }
            let row_span = &mut self.spans[y as usize];
            *row_span = row_span.start.min(start)..row_span.end.max(end);
            let at_start = face.attributes[0]
                + per_row * (y as f32 + 0.5 - corners[0].y)
                + per_column * (start as f32 + 0.5 - corners[0].x);

            for x in (start..end).step_by(LANES) {
                let index = self.index(IVec2::new(x, y));
                let pixels = &mut self.pixels[index..][..LANES];
                let depths = &mut depth_buffer[index..][..LANES];
                let steps = lane_indices(simd) + (x - start) as f32;

                // The plane of a face that is nearly edge on gives wild heights just outside it, so they are clamped.
                let height = (steps * per_column.x + at_start.x)
                    .max(face.min_height)
                    .min(face.max_height);
                let old_height = Floats::from_slice(simd, depths);
                let mut is_shown = steps.simd_lt((end - start) as f32) & height.simd_ge(old_height);

                let mut colours = Words::splat(simd, face.colour.0);
                if let Some(texture) = texture {
                    let u = truncate(steps * per_column.y + at_start.y + TEXEL_BIAS);
                    let v = truncate(steps * per_column.z + at_start.z + TEXEL_BIAS);
                    let texels = sample_ripmap(simd, texture, [u, v], mip_levels);
                    is_shown &= texels.simd_ge(LEAST_SOLID_TEXEL);
                    colours = UnpackedColours::new(texels).times(UnpackedColours::new(colours));
                }

                let code = truncate(
                    (height * heights::STEPS_PER_METRE + heights::MODEL_FOOT as f32 + 0.5)
                        .min(255.0),
                );
                let packed = colours & COLOUR_BITS | face.tint as u32 | code << heights::SHIFT;
                is_shown
                    .select(packed, Words::from_slice(simd, pixels))
                    .store_slice(pixels);
                is_shown.select(height, old_height).store_slice(depths);
            }
        }
    }

    /// Darkens the pixels that are within `width` of its edge, and sets their [`OUTLINE_BIT`].
    pub fn add_outline(&mut self, width: i32) {
        const DIRECTIONS: [IVec2; 4] = [IVec2::X, IVec2::NEG_X, IVec2::Y, IVec2::NEG_Y];
        const DARKENING: u32 = 110;
        // Any further would reach past the clear pixels between rows.
        let width = width.min(LANES as i32);
        for y in 0..self.size.y {
            for x in self.span(y) {
                let at = IVec2::new(x, y);
                let index = self.index(at);
                let pixel = self.pixels[index];
                if pixel != 0
                    && DIRECTIONS
                        .into_iter()
                        .any(|direction| self.is_clear(at + direction * width))
                {
                    let darker = Colour(pixel).mix(Colour(0), DARKENING).0;
                    self.pixels[index] = pixel & !COLOUR_BITS | darker & COLOUR_BITS | OUTLINE_BIT;
                }
            }
        }
    }

    fn is_clear(&self, at: IVec2) -> bool {
        !(0..self.size.y).contains(&at.y) || self.pixels[self.index(at)] == 0
    }
}

/// How a face's attributes change across the screen.
struct Gradients {
    per_column: Vec3,
    per_row: Vec3,
}

impl Gradients {
    /// Solves the plane through the first three corners, by Cramer's rule. `None` if the face is edge on.
    #[inline(always)]
    fn of(face: &ProjectedFace) -> Option<Self> {
        let [a, b, c, _] = face.corners;
        let [at_a, at_b, at_c] = face.attributes;
        let determinant = (b - a).perp_dot(c - a);
        if determinant.abs() < 1e-4 {
            return None;
        }
        Some(Self {
            per_column: ((at_b - at_a) * (c - a).y - (at_c - at_a) * (b - a).y) / determinant,
            per_row: ((at_c - at_a) * (b - a).x - (at_b - at_a) * (c - a).x) / determinant,
        })
    }
}
