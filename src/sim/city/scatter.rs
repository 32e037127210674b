//! Stalls, crates, cones and the like, which scatter when a car hits them.
//!
//! A prop that stands where the map put it is no part of the race's state. Only those that have been
//! hit are, in a fixed number of slots, so a larger town costs no more.

use std::sync::Arc;

use bevy::{math::DVec2, prelude::*};
use serde::Serialize;

use crate::{
    content::planar::Tuning,
    sim::{
        Race, TICK_SECONDS as DT,
        events::{EventKind, Events},
        planar::{Car, Field, Hull, forward},
        race::{CoursePart, LiveTuning, Phase},
        rally::LooseProp,
        state::{Id, Roster, clone_in_place},
    },
    world::{
        Terrain,
        arena::Arena,
        city::{Town, loose::StandingProp},
    },
};

const SLOTS: usize = 64;
/// A prop goes back to its place once no car is this near to it or to that place. It is out of sight by then.
pub const RANGE_METRES: f64 = 100.0;
/// The thinnest that a prop is to a car, so that a fence is hit as surely as a crate.
const MIN_WIDTH_METRES: f64 = 0.6;
/// A prop bounces off a wall that is this near, and keeps this share of its speed into it.
const WALL_METRES: f64 = 0.6;
const WALL_BOUNCE: f64 = 0.3;
/// A prop flies off this far to one side of the way that it was hit, so that it clears the road. In radians.
const VEER: f64 = 0.3;
/// How far a prop spins for each metre that it travels. In radians.
const SPIN_PER_METRE: f64 = 0.3;
/// No prop counts as a harder hit than this, so that none is a crash. In m/s.
const MAX_KNOCK: f64 = 2.0;

/// The props that have been hit.
#[derive(Resource, Debug, Serialize, Reflect)]
pub struct Scattered {
    /// A town with no loose props has no slots.
    pub slots: Vec<Option<Struck>>,
}

clone_in_place!(Scattered { slots });

#[derive(Clone, Copy, Debug, Serialize, Reflect)]
pub struct Struck {
    /// Its index among the town's loose props.
    pub index: usize,
    pub body: LooseProp,
    /// The velocity that the first hit gave it, and the ticks since then.
    pub first_velocity: DVec2,
    pub age_ticks: u32,
}

pub(super) fn install(race: &mut Race, town: &Arc<Town>) {
    race.state.resource::<Scattered>();
    race.world.insert_resource(Scattered::none(town));
    if !town.loose.standing.is_empty() {
        race.world.insert_resource(CoursePart(town.clone()));
        race.schedule.add_systems(scatter.in_set(Phase::Gates));
    }
}

/// The props may have moved, so they all stand again.
pub(super) fn adapt(race: &mut Race, old: &Race) {
    if let Terrain::City(town) = &race.course.terrain
        && !race.drives_like(old)
    {
        let scattered = Scattered::none(town);
        race.world.insert_resource(scattered);
    }
}

fn scatter(
    town: Res<CoursePart<Town>>,
    roster: Res<Roster>,
    tunings: Res<LiveTuning<Tuning>>,
    mut scattered: ResMut<Scattered>,
    mut cars: Query<(&Id, &mut Car)>,
    mut events: ResMut<Events>,
) {
    let field: Field = cars.iter_many(roster.cars()).map(|(_, car)| *car).collect();
    for (index, &entity) in roster.cars().iter().enumerate() {
        let Ok((&id, mut car)) = cars.get_mut(entity) else {
            continue;
        };
        let tuning = tunings.of(index);
        for struck in scattered.slots.iter_mut().flatten() {
            struck.collide(&town, &mut car, tuning);
        }
        if let Some(weight) = scattered.knock_over(&town, &mut car, &field, tuning) {
            let speed = car.velocity.length();
            events.emit(id, EventKind::Smash { speed, weight });
        }
    }

    for slot in &mut scattered.slots {
        slot.take_if(|struck| struck.metres_from(&town, &field) > RANGE_METRES);
        if let Some(struck) = slot {
            struck.fly(&town, &tunings);
        }
    }
}

impl Scattered {
    fn none(town: &Town) -> Self {
        Self {
            slots: vec![None; SLOTS.min(town.loose.standing.len())],
        }
    }

