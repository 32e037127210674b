//! Converts the maps of Licar 1.0.
//!
//! A data file is a list of records with `#` between them. A map's record is `M`, its name, `;`, its target time and
//! its environment, and then its entries. An entry is `:`, the code of a block or a command, three coordinates, and an
//! optional material and transform. Any text between entries is a comment.
//!
//! Licar's z runs the other way, and its boxes are cut off at the edge of the grid.

use std::ops::Range;

use bevy::math::IVec3;

use super::{
    block::{Block, Facing, Material, Shape, Transform},
    map::{Blocks, Direction, Piece, Start, StuntMap},
};
use crate::content::{
    Error, Name, Result, Source,
    library::file_names::has_ending,
    medals::{Measure, Medals},
};

/// How many cells Licar's grid has along each axis.
const GRID_SIDE: i32 = 64;
const TICK_MS: f64 = 33.0;
/// A coordinate is one digit of base 64.
const DIGITS: &[u8] = b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ@&";
const ENVIRONMENTS: [&str; 4] = ["meadow", "desert", "glacier", "neon"];
/// The letters of a transform, and the bits that each sets: one, two or three quarter turns, a mirror and a flip.
const TRANSFORM_LETTERS: &[u8] = b"LIJ|-";
const TRANSFORM_BITS: [usize; 5] = [1, 2, 3, 4, 8];
const TURN_MASK: usize = 3;

pub struct Import {
    pub maps: Vec<StuntMap>,
    pub replays_skipped: usize,
}

/// Whether a file is meant to be Licar's, even if it has mistakes.
pub fn recognises(source: &Source) -> bool {
    let starts_like_a_map = |record: &str| {
        let Some((name, rest)) = record.trim_start().split_once(';') else {
            return false;
        };
        name.starts_with('M') && rest.starts_with(|c: char| c.is_ascii_digit())
    };
    let text = source.text();
    let is_binary = text.contains('\0');
    has_ending(&source.label, &["licar"]) || (!is_binary && text.split('#').any(starts_like_a_map))
}

/// Reads one map record, or a data file of many.
pub fn import(source: &Source) -> Result<Import> {
    let text = source.text();
    let mut import = Import {
        maps: Vec::new(),
        replays_skipped: 0,
    };
    for record in records(&text) {
        match text.as_bytes()[record.clone()].first() {
            Some(b'M') => {
                let parser = Parser {
                    source,
                    text: &text[..record.end],
                    position: record.start + 1,
                };
                import.maps.push(parser.map()?);
            }
            Some(b'R') => import.replays_skipped += 1,
            _ => {}
        }
    }

    if import.maps.is_empty() {
        let message = "there is no Licar map here: a map record starts with `M`, a name and `;`";
        return Err(source.error(message));
    }
    Ok(import)
}

/// Where each record is in the text.
fn records(text: &str) -> Vec<Range<usize>> {
    let mut records = Vec::new();
    let mut start = text.len() - text.trim_start().len();
    for record in text.trim_start().split('#') {
        records.push(start..start + record.len());
        start += record.len() + 1;
    }

    // Free text before the first record may start with any letter, but has no `;`.
    if records.len() > 1 && !text[records[0].clone()].contains(';') {
        records.remove(0);
    }
    records
}

/// Reads one map's record.
struct Parser<'a> {
    source: &'a Source,
    /// The file, up to the end of this record.
    text: &'a str,
    /// The offset of the next byte to read.
    position: usize,
}

/// What an entry's code asks for.
#[derive(Clone, Copy)]
enum Command {
    /// Sets one cell, and makes it the anchor.
    Place(Counterpart),
    /// Empties one cell, and makes it the anchor.
    Erase,
    /// Repeats the anchor through a box.
    Fill { hollow: bool },
    /// Reflects a box that starts at the anchor.
    Mirror,
    /// Puts the car's start in a cell.
    Start,
}

impl Command {
    fn from_code(code: u8) -> Option<Self> {
        match code {
            b'x' => Some(Self::Erase),
            b'f' => Some(Self::Fill { hollow: false }),
            b'h' => Some(Self::Fill { hollow: true }),
            b'm' => Some(Self::Mirror),
            b'*' => Some(Self::Start),
            _ => counterpart(code).map(Self::Place),
        }
    }
}

