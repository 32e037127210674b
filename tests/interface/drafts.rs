//! The editor never loses a designer's work.

use std::{
    fs,
    path::{Path, PathBuf},
};

use bevy::prelude::*;
use bevy_egui::egui::{Key, Modifiers};
use overdraw::{
    content::{Source, map::Map, stunt::map::StuntMap},
    game::{Launch, Screen, bindings::Control, editor::EditorState},
    sim::replay::Replay,
    store::{files_in, runs::newest_in, save},
    world::fingerprint,
};

use super::{
    Rig,
    editor::{blocks, open, place_a_block, type_keys},
    home,
};
use crate::support::{SPRINT, build, record, succeed};

const AUTHORS_RUN: &str = "maps/stunt/sprint.replay";

fn read_run(path: &Path) -> Replay {
    Replay::read(&Source::read(path).unwrap()).unwrap()
}

fn archived_runs(home: &Path) -> Vec<Replay> {
    let files = newest_in(&home.join("editor-runs"));
    files.iter().map(|path| read_run(path)).collect()
}

/// Starts a test drive, dawdles for so many frames, and holds the throttle to the finish.
fn finish_a_drive(rig: &mut Rig, dawdle: u32) -> Replay {
    type_keys(rig, &[Key::T]);
    rig.frames(dawdle);
    rig.finish();
    Replay::clone(rig.session().result.as_ref().unwrap())
}

/// Comes back to the editor, and declines the medals.
fn test_drive(rig: &mut Rig, dawdle: u32) -> Replay {
    let run = finish_a_drive(rig, dawdle);
    rig.until("the editor", |rig| rig.screen() == Screen::Editor);
    rig.click("No");
    run
}

fn solve(rig: &mut Rig) {
    rig.click("Validate with the solver");
    rig.until("the solver's run", |rig| {
        rig.has_said("The solver has finished")
    });
}

fn save_track(rig: &mut Rig) {
    rig.press(Modifiers::COMMAND, Key::S);
}

#[test]
fn the_solver_does_not_replace_the_designers_run() {
    let home = home();
    let mut rig = open(home.path());
    let run = test_drive(&mut rig, 400);
    solve(&mut rig);
    save_track(&mut rig);
    assert_eq!(read_run(&home.path().join(AUTHORS_RUN)), run);

    let mut another_day = open(home.path());
    solve(&mut another_day);
    save_track(&mut another_day);
    assert_eq!(read_run(&home.path().join(AUTHORS_RUN)), run);
}

#[test]
fn the_solver_validates_a_track_until_the_designer_drives_it_however_slowly() {
    let home = home();
    let mut rig = open(home.path());
    solve(&mut rig);
    save_track(&mut rig);
    assert!(rig.shows("by the solver"));
    succeed(home.path(), &format!("verify {AUTHORS_RUN}"));

    let run = test_drive(&mut rig, 400);
    save_track(&mut rig);
    assert_eq!(read_run(&home.path().join(AUTHORS_RUN)), run);
}

#[test]
fn the_fastest_test_drive_is_saved_and_every_one_is_kept() {
    let home = home();
    let mut rig = open(home.path());
    let runs = [200, 0, 300].map(|dawdle| test_drive(&mut rig, dawdle));
    save_track(&mut rig);
    assert_eq!(read_run(&home.path().join(AUTHORS_RUN)), runs[1]);
    let kept = archived_runs(home.path());
    assert!(kept.len() == 3 && runs.iter().all(|run| kept.contains(run)));
}

#[test]
fn a_restart_just_after_the_finish_does_not_lose_the_run() {
    let home = home();
    let mut rig = open(home.path());
    let run = finish_a_drive(&mut rig, 0);
    rig.keys(&[KeyCode::KeyR, KeyCode::Escape]);
    rig.click("No");
    save_track(&mut rig);
    assert_eq!(read_run(&home.path().join(AUTHORS_RUN)), run);
}

#[test]
fn a_run_that_an_edit_outdates_counts_again_after_an_undo() {
    let home = home();
    let mut rig = open(home.path());
    let run = test_drive(&mut rig, 0);
    place_a_block(&mut rig);
    rig.find("The author's run is outdated");
    solve(&mut rig);
    test_drive(&mut rig, 200);
    rig.press(Modifiers::COMMAND, Key::Z);
    save_track(&mut rig);
    assert_eq!(read_run(&home.path().join(AUTHORS_RUN)), run);
}

