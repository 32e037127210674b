//! Adds a taxi shift's street life to its view: fares, traffic, traffic lights and pedestrians.

use bevy::math::{DVec2, IVec2, Vec3Swizzles, ops};

use super::{
    ModelInstance, Pool, PoolStyle, View,
    cars::{TRAFFIC_HEADLIGHTS, add_car},
};
use crate::{
    content::Colour,
    scene::Moment,
    sim::{
        CarRef, Race,
        city::{
            fares::{Cab, STOP_METRES, WaitingFares},
            people::Person,
            traffic::{Vehicle, is_green},
        },
        planar::forward,
        state::EntityKind,
    },
    world::city::{
        TaxiWorld,
        streets::{KERB, WAYS, junction},
    },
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
    add_traffic(view, race, moment.lag_seconds());
    add_traffic_lights(view, taxi_world, race.tick());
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
fn add_traffic(view: &mut View, race: &Race, lag_seconds: f64) {
    // The first model is the cab.
    let models = &view.town.traffic;
    for vehicle in race.pooled::<Vehicle>(EntityKind::Traffic) {
        let model = models[vehicle.number as usize % models.len()];
        let figure = model[usize::from(vehicle.is_braking)];
        let position = vehicle.position - vehicle.forward * (vehicle.speed * lag_seconds);
        add_car(
            view,
            ModelInstance::new(figure, position, vehicle.forward),
            TRAFFIC_HEADLIGHTS,
        );
    }
}

/// Adds those of the junction nearest to the camera, and of the next two in each direction.
fn add_traffic_lights(view: &mut View, taxi_world: &TaxiWorld, tick: u32) {
    let nearest = taxi_world
        .streets
        .nearest_junction(view.eye.xz().as_dvec2());
    for blocks in [-2, -1, 1, 2] {
        for axis in IVec2::AXES {
            add_junction_lights(view, taxi_world, nearest + axis * blocks, tick);
        }
    }
    add_junction_lights(view, taxi_world, nearest, tick);
}

/// A light stands on the right of each street that enters a junction, and faces its traffic.
fn add_junction_lights(view: &mut View, taxi_world: &TaxiWorld, number: IVec2, tick: u32) {
    const FROM_KERB_METRES: f64 = 1.0;
    const BEFORE_CORNER_METRES: f64 = 3.0;

    if !taxi_world.streets.has(number) {
        return;
    }
    for way in WAYS {
        if taxi_world.streets.has(number - way) {
            let to_corner = (way.perp() - way).as_dvec2() * (KERB + FROM_KERB_METRES);
            let position = junction(number) + to_corner - way.as_dvec2() * BEFORE_CORNER_METRES;
            let figure = taxi_world.signals[usize::from(is_green(way, tick))];
            view.add_model(ModelInstance::new(figure, position, -way.as_dvec2()));
        }
    }
}

fn add_pedestrians(view: &mut View, race: &Race, taxi_world: &TaxiWorld) {
    const BOB_METRES: f64 = 0.06;
    /// The phase of a walk along one side of a block.
    const BOB_RADIANS_PER_SIDE: f64 = 190.0;

    for walker in race.pooled::<Person>(EntityKind::Person) {
        // A leap out of a car's way is a parabola one metre high.
        let leap = 4.0 * walker.leap * (1.0 - walker.leap);
        let bob = BOB_METRES * libm::sin(walker.round * BOB_RADIANS_PER_SIDE).abs();
        let model = person(
            taxi_world,
            walker.number as usize,
            walker.position,
            walker.forward,
        );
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
