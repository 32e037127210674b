//! Going back to the last gate: at the speed it was crossed, or on a second press, at rest.

use bevy::{
    math::{DQuat, DVec3},
    prelude::*,
};
use serde::Serialize;

use super::{
    car::Car,
    movers::{self, is_crushed},
    run_up,
};
use crate::{
    content::stunt::{
        block::{CELL, Material},
        tuning::Tuning,
    },
    sim::{Input, Pose, input::RespawnButton, ticks_in},
    world::{
        gate::Gate,
        stunt::{OUTSKIRTS_METRES, Track, collision::Collider},
    },
};

#[derive(Component, Clone, Debug, Serialize, Reflect)]
pub struct Respawn {
    /// The car as it crossed the last gate.
    rolling: Car,
    /// The car at rest at that gate.
    standing: Car,
    /// Whether `standing` has been tried for a run-up, which is put off until it is needed.
    has_run_up: bool,
    /// The car at rest at the gate before.
    earlier: Car,
    button: RespawnButton,
    last_tick: Option<u32>,
}

impl Respawn {
    pub fn new(car: Car) -> Self {
        Self {
            rolling: car,
            standing: car,
            has_run_up: true,
            earlier: car,
            button: RespawnButton::default(),
            last_tick: None,
        }
    }

    /// Puts the car back if the button has just been pressed or the car is lost or crushed, and says whether it did.
    pub fn update(
        &mut self,
        car: &mut Car,
        input: Input,
        tick: u32,
        track: &Track,
        tuning: &Tuning,
    ) -> bool {
        let is_pressed = self.button.is_pressed(input);
        let is_lost = is_lost(car, track) || is_crushed(car, movers::at_tick(track, tick));
        if !is_pressed && !is_lost {
            return false;
        }
        let last_tick = self.last_tick.replace(tick);
        let window = ticks_in(tuning.recovery.second_press_seconds);
        let is_second_press = last_tick.is_some_and(|last| tick.saturating_sub(last) < window);
        if is_second_press || is_lost {
            if !self.has_run_up {
                self.standing = run_up::safe_start(self.standing, self.earlier, track, tuning);
                self.has_run_up = true;
            }
            *car = self.standing;
        } else {
            *car = self.rolling;
        }
        true
    }

    /// Call as the car passes a gate.
    pub fn remember(&mut self, car: &Car, gate: &Gate, collider: &Collider) {
        self.rolling = *car;
        self.earlier = self.standing;
        self.standing = Car::standing(standing_pose(car, gate), collider);
        self.has_run_up = false;
        self.last_tick = None;
    }
}

/// In the middle of a gate, facing the way that the car went through it.
fn standing_pose(car: &Car, gate: &Gate) -> Pose {
    const HALF_TURN: DQuat = DQuat::from_xyzw(0.0, 1.0, 0.0, 0.0);

    if gate.is_arch {
        let is_backwards = car.velocity.dot(gate.rotation * DVec3::Z) > 0.0;
        Pose {
            position: gate.foot() + gate.rotation * DVec3::Y,
            rotation: gate.rotation
                * if is_backwards {
                    HALF_TURN
                } else {
                    DQuat::IDENTITY
                },
        }
    } else if car.is_on(Material::Magnet) {
        car.pose
    } else {
        let ahead = car.velocity.with_y(0.0).normalize_or(car.pose.forward());
        Pose {
            position: gate.centre,
            rotation: DQuat::from_rotation_y(libm::atan2(-ahead.x, -ahead.z)),
        }
    }
}

/// Whether the car has sunk, or gone so far beyond the grid that it must be brought back.
pub fn is_lost(car: &Car, track: &Track) -> bool {
    let half_size = track.grid.size.as_dvec3() * CELL / 2.0;
    let beyond = (car.pose.position - half_size).abs() - half_size;
    let is_in_bounds =
        beyond.x < OUTSKIRTS_METRES && beyond.z < OUTSKIRTS_METRES && car.pose.position.y > -0.5;
    !is_in_bounds
}
