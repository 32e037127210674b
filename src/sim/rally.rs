//! The rally mode: a pack on loose ground, among props that can be knocked over.

use std::{f64::consts::FRAC_PI_2, sync::Arc};

use bevy::{math::DVec2, prelude::*};
use serde::Serialize;

use super::{
    Race, TICK_SECONDS as DT,
    pack::{self, Circuit},
    planar::{self, Car, Hull},
    race::{LiveTuning, Phase, Rules},
    state::{EntityKind, Id, Roster},
};
use crate::{
    content::planar::Tuning,
    world::{Terrain, arena::Arena, rally::RallyWorld},
};

const PROP_RADIUS_METRES: f64 = 0.5;
/// The fastest that a prop is thrown upwards. In m/s.
const MAX_CLIMB: f64 = 9.0;
/// The share of its speed into a prop that a car shows and sounds as a hit.
const KNOCK_SHARE: f64 = 0.15;
/// At each touch of the floor, a prop keeps this share of its speed, and then loses this many m/s.
const SKID_SHARE: f64 = 0.9;
const SKID_LOSS: f64 = 0.2;
/// A prop that falls off the land stops at this height.
const LOWEST_METRES: f64 = -50.0;

pub(super) const RULES: Rules = Rules {
    physics_version: 2,
    adapt,
};

/// A cone, a bale or a barrel. Its [`Id`] gives its position in the track's own list.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Reflect)]
pub struct LooseProp {
    pub position: DVec2,
    pub velocity: DVec2,
    pub height: f64,
    /// Its vertical speed.
    pub climb: f64,
    pub heading: f64,
    /// How far it has tumbled, in radians.
    pub tilt: f64,
}

pub(super) fn install(race: &mut Race, rally_world: &Arc<RallyWorld>) {
    let land = rally_world.land.clone();
    pack::install(race, land, &rally_world.route, &rally_world.tuning);
    race.state.component::<LooseProp>();
    race.replace_all(EntityKind::Prop, standing_props(rally_world));
    race.schedule.add_systems(knock_over.in_set(Phase::Gates));
}

fn adapt(race: &mut Race, old: &Race) {
    pack::adapt(race, old);
    let Terrain::Rally(rally_world) = &race.course.terrain else {
        return;
    };
    let mut props = standing_props(rally_world);
    if race.drives_like(old) {
        for (prop, before) in props
            .iter_mut()
            .zip(race.each::<LooseProp>(EntityKind::Prop))
        {
            if before.tilt > 0.0 {
                *prop = *before;
            }
        }
    }
    race.replace_all(EntityKind::Prop, props);
}

fn standing_props(rally_world: &RallyWorld) -> Vec<LooseProp> {
    let props = rally_world.loose.iter().map(|prop| LooseProp {
        position: prop.at,
        height: prop.elevation.into(),
        heading: prop.heading,
        ..default()
    });
    props.collect()
}

fn knock_over(
    circuit: Res<Circuit>,
    roster: Res<Roster>,
    tunings: Res<LiveTuning<Tuning>>,
    mut cars: Query<&mut Car>,
    mut props: Query<(Entity, &Id, &mut LooseProp)>,
    mut near: Local<Vec<(Id, Entity)>>,
) {
    near.reserve(roster.of_kind(EntityKind::Prop).len());
    for (index, &entity) in roster.cars().iter().enumerate() {
        let tuning = tunings.of(index);
        let reach = tuning.body.length;
        let Ok(mut car) = cars.get_mut(entity) else {
            continue;
        };
        for (entity, &id, prop) in &props {
            if prop.position.distance_squared(car.position) < reach * reach {
                near.push((id, entity));
            }
        }
        // Each hit slows the car for the next, so the order matters.
        near.sort_unstable();
        for (_, entity) in near.drain(..) {
            if let Ok((.., mut prop)) = props.get_mut(entity) {
                prop.collide(&mut car, tuning);
            }
        }
    }
    for (.., mut prop) in &mut props {
        if prop.velocity != DVec2::ZERO {
            prop.tumble(&*circuit.arena, &tunings);
        }
    }
}

impl LooseProp {
    pub fn hull(&self) -> Hull {
        Hull::new(self.position, DVec2::X, 0.0, 2.0 * PROP_RADIUS_METRES)
    }

    fn collide(&mut self, car: &mut Car, tuning: &Tuning) {
        self.kick(car, self.hull().separation(&car.hull(tuning)), tuning);
    }

    /// Sends it flying, if the car overlaps it and is closing on it.
    pub(super) fn kick(&mut self, car: &mut Car, contact: planar::Separation, tuning: &Tuning) {
        let planar::Separation { gap, normal } = contact;
        let speed = (car.velocity - self.velocity).dot(normal);
        let is_hit = gap < 0.0 && speed > 0.0 && (self.height - car.height).abs() < 1.0;
        if !is_hit {
            return;
        }
        // It flies up and away a little faster than the car, so that it is hit only once.
        self.velocity += normal * (tuning.props.kick * speed + 0.5);
        self.climb = (tuning.props.loft * speed).min(MAX_CLIMB);
        self.heading = planar::heading_of(-normal);
        car.velocity -= normal * (tuning.props.drag * speed);
        car.knock = car.knock.max(KNOCK_SHARE * speed);
    }

    pub(super) fn tumble(&mut self, arena: &dyn Arena, tuning: &Tuning) {
        self.position += self.velocity * DT;
        let floor = arena
            .floor(self.position, self.height)
            .height
            .max(LOWEST_METRES);
        self.climb -= tuning.body.gravity * DT;
        self.height += self.climb * DT;
        self.tilt += 0.5 * self.velocity.length() * DT;
        if self.height <= floor {
            self.height = floor;
            self.climb *= -tuning.props.bounce;
            self.velocity = (self.velocity * SKID_SHARE).move_towards(DVec2::ZERO, SKID_LOSS);
        }
        let comes_to_rest_on_its_side = self.velocity == DVec2::ZERO && self.tilt > 0.5;
        if comes_to_rest_on_its_side {
            self.height = floor;
            self.tilt = FRAC_PI_2;
        }
    }
}
