//! Bilinear magnification of a small picture, a row at a time. Each of its rows is stretched once, and the frame's
//! rows are blends of two of those.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use crate::render::lanes::{
    LANES, UnpackedColours, Words, gather_ascending, lane_indices, load_padded, truncate,
};

/// A stretched row goes on for this many pixels past each side of the frame.
pub const MARGIN: usize = 2 * LANES;

/// A picture each of whose pixels covers `cell` pixels of the frame each way. That must be 2 or more.
#[derive(Clone, Copy)]
pub struct SmallPicture<'a> {
    /// From its top left pixel.
    pub pixels: &'a [u32],
    pub stride: usize,
    pub width: usize,
    pub height: usize,
    pub cell: usize,
}

#[derive(Default)]
pub struct Magnifier {
    /// The last even row that was stretched, and the last odd one, with their indices.
    rows: [Vec<u32>; 2],
    indices: [Option<usize>; 2],
}

/// Two stretched rows, and the 256ths of the way from the first to the second.
pub struct MagnifiedRow<'a> {
    rows: [&'a [u32]; 2],
    weight: u32,
}

impl Magnifier {
    /// Call it before going on to another picture.
    pub fn forget(&mut self) {
        self.indices = [None; 2];
    }

    /// The picture at a height, in pixels of the frame from its top.
    #[inline(always)]
    pub fn row<S: Simd>(&mut self, simd: S, picture: &SmallPicture, y: f32) -> MagnifiedRow<'_> {
        let last = picture.height - 1;
        let position = (y / picture.cell as f32 - 0.5).clamp(0.0, last as f32);
        let upper = position as usize;
        let lower = (upper + 1).min(last);
        for index in [upper, lower] {
            if self.indices[index % 2].replace(index) != Some(index) {
                stretch(simd, picture, index, &mut self.rows[index % 2]);
            }
        }
        MagnifiedRow {
            rows: [&self.rows[upper % 2], &self.rows[lower % 2]],
            weight: (256.0 * (position - upper as f32)) as u32,
        }
    }
}

impl MagnifiedRow<'_> {
    /// Sixteen pixels, counted from the start of the margin.
    #[inline(always)]
    pub fn at<S: Simd>(&self, simd: S, x: usize) -> UnpackedColours<S> {
        let upper = UnpackedColours::new(load_padded(simd, &self.rows[0][x..]));
        let lower = UnpackedColours::new(load_padded(simd, &self.rows[1][x..]));
        UnpackedColours::new(upper.mix(lower, Words::splat(simd, self.weight)))
    }
}

#[simd]
fn stretch<S: Simd>(simd: S, picture: &SmallPicture, row: usize, stretched: &mut Vec<u32>) {
    let length = (picture.width * picture.cell).next_multiple_of(LANES) + 2 * MARGIN;
    stretched.resize(length, 0);
    let source = &picture.pixels[row * picture.stride..];
    let last = picture.width as u32 - 1;
    for (x, block) in (0..).step_by(LANES).zip(stretched.as_chunks_mut().0) {
        let columns = lane_indices(simd) + (x as f32 + 0.5 - MARGIN as f32);
        let positions = (columns * (1.0 / picture.cell as f32) - 0.5)
            .max(0.0)
            .min(last as f32);
        let indices = truncate(positions);
        let weights = truncate((positions - positions.floor()) * 256.0);
        let left = UnpackedColours::new(gather_ascending(simd, source, indices));
        let right = UnpackedColours::new(gather_ascending(simd, source, (indices + 1).min(last)));
        left.mix(right, weights).store_array(block);
    }
}
