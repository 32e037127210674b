//! Several players in one race, in every mode.

use overdraw::{
    content::{Side, Source},
    scene::Presentation,
    sim::{
        CarRef, Input, MAX_SEATS, Race, Rivals, Setup,
        city::{fares::Cab, traffic::Vehicle},
        driver::{self, Driver, PATIENCE_TICKS, Skill},
        events::EventKind,
        highway::{self, car::Car},
        planar,
        replay::Replay,
        state::EntityKind,
    },
    world::Course,
};
use rayon::prelude::*;
use std::sync::Arc;

use crate::support::{ONE_OF_EACH_KIND, SPRINT, build, course, inputs, named};

fn shared_race(course: &Arc<Course>, players: usize, seed: u64) -> Race {
    Race::new(course, Setup::new(course, seed).with_players(players))
}

fn follow_all(race: &mut Race, watch: impl FnMut(&Race)) -> Replay {
    let mut drivers = driver::followers(&race.course, &race.setup, Skill::GOOD).unwrap();
    driver::drive(race, &mut drivers, PATIENCE_TICKS, watch)
}

/// The route follower in the first seat, and a script in the second.
fn follower_and(script: &str, course: &Course, forks: u64) -> [Box<dyn Driver>; 2] {
    [
        driver::follower(course, Skill::GOOD, forks).unwrap(),
        Box::new(inputs(script)),
    ]
}

#[test]
fn two_seats_finish_in_each_mode_and_their_replay_verifies() {
    ONE_OF_EACH_KIND.par_iter().for_each(|map| {
        let course = course(map);
        let mut race = shared_race(&course, 2, 0);
        let run = follow_all(&mut race, |_| {});

        assert!(race.is_over(), "{map}");
        for seat in &run.seats {
            assert!(seat.score_or_time() > Some(0), "{map}");
            assert!(seat.finish_ms.is_some() || seat.score.is_some(), "{map}");
        }
        assert_ne!(run.seats[0].place, run.seats[1].place, "{map}");
        let stored = Replay::read(&Source::new("run", run.to_bytes().unwrap())).unwrap();
        assert_eq!(stored.verify(&course), Ok(()), "{map}");
    });
}

#[test]
fn eight_seats_start_clear_of_each_other_and_each_has_its_own_view() {
    for map in ONE_OF_EACH_KIND {
        let course = course(map);
        let setup = Setup::new(&course, 0).with_players(MAX_SEATS);
        let mut presentation = Presentation::new(&course, setup);
        let mut pedals = [Input::default(); MAX_SEATS];
        for _ in 0..20 {
            presentation.step(&pedals);
            let is_hit = |kind| matches!(kind, EventKind::Hit { .. });
            assert!(
                !presentation
                    .race
                    .events()
                    .iter()
                    .any(|event| is_hit(event.kind)),
                "{map}"
            );
        }

        pedals[1] = Input::new(0.0, 1.0, 0.0);
        for _ in 0..30 {
            presentation.step(&pedals);
        }
        assert_eq!(presentation.race.cars().len(), MAX_SEATS);
        for seat in 0..MAX_SEATS {
            let hud = presentation.scene(seat, 1.0).hud.unwrap();
            assert_eq!(hud.speed_kmh > 3, seat == 1, "{map}, seat {seat}");
        }
    }
}

#[test]
fn a_stunt_car_drives_among_others_exactly_as_it_does_alone() {
    let (course, alone) = named("stunt/first-light");
    let mut scripts = [inputs("0-9 throttle 0.5"), alone.solo().inputs.clone()];
    let run = driver::drive(
        &mut shared_race(&course, 2, 0),
        &mut scripts,
        alone.ticks(),
        |_| {},
    );
    assert_eq!(run.seats[1].trajectory, alone.solo().trajectory);
    assert_eq!(run.seats[1].finish_ms, alone.solo().finish_ms);
    assert_eq!(run.seats[1].place, Some(1));
}

#[test]
fn once_a_player_is_home_the_others_have_thirty_seconds() {
    for course in [
        build(SPRINT),
        course("highway/palm-coast"),
        course("city/meadow-ring"),
    ] {
        let mut drivers = follower_and("0-1 brake 0", &course, 0);
        let run = driver::drive(
            &mut shared_race(&course, 2, 0),
            &mut drivers,
            PATIENCE_TICKS,
            |_| {},
        );
        let waited_ms = run.ticks() * 10 - run.seats[0].finish_ms.unwrap();
        assert!((30_000..=30_010).contains(&waited_ms), "{waited_ms}");
        assert_eq!(run.seats[1].finish_ms, None);
    }
}

#[test]
fn rivals_fill_the_grid_that_the_players_leave() {
    let course = course("rally/pine-loop");
    assert_eq!(
        shared_race(&course, 3, 0)
            .roster()
            .of_kind(EntityKind::Rival)
            .len(),
        5
    );
    let setup = Setup::against(&course, Rivals::None, 0).with_players(3);
    assert_eq!(Race::new(&course, setup).cars().len(), 3);
}

#[test]
fn the_leader_chooses_each_fork_for_everyone() {
    let course = course("highway/trip");
    let slower = Skill {
        daring: 0.8,
        ..Skill::GOOD
    };
    // The first wants every fork to the left, and the second every one to the right.
    let mut drivers = [
        driver::follower(&course, slower, 0),
        driver::follower(&course, Skill::GOOD, 7),
    ]
    .map(Option::unwrap);
    let mut leaders = Vec::new();
    let run = driver::drive(
        &mut shared_race(&course, 2, 0),
        &mut drivers,
        PATIENCE_TICKS,
        |race| {
            let chosen = race
                .players()
                .find(|car| car.progress().route.len() > leaders.len());
            leaders.extend(chosen.map(|car| Side::BOTH[car.index]));
        },
    );
    assert!(leaders.len() >= 3);
    assert_eq!(run.seats[0].route, leaders);
    assert_eq!(run.seats[1].route, leaders);
}

