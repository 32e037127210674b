//! Point-to-point stages, short cuts and the weather.

use std::sync::Arc;

use bevy::math::Vec3Swizzles;
use overdraw::{
    render::Warp,
    sim::{
        Race, Rivals, Setup,
        driver::{self, Skill},
        pack::Racer,
        planar::Car,
    },
    world::Course,
};

use super::picture::{alone, draw};
use crate::support::{build, course, course_in, follow_in, refusal};

/// A flat stage round three sides of a square.
fn stage(fields: &str) -> String {
    format!(
        "Rally(size: (75, 75), point_to_point: true, scenery: [], {fields} points: [
            (at: (30, 60)), (at: (200, 60)), (at: (240, 100)), (at: (240, 200)), (at: (200, 240)), (at: (30, 240)),
        ])"
    )
}

#[test]
fn a_stage_is_driven_once_and_the_field_parks_beyond_its_finish() {
    let course = build(&stage(""));
    let mut follower = driver::follower(&course, Skill::GOOD, 0).unwrap();
    let mut race = Race::new(&course, Setup::against(&course, Rivals::Medium, 0));
    for _ in 0..4500 {
        race.step(&[follower.input(race.car(0))]);
    }
    for racer in race.cars() {
        let progress = racer.progress();
        let car: &Car = racer.get();
        assert_eq!((progress.laps, progress.respawns), (1, 0));
        assert!(
            car.velocity.length() < 2.0 && car.position.x < 100.0,
            "{car:?}"
        );
    }
}

/// Whether the route follower goes through the middle of the first short cut.
fn takes_shortcut(course: &Arc<Course>, skill: Skill) -> bool {
    let shortcut = &course.shortcuts()[0];
    let middle = shortcut.points[shortcut.points.len() / 2].position.xz();
    let mut race = Race::new(course, Setup::against(course, Rivals::None, 0));
    let follower = driver::follower(course, skill, 0).unwrap();
    let mut has_passed = false;
    driver::drive(&mut race, &mut [follower], 12_000, |race| {
        has_passed |= race.car(0).get::<Car>().position.distance(middle) < 6.0;
    });

    let racer = race.car(0);
    assert!(racer.progress().finish_ms.is_some() && racer.progress().respawns == 0);
    assert!(racer.get::<Racer>().index > shortcut.rejoins);
    has_passed
}

#[test]
fn a_bold_driver_takes_the_bog_in_a_car_that_is_good_in_mud_and_in_no_other() {
    let in_car = |car: &str| course_in("rally/bog-trotter", &[car]);
    assert!(takes_shortcut(&in_car("boar"), Skill::GOOD));
    assert!(!takes_shortcut(&in_car("boar"), Skill::NEW_PLAYER));
    assert!(!takes_shortcut(&in_car("terrier"), Skill::GOOD));
}

#[test]
fn some_rivals_take_the_short_cut_and_some_the_road() {
    let course = course("rally/bog-trotter");
    let points = &course.shortcuts()[0].points;
    let middle = points[points.len() / 2].position.xz();
    let mut race = Race::new(&course, Setup::against(&course, Rivals::Hard, 0));
    let follower = driver::follower(&course, Skill::GOOD, 0).unwrap();
    let mut has_passed = [false; 8];
    driver::drive(&mut race, &mut [follower], 3000, |race| {
        for racer in race.cars() {
            has_passed[racer.index] |= racer.get::<Car>().position.distance(middle) < 6.0;
        }
    });
    assert!(has_passed[1..].contains(&true) && has_passed[1..].contains(&false));
}

#[test]
fn a_short_cut_may_not_skip_a_gate_or_run_backwards() {
    for (along, reason) in [
        ("(1.5, 3.5)", "a short cut does not pass through the gate"),
        ("(3, 2)", "must run forwards"),
    ] {
        let pieces = format!("pieces: [Shortcut(along: {along}, width: 8, surface: Dirt)],");
        let error = refusal(stage(&pieces));
        assert!(error.contains(reason), "{error}");
    }
}

#[test]
fn rain_costs_grip_and_night_changes_only_the_picture() {
    let [clear, rain, night] = ["", "rain: true,", "night: true,"].map(|sky| build(&stage(sky)));
    let time_ms = |course: &Arc<Course>| {
        let setup = Setup::against(course, Rivals::None, 0);
        follow_in(course, setup, Skill::GOOD).solo().finish_ms
    };
    assert!(time_ms(&rain) > time_ms(&clear));
    assert_ne!(rain.fingerprints, clear.fingerprints);
    assert_eq!(night.fingerprints, clear.fingerprints);

    let red = |course: &Arc<Course>| {
        let picture = draw(&alone(course), Warp::None, |_| {});
        picture.pixels.iter().map(|pixel| pixel & 0xff).sum::<u32>()
    };
    assert!(2 * red(&night) < red(&clear));
}
