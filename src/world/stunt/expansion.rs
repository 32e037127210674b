//! Charges for the work of expanding a map's repeats and groups, without expanding them.
//!
//! This also finds groups that are missing, that contain themselves or that nest too deeply.

use std::collections::BTreeMap;

use crate::content::{
    Name, Result, Source,
    budget::{Budget, Item},
    error::suggestion,
    stunt::map::{Piece, StuntMap, piece_error},
};

const MAX_DEPTH: usize = 128;
/// What other pieces cost, as numbers of cells written.
const LIST_CELLS: f64 = 8.0;
const ROUTE_POINT_CELLS: f64 = 100.0;
const OBJECT_CELLS: f64 = 500.0;

pub fn charge(map: &StuntMap, source: &Source, budget: &Budget) -> Result<()> {
    let mut counter = Counter {
        map,
        source,
        piece: 0,
        groups: BTreeMap::new(),
    };
    for (index, piece) in map.pieces.iter().enumerate() {
        counter.piece = index;
        let work = counter.count(piece, 0)?;
        budget
            .charge(Item::CellWrite, work.cells)
            .and_then(|()| budget.charge(Item::RoadStep, work.road_steps))
            .map_err(|over| piece_error(source, index, None, over))?;
    }
    Ok(())
}

#[derive(Clone, Copy, Default)]
struct Work {
    cells: f64,
    road_steps: f64,
}

impl Work {
    fn cells(cells: f64) -> Self {
        Self {
            cells,
            road_steps: 0.0,
        }
    }
}

enum GroupWork {
    BeingCounted,
    Known(Work),
}

struct Counter<'a> {
    map: &'a StuntMap,
    source: &'a Source,
    /// The index of the outermost piece that is being counted.
    piece: usize,
    groups: BTreeMap<&'a Name, GroupWork>,
}

impl<'a> Counter<'a> {
    fn count(&mut self, piece: &'a Piece, depth: usize) -> Result<Work> {
        if depth > MAX_DEPTH {
            let message =
                format!("groups and repeats are nested more than {MAX_DEPTH} levels deep");
            return Err(piece_error(self.source, self.piece, None, message));
        }
        Ok(match piece {
            Piece::Block(blocks) => Work::cells(cells_in(blocks.size, blocks.hollow)),
            Piece::Erase { size, hollow, .. } => Work::cells(cells_in(*size, *hollow)),
            Piece::Mirror { size, across, .. } => {
                Work::cells(cells_in(*size, false) * across.len() as f64)
            }
            Piece::Repeat { times, pieces, .. } => {
                let once = self.count_list(pieces, depth)?;
                Work {
                    cells: once.cells * f64::from(*times),
                    road_steps: once.road_steps * f64::from(*times),
                }
            }
            Piece::Group { name, .. } => self.count_group(name, depth)?,
            Piece::Road(road) => Work {
                cells: OBJECT_CELLS,
                road_steps: road.steps.len() as f64,
            },
            Piece::Route(points) => {
                Work::cells(LIST_CELLS + ROUTE_POINT_CELLS * points.len() as f64)
            }
            Piece::Checkpoint(_) | Piece::Finish(_) | Piece::Prop(_) | Piece::Mover(_) => {
                Work::cells(OBJECT_CELLS)
            }
        })
    }

    fn count_list(&mut self, pieces: &'a [Piece], depth: usize) -> Result<Work> {
        let mut total = Work::cells(LIST_CELLS);
        for piece in pieces {
            let work = self.count(piece, depth + 1)?;
            total.cells += work.cells;
            total.road_steps += work.road_steps;
        }
        Ok(total)
    }

    fn count_group(&mut self, name: &'a Name, depth: usize) -> Result<Work> {
        match self.groups.get(name) {
            Some(GroupWork::Known(work)) => return Ok(*work),
            Some(GroupWork::BeingCounted) => {
                let message = format!("the group `{name}` contains itself");
                return Err(self.source.error_at_name(name, message));
            }
            None => {}
        }
        let Some(pieces) = self.map.groups.get(name) else {
            let hint = suggestion(name, self.map.groups.keys().map(|known| &**known));
            let message = format!("there is no group `{name}` in `groups`{hint}");
            return Err(self.source.error_at_name(name, message));
        };

        self.groups.insert(name, GroupWork::BeingCounted);
        let work = self.count_list(pieces, depth)?;
        self.groups.insert(name, GroupWork::Known(work));
        Ok(work)
    }
}

/// The cells of a box, or of its six walls. A small box takes longer to set up than to fill.
fn cells_in(size: [i32; 3], is_hollow: bool) -> f64 {
    let [x, y, z] = size.map(f64::from);
    let cells = if is_hollow {
        2.0 * (x * y + y * z + z * x)
    } else {
        x * y * z
    };
    cells + LIST_CELLS
}
