//! The developer's tools.

use std::fs;

use bevy::prelude::*;
use bevy_egui::egui::vec2;
use overdraw::{
    content::{Loader, Name, stunt::tuning::Tuning},
    game::{
        bindings::Control::Key,
        notices::Notices,
        session::Taint,
        tools::{Tab, ToolPanel},
    },
    sim::gates::Laps,
    store::{files_in, save},
};

use super::{Rig, home};
use crate::support::{in_shell, root};

const ONE_OF_EACH: [&str; 5] = [
    "stunt/first-light",
    "highway/palm-coast",
    "city/day-shift",
    "city/warehouse",
    "rally/pine-loop",
];

#[test]
fn looking_at_a_race_with_every_tool_does_not_mark_it() {
    let home = home();
    for map in ONE_OF_EACH {
        let mut rig = Rig::racing(home.path(), map);
        rig.keys(&[KeyCode::F1]);
        rig.click("The race's resources");
        for (label, tab) in [
            ("Overlays", Tab::Overlays),
            ("Profiler", Tab::Profiler),
            ("Tuning", Tab::Tuning),
        ] {
            rig.click(label);
            assert_eq!(rig.get::<ToolPanel>().tab, tab);
        }
        rig.click("Telemetry");
        rig.find("Slip");
        assert_eq!(rig.session().taint, None, "{map}");
    }
}

#[test]
fn the_inspector_opens_rivals_roads_traffic_and_the_windows_own_resources() {
    let home = home();
    for (map, entity, component) in [
        ("rally/pine-loop", "Rival 1", "Rival"),
        ("highway/palm-coast", "Player 1", "Journey"),
        ("city/day-shift", "Traffic 1", "Slot<Vehicle>"),
    ] {
        let mut rig = Rig::racing(home.path(), map);
        rig.keys(&[KeyCode::F1]);
        rig.click(entity);
        let header = rig
            .words
            .iter()
            .find(|(words, _)| words == component)
            .expect(component)
            .1;
        let words_before = rig.words.len();
        rig.drag(header.center(), header.center());
        rig.frames(30);
        assert!(
            rig.words.len() > words_before && !rig.shows("registered"),
            "{:?}",
            rig.words
        );
    }

    let mut rig = Rig::racing(home.path(), "stunt/sprint");
    rig.keys(&[KeyCode::F1]);
    rig.click("The window's resources");
    rig.click("ReturnTo");
    rig.find("is_test_drive");
}

#[test]
fn an_edit_in_the_inspector_changes_the_simulation_and_marks_the_run() {
    let home = home();
    let mut rig = Rig::racing(home.path(), "stunt/sprint");
    rig.keys(&[KeyCode::F1]);
    rig.click("The race's resources");
    rig.click("Laps");
    let laps = rig.find("Laps");
    let number = rig
        .words
        .iter()
        .find(|(words, place)| words == "1" && place.top() > laps.top())
        .unwrap()
        .1
        .center();
    rig.drag(number, number + vec2(60.0, 0.0));
    assert!(rig.session().race().world.resource::<Laps>().0 > 1);
    rig.set(Key(KeyCode::ArrowUp), 1.0);
    rig.until("a lap", |rig| {
        rig.session().race().car(0).progress().laps == 1
    });
    assert_eq!(
        (rig.session().taint, &rig.session().result),
        (Some(Taint::Edited), &None)
    );
}

#[test]
fn stepping_back_and_forward_returns_the_same_hash() {
    let home = home();
    for map in ONE_OF_EACH {
        let mut rig = Rig::racing(home.path(), map);
        rig.set(Key(KeyCode::ArrowUp), 1.0);
        rig.frames(300);
        rig.keys(&[KeyCode::F1, KeyCode::F5]);
        let tick = rig.session().tick();
        let hash = rig.session().race().checksum();
        rig.keys(&[KeyCode::F6; 3]);
        assert!(rig.session().tick() == tick - 3 && rig.session().race().checksum() != hash);
        rig.keys(&[KeyCode::F7; 3]);
        assert!(
            rig.session().race().checksum() == hash && rig.session().taint.is_some(),
            "{map}"
        );
    }
}

fn lower_slider(rig: &mut Rig, label: &str) {
    let slider = rig.find(label).left_center() - vec2(120.0, 0.0);
    rig.drag(slider, slider);
}

