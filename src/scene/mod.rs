//! What to show of a race: cameras, particles and the HUD's values.
//!
//! All that has a history advances by ticks, so a tick looks the same however it was reached.

pub mod camera;
pub mod car;
pub mod city;
pub mod engine;
pub mod guide;
pub mod highway;
pub mod hud;
mod marshal;
pub mod overlay;
pub mod particles;
pub mod rally;
pub mod ruts;
mod seat_view;
pub mod sketch;
pub mod stunt;
pub mod timeline;

use std::sync::Arc;

use arrayvec::ArrayVec;

pub use self::seat_view::SeatView;
use self::{camera::Camera, hud::Hud, overlay::Overlay, sketch::Sketch};
use crate::{
    content::{Colour, Result, Source, map::Mode},
    sim::{Input, MAX_SEATS, Pose, Race, Setup, TICK_SECONDS, replay::Replay, state::Snapshot},
    world::Course,
};

pub const MAX_GHOSTS: usize = 4;

/// A race, and all that is needed to watch it.
pub struct Presentation {
    pub race: Race,
    /// Runs to race against. Splits are measured against the first.
    pub ghosts: Vec<Ghost>,
    /// One for each seat.
    pub views: Vec<SeatView>,
    /// For each seat, whether it looks from the bonnet.
    pub bonnet_cameras: [bool; MAX_SEATS],
    /// In place of the game's own. A city's stays level. A rally's keeps its angle, looks at the same ground, and
    /// shows more from above 40 m. A highway's can only move sideways.
    pub camera: Option<Camera>,
    /// What is drawn is still chosen by the game's own camera.
    pub freezes_culling: bool,
    /// Nothing shakes or blinks.
    pub is_calm: bool,
    pub overlay: Option<Overlay>,
}

#[derive(Clone)]
pub struct Ghost {
    pub label: String,
    pub run: Arc<Replay>,
}

impl Ghost {
    /// It is called by its file's name.
    pub fn read(source: &Source, mode: Mode) -> Result<Self> {
        let run = Replay::read(source)?;
        if run.setup.map.mode != mode {
            return Err(source.error(format!(
                "this run is on {}, so it cannot be a ghost in the {} mode",
                run.setup.map,
                mode.name()
            )));
        }
        let label = std::path::Path::new(&source.label)
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .into();
        Ok(Self {
            label,
            run: run.into(),
        })
    }
}

/// A copy of a presentation at one tick.
pub struct Keyframe {
    tick: u32,
    race: Snapshot,
    views: Vec<SeatView>,
}

/// One moment, ready to be drawn.
pub struct Scene<'a> {
    pub course: &'a Course,
    pub view: View<'a>,
    pub hud: Option<Hud>,
    pub overlay: Option<Overlay>,
    pub sketch: Sketch,
}

#[expect(
    clippy::large_enum_variant,
    reason = "a box would be an allocation in every frame"
)]
pub enum View<'a> {
    Stunt(stunt::View<'a>),
    Highway(highway::View<'a>),
    City(city::View<'a>),
    Rally(rally::View<'a>),
}

impl Scene<'_> {
    /// Shows so many times as much from side to side.
    pub fn widen(&mut self, factor: f32) {
        match &mut self.view {
            View::Stunt(view) => view.camera.spread *= factor,
            View::Highway(view) => view.spread *= f64::from(factor),
            View::City(view) => view.spread *= f64::from(factor),
            View::Rally(view) => view.zoom /= factor,
        }
    }

    /// The colours of the 16-colour mode.
    pub fn palette(&self) -> &[Colour] {
        match &self.view {
            View::Stunt(view) => &view.track.palette,
            View::Highway(view) => &view.theme_blend.main(view.highway).theme.palette,
            View::City(view) => &view.town.environment.palette,
            View::Rally(view) => &view.rally_world.landscape.palette,
        }
    }
}

/// When a scene is: `share` of the way through the last tick.
struct Moment {
    share: f64,
    seconds: f32,
    ghosts: ArrayVec<Pose, MAX_GHOSTS>,
    bonnet_camera: bool,
    camera: Option<Camera>,
    freezes_culling: bool,
    is_calm: bool,
}

impl Presentation {
    pub fn new(course: &Arc<Course>, setup: Setup) -> Self {
        let race = Race::new(course, setup);
        Self {
            views: race.players().map(SeatView::new).collect(),
            race,
            ghosts: Vec::new(),
            bonnet_cameras: [false; MAX_SEATS],
            camera: None,
            freezes_culling: false,
            is_calm: false,
            overlay: None,
        }
    }

    /// Goes on from a presentation of an earlier version of the course, with the cars where they are.
    pub fn take_over(&mut self, old: &Self) {
        self.race.take_over(&old.race);
        for car in self.race.players() {
            self.views[car.index].take_over(&old.views[car.index], car);
        }
    }

    pub fn keyframe(&self) -> Keyframe {
        Keyframe {
            tick: self.race.tick(),
            race: self.race.snapshot(),
            views: self.views.clone(),
        }
    }

    /// Puts back a keyframe of this presentation, or of another with the same course and setup.
    pub fn restore(&mut self, keyframe: &Keyframe) {
        self.race.restore(&keyframe.race);
        self.views.clone_from(&keyframe.views);
    }

    /// Runs one tick, with an input for each seat.
    pub fn step(&mut self, inputs: &[Input]) {
        self.race.step(inputs);
        for (view, car) in self.views.iter_mut().zip(self.race.players()) {
            view.follow(car, self.ghosts.first());
        }
    }

    /// Whether a seat's car is upside down in its picture, so that its right is on the left.
    pub fn is_inverted(&self, seat: usize) -> bool {
        !self.bonnet_cameras[seat] && self.views[seat].is_inverted()
    }

    /// The title and the words of the ending that a seat has reached, if it has finished a trip.
    pub fn ending(&self, seat: usize) -> Option<(&str, &str)> {
        self.views[seat].ending(self.race.car(seat))
    }

    /// Drives on by a replay's inputs until this tick, or until the replay ends.
    pub fn play_to(&mut self, run: &Replay, tick: u32) {
        while self.race.tick() < tick.min(run.ticks()) {
            self.step(&run.inputs_at(self.race.tick()));
        }
    }

    /// What a seat sees, `share` of the way from the tick before to this one.
    pub fn scene(&self, seat: usize, share: f64) -> Scene<'_> {
        let own = self.race.car(seat);
        let tick = (f64::from(self.race.tick()) - 1.0 + share).max(0.0);
        let ghosts = self
            .ghosts
            .iter()
            .filter_map(|ghost| ghost.run.solo().trajectory.pose_at(tick));
        let moment = Moment {
            share,
            seconds: (tick * TICK_SECONDS) as f32,
            ghosts: ghosts.take(MAX_GHOSTS).collect(),
            bonnet_camera: self.bonnet_cameras[seat] && self.camera.is_none(),
            camera: self.camera,
            freezes_culling: self.freezes_culling,
            is_calm: self.is_calm,
        };
        let (view, hud) = self.views[seat].at(own, moment, &self.ghosts);

        let course = &self.race.course;
        let overlay = self
            .overlay
            .filter(|overlay| overlay.suits(course.card.id.mode));
        let sketch = match overlay {
            Some(Overlay::Collision) => Sketch::collision(own),
            Some(Overlay::Route) => Sketch::route(own),
            _ => Sketch::default(),
        };
        Scene {
            course,
            view,
            hud: Some(hud),
            overlay,
            sketch,
        }
    }
}
