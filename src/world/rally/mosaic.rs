//! A mosaic made ready: its pictures, which goes where, and how each tile drives.

use bevy::math::{DVec2, IVec2};

use super::land::{Shape, Wall};
use crate::content::{
    Result, Source,
    budget::{Budget, Charge, Item},
    grid::rectangle,
    image::Image,
    planar::Ground,
    rally::{
        map::{Rally, TILE_METRES},
        mosaic::{MAX_STAMP_SIDE, Mosaic},
    },
};
use crate::world::origin::Origin;

pub struct Tiling {
    pub size: IVec2,
    pub tile_pixels: f32,
    /// By number; the first is empty.
    pub stamps: Vec<TileImage>,
    /// The least and greatest corner of any that lies flat, from the middle of its tile.
    pub reach: [IVec2; 2],
    pub layers: Vec<Vec<u16>>,
    /// `None` where there is no tile.
    pub grounds: Vec<Option<Ground>>,
    walls: Vec<bool>,
}

#[derive(Default)]
pub struct TileImage {
    pub image: Image,
    /// From the middle of its tile to its top left corner, in pixels.
    pub offset: IVec2,
    /// It stands upright, as a model, and is not painted on the ground.
    pub stands: bool,
}

impl Tiling {
    pub fn new(map: &Rally, mosaic: &Mosaic, source: &Source, budget: &Budget) -> Result<Self> {
        let size = IVec2::new(map.size[0] as i32, map.size[1] as i32);
        let stamps = read_stamps(mosaic, source, budget)?;
        let mut layers = Vec::new();
        for rows in &mosaic.layers {
            layers.push(read_layer(rows, size, stamps.len(), source)?);
        }

        let tiles = size.element_product() as usize;
        let mut grounds = vec![None; tiles];
        let mut walls = vec![false; tiles];
        for (tile, &number) in layers.iter().flat_map(|layer| layer.iter().enumerate()) {
            if number > 0 {
                let stamp = &mosaic.stamps[usize::from(number) - 1];
                grounds[tile] = stamp.surface.or(grounds[tile]).or(Some(Ground::Gravel));
                walls[tile] |= stamp.wall;
            }
        }

        let mut low = IVec2::ZERO;
        let mut high = IVec2::ZERO;
        for stamp in stamps.iter().filter(|stamp| !stamp.stands) {
            low = low.min(stamp.offset);
            high = high.max(stamp.offset + stamp.image.size());
        }
        let tiling = Self {
            size,
            tile_pixels: mosaic.tile_pixels as f32,
            stamps,
            reach: [low, high],
            layers,
            grounds,
            walls,
        };
        tiling
            .charge_drawing(map.ratio, budget)
            .map_err(|over| Origin::Field("mosaic").error(source, over))?;
        Ok(tiling)
    }

    /// Charges for the renderer's work, which grows as the flat stamps outgrow their tiles.
    fn charge_drawing(&self, ratio: f64, budget: &Budget) -> Charge {
        /// Looking at a tile that turns out not to show is this much cheaper than painting one.
        const LOOK_SHARE: f64 = 0.01;
        let tile_area = f64::from(self.tile_pixels) * f64::from(self.tile_pixels) / (2.0 * ratio);
        let in_tiles = |pixels: IVec2| pixels.as_dvec2().element_product() / tile_area;

        let [low, high] = self.reach;
        let tiles_in_reach = in_tiles(high - low).min(self.grounds.len() as f64);
        let looked_at = tiles_in_reach * self.layers.len() as f64;

        // A stamp lies over itself no more often than it is used, or than it is tiles in area.
        let mut uses = vec![0.0_f64; self.stamps.len()];
        for &number in self.layers.iter().flatten() {
            uses[usize::from(number)] += 1.0;
        }
        let overdraw: f64 = (self.stamps.iter().zip(uses))
            .filter(|(stamp, _)| !stamp.stands)
            .map(|(stamp, uses)| uses.min(in_tiles(stamp.image.size()) * self.layers.len() as f64))
            .sum();
        budget.charge(
            Item::TileOverdraw,
            overdraw.min(looked_at) + LOOK_SHARE * looked_at,
        )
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
        let tiles = rectangle(IVec2::ZERO, self.size);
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
        let solid = self.tiles().filter(|&(tile, _)| self.is_wall(tile));
        solid.flat_map(move |(tile, middle)| {
            let side_towards = move |way: IVec2| {
                let out = way.as_dvec2() * (TILE_METRES / 2.0);
                let side = middle + out;
                Wall::tall(Shape::line(side - out.perp(), side + out.perp(), 0.0))
            };
            [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y]
                .into_iter()
                .filter(move |&way| !self.is_wall(tile + way))
                .map(side_towards)
        })
    }
}

/// Charges for all the pictures by their headers, and then decodes them.
fn read_stamps(mosaic: &Mosaic, source: &Source, budget: &Budget) -> Result<Vec<TileImage>> {
    let mut files = Vec::new();
    for (number, stamp) in (1..).zip(&mosaic.stamps) {
        let file = stamp.file(&format!("{}: stamp {number}", source.label))?;
        if let Some(file) = &file {
            let size = Image::png_size(file)?;
            if size.max_element() > MAX_STAMP_SIDE {
                let message = format!("it is past the limit of {MAX_STAMP_SIDE} pixels a side");
                return Err(file.error(message));
            }
            budget
                .charge(Item::Pixel, size.element_product().into())
                .map_err(|over| file.error(over))?;
        }
        files.push(file);
    }

    let mut stamps = vec![TileImage::default()];
    for (stamp, file) in mosaic.stamps.iter().zip(files) {
        stamps.push(TileImage {
            image: match file {
                Some(file) => Image::from_png(&file)?,
                None => Image::default(),
            },
            offset: stamp.offset.into(),
            stands: stamp.stands,
        });
    }
    Ok(stamps)
}

/// The number of each tile's stamp, row by row. Each must be less than `stamps`.
fn read_layer(rows: &[String], size: IVec2, stamps: usize, source: &Source) -> Result<Vec<u16>> {
    if rows.len() != size.y as usize {
        let message = format!("expected {} rows in each layer, as `size` says", size.y);
        return Err(source.error_at_word("layers", message));
    }
    let columns = size.x as usize;
    let parse = |word: &str| {
        word.parse()
            .ok()
            .filter(|&number: &u16| usize::from(number) < stamps)
    };

    let mut layer = Vec::new();
    for text in rows {
        let row: Option<Vec<u16>> = text
            .split_whitespace()
            .take(columns + 1)
            .map(parse)
            .collect();
        let Some(row) = row.filter(|row| row.len() == columns) else {
            let message = format!("expected {columns} numbers, each from 0 to {}", stamps - 1);
            return Err(source.error_at_name(text, message));
        };
        layer.extend(row);
    }
    Ok(layer)
}
