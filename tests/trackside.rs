//! A kart circuit's rows, scattered scenery and moving hazards.

use std::sync::Arc;

use bevy::math::{DVec2, Vec3Swizzles};
use overdraw::{
    sim::{
        Race, Rivals, Setup, TICK_SECONDS,
        driver::{self, Skill},
        planar::Car,
    },
    world::{Course, Terrain, arena::Arena, rng::Rng},
};

use crate::support::{build, rounds, try_build, watch};

/// A square whose first side runs east along 40 m south, with the start at 120 m east.
fn square(fields: &str) -> String {
    format!("Circuit(laps: 1, points: [(40, 40), (200, 40), (200, 200), (40, 200)], {fields})")
}

fn circuit(fields: &str) -> Arc<Course> {
    build(&square(fields))
}

fn is_solid_near(course: &Course, at: DVec2, reach: f64) -> bool {
    let Terrain::City(town) = &course.terrain else {
        panic!("a circuit is a town");
    };
    town.nearest_wall(at, 0.0, reach).is_some()
}

#[test]
fn a_row_stands_on_its_own_side_and_only_along_its_part_of_the_lap() {
    let course =
        circuit(r#"rows: [(model: "circuit_fir", along: (0, 0.08), side: Left, every: 8)]"#);
    assert!(is_solid_near(&course, DVec2::new(140.0, 31.0), 6.0));
    assert!(!is_solid_near(&course, DVec2::new(140.0, 49.0), 6.0));
    assert!(!is_solid_near(&course, DVec2::new(90.0, 31.0), 6.0));
}

#[test]
fn no_row_or_scatter_stands_on_the_track_or_on_a_piece() {
    let mut rng = Rng::new(7);
    for _ in 0..rounds(3) {
        let course = circuit(&format!(
            r#"under: [Floor(area: Rect(at: (90, 90), size: (40, 40)), texture: "circuit_dirt")],
            rows: [(model: "circuit_lamp", gap: {}, every: {})],
            scenery: [(model: "circuit_fir", density: {}, distance: (0, 200))]"#,
            rng.between(0.0, 3.0),
            rng.between(2.0, 30.0),
            rng.between(60.0, 120.0),
        ));
        for point in &course.route().unwrap().points {
            assert!(!is_solid_near(&course, point.position.xz(), 5.0));
        }
        assert!(!is_solid_near(&course, DVec2::splat(110.0), 18.0));
        assert!(is_solid_near(&course, DVec2::splat(155.0), 18.0));
    }
}

#[test]
fn a_kart_never_drives_through_a_hazard_and_its_look_is_no_part_of_a_record() {
    let with_model = |model: &str| {
        circuit(&format!(
            r#"hazards: [(model: "{model}", path: Orbit(centre: (170, 40), radius: 0.05), seconds: 9, solid: 2)]"#
        ))
    };
    let course = with_model("item_box");
    let mut race = Race::new(&course, Setup::against(&course, Rivals::None, 0));
    let cars: Vec<Car> = watch(&mut race, "0-5 throttle", |race| *race.car(0).get());
    let hazard = DVec2::new(170.0, 40.0);
    assert!(cars.iter().any(|car| car.knock > 10.0));
    assert!(cars.iter().all(|car| car.position.distance(hazard) > 2.3));

    assert_eq!(
        course.fingerprints.map,
        with_model("item_jam").fingerprints.map
    );
    assert_ne!(course.fingerprints.map, circuit("").fingerprints.map);
}

#[test]
fn a_hazard_moves_as_its_velocity_says_and_comes_back() {
    let course = circuit(
        r#"hazards: [
            (model: "item_box", path: Shuttle(from: (160, 30), to: (165, 50)), seconds: 5, phase: 0.3),
            (model: "item_box", path: Orbit(centre: (200, 120), radius: 6), seconds: 5),
        ]"#,
    );
    assert_eq!(course.moving_hazards().len(), 2);
    for mover in course.moving_hazards() {
        for seconds in (0..500).map(|tick| f64::from(tick) * TICK_SECONDS) {
            let [now, next] = [seconds, seconds + TICK_SECONDS].map(|seconds| mover.at(seconds));
            assert!((now.position + now.velocity * TICK_SECONDS).distance(next.position) < 0.002);
            assert!(now.forward.dot(next.forward) > 0.99);
            assert!(now.position.distance(mover.at(seconds + 5.0).position) < 1e-9);
        }
    }
}

#[test]
fn the_follower_mostly_dodges_a_hazard_and_always_finishes() {
    let mut hits = 0;
    for phase in 0..10 {
        let course = circuit(&format!(
            r#"hazards: [(model: "item_box", path: Shuttle(from: (192, 130), to: (208, 130)), seconds: 6, phase: 0.{phase})]"#
        ));
        let mut race = Race::new(&course, Setup::against(&course, Rivals::None, 0));
        let follower = driver::follower(&course, Skill::GOOD, 0).unwrap();
        let mut was_hit = false;
        let run = driver::drive(&mut race, &mut [follower], 6000, |race| {
            was_hit |= race.car(0).get::<Car>().knock > 0.0;
        });
        assert!(run.score_or_time().is_some());
        hits += u32::from(was_hit);
    }
    assert!(hits <= 2, "{hits}");
}

#[test]
fn a_hazard_that_is_too_fast_is_refused_with_the_cure() {
    let fast =
        r#"hazards: [(model: "item_box", path: Shuttle(from: (0, 0), to: (200, 0)), seconds: 2)]"#;
    let error = try_build(square(fast)).err().unwrap().to_string();
    assert!(error.contains("more `seconds`"), "{error}");
}
