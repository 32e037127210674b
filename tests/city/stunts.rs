//! Port Neon's stunts, its loose props, and its fares' characters.

use std::sync::Arc;

use bevy::math::DVec2;
use overdraw::{
    content::city::character::Wish,
    sim::{
        Input, Race,
        city::{
            fares::{Cab, FareEvent, WaitingFares},
            mood::Line,
            scatter::Scattered,
        },
        events::EventKind,
        planar::Car,
    },
    world::{Course, city::TownRules},
};

use super::{launch, town};
use crate::support::{course, course_in, refusal, root, watch};

const CANAL_RUN_UP: [f64; 2] = [106.0, 209.0];
const MARKET_AISLE: [f64; 2] = [101.0, 272.0];

fn car(race: &Race) -> Car {
    *race.car(0).get()
}

fn put(race: &mut Race, at: [f64; 2], heading: DVec2, kmh: f64) {
    let mut car = race.car_mut::<Car>(0);
    *car = Car::standing(at.into(), heading);
    car.velocity = heading * (kmh / 3.6);
}

fn events(race: &mut Race, script: &str) -> Vec<EventKind> {
    watch(race, script, |race| Vec::from_iter(race.car(0).events())).concat()
}

fn scattered(race: &Race) -> usize {
    race.world
        .resource::<Scattered>()
        .slots
        .iter()
        .flatten()
        .count()
}

/// A cab that has just picked up a fare who wants this.
fn with_fare(city: &Arc<Course>, wish: Wish) -> Race {
    let TownRules::Taxi(taxi_world) = &town(city).game else {
        unreachable!()
    };
    let mut race = launch(city, [106.0, 138.0], DVec2::X, 0.0);
    let fare = &mut race.world.resource_mut::<WaitingFares>().into_inner().fares[0];
    fare.stop = DVec2::new(106.0, 138.0);
    fare.metres = 1000.0;
    while taxi_world.characters[fare.character(taxi_world).unwrap()].wants != wish {
        fare.stop.x += 0.001;
    }
    let heard = events(&mut race, "0-0.01 brake 0");
    assert!(
        heard
            .iter()
            .any(|event| matches!(event, EventKind::Shout(shout) if shout.line == Line::Hello))
    );
    race
}

fn stars(race: &Race) -> u32 {
    race.car(0).get::<Cab>().mood.stars
}

/// Steers for each place in turn, at its speed in km/h. Returns the car at each tick.
fn drive_through(race: &mut Race, places: &[([f64; 2], f64)]) -> Vec<Car> {
    let mut cars = Vec::new();
    for &(place, kmh) in places {
        while car(race).position.distance(place.into()) > 3.0 {
            let car = car(race);
            assert!(cars.len() < 6000, "never reached {place:?}: {car:?}");
            let steer = 2.0 * car.forward().angle_to(DVec2::from(place) - car.position);
            let excess = car.velocity.length() * 3.6 - kmh;
            race.step(&[Input::new(
                steer.clamp(-1.0, 1.0),
                f64::from(excess < 0.0),
                f64::from(excess > 5.0),
            )]);
            cars.push(car);
        }
    }
    cars
}

#[test]
fn every_cab_climbs_the_car_park_and_crosses_the_roofs() {
    for cab in ["cab", "scamp", "duchess"] {
        let city = course_in("city/port-neon", &[cab]);
        let mut race = launch(&city, [213.0, 345.0], DVec2::X, 0.0);
        let way = [
            ([245.0, 345.0], 25.0),
            ([250.0, 356.0], 25.0),
            ([250.0, 375.0], 25.0),
            ([240.0, 379.0], 25.0),
            ([223.0, 379.0], 25.0),
            ([217.0, 367.0], 25.0),
            ([228.0, 362.0], 25.0),
            ([430.0, 362.0], 200.0),
        ];
        let cars = drive_through(&mut race, &way);
        for roof in [276.0..320.0, 340.0..384.0] {
            let is_on_it =
                |car: &Car| roof.contains(&car.position.x) && !car.is_flying && car.height > 6.0;
            assert!(cars.iter().any(is_on_it), "{cab} {roof:?}");
        }
    }
}

