//! The sounds of the stunt car's tyres, pads and knocks. Speeds are in m/s.

use super::{Mix, Voice};
use crate::{
    content::stunt::block::Material,
    sim::{events::EventKind, stunt::car::Car},
};

/// A wall that is touched no faster than this scrapes, and one that is met faster bangs.
const SCRAPE_SPEED: f64 = 2.5;
/// A landing no faster than this is silent.
const LANDING_SPEED: f64 = 3.0;
/// A magnet hums at this gain even under a car that stands still.
const MAGNET_HUM: f64 = 0.7;

// Each fades out over its last seconds.
const BOOST_FADE_SECONDS: f64 = 0.25;
const FAN_FADE_SECONDS: f64 = 0.5;

pub fn add_loops(mix: &mut Mix, car: &Car) {
    let speed = car.velocity.length();
    if let Some(surface) = car.surface() {
        add_tyres(mix, car, surface);
    }

    let boost_gain = car.tyres.boost_seconds / BOOST_FADE_SECONDS;
    let boost_pitch = 0.6 + speed / 100.0;
    mix.add_loop("boost", boost_gain, boost_pitch);

    let fan_gain = car.fan_seconds / FAN_FADE_SECONDS;
    let fan_pitch = 0.8 + car.fan_seconds * 0.5;
    mix.add_loop("fan", fan_gain, fan_pitch);

    if let Some(knock) = car.knock
        && knock.is_wall
        && knock.speed <= SCRAPE_SPEED
    {
        let gain = speed / 30.0;
        let pitch = 0.8 + speed / 100.0;
        mix.add_loop("scrape", gain, pitch);
    }
}

fn add_tyres(mix: &mut Mix, car: &Car, surface: Material) {
    let speed = car.velocity.length();
    // From 0 with full grip to 1 in a fast, wide slide.
    let slide = (car.slip().abs() * 4.0 - 0.5).clamp(0.0, 1.0) * (speed / 12.0).min(1.0);

    let mut gain = 0.75 * (speed / 35.0).min(1.0) + 0.25 * slide;
    if surface == Material::Magnet {
        gain = gain.max(MAGNET_HUM);
    }
    let pitch = 0.7 + speed / 90.0;
    mix.add_loop(tyre_sound(surface), gain, pitch);

    let can_squeal = !matches!(surface, Material::Grass | Material::Dirt | Material::Ice);
    if can_squeal {
        let pitch = 0.9 + 0.2 * slide;
        mix.add_loop("skid", slide, pitch);
    }
}

fn tyre_sound(surface: Material) -> &'static str {
    match surface {
        Material::Grass => "tyres_grass",
        Material::Dirt => "tyres_dirt",
        Material::Ice => "tyres_ice",
        Material::Magnet => "magnet",
        Material::Concrete | Material::Accelerator | Material::Fan => "tyres_concrete",
    }
}

pub fn cue(event: EventKind) -> Option<Voice> {
    match event {
        EventKind::Hit { speed, .. } if speed > SCRAPE_SPEED => {
            let gain = 0.2 + speed / 22.0;
            let pitch = 1.15 - speed / 150.0;
            Some(Voice::new("hit", gain, pitch))
        }
        EventKind::Landing { speed } if speed > LANDING_SPEED => {
            let gain = speed / 18.0;
            Some(Voice::new("landing", gain, 1.0))
        }
        _ => None,
    }
}
