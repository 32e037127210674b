//! Ambient occlusion within one model, for each corner of its faces: how much of the model hangs over the space in front.
//!
//! It is looked up in a small height map of the model, as seen from above. So a fir darkens under each tier of its boughs.

use bevy::math::{Vec2, Vec3, Vec3Swizzles};

use crate::{render::car::for_each_front_face, scene::car::CarLook, world::model::Model};

const CELLS_PER_SIDE: usize = 32;
/// The map is read so many cells out from a face.
const PROBE_CELLS: [f32; 3] = [1.5, 3.0, 5.0];
/// What is less than so many cells above a corner may be its own face, and does not count.
const BIAS_CELLS: f32 = 2.0;
/// The occlusion where all of those places are covered.
const STRENGTH: f32 = 0.85;
const EYE: Vec3 = Vec3::new(0.0, 1e6, 0.0);

/// The greatest height of a model over each cell of a square round its origin.
pub struct OverhangMap {
    heights: [[f32; CELLS_PER_SIDE]; CELLS_PER_SIDE],
    cell_metres: f32,
}

impl OverhangMap {
    /// It leaves out the parts that move.
    pub fn new(model: &Model, look: &CarLook) -> Self {
        let radius = model.min.abs().max(model.max.abs()).xz().length().max(0.1);
        let mut map = Self {
            heights: [[f32::MIN; CELLS_PER_SIDE]; CELLS_PER_SIDE],
            cell_metres: 2.0 * radius / CELLS_PER_SIDE as f32,
        };
        for_each_front_face(model, look, EYE, |face| {
            if !face.polygon.moves {
                map.add(face.polygon.corners);
            }
        });
        map
    }

    /// From 0 in the open, to [`STRENGTH`].
    pub fn occlusion(&self, corner: Vec3, normal: Vec3) -> f32 {
        let outwards = normal.xz().normalize_or_zero() * self.cell_metres;
        let is_covered = |cells: &&f32| {
            let height = self
                .cell(corner.xz() + outwards * **cells)
                .map(|[x, z]| self.heights[z][x]);
            height.is_some_and(|height| height > corner.y + BIAS_CELLS * self.cell_metres)
        };
        let count = PROBE_CELLS.iter().filter(is_covered).count();
        STRENGTH * count as f32 / PROBE_CELLS.len() as f32
    }

    /// Marks the cells under a grid of points on a quad, which are no further apart than cells are.
    fn add(&mut self, [a, b, c, d]: [Vec3; 4]) {
        let steps = |edges: [Vec3; 2]| {
            let longer = edges[0].xz().length().max(edges[1].xz().length());
            ((longer / self.cell_metres) as usize + 1).min(2 * CELLS_PER_SIDE)
        };
        let columns = steps([b - a, c - d]);
        let rows = steps([d - a, c - b]);
        for row in 0..=rows {
            let share = row as f32 / rows as f32;
            let left = a + (d - a) * share;
            let step = (b + (c - b) * share - left) / columns as f32;
            for column in 0..=columns {
                let point = left + step * column as f32;
                if let Some([x, z]) = self.cell(point.xz()) {
                    self.heights[z][x] = self.heights[z][x].max(point.y);
                }
            }
        }
    }

    fn cell(&self, place: Vec2) -> Option<[usize; 2]> {
        let side = CELLS_PER_SIDE as f32;
        let in_cells = place / self.cell_metres + side / 2.0;
        let is_inside = in_cells.min_element() >= 0.0 && in_cells.max_element() < side;
        is_inside.then(|| in_cells.to_array().map(|cells| cells as usize))
    }
}
