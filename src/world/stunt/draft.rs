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
    /// Each step is the changes that take it back, from the last; and those that do it again.
    done: Vec<Vec<Change>>,
    undone: Vec<Vec<Change>>,
}

/// Puts `pieces` in place of `count` from `start`, and sets all the other fields.
#[derive(Clone, Debug)]
struct Change {
    start: usize,
    count: usize,
    pieces: Vec<Piece>,
    fields: Option<Box<StuntMap>>,
}

impl Change {
    /// Returns the change that takes it back.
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
            done: Vec::new(),
            undone: Vec::new(),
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
        let mut old = std::mem::replace(&mut self.map, new);
        let (mut before, after) = (
            std::mem::take(&mut old.pieces),
            std::mem::take(&mut self.map.pieces),
        );
        let start = before
            .iter()
            .zip(&after)
            .take_while(|(a, b)| a == b)
            .count();
        let same_end = before[start..]
            .iter()
            .rev()
            .zip(after[start..].iter().rev())
            .take_while(|(a, b)| a == b)
            .count();
        let pieces = before.drain(start..before.len() - same_end).collect();
        let back = Change {
            start,
            count: after.len() - start - same_end,
            pieces,
            fields: (old != self.map).then(|| old.into()),
        };
        self.map.pieces = after;
        self.undone.clear();
        match self.done.last_mut().filter(|_| joins) {
            Some(step) => step.push(back),
            None => self.done.push(vec![back]),
        }
        Ok(Some(checked))
    }

    /// Returns whether there was anything to undo, or to do again.
    pub fn undo(&mut self, is_redo: bool) -> bool {
        let (from, to) = if is_redo {
            (&mut self.undone, &mut self.done)
        } else {
            (&mut self.done, &mut self.undone)
        };
        let Some(step) = from.pop() else { return false };
        to.push(
            step.into_iter()
                .rev()
                .map(|change| change.apply(&mut self.map))
                .collect(),
        );
        true
    }
}

/// The least cell and the size of a box of cells.
pub type Cuboid = (IVec3, IVec3);

/// The cells that a piece writes to, where that is plain; `None` for one that writes to none.
fn reach(piece: &Piece) -> Option<Cuboid> {
    match piece {
        Piece::Block(Blocks { at, size, .. }) | Piece::Erase { at, size, .. } => {
            Some(((*at).into(), (*size).into()))
        }
        Piece::Repeat { .. } | Piece::Mirror { .. } | Piece::Group { .. } => {
            Some((IVec3::splat(-1000), IVec3::splat(3000)))
        }
        _ => None,
    }
}

/// Fills a box with a block, or empties it. The pieces that it wholly hides go.
pub fn fill(map: &mut StuntMap, (corner, size): Cuboid, block: Option<Block>) {
    let overlaps = |piece: &Piece| {
        reach(piece)
            .is_some_and(|(at, own)| (at.cmplt(corner + size) & corner.cmplt(at + own)).all())
    };
    let is_within = |piece: &Piece| {
        reach(piece)
            .is_some_and(|(at, own)| (at.cmpge(corner) & (at + own).cmple(corner + size)).all())
    };
    // A mirror copies what was there before it, so nothing before one may go.
    let first = map
        .pieces
        .iter()
        .rposition(|piece| reach(piece).is_some_and(|(at, _)| at.x == -1000))
        .map_or(0, |last| last + 1);
    let end = map
        .pieces
        .iter()
        .rposition(overlaps)
        .map_or(map.pieces.len(), |last| last + 1);
    let kept: Vec<Piece> = map
        .pieces
        .drain(first..end)
        .filter(|piece| !is_within(piece))
        .collect();
    let (at, size) = (corner.into(), size.into());
    let piece = match block {
        Some(block) => Some(Piece::Block(Blocks {
            size,
            ..Blocks::single(at, block)
        })),
        None => (first > 0 || kept.iter().any(overlaps)).then_some(Piece::Erase {
            at,
            size,
            hollow: false,
        }),
    };
    map.pieces
        .splice(first..first, kept.into_iter().chain(piece));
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
    let (text, mut patch) = (Map::Stunt(map.clone()).to_ron()?, Patch::default());
    let whole = Outline::of(&text).unwrap_or_default();
    for steps in whole
        .field("pieces")
        .iter()
        .flat_map(|pieces| &pieces.parts)
        .filter_map(|piece| piece.field("steps"))
    {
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
