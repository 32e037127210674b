//! The highway car, and the traffic round it.

use overdraw::sim::{
    Input, Race, Setup,
    driver::{self, Skill},
    highway::{
        car::{Car, HALF_LENGTH, HALF_WIDTH, Incident},
        journey::Journey,
        traffic::{SIGNAL_SECONDS, Vehicle},
        vehicles,
    },
    state::Slot,
};

use super::{at, car, stage};
use crate::support::{assert_within, kmh, named, race, watch};

fn straight(kmh: f64) -> Race {
    at(kmh, &stage("", "(length: 5000, width: 32)"))
}

#[test]
fn it_reaches_100_in_two_and_a_half_seconds_and_tops_out_at_290() {
    let speeds = watch(&mut straight(0.0), "0-20 throttle", kmh);
    assert_within(
        speeds.iter().position(|&speed| speed >= 100.0).unwrap() as f64,
        240.0,
        260.0,
    );
    assert_within(speeds[1999], 288.0, 292.0);
}

#[test]
fn steering_shows_at_once_is_mostly_there_in_150_ms_and_stops_in_400() {
    let sideways = watch(
        &mut straight(250.0),
        "0-1 throttle; 0-0.5 steer 1",
        |race| car(race).sideways,
    );
    assert!(sideways[0] > 1.0 && sideways[14] > 0.8 * sideways[49]);
    assert!(sideways[89] < 0.1 && sideways.iter().all(|&speed| speed >= 0.0));
}

struct Cornering {
    ticks: usize,
    left_road: bool,
}

/// Drives 700 m of a curve, from top speed.
fn corner(curve: u32, drifts: bool) -> Cornering {
    let mut race = at(290.0, &stage("", &format!("(length: 900, curve: {curve})")));
    let mut cars = Vec::new();
    while car(&race).metres < 700.0 {
        let now = car(&race);
        let steer = if now.drift.is_on() {
            (0.8 - 0.3 * now.offset).max(0.2)
        } else {
            0.8 - 0.3 * now.offset
        };
        let is_wide = now.offset < -4.0;
        race.step(&[Input {
            handbrake: drifts && !now.drift.is_on(),
            ..Input::new(steer, (!is_wide).into(), 0.29 * f64::from(is_wide))
        }]);
        cars.push(car(&race));
    }
    Cornering {
        ticks: cars.len(),
        left_road: cars.iter().any(|car| car.is_on_verge),
    }
}

#[test]
fn a_curve_pushes_the_car_outward_and_a_drift_pays_only_in_a_tight_one() {
    let mut unsteered = at(290.0, &stage("", "(length: 900, curve: 4)"));
    let cars = watch(&mut unsteered, "0-1.5 throttle", car);
    assert!(cars[149].offset < -8.0);

    let tight_drift = corner(7, true);
    assert!(!tight_drift.left_road);
    assert!(tight_drift.ticks < corner(7, false).ticks);
    assert!(corner(4, true).ticks > corner(4, false).ticks);
}

#[test]
fn a_drift_holds_at_20_to_40_degrees_and_ends_on_counter_steer() {
    let mut race = at(250.0, &stage("", "(length: 900, curve: 9, width: 32)"));
    let yaws = watch(
        &mut race,
        "0-2.6 throttle; 0-2 steer 0.6; 0.1-0.2 brake; 2-2.1 steer -1",
        |race| car(race).yaw.to_degrees(),
    );
    for &yaw in &yaws[50..200] {
        assert_within(yaw, 20.0, 40.0);
    }
    assert!(yaws[259].abs() < 1.0);
}

#[test]
fn the_verge_slows_the_car_and_a_rail_keeps_85_percent_of_its_speed() {
    let mut race = at(290.0, &stage("", "(length: 5000)"));
    watch(&mut race, "0-4 throttle; 0-1 steer 1", |_| ());
    assert_within(kmh(&race), 100.0, 135.0);

    let mut race = at(290.0, &stage("", "(length: 5000, right: Rail)"));
    let cars = watch(&mut race, "0-0.8 throttle; 0-0.68 steer 1", car);
    let hit = cars.iter().position(|car| car.incident.is_some()).unwrap();
    assert!(cars[hit + 5].speed > 0.85 * cars[hit - 1].speed);
    assert!(cars.iter().all(|car| car.offset < 9.1));
}

