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
const INTENDED: [Intended; 2] = [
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

    let mut accidents = Vec::new();
    let searches = rounds(1).div_ceil(circuits.len() as u32);
    for course in &circuits {
        let map = course.card.id.to_string();
        let intended = INTENDED.iter().filter(|intended| intended.map == map);
        let paths: Vec<_> = intended.map(|intended| intended.ends).collect();
        for seed in 0..u64::from(searches) {
            for cut in cuts_that_gain(course, paths.clone(), seed) {
                accidents.push(format!(
                    "{map}, seed {seed}: from {} to {} gains {:.2} s",
                    cut.leaves, cut.rejoins, cut.gain_seconds
                ));
            }
        }
    }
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
