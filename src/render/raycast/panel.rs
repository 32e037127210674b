//! Draws one panel: a few strips, from the top of the frame to the bottom.
//!
//! First each strip's rays paint the town and the backdrop into an off-screen buffer. Then the
//! frame itself is written a band at a time: the floor and the sky, the decals on the floor, the
//! strips over those, and last the colour mode.
//!
//! The full picture does that for two samples of each pixel, on a rotated grid. It adds meshes to the
//! strips, and puffs to the bands.

use std::{
    cell::RefCell,
    ops::Range,
    sync::atomic::{AtomicBool, Ordering},
};

use arrayvec::ArrayVec;
use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;
use ndarray::{ArrayViewMut2, Axis};

use super::{
    camera::RayCamera,
    decals::Decal,
    facade::FacadeRows,
    floor::BackgroundRow,
    floor_texels::FloorTexels,
    headlights::Headlights,
    horizon,
    instances::Instance,
    meshes::{self, PanelStrips, Things},
    puffs::Puff,
    resolve::resolve,
    strip::{BAND_ROWS, StripBuffer, StripCanvas},
    sun_glow::SunGlow,
    town,
};
use crate::{
    render::{
        PostProcess, Quality,
        lanes::{LANES, prefetch, update},
        probe::{self, ProbeRecord},
        stopwatch::FrameStage,
    },
    scene::{city::MAX_INSTANCES, overlay::Overlay},
};

/// The most strips in a panel. More would not stay in a core's own cache.
pub const MAX_STRIPS: usize = 15;
/// The full picture keeps four times as much for each.
const MAX_FULL_STRIPS: usize = 8;
pub const MAX_SAMPLES: usize = 2;
/// With several panels each, the threads all finish at about the same time.
const PANELS_PER_THREAD: usize = 6;
/// The depth that the depth overlay shows for the backdrop.
const BACKDROP_METRES: f32 = 1e3;

/// All that the panels of one frame share.
pub struct FrameSetup<'a> {
    pub camera: RayCamera<'a>,
    pub samples: &'a [Sample<'a>],
    pub quality: Quality,
    pub is_textured: bool,
    /// The classic picture's, from the nearest.
    pub instances: &'a [Instance],
    pub decals: &'a [Decal],
    /// These are empty in the classic picture.
    pub things: &'a Things,
    pub puffs: &'a [Puff],
    pub headlights: &'a Headlights,
    pub sun_glow: Option<SunGlow>,
    /// Set by any panel that has left room for a reflection.
    pub reflects: AtomicBool,
    pub post_process: PostProcess<'a>,
    pub level: Level,
}

/// One of the places in each pixel through which rays are cast.
pub struct Sample<'a> {
    pub camera: RayCamera<'a>,
    /// One for each row of the frame.
    pub background_rows: &'a [BackgroundRow],
}

/// Up to 16 rows of a panel.
pub struct PanelBand<'a> {
    /// The first column and the rows that it covers in the frame.
    pub left: usize,
    pub rows: Range<usize>,
    pub pixels: ArrayVec<&'a mut [u32], BAND_ROWS>,
}

/// One thread's working space, kept from frame to frame.
#[derive(Default)]
struct PanelScratch {
    strips: [[StripBuffer; MAX_STRIPS]; MAX_SAMPLES],
    facade_rows: FacadeRows,
    floor_texels: FloorTexels,
}

thread_local! {
    static SCRATCH: RefCell<PanelScratch> = RefCell::default();
}

/// The width of a panel in pixels, which is a whole number of strips.
pub fn choose_width(frame_width: usize, threads: usize, quality: Quality) -> usize {
    let strips = frame_width / (PANELS_PER_THREAD * threads * LANES);
    let most = if quality.is_full() {
        MAX_FULL_STRIPS
    } else {
        MAX_STRIPS
    };
    strips.clamp(1, most) * LANES
}

/// Draws the panel whose first column is `left`.
pub fn draw(setup: &FrameSetup, left: usize, pixels: ArrayViewMut2<u32>) {
    SCRATCH.with_borrow_mut(|scratch| {
        dispatch!(setup.level, simd => draw_panel(simd, setup, scratch, left, pixels));
    });
}

