//! Traffic: a pool of cars, buses and trams that is kept round the cabs.
//!
//! Each tick, vehicles that are out of range are moved, every vehicle finds the room ahead of it
//! and sets its speed, and then they all move.

mod lane_index;
mod lights;
mod right_of_way;
mod vehicle;

use bevy::{math::DVec2, prelude::*};
use serde::Serialize;

use self::{lane_index::LaneIndex, right_of_way::Surroundings};
pub use self::{
    lights::Lights,
    vehicle::{Vehicle, VehicleKind},
};
use super::streaming::Census;
use crate::{
    content::planar::CityTraffic,
    sim::planar::Car,
    world::{
        city::{TaxiWorld, convex::COMPASS},
        rng::Rng,
    },
};

/// A vehicle this far from every cab is moved to a street that is near one, but out of sight.
const RANGE_METRES: f64 = 210.0;
/// No vehicle starts a race this near to a cab.
const START_CLEARANCE_METRES: f64 = 15.0;
/// A small city has at most one vehicle for each this many metres of lane.
const LANE_METRES_EACH: f64 = 40.0;
/// One slot of the pool in so many holds a bus, and one in so many a tram.
const BUS_EVERY: usize = 10;
const TRAM_EVERY: usize = 27;

/// Decides where traffic appears and which way it turns.
#[derive(Resource, Clone, Debug, Serialize, Reflect)]
pub struct TrafficRng(pub Rng);

/// The vehicles round the first cab, and clear of them all. A small city has room for fewer than the tuning asks.
pub(super) fn populate(
    city: &TaxiWorld,
    cabs: &[Car],
    tuning: &CityTraffic,
    rng: &mut Rng,
) -> Vec<Vehicle> {
    const ATTEMPTS: usize = 32;

    let lanes = city.streets.links.iter().filter(|link| link.has_traffic());
    let lane_metres: f64 = lanes.map(|link| link.lane.length).sum();
    let count = (tuning.count as usize).min((lane_metres / LANE_METRES_EACH) as usize);
    let mut vehicles = Vec::new();
    for slot in 0..count {
        let is_clear = |vehicle: &Vehicle| {
            let is_far =
                |cab: &Car| vehicle.position.distance(cab.position) > START_CLEARANCE_METRES;
            cabs.iter().all(is_far) && vehicle.has_room(&vehicles)
        };
        let vehicle = (0..ATTEMPTS)
            .filter_map(|_| propose(city, slot, cabs[0].position, tuning, rng))
            .find(is_clear);
        vehicles.extend(vehicle);
    }
    vehicles
}

pub(super) fn step(
    vehicles: &mut [Option<Vehicle>],
    city: &TaxiWorld,
    cabs: &[Car],
    tick: u32,
    tuning: &CityTraffic,
    rng: &mut Rng,
) {
    stream(vehicles, city, cabs, tuning, rng);

    let index = LaneIndex::of(vehicles);
    let lights = Lights::at(tick, tuning);
    for slot in 0..vehicles.len() {
        // Out of its slot, so that the slots hold just the others.
        if let Some(mut vehicle) = vehicles[slot].take() {
            vehicle.steer_round(cabs, &city.streets);
            let surroundings = Surroundings {
                streets: &city.streets,
                others: vehicles,
                index: &index,
                cabs,
                lights,
                tuning,
            };
            let room = surroundings.room_for(&mut vehicle, rng);
            vehicle.set_speed(room, &city.streets, tuning);
            vehicles[slot] = Some(vehicle);
        }
    }
    for vehicle in vehicles.iter_mut().flatten() {
        vehicle.advance(&city.streets, tuning, rng);
    }
}

/// Moves the vehicles that are out of range to where no cab can see them appear.
fn stream(
    vehicles: &mut [Option<Vehicle>],
    city: &TaxiWorld,
    cabs: &[Car],
    tuning: &CityTraffic,
    rng: &mut Rng,
) {
    /// More would be wasted when the streets round a cab are full.
    const ATTEMPTS_PER_TICK: usize = 8;

    let positions = vehicles.iter().flatten().map(|vehicle| vehicle.position);
    let mut census = Census::take(cabs, RANGE_METRES, vehicles.len(), positions);
    let mut attempts = 0;
    for slot in 0..vehicles.len() {
        if vehicles[slot].is_some_and(|vehicle| census.is_in_range(vehicle.position)) {
            continue;
        }
        let Some(centre) = census.neediest() else {
            vehicles[slot] = None;
            continue;
        };
        // Trams are few, and their line may be out of range for long, so theirs do not count.
        attempts += usize::from(kind_for(city, slot) != VehicleKind::Tram);
        if attempts <= ATTEMPTS_PER_TICK
            && let Some(fresh) = propose(city, slot, centre, tuning, rng)
            && cabs
                .iter()
                .all(|cab| is_hidden(fresh.position - cab.position))
            && fresh.has_room(vehicles.iter().flatten())
        {
            census.count(fresh.position);
            vehicles[slot] = Some(fresh);
        }
    }
}

fn kind_for(city: &TaxiWorld, slot: usize) -> VehicleKind {
    if city.tram.is_some() && (slot + 1).is_multiple_of(TRAM_EVERY) {
        VehicleKind::Tram
    } else if !city.buses.is_empty() && (slot + 1).is_multiple_of(BUS_EVERY) {
        VehicleKind::Bus
    } else {
        VehicleKind::Car
    }
}

/// A vehicle for a slot, at a random place, if that is in a lane within range of `centre`.
fn propose(
    city: &TaxiWorld,
    slot: usize,
    centre: DVec2,
    tuning: &CityTraffic,
    rng: &mut Rng,
) -> Option<Vehicle> {
    let streets = &city.streets;
    let kind = kind_for(city, slot);
    let link = match kind {
        VehicleKind::Tram => streets.tram_line[rng.below(streets.tram_line.len())],
        _ => streets.random_place(centre, RANGE_METRES, rng).link,
    };
    Vehicle::on(streets, link, kind, tuning, rng)
        .filter(|vehicle| vehicle.position.distance(centre) < RANGE_METRES)
}

/// Whether a place at this offset from a cab is deep in the haze, or else far off and in no
/// street that the cab could look down.
fn is_hidden(offset: DVec2) -> bool {
    const HAZE_METRES: f64 = 170.0;
    const FAR_METRES: f64 = 80.0;
    const SIGHT_LINE_METRES: f64 = 20.0;

    let is_aside = |way: &DVec2| offset.perp_dot(*way).abs() > SIGHT_LINE_METRES;
    let distance = offset.length();
    distance > HAZE_METRES || (distance > FAR_METRES && COMPASS.iter().all(is_aside))
}
