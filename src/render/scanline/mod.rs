//! The scanline renderer: a pseudo-3D road, as in the sprite-scaling arcade racers.
//!
//! There is no 3D scene. Each row of ground has one depth, and so one scale, one fog and one row of the road's texture.
//! A frame takes four steps:
//!
//! 1. The road is projected onto the screen, by walking away from the camera (`road`).
//! 2. Each row is given its colours and its piece of road (`ground`).
//! 3. Sprites, walls and particles are listed, and sorted from far to near (`draw_list`).
//! 4. Threads share out bands of rows. Each paints its rows (`row`), and then the list by the painter's algorithm.

mod baking;
mod cars;
mod draw_list;
mod ground;
mod palette;
mod parallax;
mod particles;
pub mod road;
mod row;
mod run_queue;
mod scenery;
mod shape;
mod sprite;
mod walls;

use std::ops::Range;

use bevy::math::{DVec3, Vec2};
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use self::{
    baking::HighwaySprites,
    draw_list::{DrawItem, DrawList, SortKey},
    palette::Palette,
    road::{CAMERA_BEHIND, RoadProjection},
    row::Row,
    run_queue::RunQueue,
};
use super::{PostProcess, Target, band_index::BandIndex, probe, stopwatch::FrameStage};
use crate::scene::{highway::View, overlay::Overlay};

const BAND_ROWS: usize = 32;

/// Holds buffers that are reused from frame to frame, and the sprites baked so far.
#[derive(Default)]
pub struct ScanlineRenderer {
    road: RoadProjection,
    rows: Vec<Row>,
    items: Vec<DrawItem>,
    /// From far to near.
    order: Vec<SortKey>,
    /// Holds indices into `order`.
    bands: BandIndex<BAND_ROWS>,
    sprites: HighwaySprites,
}

impl ScanlineRenderer {
    pub fn draw(&mut self, view: &View, target: Target) {
        let mut lap = target.post_process.stopwatch.lap();
        let width = target.frame.width;
        let palette = Palette::of(view);
        self.road
            .update(view, width, target.frame.height, target.centre);
        ground::plan_rows(&mut self.rows, view, &self.road, &palette, target.textures);

        self.sprites
            .cache
            .begin_frame(view.highway, target.textures);
        let list = DrawList {
            view,
            road: &self.road,
            palette: &palette,
            sprites: &mut self.sprites,
            items: &mut self.items,
            order: &mut self.order,
        };
        list.build();
        let item_rows = self
            .order
            .iter()
            .map(|key| self.items[key.index()].rows.clone());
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
                dispatch!(level, simd => self.draw_band(simd, view, post_process, top, pixels));
            });
    }

    pub fn baked_bytes(&self) -> usize {
        self.sprites.cache.bytes()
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
        top: usize,
        pixels: &mut [u32],
    ) {
        let mut lap = post_process.stopwatch.lap();
        let width = self.road.frame_size.x as usize;
        let bottom = top + pixels.len() / width;

        let mut lit_texels = [Default::default(); _];
        for (row, pixels) in self.rows[top..].iter().zip(pixels.chunks_exact_mut(width)) {
            row.paint(simd, &view.highway.studio.textures, &mut lit_texels, pixels);
        }
        probe::with(simd, |record| self.probe_rows(record, top..bottom));
        lap.end_stage(FrameStage::Ground);

        let mut queue = RunQueue::default();
        for index in self.bands.items_in(top) {
            let item = &self.items[self.order[index].index()];
            let first = (item.rows.start as usize).max(top);
            let end = (item.rows.end as usize).min(bottom);
            probe::at_depth(
                simd,
                item.distance + CAMERA_BEHIND,
                &mut pixels[(first - top) * width..(end - top) * width],
                #[inline(always)]
                |pixels| {
                    item.shape.paint(
                        simd,
                        &self.sprites.cache,
                        &mut queue,
                        first..end,
                        width,
                        pixels,
                    )
                },
            );
        }
        lap.end_stage(FrameStage::Sprites);

        post_process.reduce_band(simd, top, width, pixels);
        lap.end_stage(FrameStage::Colours);
    }

    /// Tells the probe which segment of the road each row shows, and at what depth.
    fn probe_rows(&self, record: &mut probe::ProbeRecord, rows: Range<usize>) {
        for y in rows {
            if let Some(source) = self.rows[y].source {
                record.note_row(Overlay::Segments, y, |_| source.segment.into());
                record.note_row(Overlay::Depth, y, |_| source.distance + CAMERA_BEHIND);
            }
        }
        record.counts.sprites = self.items.len() as u64;
    }
}
