//! The moving parts of a model that stands in a polygon world, which are posed and lit for each frame.

use std::sync::Arc;

use bevy::math::{Mat3, Mat3A, Vec3};

use super::{
    light::Light,
    mesh::{Chunk, DepthLayer, Face, Polygon},
    model::Model,
    texture::Texture,
};

/// How many poses are tried to find the space that the parts move in.
const SWEEP_POSES: u32 = 24;
/// The golden ratio's fraction. Its multiples spread evenly over any motion, however many cycles that has to a loop.
const SWEEP_STEP: f32 = 0.618_034;
/// That space is grown by this share of the travel, to take in the poses in between.
const SWEEP_MARGIN: f32 = 0.15;
/// Parts that travel less than this, or than this share of their space, cast the shadow that they do at rest.
const STILL_SHADOW_METRES: f32 = 2.0;
const STILL_SHADOW_SHARE: f32 = 0.3;

/// The box that a model's moving parts stay in.
#[derive(Clone, Copy, Debug)]
pub struct Sweep {
    pub centre: Vec3,
    pub half_size: Vec3,
    /// The farthest that any corner gets from where it rests.
    pub travel_metres: f32,
}

impl Sweep {
    /// `None` if nothing moves.
    pub fn of(model: &Model) -> Option<Self> {
        let mut min = Vec3::MAX;
        let mut max = Vec3::MIN;
        let mut travel_metres = 0.0_f32;
        moving_polygons(model).next()?;
        for pose in 0..SWEEP_POSES {
            let seconds = pose as f32 * SWEEP_STEP * model.loop_seconds();
            let mut at_rest = moving_polygons(model).flat_map(|polygon| polygon.corners);
            model.for_each_moving_polygon(seconds, |polygon| {
                for (corner, rest) in polygon.corners.into_iter().zip(&mut at_rest) {
                    min = min.min(corner).min(rest);
                    max = max.max(corner).max(rest);
                    travel_metres = travel_metres.max(corner.distance(rest));
                }
            });
        }
        Some(Self {
            centre: min.midpoint(max),
            half_size: (max - min) / 2.0 + travel_metres * SWEEP_MARGIN,
            travel_metres,
        })
    }
}

fn moving_polygons(model: &Model) -> impl Iterator<Item = &Polygon> {
    model.polygons.iter().filter(|polygon| polygon.moves)
}

#[derive(Clone, Debug)]
pub struct MovingProp {
    model: Arc<Model>,
    transform: Mat3,
    at: Vec3,
    /// How far its motions are ahead of the clock.
    lead_seconds: f32,
    /// In the world.
    pub sweep: Sweep,
}

impl MovingProp {
    /// `sweep` is the model's own.
    pub fn new(
        model: &Arc<Model>,
        sweep: Sweep,
        transform: Mat3,
        at: Vec3,
        lead_seconds: f32,
    ) -> Self {
        Self {
            model: model.clone(),
            transform,
            at,
            lead_seconds,
            sweep: Sweep {
                centre: transform * sweep.centre + at,
                half_size: Mat3A::from(transform).abs() * sweep.half_size,
                travel_metres: sweep.travel_metres * transform.y_axis.length(),
            },
        }
    }

    /// `None` if it rests wholly under the floor, and stays there.
    pub fn into_chunk(self, light: &Light, textures: &[Texture]) -> Option<Chunk> {
        let mut faces = Vec::new();
        for polygon in moving_polygons(&self.model) {
            if let Some(face) = Face::still(&self.placed(polygon), light, textures) {
                face.add_above_floor(&mut faces);
            }
        }
        let max = self.sweep.centre + self.sweep.half_size;
        (max.y > 0.0).then(|| Chunk {
            layer: DepthLayer::Solid,
            min: self.sweep.centre - self.sweep.half_size,
            max,
            faces,
            distant: None,
            prop: Some(Box::new(self)),
        })
    }

    /// Whether it moves so little that its shadow need not.
    pub fn has_still_shadow(&self) -> bool {
        let size = 2.0 * self.sweep.half_size.max_element();
        self.sweep.travel_metres < STILL_SHADOW_METRES.max(STILL_SHADOW_SHARE * size)
    }

    /// Visits its polygons in the world, as they are at this time.
    pub fn for_each_polygon(&self, seconds: f32, mut visit: impl FnMut(Polygon)) {
        self.model
            .for_each_moving_polygon(seconds + self.lead_seconds, |polygon| {
                visit(self.placed(&polygon));
            });
    }

    fn placed(&self, polygon: &Polygon) -> Polygon {
        polygon.moved(self.transform, self.at)
    }
}
