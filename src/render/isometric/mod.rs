//! The isometric renderer: a scrolling tile cache with dirty rectangles, and sprites on top.
//!
//! All that stands still is drawn once, in screen tiles of 64 by 32 pixels, into a window that wraps round as the view
//! scrolls (`window`). Each pixel there has a height, which serves as its depth (`heights`). A frame takes four steps:
//!
//! 1. The tiles that have come into view are copied from another view that has them, or else painted (`new_tiles`), and
//!    wheel marks are pressed into them (`ruts`).
//! 2. All that moves is listed from far to near (`draw_list`).
//! 3. Threads share out bands of rows. Each copies the window, with the parallax background in its holes (`visible`), and then
//!    paints the list (`dynamic`). If the frame still holds the last picture, it is scrolled, and only the rectangles round
//!    the blocks of 16 pixels that now differ are copied (`blocks`).
//! 4. The picture is warped, if the player likes (`warp`).
//!
//! Terrain is part of what stands still (`slopes`), as are lamps; headlights (`lights`) and rain (`rain`) move.
//!
//! The full picture takes the same steps. Its models are multisampled (`raster`): props as their tiles are painted
//! (`tile/models`), and cars and moving parts in every frame (`live`). Its shadows are blurred (`soft_shadow`), and its
//! textures filtered (`filter`). Hills get smooth skylines (`tile/ridges`).
//! The window keeps more about each pixel (`surface`), by which the copy blends coasts and
//! ripples water (`water`), and what moves is blended in (`body`, `blob`).
//!
//! "The plane" is the endless picture of the world that [`Projection`](crate::world::rally::projection) describes.

mod baking;
mod below;
mod blob;
mod blocks;
mod body;
mod draw_list;
mod dynamic;
mod face;
mod filter;
mod ground;
mod heights;
mod lights;
mod live;
mod mosaic;
mod new_tiles;
mod occlusion;
mod projected;
mod rain;
mod raster;
mod ruts;
mod slopes;
mod soft_shadow;
mod spans;
mod sprite;
mod surface;
mod tile;
mod viewport;
mod visible;
pub mod warp;
mod water;
mod window;

use std::sync::{Arc, Weak};

use bevy::math::{IRect, IVec2};
use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;

pub use self::viewport::Viewport;
use self::{
    baking::RallySprites, below::PlaneBelow, draw_list::DrawList, dynamic::Band,
    new_tiles::NewTiles, ruts::RutIndex, visible::VisibleWindow, warp::Warp, water::Ripples,
    window::TileWindow,
};
use super::{PostProcess, Quality, Target, band_index::BandIndex, probe, stopwatch::FrameStage};
use crate::{
    content::{image::Image, pixels::Seal},
    scene::rally::View,
    sim::MAX_SEATS,
    world::rally::RallyWorld,
};

const BAND_ROWS: usize = 32;
/// With fewer pixels than this to a metre, moving parts could hardly be seen, and a frame could hold thousands.
const MIN_MOTION_SCALE: f32 = 3.0;

/// Holds what has been drawn and baked so far, none of which changes a picture.
#[derive(Default)]
pub struct IsometricRenderer {
    /// One for each view of a split screen.
    views: [ViewCache; MAX_SEATS],
    /// One for each zoom that is in use. Views at the same zoom share it.
    art: Vec<BakedArt>,
    scratch: Scratch,
}

/// What one view keeps from frame to frame.
#[derive(Default)]
struct ViewCache {
    /// What its tiles were painted from.
    world: Weak<RallyWorld>,
    settings: DrawSettings,
    window: TileWindow,
    ruts: RutIndex,
    /// That of the last frame, unless its pixels were warped or reduced, and so cannot be reused.
    last_viewport: Option<Viewport>,
    /// While the frame has this, nothing else has written to it.
    last_seal: Option<Seal>,
}

#[derive(Default)]
struct BakedArt {
    sprites: RallySprites,
    below: PlaneBelow,
    ripples: Ripples,
}

/// Buffers that each view fills in turn.
#[derive(Default)]
struct Scratch {
    /// Those in view that the window lacked.
    missing_tiles: Vec<IVec2>,
    new_tiles: NewTiles,
    draw_list: DrawList,
    bands: BandIndex<BAND_ROWS>,
    /// While there is a warp, the picture is drawn here first.
    unwarped: Image,
}

/// All that the drawing of one view works with.
struct ViewPass<'a> {
    cache: &'a mut ViewCache,
    /// Those of the views before this one, and after it.
    other_caches: [&'a [ViewCache]; 2],
    art: &'a mut BakedArt,
    scratch: &'a mut Scratch,
}

/// All that tiles and sprites depend on, beside the world.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct DrawSettings {
    /// Pixels to a metre of the plane.
    scale: f32,
    has_textures: bool,
    quality: Quality,
}

impl DrawSettings {
    #[inline(always)]
    fn is_full(self) -> bool {
        self.quality.is_full()
    }

