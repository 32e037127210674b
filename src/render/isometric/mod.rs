//! The isometric renderer: a scrolling tile cache with dirty rectangles, and sprites on top.
//!
//! All that stands still is drawn once, in screen tiles of 64 by 32 pixels, into a window that wraps round as the view
//! scrolls (`window`). Each pixel there has a height, which serves as its depth (`heights`). A frame takes four steps:
//!
//! 1. The tiles that have come into view are painted (`new_tiles`), and wheel marks are pressed into them (`ruts`).
//! 2. All that moves is listed from far to near (`draw_list`).
//! 3. Threads share out bands of rows. Each copies the window, with the plane below in its holes (`visible`), and then
//!    paints the list (`dynamic`). If the frame still holds the last picture, it is scrolled, and only the tiles that
//!    now differ are copied.
//! 4. The picture is warped, if the player likes (`warp`).
//!
//! "The plane" is the endless picture of the world that [`Projection`](crate::world::rally::projection) describes.

mod baking;
mod below;
mod draw_list;
mod dynamic;
mod ground;
mod heights;
mod mosaic;
mod new_tiles;
mod ruts;
mod spans;
mod sprite;
mod tile;
mod viewport;
mod visible;
pub mod warp;
mod window;

use bevy::math::{IRect, IVec2};
use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;

pub use self::viewport::Viewport;
use self::{
    baking::RallySprites, below::PlaneBelow, draw_list::DrawList, new_tiles::NewTiles,
    ruts::RutIndex, visible::VisibleWindow, warp::Warp, window::TileWindow,
};
use super::{PostProcess, Target, probe, stopwatch::FrameStage};
use crate::{
    content::{image::Image, pixels::Seal},
    scene::rally::View,
};

const BAND_ROWS: usize = 32;

/// Holds what has been drawn and baked so far, none of which changes a picture.
#[derive(Default)]
pub struct IsometricRenderer {
    window: TileWindow,
    sprites: RallySprites,
    below: PlaneBelow,
    ruts: RutIndex,
    new_tiles: NewTiles,
    draw_list: DrawList,
    /// While there is a warp, the picture is drawn here first.
    unwarped: Image,
    /// That of the last frame, unless its pixels were warped or reduced, and so cannot be reused.
    last_viewport: Option<Viewport>,
    /// While the frame has this, nothing else has written to it.
    last_seal: Option<Seal>,
}

/// All that tiles and sprites depend on, beside the world.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct DrawSettings {
    /// Pixels to a metre of the plane.
    scale: f32,
    has_textures: bool,
}

impl IsometricRenderer {
    pub fn draw(&mut self, view: &View, warp: Warp, target: Target) {
        let Target {
            frame,
            textures,
            level,
            centre,
            post_process,
        } = target;
        let mut lap = post_process.stopwatch.lap();
        let viewport = Viewport::new(view, frame.size(), centre);
        let settings = DrawSettings {
            scale: viewport.scale,
            has_textures: textures,
        };
        self.drop_outdated_caches(view, settings);
        self.update_window(view, &viewport, level);
        lap.end_stage(FrameStage::Tiles);

        self.draw_list
            .build(view, &viewport, &mut self.sprites, level);
        lap.end_stage(FrameStage::Setup);

        if warp == Warp::None {
            self.compose(view, &viewport, level, post_process, frame);
        } else {
            // Colours are reduced after the warp, which would otherwise stretch their dither.
            let in_full_colour = PostProcess {
                quantiser: &Default::default(),
                ..post_process
            };
            let mut unwarped = std::mem::take(&mut self.unwarped);
            self.compose(
                view,
                &viewport,
                level,
                in_full_colour,
                unwarped.resized(frame.size()),
            );

            let mut lap = post_process.stopwatch.lap();
            let car =
                viewport.to_frame(view.rally_world.projection.to_plane(view.cars[0].position));
            warp.apply(level, &unwarped, car, post_process.quantiser, frame);
            lap.end_stage(FrameStage::Warp);
            self.unwarped = unwarped;
        }

        let is_reusable = warp == Warp::None && post_process.quantiser.is_full();
        self.last_viewport = if is_reusable { Some(viewport) } else { None };
        self.last_seal = None;
    }