fn saved_tuning(rig: &Rig) -> Tuning {
    let loader = Loader::new(&rig.profile().library);
    let tuning = loader.asset::<Tuning>(&Name::like("stunt"), None);
    tuning.unwrap().0
}

#[test]
fn the_tuning_panel_changes_the_car_and_saves_one_value_into_its_file() {
    let home = home();
    let before = fs::read_to_string(root().join("assets/tuning/stunt.ron")).unwrap();
    let path = home.path().join("assets/tuning/stunt.ron");
    save(&path, before.as_bytes()).unwrap();
    let mut rig = Rig::racing(home.path(), "stunt/sprint");
    save(
        &path,
        before.replace("gravity: 22", "gravity: 21").as_bytes(),
    )
    .unwrap();
    rig.until("the reload", |rig| rig.session().taint.is_some());
    rig.keys(&[KeyCode::F2]);
    lower_slider(&mut rig, "gravity");
    assert_eq!(rig.session().taint, Some(Taint::Edited));
    rig.click("Save");
    let after = fs::read_to_string(&path).unwrap();
    assert_eq!(
        before
            .lines()
            .zip(after.lines())
            .filter(|(old, new)| old != new)
            .count(),
        1
    );
    assert!(saved_tuning(&rig).gravity < 20.0);
}

#[test]
fn the_tuning_panel_never_saves_a_file_that_does_not_read_back() {
    let texts = [
        include_str!("../cases/comment-before-comma.ron"),
        "StuntTuning(like: \"stunt\", gravity: 22 /* heavy */ ,)",
        "StuntTuning(\r\n    like: \"stunt\",\r\n    gravity: 22 // heavy\r\n)",
    ];
    for text in texts {
        let home = home();
        let path = home.path().join("assets/tuning/stunt.ron");
        save(&path, text.as_bytes()).unwrap();
        let mut rig = Rig::racing(home.path(), "stunt/sprint");
        rig.keys(&[KeyCode::F2]);
        rig.click("suspension");
        lower_slider(&mut rig, "downforce");
        rig.click("Save");
        if rig.has_said("not saved") {
            assert_eq!(fs::read_to_string(&path).unwrap(), text);
        } else {
            assert!(saved_tuning(&rig).suspension.downforce < 50.0, "{text}");
        }
    }
}

#[test]
fn a_tuning_that_cannot_be_saved_says_why_and_keeps_the_file_and_the_sliders() {
    let home = home();
    let path = home.path().join("assets/tuning/stunt.ron");
    save(&path, b"StuntTuning(like: \"stunt\")").unwrap();
    let mut rig = Rig::racing(home.path(), "stunt/sprint");
    rig.keys(&[KeyCode::F2]);
    lower_slider(&mut rig, "gravity");
    save(&path, b"StuntTuning(oops: 1)").unwrap();
    rig.until("the error", |rig| rig.has_said("oops"));
    rig.click("Save");
    let notices = &rig.get::<Notices>().toasts;
    assert!(notices.iter().any(|toast| toast.text.contains("oops")));
    assert_eq!(fs::read(&path).unwrap(), b"StuntTuning(oops: 1)");

    rig.click("Revert");
    rig.keys(&[KeyCode::KeyR]);
    rig.find("stunt.ron *");
}

#[test]
fn a_saved_report_reproduces_its_frame() {
    for map in ONE_OF_EACH {
        let home = home();
        let mut rig = Rig::racing(home.path(), map);
        rig.set(Key(KeyCode::ArrowUp), 1.0);
        rig.frames(200);
        rig.keys(&[KeyCode::F12]);
        rig.until("the report", |rig| rig.has_said("Saved a report"));
        let folder = files_in(&home.path().join("reports")).unwrap()[0].with_file_name("");
        let notes = fs::read_to_string(folder.join("README.txt")).unwrap();
        let line = notes.lines().last().unwrap();
        assert!(in_shell(&folder, line).status.success());
        assert!(
            fs::read(folder.join("again.png")).unwrap()
                == fs::read(folder.join("picture.png")).unwrap(),
            "{map}"
        );
        assert!(
            line.contains("--tick 202") && folder.join("log.txt").exists(),
            "{line}"
        );
    }
}
