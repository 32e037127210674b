//! Every respawn is counted, and none traps the car.

use overdraw::{
    content::map::Mode,
    sim::{
        Input,
        driver::{self, Skill},
        highway, planar,
        stunt::{car::Car, respawn::Respawn},
    },
    world::Terrain,
};

use crate::support::{build, case, course, maps_of, race, record, shipped, watch};

/// It crawls through the checkpoint and falls, and is then driven flat out.
const CRAWL_THEN_FLAT_OUT: &str = "0-9 throttle 0.25; 9-69 throttle";

#[test]
fn a_checkpoint_on_a_ramps_lip_puts_the_car_back_where_it_can_clear_the_gap() {
    let run = record(&build(&case("ramp-trap.ron")), &case("ramp-trap.txt"));
    assert!(run.solo().finish_ms.is_some());
    assert_eq!(run.solo().respawns, 1);
}

#[test]
fn so_does_one_at_the_foot_of_the_ramp_or_before_a_gap_with_no_ramp() {
    for steps in [
        "Straight(70), Checkpoint, Ramp(length: 8, rise: 1), Gap(length: 26, rise: -1)",
        "Straight(80), Checkpoint, Gap(length: 22, rise: -4)",
    ] {
        let map = format!(
            "Stunt(sea: true, pieces: [Road(at: (20, 6, 62), steps: [{steps}, Straight(80), Finish, Straight(20)])])"
        );
        let run = record(&build(&map), CRAWL_THEN_FLAT_OUT);
        assert!(run.solo().finish_ms.is_some(), "{steps}");
        assert_eq!(run.solo().respawns, 1, "{steps}");
    }
}

#[test]
fn a_checkpoint_in_mid_air_over_the_sea_does_not_trap_the_car() {
    let map = "Stunt(sea: true, pieces: [Road(at: (20, 6, 62), steps: [Straight(60), Ramp(length: 20, rise: 2), \
        Gap(length: 4), Checkpoint, Gap(length: 20, rise: -2), Straight(80), Finish, Straight(20)])])";
    let run = record(&build(map), CRAWL_THEN_FLAT_OUT);
    assert!(run.solo().finish_ms.is_some());
    assert_eq!(run.solo().respawns, 1);
}

/// Records on these tracks must go on verifying, respawns and all.
#[test]
fn on_the_shipped_stunt_tracks_every_standing_start_is_at_its_gate() {
    for id in maps_of(Mode::Stunt) {
        let (course, run) = shipped(&id);
        let Terrain::Stunt(track) = &course.terrain else {
            unreachable!()
        };
        let inputs = run.unwrap().solo().inputs.clone();
        let ticks = inputs.len() as u32;
        driver::drive(&mut race(&course), &mut [inputs], ticks, |race| {
            let Some(gate) = race
                .car(0)
                .progress()
                .just_passed
                .filter(|_| !race.is_over())
            else {
                return;
            };
            let mut respawn = race.car(0).get::<Respawn>().clone();
            let mut car = Car::default();
            for (tick, is_held) in [(0, true), (1, false), (2, true)] {
                let input = Input {
                    respawn: is_held,
                    ..Input::default()
                };
                respawn.update(&mut car, input, tick, track, &track.tuning);
            }
            assert!(
                car.pose.position.distance(course.gates[gate].foot()) < 2.5,
                "{id}, gate {gate}"
            );
        });
    }
}

#[test]
fn a_rally_car_that_falls_off_the_land_counts_a_respawn() {
    let mut race = race(&course("rally/pine-loop"));
    race.car_mut::<planar::Car>(0).position.x = -500.0;
    let respawns = watch(&mut race, "0-3 brake 0", |race| {
        race.car(0).progress().respawns
    });
    assert_eq!(respawns.last(), Some(&1));
}

#[test]
fn a_held_button_counts_once_and_a_press_that_does_nothing_does_not_count() {
    for map in [
        "stunt/first-light",
        "city/day-shift",
        "city/meadow-ring",
        "rally/pine-loop",
    ] {
        assert_eq!(
            record(&course(map), "0-1 respawn; 1.5-2 respawn")
                .solo()
                .respawns,
            2,
            "{map}"
        );
    }

    let course = course("highway/palm-coast");
    assert_eq!(record(&course, "0-1 respawn").solo().respawns, 0);
    let mut race = race(&course);
    race.car_mut::<highway::car::Car>(0).offset = 12.0;
    let mut follower = driver::follower(&course, Skill::GOOD, 0).unwrap();
    race.step(&[Input {
        respawn: true,
        ..follower.input(race.car(0))
    }]);
    assert_eq!(race.car(0).progress().respawns, 1);
}
