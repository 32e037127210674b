//! Pads, wheels, keyboards and windows, by simulated events. The pads' values are those that gilrs reports.

use std::{fs, path::Path};

use bevy::{
    input::{
        ButtonState,
        gamepad::GamepadRumbleRequest,
        keyboard::{self, KeyboardInput},
    },
    prelude::{
        GamepadAxis::{LeftStickX, LeftStickY, LeftZ, RightZ},
        GamepadButton::{DPadRight, DPadUp, LeftTrigger2, RightTrigger2, South},
        KeyCode::{ArrowDown, ArrowRight, ArrowUp, Enter, Escape},
        *,
    },
    window::WindowFocused,
};
use bevy_egui::egui;
use overdraw::{
    game::{
        Launch, Screen,
        bindings::{
            Bindings,
            Control::{self, Axis, Button, Key},
        },
        session::RaceEvent,
    },
    sim::{
        Input,
        events::{Event, EventKind},
        state::{EntityKind, Id},
    },
    store::settings::Action,
};

use super::{Rig, editor, home};

/// The first of an action's slots for a pad.
const PAD_SLOT: usize = 2;

fn axis(axis: GamepadAxis) -> Control {
    Axis(axis, true)
}

fn race(home: &Path) -> Rig {
    Rig::racing(home, "stunt/sprint")
}

fn report(rig: &mut Rig, control: Control, value: f32) {
    rig.set(control, value);
    rig.frames(2);
}

/// Moves an analogue control in small steps, as a hand or a foot does. Nothing is reported at `from` itself.
fn slide(rig: &mut Rig, control: Control, from: f32, to: f32) {
    const STEPS: u8 = 20;
    for step in 1..=STEPS {
        rig.set(control, from.lerp(to, f32::from(step) / f32::from(STEPS)));
        rig.frames(1);
    }
    rig.frames(1);
}

/// The steering, the throttle and the brake, each to the nearest quarter.
fn quarters(rig: &Rig) -> [i8; 3] {
    let input = rig.input();
    [input.steer(), input.throttle(), input.brake()].map(|share| (share * 4.0).round() as i8)
}

/// Plugs in a further device, which the rig's reports then come from.
pub fn plug_another(rig: &mut Rig) {
    rig.pad = rig.app.world_mut().spawn_empty().id();
    rig.plug(true);
    rig.frames(1);
}

fn focus(rig: &mut Rig, focused: bool) {
    rig.app.world_mut().write_message(WindowFocused {
        window: Entity::PLACEHOLDER,
        focused,
    });
    rig.frames(1);
}

/// Opens the screen of keys and pad, at the throttle's first slot.
fn open_controls(home: &Path) -> Rig {
    let mut rig = Rig::new(home, Launch::Title);
    rig.keys(&[ArrowUp, ArrowUp, ArrowUp, Enter]);
    rig.keys(&[ArrowDown; 11]);
    rig.keys(&[Enter]);
    assert_eq!(rig.screen(), Screen::Controls);
    rig
}

fn slot_label(rig: &Rig, action: Action, slot: usize) -> String {
    let bindings = rig.get::<Bindings>();
    bindings.slots(action)[slot]
        .unwrap()
        .label(&bindings.layout)
}

/// Taps the key in a place, where the layout has put `logical_key`.
fn type_key(rig: &mut Rig, key_code: KeyCode, logical_key: keyboard::Key) {
    for state in [ButtonState::Pressed, ButtonState::Released] {
        rig.app.world_mut().write_message(KeyboardInput {
            key_code,
            logical_key: logical_key.clone(),
            state,
            text: None,
            repeat: false,
            window: Entity::PLACEHOLDER,
        });
        rig.frames(1);
    }
}

fn letter(text: &str) -> keyboard::Key {
    keyboard::Key::Character(text.into())
}

#[test]
fn a_dpad_on_half_axes_steers_both_ways_and_not_at_rest() {
    let home = home();
    let mut rig = race(home.path());
    report(&mut rig, Button(DPadUp), 0.498);

    let steering = [0.498, 0.0, 0.498, 1.0, 0.498].map(|value| {
        report(&mut rig, Button(DPadRight), value);
        rig.input().steer
    });
    assert_eq!(steering, [0, -127, 0, 127, 0]);
    assert!(rig.session().taint.is_none(), "the D-pad rewound at rest");

    rig.keys(&[Escape]);
    for _ in 0..2 {
        report(&mut rig, Button(DPadUp), 1.0);
        report(&mut rig, Button(DPadUp), 0.498);
    }
    rig.tap(&[Button(South)]);
    assert_eq!(rig.screen(), Screen::Settings, "down twice from Resume");
}