    /// Lets the next frame reuse this one. `drawn_over` holds all that has been painted on it since [`Self::draw`].
    pub fn end_frame(&mut self, frame: &mut Image, drawn_over: &[IRect]) {
        if let Some(viewport) = &self.last_viewport {
            let sprites = self.draw_list.items.iter().map(|item| item.bounds);
            self.window
                .set_dirty_tiles(viewport, sprites.chain(drawn_over.iter().copied()));
            self.last_seal = Some(frame.pixels.seal());
        }
    }

    /// A reload, a zoom or a change of size outdates everything.
    fn drop_outdated_caches(&mut self, view: &View, settings: DrawSettings) {
        if !self.sprites.cache.is_for(view.rally_world, settings) {
            self.below = PlaneBelow::new(view.rally_world, settings);
            self.ruts = RutIndex::default();
            self.window.clear();
        }
        self.sprites.cache.begin_frame(view.rally_world, settings);
    }

    /// Makes the window hold every tile in view, with all its ruts.
    fn update_window(&mut self, view: &View, viewport: &Viewport, level: Level) {
        self.window.fit(viewport);
        self.ruts.catch_up(view, viewport.scale, &mut self.window);
        self.new_tiles.list(
            level,
            view.rally_world,
            viewport,
            &self.window,
            &mut self.sprites,
        );
        self.new_tiles
            .paint(level, view, &self.sprites, &self.ruts, &mut self.window);
    }

    /// Copies the window to the frame, and paints the draw list over it.
    fn compose(
        &self,
        view: &View,
        viewport: &Viewport,
        level: Level,
        post_process: PostProcess,
        frame: &mut Image,
    ) {
        let reused = self.scroll_last_frame(viewport, frame);
        let below_corner = self.below.frame_corner(view, viewport);
        let visible = VisibleWindow::new(&self.window, viewport, reused);
        let bands = frame.pixels.par_chunks_mut(frame.width * BAND_ROWS);
        bands.enumerate().for_each(|(number, pixels)| {
            let top = number * BAND_ROWS;
            dispatch!(level, simd => self.draw_band(simd, &visible, below_corner, post_process, top, pixels));
        });
    }

    /// If the frame still holds the last picture, scrolls it with the view. Returns where that picture now is.
    fn scroll_last_frame(&self, viewport: &Viewport, frame: &mut Image) -> IRect {
        let (Some(last), Some(seal)) = (&self.last_viewport, self.last_seal) else {
            return IRect::EMPTY;
        };
        if last.size != viewport.size || !frame.pixels.has(seal) {
            return IRect::EMPTY;
        }
        let shift = viewport.corner - last.corner;
        let has_scrolled = frame
            .pixels
            .slide(shift.y as isize * frame.width as isize + shift.x as isize);
        if !has_scrolled {
            return IRect::EMPTY;
        }
        IRect {
            min: -shift,
            max: viewport.size - shift,
        }
    }

    /// `pixels` holds whole rows from row `top`.
    #[simd]
    fn draw_band<S: Simd>(
        &self,
        simd: S,
        visible: &VisibleWindow,
        below_corner: IVec2,
        post_process: PostProcess,
        top: usize,
        pixels: &mut [u32],
    ) {
        let mut lap = post_process.stopwatch.lap();
        let width = visible.size().x as usize;
        visible.copy_band(simd, &self.below, below_corner, top, pixels);
        probe::with(simd, |record| {
            for y in top..top + pixels.len() / width {
                visible.probe_row(record, y);
            }
            record.counts.sprites = self.draw_list.items.len() as u64;
        });
        lap.end_stage(FrameStage::Copy);

        for item in &self.draw_list.items {
            probe::at_depth(
                simd,
                item.distance,
                pixels,
                #[inline(always)]
                |pixels| item.paint(simd, &self.sprites, visible, top, pixels),
            );
        }
        lap.end_stage(FrameStage::Sprites);

        post_process.reduce_band(simd, top, width, pixels);
        lap.end_stage(FrameStage::Colours);
    }
}
