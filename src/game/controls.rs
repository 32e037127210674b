//! Reads the keys and the pads. The menus' controls are fixed, so that no rebinding can lock a player out of them.

use std::time::Duration;

use bevy::{
    input::gamepad::{GamepadButton as Pad, GamepadRumbleIntensity, GamepadRumbleRequest},
    prelude::*,
};

use super::{
    Interface, Screen, Step,
    bindings::Control::{self, Axis, Button, Key},
    player::Player,
    session::Session,
};
use crate::{sim::Input, store::settings::Action};

/// A stick or a trigger must be pushed this far to count as a press.
const PRESS: f32 = 0.6;
/// A held direction repeats after the first of these seconds, and then every second of them.
const REPEAT: [f32; 2] = [0.4, 0.09];

const ACCEPT: &[Control] = &[
    Key(KeyCode::Enter),
    Key(KeyCode::NumpadEnter),
    Key(KeyCode::Space),
    Button(Pad::South),
];
const BACK: &[Control] = &[Key(KeyCode::Escape), Button(Pad::East), Button(Pad::Start)];
const OTHER: &[Control] = &[Key(KeyCode::Delete), Key(KeyCode::KeyV), Button(Pad::West)];
const DIRECTIONS: [(IVec2, [Control; 4]); 4] = [
    (
        IVec2::NEG_X,
        [
            Key(KeyCode::ArrowLeft),
            Key(KeyCode::KeyA),
            Button(Pad::DPadLeft),
            Axis(GamepadAxis::LeftStickX, false),
        ],
    ),
    (
        IVec2::X,
        [
            Key(KeyCode::ArrowRight),
            Key(KeyCode::KeyD),
            Button(Pad::DPadRight),
            Axis(GamepadAxis::LeftStickX, true),
        ],
    ),
    (
        IVec2::NEG_Y,
        [
            Key(KeyCode::ArrowUp),
            Key(KeyCode::KeyW),
            Button(Pad::DPadUp),
            Axis(GamepadAxis::LeftStickY, true),
        ],
    ),
    (
        IVec2::Y,
        [
            Key(KeyCode::ArrowDown),
            Key(KeyCode::KeyS),
            Button(Pad::DPadDown),
            Axis(GamepadAxis::LeftStickY, false),
        ],
    ),
];

pub fn plugin(app: &mut App) {
    app.init_resource::<Driving>().init_resource::<Presses>();
    app.add_systems(
        Update,
        (
            read.in_set(Step::Controls),
            rumble.after(Step::Race).before(Step::Show),
        ),
    );
}

/// The input for the next ticks.
#[derive(Resource, Default)]
pub struct Driving {
    held: Input,
    /// What has been pressed since the last tick, even if it has been let go again.
    tapped: Input,
    pub is_rewinding: bool,
}

impl Driving {
    pub fn take(&mut self) -> Input {
        either(self.held, std::mem::take(&mut self.tapped))
    }

    pub fn is_idle(&self) -> bool {
        self.held.throttle == 0
    }

    pub fn forget_taps(&mut self) {
        self.tapped = Input::default();
    }
}

/// The buttons that went down in this frame.
#[derive(Resource, Clone, Copy, Default)]
pub struct Presses {
    pub restart: bool,
    pub camera: bool,
    pub pause: bool,
    pub accept: bool,
    pub back: bool,
    /// A screen's second action.
    pub other: bool,
    /// Right and down are positive.
    pub step: IVec2,
    /// Any one of them.
    pub any: Option<Control>,
    /// Whether the last thing to be pressed, in any frame, was on a pad.
    pub is_on_pad: bool,
    /// For a free camera, while held: right, up and closer.
    pub look: Vec3,
}

impl Presses {
    /// So that each acts once.
    pub fn take(&mut self) -> Self {
        std::mem::replace(
            self,
            Self {
                is_on_pad: self.is_on_pad,
                look: self.look,
                ..Self::default()
            },
        )
    }
}

#[derive(Default)]
struct Memory {
    /// The sticks that were pushed in the last frame.
    pushed: Vec<Control>,
    latest_side: f64,
    until_repeat: f32,
}

struct Devices<'a> {
    /// None while someone is typing.
    keys: Option<&'a ButtonInput<KeyCode>>,
    pads: Vec<&'a Gamepad>,
    dead_zone: f32,
}

impl Devices<'_> {
    /// From 0 to 1.
    fn value(&self, control: Control) -> f32 {
        let of_pad = |pad: &&Gamepad| match control {
            Key(_) => 0.0,
            Button(button) => pad
                .get(button)
                .filter(|&value| value > 0.0)
                .unwrap_or(pad.pressed(button).into()),
            Axis(axis, is_positive) => {
                pad.get(axis).unwrap_or(0.0) * if is_positive { 1.0 } else { -1.0 }
            }
        };
        let pushed = self.pads.iter().map(of_pad).fold(0.0, f32::max);
        let is_held =
            matches!(control, Key(key) if self.keys.is_some_and(|keys| keys.pressed(key)));
        ((pushed - self.dead_zone) / (0.97 - self.dead_zone)).clamp(is_held.into(), 1.0)
    }

    fn went_down(&self, memory: &mut Memory) -> Vec<Control> {
        let axes = GamepadAxis::all()
            .into_iter()
            .flat_map(|axis| [Axis(axis, false), Axis(axis, true)]);
        let before = std::mem::replace(
            &mut memory.pushed,
            axes.filter(|&axis| self.value(axis) > PRESS).collect(),
        );
        let keys = self
            .keys
            .into_iter()
            .flat_map(|keys| keys.get_just_pressed())
            .map(|&key| Key(key));
        let buttons = self
            .pads
            .iter()
            .flat_map(|pad| pad.get_just_pressed())
            .map(|&button| Button(button));
        keys.chain(buttons)
            .chain(
                memory
                    .pushed
                    .iter()
                    .copied()
                    .filter(|axis| !before.contains(axis)),
            )
            .collect()
    }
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

