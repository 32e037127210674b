//! Presents a rally: the camera, every car's lean, spray, ruts and impacts, and the minimap.

mod camera;
mod effects;
mod impacts;
mod minimap;
mod tilt;
mod view;

use std::sync::Arc;

use self::{
    camera::ScrollCamera, effects::Effects, impacts::Impacts, minimap::Minimap, tilt::Tilt,
};
pub use self::{
    camera::VIEW_METRES,
    view::{CarSprite, View},
};
use super::{car::CarLook, hud::Hud, interpolation::lerp};
use crate::{
    sim::{CarRef, pack::CARS, planar::Car},
    world::rally::RallyWorld,
};

/// A car leans out of a turn by so many radians for each m/s² of its cornering.
const ROLL_PER_ACCELERATION: f64 = 0.005;
const MAX_ROLL: f64 = 0.13;
/// The share of the way to its target that a car's roll covers in a tick.
const ROLL_SMOOTHING: f64 = 0.12;

#[derive(Clone)]
pub(super) struct Director {
    rally_world: Arc<RallyWorld>,
    minimap: Minimap,
    camera: ScrollCamera,
    /// How far each car leans to its left, in radians.
    rolls: [f64; CARS],
    /// With no terrain, they stay level.
    tilts: [Tilt; CARS],
    /// How far each car's wheels have turned, in radians.
    wheel_spins: [f64; CARS],
    effects: Effects,
    impacts: Impacts,
}

impl Director {
    pub fn new(own: CarRef, rally_world: &Arc<RallyWorld>) -> Self {
        let mut tilts = [Tilt::default(); CARS];
        if let Some(heightmap) = &rally_world.land.heightmap {
            for (tilt, racer) in tilts.iter_mut().zip(own.race.cars()) {
                let car: &Car = racer.get();
                *tilt = Tilt::on(heightmap, car.position, car.heading);
            }
        }
        Self {
            rally_world: rally_world.clone(),
            minimap: Minimap::new(&rally_world.route),
            camera: ScrollCamera::new(own, rally_world),
            rolls: [0.0; CARS],
            tilts,
            wheel_spins: [0.0; CARS],
            effects: Effects::default(),
            impacts: Impacts::default(),
        }
    }

    pub fn continue_from(&mut self, old: &Self) {
        self.camera = old.camera.clone();
        self.rolls = old.rolls;
        if self.rally_world.relief.is_some() {
            self.tilts = old.tilts;
        }
        self.wheel_spins = old.wheel_spins;
        self.effects = old.effects.clone();
        self.impacts = old.impacts.clone();
    }

    pub fn update(&mut self, own: CarRef) {
        self.camera.update(own, &self.rally_world);
        for (roll, racer) in self.rolls.iter_mut().zip(own.race.cars()) {
            *roll = lerp(*roll, cornering_roll(racer.get()), ROLL_SMOOTHING);
        }
        if let Some(heightmap) = &self.rally_world.land.heightmap {
            for (tilt, racer) in self.tilts.iter_mut().zip(own.race.cars()) {
                tilt.follow(racer.get(), heightmap);
            }
        }
        for (spin, racer) in self.wheel_spins.iter_mut().zip(own.race.cars()) {
            *spin = rolled_on(*spin, racer.get());
        }
        self.effects.update(own, &self.rally_world);
        self.impacts.update(own, &self.rally_world);
    }

    pub fn fill_hud(&self, hud: &mut Hud) {
        hud.is_banner_aside = self.camera.shows_car_high();
    }
}

fn rolled_on(wheel_spin: f64, car: &Car) -> f64 {
    let look = CarLook {
        wheel_spin,
        ..CarLook::default()
    };
    look.rolled_on(car.velocity.dot(car.forward()))
}

fn cornering_roll(car: &Car) -> f64 {
    if car.is_flying {
        return 0.0;
    }
    let acceleration = car.yaw_rate * car.velocity.length();
    (acceleration * ROLL_PER_ACCELERATION).clamp(-MAX_ROLL, MAX_ROLL)
}
