//! The compact binary form of a map.
//!
//! A stunt map's single blocks are taken out of it and stored in columns, one for each field, with each place delta
//! coded against the last. Like values then stand together, and deflate well. The rest of the map stays RON.

use std::mem;

use serde::{Deserialize, Serialize};

use super::{
    block::{Block, Material, Shape, Transform},
    map::{Blocks, MAX_BLOCKS, Piece, StuntMap},
};
use crate::content::{
    Error, Result, Source,
    map::Map,
    sealed::{Format, deflate, inflate},
    source::ron_options,
};

pub const ENDING: &str = "odmap";
pub const FORMAT: Format = Format {
    noun: "packed map",
    magic: *b"ODMP",
    version: 1,
    max_body_mib: 16,
};

/// A single block is one byte in each column: its steps in x, y and z, then its shape, material and transform.
const COLUMNS: usize = 6;
type Row = [u8; COLUMNS];
type Cell = [i32; 3];

#[derive(Default, Serialize, Deserialize)]
struct Packed {
    /// The map without its single blocks, as RON.
    rest: String,
    /// How many single blocks stand before each piece of the rest.
    run_lengths: Vec<u32>,
    /// Each is deflated by itself.
    columns: [Vec<u8>; COLUMNS],
}

pub fn pack(map: &Map) -> Result<Vec<u8>> {
    let mut rest = map.clone();
    let mut packed = Packed::default();
    if let Map::Stunt(map) = &mut rest {
        take_out_single_blocks(map, &mut packed);
    }
    packed.rest = ron_options().to_string(&rest).map_err(Error::new)?;
    packed.columns = packed.columns.map(|column| deflate(&column));
    FORMAT.seal(&packed)
}

fn take_out_single_blocks(map: &mut StuntMap, packed: &mut Packed) {
    let mut previous = [0; 3];
    let mut run_length = 0;
    for piece in mem::take(&mut map.pieces) {
        match piece {
            Piece::Block(blocks) if is_single_on_grid(&blocks, map.size) => {
                let row = encode(&blocks, previous, map.size);
                for (column, byte) in packed.columns.iter_mut().zip(row) {
                    column.push(byte);
                }
                previous = blocks.at;
                run_length += 1;
            }
            other => {
                packed.run_lengths.push(run_length);
                run_length = 0;
                map.pieces.push(other);
            }
        }
    }
}

fn is_single_on_grid(blocks: &Blocks, grid_size: [i32; 3]) -> bool {
    let is_on_grid = (0..3).all(|axis| (0..grid_size[axis]).contains(&blocks.at[axis]));
    is_on_grid && *blocks == Blocks::single(blocks.at, blocks.block())
}

/// Steps wrap round the grid, which is at most 256 cells a side, so each fits in a byte.
fn encode(blocks: &Blocks, previous: Cell, grid_size: [i32; 3]) -> Row {
    let step = |axis: usize| (blocks.at[axis] - previous[axis]).rem_euclid(grid_size[axis]) as u8;
    [
        step(0),
        step(1),
        step(2),
        blocks.shape as u8,
        blocks.material as u8,
        blocks.block().transform.index() as u8,
    ]
}

/// `None` if the shape or the material is unknown.
fn decode(row: Row, previous: Cell, grid_size: [i32; 3]) -> Option<Blocks> {
    let [steps @ .., shape, material, transform] = row;
    let at = [0, 1, 2].map(|axis| (previous[axis] + i32::from(steps[axis])) % grid_size[axis]);
    let block = Block {
        shape: *Shape::ALL.get(usize::from(shape))?,
        material: *Material::ALL.get(usize::from(material))?,
        transform: Transform::from_index(usize::from(transform)),
    };
    Some(Blocks::single(at, block))
}

pub fn unpack(source: &Source) -> Result<Map> {
    let mut packed: Packed = FORMAT.unseal(source)?.decode()?;
    for column in &mut packed.columns {
        *column = inflate(source, column)?;
    }
    if packed.columns[0].len() > MAX_BLOCKS {
        return Err(source.error(format!(
            "the map has more than the limit of {MAX_BLOCKS} blocks"
        )));
    }

    let label = format!("{} (unpacked)", source.label);
    let mut map = Source::new(label, mem::take(&mut packed.rest)).parse()?;
    if let Map::Stunt(map) = &mut map {
        put_back_single_blocks(map, &packed).map_err(|message| source.error(message))?;
    }
    Ok(map)
}

/// The columns of `packed` must have been inflated.
fn put_back_single_blocks(map: &mut StuntMap, packed: &Packed) -> std::result::Result<(), String> {
    let count = packed.columns[0].len();
    let is_ragged = packed.columns.iter().any(|column| column.len() != count);
    if is_ragged || packed.run_lengths.len() != map.pieces.len() {
        return Err("this packed map is malformed: its lists differ in length".into());
    }

    let mut singles = Vec::with_capacity(count);
    let mut previous = [0; 3];
    for index in 0..count {
        let row = packed.columns.each_ref().map(|column| column[index]);
        let blocks = decode(row, previous, map.size)
            .ok_or_else(|| format!("block {} has an unknown shape or material", index + 1))?;
        previous = blocks.at;
        singles.push(blocks);
    }

    let mut singles = singles.into_iter().map(Piece::Block);
    let others = mem::take(&mut map.pieces);
    for (&run_length, other) in packed.run_lengths.iter().zip(others) {
        map.pieces
            .extend(singles.by_ref().take(run_length as usize));
        map.pieces.push(other);
    }
    map.pieces.extend(singles);
    Ok(())
}
