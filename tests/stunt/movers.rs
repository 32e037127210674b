//! Movers: what they do to a car, that they rewind, and how computer drivers get past them.

use std::sync::Arc;

use bevy::math::{DQuat, DVec3};
use overdraw::{
    content::{
        Source,
        map::{Map, Mode},
        stunt::{block::Block, map::StuntMap, packed::pack},
    },
    sim::{
        Input, Race, Setup,
        driver::Skill,
        stunt::{car::Car, movers},
    },
    world::{
        Course,
        rng::Rng,
        stunt::{draft, movers::OrientedBox},
    },
};
use proptest::{array::uniform3, prelude::*};
use rayon::prelude::*;

use super::{car, field, position, track, tracks::solve_for};
use crate::{
    pictures::view_from,
    support::{
        assert_within, build, follow, follow_in, maps_of, race, refusal, rounds, seeded, shipped,
        try_build, watch,
    },
};

/// A closed room with walls 2 m thick. The car starts at (50, 3, 50), near the middle of its floor.
fn room(movers: &str) -> String {
    format!(
        "Stunt(size: (24, 12, 24), start: (at: (12, 1, 12)), pieces: [
            Repeat(times: 2, step: (8, 0, 0), pieces: [Block(at: (8, 0, 8), size: (1, 6, 9), shape: HalfWall)]),
            Repeat(times: 2, step: (0, 0, 8), pieces: [Block(at: (8, 0, 8), size: (9, 6, 1), shape: HalfWall, facing: East)]),
            Repeat(times: 2, step: (0, 5, 0), pieces: [Block(at: (8, 0, 8), size: (9, 1, 9))]),
            Block(at: (16, 0, 8), size: (1, 6, 1)),
            {movers}
        ])"
    )
}

fn is_in_the_room(at: DVec3) -> bool {
    at.cmpgt(DVec3::new(34.0, 2.0, 34.0)).all() && at.cmplt(DVec3::new(64.0, 10.0, 64.0)).all()
}

/// One that reaches through the room's walls, floor or ceiling, at up to the limit of speed.
fn any_mover() -> impl Strategy<Value = String> {
    let kind = prop_oneof![
        (12..19, 1..=4, any::<bool>()).prop_map(|(radius, arms, upright)| format!(
            "Sweeper(radius: {radius}, arms: {arms}, arm: (3, 5), upright: {upright})"
        )),
        (4..8, 20..110).prop_map(|(length, degrees)| format!(
            "Hammer(length: {length}, degrees: {degrees}, head: (5, 3, 24))"
        )),
        (uniform3(1..30), uniform3(-22..22)).prop_map(|([x, y, z], [right, up, ahead])| format!(
            "Lift(size: ({x}, {y}, {z}), by: ({right}, {up}, {ahead}))"
        )),
        (10..25, -90..90).prop_map(|(length, degrees)| format!(
            "Bridge(length: {length}, width: 28, degrees: {degrees})"
        )),
    ];
    let facing = prop_oneof![Just("North"), Just("East"), Just("South"), Just("West")];
    (kind, [9.0..15.0, 0.5..6.0, 9.0..15.0], facing, 2.1..5.0, 0.0..1.0).prop_map(
        |(kind, [x, y, z], facing, seconds, phase): (_, [f64; 3], _, f64, f64)| {
            format!(
                "Mover(kind: {kind}, at: ({x}, {y}, {z}), facing: {facing}, seconds: {seconds}, phase: {phase})"
            )
        },
    )
}

fn any_room() -> impl Strategy<Value = String> {
    proptest::collection::vec(any_mover(), 1..4).prop_map(|movers| room(&movers.join(", ")))
}

/// Each is held for a quarter of a second.
fn random_inputs(seed: u64, ticks: usize) -> Vec<Input> {
    let mut rng = Rng::new(seed);
    let mut held = || {
        let is_braking = rng.chance(0.25);
        [Input::new(rng.signed().into(), (!is_braking).into(), is_braking.into()); 25]
    };
    (0..ticks / 25).flat_map(|_| held()).collect()
}

fn read(bytes: impl Into<Vec<u8>>) -> StuntMap {
    match Map::parse(&Source::new("map", bytes)).unwrap() {
        Map::Stunt(map) => map,
        _ => panic!("not a stunt map"),
    }
}

