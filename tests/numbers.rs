//! The numbers that a tuning file may leave out: their defaults, their ranges and their effects.

use std::{collections::BTreeSet, fs, ops::RangeInclusive, sync::Arc};

use bevy::{math::DVec2, reflect::Typed};
use overdraw::{
    content::{
        Loader, Result, Source, highway, library::Asset, patch::rewrite, planar, source::to_ron,
        stunt, tuning::Checked,
    },
    scene::Presentation,
    sim::{
        Input, Race, Setup,
        city::{self, people::Person, traffic::Lights},
        driver::{self, Skill},
        highway::vehicles,
        state::EntityKind,
    },
    world::{Course, Terrain, city::TownRules, fingerprint, rng::Rng},
};
use rayon::prelude::*;
use serde::Serialize;

use crate::support::{
    ONE_OF_EACH_KIND, course, kmh, library, race, root, rounds, watch, with_files,
};

type StuntTuning = stunt::tuning::Tuning;
type HighwayTuning = highway::tuning::Tuning;

/// One number that has a default, as the tuning panel finds it.
struct Number {
    group: &'static str,
    name: &'static str,
    range: RangeInclusive<f64>,
    is_whole: bool,
    /// How many values it has.
    count: usize,
}

impl Number {
    /// `name: value`, with each value drawn from `share`: 0 is the least allowed, and 1 the most.
    fn entry(&self, mut share: impl FnMut() -> f64) -> String {
        let (min, max) = self.range.clone().into_inner();
        let mut value = || (min + (max - min) * share()).min(max);
        if self.count > 1 {
            let values = Vec::from_iter((0..self.count).map(|_| value().to_string()));
            format!("{}: ({})", self.name, values.join(", "))
        } else if self.is_whole {
            format!("{}: {}", self.name, value().round())
        } else {
            format!("{}: {}", self.name, value())
        }
    }
}

/// The numbers of the groups that may be left out, which are `drift_trigger` and all that follow it.
fn numbers_of<T: Typed>() -> Vec<Number> {
    let groups = T::type_info().as_struct().unwrap().iter();
    let mut numbers = Vec::new();
    for group in groups.skip_while(|group| group.name() != "drift_trigger") {
        for field in group.type_info().unwrap().as_struct().unwrap().iter() {
            numbers.push(Number {
                group: group.name(),
                name: field.name(),
                range: field.get_attribute::<Checked>().unwrap().range(),
                is_whole: field.is::<u32>(),
                count: (field.type_info().unwrap().as_array()).map_or(1, |array| array.capacity()),
            });
        }
    }
    assert!(numbers.len() > 20);
    numbers
}

fn read<T: Asset>(text: &str) -> Result<T> {
    T::read(&Loader::new(&library()), &Source::new("own.ron", text))
}

/// A shipped map, with these groups changed in its tuning.
fn retuned(map: &str, tuning: &str, groups: &str) -> Arc<Course> {
    let path = format!("assets/tuning/{tuning}.ron");
    let text = format!("(like: \"{tuning}\", {groups})");
    with_files(&[(&path, text.as_bytes())], map).unwrap_or_else(|error| panic!("{text}: {error}"))
}

#[test]
fn the_shipped_files_show_the_defaults() {
    fn check<T: Asset + Serialize>(name: &str) {
        let whole = fs::read_to_string(root().join(format!("assets/tuning/{name}.ron"))).unwrap();
        let (required, _) = whole.split_once("// All that follows").unwrap();
        let written = |text: &str| to_ron(&read::<T>(text).unwrap(), 2).unwrap();
        assert_eq!(written(&whole), written(&format!("{required})")), "{name}");
    }
    check::<StuntTuning>("stunt");
    check::<HighwayTuning>("highway");
    for name in ["taxi", "kart", "rally"] {
        check::<planar::Tuning>(name);
    }
}

