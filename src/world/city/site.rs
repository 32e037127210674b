//! A building site: takes orders for floors, walls and props, and then makes each distinct chunk once.

use std::collections::BTreeMap;

use bevy::math::{IVec2, Mat3, Vec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;

use super::{
    CityGeometry,
    cells::{CELLS_A_METRE, CHUNK, CHUNK_CELLS, Chunk, Grid, Kinds, Slab, chunk_cells},
    chunking::sort_into_chunks,
    edges,
    floor::Floor,
    octagon::{Octagon, Share},
    strokes::{Materials, Paint, Picture, Stroke},
    voxels::{Figure, Voxels},
};
use crate::{
    content::{
        Colour, Loader, Name, Result, Source,
        city::piece::{Area, Piece, Storey},
        environment::Environment,
        image::Image,
        library::Asset,
        model::Finish,
        planar::Ground,
        stunt::block::Facing,
        texture::Recipe,
    },
    world::{asset_cache::AssetCache, light::Light, mesh::Polygon, texture::Texture},
};

/// A prop's columns get coarser until it is at most this many across.
const PROP_COLUMNS: [f32; 2] = [14.0, 64.0];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Order {
    Wall(Octagon, u32),
    /// A prop, and the cell of its origin.
    Stamp(usize, IVec2),
}

/// A model as it stands in one way, with its shadow and its lamp measured from its origin.
struct Prop {
    voxels: Voxels,
    shadow: (Vec2, Vec2, [f32; 2]),
    lamp: Option<(Vec3, Colour)>,
}

pub struct Site<'a> {
    pub assets: AssetCache<'a>,
    loader: &'a Loader<'a>,
    /// The map's file, which errors point into.
    pub source: &'a Source,
    kinds: Kinds,
    facades: Vec<(Name, Texture, bool)>,
    pictures: Vec<Picture>,
    props: Vec<Prop>,
    known_props: BTreeMap<(Name, Facing, u32), usize>,
    pub figures: Vec<Figure>,
    orders: Vec<Order>,
    strokes: Vec<Stroke>,
}

pub fn cell_of(metres: Vec2) -> IVec2 {
    (metres * CELLS_A_METRE).round().as_ivec2()
}

fn cells(metres: f32) -> i32 {
    (metres * CELLS_A_METRE).round() as i32
}

impl<'a> Site<'a> {
    pub fn new(loader: &'a Loader<'a>, assets: AssetCache<'a>, source: &'a Source) -> Self {
        let (kinds, facades, pictures, props, known_props, figures, orders, strokes) =
            Default::default();
        Self {
            assets,
            loader,
            source,
            kinds,
            facades,
            pictures,
            props,
            known_props,
            figures,
            orders,
            strokes,
        }
    }

    pub fn paint(&mut self, texture: &Name) -> Result<Paint> {
        Ok(Paint::Texture(
            self.assets.texture(texture, Some(self.source))?.index,
            IVec2::ZERO,
        ))
    }

    pub fn floor(&mut self, area: Octagon, paint: Paint, ground: Ground) {
        self.strokes.push(Stroke::Fill(area, paint, ground));
    }

    pub fn band(&mut self, ends: [Vec2; 2], width: f32, paint: Paint, ground: Ground) {
        self.strokes.push(Stroke::Band(
            ends.map(cell_of),
            cells(width / 2.0),
            paint,
            ground,
        ));
    }

    pub fn lamp(&mut self, at: Vec2, radius: f32, colour: Colour) {
        self.strokes
            .push(Stroke::Lamp(cell_of(at), cells(radius).max(1), colour));
    }

    /// The height of one repeat of a wall's texture.
    pub fn storey_metres(&mut self, texture: &Name) -> Result<f32> {
        self.facade(texture)
            .map(|index| self.facades[index].1.metres[1])
    }

    fn facade(&mut self, name: &Name) -> Result<usize> {
        if let Some(known) = self.facades.iter().position(|(known, ..)| known == name) {
            return Ok(known);
        }
        let (texture, has_holes) = self.assets.facade(name, Some(self.source))?;
        self.facades.push((name.clone(), texture, has_holes));
        Ok(self.facades.len() - 1)
    }

    /// Returns the height of its top.
    pub fn wall(
        &mut self,
        area: Octagon,
        storeys: &[Storey],
        from: f32,
        cap: Colour,
    ) -> Result<f32> {
        let (mut slabs, mut top, mut shades) = (Vec::new(), from, true);
        for storey in storeys {
            let facade = self.facade(&storey.texture)?;
            slabs.push(Slab {
                bottom: top,
                top: top + storey.height,
                facade: Some(facade as u16),
                cap,
            });
            (top, shades) = (top + storey.height, shades && !self.facades[facade].2);
        }
        self.orders
            .push(Order::Wall(area, self.kinds.stack(&slabs)));
        // A roof shades all that is under it, wherever the sun is.
        self.strokes
            .extend(shades.then_some(Stroke::Shadow(area, [0, cells(top)])));
        Ok(top)
    }

