//! What the game says of a run is right.

use std::{fs, path::Path};

use bevy::prelude::*;
use overdraw::{
    content::{
        map::MapId,
        medals::{Measure, Medal},
    },
    game::{Launch, bindings::Control::Key, session::Taint, verdict::Verdict},
    sim::replay::Replay,
    store::{Saved, career::Career, runs::newest_in, save},
};

use super::{Rig, legible_home};
use crate::support::{SPRINT, named, root};

const DASH: &str = include_str!("../cases/dash.ron");

fn write(home: &Path, file: &str, text: &str) {
    save(&home.join(file), text.as_bytes()).unwrap();
}

fn medal(rig: &Rig) -> Option<Medal> {
    rig.get::<Verdict>().medal
}

/// At the results.
fn win_gold_on_dash(home: &Path) -> Rig {
    write(home, "maps/stunt/dash.ron", DASH);
    let mut rig = Rig::racing(home, "stunt/dash");
    rig.sprint();
    assert!(medal(&rig) == Some(Medal::Gold) && rig.shows("NEW RECORD"));
    rig
}

/// Lets time run again, and checks the results of a run that was helped.
fn assert_wins_nothing(rig: &mut Rig) {
    rig.keys(&[KeyCode::F1]);
    rig.until("the results", |rig| rig.shows("NO RECORD"));
    let run = rig.session().result.clone().unwrap();
    assert!(medal(rig).is_none() && rig.get::<Verdict>().award.is_none() && run.is_assisted);
    assert_eq!(run.verify(rig.session().course()), Ok(()));
}

fn step_to_the_finish(rig: &mut Rig) {
    rig.set(Key(KeyCode::ArrowUp), 1.0);
    for _ in 0..1000 {
        if rig.session().result.is_none() {
            rig.keys(&[KeyCode::F7]);
        }
    }
    rig.set(Key(KeyCode::ArrowUp), 0.0);
    assert!(rig.session().result.is_some());
}

#[test]
fn a_finish_by_single_steps_does_not_show_the_last_runs_medal() {
    let home = legible_home();
    let mut rig = win_gold_on_dash(home.path());
    rig.keys(&[KeyCode::KeyR]);
    rig.frames(500);
    rig.keys(&[KeyCode::F1]);
    step_to_the_finish(&mut rig);
    assert_wins_nothing(&mut rig);
    assert_eq!(newest_in(&home.path().join("last-runs")).len(), 2);
}

#[test]
fn stepping_back_over_the_line_and_on_again_is_a_finish_of_its_own() {
    let home = legible_home();
    let mut rig = win_gold_on_dash(home.path());
    rig.keys(&[KeyCode::F1, KeyCode::F6, KeyCode::F6]);
    assert!(!rig.app.world().contains_resource::<Verdict>());
    rig.keys(&[KeyCode::F7, KeyCode::F7]);
    assert_wins_nothing(&mut rig);
}

#[test]
fn a_run_that_is_stepped_behind_the_pause_menu_wins_nothing() {
    let home = legible_home();
    let mut rig = win_gold_on_dash(home.path());
    rig.keys(&[KeyCode::KeyR, KeyCode::Escape, KeyCode::F1]);
    step_to_the_finish(&mut rig);
    rig.keys(&[KeyCode::Escape]);
    assert_wins_nothing(&mut rig);
    assert_eq!(rig.session().taint, Some(Taint::Slowed));
}

#[test]
fn a_map_that_is_saved_after_the_finish_does_not_change_the_verdict() {
    let home = legible_home();
    let mut rig = win_gold_on_dash(home.path());
    write(
        home.path(),
        "maps/stunt/dash.ron",
        &DASH.replace("(60)", "(70)"),
    );
    rig.until("the reload", |rig| rig.has_said("Reloaded dash"));
    rig.until("the new map", |rig| rig.session().taint.is_some());
    rig.frames(2);
    assert!(medal(&rig) == Some(Medal::Gold) && rig.shows("NEW RECORD"));
}

#[test]
fn the_theatres_clock_stops_at_the_finish_time() {
    let home = legible_home();
    for map in ["stunt/first-light", "highway/palm-coast", "rally/pine-loop"] {
        let launch = Launch::Race {
            map: map.into(),
            replay: Some(root().join(format!("maps/{map}.replay"))),
            ghosts: Vec::new(),
            seed: 0,
            rivals: None,
            players: 1,
            cars: default(),
        };
        let mut rig = Rig::new(home.path(), launch);
        rig.keys(&[KeyCode::ArrowRight; 64]);
        let finish = Measure::Time.show(named(map).1.solo().finish_ms.unwrap());
        rig.find(&format!("{finish} / {finish}"));
    }
}

