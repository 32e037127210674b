//! What to show of a race: cameras, particles and the HUD's values.
//!
//! Everything with a history advances by ticks, so a tick looks the same however it was reached.
//! Each mode has a `Director`, which updates that mode's camera and effects after every tick, and
//! builds a `View` for its renderer in every frame.

pub mod camera;
pub mod car;
pub mod ceremony;
pub mod city;
pub mod debug_draw;
pub mod engine;
mod frame;
mod ghost;
pub mod guide;
pub mod highway;
pub mod hud;
mod interpolation;
mod marshal;
pub mod name_tags;
pub mod overlay;
pub mod particles;
pub mod rally;
pub mod ruts;
mod seat_view;
pub mod standings;
pub mod stunt;
pub mod tableau;
pub mod timeline;
mod tyres;

use std::{ops::Range, sync::Arc};

use arrayvec::ArrayVec;

use self::{
    camera::Camera,
    ceremony::TitleCard,
    debug_draw::DebugDraw,
    frame::Moment,
    overlay::Overlay,
    standings::{Standing, Standings},
};
pub use self::{
    frame::{Rush, Scene, Scenes, View},
    ghost::{Ghost, MAX_GHOSTS},
    seat_view::SeatView,
};
use crate::{
    sim::{Input, MAX_SEATS, Race, Setup, TICK_SECONDS, replay::Replay, state::Snapshot},
    world::{Course, highway::LoadedStage},
};

/// A race, and all that is needed to watch it.
pub struct Presentation {
    pub race: Race,
    /// Runs to race against. Splits are measured against the first.
    pub ghosts: Vec<Ghost>,
    /// One for each seat.
    pub views: Vec<SeatView>,
    /// The one car that is shown and heard. With none, every seat is.
    followed: Option<usize>,
    /// The followed car's view, if that car is a rival.
    rival_view: Option<SeatView>,
    /// For each car, whether it looks from the bonnet.
    pub bonnet_cameras: [bool; MAX_SEATS],
    /// A free camera, in place of the game's own. A city's stays level. A rally's keeps its angle,
    /// looks at the same ground, and shows more from above 40 m. A highway's can only move sideways.
    pub camera: Option<Camera>,
    /// How much of the flyover is over, from 0 to 1, while it is shown.
    pub flyover: Option<f64>,
    /// Whether culling still uses the game's own camera while a free camera is set.
    pub freezes_culling: bool,
    /// Reduced motion: nothing shakes or blinks.
    pub is_calm: bool,
    pub overlay: Option<Overlay>,
}

/// A copy of a presentation at one tick.
pub struct Keyframe {
    tick: u32,
    race: Snapshot,
    views: Vec<SeatView>,
}

impl Presentation {
    pub fn new(course: &Arc<Course>, setup: Setup) -> Self {
        let race = Race::new(course, setup);
        Self {
            views: race.players().map(SeatView::new).collect(),
            race,
            followed: None,
            rival_view: None,
            ghosts: Vec::new(),
            bonnet_cameras: [false; MAX_SEATS],
            camera: None,
            flyover: None,
            freezes_culling: false,
            is_calm: false,
            overlay: None,
        }
    }

    /// Goes on from a presentation of an earlier version of the course, with the cars where they are.
    pub fn continue_from(&mut self, old: &Self) {
        self.race.continue_from(&old.race);
        for car in self.race.players() {
            self.views[car.index].continue_from(&old.views[car.index], car);
        }
        self.follow(old.followed);
    }

    /// Shows one car alone, which may be a rival, or with `None` every seat.
    pub fn follow(&mut self, car: Option<usize>) {
        self.followed = car.filter(|&index| index < self.race.car_count());
        let followed_car = self.followed.map(|index| self.race.car(index));
        self.rival_view = followed_car
            .filter(|car| !car.is_player())
            .map(SeatView::new);
    }

    pub fn followed(&self) -> Option<usize> {
        self.followed
    }

    /// The cars that have a view in the frame. A free camera or a flyover needs the whole of it.
    pub fn shown_cars(&self) -> Range<usize> {
        match self.followed {
            Some(index) => index..index + 1,
            None if self.camera.is_some() || self.flyover.is_some() => 0..1,
            None => 0..self.race.seat_count(),
        }
    }

