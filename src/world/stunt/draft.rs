//! A stunt map that is being edited. Every change can be undone, and leaves the pieces that it does not touch as they are.

use bevy::math::IVec3;

use super::grid::{Grid, cells_of};
use crate::content::{
    Result, Source,
    map::Map,
    outline::Outline,
    patch::{Patch, rewrite},
    stunt::{
        block::Block,
        map::{Blocks, Piece, StuntMap},
    },
};

#[derive(Clone, Debug)]
pub struct Draft {
    pub map: StuntMap,
    /// For each step, the changes that reverse it when applied from the last to the first.
    undo_stack: Vec<Vec<Change>>,
    redo_stack: Vec<Vec<Change>>,
}

/// A splice: puts `pieces` in place of the `count` pieces from `start`.
#[derive(Clone, Debug)]
struct Change {
    start: usize,
    count: usize,
    pieces: Vec<Piece>,
    /// New values for all the fields but `pieces`, if any of them differs.
    fields: Option<Box<StuntMap>>,
}

impl Change {
    /// The smallest change that turns `new` back into `old`. It leaves `new` as it was.
    fn reversing(mut old: StuntMap, new: &mut StuntMap) -> Self {
        let mut before = std::mem::take(&mut old.pieces);
        let after = std::mem::take(&mut new.pieces);
        let is_same = |(a, b): &(&Piece, &Piece)| a == b;
        let start = before.iter().zip(&after).take_while(is_same).count();
        let from_the_end = before[start..]
            .iter()
            .rev()
            .zip(after[start..].iter().rev());
        let same_at_end = from_the_end.take_while(is_same).count();

        let change = Self {
            start,
            count: after.len() - start - same_at_end,
            pieces: before.drain(start..before.len() - same_at_end).collect(),
            fields: (old != *new).then(|| Box::new(old)),
        };
        new.pieces = after;
        change
    }

    /// Returns the change that reverses it.
    fn apply(self, map: &mut StuntMap) -> Self {
        let count = self.pieces.len();
        let pieces = map
            .pieces
            .splice(self.start..self.start + self.count, self.pieces)
            .collect();
        let fields = self.fields.map(|mut fields| {
            std::mem::swap(&mut fields.pieces, &mut map.pieces);
            std::mem::swap(&mut *fields, map);
            fields
        });
        Self {
            start: self.start,
            count,
            pieces,
            fields,
        }
    }
}

impl Draft {
    pub fn new(map: StuntMap) -> Self {
        Self {
            map,
            undo_stack: Vec::new(),
            redo_stack: Vec::new(),
        }
    }

    /// Makes a change, unless it changes nothing or `check` refuses it. `joins` makes it part of the last step.
    pub fn edit<T>(
        &mut self,
        joins: bool,
        change: impl FnOnce(&mut StuntMap),
        check: impl FnOnce(&StuntMap) -> Result<T>,
    ) -> Result<Option<T>> {
        let mut new = self.map.clone();
        change(&mut new);
        if new == self.map {
            return Ok(None);
        }
        let checked = check(&new)?;
        let old = std::mem::replace(&mut self.map, new);
        let reverse = Change::reversing(old, &mut self.map);

        self.redo_stack.clear();
        match self.undo_stack.last_mut() {
            Some(step) if joins => step.push(reverse),
            _ => self.undo_stack.push(vec![reverse]),
        }
        Ok(Some(checked))
    }

    /// Returns whether there was anything to undo, or to do again.
    pub fn undo(&mut self, is_redo: bool) -> bool {
        let (from, to) = if is_redo {
            (&mut self.redo_stack, &mut self.undo_stack)
        } else {
            (&mut self.undo_stack, &mut self.redo_stack)
        };
        let Some(step) = from.pop() else { return false };
        let changes = step.into_iter().rev();
        to.push(changes.map(|change| change.apply(&mut self.map)).collect());
        true
    }
}

/// The least cell and the size of a box of cells.
pub type Cuboid = (IVec3, IVec3);