proptest! {
    #![proptest_config(seeded(rounds(32)))]

    #[test]
    fn no_mover_pushes_a_car_through_a_wall_floor_or_ceiling(map in any_room(), seed: u64) {
        let mut race = race(&build(&map));
        for input in random_inputs(seed, 1500) {
            race.step(&[input]);
            let car = car(&race);
            prop_assert!(is_in_the_room(car.pose.position), "tick {}: {car:?}", race.tick());
            prop_assert!(car.velocity.is_finite() && car.pose.rotation.is_normalized());
        }
    }
}

proptest! {
    #![proptest_config(seeded(rounds(8)))]

    #[test]
    fn a_race_among_movers_rewinds_exactly(map in any_room(), seed: u64, back_to in 0..400_usize) {
        let course = build(&map);
        let inputs = random_inputs(seed, 600);
        let drive = |race: &mut Race, inputs: &[Input]| -> Vec<u64> {
            let step = |&input: &Input| {
                race.step(&[input]);
                race.checksum()
            };
            inputs.iter().map(step).collect()
        };
        let mut first = race(&course);
        drive(&mut first, &inputs[..back_to]);
        let snapshot = first.snapshot();
        let checksums = drive(&mut first, &inputs[back_to..]);

        for mut again in [first, race(&course)] {
            again.restore(&snapshot);
            prop_assert_eq!(&drive(&mut again, &inputs[back_to..]), &checksums);
        }
    }

    #[test]
    fn a_mover_keeps_within_its_bounds_and_its_top_speed(map in any_room(), seconds in 0.0..7200.0) {
        let course = build(&map);
        for mover in &track(&course).movers {
            for tick in 0..500 {
                let posed = mover.at(seconds + f64::from(tick) / 100.0);
                for corner in posed.boxes().flat_map(|shape| shape.corners()) {
                    prop_assert!(mover.may_reach(corner, 1e-9));
                    prop_assert!(posed.velocity_at(corner, 0.01).length() < mover.top_speed + 1e-6);
                }
            }
        }
    }

    #[test]
    fn movers_survive_packing_and_the_editors_save(text in any_room()) {
        let map = read(&*text);
        let packed = pack(&Map::Stunt(map.clone())).unwrap();
        prop_assert_eq!(&read(packed.clone()), &map);
        prop_assert_eq!(try_build(packed).unwrap().fingerprints, build(&text).fingerprints);

        let mut edited = map.clone();
        draft::fill(&mut edited, ([1; 3].into(), [1; 3].into()), Some(Block::default()));
        prop_assert_eq!(&read(draft::revise(&text, &map, &edited).unwrap()), &edited);
        prop_assert_eq!(&read(draft::to_ron(&edited).unwrap()), &edited);
    }

    #[test]
    fn at_350_the_car_passes_through_no_thin_mover_that_comes_to_meet_it(
        start in 0.0..1.0,
        spin in uniform3(-3.0..3.0),
    ) {
        let wall = "Mover(kind: Lift(size: (200, 60, 1), by: (0, 0, -39)), at: (128, 30, 230), seconds: 2, phase: 0.1)";
        let mut race = field("Concrete", wall);
        let mut thrown = race.car_mut::<Car>(0);
        thrown.pose.position = DVec3::new(514.0, 10.0, 950.0 + start);
        thrown.pose.rotation = DQuat::from_scaled_axis(spin.into());
        thrown.velocity = DVec3::NEG_Z * 350.0 / 3.6;

        let gaps = watch(&mut race, "0-0.6 throttle", |race| {
            let movers = movers::at_tick(track(&race.course), race.tick());
            let wall = movers.movers[0].transform(movers.seconds);
            position(race).z - wall.translation.z
        });
        prop_assert!(gaps.iter().all(|&gap| gap > 0.5) && gaps.iter().any(|&gap| gap < 3.0));
        prop_assert_eq!(race.car(0).progress().respawns, 0);
    }
}

#[test]
fn a_lift_carries_a_parked_car_up_across_and_back() {
    let course = build(
        "Stunt(start: (at: (20, 5, 20)), pieces: [
            Mover(kind: Lift(size: (12, 1, 12), by: (20, 10, 30), rests: (1, 1)), at: (20.5, 5, 20.5), seconds: 8),
        ])",
    );
    let path = watch(&mut race(&course), "0-8.5 brake 0", position);
    let home = DVec3::new(82.0, 10.62, 82.0);
    assert!(path[450].distance(home + DVec3::new(20.0, 10.0, -30.0)) < 0.2);
    assert!(path[849].distance(home) < 0.2);
}

