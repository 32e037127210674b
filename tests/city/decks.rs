//! Ramps, decks and roofs: driving on them, drawing them, and the errors for bad ones.

use bevy::math::DVec2;
use overdraw::{
    content::planar::Tuning,
    sim::{Race, Setup, planar::Car},
    world::arena::Arena,
};
use proptest::prelude::*;

use super::{launch, town, wall, yard};
use crate::{
    pictures::view_from,
    support::{assert_within, build, finishers, refusal, seeded, watch},
};

fn car(race: &Race) -> Car {
    *race.car(0).get()
}

fn circuit(pieces: &str) -> String {
    format!("Circuit(points: [(40, 40), (220, 40), (220, 200), (40, 200)], pieces: [{pieces}])")
}

#[test]
fn a_car_climbs_the_steepest_ramp_at_any_speed_and_flies_off_its_end() {
    let pieces = "Ramp(from: (100, 100), to: (112, 100), width: 8, heights: (0, 4)),
                  Deck(area: Rect(at: (112, 96), size: (6, 8)), height: 4)";
    for tuning in ["taxi", "kart"] {
        let course = yard(tuning, pieces);
        for kmh in [0.0, 60.0, 170.0] {
            let mut race = launch(&course, [95.0, 100.0], DVec2::X, kmh);
            let cars = watch(&mut race, "0-5 throttle", car);
            assert!(cars.iter().all(|car| car.knock == 0.0), "{tuning} {kmh}");
            assert!(cars.iter().any(|car| car.is_flying && car.height > 3.9));
            assert_eq!(cars[499].height, 0.0);
        }
    }
}

#[test]
fn a_low_step_is_climbed_a_high_one_is_a_wall_and_a_bridge_is_driven_under() {
    for (deck, height, is_passed) in [
        ("height: 0.8", 0.8, true),
        ("height: 1", 0.0, false),
        ("height: 4, underside: 3", 0.0, true),
    ] {
        let pieces = format!("Deck(area: Rect(at: (100, 50), size: (200, 100)), {deck})");
        let mut race = launch(&yard("taxi", &pieces), [90.0, 100.0], DVec2::X, 50.0);
        let end = watch(&mut race, "0-2 throttle", car)[199];
        assert_within(end.height, height - 1e-6, height + 1e-6);
        assert_eq!(end.position.x > 100.0, is_passed, "{deck}");
    }
}

/// A ramp, a block, a bridge, a thin fence or a low wall, somewhere in the pen.
fn obstacle() -> impl Strategy<Value = String> {
    let shape = (0..6, 112..148, 112..148, -1..=1, 0.4..3.0_f64, 2..10);
    shape.prop_map(
        |(kind, x, z, turn, height, width): (i32, i32, i32, i32, f64, i32)| {
            let end = (x + 9, z + 9 * turn);
            let line = |width: f64| format!("Line(from: ({x}, {z}), to: {end:?}, width: {width})");
            let storeys = format!("storeys: [(texture: \"city_quay\", height: {height})]");
            match kind {
                0 => format!(
                    "Ramp(from: ({x}, {z}), to: {end:?}, width: {width}, heights: (0, {height})),"
                ),
                1 => format!(
                    "Ramp(from: {end:?}, to: ({x}, {z}), width: {width}, heights: (0, {height})),"
                ),
                2 => format!("Deck(area: {}, height: {height}),", line(width.into())),
                3 => format!(
                    "Deck(area: {}, height: 9, underside: {}),",
                    line(width.into()),
                    height + 2.0
                ),
                4 => format!("Wall(area: {}, {storeys}),", line(0.125)),
                _ => format!("Wall(area: {}, {storeys}),", line(width.into())),
            }
        },
    )
}

