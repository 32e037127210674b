//! What many tests need: content, small maps, scripted drives and the real binary.

use std::{
    path::{Path, PathBuf},
    process::{Command, Output},
    sync::Arc,
};

use overdraw::{
    content::{
        Library, Loader, Name, Result, Source,
        car::{Car, Entry},
        map::{MapFile, MapId, Mode, catalogue},
    },
    sim::{
        Input, Race, Setup,
        driver::{self, Skill},
        replay::Replay,
        script,
    },
    world::Course,
};
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// Outside data. Tests that read it are ignored unless asked for, and fail if it is missing.
pub fn shared(path: &str) -> PathBuf {
    root().join("../shared").join(path)
}

/// The text of a file in `tests/cases`.
pub fn case(name: &str) -> String {
    std::fs::read_to_string(root().join("tests/cases").join(name)).unwrap()
}

/// A shipped map of each kind of race.
pub const ONE_OF_EACH_KIND: [&str; 7] = [
    "stunt/first-light",
    "highway/palm-coast",
    "highway/trip",
    "highway/endless",
    "city/day-shift",
    "city/meadow-ring",
    "rally/pine-loop",
];

pub fn course(map: &str) -> Arc<Course> {
    Course::load(&Loader::new(&library()), map).unwrap_or_else(|error| panic!("{error}"))
}

/// With a seat for each of these cars. Each names a car of the map's class.
pub fn course_in(map: &str, cars: &[&str]) -> Arc<Course> {
    let library = library();
    let entry = |name: &&str| {
        let (car, _) = Car::load(&Loader::new(&library), &Name::like(name), None).unwrap();
        Entry {
            livery: None,
            cars: [(car.file.class, car.name)].into(),
        }
    };
    let loader = Loader::new(&library).with_entries(cars.iter().map(entry).collect());
    Course::load(&loader, map).unwrap_or_else(|error| panic!("{error}"))
}

/// A run with a route follower in each seat.
pub fn follow_in(course: &Arc<Course>, setup: Setup, skill: Skill) -> Replay {
    let mut drivers = driver::followers(course, &setup, skill).unwrap();
    driver::drive(
        &mut Race::new(course, setup),
        &mut drivers,
        driver::PATIENCE_TICKS,
        |_| {},
    )
}

pub fn library() -> Library {
    Library {
        roots: vec![root().into()],
    }
}

/// The same cases on every run.
pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

/// How many rounds of a random test to run: these few, or as many as `scripts/soak` asks for.
pub fn rounds(few: u32) -> u32 {
    std::env::var("OVERDRAW_SOAK_ROUNDS").map_or(few, |rounds| rounds.parse().unwrap())
}

pub fn try_build(bytes: impl Into<Vec<u8>>) -> Result<Arc<Course>> {
    Course::build(
        &Loader::new(&library()),
        &MapFile::new(Name::like("test"), Source::new("test.ron", bytes))?,
    )
}

pub fn build(text: &str) -> Arc<Course> {
    try_build(text).unwrap_or_else(|error| panic!("{error}"))
}

pub fn refusal(bytes: impl Into<Vec<u8>>) -> String {
    try_build(bytes)
        .err()
        .expect("the map should be refused")
        .to_string()
}

/// A shipped map, and its author's run if it has one.
pub fn shipped(id: &MapId) -> (Arc<Course>, Option<Replay>) {
    let library = library();
    let loader = Loader::new(&library);
    let file = MapFile::find(&loader, id, None).unwrap();
    (
        Course::build(&loader, &file).unwrap(),
        Replay::of_author(&loader, &file).unwrap(),
    )
}

pub fn named(map: &str) -> (Arc<Course>, Replay) {
    let (course, run) = shipped(&MapId::parse(map).unwrap());
    (course, run.unwrap())
}

/// In playing order.
pub fn maps_of(mode: Mode) -> Vec<MapId> {
    let (cards, errors) = catalogue(&Loader::new(&library()));
    assert_eq!(errors, []);
    let maps: Vec<MapId> = cards
        .into_iter()
        .map(|card| card.id)
        .filter(|id| id.mode == mode)
        .collect();
    assert!(!maps.is_empty());
    maps
}

