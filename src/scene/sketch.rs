//! Lines in the world, for the overlays and the editor.

use std::f64::consts::TAU;

use bevy::math::{DQuat, DVec2, DVec3, Vec3, Vec3Swizzles};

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
        planar::{self, forward, lift},
        progress::RaceGate,
        rally::LooseProp,
        state::Kind,
        stunt::{
            self,
            body::{BALLS, RADIUS},
            car::{MOUNTS, RIDE_HEIGHT},
        },
    },
    world::{Terrain, arena::Arena, city::Game},
};

const SOLID: Colour = Colour::hex(0x50e8ff);
const BODY: Colour = Colour::WHITE;
const RAY: Colour = Colour::hex(0xffe040);
const FORCE: Colour = Colour::hex(0xff50d0);
const VELOCITY: Colour = Colour::hex(0x60ff80);
const CONTACT: Colour = Colour::hex(0xff4030);

#[derive(Clone, Debug, Default)]
pub struct Sketch {
    /// They show through everything.
    pub lines: Vec<([DVec3; 2], Colour)>,
    /// See-through faces, in the stunt mode.
    pub faces: Vec<([Vec3; 4], Colour)>,
}

impl Sketch {
    pub fn line(&mut self, from: DVec3, to: DVec3, colour: Colour) {
        self.lines.push(([from, to], colour));
    }

    pub fn path(&mut self, points: impl IntoIterator<Item = DVec3>, colour: Colour) {
        points.into_iter().reduce(|from, to| {
            self.line(from, to, colour);
            to
        });
    }

    pub fn cuboid(&mut self, centre: DVec3, rotation: DQuat, half: DVec3, colour: Colour) {
        for (axis, [a, b]) in (0..3).flat_map(|axis| {
            [[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]].map(|signs| (axis, signs))
        }) {
            let [along, first, second] =
                [0, 1, 2].map(|turn| DVec3::AXES[(axis + turn) % 3] * half);
            let [from, to] =
                [-along, along].map(|end| centre + rotation * (end + first * a + second * b));
            self.line(from, to, colour);
        }
    }

    fn ring(&mut self, centre: DVec3, rotation: DQuat, radius: f64, colour: Colour) {
        self.path(
            (0..=12).map(|step| {
                centre + rotation * lift(forward(TAU * f64::from(step) / 12.0) * radius)
            }),
            colour,
        );
    }

    fn cross(&mut self, at: DVec3, size: f64, colour: Colour) {
        DVec3::AXES
            .into_iter()
            .for_each(|axis| self.line(at - axis * size, at + axis * size, colour));
    }

    /// Solids are cyan, bodies white, rays yellow, forces pink, the next quarter second green, and knocks red.
    pub fn collision(own: CarRef) -> Self {
        let race = own.race;
        let (mut sketch, motion) = (Self::default(), own.motion());
        match &race.course.terrain {
            Terrain::Stunt(track) => {
                let small = track
                    .collider
                    .around(motion.pose.position, 18.0)
                    .into_iter()
                    .filter(|[a, b, _]| a.distance(*b) < 1000.0);
                small.for_each(|[a, b, c]| sketch.path([a, b, c, a], SOLID));
                sketch.stunt_car(own.get(), track.tuning.suspension.sag_metres);
            }
            Terrain::Highway(road) => sketch.highway(own, road),
            Terrain::City(town) => sketch.planar(own, &**town, &town.tuning),
            Terrain::Rally(rally_world) => {
                sketch.planar(own, &*rally_world.land, &rally_world.tuning)
            }
        }
        sketch.line(
            motion.pose.position,
            motion.pose.position + motion.velocity * 0.25,
            VELOCITY,
        );
        sketch
    }

    fn stunt_car(&mut self, car: &stunt::car::Car, sag_metres: f64) {
        let (place, up) = (
            |local: DVec3| car.pose.position + car.pose.rotation * local,
            car.pose.up(),
        );
        BALLS
            .into_iter()
            .for_each(|ball| self.ring(place(ball), car.pose.rotation, RADIUS, BODY));
        for (mount, wheel) in MOUNTS.map(place).into_iter().zip(car.wheels) {
            let foot = mount - up * wheel.reach;
            self.line(mount, foot, RAY);
            if wheel.surface.is_some() {
                self.cross(foot, 0.15, RAY);
                self.line(
                    mount,
                    mount
                        + up * (0.6 * (RIDE_HEIGHT + sag_metres - wheel.reach) / sag_metres)
                            .clamp(-1.0, 4.0),
                    FORCE,
                );
            }
        }
        self.line(
            car.pose.position,
            car.pose.position + car.spin.cross(car.velocity) * 0.08,
            FORCE,
        );
        car.knock
            .inspect(|knock| self.cross(knock.at, 0.6, CONTACT));
    }

