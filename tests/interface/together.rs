//! Split screen and hot seat, from the title to the standings.

use std::path::Path;

use bevy::{
    input::{
        ButtonState,
        gamepad::GamepadRumbleRequest,
        keyboard::{self, KeyboardInput},
    },
    prelude::{
        GamepadButton::{DPadDown, DPadRight, DPadUp, North, Select, South, Start},
        KeyCode::{
            ArrowDown, ArrowLeft, ArrowRight, ArrowUp, Enter, Escape, KeyA, KeyE, KeyR, KeyV, KeyW,
            Space,
        },
        *,
    },
};
use overdraw::{
    content::Source,
    game::{
        Launch, Screen,
        bindings::Control::{self, Axis, Button, Key},
        series::Party,
        ui::PictureArea,
    },
    render::Arrangement,
    sim::{Input, replay::Replay},
    store::{runs::newest_in, save},
};

use super::{
    Rig,
    devices::{hit, plug_another},
    legible_home,
};
use crate::support::{ONE_OF_EACH_KIND, SPRINT};

/// A folder whose campaign is one cup of two short tracks.
pub(super) fn home_with_cup() -> tempfile::TempDir {
    let home = legible_home();
    let campaign = r#"Campaign(
        cups: [(title: "Short Cup", prize: "anvil", maps: ["stunt/sprint", "stunt/dash"])],
        championship: (rounds: ["rally/pine-loop"], points: (10, 8, 6, 5, 4, 3, 2, 1)),
    )"#;
    save(
        &home.path().join("assets/campaigns/campaign.ron"),
        campaign.as_bytes(),
    )
    .unwrap();
    save(&home.path().join("maps/stunt/dash.ron"), SPRINT.as_bytes()).unwrap();
    save(
        &home.path().join("settings.ron"),
        b"(music: false, rivals: None)",
    )
    .unwrap();
    home
}

pub(super) fn joining(home: &Path) -> Rig {
    let mut rig = Rig::in_menu(home, "TOGETHER");
    rig.keys(&[Enter]);
    assert_eq!(rig.screen(), Screen::Joining);
    rig
}

/// The pad has the first seat, and the left half of the keyboard the second.
pub(super) fn pad_and_keys_in_the_cup(home: &Path) -> Rig {
    let mut rig = joining(home);
    rig.tap(&[Button(South), Key(Space), Button(South), Key(Space)]);
    assert_eq!(rig.screen(), Screen::Series);
    rig.click("Short Cup");
    wait_for_start(&mut rig);
    rig
}

fn from_command_line(home: &Path, map: &str, players: usize) -> Rig {
    let launch = Launch::Race {
        map: map.into(),
        replay: None,
        ghosts: Vec::new(),
        seed: 0,
        rivals: None,
        players,
        cars: default(),
    };
    let mut rig = Rig::new(home, launch);
    wait_for_start(&mut rig);
    rig
}

#[track_caller]
pub(super) fn wait_for_start(rig: &mut Rig) {
    rig.until("the start", |rig| {
        rig.screen() == Screen::Race && rig.session().tick() > 0
    });
}

/// Presses these one after another, and holds them until the standings take input.
pub(super) fn race_with(rig: &mut Rig, throttles: &[Control]) {
    for &throttle in throttles {
        rig.set(throttle, 1.0);
        rig.frames(40);
    }
    rig.until("the standings", |rig| rig.screen() == Screen::Standings);
    for &throttle in throttles {
        rig.set(throttle, 0.0);
    }
    rig.frames(90);
}

fn type_text(rig: &mut Rig, keys: &[(KeyCode, &str)]) {
    for &(key_code, text) in keys {
        for state in [ButtonState::Pressed, ButtonState::Released] {
            rig.app.world_mut().write_message(KeyboardInput {
                key_code,
                logical_key: keyboard::Key::Character(text.into()),
                state,
                text: Some(text.into()),
                repeat: false,
                window: Entity::PLACEHOLDER,
            });
            rig.frames(1);
        }
    }
}

fn inputs(rig: &Rig) -> Vec<Input> {
    rig.session()
        .race()
        .players()
        .map(|car| car.input())
        .collect()
}

fn throttles(rig: &Rig) -> Vec<bool> {
    inputs(rig).iter().map(|input| input.throttle > 0).collect()
}