#[test]
fn the_triggers_of_a_pad_with_no_mapping_brake_and_accelerate_over_their_whole_travel() {
    let home = home();
    let mut rig = race(home.path());
    report(&mut rig, axis(LeftZ), -1.0);
    assert_eq!(rig.input(), Input::default());

    slide(&mut rig, axis(LeftZ), -1.0, 0.0);
    assert_eq!(quarters(&rig), [0, 0, 2]);
    slide(&mut rig, axis(RightZ), -1.0, 1.0);
    assert_eq!(quarters(&rig), [0, 4, 2]);

    slide(&mut rig, axis(LeftZ), 0.0, -1.0);
    slide(&mut rig, axis(RightZ), 1.0, -1.0);
    assert_eq!(rig.input(), Input::default());
}

#[test]
fn triggers_that_rest_half_way_or_fully_in_drive_nothing_until_they_are_pulled() {
    let home = home();
    let mut rig = race(home.path());
    rig.plug(true);
    rig.set(Button(RightTrigger2), 1.0);
    report(&mut rig, Button(LeftTrigger2), 0.498);
    rig.frames(200);
    assert_eq!(rig.input(), Input::default());

    slide(&mut rig, Button(RightTrigger2), 1.0, 0.0);
    slide(&mut rig, Button(LeftTrigger2), 0.5, 0.75);
    assert_eq!(quarters(&rig), [0, 4, 2]);
}

#[test]
fn rebinding_takes_no_control_that_is_at_rest() {
    let home = home();
    let mut rig = open_controls(home.path());
    rig.keys(&[ArrowRight, ArrowRight, Enter]);
    report(&mut rig, axis(LeftZ), 1.0);
    report(&mut rig, axis(RightZ), -1.0);
    report(&mut rig, axis(LeftStickY), -0.99);
    report(&mut rig, axis(LeftStickY), -1.0);
    report(&mut rig, Button(DPadRight), 0.5);
    rig.frames(200);
    assert!(rig.profile().settings.controls.is_empty());

    slide(&mut rig, axis(LeftZ), 1.0, -1.0);
    assert_eq!(slot_label(&rig, Action::Throttle, PAD_SLOT), "PEDAL 1");
}

#[test]
fn pedals_apart_from_their_wheel_are_bound_and_work_after_a_restart() {
    // Each pedal is silent until it moves, and the throttle shares its axis with the wheel.
    let throttle = axis(LeftStickX);
    let brake = axis(LeftStickY);
    let home = home();
    let mut rig = open_controls(home.path());
    rig.keys(&[ArrowRight, ArrowRight, Enter]);
    slide(&mut rig, throttle, 1.0, -1.0);
    slide(&mut rig, throttle, -1.0, 1.0);
    rig.keys(&[ArrowDown, Enter]);
    slide(&mut rig, brake, -1.0, 1.0);

    let mut rig = race(home.path());
    slide(&mut rig, axis(LeftStickX), 0.0, -0.55);
    plug_another(&mut rig);
    assert_eq!(quarters(&rig), [-2, 0, 0]);

    slide(&mut rig, throttle, 1.0, 0.0);
    assert_eq!(quarters(&rig), [-2, 2, 0]);
    slide(&mut rig, throttle, 0.0, -1.0);
    slide(&mut rig, brake, -1.0, -0.35);
    assert_eq!(quarters(&rig), [-2, 4, 1]);

    slide(&mut rig, throttle, -1.0, 1.0);
    slide(&mut rig, brake, -0.35, -1.0);
    assert_eq!(quarters(&rig), [-2, 0, 0]);
}

