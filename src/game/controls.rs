//! Keys and pads. Keys go by their place on the keyboard, so WASD suits any layout.

use bevy::{input::gamepad::GamepadButton as Pad, prelude::*};
use bevy_egui::input::EguiWantsInput;

use super::Step;
use crate::sim::Input;

/// A stick must be pushed this far to move through a menu.
const MENU_PUSH: f32 = 0.6;
const DEAD_ZONE: f32 = 0.12;

type Binding = (&'static [KeyCode], &'static [Pad]);

const LEFT: Binding = (&[KeyCode::ArrowLeft, KeyCode::KeyA], &[Pad::DPadLeft]);
const RIGHT: Binding = (&[KeyCode::ArrowRight, KeyCode::KeyD], &[Pad::DPadRight]);
const UP: Binding = (&[KeyCode::ArrowUp, KeyCode::KeyW], &[Pad::DPadUp]);
const DOWN: Binding = (&[KeyCode::ArrowDown, KeyCode::KeyS], &[Pad::DPadDown]);
const THROTTLE: Binding = (UP.0, &[Pad::South]);
const BRAKE: Binding = (DOWN.0, &[]);
const HANDBRAKE: Binding = (&[KeyCode::Space], &[Pad::West, Pad::RightTrigger]);
const BOOST: Binding = (&[KeyCode::ShiftLeft, KeyCode::ShiftRight], &[Pad::LeftTrigger]);
const RESPAWN: Binding = (&[KeyCode::Enter, KeyCode::NumpadEnter], &[Pad::East]);
const RESTART: Binding = (&[KeyCode::KeyR, KeyCode::Backspace], &[Pad::North]);
const CAMERA: Binding = (&[KeyCode::KeyC], &[Pad::Select]);
const PAUSE: Binding = (&[KeyCode::Escape], &[Pad::Start]);
const ACCEPT: Binding = (&[KeyCode::Enter, KeyCode::NumpadEnter, KeyCode::Space], &[Pad::South]);
const BACK: Binding = (&[KeyCode::Escape], &[Pad::East, Pad::Start]);

pub fn plugin(app: &mut App) {
    app.init_resource::<Driving>().init_resource::<Presses>();
    app.add_systems(Update, (read_driving, read_presses).in_set(Step::Controls));
}

/// The input for the next ticks.
#[derive(Resource, Default)]
pub struct Driving {
    held: Input,
    /// What has been pressed since the last tick, even if it has been let go again.
    tapped: Input,
}

impl Driving {
    pub fn take(&mut self) -> Input {
        either(self.held, std::mem::take(&mut self.tapped))
    }

    pub fn forget_taps(&mut self) {
        self.tapped = Input::default();
    }
}

/// The buttons that went down in this frame.
#[derive(Resource, Default)]
pub struct Presses {
    pub restart: bool,
    pub camera: bool,
    pub pause: bool,
    pub accept: bool,
    pub back: bool,
    /// Right and down are positive.
    pub step: IVec2,
}

#[derive(bevy::ecs::system::SystemParam)]
struct Devices<'w, 's> {
    keys: Res<'w, ButtonInput<KeyCode>>,
    pads: Query<'w, 's, &'static Gamepad>,
    egui: Res<'w, EguiWantsInput>,
}

impl Devices<'_, '_> {
    fn is_held(&self, (keys, buttons): Binding) -> bool {
        (!self.egui.wants_keyboard_input() && self.keys.any_pressed(keys.iter().copied()))
            || self.pads.iter().any(|pad| pad.any_pressed(buttons.iter().copied()))
    }

    fn went_down(&self, (keys, buttons): Binding) -> bool {
        (!self.egui.wants_keyboard_input() && self.keys.any_just_pressed(keys.iter().copied()))
            || self.pads.iter().any(|pad| pad.any_just_pressed(buttons.iter().copied()))
    }

    fn stick(&self) -> Vec2 {
        self.pads.iter().map(Gamepad::left_stick).sum()
    }

    fn trigger(&self, trigger: Pad) -> f64 {
        self.pads.iter().filter_map(|pad| pad.get(trigger)).map(past_dead_zone).sum()
    }
}

fn past_dead_zone(value: f32) -> f64 {
    f64::from(((value.abs() - DEAD_ZONE) / (0.97 - DEAD_ZONE)).clamp(0.0, 1.0).copysign(value))
}

/// The first one's steering, if it has any, and the more of each pedal and button.
fn either(a: Input, b: Input) -> Input {
    Input {
        steer: if a.steer == 0 { b.steer } else { a.steer },
        throttle: a.throttle.max(b.throttle),
        brake: a.brake.max(b.brake),
        handbrake: a.handbrake || b.handbrake,
        boost: a.boost || b.boost,
        respawn: a.respawn || b.respawn,
    }
}

