//! Each material, and roads that go upside down.

use overdraw::{
    scene::{Presentation, View},
    sim::{Race, Setup, driver::Skill},
};

use super::{car, field, moving, position, road};
use crate::support::{assert_within, build, follow, kmh, race, watch};

/// How the car behaves on one material.
#[derive(Debug)]
struct Feel {
    /// After five seconds of throttle from rest, in km/h.
    speed: f64,
    /// How far a second of full lock at 120 km/h turns its path, in degrees.
    turn: f64,
    /// At the end of that second.
    slip: f64,
}

fn feel(ground: &str) -> Feel {
    let speed = *watch(&mut field(ground, ""), "0-5 throttle", kmh)
        .last()
        .unwrap();
    let mut race = moving(field(ground, ""), 120.0);
    watch(&mut race, "0-1 throttle; 0-1 steer 1", |_| ());
    let velocity = race.car(0).motion().velocity;
    Feel {
        speed,
        turn: velocity.angle_between(-bevy::math::DVec3::Z).to_degrees(),
        slip: car(&race).slip().abs(),
    }
}

#[test]
fn concrete_is_fast_and_grips() {
    let Feel { speed, turn, slip } = feel("Concrete");
    assert!(
        speed > 170.0 && turn > 50.0 && slip < 0.1,
        "{speed} {turn} {slip}"
    );
}

#[test]
fn grass_is_slow() {
    assert_within(feel("Grass").speed / feel("Concrete").speed, 0.55, 0.75);
}

#[test]
fn dirt_slides_and_slows_a_little() {
    let dirt = feel("Dirt");
    let concrete = feel("Concrete");
    assert_within(dirt.speed / concrete.speed, 0.8, 0.95);
    assert!(dirt.slip > 2.0 * concrete.slip, "{dirt:?}");
}

#[test]
fn ice_barely_turns() {
    assert!(feel("Ice").turn < 0.25 * feel("Concrete").turn);
}

#[test]
fn an_accelerator_pushes_the_car_along_its_own_heading_to_350() {
    let mut race = field("Accelerator", "");
    watch(&mut race, "0-4 boost", |_| ());
    assert_within(kmh(&race), 348.0, 352.0);
    assert_within(position(&race).x, 513.9, 514.1);
}

#[test]
fn a_fan_throws_the_car_up_and_it_can_be_steered_there() {
    let fly = |script| {
        let mut race = moving(
            road("Straight(30), Surface(Fan), Straight(4), Gap(length: 300), Straight(10)"),
            80.0,
        );
        watch(&mut race, script, position)
    };
    let straight = fly("0-3.5 boost");
    let steered = fly("0-3.5 boost; 1.5-3.5 steer 1");

    assert_within(
        straight.iter().map(|at| at.y - 20.0).fold(0.0, f64::max),
        20.0,
        40.0,
    );
    assert!(steered[349].x > straight[349].x + 15.0);
}

fn ceiling(material: &str) -> Race {
    let pieces = format!("Block(at: (0, 10, 0), size: (64, 1, 64), material: {material})");
    race(&build(&format!(
        "Stunt(start: (at: (32, 9, 60), flip: true), pieces: [{pieces}])"
    )))
}

#[test]
fn a_magnet_holds_a_car_that_starts_upside_down_and_concrete_does_not() {
    let mut hanging = ceiling("Magnet");
    let path = watch(&mut hanging, "1-4 throttle; 3-4 steer 0.5", position);
    assert!(path.iter().all(|at| at.y > 19.0));
    assert!(kmh(&hanging) > 120.0);

    let mut falling = moving(ceiling("Concrete"), 200.0);
    let path = watch(&mut falling, "0-2 throttle", position);
    assert!(path[199].y < 3.0);
}

#[test]
fn a_magnet_holds_a_parked_car_to_a_wall() {
    let mut race = race(&build(
        "Stunt(pieces: [Road(at: (32, 20, 60), roll: 90, steps: [Surface(Magnet), Straight(100)])])",
    ));
    let start = position(&race);
    assert!(watch(&mut race, "0-3 handbrake", position)[299].distance(start) < 0.3);
}

fn course_of(steps: &str) -> std::sync::Arc<overdraw::world::Course> {
    road(&format!(
        "Straight(150), {steps}, Straight(60), Finish, Straight(40)"
    ))
    .course
}

#[test]
fn every_piece_of_road_can_be_driven_without_touching_a_rail_or_losing_much_speed() {
    let pieces = [
        "Loop(side: Left, radius: 16)",
        "Corkscrew(side: Right, length: 150, radius: 6)",
        "WallRide(side: Left, degrees: 90, radius: 80)",
        "HalfPipe(length: 120, turn: 40)",
        "Right(degrees: 90, radius: 80, bank: 30)",
        "Chicane(length: 90, shift: 14)",
        "Hump(length: 80, height: 3)",
        "Surface(Magnet), Roll(length: 90, degrees: 180), Straight(40), Roll(length: 90, degrees: 180)",
    ];
    for piece in pieces {
        let course = course_of(piece);
        let run = follow(&course, Skill::GOOD, 0);
        assert!(run.solo().finish_ms.is_some(), "{piece}");
        assert_eq!(run.solo().respawns, 0, "{piece}");

        let mut race = race(&course);
        for &input in &run.solo().inputs {
            race.step(&[input]);
            assert!(
                car(&race).knock.is_none_or(|knock| !knock.is_wall),
                "{piece}"
            );
            assert!(race.tick() < 400 || kmh(&race) > 110.0, "{piece}");
        }
    }
}

/// What the camera's up vector does over a run.
struct CameraRoll {
    /// Its least height: 1 is level and -1 is upside down.
    lowest: f32,
    /// The furthest that it moves in one tick.
    fastest: f32,
}

fn camera_roll(steps: &str) -> CameraRoll {
    let course = course_of(steps);
    let mut presentation = Presentation::new(&course, Setup::new(&course, 0));
    let up = |input| {
        presentation.step(&[input]);
        match presentation.scene(0, 1.0).view {
            View::Stunt(view) => view.camera.up,
            _ => panic!("not a stunt map"),
        }
    };
    let run = follow(&course, Skill::GOOD, 0);
    let ups: Vec<_> = run.solo().inputs.iter().copied().map(up).collect();
    CameraRoll {
        lowest: ups.iter().map(|up| up.y).fold(1.0, f32::min),
        fastest: ups
            .array_windows()
            .map(|[before, after]| before.distance(*after))
            .fold(0.0, f32::max),
    }
}

#[test]
fn the_camera_follows_the_car_over_a_loop_with_no_flip_but_stays_level_under_a_magnet() {
    let CameraRoll { lowest, fastest } = camera_roll("Loop(side: Left, radius: 16)");
    assert!(lowest < -0.9 && fastest < 0.09, "{lowest} {fastest}");
    let under_magnet = camera_roll("Surface(Magnet), Roll(length: 90, degrees: 180), Straight(80)");
    assert!(under_magnet.lowest > 0.9);
}
