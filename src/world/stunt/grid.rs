//! The cells of a stunt map, stored in chunks that exist only where there are blocks.

use bevy::math::IVec3;

use crate::content::stunt::block::{Block, Material, Shape, Transform};

/// A chunk's size in cells: a cube of 32 m.
pub const CHUNK: IVec3 = IVec3::new(8, 16, 8);
pub const CHUNK_CELLS: usize = 1024;

#[derive(Clone, Debug)]
pub struct Grid {
    pub size: IVec3,
    /// How many cells hold a block.
    pub blocks: usize,
    /// The number of chunks along each axis.
    span: IVec3,
    /// Each cell is 0 if it is empty, or else a block as `encode` gives it.
    chunks: Vec<Option<Box<[u16; CHUNK_CELLS]>>>,
}

impl Grid {
    pub fn new(size: IVec3) -> Self {
        let span = (size + CHUNK - 1) / CHUNK;
        Self {
            size,
            blocks: 0,
            span,
            chunks: vec![None; span.element_product() as usize],
        }
    }

    pub fn contains(&self, cell: IVec3) -> bool {
        cell.as_uvec3().cmplt(self.size.as_uvec3()).all()
    }

    /// The block in a cell, which may lie outside the grid.
    pub fn get(&self, cell: IVec3) -> Option<Block> {
        if !self.contains(cell) {
            return None;
        }
        decode(self.chunks[self.chunk_of(cell)].as_ref()?[index_in_chunk(cell)])
    }

    /// Fills or empties a cell inside the grid.
    pub fn set(&mut self, cell: IVec3, block: Option<Block>) {
        let chunk = self.chunk_of(cell);
        if block.is_none() && self.chunks[chunk].is_none() {
            return;
        }
        let cells = self.chunks[chunk].get_or_insert_with(|| Box::new([0; CHUNK_CELLS]));
        let code = &mut cells[index_in_chunk(cell)];
        self.blocks += usize::from(block.is_some());
        self.blocks -= usize::from(*code != 0);
        *code = block.map_or(0, encode);
    }

    /// The least cell of each chunk that has held a block.
    pub fn chunks(&self) -> impl Iterator<Item = IVec3> {
        cells_of(IVec3::ZERO, self.span)
            .zip(&self.chunks)
            .filter(|(_, cells)| cells.is_some())
            .map(|(chunk, _)| chunk * CHUNK)
    }

    pub fn blocks_in_chunk(&self, corner: IVec3) -> impl Iterator<Item = (IVec3, Block)> {
        let codes = self.chunks[self.chunk_of(corner)]
            .iter()
            .flat_map(|cells| cells.iter().enumerate());
        codes.filter_map(move |(index, &code)| {
            let block = decode(code)?;
            Some((corner + cell_in_chunk(index as i32), block))
        })
    }

    pub fn iter(&self) -> impl Iterator<Item = (IVec3, Block)> {
        self.chunks()
            .flat_map(|corner| self.blocks_in_chunk(corner))
    }

    /// How many chunks the grid has room for.
    pub fn chunk_count(&self) -> usize {
        self.chunks.len()
    }

    /// The index of the chunk that holds a cell.
    pub fn chunk_of(&self, cell: IVec3) -> usize {
        (((cell.y >> 4) * self.span.z + (cell.z >> 3)) * self.span.x + (cell.x >> 3)) as usize
    }
}

pub fn index_in_chunk(cell: IVec3) -> usize {
    ((cell.y & 15) << 6 | (cell.z & 7) << 3 | cell.x & 7) as usize
}

fn cell_in_chunk(index: i32) -> IVec3 {
    IVec3::new(index & 7, index >> 6, (index >> 3) & 7)
}

/// Every cell of a box, with x changing fastest and y slowest.
pub fn cells_of(corner: IVec3, size: IVec3) -> impl Iterator<Item = IVec3> {
    (0..size.y).flat_map(move |y| {
        (0..size.z).flat_map(move |z| (0..size.x).map(move |x| corner + IVec3::new(x, y, z)))
    })
}

/// Eight bits of shape, counted from 1, four of material and four of transform.
fn encode(block: Block) -> u16 {
    (block.shape as u16 + 1) << 8 | (block.material as u16) << 4 | block.transform.index() as u16
}

fn decode(code: u16) -> Option<Block> {
    let code = usize::from(code);
    let shape = Shape::ALL[(code >> 8).checked_sub(1)?];
    Some(Block {
        shape,
        material: Material::ALL[(code >> 4) & 15],
        transform: Transform::from_index(code & 15),
    })
}
