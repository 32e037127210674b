//! A car that steers on a floor, and may jump from it: the taxi, the karts and the rally cars.
//!
//! A position on the floor is (east, south).

use std::f64::consts::TAU;

use arrayvec::ArrayVec;
use bevy::{
    math::{DQuat, DVec2, DVec3},
    prelude::*,
};
use serde::Serialize;

use super::{
    Input, MAX_SEATS, Motion, Pose, Race, TICK_SECONDS as DT,
    driver::pilot::CarSenses,
    events::{EventKind, Events},
    input::RespawnButton,
    race::Phase,
    slopes,
    state::Id,
    tyres::{Footing, Tyres},
};
use crate::{
    content::planar::{Ground, Shoves, Tuning},
    world::{arena::Arena, curve::approach, field::Tunings},
};

/// The longest sub-step, as a share of the body's radius, so that its middle can never reach a wall.
const MAX_STEP: f64 = 0.4;
/// A car on the ground stays on it, unless that drops by more than this in a tick.
const CLING_METRES: f64 = 0.12;
/// A car leaves the ground when it is rising this much faster than the ground is. In m/s.
const TAKE_OFF_SPEED: f64 = 1.5;
/// Two cars that differ in height by more than this pass over each other.
const CAR_HEIGHT_METRES: f64 = 1.4;

#[derive(Component, Clone, Copy, Debug, Default, Serialize, Reflect)]
pub struct Car {
    pub position: DVec2,
    /// Clockwise from the north.
    pub heading: f64,
    pub velocity: DVec2,
    /// Clockwise, in radians a second.
    pub yaw_rate: f64,
    pub height: f64,
    /// Its vertical speed.
    pub climb: f64,
    pub is_flying: bool,
    /// The speed at which it came down, if it landed in the last tick.
    pub landing: f64,
    pub tyres: Tyres,
    pub ground: Ground,
    /// The speed of its hardest hit in the last tick.
    pub knock: f64,
    pub respawn_button: RespawnButton,
}

/// Every car as it was at the start of a tick, so that none gains from being moved first.
pub(super) type Field = ArrayVec<Car, MAX_SEATS>;

/// Adds what every race of planar cars needs.
pub(super) fn install(race: &mut Race, tunings: &Tunings<Tuning>) {
    race.state.component::<Car>();
    race.tune(tunings);
    race.schedule
        .add_systems(report_impacts.in_set(Phase::Standings));
}

fn report_impacts(cars: Query<(&Id, &Car)>, mut events: ResMut<Events>) {
    for (&id, car) in &cars {
        if car.knock > 0.0 {
            let speed = car.knock;
            events.emit(id, EventKind::Hit { speed, side: 0.0 });
        }
        if car.landing > 0.0 {
            events.emit(id, EventKind::Landing { speed: car.landing });
        }
    }
}

/// The unit vector of a heading.
pub fn forward(heading: f64) -> DVec2 {
    let (sin, cos) = libm::sincos(heading);
    DVec2::new(sin, -cos)
}

pub fn heading_of(forward: DVec2) -> f64 {
    libm::atan2(forward.x, -forward.y)
}

/// A position on the floor, as one in the world at height 0.
pub fn lift(position: DVec2) -> DVec3 {
    DVec3::new(position.x, 0.0, position.y)
}

/// A collision shape: three circles along a body, each as wide as it is.
#[derive(Clone, Copy)]
pub struct Hull {
    pub centres: [DVec2; 3],
    pub radius: f64,
}

/// How two hulls lie to each other.
#[derive(Clone, Copy)]
pub struct Separation {
    /// Negative if they overlap.
    pub gap: f64,
    /// From the other hull towards this one.
    pub normal: DVec2,
}

impl Hull {
    pub fn new(position: DVec2, forward: DVec2, length: f64, width: f64) -> Self {
        let reach = forward * ((length - width).max(0.0) / 2.0);
        Self {
            centres: [position + reach, position, position - reach],
            radius: width / 2.0,
        }
    }

    pub fn separation(&self, other: &Self) -> Separation {
        let offsets = self
            .centres
            .iter()
            .flat_map(|own| other.centres.map(|theirs| own - theirs));
        let nearest = shortest(offsets).unwrap_or_default();
        Separation {
            gap: nearest.length() - self.radius - other.radius,
            normal: nearest.normalize_or(DVec2::X),
        }
    }
}