/// With both ways held, the later one wins.
fn input(value: impl Fn(Action) -> f64, latest_side: f64) -> Input {
    let (left, right) = (value(Action::Left), value(Action::Right));
    Input {
        handbrake: value(Action::Handbrake) > 0.5,
        boost: value(Action::Boost) > 0.5,
        respawn: value(Action::Respawn) > 0.5,
        ..Input::new(
            if left == 1.0 && right == 1.0 {
                latest_side
            } else {
                right - left
            },
            value(Action::Throttle),
            value(Action::Brake),
        )
    }
}

fn read(
    (keys, pads): (Res<ButtonInput<KeyCode>>, Query<&Gamepad>),
    (player, interface, time): (Res<Player>, Res<Interface>, Res<Time<Real>>),
    (mut driving, mut presses): (ResMut<Driving>, ResMut<Presses>),
    mut memory: Local<Memory>,
) {
    let keys = (!interface.egui_wants_keyboard_input()).then_some(&*keys);
    let devices = Devices {
        keys,
        pads: pads.iter().collect(),
        dead_zone: player.settings.dead_zone as f32 / 100.0,
    };
    let down = devices.went_down(&mut memory);
    let controls = |action| player.bindings.slots(action).into_iter().flatten();
    let held = |action| {
        f64::from(
            controls(action)
                .map(|control| devices.value(control))
                .fold(0.0, f32::max),
        )
    };
    let pressed = |action| controls(action).any(|control| down.contains(&control));
    // What is still held counts for as much as it is pushed.
    let tapped = input(
        |action| {
            if pressed(action) && held(action) == 0.0 {
                1.0
            } else {
                f64::from(pressed(action)) * held(action)
            }
        },
        0.0,
    );
    if tapped.steer != 0 {
        memory.latest_side = tapped.steer().signum();
    }
    (driving.held, driving.is_rewinding) =
        (input(held, memory.latest_side), held(Action::Rewind) > 0.5);
    driving.tapped = either(tapped, driving.tapped);
    if player.settings.auto_throttle && driving.held.brake == 0 {
        driving.held.throttle = u8::MAX;
    }

    let direction = |is_so: &dyn Fn(Control) -> bool| {
        DIRECTIONS
            .iter()
            .filter(|(_, own)| own.iter().copied().any(is_so))
            .map(|(way, _)| way)
            .sum()
    };
    let (first, kept): (IVec2, IVec2) = (
        direction(&|control| down.contains(&control)),
        direction(&|control| devices.value(control) > PRESS),
    );
    memory.until_repeat = if first != IVec2::ZERO || kept == IVec2::ZERO {
        REPEAT[0]
    } else {
        memory.until_repeat - time.delta_secs().min(0.1)
    };
    let repeats = memory.until_repeat <= 0.0;
    memory.until_repeat = if repeats {
        REPEAT[1]
    } else {
        memory.until_repeat
    };
    let any = |own: &[Control]| own.iter().any(|control| down.contains(control));
    let axis = |less: [Control; 2], more: [Control; 2]| {
        (0..2)
            .map(|kind| devices.value(more[kind]) - devices.value(less[kind]))
            .sum::<f32>()
    };
    let stick = |axis, keys: [KeyCode; 2]| {
        (
            [Key(keys[0]), Axis(axis, false)],
            [Key(keys[1]), Axis(axis, true)],
        )
    };
    let zoom = (
        [Key(KeyCode::KeyU), Button(Pad::LeftTrigger2)],
        [Key(KeyCode::KeyO), Button(Pad::RightTrigger2)],
    );
    let look = [
        stick(GamepadAxis::RightStickX, [KeyCode::KeyJ, KeyCode::KeyL]),
        stick(GamepadAxis::RightStickY, [KeyCode::KeyK, KeyCode::KeyI]),
        zoom,
    ];
    *presses = Presses {
        restart: pressed(Action::Restart),
        camera: pressed(Action::Camera),
        pause: pressed(Action::Pause) || any(&[Key(KeyCode::Escape), Button(Pad::Start)]),
        accept: any(ACCEPT),
        back: any(BACK),
        other: any(OTHER),
        step: if repeats { kept } else { first },
        any: down.first().copied(),
        is_on_pad: down
            .first()
            .map_or(presses.is_on_pad, |control| control.is_pad()),
        look: look.map(|(less, more)| axis(less, more)).into(),
    };
}

/// A pad shakes with the knocks that are heard.
fn rumble(
    (session, player, screen): (Res<Session>, Res<Player>, Res<Screen>),
    pads: Query<Entity, With<Gamepad>>,
    mut requests: MessageWriter<GamepadRumbleRequest>,
) {
    let knocks = session
        .cues
        .iter()
        .filter(|cue| ["hit", "landing"].contains(&cue.name))
        .map(|cue| cue.gain);
    if let Some(force) = knocks
        .reduce(f32::max)
        .filter(|_| player.settings.rumble && *screen == Screen::Race)
    {
        let (intensity, duration) = (
            GamepadRumbleIntensity {
                strong_motor: force,
                weak_motor: force.sqrt(),
            },
            Duration::from_millis(130),
        );
        requests.write_batch(pads.iter().map(|gamepad| GamepadRumbleRequest::Add {
            gamepad,
            intensity,
            duration,
        }));
    }
}