/// Stands for half a minute, and then drives.
struct LateStarter(Box<dyn Driver>);

impl Driver for LateStarter {
    fn input(&mut self, car: CarRef) -> Input {
        if car.race.tick() < 3000 {
            Input::default()
        } else {
            self.0.input(car)
        }
    }
}

#[test]
fn highway_players_who_are_far_apart_each_have_traffic() {
    let course = course("highway/palm-coast");
    let mut race = shared_race(&course, 2, 0);
    let follower = || driver::follower(&course, Skill::GOOD, 0).unwrap();
    let mut drivers = [follower(), Box::new(LateStarter(follower()))];
    let mut ticks_with_traffic = [0; 2];
    driver::drive(&mut race, &mut drivers, 8000, |race| {
        let [leader, last] = [0, 1].map(|seat| race.car(seat).get::<Car>().metres);
        if leader < last + 1500.0 {
            return;
        }
        for (metres, ticks) in [leader, last].into_iter().zip(&mut ticks_with_traffic) {
            let has_traffic = highway::vehicles(race)
                .any(|vehicle| (0.0..730.0).contains(&(vehicle.metres - metres)));
            *ticks += u32::from(has_traffic);
        }
    });
    assert!(
        ticks_with_traffic.iter().all(|&ticks| ticks > 1000),
        "{ticks_with_traffic:?}"
    );
}

#[test]
fn highway_traffic_does_not_queue_behind_the_rivals_who_have_parked_at_the_finish() {
    let course = course("highway/palm-coast");
    for seed in 0..4 {
        let mut race = Race::new(&course, Setup::against(&course, Rivals::Medium, seed));
        let late = LateStarter(driver::follower(&course, Skill::GOOD, seed).unwrap());
        let run = driver::drive(&mut race, &mut [late], PATIENCE_TICKS, |race| {
            let own = race.car(0);
            let metres = own.get::<Car>().metres;
            let is_last_out = own.others().all(|rival| rival.progress().is_over());
            let is_blocked = highway::vehicles(race)
                .any(|vehicle| vehicle.metres > metres && vehicle.speed < 1.0);
            assert!(!(is_last_out && is_blocked), "seed {seed}");
        });
        assert!(run.solo().finish_ms.is_some(), "seed {seed}");
    }
}

#[test]
fn a_highway_car_that_has_stopped_against_another_can_steer_round_it() {
    let course = course("highway/palm-coast");
    let mut race = shared_race(&course, 2, 0);
    let offset = race.car(0).get::<Car>().offset;
    let mut standing = race.car_mut::<Car>(1);
    standing.offset = offset;
    standing.metres = 6.0;
    let mut scripts = [inputs("0-7 throttle; 3-4.5 steer 1"), inputs("0-7 brake")];
    driver::drive(&mut race, &mut scripts, 700, |race| {
        assert!(race.tick() != 300 || race.car(0).get::<Car>().speed < 1.0);
    });

    let [driven, standing] = [0, 1].map(|seat| race.car(seat).get::<Car>().metres);
    assert!(driven > standing + 10.0, "{driven} and {standing}");
}

#[test]
fn highway_players_tow_and_knock_each_other() {
    let course = course("highway/palm-coast");
    let mut race = shared_race(&course, 2, 0);
    let mut scripts = [inputs("0-2 throttle; 1-2 steer 1"), inputs("0-2 throttle")];
    let mut was_hit = [false; 2];
    driver::drive(&mut race, &mut scripts, 200, |race| {
        for car in race.players() {
            was_hit[car.index] |= car
                .events()
                .any(|event| matches!(event, EventKind::Hit { .. }));
        }
    });
    assert_eq!(was_hit, [true; 2]);

    let mut race = shared_race(&course, 2, 0);
    race.car_mut::<Car>(0).metres = 20.0;
    // Racers tow each other only at speed.
    for seat in 0..2 {
        race.car_mut::<Car>(seat).speed = 60.0;
    }
    race.car_mut::<Car>(0).offset = race.car(1).get::<Car>().offset;
    driver::drive(&mut race, &mut vec![inputs("0-1 throttle"); 2], 100, |_| {});
    assert!(race.car(1).get::<Car>().is_in_slipstream && race.car(1).get::<Car>().boost > 0.2);
}

#[test]
fn one_fare_gets_into_only_one_cab_and_traffic_flows_round_each() {
    let mut race = shared_race(&course("city/day-shift"), 2, 0);
    let mut widest_gap = 0.0_f64;
    follow_all(&mut race, |race| {
        if let [Some(first), Some(second)] = [0, 1].map(|seat| race.car(seat).get::<Cab>().ride) {
            assert!(first.fare.stop != second.fare.stop || first.ticks_left != second.ticks_left);
        }
        let positions = [0, 1].map(|seat| race.car(seat).get::<planar::Car>().position);
        widest_gap = widest_gap.max(positions[0].distance(positions[1]));
        for position in positions {
            let near = race
                .pooled::<Vehicle>(EntityKind::Traffic)
                .filter(|vehicle| vehicle.position.distance(position) < 210.0);
            assert!(near.count() >= 15, "at tick {}", race.tick());
        }
    });
    assert!(widest_gap > 250.0, "{widest_gap}");
}
