//! The collision overlay: what the simulation knows of shapes, contacts and forces.

use bevy::math::{DQuat, DVec2, DVec3};

use super::{CYAN, DebugDraw, GREEN, PINK, RED, WHITE, YELLOW, highway_samples};
use crate::{
    content::{Colour, Side, planar::Tuning},
    sim::{
        CarRef,
        city::traffic::Vehicle,
        highway::{
            self,
            car::{HALF_LENGTH, HALF_WIDTH},
            journey::Journey,
        },
        planar::{self, Hull, lift},
        rally::LooseProp,
        state::EntityKind,
        stunt::{
            self,
            body::{BALLS, RADIUS},
            car::{MOUNTS, RIDE_HEIGHT},
        },
    },
    world::{Terrain, arena::Arena, highway::Highway, stunt::Track},
};

const SOLID: Colour = CYAN;
const BODY: Colour = WHITE;
const RAY: Colour = YELLOW;
const FORCE: Colour = PINK;
const VELOCITY: Colour = GREEN;
const CONTACT: Colour = RED;

/// The velocity is drawn as the distance covered in this time.
const VELOCITY_SECONDS: f64 = 0.25;

impl DebugDraw {
    pub fn collision(own: CarRef) -> Self {
        let mut debug_draw = Self::default();
        match &own.race.course.terrain {
            Terrain::Stunt(track) => {
                debug_draw.stunt_triangles(own.get(), track);
                debug_draw.stunt_movers(track, own.race.tick());
                debug_draw.stunt_car(own.get(), track);
            }
            Terrain::Highway(road) => debug_draw.highway(own, road),
            Terrain::City(town) => debug_draw.arena(own, &**town, &town.tuning),
            Terrain::Rally(rally) => debug_draw.arena(own, &*rally.land, &rally.tuning),
        }

        let position = own.motion().pose.position;
        let travel = own.motion().velocity * VELOCITY_SECONDS;
        debug_draw.line(position, position + travel, VELOCITY);
        debug_draw
    }

    fn stunt_triangles(&mut self, car: &stunt::car::Car, track: &Track) {
        const RANGE_METRES: f64 = 18.0;
        /// Only the floor's triangles have an edge this long.
        const FLOOR_EDGE_METRES: f64 = 1000.0;

        for [a, b, c] in track.collider.around(car.pose.position, RANGE_METRES) {
            if a.distance(b) < FLOOR_EDGE_METRES {
                self.path([a, b, c, a], SOLID);
            }
        }
    }

    fn stunt_movers(&mut self, track: &Track, tick: u32) {
        let seconds = stunt::movers::at_tick(track, tick).seconds;
        for mover in &track.movers {
            for shape in mover.at(seconds).boxes() {
                let [a, b, c, d, e, f, g, h] = shape.corners();
                self.path([a, b, d, c, a, e, f, h, g, e], SOLID);
                for edge in [[b, f], [c, g], [d, h]] {
                    self.path(edge, SOLID);
                }
            }
        }
    }

    fn stunt_car(&mut self, car: &stunt::car::Car, track: &Track) {
        /// The length of a spring's line when it carries the car at rest.
        const RESTING_SPRING_METRES: f64 = 0.6;
        const METRES_PER_ACCELERATION: f64 = 0.08;

        let pose = car.pose;
        for ball in BALLS {
            self.ring(pose.to_world(ball), pose.rotation, RADIUS, BODY);
        }

        let sag = track.tuning.suspension.sag_metres;
        for (mount, wheel) in MOUNTS.into_iter().zip(car.wheels) {
            let mount = pose.to_world(mount);
            let ray_end = mount - pose.up() * wheel.reach;
            self.line(mount, ray_end, RAY);
            if wheel.surface.is_some() {
                self.cross(ray_end, 0.15, RAY);
                let compression = RIDE_HEIGHT + sag - wheel.reach;
                let spring = (RESTING_SPRING_METRES * compression / sag).clamp(-1.0, 4.0);
                self.line(mount, mount + pose.up() * spring, FORCE);
            }
        }

        let centripetal = car.spin.cross(car.velocity) * METRES_PER_ACCELERATION;
        self.line(pose.position, pose.position + centripetal, FORCE);
        if let Some(knock) = car.knock {
            self.cross(knock.at, 0.6, CONTACT);
        }
    }

