//! The visible surface of one chunk of blocks, by hidden-face removal and greedy meshing.
//!
//! A facet that a neighbouring block covers is dropped. The rest are grouped by shape and material,
//! and each group is merged into rectangles: one grows along its first edge as far as it can, and
//! then along its second.

use bevy::math::{IVec3, Vec3};

use super::{
    grid::{CHUNK, CHUNK_CELLS, Grid, index_in_chunk},
    shapes::{Facet, SIDES, solid},
};
use crate::content::stunt::block::{CELL, Material};

/// The index of the underside in [`SIDES`].
const BOTTOM: usize = 4;

pub struct BlockQuad {
    /// In metres. A triangle repeats its last corner.
    pub corners: [Vec3; 4],
    pub material: Material,
}

struct VisibleFacet {
    /// Facets with the same key can merge.
    key: (u32, Material),
    cell: IVec3,
    facet: &'static Facet,
}

/// The quads of the chunk whose least cell is `corner`.
pub fn surface(grid: &Grid, corner: IVec3) -> Vec<BlockQuad> {
    let mut visible = Vec::new();
    for (cell, block) in grid.blocks_in_chunk(corner) {
        for facet in &solid(block).facets {
            if !is_hidden(grid, cell, facet) {
                let key = (facet.key, block.material);
                visible.push(VisibleFacet { key, cell, facet });
            }
        }
    }
    visible.sort_by_key(|visible| visible.key);

    let mut quads = Vec::new();
    let mut unmerged = MergeMask {
        corner,
        cells: [false; CHUNK_CELLS],
    };
    for group in visible.chunk_by(|a, b| a.key == b.key) {
        let (_, material) = group[0].key;
        for visible in group {
            unmerged.cells[index_in_chunk(visible.cell)] = true;
        }
        for visible in group {
            if unmerged.has(visible.cell) {
                let corners = unmerged.take_rectangle(visible.cell, visible.facet);
                quads.push(BlockQuad { corners, material });
            }
        }
    }
    quads
}

fn is_hidden(grid: &Grid, cell: IVec3, facet: &Facet) -> bool {
    let Some((side, own)) = facet.side else {
        return false;
    };
    if side == BOTTOM && cell.y == 0 {
        return true;
    }
    grid.get(cell + SIDES[side]).is_some_and(|neighbour| {
        let opposite = (side + 3) % 6;
        let cover = solid(neighbour).covers[opposite];
        own[0] & !cover[0] == 0 && own[1] & !cover[1] == 0
    })
}

/// The cells of a chunk that hold a facet of one group which is not yet part of a rectangle.
struct MergeMask {
    corner: IVec3,
    cells: [bool; CHUNK_CELLS],
}

impl MergeMask {
    fn has(&self, cell: IVec3) -> bool {
        let offset = (cell - self.corner).as_uvec3();
        offset.cmplt(CHUNK.as_uvec3()).all() && self.cells[index_in_chunk(cell)]
    }

    /// Grows a rectangle from the facet in `start`, clears its cells, and returns its corners.
    fn take_rectangle(&mut self, mut start: IVec3, facet: &Facet) -> [Vec3; 4] {
        let steps = facet.runs.map(Option::unwrap_or_default);
        let mut counts = [1, 1];
        for edge in (0..2).filter(|&edge| facet.runs[edge].is_some()) {
            let step = steps[edge];
            let across = steps[1 - edge];
            let breadth = counts[1 - edge];
            let has_row = |first: IVec3| (0..breadth).all(|i| self.has(first + across * i));
            while has_row(start - step) {
                start -= step;
            }
            while has_row(start + step * counts[edge]) {
                counts[edge] += 1;
            }
        }

        for i in 0..counts[0] {
            for j in 0..counts[1] {
                self.cells[index_in_chunk(start + steps[0] * i + steps[1] * j)] = false;
            }
        }

        let [first, second] = [0, 1].map(|edge| steps[edge] * (counts[edge] - 1));
        let cells = [start, start + first, start + first + second, start + second];
        [0, 1, 2, 3].map(|i| (cells[i].as_vec3() + facet.corners[i]) * CELL.as_vec3())
    }
}
