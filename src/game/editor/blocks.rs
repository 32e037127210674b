//! Edits to blocks: placing, painting, copying and pasting them.

use bevy::prelude::IVec3;

use super::state::{EditorIo, EditorState};
use crate::{
    content::stunt::block::{Block, Facing, Transform},
    world::stunt::{
        draft::{self, Cuboid},
        grid::cells_of,
    },
};

/// The most blocks that are copied, and rows of blocks that are painted, at a time.
const MAX_BLOCKS: usize = 5000;

/// A way to reorient the brush, or what is being pasted.
#[derive(Clone, Copy)]
pub(super) enum Reorient {
    Turn,
    Mirror,
    Flip,
}

impl Reorient {
    fn transform(self) -> Transform {
        match self {
            Self::Turn => Transform {
                facing: Facing::East,
                ..Transform::default()
            },
            Self::Mirror => Transform::reflection(0),
            Self::Flip => Transform::reflection(1),
        }
    }
}

impl EditorState {
    pub(super) fn cursor_cell(&self) -> Cuboid {
        (self.cursor, IVec3::ONE)
    }

    pub(super) fn selection_or_cursor(&self) -> Cuboid {
        self.selected_cells().unwrap_or(self.cursor_cell())
    }

    /// With no block, it empties the cells.
    pub(super) fn fill(&mut self, io: &mut EditorIo, cells: Cuboid, block: Option<Block>) {
        self.edit(io, |map| draft::fill(map, cells, block));
    }

    /// Gives the blocks in some cells the brush's material.
    pub(super) fn paint(&mut self, io: &mut EditorIo, cells: Cuboid) {
        let material = self.brush.material;
        let mut rows = draft::copy(&self.track().grid, cells);
        rows.retain(|(_, block)| block.material != material);
        rows.truncate(MAX_BLOCKS);
        for (_, block) in &mut rows {
            block.material = material;
        }
        let (corner, _) = cells;
        self.place_rows(io, corner, rows);
    }

    pub(super) fn copy(&mut self, io: &mut EditorIo) {
        let rows = draft::copy(&self.track().grid, self.selection_or_cursor());
        let count: usize = rows.iter().map(|((_, size), _)| size.x as usize).sum();
        if count == 0 {
            io.notices
                .toast("There are no blocks here to copy. Select some first.");
        } else if count > MAX_BLOCKS {
            io.notices.toast(format!(
                "That is past the limit of {MAX_BLOCKS} blocks at a time."
            ));
        } else {
            io.notices
                .toast(format!("Copied {count} blocks. Ctrl+V pastes them."));
            self.clipboard = rows;
        }
    }

    pub(super) fn paste(&mut self, io: &mut EditorIo) {
        self.is_pasting = false;
        self.place_rows(io, self.cursor, self.clipboard.clone());
    }

    /// Each block of the clipboard, and its cell counted from the clipboard's corner.
    pub(super) fn clipboard_blocks(&self) -> impl Iterator<Item = (IVec3, Block)> {
        self.clipboard.iter().flat_map(|&((corner, size), block)| {
            cells_of(corner, size).map(move |cell| (cell, block))
        })
    }

    pub(super) fn reorient(&mut self, way: Reorient) {
        let transform = way.transform();
        if !self.is_pasting {
            self.brush = self.brush.transformed(transform);
            return;
        }

        let mut blocks: Vec<_> = self.clipboard_blocks().collect();
        for (cell, block) in &mut blocks {
            *cell = transform.apply_to_cell(*cell);
            *block = block.transformed(transform);
        }
        let corner = blocks
            .iter()
            .map(|&(cell, _)| cell)
            .reduce(IVec3::min)
            .unwrap_or_default();
        self.clipboard.clear();
        for (cell, block) in blocks {
            self.clipboard.push(((cell - corner, IVec3::ONE), block));
        }
    }

    fn place_rows(&mut self, io: &mut EditorIo, origin: IVec3, rows: Vec<(Cuboid, Block)>) {
        self.edit(io, |map| {
            for ((corner, size), block) in rows {
                draft::fill(map, (origin + corner, size), Some(block));
            }
        });
    }
}
