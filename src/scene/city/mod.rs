//! Presents a taxi shift or a kart race: the camera, the cars, the street life and the minimap.

mod camera;
mod cars;
mod chart;
mod effects;
mod karts;
mod minimap;
mod scatter;
mod street;
mod view;

use std::sync::Arc;

use arrayvec::ArrayVec;

pub use self::view::{Animation, Cloud, MAX_INSTANCES, ModelInstance, Pool, PoolStyle, View};
use self::{
    camera::{ChaseCamera, Viewpoint},
    effects::Effects,
    minimap::Minimap,
};
use super::Moment;
use crate::{
    sim::CarRef,
    world::city::{Town, TownRules},
};

#[derive(Clone)]
pub(super) struct Director {
    town: Arc<Town>,
    minimap: Minimap,
    camera: ChaseCamera,
    effects: Effects,
}

impl Director {
    pub fn new(own: CarRef, town: &Arc<Town>) -> Self {
        Self {
            town: town.clone(),
            minimap: Minimap::of(town),
            camera: ChaseCamera::behind(own, town),
            effects: Effects::default(),
        }
    }

    pub fn continue_from(&mut self, old: &Self) {
        self.camera = old.camera.clone();
        self.effects = old.effects.clone();
    }

    pub fn update(&mut self, own: CarRef) {
        self.camera.update(own, &self.town);
        self.effects.update(own, own.tuning(), &self.town);
    }

    pub fn view<'a>(&'a self, own: CarRef<'a>, moment: &Moment) -> View<'a> {
        let town = &*self.town;
        let own_viewpoint = self.camera.viewpoint(own, moment);
        let facing = own_viewpoint.forward;
        let shown = moment
            .camera
            .map_or(own_viewpoint, Viewpoint::of_free_camera);
        let culling = if moment.freezes_culling {
            own_viewpoint
        } else {
            shown
        };

        // A view culls what is added to it, so it has the culling viewpoint until it is full.
        let mut view = View {
            town,
            eye: culling.eye,
            forward: culling.forward.as_vec2(),
            spread: shown.spread,
            seconds: moment.seconds,
            models: ArrayVec::new(),
            pools: ArrayVec::new(),
            guide: self.minimap.guide(own, town, facing),
        };
        cars::add_racers(
            &mut view,
            own,
            moment,
            facing,
            self.effects.own_animation(own, moment),
        );
        cars::add_ghosts(&mut view, own, moment);
        match &town.game {
            TownRules::Taxi(taxi_world) => street::add(&mut view, own, taxi_world, moment),
            TownRules::Karts(_) => {
                karts::add_movers(&mut view, own, moment);
                karts::add_items(&mut view, own, moment);
            }
        }
        scatter::add(&mut view, own.race, moment);
        self.effects.add_to(&mut view);

        view.eye = shown.eye;
        if moment.camera.is_none() && !moment.is_calm {
            view.eye += self.effects.shake(moment.seconds);
        }
        view.forward = shown.forward.as_vec2();
        view
    }
}
