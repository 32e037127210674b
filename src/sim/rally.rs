//! The rally mode: a pack on loose ground, among things that can be knocked over.

use std::sync::Arc;

use bevy::{math::DVec2, prelude::*};

use super::{
    Race, TICK_SECONDS as DT, pack,
    pack::Circuit,
    planar::{self, Car, Cars, Hull, forward},
    race::{LiveTuning, Phase, Rules},
};
use crate::{
    content::planar::Tuning,
    world::{Terrain, arena::Arena, rally::RallyWorld},
};

const RADIUS_METRES: f64 = 0.5;
/// The share of its speed into a loose thing that a car loses.
const DRAG: f64 = 0.035;

pub(super) const RULES: Rules = Rules {
    physics_version: 1,
    save: |world, snapshot| {
        pack::save(world, snapshot);
        snapshot.keep::<Clutter>(world);
    },
    hash: planar::hash,
    mend: |race, _| {
        pack::mend(race);
        if let Terrain::Rally(rally_world) = &race.course.clone().terrain {
            *race.get_mut() = Clutter::new(rally_world);
        }
    },
};

/// Cones, bales and barrels, in the order of the track's own list.
#[derive(Component, Clone, Debug, Reflect)]
#[reflect(Component)]
pub struct Clutter(pub Vec<Loose>);

#[derive(Clone, Copy, Debug, Default, Reflect)]
pub struct Loose {
    pub position: DVec2,
    pub velocity: DVec2,
    pub height: f64,
    pub climb: f64,
    pub heading: f64,
    /// How far it has tumbled, in radians.
    pub tilt: f64,
}

impl Clutter {
    fn new(rally_world: &RallyWorld) -> Self {
        Self(
            rally_world
                .loose
                .iter()
                .map(|prop| Loose {
                    position: prop.at,
                    heading: prop.heading,
                    ..default()
                })
                .collect(),
        )
    }
}

pub(super) fn install(race: &mut Race, rally_world: &Arc<RallyWorld>) {
    pack::install(
        race,
        rally_world.land.clone(),
        &rally_world.route,
        &rally_world.tuning,
    );
    race.world
        .entity_mut(race.player)
        .insert(Clutter::new(rally_world));
    race.schedule.add_systems(knock_over.in_set(Phase::Gates));
}

fn knock_over(
    (circuit, order, tuning): (Res<Circuit>, Res<Cars>, Res<LiveTuning<Tuning>>),
    mut cars: Query<&mut Car>,
    mut clutter: Single<&mut Clutter>,
) {
    let mut cars = cars.iter_many_mut(&order.0);
    while let Some(mut car) = cars.fetch_next() {
        let (at, reach) = (car.position, tuning.0.body.length);
        for thing in clutter
            .0
            .iter_mut()
            .filter(|thing| thing.position.distance_squared(at) < reach * reach)
        {
            thing.meet(&mut car, &tuning.0);
        }
    }
    clutter
        .0
        .iter_mut()
        .filter(|thing| thing.velocity != DVec2::ZERO)
        .for_each(|thing| thing.fly(&*circuit.arena, &tuning.0));
}

impl Loose {
    pub fn hull(&self) -> Hull {
        Hull::new(self.position, DVec2::X, 0.0, 2.0 * RADIUS_METRES)
    }

    fn meet(&mut self, car: &mut Car, tuning: &Tuning) {
        let (gap, normal) = self.hull().gap(&car.hull(forward(car.heading), tuning));
        let speed = (car.velocity - self.velocity).dot(normal);
        if gap < 0.0 && speed > 0.0 && (self.height - car.height).abs() < 1.0 {
            self.velocity += normal * (1.25 * speed + 0.5);
            (self.climb, self.heading) = ((0.3 * speed).min(9.0), planar::heading_of(-normal));
            car.velocity -= normal * (DRAG * speed);
            car.knock = car.knock.max(0.15 * speed);
        }
    }

    fn fly(&mut self, arena: &dyn Arena, tuning: &Tuning) {
        self.position += self.velocity * DT;
        let floor = arena.floor(self.position, self.height).height.max(-50.0);
        self.climb -= tuning.body.gravity * DT;
        self.height += self.climb * DT;
        self.tilt += 0.5 * self.velocity.length() * DT;
        if self.height <= floor {
            (self.height, self.climb) = (floor, -0.35 * self.climb);
            self.velocity = (self.velocity * 0.9).move_towards(DVec2::ZERO, 0.2);
        }
        if self.velocity == DVec2::ZERO && self.tilt > 0.5 {
            (self.height, self.tilt) = (floor, std::f64::consts::FRAC_PI_2);
        }
    }
}
