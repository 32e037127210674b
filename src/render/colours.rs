//! The colour modes that every renderer shares.

use fearless_simd::{prelude::*, u8x64};
use fearless_simd_macros::simd;

use super::lanes::{LANES, Words, load_some, look_up_often_nearby, overwrite, update};
use crate::content::Colour;

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    serde::Serialize,
    serde::Deserialize,
    clap::ValueEnum,
)]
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

pub const BAYER: [[u32; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];

/// Brings finished rows down to the colours of a mode.
#[derive(Default)]
pub struct Reducer {
    colours: Colours,
    palette: Vec<Colour>,
    /// The palette's nearest colour to each of 5 bits a channel.
    nearest: Vec<u32>,
}

impl Reducer {
    pub fn prepare(&mut self, colours: Colours, palette: &[Colour]) {
        self.colours = colours;
        if colours == Colours::Sixteen && self.palette != palette {
            self.palette = palette.to_vec();
            let choices: Vec<_> = palette
                .iter()
                .map(|&colour| (appearance(colour), colour.0 | 0xff00_0000))
                .collect();
            let nearest = |code: u32| {
                let wanted = appearance(colour_of_code(code));
                choices
                    .iter()
                    .min_by_key(|(choice, _)| (*choice - wanted).length_squared())
                    .map_or(0, |choice| choice.1)
            };
            self.nearest = (0..1 << 15).map(nearest).collect();
        }
    }

    pub fn is_full(&self) -> bool {
        self.colours == Colours::Full
    }

    /// `y` is the row's place in the frame.
    #[inline(always)]
    pub fn reduce<S: Simd>(&self, simd: S, row: &mut [u32], y: usize) {
        match self.colours {
            Colours::Full => {}
            Colours::Rgb565 => dither(simd, row, BAYER[y % 4]),
            Colours::Sixteen => snap(simd, row, &self.nearest),
        }
    }

    /// One solid colour as this mode shows it.
    pub fn solid(&self, colour: Colour) -> u32 {
        let mut pixel = [colour.0];
        fearless_simd::dispatch!(fearless_simd::Level::baseline(), simd => self.reduce(simd, &mut pixel, 0));
        pixel[0]
    }
}

/// A pixel's top five bits of each channel.
pub fn code(pixel: u32) -> u32 {
    (pixel >> 3 & 31) | (pixel >> 6 & 31 << 5) | (pixel >> 9 & 31 << 10)
}

/// The middle of the colours that have a code.
pub fn colour_of_code(code: u32) -> Colour {
    Colour((code & 31) << 3 | (code >> 5 & 31) << 11 | (code >> 10) << 19 | 0x04_0404)
}

/// Brightness and two opposed hues, weighted so that a near colour keeps its hue.
fn appearance(colour: Colour) -> bevy::math::IVec3 {
    let [r, g, b, _] = colour.0.to_le_bytes().map(i32::from);
    bevy::math::IVec3::new(
        (3 * r + 6 * g + b) / 5,
        (r - g) * 3 / 2,
        (r + g - 2 * b) * 3 / 5,
    )
}

#[simd]
fn dither<S: Simd>(simd: S, row: &mut [u32], thresholds: [u32; 4]) {
    let nudge = Words::from_fn(simd, |lane| {
        (thresholds[lane % 4] >> 1) * 0x01_0001 + (thresholds[lane % 4] >> 2 << 8)
    });
    for x in (0..row.len()).step_by(LANES) {
        update(
            simd,
            row,
            x,
            #[inline(always)]
            |pixels| {
                // Showing a level repeats its top bits below it, so take that much off first.
                let scaled = pixels - ((pixels >> 5) & 0x07_0007) - ((pixels >> 6) & 0x0300);
                let kept = scaled
                    .bitcast::<u8x64<S>>()
                    .saturating_add(nudge.bitcast::<u8x64<S>>())
                    .bitcast::<Words<S>>()
                    & 0xfff8_fcf8;
                kept | ((kept >> 5) & 0x07_0007) | ((kept >> 6) & 0x0300)
            },
        );
    }
}

#[simd]
fn snap<S: Simd>(simd: S, row: &mut [u32], nearest: &[u32]) {
    // A picture with no textures is mostly runs of one colour, so one answer often serves for many blocks.
    let (mut known, mut answer) = (Words::splat(simd, 0), Words::splat(simd, nearest[0]));
    overwrite(
        simd,
        row,
        #[inline(always)]
        |pixels| {
            let pixels = load_some(simd, pixels);
            if !pixels.simd_eq(known).all_true() {
                let codes = ((pixels >> 3) & 31)
                    | ((pixels >> 6) & (31 << 5))
                    | ((pixels >> 9) & (31 << 10));
                (known, answer) = (pixels, look_up_often_nearby(simd, nearest, codes));
            }
            answer
        },
    );
}
