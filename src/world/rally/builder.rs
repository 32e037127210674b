//! A rally track while it is being built. Everything is charged to the budget as it is added.

use std::{collections::BTreeMap, f64::consts::TAU, sync::Arc};

use bevy::math::{DVec2, Vec2, Vec3};
use rustc_hash::FxHashSet;

use super::{
    Prop,
    bins::{Bins, entries_for},
    dressing::Dressing,
    land::{Deck, FRINGE_METRES, GroundLayer, Paint, Shape, Stroke, Wall},
    mosaic::Tiling,
    projection::Projection,
    road::Road,
    weather::Weather,
};
use crate::{
    content::{
        Colour, Name, Result, Source,
        budget::Item,
        image::Image,
        rally::{
            landscape::Landscape,
            map::{Body, Rally, TILE_METRES},
        },
    },
    world::{
        asset_cache::{AssetCache, TextureRef},
        gate::Gate,
        light::{Light, direction},
        mesh::Polygon,
        model::Model,
        origin::Origin,
        shortcut::Shortcut,
        texture::Texture,
        texture_file::texel_count,
    },
};

/// Each loose prop is simulated on every tick.
const MAX_LOOSE: usize = 256;
/// How far a model may reach from its origin.
const MAX_REACH_METRES: f32 = 150.0;
/// How far the causeway under the road reaches past each edge of it.
pub const CAUSEWAY_MARGIN_METRES: f64 = 4.0;
/// The renderer rounds a prop's heading and scale to these steps, and bakes a sprite for each pair.
const SPRITE_HEADINGS: f64 = 96.0;
const SPRITE_SCALE_STEPS: f32 = 64.0;

pub struct RallyBuilder<'a> {
    pub assets: AssetCache<'a>,
    pub map: &'a Rally,
    pub source: &'a Source,
    /// The part of the map's file that is being laid.
    pub origin: Origin,
    pub landscape: &'a Landscape,
    pub landscape_source: &'a Source,
    pub road: &'a Road,
    pub tiling: Option<&'a Tiling>,
    pub projection: Projection,
    pub light: Light,
    pub car_light: Light,
    pub strokes: Vec<Stroke>,
    pub walls: Vec<Wall>,
    /// For each wall.
    pub wall_origins: Vec<Origin>,
    pub decks: Vec<Deck>,
    pub gates: Vec<Gate>,
    pub shortcuts: Vec<Shortcut>,
    /// Each with its extent in the plane.
    pub props: Vec<(Prop, [Vec2; 2])>,
    pub loose: Vec<Prop>,
    pub models: Vec<Arc<Model>>,
    model_indices: BTreeMap<Name, u32>,
    /// The model of each stamp that stands.
    billboards: BTreeMap<u16, u32>,
    /// The model, heading and scale of each sprite that has been charged for.
    sprites: FxHashSet<[u32; 3]>,
}

impl<'a> RallyBuilder<'a> {
    pub fn new(
        assets: AssetCache<'a>,
        map: &'a Rally,
        source: &'a Source,
        landscape: &'a Landscape,
        landscape_source: &'a Source,
        road: &'a Road,
        tiling: Option<&'a Tiling>,
    ) -> Self {
        let daylight = Light {
            to_sun: direction(
                landscape.bearing.to_radians(),
                landscape.elevation.to_radians(),
            ),
            sun: landscape.light.rgb(),
            shade: landscape.shade.rgb(),
            sky: Vec3::ONE,
        };
        Self {
            assets,
            map,
            source,
            origin: Origin::Field("points"),
            landscape,
            landscape_source,
            road,
            tiling,
            projection: Projection::new(map.ratio),
            light: Weather::of(map).light(daylight),
            car_light: Weather::of(map).car_light(daylight),
            strokes: Vec::new(),
            walls: Vec::new(),
            wall_origins: Vec::new(),
            decks: Vec::new(),
            gates: Vec::new(),
            shortcuts: Vec::new(),
            props: Vec::new(),
            loose: Vec::new(),
            models: Vec::new(),
            model_indices: BTreeMap::new(),
            billboards: BTreeMap::new(),
            sprites: FxHashSet::default(),
        }
    }

    /// Blames a refused charge on what is being laid.
    pub fn charge(&self, item: Item, count: f64) -> Result<()> {
        let charged = self.assets.budget.charge(item, count);
        charged.map_err(|over| self.origin.error(self.source, over))
    }

    fn charge_object(&self, bounds: [DVec2; 2]) -> Result<()> {
        self.charge(Item::RallyObject, 1.0)?;
        self.charge(Item::GridEntry, entries_for(bounds))
    }

