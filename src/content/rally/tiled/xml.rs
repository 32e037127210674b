//! Checks and rewrites a Tiled file before the `tiled` crate reads it.
//!
//! That crate trusts every size in a file, and cannot read layers whose tiles are plain XML.

use std::{collections::HashMap, io::Read};

use base64::{Engine, prelude::BASE64_STANDARD};
use quick_xml::{
    Reader, Writer,
    events::{BytesStart, BytesText, Event},
};

use crate::content::{
    Result, Source,
    budget::{Budget, Item},
    image::MAX_SIDE,
    rally::map::MAX_TILES,
};

const MAX_NESTING: usize = 128;
/// Each element's attribute, and the most that it may be.
const LIMITS: [(&str, &str, usize); 9] = [
    ("map", "width", MAX_TILES as usize),
    ("map", "height", MAX_TILES as usize),
    ("layer", "width", MAX_TILES as usize),
    ("layer", "height", MAX_TILES as usize),
    ("chunk", "width", MAX_TILES as usize),
    ("chunk", "height", MAX_TILES as usize),
    ("tileset", "tilecount", 65_536),
    ("image", "width", MAX_SIDE),
    ("image", "height", MAX_SIDE),
];

/// The `tiled` crate stores an infinite layer in chunks of this many tiles.
const CHUNK_TILES: usize = 256;
/// A tile of a tileset takes as much memory as this many of a layer.
const TILESET_TILE_WEIGHT: usize = 8;

/// A result whose error has no place in the file yet.
type Checked<T> = std::result::Result<T, String>;

/// How many objects use each template, by the name of its file. The crate copies it into each.
pub type TemplateUses = HashMap<String, usize>;

/// Checks and rewrites the events of one file.
struct Filter<'a> {
    budget: &'a Budget,
    template_uses: &'a mut TemplateUses,
    depth: usize,
    skips_next_end: bool,
    /// How many tiles the current layer or chunk must have.
    expected_tiles: usize,
    /// `Some` within a layer's data.
    format: Option<DataFormat>,
    /// The layer's tiles so far, if they are plain XML.
    plain_tiles: Vec<String>,
}

/// The attributes of a layer's data. Each is empty if it is left out.
struct DataFormat {
    encoding: String,
    compression: String,
}

fn attribute(element: &BytesStart, name: &str) -> String {
    let value = element.try_get_attribute(name).ok().flatten();
    value
        .map(|value| String::from_utf8_lossy(&value.value).into_owned())
        .unwrap_or_default()
}

/// The same file in UTF-8, with plain XML layers as CSV and compressed layers unpacked.
pub fn vet(source: &Source, budget: &Budget, template_uses: &mut TemplateUses) -> Result<Vec<u8>> {
    let text = source.text();
    if !text.trim_start().starts_with('<') {
        return Err(
            source.error("this is not XML; in Tiled, save maps as .tmx and tilesets as .tsx")
        );
    }
    let mut reader = Reader::from_str(&text);
    reader.expand_empty_elements(true);
    let mut writer = Writer::new(Vec::new());
    let mut filter = Filter {
        budget,
        template_uses,
        depth: 0,
        skips_next_end: false,
        expected_tiles: 0,
        format: None,
        plain_tiles: Vec::new(),
    };
    loop {
        let start = reader.buffer_position();
        let events = match reader.read_event() {
            Ok(Event::Eof) => return Ok(writer.into_inner()),
            Ok(event) => filter.rewrite(event),
            Err(error) => Err(format!("this is not well-formed XML: {error}")),
        };
        let span = start..reader.buffer_position();
        for event in events.map_err(|message| source.error_at(span, message))? {
            writer
                .write_event(event)
                .map_err(|error| source.error(error))?;
        }
    }
}