#[test]
fn a_pedal_that_is_bound_as_a_half_axis_works_over_its_whole_travel() {
    let home = home();
    let settings = r#"(music: false, controls: { Throttle: ("KeyT", "", "LeftZ-", "") })"#;
    fs::write(home.path().join("settings.ron"), settings).unwrap();
    let mut rig = race(home.path());
    slide(&mut rig, axis(LeftZ), 1.0, 0.0);
    assert_eq!(quarters(&rig), [0, 2, 0]);
}

#[test]
fn a_clutch_at_rest_does_not_scroll_the_menus() {
    let home = home();
    let mut rig = race(home.path());
    rig.keys(&[Escape]);
    slide(&mut rig, axis(LeftStickY), -1.0, 1.0);
    slide(&mut rig, axis(LeftStickY), 1.0, -1.0);
    rig.frames(200);
    rig.keys(&[ArrowDown, ArrowDown, Enter]);
    assert_eq!(rig.screen(), Screen::Settings);
}

#[test]
fn a_digital_stick_steers_once_it_has_been_let_go() {
    let home = home();
    let mut rig = race(home.path());
    let steering = [1.0, 0.0, 1.0, 0.0, -1.0].map(|value| {
        report(&mut rig, axis(LeftStickX), value);
        rig.input().steer
    });
    assert_eq!(steering[1..], [0, 127, 0, -127]);
}

#[test]
fn a_stick_and_a_trigger_that_were_held_while_plugging_in_work_once_they_are_let_go() {
    let home = home();
    let mut rig = race(home.path());
    rig.plug(true);
    rig.set(Button(LeftTrigger2), 1.0);
    report(&mut rig, axis(LeftStickX), -1.0);
    slide(&mut rig, Button(LeftTrigger2), 1.0, 0.0);
    slide(&mut rig, axis(LeftStickX), -1.0, 0.03);
    rig.frames(200);
    assert_eq!(rig.input(), Input::default());

    slide(&mut rig, Button(LeftTrigger2), 0.0, 1.0);
    slide(&mut rig, axis(LeftStickX), 0.03, -1.0);
    assert_eq!(quarters(&rig), [-4, 0, 4]);
}

#[test]
fn a_pad_does_nothing_while_the_player_is_in_another_window() {
    let home = home();
    let mut rig = race(home.path());
    focus(&mut rig, true);
    focus(&mut rig, false);
    rig.tap(&[Button(GamepadButton::DPadDown), Button(South)]);
    rig.tap(&[Button(GamepadButton::Start)]);
    assert_eq!(rig.screen(), Screen::Paused);

    report(&mut rig, Button(South), 1.0);
    focus(&mut rig, true);
    rig.frames(2);
    assert_eq!(rig.screen(), Screen::Paused, "a held button was pressed");

    report(&mut rig, Button(South), 0.0);
    rig.tap(&[Button(South)]);
    assert_eq!(rig.screen(), Screen::Race);
}

#[test]
fn a_pad_works_in_a_window_that_has_never_had_the_focus() {
    let home = home();
    let mut rig = race(home.path());
    focus(&mut rig, false);
    report(&mut rig, Button(South), 1.0);
    assert_eq!(quarters(&rig), [0, 4, 0]);
}

pub fn hit(rig: &mut Rig, seat: usize, speed: f64) {
    let event = Event {
        tick: 0,
        car: Id::new(EntityKind::Player, seat),
        kind: EventKind::Hit { speed, side: 0.0 },
    };
    rig.app.world_mut().write_message(RaceEvent(event));
}

#[test]
fn rumble_grows_with_the_knock_all_the_way_to_the_hardest() {
    let home = home();
    let mut rig = race(home.path());
    let mut cursor = rig.get::<Messages<GamepadRumbleRequest>>().get_cursor();

    // As Bevy plays them: both motors' shares go to the strong one, and rumbles add up until they are stopped.
    let mut motor = 0.0;
    let strengths = [1.0, 4.4, 6.6, 4.4, 12.1, 30.0].map(|speed| {
        hit(&mut rig, 0, speed);
        // Another car's is not felt.
        hit(&mut rig, 1, 50.0);
        rig.frames(1);
        for request in cursor.read(rig.get()) {
            motor = match request {
                GamepadRumbleRequest::Stop { .. } => 0.0,
                GamepadRumbleRequest::Add { intensity, .. } => {
                    motor + intensity.strong_motor + intensity.weak_motor
                }
            };
        }
        motor
    });
    assert_eq!(strengths, [0.0, 0.4, 0.5, 0.5, 0.75, 1.0]);
}

