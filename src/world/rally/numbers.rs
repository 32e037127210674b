//! The cars' race numbers, as seven-segment digits on their number plates.
//!
//! A number is a small model of its own, so that cars with different numbers still share their sprites.

use bevy::math::Vec3;

use super::builder::RallyBuilder;
use crate::{
    content::{Colour, Result, budget::Item, model::Finish},
    world::{mesh::Polygon, model::Model},
};

/// The texture of a number plate.
const PLATE_TEXTURE: &str = "rally_number";
const INK: Colour = Colour::hex(0x20243c);
/// A digit floats this far above its plate.
const LIFT_METRES: f32 = 0.02;

/// A rectangle on a plate: its left, bottom, right and top, as shares of the plate.
type Segment = [f32; 4];

const TOP: Segment = [0.0, 0.8, 1.0, 1.0];
const MIDDLE: Segment = [0.0, 0.4, 1.0, 0.6];
const BOTTOM: Segment = [0.0, 0.0, 1.0, 0.2];
const UPPER_LEFT: Segment = [0.0, 0.4, 0.3, 1.0];
const UPPER_RIGHT: Segment = [0.7, 0.4, 1.0, 1.0];
const LOWER_LEFT: Segment = [0.0, 0.0, 0.3, 0.6];
const LOWER_RIGHT: Segment = [0.7, 0.0, 1.0, 0.6];
const LEFT: Segment = [0.0, 0.0, 0.3, 1.0];
const RIGHT: Segment = [0.7, 0.0, 1.0, 1.0];
const STEM: Segment = [0.38, 0.0, 0.7, 1.0];
const SERIF: Segment = [0.08, 0.72, 0.38, 0.92];

/// From 1 up, one for each car of a race.
const DIGITS: [&[Segment]; 8] = [
    &[STEM, SERIF],
    &[TOP, UPPER_RIGHT, MIDDLE, LOWER_LEFT, BOTTOM],
    &[TOP, MIDDLE, BOTTOM, RIGHT],
    &[UPPER_LEFT, MIDDLE, RIGHT],
    &[TOP, UPPER_LEFT, MIDDLE, LOWER_RIGHT, BOTTOM],
    &[TOP, LEFT, MIDDLE, LOWER_RIGHT, BOTTOM],
    &[TOP, RIGHT],
    &[TOP, MIDDLE, BOTTOM, LEFT, RIGHT],
];

impl RallyBuilder<'_> {
    /// Makes the models of the numbers from 1 up, to fit a car's model. A car with no plates has none.
    pub fn number_models(&mut self, car: u32) -> Result<Vec<u32>> {
        let texture = self.assets.stock(PLATE_TEXTURE)?.index;
        let car = self.models[car as usize].clone();
        let is_plate = |polygon: &&Polygon| polygon.skin.is_some_and(|skin| skin.index == texture);

        let mut models = Vec::new();
        for segments in DIGITS {
            let mut polygons = Vec::new();
            for plate in car.polygons.iter().filter(is_plate) {
                polygons.extend(segments.iter().map(|&segment| on_plate(segment, plate)));
            }
            if !polygons.is_empty() {
                self.charge(Item::ModelPolygon, polygons.len() as f64)?;
                models.push(self.add_model(Model::of(polygons).into()));
            }
        }
        Ok(models)
    }
}

fn on_plate([left, bottom, right, top]: Segment, plate: &Polygon) -> Polygon {
    let [bottom_left, bottom_right, _, top_left] = plate.corners;
    let origin = bottom_left + plate.normal() * LIFT_METRES;
    let place = |[across, up]: [f32; 2]| -> Vec3 {
        origin + (bottom_right - bottom_left) * across + (top_left - bottom_left) * up
    };
    let corners = [[left, bottom], [right, bottom], [right, top], [left, top]];
    Polygon::painted(corners.map(place), INK, Finish::Matte)
}