#[test]
fn an_authors_run_that_a_save_replaces_is_kept_with_its_track() {
    let home = home();
    let old = record(&build(SPRINT), "0-9 throttle");
    let old_bytes = old.to_bytes().unwrap();
    for bytes in [&old_bytes[..], b"a newer game's replay"] {
        save(&home.path().join(AUTHORS_RUN), bytes).unwrap();
        save(
            &home.path().join("maps/stunt/sprint.ron"),
            SPRINT.as_bytes(),
        )
        .unwrap();
        let mut rig = open(home.path());
        place_a_block(&mut rig);
        solve(&mut rig);
        save_track(&mut rig);
        succeed(home.path(), &format!("verify {AUTHORS_RUN}"));

        let kept = &newest_in(&home.path().join("editor-runs"))[0];
        assert_eq!(fs::read(kept).unwrap(), bytes);
        let track = fs::read_to_string(kept.with_file_name("sprint.ron")).unwrap();
        assert_eq!(old.verify(&build(&track)), Ok(()));
    }
}

#[test]
fn a_better_run_that_another_game_saved_meanwhile_stays() {
    let home = home();
    let [mut fast, mut slow] = [(); 2].map(|()| open(home.path()));
    let best = test_drive(&mut fast, 0);
    test_drive(&mut slow, 300);
    save_track(&mut fast);
    save_track(&mut slow);
    assert_eq!(read_run(&home.path().join(AUTHORS_RUN)), best);
}

#[test]
fn a_run_on_a_track_that_was_never_saved_is_watched_from_replays_and_recovered() {
    let home = home();
    let mut rig = open(home.path());
    place_a_block(&mut rig);
    let run = test_drive(&mut rig, 0);

    let mut viewer = Rig::in_menu(home.path(), "REPLAYS");
    viewer.keys(&[KeyCode::Enter]);
    viewer.until("the theatre", |rig| rig.screen() == Screen::Theatre);
    assert_eq!(viewer.session().watching.as_deref(), Some(&run));

    let mut again = open(home.path());
    again.click("Recover it");
    again.find("Validated in");
}

fn track(rig: &Rig) -> StuntMap {
    rig.get::<EditorState>().map().clone()
}

fn draft_files(home: &Path) -> Vec<PathBuf> {
    let mut files = files_in(&home.join("drafts")).unwrap_or_default();
    files.retain(|path| path.extension().is_some_and(|ending| ending == "ron"));
    files
}

fn has_draft(home: &Path, map: &StuntMap) -> bool {
    let wanted = Ok(Map::Stunt(map.clone()));
    draft_files(home)
        .iter()
        .any(|path| Source::read(path).unwrap().parse() == wanted)
}

/// Places a column of so many blocks, and gives the track once it is in a draft.
fn work(rig: &mut Rig, home: &Path, height: usize) -> StuntMap {
    place_a_block(rig);
    for _ in 1..height {
        type_keys(rig, &[Key::E, Key::Space]);
    }
    // A drive autosaves at once.
    type_keys(rig, &[Key::T]);
    rig.tap(&[Control::Key(KeyCode::Escape)]);
    rig.frames(3);
    assert!(rig.screen() == Screen::Editor && has_draft(home, &track(rig)));
    track(rig)
}

fn new_track(home: &Path) -> Rig {
    let mut rig = Rig::in_menu(home, "TRACK EDITOR");
    rig.keys(&[KeyCode::Enter]);
    assert_eq!(rig.screen(), Screen::Editor);
    rig.frames(3);
    rig
}

#[test]
fn a_declined_draft_outlasts_edits_saves_and_leaving_and_can_be_reached_again() {
    let home = home();
    let declined = work(&mut open(home.path()), home.path(), 3);

    let mut rig = open(home.path());
    rig.click("Not now");
    work(&mut rig, home.path(), 1);
    save_track(&mut rig);
    work(&mut rig, home.path(), 1);
    type_keys(&mut rig, &[Key::Escape]);
    rig.click("Leave without saving");
    assert_eq!(draft_files(home.path()).len(), 1);

    let mut rig = open(home.path());
    rig.click("Not now");
    let replaced = work(&mut rig, home.path(), 4);
    rig.click("Drafts (1)");
    rig.click("Recover it");
    assert_eq!(track(&rig), declined);
    assert!(has_draft(home.path(), &declined) && has_draft(home.path(), &replaced));
    assert_eq!(draft_files(home.path()).len(), 2);

    rig.click("Drafts (1)");
    rig.click("Throw it away");
    assert!(has_draft(home.path(), &declined) && !has_draft(home.path(), &replaced));
}

#[test]
fn each_unsaved_track_keeps_its_own_draft() {
    let home = home();
    let first = work(&mut new_track(home.path()), home.path(), 1);
    let mut rig = new_track(home.path());
    rig.click("Not now");
    let second = work(&mut rig, home.path(), 2);

    let mut rig = new_track(home.path());
    let older = rig.find("My track, just now").center() + bevy_egui::egui::vec2(0.0, 22.0);
    rig.drag(older, older);
    rig.click("Recover it");
    assert_eq!(track(&rig), first);
    save_track(&mut rig);

    let mut rig = new_track(home.path());
    rig.click("Recover it");
    assert_eq!(track(&rig), second);
}

