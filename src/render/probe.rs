//! Instrumentation inside the renderers' own kernels, for the debug overlays and the work counts.
//!
//! Each kernel is compiled once for each SIMD instruction set, and once more as a scalar fallback.
//! The hooks here are compiled out of every copy but the fallback, which gives the same pixels. So
//! a probed frame is drawn with the fallback, on one thread, and no other frame pays anything.

use std::{cell::RefCell, ops::Range};

use fearless_simd::prelude::*;

use super::lanes::{LANES, set_bits};
use crate::{content::image::Image, scene::overlay::Overlay};

thread_local! {
    /// Outside [`watch`] it has no pixels, so the hooks find nothing to write to.
    static RECORD: RefCell<ProbeRecord> = RefCell::default();
}

/// What the kernels did in one frame.
#[derive(Default)]
pub struct ProbeRecord {
    /// For each pixel, how often it was stored to, in the frame or in an off-screen buffer.
    pub writes: Vec<u16>,
    /// For each pixel, the value that the overlay shows; NaN where there is none.
    pub values: Vec<f32>,
    pub counts: Counts,
    /// The first column of the strip that the raycaster is drawing.
    pub strip_left: usize,
    /// The depths at which that strip's rays are painting.
    pub strip_depths: [f32; LANES],
    /// The overlay that `values` is for.
    overlay: Option<Overlay>,
    width: usize,
    /// The address of the frame's first pixel, from which a slice's position is worked out.
    frame_address: usize,
}

/// How much work a frame took. Each renderer counts only what it has.
#[derive(Clone, Copy, Debug, Default)]
pub struct Counts {
    pub triangles: u64,
    pub spans: u64,
    pub ray_steps: u64,
    pub sprites: u64,
    /// The mean overdraw.
    pub writes_a_pixel: f64,
}

impl Counts {
    /// Each count, with the name that the profiler and `bench` show.
    pub fn named(&self) -> [(&'static str, f64); 5] {
        [
            ("triangles", self.triangles as f64),
            ("spans", self.spans as f64),
            ("ray_steps", self.ray_steps as f64),
            ("sprites", self.sprites as f64),
            ("writes_a_pixel", self.writes_a_pixel),
        ]
    }
}

/// Records what `draw` does to a frame on this thread.
///
/// Taking the pixels' address marks them as changed, so a renderer that would reuse its previous
/// frame draws this one from scratch.
pub fn watch(
    frame: &mut Image,
    overlay: Option<Overlay>,
    draw: impl FnOnce(&mut Image),
) -> ProbeRecord {
    let pixel_count = frame.pixels.len();
    RECORD.set(ProbeRecord {
        writes: vec![0; pixel_count],
        values: vec![f32::NAN; pixel_count],
        overlay,
        width: frame.width,
        frame_address: frame.pixels.as_mut_ptr().addr(),
        ..ProbeRecord::default()
    });

    draw(frame);

    let mut record = RECORD.take();
    let total_writes: f64 = record.writes.iter().copied().map(f64::from).sum();
    record.counts.writes_a_pixel = total_writes / pixel_count as f64;
    record
}

/// Whether this copy of a kernel keeps its hooks. It is a constant in each copy.
#[inline(always)]
pub fn is_on<S: Simd>(simd: S) -> bool {
    simd.level().is_fallback()
}

/// Runs a hook, in the copy of a kernel that keeps them.
#[inline(always)]
pub fn with<S: Simd>(simd: S, hook: impl FnOnce(&mut ProbeRecord)) {
    if is_on(simd) {
        RECORD.with_borrow_mut(hook);
    }
}

/// Counts a store to each of these pixels, if they are part of the frame.
#[inline(always)]
pub fn wrote<S: Simd>(simd: S, pixels: &[u32]) {
    with(simd, |record| {
        for index in record.indices_of(pixels) {
            record.count_write(index);
        }
    });
}

/// Runs `paint` on part of the frame. For the depth overlay, the pixels that it changes get `depth`.
#[inline(always)]
pub fn at_depth<S: Simd>(simd: S, depth: f32, pixels: &mut [u32], paint: impl FnOnce(&mut [u32])) {
    // For any other overlay this stays empty, and so nothing is compared.
    let mut before = Vec::new();
    with(simd, |record| {
        if record.is_for(Overlay::Depth) {
            before.extend_from_slice(pixels);
        }
    });

    paint(pixels);

    with(simd, |record| {
        let changes = before.iter().zip(&*pixels);
        for (index, (old, new)) in record.indices_of(pixels).zip(changes) {
            if old != new {
                record.values[index] = depth;
            }
        }
    });
}

impl ProbeRecord {
    /// Counts a store to some of the 16 pixels from `(x, y)`.
    pub fn wrote_lanes(&mut self, x: usize, y: usize, lanes: u16) {
        for lane in set_bits(lanes) {
            if let Some(index) = self.index_at(x + lane, y) {
                self.count_write(index);
            }
        }
    }

    /// If `overlay` is being drawn, gives some of the 16 pixels from `(x, y)` their lanes' values.
    pub fn note(
        &mut self,
        overlay: Overlay,
        (x, y): (usize, usize),
        lanes: u16,
        value_of_lane: impl Fn(usize) -> f32,
    ) {
        if !self.is_for(overlay) {
            return;
        }
        for lane in set_bits(lanes) {
            if let Some(index) = self.index_at(x + lane, y) {
                self.values[index] = value_of_lane(lane);
            }
        }
    }

    /// If `overlay` is being drawn, gives a value to each pixel of a row that has none yet.
    pub fn note_row(&mut self, overlay: Overlay, y: usize, value_of_column: impl Fn(usize) -> f32) {
        if !self.is_for(overlay) {
            return;
        }
        let row = self.values.iter_mut().skip(y * self.width).take(self.width);
        for (x, value) in row.enumerate() {
            if value.is_nan() {
                *value = value_of_column(x);
            }
        }
    }

    /// Counts one step for some rays of the current strip. For the steps overlay, the top row of
    /// `values` holds each column's total.
    pub fn count_ray_step(&mut self, lanes: u16) {
        self.counts.ray_steps += u64::from(lanes.count_ones());
        if !self.is_for(Overlay::Steps) {
            return;
        }
        for lane in set_bits(lanes) {
            if let Some(index) = self.index_at(self.strip_left + lane, 0) {
                // `max` turns the initial NaN into 0.
                self.values[index] = self.values[index].max(0.0) + 1.0;
            }
        }
    }

    fn is_for(&self, overlay: Overlay) -> bool {
        self.overlay == Some(overlay)
    }

    fn count_write(&mut self, index: usize) {
        self.writes[index] = self.writes[index].saturating_add(1);
    }

    /// The index of a pixel; `None` if it is outside the frame.
    fn index_at(&self, x: usize, y: usize) -> Option<usize> {
        let index = y * self.width + x;
        (x < self.width && index < self.writes.len()).then_some(index)
    }

    /// The indices in the frame of a slice's pixels. A slice of any other buffer has none.
    fn indices_of(&self, pixels: &[u32]) -> Range<usize> {
        let byte_offset = pixels.as_ptr().addr().wrapping_sub(self.frame_address);
        let start = (byte_offset / size_of::<u32>()).min(self.writes.len());
        start..(start + pixels.len()).min(self.writes.len())
    }
}
