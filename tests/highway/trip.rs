//! The trip, its forks, the stages and the endless road.

use std::collections::BTreeSet;

use overdraw::{
    content::{Side, map::Mode},
    scene::Presentation,
    sim::{
        Input, Setup,
        driver::{self, Skill},
        highway::{car::Car, journey::Journey},
        progress::Progress,
    },
    store::records::Records,
};
use rayon::prelude::*;

use super::{at, car};
use crate::support::{follow, maps_of, named, race, refusal, shipped};

#[test]
fn the_route_follower_finishes_every_stage_whatever_the_seed() {
    let maps = maps_of(Mode::Highway);
    assert_eq!(maps.len(), 18);
    maps.par_iter()
        .map(shipped)
        .filter(|(course, _)| course.card.ends)
        .for_each(|(course, _)| {
            for seed in 100..104 {
                let run = follow(&course, Skill::GOOD, seed);
                assert!(run.solo().finish_ms.is_some(), "{} {seed}", course.card.id);
            }
        });
}

#[test]
fn it_reaches_all_four_endings_and_each_route_keeps_its_own_record() {
    let (course, _) = named("highway/trip");
    let home = tempfile::tempdir().unwrap();
    let records = Records::new(home.path());
    let runs: Vec<_> = (200..216)
        .into_par_iter()
        .map(|seed| follow(&course, Skill::GOOD, seed))
        .collect();

    let mut endings = BTreeSet::new();
    for run in runs {
        let seed = run.setup.seed;
        assert_eq!(run.solo().splits_ms.len(), 4, "{seed}");
        assert_eq!(run.solo().route.len(), 3, "{seed}");
        assert!(run.solo().finish_ms.is_some(), "{seed}");
        assert!(records.offer(&course, &run).unwrap() || seed >= 208);
        let mut presentation = Presentation::new(&course, run.setup.clone());
        presentation.play_to(&run, u32::MAX);
        let ending = &presentation.ending(0).unwrap().ending;
        endings.insert(ending.to_owned());
    }
    assert_eq!(endings.len(), 4);
}

#[test]
fn a_new_player_clears_the_first_stage_and_runs_out_of_time_on_the_hardest_route() {
    let (course, _) = named("highway/trip");
    for seed in [7, 15, 23, 31] {
        let run = follow(&course, Skill::NEW_PLAYER, seed);
        assert!(!run.solo().splits_ms.is_empty(), "{seed}");
        assert!(run.solo().finish_ms.is_none(), "{seed}");
        assert!(
            run.solo().route.iter().all(|&side| side == Side::Right),
            "{seed}"
        );
    }
}

#[test]
fn the_side_that_the_car_is_on_chooses_the_fork_and_dead_centre_goes_left() {
    let (course, _) = named("highway/trip");
    for (offset, side, after) in [
        (-12.0, Side::Left, 0.5),
        (14.0, Side::Right, 1.5),
        (0.0, Side::Left, 12.5),
        (0.01, Side::Right, -12.49),
    ] {
        let mut race = at(200.0, &course);
        let fork = race.car(0).get::<Journey>().fork_metres.unwrap();
        let time_before = race.car(0).progress().ticks_left;
        let mut placed = race.car_mut::<Car>(0);
        placed.metres = fork - 0.1;
        placed.offset = offset;
        race.step(&[Input::default()]);
        assert_eq!(race.car(0).progress().route, [side]);
        assert!((car(&race).offset - after).abs() < 1e-6);

        let follower = driver::follower(&course, Skill::GOOD, 0).unwrap();
        driver::drive(&mut race, &mut [follower], 1000, |_| {});
        assert!(
            race.car(0).progress().ticks_left > time_before,
            "the checkpoint adds time"
        );
    }
}

#[test]
fn an_hour_of_the_endless_road_loses_no_precision_and_holds_no_more_road() {
    let (course, _) = named("highway/endless");
    let mut race = race(&course);
    let mut follower = driver::follower(&course, Skill::GOOD, 0).unwrap();
    for _ in 0..360_000 {
        race.car_mut::<Progress>(0).ticks_left = Some(100);
        let input = follower.input(race.car(0));
        race.step(&[input]);
        assert!(race.car(0).get::<Journey>().legs_held() <= 7);
    }
    assert!(race.car(0).progress().score > Some(150_000));
    assert!(race.car(0).progress().splits_ms.len() > 50);

    let before = car(&race);
    race.car_mut::<Car>(0).speed = 0.2;
    race.step(&[Input::new(0.0, 0.3, 0.0)]);
    assert!((car(&race).metres - before.metres - car(&race).speed / 100.0).abs() < 1e-9);
}

#[test]
fn the_endless_road_comes_from_its_seed_and_gets_harder() {
    let (course, run) = named("highway/endless");
    assert!(!course.card.ends);
    assert!(run.solo().finish_ms.is_none());
    assert!(run.solo().score > Some(10_000));

    let overdraw::world::Terrain::Highway(highway) = &course.terrain else {
        panic!()
    };
    let shape = |seed| {
        let journey = Journey::new(highway, Setup::new(&course, seed).seed);
        let (first_leg, _) = journey.leg_at(0.0);
        first_leg.fingerprint()
    };
    assert_eq!(shape(1), shape(1));
    assert_ne!(shape(1), shape(2));

    let bending = |number| {
        (0..8)
            .flat_map(|seed| highway.endless(seed, number)[0].slices.clone())
            .map(|slice| slice.curve.abs())
            .sum::<f32>()
    };
    assert!(bending(12) > 1.5 * bending(0));
}

#[test]
fn stages_and_trips_that_make_no_sense_are_refused() {
    let cases = [
        ("Highway()", "no `sections`"),
        (
            r#"Highway(scenery: {"palms": []}, sections: [(length: 99, scenery: ["palm"])])"#,
            "did you mean `palms`",
        ),
        (
            r#"Highway(traffic: (per_km: 1, kinds: ["vann"]), sections: [(length: 99)])"#,
            "did you mean `van`",
        ),
        (
            r#"Trip(stages: [["a"], ["b"]])"#,
            "row 2 of `stages` should have 2",
        ),
        (r#"Trip(stages: [["trip"]])"#, "`trip` is not a stage"),
    ];
    for (text, expected) in cases {
        assert!(refusal(text).contains(expected), "{}", refusal(text));
    }
}
