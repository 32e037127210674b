//! Movers: the solid pieces of a track that move.
//!
//! A mover is a few boxes, which are both drawn and hit, and a [`Cycle`] that gives their place from
//! the race's clock. It has no state and no car can disturb it, so there is nothing to save or rewind.

mod cycle;
mod look;
mod machines;
mod oriented_box;

use bevy::math::{DAffine3, DVec3};
use serde::Serialize;

pub use self::{cycle::Cycle, oriented_box::OrientedBox};
pub(super) use self::{look::dress, machines::assemble};
use super::collision::Touch;
use crate::{content::stunt::block::Material, world::mesh::Polygon};

/// Its serialised fields are those that affect driving.
#[derive(Clone, Serialize)]
pub struct Mover {
    /// From its own axes, at rest, to the world's.
    home: DAffine3,
    pub cycle: Cycle,
    pub parts: Vec<Part>,
    material: Material,
    /// The speed of its fastest point, in m/s.
    #[serde(skip)]
    pub top_speed: f64,
    /// The least and greatest corners of a box that it never leaves.
    #[serde(skip)]
    pub bounds: [DVec3; 2],
    /// In its own axes.
    #[serde(skip)]
    pub polygons: Vec<Polygon>,
    /// No polygon is further than this from its own origin.
    #[serde(skip)]
    pub visible_radius: f32,
}

#[derive(Clone, Copy, Serialize)]
pub struct Part {
    pub shape: OrientedBox,
    #[serde(skip)]
    pub role: Role,
}

/// What a part is for, which decides its textures.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// An arm, a head or a girder.
    Body,
    /// A body with a road on top.
    Deck,
    /// A hub or a shaft.
    Frame,
}

impl Mover {
    /// From its own axes to the world's, so many seconds into the race.
    pub fn transform(&self, seconds: f64) -> DAffine3 {
        self.home * self.cycle.transform(seconds)
    }

    pub fn at(&self, seconds: f64) -> PosedMover<'_> {
        PosedMover {
            mover: self,
            seconds,
            transform: self.transform(seconds),
        }
    }

    /// Whether it may ever come within `reach` of a point.
    pub fn may_reach(&self, point: DVec3, reach: f64) -> bool {
        let [min, max] = self.bounds;
        (point.cmpge(min - reach) & point.cmple(max + reach)).all()
    }
}

/// A mover at one moment. Points and directions are in the world's axes.
#[derive(Clone, Copy)]
pub struct PosedMover<'a> {
    pub mover: &'a Mover,
    pub seconds: f64,
    transform: DAffine3,
}

impl PosedMover<'_> {
    pub fn boxes(&self) -> impl Iterator<Item = OrientedBox> {
        let parts = self.mover.parts.iter();
        parts.map(|part| part.shape.transformed(&self.transform))
    }

    /// Where a ball is deepest in it.
    pub fn ball(&self, centre: DVec3, radius: f64) -> Option<Touch> {
        let centre = self.to_own_axes(centre);
        let parts = self.mover.parts.iter();
        parts
            .filter_map(|part| part.shape.ball(centre, radius))
            .max_by(|a, b| a.distance.total_cmp(&b.distance))
            .map(|hit| self.touch(hit))
    }

    /// The nearest face along a ray.
    pub fn ray(&self, from: DVec3, direction: DVec3, reach: f64) -> Option<Touch> {
        let from = self.to_own_axes(from);
        let direction = self.transform.matrix3.transpose() * direction;
        let parts = self.mover.parts.iter();
        parts
            .filter_map(|part| part.shape.ray(from, direction, reach))
            .min_by(|a, b| a.distance.total_cmp(&b.distance))
            .map(|hit| self.touch(hit))
    }

    /// The mean velocity of a point that is fixed to it, over the next `seconds`, or the last if negative.
    pub fn velocity_at(&self, point: DVec3, seconds: f64) -> DVec3 {
        let then = self.mover.transform(self.seconds + seconds);
        (then.transform_point3(self.to_own_axes(point)) - point) / seconds
    }

    fn to_own_axes(self, point: DVec3) -> DVec3 {
        self.transform.matrix3.transpose() * (point - self.transform.translation)
    }

    fn touch(&self, hit: oriented_box::Hit) -> Touch {
        Touch {
            distance: hit.distance,
            normal: self.transform.matrix3 * hit.normal,
            material: self.mover.material,
        }
    }
}

/// All of a track's movers at one moment. The default has none.
#[derive(Clone, Copy, Default)]
pub struct MoversAt<'a> {
    pub movers: &'a [Mover],
    pub seconds: f64,
}

impl<'a> MoversAt<'a> {
    /// Those that may be within `reach` of a point.
    pub fn around(self, point: DVec3, reach: f64) -> impl Iterator<Item = PosedMover<'a>> {
        self.movers
            .iter()
            .filter(move |mover| mover.may_reach(point, reach))
            .map(move |mover| mover.at(self.seconds))
    }

    /// The nearest face along a ray, and whose it is.
    pub fn ray(self, from: DVec3, direction: DVec3, reach: f64) -> Option<(Touch, PosedMover<'a>)> {
        self.around(from + direction * (reach / 2.0), reach / 2.0)
            .filter_map(|mover| Some((mover.ray(from, direction, reach)?, mover)))
            .min_by(|(a, _), (b, _)| a.distance.total_cmp(&b.distance))
    }
}
