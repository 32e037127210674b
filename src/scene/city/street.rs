//! The life of a city's streets: traffic, its lights, people and fares.

use bevy::math::{DVec2, IVec2, Vec3Swizzles, ops};

use super::{PoolStyle, Thing, View};
use crate::{
    content::Colour,
    sim::{
        CarRef,
        city::{
            fares::{Cab, STOP_METRES, WaitingFares},
            people::Person,
            traffic::{Vehicle, is_green},
        },
        state::Kind,
    },
    world::city::{
        Rank,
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

/// `lead` is how many seconds the race has run ahead of the moment shown.
pub fn show(view: &mut View, own: CarRef, rank: &Rank, lead: f64, seconds: f32) {
    let race = own.race;
    let cab: &Cab = own.get();
    let town = view.town;
    let waiting = race.world.resource::<WaitingFares>();
    let person = |number: usize, at, forward| {
        Thing::new(rank.people[number % rank.people.len()], at, forward)
    };
    let marker = |at: DVec2, colour: Colour, scale: f32| {
        let thing = Thing::new(
            rank.marker,
            at,
            crate::sim::planar::forward(f64::from(seconds) * 2.5),
        );
        Thing {
            position: thing.position.with_y(2.6 + 0.25 * ops::sin(seconds * 5.0)),
            scale,
            glow: Some(colour),
            ..thing
        }
    };
    if let Some(ride) = cab.ride {
        let stop = rank.landmarks[ride.fare.to].1;
        view.mark(
            stop.as_vec2(),
            STOP_METRES as f32,
            PoolStyle::Ring(GOAL_COLOUR),
            0.9,
        );
        view.show(Thing {
            is_ghost: true,
            ..marker(stop, GOAL_COLOUR, 2.6)
        });
    }
    for fare in waiting.fares.iter().filter(|_| cab.ride.is_none()) {
        let (colour, waving) = (
            FARE_COLOURS[fare.length_class()],
            person(fare.to, fare.stands, (fare.stop - fare.stands).normalize()),
        );
        view.mark(
            fare.stop.as_vec2(),
            STOP_METRES as f32,
            PoolStyle::Ring(colour),
            0.9,
        );
        view.show(Thing {
            position: waving.position.with_y(0.3 * ops::sin(seconds * 7.0).abs()),
            glow: Some(Colour::WHITE),
            ..waving
        });
        view.show(marker(
            fare.stands,
            colour,
            1.0 + 0.4 * fare.length_class() as f32,
        ));
    }
    for vehicle in race.pooled::<Vehicle>(Kind::Traffic) {
        let figures = town.cars[1 + vehicle.number as usize % (town.cars.len() - 1)];
        view.show_car(
            Thing::new(
                figures[usize::from(vehicle.is_braking)],
                vehicle.position - vehicle.forward * (vehicle.speed * lead),
                vehicle.forward,
            ),
            &[[3.5, 3.5]],
        );
    }
    let nearest = rank.streets.nearest_junction(view.eye.xz().as_dvec2());
    for number in [-2, -1, 1, 2]
        .into_iter()
        .flat_map(|step| [IVec2::X * step, IVec2::Y * step])
        .chain([IVec2::ZERO])
        .map(|shift| nearest + shift)
        .filter(|&number| rank.streets.has(number))
    {
        for way in WAYS
            .into_iter()
            .filter(|&way| rank.streets.has(number - way))
        {
            let at = junction(number) + (way.perp() - way).as_dvec2() * (KERB + 1.0)
                - way.as_dvec2() * 3.0;
            view.show(Thing::new(
                rank.signals[usize::from(is_green(way, race.tick()))],
                at,
                -way.as_dvec2(),
            ));
        }
    }
    for walker in race.pooled::<Person>(Kind::Person) {
        let thing = person(walker.number as usize, walker.position, walker.forward);
        let height =
            4.0 * walker.leap * (1.0 - walker.leap) + 0.06 * libm::sin(walker.round * 190.0).abs();
        view.show(Thing {
            position: thing.position.with_y(height as f32),
            ..thing
        });
    }
}