#[test]
fn replays_tells_outdated_records_from_current_ones() {
    let home = legible_home();
    let map = home.path().join("maps/stunt/sprint.ron");
    Rig::racing(home.path(), "stunt/sprint").sprint();
    let mut rig = Rig::in_menu(home.path(), "REPLAYS");
    let is_current = |rig: &Rig| rig.shows("RECORD") && !rig.shows("OUTDATED");
    rig.until("the record", is_current);

    fs::write(&map, SPRINT.replace("(50)", "(45)")).unwrap();
    rig.until("another map", |rig| rig.shows("OUTDATED RECORD"));
    assert!(rig.shows("THE MAP HAS CHANGED") && !rig.shows("JUST NOW"));

    fs::write(&map, SPRINT.replace("Stunt(", "Stunt(title: \"New\",")).unwrap();
    rig.until("only another title", is_current);

    let tuning = "StuntTuning(like: \"stunt\", gravity: 20)";
    write(home.path(), "assets/tuning/stunt.ron", tuning);
    rig.until("another tuning", |rig| rig.shows("THE TUNING HAS CHANGED"));

    fs::remove_file(&map).unwrap();
    rig.until("no map", |rig| rig.shows("NO MAP") && !rig.shows("RECORD"));
}

#[test]
fn a_record_from_other_physics_is_outdated_in_replays() {
    let home = legible_home();
    let run = Replay {
        physics_version: 0,
        ..named("stunt/first-light").1
    };
    let path = home.path().join("records/stunt/first-light.0.replay");
    save(&path, &run.to_bytes().unwrap()).unwrap();
    let mut rig = Rig::in_menu(home.path(), "REPLAYS");
    rig.until("the record", |rig| rig.shows("OUTDATED RECORD"));
    assert!(rig.shows("PHYSICS HAS CHANGED"));
}

/// Wins gold, and checks what the results say and the points that are saved.
#[track_caller]
fn assert_award(mut rig: Rig, words: &str, points: u32) {
    rig.sprint();
    assert_eq!(medal(&rig), Some(Medal::Gold));
    rig.find(words);
    let saved = Career::load(rig.profile().folder().unwrap()).unwrap();
    assert_eq!(saved.points(), points);
    assert_eq!(rig.profile().career.points(), points);
}

#[test]
fn a_players_own_map_earns_no_points_and_says_so() {
    let home = legible_home();
    let text = include_str!("../cases/own-map-with-order.ron");
    write(home.path(), "maps/stunt/mine.ron", text);
    write(home.path(), "maps/stunt/dash.ron", DASH);
    write(home.path(), "elsewhere.ron", text);
    let path = home.path().join("elsewhere.ron");
    for map in ["stunt/mine", "stunt/dash", path.to_str().unwrap()] {
        let rig = Rig::racing(home.path(), map);
        assert_award(rig, "NO POINTS: THIS IS NOT ONE OF THE GAME'S", 0);
    }
}

#[test]
fn a_map_that_replaces_one_of_the_games_earns_no_points_and_says_so() {
    let home = legible_home();
    for text in [DASH, &DASH.replace("Stunt(", "Stunt(order: 1,")] {
        write(home.path(), "maps/stunt/first-light.ron", text);
        let rig = Rig::racing(home.path(), "stunt/first-light");
        assert_award(rig, "NO POINTS: THIS IS A CHANGED COPY", 0);
    }
}

#[test]
fn a_copy_of_one_of_the_games_maps_earns_points_while_it_drives_the_same() {
    let shipped = DASH.replace("Stunt(", "Stunt(order: 1,");
    let content = tempfile::tempdir().unwrap();
    write(content.path(), "maps/stunt/dash.ron", &shipped);
    let home = legible_home();
    let race = || {
        let roots = [home.path(), content.path(), root()];
        Rig::with_roots(home.path(), &roots, super::race_on("stunt/dash"))
    };

    for change in [["gold: 3.5", "gold: 4.5"], ["(50)", "(40)"]] {
        let easier = shipped.replace(change[0], change[1]);
        write(home.path(), "maps/stunt/dash.ron", &easier);
        assert_award(race(), "NO POINTS: THIS IS A CHANGED COPY", 0);
    }

    let restyled = DASH.replace("Stunt(", "Stunt(environment: \"neon\",");
    write(home.path(), "maps/stunt/dash.ron", &restyled);
    let tuning = "StuntTuning(like: \"stunt\", gravity: 21)";
    write(home.path(), "assets/tuning/stunt.ron", tuning);
    assert_award(race(), "NO POINTS: THE CAR'S TUNING", 0);

    fs::remove_file(home.path().join("assets/tuning/stunt.ron")).unwrap();
    assert_award(race(), "+3 MEDAL POINTS", 3);
    assert_award(race(), "NO NEW POINTS: YOU ALREADY HAVE GOLD", 3);
}

#[test]
fn a_players_own_campaign_gets_points_from_the_maps_in_its_cups() {
    let home = legible_home();
    let campaign = "Campaign(cups: [(title: \"Mine\", maps: [\"stunt/dash\"])],
        championship: (rounds: [\"rally/pine-loop\"], points: (8, 7, 6, 5, 4, 3, 2, 1)))";
    write(home.path(), "assets/campaigns/campaign.ron", campaign);
    write(home.path(), "maps/stunt/dash.ron", DASH);
    assert_award(Rig::racing(home.path(), "stunt/dash"), "+3 MEDAL POINTS", 3);
    let saved = Career::load(home.path()).unwrap();
    let dash = MapId::parse("stunt/dash").unwrap();
    assert_eq!(saved.medal(&dash), Some(Medal::Gold));
}
