//! A car that steers on a floor, and may jump from it: the taxi, the karts and the rally cars. Places are (east, south).

use bevy::{
    math::{DQuat, DVec2, DVec3},
    prelude::*,
};
use serde::Serialize;

use super::{
    Input, Motion, Pose, Race, TICK_SECONDS as DT,
    pilot::Seat,
    tyres::{Footing, Tyres},
};
use crate::{
    content::planar::{Ground, Tuning},
    world::{arena::Arena, curve::approach, fingerprint},
};

/// The longest step, as a share of the body's radius, so that its middle can never reach a wall.
const MAX_STEP: f64 = 0.4;

/// A car on the ground stays on it, unless that drops by more than this in a tick.
const CLING_METRES: f64 = 0.12;

/// The cars that are driven, the player's first, in the order that they are worked on.
#[derive(Resource)]
pub(super) struct Cars(pub Vec<Entity>);

/// The player's car, and then its rivals.
pub fn cars(race: &Race) -> impl Iterator<Item = (Entity, &Car)> {
    race.world
        .get_resource::<Cars>()
        .into_iter()
        .flat_map(|cars| &cars.0)
        .filter_map(|&entity| Some((entity, race.world.get(entity)?)))
}

pub(super) fn hash(race: &Race) -> u64 {
    fingerprint(&cars(race).map(|(_, car)| car).collect::<Vec<_>>())
}

#[derive(Component, Clone, Copy, Debug, Default, Serialize, Reflect)]
#[reflect(Component)]
pub struct Car {
    pub position: DVec2,
    /// Clockwise from the north.
    pub heading: f64,
    pub velocity: DVec2,
    /// Clockwise, in radians a second.
    pub yaw: f64,
    /// Above the ground, and how fast that grows.
    pub height: f64,
    pub climb: f64,
    pub is_flying: bool,
    /// The speed at which it came down, if it landed in the last tick.
    pub landing: f64,
    pub tyres: Tyres,
    pub ground: Ground,
    /// The speed of its hardest knock in the last tick.
    pub knock: f64,
    respawn_held: bool,
}

pub fn forward(heading: f64) -> DVec2 {
    let (sin, cos) = libm::sincos(heading);
    DVec2::new(sin, -cos)
}

pub fn heading_of(forward: DVec2) -> f64 {
    libm::atan2(forward.x, -forward.y)
}

pub fn lift(place: DVec2) -> DVec3 {
    DVec3::new(place.x, 0.0, place.y)
}

/// A car's body: three circles along it, as wide as it is.
#[derive(Clone, Copy)]
pub struct Hull {
    pub centres: [DVec2; 3],
    pub radius: f64,
}

impl Hull {
    pub fn new(position: DVec2, forward: DVec2, length: f64, width: f64) -> Self {
        let reach = forward * ((length - width).max(0.0) / 2.0);
        Self {
            centres: [position + reach, position, position - reach],
            radius: width / 2.0,
        }
    }

    /// The gap to another, which is negative if they overlap, and the way from that one to this.
    pub fn gap(&self, other: &Self) -> (f64, DVec2) {
        let between = self
            .centres
            .iter()
            .flat_map(|own| other.centres.map(|theirs| own - theirs));
        let nearest = between
            .min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))
            .unwrap_or_default();
        (
            nearest.length() - self.radius - other.radius,
            nearest.normalize_or(DVec2::X),
        )
    }
}

pub fn step(car: &mut Car, input: Input, arena: &dyn Arena, tuning: &Tuning) {
    car.tyres.count_down(
        car.ground == Ground::Boost && !car.is_flying,
        tuning.chassis(),
    );
    if car.is_flying {
        car.yaw += (0.6 * input.steer() - car.yaw) * approach(8.0, DT);
    } else {
        roll(car, input, tuning);
    }
    sweep(car, arena, tuning);
    rise_or_fall(car, arena, tuning);
}

fn rise_or_fall(car: &mut Car, arena: &dyn Arena, tuning: &Tuning) {
    let floor = arena.floor(car.position, car.height);
    car.climb -= tuning.body.gravity * DT;
    car.height += car.climb * DT;
    let is_down = car.height <= floor.height + if car.is_flying { 0.0 } else { CLING_METRES };
    // At a ramp's lip the floor stops rising at once, and the car does not.
    let is_thrown = !car.is_flying
        && car.height > floor.height
        && car.climb > floor.slope.dot(car.velocity) + 1.5;
    car.landing = if is_down && car.is_flying {
        floor.slope.dot(car.velocity) - car.climb
    } else {
        0.0
    };
    car.is_flying = !is_down || is_thrown;
    if !car.is_flying {
        (car.height, car.climb, car.ground) =
            (floor.height, floor.slope.dot(car.velocity), floor.ground);
    }
}