fn buttons(is_down: impl Fn(Binding) -> bool, if_both: f64) -> Input {
    let steer =
        if is_down(LEFT) && is_down(RIGHT) { if_both } else { f64::from(is_down(RIGHT)) - f64::from(is_down(LEFT)) };
    Input {
        handbrake: is_down(HANDBRAKE),
        boost: is_down(BOOST),
        respawn: is_down(RESPAWN),
        ..Input::new(steer, is_down(THROTTLE).into(), is_down(BRAKE).into())
    }
}

/// With both steering keys held, the later one wins.
fn read_driving(devices: Devices, mut driving: ResMut<Driving>, mut latest_side: Local<f64>) {
    let tapped = buttons(|binding| devices.went_down(binding), 0.0);
    if tapped.steer != 0 {
        *latest_side = tapped.steer();
    }
    let analogue = Input::new(
        past_dead_zone(devices.stick().x),
        devices.trigger(Pad::RightTrigger2),
        devices.trigger(Pad::LeftTrigger2),
    );
    driving.held = either(buttons(|binding| devices.is_held(binding), *latest_side), analogue);
    driving.tapped = either(tapped, driving.tapped);
}

fn read_presses(devices: Devices, mut presses: ResMut<Presses>, mut last_push: Local<IVec2>) {
    let axis = |less, more| i32::from(devices.went_down(more)) - i32::from(devices.went_down(less));
    let push = (devices.stick() * Vec2::new(1.0, -1.0) / MENU_PUSH).as_ivec2().signum();
    let flick = if std::mem::replace(&mut *last_push, push) == IVec2::ZERO { push } else { IVec2::ZERO };
    *presses = Presses {
        restart: devices.went_down(RESTART),
        camera: devices.went_down(CAMERA),
        pause: devices.went_down(PAUSE),
        accept: devices.went_down(ACCEPT),
        back: devices.went_down(BACK),
        step: (IVec2::new(axis(LEFT, RIGHT), axis(UP, DOWN)) + flick).signum(),
    };
}

#[cfg(test)]
mod tests {
    use super::*;

    fn app() -> App {
        let mut app = App::new();
        app.init_resource::<ButtonInput<KeyCode>>().init_resource::<EguiWantsInput>().add_plugins(plugin);
        app
    }

    /// Runs a frame in which these keys go down, and then these go up.
    fn frame(app: &mut App, down: &[KeyCode], up: &[KeyCode]) {
        let mut keys = app.world_mut().resource_mut::<ButtonInput<KeyCode>>();
        keys.clear();
        down.iter().for_each(|&key| keys.press(key));
        up.iter().for_each(|&key| keys.release(key));
        app.update();
    }

    fn tick(app: &mut App) -> Input {
        app.world_mut().resource_mut::<Driving>().take()
    }

    #[test]
    fn a_tap_shorter_than_a_frame_counts_once_even_if_no_tick_falls_in_that_frame() {
        let mut app = app();
        frame(&mut app, &[KeyCode::Enter, KeyCode::KeyA], &[KeyCode::Enter, KeyCode::KeyA]);
        frame(&mut app, &[], &[]);
        assert_eq!(tick(&mut app), Input { respawn: true, ..Input::new(-1.0, 0.0, 0.0) });
        assert_eq!(tick(&mut app), Input::default());
    }

    #[test]
    fn the_later_of_two_steering_keys_wins() {
        let mut app = app();
        frame(&mut app, &[KeyCode::ArrowLeft], &[]);
        frame(&mut app, &[KeyCode::ArrowRight], &[]);
        assert_eq!([tick(&mut app).steer, tick(&mut app).steer], [127, 127]);
        frame(&mut app, &[], &[KeyCode::ArrowRight]);
        assert_eq!(tick(&mut app).steer, -127);
    }

    #[test]
    fn a_pad_drives_by_degrees_and_lets_go_when_it_is_unplugged() {
        let mut app = app();
        let mut pad = Gamepad::default();
        pad.analog_mut().set(GamepadAxis::LeftStickX, 0.545);
        pad.analog_mut().set(Pad::RightTrigger2, 1.0);
        pad.analog_mut().set(Pad::LeftTrigger2, 0.1);
        let pad = app.world_mut().spawn(pad).id();
        app.update();
        let input = tick(&mut app);
        assert!((input.steer() - 0.5).abs() < 0.01 && (input.throttle, input.brake) == (255, 0), "{input:?}");
        app.world_mut().despawn(pad);
        app.update();
        assert_eq!(tick(&mut app), Input::default());
    }
}
