//! Run-length encoded sprites, and painting them at any scale.
//!
//! Each row is a list of runs of one colour, and what is clear is not stored. To scale a sprite, each row of the frame
//! takes the nearest row of runs, and only the runs' ends are moved. So fog is applied once for a run, not for each
//! pixel, and a large sprite costs little more than filling its area.

use std::ops::Range;

use bevy::math::Vec2;
use fearless_simd::prelude::*;

use crate::{
    content::{Colour, image::Image},
    render::{
        lanes::{ColourTransform, LANES, UnpackedColours, Words, lane_indices, update},
        spans::fill_span,
        sprite_cache::SpriteId,
    },
};

pub struct RunLengthSprite {
    pub size: Vec2,
    /// The pixel of its model's origin.
    pub origin: Vec2,
    /// The scale that it was baked at.
    pub pixels_per_metre: f32,
    /// Where each row starts in `runs`, and then where the last row ends.
    row_starts: Vec<u32>,
    runs: Vec<Run>,
}

struct Run {
    start: u16,
    end: u16,
    colour: Colour,
}

/// Where and how to paint a sprite.
#[derive(Clone, Copy)]
pub struct PlacedSprite {
    pub id: SpriteId,
    /// Its top left, in the frame.
    pub corner: Vec2,
    /// The frame's pixels to one of its own.
    pub scale: f32,
    pub fog: Colour,
    /// In 256ths.
    pub fog_share: u32,
    pub haze: Option<Haze>,
    /// Only every other pixel is painted, in a chequer.
    pub is_stippled: bool,
}

/// Extra fog, which is full at the horizon and thins above it.
#[derive(Clone, Copy)]
pub struct Haze {
    pub horizon: f32,
    /// This far above the horizon, it has thinned to a quarter.
    pub falloff_rows: f32,
}

impl Haze {
    /// A sprite's fog in row `y`, from its fog with no haze. Both are in 256ths.
    #[inline(always)]
    fn added_to(self, fog_share: u32, y: usize) -> u32 {
        let above_horizon = (self.horizon - y as i32 as f32).max(0.0);
        let inverse_depth = self.falloff_rows / (self.falloff_rows + above_horizon);
        fog_share + ((256 - fog_share) as f32 * inverse_depth * inverse_depth) as u32
    }
}

impl RunLengthSprite {
    /// Encodes a picture, in which pixels of the colour `clear` are left out.
    pub fn new(picture: &Image, clear: Colour, origin: Vec2, pixels_per_metre: f32) -> Self {
        let mut row_starts = vec![0];
        let mut runs = Vec::new();
        for row in picture.pixels.chunks_exact(picture.width) {
            let mut start = 0;
            while let Some(&pixel) = row.get(start) {
                let end = start + run_length(&row[start..], pixel);
                if pixel != clear.0 {
                    runs.push(Run {
                        start: start as u16,
                        end: end as u16,
                        colour: Colour(pixel),
                    });
                }
                start = end;
            }
            row_starts.push(runs.len() as u32);
        }
        Self {
            size: picture.size().as_vec2(),
            origin,
            pixels_per_metre,
            row_starts,
            runs,
        }
    }

    pub fn heap_bytes(&self) -> usize {
        size_of_val(&*self.row_starts) + size_of_val(&*self.runs)
    }

    #[inline(always)]
    fn runs_in(&self, row: usize) -> &[Run] {
        &self.runs[self.row_starts[row] as usize..self.row_starts[row + 1] as usize]
    }

    /// `pixels` holds whole rows of the frame from row `top`.
    #[inline(always)]
    pub fn paint<S: Simd>(
        &self,
        simd: S,
        placed: &PlacedSprite,
        top: usize,
        width: usize,
        pixels: &mut [u32],
    ) {
        let to_frame_column = FixedPointMap::new(placed.corner.x + 0.5, placed.scale);
        let to_sprite_row =
            FixedPointMap::new((0.5 - placed.corner.y) / placed.scale, 1.0 / placed.scale);
        let last_row = self.row_starts.len() - 2;
        let mut grade = ColourTransform::fog(placed.fog, placed.fog_share);

        for (y, row_start) in (top..).zip((0..pixels.len()).step_by(width)) {
            if let Some(haze) = placed.haze {
                grade = ColourTransform::fog(placed.fog, haze.added_to(placed.fog_share, y));
            }
            for run in self.runs_in(to_sprite_row.apply(y, last_row)) {
                let start = to_frame_column.apply(run.start.into(), width);
                let end = to_frame_column.apply(run.end.into(), width);
                let paint = UnpackedColours::splat(simd, run.colour).transformed(simd, &grade);
                if placed.is_stippled {
                    stipple(simd, &mut pixels[row_start..], start..end, paint, y);
                } else {
                    fill_span(simd, pixels, row_start + start..row_start + end, paint);
                }
            }
        }
    }
}

/// How many of the first pixels are `colour`. It compares eight at a time for as long as it can.
fn run_length(pixels: &[u32], colour: u32) -> usize {
    let mut rest = pixels;
    while let Some((block, after)) = rest.split_first_chunk()
        && *block == [colour; 8]
    {
        rest = after;
    }
    while let [pixel, after @ ..] = rest
        && *pixel == colour
    {
        rest = after;
    }
    pixels.len() - rest.len()
}

/// The map `offset + scale * n` between whole numbers, in fixed point.
struct FixedPointMap {
    offset: i64,
    scale: i64,
}

impl FixedPointMap {
    const FRACTION_BITS: u32 = 20;

    #[inline(always)]
    fn new(offset: f32, scale: f32) -> Self {
        let fixed =
            |value: f32| (value.clamp(-1e8, 1e8) * (1 << Self::FRACTION_BITS) as f32) as i64;
        Self {
            offset: fixed(offset),
            scale: fixed(scale),
        }
    }

    /// The result is rounded down, and held between 0 and `max`.
    #[inline(always)]
    fn apply(&self, n: usize, max: usize) -> usize {
        let result = (self.offset + self.scale * n as i64) >> Self::FRACTION_BITS;
        result.max(0).min(max as i64) as usize
    }
}

/// Paints those pixels of a span in row `y` where x + y is even.
#[inline(always)]
fn stipple<S: Simd>(simd: S, row: &mut [u32], span: Range<usize>, paint: Words<S>, y: usize) {
    for x in span.clone().step_by(LANES) {
        let is_even = ((Words::from_fn(simd, |lane| lane as u32) + (x + y) as u32) & 1).simd_eq(0);
        let is_in_span = lane_indices(simd).simd_lt((span.end - x) as f32);
        update(
            simd,
            row,
            x,
            #[inline(always)]
            |old| (is_even & is_in_span).select(paint, old),
        );
    }
}
