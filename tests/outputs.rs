//! What the commands write: no file that holds someone's work is lost, and the terminal gets only plain text.

use std::{
    fs,
    path::{Path, PathBuf},
};

use overdraw::{content::image::Image, store::save};
use tempfile::TempDir;

use crate::support::{SPRINT, overdraw, root, run, succeed};

const DRIVE: &str = "drive sprint.ron --script go.txt";
const RENDER: &str = "render sprint.ron --replay run.replay --size 16x9";

/// A folder with a map, a script, a run of that script, and a second map with a comment to lose.
fn workshop() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path();
    fs::write(path.join("sprint.ron"), SPRINT).unwrap();
    fs::write(path.join("mine.ron"), format!("// By hand\n{SPRINT}")).unwrap();
    fs::write(path.join("go.txt"), "0-0.2 throttle").unwrap();
    succeed(path, &format!("{DRIVE} --out run.replay"));
    folder
}

/// The command must fail with this message, and leave the file as it was.
#[track_caller]
fn assert_spares(folder: &Path, command: &str, file: &str, expected: &str) {
    let before = fs::read(folder.join(file)).unwrap();
    let (status, _, messages) = run(folder, command);
    assert!(
        status == 1 && messages.contains(expected),
        "{command}: {status} {messages}"
    );
    assert_eq!(fs::read(folder.join(file)).unwrap(), before, "{command}");
}

/// As [`assert_spares`], and `--force` must then replace the file.
#[track_caller]
fn assert_needs_force(folder: &Path, command: &str, file: &str, expected: &str) {
    assert_spares(folder, command, file, &format!("this is {expected}"));
    let before = fs::read(folder.join(file)).unwrap();
    succeed(folder, &format!("{command} --force"));
    assert_ne!(fs::read(folder.join(file)).unwrap(), before, "{command}");
}

#[test]
fn no_command_replaces_a_map_without_force() {
    let folder = workshop();
    let folder = folder.path();
    let commands = [
        "unpack sprint.ron --out".into(),
        format!("{DRIVE} --out"),
        format!("{DRIVE} --trace"),
        "script run.replay --out".into(),
    ];
    for command in commands {
        fs::write(folder.join("mine.ron"), format!("// By hand\n{SPRINT}")).unwrap();
        let command = format!("{command} mine.ron");
        assert_needs_force(folder, &command, "mine.ron", "an Overdraw map");
    }

    succeed(folder, "pack stunt/first-light --out shared.odmap");
    let repack = "pack sprint.ron --out shared.odmap";
    assert_needs_force(folder, repack, "shared.odmap", "an Overdraw map");
}

#[test]
fn a_file_is_judged_by_what_it_holds_and_not_by_its_name() {
    let folder = workshop();
    let folder = folder.path();
    let commands = [
        (format!("{RENDER} --out a.png"), "a.png"),
        (format!("{RENDER} --out a.gif"), "a.gif"),
        (format!("{RENDER} --out a.wav"), "a.wav"),
        (format!("{DRIVE} --out a.replay"), "a.replay"),
        (format!("{DRIVE} --trace a.tsv"), "a.tsv"),
        ("script run.replay --out a.txt".into(), "a.txt"),
        ("manual .".into(), "overdraw.1"),
    ];
    for (command, file) in commands {
        fs::write(folder.join(file), "My notes").unwrap();
        assert_needs_force(folder, &command, file, "a file of an unknown kind");
        // It is now an older file of the command's own kind.
        succeed(folder, &command);
        fs::write(folder.join(file), "").unwrap();
        succeed(folder, &command);
    }

    let over_replay = format!("{DRIVE} --trace run.replay");
    assert_spares(folder, &over_replay, "run.replay", "this is a replay");
    assert_spares(
        folder,
        "script run.replay --out go.txt",
        "go.txt",
        "--force",
    );
    let tune = "music full-beam --out mine.ron";
    assert_spares(folder, tune, "mine.ron", "--force");
}

#[test]
fn a_refusal_comes_before_the_work() {
    let folder = workshop();
    // If the search came first, this would take a day.
    let solve = "solve sprint.ron --seconds 86400 --out mine.ron";
    assert_spares(folder.path(), solve, "mine.ron", "--force");

    let drive = format!("{DRIVE} --trace new.tsv --out mine.ron");
    assert_spares(folder.path(), &drive, "mine.ron", "--force");
    assert!(!folder.path().join("new.tsv").exists());
}