#[test]
fn each_driving_number_has_a_fingerprint_of_its_own_and_the_camera_has_none() {
    fn check<T: Asset + Serialize + Typed>(parent: &str) {
        let of = |groups: &str| {
            fingerprint(&read::<T>(&format!("(like: \"{parent}\", {groups})")).unwrap())
        };
        let unchanged = of("");
        let mut seen = BTreeSet::from([unchanged]);
        for number in numbers_of::<T>() {
            let change = format!("{}: ({})", number.group, number.entry(|| 0.777));
            if number.group == "camera" {
                assert_eq!(of(&change), unchanged, "{change}");
            } else {
                assert!(seen.insert(of(&change)), "{change}");
            }
        }
    }
    check::<StuntTuning>("stunt");
    check::<HighwayTuning>("highway");
    check::<planar::Tuning>("taxi");
}

#[test]
fn a_number_out_of_range_is_refused_with_its_limits() {
    let refusal = |groups: &str| {
        let result = read::<planar::Tuning>(&format!("(like: \"taxi\", {groups})"));
        result.unwrap_err().to_string()
    };
    assert!(refusal("traffic: (green: 0.6)").contains("from 0.1 to 0.5, found 0.6"));
    assert!(refusal("traffic: (count: 301)").contains("from 0 to 300, found 301"));
    assert!(refusal("camera: (spread: NaN)").contains("from 0.5 to 1.3, found NaN"));
    assert!(refusal("camera: (sprad: 1)").contains("spread"));
}

#[test]
fn a_changed_number_is_saved_into_a_file_that_left_its_group_out() {
    let text = "StuntTuning(like: \"licar\", gravity: 20)";
    let old: StuntTuning = read(text).unwrap();
    let mut new = old.clone();
    new.camera.distance_metres = 9.0;
    new.brakes.handbrake = 0.5;

    let wanted = to_ron(&new, 0).unwrap();
    let saved = rewrite(text, &to_ron(&old, 0).unwrap(), &wanted).unwrap();
    assert!(
        saved.contains("brakes: (handbrake: 0.5), camera: (distance_metres: 9)"),
        "{saved}"
    );
    assert_eq!(
        to_ron(&read::<StuntTuning>(&saved).unwrap(), 0).unwrap(),
        wanted
    );
}

/// Every number at random. Rounds 0 and 1 have them all at their least and at their most.
fn random_groups(numbers: &[Number], round: u32, rng: &mut Rng) -> String {
    let mut share = || match round {
        0 | 1 => f64::from(round),
        // Two in three are at an end of the range.
        _ => f64::from(rng.between(-1.0, 2.0)).clamp(0.0, 1.0),
    };
    let mut groups = String::new();
    for group in numbers.chunk_by(|a, b| a.group == b.group) {
        let entries: Vec<String> = group
            .iter()
            .map(|number| number.entry(&mut share))
            .collect();
        groups += &format!("{}: ({}), ", group[0].group, entries.join(", "));
    }
    groups
}

fn random_input(rng: &mut Rng) -> Input {
    let steer = f64::from(rng.signed());
    let brake = f64::from(rng.chance(0.15));
    Input {
        handbrake: rng.chance(0.1),
        boost: rng.chance(0.5),
        respawn: rng.chance(0.03),
        ..Input::new(steer, 1.0 - brake, brake)
    }
}

/// Half a minute, with the route follower in one seat and random input in the other.
fn drive_and_watch(course: &Arc<Course>, rng: &mut Rng, groups: &str) {
    let mut show = Presentation::new(course, Setup::new(course, 0).with_players(2));
    let mut follower = driver::follower(course, Skill::GOOD, 0).unwrap();
    for _ in 0..100 {
        let random = random_input(rng);
        for _ in 0..30 {
            if show.race.is_over() {
                return;
            }
            let followed = follower.input(show.race.car(0));
            show.step(&[followed, random]);
        }
        for car in show.race.cars() {
            let motion = car.motion();
            assert!(motion.pose.position.is_finite(), "{groups}");
            assert!(motion.velocity.length() < 150.0, "{groups}");
        }
        show.scene(0, 0.5);
        show.scene(1, 0.5);
    }
}

