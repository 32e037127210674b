//! The kart game: drifts, the launch, slipstream and items.

use std::{collections::BTreeSet, sync::Arc};

use bevy::math::DVec2;
use overdraw::{
    content::{kart::Item, map::Mode, planar::Tuning},
    sim::{
        Input, MAX_SEATS, Race, Rivals, Setup,
        driver::{self, Skill},
        events::EventKind,
        kart::{BoostCause, Kart, KartEvent, Pocket},
        planar::Car,
    },
    world::Course,
};
use rayon::prelude::*;

use crate::{
    circuits::circuits,
    support::{build, course, follow_in, inputs, watch},
};

const CIRCUITS: [&str; 4] = [
    "city/meadow-ring",
    "city/warehouse",
    "city/glacier-lake",
    "city/neon-streets",
];

/// Open tarmac, with a long first straight and no boxes.
fn airfield() -> Arc<Course> {
    build(
        "Circuit(size: (1000, 600), ground: Tarmac, item_rows: [], points: [(100, 300), (900, 300), (500, 560)])",
    )
}

fn kart_events(race: &Race, car: usize) -> Vec<KartEvent> {
    let of_kart = |event| match event {
        EventKind::Kart(event) => Some(event),
        _ => None,
    };
    race.car(car).events().filter_map(of_kart).collect()
}

fn events_of(script: &str) -> Vec<KartEvent> {
    let course = airfield();
    let mut race = Race::new(&course, Setup::against(&course, Rivals::None, 0));
    watch(&mut race, script, |race| kart_events(race, 0)).concat()
}

/// Two players on the straight, the second so many metres ahead. The first holds an item.
fn duel(metres_ahead: f64, item: Option<Item>) -> Race {
    let course = airfield();
    let mut race = Race::new(
        &course,
        Setup::against(&course, Rivals::None, 0).with_players(2),
    );
    for _ in 0..200 {
        race.step(&[Input::new(0.0, 1.0, 0.0); 2]);
    }
    let first = *race.car(0).get::<Car>();
    race.car_mut::<Car>(1).position = first.position + DVec2::X * metres_ahead;
    for _ in 0..20 {
        race.step(&[Input::new(0.0, 1.0, 0.0); 2]);
    }
    race.car_mut::<Pocket>(0).item = item;
    race
}

/// The first player uses its item at once. Gives all that happens to one of the two.
fn play_out(race: &mut Race, car: usize) -> Vec<KartEvent> {
    let mut events = Vec::new();
    for input in inputs("0-4 throttle; 0-0.1 boost") {
        race.step(&[input, Input::new(0.0, 1.0, 0.0)]);
        events.extend(kart_events(race, car));
    }
    events
}

#[test]
fn a_held_drift_charges_in_stages_and_boosts_when_it_is_let_go() {
    use KartEvent::{Boost, Charged, Hop};
    let long = events_of("0-8 throttle; 3-3.05 steer 0; 3-6 handbrake; 3.1-6 steer 1");
    assert_eq!(
        long,
        [
            Hop,
            Charged { stage: 1 },
            Charged { stage: 2 },
            Charged { stage: 3 },
            Boost(BoostCause::Drift)
        ]
    );
    assert_eq!(
        events_of("0-5 throttle; 3-3.3 handbrake; 3-3.3 steer 1"),
        [Hop]
    );
    assert_eq!(events_of("0-5 throttle; 3-5 handbrake"), [Hop]);
}

#[test]
fn counter_steer_only_widens_a_held_drift() {
    let course = airfield();
    let mut race = Race::new(&course, Setup::against(&course, Rivals::None, 0));
    let turn_rates = watch(
        &mut race,
        "0-6 throttle; 3-6 handbrake; 3-4 steer 1; 4-6 steer -1",
        |race| race.car(0).get::<Car>().yaw_rate,
    );
    assert!(race.car(0).get::<Car>().tyres.drift.is_on() && race.car(0).get::<Kart>().stage > 0);
    assert!((0.05..0.5 * turn_rates[395]).contains(&turn_rates[595]));
}

#[test]
fn only_a_throttle_that_is_pressed_on_the_start_is_a_launch() {
    assert_eq!(
        events_of("0.1-2 throttle"),
        [KartEvent::Boost(BoostCause::Launch)]
    );
    assert_eq!(events_of("0-2 throttle"), []);
    assert_eq!(events_of("0.5-2 throttle"), []);
}

#[test]
fn following_a_kart_closely_gives_a_boost() {
    let towed = KartEvent::Boost(BoostCause::Slipstream);
    assert!(play_out(&mut duel(10.0, None), 0).contains(&towed));
    assert!(!play_out(&mut duel(30.0, None), 0).contains(&towed));
}

