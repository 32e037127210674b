//! Pixels. A renderer is a function of a scene and a frame size: it knows nothing of the window,
//! and draws the same picture on any processor and any number of threads.

mod brush;
mod car;
mod colours;
pub mod film;
mod guide;
mod hud;
pub mod isometric;
mod lanes;
mod overlay;
pub mod polygon;
pub mod probe;
pub mod raycast;
pub mod scanline;
pub mod stopwatch;
mod stunt;
mod text;

use std::sync::LazyLock;

use bevy::math::{DVec3, IVec2, Vec2};
pub use colours::Colours;
use fearless_simd::Level;
pub use hud::medal_colour;
pub use isometric::warp::Warp;

use self::{
    colours::Reducer,
    probe::Record,
    stopwatch::{Stage, Stopwatch},
    text::Pen,
};
use crate::{
    content::image::Image,
    scene::{Scene, View},
};

/// The player's choices about the picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Look {
    pub colours: Colours,
    pub textures: bool,
    /// Only the rally is warped.
    pub warp: Warp,
}

impl Default for Look {
    fn default() -> Self {
        Self {
            colours: Colours::Full,
            textures: true,
            warp: Warp::None,
        }
    }
}

/// Holds only working space, so that a frame allocates nothing.
pub struct Renderer {
    pub look: Look,
    /// The vector instructions to use. The default is the best that this processor has.
    pub level: Level,
    /// How far across the frame the view's middle is. A menu moves it out from behind itself.
    pub centre: f32,
    /// How large the HUD is, where 1 is usual.
    pub hud_scale: f32,
    pub stopwatch: Stopwatch,
    reducer: Reducer,
    /// The working space of the mode that was drawn last. The others' is let go.
    painter: Painter,
}

#[derive(Default)]
enum Painter {
    #[default]
    None,
    Stunt(Box<stunt::Painter>),
    Highway(Box<scanline::Scanlines>),
    City(raycast::Raycaster),
    Rally(Box<isometric::Isometric>),
}

/// What a mode's renderer draws into.
pub struct Target<'a> {
    pub frame: &'a mut Image,
    pub textures: bool,
    pub level: Level,
    pub centre: f32,
    darkroom: Darkroom<'a>,
}

/// What every band is finished with.
#[derive(Clone, Copy)]
struct Darkroom<'a> {
    reducer: &'a Reducer,
    stopwatch: &'a Stopwatch,
}

/// A probe watches one thread.
static PROBED: LazyLock<rayon::ThreadPool> = LazyLock::new(|| {
    rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .build()
        .expect("a thread can be started")
});

impl Renderer {
    pub fn new(look: Look) -> Self {
        let (stopwatch, reducer, painter) = Default::default();
        Self {
            look,
            level: Level::new(),
            centre: 0.5,
            hud_scale: 1.0,
            stopwatch,
            reducer,
            painter,
        }
    }

    /// Writes every pixel of the frame.
    pub fn draw(&mut self, scene: &Scene, frame: &mut Image) {
        if frame.pixels.is_empty() {
            return;
        }
        self.choose_painter(&scene.view, frame);
        match scene.overlay {
            Some(kind) if overlay::is_probed(kind) => {
                overlay::paint(kind, &self.probe(scene, frame), frame)
            }
            _ => self.draw_world(scene, frame, self.level),
        }
        let (mut lap, size) = (self.stopwatch.lap(), frame.size());
        let mut pen = Pen::new(
            frame,
            &scene.course.font,
            &self.reducer,
            self.level,
            self.hud_scale,
        );
        pen.share = (2.0 * self.centre).min(1.0);
        for &([from, to], colour) in &scene.sketch.lines {
            // In pieces, since a line may pass behind the camera, or bend with a highway.
            let pieces = (from.distance(to) / 2.0).clamp(1.0, 64.0).ceil();
            let end =
                |piece: u32| self.project(scene, size, from.lerp(to, f64::from(piece) / pieces));
            (0..pieces as u32)
                .filter_map(|piece| Some([end(piece)?, end(piece + 1)?]))
                .for_each(|ends| pen.hairline(ends, colour));
        }
        if let Some(kind) = scene.overlay {
            overlay::key(&mut pen, kind);
        } else if let Some(values) = &scene.hud {
            match &scene.view {
                View::Stunt(_) => {}
                View::Highway(view) => guide::signposts(&mut pen, view.signs),
                View::City(view) => guide::draw(&mut pen, &view.guide),
                View::Rally(view) => guide::draw(&mut pen, &view.guide),
            }
            hud::draw(&mut pen, values);
        }
        lap.mark(Stage::Hud);
        let smudges = pen.smudges;
        if let (Painter::Rally(painter), None) = (&mut self.painter, scene.overlay) {
            painter.finish(frame, &smudges);
        }
    }

