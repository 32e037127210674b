//! Keys, pads and focus.

use bevy::{input::keyboard::KeyboardFocusLost, prelude::*, window::WindowFocused};
use overdraw::{
    game::{
        Launch, Screen,
        bindings::{
            ACTIONS, Bindings,
            Control::{Axis, Button, Key},
        },
    },
    store::{
        Saved,
        settings::{Action, Settings},
    },
};

use super::{Rig, home};

#[test]
fn a_tap_shorter_than_a_frame_counts_and_the_later_steering_key_wins() {
    let home = home();
    let mut rig = Rig::racing(home.path(), "stunt/sprint");
    rig.set(Key(KeyCode::ArrowLeft), 1.0);
    let changes = [
        (KeyCode::ArrowLeft, 0.0),
        (KeyCode::KeyD, 0.0),
        (KeyCode::KeyA, 1.0),
        (KeyCode::KeyD, 1.0),
    ];
    let steering = changes.map(|(key, value)| {
        rig.set(Key(key), value);
        rig.frames(1);
        rig.input().steer
    });
    rig.frames(5);
    assert_eq!((steering, rig.input().steer), ([-127, 0, -127, 127], 127));
}

#[test]
fn sticks_and_triggers_are_analogue_with_a_dead_zone_and_a_pad_may_come_and_go() {
    let home = home();
    let mut rig = Rig::racing(home.path(), "stunt/sprint");
    let push = |rig: &mut Rig, value| {
        rig.set(Axis(GamepadAxis::LeftStickX, true), value);
        rig.set(Button(GamepadButton::RightTrigger2), value);
        rig.frames(2);
        [rig.input().steer(), rig.input().throttle()].map(|share| (share * 4.0).round())
    };
    assert_eq!(
        [0.1, 0.55, 1.0].map(|value| push(&mut rig, value)),
        [[0.0; 2], [2.0; 2], [4.0; 2]]
    );
    rig.plug(false);
    rig.frames(2);
    assert_eq!(rig.screen(), Screen::Paused);
    rig.keys(&[KeyCode::Escape]);
    assert_eq!((rig.screen(), rig.input()), (Screen::Race, default()));
    rig.plug(true);
    rig.frames(1);
    assert_eq!(push(&mut rig, 0.55), [2.0; 2]);
}

#[test]
fn losing_the_focus_once_it_has_been_held_pauses_and_lets_go_of_the_keys() {
    let home = home();
    let mut rig = Rig::racing(home.path(), "stunt/sprint");
    rig.set(Key(KeyCode::ArrowUp), 1.0);
    let screens = [false, true, false].map(|focused| {
        rig.app.world_mut().write_message(WindowFocused {
            window: Entity::PLACEHOLDER,
            focused,
        });
        rig.frames(1);
        rig.screen()
    });
    assert_eq!(screens, [Screen::Race, Screen::Race, Screen::Paused]);
    rig.app.world_mut().write_message(KeyboardFocusLost);
    rig.frames(1);
    rig.keys(&[KeyCode::Escape]);
    assert_eq!((rig.screen(), rig.input().throttle), (Screen::Race, 0));
}

#[test]
fn a_key_is_rebound_in_the_menu_and_its_conflict_is_known() {
    use KeyCode::{ArrowDown, ArrowUp, Enter, KeyR};
    let home = home();
    let mut rig = Rig::new(home.path(), Launch::Title);
    rig.keys(&[ArrowUp, ArrowUp, ArrowUp, Enter]);
    rig.keys(&[ArrowDown; 11]);
    rig.keys(&[Enter]);
    assert_eq!(rig.screen(), Screen::Controls);
    rig.keys(&[Enter, KeyR]);
    let bindings = Bindings::of(&Settings::load(home.path()).unwrap());
    assert_eq!(bindings.slots(Action::Throttle)[0], Some(Key(KeyR)));
    assert_eq!(
        bindings.conflict(Action::Throttle, Key(KeyR)),
        Some("RESTART")
    );
}

#[test]
fn with_nothing_bound_the_menus_still_work() {
    let home = home();
    let unbind = |settings: &mut Settings| {
        settings
            .controls
            .extend(ACTIONS.map(|(action, ..)| (action, default())))
    };
    Settings::update(home.path(), unbind).unwrap();
    let mut rig = Rig::racing(home.path(), "stunt/sprint");
    rig.keys(&[
        KeyCode::Escape,
        KeyCode::ArrowDown,
        KeyCode::ArrowDown,
        KeyCode::Enter,
    ]);
    assert_eq!(rig.screen(), Screen::Settings);
}
