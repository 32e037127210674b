//! Cuts the tiles that a map uses out of its tilesets, each as it is flipped, tinted and moved.

use std::{collections::HashMap, path::PathBuf};

use bevy::math::{DVec2, IVec2, Vec4};
use tiled::{ObjectAlignment, Properties, TileRenderSize, Tileset};

use super::{Importer, Inherited, is_set, merged};
use crate::content::{
    Result,
    image::Image,
    rally::mosaic::{MAX_STAMPS, Stamp},
};

#[derive(Default)]
pub struct Stamps {
    pub all: Vec<Stamp>,
    numbers: HashMap<Stamp, u16>,
    /// The last picture that was read.
    sheet: (PathBuf, Image),
}

#[derive(Clone, Copy)]
pub enum Placing {
    Tile,
    /// An object of this size.
    Object(DVec2),
}

impl Importer<'_> {
    /// A tile's number as a stamp, and its properties. `flips` is across the diagonal, left to right, and top to bottom.
    pub(super) fn stamp(
        &mut self,
        tileset: &Tileset,
        id: u32,
        flips: [bool; 3],
        placing: Placing,
        layer: &Inherited,
    ) -> Result<(u16, Properties)> {
        let tile = tileset.get_tile(id);
        let properties = merged(
            [&tileset.properties]
                .into_iter()
                .chain(tile.as_ref().map(|tile| &tile.properties))
                .chain([&layer.properties]),
        );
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
        let whole = self.cut(tileset, first_frame.unwrap_or(id))?;
        let own = if flips[0] {
            DVec2::new(whole.height as f64, whole.width as f64)
        } else {
            whole.size().as_dvec2()
        };
        let (size, corner) = match placing {
            Placing::Tile => {
                let size = if tileset.tile_render_size == TileRenderSize::Grid {
                    self.tile
                } else {
                    own
                };
                (
                    size,
                    DVec2::new(-self.tile.x / 2.0, self.tile.y / 2.0 - size.y) + layer.offset,
                )
            }
            Placing::Object(size) => {
                let size = if size.min_element() > 0.0 { size } else { own };
                (size, -size * anchor(tileset.object_alignment))
            }
        };
        if size.max_element() > 2048.0 || corner.abs().max_element() > 2000.0 {
            return Err(self.source.error(format!(
                "a tile of `{}` is past the limit of 2048 pixels, in size or in offset",
                tileset.name
            )));
        }
        let (picture, skipped) = trimmed(&transformed(
            &whole,
            flips,
            size.round().as_ivec2(),
            layer.tint,
        ));
        let offset = (corner
            + DVec2::new(tileset.offset_x.into(), tileset.offset_y.into()) * size
                / own.max(DVec2::ONE)
            + 0.5)
            .floor()
            .clamp(DVec2::splat(-2048.0), DVec2::splat(2048.0));
        let stamp = Stamp {
            offset: (offset.as_ivec2() + skipped).into(),
            surface: self.surface(&properties)?,
            wall: is_set(&properties, "wall"),
            stands: is_set(&properties, "stands") || matches!(placing, Placing::Object(_)),
            png: if picture.pixels.is_empty() {
                String::new()
            } else {
                Stamp::encode(&picture)?
            },
        };
        Ok((self.number(stamp)?, properties))
    }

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

    fn cut(&mut self, tileset: &Tileset, id: u32) -> Result<Image> {
        let tile = tileset.get_tile(id);
        let own = tile.as_ref().and_then(|tile| tile.image.as_ref());
        let missing = || {
            self.source
                .error(format!("the tileset `{}` has no tile {id}", tileset.name))
        };
        let image = own.or(tileset.image.as_ref()).ok_or_else(missing)?;
        if self.stamps.sheet.0 != image.source {
            let picture = super::read_within(self.folder, &image.source)
                .and_then(|source| Image::from_png(&source));
            let picture = picture.map_err(|error| {
                self.source.error(format!(
                    "the picture of the tileset `{}`: {error}",
                    tileset.name
                ))
            })?;
            self.stamps.sheet = (image.source.clone(), picture);
        }
        let sheet = &self.stamps.sheet.1;
        let [left, top, width, height] = match (own, tile.as_ref().and_then(|tile| tile.image_rect))
        {
            (Some(_), Some(rect)) => {
                [rect.x, rect.y, rect.width, rect.height].map(|pixels| pixels.max(0) as usize)
            }
            (Some(_), None) => [0, 0, sheet.width, sheet.height],
            (None, _) => {
                let [width, height, margin, spacing, columns, id] = [
                    tileset.tile_width,
                    tileset.tile_height,
                    tileset.margin,
                    tileset.spacing,
                    tileset.columns.max(1),
                    id,
                ]
                .map(|number| number.min(1 << 24) as usize);
                [
                    margin + id % columns * (width + spacing),
                    margin + id / columns * (height + spacing),
                    width,
                    height,
                ]
            }
        };
        if left + width > sheet.width || top + height > sheet.height || width * height == 0 {
            return Err(missing());
        }
        let clear = image
            .transparent_colour
            .map(|colour| u32::from_le_bytes([colour.red, colour.green, colour.blue, 0xff]));
        Ok(Image::from_fn(width, height, |x, y| {
            Some(sheet.at(left + x, top + y))
                .filter(|&pixel| Some(pixel) != clear)
                .unwrap_or(0)
        }))
    }
}

/// The share of the way across and down an object at which its place is.
fn anchor(alignment: ObjectAlignment) -> DVec2 {
    use ObjectAlignment::*;
    let all = [
        TopLeft,
        Top,
        TopRight,
        Left,
        Center,
        Right,
        BottomLeft,
        Bottom,
        BottomRight,
    ];
    let index = all
        .iter()
        .position(|&known| known == alignment)
        .unwrap_or(7);
    DVec2::new((index % 3) as f64, (index / 3) as f64) / 2.0
}

fn transformed(
    picture: &Image,
    [diagonal, across, down]: [bool; 3],
    size: IVec2,
    tint: Vec4,
) -> Image {
    let (width, height) = (size.x as usize, size.y as usize);
    Image::from_fn(width, height, |x, y| {
        let (x, y) = (
            (if across { width - 1 - x } else { x }, width),
            (if down { height - 1 - y } else { y }, height),
        );
        let (x, y) = if diagonal { (y, x) } else { (x, y) };
        let channels = Vec4::from(
            picture
                .at(x.0 * picture.width / x.1, y.0 * picture.height / y.1)
                .to_le_bytes()
                .map(f32::from),
        );
        u32::from_le_bytes(
            (channels * tint + 0.5)
                .to_array()
                .map(|channel| channel as u8),
        )
    })
}

/// Without its clear borders, and how much went from the left and the top.
fn trimmed(picture: &Image) -> (Image, IVec2) {
    let solid = (0..picture.pixels.len()).filter(|&index| picture.pixels[index] >> 24 > 0);
    let places = solid.map(|index| {
        IVec2::new(
            (index % picture.width) as i32,
            (index / picture.width) as i32,
        )
    });
    let [low, end] = places
        .map(|at| [at, at + 1])
        .reduce(|[low, end], [from, to]| [low.min(from), end.max(to)])
        .unwrap_or_default();
    let size = (end - low).as_uvec2();
    (
        Image::from_fn(size.x as usize, size.y as usize, |x, y| {
            picture.at(x + low.x as usize, y + low.y as usize)
        }),
        low,
    )
}
