//! The real binary under limits: on memory and time, and on the disk.

use std::fs;

use overdraw::content::image::Image;

use crate::support::{SPRINT, in_shell, succeed};

#[test]
fn a_file_past_a_limit_or_in_a_circle_is_refused_by_name_under_a_cap_on_memory_and_time() {
    let deep = format!(
        "Stunt(pieces: {}{})",
        "[Repeat(times: 1, step: (0, 0, 0), pieces: ".repeat(300),
        ")]".repeat(300)
    );
    let repeat =
        |inner: String, step| format!("Repeat(times: 99, step: {step:?}, pieces: [{inner}])");
    let apart = [(2, 0, 0), (0, 2, 0), (0, 0, 2)]
        .into_iter()
        .fold("Block(at: (0, 0, 0), shape: Scoop)".into(), repeat);
    let cases = [
        (
            format!("Stunt(size: (256, 256, 256), start: (at: (1, 0, 1)), pieces: [{apart}])"),
            "over its budget",
        ),
        (" ".repeat((16 << 20) + 1), "16 MiB"),
        (deep, "128"),
        ("Stunt(size: (257, 9, 9))".into(), "256"),
        (
            "Stunt(size: (256, 256, 256), pieces: [Block(at: (0, 0, 0), size: (256, 256, 256))])"
                .into(),
            "blocks",
        ),
        ("Circuit(size: (2049, 9), points: [])".into(), "2048"),
        ("Rally(size: (1025, 9))".into(), "1024"),
        ("Rally(laps: -1, ratio: NaN, shore: 0)".into(), "NaN"),
        (SPRINT.replace("Stunt(", "Stunt(tuning: \"a\","), "circle"),
        (
            "Rally(pieces: [Field(texture: \"wide\", points: [(9, 9)], width: 9)])".into(),
            "8192",
        ),
    ];
    let folder = tempfile::tempdir().unwrap();
    let files: [(&str, Vec<u8>); 3] = [
        ("assets/tuning/a.ron", "StuntTuning(like: \"b\")".into()),
        ("assets/tuning/b.ron", "StuntTuning(like: \"a\")".into()),
        (
            "assets/textures/wide.png",
            Image::filled(8193, 1, 0).to_png().unwrap(),
        ),
    ];
    for (path, bytes) in &files {
        overdraw::store::save(&folder.path().join(path), bytes).unwrap();
    }
    for (map, expected) in cases {
        fs::write(folder.path().join("big.ron"), map).unwrap();
        let output = in_shell(
            folder.path(),
            "ulimit -d 400000; ulimit -t 30; overdraw check big.ron",
        );
        let messages = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(1) && messages.contains(expected),
            "{expected}: {messages}"
        );
    }
}

/// A limit on a file's size stops a write partway. The write fails if SIGXFSZ (signal 25) is
/// ignored; otherwise that signal kills the process.
#[test]
fn a_full_disk_or_a_kill_during_a_save_leaves_the_old_file_whole() {
    let folder = tempfile::tempdir().unwrap();
    succeed(
        folder.path(),
        "drive stunt/first-light --bot --ticks 9 --out run.replay",
    );
    let old = fs::read(folder.path().join("run.replay")).unwrap();
    for (trap, status, message) in [
        ("trap '' XFSZ;", 1, "run.replay: cannot save"),
        ("", 128 + 25, ""),
    ] {
        let line = format!(
            "{trap} ulimit -c 0; ulimit -f 1; overdraw drive stunt/first-light --bot --out run.replay"
        );
        let output = in_shell(folder.path(), &format!("{line}; exit $?"));
        assert_eq!(output.status.code(), Some(status));
        assert!(String::from_utf8_lossy(&output.stderr).contains(message));
        assert_eq!(fs::read(folder.path().join("run.replay")).unwrap(), old);
    }
}