#[test]
fn a_sweeper_knocks_a_parked_car_away_and_a_crusher_sends_it_back_to_its_gate() {
    let sweeper = "Mover(kind: Sweeper(radius: 16, arms: 1), at: (126, 0.5, 254.5), seconds: 4)";
    let mut race = field("Concrete", sweeper);
    let start = position(&race);
    watch(&mut race, "0-2 brake 0", |_| {});
    assert!(
        position(&race).z > start.z + 5.0,
        "clockwise, it goes south"
    );
    assert_eq!(race.car(0).progress().respawns, 0);

    let crusher =
        "Mover(kind: Lift(size: (20, 4, 20), by: (0, -6, 0)), at: (128, 5, 240), seconds: 2)";
    let mut race = field("Concrete", crusher);
    race.car_mut::<Car>(0).pose.position.z = 960.0;
    watch(&mut race, "0-2 brake 0", |_| {});
    assert_eq!(race.car(0).progress().respawns, 1);
    assert!(position(&race).distance(start) < 0.1);
}

#[test]
fn a_mirrored_group_mirrors_its_movers() {
    let course = build(
        r#"Stunt(start: (at: (1, 0, 1)), groups: {"works": [
            Mover(kind: Sweeper(radius: 9, arms: 1), at: (3, 1, 2), facing: East, seconds: 4),
            Mover(kind: Hammer(length: 9), at: (3, 9, 2), seconds: 4),
            Mover(kind: Lift(size: (2, 3, 4), by: (5, 6, 7)), at: (3, 1, 2), facing: West, seconds: 4),
            Mover(kind: Bridge(length: 9), at: (3, 1, 2), facing: East, seconds: 4),
        ]}, pieces: [
            Group(name: "works", at: (32, 0, 32)),
            Group(name: "works", at: (31, 0, 32), mirror: true),
        ])"#,
    );
    let (plain, mirrored) = track(&course).movers.split_at(4);
    for (plain, mirrored) in plain.iter().zip(mirrored) {
        for shape in plain.at(0.7).boxes() {
            let image = shape.centre.with_x(256.0 - shape.centre.x);
            let is_image = |other: OrientedBox| other.centre.distance(image) < 1e-6;
            assert!(mirrored.at(0.7).boxes().any(is_image), "{shape:?}");
        }
    }
}

