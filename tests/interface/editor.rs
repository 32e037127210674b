//! The track editor.

use std::{fs, path::Path};

use bevy::prelude::*;
use bevy_egui::egui::{Event, Key, Modifiers};
use overdraw::{
    game::{Launch, Screen, catalogue::MapCatalogue, editor::EditorState},
    store::files_in,
    world::Terrain,
};

use super::{Rig, home};
use crate::support::{SPRINT, succeed};

pub fn open(home: &Path) -> Rig {
    Rig::new(
        home,
        Launch::Editor {
            map: "stunt/sprint".into(),
        },
    )
}

pub fn blocks(rig: &Rig) -> usize {
    let Terrain::Stunt(track) = &rig.session().course().terrain else {
        panic!("not a stunt track")
    };
    track.grid.blocks
}

pub fn type_keys(rig: &mut Rig, keys: &[Key]) {
    keys.iter().for_each(|&key| rig.press(Modifiers::NONE, key));
}

/// Well above the road.
pub fn place_a_block(rig: &mut Rig) {
    type_keys(
        rig,
        &[Key::Num2, Key::E, Key::E, Key::E, Key::E, Key::Space],
    );
}

#[test]
fn a_track_is_changed_driven_validated_and_saved_with_its_comments() {
    let home = home();
    let path = home.path().join("maps/stunt/sprint.ron");
    fs::write(&path, format!("// Mine.\n{SPRINT} // All mine.\n")).unwrap();
    let mut rig = open(home.path());
    rig.click("Straight");
    place_a_block(&mut rig);
    assert_eq!(blocks(&rig), 1);
    type_keys(&mut rig, &[Key::T]);
    rig.sprint();
    rig.click("Use them");
    rig.press(Modifiers::COMMAND, Key::S);
    let text = fs::read_to_string(&path).unwrap();
    assert!(
        text.starts_with("// Mine.\n")
            && text.ends_with("// All mine.\n")
            && text.contains("Block("),
        "{text}"
    );
    assert_eq!(text.matches("Straight(40").count(), 2, "{text}");
    succeed(home.path(), "verify maps/stunt/sprint.replay");
    type_keys(&mut rig, &[Key::Escape]);
    assert_eq!(rig.screen(), Screen::EditorTracks);
    rig.until("its medals", |rig| {
        rig.get::<MapCatalogue>()
            .cards
            .iter()
            .any(|card| &*card.id.name == "sprint" && card.medals.is_some())
    });
}

#[test]
fn blocks_are_copied_pasted_undone_and_redone() {
    let home = home();
    let mut rig = open(home.path());
    place_a_block(&mut rig);
    rig.press(Modifiers::COMMAND, Key::C);
    type_keys(&mut rig, &[Key::ArrowLeft]);
    rig.press(Modifiers::COMMAND, Key::V);
    type_keys(&mut rig, &[Key::Space]);
    let counts = [Key::Y, Key::Z, Key::Z, Key::Z, Key::Y].map(|key| {
        rig.press(Modifiers::COMMAND, key);
        blocks(&rig)
    });
    assert_eq!(counts, [2, 1, 0, 0, 1]);
}

#[test]
fn an_outside_change_is_not_overwritten_unasked() {
    let home = home();
    let path = home.path().join("maps/stunt/sprint.ron");
    let theirs = SPRINT.replace("(50)", "(55)");
    let mut rig = open(home.path());
    place_a_block(&mut rig);
    fs::write(&path, &theirs).unwrap();
    rig.press(Modifiers::COMMAND, Key::S);
    rig.click("Save a copy");
    assert_eq!(fs::read_to_string(&path).unwrap(), theirs);
}

#[test]
fn unsaved_work_outlives_a_crash() {
    let home = home();
    let mut rig = open(home.path());
    place_a_block(&mut rig);
    rig.until("the autosave", |_| {
        files_in(&home.path().join("drafts")).is_ok_and(|files| !files.is_empty())
    });
    let mut again = Rig::new(home.path(), Launch::Title);
    again.keys(&[KeyCode::ArrowDown; 6]);
    again.keys(&[KeyCode::Enter, KeyCode::ArrowDown]);
    again.events.push(Event::Key {
        key: Key::Enter,
        physical_key: None,
        pressed: true,
        repeat: false,
        modifiers: default(),
    });
    again.keys(&[KeyCode::Enter]);
    again.click("Recover it");
    assert_eq!(
        again.get::<EditorState>().map(),
        rig.get::<EditorState>().map()
    );
}
