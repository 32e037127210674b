//! The ground of a rally track, as signed distance fields of rounded boxes. The same shapes are driven on and drawn.

use bevy::math::DVec2;
use serde::Serialize;

use super::{bins::Bins, heightmap::Heightmap, mosaic::Tiling};
use crate::{
    content::{Colour, planar::Ground},
    world::arena::{Arena, Floor},
};

/// How steeply the bevelled sides of a ramp rise.
pub const BEVEL_SLOPE: f64 = 1.5;
/// The highest step that a car climbs.
const STEP_METRES: f64 = 0.6;
/// How far past its own edge a stroke can show: its rim, and the raggedness of that.
pub const FRINGE_METRES: f64 = 3.5;

/// A rectangle, grown by a radius. With no width, that is a line with round ends.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Shape {
    pub centre: DVec2,
    pub ahead: DVec2,
    /// Half of its size, ahead and across.
    pub half: DVec2,
    pub radius: f64,
}

impl Shape {
    pub fn line(from: DVec2, to: DVec2, radius: f64) -> Self {
        Self {
            centre: from.midpoint(to),
            ahead: (to - from).normalize_or(DVec2::X),
            half: DVec2::new(from.distance(to) / 2.0, 0.0),
            radius,
        }
    }

    /// A line through these points; one point makes a disc.
    pub fn band(points: &[[f64; 2]], radius: f64) -> impl Iterator<Item = Self> {
        let ends = points.iter().skip(usize::from(points.len() > 1));
        points
            .iter()
            .zip(ends)
            .map(move |(&from, &to)| Self::line(from.into(), to.into(), radius))
    }

    /// A rectangle whose corners are rounded by up to `radius`.
    pub fn rectangle(corner: DVec2, size: DVec2, radius: f64) -> Self {
        let radius = radius.min(size.min_element() / 2.0);
        Self {
            centre: corner + size / 2.0,
            ahead: DVec2::X,
            half: size / 2.0 - radius,
            radius,
        }
    }

    /// How far a place is ahead of its middle, and to the right.
    #[inline]
    pub fn local(&self, at: DVec2) -> DVec2 {
        DVec2::new(
            self.ahead.dot(at - self.centre),
            self.ahead.perp_dot(at - self.centre),
        )
    }

    /// The distance from its edge, which is negative inside it.
    #[inline]
    pub fn distance(&self, at: DVec2) -> f64 {
        (self.local(at).abs() - self.half).max(DVec2::ZERO).length() - self.radius
    }

    pub fn bounds(&self, margin: f64) -> [DVec2; 2] {
        let reach = self.ahead.abs() * self.half.x
            + self.ahead.perp().abs() * self.half.y
            + self.radius
            + margin;
        [self.centre - reach, self.centre + reach]
    }
}

/// What a stroke lays down. Later kinds lie on top.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum GroundLayer {
    Land,
    Chasm,
    Causeway,
    /// With its texture.
    Field(u16),
    Road(Ground),
    StartLine,
    Patch(Ground),
}

#[derive(Clone, Copy, Debug)]
pub struct Stroke {
    pub shape: Shape,
    pub layer: GroundLayer,
    /// On a road, the metres from the start to its middle.
    pub along: f32,
}

/// How a layer looks.
#[derive(Clone, Copy, Debug)]
pub struct Paint {
    pub texture: u16,
    pub rim: Colour,
    pub ragged: f32,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Wall {
    pub shape: Shape,
    /// The heights above the land of the cars that it stops.
    pub heights: [f64; 2],
}

/// A sloping piece of a viaduct, or a ramp.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Deck {
    pub shape: Shape,
    /// At its middle, and the rise for each metre ahead.
    pub height: f64,
    pub slope: f64,
    pub ground: Ground,
    /// Its sides and its lip slope down to the ground, so that no car is stopped by them.
    pub is_bevelled: bool,
}

impl Deck {
    /// Its floor at a place, and how far that is from its middle.
    fn floor(&self, at: DVec2) -> Option<(Floor, f64)> {
        let local = self.shape.local(at);
        let inside = (self.shape.half - local.abs()).min_element();
        if inside < 0.0 {
            return None;
        }
        let mut height = self.height + self.slope * local.x;
        if self.is_bevelled {
            height = height.min(BEVEL_SLOPE * inside);
        }
        let floor = Floor {
            ground: self.ground,
            height: height.max(0.0),
            slope: self.shape.ahead * self.slope,
        };
        Some((floor, local.x.abs()))
    }
}