#[test]
fn assets_tunes_authors_runs_and_records_need_force_even_from_their_own_kind() {
    let folder = workshop();
    let folder = folder.path();
    succeed(folder, &format!("{RENDER} --ticks 0-5 --out old.wav"));
    succeed(folder, &format!("{DRIVE} --ticks 3 --out old.replay"));
    let png = Image::filled(2, 2, 0).to_png().unwrap();
    let wav = fs::read(folder.join("old.wav")).unwrap();
    let replay = fs::read(folder.join("old.replay")).unwrap();

    let cases = [
        (RENDER, "assets/textures/floor.PNG", &png, "an asset"),
        (RENDER, "maps/rally/tiles/grass.png", &png, "an asset"),
        (RENDER, "assets/sounds/horn.wav", &wav, "an asset"),
        (RENDER, "music/song.wav", &wav, "one of the player's tunes"),
        (DRIVE, "mine.replay", &replay, "an author's run"),
        (DRIVE, "maps/stunt/crest.replay", &replay, "an author's run"),
        (
            DRIVE,
            "records/stunt/a.replay",
            &replay,
            "one of the player's",
        ),
    ];
    for (command, file, bytes, expected) in cases {
        save(&folder.join(file), bytes).unwrap();
        assert_needs_force(folder, &format!("{command} --out {file}"), file, expected);
    }
}

#[test]
fn not_even_force_replaces_an_input_however_it_is_spelled() {
    let folder = workshop();
    let folder = folder.path();
    let mut spellings = vec![
        PathBuf::from("./sprint.ron"),
        PathBuf::from("absent/../sprint.ron"),
        folder.join("absent/deeper/../../sprint.ron"),
    ];
    #[cfg(unix)]
    for (link, target, spelling) in [
        ("link", "sprint.ron", "link"),
        ("here", ".", "here/absent/../sprint.ron"),
        ("broken", "absent/../sprint.ron", "broken"),
    ] {
        std::os::unix::fs::symlink(target, folder.join(link)).unwrap();
        spellings.push(spelling.into());
    }
    for spelling in spellings {
        let command = format!("{DRIVE} --force --out {}", spelling.display());
        assert_spares(folder, &command, "sprint.ron", "own inputs");
    }
    assert!(!folder.join("absent").exists());

    let over_replay = "script run.replay --force --out absent/../run.replay";
    assert_spares(folder, over_replay, "run.replay", "own inputs");
}

#[test]
fn an_asset_that_the_map_uses_is_an_input_too() {
    let folder = workshop();
    let folder = folder.path();
    let tuning = "assets/tuning/own.ron";
    save(&folder.join(tuning), b"StuntTuning(like: \"stunt\")").unwrap();
    let map = SPRINT.replace("Stunt(", "Stunt(tuning: \"own\", ");
    fs::write(folder.join("sprint.ron"), map).unwrap();
    let command = format!("{DRIVE} --force --trace {tuning}");
    assert_spares(folder, &command, tuning, "own inputs");
}

#[test]
fn two_outputs_cannot_name_one_file() {
    let folder = workshop();
    let command = format!("{DRIVE} --force --out new --trace absent/../new");
    let (status, _, messages) = run(folder.path(), &command);
    assert!(status == 1 && messages.contains("two of the command's outputs"));
    assert!(!folder.path().join("new").exists());
}

