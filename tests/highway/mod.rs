//! The highway mode.

mod driving;
mod full_picture;
mod outlines;
mod picture;
mod trip;

use std::sync::Arc;

use overdraw::{
    sim::{Race, highway::car::Car},
    world::Course,
};

use crate::support::{build, race};

fn stage(fields: &str, sections: &str) -> Arc<Course> {
    build(&format!("Highway({fields} sections: [{sections}])"))
}

fn at(kmh: f64, course: &Arc<Course>) -> Race {
    let mut race = race(course);
    race.car_mut::<Car>(0).speed = kmh / 3.6;
    race
}

fn car(race: &Race) -> Car {
    *race.car(0).get()
}