#[test]
fn two_games_that_edit_one_track_lose_nothing_of_each_others() {
    let home = home();
    let [mut one, mut other] = [(); 2].map(|()| open(home.path()));
    let ones = work(&mut one, home.path(), 1);
    work(&mut other, home.path(), 2);
    save_track(&mut other);
    assert!(has_draft(home.path(), &ones));

    // A third takes the draft over, and saves something else.
    let mut third = open(home.path());
    third.click("Recover it");
    work(&mut third, home.path(), 3);
    save_track(&mut third);
    one.until("its draft again", |_| has_draft(home.path(), &ones));
}

#[test]
fn drafts_that_the_first_release_left_are_offered() {
    let home = home();
    let sprint = home.path().join("maps/stunt/sprint.ron");
    for (name, path) in [("sprint", sprint.to_str()), ("My track", None)] {
        let file = format!("drafts/{name}.{:08x}.ron", fingerprint(&path) as u32);
        let text = SPRINT.replace("Stunt(", &format!("Stunt(title: \"Old {name}\","));
        save(&home.path().join(file), text.as_bytes()).unwrap();
    }
    for (mut rig, title) in [
        (open(home.path()), "Old sprint"),
        (new_track(home.path()), "Old My track"),
    ] {
        rig.click("Recover it");
        assert_eq!(track(&rig).title, title);
    }
}

#[test]
fn the_draft_of_a_track_that_is_gone_is_reached_from_a_new_one() {
    let home = home();
    let orphan = work(&mut open(home.path()), home.path(), 2);
    fs::remove_file(home.path().join("maps/stunt/sprint.ron")).unwrap();
    let mut rig = new_track(home.path());
    rig.click("Drafts (1)");
    rig.click("Recover it");
    assert_eq!(track(&rig), orphan);
}

#[test]
fn a_draft_that_cannot_be_recovered_says_why_and_stays() {
    let home = home();
    work(&mut open(home.path()), home.path(), 1);
    let draft = &draft_files(home.path())[0];
    let lacks_its_sky = SPRINT.replace("Stunt(", "Stunt(environment: \"mars\",");
    for (text, cause) in [("Stunt(oops: 1)", "oops"), (&lacks_its_sky, "mars")] {
        fs::write(draft, text).unwrap();
        let mut rig = open(home.path());
        rig.click("Recover it");
        assert!(rig.has_said(cause));
        let height = blocks(&rig) + 1;
        work(&mut rig, home.path(), height);
        save_track(&mut rig);
        assert_eq!(fs::read_to_string(draft).unwrap(), text);
    }
}

#[test]
fn a_save_that_fails_is_shown_and_keeps_the_work_and_its_draft() {
    let home = home();
    let folder = home.path().join("maps/stunt");
    let mut rig = open(home.path());
    let map = work(&mut rig, home.path(), 2);
    fs::remove_dir_all(&folder).unwrap();
    fs::write(&folder, "in the way").unwrap();
    type_keys(&mut rig, &[Key::Escape]);
    rig.click("Save and leave");
    assert!(rig.has_said("cannot save") && rig.screen() == Screen::Editor);
    assert!(has_draft(home.path(), &map));

    fs::remove_file(&folder).unwrap();
    save_track(&mut rig);
    assert_eq!(blocks(&open(home.path())), 2);
    assert!(draft_files(home.path()).is_empty());
}

#[test]
fn a_track_is_saved_in_place_whatever_the_case_of_its_ending() {
    let home = home();
    let path = home.path().join("Up.RON");
    fs::write(&path, SPRINT).unwrap();
    let map = path.display().to_string();
    let mut rig = Rig::new(home.path(), Launch::Editor { map });
    place_a_block(&mut rig);
    save_track(&mut rig);
    assert!(fs::read_to_string(&path).unwrap().contains("Block("));
}

#[test]
fn an_authors_run_whose_ending_is_in_capitals_is_the_one_that_a_save_replaces() {
    let home = home();
    let path = home.path().join("maps/stunt/sprint.REPLAY");
    let slow = record(&build(SPRINT), "2-12 throttle");
    save(&path, &slow.to_bytes().unwrap()).unwrap();

    let mut rig = open(home.path());
    let fast = test_drive(&mut rig, 0);
    save_track(&mut rig);
    assert_eq!(read_run(&path), fast);
    assert!(archived_runs(home.path()).contains(&slow));
}
