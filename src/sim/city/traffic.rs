//! Traffic. A vehicle runs on its lane as on a rail, and a shove only displaces it for a while.

use bevy::{
    math::{DVec2, IVec2},
    prelude::*,
};
use serde::Serialize;

use super::streaming::Census;
use crate::{
    content::planar::Tuning,
    sim::{
        MAX_SEATS, TICK_SECONDS as DT, TICKS_PER_SECOND,
        planar::{Car, Hull},
    },
    world::{
        city::streets::{KERB, PITCH, Streets, WAYS, junction},
        rng::Rng,
    },
};

/// How many there are round each cab.
pub const COUNT: usize = 36;
/// From the middle of the street to the middle of a lane.
pub const LANE: f64 = 3.2;
const LENGTH_METRES: f64 = 4.2;
const WIDTH_METRES: f64 = 1.9;
/// How far along a street the middle of a vehicle waits at a red light.
pub const STOP_LINE: f64 = PITCH - 12.0;
const CRUISING_SPEED: f64 = 11.0;
const BRAKING: f64 = 9.0;
const ACCELERATION: f64 = 4.0;
/// From middle to middle, in a queue.
const QUEUE_METRES: f64 = 6.0;
/// A vehicle this far from every cab is moved to a street that is near one, but out of sight.
const RANGE_METRES: f64 = 210.0;
/// After waiting this long for anything but a red light or a queue, it edges through.
const PATIENCE_TICKS: u32 = 4 * TICKS_PER_SECOND;
/// A near miss needs a gap under this, and both the cab's speed and the passing speed over the second.
const NEAR_MISS_METRES: f64 = 1.5;
const NEAR_MISS_SPEED: f64 = 12.0;

/// Decides where traffic appears and which way it turns.
#[derive(Resource, Clone, Debug, Serialize, Reflect)]
pub struct TrafficRng(pub Rng);

#[derive(Clone, Copy, Debug, Default, Serialize, Reflect)]
pub struct Vehicle {
    /// The junction that it last left, and the way that it is going.
    pub from: IVec2,
    pub way: IVec2,
    /// The way that it will leave the next junction.
    next_way: IVec2,
    /// The metres from the junction that it left.
    pub along: f64,
    pub speed: f64,
    /// Where it is and which way it points, shoves included.
    pub position: DVec2,
    pub forward: DVec2,
    pub is_braking: bool,
    /// Chooses its model.
    pub number: u32,
    /// How far shoves have taken it from its rail.
    shoved: DVec2,
    shove_velocity: DVec2,
    waited_ticks: u32,
    /// For each cab: it has come close, and must go away again before that can be a near miss.
    was_close: [bool; MAX_SEATS],
}

/// Whether traffic that runs this way may cross junctions now. Both ways are red between turns.
pub fn is_green(way: IVec2, tick: u32) -> bool {
    const CYCLE_TICKS: u32 = 18 * TICKS_PER_SECOND;
    const GREEN_TICKS: u32 = CYCLE_TICKS * 7 / 20;

    let offset = if way.x == 0 { CYCLE_TICKS / 2 } else { 0 };
    (tick + offset) % CYCLE_TICKS < GREEN_TICKS
}

/// Up to `count` vehicles round the first cab, and clear of them all. A small city has room for fewer.
pub(super) fn populate(
    streets: Streets,
    cabs: &[Car],
    count: usize,
    rng: &mut Rng,
) -> Vec<Vehicle> {
    let attempts = 4 * count.min(3 * streets.blocks.element_product() as usize);
    let mut vehicles = Vec::new();
    for _ in 0..attempts {
        let vehicle = Vehicle::near(streets, cabs[0].position, rng);
        let is_clear = |cab: &Car| vehicle.position.distance(cab.position) > 15.0;
        if vehicles.len() < count && cabs.iter().all(is_clear) && vehicle.has_room(&vehicles) {
            vehicles.push(vehicle);
        }
    }
    vehicles
}

