//! The real binary, as a script would use it.

use std::{fs, path::Path};

use overdraw::content::{Source, image::Image};
use serde_json::Value;

use crate::support::{SPRINT, overdraw};

/// The exit status, the rows of JSON, and the messages.
fn run(folder: &Path, arguments: &str) -> (i32, Vec<Value>, String) {
    let output = overdraw(folder).args(arguments.split(' ')).arg("--json").output().unwrap();
    let rows =
        String::from_utf8(output.stdout).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    (output.status.code().unwrap(), rows, String::from_utf8(output.stderr).unwrap())
}

fn succeed(folder: &Path, arguments: &str) -> Vec<Value> {
    let (status, rows, messages) = run(folder, arguments);
    assert_eq!(status, 0, "{arguments}: {messages}");
    rows
}

fn workshop() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("sprint.ron"), SPRINT).unwrap();
    fs::write(folder.path().join("go.txt"), "0-9 throttle").unwrap();
    folder
}

#[test]
fn all_content_checks_with_no_warning_and_is_listed_in_order() {
    let folder = workshop();
    let (status, checked, messages) = run(folder.path(), "check");
    assert_eq!((status, &*messages), (0, ""));
    let listed = succeed(folder.path(), "list");
    assert_eq!(
        (&listed[0]["name"], &listed[0]["mode"], &listed[0]["ends"]),
        (&"stunt/first-light".into(), &"stunt".into(), &true.into())
    );
    assert!(listed.iter().map(|row| &row["name"]).eq(checked.iter().map(|row| &row["name"])));
}

#[test]
fn a_run_is_driven_traced_verified_drawn_heard_and_timed() {
    let folder = workshop();
    let folder = folder.path();
    let driven = succeed(folder, "drive sprint.ron --script go.txt --out run.replay --trace run.tsv").remove(0);
    let verified = succeed(folder, "verify run.replay").remove(0);
    assert_eq!(
        (&driven["finished"], &verified["valid"], &verified["hash"]),
        (&true.into(), &true.into(), &driven["hash"])
    );
    assert_eq!(
        fs::read_to_string(folder.join("run.tsv")).unwrap().lines().count() as u64,
        driven["ticks"].as_u64().unwrap() + 2
    );

    succeed(folder, "render sprint.ron --replay run.replay --tick 99 --size 33x21 --colours 565 --out run.png");
    let picture = Image::from_png(&Source::read(&folder.join("run.png")).unwrap()).unwrap();
    assert_eq!((picture.width, picture.height), (33, 21));
    succeed(folder, "render sprint.ron --out run.wav");
    assert!(fs::read(folder.join("run.wav")).unwrap().starts_with(b"RIFF"));
    assert!(succeed(folder, "bench sprint.ron --size 64x36 --threads 1")[0]["frame_ms"]["p99"].as_f64() > Some(0.0));
}

#[test]
fn prove_remakes_a_run_only_once_it_is_outdated() {
    let folder = workshop();
    let folder = folder.path();
    let by = || succeed(folder, "prove sprint.ron").remove(0)["by"].clone();
    assert_eq!([by(), by()], ["follower", "kept"]);
    fs::write(folder.join("sprint.ron"), SPRINT.replace("(40)", "(45)")).unwrap();
    let (status, rows, messages) = run(folder, "verify sprint.replay");
    assert!(status == 1 && rows[0]["valid"] == false && messages.contains("outdated"));
    assert_eq!(by(), "follower");
    succeed(folder, "verify sprint.replay");
}

#[test]
fn an_imported_map_keeps_its_name_out_of_the_path_overwrites_nothing_packs_and_is_solved() {
    let folder = workshop();
    let folder = folder.path();
    fs::write(folder.join("data"), "M../a;90 0:*505:!509#M../a;90 1:*505:!508#Rxyz").unwrap();
    let (_, rows, messages) = run(folder, "import data --out out");
    assert_eq!(
        rows.iter().map(|row| row["name"].as_str().unwrap()).collect::<Vec<_>>(),
        ["stunt/___a", "stunt/___a-2"]
    );
    assert!(messages.contains("skipped 1 replay"));
    succeed(folder, "pack out/___a.ron --out a.odmap");
    succeed(folder, "unpack a.odmap --out back.ron");
    assert_eq!(fs::read(folder.join("back.ron")).unwrap(), fs::read(folder.join("out/___a.ron")).unwrap());
    succeed(folder, "solve a.odmap --first --out a.replay");
    succeed(folder, "verify a.replay --map back.ron");
}

#[test]
fn bad_input_exits_with_1_wrong_usage_with_2_and_not_finishing_with_0() {
    let folder = workshop();
    let cases = [
        ("check stunt/frist-light", 1, "did you mean `first-light`"),
        ("check go.txt", 1, "go.txt:1:1"),
        ("verify go.txt", 1, "not an Overdraw replay"),
        ("drive sprint.ron --script none.txt", 1, "none.txt: cannot read"),
        ("pack sprint.ron --out sprint.ron", 1, "own inputs"),
        ("drive sprint.ron --script go.txt --trace go.txt", 1, "own inputs"),
        ("play sprint.ron", 1, "window"),
        ("drive sprint.ron", 2, "--bot"),
        ("render sprint.ron --size 9000x9 --out a.png", 2, "8192"),
        ("drive sprint.ron --bot --ticks 5", 0, ""),
    ];
    for (arguments, expected_status, expected) in cases {
        let (status, _, messages) = run(folder.path(), arguments);
        assert!(
            status == expected_status && messages.contains(expected) && !messages.contains("panicked"),
            "{arguments}: {status} {messages}"
        );
    }
}
