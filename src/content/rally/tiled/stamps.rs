//! Cuts the tiles that a map uses out of its tilesets, each as it is flipped, tinted and moved.

use std::{collections::HashMap, path::PathBuf};

use bevy::math::{DVec2, IVec2, Vec2Swizzles, Vec4};
use tiled::{ObjectAlignment, Properties, TileRenderSize, Tileset};

use super::{Importer, Inherited, charge_properties, is_set, merged};
use crate::content::{
    Result,
    budget::Item,
    grid::rectangle,
    image::Image,
    rally::mosaic::{MAX_STAMP_SIDE, MAX_STAMPS, Stamp},
};

#[derive(Default)]
pub struct Stamps {
    pub all: Vec<Stamp>,
    numbers: HashMap<Stamp, u16>,
    /// The tilesets' pictures that have been read.
    sheets: HashMap<PathBuf, Image>,
    cutouts: HashMap<CutoutKey, Cutout>,
}

/// Where a tile is in one of the tilesets' pictures.
#[derive(Clone, PartialEq, Eq, Hash)]
struct SheetRect {
    sheet: PathBuf,
    corner: IVec2,
    size: IVec2,
    /// The colour that stands for transparency.
    colour_key: Option<u32>,
}

/// Everything that a stamp's pixels depend on.
#[derive(Clone, PartialEq, Eq, Hash)]
struct CutoutKey {
    rect: SheetRect,
    flips: Flips,
    size: IVec2,
    tint_bits: [u32; 4],
}

/// A tile's pixels, without their transparent borders.
#[derive(Clone)]
struct Cutout {
    /// As [`Stamp::png`].
    png: String,
    /// How much was trimmed from the left and the top.
    trimmed: IVec2,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Flips {
    pub diagonal: bool,
    pub horizontal: bool,
    pub vertical: bool,
}

#[derive(Clone, Copy)]
pub enum StampPlacement {
    Tile,
    /// An object of this size.
    Object(DVec2),
}

impl Importer<'_> {
    /// A tile's number as a stamp, and its properties.
    pub(super) fn stamp(
        &mut self,
        tileset: &Tileset,
        id: u32,
        flips: Flips,
        placing: StampPlacement,
        layer: &Inherited,
    ) -> Result<(u16, Properties)> {
        let tile = tileset.get_tile(id);
        let properties = merged(
            [&tileset.properties]
                .into_iter()
                .chain(tile.as_ref().map(|tile| &tile.properties))
                .chain([&layer.properties]),
        );
        let label = format!("the tileset `{}`", tileset.name);
        self.afford(charge_properties(self.budget, &properties), &label)?;
        if tile.as_ref().is_some_and(|tile| tile.animation.is_some()) {
            self.leave_out(format_args!(
                "the animations of the tileset `{}`",
                tileset.name
            ));
        }
        if tile.as_ref().is_some_and(|tile| tile.collision.is_some()) {
            self.leave_out(format_args!(
                "the collision shapes of the tileset `{}`; give such tiles the property `wall`",
                tileset.name
            ));
        }
        let first_frame = tile
            .as_ref()
            .and_then(|tile| Some(tile.animation.as_ref()?.first()?.tile_id));
        let rect = self.find_tile(tileset, first_frame.unwrap_or(id))?;
        let own = if flips.diagonal {
            rect.size.yx()
        } else {
            rect.size
        }
        .as_dvec2();
        let size = match placing {
            StampPlacement::Tile if tileset.tile_render_size == TileRenderSize::Grid => self.tile,
            StampPlacement::Object(size) if size.min_element() > 0.0 => size,
            _ => own,
        };
        // From the middle of its tile, or from its position, to its top left corner.
        let corner = match placing {
            StampPlacement::Tile => {
                DVec2::new(-self.tile.x / 2.0, self.tile.y / 2.0 - size.y) + layer.offset
            }
            StampPlacement::Object(_) => -size * anchor(tileset.object_alignment),
        };
        if size.max_element() > MAX_STAMP_SIDE.into() || corner.abs().max_element() > 2000.0 {
            return Err(self.source.error(format!(
                "a tile of `{}` is past the limit of {MAX_STAMP_SIDE} pixels, in size or in offset",
                tileset.name
            )));
        }
        let key = CutoutKey {
            rect,
            flips,
            size: size.round().as_ivec2(),
            tint_bits: layer.tint.to_array().map(f32::to_bits),
        };
        let cutout = self.cut_out(key, &label)?;

        let tileset_offset = DVec2::new(tileset.offset_x.into(), tileset.offset_y.into());
        let offset = (corner + tileset_offset * size / own.max(DVec2::ONE) + 0.5).floor();
        let offset = offset.clamp(DVec2::splat(-2048.0), DVec2::splat(2048.0));
        let stamp = Stamp {
            offset: (offset.as_ivec2() + cutout.trimmed).into(),
            surface: self.surface(&properties)?,
            wall: is_set(&properties, "wall"),
            stands: is_set(&properties, "stands") || matches!(placing, StampPlacement::Object(_)),
            png: cutout.png,
        };
        Ok((self.number(stamp)?, properties))
    }

    /// The number, from 1, of a stamp. Equal stamps share one.
    pub(super) fn number(&mut self, stamp: Stamp) -> Result<u16> {
        let Stamps { all, numbers, .. } = &mut self.stamps;
        let number = *numbers.entry(stamp.clone()).or_insert_with(|| {
            all.push(stamp);
            all.len() as u16
        });
        if all.len() > MAX_STAMPS {
            Err(self.source.error(format!(
                "the map is past the limit of {MAX_STAMPS} different tiles"
            )))
        } else {
            Ok(number)
        }
    }