#[test]
fn commands_that_choose_their_own_names_overwrite_nothing_by_a_roundabout_folder() {
    let folder = workshop();
    let folder = folder.path();
    let own_files = [
        "pack/maps/stunt/hop.ron",
        "pack/assets/tuning/stunt.RON",
        "pack/Loop.odmap",
    ];
    for file in own_files {
        save(&folder.join(file), b"My work").unwrap();
    }
    fs::write(folder.join("data"), "Mloop;90 0:*505:!509").unwrap();

    let out = "--out absent/../pack";
    let new = format!("new stunt hop {out}");
    assert_spares(folder, &new, own_files[0], "already");
    let copied = succeed(folder, &format!("copy-content assets/tuning/stunt. {out}"));
    assert_eq!(copied[0]["copied"], 0);
    for _ in 0..2 {
        let imported = succeed(folder, &format!("import data {out}"));
        assert_eq!(imported[0]["name"], "stunt/loop-2");
    }
    for file in own_files {
        assert_eq!(fs::read(folder.join(file)).unwrap(), b"My work");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_trace_can_go_to_standard_output() {
    let folder = workshop();
    let command = format!("{DRIVE} --trace /dev/stdout --out /dev/null");
    let mut game = overdraw(folder.path());
    let output = game.args(command.split(' ')).output().unwrap();
    assert!(output.status.success() && output.stdout.starts_with(b"tick\t"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_failed_write_to_standard_output_fails_the_command() {
    let folder = workshop();
    for command in ["list", "list --json", DRIVE, "completions bash", "--help"] {
        let full_disk = fs::File::create("/dev/full").unwrap();
        let mut game = overdraw(folder.path());
        let output = game.args(command.split(' ')).stdout(full_disk).output();
        let output = output.unwrap();
        let messages = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(1), "{command}");
        assert_eq!(messages.matches("standard output").count(), 1, "{messages}");
    }
}

#[test]
fn a_closed_pipe_ends_a_command_quietly() {
    let folder = workshop();
    // A command that went on would complain of the missing file. Those that give a verdict cannot then give a good one.
    let cases = [
        ("list", 0),
        ("bench sprint.ron missing.ron --size 16x9 --brief", 0),
        ("verify run.replay missing.replay", 1),
        ("prove sprint.ron missing.ron", 1),
        ("check sprint.ron missing.ron", 1),
    ];
    for (command, expected_status) in cases {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut game = overdraw(folder.path());
        let output = game.args(command.split(' ')).stdout(writer).output();
        let output = output.unwrap();
        let messages = String::from_utf8_lossy(&output.stderr);
        assert!(!messages.contains("error"), "{command}: {messages}");
        assert_eq!(output.status.code(), Some(expected_status), "{command}");
    }
}

#[test]
fn text_from_files_cannot_break_a_row_or_steer_the_terminal() {
    let folder = workshop();
    let folder = folder.path();
    let title = "One\nTwo\u{202e}Three\u{1b}[2J\u{9b}\u{2028}\u{2067}";
    let map = SPRINT.replace(
        "Stunt(",
        &format!("Stunt(title: {title:?}, about: \"a\\rb\", "),
    );
    save(&folder.join("maps/stunt/odd.ron"), map.as_bytes()).unwrap();
    let broken = "Stunt(laps: 0) // \u{202e}\u{1b}[2J";
    fs::write(folder.join("broken.ron"), broken).unwrap();

    let rows = succeed(folder, "list");
    assert!(rows.iter().any(|row| row["title"] == title));
    let listed = overdraw(folder).arg("list").output().unwrap().stdout;
    let listed = String::from_utf8(listed).unwrap();
    assert_eq!(listed.lines().count(), rows.len());
    assert!(listed.contains("One Two\u{fffd}Three"));

    for command in ["list", "list --json", "check broken.ron", "\u{202e}tsil"] {
        let output = overdraw(folder).args(command.split(' ')).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        let controls = ['\r', '\u{1b}', '\u{9b}', '\u{2028}', '\u{202e}', '\u{2067}'];
        assert!(!text.is_empty() && !text.contains(controls), "{text:?}");
    }
}

#[test]
fn an_unknown_livery_is_an_error_that_lists_the_known_ones() {
    let folder = workshop();
    let folder = folder.path();
    let (status, _, messages) = run(folder, &format!("{RENDER} --livery Tartan --out a.png"));
    assert!(status == 1 && !folder.join("a.png").exists(), "{messages}");

    let (_, known) = messages.split_once("no livery `Tartan` among ").unwrap();
    let second = known.split(", ").nth(1).unwrap();
    let mut game = overdraw(folder);
    game.args(RENDER.split(' '));
    game.args(["--livery", second, "--out", "a.png"]);
    assert!(game.output().unwrap().status.success());
}

#[test]
fn import_names_a_format_that_it_does_not_know() {
    let folder = workshop();
    let folder = folder.path();
    let png = Image::filled(2, 2, 0).to_png().unwrap();
    let tileset = fs::read(root().join("tests/tiled/garden.tsx")).unwrap();
    let cases: [(&str, &[u8], &str); 9] = [
        ("plan", &png, "a PNG picture"),
        ("track.zip", b"PK\x03\x04", "a ZIP archive"),
        ("track.json", b"{\"roads\": []}", "a JSON file"),
        ("track.tmj", b"{\"layers\": []}", "Tiled's JSON format"),
        ("track.svg", b"<svg/>", "an XML file"),
        ("garden.tsx", &tileset, "a Tiled tileset"),
        ("track.trk", b"Monza; by hand", "a .trk file"),
        ("empty", b"", "an empty file"),
        ("copy.ron", SPRINT.as_bytes(), "an Overdraw map"),
    ];
    for (name, bytes, expected) in cases {
        fs::write(folder.join(name), bytes).unwrap();
        let (status, _, messages) = run(folder, &format!("import {name} --out out"));
        assert!(
            status == 1 && messages.contains(expected) && !messages.contains("Licar"),
            "{messages}"
        );
    }

    fs::write(folder.join("data"), "Ma;1 0:?000").unwrap();
    let (_, _, messages) = run(folder, "import data --out out");
    assert!(messages.contains("data:1:8: expected the code of a block"));
}