impl Filter<'_> {
    /// The events to write in place of one.
    fn rewrite<'a>(&mut self, event: Event<'a>) -> Checked<Vec<Event<'a>>> {
        let is_in_data = self.format.is_some();
        let is_plain = self
            .format
            .as_ref()
            .is_some_and(|format| format.encoding.is_empty());
        Ok(match &event {
            Event::Start(element) if is_plain && element.name().as_ref() == b"tile" => {
                let gid = attribute(element, "gid");
                self.plain_tiles
                    .push(if gid.is_empty() { "0".into() } else { gid });
                Vec::new()
            }
            Event::End(element) if is_plain && element.name().as_ref() == b"tile" => Vec::new(),
            // The crate takes the end of a tileset that is in another file for the end of the map.
            Event::Start(element)
                if element.name().as_ref() == b"tileset"
                    && !attribute(element, "source").is_empty() =>
            {
                self.skips_next_end = true;
                vec![Event::Empty(element.clone())]
            }
            Event::End(_) if self.skips_next_end => {
                self.skips_next_end = false;
                Vec::new()
            }
            Event::Start(element) => vec![Event::Start(self.open(element)?)],
            Event::Text(text) if is_in_data && text.trim_ascii().is_empty() => Vec::new(),
            Event::Text(text) if is_in_data => vec![self.read_tiles(text.trim_ascii())?],
            Event::CData(text) if is_in_data => vec![self.read_tiles(text.trim_ascii())?],
            Event::End(element) => {
                self.depth = self.depth.saturating_sub(1);
                if element.name().as_ref() == b"data" {
                    self.format = None;
                }
                if self.plain_tiles.is_empty() {
                    return Ok(vec![event]);
                }
                let tiles = std::mem::take(&mut self.plain_tiles);
                self.count(tiles.len())?;
                vec![
                    Event::Text(BytesText::new(&tiles.join(",")).into_owned()),
                    event,
                ]
            }
            _ => vec![event],
        })
    }

    fn open<'a>(&mut self, element: &BytesStart<'a>) -> Checked<BytesStart<'a>> {
        let name = String::from_utf8_lossy(element.name().as_ref()).into_owned();
        let number = |field: &str| attribute(element, field).parse::<u64>().unwrap_or(0);
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return Err(format!(
                "this is nested more than {MAX_NESTING} levels deep"
            ));
        }
        for (known, field, most) in LIMITS {
            if known == name && number(field) > most as u64 {
                return Err(format!("its `{field}` is past the limit of {most}"));
            }
        }

        let mut rewritten = element.clone();
        match &*name {
            "layer" | "chunk" => {
                self.expected_tiles = (number("width") * number("height")) as usize
            }
            "tileset" if attribute(element, "tilecount").is_empty() => {
                return Err("this tileset has no `tilecount`; save it again with Tiled".into());
            }
            "tileset" => self.charge_tiles(number("tilecount") as usize * TILESET_TILE_WEIGHT)?,
            "object" => {
                let template = attribute(element, "template");
                let file_name = template.rsplit('/').next().unwrap_or_default();
                *self.template_uses.entry(file_name.into()).or_default() += 1;
            }
            "data" => {
                let format = self.format.insert(DataFormat {
                    encoding: attribute(element, "encoding"),
                    compression: attribute(element, "compression"),
                });
                let encoding = if format.encoding.is_empty() {
                    "csv"
                } else {
                    &format.encoding
                };
                rewritten.clear_attributes();
                rewritten.push_attribute(("encoding", encoding));
            }
            _ => {}
        }
        Ok(rewritten)
    }

    /// Counts the tiles of a layer or chunk, and gives their text without compression.
    fn read_tiles(&mut self, text: &[u8]) -> Checked<Event<'static>> {
        let text = match &self.format {
            Some(format) if format.encoding == "base64" => {
                let bytes = unpack(text, &format.compression, 4 * self.expected_tiles)?;
                self.count(bytes.len() / 4)?;
                BASE64_STANDARD.encode(bytes)
            }
            _ => {
                self.count(count_csv(text)?)?;
                String::from_utf8_lossy(text).into_owned()
            }
        };
        Ok(Event::Text(BytesText::from_escaped(text)))
    }

    /// Checks the number of tiles in a layer or chunk, and charges for them.
    fn count(&self, tiles: usize) -> Checked<()> {
        let expected = self.expected_tiles;
        if tiles != expected {
            return Err(format!(
                "expected {expected} tiles here, as its width and height say"
            ));
        }
        self.charge_tiles(tiles.max(CHUNK_TILES))
    }

    fn charge_tiles(&self, tiles: usize) -> Checked<()> {
        let charged = self.budget.charge(Item::ImportedTile, tiles as f64);
        charged.map_err(|over| over.to_string())
    }
}

fn count_csv(text: &[u8]) -> Checked<usize> {
    let is_number = |word: &[u8]| {
        str::from_utf8(word.trim_ascii()).is_ok_and(|word| word.parse::<u32>().is_ok())
    };
    let mut count = 0;
    for word in text.split(|&byte| byte == b',') {
        count += 1;
        if !is_number(word) {
            return Err(format!("tile {count} of this layer is not a number"));
        }
    }
    Ok(count)
}

/// Decodes a layer's base64 and decompresses it, stopping one tile past the length that it should have.
fn unpack(text: &[u8], compression: &str, expected_bytes: usize) -> Checked<Vec<u8>> {
    let unreadable = |error: &dyn std::error::Error| format!("cannot read this layer: {error}");
    let packed = BASE64_STANDARD
        .decode(text)
        .map_err(|error| unreadable(&error))?;
    let reader: Box<dyn Read> = match compression {
        "zlib" => Box::new(flate2::read::ZlibDecoder::new(&*packed)),
        "gzip" => Box::new(flate2::read::GzDecoder::new(&*packed)),
        "zstd" => Box::new(
            ruzstd::decoding::StreamingDecoder::new(&*packed)
                .map_err(|error| unreadable(&error))?,
        ),
        "" => Box::new(&*packed),
        other => {
            return Err(format!(
                "expected the compression zlib, gzip or zstd, found `{other}`"
            ));
        }
    };
    let mut bytes = Vec::new();
    reader
        .take(expected_bytes as u64 + 4)
        .read_to_end(&mut bytes)
        .map_err(|error| unreadable(&error))?;
    Ok(bytes)
}
