//! The isometric renderer.
//!
//! All that stands still is drawn once, tile by tile, into a window that wraps round as the view scrolls.
//! A frame is a copy of that window, with the plane below in its holes, and then all that moves. A frame that
//! still holds the last picture slides with the view, and only the tiles that now differ are copied.

mod arrivals;
mod bakery;
mod below;
mod ground;
mod mosaic;
mod movers;
mod ruts;
mod sprite;
mod tile;
pub mod warp;
mod window;

use std::sync::{Arc, Weak};

use bevy::math::{IRect, IVec2, Vec2};
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use self::{
    arrivals::Arrivals,
    bakery::Bakery,
    below::Below,
    movers::Mover,
    ruts::RutIndex,
    warp::Warp,
    window::{Pane, Window},
};
use super::{Darkroom, Target, probe, stopwatch::Stage};
use crate::{
    content::{image::Image, pixels::Seal},
    scene::rally::{VIEW_METRES, View},
    world::rally::{RallyWorld, projection::Projection},
};

const BAND_ROWS: usize = 32;

/// What has been drawn and baked so far, none of which changes a picture.
#[derive(Default)]
pub struct Isometric {
    /// What it was all drawn for.
    rally_world: Weak<RallyWorld>,
    style: Style,
    window: Window,
    bakery: Bakery,
    below: Below,
    ruts: RutIndex,
    arrivals: Arrivals,
    movers: Vec<Mover>,
    unwarped: Image,
    /// The view of the last frame, unless its pixels were bent or reduced; and that frame's seal.
    last: Option<Viewport>,
    seal: Option<Seal>,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Style {
    /// Pixels to a metre of the plane.
    scale: f32,
    textures: bool,
}

/// Where a frame lies in the plane.
#[derive(Clone, Copy, Debug)]
pub struct Viewport {
    pub scale: f32,
    /// The frame's top left corner, in pixels of the plane: as it is drawn, and exactly.
    pub corner: IVec2,
    exact_corner: Vec2,
    pub size: IVec2,
    projection: Projection,
}

impl Viewport {
    /// `centre` is how far across the frame the view's middle is.
    pub fn new(view: &View, size: IVec2, centre: f32) -> Self {
        let rows = (size.y as f32)
            .min(size.x as f32 * 9.0 / 16.0)
            .max(size.max_element() as f32 / 6.0);
        let scale = (rows * view.zoom / VIEW_METRES).max(1.0);
        let exact_corner = view.centre * scale - size.as_vec2() * Vec2::new(centre, 0.5);
        Self {
            scale,
            corner: exact_corner.round().as_ivec2(),
            exact_corner,
            size,
            projection: view.rally_world.projection,
        }
    }

    /// Where a place in the plane is in the frame. What moves with the camera keeps still by this.
    pub fn to_frame(&self, plane: Vec2) -> Vec2 {
        plane * self.scale - self.exact_corner
    }

    /// How far something at this height in a row is from a viewer who is 20 m from the bottom of the frame.
    fn distance(&self, y: f32, height: f32) -> f32 {
        let Projection { sin, cos } = self.projection;
        (20.0 + ((self.size.y as f32 - y) / self.scale * cos - height) / sin).max(1.0)
    }