/// The cell that was set last, from which a box starts.
#[derive(Clone, Copy)]
struct Anchor {
    cell: IVec3,
    /// `None` if the cell was emptied.
    block: Option<Block>,
}

impl Parser<'_> {
    fn map(mut self) -> Result<StuntMap> {
        let mut map = self.header()?;
        let mut anchor = None;
        while self.skip_to_next_entry() {
            let is_end_mark = self.take(b"e").is_some();
            if is_end_mark {
                break;
            }
            self.entry(&mut map, &mut anchor)?;
        }
        Ok(map)
    }

    fn header(&mut self) -> Result<StuntMap> {
        let (title, _) = self.text[self.position..]
            .split_once(';')
            .ok_or_else(|| self.expected("a name that ends with `;`"))?;
        self.position += title.len() + 1;

        let mut target_ticks = 0.0;
        while let Some(digit) = self.take(&DIGITS[..10]) {
            target_ticks = target_ticks * 10.0 + digit as f64;
        }
        let medals = if target_ticks > 0.0 {
            Some(Medals::from_good_run(Measure::Time, target_ticks * TICK_MS))
        } else {
            None
        };

        // Any one character ends the time. It may be a line end, which Windows makes two.
        let separator = self.peek();
        self.position += separator.map_or(0, char::len_utf8);
        if separator == Some('\r') {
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
            medals,
            start: Some(start(IVec3::ZERO, Transform::default())),
            ..StuntMap::default()
        })
    }

    /// Moves past a comment and the `:` that ends it. Returns false if there are no more entries.
    fn skip_to_next_entry(&mut self) -> bool {
        let Some(comment_length) = self.text[self.position..].find(':') else {
            return false;
        };
        self.position += comment_length + 1;
        true
    }

    fn entry(&mut self, map: &mut StuntMap, anchor: &mut Option<Anchor>) -> Result<()> {
        let entry_start = self.position;
        let command = self.command()?;
        // A cell, or for a box its size.
        let vector = IVec3::new(self.coordinate()?, self.coordinate()?, self.coordinate()?);
        let material = Material::ALL[self.take(b"0123").unwrap_or(0)];
        let transform = self.transform();

        let last_anchor = *anchor;
        let box_anchor = || {
            last_anchor.ok_or_else(|| {
                let message = "this command needs a block before it to start from";
                self.source.error_at(entry_start..self.position, message)
            })
        };
        let pieces = &mut map.pieces;
        match command {
            Command::Place(counterpart) => {
                let block = Block {
                    shape: counterpart.shape,
                    material: counterpart.fixed_material.unwrap_or(material),
                    transform,
                };
                *anchor = Some(set_cell(pieces, vector, Some(block)));
            }
            Command::Erase => *anchor = Some(set_cell(pieces, vector, None)),
            Command::Fill { hollow } => fill(pieces, box_anchor()?, vector, hollow),
            Command::Mirror => mirror(pieces, box_anchor()?.cell, vector),
            Command::Start => map.start = Some(start(vector, transform)),
        }
        Ok(())
    }

    fn command(&mut self) -> Result<Command> {
        let code = self.text.as_bytes().get(self.position);
        let command = code
            .and_then(|&code| Command::from_code(code))
            .ok_or_else(|| self.expected("the code of a block or command"))?;
        self.position += 1;
        Ok(command)
    }

    fn coordinate(&mut self) -> Result<i32> {
        let digit = self
            .take(DIGITS)
            .ok_or_else(|| self.expected("a coordinate (0-9, a-z, A-Z, @ or &)"))?;
        Ok(digit as i32)
    }

    fn transform(&mut self) -> Transform {
        let mut bits = 0;
        while let Some(index) = self.take(TRANSFORM_LETTERS) {
            bits |= TRANSFORM_BITS[index];
        }
        // Licar counts its turns anticlockwise.
        let clockwise_turns = (4 - (bits & TURN_MASK)) % 4;
        Transform {
            facing: Facing::ALL[clockwise_turns],
            ..Transform::from_index(bits)
        }
    }

    fn peek(&self) -> Option<char> {
        self.text[self.position..].chars().next()
    }

    /// Moves past the next character if it is one of these, and says which.
    fn take(&mut self, choices: &[u8]) -> Option<usize> {
        let next = self.text.as_bytes().get(self.position)?;
        let index = choices.iter().position(|choice| choice == next)?;
        self.position += 1;
        Some(index)
    }

    fn expected(&self, what: &str) -> Error {
        let found = match self.peek() {
            Some(c) => format!("{c:?}"),
            None => "the end of the map".into(),
        };
        self.source.error_at(
            self.position..self.position + 1,
            format!("expected {what}, found {found}"),
        )
    }
}