pub(super) fn step(
    vehicles: &mut [Option<Vehicle>],
    streets: Streets,
    cabs: &[Car],
    tick: u32,
    rng: &mut Rng,
) {
    let positions = vehicles.iter().flatten().map(|vehicle| vehicle.position);
    let mut census = Census::take(cabs, RANGE_METRES, vehicles.len(), positions);
    for index in 0..vehicles.len() {
        if !vehicles[index].is_some_and(|vehicle| census.is_in_range(vehicle.position)) {
            if let Some(centre) = census.neediest() {
                let fresh = Vehicle::near(streets, centre, rng);
                if fresh.position.distance(centre) < RANGE_METRES
                    && cabs.iter().all(|cab| fresh.is_hidden_from(cab))
                    && fresh.has_room(vehicles.iter().flatten())
                {
                    census.count(fresh.position);
                    vehicles[index] = Some(fresh);
                }
            } else {
                vehicles[index] = None;
            }
        }
        // Out of its slot, so that the slots hold just the others.
        if let Some(mut vehicle) = vehicles[index].take() {
            let room = vehicle.room_ahead(vehicles, cabs, tick);
            vehicle.advance(room, streets, rng);
            vehicles[index] = Some(vehicle);
        }
    }
}

impl Vehicle {
    pub fn hull(&self) -> Hull {
        Hull::new(self.position, self.forward, LENGTH_METRES, WIDTH_METRES)
    }

    fn near(streets: Streets, centre: DVec2, rng: &mut Rng) -> Self {
        let shift = IVec2::new(rng.below(5) as i32, rng.below(5) as i32) - 2;
        let from = (streets.nearest_junction(centre) + shift).clamp(IVec2::ZERO, streets.blocks);
        let way = choose_way(streets, from, IVec2::ZERO, rng);
        let mut vehicle = Self {
            from,
            way,
            along: rng.between(10.0, 40.0).into(),
            speed: 5.0,
            number: rng.below(1000) as u32,
            next_way: choose_way(streets, from + way, way, rng),
            ..Self::default()
        };
        vehicle.update_position();
        vehicle
    }

    /// Whether it is far off, and in neither of the streets that a cab can look down.
    fn is_hidden_from(&self, cab: &Car) -> bool {
        let offset = (self.position - cab.position).abs();
        offset.min_element() > 24.0 && offset.max_element() > 70.0
    }

