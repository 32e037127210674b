//! Looks over a Tiled file before the `tiled` crate reads it, since that trusts every size and knows no plain XML layers.

use std::io::Read;

use base64::{Engine, prelude::BASE64_STANDARD};
use quick_xml::{
    Reader, Writer,
    events::{BytesStart, BytesText, Event},
};

use crate::content::{
    Result, Source,
    image::MAX_SIDE,
    rally::{map::MAX_TILES, mosaic::MAX_LAYERS},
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

/// The state of a walk through a file.
#[derive(Default)]
struct Walk {
    depth: usize,
    skips_end: bool,
    /// How many tiles the current layer or chunk must have, and how many have been read in all.
    expected: usize,
    total: usize,
    /// Within a layer's data: its encoding and compression.
    data: Option<[String; 2]>,
    /// Its tiles so far, if they are plain XML.
    numbers: Vec<String>,
}

fn attribute(element: &BytesStart, name: &str) -> String {
    let value = element.try_get_attribute(name).ok().flatten();
    value
        .map(|value| String::from_utf8_lossy(&value.value).into_owned())
        .unwrap_or_default()
}

/// The same file in UTF-8, with plain XML layers as CSV and compressed layers unpacked.
pub fn vet(source: &Source) -> Result<Vec<u8>> {
    let text = source.text();
    if !text.trim_start().starts_with('<') {
        return Err(
            source.error("this is not XML; in Tiled, save maps as .tmx and tilesets as .tsx")
        );
    }
    let (mut reader, mut writer, mut walk) = (
        Reader::from_str(&text),
        Writer::new(Vec::new()),
        Walk::default(),
    );
    reader.expand_empty_elements(true);
    loop {
        let start = reader.buffer_position();
        let events = match reader.read_event() {
            Ok(Event::Eof) => return Ok(writer.into_inner()),
            Ok(event) => walk.pass(event),
            Err(error) => Err(format!("this is not well-formed XML: {error}")),
        };
        for event in
            events.map_err(|message| source.error_at(start..reader.buffer_position(), message))?
        {
            writer
                .write_event(event)
                .map_err(|error| source.error(error))?;
        }
    }
}

impl Walk {
    /// What to write in an event's place.
    fn pass<'a>(&mut self, event: Event<'a>) -> std::result::Result<Vec<Event<'a>>, String> {
        let is_plain = self
            .data
            .as_ref()
            .is_some_and(|[encoding, _]| encoding.is_empty());
        match &event {
            Event::Start(element) if is_plain && element.name().as_ref() == b"tile" => {
                self.numbers.push(
                    Some(attribute(element, "gid"))
                        .filter(|gid| !gid.is_empty())
                        .unwrap_or("0".into()),
                );
                return Ok(Vec::new());
            }
            Event::End(element) if is_plain && element.name().as_ref() == b"tile" => {
                return Ok(Vec::new());
            }
            // The crate takes the end of a tileset that is in another file for the end of the map.
            Event::Start(element)
                if element.name().as_ref() == b"tileset"
                    && !attribute(element, "source").is_empty() =>
            {
                self.skips_end = true;
                return Ok(vec![Event::Empty(element.clone())]);
            }
            Event::End(_) if std::mem::take(&mut self.skips_end) => return Ok(Vec::new()),
            Event::Start(element) => return Ok(vec![Event::Start(self.open(element)?)]),
            Event::Text(text) if self.data.is_some() && !text.trim_ascii().is_empty() => {
                return Ok(vec![self.read_tiles(text.trim_ascii())?]);
            }
            Event::CData(text) if self.data.is_some() => {
                return Ok(vec![self.read_tiles(text.trim_ascii())?]);
            }
            Event::Text(_) if self.data.is_some() => return Ok(Vec::new()),
            Event::End(element) => {
                self.depth = self.depth.saturating_sub(1);
                self.data.take_if(|_| element.name().as_ref() == b"data");
                if !self.numbers.is_empty() {
                    let numbers = std::mem::take(&mut self.numbers);
                    self.count(numbers.len())?;
                    return Ok(vec![
                        Event::Text(BytesText::new(&numbers.join(",")).into_owned()),
                        event,
                    ]);
                }
            }
            _ => {}
        }
        Ok(vec![event])
    }

    fn open<'a>(
        &mut self,
        element: &BytesStart<'a>,
    ) -> std::result::Result<BytesStart<'a>, String> {
        let (name, mut element) = (
            String::from_utf8_lossy(element.name().as_ref()).into_owned(),
            element.clone(),
        );
        let number = |field: &str| attribute(&element, field).parse::<usize>().unwrap_or(0);
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return Err(format!(
                "this is nested more than {MAX_NESTING} levels deep"
            ));
        }
        if let Some((_, field, most)) = LIMITS
            .iter()
            .find(|(known, field, most)| *known == name && number(field) > *most)
        {
            return Err(format!("its `{field}` is past the limit of {most}"));
        }
        match &*name {
            "layer" | "chunk" => self.expected = number("width") * number("height"),
            "tileset" if attribute(&element, "tilecount").is_empty() => {
                return Err("this tileset has no `tilecount`; save it again with Tiled".into());
            }
            "data" => {
                let data = self
                    .data
                    .insert(["encoding", "compression"].map(|field| attribute(&element, field)));
                let encoding = if data[0].is_empty() { "csv" } else { &data[0] };
                element.clear_attributes();
                element.push_attribute(("encoding", encoding));
            }
            _ => {}
        }
        Ok(element)
    }

    /// Counts the tiles of a layer or chunk, and gives their text without compression.
    fn read_tiles(&mut self, text: &[u8]) -> std::result::Result<Event<'static>, String> {
        let text = match &self.data {
            Some([encoding, compression]) if encoding == "base64" => {
                let bytes = unpack(text, compression, 4 * self.expected)?;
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

    fn count(&mut self, tiles: usize) -> std::result::Result<(), String> {
        self.total += tiles;
        match () {
            () if tiles != self.expected => Err(format!(
                "expected {} tiles here, as its width and height say",
                self.expected
            )),
            () if self.total > MAX_LAYERS * (MAX_TILES * MAX_TILES) as usize => {
                Err("the layers are past the limit of 16 million tiles".into())
            }
            () => Ok(()),
        }
    }
}

fn count_csv(text: &[u8]) -> std::result::Result<usize, String> {
    let is_number = |word: &[u8]| {
        str::from_utf8(word.trim_ascii()).is_ok_and(|word| word.parse::<u32>().is_ok())
    };
    text.split(|&byte| byte == b',').try_fold(0, |count, word| {
        if is_number(word) {
            Ok(count + 1)
        } else {
            Err(format!("tile {} of this layer is not a number", count + 1))
        }
    })
}

/// Decodes a layer's base64 and decompresses it, stopping one tile past the length that it should have.
fn unpack(
    text: &[u8],
    compression: &str,
    expected_bytes: usize,
) -> std::result::Result<Vec<u8>, String> {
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
