//! Watches the renderers' own kernels as they draw.
//!
//! Kernels are compiled once for each set of vector instructions, and once for none. Only that last copy keeps its
//! calls to this module, and it gives the same pixels, so a probed frame is drawn with it and no other frame pays.

use std::cell::RefCell;

use fearless_simd::prelude::*;

use super::lanes::LANES;
use crate::{content::image::Image, scene::overlay::Overlay};

/// What the kernels did in one frame.
#[derive(Default)]
pub struct Record {
    /// For each pixel, the stores to it, or to its place in a depth band or a strip.
    pub writes: Vec<u16>,
    /// For each pixel, the value that the overlay shows; NaN where there is none.
    pub values: Vec<f32>,
    pub counts: Counts,
    overlay: Option<Overlay>,
    width: usize,
    /// The address of the frame's first pixel.
    frame: usize,
    /// The strip being cast: its first column, and how far its rays have got.
    pub strip: (usize, [f32; LANES]),
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Counts {
    pub triangles: u64,
    pub spans: u64,
    pub ray_steps: u64,
    pub sprites: u64,
    pub writes_a_pixel: f64,
}

impl Counts {
    pub fn named(&self) -> [(&'static str, f64); 5] {
        let Self {
            triangles,
            spans,
            ray_steps,
            sprites,
            writes_a_pixel,
        } = *self;
        [
            ("triangles", triangles as f64),
            ("spans", spans as f64),
            ("ray_steps", ray_steps as f64),
            ("sprites", sprites as f64),
            ("writes_a_pixel", writes_a_pixel),
        ]
    }
}

thread_local! {
    static RECORD: RefCell<Record> = RefCell::default();
}

#[inline(always)]
pub fn is_on<S: Simd>(simd: S) -> bool {
    simd.level().is_fallback()
}

#[inline(always)]
pub fn with<S: Simd>(simd: S, note: impl FnOnce(&mut Record)) {
    if is_on(simd) {
        RECORD.with_borrow_mut(note);
    }
}

/// These pixels have been stored to.
#[inline(always)]
pub fn wrote<S: Simd>(simd: S, pixels: &[u32]) {
    with(simd, |record| record.wrote(pixels));
}

/// Paints something in part of the frame, and gives the pixels that it changes this depth.
#[inline(always)]
pub fn at_depth<S: Simd>(simd: S, depth: f32, pixels: &mut [u32], paint: impl FnOnce(&mut [u32])) {
    let mut before = Vec::new();
    with(simd, |record| {
        before.extend_from_slice(if record.overlay == Some(Overlay::Depth) {
            pixels
        } else {
            &[]
        })
    });
    paint(pixels);
    with(simd, |record| {
        let values = record
            .place_of(pixels)
            .and_then(|place| record.values.get_mut(place..))
            .unwrap_or_default();
        values
            .iter_mut()
            .zip(before.iter().zip(&*pixels))
            .filter(|(_, (old, new))| old != new)
            .for_each(|(value, _)| *value = depth);
    });
}

/// Records what `draw` does to a frame on this thread. It draws from scratch, since this breaks the frame's seal.
pub fn watch(frame: &mut Image, overlay: Option<Overlay>, draw: impl FnOnce(&mut Image)) -> Record {
    let (pixels, address) = (frame.pixels.len(), frame.pixels.as_mut_ptr().addr());
    RECORD.set(Record {
        writes: vec![0; pixels],
        values: vec![f32::NAN; pixels],
        overlay,
        width: frame.width,
        frame: address,
        ..Record::default()
    });
    draw(frame);
    let mut record = RECORD.take();
    record.counts.writes_a_pixel = record
        .writes
        .iter()
        .map(|&writes| f64::from(writes))
        .sum::<f64>()
        / pixels as f64;
    record
}

impl Record {
    fn place_of(&self, pixels: &[u32]) -> Option<usize> {
        Some(pixels.as_ptr().addr().wrapping_sub(self.frame) / size_of::<u32>())
            .filter(|&place| place < self.writes.len())
    }

    fn wrote(&mut self, pixels: &[u32]) {
        let writes = self
            .place_of(pixels)
            .and_then(|place| self.writes.get_mut(place..))
            .unwrap_or_default();
        writes
            .iter_mut()
            .take(pixels.len())
            .for_each(|writes| *writes = writes.saturating_add(1));
    }

    /// The places of the lanes that have a bit, from a pixel, and each lane's number.
    fn lanes(&self, x: usize, y: usize, bits: u16) -> impl Iterator<Item = (usize, usize)> + use<> {
        let (width, pixels) = (self.width, self.writes.len());
        (0..LANES)
            .filter(move |lane| bits >> lane & 1 == 1 && x + lane < width)
            .map(move |lane| (y * width + x + lane, lane))
            .filter(move |(place, _)| *place < pixels)
    }

    pub fn wrote_lanes(&mut self, x: usize, y: usize, bits: u16) {
        self.lanes(x, y, bits)
            .for_each(|(place, _)| self.writes[place] = self.writes[place].saturating_add(1));
    }

    /// Gives some lanes a value, if that overlay is the one being drawn.
    pub fn note(
        &mut self,
        overlay: Overlay,
        (x, y): (usize, usize),
        bits: u16,
        value: impl Fn(usize) -> f32,
    ) {
        if self.overlay == Some(overlay) {
            self.lanes(x, y, bits)
                .for_each(|(place, lane)| self.values[place] = value(lane));
        }
    }

    /// As [`Self::note`], for each column of a row that has no value yet.
    pub fn note_row(&mut self, overlay: Overlay, y: usize, value: impl Fn(usize) -> f32) {
        if self.overlay == Some(overlay) {
            let row = self
                .values
                .iter_mut()
                .skip(y * self.width)
                .take(self.width)
                .enumerate();
            row.filter(|(_, own)| own.is_nan())
                .for_each(|(x, own)| *own = value(x));
        }
    }

    /// Some rays of the strip have each taken a step. The top row holds their counts.
    pub fn step(&mut self, bits: u16) {
        self.counts.ray_steps += u64::from(bits.count_ones());
        if self.overlay == Some(Overlay::Steps) {
            self.lanes(self.strip.0, 0, bits)
                .for_each(|(place, _)| self.values[place] = self.values[place].max(0.0) + 1.0);
        }
    }
}
