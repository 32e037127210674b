//! How to colour a polygon's pixels, worked out once a frame.

use bevy::math::Vec3;

use super::{lens::Lens, outline::Outline};
use crate::{
    content::Colour,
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

/// The vectors are functions of a pixel (x, y, 1).
#[derive(Clone, Copy, Debug)]
pub struct Textured {
    /// One over the depth.
    pub nearness: Vec3,
    /// The texel across and down, over the depth.
    pub uv: [Vec3; 2],
    /// `None` for white.
    pub texture: Option<u16>,
    pub light: Colour,
    /// 256ths of fog for each metre.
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
        Self { stage, textures, fog_rate: 256.0 / stage.fog_metres }
    }

    #[inline]
    pub fn surface(&self, face: &Face, outline: &Outline, lens: &Lens, layer: Layer) -> Surface {
        let fog_rate = if matches!(layer, Layer::Sky | Layer::Skyline) { 0.0 } else { self.fog_rate };
        if face.texture.is_none() || !self.textures {
            let [far, near] = outline.nearness_range.map(|nearness| (fog_rate / nearness).min(256.0));
            if far - near < 4.0 {
                return Surface::Solid(face.plain.mix(self.stage.fog, ((far + near) / 2.0) as u32));
            }
        }
        Surface::Textured(Textured { fog_rate, ..self.textured(face, outline.nearness, lens) })
    }

    #[inline]
    pub fn textured(&self, face: &Face, nearness: Vec3, lens: &Lens) -> Textured {
        let uv = face.uv.map(|axis| {
            // Half a texel off, since the kernel rounds to the nearest.
            let at_eye = axis.w - 0.5 + axis.truncate().dot(lens.eye - face.corners[0]);
            lens.along(axis.truncate()) + nearness * at_eye
        });
        let texture = face.texture.filter(|_| self.textures);
        Textured {
            nearness,
            uv,
            texture,
            light: if texture.is_some() { face.light } else { face.plain },
            fog_rate: self.fog_rate,
        }
    }
}