    fn planar(&mut self, own: CarRef, arena: &dyn Arena, tuning: &crate::content::planar::Tuning) {
        let race = own.race;
        let own: &planar::Car = own.get();
        // The walls are found by asking, as a car does.
        for at in (-60..60)
            .flat_map(|x| {
                (-60..60)
                    .map(move |z| (own.position + DVec2::new(x.into(), z.into()) * 0.75) / 0.75)
            })
            .map(|at| at.floor() * 0.75)
        {
            if let Some(away) = arena.nearest_wall(at, own.height, 0.55) {
                let [wall, along] = [at - away, away.perp().normalize_or_zero() * 0.4];
                self.line(
                    lift(wall - along).with_y(own.height),
                    lift(wall + along).with_y(own.height),
                    SOLID,
                );
            }
        }
        for car in race.cars().map(|car| car.get::<planar::Car>()) {
            let (hull, colour) = (
                car.hull(tuning),
                if car.knock > 0.0 { CONTACT } else { BODY },
            );
            hull.centres.into_iter().for_each(|centre| {
                self.ring(
                    lift(centre).with_y(car.height),
                    DQuat::IDENTITY,
                    hull.radius,
                    colour,
                )
            });
            let floor = arena.floor(car.position, car.height).height.max(-8.0);
            self.line(
                car.world_position() + DVec3::Y,
                car.world_position().with_y(floor),
                RAY,
            );
            self.line(
                car.world_position(),
                car.world_position() + lift(car.velocity.perp() * (car.yaw_rate * 0.12)),
                FORCE,
            );
        }
        let traffic = race.pooled::<Vehicle>(Kind::Traffic);
        let loose = race.each::<LooseProp>(Kind::Prop);
        let hulls = traffic
            .map(|vehicle| vehicle.hull())
            .chain(loose.map(|thing| thing.hull()));
        for hull in hulls.filter(|hull| hull.centres[1].distance(own.position) < 70.0) {
            hull.centres
                .into_iter()
                .for_each(|centre| self.ring(lift(centre), DQuat::IDENTITY, hull.radius, SOLID));
        }
    }

    fn highway(&mut self, own: CarRef, road: &crate::world::highway::Highway) {
        let (car, journey): (&highway::car::Car, &Journey) = (own.get(), own.get());
        for side in Side::BOTH {
            self.path(
                ahead_on(car)
                    .map(|metres| DVec3::new(journey.at(metres).edge(side).into(), 0.0, -metres)),
                SOLID,
            );
        }
        let (at, half) = (
            DVec3::new(car.offset, 0.5, -car.metres),
            DVec3::new(highway::car::HALF_WIDTH, 0.5, highway::car::HALF_LENGTH),
        );
        self.cuboid(
            at,
            DQuat::IDENTITY,
            half,
            if car.incident.is_some() {
                CONTACT
            } else {
                BODY
            },
        );
        self.line(
            at,
            at - DVec3::X
                * (f64::from(journey.at(car.metres).curve) * car.speed * car.speed / 6500.0),
            FORCE,
        );
        for vehicle in highway::vehicles(own.race) {
            let size = &road.vehicles[vehicle.kind].0;
            self.cuboid(
                DVec3::new(vehicle.offset(journey), 0.5, -vehicle.metres),
                DQuat::IDENTITY,
                DVec3::new(size.width, 1.0, size.length) / 2.0,
                SOLID,
            );
        }
    }

    /// The way is green, its edges cyan, gates yellow until they are passed, and each driver's target pink.
    pub fn route(own: CarRef) -> Self {
        let race = own.race;
        let (mut sketch, at) = (Self::default(), own.motion().pose.position);
        if let Some(route) = race.course.route() {
            for index in (0..route.points.len())
                .filter(|&index| route.points[index].position.distance(at) < 160.0)
            {
                for (side, colour) in [(-1.0, SOLID), (1.0, SOLID), (0.0, VELOCITY)] {
                    let [from, to] = [index, route.ahead(index, 1)].map(|index| {
                        let point = &route.points[index];
                        point.position
                            + route.forward(index).cross(point.up) * (side * point.half_width)
                    });
                    sketch.line(from, to, colour);
                }
            }
        }
        let fixed_gates = race
            .world
            .iter_entities()
            .filter_map(|entity| entity.get::<RaceGate>());
        let own_gate = match &race.course.terrain {
            Terrain::Highway(road) => {
                highway::next_gate(&race.course, road, own.get(), own.progress())
            }
            _ => None,
        };
        for RaceGate { number, gate, .. } in fixed_gates.chain(&own_gate) {
            let colour = if own.progress().awaits(*number, gate) {
                RAY
            } else {
                BODY
            };
            sketch.cuboid(
                gate.centre,
                gate.rotation,
                gate.half_size.min(DVec3::new(30.0, 4.0, 30.0)),
                colour,
            );
        }
        for (car, rival) in race
            .cars()
            .filter(|car| !car.is_player())
            .map(|car| (car.get::<planar::Car>(), car.get::<Rival>()))
        {
            sketch.aim(car.world_position(), rival.target());
        }
        if let (Terrain::City(town), Some(cab)) = (&race.course.terrain, own.try_get::<Cab>())
            && let Game::Taxi(rank) = &town.game
        {
            let path = rank.streets.path(
                at.xz(),
                own.motion().pose.forward().xz(),
                cab.goal(race.world.resource::<WaitingFares>(), rank, at.xz()),
            );
            sketch.path(path.map(lift), VELOCITY);
            for vehicle in race.pooled::<Vehicle>(Kind::Traffic) {
                sketch.aim(
                    lift(vehicle.position),
                    lift(vehicle.position + vehicle.forward * (3.0 + vehicle.speed)),
                );
            }
        }
        if let Some(journey) = own.try_get::<Journey>() {
            for half in 0..2 {
                sketch.path(
                    ahead_on(own.get()).map(|metres| {
                        DVec3::new(journey.at(metres).centres[half].into(), 0.0, -metres)
                    }),
                    VELOCITY,
                );
            }
            for vehicle in highway::vehicles(own.race) {
                let (from, shift) = (
                    DVec3::new(vehicle.offset(journey), 0.0, -vehicle.metres),
                    vehicle.signal().map_or(0.0, Side::sign),
                );
                sketch.aim(from, from + DVec3::new(3.5 * shift, 0.0, -vehicle.speed));
            }
        }
        sketch
    }

    fn aim(&mut self, from: DVec3, target: DVec3) {
        self.line(from, target, FORCE);
        self.cross(target, 0.5, FORCE);
    }
}

fn ahead_on(car: &highway::car::Car) -> impl Iterator<Item = f64> {
    (-1..80).map(|step| car.metres + 3.0 * f64::from(step))
}
