//! Navigation aids: the minimap, the direction arrow, and a taxi's destination.

use arrayvec::ArrayVec;
use bevy::math::{DVec2, Vec2, Vec3Swizzles};

use crate::{
    content::Colour,
    world::{city::convex::ConvexPolygon, route::Route},
};

const MAX_PATH_CORNERS: usize = 64;
const MAX_DOTS: usize = 32;
/// An outline has a corner wherever the route has turned by this much: about 16 degrees.
const CORNER_COSINE: f64 = 0.96;

/// Minimap coordinates run from 0 to 1.
pub struct Guide<'a> {
    /// The minimap's roads, as line segments.
    pub chart: &'a [[Vec2; 2]],
    /// A map that follows the car, in place of those lines.
    pub moving_map: Option<MovingMap<'a>>,
    /// The corners of the path to the destination.
    pub way: ArrayVec<Vec2, MAX_PATH_CORNERS>,
    /// Markers on the minimap. The last is the player.
    pub dots: ArrayVec<Dot, MAX_DOTS>,
    pub arrow: Option<Arrow>,
    /// Whether the arrow goes at the bottom of the picture, since the car may be at the top.
    pub is_arrow_low: bool,
    /// The dollars that finish the shift, until they have been earned.
    pub target: Option<u32>,
    pub ride: Option<RideInfo<'a>>,
}

/// A window on a map that is too large to show whole. It turns, so that ahead is up.
#[derive(Clone, Copy)]
pub struct MovingMap<'a> {
    pub background: Colour,
    pub areas: &'a [MapArea],
    /// The place on the ground that is in its middle.
    pub centre: DVec2,
    pub forward: DVec2,
    /// How much ground it shows from side to side.
    pub span_metres: f64,
}

/// A patch of ground of one colour, in metres.
#[derive(Clone)]
pub struct MapArea {
    pub outline: ConvexPolygon,
    pub colour: Colour,
    /// A circle that holds it.
    centre: DVec2,
    radius: f64,
}

impl MapArea {
    pub fn new(outline: ConvexPolygon, colour: Colour) -> Self {
        let centre = outline.middle();
        let distances = outline.corners.iter().map(|corner| corner.distance(centre));
        Self {
            radius: distances.fold(0.0, f64::max),
            centre,
            outline,
            colour,
        }
    }
}

impl MovingMap<'_> {
    /// Where a place on the ground is on the minimap.
    pub fn locate(&self, at: DVec2) -> DVec2 {
        let offset = (at - self.centre) / self.span_metres;
        DVec2::new(offset.dot(self.forward.perp()), -offset.dot(self.forward)) + 0.5
    }

    /// The areas that may show.
    pub fn areas_in_view(&self) -> impl Iterator<Item = &MapArea> {
        self.areas.iter().filter(|area| {
            let from_middle = (self.locate(area.centre) - 0.5).abs().max_element();
            from_middle < 0.5 + area.radius / self.span_metres
        })
    }
}

pub struct Dot {
    pub at: Vec2,
    pub colour: Colour,
    pub size: f32,
}

#[derive(Clone, Copy)]
pub struct Arrow {
    /// In radians, clockwise from straight up.
    pub angle: f32,
    pub colour: Colour,
}

/// The fare who is in the taxi.
pub struct RideInfo<'a> {
    pub destination: &'a str,
    /// How much of the fare's time is left, from 1 to 0.
    pub patience: f32,
    /// How many tips have been earned in a row.
    pub tip_chain: u32,
}

impl<'a> Guide<'a> {
    pub fn new(chart: &'a [[Vec2; 2]]) -> Self {
        Self {
            chart,
            moving_map: None,
            way: ArrayVec::new(),
            dots: ArrayVec::new(),
            arrow: None,
            is_arrow_low: false,
            target: None,
            ride: None,
        }
    }

    /// With no minimap, no aid is drawn.
    pub fn has_minimap(&self) -> bool {
        !self.chart.is_empty() || self.moving_map.is_some()
    }

    pub fn add_dot(&mut self, at: Vec2, colour: Colour, size: f32) {
        self.dots.push(Dot { at, colour, size });
    }
}

/// Simplifies a closed route to a few straight lines, each given by its ends on the ground.
pub fn outline(route: &Route) -> Vec<[DVec2; 2]> {
    let mut corners = vec![0];
    let mut last_corner = 0;
    for index in 1..route.points.len() {
        if route.forward(last_corner).dot(route.forward(index)) < CORNER_COSINE {
            corners.push(index);
            last_corner = index;
        }
    }
    corners.push(route.ahead(route.points.len(), 0));

    corners
        .array_windows()
        .map(|ends| ends.map(|index| route.points[index].position.xz()))
        .collect()
}
