//! Run-length encoded sprites, and painting them at any scale.
//!
//! Each row is a list of runs of one colour, and what is clear is not stored. To scale a sprite, each row of the frame
//! takes the nearest row of runs, and only the runs' ends are moved. So fog is applied once for a run, not for each
//! pixel, and a large sprite costs little more than filling its area.

use std::ops::Range;

use bevy::math::Vec2;
use fearless_simd::{i32x16, prelude::*};

use super::run_queue::{RunBatch, RunPlacement, RunQueue};
use crate::{
    content::{Colour, image::Image},
    render::{
        lanes::{ColourTransform, LANES, UnpackedColours, Words, lane_indices, update},
        sprite_cache::SpriteId,
    },
};

pub struct RunLengthSprite {
    pub size: Vec2,
    /// The pixel of its model's origin.
    pub origin: Vec2,
    /// The scale that it was baked at.
    pub pixels_per_metre: f32,
    /// Where each row starts in the lists of runs, and then where the last row ends.
    row_starts: Vec<u32>,
    /// As [`RunBatch::ends`]. This and the next end with 16 spare entries, so that a load may start at any run.
    run_ends: Vec<u32>,
    run_colours: Vec<u32>,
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
    pub fn added_to(self, fog_share: u32, y: usize) -> u32 {
        let above_horizon = (self.horizon - y as i32 as f32).max(0.0);
        let inverse_depth = self.falloff_rows / (self.falloff_rows + above_horizon);
        fog_share + ((256 - fog_share) as f32 * inverse_depth * inverse_depth) as u32
    }
}

impl RunLengthSprite {
    /// Encodes a picture, in which pixels of the colour `clear` are left out.
    pub fn new(picture: &Image, clear: Colour, origin: Vec2, pixels_per_metre: f32) -> Self {
        let mut row_starts = vec![0];
        let mut run_ends = Vec::new();
        let mut run_colours = Vec::new();
        for row in picture.pixels.chunks_exact(picture.width) {
            let mut start = 0;
            while let Some(&pixel) = row.get(start) {
                let end = start + run_length(&row[start..], pixel);
                if pixel != clear.0 {
                    run_ends.push((start | end << 16) as u32);
                    run_colours.push(pixel);
                }
                start = end;
            }
            row_starts.push(run_ends.len() as u32);
        }
        run_ends.extend([0; LANES]);
        run_colours.extend([0; LANES]);
        Self {
            size: picture.size().as_vec2(),
            origin,
            pixels_per_metre,
            row_starts,
            run_ends,
            run_colours,
        }
    }

    pub fn heap_bytes(&self) -> usize {
        size_of_val(&*self.row_starts)
            + size_of_val(&*self.run_ends)
            + size_of_val(&*self.run_colours)
    }

    /// The runs that row `y` of the frame shows.
    #[inline(always)]
    fn runs_at(&self, to_sprite_row: &FixedPointMap, y: usize) -> Range<usize> {
        let row = to_sprite_row.apply(y, self.row_starts.len() - 2);
        self.row_starts[row] as usize..self.row_starts[row + 1] as usize
    }

    /// `pixels` holds these rows of the frame.
    #[inline(always)]
    pub fn paint<S: Simd>(
        &self,
        simd: S,
        placed: &PlacedSprite,
        queue: &mut RunQueue,
        rows: Range<usize>,
        width: usize,
        pixels: &mut [u32],
    ) {
        if placed.is_stippled {
            self.paint_stippled(simd, placed, rows, width, pixels);
            return;
        }
        let to_sprite_row = placed.row_map();
        let placement = RunPlacement {
            to_frame_column: placed.column_map(),
            frame_width: width,
            fog: placed.fog,
        };
        for y in rows.clone() {
            let mut runs = self.runs_at(&to_sprite_row, y);
            let fog_share = placed.fog_share_at(y);
            // Even an empty row is one batch, so that few rows take another path.
            loop {
                if queue.is_full() {
                    queue.paint(simd, &placement, pixels);
                }
                let batch = RunBatch {
                    count: (runs.end - runs.start).min(LANES),
                    ends: Words::from_slice(simd, &self.run_ends[runs.start..][..LANES]),
                    colours: Words::from_slice(simd, &self.run_colours[runs.start..][..LANES]),
                    row_start: (y - rows.start) * width,
                    fog_share,
                };
                queue.push(simd, batch);
                runs.start += LANES;
                if runs.is_empty() {
                    break;
                }
            }
        }
        queue.paint(simd, &placement, pixels);
    }

    #[inline(always)]
    fn paint_stippled<S: Simd>(
        &self,
        simd: S,
        placed: &PlacedSprite,
        rows: Range<usize>,
        width: usize,
        pixels: &mut [u32],
    ) {
        let to_frame_column = placed.column_map();
        let to_sprite_row = placed.row_map();
        for (y, row_start) in rows.zip((0..).step_by(width)) {
            let grade = ColourTransform::fog(placed.fog, placed.fog_share_at(y));
            for run in self.runs_at(&to_sprite_row, y) {
                let ends = self.run_ends[run] as usize;
                let start = to_frame_column.apply(ends & 0xffff, width);
                let end = to_frame_column.apply(ends >> 16, width);
                let colour = UnpackedColours::splat(simd, Colour(self.run_colours[run]));
                let paint = colour.transformed(simd, &grade);
                stipple(simd, &mut pixels[row_start..], start..end, paint, y);
            }
        }
    }
}

impl PlacedSprite {
    /// From the sprite's columns to the frame's.
    #[inline(always)]
    fn column_map(&self) -> FixedPointMap {
        FixedPointMap::new(self.corner.x + 0.5, self.scale)
    }

    /// From the frame's rows to the sprite's.
    #[inline(always)]
    fn row_map(&self) -> FixedPointMap {
        FixedPointMap::new((0.5 - self.corner.y) / self.scale, 1.0 / self.scale)
    }

    /// Its fog in row `y` of the frame, with any haze.
    #[inline(always)]
    fn fog_share_at(&self, y: usize) -> u32 {
        match self.haze {
            Some(haze) => haze.added_to(self.fog_share, y),
            None => self.fog_share,
        }
    }
}

/// How many of the first pixels are `colour`. It compares eight at a time for as long as it can.
pub fn run_length(pixels: &[u32], colour: u32) -> usize {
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
pub struct FixedPointMap {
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

    /// As [`Self::apply`], in 32 bits, for sixteen columns of a sprite.
    #[inline(always)]
    pub fn apply_to_lanes<S: Simd>(&self, n: Words<S>, max: usize) -> Words<S> {
        const FRACTION: u32 = (1 << FixedPointMap::FRACTION_BITS) - 1;
        /// With this limit the sum cannot overflow. One column is then far wider than any frame.
        const MAX_SCALE: u32 = 1 << 18;
        let whole = |value: i64| (value >> Self::FRACTION_BITS) as u32;
        // A sprite is at most 2^12 columns wide, so this product fits. Its sum with the offset's fraction might not.
        let product = n * (self.scale as u32 & FRACTION);
        let carry = ((product & FRACTION) + (self.offset as u32 & FRACTION)) >> Self::FRACTION_BITS;
        let result = n * whole(self.scale).min(MAX_SCALE)
            + whole(self.offset)
            + (product >> Self::FRACTION_BITS)
            + carry;
        result
            .bitcast::<i32x16<S>>()
            .max(0)
            .min(max as i32)
            .bitcast()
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
