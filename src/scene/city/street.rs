//! Adds a taxi shift's street life to its view: fares, traffic, traffic lights and pedestrians.

use bevy::math::{DVec2, Vec3Swizzles, ops};

use super::{
    ModelInstance, Pool, PoolStyle, View,
    cars::{TRAFFIC_HEADLIGHTS, add_car, animation_of},
};
use crate::{
    content::{Colour, planar::Tuning},
    scene::Moment,
    sim::{
        CarRef, Race,
        city::{
            fares::{Cab, STOP_METRES, WaitingFares},
            people::Person,
            traffic::{Lights, Vehicle, VehicleKind},
        },
        planar::forward,
        state::EntityKind,
    },
    world::city::{TaxiWorld, streets::reverse},
};

/// For short, middling and long rides. The longer the ride, the larger its marker too.
pub const FARE_COLOURS: [Colour; 3] = [
    Colour::hex(0x58f078),
    Colour::hex(0xffd23c),
    Colour::hex(0xff5a48),
];
pub const GOAL_COLOUR: Colour = Colour::hex(0x38f0ff);

pub(super) fn add(view: &mut View, own: CarRef, taxi_world: &TaxiWorld, moment: &Moment) {
    let race = own.race;
    let animation_seconds = if moment.is_calm { 0.0 } else { moment.seconds };

    match own.get::<Cab>().ride {
        Some(ride) => {
            let stop = &taxi_world.landmarks[ride.fare.to].stop;
            add_destination(view, taxi_world, *stop, animation_seconds);
        }
        None => add_waiting_fares(view, race, taxi_world, animation_seconds),
    }
    add_traffic(view, race, taxi_world, moment.lag_seconds());
    let tuning: &Tuning = race.car(0).tuning();
    add_traffic_lights(view, taxi_world, Lights::at(race.tick(), &tuning.traffic));
    add_pedestrians(view, race, taxi_world);
}

fn add_destination(view: &mut View, taxi_world: &TaxiWorld, stop: DVec2, seconds: f32) {
    const MARKER_SCALE: f32 = 2.6;

    view.add_decal(stop_ring(stop, GOAL_COLOUR));
    view.add_model(ModelInstance {
        scale: MARKER_SCALE,
        is_ghost: true,
        ..marker(taxi_world, stop, GOAL_COLOUR, seconds)
    });
}

/// Each fare jumps up and down beside a ring to stop in, under a marker.
fn add_waiting_fares(view: &mut View, race: &Race, taxi_world: &TaxiWorld, seconds: f32) {
    const JUMP_METRES: f32 = 0.3;
    const JUMP_RATE: f32 = 7.0;
    const MARKER_GROWTH_PER_CLASS: f32 = 0.4;

    let jump_height = JUMP_METRES * ops::sin(seconds * JUMP_RATE).abs();
    for fare in &race.world.resource::<WaitingFares>().fares {
        let colour = FARE_COLOURS[fare.length_class()];
        let to_street = (fare.stop - fare.stands).normalize();

        view.add_decal(stop_ring(fare.stop, colour));
        let mut model = person(taxi_world, fare.to, fare.stands, to_street).at_height(jump_height);
        model.glow = Some(Colour::WHITE);
        if let Some(character) = fare.character(taxi_world) {
            model.figure = taxi_world.character_figures[character];
        }
        view.add_model(model);
        view.add_model(ModelInstance {
            scale: 1.0 + MARKER_GROWTH_PER_CLASS * fare.length_class() as f32,
            ..marker(taxi_world, fare.stands, colour, seconds)
        });
    }
}

