//! Works out once a frame how to colour each face: one flat colour, or the planes of a texture mapping.

use super::{
    perspective::{Perspective, ScreenPlane},
    setup::PolygonSetup,
};
use crate::{
    content::Colour,
    render::lanes::ColourTransform,
    world::{
        mesh::{DepthLayer, Face},
        polygon_world::PolygonWorld,
    },
};

/// Fog is measured in 256ths of the way to the fog's colour.
pub const FULL_FOG: f32 = 256.0;
/// A face or a tile whose fog varies by less than this takes one value for all its pixels.
pub const FOG_TOLERANCE: f32 = 4.0;

#[derive(Clone, Copy, Debug)]
pub enum Shading {
    Flat(Colour),
    /// Also for a plain face whose fog varies, which takes a white texture.
    Textured(TextureMapping),
}

impl Shading {
    /// A number that few other faces of the frame have. The wireframe overlay draws a line wherever it changes.
    pub fn signature(&self) -> f32 {
        match self {
            Self::Flat(colour) => (colour.0 & 0xff_ffff) as f32,
            Self::Textured(mapping) => {
                let [u, v] = mapping.uv_over_depth;
                mapping.inverse_depth.element_sum() * 1e3 + u.z + v.z + f32::from(mapping.texture)
            }
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct TextureMapping {
    pub inverse_depth: ScreenPlane,
    /// The texture coordinates, in texels across and down, each divided by the depth.
    pub uv_over_depth: [ScreenPlane; 2],
    pub texture: u16,
    /// The base-2 logarithms of the texture's width and height.
    pub size_bits: [u8; 2],
    pub light: Colour,
    /// Applies the light, and the fog too if that is uniform.
    pub grade: ColourTransform,
    /// 0 if the fog is uniform.
    pub fog_per_metre: f32,
}

#[derive(Clone, Copy)]
pub struct ShadingSetup<'a> {
    world: &'a PolygonWorld,
    has_textures: bool,
    fog_per_metre: f32,
}

impl<'a> ShadingSetup<'a> {
    pub fn new(world: &'a PolygonWorld, has_textures: bool) -> Self {
        Self {
            world,
            has_textures,
            fog_per_metre: FULL_FOG / world.fog_metres,
        }
    }

    #[inline(always)]
    pub fn face(
        &self,
        face: &Face,
        polygon: &PolygonSetup,
        perspective: &Perspective,
        layer: DepthLayer,
    ) -> Shading {
        let fog_per_metre = match layer {
            DepthLayer::Sky | DepthLayer::Skyline => 0.0,
            _ => self.fog_per_metre,
        };
        let far_fog = (fog_per_metre / polygon.min_inverse_depth).min(FULL_FOG);
        let near_fog = (fog_per_metre / polygon.max_inverse_depth).min(FULL_FOG);
        let uniform_fog = if far_fog - near_fog < FOG_TOLERANCE {
            Some(((far_fog + near_fog) / 2.0) as u32)
        } else {
            None
        };

        let is_plain = face.texture.is_none() || !self.has_textures;
        match uniform_fog {
            Some(fog) if is_plain => Shading::Flat(face.plain.mix(self.world.fog, fog)),
            _ => Shading::Textured(self.mapping(
                face,
                polygon.inverse_depth,
                perspective,
                uniform_fog,
            )),
        }
    }

    pub fn floor(&self, face: &Face, perspective: &Perspective) -> TextureMapping {
        self.mapping(face, perspective.floor_inverse_depth(), perspective, None)
    }

    #[inline(always)]
    fn mapping(
        &self,
        face: &Face,
        inverse_depth: ScreenPlane,
        perspective: &Perspective,
        uniform_fog: Option<u32>,
    ) -> TextureMapping {
        let (index, light) = match face.texture {
            Some(index) if self.has_textures => (index, face.light),
            _ => (self.world.white, face.plain),
        };
        let texture = &self.world.textures[usize::from(index)];
        TextureMapping {
            inverse_depth,
            // Less half a texel, since the kernel rounds to the nearest where it should round down.
            uv_over_depth: uv_over_depth(face, inverse_depth, perspective, [-0.5; 2]),
            texture: index,
            size_bits: [texture.width_bits as u8, texture.height_bits as u8],
            light,
            grade: ColourTransform::new(light, self.world.fog, uniform_fog.unwrap_or(0)),
            fog_per_metre: if uniform_fog.is_some() {
                0.0
            } else {
                self.fog_per_metre
            },
        }
    }
}

/// A face's texture coordinates, each moved by so many texels and divided by the depth.
#[inline(always)]
pub fn uv_over_depth(
    face: &Face,
    inverse_depth: ScreenPlane,
    perspective: &Perspective,
    shift: [f32; 2],
) -> [ScreenPlane; 2] {
    // At depth z along a ray, a coordinate is `at_eye + z * gradient.dot(ray)`. This is that divided by z.
    let over_depth = |axis: usize| {
        let gradient = face.uv[axis].truncate();
        let at_eye =
            face.uv[axis].w + shift[axis] + gradient.dot(perspective.eye - face.corners[0]);
        perspective.dot_rays(gradient) + inverse_depth * at_eye
    };
    [over_depth(0), over_depth(1)]
}
