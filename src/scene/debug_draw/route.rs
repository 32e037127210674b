//! The route overlay: the way to go, the gates, and where each computer driver is aiming.

use bevy::math::{DVec3, Vec3Swizzles};

use super::{CYAN, DebugDraw, GREEN, PINK, WHITE, YELLOW, highway_samples};
use crate::{
    content::{Colour, Side},
    sim::{
        CarRef,
        city::{
            fares::{Cab, WaitingFares},
            traffic::Vehicle,
        },
        highway::{self, journey::Journey},
        pack::rival::Rival,
        planar::{self, lift},
        progress::RaceGate,
        state::EntityKind,
    },
    world::{
        Terrain,
        city::{TaxiWorld, TownRules},
        highway::Highway,
        route::Route,
    },
};

const CENTRE_LINE: Colour = GREEN;
const EDGE: Colour = CYAN;
const AWAITED_GATE: Colour = YELLOW;
const OTHER_GATE: Colour = WHITE;
const TARGET: Colour = PINK;

/// The route is drawn this far from the car.
const RANGE_METRES: f64 = 160.0;
/// A gate with no bound along some axis is drawn no larger than this.
const MAX_GATE_HALF_SIZE: DVec3 = DVec3::new(30.0, 4.0, 30.0);

impl DebugDraw {
    pub fn route(own: CarRef) -> Self {
        let mut debug_draw = Self::default();
        if let Some(route) = own.race.course.route() {
            debug_draw.road(route, own.motion().pose.position);
        }

        for entity in own.race.world.iter_entities() {
            if let Some(gate) = entity.get() {
                debug_draw.gate(own, gate);
            }
        }

        for car in own.race.cars().filter(|car| !car.is_player()) {
            let position = car.get::<planar::Car>().world_position();
            debug_draw.target(position, car.get::<Rival>().target());
        }

        match &own.race.course.terrain {
            Terrain::City(town) => {
                if let TownRules::Taxi(taxi_world) = &town.game {
                    debug_draw.taxi_route(own, taxi_world);
                }
            }
            Terrain::Highway(road) => debug_draw.highway_route(own, road),
            Terrain::Stunt(_) | Terrain::Rally(_) => {}
        }
        debug_draw
    }

    /// A route's edges and centre line near a car.
    fn road(&mut self, route: &Route, car_position: DVec3) {
        // `side` runs from -1 at the left edge to 1 at the right.
        let across = |index: usize, side: f64| {
            let point = &route.points[index];
            point.position + route.forward(index).cross(point.up) * (side * point.half_width)
        };
        for (index, point) in route.points.iter().enumerate() {
            if point.position.distance(car_position) < RANGE_METRES {
                let next = route.ahead(index, 1);
                for (side, colour) in [(-1.0, EDGE), (1.0, EDGE), (0.0, CENTRE_LINE)] {
                    self.line(across(index, side), across(next, side), colour);
                }
            }
        }
    }

    fn gate(&mut self, own: CarRef, race_gate: &RaceGate) {
        let gate = &race_gate.gate;
        let is_awaited = own.progress().awaits(race_gate.number, gate);
        let colour = if is_awaited { AWAITED_GATE } else { OTHER_GATE };
        let half_size = gate.half_size.min(MAX_GATE_HALF_SIZE);
        self.cuboid(gate.centre, gate.rotation, half_size, colour);
    }

    fn taxi_route(&mut self, own: CarRef, taxi_world: &TaxiWorld) {
        /// A vehicle's target is this far beyond where it will be in a second.
        const TARGET_METRES: f64 = 3.0;

        let pose = own.motion().pose;
        let position = pose.position.xz();
        let waiting = own.race.world.resource::<WaitingFares>();
        let goal = own.get::<Cab>().goal(waiting, taxi_world, position);
        let path = taxi_world.streets.path(position, pose.forward().xz(), goal);
        self.path(path.map(lift), CENTRE_LINE);

        for vehicle in own.race.pooled::<Vehicle>(EntityKind::Traffic) {
            let target = vehicle.position + vehicle.forward * (TARGET_METRES + vehicle.speed);
            self.target(lift(vehicle.position), lift(target));
        }
    }

    fn highway_route(&mut self, own: CarRef, road: &Highway) {
        const LANE_METRES: f64 = 3.5;

        // The next gate belongs to the car's own journey, so it is no entity of the race.
        let journey: &Journey = own.get();
        if let Some(gate) = highway::next_gate(&own.race.course, road, journey, own.progress()) {
            self.gate(own, &gate);
        }

        // The two centre lines part at a fork.
        for branch in 0..2 {
            let centre_at =
                |metres| DVec3::new(journey.at(metres).centres[branch].into(), 0.0, -metres);
            self.path(highway_samples(own.get()).map(centre_at), CENTRE_LINE);
        }

        for vehicle in highway::vehicles(own.race) {
            let position = DVec3::new(vehicle.offset(journey), 0.0, -vehicle.metres);
            let lane_change = LANE_METRES * vehicle.signal().map_or(0.0, Side::sign);
            self.target(
                position,
                position + DVec3::new(lane_change, 0.0, -vehicle.velocity()),
            );
        }
    }

    fn target(&mut self, driver: DVec3, target: DVec3) {
        self.line(driver, target, TARGET);
        self.cross(target, 0.5, TARGET);
    }
}
