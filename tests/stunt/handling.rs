//! The figures that make the car feel as it should.

use bevy::math::DQuat;
use overdraw::sim::{Race, stunt::car::Car};

use super::{car, field, moving, position, road};
use crate::support::{assert_within, kmh, watch};

fn at(kmh: f64) -> Race {
    moving(field("Concrete", ""), kmh)
}

/// Clockwise, in degrees a second.
fn yaw(race: &Race) -> f64 {
    -car(race).spin.y.to_degrees()
}

fn slip(race: &Race) -> f64 {
    libm::asin(car(race).slip()).to_degrees().abs()
}

#[test]
fn it_reaches_100_in_a_second_and_a_half_160_in_four_and_tops_out_at_220() {
    let speeds = watch(&mut at(0.0), "0-19 throttle", kmh);
    let seconds_to =
        |target: f64| speeds.iter().position(|&speed| speed >= target).unwrap() as f64 / 100.0;
    assert_within(seconds_to(100.0), 1.4, 1.6);
    assert_within(seconds_to(160.0), 3.8, 4.2);
    assert_within(speeds[speeds.len() - 1], 218.0, 222.0);
}

#[test]
fn steering_shows_at_once_and_is_mostly_there_in_150_ms() {
    for speed in [60.0, 140.0, 220.0] {
        let rates = watch(&mut at(speed), "0-0.5 steer 1", yaw);
        assert!(
            rates[0] > 2.0 && rates[14] > 0.8 * rates[49],
            "{speed}: {rates:?}"
        );
    }
}

#[test]
fn letting_go_straightens_the_car_in_400_ms_with_no_wobble() {
    for speed in [60.0, 140.0, 220.0] {
        let after = watch(&mut at(speed), "0-2 throttle; 0-1 steer 1", |race| {
            (yaw(race), slip(race))
        })
        .split_off(100);
        let (yaw_left, slip_left) = after[39];
        assert!(
            yaw_left.abs() < 1.0 && slip_left < 0.5,
            "{speed}: {yaw_left} {slip_left}"
        );
        assert!(after.iter().all(|(yaw, _)| *yaw > -0.5));
    }
}

#[test]
fn a_tap_at_speed_is_a_small_correction() {
    let turned = |speed| {
        watch(&mut at(speed), "0-0.6 throttle; 0-0.08 steer 1", yaw)
            .iter()
            .sum::<f64>()
            / 100.0
    };
    assert_within(turned(220.0), 2.0, 4.0);
    assert!(turned(80.0) > 2.0 * turned(220.0));
}

#[test]
fn a_dab_of_either_brake_starts_a_drift_that_holds_and_ends_on_counter_steer() {
    for dab in ["brake", "handbrake"] {
        let script = format!("0-3.6 throttle; 0-3 steer 1; 0.1-0.2 {dab}; 3-3.1 steer -1");
        let slips = watch(&mut at(150.0), &script, slip);
        for &slip in &slips[60..300] {
            assert_within(slip, 20.0, 40.0);
        }
        assert!(slips[359] < 3.0, "{}", slips[359]);
    }
}

#[test]
fn a_drift_is_tighter_than_grip_but_slower_round_a_sweeper() {
    struct Cornering {
        exit_kmh: f64,
        lateral_acceleration: f64,
    }
    let corner = |speed, script: &str| {
        let mut race = at(speed);
        let velocities = watch(&mut race, script, |race| race.car(0).motion().velocity);
        let velocity = velocities[150];
        let radius = velocity.length() / (velocity.angle_between(velocities[149]) * 100.0);
        Cornering {
            exit_kmh: kmh(&race),
            lateral_acceleration: velocity.length_squared() / radius,
        }
    };
    let grip = "0-2 throttle; 0-2 steer 1";
    let drift = "0-2 throttle; 0-2 steer 1; 0-0.1 handbrake";

    // At a given radius, cornering speed goes with the square root of lateral acceleration.
    assert!(
        corner(110.0, drift).lateral_acceleration > 1.3 * corner(110.0, grip).lateral_acceleration
    );
    assert!(corner(210.0, drift).exit_kmh < 0.85 * corner(210.0, grip).exit_kmh);
}

