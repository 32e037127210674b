//! Frontages: the straight stretches of wall between corners. The full picture fits a whole number of shops to each,
//! so that no sign is cut.
//!
//! They come from the chunks' outlines. Where two lines of those meet end to end, or lie on each other inside a
//! building, their ends coincide. So dropping every pair of equal ends leaves just the corners.

use std::ops::Range;

use bevy::math::IVec2;

use super::{
    cells::{CHUNK, Edge, Grid},
    edges::Line,
};
use crate::content::grid::rectangle;

#[derive(Default)]
pub struct Frontages {
    /// Sorted. Each frontage has two, one after the other.
    corners: Vec<WallPoint>,
}

/// A point of a wall, in cells.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct WallPoint {
    /// Which of [`Edge::ALL`] the wall runs along.
    pub edge: u8,
    /// The wall's x, z, x + z or x - z, whichever is constant.
    pub plane: i32,
    /// The point's z if the wall's x is constant, and otherwise its x.
    pub along: i32,
}

impl WallPoint {
    fn new(at: IVec2, direction: IVec2) -> Self {
        let (edge, plane, along) = match direction.signum().to_array() {
            [0, _] => (Edge::X, at.x, at.y),
            [_, 0] => (Edge::Z, at.y, at.x),
            [x, z] if x == z => (Edge::Difference, at.x - at.y, at.x),
            _ => (Edge::Sum, at.x + at.y, at.x),
        };
        Self {
            edge: edge as u8,
            plane,
            along,
        }
    }
}

impl Frontages {
    /// `outlines` has the lines of each of the grid's distinct chunks.
    pub fn new(grid: &Grid, outlines: &[Vec<Line>]) -> Self {
        let mut ends = Vec::new();
        for (chunk, place) in rectangle(IVec2::ZERO, grid.span).zip(&grid.places) {
            for &[from, to] in &outlines[place.chunk as usize] {
                ends.extend([from, to].map(|end| WallPoint::new(chunk * CHUNK + end, to - from)));
            }
        }
        ends.sort_unstable();
        let unpaired = ends
            .chunk_by(PartialEq::eq)
            .filter(|same| same.len() % 2 == 1);
        Self {
            corners: unpaired.map(|same| same[0]).collect(),
        }
    }

    /// The values of `along` in the frontage that has the cell-long stretch of wall that starts at this point.
    pub fn around(&self, point: WallPoint) -> Option<Range<i32>> {
        let after = self.corners.partition_point(|corner| *corner <= point);
        (after % 2 == 1).then(|| self.corners[after - 1].along..self.corners[after].along)
    }
}