impl Separation {
    /// The change of velocity that parts a body from one that it overlaps. The other takes the opposite.
    pub fn shove(self, relative_velocity: DVec2, shoves: &Shoves) -> DVec2 {
        let closing = -relative_velocity.dot(self.normal) - shoves.separation_rate * self.gap;
        self.normal * (shoves.bounce * closing.max(0.0))
    }
}

fn shortest(vectors: impl Iterator<Item = DVec2>) -> Option<DVec2> {
    vectors.min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))
}

/// Advances one car by one tick.
pub fn step(car: &mut Car, input: Input, arena: &dyn Arena, tuning: &Tuning) {
    let is_on_pad = car.ground == Ground::Boost && !car.is_flying;
    car.tyres.count_down(is_on_pad, tuning.chassis());
    if car.is_flying {
        let air = &tuning.air_control;
        car.yaw_rate += (air.turn_rate * input.steer() - car.yaw_rate) * approach(air.response, DT);
    } else {
        roll(car, input, arena.grip(), tuning);
    }
    sweep(car, arena, tuning);
    if arena.has_terrain() {
        slopes::follow_terrain(car, arena, tuning);
    } else {
        rise_or_fall(car, arena, tuning);
    }
}

/// Collides `car`, which is `field[index]`, with each of the others.
pub(super) fn collide_with_field(
    car: &mut Car,
    index: usize,
    field: &[Car],
    tunings: &Tunings<Tuning>,
) {
    let own = &field[index];
    let tuning = tunings.of(index);
    for (other_index, other) in field.iter().enumerate() {
        let theirs = tunings.of(other_index);
        let reach = tuning.body.length.max(theirs.body.length);
        let is_far = own.position.distance_squared(other.position) > reach * reach
            || (own.height - other.height).abs() > CAR_HEIGHT_METRES;
        if other_index == index || is_far {
            continue;
        }
        let separation = own.hull(tuning).separation(&other.hull(theirs));
        if separation.gap < 0.0 {
            let share = 2.0 * theirs.shoves.weight / (tuning.shoves.weight + theirs.shoves.weight);
            let change = separation.shove(own.velocity - other.velocity, &tuning.shoves) * share;
            car.velocity += change;
            car.knock = car.knock.max(change.length());
        }
    }
}

fn roll(car: &mut Car, input: Input, grip: f64, tuning: &Tuning) {
    let ahead = car.forward();
    let right = ahead.perp();
    let local_velocity = DVec2::new(car.velocity.dot(right), car.velocity.dot(ahead));
    let mut footing = Footing::level(tuning.surface(car.ground));
    footing.surface.grip *= grip;
    let roll = car
        .tyres
        .roll(local_velocity, input, &footing, tuning.chassis());
    car.velocity = right * roll.velocity.x + ahead * roll.velocity.y;
    car.yaw_rate += (roll.yaw_rate - car.yaw_rate) * approach(tuning.steering.response, DT);
}

/// Moves the car in sub-steps too short to pass through a wall.
fn sweep(car: &mut Car, arena: &dyn Arena, tuning: &Tuning) {
    let body = &tuning.body;
    let nose_speed = car.yaw_rate.abs() * body.length / 2.0;
    let steps =
        ((car.velocity.length() + nose_speed) * DT / (MAX_STEP * body.width / 2.0)) as u32 + 1;
    for _ in 0..steps {
        car.position += car.velocity * (DT / f64::from(steps));
        car.heading = (car.heading + car.yaw_rate * DT / f64::from(steps)) % TAU;
        let ahead = car.forward();
        // It looks again after any touch, since in a corner one wall pushes the car into the other.
        for _ in 0..3 {
            let hull = Hull::new(car.position, ahead, body.length, body.width);
            let touches = hull
                .centres
                .into_iter()
                .filter_map(|centre| arena.nearest_wall(centre, car.height, hull.radius));
            let Some(from_wall) = shortest(touches) else {
                break;
            };
            let (normal, distance) = from_wall.normalize_and_length();
            car.position += normal * (hull.radius - distance + 1e-6);
            rebound(car, ahead, normal, tuning);
        }
    }
}

