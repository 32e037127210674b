//! Checkpoints, laps, times and respawns.

use overdraw::{
    scene::{Presentation, hud::Banner},
    sim::{Setup, driver::Skill, stunt::car::Car},
};

use super::{car, field, moving, position, road};
use crate::support::{SPRINT, assert_within, build, follow, inputs, kmh, race, record, watch};

#[test]
fn a_gate_crossed_between_ticks_still_counts_and_is_timed_to_the_millisecond() {
    for step in 0..10 {
        let mut race = moving(field("Accelerator", "Finish(at: (128.5, 0, 240))"), 350.0);
        let start = 1018.0 - 0.1 * f64::from(step);
        race.car_mut::<Car>(0).pose.position.z = start;
        watch(&mut race, "0-1 boost", |_| ());
        let exact = (start - 960.25) / (350.0 / 3.6) * 1000.0;
        assert_within(
            race.car(0).progress().finish_ms.unwrap().into(),
            exact - 1.0,
            exact + 1.0,
        );
    }
}

#[test]
fn a_finish_counts_only_after_every_checkpoint_so_there_and_back_works() {
    let mut race = field(
        "Concrete",
        "Finish(at: (128.5, 0, 250)), Block(at: (128, 0, 242), shape: Checkpoint), Checkpoint(at: (128.5, 0, 246))",
    );
    watch(&mut race, "0-2.4 throttle", |_| ());
    assert_eq!(race.car(0).progress().splits_ms.len(), 2);
    assert_eq!(race.car(0).progress().finish_ms, None);

    watch(&mut race, "0-9 brake", |_| ());
    assert_eq!(race.car(0).progress().splits_ms.len(), 3);
    assert!(race.car(0).progress().finish_ms.is_some());
}

const OVAL: &str = "Stunt(laps: 2, size: (96, 8, 96), pieces: [Road(at: (20, 1, 60), steps: [
    Straight(10), Start, Straight(10), Finish, Straight(60), Right(degrees: 180, radius: 40),
    Straight(80), Checkpoint, Right(degrees: 180, radius: 40)])])";

#[test]
fn each_lap_needs_its_checkpoints_and_reversing_over_the_line_earns_none() {
    let course = build(OVAL);
    let run = follow(&course, Skill::GOOD, 0);
    assert_eq!(run.solo().splits_ms.len(), 4);
    assert_eq!(run.solo().finish_ms, run.solo().splits_ms.last().copied());

    let mut race = race(&course);
    watch(
        &mut race,
        "0-1.4 throttle; 1.4-5 brake; 5-8 throttle",
        |_| (),
    );
    assert_eq!(race.car(0).progress().laps, 0);
}

#[test]
fn respawn_returns_to_the_last_gate_at_speed_or_on_a_second_press_at_rest() {
    let mut race = road("Straight(60), Checkpoint, Straight(400)");
    let ticks = watch(
        &mut race,
        "0-4.5 throttle; 4-4.3 respawn; 4.5-4.52 respawn",
        |race| (position(race).z, kmh(race)),
    );
    let (z, speed) = ticks[400];
    assert!((z - 960.0).abs() < 1.5 && speed > 100.0, "{z} {speed}");
    let (z, _) = ticks[429];
    assert!(z < 952.0, "a held button acts once");
    let (z, speed) = ticks[451];
    assert!((z - 960.0).abs() < 0.1 && speed < 1.0);
    assert!(car(&race).pose.forward().z < -0.99 && car(&race).surface().is_some());
    assert_eq!(race.tick(), 452);
}

#[test]
fn a_respawn_costs_time_and_a_car_that_leaves_the_map_is_brought_back() {
    let course = build(SPRINT);
    let [clean, again] = ["0-9 throttle", "0-9 throttle; 1-1.1 respawn"]
        .map(|script| record(&course, script).solo().finish_ms.unwrap());
    assert_within(f64::from(again - clean), 999.0, 1001.0);
    assert!(
        watch(&mut field("Concrete", ""), "0-30 brake", position)
            .iter()
            .all(|at| at.z < 1226.0)
    );
}

#[test]
fn a_car_that_falls_in_the_sea_is_put_back_on_the_road() {
    let mut race = race(&build(&SPRINT.replace("Stunt(", "Stunt(sea: true,")));
    let ticks = watch(&mut race, "0-4 brake", |race| {
        (position(race).y, race.car(0).motion().teleported)
    });
    assert!(ticks.iter().any(|&(_, teleported)| teleported));
    assert!(ticks.iter().all(|&(height, _)| height > -1.0));
}

fn banners(map: &str, script: &str) -> Vec<Banner> {
    let course = build(map);
    let mut presentation = Presentation::new(&course, Setup::new(&course, 0));
    let banner = |input| {
        presentation.step(&[input]);
        presentation.scene(0, 1.0).hud?.banner
    };
    let mut banners: Vec<Banner> = inputs(script).into_iter().filter_map(banner).collect();
    banners.dedup();
    banners
}

#[test]
fn a_missed_checkpoint_and_the_wrong_way_are_called() {
    let beside = "Stunt(ground: Concrete, start: (at: (33, 0, 60)), pieces: [Route([(32, 0, 63), (32, 0, 0)]), Checkpoint(at: (32, 0, 50), width: 4)])";
    assert_eq!(
        banners(beside, "0-3 throttle"),
        [Banner::Go, Banner::MissedCheckpoint]
    );
    assert_eq!(banners(OVAL, "0-3 throttle"), [Banner::Go]);
    let finish_first = SPRINT
        .replace("Checkpoint", "Finish")
        .replace("), Finish, Straight(100)", "), Checkpoint, Straight(100)");
    assert_eq!(
        banners(&finish_first, "0-3 throttle"),
        [Banner::Go, Banner::GatesLeft(1)]
    );
    let backwards = "Stunt(start: (at: (32, 1, 20), facing: South), pieces: [Road(at: (32, 1, 60), steps: [Straight(200)])])";
    assert_eq!(
        banners(backwards, "0-2 throttle"),
        [Banner::Go, Banner::WrongWay]
    );
}
