//! The cars of the garage: their balance, their records, and a designer's own.

use std::collections::BTreeSet;

use overdraw::{
    content::{
        Loader,
        car::{Car, Class},
        map::{MapSummary, catalogue},
    },
    sim::{Race, Rivals, Seat, Setup, driver::Skill, replay::Replay},
    store::{best_runs, records::Records, runs, save},
};
use rayon::prelude::*;

use crate::support::{SPRINT, course, course_in, follow_in, library, record, run, succeed};

/// A shift's takings vary with its fares, so each is driven on several seeds.
const SHIFT_SEEDS: u64 = 12;

fn cars_of(class: Class) -> Vec<String> {
    let (cars, errors) = Car::all(&Loader::new(&library()));
    assert_eq!(errors, []);
    let of_class = cars.into_iter().filter(|car| car.file.class == class);
    of_class.map(|car| car.name.to_string()).collect()
}

/// The route follower's mean time or score, alone.
fn result(card: &MapSummary, car: &str) -> f64 {
    let course = course_in(&card.id.to_string(), &[car]);
    let seeds = if card.class == Class::Taxi {
        SHIFT_SEEDS
    } else {
        1
    };
    let drive = |seed: u64| {
        let setup = Setup::against(&course, Rivals::None, seed);
        let run = follow_in(&course, setup, Skill::good_on(card));
        assert!(run.solo().finish_ms.is_some(), "{} in {car}", card.id);
        f64::from(run.score_or_time().unwrap())
    };
    (0..seeds).map(drive).sum::<f64>() / seeds as f64
}

#[test]
fn every_car_finishes_every_map_and_none_is_best_on_all() {
    let (cards, _) = catalogue(&Loader::new(&library()));
    for class in Class::ALL {
        let cars = cars_of(class);
        assert!(cars.len() >= 3, "{class:?}");
        let maps: Vec<_> = cards
            .iter()
            .filter(|card| card.class == class && card.ends)
            .collect();
        let winner = |card: &&MapSummary| {
            let mut results: Vec<(f64, &String)> =
                cars.iter().map(|car| (result(card, car), car)).collect();
            results.sort_by(|a, b| a.0.total_cmp(&b.0));
            let (least, most) = (results[0], results[results.len() - 1]);
            assert!(most.0 <= 1.1 * least.0, "{}: {results:?}", card.id);
            if class == Class::Taxi {
                most.1
            } else {
                least.1
            }
        };
        let winners: BTreeSet<&String> = maps.par_iter().map(winner).collect();
        assert!(winners.len() > 1, "{winners:?} is best on every map");
    }
}

#[test]
fn players_in_different_cars_each_drive_their_own() {
    for (map, cars) in [
        ("stunt/first-light", ["wisp", "anvil"]),
        ("highway/palm-coast", ["sirocco", "bison"]),
        ("city/day-shift", ["scamp", "duchess"]),
        ("city/meadow-ring", ["skate", "walrus"]),
        ("rally/pine-loop", ["vixen", "boar"]),
    ] {
        let course = course_in(map, &cars);
        let seats = vec![Seat::unnamed(0), Seat::unnamed(1)];
        let setup = Setup::against(&course, Rivals::None, 0).with_seats(seats, &course);
        let mut race = Race::new(&course, setup.clone());
        for _ in 0..60 {
            race.step(&[overdraw::sim::Input::new(0.0, 1.0, 0.0); 2]);
        }
        let [light, heavy] = [0, 1].map(|seat| race.car(seat).motion().velocity.length());
        assert!(light > 1.15 * heavy, "{map}: {light} and {heavy}");

        let run = follow_in(&course, setup, Skill::GOOD);
        let library = library();
        let loader = Loader::new(&library).with_entries(run.setup.entries(None));
        assert_eq!(
            run.verify(&overdraw::world::Course::load(&loader, map).unwrap()),
            Ok(())
        );
        assert_eq!(run.outdated_by(&self::course(map)), Some("the tuning"));
    }
}

