//! The scanline renderer. There is no 3D scene: each row of ground has one depth, and so one scale,
//! one fog and one row of the road's picture. Sprites and walls are painted over that, far to near.

mod bakery;
mod ground;
mod palette;
mod props;
pub mod ribbon;
mod shape;
mod sprite;
mod walls;

use bevy::math::{DVec3, Vec2};
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use self::{bakery::Bakery, ground::Row, palette::Palette, ribbon::Ribbon, shape::Shape};
use super::{Darkroom, Target, probe, stopwatch::Stage};
use crate::scene::{highway::View, overlay::Overlay};

const BAND_ROWS: usize = 32;

/// Working space, and the sprites baked so far.
#[derive(Default)]
pub struct Scanlines {
    ribbon: Ribbon,
    rows: Vec<Row>,
    items: Vec<Item>,
    bakery: Bakery,
}

/// Something to paint over the ground.
struct Item {
    /// Metres ahead of the car.
    distance: f32,
    /// Among those at one distance, the later goes on top.
    order: u32,
    /// Its first row, and the one after its last.
    rows: [i32; 2],
    shape: Shape,
}

/// What the parts of the renderer share while they list a frame's items.
struct Easel<'a> {
    view: &'a View<'a>,
    ribbon: &'a Ribbon,
    palette: &'a Palette,
    bakery: &'a mut Bakery,
    items: &'a mut Vec<Item>,
}

impl Easel<'_> {
    /// No part of it shows from row `clip` down.
    fn add(&mut self, distance: f32, clip: f32, shape: Shape) {
        let [left, top, right, bottom] = shape.bounds(&self.bakery.sprites);
        let rows =
            [top.max(0.0), bottom.min(clip).min(self.ribbon.size.y)].map(|y| (y + 0.5) as i32);
        if rows[0] < rows[1] && right > 0.0 && left < self.ribbon.size.x {
            self.items.push(Item {
                distance,
                order: self.items.len() as u32,
                rows,
                shape,
            });
        }
    }
}

impl Scanlines {
    pub fn draw(&mut self, view: &View, target: Target) {
        let (width, level, mut lap) = (
            target.frame.width,
            target.level,
            target.darkroom.stopwatch.lap(),
        );
        let palette = Palette::of(view);
        self.ribbon
            .lay(view, width, target.frame.height, target.centre);
        ground::plan(
            &mut self.rows,
            view,
            &self.ribbon,
            &palette,
            target.textures,
        );
        self.bakery.open(view.highway, target.textures);
        self.items.clear();
        let mut easel = Easel {
            view,
            ribbon: &self.ribbon,
            palette: &palette,
            bakery: &mut self.bakery,
            items: &mut self.items,
        };
        props::add_all(&mut easel);
        walls::add_all(&mut easel);
        self.items.sort_unstable_by(|a, b| {
            b.distance
                .total_cmp(&a.distance)
                .then(a.order.cmp(&b.order))
        });
        lap.mark(Stage::Setup);
        target.frame.pixels.par_chunks_mut(width * BAND_ROWS).with_max_len(1).enumerate().for_each(
            |(number, pixels)| {
                dispatch!(level, simd => self.draw_band(simd, view, target.darkroom, number * BAND_ROWS, pixels));
            },
        );
    }

    /// Where a point is in the frame that was last drawn.
    pub fn project(&self, view: &View, point: DVec3) -> Option<Vec2> {
        let spot = self
            .ribbon
            .at((view.car.pose.position.z - point.z) as f32)?;
        Some(spot.place(point.x as f32, point.y as f32)).filter(|at| at.y < spot.clip)
    }

    #[simd]
    fn draw_band<S: Simd>(
        &self,
        simd: S,
        view: &View,
        Darkroom { reducer, stopwatch }: Darkroom,
        top: usize,
        pixels: &mut [u32],
    ) {
        let width = self.ribbon.size.x as usize;
        let (bottom, mut lap) = (top + pixels.len() / width, stopwatch.lap());
        let mut line = [Default::default(); _];
        for (row, pixels) in self.rows[top..].iter().zip(pixels.chunks_exact_mut(width)) {
            row.paint(simd, &view.highway.studio.textures, &mut line, pixels);
        }
        probe::with(simd, |record| {
            for (y, Row { source, .. }) in (top..bottom).zip(&self.rows[top..]) {
                record.note_row(Overlay::Segments, y, |_| {
                    source.map_or(f32::NAN, |(segment, _)| segment.into())
                });
                record.note_row(Overlay::Depth, y, |_| {
                    source.map_or(f32::NAN, |(_, distance)| distance + ribbon::BEHIND)
                });
            }
            record.counts.sprites = self.items.len() as u64;
        });
        lap.mark(Stage::Ground);
        for item in &self.items {
            let rows = (item.rows[0] as usize).max(top)..(item.rows[1] as usize).min(bottom);
            if rows.start < rows.end {
                let pixels = &mut pixels[(rows.start - top) * width..(rows.end - top) * width];
                probe::at_depth(
                    simd,
                    item.distance + ribbon::BEHIND,
                    pixels,
                    #[inline(always)]
                    |pixels| {
                        item.shape
                            .paint(simd, &self.bakery.sprites, rows.start, width, pixels)
                    },
                );
            }
        }
        lap.mark(Stage::Sprites);
        for (y, pixels) in (top..).zip(pixels.chunks_exact_mut(width)) {
            reducer.reduce(simd, pixels, y);
        }
        lap.mark(Stage::Colours);
    }
}
