//! A run is the same however it is reached, and a replay that is not is refused.

use overdraw::{
    content::{Source, map::Mode},
    sim::{Input, replay::Replay},
};

use crate::support::{SPRINT, build, inputs, maps_of, named, race, record, shipped};

/// The runs were made by a release build and hold its hashes, so this also compares the profiles.
#[test]
fn every_authors_run_finishes_and_verifies() {
    for id in Mode::ALL.into_iter().flat_map(maps_of) {
        let (course, run) = shipped(&id);
        if course.card.is_free() {
            continue;
        }
        let run = run.unwrap_or_else(|| panic!("{id} has no author's run"));
        assert!(run.score_or_time().is_some(), "{id}");
        assert_eq!(run.verify(&course), Ok(()), "{id}");
    }
}

#[test]
fn a_cut_or_altered_replay_is_refused() {
    let bytes = record(&build(SPRINT), "0-9 throttle").to_bytes().unwrap();
    let read = |bytes: &[u8]| Replay::read(&Source::new("run", bytes));
    assert!(read(&bytes).is_ok());
    for at in 0..bytes.len() {
        let mut altered = bytes.clone();
        altered[at] ^= 1;
        assert!(read(&altered).is_err());
        assert!(read(&bytes[..at]).is_err());
    }
}

#[test]
fn a_forged_replay_fails_to_verify() {
    let course = build(SPRINT);
    let honest = record(&course, "0-9 throttle");
    let forgeries: [fn(&mut Replay); 4] = [
        |run| run.seats[0].finish_ms = Some(1000),
        |run| run.seats[0].splits_ms[0] -= 1,
        |run| run.seats[0].inputs[100] = Input::new(1.0, 1.0, 0.0),
        |run| run.seats[0].inputs.extend([Input::default(); 4]),
    ];
    for forge in forgeries {
        let mut run = honest.clone();
        forge(&mut run);
        assert!(run.verify(&course).is_err());
    }
}

#[test]
fn verify_names_the_first_pose_that_a_run_strays_from_and_by_how_much() {
    let course = build(SPRINT);
    let mut run = record(&course, "0-9 throttle");
    run.seats[0].inputs[101..].fill(Input::new(0.0, 0.0, 1.0));
    let reason = run.verify(&course).unwrap_err();
    assert!(
        reason.contains("pose 26, at tick 104, by 0.0") && !reason.contains("0.000 m"),
        "{reason}"
    );
}

#[test]
fn only_what_affects_driving_outdates_a_replay() {
    let run = record(&build(SPRINT), "0-9 throttle");
    let with = |old: &str, new: &str| run.outdated_by(&build(&SPRINT.replace(old, new)));
    assert_eq!(
        with(
            "Stunt(",
            "// New.\nStunt(title: \"New\", environment: \"neon\", medals: (gold: 1, silver: 2, bronze: 3),"
        ),
        None
    );
    assert_eq!(
        with("[Road", "[Prop(model: \"tent\", at: (1, 0, 1)), Road"),
        None
    );
    assert_eq!(with("Straight(40)", "Straight(41)"), Some("the map"));
    assert_eq!(with("Stunt(", "Stunt(ground: Ice,"), Some("the map"));
    assert_eq!(
        with("Stunt(", "Stunt(tuning: \"licar\","),
        Some("the tuning")
    );
}

#[test]
fn a_ghost_stays_on_the_car_that_made_it() {
    let (course, run) = named("stunt/first-light");
    let mut race = race(&course);
    for &input in &run.solo().inputs[..run.solo().inputs.len() - 4] {
        race.step(&[input]);
        let ghost = run.solo().trajectory.pose_at(race.tick().into()).unwrap();
        let car = race.car(0).motion().pose;
        assert!(ghost.position.distance(car.position) < 0.03);
    }
}

#[test]
fn a_race_that_is_put_back_goes_on_as_it_did() {
    for mode in Mode::ALL {
        let (course, run) = shipped(&maps_of(mode)[0]);
        let run = run.unwrap();
        let mut race = race(&course);
        let (before, after) = run.solo().inputs.split_at(1000);
        for &input in before {
            race.step(&[input]);
        }
        let snapshot = race.snapshot();

        for input in inputs("0-9 throttle; 0-9 steer 1; 5-6 respawn") {
            race.step(&[input]);
        }
        race.restore(&snapshot);
        for &input in after {
            race.step(&[input]);
        }

        assert_eq!(race.checksum(), run.rerun(&course).checksum);
    }
}
