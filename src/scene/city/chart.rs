//! The coloured areas of a city's minimap: its roads, blocks, parks, water and landmarks.

use crate::{
    content::{Colour, city::map::Form},
    scene::guide::MapArea,
    world::city::{TaxiWorld, convex::ConvexPolygon},
};

pub const WATER_COLOUR: Colour = Colour::hex(0x2468b4);
const ROAD_COLOUR: Colour = Colour::hex(0x9ca4c4);
const BUILDING_COLOUR: Colour = Colour::hex(0x2c3050);
const PARK_COLOUR: Colour = Colour::hex(0x30804c);
const LANDMARK_COLOUR: Colour = Colour::hex(0xf0b8e0);
const LANDMARK_METRES: f64 = 24.0;

/// In the order in which they are painted. The roads are what the blocks leave uncovered.
pub fn areas(city: &TaxiWorld) -> Vec<MapArea> {
    let mut areas = vec![MapArea::new(city.streets.boundary.clone(), ROAD_COLOUR)];
    for (outline, form) in &city.blocks {
        let colour = match form {
            Form::Park => PARK_COLOUR,
            Form::Water => WATER_COLOUR,
            Form::Buildings | Form::Alleys | Form::Garage => BUILDING_COLOUR,
        };
        areas.push(MapArea::new(outline.clone(), colour));
    }
    for landmark in &city.landmarks {
        let octagon = ConvexPolygon::square(landmark.at, LANDMARK_METRES).bevelled(5.0);
        areas.push(MapArea::new(octagon, LANDMARK_COLOUR));
    }
    areas
}