    /// Whether the moving parts of models are left out of the tiles, to be drawn in every frame.
    fn has_motion(self) -> bool {
        self.is_full() && self.scale >= MIN_MOTION_SCALE
    }

    fn has_ripples(self) -> bool {
        self.is_full() && self.has_textures
    }
}

impl IsometricRenderer {
    /// `slot` says which view of a split screen it is.
    pub fn draw(&mut self, slot: usize, view: &View, warp: Warp, target: Target) {
        let mut lap = target.post_process.stopwatch.lap();
        let mut viewport = Viewport::new(view, target.frame.size(), target.centre);
        if target.quality.is_full() {
            viewport = viewport.shaken(view.shake);
        }
        let settings = DrawSettings {
            scale: viewport.scale,
            has_textures: target.textures,
            quality: target.quality,
        };
        self.views[slot].drop_if_outdated(view.rally_world, settings);
        let art = self.find_art(target.level, view.rally_world, settings);
        lap.end_stage(FrameStage::Tiles);

        let (before, rest) = self.views.split_at_mut(slot);
        let (cache, after) = rest.split_at_mut(1);
        let mut pass = ViewPass {
            cache: &mut cache[0],
            other_caches: [before, after],
            art: &mut self.art[art],
            scratch: &mut self.scratch,
        };
        pass.draw(view, viewport, warp, target);
    }

    /// Lets a view's next frame reuse this one. `drawn_over` holds all that has been painted on it since [`Self::draw`].
    pub fn end_frame(&mut self, slot: usize, frame: &mut Image, drawn_over: &[IRect]) {
        let cache = &mut self.views[slot];
        if let Some(viewport) = &cache.last_viewport {
            let sprites = self.scratch.draw_list.items.iter().map(|item| item.bounds);
            cache.window.set_all_dirty(false);
            for area in sprites.chain(drawn_over.iter().copied()) {
                cache.window.add_dirty_rect(viewport, area);
            }
            cache.last_seal = Some(frame.pixels.seal());
        }
    }

    pub fn baked_bytes(&self) -> usize {
        self.art.iter().map(|art| art.sprites.cache.bytes()).sum()
    }

    /// Frees what the views from this one on have kept.
    pub fn drop_views_from(&mut self, slot: usize) {
        self.views[slot..].fill_with(ViewCache::default);
    }

    /// The index of the art for these settings. If there is none, it replaces any that no view has a use for.
    fn find_art(&mut self, level: Level, world: &Arc<RallyWorld>, settings: DrawSettings) -> usize {
        let suits = |art: &BakedArt, settings| art.sprites.cache.is_for(world, settings);
        let found = self.art.iter().position(|art| suits(art, settings));
        let index = found.unwrap_or_else(|| {
            self.art
                .retain(|art| self.views.iter().any(|view| suits(art, view.settings)));
            self.art.push(BakedArt {
                sprites: RallySprites::default(),
                below: PlaneBelow::new(level, world, settings),
                ripples: Ripples::new(level, world, settings),
            });
            self.art.len() - 1
        });
        self.art[index].sprites.cache.begin_frame(world, settings);
        index
    }
}

impl ViewCache {
    /// A reload, a zoom or a change of size outdates everything.
    fn drop_if_outdated(&mut self, world: &Arc<RallyWorld>, settings: DrawSettings) {
        if self.world.as_ptr() != Arc::as_ptr(world) || self.settings != settings {
            self.world = Arc::downgrade(world);
            self.settings = settings;
            self.ruts = RutIndex::default();
            self.window.clear();
        }
    }
}

