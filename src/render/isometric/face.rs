//! A polygon as it falls in the plane, and its shading.
//!
//! The view has no perspective, so a face's height and texture coordinates are linear across the screen, and one mip
//! level suits all of it.

use bevy::math::{Rect, Vec2, Vec4};
use fearless_simd::prelude::*;

use super::{filter::Filter, sprite::Tint};
use crate::{
    content::Colour,
    render::lanes::{Floats, UnpackedColours, Words, sample_ripmap, truncate},
    world::texture::Texture,
};

/// Added to texture coordinates to keep them positive, so that truncation rounds them down. Every size divides it.
const TEXEL_BIAS: f32 = 65_536.0;
/// A texel with less than half opacity is a hole.
const LEAST_SOLID_TEXEL: u32 = 128 << 24;
/// The ground darkens a wall up to this height.
const FOOT_METRES: f32 = 1.3;
/// The land's shadow fades over this height of a model.
const PENUMBRA_METRES: f32 = 0.8;

/// A polygon, ready to be rasterised.
pub struct ProjectedFace {
    /// In pixels from the model's foot, as are the bounds.
    pub corners: [Vec2; 4],
    pub bounds: Rect,
    pub attributes: Attributes,
    pub min_height: f32,
    pub max_height: f32,
    pub texture: Option<u16>,
    /// Multiplies the texture, if it has one.
    pub colour: Colour,
    pub tint: Tint,
    /// Only in the full picture, and not on what glows.
    pub shade: Option<FaceShade>,
}

/// How a face darkens where less light reaches it.
#[derive(Clone, Copy)]
pub struct FaceShade {
    /// The face's colour where it is darkest.
    pub colour: Colour,
    /// How far towards that it goes at the ground, from 0 to 1.
    pub at_foot: f32,
    /// Whether any of its corners has ambient occlusion.
    pub is_occluded: bool,
}

/// What is interpolated: the height as x, the texture coordinates as y and z, and the ambient occlusion as w.
pub struct Attributes {
    pub at_first_corner: Vec4,
    pub per_column: Vec4,
    pub per_row: Vec4,
}

impl Attributes {
    /// Solves the plane through the first three corners, by Cramer's rule. `None` if the face is edge on.
    pub fn new([a, b, c, _]: [Vec2; 4], [at_a, at_b, at_c]: [Vec4; 3]) -> Option<Self> {
        let determinant = (b - a).perp_dot(c - a);
        if determinant.abs() < 1e-4 {
            return None;
        }
        Some(Self {
            at_first_corner: at_a,
            per_column: ((at_b - at_a) * (c - a).y - (at_c - at_a) * (b - a).y) / determinant,
            per_row: ((at_c - at_a) * (b - a).x - (at_b - at_a) * (c - a).x) / determinant,
        })
    }
}

/// Colours the pixels of one face.
pub struct FaceShader<'a> {
    face: &'a ProjectedFace,
    texture: Option<(&'a Texture, Lookup)>,
    /// The face's, unless none of it is darkened.
    shade: Option<FaceShade>,
    /// The land's shadow covers it up to this height.
    shade_metres: f32,
}

enum Lookup {
    /// With its mip levels.
    Nearest([u32; 2]),
    Filtered(Filter),
}

impl<'a> FaceShader<'a> {
    #[inline(always)]
    pub fn new(
        face: &'a ProjectedFace,
        textures: &'a [Texture],
        is_filtered: bool,
        shade_metres: f32,
    ) -> Self {
        let texture = face.texture.map(|index| {
            let texture = &textures[usize::from(index)];
            let Attributes {
                per_column,
                per_row,
                ..
            } = face.attributes;
            let steps = per_column.abs().max(per_row.abs());
            let texels_per_pixel = [steps.y, steps.z];
            // Filtering would lose a texture's holes.
            let lookup = if is_filtered && !texture.has_holes() {
                Lookup::Filtered(Filter::new(texture, texels_per_pixel))
            } else {
                Lookup::Nearest(texture.mip_levels(texels_per_pixel))
            };
            (texture, lookup)
        });
        let is_low = face.min_height < FOOT_METRES.max(shade_metres);
        Self {
            face,
            texture,
            shade: face.shade.filter(|shade| is_low || shade.is_occluded),
            shade_metres,
        }
    }

    /// The colours of pixels that are so many `steps` to the right of one with the attributes `at_start`. A hole is 0.
    #[inline(always)]
    pub fn colours<S: Simd>(&self, simd: S, at_start: Vec4, steps: Floats<S>) -> Words<S> {
        let per_column = self.face.attributes.per_column;
        let mut colours = Words::splat(simd, self.face.colour.0);
        if let Some(shade) = self.shade {
            let height = steps * per_column.x + at_start.x;
            let occlusion = steps * per_column.w + at_start.w;
            let near_foot = (height * (-1.0 / FOOT_METRES) + 1.0) * shade.at_foot;
            let under_land = (-height + self.shade_metres) * (1.0 / PENUMBRA_METRES);
            let darkness = occlusion.max(near_foot).max(under_land).max(0.0).min(1.0);
            colours = UnpackedColours::new(colours).mix(
                UnpackedColours::splat(simd, shade.colour),
                truncate(darkness * 256.0),
            );
        }

        let Some((texture, lookup)) = &self.texture else {
            return colours;
        };
        let u = steps * per_column.y + at_start.y;
        let v = steps * per_column.z + at_start.z;
        let texels = match lookup {
            Lookup::Filtered(filter) => filter.sample(simd, texture, [u, v]),
            Lookup::Nearest(levels) => {
                let place = [truncate(u + TEXEL_BIAS), truncate(v + TEXEL_BIAS)];
                sample_ripmap(simd, texture, place, *levels)
            }
        };
        let textured = UnpackedColours::new(texels).times(UnpackedColours::new(colours));
        (texels.simd_ge(LEAST_SOLID_TEXEL)).select(textured, Words::splat(simd, 0))
    }
}
