//! A mosaic made ready: its pictures, which goes where, and how each tile drives.

use bevy::math::{DVec2, IVec2};

use super::land::{Shape, Wall};
use crate::content::{
    Result, Source,
    grid::rectangle,
    image::Image,
    planar::Ground,
    rally::{map::TILE_METRES, mosaic::Mosaic},
};

const MAX_PIXELS: usize = 16 << 20;

pub struct Tiling {
    pub size: IVec2,
    pub tile_pixels: f32,
    /// By number; the first is empty.
    pub stamps: Vec<Picture>,
    /// The least and greatest corner of any that lies flat, from the middle of its tile.
    pub reach: [IVec2; 2],
    pub layers: Vec<Vec<u16>>,
    /// `None` where there is no tile.
    pub grounds: Vec<Option<Ground>>,
    walls: Vec<bool>,
}

#[derive(Default)]
pub struct Picture {
    pub image: Image,
    pub offset: IVec2,
    pub stands: bool,
}

impl Tiling {
    pub fn new(mosaic: &Mosaic, size: [u32; 2], source: &Source) -> Result<Self> {
        let (mut stamps, mut pixels) = (vec![Picture::default()], 0);
        for (number, stamp) in (1..).zip(&mosaic.stamps) {
            let image = stamp.picture(&format!("{}: stamp {number}", source.label))?;
            pixels += image.pixels.len();
            if pixels > MAX_PIXELS || image.width.max(image.height) > 2048 {
                return Err(source.error(
                    "the stamps are past the limit of 2048 pixels a side, or 16 million in all",
                ));
            }
            stamps.push(Picture {
                image,
                offset: stamp.offset.into(),
                stands: stamp.stands,
            });
        }
        let size = IVec2::new(size[0] as i32, size[1] as i32);
        let layer = |rows: &Vec<String>| read_layer(rows, size, stamps.len(), source);
        let layers: Vec<Vec<u16>> = mosaic.layers.iter().map(layer).collect::<Result<_>>()?;
        let tiles = size.element_product() as usize;
        let (mut grounds, mut walls) = (vec![None; tiles], vec![false; tiles]);
        for (tile, &number) in layers
            .iter()
            .flat_map(|layer| layer.iter().enumerate())
            .filter(|(_, number)| **number > 0)
        {
            let stamp = &mosaic.stamps[usize::from(number) - 1];
            grounds[tile] = stamp.surface.or(grounds[tile]).or(Some(Ground::Gravel));
            walls[tile] |= stamp.wall;
        }
        let reach = stamps.iter().filter(|stamp| !stamp.stands).fold(
            [IVec2::ZERO; 2],
            |[low, high], stamp| {
                [
                    low.min(stamp.offset),
                    high.max(stamp.offset + stamp.image.size()),
                ]
            },
        );
        Ok(Self {
            size,
            tile_pixels: mosaic.tile_pixels as f32,
            stamps,
            reach,
            layers,
            grounds,
            walls,
        })
    }

    pub fn index(&self, tile: IVec2) -> Option<usize> {
        (tile.cmpge(IVec2::ZERO) & tile.cmplt(self.size))
            .all()
            .then(|| (tile.y * self.size.x + tile.x) as usize)
    }

    pub fn ground(&self, at: DVec2) -> Option<Ground> {
        self.grounds[self.index((at / TILE_METRES).floor().as_ivec2())?]
    }

    fn is_wall(&self, tile: IVec2) -> bool {
        self.index(tile).is_some_and(|index| self.walls[index])
    }

    /// Each tile and its middle, in metres.
    pub fn tiles(&self) -> impl Iterator<Item = (IVec2, DVec2)> + use<> {
        let IVec2 {
            x: columns,
            y: rows,
        } = self.size;
        let tiles = rectangle(IVec2::ZERO, IVec2::new(columns, rows));
        tiles.map(|tile| (tile, (tile.as_dvec2() + 0.5) * TILE_METRES))
    }

    /// The middle of the open tile that is nearest to the middle of the map.
    pub fn open_middle(&self) -> Option<DVec2> {
        let open = self
            .tiles()
            .filter(|&(tile, middle)| self.ground(middle).is_some() && !self.is_wall(tile));
        open.min_by_key(|(tile, _)| tile.distance_squared(self.size / 2))
            .map(|(_, middle)| middle)
    }

    /// The sides of wall tiles that face open ones.
    pub fn walls(&self) -> impl Iterator<Item = Wall> {
        self.tiles()
            .filter(|&(tile, _)| self.is_wall(tile))
            .flat_map(move |(tile, middle)| {
                let open = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].into_iter();
                open.filter(move |&way| !self.is_wall(tile + way))
                    .map(move |way| {
                        let out = way.as_dvec2() * (TILE_METRES / 2.0);
                        Wall::tall(Shape::line(
                            middle + out - out.perp(),
                            middle + out + out.perp(),
                            0.0,
                        ))
                    })
            })
    }
}

fn read_layer(rows: &[String], size: IVec2, stamps: usize, source: &Source) -> Result<Vec<u16>> {
    let (columns, mut layer) = (size.x as usize, Vec::new());
    if rows.len() != size.y as usize {
        return Err(source.error_at_word(
            "layers",
            format!("expected {} rows in each layer, as `size` says", size.y),
        ));
    }
    for (row, text) in rows.iter().enumerate() {
        let numbers = text.split_whitespace().map(|word| {
            word.parse()
                .ok()
                .filter(|&number| usize::from(number) < stamps)
        });
        let is_whole = numbers
            .take(columns + 1)
            .try_for_each(|number: Option<u16>| number.map(|number| layer.push(number)));
        if is_whole.is_none() || layer.len() != (row + 1) * columns {
            return Err(source.error_at_name(
                text,
                format!("expected {columns} numbers, each from 0 to {}", stamps - 1),
            ));
        }
    }
    Ok(layer)
}
