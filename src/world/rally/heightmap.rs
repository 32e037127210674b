//! The height of a rally's land: a square grid, read as a quadratic B-spline.
//!
//! The spline's slope has no steps, so a car feels no seams between the cells.

use bevy::math::{DVec2, IVec2};
use serde::Serialize;

use crate::content::grid::rectangle;

pub const CELL_METRES: f64 = 2.0;

#[derive(Serialize)]
pub struct Heightmap {
    /// The place of the north-west node.
    origin: DVec2,
    /// In nodes.
    size: IVec2,
    /// Row by row from the north, in metres.
    pub(super) heights: Vec<f32>,
}

/// The ground at one place.
#[derive(Clone, Copy, Debug, Default)]
pub struct GroundSample {
    pub height: f64,
    /// The rise for each metre east and south.
    pub slope: DVec2,
}

impl Heightmap {
    /// How many nodes cover these bounds.
    pub fn size_for([low, high]: [DVec2; 2]) -> IVec2 {
        ((high - low) / CELL_METRES).ceil().as_ivec2() + 1
    }

    /// Level ground between a least and a greatest corner.
    pub fn level(bounds: [DVec2; 2]) -> Self {
        let size = Self::size_for(bounds);
        Self {
            origin: bounds[0],
            size,
            heights: vec![0.0; size.element_product() as usize],
        }
    }

    pub fn bounds(&self) -> [DVec2; 2] {
        [self.origin, self.place(self.size - 1)]
    }

    pub fn highest(&self) -> f32 {
        self.heights.iter().copied().fold(0.0, f32::max)
    }

    pub fn height(&self, at: DVec2) -> f64 {
        self.sample(at).height
    }

    /// Beyond the grid, the ground is level at 0.
    pub fn sample(&self, at: DVec2) -> GroundSample {
        let in_cells = (at - self.origin) / CELL_METRES;
        let nearest = (in_cells + 0.5).as_ivec2();
        if nearest.min_element() < 1 || nearest.cmpge(self.size - 1).any() {
            return GroundSample::default();
        }

        let offset = in_cells - nearest.as_dvec2();
        let eastwards = SplineWeights::at(offset.x);
        let southwards = SplineWeights::at(offset.y);
        let mut sample = GroundSample::default();
        for row in 0..3 {
            let first = self.index(nearest + IVec2::new(-1, row as i32 - 1));
            for (column, &height) in self.heights[first..][..3].iter().enumerate() {
                let height = f64::from(height);
                sample.height += height * eastwards.value[column] * southwards.value[row];
                sample.slope.x += height * eastwards.slope[column] * southwards.value[row];
                sample.slope.y += height * eastwards.value[column] * southwards.slope[row];
            }
        }
        sample.slope /= CELL_METRES;
        sample
    }

    /// The index and the place of each node within some bounds.
    pub(super) fn nodes_within(
        &self,
        [low, high]: [DVec2; 2],
    ) -> impl Iterator<Item = (usize, DVec2)> + use<> {
        let Self { origin, size, .. } = *self;
        let first = ((low - origin) / CELL_METRES).floor().as_ivec2();
        let last = ((high - origin) / CELL_METRES).ceil().as_ivec2();
        rectangle(first.max(IVec2::ZERO), (last + 1).min(size)).map(move |node| {
            let index = (node.y * size.x + node.x) as usize;
            (index, origin + node.as_dvec2() * CELL_METRES)
        })
    }

    /// Replaces the height of each node, given its place and its old height.
    pub(super) fn reshape(&mut self, mut new_height: impl FnMut(DVec2, f64) -> f64) {
        for (index, at) in self.nodes_within(self.bounds()) {
            self.heights[index] = new_height(at, self.heights[index].into()) as f32;
        }
    }

    /// Lowers whatever rises faster than `steepest`, by the two passes of a chamfer transform.
    pub(super) fn limit_slopes(&mut self, steepest: f64) {
        let straight = (steepest * CELL_METRES) as f32;
        let diagonal = straight * std::f32::consts::SQRT_2;
        let columns = self.size.x as usize;
        // Reversing the list turns the grid half round, so one loop makes both passes.
        for _ in 0..2 {
            for index in columns + 1..self.heights.len() {
                let above = index - columns;
                let beside = self.heights[index - 1].min(self.heights[above]) + straight;
                let across = self.heights[above - 1].min(self.heights[above + 1]) + diagonal;
                self.heights[index] = self.heights[index].min(beside).min(across);
            }
            self.heights.reverse();
        }
    }

    fn index(&self, node: IVec2) -> usize {
        (node.y * self.size.x + node.x) as usize
    }

    fn place(&self, node: IVec2) -> DVec2 {
        self.origin + node.as_dvec2() * CELL_METRES
    }
}

/// How much three nodes in a line count towards the spline's value, and towards its slope.
struct SplineWeights {
    value: [f64; 3],
    slope: [f64; 3],
}

impl SplineWeights {
    /// `offset` is from the middle node, in cells, from -0.5 to 0.5.
    fn at(offset: f64) -> Self {
        let before = 0.5 - offset;
        let after = 0.5 + offset;
        Self {
            value: [
                0.5 * before * before,
                0.75 - offset * offset,
                0.5 * after * after,
            ],
            slope: [-before, -2.0 * offset, after],
        }
    }
}
