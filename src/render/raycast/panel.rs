//! Draws a few strips from the top of the frame to the bottom: their rays, and then all that lies behind those.

use std::{cell::RefCell, ops::Range};

use arrayvec::ArrayVec;
use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;
use ndarray::{ArrayViewMut2, Axis};

use super::{
    Eye,
    facade::Swatches,
    floor::{Lines, Row},
    horizon,
    pools::PlacedPool,
    strip::{BAND_ROWS, Canvas, Strip},
    things::Sighting,
    town,
};
use crate::{
    render::{
        Darkroom,
        lanes::{Block, LANES, Words, prefetch, update},
        probe,
        stopwatch::Stage,
    },
    scene::{city::MAX_THINGS, overlay::Overlay},
};

/// More would not stay in a core's own cache.
pub const MOST_STRIPS: usize = 15;

/// How wide a panel is. Each thread needs a few, so that they all finish together.
pub fn columns(width: usize, threads: usize) -> usize {
    (width / (6 * threads * LANES)).clamp(1, MOST_STRIPS) * LANES
}

/// All that the panels of one frame share.
pub struct Job<'a> {
    pub eye: Eye<'a>,
    pub sightings: &'a [Sighting],
    pub rows: &'a [Row],
    pub pools: &'a [PlacedPool],
    pub darkroom: Darkroom<'a>,
    pub level: Level,
}

/// Some rows of a panel.
pub struct Band<'a> {
    pub left: usize,
    pub rows: Range<usize>,
    pub pixels: ArrayVec<&'a mut [u32], BAND_ROWS>,
}

#[derive(Default)]
struct Scratch {
    strips: [Strip; MOST_STRIPS],
    swatches: Swatches,
    lines: Lines,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

impl Job<'_> {
    pub fn draw(&self, left: usize, pixels: ArrayViewMut2<u32>) {
        SCRATCH.with_borrow_mut(
            |scratch| dispatch!(self.level, simd => draw_panel(simd, self, scratch, left, pixels)),
        );
    }
}

#[simd]
fn draw_panel<S: Simd>(
    simd: S,
    job: &Job,
    scratch: &mut Scratch,
    left: usize,
    mut pixels: ArrayViewMut2<u32>,
) {
    let (eye, columns, mut lap) = (
        &job.eye,
        left..left + pixels.ncols(),
        job.darkroom.stopwatch.lap(),
    );
    let strips = &mut scratch.strips[..columns.len().div_ceil(LANES)];
    for (left, strip) in columns.clone().step_by(LANES).zip(&mut *strips) {
        let mut canvas = Canvas::new(simd, strip, eye.height);
        probe::with(simd, |record| {
            (record.strip.0, record.counts.sprites) = (left, job.sightings.len() as u64)
        });
        town::cast(
            simd,
            eye,
            job.sightings,
            left,
            &mut scratch.swatches,
            &mut canvas,
        );
        lap.mark(Stage::Rays);
        probe::with(simd, |record| record.strip.1 = [1e3; LANES]);
        horizon::paint(simd, eye, left, &mut canvas);
        lap.mark(Stage::Horizon);
    }
    let pools: ArrayVec<_, MAX_THINGS> = job
        .pools
        .iter()
        .filter(|pool| pool.reaches(&columns))
        .collect();
    for (top, mut pixels) in (0..)
        .step_by(BAND_ROWS)
        .zip(pixels.axis_chunks_iter_mut(Axis(0), BAND_ROWS))
    {
        let pixels: ArrayVec<_, _> = pixels
            .outer_iter_mut()
            .filter_map(|row| row.into_slice())
            .collect();
        let mut band = Band {
            left,
            rows: top..top + pixels.len(),
            pixels,
        };
        lay_ground(simd, job, strips, &mut scratch.lines, &mut band);
        for pool in &pools {
            pool.paint(simd, eye, &mut band);
        }
        lay_strips(simd, strips, &mut band);
        for (y, row) in band.rows.zip(band.pixels) {
            job.darkroom.reducer.reduce(simd, row, y);
            let depth = |_| {
                Some(eye.depth_of(y))
                    .filter(|depth| *depth > 0.0)
                    .unwrap_or(f32::NAN)
            };
            probe::with(simd, |record| record.note_row(Overlay::Depth, y, depth));
        }
    }
    lap.mark(Stage::Ground);
}

/// Paints the floor and the sky, between the first strip that they show through and the last.
#[simd]
fn lay_ground<S: Simd>(simd: S, job: &Job, strips: &[Strip], lines: &mut Lines, band: &mut Band) {
    let mut gaps = 0_u32;
    for (number, strip) in strips.iter().enumerate() {
        gaps |= u32::from(!strip.painted(simd, band.rows.start / BAND_ROWS).is_whole()) << number;
    }
    let Some(last) = gaps.checked_ilog2() else {
        return;
    };
    let (rows, open) = (
        &job.rows[band.rows.clone()],
        gaps.trailing_zeros() as usize * LANES..(last as usize + 1) * LANES,
    );
    lines.list(
        simd,
        &job.eye,
        rows,
        band.left + open.start..band.left + open.end,
    );
    for (number, (row, pixels)) in rows.iter().zip(&mut band.pixels).enumerate() {
        let end = open.end.min(pixels.len());
        lines.paint(
            simd,
            row,
            number,
            band.left + open.start,
            &mut pixels[open.start..end],
        );
        for x in (0..pixels.len()).step_by(LANES) {
            prefetch(pixels, x + BAND_ROWS * job.eye.width);
        }
    }
}

/// Lays what the rays have painted over that.
#[simd]
fn lay_strips<S: Simd>(simd: S, strips: &[Strip], band: &mut Band) {
    for (x, strip) in (0..).step_by(LANES).zip(strips) {
        let painted = strip.painted(simd, band.rows.start / BAND_ROWS);
        if painted.is_empty() {
            continue;
        }
        for (row, (Block(front), pixels)) in strip.tiles[band.rows.start / BAND_ROWS]
            .iter()
            .zip(&mut band.pixels)
            .enumerate()
        {
            update(
                simd,
                pixels,
                x,
                #[inline(always)]
                |behind| {
                    painted
                        .row(row)
                        .select(Words::load_array_ref(simd, front), behind)
                },
            );
        }
    }
}
