//! A sprite, stored as runs of one colour. Scaling one moves only the ends of its runs.

use std::ops::Range;

use bevy::math::Vec2;
use fearless_simd::prelude::*;

use crate::{
    content::{Colour, image::Image},
    render::brush::fill_span,
    render::lanes::{Grade, LANES, Split, Words, counting, update},
    world::stage::Stage,
};

pub struct Sprite {
    pub size: Vec2,
    /// Where the model's origin is, and how many pixels a metre there covers.
    pub anchor: Vec2,
    pub pixels_a_metre: f32,
    /// Where each row's runs start, and then where the last row's end.
    rows: Vec<u32>,
    runs: Vec<Run>,
}

struct Run {
    between: [u16; 2],
    colour: Colour,
}

#[derive(Clone, Copy)]
pub struct Placed {
    pub sprite: usize,
    pub corner: Vec2,
    pub scale: f32,
    pub fog: Colour,
    /// In 256ths.
    pub fog_share: u32,
    pub haze: Option<Haze>,
    /// Only every other pixel is drawn.
    pub is_ghost: bool,
}

/// Fog that is whole at the horizon, and thins above it.
#[derive(Clone, Copy)]
pub struct Haze {
    pub horizon: f32,
    /// The rows over which it halves.
    pub depth: f32,
}

impl Sprite {
    pub fn new(picture: &Image, anchor: Vec2, pixels_a_metre: f32) -> Self {
        let size = Vec2::new(picture.width as f32, picture.height as f32);
        let mut sprite = Self {
            size,
            anchor,
            pixels_a_metre,
            rows: vec![0],
            runs: Vec::new(),
        };
        for row in picture.pixels.chunks_exact(picture.width) {
            let mut x = 0;
            while let Some(&colour) = row.get(x) {
                let start = x;
                x += row[x..]
                    .as_chunks::<8>()
                    .0
                    .iter()
                    .take_while(|block| **block == [colour; 8])
                    .count()
                    * 8;
                x += row[x..]
                    .iter()
                    .take_while(|&&pixel| pixel == colour)
                    .count();
                if colour != Stage::NOTHING.0 {
                    sprite.runs.push(Run {
                        between: [start as u16, x as u16],
                        colour: Colour(colour),
                    });
                }
            }
            sprite.rows.push(sprite.runs.len() as u32);
        }
        sprite
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.rows) + size_of_val(&*self.runs)
    }

    /// `pixels` holds whole rows from `top`.
    #[inline(always)]
    pub fn paint<S: Simd>(
        &self,
        simd: S,
        placed: &Placed,
        top: usize,
        width: usize,
        pixels: &mut [u32],
    ) {
        let (across, down) = (
            Ruler::new(placed.corner.x + 0.5, placed.scale),
            Ruler::new((0.5 - placed.corner.y) / placed.scale, 1.0 / placed.scale),
        );
        let mut grade = Grade::fog(placed.fog, placed.fog_share);
        for (y, first) in (top..).zip((0..pixels.len()).step_by(width)) {
            if let Some(haze) = placed.haze {
                let thick = haze.depth / (haze.depth + (haze.horizon - y as i32 as f32).max(0.0));
                grade = Grade::fog(
                    placed.fog,
                    placed.fog_share + ((256 - placed.fog_share) as f32 * thick * thick) as u32,
                );
            }
            let source = down.at(y, self.rows.len() - 2);
            for Run { between, colour } in
                &self.runs[self.rows[source] as usize..self.rows[source + 1] as usize]
            {
                let [start, end] = [
                    across.at(between[0].into(), width),
                    across.at(between[1].into(), width),
                ];
                let paint = Split::splat(simd, *colour).graded(simd, &grade);
                if placed.is_ghost {
                    stipple(simd, &mut pixels[first..], start..end, paint, y);
                } else {
                    fill_span(simd, pixels, first + start..first + end, paint);
                }
            }
        }
    }
}

/// Evenly spaced places, in fixed point.
struct Ruler {
    first: i64,
    step: i64,
}

impl Ruler {
    const BITS: u32 = 20;

    #[inline(always)]
    fn new(first: f32, step: f32) -> Self {
        let fixed = |value: f32| (value.clamp(-1e8, 1e8) * (1 << Self::BITS) as f32) as i64;
        Self {
            first: fixed(first),
            step: fixed(step),
        }
    }

    /// Rounded down, and held between 0 and `last`.
    #[inline(always)]
    fn at(&self, number: usize, last: usize) -> usize {
        (((self.first + self.step * number as i64) >> Self::BITS).max(0) as usize).min(last)
    }
}

#[inline(always)]
fn stipple<S: Simd>(simd: S, row: &mut [u32], span: Range<usize>, paint: Words<S>, y: usize) {
    for x in span.clone().step_by(LANES) {
        let is_even = ((Words::from_fn(simd, |lane| lane as u32) + (x + y) as u32) & 1).simd_eq(0);
        let shown = is_even & counting(simd).simd_lt((span.end - x) as f32);
        update(
            simd,
            row,
            x,
            #[inline(always)]
            |old| shown.select(paint, old),
        );
    }
}