fn points(rig: &Rig) -> Vec<u32> {
    let party: &Party = rig.get();
    let mut totals = party.series.standings();
    totals.retain(|total| total.latest.who.is_player());
    totals.sort_by_key(|total| total.latest.who);
    totals.iter().map(|total| total.points).collect()
}

#[test]
fn a_pad_and_half_a_keyboard_race_a_cup_from_the_title_to_the_standings() {
    let home = home_with_cup();
    let mut rig = joining(home.path());
    rig.tap(&[Button(South), Key(Space)]);

    // The pad makes P1 into P2A, in the next free livery. The keys type a name that has their own letters in it.
    rig.tap(
        &[
            DPadDown, South, DPadDown, DPadRight, South, DPadRight, DPadUp,
        ]
        .map(Button),
    );
    rig.keys(&[KeyCode::KeyS, Space]);
    type_text(&mut rig, &[(KeyW, "w"), (KeyA, "a"), (KeyE, "e")]);
    rig.keys(&[Enter, KeyW, Space]);
    assert_eq!(rig.screen(), Screen::Joining);
    rig.tap(&[Button(South)]);
    rig.click("Short Cup");
    wait_for_start(&mut rig);

    let race = rig.session().race();
    let cars: Vec<_> = race
        .players()
        .map(|car| (car.name(), &*car.livery().name))
        .collect();
    assert_eq!(cars, [("P2A", "Lemon"), ("WAE", "Cobalt")]);
    assert_eq!(rig.session().scenes().views.len(), 2);

    race_with(&mut rig, &[Key(KeyW), Button(South)]);
    assert!(rig.shows("WAE WINS"), "{:?}", rig.words);
    assert_eq!(points(&rig), [8, 10]);

    // The second round is won by the same player, and the other never moves.
    rig.tap(&[Button(South)]);
    wait_for_start(&mut rig);
    assert_eq!(rig.session().loaded.map, "stunt/dash");
    race_with(&mut rig, &[Key(KeyW)]);
    assert!(rig.shows("WAE WINS") && rig.shows("NO FINISH"));
    assert_eq!(points(&rig), [8, 20]);

    assert!(!home.path().join("records").exists());
    assert_eq!(rig.profile().career.points(), 0);
    assert_eq!(rig.profile().settings.players[1].name, "WAE");
    let kept = newest_in(&home.path().join("last-runs/stunt/dash"));
    let run = Replay::read(&Source::read(&kept[0]).unwrap()).unwrap();
    assert_eq!(run.verify(rig.session().course()), Ok(()));
    assert_eq!(run.setup.seats, rig.get::<Party>().players);

    rig.click("WATCH");
    let panel_top = rig.find("V: ALL").top();
    assert!(rig.get::<PictureArea>().0.unwrap().bottom() <= panel_top);
    let shown = |rig: &Rig| rig.session().presentation.shown_cars();
    for expected in [0..2, 0..1, 1..2, 0..2] {
        assert_eq!((rig.screen(), shown(&rig)), (Screen::Theatre, expected));
        rig.keys(&[KeyV]);
    }
    rig.keys(&[Escape]);
    rig.frames(90);
    rig.click("THE PODIUM");
    rig.frames(300);
    rig.find("WAE WINS!");
}

#[test]
fn two_halves_of_a_keyboard_drive_their_own_cars_in_every_mode() {
    let home = legible_home();
    for map in ONE_OF_EACH_KIND {
        let mut rig = from_command_line(home.path(), map, 2);
        rig.set(Key(KeyW), 1.0);
        rig.set(Key(ArrowLeft), 1.0);
        rig.frames(50);
        assert_eq!(
            inputs(&rig),
            [Input::new(0.0, 1.0, 0.0), Input::new(-1.0, 0.0, 0.0)],
            "{map}"
        );
        let scenes = rig.session().scenes();
        let is_moving: Vec<bool> = scenes
            .views
            .iter()
            .map(|view| view.hud.unwrap().speed_kmh > 3)
            .collect();
        assert_eq!(is_moving, [true, false], "{map}");
    }
}

#[test]
fn on_the_command_line_a_pad_takes_an_empty_seat_and_then_one_whose_keys_are_unused() {
    let home = legible_home();
    let mut rig = from_command_line(home.path(), "stunt/sprint", 3);
    rig.keys(&[ArrowDown]);
    rig.set(Button(South), 1.0);
    rig.frames(2);
    assert_eq!(throttles(&rig), [false, false, true]);

    plug_another(&mut rig);
    rig.set(Button(South), 1.0);
    rig.frames(2);
    assert_eq!(throttles(&rig), [true, false, true]);
}

