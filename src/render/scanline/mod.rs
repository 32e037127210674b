//! The scanline renderer: a pseudo-3D road, as in the sprite-scaling arcade racers.
//!
//! There is no 3D scene. Each row of ground has one depth, and so one scale, one fog and one row of the road's texture.
//! A frame takes four steps:
//!
//! 1. The road is projected onto the screen, by walking away from the camera (`road`).
//! 2. Each row is given its colours and its piece of road (`ground`).
//! 3. Sprites, walls and particles are listed, and sorted from far to near (`draw_list`).
//! 4. Threads share out bands of rows. Each paints its rows (`row`), and then the list by the painter's algorithm.
//!
//! The full picture takes the same steps. Its rows are filtered (`smooth`), its sprites are vector outlines (`outline`)
//! with glows round them (`halo`), and shadows go between the rows and the list (`shadows`).

mod baking;
mod billboard;
mod cars;
mod draw_list;
mod ground;
mod halo;
mod lighting;
pub mod outline;
mod palette;
mod parallax;
mod particles;
pub mod road;
mod row;
mod run_queue;
mod scenery;
mod shadows;
mod shape;
mod smooth;
mod sprite;
mod walls;

use std::{cell::RefCell, ops::Range};

use bevy::math::{DVec3, Vec2};
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use self::{
    baking::HighwaySprites,
    draw_list::{DrawItem, DrawList, Extent, SortKey},
    outline::{Accumulator, Window},
    palette::Palette,
    road::{CAMERA_BEHIND, RoadProjection},
    row::Row,
    run_queue::RunQueue,
    shadows::Shadows,
    smooth::{RowBuffers, SmoothRow},
};
use super::{
    PostProcess, Quality, Target, band_index::BandIndex, lanes::LANES, probe, stopwatch::FrameStage,
};
use crate::scene::{highway::View, overlay::Overlay};

const BAND_ROWS: usize = 32;

/// Holds buffers that are reused from frame to frame, and the sprites baked so far.
#[derive(Default)]
pub struct ScanlineRenderer {
    road: RoadProjection,
    /// Only one of these two has any, by the frame's quality.
    rows: Vec<Row>,
    smooth_rows: Vec<SmoothRow>,
    shadows: Shadows,
    items: Vec<DrawItem>,
    /// From far to near.
    order: Vec<SortKey>,
    /// Holds indices into `order`.
    bands: BandIndex<BAND_ROWS>,
    sprites: HighwaySprites,
}

/// What the shapes of one band are painted with.
pub struct Band<'a> {
    sprites: &'a HighwaySprites,
    /// All the frame's, in the full picture.
    rows: &'a [SmoothRow],
    width: usize,
    /// The part of the band that is being painted.
    window: Window,
    queue: RunQueue,
    accumulator: &'a mut Accumulator,
}

thread_local! {
    static BUFFERS: RefCell<(RowBuffers, Accumulator)> = RefCell::default();
}

/// The part of an extent that is in these rows of a frame.
#[inline(always)]
fn window_of(extent: &Extent, rows: &Range<usize>, width: usize) -> Window {
    let [left, right] = extent.columns;
    Window {
        rows: (extent.rows.start as usize).max(rows.start)
            ..(extent.rows.end as usize).min(rows.end),
        columns: left as usize / LANES * LANES..((right + 1.0) as usize).min(width),
        clip_row: extent.clip_row,
    }
}

impl ScanlineRenderer {
    pub fn draw(&mut self, view: &View, target: Target) {
        let mut lap = target.post_process.stopwatch.lap();
        let width = target.frame.width;
        let palette = Palette::of(view);
        let quality = target.quality;
        let shake = if quality.is_full() {
            view.shake
        } else {
            Vec2::ZERO
        };
        self.road
            .update(view, [width, target.frame.height], target.centre, shake);
        self.plan_rows(view, &palette, &target);

        self.sprites
            .begin_frame(view.highway, target.textures, quality);
        let list = DrawList {
            view,
            road: &self.road,
            palette: &palette,
            quality,
            rows: &self.smooth_rows,
            shadows: &mut self.shadows,
            sprites: &mut self.sprites,
            items: &mut self.items,
            order: &mut self.order,
        };
        list.build();
        let item_rows = self
            .order
            .iter()
            .map(|key| self.items[key.index()].extent.rows.clone());
        self.bands.build(target.frame.height, item_rows);
        lap.end_stage(FrameStage::Setup);

        let level = target.level;
        let post_process = target.post_process;
        let bands = target.frame.pixels.par_chunks_mut(width * BAND_ROWS);
        bands
            .with_max_len(1)
            .enumerate()
            .for_each(|(number, pixels)| {
                let top = number * BAND_ROWS;
                BUFFERS.with_borrow_mut(|buffers| {
                    dispatch!(level, simd => self.draw_band(simd, view, post_process, buffers, top, pixels));
                });
            });
    }