#[test]
fn among_random_ramps_and_decks_no_car_gets_inside_a_solid_or_wedges() {
    let tall = |area: &str| wall(area).replace("height: 2", "height: 200");
    let pen = [
        tall("Rect(at: (90, 90), size: (80, 0.125))"),
        tall("Rect(at: (90, 170), size: (80, 0.125))"),
        tall("Rect(at: (90, 90), size: (0.125, 80))"),
        tall("Rect(at: (170, 90), size: (0.125, 80))"),
        "Ramp(from: (97, 130), to: (103, 130), width: 40, heights: (0, 1.5)),".into(),
    ]
    .concat();
    let runs = prop::collection::vec((-0.7..0.7_f64, 5.0..200.0_f64, -0.3..0.3_f64), 12);
    proptest!(seeded(16), |(
        tuning in prop::sample::select(vec!["taxi", "kart"]),
        obstacles in prop::collection::vec(obstacle(), 6),
        runs in runs,
    )| {
        let course = yard(tuning, &(pen.clone() + &obstacles.concat()));
        for (aim, kmh, steer) in runs {
            let mut race = launch(&course, [94.0, 130.0], DVec2::from_angle(aim), kmh);
            let tuning = race.car(0).tuning::<Tuning>().clone();
            let charge = watch(&mut race, &format!("0-5 throttle; 1-3 steer {steer:.2}"), car);
            let back_out = "0-2 brake; 2-5 throttle; 2-3 steer 1; 5-7 brake; 5-7 steer 1";
            let escape = watch(&mut race, back_out, car);
            for car in charge.iter().chain(&escape) {
                prop_assert!(car.position.min_element() > 90.0 && car.position.max_element() < 170.0);
                for centre in car.hull(&tuning).centres {
                    let wall = town(&course).nearest_wall(centre, car.height, 0.1);
                    prop_assert!(wall.is_none(), "{car:?}");
                }
            }
            let from = escape[0].position;
            prop_assert!(escape.iter().any(|car| car.position.distance(from) > 3.0), "{from}");
        }
    });
}

#[test]
fn no_car_jumps_out_of_the_town() {
    let course = yard(
        "taxi",
        "Ramp(from: (20, 100), to: (11, 100), width: 8, heights: (0, 3))",
    );
    let mut race = launch(&course, [30.0, 100.0], DVec2::NEG_X, 150.0);
    assert!(
        watch(&mut race, "0-3 throttle", car)
            .iter()
            .all(|car| car.position.x > 0.0)
    );
}

#[test]
fn all_eight_karts_take_a_jump_and_a_flyover() {
    let course = build(&circuit(
        "Ramp(from: (150, 40), to: (157, 40), width: 12, heights: (0, 1.6)),
         Ramp(from: (220, 80), to: (220, 100), width: 12, heights: (0, 4)),
         Deck(area: Rect(at: (214, 100), size: (12, 40)), height: 4, underside: 3.4),
         Ramp(from: (220, 160), to: (220, 140), width: 12, heights: (0, 4))",
    ));
    let heights = course
        .route()
        .unwrap()
        .points
        .iter()
        .map(|point| point.position.y);
    assert_eq!(heights.fold(0.0, f64::max), 4.0);
    for seed in 0..3 {
        assert_eq!(finishers(&course, Setup::new(&course, seed), 16_000), 8);
    }
}

#[test]
fn a_ramp_that_cannot_be_driven_is_refused_with_the_reason() {
    for (ramp, reason) in [
        (
            "from: (100, 100), to: (103, 100), heights: (0, 2)",
            "at least 6.0 m long",
        ),
        (
            "from: (100, 100), to: (120, 105), heights: (0, 2)",
            "at 45 degrees",
        ),
        (
            "from: (100, 100), to: (120, 100), heights: (0, 2), underside: 1",
            "`underside`",
        ),
        (
            "from: (160, 40), to: (150, 40), heights: (0, 2)",
            "this deck or ramp blocks the track",
        ),
    ] {
        let error = refusal(circuit(&format!("Ramp({ramp}, width: 14)")));
        assert!(error.contains(reason), "{error}");
    }
}

#[test]
fn a_deck_hides_the_one_below_it() {
    let deck = |height: u32, texture: &str| {
        let area = "Rect(at: (20, 20), size: (160, 200))";
        format!(
            "Deck(area: {area}, height: {height}.5, underside: {height}, texture: {texture:?}),"
        )
    };
    let view = |pieces: String| {
        view_from(
            &yard("kart", &pieces),
            [100.0, 9.0, 200.0],
            [100.0, 9.0, 0.0],
        )
        .pixels
    };
    let over = |lower: &str| view(deck(1, lower) + &deck(6, "city_road"));
    assert!(over("city_lawn")[..] == over("city_sea")[..]);
    assert!(view(deck(1, "city_lawn"))[..] != view(deck(1, "city_sea"))[..]);
}