pub struct Land {
    /// In the order of their layers.
    pub strokes: Bins<Stroke>,
    pub walls: Bins<Wall>,
    pub decks: Bins<Deck>,
    pub tiling: Option<Tiling>,
    /// With none, the land is level at 0.
    pub heightmap: Option<Heightmap>,
    /// As [`Arena::grip`].
    pub grip: f64,
}

impl Land {
    /// The height of the land itself, under any viaduct or ramp.
    pub fn elevation(&self, at: DVec2) -> f64 {
        (self.heightmap.as_ref()).map_or(0.0, |heightmap| heightmap.height(at))
    }
}

/// The topmost layer at a place, or `None` where there is no land. `margin` shrinks the land and
/// grows everything else.
pub fn layer_at(strokes: &Bins<Stroke>, at: DVec2, margin: f64) -> Option<GroundLayer> {
    let margin = |layer| {
        if matches!(layer, GroundLayer::Land | GroundLayer::Causeway) {
            -margin
        } else {
            margin
        }
    };
    let covers = |stroke: &&Stroke| {
        stroke.layer != GroundLayer::StartLine && stroke.shape.distance(at) < margin(stroke.layer)
    };
    let mut land = None;
    let mut top = None;
    for stroke in strokes.near(at, 0.0).filter(covers) {
        match stroke.layer {
            GroundLayer::Land | GroundLayer::Causeway => land = Some(GroundLayer::Land),
            GroundLayer::Chasm => land = None,
            layer => top = Some(layer),
        }
    }
    land.map(|land| top.unwrap_or(land))
}

impl Arena for Land {
    fn floor(&self, at: DVec2, height: f64) -> Floor {
        let decks = self.decks.near(at, 0.0).filter_map(|deck| deck.floor(at));
        let underfoot = decks.filter(|(floor, _)| floor.height <= height + STEP_METRES);
        // Of two decks, the upper; of two pieces of one, the nearer.
        let rank = |(floor, from_middle): &(Floor, f64)| floor.height - from_middle;
        if let Some((floor, _)) = underfoot.max_by(|a, b| rank(a).total_cmp(&rank(b))) {
            return floor;
        }

        let has_fallen = height < -STEP_METRES;
        if has_fallen {
            return Floor::NONE;
        }
        let ground = match (layer_at(&self.strokes, at, 0.0), &self.tiling) {
            (Some(GroundLayer::Road(ground) | GroundLayer::Patch(ground)), _) => Some(ground),
            (_, Some(tiling)) => tiling.ground(at),
            (Some(_), None) => Some(Ground::Grass),
            (None, None) => None,
        };
        match (ground, &self.heightmap) {
            (None, _) => Floor::NONE,
            (Some(ground), None) => Floor::level(ground),
            (Some(ground), Some(heightmap)) => {
                let sample = heightmap.sample(at);
                Floor {
                    height: sample.height,
                    slope: sample.slope,
                    ..Floor::level(ground)
                }
            }
        }
    }

    fn nearest_wall(&self, at: DVec2, height: f64, reach: f64) -> Option<DVec2> {
        let height = height - self.elevation(at);
        let mut nearest = None;
        let mut nearest_metres = reach;
        for wall in self.walls.near(at, reach) {
            if let Some((away, metres)) = wall.contact(at, height, nearest_metres) {
                nearest = Some(away * metres);
                nearest_metres = metres;
            }
        }
        nearest
    }

    fn has_terrain(&self) -> bool {
        self.heightmap.is_some()
    }

    fn grip(&self) -> f64 {
        self.grip
    }
}

impl Wall {
    /// One that no car jumps.
    pub fn tall(shape: Shape) -> Self {
        Self {
            shape,
            heights: [-1.0, 100.0],
        }
    }

    /// The direction and distance from it to a car, if it is within `reach` and stops cars at that height.
    #[inline]
    pub fn contact(&self, at: DVec2, height: f64, reach: f64) -> Option<(DVec2, f64)> {
        let Self { shape, heights } = self;
        let along = shape.local(at).x.clamp(-shape.half.x, shape.half.x);
        let away = at - shape.centre - shape.ahead * along;
        let metres = (away.length() - shape.radius).max(1e-3);
        if metres < reach && (heights[0]..heights[1]).contains(&height) {
            Some((away.normalize_or(shape.ahead.perp()), metres))
        } else {
            None
        }
    }
}
