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
pub mod particles;
pub mod rally;
pub mod ruts;
pub mod stunt;

use std::sync::Arc;

use arrayvec::ArrayVec;
use bevy::math::{Vec2, Vec3Swizzles};

use self::{
    engine::Engine,
    hud::{Announcer, Hud},
};
use crate::{
    content::{Colour, Error, Result},
    sim::{Input, Pose, Race, Setup, replay::Replay},
    world::{Course, Terrain},
};

const MAX_GHOSTS: usize = 4;

/// A race, and all that is needed to watch it.
pub struct Show {
    pub race: Race,
    /// Runs to race against. Splits are measured against the first.
    pub ghosts: Vec<Arc<Replay>>,
    pub engine: Engine,
    pub bonnet_camera: bool,
    announcer: Announcer,
    director: Director,
}

/// A mode's cameras and effects.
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
            Terrain::Rally(diorama) => Self::Rally(rally::Director::new(race, diorama).into()),
        }
    }
}

/// One moment, ready to be drawn.
pub struct Scene<'a> {
    pub course: &'a Course,
    pub view: View<'a>,
    pub hud: Option<Hud>,
}

#[expect(clippy::large_enum_variant, reason = "a box would be an allocation in every frame")]
pub enum View<'a> {
    Stunt(stunt::View<'a>),
    Highway(highway::View<'a>),
    City(city::View<'a>),
    Rally(rally::View<'a>),
}

impl Scene<'_> {
    /// Shows the same moment from another camera, in a mode whose camera can go anywhere. A city's stays level.
    /// A rally's keeps its angle, looks at the same ground, and shows more from above 40 m.
    pub fn look_from(&mut self, camera: camera::Camera) -> Result<()> {
        match &mut self.view {
            View::Stunt(view) => view.camera = camera,
            View::City(view) => {
                (view.eye, view.forward, view.spread) = (
                    camera.position.with_y(camera.position.y.max(0.2)),
                    camera.forward.xz().normalize_or(Vec2::NEG_Y),
                    camera.spread.into(),
                )
            }
            View::Rally(view) => {
                let down = camera.position.y / (-camera.forward.y).max(1e-3);
                view.centre = view.diorama.projection.to_plane((camera.position + camera.forward * down).with_y(0.0));
                view.zoom = (40.0 / camera.position.y.max(1.0)).clamp(0.1, 4.0);
            }
            View::Highway(_) => return Err(Error::new("a highway is not a 3D scene, so it has no other camera")),
        }
        Ok(())
    }

    /// The colours of the 16-colour mode.
    pub fn palette(&self) -> &[Colour] {
        match &self.view {
            View::Stunt(view) => &view.track.palette,
            View::Highway(view) => &view.melt.main(view.highway).theme.palette,
            View::City(view) => &view.town.environment.palette,
            View::Rally(view) => &view.diorama.landscape.palette,
        }
    }
}

/// When a scene is: `share` of the way through the last tick.
struct Moment {
    share: f64,
    seconds: f32,
    ghosts: ArrayVec<Pose, MAX_GHOSTS>,
    bonnet_camera: bool,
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
            director,
        }
    }

    /// Puts the cars where they are in a show of an earlier version of the course.
    pub fn take_over(&mut self, old: &Self) {
        self.race.take_over(&old.race);
        (self.engine, self.director) = (old.engine, Director::new(&self.race));
    }

    pub fn step(&mut self, input: Input) {
        self.race.step(input);
        let (top_kmh, warning) = match &mut self.director {
            Director::Stunt(director) => director.follow(&self.race),
            Director::Highway(director) => director.follow(&self.race),
            Director::City(director) => director.follow(&self.race),
            Director::Rally(director) => director.follow(&self.race),
        };
        self.engine.follow(self.race.motion().velocity.length(), top_kmh, input);
        self.announcer.follow(&self.race, warning, self.ghosts.first().map(Arc::as_ref));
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
        let ghosts = self.ghosts.iter().filter_map(|run| run.pose_at(tick)).take(MAX_GHOSTS).collect();
        let moment = Moment {
            share,
            seconds: (tick * crate::sim::TICK_SECONDS) as f32,
            ghosts,
            bonnet_camera: self.bonnet_camera,
        };
        let mut hud = self.announcer.hud(&self.race, &self.engine, self.ghosts.first().map(Arc::as_ref));
        let view = match &self.director {
            Director::Stunt(director) => View::Stunt(director.view(&self.race, moment)),
            Director::Highway(director) => View::Highway(director.view(&self.race, moment, &mut hud)),
            Director::City(director) => View::City(director.view(&self.race, moment, &mut hud)),
            Director::Rally(director) => View::Rally(director.view(&self.race, moment, &mut hud)),
        };
        Scene { course: &self.race.course, view, hud: Some(hud) }
    }
}
