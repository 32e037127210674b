//! A stretch of a run as a GIF.

use std::ops::Range;

use color_quant::NeuQuant;
use rayon::prelude::*;

use super::colours::{code, colour_of_code};
use crate::content::{Error, Result, image::Image};

/// 25 frames a second.
const TICKS_A_FRAME: u32 = 4;
const MAX_PIXELS: u64 = 2_000_000_000;
/// Frames that share a palette hold at most this many pixels, and last at most two seconds.
const REEL_PIXELS: usize = 12 << 20;
const REEL_FRAMES: usize = 50;

/// `draw` is asked for each frame's tick, in order.
pub fn gif(
    ticks: Range<u32>,
    (width, height): (usize, usize),
    mut draw: impl FnMut(u32, &mut Image),
) -> Result<Vec<u8>> {
    let ticks: Vec<u32> = (ticks.start..ticks.end.max(ticks.start + 1))
        .step_by(TICKS_A_FRAME as usize)
        .collect();
    if (ticks.len() * width * height) as u64 > MAX_PIXELS {
        let seconds = MAX_PIXELS / (width * height) as u64 / 25;
        return Err(Error::new(format!(
            "a GIF of this size is limited to {seconds} s; choose fewer ticks or a smaller size"
        )));
    }
    let mut encoder =
        gif::Encoder::new(Vec::new(), width as u16, height as u16, &[]).map_err(Error::new)?;
    encoder
        .set_repeat(gif::Repeat::Infinite)
        .map_err(Error::new)?;
    let mut reel = vec![
        Image::filled(width, height, 0);
        (REEL_PIXELS / (width * height))
            .clamp(1, REEL_FRAMES)
            .min(ticks.len())
    ];
    for ticks in ticks.chunks(reel.len()) {
        let reel = &mut reel[..ticks.len()];
        ticks
            .iter()
            .zip(&mut *reel)
            .for_each(|(&tick, frame)| draw(tick, frame));
        let (palette, indices) = palette(reel);
        let encode = |picture: &Image| {
            let pixels: Vec<u8> = picture
                .pixels
                .iter()
                .map(|&pixel| indices[code(pixel) as usize])
                .collect();
            let mut frame = gif::Frame::from_palette_pixels(
                width as u16,
                height as u16,
                pixels,
                palette.clone(),
                None,
            );
            frame.delay = TICKS_A_FRAME as u16;
            frame.make_lzw_pre_encoded();
            frame
        };
        let frames: Vec<_> = reel.par_iter().map(encode).collect();
        frames
            .iter()
            .try_for_each(|frame| encoder.write_lzw_pre_encoded_frame(frame))
            .map_err(Error::new)?;
    }
    encoder.into_inner().map_err(Error::new)
}

/// Up to 256 colours as red, green and blue, and the nearest of them to each colour's code.
fn palette(reel: &[Image]) -> (Vec<u8>, Vec<u8>) {
    let stride = (reel.len() * reel[0].pixels.len() / 60_000) | 1;
    let samples: Vec<u32> = reel
        .iter()
        .enumerate()
        .flat_map(|(number, frame)| {
            frame
                .pixels
                .iter()
                .skip(number * 7 % stride)
                .step_by(stride)
        })
        .copied()
        .collect();
    let mut distinct = samples.clone();
    distinct.sort_unstable();
    distinct.dedup();
    if distinct.len() <= 256 {
        let distance = |a: u32, b: u32| {
            a.to_le_bytes()
                .iter()
                .zip(b.to_le_bytes())
                .take(3)
                .map(|(a, b)| u32::from(a.abs_diff(b)))
                .sum::<u32>()
        };
        let nearest = |code| {
            (0..distinct.len())
                .min_by_key(|&index| distance(distinct[index], colour_of_code(code).0))
                .unwrap_or(0) as u8
        };
        return (
            distinct
                .iter()
                .flat_map(|pixel| pixel.to_le_bytes().into_iter().take(3))
                .collect(),
            (0..1 << 15).into_par_iter().map(nearest).collect(),
        );
    }
    let network = NeuQuant::new(1, 256, bytemuck::cast_slice(&samples));
    let nearest =
        |code| network.index_of(&(colour_of_code(code).0 | 0xff00_0000).to_le_bytes()) as u8;
    (
        network.color_map_rgb(),
        (0..1 << 15).into_par_iter().map(nearest).collect(),
    )
}