    /// Whether the prop with this index has left its place.
    pub fn has(&self, index: usize) -> bool {
        (self.slots.iter().flatten()).any(|struck| struck.index == index)
    }

    /// Hits the standing props that a car has run into, and returns the weight of the heaviest.
    fn knock_over(
        &mut self,
        town: &Town,
        car: &mut Car,
        field: &[Car],
        tuning: &Tuning,
    ) -> Option<f64> {
        let mut heaviest = None;
        let reach = tuning.body.length + town.loose.max_radius;
        for (index, prop) in town.loose.near(car.position, reach) {
            if prop.at.distance_squared(car.position) > reach * reach || self.has(index) {
                continue;
            }
            let mut struck = Struck::standing(index, prop);
            if struck.collide(town, car, tuning) {
                struck.first_velocity = struck.body.velocity;
                self.keep(struck, town, field);
                let weight = town.loose.kinds[prop.kind].weight;
                heaviest = Some(weight.max(heaviest.unwrap_or(0.0)));
            }
        }
        heaviest
    }

    /// It takes a free slot, or else that of the prop furthest from the cars, which goes back to its place.
    fn keep(&mut self, struck: Struck, town: &Town, field: &[Car]) {
        let metres =
            |slot: &Option<Struck>| slot.map_or(f64::MAX, |old| old.metres_from(town, field));
        if let Some(slot) = (self.slots.iter_mut()).max_by(|a, b| metres(a).total_cmp(&metres(b))) {
            *slot = Some(struck);
        }
    }
}

impl Struck {
    fn standing(index: usize, prop: &StandingProp) -> Self {
        Self {
            index,
            body: LooseProp {
                position: prop.at,
                height: prop.height,
                heading: prop.heading,
                ..default()
            },
            first_velocity: DVec2::ZERO,
            age_ticks: 0,
        }
    }

    /// From the nearest car to it or to its place.
    fn metres_from(&self, town: &Town, field: &[Car]) -> f64 {
        let places = [self.body.position, town.loose.standing[self.index].at];
        let squares =
            (field.iter()).flat_map(|car| places.map(|at| at.distance_squared(car.position)));
        squares.fold(f64::MAX, f64::min).sqrt()
    }

    /// Returns whether the car hit it.
    fn collide(&mut self, town: &Town, car: &mut Car, tuning: &Tuning) -> bool {
        let prop = &town.loose.standing[self.index];
        let kind = &town.loose.kinds[prop.kind];
        let size = kind.size * prop.scale;
        let reach = tuning.body.length + size.max_element();
        if self.body.position.distance_squared(car.position) > reach * reach {
            return false;
        }
        let ahead = forward(self.body.heading);
        let long_axis = if size.x > size.y { ahead.perp() } else { ahead };
        let width = size.min_element().max(MIN_WIDTH_METRES);
        let hull = Hull::new(self.body.position, long_axis, size.max_element(), width);

        let before = self.body;
        let mut slowed = *car;
        let contact = hull.separation(&car.hull(tuning));
        self.body.kick(&mut slowed, contact, tuning);
        if self.body.velocity == before.velocity {
            return false;
        }
        // However it is tuned, no prop throws a car back.
        let most_weight = 1.0 / tuning.props.drag.max(f64::EPSILON);
        car.velocity += (slowed.velocity - car.velocity) * kind.weight.min(most_weight);
        car.knock = car.knock.max(slowed.knock.min(MAX_KNOCK));

        let side = car
            .velocity
            .perp_dot(before.position - car.position)
            .signum();
        let (sin, cos) = libm::sincos(side * VEER);
        self.body.velocity = DVec2::new(cos, sin).rotate(self.body.velocity);
        self.body.heading = before.heading;
        true
    }

    fn fly(&mut self, town: &Town, tuning: &Tuning) {
        self.age_ticks = self.age_ticks.saturating_add(1);
        let body = &mut self.body;
        if body.velocity == DVec2::ZERO {
            return;
        }
        body.heading += SPIN_PER_METRE * body.velocity.length() * DT;
        body.tumble(town, tuning);
        if let Some(away) = town.nearest_wall(body.position, body.height, WALL_METRES) {
            let normal = away.normalize_or_zero();
            let speed_into_wall = (-body.velocity.dot(normal)).max(0.0);
            body.velocity += normal * ((1.0 + WALL_BOUNCE) * speed_into_wall);
        }
    }
}
