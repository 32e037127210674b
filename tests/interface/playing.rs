//! From the first launch to saved medals, and what is kept of a run.

use std::{collections::BTreeSet, fs};

use bevy::{prelude::*, window::FileDragAndDrop};
use overdraw::{
    content::map::Mode,
    game::{
        Launch, Screen,
        bindings::Control::{self, Axis, Button, Key},
        session::Taint,
    },
    sim::{
        Input, Rivals,
        driver::{Skill, follower},
        replay::Replay,
    },
    store::{files_in, runs::newest_in, save},
};

use super::{Rig, home};
use crate::support::root;

fn best(rig: &Rig) -> Option<Replay> {
    rig.profile()
        .records(Rivals::Medium)
        .unwrap()
        .best(rig.session().course())
        .unwrap()
}

/// The route follower says what to press.
fn drive(rig: &mut Rig, skill: Skill, hands: impl Fn(Input) -> Vec<(Control, f64)>) {
    let mut driver = follower(rig.session().course(), skill, 0).unwrap();
    let mut input = Input::new(0.0, 1.0, 0.0);
    while rig.screen() == Screen::Race {
        if rig.session().tick() > 0 {
            let is_over = rig.session().result.is_some();
            input = if is_over {
                Input::default()
            } else {
                driver.input(rig.session().race().car(0))
            };
        }
        hands(input)
            .into_iter()
            .for_each(|(control, value)| rig.set(control, value as f32));
        rig.frames(1);
    }
    rig.frames(60);
}

fn win_the_first_cup(accept: Control, skill: Skill, hands: impl Fn(Input) -> Vec<(Control, f64)>) {
    let home = tempfile::tempdir().unwrap();
    let mut rig = Rig::new(home.path(), Launch::Title);
    let mut won = Vec::new();
    rig.tap(&[accept]);
    for _ in Mode::ALL {
        rig.tap(&[accept]);
        rig.until("the race", |rig| rig.screen() == Screen::Race);
        drive(&mut rig, skill, &hands);
        assert_eq!(
            (rig.screen(), best(&rig).as_ref()),
            (Screen::Results, rig.session().result.as_deref())
        );
        let card = &rig.session().course().card;
        let score_or_time = best(&rig).unwrap().score_or_time().unwrap();
        assert!(
            card.medal_for(score_or_time).is_some(),
            "{} {score_or_time}",
            card.id
        );
        won.push((rig.session().course().clone(), best(&rig).unwrap()));
    }
    assert_eq!(
        BTreeSet::from_iter(won.iter().map(|(course, _)| course.card.id.mode)).len(),
        4
    );

    let again = Rig::new(home.path(), Launch::Title);
    assert!(again.profile().career.is_taught && again.profile().career.points() >= 4);
    for (course, run) in won {
        assert!(
            again.profile().career.medal(&course.card.id).is_some(),
            "{}",
            course.card.id
        );
        assert_eq!(run.verify(&course), Ok(()));
        assert_eq!(
            again
                .profile()
                .records(Rivals::Medium)
                .unwrap()
                .best(&course)
                .unwrap(),
            Some(run)
        );
    }
}

#[test]
fn a_medal_is_won_in_each_mode_by_keys_alone_and_outlasts_a_restart() {
    win_the_first_cup(Key(KeyCode::Enter), Skill::NEW_PLAYER, |input| {
        vec![
            (Key(KeyCode::ArrowUp), input.throttle()),
            (Key(KeyCode::ArrowDown), input.brake()),
            (Key(KeyCode::ArrowLeft), -input.steer()),
            (Key(KeyCode::ArrowRight), input.steer()),
            (Key(KeyCode::Space), input.handbrake.into()),
            (Key(KeyCode::Enter), input.respawn.into()),
        ]
    });
}

fn on_a_pad(input: Input) -> Vec<(Control, f64)> {
    vec![
        (Button(GamepadButton::RightTrigger2), input.throttle()),
        (Button(GamepadButton::LeftTrigger2), input.brake()),
        (Axis(GamepadAxis::LeftStickX, true), input.steer()),
        (Button(GamepadButton::West), input.handbrake.into()),
        (Button(GamepadButton::East), input.respawn.into()),
    ]
}

#[test]
fn a_medal_is_won_in_each_mode_by_pad_alone_and_outlasts_a_restart() {
    win_the_first_cup(
        Button(GamepadButton::South),
        Skill {
            daring: 0.8,
            ..Skill::GOOD
        },
        on_a_pad,
    );
}

#[test]
fn a_championship_round_is_scored_once_and_the_table_is_kept() {
    use KeyCode::{ArrowDown, ArrowLeft, Enter, KeyR};
    let home = home();
    let mut rig = Rig::new(home.path(), Launch::Title);
    rig.keys(&[ArrowDown, Enter, ArrowDown, ArrowLeft, Enter, Enter]);
    rig.until("the race", |rig| rig.screen() == Screen::Race);
    drive(&mut rig, Skill::GOOD, on_a_pad);
    let place = rig.session().race().car(0).progress().place.unwrap();
    let season = rig.profile().career.season.unwrap();
    assert_eq!((season.rounds, season.points.iter().sum()), (1, 39));
    assert_eq!(season.order()[place as usize - 1], 0);
    rig.keys(&[KeyR]);
    drive(&mut rig, Skill::NEW_PLAYER, on_a_pad);
    rig.keys(&[Enter]);
    assert_eq!(rig.screen(), Screen::Championship);
    assert_eq!(
        Rig::new(home.path(), Launch::Title).profile().career.season,
        Some(season)
    );
}

