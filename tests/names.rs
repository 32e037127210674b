//! Files may be called what people really call them, and none in a content folder is passed over in silence.

use std::{
    fs,
    path::{Component, Path},
};

use overdraw::{
    content::{
        Library, Loader, Name,
        map::{MapFile, catalogue},
    },
    store::{records::Records, runs, save},
    world::Course,
};
use proptest::prelude::*;
use serde_json::Value;

use crate::support::{SPRINT, in_shell, overdraw, record, root, run, seeded, succeed, with_files};

const FILE_NAMES: [&str; 7] = [
    "Up.RON",
    "v1.2.ron",
    "map (1).ron",
    "bob's.ron",
    "fish & chips, [new]!.Ron",
    // As macOS spells it, with a combining accent.
    "cafe\u{301}.ron",
    "twice.ron.ron",
];

fn stem(file_name: &str) -> &str {
    file_name.rsplit_once('.').unwrap().0
}

fn library_over(folder: &Path) -> Library {
    Library {
        roots: vec![folder.into(), root().into()],
    }
}

/// The first row of a command whose arguments may hold spaces. It must succeed with no warning.
#[track_caller]
fn first_row(folder: &Path, arguments: &[&str]) -> Value {
    let output = overdraw(folder).args(arguments).arg("--json").output();
    let output = output.unwrap();
    let messages = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.success() && !messages.contains("warning"),
        "{arguments:?}: {messages}"
    );
    let rows = String::from_utf8(output.stdout).unwrap();
    serde_json::from_str(rows.lines().next().unwrap()).unwrap()
}

#[test]
fn a_map_of_any_ordinary_name_is_listed_proved_checked_driven_and_verified() {
    let home = tempfile::tempdir().unwrap();
    let home = home.path();
    for file_name in FILE_NAMES {
        save(&home.join("maps/stunt").join(file_name), SPRINT.as_bytes()).unwrap();
    }
    let (_, listed, messages) = run(home, "list");
    assert_eq!(messages, "");

    for file_name in FILE_NAMES {
        let id = format!("stunt/{}", stem(file_name));
        assert!(listed.iter().any(|row| row["name"] == id), "{id}");
        assert_eq!(first_row(home, &["prove", &id])["by"], "follower");
        assert_eq!(first_row(home, &["check", &id])["name"], id);
        first_row(home, &["drive", &id, "--bot", "--out", "run.replay"]);
        assert_eq!(first_row(home, &["verify", "run.replay"])["name"], id);
    }
}

#[test]
fn a_replay_finds_the_map_beside_it_whatever_that_is_called() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    for file_name in FILE_NAMES {
        fs::write(folder.join(file_name), SPRINT).unwrap();
        first_row(folder, &["drive", file_name, "--bot", "--out", "a.replay"]);
        let verified = first_row(folder, &["verify", "a.replay"]);
        assert_eq!(verified["name"], format!("stunt/{}", stem(file_name)));
    }

    // Release 0.1.0 wrote such a map's name with `_` in its replays.
    fs::write(folder.join("v2_0.ron"), SPRINT).unwrap();
    succeed(folder, "drive v2_0.ron --bot --out old.replay");
    fs::rename(folder.join("v2_0.ron"), folder.join("v2.0.ron")).unwrap();
    succeed(folder, "verify old.replay");
}

#[test]
fn each_name_keeps_its_own_records_and_last_runs() {
    let home = tempfile::tempdir().unwrap();
    let home = home.path();
    let library = library_over(home);
    let records = Records::new(home);
    for file_name in FILE_NAMES.into_iter().chain(["v1.ron"]) {
        let path = home.join(file_name);
        fs::write(&path, SPRINT).unwrap();
        let course = Course::load(&Loader::new(&library), path.to_str().unwrap()).unwrap();
        assert_eq!(records.best(&course).unwrap(), None, "{file_name}");

        let run = record(&course, "0-9 throttle");
        assert!(records.offer(&course, &run).unwrap());
        runs::keep(home, &run).unwrap();
        assert_eq!(records.best(&course).unwrap(), Some(run));
    }
    let kept = runs::newest_in(&home.join("last-runs"));
    assert_eq!(kept.len(), FILE_NAMES.len() + 1);
}

