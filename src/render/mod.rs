//! Pixels. A renderer is a function of a scene and a frame size: it knows nothing of the window,
//! and draws the same picture on any processor and any number of threads.

mod band_index;
mod bounding_box;
mod car;
mod colours;
mod coverage;
pub mod crt;
pub mod film;
mod guide;
mod hud;
pub mod isometric;
mod lanes;
mod overlay;
pub mod polygon;
pub mod probe;
mod quality;
pub mod raycast;
pub mod scanline;
mod spans;
mod split;
mod sprite_cache;
pub mod stopwatch;
mod streaks;
mod stunt;
mod text;

use std::sync::LazyLock;

use bevy::math::{DVec3, IVec2, Vec2};
pub use colours::Colours;
use fearless_simd::{Level, Simd};
pub use hud::{gap_colour, medal_colour};
pub use isometric::warp::Warp;
pub use quality::Quality;
pub use split::{Arrangement, Frame, SplitLayout};

use self::{
    colours::Quantiser,
    isometric::IsometricRenderer,
    probe::ProbeRecord,
    raycast::Raycaster,
    scanline::ScanlineRenderer,
    stopwatch::{FrameStage, Stopwatch},
    stunt::StuntRenderer,
    text::Pen,
};
use crate::{
    content::image::Image,
    scene::{Scene, View, debug_draw::DebugLine},
    sim::MAX_SEATS,
};

/// The player's choices about the picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Look {
    /// What is asked for. See [`Self::drawn_quality`].
    pub quality: Quality,
    pub colours: Colours,
    pub textures: bool,
    /// Only the rally is warped.
    pub warp: Warp,
    pub arrangement: Arrangement,
}

impl Look {
    /// The default look, in classic quality.
    pub const CLASSIC: Self = Self {
        quality: Quality::Classic,
        ..Self::FULL
    };
    pub const FULL: Self = Self {
        quality: Quality::Full,
        colours: Colours::Full,
        textures: true,
        warp: Warp::None,
        arrangement: Arrangement::Auto,
    };

    /// The reduced colour modes belong to the classic picture.
    pub fn drawn_quality(&self) -> Quality {
        match self.colours {
            Colours::Full => self.quality,
            Colours::Rgb565 | Colours::Sixteen => Quality::Classic,
        }
    }
}

impl Default for Look {
    fn default() -> Self {
        Self::FULL
    }
}

/// Draws any mode. Beyond its settings it holds only buffers and caches, so that a steady frame allocates nothing.
pub struct Renderer {
    pub look: Look,
    /// The vector instructions to use. The default is the best that this processor has.
    pub level: Level,
    /// How far across the frame the view's middle is. A menu moves it out from behind itself.
    pub centre: f32,
    /// How large the HUD is, where 1 is usual.
    pub hud_scale: f32,
    pub stopwatch: Stopwatch,
    quantiser: Quantiser,
    /// That of the mode that was drawn last. Changing mode frees its memory.
    mode_renderer: ModeRenderer,
    /// Each view of a split screen may have its own sixteen colours.
    cell_quantisers: Vec<Quantiser>,
}

enum ModeRenderer {
    None,
    Stunt(Box<StuntRenderer>),
    Highway(Box<ScanlineRenderer>),
    City(Box<Raycaster>),
    Rally(Box<IsometricRenderer>),
}

/// What a mode's renderer draws into, and how.
pub struct Target<'a> {
    pub frame: &'a mut Image,
    pub quality: Quality,
    pub textures: bool,
    pub level: Level,
    /// As [`Renderer::centre`].
    pub centre: f32,
    post_process: PostProcess<'a>,
}

/// What finishes each part of a frame while it is still in the cache, and what times the stages.
#[derive(Clone, Copy)]
struct PostProcess<'a> {
    quantiser: &'a Quantiser,
    stopwatch: &'a Stopwatch,
}

impl PostProcess<'_> {
    /// Brings whole rows of the frame, from row `top`, down to the colours of the colour mode.
    #[inline(always)]
    fn reduce_band<S: Simd>(&self, simd: S, top: usize, width: usize, pixels: &mut [u32]) {
        for (y, row) in (top..).zip(pixels.chunks_exact_mut(width)) {
            self.quantiser.quantise(simd, row, y);
        }
    }
}

/// A probe records what one thread does, so a probed frame is drawn in a pool of one.
/// A browser has no threads to make one from, and there every frame is drawn on one thread anyway.
static PROBE_THREAD: LazyLock<Option<rayon::ThreadPool>> =
    LazyLock::new(|| rayon::ThreadPoolBuilder::new().num_threads(1).build().ok());