#[test]
fn the_results_the_record_the_ghost_and_verify_agree_after_a_restart_a_pause_and_a_respawn() {
    let home = home();
    let mut rig = Rig::racing(home.path(), "stunt/sprint");
    rig.keys(&[KeyCode::KeyR]);
    rig.set(Key(KeyCode::ArrowUp), 1.0);
    rig.frames(150);
    rig.keys(&[KeyCode::Escape]);
    let tick = rig.session().tick();
    rig.frames(50);
    assert_eq!((rig.screen(), rig.session().tick()), (Screen::Paused, tick));
    rig.keys(&[KeyCode::Escape, KeyCode::Enter]);
    rig.sprint();
    let run = rig.session().result.clone().unwrap();
    assert_eq!(
        (run.solo().respawns, run.verify(rig.session().course())),
        (1, Ok(()))
    );
    assert_eq!(best(&rig).as_ref(), Some(&*run));
    rig.keys(&[KeyCode::KeyR]);
    assert_eq!(
        (rig.screen(), &rig.session().presentation.ghosts[0].run),
        (Screen::Race, &run)
    );
}

#[test]
fn a_run_that_was_rewound_is_kept_and_marked_but_sets_no_record() {
    let home = home();
    let mut rig = Rig::racing(home.path(), "stunt/sprint");
    rig.frames(100);
    rig.set(Key(KeyCode::KeyE), 1.0);
    rig.frames(30);
    rig.set(Key(KeyCode::KeyE), 0.0);
    assert_eq!(
        (rig.session().tick(), rig.session().taint),
        (41, Some(Taint::Rewound))
    );
    rig.sprint();
    let run = rig.session().result.clone().unwrap();
    assert_eq!(
        (
            run.is_assisted,
            run.verify(rig.session().course()),
            best(&rig)
        ),
        (true, Ok(()), None)
    );
    assert_eq!(newest_in(home.path()).len(), 1);
}

#[test]
fn a_save_that_fails_is_shown_and_the_game_goes_on() {
    let home = home();
    fs::write(home.path().join("records"), "in the way").unwrap();
    let mut rig = Rig::racing(home.path(), "stunt/sprint");
    rig.sprint();
    assert!(rig.screen() == Screen::Results && rig.has_said("cannot save"));
}

#[test]
fn a_setting_applies_at_once_lasts_and_keeps_what_another_game_changed() {
    use KeyCode::{ArrowDown, ArrowUp, Enter};
    let home = home();
    let [mut one, mut other] = [(); 2].map(|()| Rig::new(home.path(), Launch::Title));
    one.keys(&[ArrowUp, ArrowUp, ArrowUp, Enter, ArrowDown, Enter]);
    other.keys(&[
        ArrowUp, ArrowUp, ArrowUp, Enter, ArrowDown, ArrowDown, Enter,
    ]);
    assert!(one.profile().settings.full_screen && !other.profile().settings.vsync);
    let settings = Rig::new(home.path(), Launch::Title)
        .profile()
        .settings
        .clone();
    assert!(settings.full_screen && !settings.vsync && !settings.music);
}

#[test]
fn a_dropped_replay_is_watched_exported_and_raced_against() {
    use KeyCode::{ArrowDown, ArrowLeft, ArrowRight, Enter};
    let home = home();
    let mut rig = Rig::new(home.path(), Launch::Title);
    let path_buf = home.path().join("Zoë.replay");
    save(
        &path_buf,
        &fs::read(root().join("maps/stunt/first-light.replay")).unwrap(),
    )
    .unwrap();
    let drop = FileDragAndDrop::DroppedFile {
        window: Entity::PLACEHOLDER,
        path_buf,
    };
    rig.app.world_mut().write_message(drop.clone());
    rig.until("the theatre", |rig| rig.screen() == Screen::Theatre);
    rig.keys(&[Enter]);
    let tick = rig.session().tick();
    rig.keys(&[ArrowRight, ArrowRight, ArrowLeft]);
    assert_eq!(rig.session().tick(), tick + 200);

    rig.keys(&[ArrowDown, ArrowRight, ArrowRight, Enter]);
    rig.until("the picture", |rig| rig.has_said("Saved"));
    assert!(
        fs::read(&files_in(&home.path().join("exports")).unwrap()[0])
            .unwrap()
            .starts_with(b"\x89PNG")
    );
    rig.keys(&[ArrowRight, ArrowRight, ArrowRight, Enter]);
    rig.until("the race", |rig| rig.screen() == Screen::Race);
    rig.app.world_mut().write_message(drop);
    rig.frames(1);
    assert!(
        rig.session()
            .presentation
            .ghosts
            .iter()
            .map(|ghost| &*ghost.label)
            .eq(["Zoë", "REPLAY"])
    );
}
