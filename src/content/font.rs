//! The pixel font, drawn in its file as rows of `#` and `.`.

use std::{
    collections::BTreeMap,
    iter,
    sync::{PoisonError, RwLock},
};

use bevy::math::{IRect, IVec2};
use serde::Deserialize;
use unicode_normalization::char::{compose, decompose_canonical};

use super::{Loader, Name, Result, library::Asset};
use crate::platform::fonts::{Bitmap, Face};

/// The height of a capital in dots, which are the font's own pixels.
pub const ROWS: usize = 7;
/// In dots.
const MAX_WIDTH: usize = 16;
/// The gap between glyphs, in dots.
const LETTER_SPACING: usize = 1;
/// The em of the system's fonts, in dots. Their capitals are then as tall as ours, and kanji a dot more at each end.
const SYSTEM_EM: i32 = 10;
/// A system's letter is rasterised with up to this many cells across a dot.
const MAX_CELLS_PER_DOT: usize = 3;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Font {
    /// The picture of each letter. Capitals serve for both cases, and `?` for any that the system's fonts also lack.
    glyphs: BTreeMap<char, Glyph>,
    /// Letters that share a picture, each with the letter in `glyphs` that it looks like.
    #[serde(default)]
    lookalikes: BTreeMap<char, char>,
}

impl Asset for Font {
    const FOLDER: &'static str = "assets/fonts";
}

/// Text of 7 rows of `#` and `.`, with spaces or line breaks between them, all of one length up to 16.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Glyph {
    /// How far it moves the pen, in dots.
    advance: usize,
    /// The fineness of the grid that its runs lie on.
    cells_per_dot: i32,
    runs: Vec<Run>,
}

/// A horizontal run of a glyph's cells, placed from the pen at the top of the capitals.
#[derive(Clone, Copy, Debug)]
struct Run {
    start: IVec2,
    length: i32,
}

static BLANK: Glyph = Glyph {
    advance: 0,
    cells_per_dot: 1,
    runs: Vec::new(),
};

impl Font {
    pub fn load(loader: &Loader) -> Result<Self> {
        let (font, _) = loader.asset(&Name::like("overdraw"), None)?;
        Ok(font)
    }

    /// Whether the file has a picture of this very letter, in either case.
    pub fn has(&self, letter: char) -> bool {
        self.own_glyph(letter).is_some()
    }

    /// A font with no alphabet is only a placeholder, and borrows nothing from the system.
    pub fn has_alphabet(&self) -> bool {
        self.has('A')
    }

    /// In dots, at any scale.
    pub fn width(&self, text: &str) -> usize {
        let advances = composed(text).map(|letter| self.glyph(letter, 1).advance);
        advances.sum::<usize>().saturating_sub(LETTER_SPACING)
    }

    /// The text as horizontal runs, with `scale` pixels to a dot.
    ///
    /// They are placed from the top left of the capitals. A system's letters may reach a little beyond those.
    pub fn scaled_runs<'a>(
        &'a self,
        text: &'a str,
        scale: i32,
    ) -> impl Iterator<Item = IRect> + 'a {
        let mut pen = 0;
        composed(text).flat_map(move |letter| {
            let glyph = self.glyph(letter, scale);
            let origin = IVec2::new(pen * scale, 0);
            pen += glyph.advance as i32;
            glyph.rects(origin, scale)
        })
    }

    /// The text as horizontal runs of dots, each `[x, y, length]`. It is moved over if any would be negative.
    pub fn runs<'a>(&'a self, text: &'a str) -> impl Iterator<Item = [usize; 3]> + 'a {
        let starts = self.scaled_runs(text, 1).map(|run| run.min);
        let corner = starts.fold(IVec2::ZERO, IVec2::min);
        self.scaled_runs(text, 1).map(move |run| {
            let start = run.min - corner;
            [start.x, start.y, run.width()].map(|dots| dots as usize)
        })
    }

    fn glyph(&self, letter: char, scale: i32) -> &Glyph {
        self.own_glyph(letter)
            .unwrap_or_else(|| self.substitute(letter, scale))
    }

    fn own_glyph(&self, letter: char) -> Option<&Glyph> {
        let find = |letter| {
            self.glyphs
                .get(&letter)
                .or_else(|| self.glyphs.get(self.lookalikes.get(&letter)?))
        };
        // A small letter is sought as itself first, since the capital of µ is a Greek M.
        find(letter.to_ascii_uppercase()).or_else(|| find(capital(letter)))
    }

    /// For a letter that the file lacks: the same without its accents, or else the system's, or else `?`.
    #[cold]
    fn substitute(&self, letter: char, scale: i32) -> &Glyph {
        if is_left_out(letter) {
            return &BLANK;
        }
        let from_system = || {
            if letter.is_control() || !self.has_alphabet() {
                return None;
            }
            system_glyph(capital(letter), scale).or_else(|| system_glyph(letter, scale))
        };
        self.own_glyph(unaccented(letter))
            .or_else(from_system)
            .or_else(|| self.own_glyph('?'))
            .unwrap_or(&BLANK)
    }
}

