//! The stunt mode.

mod collision;
mod drafts;
mod full_picture;
mod gates;
mod handling;
mod layout;
mod licar;
mod materials;
mod movers;
mod packed;
mod tracks;

use std::sync::Arc;

use bevy::math::DVec3;
use overdraw::{
    sim::{Race, stunt::car::Car},
    world::{Course, Terrain, stunt::Track},
};

use crate::support::{build, race};

pub fn track(course: &Course) -> &Arc<Track> {
    match &course.terrain {
        Terrain::Stunt(track) => track,
        _ => panic!("not a stunt map"),
    }
}

/// An open floor, with the car facing north at (514, 1018), and these pieces.
fn field(ground: &str, pieces: &str) -> Race {
    race(&build(&format!(
        "Stunt(size: (256, 64, 256), ground: {ground}, start: (at: (128, 0, 254)), pieces: [{pieces}])"
    )))
}

/// A road that leaves (512, 20, 1020) for the north.
fn road(steps: &str) -> Race {
    race(&build(&format!(
        "Stunt(size: (256, 64, 256), pieces: [Road(at: (128, 10, 255), steps: [{steps}])])"
    )))
}

fn moving(mut race: Race, kmh: f64) -> Race {
    let forward = car(&race).pose.forward();
    race.car_mut::<Car>(0).velocity = forward * kmh / 3.6;
    race
}

fn car(race: &Race) -> Car {
    *race.car(0).get()
}

fn position(race: &Race) -> DVec3 {
    race.car(0).motion().pose.position
}
