//! A rally track, ready to be driven and drawn.

pub mod bins;
mod builder;
pub mod dressing;
pub mod heightmap;
pub mod land;
pub mod mosaic;
mod numbers;
mod passage;
mod pieces;
mod planting;
mod profile;
pub mod projection;
pub mod relief;
mod road;
mod settling;
mod shortcuts;
mod terrain;
pub mod weather;
mod works;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use bevy::math::{BVec3, DVec2, Quat, Vec2, Vec3, Vec3Swizzles};

use self::{
    bins::Bins,
    builder::RallyBuilder,
    dressing::{AURA_METRES, Dressing},
    land::{FRINGE_METRES, GroundLayer, Land, Paint},
    mosaic::Tiling,
    projection::Projection,
    relief::Relief,
    road::Road,
    weather::{WET_GLOSS, Weather},
};
use super::{
    Course, Fingerprints, Terrain,
    arena::{Arena, start_point},
    asset_cache::AssetCache,
    field::{Field, MapsCar, Tunings},
    fingerprint,
    gate::Gate,
    light::Light,
    model::Model,
    route::Route,
    shortcut::{Shortcut, splice},
    texture::Texture,
};
use crate::content::{
    Loader, Name, Result,
    map::MapFile,
    planar::{Ground, Tuning},
    rally::{
        landscape::Landscape,
        map::{Rally, TILE_METRES},
    },
};

/// How far a lamp lights the ground.
pub const LAMP_METRES: f32 = 10.0;

pub struct RallyWorld {
    pub land: Arc<Land>,
    /// The land's terrain, if it has any, ready to be drawn.
    pub relief: Option<Relief>,
    /// On a free drive it only says where to start.
    pub route: Arc<Route>,
    pub shortcuts: Vec<Shortcut>,
    pub weather: Weather,
    pub tuning: Tunings<Tuning>,
    pub landscape: Landscape,
    pub projection: Projection,
    pub light: Light,
    /// At night it is brighter than the rest.
    pub car_light: Light,
    pub textures: Vec<Texture>,
    pub paints: BTreeMap<GroundLayer, Paint>,
    /// The texture of the plane below.
    pub below: u16,
    pub models: Vec<Arc<Model>>,
    /// For each model.
    pub dressings: Vec<Dressing>,
    /// Each prop and its extent in the plane, which takes in its shadow. They are binned by [`Prop::full_extent`].
    pub props: Bins<(Prop, [Vec2; 2])>,
    /// Those of them that have moving parts, each with the extent of these.
    pub moving_props: Bins<(Prop, [Vec2; 2])>,
    /// Binned by their extents in the plane.
    pub floaters: Bins<Floater>,
    /// What can be knocked over, as it first stands.
    pub loose: Vec<Prop>,
    /// Each entrant's model.
    pub cars: Vec<u32>,
    /// For a car's model, those of its numbers from 1 up.
    pub numbers: BTreeMap<u32, Vec<u32>>,
    /// The model that marks the player's car.
    pub marker: u32,
}

impl RallyWorld {
    /// A free drive has none.
    pub fn has_road(&self) -> bool {
        self.route.closed || start_point(&self.route) > 0
    }

    pub fn texture_of(&self, paint: &Paint) -> &Texture {
        &self.textures[usize::from(paint.texture)]
    }

    /// How much a layer of the ground mirrors, from 0 to 1.
    pub fn gloss_of(&self, layer: GroundLayer) -> f32 {
        let own = self.texture_of(&self.paints[&layer]).reflection;
        if self.weather.wets(layer) {
            own.max(WET_GLOSS)
        } else {
            own
        }
    }

    /// Whether any ground that mirrors may be within `reach` of a place.
    pub fn may_shine_near(&self, at: DVec2, reach: f64) -> bool {
        let mut strokes = self.land.strokes.near(at, reach);
        strokes.any(|stroke| self.gloss_of(stroke.layer) > 0.0 && stroke.shape.distance(at) < reach)
    }

    /// How far above a prop's foot the shadow of the land reaches. It is 0 or less in the sun.
    pub fn shade_metres(&self, prop: &Prop) -> f32 {
        let relief = self.relief.as_ref();
        relief.map_or(0.0, |relief| {
            relief.vertex_near(prop.at.as_vec2()).shade_metres
        })
    }

    /// The texture of its lakes, or else of its flooded roads.
    pub fn water(&self) -> Option<&Texture> {
        let lakes = self.paints.get(&GroundLayer::Patch(Ground::Water));
        let paint = lakes.or(self.paints.get(&GroundLayer::Road(Ground::Water)))?;
        Some(self.texture_of(paint))
    }
}

/// A model that stands on the ground.
#[derive(Clone, Copy, Debug)]
pub struct Prop {
    pub model: u32,
    pub at: DVec2,
    /// The height of the land that it stands on.
    pub elevation: f32,
    /// Clockwise from the north.
    pub heading: f64,
    pub scale: f32,
    /// No other is like it, so it is not worth keeping as a sprite.
    pub is_unique: bool,
    /// It lights the ground round it.
    pub is_lamp: bool,
}