    fn arena(&mut self, own: CarRef, arena: &dyn Arena, tuning: &Tuning) {
        const RANGE_METRES: f64 = 70.0;

        let own_car: &planar::Car = own.get();
        self.walls(own_car, arena);
        for car in own.race.cars() {
            self.planar_car(car.get(), arena, tuning);
        }

        let traffic = own.race.pooled(EntityKind::Traffic).map(Vehicle::hull);
        let props = own.race.each(EntityKind::Prop).map(LooseProp::hull);
        for hull in traffic.chain(props) {
            let [_, middle, _] = hull.centres;
            if middle.distance(own_car.position) < RANGE_METRES {
                self.hull(&hull, 0.0, SOLID);
            }
        }
    }

    /// An arena has no list of walls, so this probes for them on a grid round the car, and draws a
    /// dash along each one that it finds.
    fn walls(&mut self, car: &planar::Car, arena: &dyn Arena) {
        const PROBES_EACH_WAY: i32 = 60;
        const SPACING: f64 = 0.75;
        const REACH: f64 = 0.55;
        const HALF_DASH: f64 = 0.4;

        for x in -PROBES_EACH_WAY..PROBES_EACH_WAY {
            for z in -PROBES_EACH_WAY..PROBES_EACH_WAY {
                let offset = DVec2::new(x.into(), z.into()) * SPACING;
                let probe = ((car.position + offset) / SPACING).floor() * SPACING;
                let Some(from_wall) = arena.nearest_wall(probe, car.height, REACH) else {
                    continue;
                };
                let wall = probe - from_wall;
                let along = from_wall.perp().normalize_or_zero() * HALF_DASH;
                let from = lift(wall - along).with_y(car.height);
                let to = lift(wall + along).with_y(car.height);
                self.line(from, to, SOLID);
            }
        }
    }

    fn planar_car(&mut self, car: &planar::Car, arena: &dyn Arena, tuning: &Tuning) {
        /// The ray to the floor stops here over a bottomless drop.
        const LOWEST_FLOOR: f64 = -8.0;
        const METRES_PER_ACCELERATION: f64 = 0.12;

        let colour = if car.knock > 0.0 { CONTACT } else { BODY };
        self.hull(&car.hull(tuning), car.height, colour);

        let position = car.world_position();
        let floor = arena.floor(car.position, car.height).height;
        let ray_end = position.with_y(floor.max(LOWEST_FLOOR));
        self.line(position + DVec3::Y, ray_end, RAY);

        let centripetal = car.velocity.perp() * (car.yaw_rate * METRES_PER_ACCELERATION);
        self.line(position, position + lift(centripetal), FORCE);
    }

    fn hull(&mut self, hull: &Hull, height: f64, colour: Colour) {
        for centre in hull.centres {
            let centre = lift(centre).with_y(height);
            self.ring(centre, DQuat::IDENTITY, hull.radius, colour);
        }
    }

    fn highway(&mut self, own: CarRef, road: &Highway) {
        /// Bodies have no height in the simulation, and are drawn a metre tall.
        const HALF_HEIGHT: f64 = 0.5;
        const FORCE_PER_METRE: f64 = 6500.0;

        let car: &highway::car::Car = own.get();
        let journey: &Journey = own.get();
        for side in Side::BOTH {
            let edge_at = |metres| DVec3::new(journey.at(metres).edge(side).into(), 0.0, -metres);
            self.path(highway_samples(car).map(edge_at), SOLID);
        }

        let centre = DVec3::new(car.offset, HALF_HEIGHT, -car.metres);
        let half_size = DVec3::new(HALF_WIDTH, HALF_HEIGHT, HALF_LENGTH);
        let colour = if car.incident.is_some() {
            CONTACT
        } else {
            BODY
        };
        self.cuboid(centre, DQuat::IDENTITY, half_size, colour);

        let curve = f64::from(journey.at(car.metres).curve);
        let centrifugal = curve * car.speed * car.speed / FORCE_PER_METRE;
        self.line(centre, centre - DVec3::X * centrifugal, FORCE);

        for vehicle in highway::vehicles(own.race) {
            let size = &road.vehicles[vehicle.kind].spec;
            let centre = DVec3::new(vehicle.offset(journey), HALF_HEIGHT, -vehicle.metres);
            let half_size = DVec3::new(size.width / 2.0, HALF_HEIGHT, size.length / 2.0);
            self.cuboid(centre, DQuat::IDENTITY, half_size, SOLID);
        }
    }
}