impl Renderer {
    pub fn new(look: Look) -> Self {
        Self {
            look,
            level: Level::new(),
            centre: 0.5,
            hud_scale: 1.0,
            stopwatch: Stopwatch::default(),
            quantiser: Quantiser::default(),
            mode_renderer: ModeRenderer::None,
            cell_quantisers: Vec::new(),
        }
    }

    /// Writes every pixel of the frame.
    pub fn draw(&mut self, scene: &Scene, frame: &mut Image) {
        if !frame.pixels.is_empty() {
            self.keep_cells(0);
            self.draw_view(None, scene, frame);
        }
    }

    /// Frees what a split screen with more cells has left behind.
    fn keep_cells(&mut self, count: usize) {
        if count < self.cell_quantisers.len()
            && let ModeRenderer::Rally(renderer) = &mut self.mode_renderer
        {
            renderer.drop_views_from(count.min(MAX_SEATS));
        }
        self.cell_quantisers.resize_with(count, Quantiser::default);
    }

    /// Draws a whole frame, or the picture for one cell of a split screen.
    fn draw_view(&mut self, cell: Option<usize>, scene: &Scene, frame: &mut Image) {
        let slot = cell.unwrap_or(0);
        self.switch_mode(&scene.view, frame);
        match scene.overlay {
            Some(kind) if overlay::is_probed(kind) => {
                let record = self.probe(scene, frame);
                overlay::paint(kind, &record, frame);
            }
            _ => self.draw_world(slot, scene, frame, self.level, self.look.drawn_quality()),
        }

        let mut lap = self.stopwatch.lap();
        let size = frame.size();
        let new_pen = if cell.is_some() {
            Pen::compact
        } else {
            Pen::new
        };
        let mut pen = new_pen(
            frame,
            &scene.course.font,
            &self.quantiser,
            self.level,
            self.hud_scale,
        );
        pen.width_fraction = (2.0 * self.centre).min(1.0);
        pen.quality = self.look.drawn_quality();
        if let Some(rush) = scene.rush.filter(|_| pen.quality.is_full()) {
            streaks::draw(&mut pen, rush);
        }
        self.draw_debug_lines(&mut pen, scene, size);
        self.draw_name_tags(&mut pen, scene, size);
        if let Some(kind) = scene.overlay {
            // Its key takes the place of the HUD.
            overlay::draw_legend(&mut pen, kind);
        } else if cell.is_some() {
            hud::compact::draw(&mut pen, scene);
        } else {
            draw_hud(&mut pen, scene);
        }
        lap.end_stage(FrameStage::Hud);

        // A rally's next frame reuses the parts of this one that nothing was drawn over.
        let drawn_over = pen.dirty_rects;
        if let ModeRenderer::Rally(renderer) = &mut self.mode_renderer
            && scene.overlay.is_none()
        {
            renderer.end_frame(slot, frame, &drawn_over);
        }
    }

    /// Draws the classic picture of the world, far more slowly, and returns what its kernels did.
    pub fn probe(&mut self, scene: &Scene, frame: &mut Image) -> ProbeRecord {
        self.switch_mode(&scene.view, frame);
        let was_timing = std::mem::take(&mut self.stopwatch.is_on);
        let mut draw = || {
            probe::watch(frame, scene.overlay, |frame| {
                self.draw_world(0, scene, frame, Level::fallback(), Quality::Classic)
            })
        };
        let record = match &*PROBE_THREAD {
            Some(pool) => pool.install(draw),
            None => draw(),
        };
        self.stopwatch.is_on = was_timing;
        record
    }

    /// The memory of the sprites that it has baked, in bytes.
    pub fn baked_bytes(&self) -> usize {
        match &self.mode_renderer {
            ModeRenderer::Highway(renderer) => renderer.baked_bytes(),
            ModeRenderer::Rally(renderer) => renderer.baked_bytes(),
            _ => 0,
        }
    }

    /// Where a point of the world is in the frame that was last drawn, before any warp; `None` if it is behind.
    pub fn project(&self, scene: &Scene, size: IVec2, point: DVec3) -> Option<Vec2> {
        let width = size.x as usize;
        let height = size.y as usize;
        match &scene.view {
            View::Stunt(view) => {
                let middle = size.as_vec2() * Vec2::new(self.centre, 0.5);
                let offset = view.camera.project(point.as_vec3())?;
                Some(middle + offset * view.camera.focal_length(width, height))
            }
            View::Highway(view) => match &self.mode_renderer {
                ModeRenderer::Highway(renderer) => renderer.project(view, point),
                _ => None,
            },
            View::City(view) => raycast::project(view, width, height, self.centre, point.as_vec3()),
            View::Rally(view) => {
                let in_plane = view.rally_world.projection.to_plane(point.as_vec3());
                Some(isometric::Viewport::new(view, size, self.centre).to_frame(in_plane))
            }
        }
    }

