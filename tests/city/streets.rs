//! Street networks: what is refused, the ways that they give, and their traffic.

use bevy::math::DVec2;
use overdraw::{
    sim::{
        Input, Race, Setup,
        city::{
            people::Person,
            traffic::{Lights, Vehicle, VehicleKind},
        },
        driver::{self, Skill},
        state::EntityKind,
    },
    world::{
        Course,
        city::{TaxiWorld, TownRules},
    },
};
use rayon::prelude::*;

use super::town;
use crate::support::{build, course, race, refusal};

const CITIES: [&str; 2] = ["city/port-neon", "city/bellwater"];
const SQUARE: &str = "(points: [(16, 16), (144, 16), (144, 144), (16, 144), (16, 16)])";

fn taxi_world(course: &Course) -> &TaxiWorld {
    let TownRules::Taxi(taxi_world) = &town(course).game else {
        panic!("not a city")
    };
    taxi_world
}

fn vehicles(race: &Race) -> impl Iterator<Item = &Vehicle> + Clone {
    race.pooled(EntityKind::Traffic)
}

/// A city of parks, with these streets and any further fields.
fn drawn(streets: &str, fields: &str) -> String {
    format!(
        "City(streets: [{streets}], zones: [(district: 'p', at: (0, 0))], traffic: [\"city_car\"],
        districts: {{'p': (form: Park, pavement: \"city_quay\", floor: \"city_lawn\")}},
        landmarks: [(name: \"A\", at: (40, 60)), (name: \"B\", at: (120, 100))], {fields})"
    )
}

#[test]
fn streets_make_a_junction_wherever_they_cross() {
    let diagonals =
        "(points: [(16, 16), (144, 144)]), (kind: Alley, points: [(144, 16), (16, 144)])";
    let course = build(&drawn(&format!("{SQUARE}, {diagonals}"), ""));
    let streets = &taxi_world(&course).streets;
    assert_eq!(streets.junctions.len(), 5);
    assert_eq!(streets.blocks.len(), 4);

    let metres = streets.distance(DVec2::splat(16.0), DVec2::splat(144.0));
    assert!((metres - 181.0).abs() < 0.5, "{metres}");
}

#[test]
fn a_network_that_cannot_be_built_or_driven_is_refused_with_the_reason() {
    let extra_streets = [
        ("(points: [(16, 16)])", "two `points`"),
        ("(points: [(16, 16), (144, 80)])", "at 45 degrees"),
        ("(points: [(16, 16), (80, 16)])", "lies along another"),
        ("(points: [(24, 16), (24, 144)])", "is too short"),
        (
            "(points: [(80, 16), (80, 80)])",
            "at (80, 80) is a dead end",
        ),
        (
            "(points: [(80, 16), (80, 80), (144, 80)])",
            "at (80, 80) bends into a block",
        ),
        (
            "(points: [(144, 16), (208, 16), (208, 80), (144, 80)])",
            "makes a dent",
        ),
        (
            "(points: [(300, 16), (400, 16), (400, 116), (300, 16)])",
            "is not joined",
        ),
        (
            "(points: [(80, 16), (80, 80)]), (kind: Alley, points: [(16, 80), (144, 80)])",
            "leads only to alleys",
        ),
    ];
    for (extra, reason) in extra_streets {
        let error = refusal(drawn(&format!("{SQUARE}, {extra}"), ""));
        assert!(
            error.contains(reason) && error.contains("`streets`"),
            "{error}"
        );
    }

    let tram = |line: &str| format!("tram: (model: \"city_tram\", line: [{line}])");
    let extra_fields = [
        ("plan: [\"pp\", \"pp\"]".into(), "not both"),
        (tram("(16, 16), (144, 16)"), "three junctions"),
        (
            tram("(16, 16), (144, 16), (144, 144)"),
            "no street with traffic",
        ),
        (
            tram("(16, 16), (144, 16), (80, 80)"),
            "no junction at (80, 80)",
        ),
        (tram("(16, 16), (144, 16), (16, 16)"), "turns back"),
    ];
    for (fields, reason) in extra_fields {
        let error = refusal(drawn(SQUARE, &fields));
        assert!(error.contains(reason), "{error}");
    }
}

#[test]
fn every_landmark_can_be_reached_from_every_fare_whichever_way_the_cab_faces() {
    for map in CITIES {
        let course = course(map);
        let city = taxi_world(&course);
        for link in &city.streets.links {
            for landmark in &city.landmarks {
                let from = link.fare_stop();
                let heading = link.line.direction;
                let end = city.streets.path(from, heading, landmark.stop).last();
                assert!(end.unwrap().distance(landmark.stop) < 0.01, "{map} {from}");

                let shortest = city.streets.distance(from, landmark.stop);
                let metres = city.streets.metres(from, heading, landmark.stop);
                assert!(
                    metres > shortest - 1.0 && metres < shortest + 800.0,
                    "{map} {from}: {metres} m, against {shortest}"
                );
            }
        }
    }
}

#[test]
fn the_streets_are_busy_with_cars_buses_trams_and_people() {
    for map in CITIES {
        let race = race(&course(map));
        assert!(vehicles(&race).count() >= 100, "{map}");
        assert_eq!(race.pooled::<Person>(EntityKind::Person).count(), 270);
        for kind in [VehicleKind::Bus, VehicleKind::Tram] {
            assert!(
                vehicles(&race).any(|vehicle| vehicle.kind == kind),
                "{map} {kind:?}"
            );
        }
    }
}

#[test]
fn traffic_keeps_clear_of_walls_and_of_itself_and_trams_keep_to_their_line() {
    CITIES.into_par_iter().for_each(|map| {
        let course = course(map);
        let tram_line = &taxi_world(&course).streets.tram_line;
        let mut race = race(&course);
        for _ in 0..600 {
            for _ in 0..20 {
                race.step(&[Input::default()]);
            }
            for (index, vehicle) in vehicles(&race).enumerate() {
                let at = vehicle.position;
                assert!(vehicle.kind != VehicleKind::Tram || tram_line.contains(&vehicle.link));
                for centre in vehicle.hull().centres {
                    let wall = town(&course).geometry.nearest_wall(centre, 0.8);
                    assert_eq!(wall, None, "{map} {at}");
                }
                for other in vehicles(&race).take(index) {
                    let gap = vehicle
                        .hull_near(other.position)
                        .separation(&other.hull_near(at))
                        .gap;
                    assert!(gap > -1.0, "{map} {vehicle:?} {other:?}");
                }
            }
        }
    });
}

#[test]
fn a_junction_is_green_for_each_street_in_turn_and_never_for_two_that_cross() {
    let course = course("city/bellwater");
    let streets = &taxi_world(&course).streets;
    let tuning = &town(&course).tuning.traffic;
    for (index, junction) in streets.junctions.iter().enumerate() {
        let entries = Vec::from_iter(streets.traffic_entries(index));
        let mut green_ticks = vec![0; entries.len()];
        for tick in (0..10_800).step_by(10) {
            let lights = Lights::at(tick, tuning);
            let is_green = |entry: usize| lights.is_green(streets, entry);
            for (ticks, &entry) in green_ticks.iter_mut().zip(&entries) {
                *ticks += 10 * u32::from(is_green(entry));
                let crosses = |other: usize| {
                    let [one, other] =
                        [entry, other].map(|link| streets.links[link].line.direction);
                    one.dot(other).abs() < 0.5
                };
                let clashes = entries
                    .iter()
                    .any(|&other| is_green(other) && crosses(other));
                assert!(junction.phase_count == 0 || !(is_green(entry) && clashes));
            }
        }
        assert!(
            green_ticks.iter().all(|&ticks| ticks >= 1800),
            "{green_ticks:?}"
        );
    }
}

#[test]
fn four_cabs_all_deliver_fares_in_bellwater_and_none_is_wedged() {
    let course = course("city/market-morning");
    (0..2).into_par_iter().for_each(|seed| {
        let mut race = Race::new(&course, Setup::new(&course, seed).with_players(4));
        let mut drivers = driver::followers(&course, &race.setup, Skill::GOOD).unwrap();
        driver::drive(&mut race, &mut drivers, 11_000, |_| {});
        for cab in race.players() {
            assert!(cab.progress().score > Some(50_000), "{seed}");
            assert!(cab.progress().respawns <= 4, "{seed}");
        }
    });
}
