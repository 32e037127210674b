//! The items that stay on the track: jam, which lies still, and mice, which follow the route.

use arrayvec::ArrayVec;
use bevy::{
    math::{DVec2, Vec3Swizzles},
    prelude::*,
};
use serde::Serialize;

use super::items::Target;
use crate::{
    content::{
        kart::{Item, Items},
        planar::Tuning,
    },
    sim::{
        KMH, TICK_SECONDS as DT,
        events::Events,
        pack::Circuit,
        planar::{Car, Field, lift},
        race::LiveTuning,
        state::{EntityKind, Pool, Roster},
        ticks_in,
    },
    world::route::Route,
};

pub(super) const SLOTS: usize = 24;
/// A hazard hits a kart whose middle is this near to its own.
const REACH_METRES: f64 = 1.25;
/// A hazard is let go this far behind its kart, or ahead of it.
const RELEASE_METRES: f64 = 2.2;
/// Jam cannot hit its owner for this long. A mouse never does.
const OWNERS_GRACE_TICKS: u32 = 100;
/// A mouse leaves the route for its quarry from this near.
const POUNCE_METRES: f64 = 14.0;
/// Otherwise it heads for the route this many points on.
const LEAD_POINTS: isize = 4;

pub type Hazards = ArrayVec<Hazard, SLOTS>;

#[derive(Clone, Copy, Debug, Serialize, Reflect)]
pub struct Hazard {
    pub position: DVec2,
    pub forward: DVec2,
    /// A mouse has one, and jam none.
    pub chase: Option<Chase>,
    /// The index of the car that let it go.
    owner: usize,
    age_ticks: u32,
    life_ticks: u32,
}

#[derive(Clone, Copy, Debug, Serialize, Reflect)]
pub struct Chase {
    /// The index of the car that it is after.
    pub quarry: Option<usize>,
    /// The route point that it is nearest to.
    pub(super) point: usize,
}

impl Hazard {
    pub(super) fn jam(car: &Car, owner: usize, rules: &Items) -> Self {
        Self {
            position: car.position - car.forward() * RELEASE_METRES,
            forward: car.forward(),
            chase: None,
            owner,
            age_ticks: 0,
            life_ticks: ticks_in(rules.jam_seconds),
        }
    }

    pub(super) fn mouse(car: &Car, owner: usize, chase: Chase, rules: &Items) -> Self {
        Self {
            position: car.position + car.forward() * RELEASE_METRES,
            chase: Some(chase),
            life_ticks: ticks_in(rules.mouse_seconds),
            ..Self::jam(car, owner, rules)
        }
    }

    /// Whether it is a mouse that is after this car, and within so many metres of it.
    pub fn is_closing_on(&self, index: usize, car: &Car, metres: f64) -> bool {
        self.chase.is_some_and(|chase| chase.quarry == Some(index))
            && self.position.distance(car.position) < metres
    }

    fn run(&mut self, route: &Route, field: &[Car], rules: &Items) {
        let Some(chase) = &mut self.chase else {
            return;
        };
        chase.point = route.nearest_from(chase.point, LEAD_POINTS, lift(self.position));
        let on_route = route.points[route.ahead(chase.point, LEAD_POINTS)]
            .position
            .xz();
        let aim = (chase.quarry.map(|quarry| field[quarry].position))
            .filter(|quarry| quarry.distance(self.position) < POUNCE_METRES)
            .unwrap_or(on_route);
        self.forward = (aim - self.position).normalize_or(self.forward);
        self.position += self.forward * (rules.mouse_kmh / KMH * DT);
    }

    fn touches(&self, index: usize, car: &Car) -> bool {
        let spares_owner = self.chase.is_some() || self.age_ticks < OWNERS_GRACE_TICKS;
        self.position.distance_squared(car.position) < REACH_METRES * REACH_METRES
            && !(index == self.owner && spares_owner)
    }
}

/// It takes a free slot, or else the oldest hazard's.
pub(super) fn release(pool: &mut Pool<Hazard>, hazard: Hazard) {
    pool.update(EntityKind::Hazard, |slots| {
        let age = |slot: &&mut Option<Hazard>| slot.map_or(u32::MAX, |hazard| hazard.age_ticks);
        if let Some(slot) = slots.iter_mut().max_by_key(age) {
            *slot = Some(hazard);
        }
    });
}

pub(super) fn run_and_strike(
    circuit: Res<Circuit>,
    roster: Res<Roster>,
    tunings: Res<LiveTuning<Tuning>>,
    mut karts: Query<Target>,
    mut pool: Pool<Hazard>,
    mut events: ResMut<Events>,
) {
    let rules = &tunings.items;
    let field: Field = karts
        .iter_many(roster.cars())
        .map(|kart| *kart.car)
        .collect();
    let mut is_spent = |hazard: &mut Hazard| {
        hazard.age_ticks += 1;
        hazard.run(&circuit.route, &field, rules);
        let item = hazard.chase.map_or(Item::Jam, |_| Item::Mouse);
        let has_struck = (0..field.len()).any(|index| {
            hazard.touches(index, &field[index])
                && (karts.get_mut(roster.cars()[index]))
                    .is_ok_and(|mut kart| kart.strike(item, hazard.owner, rules, &mut events))
        });
        has_struck || hazard.age_ticks >= hazard.life_ticks
    };
    pool.update(EntityKind::Hazard, |slots| {
        for slot in slots {
            slot.take_if(&mut is_spent);
        }
    });
}
