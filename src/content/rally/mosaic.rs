//! A ground of picture tiles, as Tiled lays them. The pictures are in the map, so that it works from any folder.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::{Deserialize, Serialize};

use crate::content::{Error, Result, Source, image::Image, is_default, number::*, planar::Ground};

pub const MAX_LAYERS: usize = 16;
pub const MAX_STAMPS: usize = 8192;
/// In pixels.
pub const MAX_STAMP_SIDE: i32 = 2048;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mosaic {
    /// How wide a tile's diamond is. In pixels.
    #[serde(deserialize_with = "within::<2, 1024, _, _>")]
    pub tile_pixels: u32,
    /// The pictures that tiles can show.
    #[serde(deserialize_with = "counted::<1, 8192, _, _>")]
    pub stamps: Vec<Stamp>,
    /// From the bottom up, each as rows from the north: the number of each tile's stamp, from 1, or 0 for none.
    #[serde(deserialize_with = "counted::<1, 16, _, _>")]
    pub layers: Vec<Vec<String>>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Stamp {
    /// From the middle of its tile to its top left corner. In pixels.
    #[serde(deserialize_with = "within::<-4096, 4096, _, _>")]
    pub offset: [i32; 2],
    /// How its tile drives.
    #[serde(skip_serializing_if = "is_default")]
    pub surface: Option<Ground>,
    /// Cars cannot enter its tile.
    #[serde(skip_serializing_if = "is_default")]
    pub wall: bool,
    /// It stands upright, hides cars and casts a shadow.
    #[serde(skip_serializing_if = "is_default")]
    pub stands: bool,
    /// A PNG file in base64, or nothing.
    pub png: String,
}

impl Stamp {
    pub fn encode(picture: &Image) -> Result<String> {
        Ok(BASE64_STANDARD.encode(picture.to_png()?))
    }

    /// Its PNG file, if it has one. `label` is what errors call it.
    pub fn file(&self, label: &str) -> Result<Option<Source>> {
        if self.png.is_empty() {
            return Ok(None);
        }
        let bytes = BASE64_STANDARD
            .decode(&self.png)
            .map_err(|error| Error::in_file(label, format!("expected base64: {error}")))?;
        Ok(Some(Source::new(label, bytes)))
    }
}