#[test]
fn every_mode_runs_with_any_numbers_that_are_in_range() {
    ONE_OF_EACH_KIND.par_iter().for_each(|map| {
        let tuning = course(map).tuning().to_string();
        let numbers = match tuning.as_str() {
            "stunt" => numbers_of::<StuntTuning>(),
            "highway" => numbers_of::<HighwayTuning>(),
            _ => numbers_of::<planar::Tuning>(),
        };
        let mut rng = Rng::new(1);
        for round in 0..rounds(6) {
            let groups = random_groups(&numbers, round, &mut rng);
            drive_and_watch(&retuned(map, &tuning, &groups), &mut rng, &groups);
        }
    });
}

#[test]
fn the_lock_that_starts_a_drift_is_tunable() {
    let drifts = |groups: &str| {
        let mut race = race(&retuned("highway/palm-coast", "highway", groups));
        watch(
            &mut race,
            "0-5 throttle; 4.9-5 steer 0.4; 4.9-5 handbrake",
            |_| (),
        );
        let car: &overdraw::sim::highway::car::Car = race.car(0).get();
        car.drift.is_on()
    };
    assert!(!drifts(""));
    assert!(drifts("drift_trigger: (start_lock: 0.3)"));
}

#[test]
fn more_reverse_push_backs_a_car_up_sooner() {
    let reversing_kmh = |groups: &str| {
        let mut race = race(&retuned("stunt/first-light", "stunt", groups));
        watch(&mut race, "0-0.3 brake", |_| ());
        kmh(&race)
    };
    assert!(reversing_kmh("traction: (reverse_push: 1.2)") > 1.8 * reversing_kmh(""));
}

#[test]
fn highway_traffic_keeps_the_gap_and_the_pairs_that_it_is_given() {
    let course = retuned(
        "highway/trip",
        "highway",
        "traffic: (gap_metres: 200, pairs: 1)",
    );
    let mut race = race(&course);
    race.step(&[Input::default()]);

    let mut places: Vec<f64> = vehicles(&race).map(|vehicle| vehicle.metres).collect();
    places.sort_by(f64::total_cmp);
    assert!(places.len() >= 4);
    for (index, step) in places.windows(2).enumerate() {
        if index.is_multiple_of(2) {
            assert_eq!(step[0], step[1]);
        } else {
            assert!(step[1] - step[0] > 200.0);
        }
    }
}

#[test]
fn a_reload_brings_the_new_count_and_speed_of_a_citys_traffic() {
    let mut old = race(&course("city/day-shift"));
    watch(&mut old, "0-1 brake 0", |_| ());

    let groups = "traffic: (count: 5, speed: 3), people: (count: 7)";
    let mut new: Race = race(&retuned("city/day-shift", "taxi", groups));
    new.continue_from(&old);
    watch(&mut new, "0-2 brake 0", |_| ());

    let traffic = new.pooled::<city::traffic::Vehicle>(EntityKind::Traffic);
    assert_eq!(traffic.clone().count(), 5);
    assert_eq!(
        traffic.map(|vehicle| vehicle.speed).fold(0.0, f64::max),
        3.0
    );
    assert_eq!(new.pooled::<Person>(EntityKind::Person).count(), 7);
}

#[test]
fn the_lights_keep_their_cycle_and_are_never_green_both_ways() {
    let text = "(like: \"taxi\", traffic: (light_cycle_seconds: 10, green: 0.5))";
    let tuning: planar::Tuning = read(text).unwrap();
    let course = course("city/port-neon");
    let Terrain::City(town) = &course.terrain else {
        unreachable!()
    };
    let TownRules::Taxi(city) = &town.game else {
        unreachable!()
    };
    let [east, south] =
        [DVec2::X, DVec2::Y].map(|way| city.streets.locate_facing(74.0 - 32.0 * way, way).link);
    for tick in 0..3000 {
        let lights = Lights::at(tick, &tuning.traffic);
        let is_green = |link| lights.is_green(&city.streets, link);
        assert_eq!(is_green(east), tick % 1000 < 500);
        assert_ne!(is_green(east), is_green(south));
    }
}
