//! Traffic. It runs on its lane as on a rail, and a shove only displaces it for a while.

use bevy::{
    math::{DVec2, IVec2},
    prelude::*,
};

use crate::{
    content::planar::Tuning,
    sim::{
        TICK_SECONDS as DT, TICKS_PER_SECOND,
        planar::{Car, Hull, forward, shove},
    },
    world::{
        city::streets::{KERB, PITCH, Streets, WAYS, junction},
        rng::Rng,
    },
};

pub const COUNT: usize = 36;
/// From the middle of the street to the middle of a lane.
pub const LANE: f64 = 3.2;
const SIZE: (f64, f64) = (4.2, 1.9);
/// How far along a street the middle of a vehicle waits at a red light.
pub const STOP_LINE: f64 = PITCH - 12.0;
const CRUISING_SPEED: f64 = 11.0;
const BRAKING: f64 = 9.0;
/// A vehicle this far from the cab is taken away, and another put in a street out of sight.
const RANGE_METRES: f64 = 210.0;
/// After waiting this long for anything but a red light or a queue, it edges through.
const PATIENCE_TICKS: u32 = 4 * TICKS_PER_SECOND;

#[derive(Clone, Copy, Debug, Default, Reflect)]
pub struct Vehicle {
    /// The junction that it last left, the way that it is going, and the way that it will turn.
    pub from: IVec2,
    pub way: IVec2,
    next: IVec2,
    pub along: f64,
    pub speed: f64,
    /// Where it is and which way it points, shoves included.
    pub position: DVec2,
    pub forward: DVec2,
    pub is_braking: bool,
    /// Chooses its model.
    pub number: u32,
    shoved: DVec2,
    shove_velocity: DVec2,
    waited_ticks: u32,
    /// The cab has come close, and must go away again before that can be a near miss.
    was_close: bool,
}

/// Whether traffic that runs this way may cross junctions now. Both ways are red between turns.
pub fn is_green(way: IVec2, tick: u32) -> bool {
    const CYCLE: u32 = 18 * TICKS_PER_SECOND;
    (tick + if way.x == 0 { CYCLE / 2 } else { 0 }) % CYCLE < CYCLE * 7 / 20
}

pub fn populate(streets: Streets, round: DVec2, count: usize, rng: &mut Rng) -> Vec<Vehicle> {
    let mut vehicles = Vec::new();
    // A small city has room for fewer.
    for _ in 0..4 * count.min(3 * streets.blocks.element_product() as usize) {
        let vehicle = Vehicle::near(streets, round, rng);
        if vehicles.len() < count
            && vehicle.position.distance(round) > 15.0
            && has_room(&vehicle, &vehicles)
        {
            vehicles.push(vehicle);
        }
    }
    vehicles
}

fn has_room(vehicle: &Vehicle, others: &[Vehicle]) -> bool {
    others.iter().all(|other| {
        other.position.distance(vehicle.position)
            > if other.way == vehicle.way { 12.0 } else { 5.0 }
    })
}

pub fn step(vehicles: &mut [Vehicle], streets: Streets, cab: &Car, tick: u32, rng: &mut Rng) {
    for index in 0..vehicles.len() {
        let mut vehicle = vehicles[index];
        if vehicle.position.distance(cab.position) > RANGE_METRES {
            let fresh = Vehicle::near(streets, cab.position, rng);
            let offset = (fresh.position - cab.position).abs();
            let is_hidden = offset.min_element() > 24.0
                && offset.max_element() > 70.0
                && offset.length() < RANGE_METRES;
            vehicle = if is_hidden && has_room(&fresh, vehicles) {
                fresh
            } else {
                vehicle
            };
        }
        let room = vehicle.room(vehicles, index, cab, tick);
        vehicle.advance(room, streets, rng);
        vehicles[index] = vehicle;
    }
}

impl Vehicle {
    pub fn hull(&self) -> Hull {
        Hull::new(self.position, self.forward, SIZE.0, SIZE.1)
    }

    fn near(streets: Streets, round: DVec2, rng: &mut Rng) -> Self {
        let shift = IVec2::new(rng.below(5) as i32, rng.below(5) as i32) - 2;
        let from = (streets.nearest_junction(round) + shift).clamp(IVec2::ZERO, streets.blocks);
        let way = choose_way(streets, from, IVec2::ZERO, rng);
        let mut vehicle = Self {
            from,
            way,
            along: rng.between(10.0, 40.0).into(),
            speed: 5.0,
            number: rng.below(1000) as u32,
            ..Self::default()
        };
        vehicle.next = choose_way(streets, from + way, way, rng);
        vehicle.take_place();
        vehicle
    }

