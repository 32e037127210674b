//! Traffic. A vehicle runs on its lane as on a rail, and a shove only displaces it for a while.

use bevy::{
    math::{DVec2, IVec2},
    prelude::*,
};
use serde::Serialize;

use super::streaming::Census;
use crate::{
    content::planar::{CityTraffic, Tuning},
    sim::{
        MAX_SEATS, TICK_SECONDS as DT,
        planar::{Car, Hull},
        ticks_in,
    },
    world::{
        city::streets::{KERB, PITCH, Streets, WAYS, junction},
        rng::Rng,
    },
};

/// From the middle of the street to the middle of a lane.
pub const LANE: f64 = 3.2;
const LENGTH_METRES: f64 = 4.2;
const WIDTH_METRES: f64 = 1.9;
/// How far along a street the middle of a vehicle waits at a red light.
pub const STOP_LINE: f64 = PITCH - 12.0;
/// A vehicle this far from every cab is moved to a street that is near one, but out of sight.
const RANGE_METRES: f64 = 210.0;
/// No vehicle starts a race this near to a cab.
const START_CLEARANCE_METRES: f64 = 15.0;
/// The speed of a vehicle that has just appeared. In m/s.
const STARTING_SPEED: f64 = 5.0;
/// The square of the distance within which a vehicle heeds another.
const SIGHT_SQUARED: f64 = 500.0;
/// It stops for another vehicle, and for a cab, whose middle is this near to its path.
const VEHICLE_BERTH_METRES: f64 = 2.4;
const CAB_BERTH_METRES: f64 = 2.3;
/// How many times the slowing that it plans on a vehicle can manage.
const EMERGENCY_BRAKING: f64 = 3.0;
/// How far a shove can take it from its rail, and the slowing of that slide in m/s².
const MAX_SHOVE_METRES: f64 = 5.5;
const SHOVE_FRICTION: f64 = 22.0;
/// The metres that it gets back towards its rail for each metre that it drives.
const RETURN_SLOPE: f64 = 0.2;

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

/// The traffic lights at one tick, which are the same at every junction. Both ways are red between turns.
#[derive(Clone, Copy)]
pub struct Lights {
    is_east_west_green: bool,
    is_north_south_green: bool,
}

impl Lights {
    pub fn at(tick: u32, tuning: &CityTraffic) -> Self {
        let cycle_ticks = ticks_in(tuning.light_cycle_seconds);
        let green_ticks = ticks_in(tuning.light_cycle_seconds * tuning.green);
        Self {
            is_east_west_green: tick % cycle_ticks < green_ticks,
            is_north_south_green: (tick + cycle_ticks / 2) % cycle_ticks < green_ticks,
        }
    }

    /// Whether traffic that runs this way may cross junctions.
    pub fn is_green(self, way: IVec2) -> bool {
        if way.x == 0 {
            self.is_north_south_green
        } else {
            self.is_east_west_green
        }
    }
}

/// As [`Lights::is_green`], with the default cycle.
pub fn is_green(way: IVec2, tick: u32) -> bool {
    Lights::at(tick, &CityTraffic::default()).is_green(way)
}

