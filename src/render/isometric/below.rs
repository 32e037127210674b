//! The plane below the ground: a picture that repeats, scaled to the frame once.

use bevy::math::{IVec2, Vec2};

use super::{Style, Viewport};
use crate::{content::image::Image, scene::rally::View, world::rally::RallyWorld};

#[derive(Default)]
pub struct Below {
    /// Of one repeat. The picture holds enough of them side by side to be copied in long runs.
    size: IVec2,
    picture: Image,
}

/// One row of it.
pub struct Stripe<'a> {
    pixels: &'a [u32],
    start: usize,
}

impl Below {
    pub fn new(rally_world: &RallyWorld, style: Style) -> Self {
        let texture = &rally_world.textures[usize::from(rally_world.below)];
        let size =
            Vec2::from(texture.metres) * Vec2::new(1.0, rally_world.projection.sin) * style.scale;
        let size = if style.textures {
            size.round()
                .as_ivec2()
                .clamp(IVec2::ONE, IVec2::splat(2048))
        } else {
            IVec2::ONE
        };
        let ([across, down], [width, height]) = (
            texture.size().map(|side| side as usize),
            size.to_array().map(|side| side as usize),
        );
        let halvings =
            texture.halvings([across as f32 / width as f32, down as f32 / height as f32]);
        let pixel = |x: usize, y: usize| {
            if style.textures {
                texture.halved_at(x % width * across / width, y * down / height, halvings)
            } else {
                texture.plain.0
            }
        };
        Self {
            size,
            picture: Image::from_fn(width * 256_usize.div_ceil(width), height, |x, y| {
                pixel(x, y) | 0xff00_0000
            }),
        }
    }

    /// Where the frame's top left corner is in it.
    pub fn corner(&self, view: &View, port: &Viewport) -> IVec2 {
        let below = &view.rally_world.landscape.below;
        let shift =
            (view.centre * below.speed - Vec2::X * (below.drift * view.seconds)) * port.scale;
        shift.round().as_ivec2().rem_euclid(self.size)
    }

    #[inline(always)]
    pub fn row(&self, corner: IVec2, y: usize) -> Stripe<'_> {
        let Image {
            width,
            height,
            pixels,
        } = &self.picture;
        Stripe {
            pixels: &pixels[(corner.y as usize + y) % height * width..][..*width],
            start: corner.x as usize,
        }
    }
}

impl Stripe<'_> {
    /// `part` starts at column `x` of the frame.
    #[inline(always)]
    pub fn copy(&self, x: usize, part: &mut [u32]) {
        let from = &self.pixels[(self.start + x) % self.pixels.len()..];
        let (first, rest) = part.split_at_mut(part.len().min(from.len()));
        first.copy_from_slice(&from[..first.len()]);
        rest.chunks_mut(self.pixels.len())
            .for_each(|repeat| repeat.copy_from_slice(&self.pixels[..repeat.len()]));
    }
}
