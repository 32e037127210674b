//! Puts slabs into cells that already hold some, as for a deck over a street or a parapet on a deck.

use rustc_hash::FxHashMap;

use super::{
    cells::{CELLS_PER_METRE, CellKind, CellKinds, Slab},
    octagon::Coverage,
};
use crate::content::budget::{Budget, Item, OverBudget};

/// Slabs that replace only what is at their own heights.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Insert {
    /// The kind of a cell that holds just them.
    pub kind: u32,
    /// How much is also cleared above them, in cells.
    pub headroom: i32,
}

/// Works out each pairing of a cell and an insert once, and charges for it.
pub struct Stacker<'a> {
    budget: &'a Budget,
    known: FxHashMap<(u32, Insert), u32>,
}

impl<'a> Stacker<'a> {
    pub fn new(budget: &'a Budget) -> Self {
        Self {
            budget,
            known: FxHashMap::default(),
        }
    }

    /// What a cell of the kind `old` becomes, when an insert covers so much of it.
    pub fn cover(
        &mut self,
        kinds: &mut CellKinds,
        old: u32,
        insert: Insert,
        coverage: Coverage,
    ) -> Result<u32, OverBudget> {
        match (coverage, &kinds.list[old as usize]) {
            (Coverage::None, _) => Ok(old),
            (Coverage::Whole, CellKind::Stack(_)) => self.stack(kinds, old, insert),
            (Coverage::Whole, &CellKind::Cut { is_sum, sides }) => {
                let lower = self.stack(kinds, sides[0], insert)?;
                let higher = self.stack(kinds, sides[1], insert)?;
                Ok(kinds.cut(lower, is_sum, 1, higher))
            }
            (Coverage::Half { is_sum, side }, _) => {
                let under = kinds.sides(old, is_sum)[side];
                let new = self.stack(kinds, under, insert)?;
                Ok(kinds.cut(old, is_sum, side, new))
            }
        }
    }

    /// `old` is not a cut cell.
    fn stack(
        &mut self,
        kinds: &mut CellKinds,
        old: u32,
        insert: Insert,
    ) -> Result<u32, OverBudget> {
        if let Some(&known) = self.known.get(&(old, insert)) {
            return Ok(known);
        }
        let headroom = insert.headroom as f32 / CELLS_PER_METRE;
        let slabs = merge(kinds.slabs(old), kinds.slabs(insert.kind), headroom);
        self.budget.charge(Item::StackedSlab, slabs.len() as f64)?;
        let kind = kinds.stack(&slabs);
        self.known.insert((old, insert), kind);
        Ok(kind)
    }
}

/// The new slabs, between what is left of the old ones below and above. Both lists run from the bottom up.
fn merge(old: &[Slab], new: &[Slab], headroom: f32) -> Vec<Slab> {
    let (Some(lowest), Some(highest)) = (new.first(), new.last()) else {
        return old.to_vec();
    };
    let cleared = lowest.bottom..highest.top + headroom;

    let below = old.iter().filter(|slab| slab.bottom < cleared.start);
    let below = below.map(|slab| Slab {
        top: slab.top.min(cleared.start),
        deck: slab.deck.filter(|_| slab.top <= cleared.start),
        ..*slab
    });
    let above = old.iter().filter(|slab| slab.top > cleared.end);
    let above = above.map(|slab| Slab {
        bottom: slab.bottom.max(cleared.end),
        ..*slab
    });
    below.chain(new.iter().copied()).chain(above).collect()
}