#[test]
fn one_file_can_name_another_of_any_ordinary_name() {
    for file_name in FILE_NAMES {
        let name = stem(file_name);
        let map = SPRINT.replace("Stunt(", &format!("Stunt(tuning: \"{name}\", "));
        let tuning = format!("assets/tuning/{file_name}");
        let files: [(&str, &[u8]); 2] = [
            ("maps/stunt/a.ron", map.as_bytes()),
            (&tuning, b"StuntTuning(like: \"licar\")"),
        ];
        assert_eq!(&**with_files(&files, "stunt/a").unwrap().tuning(), name);
    }
}

#[test]
fn a_picture_and_an_authors_run_may_have_capital_endings() {
    let home = tempfile::tempdir().unwrap();
    let home = home.path();
    let png = overdraw::content::image::Image::filled(4, 4, !0).to_png();
    save(&home.join("assets/textures/floor.PNG"), &png.unwrap()).unwrap();
    let meadow = fs::read_to_string(root().join("assets/environments/meadow.ron")).unwrap();
    let tiled = meadow.replacen("floor: \"meadow\"", "floor: \"floor\"", 1);
    assert_ne!(tiled, meadow);
    save(&home.join("assets/environments/own.ron"), tiled.as_bytes()).unwrap();
    let map = SPRINT.replace("Stunt(", "Stunt(environment: \"own\", ");
    fs::write(home.join("Up.RON"), map).unwrap();

    succeed(home, "drive Up.RON --bot --out Up.REPLAY");
    assert_eq!(first_row(home, &["prove", "Up.RON"])["by"], "kept");
}

#[test]
fn a_file_with_a_capital_ending_is_noticed_when_it_appears_and_an_unrelated_one_is_not() {
    let home = tempfile::tempdir().unwrap();
    let library = library_over(home.path());
    let loader = Loader::new(&library);
    MapFile::open(&loader, "stunt/first-light").unwrap();
    let watchlist = loader.dependencies();

    let folder = home.path().join("maps/stunt");
    save(&folder.join("other.RON"), SPRINT.as_bytes()).unwrap();
    assert_eq!(watchlist.changed(), None);
    save(&folder.join("first-light.Ron"), SPRINT.as_bytes()).unwrap();
    assert_eq!(watchlist.changed().unwrap(), "first-light.Ron");

    let loader = Loader::new(&library);
    let file = MapFile::open(&loader, "stunt/first-light").unwrap();
    assert_eq!(&*file.source.bytes, SPRINT.as_bytes());
    assert_eq!(loader.dependencies().changed(), None);
}

#[cfg(unix)]
#[test]
fn the_command_that_new_suggests_can_be_pasted_into_a_shell() {
    let home = tempfile::tempdir().unwrap();
    let script = "eval \"$(overdraw new stunt \"bob's (1)\" | sed -n 's/^Race it with: overdraw play/overdraw check/p')\"";
    let output = in_shell(home.path(), script);
    assert!(output.stdout.starts_with(b"stunt/bob's (1): "));
}