#[test]
fn each_attack_strikes_and_a_brolly_takes_the_hit() {
    for (item, metres_ahead) in [
        (Item::Mouse, 30.0),
        (Item::Jam, -18.0),
        (Item::Gong, 5.0),
        (Item::Cloud, 30.0),
    ] {
        let mut unharmed = duel(metres_ahead, None);
        play_out(&mut unharmed, 1);
        let mut race = duel(metres_ahead, Some(item));
        assert!(
            play_out(&mut race, 1).contains(&KartEvent::Struck { item, by: 0 }),
            "{item:?}"
        );
        let east = |race: &Race| race.car(1).get::<Car>().position.x;
        assert!(east(&race) < east(&unharmed) - 10.0, "{item:?}");

        let mut race = duel(metres_ahead, Some(item));
        race.car_mut::<Pocket>(1).brolly_ticks = 400;
        let events = play_out(&mut race, 1);
        assert!(events.contains(&KartEvent::Shielded), "{item:?}");
        assert!(!events.contains(&KartEvent::Struck { item, by: 0 }));
    }
}

#[test]
fn the_leader_draws_defences_and_the_last_catches_up() {
    let course = course("city/meadow-ring");
    let race = Race::new(&course, Setup::new(&course, 0));
    let odds = race.car(0).tuning::<Tuning>().odds;
    for item in [Item::Fizz, Item::Cloud] {
        assert!(odds.weight(item, 0.0) == 0.0 && odds.weight(item, 1.0) > odds.weight(item, 0.5));
    }
    for item in [Item::Jam, Item::Brolly] {
        assert!(odds.weight(item, 0.0) > odds.weight(item, 0.5) && odds.weight(item, 1.0) == 0.0);
    }
}

#[test]
fn a_time_trial_has_no_items_and_nor_has_a_race_that_turns_them_off() {
    let course = course("city/meadow-ring");
    let has_items = |setup: Setup| {
        Race::new(&course, setup)
            .car(0)
            .try_get::<Pocket>()
            .is_some()
    };
    assert!(has_items(Setup::new(&course, 0)));
    assert!(!has_items(Setup::against(&course, Rivals::None, 0)));
    assert!(!has_items(Setup {
        items: false,
        ..Setup::new(&course, 0)
    }));
}

#[test]
fn a_kart_that_drifts_laps_at_least_4_percent_faster() {
    let mut courses = circuits();
    courses.retain(|course| course.card.id.mode == Mode::City);
    assert!(courses.len() >= 8);
    for course in courses {
        let map = &course.card.id;
        let [plain, drifting] = [false, true].map(|drifts| {
            let setup = Setup::against(&course, Rivals::None, 0);
            follow_in(
                &course,
                setup,
                Skill {
                    drifts,
                    ..Skill::GOOD
                },
            )
            .solo()
            .finish_ms
            .unwrap()
        });
        assert!(
            f64::from(drifting) < 0.96 * f64::from(plain),
            "{map}: {drifting} against {plain}"
        );
    }
}

#[test]
fn rivals_use_every_part_of_the_game() {
    let course = course("city/meadow-ring");
    let mut seen = BTreeSet::new();
    for seed in 0..4 {
        let mut race = Race::new(&course, Setup::new(&course, seed));
        for _ in 0..6000 {
            race.step(&[Input::default()]);
            let events = (1..MAX_SEATS).flat_map(|car| kart_events(&race, car));
            seen.extend(events.map(|event| format!("{event:?}")));
        }
    }
    let items = Item::ALL.map(|item| format!("Used({item:?})"));
    let boosts = [
        "Boost(Drift)",
        "Boost(Launch)",
        "Boost(Slipstream)",
        "Hop",
        "Shielded",
    ]
    .map(String::from);
    for event in items.iter().chain(&boosts) {
        assert!(seen.contains(event), "{event}");
    }
}

#[test]
fn with_items_every_grid_slot_wins_some_and_everyone_finishes() {
    const RACES: u64 = 200;

    let courses = CIRCUITS.map(course);
    let winning_slot = |seed: u64| {
        let course = &courses[seed as usize % courses.len()];
        let setup = Setup::against(course, Rivals::None, seed).with_players(MAX_SEATS);
        let equal = |_| driver::follower(course, Skill::good_on(&course.card), seed).unwrap();
        let mut drivers: Vec<_> = (0..MAX_SEATS).map(equal).collect();
        let run = driver::drive(&mut Race::new(course, setup), &mut drivers, 20_000, |_| {});
        assert!(
            run.seats.iter().all(|seat| seat.finish_ms.is_some()),
            "seed {seed}"
        );
        let winner = run
            .seats
            .iter()
            .position(|seat| seat.place == Some(1))
            .unwrap();
        run.setup.grid_slot(winner)
    };
    let slots: Vec<usize> = (0..RACES).into_par_iter().map(winning_slot).collect();
    let wins: [usize; MAX_SEATS] =
        std::array::from_fn(|slot| slots.iter().filter(|&&won| won == slot).count());
    println!("wins, from the back of the grid: {wins:?}");
    assert!(wins.iter().all(|&wins| wins > 0), "{wins:?}");
}
