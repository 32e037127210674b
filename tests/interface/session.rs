//! Time in a session: frame rates, stalls and seeking.

use std::{sync::Arc, time::Duration};

use overdraw::{
    content::map::Mode,
    game::session::{LoadedCourse, Session},
    sim::{
        Input, Race, Setup,
        driver::{self, Skill},
    },
    world::Course,
};

use crate::support::{SPRINT, build, maps_of, named, shipped};

fn start(course: &Arc<Course>) -> Session {
    Session::new(LoadedCourse::of(course), Setup::new(course, 0), None)
}

#[test]
fn twenty_sixty_and_240_frames_a_second_give_the_same_race() {
    for (course, run) in Mode::ALL.map(|mode| shipped(&maps_of(mode)[0])) {
        for rate in [20, 60, 240] {
            let run = &run.as_ref().unwrap().rerun(&course);
            let mut session = Session::new(LoadedCourse::of(&course), run.setup.clone(), None);
            let mut keys =
                std::iter::repeat_n(Input::default(), 90).chain(run.solo().inputs.iter().copied());
            while session.result.is_none() {
                session.advance(
                    Duration::from_secs(1) / rate,
                    |_| keys.next().unwrap_or_default(),
                    |_| {},
                );
            }
            let map = &course.card.id;
            assert!(session.result.as_deref() == Some(run), "{map} at {rate}");
        }
    }
}

#[test]
fn a_long_stall_does_not_fast_forward() {
    let (course, run) = named("stunt/first-light");
    let mut session = start(&course);
    session.watch(run.into());
    session.advance(Duration::from_secs(5), |_| Input::default(), |_| {});
    assert_eq!(session.tick(), 10);
}

#[test]
fn a_reload_keeps_the_car_where_it_is_and_marks_the_run_only_if_driving_changed() {
    let mut session = start(&build(SPRINT));
    (0..20).for_each(|_| {
        session.advance(
            Duration::from_millis(100),
            |_| Input::new(0.0, 1.0, 0.0),
            |_| {},
        )
    });
    let pose = session.race().car(0).motion().pose;
    session.change_course(LoadedCourse::of(&build(
        &SPRINT.replace("Stunt(", "Stunt(environment: \"neon\","),
    )));
    assert_eq!(
        (session.race().car(0).motion().pose, session.taint),
        (pose, None)
    );
    session.change_course(LoadedCourse::of(&build(&SPRINT.replace("Checkpoint,", ""))));
    assert_eq!(
        (session.race().car(0).motion().pose, session.taint.is_some()),
        (pose, true)
    );
    session.restart();
    assert_eq!((session.race().tick(), session.taint), (0, None));
}

#[test]
fn seeking_anywhere_in_a_long_replay_gives_the_state_that_playing_there_gives() {
    let maps = [
        "city/port-neon",
        "stunt/last-light",
        "highway/trip",
        "rally/pigsty-dash",
        "city/warehouse",
    ];
    for course in maps.map(|map| shipped(&overdraw::content::map::MapId::parse(map).unwrap()).0) {
        let mut race = Race::new(&course, Setup::new(&course, 0));
        let mut hashes = Vec::new();
        let follower = driver::follower(&course, Skill::GOOD, 0).unwrap();
        let run = driver::drive(&mut race, &mut [follower], 60_000, |race| {
            hashes.push(race.checksum())
        });
        assert!(run.ticks() == 60_000 || !course.card.is_free());
        let mut session = start(&course);
        let last = run.ticks();
        session.watch(run.into());
        for tick in (1..30)
            .map(|number| number * 48_271 % last)
            .chain([last, last - 1, 0, 1])
        {
            session.seek(tick);
            assert_eq!(
                session.race().checksum(),
                hashes[tick as usize],
                "{} {tick}",
                course.card.id
            );
        }
    }
}