    /// Draws the world, far more slowly, and returns what its kernels did.
    pub fn probe(&mut self, scene: &Scene, frame: &mut Image) -> Record {
        self.choose_painter(&scene.view, frame);
        let was_on = std::mem::take(&mut self.stopwatch.is_on);
        let record = PROBED.install(|| {
            probe::watch(frame, scene.overlay, |frame| {
                self.draw_world(scene, frame, Level::fallback())
            })
        });
        self.stopwatch.is_on = was_on;
        record
    }

    fn draw_world(&mut self, scene: &Scene, frame: &mut Image, level: Level) {
        self.reducer.prepare(self.look.colours, scene.palette());
        let textures = self.look.textures && self.look.colours != Colours::Sixteen;
        let darkroom = Darkroom {
            reducer: &self.reducer,
            stopwatch: &self.stopwatch,
        };
        let target = Target {
            frame,
            textures,
            level,
            centre: self.centre,
            darkroom,
        };
        match (&scene.view, &mut self.painter) {
            (View::Stunt(view), Painter::Stunt(painter)) => painter.draw(view, scene, target),
            (View::Highway(view), Painter::Highway(painter)) => painter.draw(view, target),
            (View::City(view), Painter::City(painter)) => painter.draw(view, target),
            (View::Rally(view), Painter::Rally(painter)) => painter.draw(
                view,
                if scene.overlay.is_some() {
                    Warp::None
                } else {
                    self.look.warp
                },
                target,
            ),
            _ => unreachable!("the painter has been chosen"),
        }
    }

    fn choose_painter(&mut self, view: &View, frame: &mut Image) {
        self.painter = match (view, &self.painter) {
            (View::Stunt(_), Painter::Stunt(_))
            | (View::Highway(_), Painter::Highway(_))
            | (View::City(_), Painter::City(_))
            | (View::Rally(_), Painter::Rally(_)) => return,
            (View::Stunt(_), _) => Painter::Stunt(Box::default()),
            (View::Highway(_), _) => Painter::Highway(Box::default()),
            (View::City(_), _) => Painter::City(Default::default()),
            (View::Rally(_), _) => Painter::Rally(Box::default()),
        };
        frame.pixels.stop_sliding();
    }

    /// Where a point of the world is in the frame that was last drawn, before any warp; `None` if it is behind.
    pub fn project(&self, scene: &Scene, size: IVec2, point: DVec3) -> Option<Vec2> {
        let (width, height) = (size.x as usize, size.y as usize);
        match (&scene.view, &self.painter) {
            (View::Stunt(view), _) => {
                let offset = view.camera.project(point.as_vec3())?;
                Some(
                    size.as_vec2() * Vec2::new(self.centre, 0.5)
                        + offset * view.camera.focal_length(width, height),
                )
            }
            (View::Highway(view), Painter::Highway(painter)) => painter.project(view, point),
            (View::Highway(_), _) => None,
            (View::City(view), _) => {
                raycast::project(view, width, height, self.centre, point.as_vec3())
            }
            (View::Rally(view), _) => Some(
                isometric::Viewport::new(view, size, self.centre)
                    .to_frame(view.rally_world.projection.to_plane(point.as_vec3())),
            ),
        }
    }
}
