//! The picture, the sound and the commands of a race with several players.

use std::{collections::BTreeSet, f64::consts::PI, fs, sync::Arc};

use bevy::math::{DVec3, IVec2, Vec2};
use overdraw::{
    content::{
        Loader, Name, Source,
        grid::rectangle,
        image::Image,
        livery::{Liveries, field},
        map::Mode,
    },
    render::{Arrangement, Colours, Frame, Look, Renderer, SplitLayout, Warp},
    scene::{Presentation, View, camera::Camera, hud::Banner},
    sim::{
        Input, MAX_SEATS, Race, Rivals, Setup,
        driver::{self, PATIENCE_TICKS, Skill},
        highway::{self, journey::Journey},
        planar,
        replay::Replay,
    },
    sound::{Mix, Voice},
    world::Course,
};
use proptest::prelude::*;
use rayon::prelude::*;

use crate::{
    pictures::assert_is_reference,
    support::{
        ONE_OF_EACH_KIND, SPRINT, build, inputs, library, maps_of, rounds, run, seeded, succeed,
    },
};

fn course_for(map: &str, players: usize) -> Arc<Course> {
    let library = library();
    Course::load(
        &Loader::new(&library).with_entries(vec![Default::default(); players]),
        map,
    )
    .unwrap()
}

fn follow(course: &Arc<Course>, setup: Setup, ticks: u32) -> Replay {
    let mut drivers = driver::followers(course, &setup, Skill::GOOD).unwrap();
    driver::drive(&mut Race::new(course, setup), &mut drivers, ticks, |_| {})
}

/// The first ticks of a race of route followers.
pub fn run_for(course: &Arc<Course>, players: usize, ticks: u32) -> Replay {
    follow(course, Setup::new(course, 0).with_players(players), ticks)
}

fn shown_at(map: &str, players: usize, tick: u32) -> Presentation {
    let course = course_for(map, players);
    let run = run_for(&course, players, tick);
    let mut presentation = Presentation::new(&course, run.setup.clone());
    presentation.play_to(&run, tick);
    presentation
}

fn draw(presentation: &Presentation, look: Look, width: usize, height: usize) -> Image {
    let mut frame = Image::filled(width, height, 0);
    Renderer::new(look).draw_joined(&presentation.scenes(1.0), &mut frame);
    frame
}

