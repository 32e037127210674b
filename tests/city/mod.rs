//! The city mode.

mod driving;
mod games;
mod rays;

use std::sync::Arc;

use bevy::math::DVec2;
use overdraw::{
    sim::{Race, Rivals, Setup, planar::Car},
    world::{Course, Terrain, city::Town},
};

use crate::support::build;

/// A square of tarmac 512 m a side, with its track out of the way.
fn yard(tuning: &str, pieces: &str) -> Arc<Course> {
    build(&format!(
        "Circuit(size: (512, 512), ground: Tarmac, tuning: {tuning:?}, pieces: [{pieces}],
        points: [(420, 420), (490, 420), (490, 490), (420, 490)])"
    ))
}

fn town(course: &Course) -> &Town {
    let Terrain::City(town) = &course.terrain else { panic!("not a town") };
    town
}

/// A car alone, moving the way that it faces.
fn launch(course: &Arc<Course>, at: [f64; 2], way: DVec2, kmh: f64) -> Race {
    let mut race = Race::new(course, Setup::against(course, Rivals::None, 0));
    let mut car = race.get_mut::<Car>();
    *car = Car::standing(at.into(), way);
    car.velocity = way * (kmh / 3.6);
    race
}

fn wall(area: &str) -> String {
    format!("Wall(area: {area}, storeys: [(texture: \"city_quay\", height: 2)]),")
}
