//! A light that falls on what is near it in the full picture: a street lamp, a neon tube or a headlight.

use bevy::math::{Mat3, Vec3};

use super::{mesh::area_vector, model::Model};
use crate::content::model::Finish;

/// A wider model is a building or a sign, whose windows and letters light nothing.
const MAX_MODEL_RADIUS: f32 = 5.0;
/// A model with less glowing surface than this, in square metres, lights nothing.
const MIN_GLOWING_AREA: f32 = 0.1;
/// A model's lamp reaches this far, and further for each metre that it is above the model's foot.
const LEAST_REACH_METRES: f32 = 6.0;
const REACH_PER_HEIGHT: f32 = 1.4;
const MAX_REACH_METRES: f32 = 24.0;
const BRIGHTNESS: f32 = 1.15;

#[derive(Clone, Copy, Debug)]
pub struct Lamp {
    pub position: Vec3,
    /// What it adds to the light on a surface close by, where 1 doubles it.
    pub colour: Vec3,
    /// Where it has faded to nothing.
    pub reach_metres: f32,
    /// `None` if it shines every way.
    pub beam: Option<Beam>,
}

/// A cone of light, which fades from its axis outwards.
#[derive(Clone, Copy, Debug)]
pub struct Beam {
    pub direction: Vec3,
    /// The cosine of the angle between its axis and its edge.
    pub edge_cosine: f32,
}

impl Lamp {
    /// One lamp that stands for all the glowing parts of a small model.
    pub fn of(model: &Model) -> Option<Self> {
        let mut total_area = 0.0;
        let mut position = Vec3::ZERO;
        let mut colour = Vec3::ZERO;
        for polygon in &model.polygons {
            if polygon.finish == Finish::Glow {
                let area = area_vector(&polygon.corners).length() / 2.0;
                total_area += area;
                position += polygon.corners[0].midpoint(polygon.corners[2]) * area;
                colour += polygon.paint.rgb() * area;
            }
        }
        if total_area < MIN_GLOWING_AREA || model.radius() > MAX_MODEL_RADIUS {
            return None;
        }

        let position = position / total_area;
        let colour = colour / total_area;
        Some(Self {
            position,
            // Squaring deepens the colour, which a pale bulb has little of.
            colour: colour * colour * BRIGHTNESS,
            reach_metres: LEAST_REACH_METRES + REACH_PER_HEIGHT * position.y.max(0.0),
            beam: None,
        })
    }

    /// Where its model is placed.
    pub fn moved(self, transform: Mat3, at: Vec3) -> Self {
        let scale = transform.y_axis.length();
        Self {
            position: transform * self.position + at,
            reach_metres: (self.reach_metres * scale).min(MAX_REACH_METRES),
            ..self
        }
    }
}
