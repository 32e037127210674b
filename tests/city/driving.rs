//! How the taxi, the kart and the rally car handle, and meet walls.

use bevy::math::DVec2;
use overdraw::sim::{Race, planar::Car};
use proptest::prelude::*;

use super::{launch, wall, yard};
use crate::support::{assert_within, kmh, seeded, watch};

fn car(race: &Race) -> Car {
    *race.car(0).get()
}

fn open_ground(tuning: &str) -> std::sync::Arc<overdraw::world::Course> {
    if tuning == "rally" {
        crate::rally::yard("")
    } else {
        yard(tuning, "")
    }
}

#[test]
fn they_pull_away_and_top_out_as_specified() {
    for (tuning, target_kmh, seconds, top_kmh) in [
        ("taxi", 100.0, 3.0, 130.0),
        ("kart", 60.0, 1.5, 90.0),
        ("rally", 100.0, 2.5, 140.0),
    ] {
        let speeds = watch(
            &mut launch(&open_ground(tuning), [10.0, 100.0], DVec2::X, 0.0),
            "0-12 throttle",
            kmh,
        );
        let ticks = speeds
            .iter()
            .position(|&speed| speed >= target_kmh)
            .unwrap();
        assert_within(ticks as f64 / 100.0, 0.9 * seconds, 1.1 * seconds);
        assert_within(speeds[1199], top_kmh - 3.0, top_kmh + 1.0);
    }
}

#[test]
fn steering_bites_at_once_and_lets_go_without_a_wobble() {
    for tuning in ["taxi", "kart", "rally"] {
        let mut race = launch(&open_ground(tuning), [100.0, 100.0], DVec2::X, 80.0);
        let cars = watch(&mut race, "0-2 throttle; 0-0.8 steer 1", car);
        assert!(
            cars[0].yaw_rate > 0.0 && cars[14].yaw_rate > 0.75 * cars[79].yaw_rate,
            "{tuning}"
        );
        assert!(
            cars[120..]
                .iter()
                .all(|car| (-1e-9..0.03).contains(&car.yaw_rate)),
            "{tuning}"
        );
    }
}

#[test]
fn a_dab_of_handbrake_starts_a_drift_that_holds_and_ends_on_counter_steer() {
    for tuning in ["taxi", "kart", "rally"] {
        let mut race = launch(&open_ground(tuning), [200.0, 100.0], DVec2::X, 85.0);
        let cars = watch(
            &mut race,
            "0-3 throttle; 0-2 steer 1; 0.2-0.3 handbrake; 2-2.5 steer -1",
            car,
        );
        for car in &cars[90..200] {
            assert_within(-libm::asin(car.slip()).to_degrees(), 20.0, 40.0);
        }
        assert!(cars[299].slip().abs() < 0.05, "{tuning}");
    }
}

#[test]
fn a_glancing_hit_keeps_its_speed_on_straight_and_diagonal_walls() {
    for tuning in ["taxi", "kart"] {
        for end_z in [400.0, 100.0] {
            let line = format!("Line(from: (100, 100), to: (400, {end_z}), width: 1)");
            let course = yard(tuning, &wall(&line));
            let along = DVec2::new(300.0, end_z - 100.0).normalize();
            let start = along * 30.0 - along.perp() * 5.0 + 100.0;
            let heading = DVec2::from_angle(0.25).rotate(along);
            let mut race = launch(&course, start.into(), heading, 88.0);

            let cars = watch(&mut race, "0-2 throttle", car);

            assert!(cars.iter().any(|car| car.knock > 1.0));
            assert!(
                cars.iter()
                    .all(|car| car.velocity.dot(along) * 3.6 > 0.85 * 88.0),
                "{tuning} {end_z}"
            );
        }
    }
}

#[test]
fn no_car_passes_a_wall_one_cell_thick_or_sticks_in_a_corner() {
    let corners = [
        (100, 120),
        (120, 100),
        (160, 100),
        (160, 160),
        (100, 160),
        (100, 120),
    ];
    let side = |ends: &[(u32, u32)]| {
        wall(&format!(
            "Line(from: {:?}, to: {:?}, width: 0.125)",
            ends[0], ends[1]
        ))
    };
    let pens = ["taxi", "kart"]
        .map(|tuning| yard(tuning, &corners.windows(2).map(side).collect::<String>()));
    let is_inside = |at: DVec2| {
        at.min_element() > 100.0 && at.max_element() < 160.0 && at.element_sum() > 220.0
    };
    let aims = prop_oneof![
        0.0..std::f64::consts::TAU,
        (0..8).prop_map(|eighth| f64::from(eighth) * std::f64::consts::FRAC_PI_4)
    ];
    proptest!(seeded(96), |(pen in 0..2_usize, aim in aims, speed in 5.0..600.0, side in "-?1")| {
        let mut race = launch(&pens[pen], [130.0, 130.0], DVec2::from_angle(aim), speed);
        let charge = watch(&mut race, "0-6 throttle", car);
        let back_out = format!("0-1.5 brake; 1.5-5 throttle; 1.5-2.5 steer {side}");
        let escape = watch(&mut race, &back_out, car);
        prop_assert!(charge.iter().chain(&escape).all(|car| is_inside(car.position)));
        prop_assert!(escape.iter().any(|car| car.position.distance(escape[0].position) > 4.0));
    });
}
