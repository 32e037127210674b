//! A rally track while it is being built, and the pieces that are placed on it one by one.

use std::{collections::BTreeMap, sync::Arc};

use bevy::math::{DVec2, Vec2, Vec3};

use super::{
    Prop,
    bins::Bins,
    land::{Deck, Layer, Paint, Shape, Stroke, Wall},
    mosaic::Tiling,
    projection::Projection,
    road::Road,
};
use crate::{
    content::{
        Colour, Name, Result, Source,
        image::Image,
        rally::{
            landscape::Landscape,
            map::{Body, Piece, Rally, TILE_METRES},
        },
    },
    world::{
        arena::line_gate,
        asset_cache::{AssetCache, Skin},
        gate::{Gate, Kind},
        mesh::Polygon,
        model::Model,
        texture::Texture,
    },
};

pub const MAX_PROPS: usize = 400_000;
pub const MAX_LOOSE: usize = 256;
const LARGEST_METRES: f32 = 150.0;

pub struct Site<'a> {
    pub assets: AssetCache<'a>,
    pub map: &'a Rally,
    pub source: &'a Source,
    pub landscape: &'a Landscape,
    pub landscape_source: &'a Source,
    pub road: &'a Road,
    pub tiling: Option<&'a Tiling>,
    pub strokes: Vec<Stroke>,
    pub walls: Vec<Wall>,
    pub decks: Vec<Deck>,
    pub gates: Vec<Gate>,
    pub props: Vec<Prop>,
    pub loose: Vec<Prop>,
    pub models: Vec<Arc<Model>>,
    /// The model of each stamp that stands.
    pub stamps: BTreeMap<u16, u32>,
}

