//! Encodes part of a run as an animated GIF.
//!
//! Frames are drawn in batches, and those of a batch share one palette of up to 256 colours. That
//! keeps memory bounded, lets the colours follow the scenery, and lets threads compress the frames
//! of a batch side by side.

use std::ops::Range;

use color_quant::NeuQuant;
use rayon::prelude::*;

use super::{
    colours::{RGB555_COUNT, from_rgb555, to_rgb555},
    lanes::OPAQUE,
};
use crate::{
    content::{Colour, Error, Result, image::Image},
    sim::TICKS_PER_SECOND,
};

/// This is also each frame's delay, since a GIF counts in hundredths of a second, as ticks do.
const TICKS_PER_FRAME: u32 = 4;
const FRAMES_PER_SECOND: u32 = TICKS_PER_SECOND / TICKS_PER_FRAME;
/// The limit on the pixels in all the frames together.
const MAX_PIXELS: u64 = 2_000_000_000;
const MAX_BATCH_PIXELS: usize = 12 << 20;
const MAX_BATCH_FRAMES: usize = 2 * FRAMES_PER_SECOND as usize;
const MAX_COLOURS: usize = 256;
/// About this many pixels of a batch are sampled to choose its palette.
const PALETTE_SAMPLES: usize = 60_000;

/// Returns the bytes of a looping GIF of at least one frame. `draw` is called with each frame's
/// tick, in order.
pub fn gif(
    ticks: Range<u32>,
    (width, height): (usize, usize),
    mut draw: impl FnMut(u32, &mut Image),
) -> Result<Vec<u8>> {
    let ticks = ticks.start..ticks.end.max(ticks.start + 1);
    let ticks = ticks.step_by(TICKS_PER_FRAME as usize);
    check_length(ticks.len(), width, height)?;
    let ticks: Vec<u32> = ticks.collect();

    let mut encoder =
        gif::Encoder::new(Vec::new(), width as u16, height as u16, &[]).map_err(Error::new)?;
    encoder
        .set_repeat(gif::Repeat::Infinite)
        .map_err(Error::new)?;

    let batch_length = (MAX_BATCH_PIXELS / (width * height)).clamp(1, MAX_BATCH_FRAMES);
    let mut images = vec![Image::filled(width, height, 0); batch_length.min(ticks.len())];
    for batch_ticks in ticks.chunks(batch_length) {
        let images = &mut images[..batch_ticks.len()];
        for (&tick, image) in batch_ticks.iter().zip(&mut *images) {
            draw(tick, image);
        }

        let palette = GifPalette::for_images(images);
        let frames: Vec<_> = images
            .par_iter()
            .map(|image| palette.compress(image))
            .collect();
        for frame in &frames {
            encoder
                .write_lzw_pre_encoded_frame(frame)
                .map_err(Error::new)?;
        }
    }
    encoder.into_inner().map_err(Error::new)
}

/// Refuses a GIF of more than [`MAX_PIXELS`].
fn check_length(frames: usize, width: usize, height: usize) -> Result<()> {
    let max_frames = MAX_PIXELS / (width as u64 * height as u64);
    if frames as u64 > max_frames {
        let seconds = max_frames / u64::from(FRAMES_PER_SECOND);
        return Err(Error::new(format!(
            "a GIF of this size is limited to {seconds} s; choose fewer ticks or a smaller size"
        )));
    }
    Ok(())
}

struct GifPalette {
    /// Red, green and blue for each colour.
    rgb: Vec<u8>,
    /// For each RGB555 value, the index of the nearest colour.
    inverse_map: Vec<u8>,
}

impl GifPalette {
    /// Takes the images' own colours if they are few enough, and otherwise quantises with NeuQuant.
    fn for_images(images: &[Image]) -> Self {
        let samples = sample_pixels(images);
        let mut distinct = samples.clone();
        distinct.sort_unstable();
        distinct.dedup();

        if distinct.len() <= MAX_COLOURS {
            let colours: Vec<[u8; 3]> = distinct.into_iter().map(rgb_bytes).collect();
            Self::new(colours.concat(), |wanted| nearest_index(&colours, wanted))
        } else {
            let network = NeuQuant::new(1, MAX_COLOURS, bytemuck::cast_slice(&samples));
            Self::new(network.color_map_rgb(), |wanted| {
                network.index_of(&(wanted.0 | OPAQUE).to_le_bytes())
            })
        }
    }

    fn new(rgb: Vec<u8>, nearest: impl Fn(Colour) -> usize + Sync) -> Self {
        let inverse_map = (0..RGB555_COUNT)
            .into_par_iter()
            .map(|value| nearest(from_rgb555(value)) as u8)
            .collect();
        Self { rgb, inverse_map }
    }

    /// Maps an image to this palette, and compresses it.
    fn compress(&self, image: &Image) -> gif::Frame<'static> {
        let index_of = |&pixel: &u32| self.inverse_map[to_rgb555(pixel) as usize];
        let indices: Vec<u8> = image.pixels.iter().map(index_of).collect();
        let mut frame = gif::Frame::from_palette_pixels(
            image.width as u16,
            image.height as u16,
            indices,
            self.rgb.clone(),
            None,
        );
        frame.delay = TICKS_PER_FRAME as u16;
        frame.make_lzw_pre_encoded();
        frame
    }
}

/// About [`PALETTE_SAMPLES`] pixels, spread evenly over the images.
fn sample_pixels(images: &[Image]) -> Vec<u32> {
    // An odd stride, and a different start in each image, stop the samples lining up in columns.
    let stride = (images.len() * images[0].pixels.len() / PALETTE_SAMPLES) | 1;
    let mut samples = Vec::new();
    for (number, image) in images.iter().enumerate() {
        let start = number * 7 % stride;
        samples.extend(image.pixels.iter().skip(start).step_by(stride));
    }
    samples
}

fn rgb_bytes(pixel: u32) -> [u8; 3] {
    let [red, green, blue, _] = pixel.to_le_bytes();
    [red, green, blue]
}

/// The index of the colour that is nearest to `wanted`, by Manhattan distance.
fn nearest_index(colours: &[[u8; 3]], wanted: Colour) -> usize {
    let wanted = rgb_bytes(wanted.0);
    let distance = |colour: [u8; 3]| -> u32 {
        let channels = colour.into_iter().zip(wanted);
        channels.map(|(a, b)| u32::from(a.abs_diff(b))).sum()
    };
    (0..colours.len())
        .min_by_key(|&index| distance(colours[index]))
        .unwrap_or(0)
}
