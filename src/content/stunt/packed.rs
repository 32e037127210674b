//! The compact binary form of a map.
//!
//! Single blocks are taken out of the map and stored a field at a time, each place as a step from
//! the last, so that like values stand together and deflate well. The rest stays RON.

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
};

#[derive(Default, Serialize, Deserialize)]
struct Packed {
    rest: String,
    /// How many single blocks stand before each piece of the rest.
    runs: Vec<u32>,
    /// The steps in x, y and z, then the shapes, materials and transforms; each deflated by itself.
    columns: [Vec<u8>; 6],
}

pub fn pack(map: &Map) -> Result<Vec<u8>> {
    let (mut rest, mut packed) = (map.clone(), Packed::default());
    if let Map::Stunt(map) = &mut rest {
        take_out_single_blocks(map, &mut packed);
    }
    packed.rest = ron_options().to_string(&rest).map_err(Error::new)?;
    packed.columns = packed.columns.map(|column| deflate(&column));
    FORMAT.seal(&packed)
}

fn take_out_single_blocks(map: &mut StuntMap, packed: &mut Packed) {
    let (mut last, mut run) = ([0; 3], 0);
    for piece in std::mem::take(&mut map.pieces) {
        let inside = |at: [i32; 3]| (0..3).all(|axis| (0..map.size[axis]).contains(&at[axis]));
        match piece {
            Piece::Block(blocks)
                if blocks == Blocks::single(blocks.at, blocks.block()) && inside(blocks.at) =>
            {
                let [x, y, z] = [0, 1, 2]
                    .map(|axis| (blocks.at[axis] - last[axis]).rem_euclid(map.size[axis]) as u8);
                let row = [
                    x,
                    y,
                    z,
                    blocks.shape as u8,
                    blocks.material as u8,
                    blocks.block().transform.index() as u8,
                ];
                packed
                    .columns
                    .iter_mut()
                    .zip(row)
                    .for_each(|(column, value)| column.push(value));
                (last, run) = (blocks.at, run + 1);
            }
            other => {
                packed.runs.push(std::mem::take(&mut run));
                map.pieces.push(other);
            }
        }
    }
}

pub fn unpack(source: &Source) -> Result<Map> {
    let Packed {
        rest,
        runs,
        columns,
    } = FORMAT.open(source)?;
    let [x, y, z, shapes, materials, transforms] = columns.map(|column| inflate(source, &column));
    let columns = [x?, y?, z?, shapes?, materials?, transforms?];
    if columns[0].len() > MAX_BLOCKS {
        return Err(source.error(format!(
            "the map has more than the limit of {MAX_BLOCKS} blocks"
        )));
    }
    let mut map = match Source::new(format!("{} (unpacked)", source.label), rest).parse()? {
        Map::Stunt(map) => map,
        other => return Ok(other),
    };
    if runs.len() != map.pieces.len()
        || columns
            .iter()
            .any(|column| column.len() != columns[0].len())
    {
        return Err(source.error("this packed map is malformed: its lists differ in length"));
    }
    let mut at = [0; 3];
    let mut singles = (0..columns[0].len()).map(|index| {
        let [x, y, z, shape, material, transform] =
            columns.each_ref().map(|column| usize::from(column[index]));
        at = [0, 1, 2].map(|axis| (at[axis] + [x, y, z][axis] as i32) % map.size[axis]);
        let (Some(&shape), Some(&material)) = (Shape::ALL.get(shape), Material::ALL.get(material))
        else {
            return Err(source.error(format!(
                "block {} has an unknown shape or material",
                index + 1
            )));
        };
        Ok(Piece::Block(Blocks::single(
            at,
            Block {
                shape,
                material,
                transform: Transform::from_index(transform),
            },
        )))
    });
    let mut pieces = Vec::new();
    for (run, other) in runs.into_iter().zip(std::mem::take(&mut map.pieces)) {
        pieces.extend(singles.by_ref().take(run as usize).chain([Ok(other)]));
    }
    map.pieces = pieces.into_iter().chain(singles).collect::<Result<_>>()?;
    Ok(Map::Stunt(map))
}