#[test]
fn four_route_followers_finish_every_map_that_has_a_finish() {
    let maps: Vec<_> = Mode::ALL.into_iter().flat_map(maps_of).collect();
    let race_on = |map: String| {
        let course = course_for(&map, 4);
        let mut failures = Vec::new();
        for seed in (0..u64::from(rounds(3).min(20))).filter(|_| course.card.ends) {
            let run = follow(
                &course,
                Setup::new(&course, seed).with_players(4),
                PATIENCE_TICKS,
            );
            let finishers = run.seats.iter().filter_map(|seat| seat.finish_ms).count();
            let stored = Replay::read(&Source::new("run", run.to_bytes().unwrap())).unwrap();
            assert_eq!(stored.verify(&course), Ok(()), "{map}, seed {seed}");
            if finishers < 4 {
                failures.push(format!("{map}, seed {seed}: {finishers} finished"));
            }
        }
        failures
    };
    let failures: Vec<String> = maps
        .par_iter()
        .flat_map(|map| race_on(map.to_string()))
        .collect();
    assert!(maps.len() >= 40);
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn split_screens_look_as_they_did() {
    let sixteen = Look {
        colours: Colours::Sixteen,
        ..Look::default()
    };
    let side_by_side = Look {
        arrangement: Arrangement::SideBySide,
        ..Look::default()
    };
    for (map, players, tick, look) in [
        ("stunt/first-light", 2, 900, Look::default()),
        ("highway/palm-coast", 4, 700, Look::default()),
        ("city/day-shift", 2, 900, side_by_side),
        ("city/meadow-ring", 3, 600, sixteen),
        ("rally/pine-loop", 3, 600, Look::default()),
    ] {
        let picture = draw(&shown_at(map, players, tick), look, 640, 360);
        assert_is_reference(&picture, &format!("split-{}.png", map.replace('/', "-")));
    }
}

#[test]
fn a_view_does_not_depend_on_the_others_or_on_earlier_frames() {
    for map in ONE_OF_EACH_KIND {
        let course = course_for(map, 4);
        let run = run_for(&course, 4, 400);
        let mut presentation = Presentation::new(&course, run.setup.clone());
        let mut renderer = Renderer::new(Look::default());
        let mut frame = Frame::new(IVec2::new(400, 226));
        for tick in (300..400).step_by(4) {
            presentation.play_to(&run, tick);
            // In a rally this changes one view's zoom, and so the art that it needs.
            presentation.bonnet_cameras[1] = tick / 20 % 2 == 0;
            presentation.follow((tick == 340).then_some(2));
            renderer.draw_all(&presentation.scenes(1.0), &mut frame);
            assert!(
                frame.to_image() == draw(&presentation, Look::default(), 400, 226),
                "{map} at {tick}"
            );
        }

        // With nothing drawn over them, the cells are the pictures of the seats by themselves.
        let mut scenes = presentation.scenes(1.0);
        for scene in &mut scenes.views {
            scene.hud = None;
            scene.owner = None;
            scene.name_tags.clear();
        }
        renderer.draw_all(&scenes, &mut frame);
        let joined = frame.to_image();
        assert_eq!(frame.to_bytes(), joined.bytes());
        let layout = SplitLayout::new(4, frame.size, Arrangement::Auto);
        for (cell, scene) in scenes.views.iter().enumerate() {
            let mut alone = Image::default();
            Renderer::new(Look::default()).draw(scene, alone.resized(layout.view_size));
            let corner = layout.corner(cell);
            // The gutters cover one pixel of each view's edges.
            for pixel in rectangle(IVec2::ONE, layout.view_size - 1) {
                let at = |image: &Image, at: IVec2| image.at(at.x as usize, at.y as usize);
                assert_eq!(at(&joined, corner + pixel), at(&alone, pixel), "{map}");
            }
        }
    }
}

#[test]
fn four_views_share_their_baked_art() {
    for map in ["highway/palm-coast", "rally/pine-loop"] {
        let presentation = shown_at(map, 4, 100);
        let mut together = Renderer::new(Look::default());
        let mut frame = Frame::new(IVec2::new(640, 360));
        together.draw_all(&presentation.scenes(1.0), &mut frame);

        let mut apart = 0;
        for seat in 0..4 {
            let mut alone = Renderer::new(Look::default());
            alone.draw(
                &presentation.scene(seat, 1.0),
                &mut Image::filled(320, 180, 0),
            );
            apart += alone.baked_bytes();
        }
        let shared = together.baked_bytes();
        assert!(
            shared > 0 && shared < apart * 2 / 3,
            "{map}: {shared} of {apart}"
        );
    }
}

#[test]
fn any_number_of_views_fills_a_frame_of_any_shape() {
    let presentations: Vec<_> = (2..=MAX_SEATS)
        .zip(ONE_OF_EACH_KIND.iter().cycle())
        .map(|(players, map)| shown_at(map, players, 50))
        .collect();
    let side = || prop_oneof![1..12_usize, 12..300_usize];
    let arrangements = [
        Arrangement::Auto,
        Arrangement::SideBySide,
        Arrangement::Stacked,
    ];
    proptest!(seeded(rounds(150)), |(index in 0..presentations.len(), width in side(), height in side(), way in 0..3_usize)| {
        let look = Look { arrangement: arrangements[way], ..Look::default() };
        let frame = draw(&presentations[index], look, width, height);
        prop_assert_eq!(frame.pixels.len(), width * height);
        prop_assert!(frame.pixels.iter().all(|pixel| pixel >> 24 == 0xff));
    });
}

#[test]
fn a_point_moves_with_the_rallys_warps() {
    let size = IVec2::new(320, 180);
    let car = Vec2::new(150.0, 100.0);
    let flat = Image::from_fn(320, 180, |x, y| (y << 16 | x) as u32);
    for warp in [Warp::None, Warp::Perspective, Warp::FishEye, Warp::Both] {
        let mut warped = flat.clone();
        warp.apply(
            fearless_simd::Level::new(),
            &flat,
            car,
            &Default::default(),
            &mut warped,
        );
        for point in [
            Vec2::new(160.5, 90.5),
            Vec2::new(120.5, 130.5),
            Vec2::new(230.5, 40.5),
        ] {
            let moved = warp.move_point(size, car, point);
            let source = warped.at(moved.x as usize, moved.y as usize);
            let source = Vec2::new((source & 0xffff) as f32, (source >> 16) as f32);
            assert!(
                source.distance(point) < 2.0,
                "{warp:?}: {source} for {point}"
            );
        }
    }
}

#[test]
fn each_view_has_its_own_place_and_warnings_and_names_only_the_others() {
    let course = course_for("city/meadow-ring", 2);
    let setup = Setup::against(&course, Rivals::None, 0).with_players(2);
    let mut presentation = Presentation::new(&course, setup);
    presentation.race.car_mut::<planar::Car>(1).heading += PI;
    let mut follower = driver::follower(&course, Skill::GOOD, 0).unwrap();
    let mut has_warned = false;
    for _ in 0..400 {
        let ahead = follower.input(presentation.race.car(0));
        presentation.step(&[ahead, Input::new(0.0, 1.0, 0.0)]);
        let [first, second] = [0, 1].map(|seat| presentation.scene(seat, 1.0).hud.unwrap().banner);
        assert!(matches!(first, None | Some(Banner::Go | Banner::Launch)));
        has_warned |= second == Some(Banner::WrongWay);
    }
    assert!(has_warned);
    let places = [0, 1].map(|seat| presentation.scene(seat, 1.0).owner.unwrap().place);
    assert_eq!(places, [1, 2]);

    for map in ONE_OF_EACH_KIND {
        let mut presentation = shown_at(map, 3, 1);
        // Only a free camera shows the tags of cars that are behind.
        presentation.camera = Some(Camera::looking(DVec3::Y, DVec3::NEG_Z, DVec3::Y, 1.0));
        let mut others = BTreeSet::from(["P1", "P3"]);
        others.extend(map.starts_with("rally").then_some("YOU"));
        let names: BTreeSet<&str> = presentation
            .scene(1, 1.0)
            .name_tags
            .iter()
            .map(|tag| tag.name)
            .collect();
        assert_eq!(names, others, "{map}");
    }
}

#[test]
fn a_stunt_car_fades_while_it_is_close() {
    let course = course_for("stunt/first-light", 2);
    let mut presentation = Presentation::new(&course, Setup::new(&course, 0).with_players(2));
    let opacity = |presentation: &Presentation| match &presentation.scene(0, 1.0).view {
        View::Stunt(view) => view.others[0].opacity,
        _ => unreachable!(),
    };
    assert!(opacity(&presentation) < 0.2);
    for _ in 0..200 {
        presentation.step(&[Input::default(), Input::new(0.0, 1.0, 0.0)]);
    }
    assert_eq!(opacity(&presentation), 1.0);
}

#[test]
fn seats_get_the_liveries_that_they_chose_and_no_two_cars_are_alike() {
    let liveries = Liveries::load(&Loader::new(&library())).unwrap();
    let chosen =
        [None, Some("Scarlet"), Some("Bullion"), Some("Unknown")].map(|name| name.map(Name::like));
    let field = field(liveries, &chosen);
    let names: Vec<&str> = field.iter().map(|livery| &*livery.name).collect();
    assert_eq!(
        names[..5],
        ["Cobalt", "Scarlet", "Bullion", "Lemon", "Clover"]
    );
    assert_eq!(BTreeSet::from_iter(names).len(), MAX_SEATS);
}

#[test]
fn every_engine_is_heard_and_four_are_no_louder_than_one() {
    let power = |mix: &Mix| -> f32 {
        let engines = mix.loops.iter().filter(|voice| voice.is_engine());
        engines.map(|voice| voice.gain * voice.gain).sum()
    };
    for map in ONE_OF_EACH_KIND {
        let presentation = shown_at(map, 4, 300);
        let mix = Mix::of_shown(&presentation);
        let keys: BTreeSet<_> = mix.loops.iter().map(Voice::key).collect();
        assert_eq!(keys.len(), mix.loops.len(), "{map}");
        let coasting = mix
            .loops
            .iter()
            .filter(|voice| voice.name.ends_with("coasting"));
        assert_eq!(
            Vec::from_iter(coasting.map(|voice| voice.pan > 0.0)),
            [false, true, false, true]
        );
        assert_eq!(
            mix.loops
                .iter()
                .filter(|voice| voice.name == "wind")
                .count(),
            1
        );

        let loudest_seat = (0..4)
            .map(|seat| power(&Mix::of(&presentation, seat)))
            .fold(0.0, f32::max);
        assert!(power(&mix) < 1.25 * loudest_seat, "{map}");
    }
}

#[test]
fn the_commands_take_players() {
    let home = tempfile::tempdir().unwrap();
    let home = home.path();
    let driven = &succeed(
        home,
        "drive rally/pine-loop --bot --players 3 --rivals none --out three.replay",
    )[0];
    let players = driven["players"].as_array().unwrap();
    let places: BTreeSet<_> = players
        .iter()
        .map(|player| player["place"].as_u64().unwrap())
        .collect();
    assert_eq!(places, [1, 2, 3].into());
    assert!(
        players
            .iter()
            .all(|player| player["finished"] == true && player["time_ms"].is_u64())
    );
    assert!(driven["medal"].is_null());
    assert_eq!(
        succeed(home, "verify three.replay")[0]["players"],
        driven["players"]
    );

    for player in 1..=3 {
        succeed(
            home,
            &format!("script three.replay --player {player} --out {player}.txt"),
        );
    }
    let scripted =
        "drive rally/pine-loop --rivals none --script 1.txt --script 2.txt --script 3.txt";
    assert_eq!(succeed(home, scripted)[0]["hash"], driven["hash"]);

    let render = "render rally/pine-loop --replay three.replay --tick 300 --size 160x90";
    let pictures = ["", " --player 1", " --player 3"].map(|option| {
        succeed(home, &format!("{render}{option} --out a.png"));
        fs::read(home.join("a.png")).unwrap()
    });
    assert_eq!(BTreeSet::from(pictures).len(), 3);
    let timed = &succeed(
        home,
        "bench stunt/first-light --players 2 --size 64x36 --brief",
    )[0];
    assert!(timed["frames"].as_u64() > Some(0));

    for (command, status, words) in [
        (
            &*format!("{render} --player 4 --out a.png"),
            1,
            "this run has 3 players",
        ),
        (
            "script three.replay --out all.txt",
            1,
            "choose one with --player",
        ),
        (
            "drive stunt/first-light --players 2 --script 1.txt",
            1,
            "one --script for each player",
        ),
        ("drive stunt/first-light --bot --players 9", 2, "1..=8"),
        ("play stunt/first-light --players 5", 2, "1..=4"),
    ] {
        let (real_status, _, messages) = run(home, command);
        assert!(
            real_status == status && messages.contains(words),
            "{command}: {messages}"
        );
    }
}

#[test]
fn cabs_that_respawn_together_are_put_clear_of_each_other() {
    let course = course_for("city/day-shift", MAX_SEATS);
    let mut race = Race::new(&course, Setup::new(&course, 0).with_players(MAX_SEATS));
    let respawn = Input {
        respawn: true,
        ..Input::default()
    };
    race.step(&[respawn; MAX_SEATS]);
    for car in race.cars() {
        let position = car.motion().pose.position;
        assert_eq!(car.progress().respawns, 1);
        assert!(
            car.others()
                .all(|other| other.motion().pose.position.distance(position) > 4.2)
        );
    }
}

#[test]
fn each_seat_has_each_slot_of_the_grid_in_turn() {
    for map in ONE_OF_EACH_KIND {
        let course = course_for(map, 3);
        let start_of = |seed, seat| {
            let race = Race::new(&course, Setup::new(&course, seed).with_players(3));
            race.car(seat).motion().pose.position
        };
        for seat in 0..3 {
            assert_eq!(start_of(seat as u64, 0), start_of(0, seat), "{map}");
        }
    }
}

#[test]
fn a_dead_heat_shares_its_place() {
    let course = build(SPRINT);
    let mut race = Race::new(&course, Setup::new(&course, 0).with_players(3));
    let mut scripts = ["0-9 throttle", "1-9 throttle", "0-9 throttle"].map(inputs);
    let run = driver::drive(&mut race, &mut scripts, 900, |_| {});
    let places: Vec<_> = run.seats.iter().filter_map(|seat| seat.place).collect();
    assert_eq!(places, [1, 3, 1]);
}

#[test]
fn those_behind_are_told_of_the_leaders_fork_and_finish() {
    let course = course_for("highway/trip", 2);
    let run = run_for(&course, 2, PATIENCE_TICKS);
    let mut presentation = Presentation::new(&course, run.setup.clone());
    let mut forks_told = 0;
    let mut closings_told = 0;
    for tick in 1..=run.ticks() {
        presentation.play_to(&run, tick);
        for car in presentation.race.players() {
            let forks_taken = car.progress().route.len();
            match presentation.scene(car.index, 1.0).hud.unwrap().banner {
                Some(Banner::ForkChosen(side)) => {
                    assert_eq!(side, run.solo().route[forks_taken]);
                    forks_told += 1;
                }
                Some(Banner::Closing(seconds)) => {
                    assert!(seconds <= 30 && car.progress().place == Some(2));
                    closings_told += 1;
                }
                _ => {}
            }

            // The road under the camera joins the road under the car, also just past a fork.
            let journey: &Journey = car.get();
            let metres = car.get::<highway::car::Car>().metres;
            let [here, behind] =
                [0.0, 3.0].map(|back| journey.seen_from(metres, metres - back).centres);
            let side = journey.route.last().map_or(0, |&side| side as usize);
            assert!((here[side] - behind[side]).abs() < 2.0, "at {metres} m");
        }
    }
    assert!(forks_told > 0 && closings_told > 0);
}