impl Site<'_> {
    pub fn bins<T>(&self, all: Vec<T>, bounds: impl Fn(&T) -> [DVec2; 2]) -> Result<Bins<T>> {
        Bins::new(all, bounds).ok_or_else(|| {
            self.source
                .error("the pieces cover the map too many times over; use fewer or smaller ones")
        })
    }

    pub fn lay(&mut self, layer: Layer, shapes: impl IntoIterator<Item = Shape>) {
        self.strokes.extend(shapes.into_iter().map(|shape| Stroke {
            shape,
            layer,
            along: 0.0,
        }));
    }

    /// The texture of a road or a patch.
    pub fn skin(&mut self, layer: Layer) -> Result<Skin> {
        let (ground, is_road) = match layer {
            Layer::Road(ground) => (ground, true),
            Layer::Patch(ground) => (ground, false),
            _ => return self.assets.stock("rally_start"),
        };
        let coat = self.landscape.surfaces.get(&ground);
        match coat.and_then(|coat| {
            if is_road {
                coat.road.as_ref()
            } else {
                coat.patch.as_ref()
            }
        }) {
            Some(name) => self.assets.texture(name, Some(self.landscape_source)),
            None => self.assets.stock(
                &format!("rally_{ground:?}{}", if is_road { "_road" } else { "" }).to_lowercase(),
            ),
        }
    }

    pub fn paint(&mut self, layer: Layer) -> Result<Paint> {
        let plain = |texture| Paint {
            texture,
            rim: Colour(0),
            ragged: 0.0,
        };
        Ok(match layer {
            Layer::Land | Layer::Chasm | Layer::Causeway => plain(
                self.assets
                    .texture(&self.landscape.ground, Some(self.landscape_source))?
                    .index,
            ),
            Layer::Field(texture) => Paint {
                ragged: 0.7,
                ..plain(texture)
            },
            Layer::StartLine => plain(self.skin(layer)?.index),
            Layer::Road(ground) | Layer::Patch(ground) => {
                let (texture, coat) = (
                    self.skin(layer)?.index,
                    self.landscape.surfaces.get(&ground),
                );
                coat.map_or(plain(texture), |coat| Paint {
                    texture,
                    rim: coat.rim,
                    ragged: coat.ragged,
                })
            }
        })
    }

    /// The number of a model that will stand up to `scale` times its size.
    pub fn model(&mut self, name: &Name, named_in: Option<&Source>, scale: f32) -> Result<u32> {
        let model = self.assets.model(name, named_in)?;
        if model.max.abs().max(model.min.abs()).max_element() * scale > LARGEST_METRES {
            let message =
                format!("at this scale, `{name}` reaches past the limit of {LARGEST_METRES} m");
            return Err(named_in.unwrap_or(self.source).error_at_name(name, message));
        }
        let known = self
            .models
            .iter()
            .position(|known| Arc::ptr_eq(known, &model));
        Ok(known.map_or_else(|| self.add_model(model), |number| number as u32))
    }

    fn add_model(&mut self, model: Arc<Model>) -> u32 {
        self.models.push(model);
        self.models.len() as u32 - 1
    }

    /// Something that stands once, with its polygons in their places.
    pub fn add_structure(&mut self, polygons: Vec<Polygon>) {
        let model = self.add_model(Model::of(polygons).into());
        self.props.push(Prop {
            is_unique: true,
            ..Prop::new(model, DVec2::ZERO, 0.0, 1.0)
        });
    }

    pub fn stand(&mut self, prop: Prop, body: Body) -> Result<()> {
        match body {
            Body::Loose => self.loose.push(prop),
            Body::Solid(radius) => {
                self.walls
                    .push(Wall::tall(Shape::line(prop.at, prop.at, radius)));
                self.props.push(prop);
            }
            Body::Nothing | Body::Fence => self.props.push(prop),
        }
        if self.props.len() > MAX_PROPS || self.loose.len() > MAX_LOOSE {
            return Err(self.source.error(format!(
                "the map is past the limit of {MAX_PROPS} models, or of {MAX_LOOSE} loose ones"
            )));
        }
        Ok(())
    }

    /// `number` is its place in the map's list.
    pub fn place(&mut self, piece: &Piece, number: usize) -> Result<()> {
        let (source, size) = (
            self.source,
            DVec2::from(self.map.size.map(f64::from)) * TILE_METRES,
        );
        let wrong = |message: &str| Err(source.error_at_entry("pieces", number, message));
        match *piece {
            Piece::Row { .. } | Piece::Ramp { .. } if self.road.stations() == 0 => {
                return wrong("this needs a road, but the map has no `points`");
            }
            Piece::Prop { at, .. } | Piece::Stamp { at, .. }
                if DVec2::from(at).cmpgt(size).any() =>
            {
                return wrong(&format!(
                    "this is outside the map, whose `size` is {} x {} m",
                    size.x, size.y
                ));
            }
            Piece::Row {
                along: [from, to], ..
            } if to < from || to - from > self.map.points.len() as f64 => {
                return wrong(
                    "`along` must run forwards, for a lap at most; to pass the start, count on past the last point",
                );
            }
            Piece::Row {
                ref model,
                along,
                side,
                gap,
                every,
                scale,
                body,
            } => {
                let model = self.model(model, Some(source), scale)?;
                self.plant_row(
                    Prop::new(model, DVec2::ZERO, 0.0, scale),
                    along,
                    side,
                    [gap, every],
                    body,
                )?;
            }
            Piece::Ramp { along, .. }
                if self.road.station_at(self.road.metres(along)).height > 0.0 =>
            {
                return wrong("a ramp cannot stand on a viaduct");
            }
            Piece::Ramp {
                along,
                length,
                height,
                side,
            } => self.build_ramp(self.road.metres(along), length, height, side)?,
            Piece::Patch {
                surface,
                ref points,
                width,
            } => self.lay(Layer::Patch(surface), Shape::band(points, width / 2.0)),
            Piece::Field {
                ref texture,
                ref points,
                width,
            } => {
                let skin = self.assets.texture(texture, Some(source))?;
                self.lay(Layer::Field(skin.index), Shape::band(points, width / 2.0));
            }
            Piece::Land { ref points, width } => {
                self.lay(Layer::Land, Shape::band(points, width / 2.0))
            }
            Piece::Chasm { ref points, width } => {
                self.lay(Layer::Chasm, Shape::band(points, width / 2.0))
            }
            Piece::Tiles { surface, at, size } => {
                let [corner, size] =
                    [at, size].map(|tiles| DVec2::from(tiles.map(f64::from)) * TILE_METRES);
                self.lay(Layer::Patch(surface), [Shape::rectangle(corner, size, 1.5)]);
            }
            Piece::Prop {
                ref model,
                at,
                facing,
                scale,
                body,
            } => {
                let model = self.model(model, Some(source), scale)?;
                self.stand(
                    Prop::new(model, at.into(), facing.to_radians(), scale),
                    body,
                )?;
            }
            Piece::Stamp { stamp, at, body } => match self.upright(stamp) {
                Some(model) => self.stand(Prop::new(model, at.into(), 0.0, 1.0), body)?,
                None => return wrong("the `mosaic` has no stamp of this number"),
            },
            Piece::Wall(ref points) => self.walls.extend(Shape::band(points, 0.1).map(Wall::tall)),
            Piece::Gate { from, to } => {
                let Shape {
                    centre,
                    ahead,
                    half,
                    ..
                } = Shape::line(from.into(), to.into(), 0.0);
                let lift = |at: DVec2| bevy::math::DVec3::new(at.x, 0.0, at.y);
                self.gates.push(line_gate(
                    Kind::Checkpoint,
                    lift(centre),
                    lift(ahead.perp()),
                    half.x,
                ));
            }
        }
        Ok(())
    }

    /// The model of a stamp: a board that faces the viewer, and shows the picture just as it would lie.
    pub fn upright(&mut self, number: u16) -> Option<u32> {
        let tiling = self.tiling?;
        let stamp = tiling
            .stamps
            .get(usize::from(number))
            .filter(|_| number > 0)?;
        if let Some(&model) = self.stamps.get(&number) {
            return Some(model);
        }
        let Image { width, height, .. } = stamp.image;
        let pixel = |x, y| {
            if x < width && y < height {
                stamp.image.at(x, y)
            } else {
                0
            }
        };
        let padded = Image::from_fn(width.next_power_of_two(), height.next_power_of_two(), pixel);
        let skin = self.assets.add(Texture {
            glow: true,
            ..Texture::with_top_bytes(&padded, [1.0; 2], 0)
        });
        let projection = Projection::new(self.map.ratio);
        let metres = TILE_METRES as f32 * std::f32::consts::SQRT_2 / tiling.tile_pixels;
        let size = stamp.image.size().as_vec2();
        let pixels = [Vec2::Y, Vec2::ONE, Vec2::X, Vec2::ZERO].map(|corner| corner * size);
        let corners = pixels.map(|pixel| {
            // It leans back a little, so that it also shows from straight above.
            let up = (size.y - pixel.y) * metres * 0.9 / projection.cos.max(0.5);
            let foot = projection.to_ground(
                (stamp.offset.as_vec2() + pixel) * metres + Vec2::Y * (up * projection.cos),
            );
            Vec3::new(foot.x, up, foot.y)
        });
        let board = Polygon::mapped(
            corners,
            skin,
            [0, 1, 2].map(|corner| pixels[corner] / padded.size().as_vec2()),
        );
        let back = Polygon {
            corners: [2, 1, 0, 3].map(|corner| corners[corner]),
            uv: [2, 1, 0].map(|corner| board.uv[corner]),
            ..board
        };
        let model = self.add_model(Model::of(vec![board, back]).into());
        Some(*self.stamps.entry(number).or_insert(model))
    }

    /// Lays the land under the road, and a causeway wherever a chasm would take that away.
    pub fn lay_land(&mut self) {
        let (road, size) = (
            self.road,
            DVec2::from(self.map.size.map(f64::from)) * TILE_METRES,
        );
        match self.map.shore.filter(|_| road.stations() > 0) {
            None => self.lay(Layer::Land, [Shape::rectangle(DVec2::ZERO, size, 24.0)]),
            Some(shore) => {
                let swell = |index: usize| {
                    1.0 + 0.22 * libm::sin(index as f64 * 0.11)
                        + 0.12 * libm::sin(index as f64 * 0.29)
                };
                self.lay(
                    Layer::Land,
                    (0..road.stations())
                        .step_by(6)
                        .map(|index| road.shape(index, 6, shore * swell(index))),
                );
            }
        }
        self.lay(
            Layer::Causeway,
            (0..road.stations())
                .step_by(4)
                .map(|index| road.shape(index, 4, 4.0)),
        );
        self.strokes.extend(road.strokes());
        if road.stations() > 0 {
            let start = road.station(0);
            self.lay(
                Layer::StartLine,
                [Shape {
                    centre: start.at,
                    ahead: start.ahead,
                    half: DVec2::new(1.3, start.half_width - 0.5),
                    radius: 0.2,
                }],
            );
        }
    }
}