/// It makes files that only a file system with case and free names can hold.
#[cfg(target_os = "linux")]
#[test]
fn every_file_that_is_not_used_is_named_with_the_reason() {
    let long = format!("maps/stunt/{}.ron", "a".repeat(65));
    let cases = [
        ("maps/stunt/hop.ron.txt", "end in .ron or .odmap or .replay"),
        ("maps/stunt/old/", "folders within maps/stunt are not read"),
        ("maps/loose.ron", "only for its folders"),
        ("maps/Rally/", "did you mean `rally`"),
        ("maps/stunt/hop.RON", "hop.ron is used in its place"),
        ("maps/stunt/hop.odmap", "hop.ron is used in its place"),
        ("maps/stunt/skip.ron", "from `Skip` only in case"),
        ("maps/stunt/what?.ron", "cannot hold '?'"),
        (&long, "1 to 64 characters"),
        ("maps/stunt/lost.replay", "no map `lost`"),
        ("maps/city/misfiled.ron", "belongs in maps/stunt"),
        ("assets/textures/floor.jpg", "end in .ron or .png"),
        ("assets/texture/", "did you mean `textures`"),
        ("assets/campaigns/more.ron", "only campaign.ron is read"),
    ];
    let used_or_quiet = [
        "hop.ron",
        "Skip.ron",
        ".hop.ron.swp",
        "hop.ron~",
        "#hop.ron#",
    ];

    let home = tempfile::tempdir().unwrap();
    let home = home.path();
    for (path, _) in cases {
        let file = path
            .strip_suffix('/')
            .map(|folder| format!("{folder}/a.ron"));
        save(
            &home.join(file.as_deref().unwrap_or(path)),
            SPRINT.as_bytes(),
        )
        .unwrap();
    }
    for name in used_or_quiet {
        save(&home.join("maps/stunt").join(name), SPRINT.as_bytes()).unwrap();
    }

    let (status, _, listed) = run(home, "list");
    assert_eq!(
        (status, listed.lines().count()),
        (0, cases.len()),
        "{listed}"
    );
    let (_, for_the_window) = catalogue(&Loader::new(&library_over(home)));
    assert_eq!(for_the_window.len(), cases.len());
    let (_, _, checked) = run(home, "check .");
    for (path, reason) in cases {
        let start = format!("{}: ", path.trim_end_matches('/'));
        let says_why = |line: &str| line.contains(&start) && line.contains(reason);
        assert!(listed.lines().any(says_why), "{path}: {listed}");
        // Given by its path, a map is checked in whichever folder it is.
        let is_misfiled = path.contains("misfiled");
        assert!(
            is_misfiled || checked.lines().any(says_why),
            "{path}: {checked}"
        );
    }
}

#[test]
fn checking_any_folder_names_the_files_that_are_not_content() {
    let folder = tempfile::tempdir().unwrap();
    for file in ["pack/Up.RON", "pack/down.rom", "pack/.git/config"] {
        save(&folder.path().join(file), SPRINT.as_bytes()).unwrap();
    }
    let (status, rows, messages) = run(folder.path(), "check pack");
    assert!(status == 0 && rows[0]["name"] == "stunt/Up");
    assert!(messages.contains("down.rom: not used") && !messages.contains("config"));
}

#[test]
fn a_name_that_leads_nowhere_is_explained() {
    let home = tempfile::tempdir().unwrap();
    save(&home.path().join("maps/stunt/v1.2.ron"), SPRINT.as_bytes()).unwrap();
    let cases = [
        ("check v1.2", "did you mean `stunt/v1.2`"),
        ("check stunt/v1.3", "did you mean `v1.2`"),
        ("check stunt/gone.ron", "stunt/gone.ron: cannot read"),
        ("new stunt ../up", "with no folder"),
        ("new stunt up.ron", "with no folder or ending"),
        ("new stunt V1.2", "stunt/v1.2 already"),
    ];
    for (command, expected) in cases {
        let (status, _, messages) = run(home.path(), command);
        assert!(status == 1 && messages.contains(expected), "{messages}");
    }
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn a_name_is_never_a_path(text in r"[./\\: a\x00\n\u{202e}]{0,5}|.{0,70}") {
        let nearest = Name::like(&text);
        for name in nearest.numbered().take(2).chain(Name::try_from(text)) {
            let components = Vec::from_iter(Path::new(&*name).components());
            prop_assert_eq!(components, [Component::Normal(name.as_ref())]);
            let forbidden = ['\\', ':', '\0', '\n', '\u{202e}'];
            prop_assert!(!name.contains(forbidden));
            prop_assert_eq!(Name::fault(&name), None);
        }
    }
}
