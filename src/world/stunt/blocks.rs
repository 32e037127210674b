//! The visible surface of one chunk of blocks: hidden faces dropped, and the rest merged.

use bevy::math::{IVec3, Vec3};

use super::{
    grid::{CHUNK, CHUNK_CELLS, Grid, place_in_chunk},
    shapes::{Facet, SIDES, solid},
};
use crate::content::stunt::block::{CELL, Material};

const BOTTOM: usize = 4;

/// Quads in metres, each with its material.
pub fn surface(grid: &Grid, corner: IVec3) -> Vec<([Vec3; 4], Material)> {
    let mut shown = Vec::new();
    for (cell, block) in grid.blocks_in_chunk(corner) {
        let facets = solid(block)
            .facets
            .iter()
            .filter(|facet| !is_hidden(grid, cell, facet));
        shown.extend(facets.map(|facet| (facet.key, block.material, cell, facet)));
    }
    shown.sort_by_key(|&(key, material, ..)| (key, material));

    let mut quads = Vec::new();
    let mut waiting = Waiting {
        corner,
        cells: [false; CHUNK_CELLS],
    };
    for alike in shown.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        alike
            .iter()
            .for_each(|&(_, _, cell, _)| waiting.cells[place_in_chunk(cell)] = true);
        for &(_, material, cell, facet) in alike {
            if waiting.has(cell) {
                quads.push((waiting.take_sheet(cell, facet), material));
            }
        }
    }
    quads
}

fn is_hidden(grid: &Grid, cell: IVec3, facet: &Facet) -> bool {
    let Some((side, own)) = facet.side else {
        return false;
    };
    let behind = |neighbour| {
        let cover = solid(neighbour).covers[(side + 3) % 6];
        own[0] & !cover[0] == 0 && own[1] & !cover[1] == 0
    };
    (side == BOTTOM && cell.y == 0) || grid.get(cell + SIDES[side]).is_some_and(behind)
}

/// The cells of a chunk that hold one kind of facet, not yet merged.
struct Waiting {
    corner: IVec3,
    cells: [bool; CHUNK_CELLS],
}

impl Waiting {
    fn has(&self, cell: IVec3) -> bool {
        (cell - self.corner)
            .as_uvec3()
            .cmplt(CHUNK.as_uvec3())
            .all()
            && self.cells[place_in_chunk(cell)]
    }

    /// Grows a facet as far as it goes along one edge and then the other, and takes those cells.
    fn take_sheet(&mut self, mut start: IVec3, facet: &Facet) -> [Vec3; 4] {
        let steps = facet.runs.map(Option::unwrap_or_default);
        let mut counts = [1, 1];
        for edge in (0..2).filter(|&edge| facet.runs[edge].is_some()) {
            let (step, across, breadth) = (steps[edge], steps[1 - edge], counts[1 - edge]);
            let has_row = |first: IVec3| (0..breadth).all(|i| self.has(first + across * i));
            while has_row(start - step) {
                start -= step;
            }
            while has_row(start + step * counts[edge]) {
                counts[edge] += 1;
            }
        }
        for (i, j) in (0..counts[0]).flat_map(|i| (0..counts[1]).map(move |j| (i, j))) {
            self.cells[place_in_chunk(start + steps[0] * i + steps[1] * j)] = false;
        }
        let [first, second] = [0, 1].map(|edge| steps[edge] * (counts[edge] - 1));
        let cells = [start, start + first, start + first + second, start + second];
        [0, 1, 2, 3].map(|i| (cells[i].as_vec3() + facet.corners[i]) * CELL.as_vec3())
    }
}
