//! A camera that goes round a point: the theatre's, the developer's and the editor's.

use bevy::math::{DQuat, DVec2, DVec3, EulerRot};
use bevy_egui::egui::{self, PointerButton};

use super::Game;
use crate::{content::map::Mode, scene::camera::Camera};

#[derive(Clone, Copy, Debug)]
pub struct Orbit {
    pub target: DVec3,
    /// The way that it looks, clockwise from the north, and how far down.
    pub heading: f64,
    pub pitch: f64,
    pub metres: f64,
}

impl Orbit {
    /// Near enough to a car to see it well.
    pub fn of_car(mode: Mode) -> Self {
        let (heading, pitch, metres) = match mode {
            Mode::Rally => (-std::f64::consts::FRAC_PI_4, 0.6, 70.0),
            Mode::Highway => (0.0, 0.3, 30.0),
            Mode::City => (0.7, 0.25, 10.0),
            Mode::Stunt => (0.7, 0.35, 13.0),
        };
        Self {
            target: DVec3::ZERO,
            heading,
            pitch,
            metres,
        }
    }

    fn rotation(&self) -> DQuat {
        DQuat::from_euler(EulerRot::YXZ, -self.heading, -self.pitch, 0.0)
    }

    /// Its target is counted from `origin`.
    pub fn camera(&self, origin: DVec3) -> Camera {
        let (forward, target) = (self.rotation() * DVec3::NEG_Z, origin + self.target);
        let position = target - forward * self.metres;
        Camera::looking(position.with_y(position.y.max(0.4)), forward, DVec3::Y, 0.8)
    }

    /// Dragging with the right button turns it, and with the middle one or Shift moves it. The wheel zooms.
    /// So do the right stick and the triggers, or I, J, K, L, U and O.
    pub(super) fn steer(&mut self, game: &Game) {
        let is_free = !is_over_a_window(&game.interface);
        let (drag, moves, wheel) = game.interface.input(|input| {
            let [right, middle] = [PointerButton::Secondary, PointerButton::Middle]
                .map(|button| input.pointer.button_down(button));
            let drag = if right || middle {
                input.pointer.delta()
            } else {
                egui::Vec2::ZERO
            };
            (
                DVec2::new(drag.x.into(), drag.y.into()),
                middle || input.modifiers.shift,
                f64::from(input.smooth_scroll_delta.y),
            )
        });
        let held = game.presses.look.as_dvec3() * game.time.delta_secs_f64().min(0.1);
        let turn = drag * 0.006 * f64::from(is_free) + DVec2::new(-held.x, held.y) * 1.8;
        // These two renderers cannot turn.
        if moves
            || matches!(
                game.session.course().card.id.mode,
                Mode::Rally | Mode::Highway
            )
        {
            self.target += DQuat::from_rotation_y(-self.heading)
                * DVec3::new(-turn.x, 0.0, -turn.y)
                * (0.3 * self.metres);
        } else {
            (self.heading, self.pitch) = (
                self.heading + turn.x,
                (self.pitch + turn.y).clamp(-0.3, 1.5),
            );
        }
        self.metres = (self.metres * libm::exp(-0.003 * wheel * f64::from(is_free) - 1.5 * held.z))
            .clamp(4.0, 900.0);
    }
}

pub fn is_over_a_window(context: &egui::Context) -> bool {
    let layer = context
        .pointer_latest_pos()
        .and_then(|at| context.layer_id_at(at));
    layer.is_some_and(|layer| layer.order != egui::Order::Background)
        || context.egui_is_using_pointer()
}