#[test]
fn each_car_has_its_own_record_and_all_share_the_five_best() {
    let home = tempfile::tempdir().unwrap();
    let records = Records::new(home.path());
    let mut times = Vec::new();
    for car in ["comet", "wisp", "anvil"] {
        let course = course_in("stunt/first-light", &[car]);
        assert_eq!(records.best(&course).unwrap(), None);
        for daring in [0.6, 0.9] {
            let run = follow_in(
                &course,
                Setup::new(&course, 0),
                Skill {
                    daring,
                    ..Skill::GOOD
                },
            );
            assert!(records.offer(&course, &run).unwrap());
            best_runs::offer(home.path(), &course, &run).unwrap();
            times.extend(run.score_or_time());
        }
    }
    times.sort();
    let kept = best_runs::list(home.path(), &course("stunt/first-light"));
    assert_eq!(
        Vec::from_iter(kept.iter().map(|best| best.score_or_time)),
        times[..5]
    );
    assert_eq!(runs::newest_in(&home.path().join("best-runs")).len(), 5);
}

#[test]
fn an_exported_run_has_a_readable_name_and_replaces_no_other() {
    let home = tempfile::tempdir().unwrap();
    let course = course_in("rally/pine-loop", &["boar"]);
    let run = follow_in(&course, Setup::new(&course, 0), Skill::GOOD);
    let export = |run: &Replay| runs::export(home.path(), &course, run).unwrap();
    let path = export(&run);
    let name = path.file_name().unwrap().to_str().unwrap();
    assert!(
        name.starts_with("Pine Loop - 1m ") && name.ends_with("s - Boar.replay"),
        "{name}"
    );
    assert_eq!(export(&run), path);
    assert_ne!(
        export(&Replay {
            is_assisted: true,
            ..run
        }),
        path
    );
    assert!(
        export(&record(&course, "0-1 throttle")).ends_with("Pine Loop - unfinished - Boar.replay")
    );
}

#[test]
fn a_designers_car_is_listed_and_driven_and_a_wrong_one_is_refused() {
    let home = tempfile::tempdir().unwrap();
    let write = |path: &str, text: &str| save(&home.path().join(path), text.as_bytes()).unwrap();
    write(
        "assets/cars/slug.ron",
        r#"Car(class: Stunt, model: "van", tuning: "slug")"#,
    );
    write(
        "assets/tuning/slug.ron",
        r#"StuntTuning(like: "stunt", engine: (push: [(0, 5), (60, 0)]))"#,
    );
    write("maps/stunt/sprint.ron", SPRINT);
    write(
        "maps/stunt/one-make.ron",
        &SPRINT.replace("Stunt(", r#"Stunt(tuning: "licar", "#),
    );

    let cars = succeed(home.path(), "cars");
    let slug = cars.iter().find(|car| car["name"] == "slug").unwrap();
    assert_eq!(
        (&slug["title"], &slug["class"]),
        (&"slug".into(), &"stunt".into())
    );

    let time = |arguments: &str| {
        succeed(home.path(), arguments)[0]["time_ms"]
            .as_u64()
            .unwrap()
    };
    let slow = time("drive stunt/sprint --bot --car slug --out slug.replay");
    assert!(slow > 2 * time("drive stunt/sprint --bot --car comet") - 500);
    assert_eq!(time("verify slug.replay"), slow);

    for (arguments, cause) in [
        (
            "drive stunt/sprint --bot --car boar",
            "`boar` is a rally car",
        ),
        (
            "drive stunt/sprint --bot --car slugg",
            "did you mean `slug`",
        ),
        (
            "drive stunt/one-make --bot --car slug",
            "has a car of its own",
        ),
    ] {
        let (status, _, errors) = run(home.path(), arguments);
        assert_eq!(status, 1);
        assert!(errors.contains(cause), "{errors}");
    }
}