/// `lag_seconds` is how far the race has run ahead of the moment shown.
fn add_traffic(view: &mut View, race: &Race, taxi_world: &TaxiWorld, lag_seconds: f64) {
    let cars = &view.town.traffic;
    let buses = &taxi_world.buses;
    for vehicle in race.pooled::<Vehicle>(EntityKind::Traffic) {
        let number = vehicle.number as usize;
        let figure = match (vehicle.kind, taxi_world.tram) {
            (VehicleKind::Tram, Some(tram)) => tram,
            (VehicleKind::Bus, _) => buses[number % buses.len()],
            _ => cars[number % cars.len()][usize::from(vehicle.is_braking)],
        };
        let position = vehicle.position - vehicle.forward * (vehicle.speed * lag_seconds);
        let model = ModelInstance {
            animation: animation_of(vehicle.speed, 0.0, view.seconds),
            ..ModelInstance::new(figure, position, vehicle.forward)
        };
        add_car(view, model, TRAFFIC_HEADLIGHTS);
    }
}

/// A light stands on the right of each street that enters a junction, and faces its traffic.
fn add_traffic_lights(view: &mut View, taxi_world: &TaxiWorld, lights: Lights) {
    const RANGE_METRES: f64 = 140.0;
    const FROM_KERB_METRES: f64 = 1.0;
    const BEFORE_MOUTH_METRES: f64 = 4.0;

    let streets = &taxi_world.streets;
    let eye = view.eye.xz().as_dvec2();
    for (index, junction) in streets.junctions.iter().enumerate() {
        let is_near = junction.position.distance_squared(eye) < RANGE_METRES * RANGE_METRES;
        if !is_near || junction.phase_count == 0 {
            continue;
        }
        for entry in streets.traffic_entries(index) {
            let outward = &streets.links[reverse(entry)];
            let kerbside = outward
                .line
                .offset(-outward.section().kerb - FROM_KERB_METRES);
            let position = kerbside.point(outward.mouth_metres + BEFORE_MOUTH_METRES);
            let figure = taxi_world.signals[usize::from(lights.is_green(streets, entry))];
            view.add_model(ModelInstance::new(figure, position, outward.line.direction));
        }
    }
}

fn add_pedestrians(view: &mut View, race: &Race, taxi_world: &TaxiWorld) {
    const BOB_METRES: f64 = 0.06;
    const BOB_RADIANS_PER_METRE: f64 = 4.0;

    for walker in race.pooled::<Person>(EntityKind::Person) {
        // A leap out of a car's way is a parabola one metre high.
        let leap = 4.0 * walker.leap * (1.0 - walker.leap);
        let bob = BOB_METRES * libm::sin(walker.along * BOB_RADIANS_PER_METRE).abs();
        let mut model = person(
            taxi_world,
            walker.number as usize,
            walker.position,
            walker.forward,
        );
        // Their legs keep pace with the ground that they cover, at a metre for each second of their motions.
        model.animation.clock = Some(walker.along.abs() as f32);
        view.add_model(model.at_height((leap + bob) as f32));
    }
}

/// `variant` is any number, and chooses among the models.
fn person(
    taxi_world: &TaxiWorld,
    variant: usize,
    position: DVec2,
    forward: DVec2,
) -> ModelInstance {
    ModelInstance::new(
        taxi_world.people[variant % taxi_world.people.len()],
        position,
        forward,
    )
}

/// A marker that spins and bobs in the air. Its rates are in radians a second.
fn marker(taxi_world: &TaxiWorld, position: DVec2, colour: Colour, seconds: f32) -> ModelInstance {
    const SPIN_RATE: f64 = 2.5;
    const HEIGHT: f32 = 2.6;
    const BOB_METRES: f32 = 0.25;
    const BOB_RATE: f32 = 5.0;

    let facing = forward(f64::from(seconds) * SPIN_RATE);
    let height = HEIGHT + BOB_METRES * ops::sin(seconds * BOB_RATE);
    ModelInstance {
        glow: Some(colour),
        ..ModelInstance::new(taxi_world.marker, position, facing).at_height(height)
    }
}

/// The circle within which a cab must stop.
fn stop_ring(stop: DVec2, colour: Colour) -> Pool {
    Pool {
        at: stop.as_vec2(),
        radius: STOP_METRES as f32,
        style: PoolStyle::Ring(colour),
        strength: 0.9,
    }
}
