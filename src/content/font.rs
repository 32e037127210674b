//! The pixel font, drawn in its file as rows of `#` and `.`.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Loader, Name, Result, library::Asset};

/// The height of every glyph, in font pixels.
pub const ROWS: usize = 7;
const MAX_WIDTH: usize = u16::BITS as usize;
/// The gap between glyphs, in font pixels.
const LETTER_SPACING: usize = 1;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Font {
    /// The picture of each letter. Capitals serve for both cases, and `?` for any that is missing.
    glyphs: BTreeMap<char, Glyph>,
}

impl Asset for Font {
    const FOLDER: &'static str = "assets/fonts";
}

/// Text of 7 rows of `#` and `.`, with spaces or line breaks between them, all of one length up to 16.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(try_from = "String")]
pub struct Glyph {
    pub width: usize,
    /// A bit for each pixel, with the leftmost lowest.
    pub rows: [u16; ROWS],
}

impl Font {
    pub fn load(loader: &Loader) -> Result<Self> {
        let (font, _) = loader.asset(&Name::like("overdraw"), None)?;
        Ok(font)
    }

    pub fn has(&self, letter: char) -> bool {
        self.glyphs.contains_key(&letter.to_ascii_uppercase())
    }

    /// The glyph for a letter of either case, or `?`.
    pub fn glyph(&self, letter: char) -> Glyph {
        let own = self.glyphs.get(&letter.to_ascii_uppercase());
        let glyph = own.or_else(|| self.glyphs.get(&'?'));
        glyph.copied().unwrap_or_default()
    }

    /// In font pixels.
    pub fn width(&self, text: &str) -> usize {
        let advances = text.chars().map(|letter| self.glyph(letter).advance());
        advances.sum::<usize>().saturating_sub(LETTER_SPACING)
    }

    /// The text as horizontal runs of pixels, each `[x, y, length]`.
    pub fn runs<'a>(&'a self, text: &'a str) -> impl Iterator<Item = [usize; 3]> + 'a {
        let mut pen = 0;
        text.chars().flat_map(move |letter| {
            let glyph = self.glyph(letter);
            let left = pen;
            pen += glyph.advance();
            glyph
                .runs()
                .map(move |[x, y, length]| [left + x, y, length])
        })
    }
}

impl Glyph {
    /// How far it moves the pen.
    fn advance(self) -> usize {
        self.width + LETTER_SPACING
    }

    /// Its horizontal runs of pixels, each `[x, y, length]`.
    pub fn runs(self) -> impl Iterator<Item = [usize; 3]> {
        self.rows.into_iter().enumerate().flat_map(|(y, row)| {
            let mut remaining = u32::from(row);
            std::iter::from_fn(move || {
                if remaining == 0 {
                    return None;
                }
                let x = remaining.trailing_zeros();
                let length = (remaining >> x).trailing_ones();
                remaining &= u32::MAX << (x + length);
                Some([x as usize, y, length as usize])
            })
        })
    }
}

impl TryFrom<String> for Glyph {
    type Error = String;

    fn try_from(text: String) -> std::result::Result<Self, String> {
        let rows: Vec<&str> = text.split_whitespace().collect();
        let width = rows.first().map_or(0, |row| row.len());
        let is_valid = |row: &&str| row.len() == width && row.chars().all(|c| "#.".contains(c));
        if rows.len() != ROWS || width > MAX_WIDTH || !rows.iter().all(is_valid) {
            return Err(format!(
                "expected {ROWS} rows of `#` and `.`, all of one length up to {MAX_WIDTH}"
            ));
        }

        let mut bitmap = [0; ROWS];
        for (bits, row) in bitmap.iter_mut().zip(rows) {
            for (x, _) in row.match_indices('#') {
                *bits |= 1 << x;
            }
        }
        Ok(Self {
            width,
            rows: bitmap,
        })
    }
}