#[test]
fn every_cab_jumps_the_canal_and_one_that_drops_into_it_is_fished_out() {
    for cab in ["cab", "scamp", "duchess"] {
        let city = course_in("city/port-neon", &[cab]);
        let mut race = launch(&city, CANAL_RUN_UP, DVec2::Y, 80.0);
        assert!(
            !events(&mut race, "0-2 throttle").contains(&EventKind::Respawn),
            "{cab}"
        );
        assert!(car(&race).position.y > 250.0, "{cab}");

        // It has crawled off the lip of the ramp.
        put(&mut race, [106.0, 230.0], DVec2::Y, 15.0);
        let mut falling = race.car_mut::<Car>(0);
        falling.height = 2.5;
        falling.is_flying = true;
        assert!(
            events(&mut race, "0-4 brake 0").contains(&EventKind::Respawn),
            "{cab}"
        );
    }
}

#[test]
fn stalls_scatter_slow_the_cab_a_little_and_stand_again_once_it_has_gone() {
    let mut race = launch(&course("city/port-neon"), MARKET_AISLE, DVec2::Y, 80.0);
    let heard = events(&mut race, "0-1.8 throttle");
    assert!(
        heard
            .iter()
            .any(|event| matches!(event, EventKind::Smash { .. }))
    );
    assert!(scattered(&race) >= 5);
    assert!(car(&race).velocity.length() * 3.6 > 50.0);

    put(&mut race, [458.0, 40.0], DVec2::Y, 0.0);
    events(&mut race, "0-0.1 brake 0");
    assert_eq!(scattered(&race), 0);
}

#[test]
fn rolling_back_through_a_smash_is_exact() {
    let mut race = launch(&course("city/port-neon"), MARKET_AISLE, DVec2::Y, 80.0);
    events(&mut race, "0-0.7 throttle");
    let snapshot = race.snapshot();
    let first = watch(&mut race, "0-2 throttle", Race::checksum);
    race.restore(&snapshot);
    assert_eq!(watch(&mut race, "0-2 throttle", Race::checksum), first);
}

#[test]
fn a_jump_earns_a_tip_and_pleases_one_fare_as_it_upsets_another() {
    let city = course("city/port-neon");
    for (wish, before, after) in [(Wish::Air, 0, 2), (Wish::Care, 3, 2)] {
        let mut race = with_fare(&city, wish);
        assert_eq!(stars(&race), before);
        put(&mut race, [275.0, 170.0], DVec2::X, 70.0);
        let heard = events(&mut race, "0-1.9 brake 0");
        let is_tip = |event: &EventKind| {
            matches!(event, EventKind::Fare(FareEvent::Jump { dollars: 8.., .. }))
        };
        assert!(heard.iter().any(is_tip), "{heard:?}");
        assert_eq!(stars(&race), after, "{wish:?}");
    }
}

#[test]
fn a_fare_who_wants_speed_pays_more_for_it() {
    let city = course("city/port-neon");
    let TownRules::Taxi(taxi_world) = &town(&city).game else {
        unreachable!()
    };
    let paid = |kmh: f64| {
        let mut race = with_fare(&city, Wish::Speed);
        for _ in 0..500 {
            put(&mut race, [234.0, 170.0], DVec2::X, kmh);
            race.step(&[Input::default()]);
        }
        let to = race.car(0).get::<Cab>().ride.unwrap().fare.to;
        put(
            &mut race,
            taxi_world.landmarks[to].stop.into(),
            DVec2::X,
            0.0,
        );
        events(&mut race, "0-0.01 brake 0");
        race.car(0).get::<Cab>().takings.fare_dollars
    };
    // Three stars add three fifths of the $90 that 1000 m cost.
    assert!(paid(110.0).abs_diff(paid(50.0) + 54) <= 1);
}

#[test]
fn a_shout_that_is_too_long_and_a_heap_of_props_are_refused() {
    let city = std::fs::read_to_string(root().join("maps/city/port-neon.ron")).unwrap();
    let wordy = city.replace("Sick air!", "That was a remarkably long jump!");
    assert!(refusal(wordy).contains("expected 1 to 24 letters"));
    let heap = "pieces: [Props(model: \"city_cone\", from: (2, 2), to: (3, 3), count: 200),";
    assert!(refusal(city.replacen("pieces: [", heap, 1)).contains("past the limit of 128"));
}
