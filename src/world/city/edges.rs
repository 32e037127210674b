//! The lines between solid cells and open ones, which are what a car hits.

use bevy::math::{DVec2, IVec2};

use super::cells::{CELLS_A_METRE, CHUNK, CHUNK_CELLS, Kind, Kinds, chunk_cells, index_in_chunk};
use crate::content::grid::rectangle;

/// Its two ends, in cells from its chunk's corner.
pub type Line = [IVec2; 2];

/// Long straight lines, so that a car slides along a wall and feels no cells. Beyond the chunk counts as open.
pub fn trace(cells: &[u32; CHUNK_CELLS], kinds: &Kinds) -> Vec<Line> {
    // Whether a cell is solid along its side that faces `towards`.
    let is_solid = |cell: IVec2, towards: IVec2| {
        cell.as_uvec2().max_element() < CHUNK as u32
            && kinds.is_solid(match kinds.list[cells[index_in_chunk(cell)] as usize] {
                Kind::Cut { is_sum, sides } => {
                    sides[usize::from(towards.dot(IVec2::new(1, if is_sum { 1 } else { -1 })) > 0)]
                }
                Kind::Stack(_) => cells[index_in_chunk(cell)],
            })
    };
    let mut steps: Vec<(IVec2, IVec2)> = Vec::new();
    for cell in rectangle(IVec2::ZERO, IVec2::splat(CHUNK + 1)) {
        for (across, along) in [(IVec2::X, IVec2::Y), (IVec2::Y, IVec2::X)] {
            if is_solid(cell, -across) != is_solid(cell - across, across) {
                steps.push((along, cell));
            }
        }
    }
    for (cell, &kind) in chunk_cells().zip(cells) {
        match kinds.list[kind as usize] {
            Kind::Cut { is_sum, sides } if kinds.is_solid(sides[0]) != kinds.is_solid(sides[1]) => {
                steps.push(if is_sum {
                    (IVec2::new(1, -1), cell + IVec2::Y)
                } else {
                    (IVec2::ONE, cell)
                });
            }
            _ => {}
        }
    }
    steps
        .sort_by_key(|&(along, start)| (along.to_array(), along.perp_dot(start), along.dot(start)));
    let runs = steps.chunk_by(|a, b| a.0 == b.0 && a.1 + a.0 == b.1);
    runs.map(|run| [run[0].1, run[0].1 + run[0].0 * run.len() as i32])
        .collect()
}

/// The way from the nearest point of a line to `point`, in metres from the chunk's corner.
pub fn away_from([from, to]: Line, point: DVec2) -> DVec2 {
    let [from, along] = [from, to - from].map(|cells| cells.as_dvec2() / f64::from(CELLS_A_METRE));
    point - from - along * ((point - from).dot(along) / along.length_squared()).clamp(0.0, 1.0)
}