#[test]
fn a_pad_that_drops_out_pauses_the_race_and_gets_its_seat_back() {
    let home = home_with_cup();
    let mut rig = pad_and_keys_in_the_cup(home.path());
    let seated_pad = rig.pad;
    plug_another(&mut rig);
    rig.plug(false);
    rig.frames(2);
    assert_eq!(rig.screen(), Screen::Race);

    for is_same_pad in [true, false] {
        rig.pad = seated_pad;
        rig.keys(&[KeyA]);
        rig.plug(false);
        rig.find("P1 HAS NO PAD");
        assert_eq!(rig.screen(), Screen::Paused);

        if is_same_pad {
            rig.plug(true);
        } else {
            plug_another(&mut rig);
        }
        rig.frames(2);
        assert_eq!(rig.shows("HAS NO PAD"), !is_same_pad);
        rig.tap(&[Button(South)]);
        rig.set(Button(South), 1.0);
        rig.frames(3);
        assert_eq!(
            (rig.screen(), throttles(&rig)),
            (Screen::Race, vec![true, false])
        );
        rig.set(Button(South), 0.0);
    }
}

#[test]
fn anyone_pauses_but_nobody_restarts_or_rewinds_and_each_has_their_own_camera() {
    let home = home_with_cup();
    let mut rig = pad_and_keys_in_the_cup(home.path());
    let tick = rig.session().tick();
    rig.tap(&[
        Key(KeyR),
        Button(North),
        Key(KeyE),
        Button(DPadDown),
        Button(Select),
    ]);
    assert_eq!(rig.session().tick(), tick + 10);
    assert_eq!(
        rig.session().presentation.bonnet_cameras[..2],
        [true, false]
    );

    for [pause, resume] in [[Button(Start), Key(Space)], [Key(Escape), Button(South)]] {
        rig.tap(&[pause]);
        assert_eq!(rig.screen(), Screen::Paused);
        rig.tap(&[resume]);
        assert_eq!(rig.screen(), Screen::Race);
    }
}

#[test]
fn only_the_pad_of_the_car_that_is_hit_rumbles() {
    let home = home_with_cup();
    let mut rig = joining(home.path());
    let first_pad = rig.pad;
    rig.tap(&[Button(South), Button(South), Key(Enter)]);
    plug_another(&mut rig);
    rig.tap(&[Button(South), Button(South), Key(Enter)]);
    rig.click("Short Cup");
    wait_for_start(&mut rig);

    let mut cursor = rig
        .get::<Messages<GamepadRumbleRequest>>()
        .get_cursor_current();
    for (seat, expected) in [Some(first_pad), None, Some(rig.pad)]
        .into_iter()
        .enumerate()
    {
        hit(&mut rig, seat, 20.0);
        rig.frames(1);
        let mut pads: Vec<Entity> = cursor
            .read(rig.get())
            .map(GamepadRumbleRequest::gamepad)
            .collect();
        pads.dedup();
        assert_eq!(pads, Vec::from_iter(expected));
    }
}

#[test]
fn presses_in_one_frame_all_count_and_a_held_stick_locks_nobody_out() {
    let home = legible_home();
    let mut rig = joining(home.path());
    for value in [1.0, 0.0, 1.0, 0.0] {
        for control in [Key(Space), Key(Enter), Button(South)] {
            rig.set(control, value);
        }
        rig.frames(1);
    }
    assert_eq!(rig.get::<Party>().players.len(), 3);

    // Three steps down the title's menu at once reach the daily challenge.
    let mut rig = Rig::new(home.path(), Launch::Title);
    for control in [Key(ArrowDown), Key(KeyCode::KeyS), Button(DPadDown)] {
        rig.set(control, 1.0);
    }
    rig.frames(4);
    rig.keys(&[Enter]);
    assert_eq!(rig.screen(), Screen::Daily);

    // A stick steps once, and is then held for good. The keys step back, and the focus stays there.
    let mut rig = Rig::new(home.path(), Launch::Title);
    for value in [-0.1, -0.4, -1.0] {
        rig.set(Axis(GamepadAxis::LeftStickY, false), value);
        rig.frames(1);
    }
    rig.keys(&[ArrowUp]);
    rig.frames(123);
    rig.keys(&[Enter]);
    assert_eq!(rig.screen(), Screen::Cups);
}