    /// Charges for a prop, and for the sprite that the renderer will bake of it. Returns its extent.
    pub fn charge_prop(&mut self, prop: &Prop) -> Result<[Vec2; 2]> {
        let extent = self.extent(prop);
        let bounds @ [low, high] = extent.map(|corner| corner.as_dvec2());
        let model = &self.models[prop.model as usize];
        let polygons = model.polygons.len() as f64;
        self.charge_object(
            prop.full_extent(extent, model)
                .map(|corner| corner.as_dvec2()),
        )?;
        // A model that is too large for a sprite has its polygons tested against each tile.
        self.charge(Item::OverlapTest, polygons * entries_for(bounds))?;

        let heading = (prop.heading / TAU * SPRITE_HEADINGS)
            .round()
            .rem_euclid(SPRITE_HEADINGS);
        let scale = (prop.scale * SPRITE_SCALE_STEPS).round();
        if self
            .sprites
            .insert([prop.model, heading as u32, scale as u32])
        {
            self.charge(Item::ModelPolygon, polygons)?;
            if !prop.is_unique {
                self.charge(Item::SpriteArea, (high - low).element_product())?;
            }
        }
        Ok(extent)
    }

    pub fn extent(&self, prop: &Prop) -> [Vec2; 2] {
        prop.extent(
            &self.models[prop.model as usize],
            self.projection,
            &self.light,
        )
    }

    /// Bins the props that have moving parts, by where those can show.
    pub fn bin_moving_props(&self, dressings: &[Dressing]) -> Result<Bins<(Prop, [Vec2; 2])>> {
        let bounds_of = |(_, extent): &(Prop, [Vec2; 2])| extent.map(|corner| corner.as_dvec2());
        let mut moving = Vec::new();
        for (prop, _) in &self.props {
            if self.models[prop.model as usize].has_motion() {
                let dressing = &dressings[prop.model as usize];
                let entry = (
                    *prop,
                    dressing.moving_extent(prop, self.projection, &self.light),
                );
                self.charge_object(bounds_of(&entry))?;
                moving.push(entry);
            }
        }
        Ok(Bins::new(moving, bounds_of))
    }

    pub fn add_stroke(&mut self, stroke: Stroke) -> Result<()> {
        self.charge_object(stroke.shape.bounds(FRINGE_METRES))?;
        self.strokes.push(stroke);
        Ok(())
    }

    pub fn lay(
        &mut self,
        layer: GroundLayer,
        shapes: impl IntoIterator<Item = Shape>,
    ) -> Result<()> {
        for shape in shapes {
            self.add_stroke(Stroke {
                shape,
                layer,
                along: 0.0,
            })?;
        }
        Ok(())
    }

    pub fn add_wall(&mut self, wall: Wall) -> Result<()> {
        self.charge_object(wall.shape.bounds(0.0))?;
        self.walls.push(wall);
        self.wall_origins.push(self.origin);
        Ok(())
    }

    pub fn add_deck(&mut self, deck: Deck) -> Result<()> {
        self.charge_object(deck.shape.bounds(0.0))?;
        self.decks.push(deck);
        Ok(())
    }

    /// Adds something that stands only once, with its polygons already in their places.
    pub fn add_structure(&mut self, polygons: Vec<Polygon>) -> Result<()> {
        let model = self.add_model(Model::of(polygons).into());
        let prop = Prop {
            is_unique: true,
            ..Prop::new(model, DVec2::ZERO, 0.0, 1.0)
        };
        self.stand(prop, Body::Nothing)
    }

    pub fn stand(&mut self, prop: Prop, body: Body) -> Result<()> {
        let extent = self.charge_prop(&prop)?;
        if body == Body::Loose {
            if self.loose.len() == MAX_LOOSE {
                let message = format!("the map is past the limit of {MAX_LOOSE} loose models");
                return Err(self.origin.error(self.source, message));
            }
            self.loose.push(prop);
            return Ok(());
        }
        if let Body::Solid(radius) = body {
            self.add_wall(Wall::tall(Shape::line(prop.at, prop.at, radius)))?;
        }
        self.props.push((prop, extent));
        Ok(())
    }

