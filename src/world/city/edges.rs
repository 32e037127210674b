//! Contour tracing: the lines between solid cells and open ones, which are what a car hits.
//!
//! Each side or diagonal of a cell that has solid on one hand alone is a unit edge. Edges that
//! continue each other are joined, so that a car slides along a wall and feels no cells.

use bevy::math::{DVec2, IVec2};

use super::cells::{
    CELLS_PER_METRE, CHUNK, CHUNK_CELLS, CellKind, CellKinds, chunk_cells, index_in_chunk,
};
use crate::content::grid::rectangle;

/// Its two ends, in cells from its chunk's corner.
pub type Line = [IVec2; 2];

struct UnitEdge {
    start: IVec2,
    along: IVec2,
}

/// The outlines of a chunk's solid cells. Everything beyond the chunk counts as open.
pub fn trace(cells: &[u32; CHUNK_CELLS], kinds: &CellKinds) -> Vec<Line> {
    // Whether a cell is solid along its side that faces `towards`.
    let is_solid = |cell: IVec2, towards: IVec2| {
        if cell.as_uvec2().max_element() >= CHUNK as u32 {
            return false;
        }
        let mut kind = cells[index_in_chunk(cell)];
        if let CellKind::Cut { is_sum, sides } = kinds.list[kind as usize] {
            let to_higher_side = IVec2::new(1, if is_sum { 1 } else { -1 });
            kind = sides[usize::from(towards.dot(to_higher_side) > 0)];
        }
        kinds.is_solid(kind)
    };

    let mut edges = Vec::new();
    for cell in rectangle(IVec2::ZERO, IVec2::splat(CHUNK + 1)) {
        for (across, along) in [(IVec2::X, IVec2::Y), (IVec2::Y, IVec2::X)] {
            if is_solid(cell, -across) != is_solid(cell - across, across) {
                edges.push(UnitEdge { start: cell, along });
            }
        }
    }
    for (cell, &kind) in chunk_cells().zip(cells) {
        if let CellKind::Cut { is_sum, sides } = kinds.list[kind as usize]
            && kinds.is_solid(sides[0]) != kinds.is_solid(sides[1])
        {
            edges.push(if is_sum {
                UnitEdge {
                    start: cell + IVec2::Y,
                    along: IVec2::new(1, -1),
                }
            } else {
                UnitEdge {
                    start: cell,
                    along: IVec2::ONE,
                }
            });
        }
    }
    join(edges)
}

fn join(mut edges: Vec<UnitEdge>) -> Vec<Line> {
    // By direction, then by the line that they lie on, then along that line.
    edges.sort_by_key(|&UnitEdge { start, along }| {
        (along.to_array(), along.perp_dot(start), along.dot(start))
    });
    edges
        .chunk_by(|a, b| a.along == b.along && a.start + a.along == b.start)
        .map(|run| [run[0].start, run[0].start + run[0].along * run.len() as i32])
        .collect()
}

/// The vector from the nearest point of a line to `point`, which is in metres from the chunk's corner.
pub fn away_from([from, to]: Line, point: DVec2) -> DVec2 {
    let [from, along] =
        [from, to - from].map(|cells| cells.as_dvec2() / f64::from(CELLS_PER_METRE));
    let t = (point - from).dot(along) / along.length_squared();
    point - from - along * t.clamp(0.0, 1.0)
}
