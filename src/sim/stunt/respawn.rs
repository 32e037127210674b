//! Going back to the last gate: at the speed it was crossed, or on a second press, at rest.

use bevy::{
    math::{DQuat, DVec3},
    prelude::*,
};

use super::car::Car;
use crate::{
    content::stunt::block::{CELL, Material},
    sim::{Input, Pose},
    world::{
        gate::Gate,
        stunt::{OUTSKIRTS_METRES, Track, collision::Collider},
    },
};

/// A press this soon after the last one asks for a standing start.
pub const SECOND_PRESS_TICKS: u32 = 100;

#[derive(Component, Clone, Debug, Reflect)]
#[reflect(Component)]
pub struct Respawn {
    rolling: Car,
    standing: Car,
    held: bool,
    last_tick: Option<u32>,
}

impl Respawn {
    pub fn new(car: Car) -> Self {
        Self {
            rolling: car,
            standing: car,
            held: false,
            last_tick: None,
        }
    }

    /// The car to go on with, if the button has just been pressed or the car is lost.
    pub fn answer(&mut self, input: Input, tick: u32, is_lost: bool) -> Option<Car> {
        let pressed = !std::mem::replace(&mut self.held, input.respawn) && input.respawn;
        (pressed || is_lost).then(|| {
            let is_second = self
                .last_tick
                .replace(tick)
                .is_some_and(|last| tick.saturating_sub(last) < SECOND_PRESS_TICKS);
            if is_second || is_lost {
                self.standing
            } else {
                self.rolling
            }
        })
    }

    pub fn remember(&mut self, car: &Car, gate: &Gate, collider: &Collider) {
        let pose = if gate.is_arch {
            let backwards = car.velocity.dot(gate.rotation * DVec3::Z) > 0.0;
            let rotation = gate.rotation
                * if backwards {
                    DQuat::from_xyzw(0.0, 1.0, 0.0, 0.0)
                } else {
                    DQuat::IDENTITY
                };
            Pose {
                position: gate.foot() + gate.rotation * DVec3::Y,
                rotation,
            }
        } else if car.is_on(Material::Magnet) {
            car.pose
        } else {
            let ahead = car
                .velocity
                .with_y(0.0)
                .try_normalize()
                .unwrap_or(car.pose.forward());
            Pose {
                position: gate.centre,
                rotation: DQuat::from_rotation_y(libm::atan2(-ahead.x, -ahead.z)),
            }
        };
        (self.rolling, self.standing, self.last_tick) = (*car, Car::standing(pose, collider), None);
    }
}

/// Whether the car has sunk, or gone so far beyond the grid that it must be brought back.
pub fn is_lost(car: &Car, track: &Track) -> bool {
    let half = track.grid.size.as_dvec3() * CELL / 2.0;
    let beyond = (car.pose.position - half).abs() - half;
    !(beyond.x < OUTSKIRTS_METRES && beyond.z < OUTSKIRTS_METRES && car.pose.position.y > -0.5)
}