    fn plan_rows(&mut self, view: &View, palette: &Palette, target: &Target) {
        let road = &self.road;
        match target.quality {
            Quality::Classic => {
                self.smooth_rows.clear();
                ground::plan_rows(&mut self.rows, view, road, palette, target.textures);
            }
            Quality::Full => {
                self.rows.clear();
                smooth::plan_rows(&mut self.smooth_rows, view, road, palette, target.textures);
            }
        }
    }

    pub fn baked_bytes(&self) -> usize {
        self.sprites.bytes()
    }

    /// Where a point is in the frame that was last drawn; `None` if it is out of range or behind a crest.
    pub fn project(&self, view: &View, point: DVec3) -> Option<Vec2> {
        let sample = self.road.at((view.car.pose.position.z - point.z) as f32)?;
        let pixel = sample.project(point.x as f32, point.y as f32);
        if pixel.y < sample.clip_row {
            Some(pixel)
        } else {
            None
        }
    }

    /// `pixels` holds whole rows from row `top`.
    #[simd]
    fn draw_band<S: Simd>(
        &self,
        simd: S,
        view: &View,
        post_process: PostProcess,
        buffers: &mut (RowBuffers, Accumulator),
        top: usize,
        pixels: &mut [u32],
    ) {
        let mut lap = post_process.stopwatch.lap();
        let width = self.road.frame_size.x as usize;
        let rows = top..top + pixels.len() / width;
        let textures = &view.highway.studio.textures;
        let (row_buffers, accumulator) = buffers;

        if self.smooth_rows.is_empty() {
            let mut lit_texels = [Default::default(); _];
            for (row, pixels) in self.rows[top..].iter().zip(pixels.chunks_exact_mut(width)) {
                row.paint(simd, textures, &mut lit_texels, pixels);
            }
        } else {
            accumulator.make_room(width, BAND_ROWS);
            for (y, pixels) in rows.clone().zip(pixels.chunks_exact_mut(width)) {
                smooth::paint_row(simd, &self.smooth_rows, y, textures, row_buffers, pixels);
            }
        }
        probe::with(simd, |record| self.probe_rows(record, rows.clone()));

        let mut band = Band {
            sprites: &self.sprites,
            rows: &self.smooth_rows,
            width,
            window: Window {
                rows: rows.clone(),
                columns: 0..width,
                clip_row: f32::MAX,
            },
            queue: RunQueue::default(),
            accumulator,
        };
        self.shadows.paint(simd, &mut band, pixels);
        lap.end_stage(FrameStage::Ground);

        for index in self.bands.items_in(top) {
            let item = &self.items[self.order[index].index()];
            band.window = window_of(&item.extent, &rows, width);
            let Range { start, end } = band.window.rows;
            probe::at_depth(
                simd,
                item.distance + CAMERA_BEHIND,
                &mut pixels[(start - top) * width..(end - top) * width],
                #[inline(always)]
                |pixels| item.shape.paint(simd, &mut band, pixels),
            );
        }
        lap.end_stage(FrameStage::Sprites);

        post_process.reduce_band(simd, top, width, pixels);
        lap.end_stage(FrameStage::Colours);
    }

    /// Tells the probe which segment of the road each row shows, and at what depth.
    fn probe_rows(&self, record: &mut probe::ProbeRecord, rows: Range<usize>) {
        for y in rows {
            let source = match self.smooth_rows.get(y) {
                Some(row) => row.source,
                None => self.rows[y].source,
            };
            if let Some(source) = source {
                record.note_row(Overlay::Segments, y, |_| source.segment.into());
                record.note_row(Overlay::Depth, y, |_| source.distance + CAMERA_BEHIND);
            }
        }
        record.counts.sprites = self.items.len() as u64;
    }
}
