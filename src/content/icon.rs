//! Small pictures for the HUD and the menus, drawn in their files as rows of letters.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Colour, Loader, Result, Source, library::Asset, number::*};

const CLEAR: char = '.';
const MAX_SIDE: usize = 32;
/// The colours that [`Icon::repainted`] replaces.
const LIVERY_COLOURS: [Colour; 2] = [Colour::hex(0xff3830), Colour::hex(0xfffaf2)];

/// A face, an item or a trophy.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Icon {
    /// The colour of each letter. A helmet or a trophy puts its own two colours for `#ff3830` and `#fffaf2`.
    palette: BTreeMap<char, Colour>,
    /// As many rows as each has letters, up to 32. A `.` is clear.
    #[serde(deserialize_with = "counted::<1, 32, _, _>")]
    rows: Vec<String>,
}

/// A horizontal run of one colour, in the icon's pixels.
pub struct IconRun {
    pub x: usize,
    pub y: usize,
    pub length: usize,
    pub colour: Colour,
}

impl Asset for Icon {
    const FOLDER: &'static str = "assets/icons";

    fn read(_: &Loader, source: &Source) -> Result<Self> {
        let icon: Self = source.parse()?;
        for (index, row) in icon.rows.iter().enumerate() {
            let is_unknown = |letter: &char| *letter != CLEAR && !icon.palette.contains_key(letter);
            let fault = if let Some(letter) = row.chars().find(is_unknown) {
                format!("`palette` has no colour for `{letter}`")
            } else if !row.is_ascii() || row.len() != icon.side() {
                format!(
                    "an icon is square, so each row needs {} ASCII letters (at most {MAX_SIDE})",
                    icon.side()
                )
            } else {
                continue;
            };
            return Err(source.error_at_entry("rows", index, fault));
        }
        Ok(icon)
    }
}

impl Icon {
    /// Its width and its height, in pixels.
    pub fn side(&self) -> usize {
        self.rows.len()
    }

    pub fn repainted(&self, colours: [Colour; 2]) -> Self {
        let mut icon = self.clone();
        for colour in icon.palette.values_mut() {
            if let Some(part) = LIVERY_COLOURS.iter().position(|key| key == colour) {
                *colour = colours[part];
            }
        }
        icon
    }

    pub fn runs(&self) -> impl Iterator<Item = IconRun> {
        self.rows.iter().enumerate().flat_map(move |(y, row)| {
            let mut next_x = 0;
            row.as_bytes().chunk_by(u8::eq).filter_map(move |letters| {
                let x = next_x;
                next_x += letters.len();
                Some(IconRun {
                    x,
                    y,
                    length: letters.len(),
                    colour: *self.palette.get(&char::from(letters[0]))?,
                })
            })
        })
    }
}