/// The box that a `Block` or `Erase` piece writes to.
fn box_of(piece: &Piece) -> Option<Cuboid> {
    match piece {
        Piece::Block(Blocks { at, size, .. }) | Piece::Erase { at, size, .. } => {
            Some(((*at).into(), (*size).into()))
        }
        _ => None,
    }
}

/// Whether a piece may read or write cells anywhere.
fn is_compound(piece: &Piece) -> bool {
    matches!(
        piece,
        Piece::Repeat { .. } | Piece::Mirror { .. } | Piece::Group { .. }
    )
}

/// Fills a box with a block, or empties it. The pieces that it wholly hides are removed.
pub fn fill(map: &mut StuntMap, (corner, size): Cuboid, block: Option<Block>) {
    let overlaps = |piece: &Piece| match box_of(piece) {
        Some((at, own)) => (at.cmplt(corner + size) & corner.cmplt(at + own)).all(),
        None => is_compound(piece),
    };
    let is_within = |piece: &Piece| {
        box_of(piece)
            .is_some_and(|(at, own)| (at.cmpge(corner) & (at + own).cmple(corner + size)).all())
    };
    // A mirror copies what was there before it, so nothing before a compound piece may be removed.
    let first = map
        .pieces
        .iter()
        .rposition(is_compound)
        .map_or(0, |last| last + 1);
    let end = map
        .pieces
        .iter()
        .rposition(overlaps)
        .map_or(map.pieces.len(), |last| last + 1);
    let mut kept: Vec<Piece> = map
        .pieces
        .drain(first..end)
        .filter(|piece| !is_within(piece))
        .collect();

    let at = corner.into();
    let size = size.into();
    if let Some(block) = block {
        kept.push(Piece::Block(Blocks {
            size,
            ..Blocks::single(at, block)
        }));
    } else if first > 0 || kept.iter().any(overlaps) {
        kept.push(Piece::Erase {
            at,
            size,
            hollow: false,
        });
    }
    map.pieces.splice(first..first, kept);
}

/// The blocks in a box, as rows that run east, counted from its corner.
pub fn copy(grid: &Grid, (corner, size): Cuboid) -> Vec<(Cuboid, Block)> {
    let mut rows: Vec<(Cuboid, Block)> = Vec::new();
    for (cell, block) in
        cells_of(corner, size).filter_map(|cell| Some((cell - corner, grid.get(cell)?)))
    {
        match rows.last_mut() {
            Some(((start, size), last)) if *last == block && *start + IVec3::X * size.x == cell => {
                size.x += 1
            }
            _ => rows.push(((cell, IVec3::ONE), block)),
        }
    }
    rows
}

/// Tidy RON: a line for each piece, and for each step of a road.
pub fn to_ron(map: &StuntMap) -> Result<String> {
    let text = Map::Stunt(map.clone()).to_ron()?;
    let whole = Outline::of(&text).unwrap_or_default();
    let pieces = whole
        .field("pieces")
        .into_iter()
        .flat_map(|pieces| &pieces.parts);

    let mut patch = Patch::default();
    for steps in pieces.filter_map(|piece| piece.field("steps")) {
        let lines: String = steps
            .parts
            .iter()
            .map(|step| format!("            {},\n", &text[step.span.clone()]))
            .collect();
        patch.replace(steps.span.clone(), format!("[\n{lines}        ]"));
    }
    Ok(patch.apply(&text).into_owned())
}

/// The text of a map that was `old` when it was read from `text`, with its comments and layout kept.
pub fn revise(text: &str, old: &StuntMap, new: &StuntMap) -> Result<String> {
    let revised = rewrite(text, &to_ron(old)?, &to_ron(new)?)?;
    let source = Source::new("the edited map", revised.as_bytes());
    match source.parse()? {
        Map::Stunt(map) if map == *new => Ok(revised),
        _ => Err(source
            .error("it would not read back the same, so it was not saved; save a copy instead")),
    }
}