    /// The texture of a road, a patch or the start line.
    pub fn texture_of(&mut self, layer: GroundLayer) -> Result<TextureRef> {
        let surfaces = &self.landscape.surfaces;
        let (own, stock) = match layer {
            GroundLayer::Road(ground) => {
                let own = surfaces.get(&ground).and_then(|coat| coat.road.as_ref());
                (own, format!("rally_{ground:?}_road"))
            }
            GroundLayer::Patch(ground) => {
                let own = surfaces.get(&ground).and_then(|coat| coat.patch.as_ref());
                (own, format!("rally_{ground:?}"))
            }
            _ => return self.assets.stock("rally_start"),
        };
        match own {
            Some(name) => self.assets.texture(name, Some(self.landscape_source)),
            None => self.assets.stock(&stock.to_lowercase()),
        }
    }

    pub fn paint(&mut self, layer: GroundLayer) -> Result<Paint> {
        let mut paint = Paint {
            texture: 0,
            rim: Colour(0),
            ragged: 0.0,
        };
        match layer {
            GroundLayer::Land | GroundLayer::Chasm | GroundLayer::Causeway => {
                let name = &self.landscape.ground;
                paint.texture = self
                    .assets
                    .texture(name, Some(self.landscape_source))?
                    .index;
            }
            GroundLayer::Field(texture) => {
                paint.texture = texture;
                paint.ragged = 0.7;
            }
            GroundLayer::StartLine => paint.texture = self.texture_of(layer)?.index,
            GroundLayer::Road(ground) | GroundLayer::Patch(ground) => {
                paint.texture = self.texture_of(layer)?.index;
                if let Some(coat) = self.landscape.surfaces.get(&ground) {
                    paint.rim = coat.rim;
                    paint.ragged = coat.ragged;
                }
            }
        }
        Ok(paint)
    }

    /// The index of a model that will stand at up to `scale` times its size.
    pub fn model(&mut self, name: &Name, named_in: Option<&Source>, scale: f32) -> Result<u32> {
        let model = self.assets.model(name, named_in)?;
        if model.max.abs().max(model.min.abs()).max_element() * scale > MAX_REACH_METRES {
            let message =
                format!("at this scale, `{name}` reaches past the limit of {MAX_REACH_METRES} m");
            return Err(named_in.unwrap_or(self.source).error_at_name(name, message));
        }
        if let Some(&index) = self.model_indices.get(name) {
            return Ok(index);
        }
        let index = self.add_model(model);
        self.model_indices.insert(name.clone(), index);
        Ok(index)
    }

    pub fn add_model(&mut self, model: Arc<Model>) -> u32 {
        self.models.push(model);
        self.models.len() as u32 - 1
    }

    /// The model of a stamp: a board that faces the viewer, and shows the picture just as it would lie.
    pub fn billboard(&mut self, number: u16) -> Result<Option<u32>> {
        if let Some(&model) = self.billboards.get(&number) {
            return Ok(Some(model));
        }
        let Some(tiling) = self.tiling else {
            return Ok(None);
        };
        let Some(stamp) = tiling
            .stamps
            .get(usize::from(number))
            .filter(|_| number > 0)
        else {
            return Ok(None);
        };
        let Image { width, height, .. } = stamp.image;
        self.charge(Item::Texel, texel_count([width as u32, height as u32]))?;

        let pixel = |x, y| {
            if x < width && y < height {
                stamp.image.at(x, y)
            } else {
                0
            }
        };
        let padded = Image::from_fn(width.next_power_of_two(), height.next_power_of_two(), pixel);
        let texture = self.assets.add(Texture {
            glow: true,
            ..Texture::with_top_bytes(&padded, [1.0; 2], 0)
        });

        let projection = self.projection;
        let metres_per_pixel = TILE_METRES as f32 * std::f32::consts::SQRT_2 / tiling.tile_pixels;
        let size = stamp.image.size().as_vec2();
        let pixels = [Vec2::Y, Vec2::ONE, Vec2::X, Vec2::ZERO].map(|corner| corner * size);
        let corners = pixels.map(|pixel| {
            // It leans back a little, so that it also shows from straight above.
            let up = (size.y - pixel.y) * metres_per_pixel * 0.9 / projection.cos.max(0.5);
            let foot = projection.to_ground(
                (stamp.offset.as_vec2() + pixel) * metres_per_pixel
                    + Vec2::Y * (up * projection.cos),
            );
            Vec3::new(foot.x, up, foot.y)
        });
        let board = Polygon::mapped(
            corners,
            texture,
            [0, 1, 2].map(|corner| pixels[corner] / padded.size().as_vec2()),
        );
        let back = Polygon {
            corners: [2, 1, 0, 3].map(|corner| corners[corner]),
            uv: [2, 1, 0].map(|corner| board.uv[corner]),
            ..board
        };
        let model = self.add_model(Model::of(vec![board, back]).into());
        self.billboards.insert(number, model);
        Ok(Some(model))
    }
}
