//! One seat's view of a race: its camera, its effects, its engine note and its HUD.

use super::{
    Ghost, Moment, Rush, View, city,
    engine::Engine,
    highway,
    hud::{Announcer, Banner, Hud, News},
    interpolation::damp,
    marshal::Marshal,
    rally, stunt,
};
use crate::{
    content,
    sim::{self, CarRef},
    world::{Terrain, highway::LoadedStage},
};

/// How quickly the streaks of a boost come and go, in 1/s.
const RUSH_RATE: f64 = 9.0;

#[derive(Clone)]
pub struct SeatView {
    pub engine: Engine,
    announcer: Announcer,
    /// `None` on a course with no fixed route.
    marshal: Option<Marshal>,
    director: Director,
    /// It rises towards 1 during a boost, and falls back to 0.
    rush: f64,
}

/// A mode's camera and effects.
#[derive(Clone)]
enum Director {
    Stunt(Box<stunt::Director>),
    Highway(Box<highway::Director>),
    City(Box<city::Director>),
    Rally(Box<rally::Director>),
}

impl SeatView {
    pub(super) fn new(own: CarRef) -> Self {
        let course = &own.race.course;
        let director = match &course.terrain {
            Terrain::Stunt(track) => Director::Stunt(stunt::Director::new(own, track).into()),
            Terrain::Highway(road) => Director::Highway(highway::Director::new(own, road).into()),
            Terrain::City(town) => Director::City(city::Director::new(own, town).into()),
            Terrain::Rally(land) => Director::Rally(rally::Director::new(own, land).into()),
        };
        Self {
            engine: Engine::default(),
            announcer: Announcer::default(),
            marshal: course.route().map(|route| Marshal::new(own, route)),
            director,
            rush: 0.0,
        }
    }

    /// Makes a new view go on from one of an earlier version of the course. It keeps what it knows
    /// of its own course, and takes everything with a history from `old`.
    pub(super) fn continue_from(&mut self, old: &Self, own: CarRef) {
        match (&mut self.director, &old.director) {
            (Director::Stunt(new), Director::Stunt(old)) => new.continue_from(old),
            (Director::Highway(new), Director::Highway(old)) => new.continue_from(old),
            (Director::City(new), Director::City(old)) => new.continue_from(old),
            (Director::Rally(new), Director::Rally(old)) => new.continue_from(old),
            _ => {
                *self = Self::new(own);
                return;
            }
        }

        self.engine = old.engine;
        self.rush = old.rush;
        self.announcer = old.announcer.clone();
        if let Some(marshal) = &mut self.marshal
            && let Some(old_marshal) = &old.marshal
            && let Some(route) = own.race.course.route()
        {
            marshal.continue_from(old_marshal, own, route);
        }
    }

    /// Call after each tick. Splits are measured against `ghost`.
    pub(super) fn update(&mut self, own: CarRef, ghost: Option<&Ghost>) {
        match &mut self.director {
            Director::Stunt(director) => director.update(own),
            Director::Highway(director) => director.update(own),
            Director::City(director) => director.update(own),
            Director::Rally(director) => director.update(own),
        }

        let speed = own.motion().velocity.length();
        let top_kmh = top_kmh(own);
        self.engine.follow(speed, top_kmh, own.input());

        self.rush = damp(self.rush, f64::from(is_boosting(own)), RUSH_RATE);

        let warning = self.update_marshal(own);
        let ghost_run = ghost.map(|ghost| ghost.run.solo());
        self.announcer.update(own, warning, ghost_run);
    }

    /// A free camera, and a player who has asked for calm, see none.
    pub(super) fn rush(&self, moment: &Moment) -> Option<Rush> {
        const FAINTEST: f64 = 0.05;
        let is_shown = self.rush > FAINTEST && moment.camera.is_none() && !moment.is_calm;
        is_shown.then_some(Rush {
            strength: self.rush as f32,
            seconds: moment.seconds,
        })
    }

    fn update_marshal(&mut self, own: CarRef) -> Option<Banner> {
        let route = own.race.course.route()?;
        self.marshal.as_mut()?.update(own, route)
    }

    /// What this seat sees at one moment. `seats` has every seat's view, for how its car is animated.
    pub(super) fn build<'a>(
        &'a self,
        own: CarRef<'a>,
        moment: Moment,
        ghosts: &[Ghost],
        seats: &'a [Self],
    ) -> (View<'a>, Hud) {
        let mut hud = Hud::new(own, &self.announcer, &self.engine, ghosts);
        let view = match &self.director {
            Director::Stunt(director) => {
                let seats = seats.iter().filter_map(Self::stunt_director);
                View::Stunt(director.view(own, &moment, seats))
            }
            Director::Highway(director) => {
                director.fill_hud(own, &mut hud);
                let seats = seats.iter().filter_map(Self::highway_director);
                View::Highway(director.view(own, &moment, self.announcer.notice(), seats))
            }
            Director::City(director) => {
                let view = director.view(own, &moment);
                // A shift has one goal at a time, and its own target comes before any medal.
                hud.medal.take_if(|_| view.guide.target.is_some());
                View::City(view)
            }
            Director::Rally(director) => {
                director.fill_hud(&mut hud);
                View::Rally(director.view(own, &moment))
            }
        };
        (view, hud)
    }

    fn stunt_director(&self) -> Option<&stunt::Director> {
        match &self.director {
            Director::Stunt(director) => Some(director),
            _ => None,
        }
    }

    fn highway_director(&self) -> Option<&highway::Director> {
        match &self.director {
            Director::Highway(director) => Some(director),
            _ => None,
        }
    }

    /// What the last tick has announced, if it should be heard.
    pub fn news(&self) -> Option<News> {
        self.announcer.news
    }

    /// Whether the chase camera shows the car upside down.
    pub(super) fn is_inverted(&self) -> bool {
        self.stunt_director()
            .is_some_and(stunt::Director::is_inverted)
    }

    pub(super) fn ending(&self, own: CarRef) -> Option<&LoadedStage> {
        self.highway_director()?.ending(own)
    }
}

fn is_boosting(own: CarRef) -> bool {
    let tyres = match own.race.course.terrain {
        Terrain::Highway(_) => return own.get::<sim::highway::car::Car>().is_boosting,
        Terrain::Stunt(_) => &own.get::<sim::stunt::car::Car>().tyres,
        Terrain::City(_) | Terrain::Rally(_) => &own.get::<sim::planar::Car>().tyres,
    };
    tyres.boost_seconds > 0.0
}

fn top_kmh(own: CarRef) -> f64 {
    let engine = match own.race.course.terrain {
        Terrain::Stunt(_) => &own.tuning::<content::stunt::tuning::Tuning>().engine,
        Terrain::Highway(_) => &own.tuning::<content::highway::tuning::Tuning>().engine,
        Terrain::City(_) | Terrain::Rally(_) => &own.tuning::<content::planar::Tuning>().engine,
    };
    engine.top_kmh()
}
