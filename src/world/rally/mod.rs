//! A rally track, ready to be driven and drawn.

pub mod bins;
pub mod land;
pub mod mosaic;
mod planting;
pub mod projection;
mod road;
mod site;
mod works;

use std::{collections::BTreeMap, sync::Arc};

use bevy::math::{DVec2, Vec2, Vec3, Vec3Swizzles};

use self::{
    bins::Bins,
    land::{FRINGE_METRES, Land, Layer, Paint},
    mosaic::Tiling,
    projection::Projection,
    road::Road,
    site::Site,
};
use super::{
    Course, Fingerprints, Terrain,
    arena::{Arena, lap_gates},
    asset_cache::AssetCache,
    fingerprint,
    gate::Gate,
    light::{Light, direction},
    model::Model,
    route::Route,
    texture::Texture,
};
use crate::content::{
    Loader, Name, Result, Source,
    livery::{Liveries, Livery},
    map::MapFile,
    planar::Tuning,
    rally::{
        landscape::Landscape,
        map::{Body, Rally, TILE_METRES},
    },
};

const CHECKPOINTS: usize = 4;
const GATE_MARGIN_METRES: f64 = 9.0;

pub struct RallyWorld {
    pub land: Arc<Land>,
    /// On a free drive it is not closed, and only says where to start.
    pub route: Arc<Route>,
    pub tuning: Tuning,
    pub landscape: Landscape,
    pub projection: Projection,
    pub light: Light,
    pub textures: Vec<Texture>,
    pub paints: BTreeMap<Layer, Paint>,
    /// The texture of the plane below.
    pub below: u16,
    pub models: Vec<Arc<Model>>,
    /// By where they and their shadows fall in the plane, with the corners of that.
    pub props: Bins<(Prop, [Vec2; 2])>,
    /// By where they are in the plane.
    pub floaters: Bins<Floater>,
    /// What can be knocked over, as it first stands.
    pub loose: Vec<Prop>,
    /// The models of the cars, and of the marker over the player's.
    pub car: u32,
    pub marker: u32,
    pub liveries: Vec<Livery>,
}

/// A model that stands on the ground.
#[derive(Clone, Copy, Debug)]
pub struct Prop {
    pub model: u32,
    pub at: DVec2,
    /// Clockwise from the north.
    pub heading: f64,
    pub scale: f32,
    /// No other is like it, so it is not worth keeping as a sprite.
    pub is_unique: bool,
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
            heading,
            scale,
            is_unique: false,
        }
    }

    pub fn foot(&self) -> Vec3 {
        Vec3::new(self.at.x as f32, 0.0, self.at.y as f32)
    }

    /// The corners of all that it and its shadow can cover in the plane.
    fn extent(&self, model: &Model, projection: Projection, light: &Light) -> [Vec2; 2] {
        let round = model.max.abs().max(model.min.abs()).xz().length();
        let [min, max] = if self.is_unique {
            [model.min, model.max]
        } else {
            [
                Vec3::new(-round, 0.0, -round),
                Vec3::new(round, model.max.y, round),
            ]
        };
        let corners = (0..8).map(|corner| {
            Vec3::select(
                bevy::math::BVec3::new(corner & 1 > 0, corner & 2 > 0, corner & 4 > 0),
                max,
                min,
            )
        });
        let points = corners
            .map(|corner| corner * self.scale + self.foot())
            .flat_map(|corner| [corner, light.shadow_of(corner)]);
        points
            .map(|point| projection.to_plane(point))
            .fold([Vec2::MAX, Vec2::MIN], |[low, high], at| {
                [low.min(at - 1.0), high.max(at + 1.0)]
            })
    }
}

pub(super) fn build(loader: &Loader, file: &MapFile, map: &Rally) -> Result<Course> {
    let source = &file.source;
    let (landscape, landscape_source) = loader.asset::<Landscape>(&map.landscape, Some(source))?;
    let (tuning, _) = loader.asset::<Tuning>(&map.tuning, Some(source))?;
    if tuning.rivals.is_none() {
        return Err(source.error_at_name(&map.tuning, "a rally car's tuning needs `rivals`"));
    }
    let tiling = map
        .mosaic
        .as_ref()
        .map(|mosaic| Tiling::new(mosaic, map.size, source))
        .transpose()?;
    let road = if map.points.is_empty() {
        free_start(map, tiling.as_ref())
    } else {
        Road::new(map, source)?
    };
    let mut site = Site {
        assets: AssetCache::new(loader, None)?,
        map,
        source,
        landscape: &landscape,
        landscape_source: &landscape_source,
        road: &road,
        tiling: tiling.as_ref(),
        strokes: Vec::new(),
        walls: Vec::new(),
        decks: Vec::new(),
        gates: Vec::new(),
        props: Vec::new(),
        loose: Vec::new(),
        models: Vec::new(),
        stamps: BTreeMap::new(),
    };
    lay_out(&mut site)?;
    let mut strokes = std::mem::take(&mut site.strokes);
    strokes.sort_by_key(|stroke| stroke.layer);
    let layers = strokes
        .chunk_by(|a, b| a.layer == b.layer)
        .map(|strokes| strokes[0].layer)
        .chain([Layer::Land]);
    let paints = layers
        .map(|layer| Ok((layer, site.paint(layer)?)))
        .collect::<Result<_>>()?;
    let strokes = site.bins(strokes, |stroke| stroke.shape.bounds(FRINGE_METRES))?;
    let floaters = site.strew(&strokes)?;

    let (car, marker) = (
        site.model(&map.car, Some(source), 1.0)?,
        site.model(&Name::like("rally_marker"), None, 1.0)?,
    );
    let below = site
        .assets
        .texture(&landscape.below.texture, Some(&landscape_source))?
        .index;
    let to_sun = direction(
        landscape.bearing.to_radians(),
        landscape.elevation.to_radians(),
    );
    let light = Light {
        to_sun,
        sun: landscape.light.rgb(),
        shade: landscape.shade.rgb(),
        sky: Vec3::ONE,
    };
    let projection = Projection::new(map.ratio);
    let extent = |prop: &Prop| prop.extent(&site.models[prop.model as usize], projection, &light);
    let props = site.bins(
        site.props
            .iter()
            .map(|prop| (*prop, extent(prop)))
            .collect(),
        |(_, extent)| extent.map(|corner| corner.as_dvec2()),
    )?;
    let floaters = site.bins(floaters, |floater| {
        extent(&floater.prop).map(|corner| corner.as_dvec2())
    })?;
    let walls = site.bins(site.walls.clone(), |wall| wall.shape.bounds(0.0))?;
    let decks = site.bins(site.decks.clone(), |deck| deck.shape.bounds(0.0))?;
    let Site {
        assets: AssetCache { textures, font, .. },
        gates,
        loose,
        models,
        ..
    } = site;
    let land = Land {
        strokes,
        walls,
        decks,
        tiling,
    };
    check_the_way(&land, &road.route, &gates, source)?;

    let fingerprints = Fingerprints {
        map: fingerprint_of(&land, &road.route, &gates, &loose, map.laps),
        tuning: fingerprint(&tuning),
    };
    let rally_world = RallyWorld {
        land: land.into(),
        route: road.route.into(),
        textures,
        liveries: Liveries::for_a_field(loader)?,
        tuning,
        landscape,
        projection,
        light,
        paints,
        below,
        models,
        props,
        floaters,
        loose,
        car,
        marker,
    };
    let laps = if gates.is_empty() { 1 } else { map.laps };
    Ok(Course {
        card: file.card.clone(),
        fingerprints,
        gates,
        laps,
        tuning: map.tuning.clone(),
        font,
        terrain: Terrain::Rally(rally_world.into()),
    })
}