#[simd]
fn draw_panel<S: Simd>(
    simd: S,
    setup: &FrameSetup,
    scratch: &mut PanelScratch,
    left: usize,
    mut pixels: ArrayViewMut2<u32>,
) {
    let mut lap = setup.post_process.stopwatch.lap();
    let camera = &setup.camera;
    let columns = left..left + pixels.ncols();
    let strip_count = columns.len().div_ceil(LANES);

    for (sample, strips) in setup.samples.iter().zip(&mut scratch.strips) {
        for (strip_left, strip) in columns.clone().step_by(LANES).zip(strips) {
            let mut canvas = StripCanvas::new(simd, strip, camera.height, setup.quality);
            probe::with(simd, |record| {
                record.strip_left = strip_left;
                record.counts.sprites = setup.instances.len() as u64;
            });
            town::cast(
                simd,
                setup,
                &sample.camera,
                strip_left,
                &mut scratch.facade_rows,
                &mut canvas,
            );
            lap.end_stage(FrameStage::Rays);

            probe::with(simd, |record| {
                record.strip_depths = [BACKDROP_METRES; LANES]
            });
            horizon::paint(simd, &sample.camera, setup.quality, strip_left, &mut canvas);
            lap.end_stage(FrameStage::Horizon);
        }
    }
    if setup.quality.is_full() {
        let mut panel = PanelStrips {
            columns: columns.clone(),
            samples: setup.samples,
            strips: &mut scratch.strips,
        };
        meshes::draw(simd, setup, setup.things, &mut panel);
        lap.end_stage(FrameStage::Polygons);
    }

    let strips = scratch
        .strips
        .each_ref()
        .map(|strips| &strips[..strip_count]);
    let sampled_strips = &strips[..setup.samples.len()];
    let decals = setup.decals.iter().filter(|decal| decal.overlaps(&columns));
    let decals: ArrayVec<_, MAX_INSTANCES> = decals.collect();
    for (index, mut band_pixels) in pixels.axis_chunks_iter_mut(Axis(0), BAND_ROWS).enumerate() {
        let top = index * BAND_ROWS;
        let mut band = PanelBand {
            left,
            rows: top..top + band_pixels.nrows(),
            pixels: band_pixels
                .outer_iter_mut()
                .filter_map(|row| row.into_slice())
                .collect(),
        };

        if let Some(gaps) = columns_with_gaps(simd, sampled_strips, index) {
            paint_background(simd, setup, gaps, &mut scratch.floor_texels, &mut band);
            for decal in &decals {
                decal.paint(simd, camera, &mut band);
            }
        }
        if setup.quality.is_full() {
            resolve(simd, strips, &mut band);
        } else {
            composite_strips(simd, strips[0], &mut band);
        }
        for puff in setup.puffs {
            if puff.overlaps(&columns, &band.rows) {
                puff.paint(simd, camera, strips[0], &mut band);
            }
        }
        for (y, row) in band.rows.zip(band.pixels) {
            setup.post_process.quantiser.quantise(simd, row, y);
            probe::with(simd, |record| report_floor_depth(record, camera, y));
        }
    }
    lap.end_stage(FrameStage::Ground);
}

/// A panel's columns from the first strip that has an unpainted pixel in a band, to the last.
#[inline(always)]
fn columns_with_gaps<S: Simd>(
    simd: S,
    samples: &[&[StripBuffer]],
    band_index: usize,
) -> Option<Range<usize>> {
    let mut with_gaps = 0_u32;
    for strips in samples {
        for (index, strip) in strips.iter().enumerate() {
            let is_covered = strip.stencil(simd, band_index).is_whole();
            with_gaps |= u32::from(!is_covered) << index;
        }
    }
    let last = with_gaps.checked_ilog2()? as usize;
    Some(with_gaps.trailing_zeros() as usize * LANES..(last + 1) * LANES)
}

/// Paints the floor and the sky in some of a band's columns.
#[simd]
fn paint_background<S: Simd>(
    simd: S,
    setup: &FrameSetup,
    Range { start, end }: Range<usize>,
    floor_texels: &mut FloorTexels,
    band: &mut PanelBand,
) {
    let left = band.left + start;
    for (number, sample) in setup.samples.iter().enumerate() {
        let rows = &sample.background_rows[band.rows.clone()];
        let reflects = floor_texels.shade(simd, setup, rows, left..band.left + end);
        if reflects && !setup.reflects.load(Ordering::Relaxed) {
            setup.reflects.store(true, Ordering::Relaxed);
        }

        for (row_in_band, (row, pixels)) in rows.iter().zip(&mut band.pixels).enumerate() {
            let end = end.min(pixels.len());
            floor_texels.paint_row(
                simd,
                row,
                row_in_band,
                left,
                number > 0,
                &mut pixels[start..end],
            );

            // A panel's rows are far apart in memory, so start to load the same row of the next band.
            for x in (0..pixels.len()).step_by(LANES) {
                prefetch(pixels, x + BAND_ROWS * setup.camera.width);
            }
        }
    }
    if let Some(glow) = &setup.sun_glow {
        glow.paint(simd, &setup.camera, band);
    }
}

/// Copies the pixels that the rays painted over the background.
#[simd]
fn composite_strips<S: Simd>(simd: S, strips: &[StripBuffer], band: &mut PanelBand) {
    let band_index = band.rows.start / BAND_ROWS;
    for (x, strip) in (0..).step_by(LANES).zip(strips) {
        let stencil = strip.stencil(simd, band_index);
        if stencil.is_empty() {
            continue;
        }

        let tile = &strip.tiles[band_index];
        if stencil.is_whole() {
            // Nothing shows through, so the frame is only written. Reading it would often miss the cache.
            for (painted, pixels) in tile.iter().zip(&mut band.pixels) {
                update(
                    simd,
                    pixels,
                    x,
                    #[inline(always)]
                    |_| painted.load(simd),
                );
            }
            continue;
        }
        for (row, (painted, pixels)) in tile.iter().zip(&mut band.pixels).enumerate() {
            update(
                simd,
                pixels,
                x,
                #[inline(always)]
                |background| stencil.row(row).select(painted.load(simd), background),
            );
        }
    }
}

/// Tells the probe the depth of the floor in a row. The sky has none.
fn report_floor_depth(record: &mut ProbeRecord, camera: &RayCamera, y: usize) {
    let depth = camera.floor_depth(y);
    if depth > 0.0 {
        record.note_row(Overlay::Depth, y, |_| depth);
    }
}