#[test]
fn a_danish_key_is_named_by_its_letter_and_stored_by_its_place() {
    let home = super::legible_home();
    let mut rig = open_controls(home.path());
    rig.keys(&[Enter]);
    type_key(&mut rig, KeyCode::Semicolon, letter("æ"));
    rig.find("Æ");
    assert_eq!(rig.get::<Bindings>().label(Action::Throttle, false), "Æ");
    assert_eq!(
        rig.profile().settings.controls[&Action::Throttle][0],
        "Semicolon"
    );
}

#[test]
fn a_key_keeps_its_own_name_under_shift_and_after_an_accent() {
    let home = home();
    let mut rig = race(home.path());
    type_key(&mut rig, KeyCode::KeyW, letter("z"));
    type_key(&mut rig, KeyCode::KeyD, letter("ي"));
    type_key(&mut rig, KeyCode::Equal, keyboard::Key::Dead(Some('^')));
    type_key(&mut rig, KeyCode::KeyA, letter("â"));
    rig.set(Key(KeyCode::ShiftLeft), 1.0);
    type_key(&mut rig, KeyCode::Digit1, letter("!"));

    let keys = [
        KeyCode::KeyW,
        KeyCode::KeyD,
        KeyCode::Equal,
        KeyCode::KeyA,
        KeyCode::Digit1,
    ];
    assert_eq!(rig.get::<Bindings>().layout.labels(&keys), "Z D ^ A 1");
}

#[test]
fn the_v_in_the_menus_hints_is_the_key_that_types_v() {
    let home = home();
    let mut rig = open_controls(home.path());
    rig.keys(&[Enter]);
    type_key(&mut rig, KeyCode::Period, letter("v"));
    type_key(&mut rig, KeyCode::KeyV, letter("k"));
    assert_eq!(slot_label(&rig, Action::Throttle, 0), "V");

    type_key(&mut rig, KeyCode::Period, letter("v"));
    assert_eq!(rig.get::<Bindings>().slots(Action::Throttle)[0], None);
}

#[test]
fn on_azerty_the_editors_camera_keys_keep_their_places_and_do_nothing_else() {
    let home = home();
    let map = "stunt/sprint".into();
    let mut rig = Rig::new(home.path(), Launch::Editor { map });
    rig.frames(30);
    let words = |rig: &Rig| -> Vec<String> {
        let all = rig.words.iter();
        all.map(|(words, _)| words.clone()).collect()
    };
    let panels = words(&rig);

    // Holds the key in a place, and gives how far the camera moved forward and to the right.
    let hold = |rig: &mut Rig, code, place, key| {
        let before = rig.session().presentation.camera.unwrap();
        for pressed in [true, false] {
            rig.set(Key(code), pressed.into());
            rig.events.push(egui::Event::Key {
                key,
                physical_key: Some(place),
                pressed,
                repeat: false,
                modifiers: default(),
            });
            rig.frames(10);
        }
        let moved = rig.session().presentation.camera.unwrap().position - before.position;
        Vec2::new(moved.dot(before.forward), moved.dot(before.right()))
    };

    let forward = hold(&mut rig, KeyCode::KeyW, egui::Key::W, egui::Key::Z);
    assert!(forward.x > 1.0 && forward.y.abs() < 0.01, "{forward}");
    let left = hold(&mut rig, KeyCode::KeyA, egui::Key::A, egui::Key::Q);
    assert!(left.y < -1.0 && left.x.abs() < 0.01, "{left}");
    assert_eq!(words(&rig), panels, "Z changed the block, or Q the level");
}

#[test]
fn on_azerty_the_editors_hints_name_the_keys_that_are_in_those_places() {
    let home = home();
    let mut rig = editor::open(home.path());
    for (place, name) in [
        (KeyCode::KeyW, "z"),
        (KeyCode::KeyA, "q"),
        (KeyCode::KeyQ, "a"),
        (KeyCode::KeyZ, "w"),
    ] {
        type_key(&mut rig, place, letter(name));
    }
    rig.click("2 Place");
    assert!(rig.shows("Z Q S D: move") && rig.shows("A and E change") && rig.shows("(W X)"));
}