fn roll(car: &mut Car, input: Input, tuning: &Tuning) {
    let ahead = forward(car.heading);
    let footing = Footing {
        surface: tuning.surface(car.ground).clone(),
        traction: 1.0,
        sideways_pull: 0.0,
    };
    let (after, yaw) = car.tyres.roll(
        DVec2::new(car.velocity.dot(ahead.perp()), car.velocity.dot(ahead)),
        input,
        &footing,
        tuning.chassis(),
    );
    car.velocity = ahead.perp() * after.x + ahead * after.y;
    car.yaw += (yaw - car.yaw) * approach(tuning.steering.response, DT);
}

fn sweep(car: &mut Car, arena: &dyn Arena, tuning: &Tuning) {
    let swing = car.yaw.abs() * tuning.body.length / 2.0;
    let steps =
        ((car.velocity.length() + swing) * DT / (MAX_STEP * tuning.body.width / 2.0)) as u32 + 1;
    for _ in 0..steps {
        car.position += car.velocity * (DT / f64::from(steps));
        car.heading = (car.heading + car.yaw * DT / f64::from(steps)) % std::f64::consts::TAU;
        let ahead = forward(car.heading);
        // Again after any touch, since in a corner one wall pushes the car into the other.
        for _ in 0..3 {
            let hull = car.hull(ahead, tuning);
            let touches = hull
                .centres
                .into_iter()
                .filter_map(|centre| arena.nearest_wall(centre, car.height, hull.radius));
            let Some(away) =
                touches.min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))
            else {
                break;
            };
            let (normal, distance) = away.normalize_and_length();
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
    let along = car.velocity + normal * speed;
    car.velocity = along.move_towards(DVec2::ZERO, tuning.walls.friction * speed)
        + normal * (speed * tuning.walls.bounce);
    car.knock = car.knock.max(speed);
    // At a crawl the wheels cannot turn the car, so the wall does, or it would stick in corners.
    let wanted = car.tyres.hit_wall(
        speed,
        -normal.dot(ahead),
        car.velocity.dot(ahead).max(2.0),
        tuning.chassis(),
    );
    let away = normal.dot(ahead.perp()).signum();
    if wanted > 0.0 {
        car.yaw += away * (wanted - car.yaw * away).max(0.0);
    }
}

/// The change of velocity that parts a car from something that it overlaps; the other takes the opposite.
pub fn shove(gap: f64, normal: DVec2, relative_velocity: DVec2) -> DVec2 {
    normal * (0.6 * (-relative_velocity.dot(normal) - 6.0 * gap).max(0.0))
}

impl Car {
    pub fn standing(position: DVec2, forward: DVec2) -> Self {
        Self {
            position,
            heading: heading_of(forward),
            ..Self::default()
        }
    }

    /// Whether respawn has just been pressed.
    pub fn asks_to_respawn(&mut self, input: Input) -> bool {
        !std::mem::replace(&mut self.respawn_held, input.respawn) && input.respawn
    }

    pub fn put_back(&mut self, place: DVec3, forward: DVec2) {
        *self = Self {
            respawn_held: self.respawn_held,
            height: place.y,
            ..Self::standing(place.xz(), forward)
        };
    }

    pub fn place(&self) -> DVec3 {
        lift(self.position).with_y(self.height)
    }

    /// Nose up, in radians.
    pub fn pitch(&self) -> f64 {
        let speed = self.velocity.dot(forward(self.heading));
        (self.climb / speed.abs().max(3.0) * if self.is_flying { 0.8 } else { speed.signum() })
            .clamp(-0.6, 0.6)
    }

    pub fn hull(&self, forward: DVec2, tuning: &Tuning) -> Hull {
        Hull::new(
            self.position,
            forward,
            tuning.body.length,
            tuning.body.width,
        )
    }

    /// The sine of the angle from its nose to its path, positive if that lies to the right.
    pub fn slip(&self) -> f64 {
        self.velocity.dot(forward(self.heading).perp()) / self.velocity.length().max(3.0)
    }

    pub fn motion(&self, from: DVec3, jumped: bool) -> Motion {
        let rotation = DQuat::from_rotation_y(-self.heading) * DQuat::from_rotation_x(self.pitch());
        Motion {
            from,
            pose: Pose {
                position: self.place(),
                rotation,
            },
            velocity: lift(self.velocity),
            jumped,
        }
    }

    pub(super) fn seat(&self, motion: &Motion, tuning: &Tuning) -> Seat {
        Seat {
            pose: motion.pose,
            velocity: motion.velocity,
            drift: self.tyres.drift,
            grip: (!self.is_flying).then(|| tuning.surface(self.ground).grip),
        }
    }
}