/// A model in a plane above the ground.
#[derive(Clone, Copy, Debug)]
pub struct Floater {
    pub prop: Prop,
    pub speed: f32,
    pub opacity: f32,
}

impl Prop {
    fn new(model: u32, at: DVec2, heading: f64, scale: f32) -> Self {
        Self {
            model,
            at,
            elevation: 0.0,
            heading,
            scale,
            is_unique: false,
            is_lamp: false,
        }
    }

    pub fn foot(&self) -> Vec3 {
        Vec3::new(self.at.x as f32, self.elevation, self.at.y as f32)
    }

    /// Where a point of its model is.
    pub fn to_world(&self, point: Vec3) -> Vec3 {
        self.foot() + Quat::from_rotation_y(-self.heading as f32) * point * self.scale
    }

    /// The least and greatest corner of what it and its shadow can cover in the plane.
    fn extent(&self, model: &Model, projection: Projection, light: &Light) -> [Vec2; 2] {
        let mut min = model.min;
        let mut max = model.max;
        if !self.is_unique {
            // A box that holds it at any heading.
            let radius = model.max.abs().max(model.min.abs()).xz().length();
            min = Vec3::new(-radius, 0.0, -radius);
            max = Vec3::new(radius, model.max.y, radius);
        }
        self.extent_of_box([min, max], projection, light)
    }

    /// Its `extent`, grown to take in its reflection, its halos and its ambient occlusion.
    pub fn full_extent(&self, [low, high]: [Vec2; 2], model: &Model) -> [Vec2; 2] {
        let reflection = Vec2::Y * (model.max.y.max(0.0) * self.scale);
        [low - AURA_METRES, high + reflection + AURA_METRES]
    }

    /// The same for a box round part of its model.
    fn extent_of_box(
        &self,
        [min, max]: [Vec3; 2],
        projection: Projection,
        light: &Light,
    ) -> [Vec2; 2] {
        let mut low = Vec2::MAX;
        let mut high = Vec2::MIN;
        for bits in 0..8 {
            let is_max = BVec3::new(bits & 1 > 0, bits & 2 > 0, bits & 4 > 0);
            let corner = Vec3::select(is_max, max, min) * self.scale + self.foot().with_y(0.0);
            for point in [corner, light.shadow_of(corner)] {
                let in_plane = projection.to_plane(point + Vec3::Y * self.elevation);
                low = low.min(in_plane - 1.0);
                high = high.max(in_plane + 1.0);
            }
        }
        [low, high]
    }
}

