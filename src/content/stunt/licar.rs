//! Converts the maps of Licar 1.0.
//!
//! Licar's z runs the other way, and its boxes are cut off at the edge of the grid.

use bevy::math::IVec3;

use super::{
    block::{Block, Facing, Material, Shape, Transform},
    map::{Blocks, Direction, Piece, Start, StuntMap},
};
use crate::content::{
    Error, Name, Result, Source,
    medals::{Measure, Medals},
};

const SIDE: i32 = 64;
const TICK_MS: f64 = 33.0;
const DIGITS: &[u8] = b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ@&";
const ENVIRONMENTS: [&str; 4] = ["meadow", "desert", "glacier", "neon"];

pub struct Import {
    pub maps: Vec<StuntMap>,
    pub replays_skipped: usize,
}

/// Reads one map record, or a data file of many.
pub fn import(source: &Source) -> Result<Import> {
    let text = source.text();
    let mut import = Import {
        maps: Vec::new(),
        replays_skipped: 0,
    };
    let mut start = 0;
    for record in text.split('#') {
        let end = start + record.len();
        let padding = if start == 0 {
            record.len() - record.trim_start().len()
        } else {
            0
        };
        // Free text before the first record may start with any letter.
        let is_preface = start == 0 && end < text.len() && !record.contains(';');
        match record.as_bytes().get(padding) {
            _ if is_preface => {}
            Some(b'M') => import.maps.push(
                Reader {
                    source,
                    text: &text[..end],
                    at: start + padding + 1,
                }
                .map()?,
            ),
            Some(b'R') => import.replays_skipped += 1,
            _ => {}
        }
        start = end + 1;
    }
    if import.maps.is_empty() {
        return Err(source
            .error("there is no Licar map here: a map record starts with `M`, a name and `;`"));
    }
    Ok(import)
}

struct Reader<'a> {
    source: &'a Source,
    /// The file, up to the end of this record.
    text: &'a str,
    at: usize,
}

/// The cell and block that the next box starts from. No block means erasing.
type Anchor = (IVec3, Option<Block>);

impl Reader<'_> {
    fn map(mut self) -> Result<StuntMap> {
        let mut map = self.header()?;
        let mut anchor = None;
        while let Some(comment) = self.text.as_bytes()[self.at..]
            .iter()
            .position(|&c| c == b':')
        {
            self.at += comment + 1;
            if self.take(b"e").is_some() {
                break;
            }
            self.entry(&mut map, &mut anchor)?;
        }
        Ok(map)
    }

    fn header(&mut self) -> Result<StuntMap> {
        let (title, _) = self.text[self.at..]
            .split_once(';')
            .ok_or_else(|| self.expected("a name that ends with `;`"))?;
        self.at += title.len() + 1;
        let mut ticks = 0.0;
        while let Some(digit) = self.take(&DIGITS[..10]) {
            ticks = ticks * 10.0 + digit as f64;
        }
        self.at += self.text[self.at..]
            .chars()
            .next()
            .map_or(0, char::len_utf8);
        // The gap may be a line end, which Windows makes two characters.
        if self.text[..self.at].ends_with('\r') {
            self.take(b"\n");
        }
        let environment = self
            .take(b"0123")
            .ok_or_else(|| self.expected("an environment from 0 to 3"))?;
        Ok(StuntMap {
            title: title.into(),
            about: "Imported from Licar.".into(),
            environment: Name::like(ENVIRONMENTS[environment]),
            tuning: Name::like("licar"),
            ground: Material::Concrete,
            walled: true,
            medals: (ticks > 0.0).then(|| Medals::from_good_run(Measure::Time, ticks * TICK_MS)),
            start: Some(start(IVec3::ZERO, Transform::default())),
            ..StuntMap::default()
        })
    }

    fn entry(&mut self, map: &mut StuntMap, anchor: &mut Option<Anchor>) -> Result<()> {
        let code_at = self.at;
        let code = self
            .text
            .as_bytes()
            .get(code_at)
            .copied()
            .filter(|&c| b"xfhm*".contains(&c) || shape(c).is_some());
        let code = code.ok_or_else(|| self.expected("the code of a block or command"))?;
        self.at += 1;
        let cell = IVec3::new(self.coordinate()?, self.coordinate()?, self.coordinate()?);
        let material = Material::ALL[self.take(b"0123").unwrap_or(0)];
        let transform = self.transform();
        match (code, *anchor) {
            (b'*', _) => map.start = Some(start(cell, transform)),
            (b'f' | b'h' | b'm', None) => {
                return Err(self.source.error_at(
                    code_at..self.at,
                    "this command needs a block before it to start from",
                ));
            }
            (b'f' | b'h' | b'm', _) if cell.min_element() == 0 => {}
            (b'm', Some((corner, _))) => {
                map.pieces
                    .extend(clipped(corner, cell).map(|(at, size)| Piece::Mirror {
                        at,
                        size,
                        across: vec![Direction::West, Direction::Down, Direction::South],
                    }))
            }
            (b'f' | b'h', Some((corner, block))) => {
                // The box covers its anchor, which then needs no piece of its own.
                if map.pieces.last() == cuboid(corner, IVec3::ONE, false, block).as_ref() {
                    map.pieces.pop();
                }
                map.pieces
                    .extend(cuboids(corner, cell, code == b'h', block));
            }
            _ => {
                let block = shape(code).map(|(shape, own)| Block {
                    shape,
                    material: own.unwrap_or(material),
                    transform,
                });
                *anchor = Some((cell, block));
                map.pieces.extend(cuboid(cell, IVec3::ONE, false, block));
            }
        }
        Ok(())
    }

    fn coordinate(&mut self) -> Result<i32> {
        let digit = self
            .take(DIGITS)
            .ok_or_else(|| self.expected("a coordinate (0-9, a-z, A-Z, @ or &)"))?;
        Ok(digit as i32)
    }

    fn transform(&mut self) -> Transform {
        let mut bits = 0;
        while let Some(index) = self.take(b"LIJ|-") {
            bits |= [1, 2, 3, 4, 8][index];
        }
        // Licar counts its turns anticlockwise.
        Transform {
            facing: Facing::ALL[(4 - (bits & 3)) % 4],
            ..Transform::from_index(bits)
        }
    }

    /// Moves past the next character if it is one of these, and says which.
    fn take(&mut self, choices: &[u8]) -> Option<usize> {
        let next = self.text.as_bytes().get(self.at)?;
        choices
            .iter()
            .position(|choice| choice == next)
            .inspect(|_| self.at += 1)
    }

    fn expected(&self, what: &str) -> Error {
        let found = self.text[self.at..]
            .chars()
            .next()
            .map_or("the end of the map".into(), |c| format!("{c:?}"));
        self.source.error_at(
            self.at..self.at + 1,
            format!("expected {what}, found {found}"),
        )
    }
}

