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
pub mod sketch;
pub mod stunt;
pub mod timeline;

use std::sync::Arc;

use arrayvec::ArrayVec;

use self::{
    camera::Camera,
    engine::Engine,
    hud::{Announcer, Hud},
    overlay::Overlay,
    sketch::Sketch,
};
use crate::{
    content::{Colour, Result, Source, map::Mode},
    sim::{Input, Pose, Race, Setup, race::Snapshot, replay::Replay},
    world::{Course, Terrain},
};

pub const MAX_GHOSTS: usize = 4;

/// A race, and all that is needed to watch it.
pub struct Show {
    pub race: Race,
    /// Runs to race against. Splits are measured against the first.
    pub ghosts: Vec<Ghost>,
    pub engine: Engine,
    pub bonnet_camera: bool,
    /// In place of the game's own. A city's stays level. A rally's keeps its angle, looks at the same ground, and
    /// shows more from above 40 m. A highway's can only move sideways.
    pub camera: Option<Camera>,
    /// What is drawn is still chosen by the game's own camera.
    pub freezes_culling: bool,
    /// Nothing shakes or blinks.
    pub is_calm: bool,
    pub overlay: Option<Overlay>,
    announcer: Announcer,
    director: Director,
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

/// A copy of a show at one tick.
pub struct Keyframe {
    tick: u32,
    race: Snapshot,
    watchers: (Engine, Announcer, Director),
}

/// A mode's cameras and effects.
#[derive(Clone)]
enum Director {
    Stunt(Box<stunt::Director>),
    Highway(Box<highway::Director>),
    City(Box<city::Director>),
    Rally(Box<rally::Director>),
}

impl Director {
    fn new(race: &Race) -> Self {
        match &race.course.terrain {
            Terrain::Stunt(track) => Self::Stunt(stunt::Director::new(race, track).into()),
            Terrain::Highway(road) => Self::Highway(highway::Director::new(race, road).into()),
            Terrain::City(town) => Self::City(city::Director::new(race, town).into()),
            Terrain::Rally(rally_world) => {
                Self::Rally(rally::Director::new(race, rally_world).into())
            }
        }
    }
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

impl Show {
    pub fn new(course: &Arc<Course>, setup: Setup) -> Self {
        let race = Race::new(course, setup);
        let director = Director::new(&race);
        Self {
            announcer: Announcer::default(),
            engine: Engine::default(),
            race,
            ghosts: Vec::new(),
            bonnet_camera: false,
            camera: None,
            freezes_culling: false,
            is_calm: false,
            overlay: None,
            director,
        }
    }

    /// Puts the cars where they are in a show of an earlier version of the course.
    pub fn take_over(&mut self, old: &Self) {
        self.race.take_over(&old.race);
        (self.engine, self.director) = (old.engine, Director::new(&self.race));
    }

    pub fn keyframe(&self) -> Keyframe {
        Keyframe {
            tick: self.race.tick(),
            race: self.race.snapshot(),
            watchers: (self.engine, self.announcer.clone(), self.director.clone()),
        }
    }

    /// Puts back a keyframe of this show, or of another with the same course and setup.
    pub fn restore(&mut self, keyframe: &Keyframe) {
        self.race.restore(&keyframe.race);
        (self.engine, self.announcer, self.director) = keyframe.watchers.clone();
    }

    pub fn step(&mut self, input: Input) {
        self.race.step(input);
        let (top_kmh, warning) = match &mut self.director {
            Director::Stunt(director) => director.follow(&self.race),
            Director::Highway(director) => director.follow(&self.race),
            Director::City(director) => director.follow(&self.race),
            Director::Rally(director) => director.follow(&self.race),
        };
        self.engine
            .follow(self.race.motion().velocity.length(), top_kmh, input);
        self.announcer.follow(
            &self.race,
            warning,
            self.ghosts.first().map(|ghost| &*ghost.run),
        );
    }

    /// Whether the player's car is upside down in the picture, so that its right is on the left.
    pub fn is_inverted(&self) -> bool {
        match &self.director {
            Director::Stunt(director) => !self.bonnet_camera && director.is_inverted(),
            _ => false,
        }
    }

    /// The title and the words of the ending that a finished trip has reached.
    pub fn ending(&self) -> Option<(&str, &str)> {
        match &self.director {
            Director::Highway(director) => director.ending(&self.race),
            _ => None,
        }
    }

    /// Drives on by a run's inputs until this tick, or until the run ends.
    pub fn play_to(&mut self, run: &Replay, tick: u32) {
        while self.race.tick() < tick.min(run.ticks()) {
            self.step(run.inputs[self.race.tick() as usize]);
        }
    }

    /// The race `share` of the way from the tick before to this one.
    pub fn scene(&self, share: f64) -> Scene<'_> {
        let tick = (f64::from(self.race.tick()) - 1.0 + share).max(0.0);
        let ghosts = self
            .ghosts
            .iter()
            .filter_map(|ghost| ghost.run.pose_at(tick))
            .take(MAX_GHOSTS)
            .collect();
        let moment = Moment {
            share,
            seconds: (tick * crate::sim::TICK_SECONDS) as f32,
            ghosts,
            bonnet_camera: self.bonnet_camera && self.camera.is_none(),
            camera: self.camera,
            freezes_culling: self.freezes_culling,
            is_calm: self.is_calm,
        };
        let mut hud = self.announcer.hud(&self.race, &self.engine, &self.ghosts);
        let view = match &self.director {
            Director::Stunt(director) => View::Stunt(director.view(&self.race, moment)),
            Director::Highway(director) => {
                View::Highway(director.view(&self.race, moment, &mut hud))
            }
            Director::City(director) => View::City(director.view(&self.race, moment, &mut hud)),
            Director::Rally(director) => View::Rally(director.view(&self.race, moment, &mut hud)),
        };
        let overlay = self
            .overlay
            .filter(|overlay| overlay.suits(self.race.course.card.id.mode));
        let sketch = match overlay {
            Some(Overlay::Collision) => Sketch::collision(&self.race),
            Some(Overlay::Route) => Sketch::route(&self.race),
            _ => Sketch::default(),
        };
        Scene {
            course: &self.race.course,
            view,
            hud: Some(hud),
            overlay,
            sketch,
        }
    }
}