/// The letters of a text, each joined with any accents that follow it, as in the names of a Mac's files.
fn composed(text: &str) -> impl Iterator<Item = char> {
    let mut letters = text.chars();
    iter::from_fn(move || {
        let mut letter = letters.next()?;
        while let Some(mark) = letters.clone().next().filter(|next| !next.is_ascii())
            && let Some(joined) = compose(letter, mark)
        {
            letter = joined;
            letters.next();
        }
        Some(letter)
    })
}

/// A letter whose capital is several letters, such as ß, stays as it is.
fn capital(letter: char) -> char {
    let mut capitals = letter.to_uppercase();
    match (capitals.next(), capitals.next()) {
        (Some(only), None) => only,
        _ => letter,
    }
}

fn unaccented(letter: char) -> char {
    let mut base = None;
    // Signs decompose too, and ≠ must not become =.
    if letter.is_alphabetic() {
        decompose_canonical(letter, |part| base = base.or(Some(part)));
    }
    base.unwrap_or(letter)
}

/// Accents that joined no letter, joiners, marks of direction and variation selectors.
fn is_left_out(letter: char) -> bool {
    matches!(letter, '\u{300}'..='\u{36f}' | '\u{200b}'..='\u{200f}' | '\u{fe00}'..='\u{fe0f}')
}

/// A letter of the system's on each grid, from the coarsest.
type SystemGlyphs = [Glyph; MAX_CELLS_PER_DOT];

/// The system's picture of a letter, on the grid that suits the scale. It is rasterised once, and kept for good.
fn system_glyph(letter: char, scale: i32) -> Option<&'static Glyph> {
    static CACHE: RwLock<BTreeMap<char, Option<&SystemGlyphs>>> = RwLock::new(BTreeMap::new());

    let cache = CACHE.read().unwrap_or_else(PoisonError::into_inner);
    let cached = cache.get(&letter).copied();
    drop(cache);
    let glyphs = cached.unwrap_or_else(|| {
        let glyphs = rasterise(letter);
        let mut cache = CACHE.write().unwrap_or_else(PoisonError::into_inner);
        let keep = || glyphs.map(|glyphs| &*Box::leak(Box::new(glyphs)));
        *cache.entry(letter).or_insert_with(keep)
    })?;

    // Small text needs cells of whole pixels. In large text, a pixel more or less does not show.
    let cells_per_dot = match scale {
        ..=1 => 1,
        2 | 4 => 2,
        _ => MAX_CELLS_PER_DOT,
    };
    Some(&glyphs[cells_per_dot - 1])
}

fn rasterise(letter: char) -> Option<SystemGlyphs> {
    let face = Face::with_letter(letter)?;
    let on_grid = |cells_per_dot: i32| {
        let bitmap = face.rasterise(letter, SYSTEM_EM * cells_per_dot)?;
        Some(Glyph::from_bitmap(&bitmap, cells_per_dot))
    };
    Some([on_grid(1)?, on_grid(2)?, on_grid(3)?])
}

impl Glyph {
    fn from_bitmap(bitmap: &Bitmap, cells_per_dot: i32) -> Self {
        let corner = bitmap.corner + IVec2::new(0, ROWS as i32 * cells_per_dot);
        Self {
            advance: (bitmap.advance_ems * SYSTEM_EM as f32).ceil() as usize,
            cells_per_dot,
            runs: find_runs(&bitmap.rows, corner),
        }
    }

    /// Its runs in pixels, with `scale` of those to a dot.
    fn rects(&self, origin: IVec2, scale: i32) -> impl Iterator<Item = IRect> {
        // In 256ths of a pixel, rounded up so that a whole dot is exact.
        let cell_size = (scale * 256 + self.cells_per_dot - 1) / self.cells_per_dot;
        let to_pixels = move |cell: IVec2| origin + ((cell * cell_size + 128) >> 8);
        // The system's strokes are much thinner than ours, so they are thickened where there is room.
        let thickening = if self.cells_per_dot > 1 {
            IVec2::new(scale / 3, scale / 8)
        } else {
            IVec2::ZERO
        };
        self.runs.iter().map(move |run| IRect {
            min: to_pixels(run.start),
            max: to_pixels(run.start + IVec2::new(run.length, 1)) + thickening,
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

        let dots = |row: &str| row.chars().map(|dot| dot == '#').collect();
        let rows: Vec<Vec<bool>> = rows.into_iter().map(dots).collect();
        Ok(Self {
            advance: width + LETTER_SPACING,
            cells_per_dot: 1,
            runs: find_runs(&rows, IVec2::ZERO),
        })
    }
}

/// The runs of a picture whose top left cell is at `corner`.
fn find_runs(rows: &[Vec<bool>], corner: IVec2) -> Vec<Run> {
    let mut runs = Vec::new();
    for (y, row) in rows.iter().enumerate() {
        let mut start = corner + IVec2::new(0, y as i32);
        for cells in row.chunk_by(|left, right| left == right) {
            let length = cells.len() as i32;
            if cells[0] {
                runs.push(Run { start, length });
            }
            start.x += length;
        }
    }
    runs
}