    /// Each different cutout is charged for and made once.
    fn cut_out(&mut self, key: CutoutKey, label: &str) -> Result<Cutout> {
        if let Some(known) = self.stamps.cutouts.get(&key) {
            // Finding the number of its stamp hashes the whole file.
            let work = self
                .budget
                .charge(Item::OverlapTest, known.png.len() as f64);
            self.afford(work, label)?;
            return Ok(known.clone());
        }
        let pixels = key.size.as_dvec2().element_product();
        self.afford(self.budget.charge(Item::ImportedPixel, pixels), label)?;

        let (picture, trimmed) = trimmed(&resample(&self.stamps.sheets[&key.rect.sheet], &key));
        let png = if picture.pixels.is_empty() {
            String::new()
        } else {
            Stamp::encode(&picture)?
        };
        let cutout = Cutout { png, trimmed };
        self.stamps.cutouts.insert(key, cutout.clone());
        Ok(cutout)
    }

    /// Reads a tileset's picture the first time that it is needed, and returns its size.
    fn load_sheet(&mut self, tileset: &Tileset, path: &PathBuf) -> Result<IVec2> {
        if let Some(sheet) = self.stamps.sheets.get(path) {
            return Ok(sheet.size());
        }
        let label = format!("the picture of the tileset `{}`", tileset.name);
        let blame = |error| self.source.error(format!("{label}: {error}"));
        let file = super::read_within(self.folder, path).map_err(blame)?;
        let size = Image::png_size(&file).map_err(blame)?;
        self.afford(
            self.budget
                .charge(Item::Pixel, size.element_product().into()),
            &label,
        )?;
        let sheet = Image::from_png(&file).map_err(blame)?;
        self.stamps.sheets.insert(path.clone(), sheet);
        Ok(size)
    }

    fn find_tile(&mut self, tileset: &Tileset, id: u32) -> Result<SheetRect> {
        let source = self.source;
        let missing = || source.error(format!("the tileset `{}` has no tile {id}", tileset.name));
        let tile = tileset.get_tile(id);
        let own_image = tile.as_ref().and_then(|tile| tile.image.as_ref());
        let image = own_image.or(tileset.image.as_ref()).ok_or_else(missing)?;
        let sheet_size = self.load_sheet(tileset, &image.source)?.as_dvec2();

        // Floats, since a file's numbers could overflow any integer.
        let mut corner = DVec2::ZERO;
        let mut size = sheet_size;
        if own_image.is_none() {
            let columns = tileset.columns.max(1);
            let place = DVec2::new((id % columns).into(), (id / columns).into());
            size = DVec2::new(tileset.tile_width.into(), tileset.tile_height.into());
            corner = f64::from(tileset.margin) + place * (size + f64::from(tileset.spacing));
        } else if let Some(rect) = tile.as_ref().and_then(|tile| tile.image_rect) {
            corner = DVec2::new(rect.x.into(), rect.y.into()).max(DVec2::ZERO);
            size = DVec2::new(rect.width.into(), rect.height.into());
        }
        if (corner + size).cmpgt(sheet_size).any() || size.min_element() <= 0.0 {
            return Err(missing());
        }
        Ok(SheetRect {
            sheet: image.source.clone(),
            corner: corner.as_ivec2(),
            size: size.as_ivec2(),
            colour_key: (image.transparent_colour)
                .map(|colour| u32::from_le_bytes([colour.red, colour.green, colour.blue, 0xff])),
        })
    }
}

/// The share of the way across and down an object at which its position is.
fn anchor(alignment: ObjectAlignment) -> DVec2 {
    use ObjectAlignment::*;
    let across = match alignment {
        TopLeft | Left | BottomLeft => 0.0,
        TopRight | Right | BottomRight => 1.0,
        _ => 0.5,
    };
    let down = match alignment {
        TopLeft | Top | TopRight => 0.0,
        Left | Center | Right => 0.5,
        _ => 1.0,
    };
    DVec2::new(across, down)
}

/// A tile of a sheet: flipped, scaled by nearest neighbours, and tinted.
fn resample(sheet: &Image, key: &CutoutKey) -> Image {
    let CutoutKey {
        rect, flips, size, ..
    } = key;
    let tint = Vec4::from(key.tint_bits.map(f32::from_bits));
    Image::from_fn(size.x as usize, size.y as usize, |x, y| {
        let mut at = IVec2::new(x as i32, y as i32);
        if flips.horizontal {
            at.x = size.x - 1 - at.x;
        }
        if flips.vertical {
            at.y = size.y - 1 - at.y;
        }
        let in_tile = if flips.diagonal {
            at.yx() * rect.size / size.yx()
        } else {
            at * rect.size / size
        };
        let in_sheet = rect.corner + in_tile;
        let pixel = sheet.at(in_sheet.x as usize, in_sheet.y as usize);
        if Some(pixel) == rect.colour_key {
            return 0;
        }
        let tinted = Vec4::from(pixel.to_le_bytes().map(f32::from)) * tint + 0.5;
        u32::from_le_bytes(tinted.to_array().map(|channel| channel as u8))
    })
}

/// A picture without its transparent borders, and how much went from the left and the top.
fn trimmed(picture: &Image) -> (Image, IVec2) {
    let mut low = picture.size();
    let mut end = IVec2::ZERO;
    for at in rectangle(IVec2::ZERO, picture.size()) {
        if picture.at(at.x as usize, at.y as usize) >> 24 > 0 {
            low = low.min(at);
            end = end.max(at + 1);
        }
    }
    let low = low.min(end);
    let size = end - low;
    let inside = Image::from_fn(size.x as usize, size.y as usize, |x, y| {
        picture.at(x + low.x as usize, y + low.y as usize)
    });
    (inside, low)
}