/// The counterpart of a Licar block, and the material that it always has, if any.
fn shape(code: u8) -> Option<(Shape, Option<Material>)> {
    let shape = match code {
        b'=' | b'>' | b'o' => Shape::Full,
        b'-' | b'z' => Shape::Slab,
        b'^' | b'y' | b'V' => Shape::Ramp,
        b';' => Shape::HalfWall,
        b',' => Shape::Kerb,
        b'I' => Shape::Post,
        b'.' => Shape::Stub,
        b'/' => Shape::RampThreeQuarters,
        b'<' => Shape::RampLowerHalf,
        b'\'' => Shape::RampUpperHalf,
        b'_' => Shape::RampQuarter,
        b'|' => Shape::RampSteep,
        b'v' => Shape::RampTip,
        b')' => Shape::Scoop,
        b']' => Shape::ScoopLedge,
        b'}' => Shape::ScoopLedgeWall,
        b'(' => Shape::Brow,
        b'~' => Shape::Bump,
        b'A' => Shape::Corner,
        b'\\' => Shape::CornerNarrow,
        b'n' => Shape::CornerBulging,
        b'u' => Shape::CornerHollowed,
        b'+' | b'\t' => Shape::Checkpoint,
        b'!' => Shape::Finish,
        _ => return None,
    };
    let material = match code {
        b'>' | b'z' | b'y' => Some(Material::Accelerator),
        b'o' | b'V' => Some(Material::Fan),
        _ => None,
    };
    Some((shape, material))
}

/// Licar turns its start by rules of its own.
fn start(cell: IVec3, transform: Transform) -> Start {
    use Facing::{East, North, South, West};
    let facing = match (transform.flip, transform.facing) {
        (false, North) if transform.mirror => West,
        (false, North) | (true, South) => North,
        (false, South) => South,
        (false, West) | (true, North | East) => East,
        (false, East) | (true, West) => West,
    };
    Start {
        at: [cell.x, cell.y, SIDE - 1 - cell.z],
        facing,
        flip: transform.flip,
    }
}

/// The corner and size, in the game's frame, of the part of a Licar box that is on the grid.
fn clipped(corner: IVec3, size: IVec3) -> Option<([i32; 3], [i32; 3])> {
    let size = size.min(SIDE - corner);
    (size.min_element() > 0).then(|| {
        (
            [corner.x, corner.y, SIDE - corner.z - size.z],
            size.to_array(),
        )
    })
}

fn cuboid(corner: IVec3, size: IVec3, hollow: bool, block: Option<Block>) -> Option<Piece> {
    let (at, size) = clipped(corner, size)?;
    Some(match block {
        Some(block) => Piece::Block(Blocks {
            size,
            hollow,
            ..Blocks::single(at, block)
        }),
        None => Piece::Erase { at, size, hollow },
    })
}

/// A hollow box that leaves the grid is open on that side, so it becomes its walls.
fn cuboids(corner: IVec3, size: IVec3, hollow: bool, block: Option<Block>) -> Vec<Piece> {
    if !hollow || (corner + size).max_element() <= SIDE {
        return cuboid(corner, size, hollow, block).into_iter().collect();
    }
    let walls = IVec3::AXES.into_iter().flat_map(|axis| {
        let depth = axis * (size - 1);
        [corner, corner + depth].map(|corner| cuboid(corner, size - depth, false, block))
    });
    walls.flatten().collect()
}