    /// How far it may go before it must have stopped.
    fn room(&mut self, others: &[Self], own: usize, cab: &Car, tick: u32) -> f64 {
        let gap_to = |at: DVec2, width: f64| {
            let (ahead, aside) = (
                (at - self.position).dot(self.forward),
                (at - self.position).dot(self.forward.perp()),
            );
            if ahead > 0.5 && aside.abs() < width {
                ahead - 6.0
            } else {
                f64::MAX
            }
        };
        let can_stop = STOP_LINE - self.along > self.speed * self.speed / (4.0 * BRAKING) - 0.5;
        let mut firm = if can_stop && !is_green(self.way, tick) {
            STOP_LINE - self.along
        } else {
            f64::MAX
        };
        let mut yielding = f64::MAX;
        for (_, other) in others.iter().enumerate().filter(|(index, other)| {
            *index != own && other.position.distance_squared(self.position) < 500.0
        }) {
            if (other.from, other.way) == (self.from, self.way) && other.along < PITCH - KERB {
                firm = firm.min(if other.along > self.along {
                    other.along - self.along - 6.0
                } else {
                    f64::MAX
                });
            } else {
                yielding = yielding.min(gap_to(other.position, 2.4));
            }
        }
        let is_held_up = yielding < firm && yielding < 1.0;
        self.waited_ticks = if is_held_up { self.waited_ticks + 1 } else { 0 };
        let patient = if self.waited_ticks > PATIENCE_TICKS {
            firm.min(0.5)
        } else {
            firm.min(yielding)
        };
        patient.min(gap_to(cab.position, 2.3))
    }

    fn advance(&mut self, room: f64, streets: Streets, rng: &mut Rng) {
        let is_turning = self.next != self.way && self.along > STOP_LINE;
        let wanted = (2.0 * BRAKING * room.clamp(0.0, 100.0))
            .sqrt()
            .min(CRUISING_SPEED * if is_turning { 0.6 } else { 1.0 });
        self.is_braking = wanted < self.speed || wanted < 0.5;
        self.speed = wanted.clamp(
            (self.speed - 3.0 * BRAKING * DT).max(0.0),
            self.speed + 4.0 * DT,
        );
        self.along += self.speed * DT;
        if self.along > PITCH + KERB {
            (self.from, self.way, self.along) =
                (self.from + self.way, self.next, self.along - PITCH);
            self.next = choose_way(streets, self.from + self.way, self.way, rng);
        }
        // The pavement is as far as a shove can take it.
        self.shoved = (self.shoved + self.shove_velocity * DT)
            .move_towards(DVec2::ZERO, 0.2 * self.speed * DT)
            .clamp_length_max(5.5);
        self.shove_velocity = self.shove_velocity.move_towards(DVec2::ZERO, 22.0 * DT);
        self.take_place();
    }

    fn take_place(&mut self) {
        let [way, next] = [self.way, self.next].map(|way| way.as_dvec2());
        let (mut position, mut forward) = (
            junction(self.from) + way * self.along + way.perp() * LANE,
            way,
        );
        if self.along > PITCH - KERB && self.next != self.way {
            let (middle, t) = (
                junction(self.from + self.way),
                (self.along - PITCH + KERB) / (2.0 * KERB),
            );
            let (start, corner, end) = (
                way.perp() * LANE - way * KERB,
                (way + next).perp() * LANE,
                next.perp() * LANE + next * KERB,
            );
            let (first, second) = (start.lerp(corner, t), corner.lerp(end, t));
            (position, forward) = (
                middle + first.lerp(second, t),
                (second - first).normalize_or(way),
            );
        }
        self.position = position + self.shoved;
        self.forward =
            (forward + forward.perp() * (0.14 * self.shoved.dot(forward.perp()))).normalize();
    }

    /// Collides with the cab. Returns whether the cab has just missed it.
    pub fn meet(&mut self, cab: &mut Car, tuning: &Tuning) -> bool {
        if self.position.distance_squared(cab.position) > 100.0 {
            self.was_close = false;
            return false;
        }
        let (gap, normal) = cab.hull(forward(cab.heading), tuning).gap(&self.hull());
        let relative = cab.velocity - self.forward * self.speed - self.shove_velocity;
        if gap < 0.0 {
            let change = shove(gap, normal, relative);
            cab.velocity += change * 0.7;
            cab.knock = cab.knock.max(change.length());
            (self.shove_velocity, self.was_close) = (self.shove_velocity - change * 1.3, true);
        }
        let is_passing = gap < 1.5
            && relative.dot(normal) >= 0.0
            && relative.length() > 12.0
            && cab.velocity.length() > 12.0;
        is_passing && !std::mem::replace(&mut self.was_close, true)
    }
}

/// Any way from a junction but back, and straight on more often than not.
fn choose_way(streets: Streets, at: IVec2, arriving: IVec2, rng: &mut Rng) -> IVec2 {
    let first = rng.below(4);
    let ways = rng
        .chance(0.45)
        .then_some(arriving)
        .into_iter()
        .chain((0..4).map(|step| WAYS[(first + step) % 4]));
    ways.into_iter()
        .find(|&way| way != IVec2::ZERO && way != -arriving && streets.has(at + way))
        .unwrap_or(-arriving)
}