/// What one of Licar's blocks becomes.
#[derive(Clone, Copy)]
struct Counterpart {
    shape: Shape,
    /// Accelerators and fans are blocks of their own in Licar, and materials here.
    fixed_material: Option<Material>,
}

fn counterpart(code: u8) -> Option<Counterpart> {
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
    let fixed_material = match code {
        b'>' | b'z' | b'y' => Some(Material::Accelerator),
        b'o' | b'V' => Some(Material::Fan),
        _ => None,
    };
    Some(Counterpart {
        shape,
        fixed_material,
    })
}

/// Licar turns the car's start by other rules than its blocks.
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
        at: [cell.x, cell.y, GRID_SIDE - 1 - cell.z],
        facing,
        flip: transform.flip,
    }
}

fn set_cell(pieces: &mut Vec<Piece>, cell: IVec3, block: Option<Block>) -> Anchor {
    add_box(pieces, cell, IVec3::ONE, Filling::solid(block));
    Anchor { cell, block }
}

fn fill(pieces: &mut Vec<Piece>, anchor: Anchor, size: IVec3, hollow: bool) {
    if size.min_element() == 0 {
        return;
    }
    let Anchor { cell, block } = anchor;

    // The box covers its anchor, which then needs no piece of its own.
    if pieces.last() == box_piece(cell, IVec3::ONE, Filling::solid(block)).as_ref() {
        pieces.pop();
    }

    let leaves_the_grid = (cell + size).max_element() > GRID_SIDE;
    if hollow && leaves_the_grid {
        // It is open where it is cut off, so it becomes those of its six walls that are on the grid.
        for axis in IVec3::AXES {
            let to_far_wall = axis * (size - 1);
            let wall_size = size - to_far_wall;
            add_box(pieces, cell, wall_size, Filling::solid(block));
            add_box(pieces, cell + to_far_wall, wall_size, Filling::solid(block));
        }
    } else {
        add_box(pieces, cell, size, Filling { block, hollow });
    }
}

fn mirror(pieces: &mut Vec<Piece>, corner: IVec3, size: IVec3) {
    if let Some(GridBox { at, size }) = clip(corner, size) {
        pieces.push(Piece::Mirror {
            at,
            size,
            across: vec![Direction::West, Direction::Down, Direction::South],
        });
    }
}

/// What a box is filled with.
#[derive(Clone, Copy)]
struct Filling {
    /// `None` erases.
    block: Option<Block>,
    hollow: bool,
}

impl Filling {
    fn solid(block: Option<Block>) -> Self {
        Self {
            block,
            hollow: false,
        }
    }
}

fn add_box(pieces: &mut Vec<Piece>, corner: IVec3, size: IVec3, filling: Filling) {
    if let Some(piece) = box_piece(corner, size, filling) {
        pieces.push(piece);
    }
}

/// `None` if none of the box is on the grid.
fn box_piece(corner: IVec3, size: IVec3, filling: Filling) -> Option<Piece> {
    let GridBox { at, size } = clip(corner, size)?;
    let hollow = filling.hollow;
    Some(match filling.block {
        Some(block) => Piece::Block(Blocks {
            size,
            hollow,
            ..Blocks::single(at, block)
        }),
        None => Piece::Erase { at, size, hollow },
    })
}

/// A box of cells along this game's axes.
struct GridBox {
    at: [i32; 3],
    size: [i32; 3],
}

/// The part of a Licar box that is on the grid.
fn clip(corner: IVec3, size: IVec3) -> Option<GridBox> {
    let size = size.min(GRID_SIDE - corner);
    if size.min_element() <= 0 {
        return None;
    }
    Some(GridBox {
        at: [corner.x, corner.y, GRID_SIDE - corner.z - size.z],
        size: size.to_array(),
    })
}
