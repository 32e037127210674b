//! Navigation aids: the minimap, the direction arrow, and a taxi's destination.

use arrayvec::ArrayVec;
use bevy::math::{DVec2, Vec2, Vec3Swizzles};

use crate::{content::Colour, world::route::Route};

const MAX_PATH_CORNERS: usize = 64;
const MAX_DOTS: usize = 24;
/// An outline has a corner wherever the route has turned by this much: about 16 degrees.
const CORNER_COSINE: f64 = 0.96;

/// Minimap coordinates run from 0 to 1.
pub struct Guide<'a> {
    /// The minimap's roads, as line segments. With none, no aid is drawn.
    pub chart: &'a [[Vec2; 2]],
    /// The corners of the path to the destination.
    pub way: ArrayVec<Vec2, MAX_PATH_CORNERS>,
    /// Markers on the minimap: position, colour and size. The last is the player.
    pub dots: ArrayVec<(Vec2, Colour, f32), MAX_DOTS>,
    /// The arrow's angle, clockwise from straight up, and its colour.
    pub arrow: Option<(f32, Colour)>,
    /// Whether the arrow goes at the bottom of the picture, since the car may be at the top.
    pub is_arrow_low: bool,
    /// The dollars that finish the shift, until they have been earned.
    pub target: Option<u32>,
    /// Where the fare is going, the seconds that they have left, and the chain of tips.
    pub ride: Option<(&'a str, u32, u32)>,
}

impl<'a> Guide<'a> {
    pub fn new(chart: &'a [[Vec2; 2]]) -> Self {
        Self {
            chart,
            way: ArrayVec::new(),
            dots: ArrayVec::new(),
            arrow: None,
            is_arrow_low: false,
            target: None,
            ride: None,
        }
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
    corners.push(0);

    corners
        .array_windows()
        .map(|ends| ends.map(|index| route.points[index].position.xz()))
        .collect()
}
