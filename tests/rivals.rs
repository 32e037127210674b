//! The seven rivals: who they are, and that they race fairly.

use std::collections::BTreeSet;

use overdraw::sim::{
    Input, MAX_SEATS, Race, Rivals, Setup,
    classification::{Competitor, classify},
    driver::{self, PATIENCE_TICKS, Skill},
    events::EventKind,
};

use crate::support::{course, course_in, follow_in};

const MAPS: [&str; 3] = ["highway/palm-coast", "city/meadow-ring", "rally/pine-loop"];

#[test]
fn seven_named_rivals_in_mixed_cars_fight_and_come_home() {
    for map in MAPS {
        let course = course(map);
        let setup = Setup::against(&course, Rivals::Medium, 1);
        let mut drivers = driver::followers(&course, &setup, Skill::GOOD).unwrap();
        let mut race = Race::new(&course, setup);
        let mut orders = BTreeSet::new();
        let mut knocks = 0;
        let run = driver::drive(&mut race, &mut drivers, PATIENCE_TICKS, |race| {
            let rivals = race.cars().filter(|car| !car.is_player());
            let mut order: Vec<_> = rivals
                .clone()
                .map(|car| (car.progress().place, car.index))
                .collect();
            order.sort();
            orders.insert(Vec::from_iter(order.into_iter().map(|(_, car)| car)));
            let events = rivals.flat_map(|car| car.events());
            knocks += events
                .filter(|event| matches!(event, EventKind::Hit { .. }))
                .count();
        });
        assert!(
            orders.len() > 3 && knocks > 0,
            "{map}: {} orders, {knocks} knocks",
            orders.len()
        );
        assert_eq!(run.verify(&course), Ok(()));

        let placings = classify(&race, &[]);
        assert!(
            placings
                .iter()
                .all(|placing| placing.score_or_time.is_some()),
            "{map}"
        );
        assert!(placings.is_sorted_by_key(|placing| placing.score_or_time));
        let own = placings
            .iter()
            .find(|placing| placing.who.is_player())
            .unwrap();
        assert_eq!(Some(own.place), run.solo().place);
        let names = BTreeSet::from_iter(placings.iter().map(|placing| &placing.name));
        let liveries = BTreeSet::from_iter(placings.iter().map(|placing| &placing.livery.name));
        let cars = BTreeSet::from_iter(placings.iter().map(|placing| &placing.car_title));
        assert_eq!(
            [names.len(), liveries.len(), cars.len()],
            [MAX_SEATS, MAX_SEATS, 3]
        );
    }
}

/// A rival that cheated would go faster when it was behind, or wait when it was ahead.
#[test]
fn a_leading_rival_takes_no_notice_of_how_far_back_the_player_is() {
    let course = course("rally/pine-loop");
    let winning_time = |input: Input| {
        let mut race = Race::new(&course, Setup::against(&course, Rivals::Hard, 0));
        // Before the first rival comes round to lap the player.
        for _ in 0..1800 {
            race.step(&[input]);
        }
        race.cars()
            .filter_map(|car| car.progress().splits_ms.get(1).copied())
            .min()
            .unwrap()
    };
    assert_eq!(
        winning_time(Input::default()),
        winning_time(Input::new(0.0, 0.2, 0.0))
    );
}

#[test]
fn harder_rivals_are_faster() {
    for map in MAPS {
        let course = course(map);
        let total_time = |rivals: Rivals| {
            let setup = Setup::against(&course, rivals, 0);
            let mut drivers = driver::followers(&course, &setup, Skill::GOOD).unwrap();
            let mut race = Race::new(&course, setup);
            driver::drive(&mut race, &mut drivers, PATIENCE_TICKS, |_| {});
            let placings = classify(&race, &[])
                .into_iter()
                .filter(|placing| !placing.who.is_player());
            placings
                .map(|placing| placing.score_or_time.unwrap())
                .sum::<u32>()
        };
        let [easy, medium, hard] = [Rivals::Easy, Rivals::Medium, Rivals::Hard].map(total_time);
        assert!(
            easy > medium && medium > hard,
            "{map}: {easy}, {medium}, {hard}"
        );
    }
}

#[test]
fn the_grid_follows_the_standings() {
    let order = [3, 0, 6, 5, 4, 2, 1].map(Competitor::Rival);
    let order = [&order[..2], &[Competitor::Player(0)], &order[2..]].concat();
    for map in MAPS {
        let course = course(map);
        let setup = Setup::against(&course, Rivals::Easy, 0).with_grid(&order, &course.card);
        let race = Race::new(&course, setup.clone());
        let mut cars: Vec<_> = race.cars().collect();
        cars.sort_by_key(|car| car.progress().place);
        assert_eq!(
            Vec::from_iter(cars.iter().map(|&car| Competitor::in_car(car))),
            order
        );

        let pose = |place: usize| cars[place].motion().pose;
        assert!(
            (pose(0).position - pose(7).position).dot(pose(7).forward()) > 10.0,
            "{map}"
        );
        assert_eq!(
            follow_in(&course, setup, Skill::GOOD).verify(&course),
            Ok(())
        );
    }
}

#[test]
fn each_further_player_takes_the_place_of_the_slowest_rival() {
    let course = course_in("rally/pine-loop", &["terrier"; 4]);
    let race = Race::new(&course, Setup::new(&course, 0).with_players(4));
    let names: Vec<&str> = race.cars().map(|car| car.name()).collect();
    assert_eq!(
        names,
        ["P1", "P2", "P3", "P4", "Bruno", "Kit", "Noor", "Vesper"]
    );
    assert_eq!(
        BTreeSet::from_iter(race.cars().map(|car| &car.livery().name)).len(),
        MAX_SEATS
    );
}
