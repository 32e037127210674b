//! One seat's view of a race: its camera, its effects, its engine note and its HUD.

use super::{
    Ghost, Moment, View, city,
    engine::Engine,
    highway,
    hud::{Announcer, Hud},
    rally, stunt,
};
use crate::{sim::CarRef, world::Terrain};

#[derive(Clone)]
pub struct SeatView {
    pub engine: Engine,
    announcer: Announcer,
    director: Director,
}

/// A mode's cameras and effects.
#[derive(Clone)]
enum Director {
    Stunt(Box<stunt::Director>),
    Highway(Box<highway::Director>),
    City(Box<city::Director>),
    Rally(Box<rally::Director>),
}

impl SeatView {
    pub(super) fn new(own: CarRef) -> Self {
        let director = match &own.race.course.terrain {
            Terrain::Stunt(track) => Director::Stunt(stunt::Director::new(own, track).into()),
            Terrain::Highway(road) => Director::Highway(highway::Director::new(own, road).into()),
            Terrain::City(town) => Director::City(city::Director::new(own, town).into()),
            Terrain::Rally(land) => Director::Rally(rally::Director::new(own, land).into()),
        };
        Self {
            engine: Engine::default(),
            announcer: Announcer::default(),
            director,
        }
    }

    /// Makes a new view go on from one of an earlier version of the course.
    pub(super) fn take_over(&mut self, old: &Self, own: CarRef) {
        self.engine = old.engine;
        self.announcer = old.announcer.clone();
        match (&mut self.director, &old.director) {
            (Director::Stunt(new), Director::Stunt(old)) => new.take_over(old, own),
            (Director::Highway(new), Director::Highway(old)) => new.take_over(old),
            (Director::City(new), Director::City(old)) => new.take_over(old, own),
            (Director::Rally(new), Director::Rally(old)) => new.take_over(old, own),
            _ => *self = Self::new(own),
        }
    }

    /// Call after each tick. Splits are measured against `ghost`.
    pub(super) fn follow(&mut self, own: CarRef, ghost: Option<&Ghost>) {
        let (top_kmh, warning) = match &mut self.director {
            Director::Stunt(director) => director.follow(own),
            Director::Highway(director) => director.follow(own),
            Director::City(director) => director.follow(own),
            Director::Rally(director) => director.follow(own),
        };
        self.engine
            .follow(own.motion().velocity.length(), top_kmh, own.input());
        self.announcer
            .follow(own, warning, ghost.map(|ghost| ghost.run.solo()));
    }

    pub(super) fn at<'a>(
        &'a self,
        own: CarRef<'a>,
        moment: Moment,
        ghosts: &[Ghost],
    ) -> (View<'a>, Hud) {
        let mut hud = self.announcer.hud(own, &self.engine, ghosts);
        let view = match &self.director {
            Director::Stunt(director) => View::Stunt(director.view(own, moment)),
            Director::Highway(director) => View::Highway(director.view(own, moment, &mut hud)),
            Director::City(director) => View::City(director.view(own, moment)),
            Director::Rally(director) => View::Rally(director.view(own, moment, &mut hud)),
        };
        (view, hud)
    }

    /// Whether the chase camera shows the car upside down.
    pub(super) fn is_inverted(&self) -> bool {
        matches!(&self.director, Director::Stunt(director) if director.is_inverted())
    }

    pub(super) fn ending(&self, own: CarRef) -> Option<(&str, &str)> {
        match &self.director {
            Director::Highway(director) => director.ending(own),
            _ => None,
        }
    }
}
