//! The city mode.

mod decks;
mod driving;
mod games;
mod rays;
mod streets;
mod stunts;

use std::sync::Arc;

use bevy::math::DVec2;
use overdraw::{
    sim::{Race, Rivals, Setup, planar::Car},
    world::{Course, Terrain, city::Town},
};

use crate::support::with_files;

/// A square of tarmac 512 m a side, with its track out of the way.
fn yard(tuning: &str, pieces: &str) -> Arc<Course> {
    let map = format!(
        "Circuit(size: (512, 512), ground: Tarmac, tuning: \"own\", pieces: [{pieces}], points: [(420, 420), (490, 420), (490, 490), (420, 490)])"
    );
    // A circuit's car must have rivals, which the taxi has not.
    let level = "(daring: (1, 1), pace: (1, 1), mistakes: 0)";
    let own = format!(
        "CarTuning(like: {tuning:?}, rivals: (easy: {level}, medium: {level}, hard: {level}))"
    );
    with_files(
        &[
            ("maps/city/yard.ron", map.as_bytes()),
            ("assets/tuning/own.ron", own.as_bytes()),
        ],
        "city/yard",
    )
    .unwrap()
}

fn town(course: &Course) -> &Town {
    let Terrain::City(town) = &course.terrain else {
        panic!("not a town")
    };
    town
}

/// A car alone, moving the way that it faces.
fn launch(course: &Arc<Course>, at: [f64; 2], heading: DVec2, kmh: f64) -> Race {
    let mut race = Race::new(course, Setup::against(course, Rivals::None, 0));
    let mut car = race.car_mut::<Car>(0);
    *car = Car::standing(at.into(), heading);
    car.velocity = heading * (kmh / 3.6);
    race
}

fn wall(area: &str) -> String {
    format!("Wall(area: {area}, storeys: [(texture: \"city_quay\", height: 2)]),")
}