pub fn inputs(script: &str) -> Vec<Input> {
    script::parse(&Source::new("script", script.replace(';', "\n"))).unwrap()
}

pub fn race(course: &Arc<Course>) -> Race {
    Race::new(course, Setup::new(course, 0))
}

/// Drives on by a script, whose lines may be split by `;`, and reads something after each tick.
pub fn watch<T>(race: &mut Race, script: &str, mut read: impl FnMut(&Race) -> T) -> Vec<T> {
    let step = |input| {
        race.step(&[input]);
        read(race)
    };
    inputs(script).into_iter().map(step).collect()
}

pub fn record(course: &Arc<Course>, script: &str) -> Replay {
    let inputs = inputs(script);
    let ticks = inputs.len() as u32;
    driver::drive(&mut race(course), &mut [inputs], ticks, |_| {})
}

pub fn follow(course: &Arc<Course>, skill: Skill, seed: u64) -> Replay {
    let follower = driver::follower(course, skill, seed).unwrap();
    driver::drive(
        &mut Race::new(course, Setup::new(course, seed)),
        &mut [follower],
        driver::PATIENCE_TICKS,
        |_| {},
    )
}

/// How many cars have finished after so many ticks, with the route follower in the player's.
pub fn finishers(course: &Arc<Course>, setup: Setup, ticks: u32) -> usize {
    let mut follower = driver::follower(course, Skill::GOOD, setup.seed).unwrap();
    let mut race = Race::new(course, setup);
    for _ in 0..ticks {
        race.step(&[follower.input(race.car(0))]);
    }
    race.cars()
        .filter_map(|car| car.progress().finish_ms)
        .count()
}

pub fn kmh(race: &Race) -> f64 {
    race.car(0).motion().velocity.length() * 3.6
}

/// The game, working in a folder that is also the player's.
pub fn overdraw(folder: &Path) -> Command {
    working_in(folder, env!("CARGO_BIN_EXE_overdraw"))
}

/// Runs a shell script, in which `overdraw` is the game.
pub fn in_shell(folder: &Path, script: &str) -> Output {
    let script = format!("overdraw() {{ \"$0\" \"$@\"; }}\n{script}");
    working_in(folder, "sh")
        .args(["-c", &script, env!("CARGO_BIN_EXE_overdraw")])
        .output()
        .unwrap()
}

fn working_in(folder: &Path, program: &str) -> Command {
    let mut command = Command::new(program);
    command
        .current_dir(folder)
        .env("OVERDRAW_CONTENT", root())
        .env("OVERDRAW_HOME", folder)
        .env("HOME", folder);
    command
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY")
        .env_remove("WAYLAND_SOCKET");
    command
}

/// The exit status, the rows of JSON, and the messages.
pub fn run(folder: &Path, arguments: &str) -> (i32, Vec<Value>, String) {
    let output = overdraw(folder)
        .args(arguments.split(' '))
        .arg("--json")
        .output()
        .unwrap();
    let rows = String::from_utf8(output.stdout)
        .unwrap()
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    (
        output.status.code().unwrap(),
        rows,
        String::from_utf8(output.stderr).unwrap(),
    )
}

pub fn succeed(folder: &Path, arguments: &str) -> Vec<Value> {
    let (status, rows, messages) = run(folder, arguments);
    assert_eq!(status, 0, "{arguments}: {messages}");
    rows
}

/// A straight of 90 m to a finish, with a checkpoint on the way.
pub const SPRINT: &str = "Stunt(pieces: [Road(at: (32, 1, 60), steps: [Straight(50), Checkpoint, Straight(40), Finish, Straight(100)])])";

#[track_caller]
pub fn assert_within(value: f64, low: f64, high: f64) {
    assert!(
        (low..=high).contains(&value),
        "{value} is not within {low} to {high}"
    );
}

/// Loads a map from a folder that comes before the game's own, and holds these files.
pub fn with_files(files: &[(&str, &[u8])], map: &str) -> Result<Arc<Course>> {
    let folder = tempfile::tempdir().unwrap();
    files
        .iter()
        .for_each(|(path, bytes)| overdraw::store::save(&folder.path().join(path), bytes).unwrap());
    Course::load(
        &Loader::new(&Library {
            roots: vec![folder.path().into(), root().into()],
        }),
        map,
    )
}
