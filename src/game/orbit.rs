//! An orbit camera, for the theatre, the garage, the editor and the tools.

use std::f64::consts::FRAC_PI_4;

use bevy::{
    ecs::system::SystemParam,
    math::{DQuat, DVec2, DVec3},
    prelude::*,
};
use bevy_egui::egui::PointerButton;

use super::{controls::Presses, ui::UiContext};
use crate::{content::map::Mode, scene::camera::Camera, sim::CarRef};

/// The camera is never lower than this, in metres.
const MIN_HEIGHT: f64 = 0.4;
/// The tangent of half the field of view.
const SPREAD: f64 = 0.8;
const MIN_PITCH: f64 = -0.3;
const MAX_PITCH: f64 = 1.5;
const MIN_DISTANCE: f64 = 4.0;
const MAX_DISTANCE: f64 = 900.0;

/// How far it turns, in radians, for a point of dragging and for a second of a held key.
const TURN_PER_POINT: f64 = 0.006;
const TURN_PER_SECOND: f64 = 1.8;
/// How far it pans in place of a radian's turn, as a share of its distance.
pub(crate) const PAN_PER_RADIAN: f64 = 0.3;
/// How far the logarithm of its distance falls, for a point of scrolling and for a second of a held key.
const ZOOM_PER_POINT: f64 = 0.003;
const ZOOM_PER_SECOND: f64 = 1.5;
const MAX_FRAME_SECONDS: f64 = 0.1;

#[derive(Clone, Copy, Debug, Reflect)]
pub(crate) struct Orbit {
    pub target: DVec3,
    /// The way that it looks, clockwise from the north.
    pub heading: f64,
    /// How far it looks down.
    pub pitch: f64,
    /// From the target, in metres.
    pub distance: f64,
}

/// The mouse, keys and sticks that move an [`Orbit`].
#[derive(SystemParam)]
pub(crate) struct OrbitControls<'w> {
    context: Res<'w, UiContext>,
    presses: Res<'w, Presses>,
    time: Res<'w, Time<Real>>,
}

/// What the player asks of a free camera in one frame.
#[derive(Clone, Copy)]
pub(crate) struct CameraMove {
    /// As a drag to the right and down, in radians.
    pub turn: DVec2,
    /// How many times as near it should be.
    pub zoom: f64,
    /// The turn should move it over the ground instead.
    pub pans: bool,
}

/// Where a camera that follows a car counts its target from, `share` of the way through the last tick.
pub(crate) fn car_origin(car: CarRef, share: f64) -> DVec3 {
    let position = car.motion().position_at(share);
    match car.race.course.card.id.mode {
        // A rally's camera finds the height of the land by itself.
        Mode::Rally => position.with_y(0.0),
        _ => position,
    }
}

/// What the mouse did in this frame, in points.
#[derive(Default)]
struct MouseMove {
    drag: DVec2,
    scroll: f64,
    pans: bool,
}

impl Orbit {
    /// Near enough to a car to see it well.
    pub fn of_car(mode: Mode) -> Self {
        let (heading, pitch, distance) = match mode {
            Mode::Rally => (-FRAC_PI_4, 0.6, 70.0),
            Mode::Highway => (0.0, 0.3, 30.0),
            Mode::City => (0.7, 0.25, 10.0),
            Mode::Stunt => (0.7, 0.35, 13.0),
        };
        Self {
            target: DVec3::ZERO,
            heading,
            pitch,
            distance,
        }
    }

    /// The camera, with the target counted from `origin`.
    pub fn camera(&self, origin: DVec3) -> Camera {
        let rotation = DQuat::from_euler(EulerRot::YXZ, -self.heading, -self.pitch, 0.0);
        let forward = rotation * DVec3::NEG_Z;
        let mut position = origin + self.target - forward * self.distance;
        position.y = position.y.max(MIN_HEIGHT);
        Camera::looking(position, forward, DVec3::Y, SPREAD)
    }

    /// Moves the target over the ground, by shares of the distance.
    pub fn pan(&mut self, right: f64, back: f64) {
        let direction = DQuat::from_rotation_y(-self.heading) * DVec3::new(right, 0.0, back);
        self.target += direction * self.distance;
    }

    /// Pans in place of a [`CameraMove`]'s turn, as if the ground were dragged.
    pub fn slide(&mut self, turn: DVec2) {
        self.pan(-turn.x * PAN_PER_RADIAN, -turn.y * PAN_PER_RADIAN);
    }
}

impl OrbitControls<'_> {
    pub fn steer(&self, orbit: &mut Orbit, mode: Mode) {
        let CameraMove { turn, zoom, pans } = self.read();
        let renderer_can_turn = matches!(mode, Mode::Stunt | Mode::City);
        if pans || !renderer_can_turn {
            orbit.slide(turn);
        } else {
            orbit.heading += turn.x;
            orbit.pitch = (orbit.pitch + turn.y).clamp(MIN_PITCH, MAX_PITCH);
        }
        orbit.distance = (orbit.distance / zoom).clamp(MIN_DISTANCE, MAX_DISTANCE);
    }

    /// A right drag, the right stick or I, J, K and L turn. A middle drag, or Shift, pans instead.
    /// The wheel, the triggers or U and O zoom.
    pub fn read(&self) -> CameraMove {
        let mouse = self.mouse_move();
        let seconds = self.time.delta_secs_f64().min(MAX_FRAME_SECONDS);
        let held = self.presses.look.as_dvec3() * seconds;
        CameraMove {
            turn: mouse.drag * TURN_PER_POINT + DVec2::new(-held.x, held.y) * TURN_PER_SECOND,
            zoom: libm::exp(ZOOM_PER_POINT * mouse.scroll + ZOOM_PER_SECOND * held.z),
            pans: mouse.pans,
        }
    }

    fn mouse_move(&self) -> MouseMove {
        let is_over_picture = !self.context.has_pointer();
        self.context.input(|input| {
            let is_right_down = input.pointer.button_down(PointerButton::Secondary);
            let is_middle_down = input.pointer.button_down(PointerButton::Middle);
            let mut mouse = MouseMove {
                pans: is_middle_down || input.modifiers.shift,
                ..default()
            };
            if is_over_picture {
                mouse.scroll = input.smooth_scroll_delta.y.into();
                if is_right_down || is_middle_down {
                    let delta = input.pointer.delta();
                    mouse.drag = DVec2::new(delta.x.into(), delta.y.into());
                }
            }
            mouse
        })
    }
}
