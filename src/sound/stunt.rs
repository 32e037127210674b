//! The sounds of the stunt car's tyres, pads and knocks.

use super::{Mix, Voice};
use crate::{
    content::stunt::block::Material,
    sim::{events::EventKind, stunt::car::Car},
};

/// A wall that is touched no faster than this scrapes, and one that is met faster bangs. In m/s.
const SCRAPE_SPEED: f64 = 2.5;

pub fn add_loops(mix: &mut Mix, car: &Car) {
    let speed = car.velocity.length();
    let slide = (car.slip().abs() * 4.0 - 0.5).clamp(0.0, 1.0) * (speed / 12.0).min(1.0);
    if let Some(surface) = car.surface() {
        let (name, squeals) = match surface {
            Material::Grass => ("tyres_grass", false),
            Material::Dirt => ("tyres_dirt", false),
            Material::Ice => ("tyres_ice", false),
            Material::Magnet => ("magnet", true),
            Material::Concrete | Material::Accelerator | Material::Fan => ("tyres_concrete", true),
        };
        let floor = if surface == Material::Magnet {
            0.7
        } else {
            0.0
        };
        mix.loops.push(Voice::new(
            name,
            (0.75 * (speed / 35.0).min(1.0) + 0.25 * slide).max(floor),
            0.7 + speed / 90.0,
        ));
        if squeals {
            mix.loops.push(Voice::new("skid", slide, 0.9 + 0.2 * slide));
        }
    }
    mix.loops.push(Voice::new(
        "boost",
        car.tyres.boost_seconds * 4.0,
        0.6 + speed / 100.0,
    ));
    mix.loops.push(Voice::new(
        "fan",
        car.fan_seconds * 2.0,
        0.8 + car.fan_seconds * 0.5,
    ));
    if car
        .knock
        .is_some_and(|knock| knock.is_wall && knock.speed <= SCRAPE_SPEED)
    {
        mix.loops
            .push(Voice::new("scrape", speed / 30.0, 0.8 + speed / 100.0));
    }
}

pub fn cue(event: EventKind) -> Option<Voice> {
    match event {
        EventKind::Hit { speed, .. } if speed > SCRAPE_SPEED => {
            Some(Voice::new("hit", 0.2 + speed / 22.0, 1.15 - speed / 150.0))
        }
        EventKind::Landing { speed } if speed > 3.0 => {
            Some(Voice::new("landing", speed / 18.0, 1.0))
        }
        _ => None,
    }
}