/// The vehicles round the first cab, and clear of them all. A small city has room for fewer than the tuning asks.
pub(super) fn populate(
    streets: Streets,
    cabs: &[Car],
    tuning: &CityTraffic,
    rng: &mut Rng,
) -> Vec<Vehicle> {
    let count = tuning.count as usize;
    let attempts = 4 * count.min(3 * streets.blocks.element_product() as usize);
    let mut vehicles = Vec::new();
    for _ in 0..attempts {
        let vehicle = Vehicle::near(streets, cabs[0].position, tuning, rng);
        let is_clear = |cab: &Car| vehicle.position.distance(cab.position) > START_CLEARANCE_METRES;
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
    tuning: &CityTraffic,
    rng: &mut Rng,
) {
    let lights = Lights::at(tick, tuning);
    let positions = vehicles.iter().flatten().map(|vehicle| vehicle.position);
    let mut census = Census::take(cabs, RANGE_METRES, vehicles.len(), positions);
    for index in 0..vehicles.len() {
        if !vehicles[index].is_some_and(|vehicle| census.is_in_range(vehicle.position)) {
            if let Some(centre) = census.neediest() {
                let fresh = Vehicle::near(streets, centre, tuning, rng);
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
            let room = vehicle.room_ahead(vehicles, cabs, lights, tuning);
            vehicle.advance(room, streets, tuning, rng);
            vehicles[index] = Some(vehicle);
        }
    }
}

impl Vehicle {
    pub fn hull(&self) -> Hull {
        Hull::new(self.position, self.forward, LENGTH_METRES, WIDTH_METRES)
    }

    fn near(streets: Streets, centre: DVec2, tuning: &CityTraffic, rng: &mut Rng) -> Self {
        let shift = IVec2::new(rng.below(5) as i32, rng.below(5) as i32) - 2;
        let from = (streets.nearest_junction(centre) + shift).clamp(IVec2::ZERO, streets.blocks);
        let way = choose_way(streets, from, IVec2::ZERO, tuning, rng);
        let mut vehicle = Self {
            from,
            way,
            along: rng.between(10.0, 40.0).into(),
            speed: STARTING_SPEED,
            number: rng.below(1000) as u32,
            next_way: choose_way(streets, from + way, way, tuning, rng),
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
    fn room_ahead(
        &mut self,
        others: &[Option<Self>],
        cabs: &[Car],
        lights: Lights,
        tuning: &CityTraffic,
    ) -> f64 {
        // `firm` is for a red light or its own queue, and `yielding` for traffic that crosses its path.
        let mut firm = f64::MAX;
        let mut yielding = f64::MAX;
        let to_line = STOP_LINE - self.along;
        let can_stop = to_line > self.speed * self.speed / (4.0 * tuning.braking) - 0.5;
        if can_stop && !lights.is_green(self.way) {
            firm = to_line;
        }
        for other in others.iter().flatten() {
            if other.position.distance_squared(self.position) >= SIGHT_SQUARED {
                continue;
            }
            let is_in_lane =
                other.from == self.from && other.way == self.way && other.along < PITCH - KERB;
            if !is_in_lane {
                yielding = yielding.min(self.gap_to(other.position, VEHICLE_BERTH_METRES, tuning));
            } else if other.along > self.along {
                firm = firm.min(other.along - self.along - tuning.queue_metres);
            }
        }

        let is_held_up = yielding < firm && yielding < 1.0;
        self.waited_ticks = if is_held_up { self.waited_ticks + 1 } else { 0 };
        if self.waited_ticks > ticks_in(tuning.patience_seconds) {
            yielding = 0.5;
        }
        let to_cabs = cabs
            .iter()
            .map(|cab| self.gap_to(cab.position, CAB_BERTH_METRES, tuning));
        to_cabs.fold(firm.min(yielding), f64::min)
    }

    /// The room before something, if that is ahead and within `half_width` of its path.
    fn gap_to(&self, position: DVec2, half_width: f64, tuning: &CityTraffic) -> f64 {
        let offset = position - self.position;
        let ahead = offset.dot(self.forward);
        if ahead > 0.5 && offset.dot(self.forward.perp()).abs() < half_width {
            ahead - tuning.queue_metres
        } else {
            f64::MAX
        }
    }

    fn advance(&mut self, room: f64, streets: Streets, tuning: &CityTraffic, rng: &mut Rng) {
        let is_turning = self.next_way != self.way && self.along > STOP_LINE;
        let top_speed = tuning.speed * if is_turning { tuning.turning } else { 1.0 };
        let wanted = (2.0 * tuning.braking * room.clamp(0.0, 100.0))
            .sqrt()
            .min(top_speed);
        self.is_braking = wanted < self.speed || wanted < 0.5;
        let slowest = (self.speed - EMERGENCY_BRAKING * tuning.braking * DT).max(0.0);
        self.speed = wanted.clamp(slowest, self.speed + tuning.acceleration * DT);

        self.along += self.speed * DT;
        if self.along > PITCH + KERB {
            self.from += self.way;
            self.way = self.next_way;
            self.along -= PITCH;
            self.next_way = choose_way(streets, self.from + self.way, self.way, tuning, rng);
        }

        // It steers back to its rail as it goes. The pavement is as far as a shove can take it.
        self.shoved = (self.shoved + self.shove_velocity * DT)
            .move_towards(DVec2::ZERO, RETURN_SLOPE * self.speed * DT)
            .clamp_length_max(MAX_SHOVE_METRES);
        self.shove_velocity = self
            .shove_velocity
            .move_towards(DVec2::ZERO, SHOVE_FRICTION * DT);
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
            let cab_share = tuning.shoves.from_traffic;
            let change = separation.shove(relative, &tuning.shoves);
            cab.velocity += change * cab_share;
            cab.knock = cab.knock.max(change.length());
            self.shove_velocity -= change * (2.0 - cab_share);
            self.was_close[seat] = true;
        }
        let is_passing = separation.gap < tuning.rides.near_miss_metres
            && relative.dot(separation.normal) >= 0.0
            && relative.length() > tuning.rides.near_miss_speed
            && cab.velocity.length() > tuning.rides.near_miss_speed;
        is_passing && !std::mem::replace(&mut self.was_close[seat], true)
    }
}

/// Any way from a junction but back, with a leaning to go straight on.
fn choose_way(
    streets: Streets,
    at: IVec2,
    arriving: IVec2,
    tuning: &CityTraffic,
    rng: &mut Rng,
) -> IVec2 {
    let is_open = |way: &IVec2| *way != IVec2::ZERO && *way != -arriving && streets.has(at + *way);
    let first = rng.below(4);
    if rng.chance(tuning.straight_on as f32) && is_open(&arriving) {
        return arriving;
    }
    (0..4)
        .map(|step| WAYS[(first + step) % 4])
        .find(is_open)
        .unwrap_or(-arriving)
}