fn rebound(car: &mut Car, ahead: DVec2, normal: DVec2, tuning: &Tuning) {
    let speed = -car.velocity.dot(normal);
    if speed <= 0.0 {
        return;
    }
    let along_wall = car.velocity + normal * speed;
    car.velocity = along_wall.move_towards(DVec2::ZERO, tuning.walls.friction * speed)
        + normal * (speed * tuning.walls.bounce);
    car.knock = car.knock.max(speed);

    // At a crawl the wheels cannot turn the car, so the wall does, or it would stick in corners.
    let forward_speed = car.velocity.dot(ahead).max(2.0);
    let yaw_rate = car
        .tyres
        .hit_wall(speed, -normal.dot(ahead), forward_speed, tuning.chassis());
    let away = normal.dot(ahead.perp()).signum();
    if yaw_rate > 0.0 {
        car.yaw_rate += away * (yaw_rate - car.yaw_rate * away).max(0.0);
    }
}

fn rise_or_fall(car: &mut Car, arena: &dyn Arena, tuning: &Tuning) {
    let mut floor = arena.floor(car.position, car.height);
    let mut ceiling = f64::INFINITY;
    let hull = car.hull(tuning);
    for centre in hull.centres {
        let clearance = arena.clearance(centre, car.height, hull.radius);
        floor = floor.higher(clearance.ledge);
        ceiling = ceiling.min(clearance.ceiling);
    }
    let floor_climb = floor.slope.dot(car.velocity);
    car.climb -= tuning.body.gravity * DT;
    car.height += car.climb * DT;
    if car.height > ceiling {
        car.height = ceiling;
        car.climb = 0.0;
    }

    let cling = if car.is_flying { 0.0 } else { CLING_METRES };
    let is_down = car.height <= floor.height + cling;
    // At a ramp's lip the floor stops rising at once, and the car does not.
    let is_thrown =
        !car.is_flying && car.height > floor.height && car.climb > floor_climb + TAKE_OFF_SPEED;
    car.landing = if is_down && car.is_flying {
        floor_climb - car.climb
    } else {
        0.0
    };
    car.is_flying = !is_down || is_thrown;
    if !car.is_flying {
        car.height = floor.height;
        car.climb = floor_climb;
        car.ground = floor.ground;
    }
}

impl Car {
    pub fn standing(position: DVec2, forward: DVec2) -> Self {
        Self {
            position,
            heading: heading_of(forward),
            ..Self::default()
        }
    }

    /// Puts it at rest somewhere else.
    pub fn put_back(&mut self, position: DVec3, forward: DVec2) {
        *self = Self {
            respawn_button: self.respawn_button,
            height: position.y,
            ..Self::standing(position.xz(), forward)
        };
    }

    pub fn forward(&self) -> DVec2 {
        forward(self.heading)
    }

    pub fn world_position(&self) -> DVec3 {
        lift(self.position).with_y(self.height)
    }

    /// Nose up, in radians. It follows the slope on the ground, and most of the path in the air.
    pub fn pitch(&self) -> f64 {
        let speed = self.velocity.dot(self.forward());
        let share = if self.is_flying { 0.8 } else { speed.signum() };
        (self.climb / speed.abs().max(3.0) * share).clamp(-0.6, 0.6)
    }

    pub fn hull(&self, tuning: &Tuning) -> Hull {
        Hull::new(
            self.position,
            self.forward(),
            tuning.body.length,
            tuning.body.width,
        )
    }

    /// The sine of the angle from its nose to its path, positive if that lies to the right.
    pub fn slip(&self) -> f64 {
        self.velocity.dot(self.forward().perp()) / self.velocity.length().max(3.0)
    }

    pub fn motion(&self, from: DVec3, teleported: bool) -> Motion {
        Motion {
            from,
            pose: Pose {
                position: self.world_position(),
                rotation: DQuat::from_rotation_y(-self.heading)
                    * DQuat::from_rotation_x(self.pitch()),
            },
            velocity: lift(self.velocity),
            teleported,
        }
    }

    /// Its motion at the start of a race.
    pub(super) fn placed(&self) -> Motion {
        self.motion(self.world_position(), true)
    }

    pub(super) fn feel(&self, motion: &Motion, tuning: &Tuning) -> CarSenses {
        CarSenses {
            pose: motion.pose,
            velocity: motion.velocity,
            drift: self.tyres.drift,
            grip: (!self.is_flying).then(|| tuning.surface(self.ground).grip),
        }
    }
}