#[test]
fn a_glancing_hit_keeps_85_percent_of_the_speed_and_never_spins_the_car() {
    for (degrees, speed) in [
        (5.0_f64, 200.0),
        (10.0, 120.0),
        (14.9, 200.0),
        (-14.9, 100.0),
    ] {
        let mut race = road("Straight(400)");
        race.car_mut::<Car>(0).pose.rotation = DQuat::from_rotation_y(degrees.to_radians());
        let ticks = watch(&mut moving(race, speed), "0-2.5 throttle", |race| {
            (kmh(race), car(race))
        });
        let hit = ticks
            .iter()
            .position(|(_, car)| car.knock.is_some_and(|knock| knock.is_wall))
            .unwrap();
        let (kmh_before, _) = ticks[hit - 1];
        assert!(
            ticks[hit..]
                .iter()
                .all(|&(kmh, _)| kmh >= 0.85 * kmh_before),
            "{degrees}"
        );
        assert!(
            ticks.iter().all(|(_, car)| -car.pose.forward().z > 0.95),
            "{degrees}"
        );
    }
}

#[test]
fn no_steering_rolls_the_car_over_on_flat_ground() {
    let script = "0-6 throttle; 0-1 steer 1; 1-1.4 steer -1; 1.4-3 steer 1; 1.2-1.6 handbrake; 3-4 steer -1; 3-5 brake";
    assert!(
        watch(&mut at(350.0), script, |race| car(race).pose.up().y)
            .iter()
            .all(|&up| up > 0.99)
    );
}

#[test]
fn it_lands_level_from_a_straight_jump_and_settles_in_one_bounce() {
    for speed in [110.0, 160.0, 220.0] {
        let mut race = moving(
            road(
                "Straight(30), Ramp(length: 20, rise: 3), Gap(length: 10, rise: -3), Straight(500)",
            ),
            speed,
        );
        let ticks = watch(&mut race, "0-5 throttle", car);
        let landing = ticks
            .iter()
            .rposition(|car| car.surface().is_none())
            .unwrap();
        assert!(
            ticks[landing - 60..=landing]
                .iter()
                .all(|car| car.surface().is_none()),
            "it bounced back into the air"
        );
        assert!(
            ticks[landing].pose.up().y > 0.99,
            "{speed}: {}",
            ticks[landing].pose.up()
        );
        assert!(
            ticks[landing + 50..]
                .iter()
                .all(|car| car.velocity.y.abs() < 0.2)
        );
    }
}

#[test]
fn it_falls_at_22_metres_a_second_squared_and_braking_there_stops_its_spin_and_slows_it() {
    let flight = |script| {
        let mut race = at(120.0);
        let mut car = race.car_mut::<Car>(0);
        car.pose.position.y = 100.0;
        car.spin.x = 8.0;
        watch(&mut race, script, super::car)
    };
    let free = flight("0-1 throttle");
    let braked = flight("0-1 brake");
    assert_within(free[99].velocity.y, -22.1, -21.9);
    assert!(
        braked[19].spin.length() < 0.6 && free[19].spin.length() > 0.9,
        "{} {}",
        braked[19].spin,
        free[19].spin
    );
    assert!(-braked[99].velocity.z < -free[99].velocity.z - 10.0);
}

#[test]
fn a_car_on_its_roof_gets_back_on_its_wheels() {
    let mut race = at(0.0);
    race.car_mut::<Car>(0).pose.rotation = DQuat::from_rotation_z(std::f64::consts::PI);
    watch(&mut race, "0-3.5 throttle", |_| ());
    assert!(car(&race).pose.up().y > 0.99 && kmh(&race) > 40.0);
}

#[test]
fn braking_at_rest_reverses() {
    let mut race = at(0.0);
    watch(&mut race, "0-3 brake", |_| ());
    assert!(position(&race).z > 1040.0);
    assert_within(kmh(&race), 40.0, 55.0);
}
