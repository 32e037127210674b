//! The rally mode.

mod full_picture;
mod picture;
mod races;
mod stages;
mod terrain;
mod tiled;

use std::sync::Arc;

use overdraw::world::{Course, Terrain, rally::RallyWorld};

use crate::support::build;

/// A square of gravel 800 m a side.
pub fn yard(pieces: &str) -> Arc<Course> {
    build(&format!(
        "Rally(size: (200, 200), scenery: [], pieces: [Tiles(surface: Gravel, at: (0, 0), size: (200, 200)), {pieces}])"
    ))
}

fn rally_world(course: &Course) -> &RallyWorld {
    let Terrain::Rally(rally_world) = &course.terrain else {
        panic!("not a rally")
    };
    rally_world
}
