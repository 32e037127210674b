//! No short cut beats the road on a kart circuit or a rally track, unless its designer meant it to.

mod grid;
mod search;

use std::sync::Arc;

use bevy::math::{DVec2, Vec3Swizzles};
use overdraw::{
    sim::{
        CarRef, Input, Race, Rivals, Setup,
        driver::{self, Driver, Skill},
        planar::Car,
    },
    world::Course,
};
use rayon::prelude::*;

use self::search::{Cut, Effort, Track};
use crate::{
    circuits::circuits,
    support::{build, case, course, inputs, rounds},
};

/// Two searches of the same road can differ by nearly this much through one bend.
const TOLERANCE_SECONDS: f64 = 0.6;

/// A straight short cut that is part of a map's design.
struct Intended {
    map: &'static str,
    ends: [DVec2; 2],
}

/// Meadow Ring's dirt path is meant too, but it lies so near to the road that it counts as an apex.
const INTENDED: [Intended; 3] = [
    // The cream, which the search crosses on a drift's boost.
    Intended {
        map: "city/teacup-twist",
        ends: [DVec2::new(206.0, 73.0), DVec2::new(155.0, 76.0)],
    },
    // The dry line through the pigsty.
    Intended {
        map: "rally/pigsty-dash",
        ends: [DVec2::new(229.0, 248.0), DVec2::new(165.0, 248.0)],
    },
    // The backbone over the lava.
    Intended {
        map: "rally/devils-spine",
        ends: [DVec2::new(202.0, 90.0), DVec2::new(296.0, 90.0)],
    },
];

fn time_trial(course: &Arc<Course>) -> Race {
    Race::new(course, Setup::against(course, Rivals::None, 0))
}

/// The cuts that beat a lap on the road and these paths.
fn cuts_that_gain(course: &Arc<Course>, paths: Vec<[DVec2; 2]>, seed: u64) -> Vec<Cut> {
    let track = Track {
        paths,
        ..Track::of(course)
    };
    let start = *time_trial(course).car(0).get();
    let mut cuts = search::cuts(&track, start, Effort { width: 3, seed });
    cuts.retain(|cut| cut.gain_seconds > TOLERANCE_SECONDS);
    cuts
}

/// The times at the gates that a driver passes in 40 seconds.
fn splits_ms(course: &Arc<Course>, driver: impl Driver) -> Vec<u32> {
    let mut race = time_trial(course);
    driver::drive(&mut race, &mut [driver], 4000, |_| {});
    race.car(0).progress().splits_ms.clone()
}

/// Follows the road, except that after one gate it heads straight for the next.
struct Beeline {
    follower: Box<dyn Driver>,
    /// The gate that it heads for, counted from 1.
    gate: usize,
}

impl Driver for Beeline {
    fn input(&mut self, own: CarRef) -> Input {
        let by_road = self.follower.input(own);
        if own.progress().splits_ms.len() + 1 != self.gate {
            return by_road;
        }
        let car: &Car = own.get();
        let to_gate = own.race.course.gates[self.gate].centre.xz() - car.position;
        Input::new(3.0 * car.forward().angle_to(to_gate), 1.0, 0.0)
    }
}

/// The driver goes to the gate before a cut, and then takes the cut towards `gate`, counted from 1.
/// It must get there later than the route follower does, or not at all.
#[track_caller]
fn assert_slower_than_the_road(map: &str, cutter: impl Driver, gate: usize) {
    let course = course(map);
    let follower = driver::follower(&course, Skill::GOOD, 0).unwrap();
    let by_road = splits_ms(&course, follower);
    let by_cut = splits_ms(&course, cutter);

    assert!(by_cut.len() >= gate - 1, "it should reach the cut");
    let leg_ms = |splits: &[u32]| Some(splits.get(gate - 1)? - splits[gate - 2]);
    let road_ms = leg_ms(&by_road).unwrap();
    let cut_ms = leg_ms(&by_cut).unwrap_or(u32::MAX);
    assert!(cut_ms > road_ms, "{cut_ms} ms beats the road's {road_ms}");
}

#[test]
fn only_the_intended_short_cuts_beat_the_road() {
    let circuits = circuits();

    let searches = rounds(1).div_ceil(circuits.len() as u32);
    let accidents_on = |course: &Arc<Course>| {
        let mut accidents = Vec::new();
        let map = course.card.id.to_string();
        let intended = INTENDED.iter().filter(|intended| intended.map == map);
        let marked = (course.shortcuts().iter())
            .flat_map(|shortcut| shortcut.points.array_windows())
            .map(|ends| ends.map(|point| point.position.xz()));
        let paths: Vec<_> = intended
            .map(|intended| intended.ends)
            .chain(marked)
            .collect();
        for seed in 0..u64::from(searches) {
            for cut in cuts_that_gain(course, paths.clone(), seed) {
                accidents.push(format!(
                    "{map}, seed {seed}: from {} to {} gains {:.2} s",
                    cut.leaves, cut.rejoins, cut.gain_seconds
                ));
            }
        }
        accidents
    };
    let accidents: Vec<String> = circuits.par_iter().flat_map(accidents_on).collect();
    assert!(accidents.is_empty(), "{accidents:#?}");
}