    /// Cells of one colour.
    pub fn block(&mut self, area: Octagon, slabs: &[([f32; 2], Colour)]) {
        let slabs: Vec<Slab> = slabs
            .iter()
            .map(|&([bottom, top], cap)| Slab {
                bottom,
                top,
                facade: None,
                cap,
            })
            .collect();
        self.orders
            .push(Order::Wall(area, self.kinds.stack(&slabs)));
    }

    pub fn clear(&mut self, area: Octagon) {
        self.block(area, &[]);
    }

    /// Builds walls that cast no shadow, for when most of them will be cleared again.
    pub fn without_shadows<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.strokes.len();
        let result = build(self);
        self.strokes.truncate(before);
        result
    }

    pub fn prop(&mut self, model: &Name, at: Vec2, facing: Facing, scale: f32) -> Result<()> {
        let key = (model.clone(), facing, scale.to_bits());
        if !self.known_props.contains_key(&key) {
            let prop = self.bake_prop(
                model,
                Mat3::from_rotation_y(-facing.radians() as f32) * scale,
            )?;
            self.known_props.insert(key.clone(), self.props.len());
            self.props.push(prop);
        }
        let index = self.known_props[&key];
        let Prop {
            ref voxels,
            shadow: (corner, size, heights),
            lamp,
        } = self.props[index];
        // On a multiple of its own grain, its columns are squares that a ray can skip whole.
        let at = (at / voxels.grain).round() * voxels.grain;
        self.orders.push(Order::Stamp(index, cell_of(at)));
        self.strokes.push(Stroke::Shadow(
            Octagon::rect(at + corner, size, 0.3 * size.min_element()),
            heights.map(cells),
        ));
        lamp.inspect(|&(place, colour)| {
            self.lamp(at + place.xz(), (1.5 * place.y).min(14.0), colour)
        });
        Ok(())
    }

    fn bake_prop(&mut self, model: &Name, turn: Mat3) -> Result<Prop> {
        let model = self.assets.model(model, Some(self.source))?;
        let polygons: Vec<Polygon> = model
            .polygons
            .iter()
            .map(|polygon| polygon.moved(turn, Vec3::ZERO))
            .collect();
        let [a, b] = [model.min, model.max].map(|corner| turn * corner);
        let (size, middle) = ((a - b).abs(), (a + b) / 2.0);
        let columns = if size.xz().max_element() < 12.0 {
            PROP_COLUMNS[0]
        } else {
            PROP_COLUMNS[1]
        };
        let grain = ((size.xz().max_element().max(size.y / 4.0) * CELLS_A_METRE / columns) as u32)
            .next_power_of_two() as f32
            / CELLS_A_METRE;
        let glowing: Vec<&Polygon> = polygons
            .iter()
            .filter(|polygon| polygon.finish == Finish::Glow && polygon.corners[0].y > 2.0)
            .collect();
        let lamp = glowing.first().map(|first| {
            (
                glowing
                    .iter()
                    .map(|polygon| polygon.corners[0])
                    .sum::<Vec3>()
                    / glowing.len() as f32,
                first.paint,
            )
        });
        let shadow = (
            middle.xz() - 0.35 * size.xz(),
            0.7 * size.xz(),
            [0.25 * size.y, 0.75 * size.y],
        );
        Ok(Prop {
            voxels: Voxels::bake(
                &polygons,
                grain,
                false,
                &self.assets.textures,
                &mut self.kinds,
            ),
            shadow,
            lamp,
        })
    }

    /// Bakes something that moves, and returns its place among the figures.
    pub fn figure(
        &mut self,
        model: &Name,
        named_in: Option<&Source>,
        is_braking: bool,
    ) -> Result<u16> {
        let model = self.assets.model(model, named_in)?;
        Ok(self.figure_of(&model, is_braking))
    }

    pub fn figure_of(&mut self, model: &crate::world::model::Model, is_braking: bool) -> u16 {
        let grain = ((model.max - model.min).max_element() / 64.0).max(0.045);
        let voxels = Voxels::bake(
            &model.polygons,
            grain,
            is_braking,
            &self.assets.textures,
            &mut self.kinds,
        );
        self.figures.push(Figure::new(&voxels, &self.kinds));
        self.figures.len() as u16 - 1
    }

    /// A white figure one metre a side.
    pub fn cube(&mut self) -> u16 {
        let kind = self.kinds.stack(&[Slab {
            bottom: 0.0,
            top: 1.0,
            facade: None,
            cap: Colour::WHITE,
        }]);
        let voxels = Voxels {
            grain: 0.5,
            first: IVec2::NEG_ONE,
            size: IVec2::splat(2),
            kinds: vec![kind; 4],
        };
        self.figures.push(Figure::new(&voxels, &self.kinds));
        self.figures.len() as u16 - 1
    }

    pub fn piece(&mut self, piece: &Piece) -> Result<()> {
        let source = self.source;
        let outline = |area: Area| match area {
            Area::Line { from, to, .. } if !is_on_compass(from.into(), to.into()) => Err(source
                .error_at_word(
                    &format!("from: ({}, {})", from[0], from[1]),
                    format!(
                        "the line from {:?} to {:?} must run straight or at 45 degrees",
                        (from[0], from[1]),
                        (to[0], to[1])
                    ),
                )),
            area => Ok(Octagon::of(area)),
        };
        match piece {
            Piece::Floor {
                area,
                texture,
                ground,
            } => self
                .paint(texture)
                .and_then(|paint| outline(*area).map(|area| self.floor(area, paint, *ground)))?,
            Piece::Wall {
                area,
                storeys,
                from,
                cap,
            } => self.wall(outline(*area)?, storeys, *from, *cap).map(drop)?,
            Piece::Clear { area } => self.clear(outline(*area)?),
            Piece::Prop {
                model,
                at,
                facing,
                scale,
            } => self.prop(model, (*at).into(), *facing, *scale)?,
            Piece::Lamp { at, radius, colour } => self.lamp((*at).into(), *radius, *colour),
            Piece::Picture {
                name,
                at,
                metres_a_pixel,
                legend,
            } => {
                let image = Image::from_png(&self.loader.require(
                    Recipe::FOLDER,
                    name,
                    &["png"],
                    Some(source),
                )?)?;
                self.strokes
                    .push(Stroke::Picture(self.pictures.len(), cell_of((*at).into())));
                self.pictures.push(Picture {
                    image,
                    cells_a_pixel: metres_a_pixel * CELLS_A_METRE,
                    legend: legend.clone(),
                });
            }
        }
        if self.props.len() > 1000 || self.pictures.len() > 8 {
            return Err(source
                .error("the map has more than the limit of 1000 different props, or 8 pictures"));
        }
        Ok(())
    }

    /// `size` is in metres. Beyond it, and wherever nothing else is laid, the floor is `outside`.
    pub fn finish(
        mut self,
        size: Vec2,
        outside: (Paint, Ground),
        environment: &Environment,
    ) -> Result<CityGeometry> {
        let span = (cell_of(size) + CHUNK - 1) / CHUNK;
        let (grid, edges) = self.raise_walls(span)?;
        let light = Light::of(environment);
        let materials = Materials {
            textures: &self.assets.textures,
            pictures: &self.pictures,
            light,
            lamps: environment.lamps,
        };
        let floor = Floor::lay(&self.strokes, outside, span, &materials, self.source)?;
        let facades = self
            .facades
            .into_iter()
            .map(|(_, texture, has_holes)| (texture, has_holes))
            .collect();
        Ok(CityGeometry {
            grid,
            edges,
            kinds: self.kinds,
            floor,
            facades,
            figures: self.figures,
            light,
        })
    }

    fn raise_walls(&mut self, span: IVec2) -> Result<(Grid, Vec<Vec<edges::Line>>)> {
        let bounds = |order: &Order| match *order {
            Order::Wall(area, _) => area.bounds(),
            Order::Stamp(prop, at) => {
                let Voxels {
                    grain, first, size, ..
                } = self.props[prop].voxels;
                [first, first + size].map(|column| at + column * cells(grain))
            }
        };
        let join = |order: &Order, corner: IVec2, list: &mut Vec<Order>| match *order {
            Order::Stamp(prop, at) => list.push(Order::Stamp(prop, at - corner)),
            Order::Wall(area, kind) => {
                let Some(area) = area.measured_from(corner).within_chunk() else {
                    return;
                };
                list.retain(|_| area != Octagon::WHOLE_CHUNK);
                list.push(Order::Wall(area, kind));
            }
        };
        let (places, lists) =
            sort_into_chunks(&self.orders, [IVec2::ZERO, span], bounds, join, self.source)?;
        let cells: Vec<[u32; CHUNK_CELLS]> =
            lists.iter().map(|orders| self.carry_out(orders)).collect();
        let (chunks, edges) = cells
            .par_iter()
            .map(|cells| {
                (
                    Chunk::new(cells, &self.kinds),
                    edges::trace(cells, &self.kinds),
                )
            })
            .unzip();
        Ok((Grid::new(span, places, chunks), edges))
    }

    fn carry_out(&mut self, orders: &[Order]) -> [u32; CHUNK_CELLS] {
        let mut chunk = [0; CHUNK_CELLS];
        for order in orders {
            for (kind, cell) in chunk.iter_mut().zip(chunk_cells()) {
                *kind = match *order {
                    Order::Wall(area, new) => match area.share(cell) {
                        Share::None => *kind,
                        Share::Whole => new,
                        Share::Half { is_sum, side } => self.kinds.cut(*kind, is_sum, side, new),
                    },
                    Order::Stamp(prop, at) => {
                        let voxels = &self.props[prop].voxels;
                        Some(voxels.at((cell - at) >> cells(voxels.grain).ilog2()))
                            .filter(|&new| new != 0)
                            .unwrap_or(*kind)
                    }
                };
            }
        }
        chunk
    }
}

pub fn is_on_compass(from: Vec2, to: Vec2) -> bool {
    let way = (to - from).abs();
    way.min_element() < 0.01 || (way.x - way.y).abs() < 0.01
}
