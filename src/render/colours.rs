//! Colour quantisation: the reduced colour modes, applied to each finished row by every renderer.
//!
//! RGB565 uses ordered dithering with a 4 x 4 Bayer matrix. The 16-colour mode uses an inverse
//! colour map: a table that gives the palette's nearest colour to every RGB555 value.

use std::ops::{BitAnd, BitOr, Shr};

use bevy::math::IVec3;
use fearless_simd::{Level, dispatch, prelude::*, u8x64};
use fearless_simd_macros::simd;
use serde::{Deserialize, Serialize};

use super::lanes::{LANES, OPAQUE, Words, gather_clustered, load_padded, overwrite, update};
use crate::content::Colour;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
pub enum Colours {
    #[default]
    Full,
    /// RGB565 with ordered dither.
    #[value(name = "565")]
    Rgb565,
    /// The 16 colours of the map's palette, with no textures.
    #[value(name = "16")]
    Sixteen,
}

/// The thresholds of ordered dithering, from 0 to 15, as `BAYER[y % 4][x % 4]`.
pub const BAYER: [[u32; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];
/// How many RGB555 values there are.
pub const RGB555_COUNT: u32 = 1 << 15;

/// Quantises finished rows to the colours of a mode.
#[derive(Default)]
pub struct Quantiser {
    colours: Colours,
    /// The palette that `inverse_map` was built for.
    palette: Vec<Colour>,
    /// For each RGB555 value, the nearest colour in the palette.
    inverse_map: Vec<u32>,
}

impl Quantiser {
    /// Chooses the mode for a frame. The inverse map is rebuilt only when the palette changes.
    pub fn prepare(&mut self, colours: Colours, palette: &[Colour]) {
        self.colours = colours;
        if colours == Colours::Sixteen && self.palette != palette {
            self.palette = palette.to_vec();
            self.inverse_map = build_inverse_map(palette);
        }
    }

    /// Whether it leaves every colour as it is.
    pub fn is_full(&self) -> bool {
        self.colours == Colours::Full
    }

    /// Quantises the frame's row `y`, or a part of it that starts at a multiple of four columns.
    #[inline(always)]
    pub fn quantise<S: Simd>(&self, simd: S, row: &mut [u32], y: usize) {
        match self.colours {
            Colours::Full => {}
            Colours::Rgb565 => dither_to_rgb565(simd, row, BAYER[y % 4]),
            Colours::Sixteen => map_to_palette(simd, row, &self.inverse_map),
        }
    }

    /// The pixel that stands for a colour in this mode, where it is drawn with no dithering.
    pub fn solid(&self, colour: Colour) -> u32 {
        let mut row = [colour.0];
        dispatch!(Level::baseline(), simd => self.quantise(simd, &mut row, 0));
        row[0]
    }
}

/// Packs the top five bits of each channel, with red lowest. It takes one pixel, or a vector of them.
#[inline(always)]
pub fn to_rgb555<P>(pixel: P) -> P
where
    P: Copy + Shr<u32, Output = P> + BitAnd<u32, Output = P> + BitOr<Output = P>,
{
    let red = (pixel >> 3) & 0x001f;
    let green = (pixel >> 6) & 0x03e0;
    let blue = (pixel >> 9) & 0x7c00;
    red | green | blue
}

/// The colour in the middle of all those that have this RGB555 value. Its alpha is 0.
pub fn from_rgb555(value: u32) -> Colour {
    const HALF_STEP: u32 = 0x04_0404;
    let red = (value & 0x001f) << 3;
    let green = (value & 0x03e0) << 6;
    let blue = (value & 0x7c00) << 9;
    Colour(red | green | blue | HALF_STEP)
}

fn build_inverse_map(palette: &[Colour]) -> Vec<u32> {
    let points: Vec<IVec3> = palette.iter().copied().map(to_opponent_space).collect();
    let nearest = |value: u32| {
        let wanted = to_opponent_space(from_rgb555(value));
        (0..palette.len())
            .min_by_key(|&index| (points[index] - wanted).length_squared())
            .map_or(0, |index| palette[index].0 | OPAQUE)
    };
    (0..RGB555_COUNT).map(nearest).collect()
}

/// Luma, red against green, and yellow against blue. They are weighted so that the nearest colour
/// in this space keeps the hue.
fn to_opponent_space(colour: Colour) -> IVec3 {
    let [red, green, blue, _] = colour.0.to_le_bytes().map(i32::from);
    IVec3::new(
        (3 * red + 6 * green + blue) / 5,
        (red - green) * 3 / 2,
        (red + green - 2 * blue) * 3 / 5,
    )
}

/// Dithers a row to 5, 6 and 5 bits of red, green and blue, and expands it back to 8 bits of each.
#[simd]
fn dither_to_rgb565<S: Simd>(simd: S, row: &mut [u32], thresholds: [u32; 4]) {
    const KEPT_BITS: u32 = 0xfff8_fcf8;

    // Scale the thresholds to one step of each channel: 8 for red and blue, and 4 for green.
    let offsets = Words::from_fn(simd, |lane| {
        let red_and_blue = thresholds[lane % 4] / 2;
        let green = thresholds[lane % 4] / 4;
        red_and_blue | (green << 8) | (red_and_blue << 16)
    });
    let offsets = offsets.bitcast::<u8x64<S>>();

    for x in (0..row.len()).step_by(LANES) {
        update(
            simd,
            row,
            x,
            #[inline(always)]
            |pixels| {
                // Expanding will add the replicated bits, so take that much off first.
                let scaled = pixels - replicated_bits(pixels);
                let dithered = scaled.bitcast::<u8x64<S>>().saturating_add(offsets);
                let kept = dithered.bitcast::<Words<S>>() & KEPT_BITS;
                kept | replicated_bits(kept)
            },
        );
    }
}

/// Each channel's top bits, moved down to the low bits that RGB565 drops. Filling those in this
/// way, rather than with zeros, expands the brightest level to 255.
#[inline(always)]
fn replicated_bits<S: Simd>(pixels: Words<S>) -> Words<S> {
    let red_and_blue = (pixels >> 5) & 0x07_0007;
    let green = (pixels >> 6) & 0x0300;
    red_and_blue | green
}

/// Replaces each pixel of a row with the nearest colour in the palette.
#[simd]
fn map_to_palette<S: Simd>(simd: S, row: &mut [u32], inverse_map: &[u32]) {
    // A picture with no textures is mostly runs of one colour, so a block often repeats the last.
    let mut last_input = Words::splat(simd, 0);
    let mut last_output = Words::splat(simd, inverse_map[0]);
    overwrite(
        simd,
        row,
        #[inline(always)]
        |pixels| {
            let pixels = load_padded(simd, pixels);
            if !pixels.simd_eq(last_input).all_true() {
                last_input = pixels;
                last_output = gather_clustered(simd, inverse_map, to_rgb555(pixels));
            }
            last_output
        },
    );
}
