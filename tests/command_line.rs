//! The real binary, as a script would use it.

use std::{collections::BTreeSet, fs};

use overdraw::{
    content::{Library, Loader, Name, Source, image::Image, map::Mode, stunt::tuning::Tuning},
    scene::overlay::Overlay,
};

use crate::support::{SPRINT, run, succeed};

/// A player's folder with a short map, and a script that finishes it.
fn sprint_folder() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("sprint.ron"), SPRINT).unwrap();
    fs::write(folder.path().join("go.txt"), "0-9 throttle").unwrap();
    folder
}

#[test]
fn all_content_checks_with_no_warning_and_is_listed_in_order() {
    let folder = sprint_folder();
    let (status, checked, messages) = run(folder.path(), "check");
    assert_eq!(messages, "");
    assert_eq!(status, 0);

    let listed = succeed(folder.path(), "list");
    assert_eq!(listed[0]["name"], "stunt/first-light");
    assert_eq!(listed[0]["mode"], "stunt");
    assert_eq!(listed[0]["ends"], true);
    assert!(
        listed
            .iter()
            .map(|row| &row["name"])
            .eq(checked.iter().map(|row| &row["name"]))
    );
}

#[test]
fn a_run_is_driven_traced_verified_drawn_heard_and_timed() {
    let folder = sprint_folder();
    let folder = folder.path();
    let driven = succeed(
        folder,
        "drive sprint.ron --script go.txt --out run.replay --trace run.tsv",
    )
    .remove(0);
    let verified = succeed(folder, "verify run.replay").remove(0);
    assert_eq!(driven["finished"], true);
    assert_eq!(verified["valid"], true);
    assert_eq!(verified["hash"], driven["hash"]);
    let trace = fs::read_to_string(folder.join("run.tsv")).unwrap();
    assert_eq!(
        trace.lines().count() as u64,
        driven["ticks"].as_u64().unwrap() + 2
    );

    succeed(
        folder,
        "render sprint.ron --replay run.replay --tick 99 --size 33x21 --colours 565 --out run.png",
    );
    let picture = Image::from_png(&Source::read(&folder.join("run.png")).unwrap()).unwrap();
    assert_eq!((picture.width, picture.height), (33, 21));

    succeed(folder, "render sprint.ron --out run.wav");
    let wav = fs::read(folder.join("run.wav")).unwrap();
    assert!(wav.starts_with(b"RIFF"));

    let timed = succeed(folder, "bench sprint.ron --size 64x36 --threads 1").remove(0);
    assert!(timed["frame_ms"]["p99"].as_f64() > Some(0.0));
}

#[test]
fn prove_remakes_a_run_only_once_it_is_outdated() {
    let folder = sprint_folder();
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
    let folder = sprint_folder();
    let folder = folder.path();
    fs::write(
        folder.join("data"),
        "M../a;90 0:*505:!509#M../a;90 1:*505:!508#Rxyz",
    )
    .unwrap();
    let (_, rows, messages) = run(folder, "import data --out out");
    assert_eq!(
        rows.iter()
            .map(|row| row["name"].as_str().unwrap())
            .collect::<Vec<_>>(),
        ["stunt/___a", "stunt/___a-2"]
    );
    assert!(messages.contains("skipped 1 replay"));
    succeed(folder, "pack out/___a.ron --out a.odmap");
    succeed(folder, "unpack a.odmap --out back.ron");
    assert_eq!(
        fs::read(folder.join("back.ron")).unwrap(),
        fs::read(folder.join("out/___a.ron")).unwrap()
    );
    succeed(folder, "solve a.odmap --first --out a.replay");
    succeed(folder, "verify a.replay --map back.ron");
}

#[test]
fn bad_input_exits_with_1_wrong_usage_with_2_and_not_finishing_with_0() {
    let folder = sprint_folder();
    let cases = [
        ("check stunt/frist-light", 1, "did you mean `first-light`"),
        ("check go.txt", 1, "go.txt:1:1"),
        ("verify go.txt", 1, "not an Overdraw replay"),
        (
            "drive sprint.ron --script none.txt",
            1,
            "none.txt: cannot read",
        ),
        ("pack sprint.ron --out sprint.ron", 1, "own inputs"),
        (
            "drive sprint.ron --script go.txt --trace go.txt",
            1,
            "own inputs",
        ),
        ("play sprint.ron", 1, "window"),
        ("drive sprint.ron", 2, "--bot"),
        ("render sprint.ron --size 9000x9 --out a.png", 2, "8192"),
        ("drive sprint.ron --bot --ticks 5", 0, ""),
    ];
    for (arguments, expected_status, expected) in cases {
        let (status, _, messages) = run(folder.path(), arguments);
        assert!(
            status == expected_status
                && messages.contains(expected)
                && !messages.contains("panicked"),
            "{arguments}: {status} {messages}"
        );
    }
}