pub(super) fn build(loader: &Loader, file: &MapFile, map: &Rally) -> Result<Course> {
    let source = &file.source;
    let (landscape, landscape_source) = loader.asset::<Landscape>(&map.landscape, Some(source))?;
    let maps_car = MapsCar {
        model: &map.car,
        tuning: &map.tuning,
        source,
    };
    let (field, tuning) = Field::load::<Tuning>(loader, &file.card, &maps_car)?;
    if tuning.rivals.is_none() {
        let first = field.seat(0);
        let message = "a rally car's tuning needs `rivals`";
        return Err(first
            .named_in(source)
            .error_at_name(&first.car.tuning, message));
    }
    let assets = AssetCache::deferring(loader, None)?;
    let tiling = match &map.mosaic {
        Some(mosaic) => Some(Tiling::new(map, mosaic, source, &assets.budget)?),
        None => None,
    };
    let road = if map.points.is_empty() {
        free_start(map, tiling.as_ref())
    } else {
        Road::new(map, source)?
    };

    let mut builder = RallyBuilder::new(
        assets,
        map,
        source,
        &landscape,
        &landscape_source,
        &road,
        tiling.as_ref(),
    );
    builder.lay_out()?;
    let mut strokes = std::mem::take(&mut builder.strokes);
    strokes.sort_by_key(|stroke| stroke.layer);
    let mut paints = BTreeMap::new();
    let layers = strokes
        .chunk_by(|a, b| a.layer == b.layer)
        .map(|run| run[0].layer);
    for layer in layers.chain([GroundLayer::Land]) {
        paints.insert(layer, builder.paint(layer)?);
    }
    let strokes = Bins::new(strokes, |stroke| stroke.shape.bounds(FRINGE_METRES));
    let heightmap = match &map.terrain {
        Some(terrain) => Some(builder.shape_terrain(terrain, &strokes)?),
        None => None,
    };
    let mut floaters = builder.scatter_scenery(&strokes, heightmap.as_ref())?;
    let mut route = road.route.clone();
    if let Some(heightmap) = &heightmap {
        builder.settle_on(heightmap, &mut floaters);
        settling::settle_waypoints(&mut route.points, heightmap);
    }
    let weather = Weather::of(map);
    if weather.night {
        builder.light_lamps()?;
    }

    let mut cars = Vec::new();
    for entrant in &field.entrants {
        cars.push(builder.model(&entrant.car.model, Some(entrant.named_in(source)), 1.0)?);
    }
    let marker = builder.model(&Name::like("rally_marker"), None, 1.0)?;
    let mut numbers = BTreeMap::new();
    for car in BTreeSet::from_iter(cars.iter().copied()) {
        numbers.insert(car, builder.number_models(car)?);
    }
    let dressings: Vec<_> = builder
        .models
        .iter()
        .map(|model| Dressing::new(model))
        .collect();
    let moving_props = builder.bin_moving_props(&dressings)?;
    let below = builder
        .assets
        .texture(&landscape.below.texture, Some(&landscape_source))?;
    builder.assets.paint_deferred()?;

    let floaters = Bins::new(floaters, |floater| {
        builder
            .extent(&floater.prop)
            .map(|corner| corner.as_dvec2())
    });
    let cost_bytes = builder.assets.budget.spent_bytes();
    let RallyBuilder {
        assets: AssetCache { textures, font, .. },
        projection,
        light,
        car_light,
        walls,
        wall_origins,
        decks,
        gates,
        shortcuts,
        props,
        loose,
        models,
        ..
    } = builder;
    let props = Bins::new(props, |(prop, extent)| {
        let extent = prop.full_extent(*extent, &models[prop.model as usize]);
        extent.map(|corner| corner.as_dvec2())
    });
    let land = Land {
        strokes,
        walls: Bins::new(walls, |wall| wall.shape.bounds(0.0)),
        decks: Bins::new(decks, |deck| deck.shape.bounds(0.0)),
        tiling,
        heightmap,
        grip: weather.grip(),
    };
    passage::check_road(&land, &wall_origins, &route, source)?;
    passage::check_gates(&route, "the road", &gates, source)?;
    if !shortcuts.is_empty() {
        let shortest = splice(&route, &shortcuts);
        passage::check_road(&land, &wall_origins, &shortest, source)?;
        passage::check_gates(&shortest, "a short cut", &gates, source)?;
    }

    let fingerprints = Fingerprints {
        map: fingerprint_of(&land, &route, &shortcuts, &gates, &loose, map.laps),
        tuning: field.seats_fingerprint,
    };
    let rally_world = RallyWorld {
        relief: (land.heightmap.as_ref()).map(|heightmap| Relief::new(heightmap, &light)),
        land: land.into(),
        route: route.into(),
        shortcuts,
        weather,
        textures,
        tuning,
        landscape,
        projection,
        light,
        car_light,
        paints,
        below: below.index,
        models,
        dressings,
        props,
        moving_props,
        floaters,
        loose,
        cars,
        numbers,
        marker,
    };
    let laps = if rally_world.route.closed {
        map.laps
    } else {
        1
    };
    Ok(Course {
        card: file.card.clone(),
        fingerprints,
        gates,
        laps,
        font,
        cost_bytes,
        field,
        terrain: Terrain::Rally(rally_world.into()),
    })
}

/// Where a map with no road starts: its `start`, or else its middle, facing east.
fn free_start(map: &Rally, tiling: Option<&Tiling>) -> Road {
    let middle = tiling
        .and_then(Tiling::open_middle)
        .unwrap_or(DVec2::from(map.size.map(f64::from)) * TILE_METRES / 2.0);
    let [east, south, degrees] = map.start.unwrap_or([middle.x, middle.y, 90.0]);
    let (sin, cos) = libm::sincos(degrees.to_radians());
    Road::spot(DVec2::new(east, south), DVec2::new(sin, -cos))
}

fn fingerprint_of(
    land: &Land,
    route: &Route,
    shortcuts: &[Shortcut],
    gates: &[Gate],
    loose: &[Prop],
    laps: u32,
) -> u64 {
    let driven: Vec<_> = (land.strokes.all.iter())
        .filter(|stroke| !matches!(stroke.layer, GroundLayer::Field(_)))
        .map(|stroke| (stroke.shape, stroke.layer))
        .collect();
    let tile_grounds = land.tiling.as_ref().map(|tiling| &tiling.grounds);
    let solids = (&land.walls.all, &land.decks.all, tile_grounds);
    let line: Vec<_> = (route.points.iter())
        .map(|point| (point.position, point.half_width))
        .collect();
    let loose: Vec<DVec2> = loose.iter().map(|prop| prop.at).collect();
    let flat_and_dry = fingerprint(&(driven, solids, line, (gates, loose, laps)));

    // A map with none of what follows keeps the fingerprint that its records and replays know.
    if !land.has_terrain() && land.grip == 1.0 && shortcuts.is_empty() {
        return flat_and_dry;
    }
    let shortcuts: Vec<_> = (shortcuts.iter().flat_map(|shortcut| &shortcut.points))
        .map(|point| point.position)
        .collect();
    fingerprint(&(flat_and_dry, &land.heightmap, land.grip, shortcuts))
}
