//! What is saved is what the player saw and chose, and what else has changed on disk is kept.

use std::{fs, path::Path};

use bevy::prelude::KeyCode::{ArrowDown, ArrowLeft, ArrowRight, Enter, Escape};
use overdraw::{
    game::Screen,
    render::Colours,
    sim::Rivals,
    store::{Saved, career::Career, settings::Settings},
};

use super::{Rig, home, legible_home};

fn saved(home: &Path) -> Settings {
    Settings::load(home).unwrap()
}

#[test]
fn a_setting_that_was_changed_on_disk_is_saved_as_the_player_chose_it() {
    let home = legible_home();
    let mut rig = Rig::in_menu(home.path(), "SETTINGS");
    let on_disk =
        "(full_screen: true, colours: Sixteen, view: 60, engine_volume: 20, rumble: false)";
    fs::write(home.path().join("settings.ron"), on_disk).unwrap();
    for label in [
        "FULL SCREEN",
        "COLOURS",
        "FIELD OF VIEW",
        "SOUND",
        "ENGINES",
    ] {
        rig.click(label);
    }
    let saved = saved(home.path());
    assert!(saved.full_screen && !saved.rumble);
    assert_eq!(saved.colours, Colours::Rgb565);
    assert_eq!(saved.view, 110);
    assert_eq!(saved.engine_volume, 100);
}

#[test]
fn two_games_that_step_every_setting_alike_save_what_both_show() {
    let home = home();
    let mut games = [(); 2].map(|()| Rig::in_menu(home.path(), "SETTINGS"));
    for rig in &mut games {
        for (tab, rows) in [10, 4, 5, 3].into_iter().enumerate() {
            rig.keys(&vec![ArrowRight; tab]);
            for _ in 0..rows {
                rig.keys(&[ArrowDown, ArrowLeft]);
            }
            rig.keys(&[Escape, Enter]);
        }
        assert!(rig.profile().settings.auto_throttle && rig.profile().settings.mph);
        assert_eq!(saved(home.path()), rig.profile().settings);
    }
}

#[test]
fn settings_that_are_broken_on_disk_are_set_aside_and_the_players_are_saved() {
    let home = legible_home();
    let path = home.path().join("settings.ron");
    let mut rig = Rig::in_menu(home.path(), "SETTINGS");
    rig.click("VSYNC");
    fs::write(&path, "(oops").unwrap();
    rig.click("TEXTURES");
    assert_eq!(saved(home.path()), rig.profile().settings);
    let aside = fs::read_to_string(path.with_extension("unreadable-1"));
    assert_eq!(aside.unwrap(), "(oops");
}

/// Opens the championship, and then has another game save a season and a medal.
fn championship_changed_on_disk(home: &Path, rounds: usize) -> Rig {
    let mut rig = Rig::in_menu(home, "FREE PLAY");
    rig.click("RALLY CHAMPIONSHIP");
    let progress = format!(
        "(is_taught: true, medals: {{\"stunt/hoopla\": Gold}},
        season: (rivals: Easy, rounds: {rounds}, points: (0, 0, 0, 0, 0, 0, 0, {rounds})))"
    );
    fs::write(home.join("progress.ron"), progress).unwrap();
    rig
}

#[test]
fn a_season_is_saved_with_the_rivals_that_the_player_saw() {
    for (label, rivals) in [("RIVALS", Rivals::Hard), ("RACE Pine", Rivals::Medium)] {
        let home = legible_home();
        championship_changed_on_disk(home.path(), 0).click(label);
        let career = Career::load(home.path()).unwrap();
        assert_eq!(career.season.unwrap().rivals, rivals);
        assert_eq!(career.points(), 3);
    }
}

#[test]
fn rounds_that_another_game_has_raced_are_kept_and_shown() {
    for label in ["RIVALS", "RACE Pine"] {
        let home = legible_home();
        let mut rig = championship_changed_on_disk(home.path(), 3);
        let theirs = Career::load(home.path()).unwrap();
        rig.click(label);
        assert!(rig.has_said("Another game"));
        rig.find("ROUND 4 OF");
        assert_eq!(rig.screen(), Screen::Championship);
        assert_eq!(Career::load(home.path()).unwrap(), theirs);
    }
}