/// The ticks of a car that meets a solid prop at 30 m, whose near side is 9 m to the right.
fn crash_into(solid: f64, offset: f64, kmh: f64, phase: u32) -> Vec<Car> {
    let scenery = format!(
        r#"scenery: {{"a": [(model: "oak", every: 9000, away: (1, 1), solid: {solid})]}},"#
    );
    let sections = r#"(length: 60, scenery: ["a"]), (length: 900)"#;
    let mut race = at(kmh, &stage(&scenery, sections));
    let mut start = race.car_mut::<Car>(0);
    start.offset = offset;
    start.metres = 0.12 * f64::from(phase);
    let cars = watch(&mut race, "0-5 throttle", car);
    let crash = cars.iter().position(|car| car.crash.is_some()).unwrap();
    assert_eq!(cars[crash].incident, Some(Incident::Crash));
    cars[crash..].to_vec()
}

#[test]
fn a_glancing_crash_even_at_top_speed_tumbles_on_and_is_soon_back_on_the_road() {
    for phase in 0..8 {
        let cars = crash_into(0.6, 8.6, 345.0, phase);
        assert!(cars[60].pose().position.y > 2.0);
        assert!(cars[125].crash.is_none());
        assert!(cars[125].offset.abs() < 0.1);
        assert!(cars[125].speed > 20.0);
    }
}

#[test]
fn a_crash_bounces_off_a_building_and_gains_no_speed_in_the_air() {
    for (phase, kmh) in (0..8).zip([345.0, 200.0, 90.0, 40.0].into_iter().cycle()) {
        let cars = crash_into(8.0, 14.0, kmh, phase);
        let tumbling = Vec::from_iter(cars.iter().take_while(|car| car.crash.is_some()));
        assert!(tumbling.iter().all(|car| car.metres + HALF_LENGTH <= 30.0));
        assert!(tumbling.is_sorted_by(|a, b| a.speed >= b.speed && a.metres >= b.metres));
        assert!(tumbling.last().unwrap().metres < cars[0].metres - 0.5);
        let recovered = cars.last().unwrap();
        assert!(recovered.offset.abs() < 0.1 && recovered.speed > 15.0);
    }
}

#[test]
fn oncoming_traffic_has_the_left_lane_to_itself_and_the_followers_get_past_it() {
    let course = stage("traffic: (per_km: 20, oncoming: true),", "(length: 4000)");
    for (seed, skill) in (0..4).zip([Skill::GOOD, Skill::NEW_PLAYER].into_iter().cycle()) {
        let mut most_oncoming = 0;
        let run = driver::drive(
            &mut Race::new(&course, Setup::new(&course, seed)),
            &mut [driver::follower(&course, skill, seed).unwrap()],
            15_000,
            |race| {
                for vehicle in vehicles(race) {
                    let uses_left_lane =
                        vehicle.lane == 0 || vehicle.change.is_some_and(|change| change.to == 0);
                    assert_eq!(uses_left_lane, vehicle.is_oncoming);
                    assert!(!vehicle.is_oncoming || vehicle.velocity() <= 0.0);
                }
                let oncoming = vehicles(race).filter(|vehicle| vehicle.is_oncoming);
                most_oncoming = most_oncoming.max(oncoming.count());
            },
        );
        assert!(most_oncoming >= 2);
        assert!(run.score_or_time().is_some(), "seed {seed}");
    }
}

#[test]
fn a_head_on_crash_at_top_speed_never_passes_through() {
    let course = stage("traffic: (per_km: 0.1, oncoming: true),", "(length: 5000)");
    for phase in 0..10 {
        let mut race = at(345.0, &course);
        let mut start = race.car_mut::<Car>(0);
        start.offset = -4.9;
        start.metres = 0.13 * f64::from(phase);
        let ticks = watch(&mut race, "0-12 throttle", |race| {
            let oncoming = vehicles(race).filter(|vehicle| vehicle.is_oncoming);
            (
                car(race),
                oncoming.map(|vehicle| vehicle.metres).reduce(f64::min),
            )
        });
        let crash = ticks
            .iter()
            .position(|(car, _)| car.crash.is_some())
            .unwrap();
        let is_short_of_it =
            |(car, vehicle): &(Car, Option<f64>)| car.metres + 3.0 < vehicle.unwrap();
        assert!(ticks[..crash + 80].iter().all(is_short_of_it));
        assert!(ticks.last().unwrap().0.offset.abs() < 0.1);
    }
}