#[test]
fn a_movers_timing_outdates_records_and_its_look_does_not() {
    let fingerprints = |fields: &str| {
        let mover = format!("Mover(kind: Hammer(length: 5), at: (12, 5, 12), {fields})");
        build(&room(&mover)).fingerprints
    };
    let plain = fingerprints("seconds: 3");
    assert_ne!(plain, fingerprints("seconds: 4"));
    assert_ne!(plain, fingerprints("seconds: 3, phase: 0.5"));
    assert_ne!(plain, fingerprints("seconds: 3, material: Ice"));
    assert_eq!(
        plain,
        fingerprints(r#"seconds: 3, texture: "kerb", model: "lamp""#)
    );
}

#[test]
fn a_wrong_mover_is_refused_with_the_reason() {
    let mover =
        |kind: &str, fields: &str| format!("Mover(kind: {kind}, at: (12, 5, 12), {fields})");
    let copies = |times: u32, piece: &str| {
        format!("Repeat(times: {times}, step: (0, 0, 0), pieces: [{piece}])")
    };
    let hammer = |fields: &str| mover("Hammer(length: 5)", fields);
    for (piece, reason) in [
        (hammer("seconds: 0"), "from 1 to 60"),
        (hammer("seconds: 3, phase: 2"), "from 0 to 1"),
        (hammer(r#"seconds: 3, texture: "nowhere""#), "nowhere"),
        (
            mover("Sweeper(radius: 50)", "seconds: 2"),
            "the limit is 216",
        ),
        (
            mover("Bridge(length: 9, rests: (2, 1))", "seconds: 3"),
            "`rests` take 3",
        ),
        (copies(2, &copies(200, &hammer("seconds: 3"))), "256 movers"),
        (
            copies(256, &hammer(r#"seconds: 3, model: "set_volcano""#)),
            "movers and their models",
        ),
    ] {
        let error = refusal(room(&piece));
        assert!(
            error.contains(reason) && error.contains("test.ron:6:"),
            "{error}"
        );
    }
}

#[test]
fn a_mover_is_drawn_but_not_where_it_is_under_the_floor() {
    let picture = |height: f64, depth: f64| {
        let map = format!(
            "Stunt(start: (at: (1, 0, 1)), pieces: [
                Mover(kind: Lift(size: (8, {depth}, 8), by: (0, 1, 0)), at: (32, {height}, 32), seconds: 4),
            ])"
        );
        view_from(&build(&map), [128.0, 6.0, 150.0], [128.0, 2.0, 128.0]).pixels
    };
    let nothing = picture(-2.0, 4.0);
    assert!(picture(2.0, 4.0) != nothing);
    assert!(picture(-3.0, 8.0) == nothing);
}

/// A road over the sea, from (128, 10, 250) to the north, with these steps from z = 170 on.
fn crossing(steps: &str, mover: &str, phase: f64) -> Arc<Course> {
    build(&format!(
        "Stunt(sea: true, pieces: [
            Road(at: (32, 5, 62.5), width: 12, steps: [Straight(80), {steps}, Straight(40), Finish, Straight(60)]),
            Mover({mover}, phase: {phase}),
        ])"
    ))
}

/// Each kind of mover, where there is no way past but to time it. The lift must be ridden at a standstill.
const CROSSINGS: [(&str, &str); 4] = [
    (
        "Straight(20)",
        "kind: Sweeper(radius: 14, arm: (10, 2), upright: true), at: (32, 10, 40), seconds: 6",
    ),
    (
        "Straight(20)",
        "kind: Hammer(length: 30, degrees: 40, head: (26, 8, 12)), at: (32, 21, 40), seconds: 6",
    ),
    (
        "Gap(length: 24, rise: 8)",
        "kind: Lift(size: (12, 20, 24), by: (0, 8, 0), rests: (3, 2)), at: (32, 5, 39.5), seconds: 9",
    ),
    (
        "Gap(length: 30)",
        "kind: Bridge(length: 30, width: 12, degrees: 80, rests: (2, 2)), at: (32, 5, 35), facing: South, seconds: 8",
    ),
];

#[test]
fn the_route_follower_times_every_kind_of_mover_whenever_it_arrives() {
    CROSSINGS.par_iter().for_each(|(steps, mover)| {
        let mut times_ms = [0.0, 0.2, 0.4, 0.6, 0.8].map(|phase| {
            let run = follow(&crossing(steps, mover, phase), Skill::GOOD, 0);
            assert_eq!(run.solo().respawns, 0, "{mover} at {phase}");
            run.solo().finish_ms.unwrap()
        });
        // It has to wait at some phase, but never for more than a cycle.
        times_ms.sort();
        assert_within((times_ms[4] - times_ms[0]).into(), 300.0, 9000.0);
    });
}

#[test]
fn the_solver_waits_for_a_lift_and_for_a_bridge() {
    for (steps, mover) in &CROSSINGS[2..] {
        let course = crossing(steps, mover, 0.2);
        let run = solve_for(&course, None, 1).expect(mover);
        assert_eq!(run.verify(&course), Ok(()));
        assert_eq!(run.solo().respawns, 0);
    }
}

#[test]
fn four_players_and_a_new_one_finish_each_track_that_has_movers() {
    let courses: Vec<_> = maps_of(Mode::Stunt)
        .par_iter()
        .map(|id| shipped(id).0)
        .filter(|course| !track(course).movers.is_empty())
        .collect();
    assert!(courses.len() >= 6);
    courses.par_iter().for_each(|course| {
        let id = &course.card.id;
        let run = follow_in(course, Setup::new(course, 0).with_players(4), Skill::GOOD);
        for seat in &run.seats {
            assert!(seat.finish_ms.is_some() && seat.respawns == 0, "{id}");
        }
        assert_eq!(run.verify(course), Ok(()), "{id}");

        let run = follow(course, Skill::NEW_PLAYER, 0);
        assert!(run.solo().finish_ms.is_some(), "{id}");
    });
}