    /// Makes a renderer for the view's mode, unless that is the mode that was drawn last.
    fn switch_mode(&mut self, view: &View, frame: &mut Image) {
        self.mode_renderer = match (view, &self.mode_renderer) {
            (View::Stunt(_), ModeRenderer::Stunt(_))
            | (View::Highway(_), ModeRenderer::Highway(_))
            | (View::City(_), ModeRenderer::City(_))
            | (View::Rally(_), ModeRenderer::Rally(_)) => return,
            (View::Stunt(_), _) => ModeRenderer::Stunt(Box::default()),
            (View::Highway(_), _) => ModeRenderer::Highway(Box::default()),
            (View::City(_), _) => ModeRenderer::City(Box::default()),
            (View::Rally(_), _) => ModeRenderer::Rally(Box::default()),
        };
        // Only a rally's frame needs room to scroll in.
        frame.pixels.stop_sliding();
    }

    fn draw_world(
        &mut self,
        slot: usize,
        scene: &Scene,
        frame: &mut Image,
        level: Level,
        quality: Quality,
    ) {
        self.quantiser.prepare(self.look.colours, scene.palette());
        let target = Target {
            frame,
            quality,
            textures: self.look.textures && self.look.colours != Colours::Sixteen,
            level,
            centre: self.centre,
            post_process: PostProcess {
                quantiser: &self.quantiser,
                stopwatch: &self.stopwatch,
            },
        };
        let warp = self.warp_for(scene);
        match (&scene.view, &mut self.mode_renderer) {
            (View::Stunt(view), ModeRenderer::Stunt(renderer)) => {
                renderer.draw(view, scene, target)
            }
            (View::Highway(view), ModeRenderer::Highway(renderer)) => renderer.draw(view, target),
            (View::City(view), ModeRenderer::City(renderer)) => renderer.draw(view, target),
            (View::Rally(view), ModeRenderer::Rally(renderer)) => {
                renderer.draw(slot, view, warp, target)
            }
            _ => unreachable!("the renderer has been switched to the view's mode"),
        }
    }

    fn draw_name_tags(&self, pen: &mut Pen, scene: &Scene, size: IVec2) {
        /// A rally's cars are small, and its tags would hide them.
        const RALLY_ZOOM: f32 = 0.6;

        let pixel_of = |position| self.project(scene, size, position);
        let tags = scene
            .name_tags
            .iter()
            .filter_map(|tag| Some((tag, pixel_of(tag.position)?)));
        let View::Rally(view) = &scene.view else {
            hud::name_tags::draw(pen, tags);
            return;
        };
        if let Some(car) = pixel_of(view.cars[0].position.as_dvec3()) {
            let warped = |pixel| self.warp_for(scene).move_point(size, car, pixel);
            let tags = tags.map(|(tag, pixel)| (tag, warped(pixel)));
            pen.zoomed(RALLY_ZOOM, |pen| hud::name_tags::draw(pen, tags));
        }
    }

    /// An overlay would not line up with a warped picture.
    fn warp_for(&self, scene: &Scene) -> Warp {
        if scene.overlay.is_some() {
            Warp::None
        } else {
            self.look.warp
        }
    }

    /// Each line is drawn in pieces, since it may pass behind the camera, or bend with a highway.
    fn draw_debug_lines(&self, pen: &mut Pen, scene: &Scene, size: IVec2) {
        const PIECE_METRES: f64 = 2.0;
        const MAX_PIECES: f64 = 64.0;
        for &DebugLine { from, to, colour } in &scene.debug_draw.lines {
            let pieces = (from.distance(to) / PIECE_METRES)
                .clamp(1.0, MAX_PIECES)
                .ceil();
            let start_of =
                |piece: u32| self.project(scene, size, from.lerp(to, f64::from(piece) / pieces));
            for piece in 0..pieces as u32 {
                if let Some(start) = start_of(piece)
                    && let Some(end) = start_of(piece + 1)
                {
                    pen.hairline([start, end], colour);
                }
            }
        }
    }
}

fn draw_hud(pen: &mut Pen, scene: &Scene) {
    if let Some(card) = scene.title_card {
        hud::title_card::draw(pen, card);
    }
    if let Some(values) = &scene.hud {
        match &scene.view {
            View::Stunt(_) => {}
            View::Highway(view) => guide::draw_signposts(pen, view.signs),
            View::City(view) => guide::draw(pen, &view.guide),
            View::Rally(view) => guide::draw(pen, &view.guide),
        }
        hud::draw(pen, values, scene.course);
        if let Some(owner) = &scene.owner {
            hud::draw_owner(pen, owner);
        }
    }
}