#[test]
fn the_intended_short_cuts_are_worth_taking() {
    for intended in &INTENDED {
        let cuts = cuts_that_gain(&course(intended.map), Vec::new(), 0);
        let takes_it = |cut: &Cut| cut.leaves.distance(intended.ends[0]) < 25.0;
        assert!(cuts.iter().any(takes_it), "{}: {cuts:?}", intended.map);
    }
}

#[test]
fn the_search_finds_a_cut_across_an_open_hairpin_until_a_gate_stands_at_its_tip() {
    let hairpin = |gate: &str| {
        build(&format!(
            "Rally(size: (70, 60), scenery: [], points: [
                (at: (90, 40)), (at: (150, 40)), (at: (220, 40)), (at: (235, 60)), (at: (220, 80)),
                (at: (150, 80)), (at: (60, 80)), (at: (40, 60)), (at: (55, 40)),
            ], pieces: [{gate}, Gate(from: (25, 60), to: (47, 60))])"
        ))
    };
    let cuts_the_tip = |gate: &str| {
        let cuts = cuts_that_gain(&hairpin(gate), Vec::new(), 0);
        cuts.iter().any(|cut| cut.leaves.x > 100.0)
    };
    assert!(cuts_the_tip("Gate(from: (120, 70), to: (120, 95))"));
    assert!(!cuts_the_tip("Gate(from: (228, 60), to: (250, 60))"));
}

#[test]
fn passing_behind_the_ship_on_thin_ice_is_slower_than_the_road() {
    assert_slower_than_the_road("rally/thin-ice", inputs(&case("cut-thin-ice.txt")), 2);
}

#[test]
fn crossing_the_grass_inside_meadow_rings_hairpin_is_slower_than_the_road() {
    let follower = driver::follower(&course("city/meadow-ring"), Skill::GOOD, 0).unwrap();
    assert_slower_than_the_road("city/meadow-ring", Beeline { follower, gate: 3 }, 3);
}

#[test]
fn crossing_the_river_past_salmon_leaps_mill_is_slower_than_the_road() {
    assert_slower_than_the_road("rally/salmon-leap", inputs(&case("cut-salmon-leap.txt")), 2);
}

/// Straight cuts over slow ground, from where a kart leaves the road to where it joins it again.
const BOOST_CUTS: [(&str, [DVec2; 2]); 3] = [
    (
        "city/crab-cove",
        [DVec2::new(240.0, 60.0), DVec2::new(170.0, 58.0)],
    ),
    (
        "city/crater-hop",
        [DVec2::new(80.0, 200.0), DVec2::new(80.0, 122.0)],
    ),
    (
        "city/dragons-moat",
        [DVec2::new(152.0, 200.0), DVec2::new(86.0, 200.0)],
    ),
];

/// The first lap of a kart that has this much boost at the start of a cut, which it may take.
fn lap_ms(course: &Arc<Course>, [entry, exit]: [DVec2; 2], boost_seconds: f64, cuts: bool) -> u32 {
    const NEAR_METRES: f64 = 8.0;

    let mut race = time_trial(course);
    let mut follower = driver::follower(course, Skill::GOOD, 0).unwrap();
    let (mut has_entered, mut has_left) = (false, false);
    while race.car(0).progress().laps == 0 {
        assert!(race.tick() < 6000, "{} cuts: {cuts}", course.card.id);
        let mut input = follower.input(race.car(0));
        let mut car = race.car_mut::<Car>(0);
        if !has_entered && car.position.distance(entry) < NEAR_METRES {
            has_entered = true;
            car.tyres.boost_seconds = boost_seconds;
        }
        has_left |= has_entered && car.position.distance(exit) < NEAR_METRES;
        if cuts && has_entered && !has_left {
            input = Input::new(3.0 * car.forward().angle_to(exit - car.position), 1.0, 0.0);
        }
        race.step(&[input]);
    }
    10 * race.tick()
}

#[test]
fn a_boost_cut_pays_with_a_fizz_and_hardly_without_one() {
    const FIZZ_SECONDS: f64 = 1.5;

    let gains_ms = BOOST_CUTS.map(|(map, ends)| {
        let course = course(map);
        [0.0, FIZZ_SECONDS].map(|boost| {
            let [by_road, by_cut] = [false, true].map(|cuts| lap_ms(&course, ends, boost, cuts));
            i64::from(by_road) - i64::from(by_cut)
        })
    });
    let is_fair = |&[plain, boosted]: &[i64; 2]| plain < 900 && boosted > plain.max(0) + 1000;
    assert!(gains_ms.iter().all(is_fair), "{gains_ms:?}");
}