#[test]
fn a_random_mix_has_every_mode_and_can_be_left_and_continued() {
    let home = legible_home();
    let mut rig = joining(home.path());
    rig.keys(&[Space, Enter, Space, Enter]);
    rig.click("RANDOM MIX");
    wait_for_start(&mut rig);
    let maps = rig.get::<Party>().series.maps.clone();
    let mut modes: Vec<&str> = maps
        .iter()
        .map(|map| map.split('/').next().unwrap())
        .collect();
    modes.sort_unstable();
    assert_eq!(modes, ["city", "highway", "rally", "stunt"]);

    rig.keys(&[Escape]);
    rig.click("LEAVE THE RACE");
    rig.click("CONTINUE");
    wait_for_start(&mut rig);
    assert_eq!(rig.session().loaded.map, maps[0]);
}

#[test]
fn eight_take_turns_at_a_hot_seat_against_each_others_ghosts() {
    let home = home_with_cup();
    let mut rig = Rig::in_menu(home.path(), "TOGETHER");
    rig.keys(&[ArrowRight, Enter, Enter]);
    type_text(&mut rig, &[(KeyA, "a"), (KeyW, "w")]);
    rig.keys(&[Enter]);
    rig.keys(&[ArrowDown]);
    for _ in 2..8 {
        rig.keys(&[ArrowDown, Enter]);
    }
    assert!(!rig.shows("ADD A PLAYER"));
    rig.click("START");
    rig.click("Short Cup");

    // Each starts later than the last, except that the third passes and the last is quickest.
    for turn in 0..8_usize {
        rig.until("the turn", |rig| rig.screen() == Screen::Race);
        rig.frames(400);
        assert!(rig.shows("WHEN YOU ARE READY") && rig.session().tick() == 0);
        rig.keys(&[ArrowUp]);
        wait_for_start(&mut rig);
        let ghosts = &rig.session().presentation.ghosts;
        assert_eq!(ghosts.len(), if turn > 2 { turn - 1 } else { turn });
        assert!(ghosts.first().is_none_or(|ghost| ghost.label == "AW"));
        if turn == 2 {
            rig.keys(&[Escape]);
            rig.click("PASS THE TURN");
            rig.frames(90);
        } else {
            rig.frames(10 * ((turn as u32 + 1) % 8));
            race_with(&mut rig, &[Key(ArrowUp)]);
        }
        assert_eq!(rig.shows("NEXT UP"), turn < 7);
        assert_eq!(rig.shows("+10"), turn == 7);
        if turn < 7 {
            rig.keys(&[Enter]);
        }
    }
    assert!(rig.shows("P8 WINS"), "{:?}", rig.words);
    assert_eq!(points(&rig), [8, 6, 0, 5, 4, 3, 2, 10]);
    assert!(!home.path().join("records").exists());
}

#[test]
fn keys_reach_the_choice_of_views() {
    let home = legible_home();
    let mut rig = joining(home.path());
    rig.keys(&[Space, Enter, Space, Enter]);
    rig.keys(&[ArrowRight, ArrowDown, ArrowDown, ArrowLeft]);
    assert_eq!(rig.profile().settings.split, Arrangement::SideBySide);
}

#[test]
fn a_half_of_the_keyboard_can_be_rebound() {
    let home = legible_home();
    let mut rig = Rig::in_menu(home.path(), "SETTINGS");
    rig.keys(&[ArrowDown; 11]);
    rig.keys(&[Enter]);
    rig.click("TWO AT ONE KEYBOARD");
    rig.keys(&[Enter, KeyCode::KeyT]);

    let mut rig = from_command_line(home.path(), "stunt/sprint", 2);
    rig.set(Key(KeyCode::KeyT), 1.0);
    rig.frames(2);
    assert_eq!(throttles(&rig), [true, false]);
}

#[test]
fn the_theatre_follows_a_rival() {
    let home = legible_home();
    let launch = Launch::Race {
        map: "rally/pine-loop".into(),
        replay: Some(crate::support::root().join("maps/rally/pine-loop.replay")),
        ghosts: Vec::new(),
        seed: 0,
        rivals: None,
        players: 1,
        cars: default(),
    };
    let mut rig = Rig::new(home.path(), launch);
    for car in (1..8).chain([0]) {
        rig.keys(&[KeyV, ArrowRight, KeyCode::KeyC]);
        assert_eq!(rig.session().car().index, car);
        assert_eq!(rig.session().scenes().views.len(), 1);
    }
}
