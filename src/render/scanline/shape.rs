//! The shapes that are painted over the ground, a row at a time.

use bevy::math::Vec2;
use fearless_simd::prelude::*;

use super::sprite::{Placed, Sprite};
use crate::{
    content::Colour,
    render::brush::{Quad, blocks, fill},
    render::lanes::{Split, counting, truncate, update},
};

#[derive(Clone, Copy)]
pub enum Shape {
    Sprite(Placed),
    /// Convex, with its corners in either order.
    Quad([Vec2; 4], Colour),
    /// An ellipse that fades out towards its edge.
    Blot {
        middle: Vec2,
        radii: Vec2,
        colour: Colour,
        opacity: f32,
    },
}

impl Shape {
    /// Left, top, right and bottom.
    pub fn bounds(&self, sprites: &[Sprite]) -> [f32; 4] {
        let (min, max) = match self {
            Self::Sprite(placed) => (
                placed.corner,
                placed.corner + sprites[placed.sprite].size * placed.scale,
            ),
            Self::Quad([a, b, c, d], _) => (a.min(*b).min(*c).min(*d), a.max(*b).max(*c).max(*d)),
            Self::Blot { middle, radii, .. } => (middle - radii, middle + radii),
        };
        [min.x, min.y, max.x, max.y]
    }

    /// `pixels` holds whole rows from `top`.
    #[inline(always)]
    pub fn paint<S: Simd>(
        &self,
        simd: S,
        sprites: &[Sprite],
        top: usize,
        width: usize,
        pixels: &mut [u32],
    ) {
        match *self {
            Self::Sprite(ref placed) => {
                sprites[placed.sprite].paint(simd, placed, top, width, pixels)
            }
            Self::Quad(corners, colour) => {
                let quad = Quad::new(corners);
                for (y, row) in (top..).zip(pixels.chunks_exact_mut(width)) {
                    fill(simd, row, quad.between(y), colour);
                }
            }
            Self::Blot {
                middle,
                radii,
                colour,
                opacity,
            } => {
                let paint = Split::splat(simd, colour);
                for (y, row) in (top..).zip(pixels.chunks_exact_mut(width)) {
                    let down = (y as i32 as f32 + 0.5 - middle.y) * (1.0 / radii.y);
                    let reach = radii.x * (1.0 - down * down).max(0.0).sqrt();
                    for x in blocks([middle.x - reach, middle.x + reach], row) {
                        let across =
                            (counting(simd) + (x as i32 as f32 + 0.5 - middle.x)) * (1.0 / radii.x);
                        let shares = ((across * across + (down * down - 1.0)) * -2.2)
                            .max(0.0)
                            .min(1.0)
                            * (opacity * 256.0);
                        update(
                            simd,
                            row,
                            x,
                            #[inline(always)]
                            |old| Split::new(old).mix(paint, truncate(shares)),
                        );
                    }
                }
            }
        }
    }
}
