//! Pixels. A renderer is a function of a scene and a frame size: it knows nothing of the window,
//! and draws the same picture on any processor and any number of threads.

mod brush;
mod car;
mod colours;
mod guide;
mod hud;
pub mod isometric;
mod lanes;
pub mod polygon;
pub mod raycast;
pub mod scanline;
mod stunt;
mod text;

pub use colours::Colours;
use fearless_simd::Level;
pub use hud::medal_colour;
pub use isometric::warp::Warp;

use self::colours::Reducer;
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
        Self { colours: Colours::Full, textures: true, warp: Warp::None }
    }
}

/// Holds only working space, so that a frame allocates nothing.
pub struct Renderer {
    pub look: Look,
    /// The vector instructions to use. The default is the best that this processor has.
    pub level: Level,
    /// How far across the frame the view's middle is. A menu moves it out from behind itself.
    pub centre: f32,
    reducer: Reducer,
    stunt: stunt::Painter,
    highway: scanline::Scanlines,
    city: raycast::Raycaster,
    rally: isometric::Isometric,
}

/// What a mode's renderer draws into.
pub struct Target<'a> {
    pub frame: &'a mut Image,
    pub textures: bool,
    pub level: Level,
    pub centre: f32,
    reducer: &'a Reducer,
}

impl Renderer {
    pub fn new(look: Look) -> Self {
        Self {
            look,
            level: Level::new(),
            centre: 0.5,
            reducer: Reducer::default(),
            stunt: stunt::Painter::default(),
            highway: scanline::Scanlines::default(),
            city: raycast::Raycaster::default(),
            rally: isometric::Isometric::default(),
        }
    }

    /// Writes every pixel of the frame.
    pub fn draw(&mut self, scene: &Scene, frame: &mut Image) {
        if frame.pixels.is_empty() {
            return;
        }
        self.reducer.prepare(self.look.colours, scene.palette());
        let textures = self.look.textures && self.look.colours != Colours::Sixteen;
        let target = Target { frame, textures, level: self.level, centre: self.centre, reducer: &self.reducer };
        match &scene.view {
            View::Stunt(view) => self.stunt.draw(view, &scene.course.gates, target),
            View::Highway(view) => self.highway.draw(view, target),
            View::City(view) => self.city.draw(view, target),
            View::Rally(view) => self.rally.draw(view, self.look.warp, target),
        }
        if let Some(values) = &scene.hud {
            let mut pen = text::Pen::new(frame, &scene.course.font, &self.reducer);
            match &scene.view {
                View::Stunt(_) => {}
                View::Highway(view) => guide::signposts(&mut pen, view.signs),
                View::City(view) => guide::draw(&mut pen, &view.guide),
                View::Rally(view) => guide::draw(&mut pen, &view.guide),
            }
            hud::draw(&mut pen, values);
        }
    }
}
