//! The plane below the ground: a picture that repeats, scaled to the frame once.

use bevy::math::{IVec2, Vec2};
use fearless_simd::prelude::*;

use super::{Style, Viewport};
use crate::{
    content::image::Image,
    render::lanes::{LANES, Words},
    scene::rally::View,
    world::rally::Diorama,
};

#[derive(Default)]
pub struct Below {
    /// Of one repeat. The picture is wider, so that a load never has to wrap.
    size: IVec2,
    picture: Image,
}

/// One row of it.
pub struct Stripe<'a> {
    pixels: &'a [u32],
    start: u32,
    period: u32,
}

impl Below {
    pub fn new(diorama: &Diorama, style: Style) -> Self {
        let texture = &diorama.textures[usize::from(diorama.below)];
        let size = Vec2::from(texture.metres) * Vec2::new(1.0, diorama.projection.sin) * style.scale;
        let size =
            if style.textures { size.round().as_ivec2().clamp(IVec2::ONE, IVec2::splat(2048)) } else { IVec2::ONE };
        let ([across, down], [width, height]) =
            (texture.size().map(|side| side as usize), size.to_array().map(|side| side as usize));
        let halvings = texture.halvings([across as f32 / width as f32, down as f32 / height as f32]);
        let pixel = |x: usize, y: usize| {
            if style.textures {
                texture.halved_at(x % width * across / width, y * down / height, halvings)
            } else {
                texture.plain.0
            }
        };
        Self { size, picture: Image::from_fn(width + LANES, height, pixel) }
    }

    /// Where the frame's top left corner is in it.
    pub fn corner(&self, view: &View, port: &Viewport) -> IVec2 {
        let below = &view.diorama.landscape.below;
        let shift = (view.centre * below.speed - Vec2::X * (below.drift * view.seconds)) * port.scale;
        shift.round().as_ivec2().rem_euclid(self.size)
    }

    #[inline(always)]
    pub fn row(&self, corner: IVec2, y: usize) -> Stripe<'_> {
        let Image { width, height, pixels } = &self.picture;
        Stripe {
            pixels: &pixels[(corner.y as usize + y) % height * width..][..*width],
            start: corner.x as u32,
            period: self.size.x as u32,
        }
    }
}

impl Stripe<'_> {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S, x: usize) -> Words<S> {
        Words::from_slice(simd, &self.pixels[((self.start + x as u32) % self.period) as usize..][..LANES])
    }
}