#[test]
fn in_each_mode_a_new_map_is_raced_and_every_command_and_overlay_works_on_it() {
    for mode in Mode::ALL {
        let folder = tempfile::tempdir().unwrap();
        let map = format!("{}/café", mode.name());
        let folder = folder.path();
        succeed(folder, &format!("new {} café", mode.name()));
        let (status, _, _) = run(folder, &format!("new {} café", mode.name()));
        assert_eq!(status, 1, "the name is taken");

        let driven = succeed(folder, &format!("drive {map} --bot --out run.replay")).remove(0);
        succeed(folder, "script run.replay --out run.txt");
        let scripted = succeed(folder, &format!("drive {map} --script run.txt")).remove(0);
        assert_eq!(driven["finished"], true, "{map}");
        assert_eq!(driven["hash"], scripted["hash"], "{map}");

        succeed(folder, &format!("pack {map} --out a.odmap"));
        succeed(folder, "check a.odmap");
        succeed(folder, "verify run.replay --map a.odmap");

        // Each choice of colours and each overlay gives a different picture.
        let looks = ["full", "565", "16"]
            .map(|colours| format!("--colours {colours}"))
            .into_iter();
        let looks = Vec::from_iter(
            looks.chain(Overlay::of(mode).map(|overlay| format!("--overlay {}", overlay.name()))),
        );
        let picture = |look: &String| {
            succeed(
                folder,
                &format!(
                    "render {map} --replay run.replay --tick 300 --size 160x90 {look} --out a.png"
                ),
            );
            fs::read(folder.join("a.png")).unwrap()
        };
        let pictures = BTreeSet::from_iter(looks.iter().map(picture));
        assert_eq!(pictures.len(), looks.len());

        succeed(
            folder,
            &format!("render {map} --replay run.replay --ticks 100-130 --size 64x36 --out a.gif"),
        );
        let gif = fs::read(folder.join("a.gif")).unwrap();
        assert!(gif.starts_with(b"GIF89a"));
    }
}

#[test]
fn copying_the_content_overwrites_nothing_and_a_tuning_may_hold_only_what_differs() {
    let folder = sprint_folder();
    let folder = folder.path();
    let own = "StuntTuning(like: \"licar\", engine: (braking: 9))";
    overdraw::store::save(&folder.join("assets/tuning/stunt.ron"), own.as_bytes()).unwrap();
    succeed(folder, "copy-content assets/tuning");
    assert_eq!(
        fs::read_to_string(folder.join("assets/tuning/stunt.ron")).unwrap(),
        own
    );

    let library = Library {
        roots: vec![folder.into()],
    };
    let [own, licar] = ["stunt", "licar"].map(|name| {
        let loader = Loader::new(&library);
        let (tuning, _) = loader.asset::<Tuning>(&Name::like(name), None).unwrap();
        tuning.engine
    });
    assert_eq!(own.braking, 9.0);
    assert_eq!(own.top_kmh(), licar.top_kmh());
}

#[test]
fn check_lists_all_of_a_files_bad_values_and_finds_maps_that_make_no_sense() {
    let folder = sprint_folder();
    succeed(folder.path(), "prove sprint.ron");
    let cases: [(String, &[&str]); 5] = [
        (
            SPRINT.replace("Stunt(", "Stunt(laps: 0,\nground: Grsas,"),
            &["sprint.ron:1:13", "sprint.ron:2:9", "`Grass`"],
        ),
        ("Stunt()".into(), &["start"]),
        (SPRINT.replace("Finish,", ""), &["inish"]),
        (
            SPRINT.replace("Checkpoint,", "Left(degrees: 270, radius: 20),"),
            &["runs into itself"],
        ),
        (
            SPRINT.replace("(40)", "(41)"),
            &["has changed since the author's run"],
        ),
    ];
    for (text, expected) in cases {
        fs::write(folder.path().join("sprint.ron"), text).unwrap();
        let (_, _, messages) = run(folder.path(), "check sprint.ron");
        assert!(
            expected.iter().all(|words| messages.contains(words)),
            "{expected:?}: {messages}"
        );
    }
}
