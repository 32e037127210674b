//! Tells what a file is by what it holds, whatever it is called.

use crate::{
    content::{Source, map::Map},
    sim::replay::Replay,
};

/// How a table from `drive --trace` starts.
const TRACE_START: &str = "tick\tx\ty\tz\t";
/// How a script from `overdraw script` starts. One that was written by hand does not.
const SCRIPT_START: &str = "# overdraw drive ";
/// How a page from `overdraw manual` starts.
const MANUAL_PAGE_START: &str = r".ie \n(.g .ds Aq";

/// The kinds that are known by their first bytes.
const SIGNATURES: [(&[u8], FileKind); 11] = [
    (b"\x89PNG\r\n", FileKind::Png),
    (b"GIF87a", FileKind::Gif),
    (b"GIF89a", FileKind::Gif),
    (b"\xff\xd8\xff", FileKind::Jpeg),
    (b"OggS", FileKind::Ogg),
    (b"PK\x03\x04", FileKind::Zip),
    (b"\x1f\x8b", FileKind::Gzip),
    (b"%PDF-", FileKind::Pdf),
    (TRACE_START.as_bytes(), FileKind::Trace),
    (SCRIPT_START.as_bytes(), FileKind::Script),
    (MANUAL_PAGE_START.as_bytes(), FileKind::ManualPage),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FileKind {
    Empty,
    /// RON or packed.
    Map,
    /// One that this game can read.
    Replay,
    Trace,
    Script,
    ManualPage,
    Png,
    Gif,
    Jpeg,
    Wav,
    Ogg,
    Zip,
    Gzip,
    Pdf,
    Json,
    Xml,
    Unknown,
}

impl FileKind {
    pub fn of(source: &Source) -> Self {
        let bytes: &[u8] = &source.bytes;
        if bytes.is_empty() {
            return Self::Empty;
        }
        for (signature, kind) in SIGNATURES {
            if bytes.starts_with(signature) {
                return kind;
            }
        }
        if bytes.starts_with(b"RIFF") && bytes.get(8..12) == Some(b"WAVE") {
            return Self::Wav;
        }
        if Replay::read(source).is_ok() {
            return Self::Replay;
        }

        let text = source.text();
        let text = text.trim_start();
        if text.starts_with('<') {
            Self::Xml
        } else if text.starts_with(['{', '[']) && is_json(text) {
            Self::Json
        } else if Map::parse(source).is_ok() {
            Self::Map
        } else {
            Self::Unknown
        }
    }

    /// Ends the sentence "this is ...".
    pub fn description(self) -> &'static str {
        match self {
            Self::Empty => "an empty file",
            Self::Map => "an Overdraw map",
            Self::Replay => "a replay",
            Self::Trace => "a trace",
            Self::Script => "an input script",
            Self::ManualPage => "a manual page",
            Self::Png => "a PNG picture",
            Self::Gif => "a GIF picture",
            Self::Jpeg => "a JPEG picture",
            Self::Wav => "a WAV sound",
            Self::Ogg => "an Ogg sound",
            Self::Zip => "a ZIP archive",
            Self::Gzip => "a gzip archive",
            Self::Pdf => "a PDF document",
            Self::Json => "a JSON file",
            Self::Xml => "an XML file",
            Self::Unknown => "a file of an unknown kind",
        }
    }
}

fn is_json(text: &str) -> bool {
    serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok()
}
