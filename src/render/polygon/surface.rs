//! How to colour a polygon's pixels, worked out once a frame.

use bevy::math::{Vec3, Vec4};

use super::{lens::Lens, outline::Outline, survey::FOG_STEP};
use crate::{
    content::Colour,
    render::lanes::Grade,
    world::{
        mesh::{Face, Layer},
        stage::Stage,
    },
};

#[derive(Clone, Copy, Debug)]
pub enum Surface {
    Solid(Colour),
    Textured(Textured),
}

impl Surface {
    /// A number that few other surfaces of the frame have.
    pub fn signature(&self) -> f32 {
        match self {
            Self::Solid(colour) => (colour.0 & 0xff_ffff) as f32,
            Self::Textured(Textured {
                nearness,
                uv,
                texture,
                ..
            }) => nearness.element_sum() * 1e3 + uv[0].z + uv[1].z + f32::from(*texture),
        }
    }
}

/// The vectors are functions of a pixel (x, y, 1).
#[derive(Clone, Copy, Debug)]
pub struct Textured {
    /// One over the depth.
    pub nearness: Vec3,
    /// The texel across and down, over the depth.
    pub uv: [Vec3; 2],
    pub texture: u16,
    pub size_bits: [u8; 2],
    pub light: Colour,
    /// Its light, and its fog too if that is the same all over.
    pub grade: Grade,
    /// Otherwise, 256ths of fog for each metre.
    pub fog_rate: f32,
}

#[derive(Clone, Copy)]
pub struct Surfacer<'a> {
    stage: &'a Stage,
    pub textures: bool,
    fog_rate: f32,
}

impl<'a> Surfacer<'a> {
    pub fn new(stage: &'a Stage, textures: bool) -> Self {
        Self {
            stage,
            textures,
            fog_rate: 256.0 / stage.fog_metres,
        }
    }

    #[inline]
    pub fn surface(&self, face: &Face, outline: &Outline, lens: &Lens, layer: Layer) -> Surface {
        let fog_rate = if matches!(layer, Layer::Sky | Layer::Skyline) {
            0.0
        } else {
            self.fog_rate
        };
        let [far, near] = outline
            .nearness_range
            .map(|nearness| (fog_rate / nearness).min(256.0));
        let even_fog = (far - near < FOG_STEP).then_some(((far + near) / 2.0) as u32);
        match even_fog {
            Some(share) if face.texture.is_none() || !self.textures => {
                Surface::Solid(face.plain.mix(self.stage.fog, share))
            }
            _ => Surface::Textured(self.textured(face, outline.nearness, lens, even_fog)),
        }
    }

    pub fn floor(&self, face: &Face, lens: &Lens) -> Textured {
        self.textured(face, lens.floor(), lens, None)
    }

    #[inline]
    fn textured(
        &self,
        face: &Face,
        nearness: Vec3,
        lens: &Lens,
        even_fog: Option<u32>,
    ) -> Textured {
        let plane = |axis: Vec4| {
            // Half a texel off, since the kernel rounds to the nearest.
            let at_eye = axis.w - 0.5 + axis.truncate().dot(lens.eye - face.corners[0]);
            lens.along(axis.truncate()) + nearness * at_eye
        };
        let (texture, light) = face
            .texture
            .filter(|_| self.textures)
            .map_or((self.stage.white, face.plain), |texture| {
                (texture, face.light)
            });
        let size = &self.stage.textures[usize::from(texture)];
        Textured {
            nearness,
            uv: [plane(face.uv[0]), plane(face.uv[1])],
            texture,
            size_bits: [size.width_bits as u8, size.height_bits as u8],
            light,
            grade: Grade::new(light, self.stage.fog, even_fog.unwrap_or(0)),
            fog_rate: if even_fog.is_some() {
                0.0
            } else {
                self.fog_rate
            },
        }
    }
}
