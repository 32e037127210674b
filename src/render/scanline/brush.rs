//! The shapes that are painted over the ground, a row at a time.

use std::ops::Range;

use bevy::math::Vec2;
use fearless_simd::prelude::*;

use super::sprite::{Placed, Sprite};
use crate::{
    content::Colour,
    render::lanes::{LANES, Split, Words, counting, truncate, update},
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

/// The columns of a row whose middles lie between two places.
#[inline(always)]
pub fn columns([from, to]: [f32; 2], row: &[u32]) -> Range<usize> {
    let column = |x: f32| (x + 0.5).min(row.len() as f32) as u32 as usize;
    column(from)..column(to.max(from))
}

#[inline(always)]
pub fn fill<S: Simd>(simd: S, row: &mut [u32], between: [f32; 2], colour: Colour) {
    let (span, paint) = (columns(between, row), Words::splat(simd, colour.0));
    if span.len() >= LANES {
        let pixels = &mut row[span];
        for block in pixels.as_chunks_mut().0 {
            paint.store_array(block);
        }
        let last = pixels.len() - LANES;
        paint.store_slice(&mut pixels[last..]);
    } else if !span.is_empty() {
        update(
            simd,
            row,
            span.start,
            #[inline(always)]
            |old| counting(simd).simd_lt(span.len() as f32).select(paint, old),
        );
    }
}

impl Shape {
    /// Left, top, right and bottom.
    pub fn bounds(&self, sprites: &[Sprite]) -> [f32; 4] {
        let (min, max) = match self {
            Self::Sprite(placed) => (placed.corner, placed.corner + sprites[placed.sprite].size * placed.scale),
            Self::Quad([a, b, c, d], _) => (a.min(*b).min(*c).min(*d), a.max(*b).max(*c).max(*d)),
            Self::Blot { middle, radii, .. } => (middle - radii, middle + radii),
        };
        [min.x, min.y, max.x, max.y]
    }

    /// `pixels` holds whole rows from `top`.
    #[inline(always)]
    pub fn paint<S: Simd>(&self, simd: S, sprites: &[Sprite], top: usize, width: usize, pixels: &mut [u32]) {
        let rows = (top..).zip(pixels.chunks_exact_mut(width));
        match *self {
            Self::Sprite(ref placed) => {
                for (y, row) in rows {
                    sprites[placed.sprite].paint_row(simd, placed, y, row);
                }
            }
            Self::Quad(corners, colour) => {
                let edges = [0, 1, 2, 3]
                    .map(|i| (corners[i], corners[(i + 1) % 4]))
                    .map(|(a, b)| (a, b.y, (b.x - a.x) / (b.y - a.y)));
                for (y, row) in rows {
                    let (y, mut between) = (y as f32 + 0.5, [f32::MAX, f32::MIN]);
                    for (start, end_y, slope) in edges {
                        if (start.y <= y) != (end_y <= y) {
                            let x = start.x + (y - start.y) * slope;
                            // A little over, so that no gap shows between neighbours.
                            between = [between[0].min(x - 0.05), between[1].max(x + 0.05)];
                        }
                    }
                    fill(simd, row, between, colour);
                }
            }
            Self::Blot { middle, radii, colour, opacity } => {
                let paint = Split::splat(simd, colour);
                for (y, row) in rows {
                    let down = (y as f32 + 0.5 - middle.y) / radii.y;
                    let reach = radii.x * (1.0 - down * down).max(0.0).sqrt();
                    for x in columns([middle.x - reach, middle.x + reach], row).step_by(LANES) {
                        let across = (counting(simd) + (x as f32 + 0.5 - middle.x)) * (1.0 / radii.x);
                        let shares =
                            ((across * across + (down * down - 1.0)) * -2.2).max(0.0).min(1.0) * (opacity * 256.0);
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