fn free_start(map: &Rally, tiling: Option<&Tiling>) -> Road {
    let middle = tiling
        .and_then(Tiling::open_middle)
        .unwrap_or(DVec2::from(map.size.map(f64::from)) * TILE_METRES / 2.0);
    let [east, south, degrees] = map.start.unwrap_or([middle.x, middle.y, 90.0]);
    let (sin, cos) = libm::sincos(degrees.to_radians());
    Road::spot(DVec2::new(east, south), DVec2::new(sin, -cos))
}

/// Everything but the scenery that is strewn, which must keep clear of it all.
fn lay_out(site: &mut Site) -> Result<()> {
    match site.tiling {
        None => site.lay_land(),
        Some(tiling) => {
            site.walls.extend(tiling.walls());
            for layer in &tiling.layers {
                for ((_, middle), &number) in tiling
                    .tiles()
                    .zip(layer)
                    .filter(|(_, number)| tiling.stamps[usize::from(**number)].stands)
                {
                    site.upright(number).map_or(Ok(()), |model| {
                        site.stand(Prop::new(model, middle, 0.0, 1.0), Body::Nothing)
                    })?;
                }
            }
        }
    }
    site.raise_viaducts()?;
    site.map
        .pieces
        .iter()
        .enumerate()
        .try_for_each(|(number, piece)| site.place(piece, number))?;
    if site.road.stations() == 0 {
        site.gates.clear();
        return Ok(());
    }
    let checkpoints = if site.gates.is_empty() {
        CHECKPOINTS
    } else {
        0
    };
    site.gates.splice(
        ..0,
        lap_gates(&site.road.route, checkpoints, GATE_MARGIN_METRES),
    );
    if site.gates.len() > 64 {
        return Err(site
            .source
            .error_at_word("pieces", "the map is past the limit of 63 gates"));
    }
    site.mark_gates()
}

fn check_the_way(land: &Land, route: &Route, gates: &[Gate], source: &Source) -> Result<()> {
    let (way, field) = if route.closed {
        ("road", "points")
    } else {
        ("start", "start")
    };
    for point in &route.points {
        let (at, height) = (point.position.xz(), point.position.y);
        let fault = match () {
            () if land.floor(at, height).height < 0.0 => "has no ground under it",
            () if land.nearest_wall(at, height, 1.2).is_some() => {
                "is blocked by a wall or something solid"
            }
            () => continue,
        };
        return Err(source.error_at_word(
            field,
            format!("the {way} {fault} at ({:.0}, {:.0})", at.x, at.y),
        ));
    }
    match gates.iter().find(|gate| route.crossing(gate).is_none()) {
        Some(Gate { centre, .. }) => Err(source.error_at_word(
            "Gate",
            format!(
                "the road does not pass through the gate at ({:.0}, {:.0})",
                centre.x, centre.z
            ),
        )),
        None => Ok(()),
    }
}

fn fingerprint_of(land: &Land, route: &Route, gates: &[Gate], loose: &[Prop], laps: u32) -> u64 {
    let driven = land
        .strokes
        .all
        .iter()
        .filter(|stroke| !matches!(stroke.layer, Layer::Field(_)));
    fingerprint(&(
        driven
            .map(|stroke| (stroke.shape, stroke.layer))
            .collect::<Vec<_>>(),
        (
            &land.walls.all,
            &land.decks.all,
            land.tiling.as_ref().map(|tiling| &tiling.grounds),
        ),
        route
            .points
            .iter()
            .map(|point| (point.position, point.half_width))
            .collect::<Vec<_>>(),
        (
            gates,
            loose.iter().map(|prop| prop.at).collect::<Vec<_>>(),
            laps,
        ),
    ))
}