impl ViewPass<'_> {
    fn draw(&mut self, view: &View, viewport: Viewport, warp: Warp, target: Target) {
        let Target {
            frame,
            level,
            post_process,
            ..
        } = target;
        let mut lap = post_process.stopwatch.lap();
        self.update_window(view, &viewport, level);
        lap.end_stage(FrameStage::Tiles);

        self.scratch
            .draw_list
            .build(view, &viewport, &mut self.art.sprites, level);
        let items = self.scratch.draw_list.items.iter();
        let item_rows = items.map(|item| item.bounds.min.y..item.bounds.max.y);
        self.scratch.bands.build(frame.height, item_rows);
        lap.end_stage(FrameStage::Setup);

        if warp == Warp::None {
            self.compose(view, &viewport, level, post_process, frame);
        } else {
            // Colours are reduced after the warp, which would otherwise stretch their dither.
            let in_full_colour = PostProcess {
                quantiser: &Default::default(),
                ..post_process
            };
            let mut unwarped = std::mem::take(&mut self.scratch.unwarped);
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
            self.scratch.unwarped = unwarped;
        }

        let is_reusable = warp == Warp::None && post_process.quantiser.is_full();
        self.cache.last_viewport = if is_reusable { Some(viewport) } else { None };
        self.cache.last_seal = None;
    }

    /// Makes the window hold every tile in view, with all its ruts.
    fn update_window(&mut self, view: &View, viewport: &Viewport, level: Level) {
        let has_terrain = view.rally_world.relief.is_some();
        self.cache
            .window
            .fit(viewport, has_terrain, self.cache.settings.is_full());
        self.cache
            .ruts
            .catch_up(view, viewport.scale, &mut self.cache.window);
        self.cache
            .window
            .list_missing(viewport, &mut self.scratch.missing_tiles);
        self.copy_shared_tiles(view, viewport);
        self.scratch.new_tiles.list(
            level,
            view.rally_world,
            viewport,
            self.scratch
                .missing_tiles
                .iter()
                .copied()
                .filter(|&tile| !self.cache.window.holds(tile)),
            &mut self.art.sprites,
        );
        self.scratch.new_tiles.paint(
            level,
            view,
            &self.art.sprites,
            &self.cache.ruts,
            &mut self.cache.window,
        );
    }

    /// Fetches the tiles that the window lacks from any other view that has them. Rivals mostly see the same ground.
    fn copy_shared_tiles(&mut self, view: &View, viewport: &Viewport) {
        let cache = &mut *self.cache;
        for other in self.other_caches.into_iter().flatten() {
            let paints_alike = other.world.ptr_eq(&cache.world)
                && other.settings == cache.settings
                && other.ruts.is_prefix_of(view.ruts.all());
            if !paints_alike {
                continue;
            }
            for &tile in &self.scratch.missing_tiles {
                if !cache.window.holds(tile) && other.window.holds(tile) {
                    cache.window.copy_tile(tile, &other.window);
                    let first_rut = other.ruts.count();
                    cache.ruts.press_into_new_tile(
                        tile,
                        first_rut,
                        view,
                        viewport.scale,
                        &mut cache.window,
                    );
                }
            }
        }
    }

    /// Copies the window to the frame, and paints the draw list over it.
    fn compose(
        &mut self,
        view: &View,
        viewport: &Viewport,
        level: Level,
        post_process: PostProcess,
        frame: &mut Image,
    ) {
        match self.scroll_last_frame(viewport, frame) {
            Some(shift) => {
                for strip in uncovered_strips(viewport.size, shift) {
                    self.cache.window.add_dirty_rect(viewport, strip);
                }
            }
            None => self.cache.window.set_all_dirty(true),
        }
        let below_corner = self.art.below.frame_corner(view, self.cache.settings);
        let waves = self.art.ripples.at(viewport, view.seconds);
        let visible = VisibleWindow::new(
            &self.cache.window,
            viewport,
            &self.art.below,
            below_corner,
            waves,
        );
        let bands = frame.pixels.par_chunks_mut(frame.width * BAND_ROWS);
        bands.enumerate().for_each(|(number, pixels)| {
            let top = number * BAND_ROWS;
            dispatch!(level, simd => self.draw_band(simd, &visible, post_process, top, pixels));
        });
    }

    /// If the frame still holds the last picture, scrolls it with the view. Returns how far the view has moved.
    fn scroll_last_frame(&self, viewport: &Viewport, frame: &mut Image) -> Option<IVec2> {
        let last = self.cache.last_viewport?;
        if last.size != viewport.size || !frame.pixels.has(self.cache.last_seal?) {
            return None;
        }
        let shift = viewport.corner - last.corner;
        let has_scrolled = frame
            .pixels
            .slide(shift.y as isize * frame.width as isize + shift.x as isize);
        has_scrolled.then_some(shift)
    }

    /// `pixels` holds whole rows from row `top`.
    #[simd]
    fn draw_band<S: Simd>(
        &self,
        simd: S,
        visible: &VisibleWindow,
        post_process: PostProcess,
        top: usize,
        pixels: &mut [u32],
    ) {
        let mut lap = post_process.stopwatch.lap();
        let width = visible.size().x as usize;
        visible.copy_band(simd, top, pixels);
        probe::with(simd, |record| {
            for y in top..top + pixels.len() / width {
                visible.probe_row(record, y);
            }
            record.counts.sprites = self.scratch.draw_list.items.len() as u64;
        });
        lap.end_stage(FrameStage::Copy);

        for index in self.scratch.bands.items_in(top) {
            let item = &self.scratch.draw_list.items[index];
            probe::at_depth(
                simd,
                item.distance,
                pixels,
                #[inline(always)]
                |pixels| {
                    item.paint(
                        simd,
                        &self.art.sprites,
                        visible,
                        Band { top, width, pixels },
                    )
                },
            );
        }
        lap.end_stage(FrameStage::Sprites);

        post_process.reduce_band(simd, top, width, pixels);
        lap.end_stage(FrameStage::Colours);
    }
}

/// The parts of a frame, along its four sides, that the last frame did not show. At least two are empty.
fn uncovered_strips(size: IVec2, shift: IVec2) -> [IRect; 4] {
    let strip = |min, max| IRect { min, max };
    [
        strip(IVec2::ZERO, size.with_x(-shift.x)),
        strip(IVec2::ZERO, size.with_y(-shift.y)),
        strip(IVec2::X * (size.x - shift.x), size),
        strip(IVec2::Y * (size.y - shift.y), size),
    ]
}
