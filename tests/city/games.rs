//! Taxi shifts, traffic and kart races, on the shipped maps.

use std::sync::Arc;

use bevy::math::DVec2;
use overdraw::{
    content::map::Mode,
    sim::{
        Input, Race, Rivals, Setup,
        city::traffic::Vehicle,
        driver::{self, Skill},
        state::EntityKind,
    },
    store::records::Records,
    world::{Course, city::TownRules},
};
use rayon::prelude::*;

use super::{town, wall};
use crate::support::{finishers, follow, maps_of, race, refusal, root, shipped};

fn courses(wanted: impl Fn(&TownRules) -> bool) -> Vec<Arc<Course>> {
    let all = maps_of(Mode::City).into_iter().map(|id| shipped(&id).0);
    let courses: Vec<_> = all.filter(|course| wanted(&town(course).game)).collect();
    assert!(!courses.is_empty());
    courses
}

fn circuits() -> Vec<Arc<Course>> {
    courses(|game| matches!(game, TownRules::Karts(_)))
}

fn free_drives() -> Vec<Arc<Course>> {
    courses(|game| matches!(game, TownRules::Taxi(taxi_world) if taxi_world.shift.is_none()))
}

#[test]
fn the_route_follower_earns_each_shifts_target_whatever_the_seed() {
    for course in
        courses(|game| matches!(game, TownRules::Taxi(taxi_world) if taxi_world.shift.is_some()))
    {
        (100..116).into_par_iter().for_each(|seed| {
            let run = follow(&course, Skill::GOOD, seed);
            assert!(run.solo().finish_ms.is_some(), "{} {seed}", course.card.id);
        });
    }
}

#[test]
fn all_eight_karts_finish_every_circuit_whatever_the_seed() {
    assert!(circuits().len() >= 4);
    for course in circuits() {
        (100..108).into_par_iter().for_each(|seed| {
            assert_eq!(
                finishers(&course, Setup::new(&course, seed), 16_000),
                8,
                "{} {seed}",
                course.card.id
            );
        });
    }
}

#[test]
fn a_time_trial_has_one_kart_and_its_own_record() {
    let course = circuits().remove(0);
    let home = tempfile::tempdir().unwrap();
    let mut race = Race::new(&course, Setup::against(&course, Rivals::None, 0));
    let run = driver::drive(
        &mut race,
        &mut [driver::follower(&course, Skill::GOOD, 0).unwrap()],
        20_000,
        |_| {},
    );
    assert_eq!(race.cars().len(), 1);
    assert_eq!(run.verify(&course), Ok(()));

    let [races, trials] =
        [Rivals::Medium, Rivals::None].map(|rivals| Records::new(home.path()).against(rivals));
    assert!(trials.offer(&course, &run).unwrap());
    assert_eq!(races.best(&course).unwrap(), None);
    assert_eq!(trials.best(&course).unwrap(), Some(run));
}

#[test]
fn every_street_is_open_and_so_is_every_place_where_a_fare_gets_in_or_out() {
    for course in free_drives() {
        let town = town(&course);
        let TownRules::Taxi(taxi_world) = &town.game else {
            unreachable!()
        };
        assert!(town.size.min_element() * 8.0 >= 4096.0);
        assert!(taxi_world.landmarks.len() >= 12);

        let is_clear = |at: DVec2| town.geometry.nearest_wall(at, 1.2).is_none();
        assert!(
            taxi_world
                .landmarks
                .iter()
                .all(|landmark| is_clear(landmark.stop))
        );
        assert!(taxi_world.streets.thoroughfare().all(is_clear));
    }
}

#[test]
fn a_city_whose_street_is_blocked_is_refused() {
    let city = std::fs::read_to_string(root().join("maps/city/port-neon.ron")).unwrap();
    let barrier = format!("pieces: [{}", wall("Rect(at: (100, 0), size: (0.25, 20))"));
    assert!(refusal(city.replacen("pieces: [", &barrier, 1)).contains("blocks the street at ("));
}

#[test]
fn traffic_still_flows_after_an_hour_round_a_cab_parked_in_its_way() {
    free_drives().par_iter().for_each(check_flow_after_an_hour);
}

fn check_flow_after_an_hour(course: &Arc<Course>) {
    let mut race = race(course);
    for _ in 0..354_000 {
        race.step(&[Input::default()]);
    }

    // How far each vehicle goes in the hour's last minute.
    let mut metres = vec![0.0; race.pooled::<Vehicle>(EntityKind::Traffic).count()];
    for _ in 0..6000 {
        race.step(&[Input::default()]);
        let traffic = race.pooled::<Vehicle>(EntityKind::Traffic);
        for (sum, vehicle) in metres.iter_mut().zip(traffic) {
            *sum += vehicle.speed / 100.0;
        }
    }
    assert!(
        metres.len() >= 100 && metres.iter().all(|&metres| metres > 30.0),
        "{metres:?}"
    );
}