    /// The view of a seat, or of the followed rival.
    pub fn view(&self, car: usize) -> &SeatView {
        let view = self.views.get(car).or(self.rival_view.as_ref());
        view.expect("a rival is shown only while it is followed")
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
        self.follow(self.followed);
    }

    /// Runs one tick, with an input for each seat.
    pub fn step(&mut self, inputs: &[Input]) {
        self.race.step(inputs);
        for (view, car) in self.views.iter_mut().zip(self.race.players()) {
            view.update(car, self.ghosts.first());
        }
        if let Some((view, index)) = self.rival_view.as_mut().zip(self.followed) {
            view.update(self.race.car(index), None);
        }
    }

    /// Whether a seat's car is upside down in its picture, so that its right is on the left.
    pub fn is_inverted(&self, seat: usize) -> bool {
        !self.bonnet_cameras[seat] && self.views[seat].is_inverted()
    }

    /// The stage that a seat has ended in, if it has finished a trip.
    pub fn ending(&self, seat: usize) -> Option<&LoadedStage> {
        self.view(seat).ending(self.race.car(seat))
    }

    /// Drives on by a replay's inputs until this tick, or until the replay ends.
    pub fn play_to(&mut self, run: &Replay, tick: u32) {
        while self.race.tick() < tick.min(run.ticks()) {
            self.step(&run.inputs_at(self.race.tick()));
        }
    }

    /// What each of the [shown cars](Self::shown_cars) sees.
    pub fn scenes(&self, share: f64) -> Scenes<'_> {
        let mut scenes = Scenes {
            views: ArrayVec::new(),
            standings: (self.shown_cars().len() > 1).then(|| Standings::of(&self.race)),
        };
        // The list has room for every seat's scene, so collecting it elsewhere would cost a large copy.
        for car in self.shown_cars() {
            scenes.views.push(self.scene(car, share));
        }
        scenes
    }

    /// What a seat sees, `share` of the way from the tick before to this one.
    pub fn scene(&self, seat: usize, share: f64) -> Scene<'_> {
        let own = self.race.car(seat);
        let tick = (f64::from(self.race.tick()) - 1.0 + share).max(0.0);
        let ghost_poses = self
            .ghosts
            .iter()
            .filter_map(|ghost| ghost.run.solo().trajectory.pose_at(tick));
        let flyover_camera = (self.flyover).and_then(|share| ceremony::flyover_camera(own, share));
        let has_own_camera = self.camera.is_none() && self.flyover.is_none();
        let moment = Moment {
            share,
            seconds: (tick * TICK_SECONDS) as f32,
            ghosts: ghost_poses.take(MAX_GHOSTS).collect(),
            bonnet_camera: self.bonnet_cameras[seat] && has_own_camera,
            camera: self.camera.or(flyover_camera),
            flyover: self.flyover,
            freezes_culling: self.freezes_culling,
            is_calm: self.is_calm,
        };
        let name_tags = name_tags::seen_by(own, &moment);
        let rush = self.view(seat).rush(&moment);
        let (view, hud) = self
            .view(seat)
            .build(own, moment, &self.ghosts, &self.views);
        let owner = self.race.setup.is_shared().then(|| Standing::of(own));

        let course = &self.race.course;
        if let Some(share) = self.flyover {
            let title_card = TitleCard {
                title: &course.card.title,
                about: &course.card.about,
                share: share as f32,
            };
            return Scene {
                title_card: Some(title_card),
                ..Scene::bare(course, view)
            };
        }
        let overlay = self
            .overlay
            .filter(|overlay| overlay.suits(course.card.id.mode));
        let debug_draw = match overlay {
            Some(Overlay::Collision) => DebugDraw::collision(own),
            Some(Overlay::Route) => DebugDraw::route(own),
            _ => DebugDraw::default(),
        };
        Scene {
            course,
            view,
            hud: Some(hud),
            title_card: None,
            owner,
            name_tags,
            overlay,
            debug_draw,
            rush,
        }
    }
}
