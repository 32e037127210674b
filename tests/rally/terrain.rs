//! Hills: how they are shaped, how they drive and what they hide.

use std::sync::Arc;

use bevy::math::{DVec2, Vec3};
use overdraw::{
    content::image::Image,
    render::Warp,
    sim::{
        Race, Rivals, Setup,
        driver::{self, Skill},
        planar::Car,
    },
    world::Course,
};
use proptest::prelude::*;

use super::{
    picture::{alone, draw},
    rally_world,
};
use crate::support::{assert_within, build, follow, kmh, refusal, seeded, watch, with_files};

/// A free drive on gravel, 400 m a side, that starts in the middle and faces east.
fn hills(terrain: &str) -> Arc<Course> {
    build(&format!(
        "Rally(size: (100, 100), scenery: [], terrain: ({terrain}),
            pieces: [Tiles(surface: Gravel, at: (0, 0), size: (100, 100))])"
    ))
}

/// A stage of 600 m that runs east. `first` and `last` are more fields for its ends.
fn straight(first: &str, last: &str, pieces: &str) -> String {
    format!(
        "Rally(size: (200, 50), point_to_point: true, scenery: [], terrain: (), pieces: [{pieces}],
            points: [(at: (100, 100), {first}), (at: (400, 100)), (at: (700, 100), {last})])"
    )
}

fn time_trial(course: &Arc<Course>) -> Race {
    Race::new(course, Setup::against(course, Rivals::None, 0))
}

fn car(race: &Race) -> Car {
    *race.car(0).get()
}

/// Up to six hills and valleys round the middle of [`hills`].
fn any_terrain() -> impl Strategy<Value = String> {
    let stroke = (120..280, 120..280, 10..160, 1..40, any::<bool>()).prop_map(
        |(east, south, width, metres, is_hill)| {
            let band = format!("points: [({east}, {south})], width: {width}");
            if is_hill {
                format!("Hill({band}, height: {metres}),")
            } else {
                format!("Valley({band}, depth: {metres}),")
            }
        },
    );
    (0..6, proptest::collection::vec(stroke, 1..7))
        .prop_map(|(bumps, strokes)| format!("bumps: {bumps}, strokes: [{}]", strokes.concat()))
}

#[test]
fn on_any_terrain_a_car_stays_above_the_ground_and_gains_no_energy_from_it() {
    proptest!(seeded(16), |(terrain in any_terrain(), steer in -0.4..0.4_f64)| {
        let course = hills(&terrain);
        let world = rally_world(&course);
        let mut race = time_trial(&course);
        let driven = watch(&mut race, &format!("0-3 throttle; 0-3 steer {steer:.2}"), car);
        let mut coasted = watch(&mut race, "0-5 steer 0", car);
        let is_near_the_edge = |car: &Car| (car.position - 200.0).abs().max_element() > 190.0;
        coasted.truncate(coasted.iter().position(is_near_the_edge).unwrap_or(usize::MAX));
        for car in driven.iter().chain(&coasted) {
            let ground = world.land.elevation(car.position);
            prop_assert!(car.height >= ground && (car.is_flying || car.height == ground));
        }

        // As a height, in metres.
        let energy = |car: &Car| {
            let speed_squared = car.velocity.length_squared() + car.climb * car.climb;
            car.height + speed_squared / (2.0 * world.tuning.body.gravity)
        };
        prop_assert!(coasted.iter().all(|car| energy(car) < energy(&coasted[0]) + 0.5));
    });
}

#[test]
fn the_route_follower_gets_round_a_road_of_any_elevation_and_camber() {
    let points = proptest::collection::vec((4..24, -8..15), 6);
    proptest!(seeded(8), |(points in points, bumps in 0..8)| {
        let places = [(150, 60), (250, 70), (280, 160), (230, 250), (110, 240), (65, 130)];
        let points: String = (places.iter().zip(points))
            .map(|(at, (elevation, camber))| {
                format!("(at: {at:?}, elevation: {elevation}, camber: {camber}),")
            })
            .collect();
        let course = build(&format!(
            "Rally(size: (85, 80), laps: 1, terrain: (bumps: {bumps}), points: [{points}])"
        ));
        let mut race = time_trial(&course);
        let follower = driver::follower(&course, Skill::GOOD, 0).unwrap();
        driver::drive(&mut race, &mut [follower], 4000, |_| {});
        let progress = race.car(0).progress();
        prop_assert!(progress.finish_ms.is_some() && progress.respawns == 0);
    });
}

#[test]
fn a_climb_slows_a_car_and_a_descent_speeds_it_but_neither_moves_a_parked_one() {
    let [up, level, down] = [(0, 55), (20, 20), (55, 0)].map(|(first, last)| {
        let [first, last] = [first, last].map(|metres| format!("elevation: {metres}"));
        let mut race = time_trial(&build(&straight(&first, &last, "")));
        let parked = watch(&mut race, "0-1 steer 0", car);
        assert_eq!(parked[0].position, parked[99].position);
        watch(&mut race, "0-3 throttle", kmh)[299]
    });
    assert!(
        up + 8.0 < level && level + 8.0 < down,
        "{up} {level} {down}"
    );
}

#[test]
fn a_fast_car_flies_off_a_crest_and_a_slow_one_does_not() {
    let course = build(&straight(
        "",
        "",
        "Crest(along: 0.7, length: 28, height: 2)",
    ));
    let seconds_in_the_air = |pace: f64| {
        let skill = Skill {
            pace,
            ..Skill::GOOD
        };
        let follower = driver::follower(&course, skill, 0).unwrap();
        let mut ticks = 0;
        driver::drive(&mut time_trial(&course), &mut [follower], 3000, |race| {
            ticks += u32::from(car(race).is_flying);
        });
        f64::from(ticks) / 100.0
    };
    assert_eq!(seconds_in_the_air(0.4), 0.0);
    assert_within(seconds_in_the_air(1.0), 0.4, 1.5);
}

