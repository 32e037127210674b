//! The sounds of the stunt car's tyres, pads and knocks.

use super::{Mix, Voice};
use crate::{content::stunt::block::Material, sim::stunt::car::Car};

pub fn add(mix: &mut Mix, car: &Car) {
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
    match car.knock {
        Some(knock) if knock.is_wall && knock.speed > 2.5 => mix.cues.push(Voice::new(
            "hit",
            0.2 + knock.speed / 22.0,
            1.15 - knock.speed / 150.0,
        )),
        Some(knock) if knock.is_wall => {
            mix.loops
                .push(Voice::new("scrape", speed / 30.0, 0.8 + speed / 100.0))
        }
        _ => {}
    }
    let fall = -car.velocity.dot(car.pose.up());
    if car.grounded_ticks == 1 && fall > 3.0 {
        mix.cues.push(Voice::new("landing", fall / 18.0, 1.0));
    }
}
