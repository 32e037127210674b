//! The kart game, on top of a pack: hops, drifts that charge a boost, the launch, slipstream and items.

mod boosts;
mod hazards;
mod items;
mod movers;
pub(super) mod tactics;

use std::sync::Arc;

use bevy::prelude::*;
use serde::Serialize;

pub use self::{
    boosts::Kart,
    hazards::{Hazard, Hazards},
    items::{ItemBoxes, Pocket},
};
use super::{
    Race, pack,
    race::{CoursePart, Phase},
    state::{EntityKind, Slot},
};
use crate::{content::kart::Item, world::city::Town};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Reflect)]
pub enum KartEvent {
    Hop,
    /// A drift has reached this stage, from 1.
    Charged {
        stage: usize,
    },
    Boost(BoostCause),
    /// It has driven through a box.
    BoxTaken,
    Used(Item),
    /// It was hit by the item of the car with this index.
    Struck {
        item: Item,
        by: usize,
    },
    /// Its brolly has taken a hit.
    Shielded,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Reflect)]
pub enum BoostCause {
    Drift,
    Launch,
    Slipstream,
}

pub(super) fn install(race: &mut Race, town: &Arc<Town>) {
    race.state.component::<Kart>();
    for index in 0..race.car_count() {
        race.equip(index, Kart::default());
    }
    race.schedule.add_systems((
        boosts::work_controls
            .after(pack::steer_rivals)
            .before(pack::drive)
            .in_set(Phase::Move),
        movers::knock_aside.after(pack::drive).in_set(Phase::Move),
        boosts::earn_boosts.in_set(Phase::Rules),
    ));
    if race.setup.has_items(&race.course.card) {
        install_items(race, town);
    }
}

fn install_items(race: &mut Race, town: &Arc<Town>) {
    race.state
        .component::<Pocket>()
        .component::<Slot<Hazard>>()
        .resource::<ItemBoxes>();
    race.world.insert_resource(CoursePart(town.clone()));
    for index in 0..race.car_count() {
        race.equip(index, Pocket::default());
    }
    set_out_items(race);
    race.schedule.add_systems((
        items::hinder
            .after(pack::steer_rivals)
            .before(boosts::work_controls)
            .in_set(Phase::Move),
        (items::take_boxes, items::use_items, hazards::run_and_strike)
            .chain()
            .after(boosts::earn_boosts)
            .in_set(Phase::Rules),
    ));
}

/// Every box stands, and nothing lies on the track.
fn set_out_items(race: &mut Race) {
    let count = race.course.items().map_or(0, |kit| kit.boxes.len());
    race.world
        .insert_resource(ItemBoxes::new(count, race.setup.seed));
    race.replace_all(EntityKind::Hazard, [Slot::<Hazard>(None); hazards::SLOTS]);
}

pub(super) fn adapt(race: &mut Race, old: &Race) {
    pack::adapt(race, old);
    if race.setup.has_items(&race.course.card) && !race.drives_like(old) {
        set_out_items(race);
    }
}
