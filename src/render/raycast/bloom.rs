//! Bloom: what is bright in a frame, shrunk and blurred, to be added back as a glow round lamps, signs and windows.
//!
//! The blur is an à-trous filter: the kernel (1, 2, 1) again and again, with its taps twice as far apart each time.

use std::cell::RefCell;

use fearless_simd::{Level, dispatch, prelude::*, u8x64};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use super::magnifier::SmallPicture;
use crate::{
    content::image::Image,
    render::lanes::{LANES, Words, average, load_padded},
};

/// Only what a channel has over this level glows.
const THRESHOLD: u8 = 164;
/// How much that is amplified at full strength.
const GAIN: f32 = 4.2;
/// How far apart the taps of each blur are, in cells. The glow is half of the last result and half of the one before.
const SPACINGS: [usize; 4] = [1, 2, 4, 8];
/// The dark cells round the picture, which the blur spreads into.
const BORDER: usize = LANES;
const EVEN_BYTES: u32 = 0x00ff_00ff;

#[derive(Default)]
pub struct Bloom {
    glow: Vec<u32>,
    /// Working space for the blur.
    spare: Vec<u32>,
    wide: Vec<u32>,
}

thread_local! {
    /// For each column of the frame, the sums of red and blue down a row of cells, and those of green.
    static COLUMN_SUMS: RefCell<[Vec<u32>; 2]> = RefCell::default();
}

impl Bloom {
    /// The glow of a frame, in cells of at most 26 pixels. `strength` is from 0 to 1.
    pub fn of(
        &mut self,
        level: Level,
        frame: &Image,
        cell: usize,
        strength: f32,
    ) -> SmallPicture<'_> {
        let width = frame.width.div_ceil(cell);
        let height = frame.height.div_ceil(cell);
        let stride = width.next_multiple_of(LANES) + 2 * BORDER;
        for buffer in [&mut self.glow, &mut self.spare, &mut self.wide] {
            buffer.clear();
            buffer.resize(stride * (height + 2 * BORDER), 0);
        }

        let gain = (65536.0 * GAIN * strength / (cell * cell) as f32) as u32;
        let glow_rows = self.glow[BORDER * stride..].par_chunks_mut(stride);
        let frame_rows = frame.pixels.par_chunks(cell * frame.width);
        glow_rows
            .zip(frame_rows)
            .with_min_len(LANES)
            .for_each(|(glow, pixels)| {
                COLUMN_SUMS.with_borrow_mut(|sums| {
                    dispatch!(level, simd => sum_columns(simd, pixels, frame.width, sums));
                    sum_cells(sums, cell, gain, &mut glow[BORDER..][..width]);
                });
            });
        dispatch!(level, simd => self.blur(simd, stride));

        SmallPicture {
            pixels: &self.glow[BORDER * stride + BORDER..],
            stride,
            width,
            height,
            cell,
        }
    }

    #[simd]
    fn blur<S: Simd>(&mut self, simd: S, stride: usize) {
        let [near @ .., furthest] = SPACINGS;
        for spacing in near {
            blur_pass(simd, &self.glow, spacing, &mut self.spare);
            blur_pass(simd, &self.spare, spacing * stride, &mut self.glow);
        }
        blur_pass(simd, &self.glow, furthest, &mut self.spare);
        blur_pass(simd, &self.spare, furthest * stride, &mut self.wide);
        for (glow, wide) in self
            .glow
            .as_chunks_mut()
            .0
            .iter_mut()
            .zip(self.wide.as_chunks().0)
        {
            average(
                Words::load_array_ref(simd, glow),
                Words::load_array_ref(simd, wide),
            )
            .store_array(glow);
        }
    }
}

/// Blurs a picture up and down, as a wet road does what it reflects.
#[simd]
pub fn smear_down<S: Simd>(simd: S, picture: &mut Image, spare: &mut Vec<u32>) {
    if picture.height > 2 {
        spare.clear();
        spare.extend_from_slice(&picture.pixels);
        blur_pass(simd, &picture.pixels, picture.width, spare);
        blur_pass(simd, spare, picture.width, &mut picture.pixels);
    }
}

/// The bright pass, summed down some rows.
#[simd]
fn sum_columns<S: Simd>(simd: S, rows: &[u32], width: usize, sums: &mut [Vec<u32>; 2]) {
    let [red_blue_sums, green_sums] = sums;
    red_blue_sums.resize(width.next_multiple_of(LANES), 0);
    green_sums.resize(width.next_multiple_of(LANES), 0);
    let blocks = red_blue_sums
        .as_chunks_mut()
        .0
        .iter_mut()
        .zip(green_sums.as_chunks_mut().0);
    for (x, (red_blue_block, green_block)) in (0..).step_by(LANES).zip(blocks) {
        let mut red_blue = Words::splat(simd, 0);
        let mut green = red_blue;
        for row in rows.chunks_exact(width) {
            let channels = load_padded(simd, &row[x..]).bitcast::<u8x64<S>>();
            let excess = (channels.max(THRESHOLD) - THRESHOLD).bitcast::<Words<S>>();
            red_blue += excess & EVEN_BYTES;
            green += (excess >> 8) & 0xff;
        }
        red_blue.store_array(red_blue_block);
        green.store_array(green_block);
    }
}

/// `gain` is in 65536ths.
fn sum_cells([red_blue, green]: &[Vec<u32>; 2], cell: usize, gain: u32, glow: &mut [u32]) {
    let cells = red_blue.chunks(cell).zip(green.chunks(cell));
    for (pixel, (red_blue, green)) in glow.iter_mut().zip(cells) {
        let red_blue: u32 = red_blue.iter().sum();
        let green: u32 = green.iter().sum();
        let scaled = |sum: u32| ((sum * gain) >> 16).min(0xff);
        *pixel = scaled(red_blue & 0xffff) | scaled(green) << 8 | scaled(red_blue >> 16) << 16;
    }
}

/// One pass of the kernel, whose taps are `spacing` apart in memory.
#[simd]
fn blur_pass<S: Simd>(simd: S, from: &[u32], spacing: usize, to: &mut [u32]) {
    let befores = from.as_chunks().0.iter();
    let middles = from[spacing..].as_chunks().0;
    let afters = from[2 * spacing..].as_chunks().0;
    let targets = to[spacing..].as_chunks_mut().0;
    for (((before, middle), after), target) in befores.zip(middles).zip(afters).zip(targets) {
        let sides = average(
            Words::load_array_ref(simd, before),
            Words::load_array_ref(simd, after),
        );
        average(sides, Words::load_array_ref(simd, middle)).store_array(target);
    }
}