    fn has_room<'a>(&self, others: impl IntoIterator<Item = &'a Self>) -> bool {
        others.into_iter().all(|other| {
            let needed = if other.way == self.way { 12.0 } else { 5.0 };
            other.position.distance(self.position) > needed
        })
    }

    /// How far it may go before it must have stopped.
    fn room_ahead(&mut self, others: &[Option<Self>], cabs: &[Car], tick: u32) -> f64 {
        // `firm` is for a red light or its own queue, and `yielding` for traffic that crosses its path.
        let mut firm = f64::MAX;
        let mut yielding = f64::MAX;
        let to_line = STOP_LINE - self.along;
        let can_stop = to_line > self.speed * self.speed / (4.0 * BRAKING) - 0.5;
        if can_stop && !is_green(self.way, tick) {
            firm = to_line;
        }
        for other in others.iter().flatten() {
            if other.position.distance_squared(self.position) >= 500.0 {
                continue;
            }
            let is_in_lane =
                other.from == self.from && other.way == self.way && other.along < PITCH - KERB;
            if !is_in_lane {
                yielding = yielding.min(self.gap_to(other.position, 2.4));
            } else if other.along > self.along {
                firm = firm.min(other.along - self.along - QUEUE_METRES);
            }
        }

        let is_held_up = yielding < firm && yielding < 1.0;
        self.waited_ticks = if is_held_up { self.waited_ticks + 1 } else { 0 };
        if self.waited_ticks > PATIENCE_TICKS {
            yielding = 0.5;
        }
        let to_cabs = cabs.iter().map(|cab| self.gap_to(cab.position, 2.3));
        to_cabs.fold(firm.min(yielding), f64::min)
    }

    /// The room before something, if that is ahead and within `half_width` of its path.
    fn gap_to(&self, position: DVec2, half_width: f64) -> f64 {
        let offset = position - self.position;
        let ahead = offset.dot(self.forward);
        if ahead > 0.5 && offset.dot(self.forward.perp()).abs() < half_width {
            ahead - QUEUE_METRES
        } else {
            f64::MAX
        }
    }

    fn advance(&mut self, room: f64, streets: Streets, rng: &mut Rng) {
        let is_turning = self.next_way != self.way && self.along > STOP_LINE;
        let top_speed = CRUISING_SPEED * if is_turning { 0.6 } else { 1.0 };
        let wanted = (2.0 * BRAKING * room.clamp(0.0, 100.0))
            .sqrt()
            .min(top_speed);
        self.is_braking = wanted < self.speed || wanted < 0.5;
        let slowest = (self.speed - 3.0 * BRAKING * DT).max(0.0);
        self.speed = wanted.clamp(slowest, self.speed + ACCELERATION * DT);

        self.along += self.speed * DT;
        if self.along > PITCH + KERB {
            self.from += self.way;
            self.way = self.next_way;
            self.along -= PITCH;
            self.next_way = choose_way(streets, self.from + self.way, self.way, rng);
        }

        // It steers back to its rail as it goes. The pavement is as far as a shove can take it.
        self.shoved = (self.shoved + self.shove_velocity * DT)
            .move_towards(DVec2::ZERO, 0.2 * self.speed * DT)
            .clamp_length_max(5.5);
        self.shove_velocity = self.shove_velocity.move_towards(DVec2::ZERO, 22.0 * DT);
        self.update_position();
    }

    fn update_position(&mut self) {
        let way = self.way.as_dvec2();
        let mut position = junction(self.from) + way * self.along + way.perp() * LANE;
        let mut forward = way;
        if self.along > PITCH - KERB && self.next_way != self.way {
            // A turn is a quadratic Bézier curve from lane to lane.
            let next = self.next_way.as_dvec2();
            let start = way.perp() * LANE - way * KERB;
            let control = (way + next).perp() * LANE;
            let end = next.perp() * LANE + next * KERB;
            let t = (self.along - PITCH + KERB) / (2.0 * KERB);
            let first = start.lerp(control, t);
            let second = control.lerp(end, t);
            position = junction(self.from + self.way) + first.lerp(second, t);
            forward = (second - first).normalize_or(way);
        }
        self.position = position + self.shoved;
        let skew = 0.14 * self.shoved.dot(forward.perp());
        self.forward = (forward + forward.perp() * skew).normalize();
    }

    /// Collides with the cab of a seat. Returns whether the cab has just missed it.
    pub fn collide(&mut self, cab: &mut Car, seat: usize, tuning: &Tuning) -> bool {
        if self.position.distance_squared(cab.position) > 100.0 {
            self.was_close[seat] = false;
            return false;
        }
        let separation = cab.hull(tuning).separation(&self.hull());
        let relative = cab.velocity - self.forward * self.speed - self.shove_velocity;
        if separation.gap < 0.0 {
            // The cab comes off better than the vehicle.
            let change = separation.shove(relative);
            cab.velocity += change * 0.7;
            cab.knock = cab.knock.max(change.length());
            self.shove_velocity -= change * 1.3;
            self.was_close[seat] = true;
        }
        let is_passing = separation.gap < NEAR_MISS_METRES
            && relative.dot(separation.normal) >= 0.0
            && relative.length() > NEAR_MISS_SPEED
            && cab.velocity.length() > NEAR_MISS_SPEED;
        is_passing && !std::mem::replace(&mut self.was_close[seat], true)
    }
}

/// Any way from a junction but back, and straight on more often than not.
fn choose_way(streets: Streets, at: IVec2, arriving: IVec2, rng: &mut Rng) -> IVec2 {
    let is_open = |way: &IVec2| *way != IVec2::ZERO && *way != -arriving && streets.has(at + *way);
    let first = rng.below(4);
    if rng.chance(0.45) && is_open(&arriving) {
        return arriving;
    }
    (0..4)
        .map(|step| WAYS[(first + step) % 4])
        .find(is_open)
        .unwrap_or(-arriving)
}
