//! What shows the way: a minimap, and an arrow.

use arrayvec::ArrayVec;
use bevy::math::{DVec2, Vec2, Vec3Swizzles};

use crate::{content::Colour, world::route::Route};

/// Places on the minimap run from 0 to 1.
pub struct Guide<'a> {
    pub chart: &'a [[Vec2; 2]],
    /// The corners of the way to go.
    pub way: ArrayVec<Vec2, 64>,
    /// Each with its colour and size. The last is the player.
    pub dots: ArrayVec<(Vec2, Colour, f32), 24>,
    /// Clockwise from straight up, and its colour.
    pub arrow: Option<(f32, Colour)>,
    /// It goes at the bottom of the picture, since the car may be at the top.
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

/// A closed route as a few straight lines.
pub fn outline(route: &Route) -> Vec<[DVec2; 2]> {
    let mut corners = vec![0];
    for index in 1..route.points.len() {
        let turned = corners
            .last()
            .is_some_and(|&last| route.forward(last).dot(route.forward(index)) < 0.96);
        corners.extend(turned.then_some(index));
    }
    corners.push(0);
    corners
        .array_windows()
        .map(|ends| ends.map(|index| route.points[index].position.xz()))
        .collect()
}