/// A race with one vehicle close ahead in the middle lane, and the car `aside` metres clear of it.
fn behind_a_van(aside: f64, phase: f64) -> Race {
    let mut race = at(
        345.0,
        &stage(
            r#"traffic: (per_km: 0.1, kinds: ["van"]),"#,
            "(length: 5000)",
        ),
    );
    race.step(&[Input::new(0.0, 1.0, 0.0)]);
    let mut slots = race.world.query::<&mut Slot<Vehicle>>();
    for (number, mut slot) in slots
        .iter_mut(&mut race.world)
        .filter(|slot| slot.0.is_some())
        .enumerate()
    {
        slot.0 = slot.0.filter(|_| number == 0).map(|mut van| {
            van.metres = 45.0 + phase;
            van.lane = 1;
            van.change = None;
            van
        });
    }
    race.car_mut::<Car>(0).offset = aside;
    race
}

#[test]
fn hitting_traffic_at_top_speed_never_passes_through_it() {
    for phase in 0..10 {
        let mut race = behind_a_van(0.5, 0.07 * f64::from(phase));
        let ticks = watch(&mut race, "0-3 throttle", |race| {
            (car(race), vehicles(race).next().unwrap().metres)
        });
        assert!(ticks.iter().all(|(car, van)| van - car.metres > 4.5));
        let is_slowed_by_a_hit = |car: &Car| {
            car.speed * 3.6 < 125.0 && matches!(car.incident, Some(Incident::Hit { .. }))
        };
        assert!(ticks.iter().any(|(car, _)| is_slowed_by_a_hit(car)));
    }
}

#[test]
fn slipstreams_and_near_misses_fill_a_boost_that_passes_the_top_speed() {
    let boost = |aside, script| {
        watch(&mut behind_a_van(aside, 0.0), script, car)
            .last()
            .unwrap()
            .boost
    };
    assert!(boost(0.0, "0-0.5 throttle") > 0.1);
    assert_eq!(boost(2.6, "0-2 throttle"), 0.18);
    assert_eq!(boost(5.0, "0-2 throttle"), 0.0);

    let mut race = straight(290.0);
    race.car_mut::<Car>(0).boost = 1.0;
    let speeds = watch(&mut race, "0-4 throttle; 0-4 boost", kmh);
    assert!(speeds[300] > 340.0 && car(&race).boost == 0.0);
}

#[test]
fn the_thickest_traffic_signals_before_changing_lanes_and_always_leaves_a_way_through() {
    let course = stage(
        "traffic: (per_km: 25),",
        "(length: 5000, width: 12), (length: 5000)",
    );
    let mut changes = 0;
    for (seed, skill) in (0..6).zip([Skill::GOOD, Skill::NEW_PLAYER].into_iter().cycle()) {
        let follower = driver::follower(&course, skill, seed).unwrap();
        driver::drive(
            &mut Race::new(&course, Setup::new(&course, seed)),
            &mut [follower],
            12_000,
            |race| {
                let all: Vec<&Vehicle> = vehicles(race).collect();
                let journey: &Journey = race.car(0).get();
                for vehicle in all
                    .iter()
                    .filter(|vehicle| vehicle.metres > car(race).metres)
                {
                    let has_moved = vehicle.offset(journey)
                        != vehicle.offset_in(vehicle.lane.into(), journey, vehicle.metres);
                    assert!(!has_moved || vehicle.change.unwrap().seconds >= SIGNAL_SECONDS);
                    changes += u32::from(has_moved);
                    let beside = || {
                        all.iter()
                            .filter(|other| (other.metres - vehicle.metres).abs() < 40.0)
                    };
                    let is_clear = |offset: f64| {
                        beside()
                            .all(|other| (other.offset(journey) - offset).abs() > 1.3 + HALF_WIDTH)
                    };
                    let mut lane_offsets =
                        (0..3).map(|lane| vehicle.offset_in(lane.into(), journey, vehicle.metres));
                    assert!(lane_offsets.any(is_clear), "seed {seed} at {}", race.tick());
                }
            },
        );
    }
    assert!(changes > 0);
}

#[test]
fn there_is_traffic_close_ahead_of_a_flying_start() {
    let mut race = race(&named("highway/palm-coast").0);
    race.step(&[Input::new(0.0, 1.0, 0.0)]);
    let close_ahead = vehicles(&race).filter(|vehicle| vehicle.metres < 500.0);
    assert!(close_ahead.count() >= 2);
}