#[test]
fn camber_raises_the_outside_of_a_turn_either_way_round() {
    for places in [
        [(150, 60), (240, 150), (150, 240), (60, 150)],
        [(150, 60), (60, 150), (150, 240), (240, 150)],
    ] {
        let points = places.map(|at| format!("(at: {at:?}, elevation: 10, camber: 12),"));
        let course = build(&format!(
            "Rally(size: (75, 75), terrain: (), points: [{}])",
            points.concat()
        ));
        let land = &rally_world(&course).land;
        let [outside, inside] = [55.0, 65.0].map(|south| land.elevation(DVec2::new(150.0, south)));
        assert_within(outside - inside, 2.0, 2.25);
        assert!(follow(&course, Skill::GOOD, 0).solo().finish_ms.is_some());
    }
}

#[test]
fn a_height_picture_is_stretched_over_the_map() {
    let ramp = Image::from_fn(2, 1, |x, _| [0xff00_0000, u32::MAX][x]);
    let map = br#"Rally(size: (100, 100), terrain: (picture: (name: "ramp", height: 20)))"#;
    let files: [(&str, &[u8]); 2] = [
        ("assets/textures/ramp.png", &ramp.to_png().unwrap()),
        ("maps/rally/a.ron", map),
    ];
    let course = with_files(&files, "rally/a").unwrap();
    for (east, metres) in [(80.0, 0.0), (200.0, 10.0), (320.0, 20.0)] {
        let found = rally_world(&course).land.elevation(DVec2::new(east, 200.0));
        assert_within(found, metres - 0.01, metres + 0.01);
    }
}

#[test]
fn a_slope_hides_a_car_just_when_it_blocks_the_line_of_sight_and_leaves_its_outline() {
    /// Within this of the line of sight, a slope may hide only part of a car.
    const MARGIN_METRES: f64 = 4.0;

    let outcomes = std::cell::Cell::new([0, 0]);
    proptest!(seeded(32), |(height in 1..34, east in 165.0..200.0, south in 165.0..200.0)| {
        let ridge = format!("Hill(points: [(130, 270), (270, 130)], width: 60, height: {height})");
        let course = hills(&format!("strokes: [{ridge}]"));
        let world = rally_world(&course);
        let at = DVec2::new(east, south) - 14.0;
        let foot = Vec3::new(at.x as f32, world.land.elevation(at) as f32, at.y as f32);

        // The most that the land rises above the line from the car to the viewer, from a car's length away.
        let behind = world.projection.behind().as_dvec2();
        let blockage = (4..60)
            .map(f64::from)
            .map(|rise| world.land.elevation(at - behind * rise) - f64::from(foot.y) - rise)
            .fold(f64::MIN, f64::max);

        let presentation = alone(&course);
        let [with, without] = [0.0, -300.0].map(|drop| {
            draw(&presentation, Warp::None, |view| {
                view.centre = world.projection.to_plane(foot);
                view.cars[0].position = foot + Vec3::Y * drop;
                view.cars[0].floor = -1.0;
            })
        });
        let pixels = with.pixels.iter().zip(&*without.pixels);
        let added: Vec<u32> = pixels.filter(|(new, old)| new != old).map(|(new, _)| *new).collect();
        let outline = added.iter().filter(|&&pixel| pixel == u32::MAX).count();

        let [hidden, shown] = outcomes.get();
        if blockage > MARGIN_METRES {
            prop_assert!(outline > 40 && outline == added.len());
            outcomes.set([hidden + 1, shown]);
        } else if blockage < -0.9 * MARGIN_METRES {
            prop_assert!(added.len() > 300 && outline < 20);
            outcomes.set([hidden, shown + 1]);
        }
    });
    assert!(
        outcomes.get().iter().all(|&count| count >= 3),
        "{outcomes:?}"
    );
}

#[test]
fn a_hill_shades_the_level_ground_behind_it() {
    let course = hills("strokes: [Hill(points: [(200, 200)], width: 70, height: 34)]");
    let world = rally_world(&course);
    let presentation = alone(&course);
    let from_sun = -world.light.to_sun.with_y(0.0).normalize();
    let [shaded, sunny] = [36.0, -36.0].map(|metres| {
        let place = Vec3::new(200.0, 0.0, 200.0) + from_sun * metres;
        let picture = draw(&presentation, Warp::None, |view| {
            view.centre = world.projection.to_plane(place);
        });
        (310..330).map(|x| picture.at(x, 180) & 0xff).sum::<u32>()
    });
    assert!(shaded * 10 < sunny * 8, "{shaded} {sunny}");
}

#[test]
fn terrain_that_cannot_be_built_is_refused_with_the_reason() {
    let ramp = "Ramp(along: 1, length: 8, height: 1)";
    let crest = "Crest(along: 1, length: 20, height: 1)";
    let flat = |map: String| map.replace("terrain: (),", "");
    for (map, reason) in [
        (
            straight("elevation: 0", "elevation: 200", ""),
            "past the limit of 30%",
        ),
        (
            straight("elevation: 190", "", ""),
            "too near to the land's edge",
        ),
        (straight("", "height: 5", ""), "a viaduct cannot stand"),
        (straight("", "", ramp), "use a `Crest`"),
        (flat(straight("", "camber: 5", "")), "needs `terrain: ()`"),
        (flat(straight("", "", crest)), "a crest needs"),
    ] {
        let error = refusal(map);
        assert!(error.contains(reason), "{error}");
    }
}
