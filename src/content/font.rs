//! The pixel font, drawn in its file as rows of `#` and `.`.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Loader, Name, Result, library::Asset};

/// The height of every glyph, in font pixels.
pub const ROWS: usize = 7;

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
        Ok(loader.asset(&Name::like("overdraw"), None)?.0)
    }

    pub fn has(&self, letter: char) -> bool {
        self.glyphs.contains_key(&letter.to_ascii_uppercase())
    }

    /// The glyph for a letter of either case, or `?`.
    pub fn glyph(&self, letter: char) -> Glyph {
        [letter.to_ascii_uppercase(), '?']
            .iter()
            .find_map(|c| self.glyphs.get(c))
            .copied()
            .unwrap_or_default()
    }

    pub fn width(&self, text: &str) -> usize {
        text.chars()
            .map(|letter| self.glyph(letter).width + 1)
            .sum::<usize>()
            .saturating_sub(1)
    }

    /// The text as horizontal strokes: the column, row and length of each.
    pub fn strokes<'a>(&'a self, text: &'a str) -> impl Iterator<Item = [usize; 3]> + 'a {
        let mut pen = 0;
        text.chars().flat_map(move |letter| {
            let (glyph, left) = (self.glyph(letter), pen);
            pen += glyph.width + 1;
            glyph
                .strokes()
                .map(move |[x, y, length]| [left + x, y, length])
        })
    }
}

impl Glyph {
    pub fn strokes(self) -> impl Iterator<Item = [usize; 3]> {
        self.rows.into_iter().enumerate().flat_map(|(y, row)| {
            let mut bits = u32::from(row);
            std::iter::from_fn(move || {
                let x = (bits != 0).then(|| bits.trailing_zeros())?;
                let length = (bits >> x).trailing_ones();
                bits &= u32::MAX << (x + length);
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
        let tidy = |row: &&str| row.len() == width && row.chars().all(|c| "#.".contains(c));
        if rows.len() != ROWS || width > 16 || !rows.iter().all(tidy) {
            return Err(format!(
                "expected {ROWS} rows of `#` and `.`, all of one length up to 16"
            ));
        }
        let bits = |row: &str| {
            row.bytes()
                .rev()
                .fold(0, |bits, c| bits << 1 | u16::from(c == b'#'))
        };
        Ok(Self {
            width,
            rows: std::array::from_fn(|y| bits(rows[y])),
        })
    }
}