    pub fn to_plane(&self, pixel: Vec2) -> Vec2 {
        (pixel + self.exact_corner) / self.scale
    }
}

impl Isometric {
    pub fn draw(&mut self, view: &View, warp: Warp, target: Target) {
        let Target {
            frame,
            textures,
            level,
            centre,
            darkroom,
        } = target;
        let mut lap = darkroom.stopwatch.lap();
        let port = Viewport::new(view, frame.size(), centre);
        self.open(view, &port, textures);
        self.ruts.catch_up(view, port.scale, &mut self.window);
        self.arrivals.list(
            level,
            view.rally_world,
            &port,
            &self.window,
            &mut self.bakery,
        );
        self.arrivals
            .draw(level, view, &self.bakery, &self.ruts, &mut self.window);
        lap.mark(Stage::Tiles);
        movers::list(&mut self.movers, view, &port, &mut self.bakery, level);
        lap.mark(Stage::Setup);
        let mut unwarped = std::mem::take(&mut self.unwarped);
        let (flat, flat_darkroom) = if warp == Warp::None {
            (&mut *frame, darkroom)
        } else {
            (
                unwarped.resized(frame.size()),
                Darkroom {
                    reducer: &Default::default(),
                    ..darkroom
                },
            )
        };
        let kept = self.slide(&port, flat);
        self.seal = None;
        self.last = (warp == Warp::None && darkroom.reducer.is_full()).then_some(port);
        let (width, drift, pane) = (
            flat.width,
            self.below.corner(view, &port),
            self.window.pane(&port, kept),
        );
        flat.pixels.par_chunks_mut(width * BAND_ROWS).enumerate().for_each(|(number, pixels)| {
dispatch!(level, simd => self.draw_band(simd, (&port, &pane), drift, flat_darkroom, number * BAND_ROWS, pixels));
});
        if warp != Warp::None {
            let car = port.to_frame(view.rally_world.projection.to_plane(view.cars[0].position));
            let mut lap = darkroom.stopwatch.lap();
            warp.apply(level, &unwarped, car, darkroom.reducer, frame);
            lap.mark(Stage::Warp);
        }
        self.unwarped = unwarped;
    }

    /// Scrolls a frame that holds the last picture, and returns where that now is.
    fn slide(&self, port: &Viewport, frame: &mut Image) -> IRect {
        let is_there = |last: &Viewport| {
            last.size == port.size && self.seal.is_some_and(|seal| frame.pixels.has(seal))
        };
        match self
            .last
            .filter(is_there)
            .map(|last| port.corner - last.corner)
        {
            Some(by)
                if frame
                    .pixels
                    .slide(by.y as isize * frame.width as isize + by.x as isize) =>
            {
                IRect {
                    min: -by,
                    max: port.size - by,
                }
            }
            _ => IRect::EMPTY,
        }
    }

    /// Call once these parts of the frame have been painted over too, if the next may be drawn from it.
    pub fn finish(&mut self, frame: &mut Image, smudges: &[IRect]) {
        if let Some(port) = &self.last {
            self.window.note_smudges(
                port,
                self.movers
                    .iter()
                    .map(Mover::bounds)
                    .chain(smudges.iter().copied()),
            );
            self.seal = Some(frame.pixels.seal());
        }
    }

    /// Forgets whatever no longer suits.
    fn open(&mut self, view: &View, port: &Viewport, textures: bool) {
        let style = Style {
            scale: port.scale,
            textures,
        };
        if self.style != style || self.rally_world.as_ptr() != Arc::as_ptr(view.rally_world) {
            (self.style, self.rally_world) = (style, Arc::downgrade(view.rally_world));
            self.bakery = Bakery::new(style);
            self.below = Below::new(view.rally_world, style);
            self.ruts = RutIndex::default();
            self.window.forget();
        }
        self.bakery.tidy();
        self.window.fit(port);
    }

    #[simd]
    fn draw_band<S: Simd>(
        &self,
        simd: S,
        (port, pane): (&Viewport, &Pane),
        drift: IVec2,
        Darkroom { reducer, stopwatch }: Darkroom,
        top: usize,
        pixels: &mut [u32],
    ) {
        let (width, mut lap) = (port.size.x as usize, stopwatch.lap());
        pane.copy(simd, &self.below, drift, top, pixels);
        probe::with(simd, |record| {
            (top..top + pixels.len() / width).for_each(|y| pane.report(record, y, port));
            record.counts.sprites = self.movers.len() as u64;
        });
        lap.mark(Stage::Copy);
        for mover in &self.movers {
            probe::at_depth(
                simd,
                mover.distance,
                pixels,
                #[inline(always)]
                |pixels| mover.paint(simd, &self.bakery.sprites, pane, top, pixels),
            );
        }
        lap.mark(Stage::Sprites);
        for (y, row) in (top..).zip(pixels.chunks_exact_mut(width)) {
            reducer.reduce(simd, row, y);
        }
        lap.mark(Stage::Colours);
    }
}
