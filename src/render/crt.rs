//! The look of a cathode-ray tube, drawn as a frame is scaled up: scanlines, an aperture grille and bloom.
//!
//! Each pixel of the frame becomes a square of the screen's pixels. Those are multiplied by a fixed pattern, which is
//! darkest between the lines and favours red, green and blue in turn along them. A blurred copy of the frame, squared
//! so that only its bright parts count, is then laid over them with a screen blend.

use std::f32::consts::TAU;

use bevy::math::{Vec3, ops};
use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use super::lanes::{ColourTransform, LANES, UnpackedColours, Words, load_padded, update};
use crate::content::{Colour, image::Image};

/// A line of the frame needs a bright row of the screen and a dark one.
pub const MIN_SCALE: usize = 2;

/// How far the beam's brightness swings about its mean, from the middle of a line to the gap under it.
const SCANLINE_DEPTH: f32 = 0.3;
/// The gain of a phosphor stripe in its own channel, and in the other two.
const OWN_STRIPE_GAIN: f32 = 1.16;
const OTHER_STRIPE_GAIN: f32 = 0.84;
/// What a gain of 1 is stored as.
const UNIT_GAIN: f32 = 128.0;
/// The bloom's share of white, in each channel.
const BLOOM_STRENGTH: Colour = Colour::hex(0x585858);
/// Inverts a pixel's colour, and keeps its alpha.
const RGB_BITS: u32 = 0x00ff_ffff;

/// Holds only buffers, which are reused from frame to frame.
#[derive(Default)]
pub struct Crt {
    screen: Image,
    /// The gains for one line of the frame, as the rows of the screen that it covers.
    pattern: Image,
    /// The frame, blurred vertically.
    blurred: Vec<u32>,
}

impl Crt {
    /// Returns the frame as a tube would show it, `scale` times as large. That must be at least [`MIN_SCALE`].
    pub fn draw(&mut self, frame: &Image, scale: usize, level: Level) -> &Image {
        assert!(scale >= MIN_SCALE);
        let width = frame.width * scale;
        if (self.pattern.width, self.pattern.height) != (width, scale) {
            self.pattern = Image::from_fn(width, scale, |x, y| gains(x, y, scale));
        }
        self.screen.resized(frame.size() * scale as i32);
        self.blurred.resize(frame.pixels.len(), 0);

        let pattern = &self.pattern;
        let lines = self.screen.pixels.par_chunks_mut(width * scale);
        let blurred_rows = self.blurred.par_chunks_mut(frame.width);
        lines
            .zip(blurred_rows)
            .enumerate()
            .for_each(|(y, (line, blurred))| {
                blur_vertically(frame, y, blurred);
                // Until they are shaded, the line's first two rows hold its colours and its blur.
                let row = row_of(frame, y);
                stretch(&mut line[..width], scale, |x| row[x]);
                stretch(&mut line[width..2 * width], scale, |x| {
                    blur_at(x, blurred.len(), |x| blurred[x])
                });
                dispatch!(level, simd => shade_line(simd, pattern, line));
            });
        &self.screen
    }
}

/// The gain of each channel in a column of the screen, so many rows into a line.
fn gains(x: usize, row: usize, scale: usize) -> u32 {
    let beam = 1.0 - SCANLINE_DEPTH * ops::cos(TAU * (row + 1) as f32 / scale as f32);
    let mut stripe = Vec3::splat(OTHER_STRIPE_GAIN);
    stripe[x % 3] = OWN_STRIPE_GAIN;
    let [red, green, blue] = (stripe * beam * UNIT_GAIN).round().to_array();
    u32::from_le_bytes([red as u8, green as u8, blue as u8, 0])
}

fn row_of(frame: &Image, y: usize) -> &[u32] {
    &frame.pixels[y * frame.width..][..frame.width]
}

/// The four places that the blur reads round an index, kept within a length.
#[inline]
fn blur_taps(index: usize, length: usize) -> [usize; 4] {
    [-2, -1, 1, 2].map(|offset| index.saturating_add_signed(offset).min(length - 1))
}

#[inline]
fn blur_at(index: usize, length: usize, pixel: impl Fn(usize) -> u32) -> u32 {
    mean(blur_taps(index, length).map(pixel))
}

fn blur_vertically(frame: &Image, y: usize, blurred: &mut [u32]) {
    let rows = blur_taps(y, frame.height).map(|y| row_of(frame, y));
    for (x, pixel) in blurred[..frame.width].iter_mut().enumerate() {
        *pixel = mean([rows[0][x], rows[1][x], rows[2][x], rows[3][x]]);
    }
}

/// The mean of four pixels. Each channel drops its low two bits first, so that no sum carries into the next.
#[inline]
fn mean([a, b, c, d]: [u32; 4]) -> u32 {
    let quarter = |pixel: u32| (pixel >> 2) & 0x3f3f_3f3f;
    quarter(a) + quarter(b) + quarter(c) + quarter(d)
}

/// Fills a row with `scale` copies of each pixel in turn.
fn stretch(row: &mut [u32], scale: usize, pixel: impl Fn(usize) -> u32) {
    for (x, copies) in row.chunks_exact_mut(scale).enumerate() {
        copies.fill(pixel(x));
    }
}

/// Writes all the rows of a line, from the colours in its first and the blur in its second.
#[simd]
fn shade_line<S: Simd>(simd: S, pattern: &Image, line: &mut [u32]) {
    let width = pattern.width;
    for x in (0..width).step_by(LANES) {
        let colours = UnpackedColours::new(load_padded(simd, &line[x..width]));
        let blur = UnpackedColours::new(load_padded(simd, &line[width + x..2 * width]));
        let bright_parts = UnpackedColours::new(blur.times(blur));
        let bloom = bright_parts.times(UnpackedColours::splat(simd, BLOOM_STRENGTH));

        for (y, row) in line.chunks_exact_mut(width).enumerate() {
            let gains = UnpackedColours::new(load_padded(simd, &row_of(pattern, y)[x..]));
            let lit = colours.lit(gains).transformed(simd, &ColourTransform::NONE);
            update(
                simd,
                row,
                x,
                #[inline(always)]
                |_| screen_blend(lit, bloom),
            );
        }
    }
}

/// Adds light without ever passing white: `1 - (1 - a)(1 - b)`.
#[inline(always)]
fn screen_blend<S: Simd>(a: Words<S>, b: Words<S>) -> Words<S> {
    UnpackedColours::new(a ^ RGB_BITS).times(UnpackedColours::new(b ^ RGB_BITS)) ^ RGB_BITS
}
