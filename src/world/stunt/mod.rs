//! A stunt track: what a map's pieces become, to drive on and to look at.
//!
//! It is made in three passes. `layout` expands the pieces into blocks, road sections, gates and
//! props. Everything that those will become is then charged to the budget. Only after that are the
//! textures painted and the polygons and collision triangles built.

pub mod bins;
mod block_mesh;
pub mod blocks;
pub mod collision;
pub mod draft;
mod expansion;
mod fittings;
pub mod grid;
pub mod layout;
pub mod movers;
mod placement;
mod ribbon;
pub mod shapes;
pub mod turtle;

use std::{f64::consts::PI, sync::Arc};

use bevy::math::{DQuat, DVec3, IVec3, Vec2, Vec3, Vec3Swizzles};
use serde::Serialize;

use self::{
    block_mesh::BlockMesh,
    collision::{Collider, Touch, Triangle},
    grid::Grid,
    layout::Layout,
    movers::{Mover, MoversAt},
};
use super::{
    Course, Fingerprints, Terrain,
    asset_cache::AssetCache,
    backdrop,
    distance_field::{Disc, DistanceField},
    field::{Field, MapsCar, Tunings},
    fingerprint,
    gate::GateKind,
    light::Light,
    mesh::area_vector,
    model::{Model, cuboid},
    polygon_world::{PolygonWorld, PolygonWorldBuilder, charge_placements},
    route::Route,
    scenery,
};
use crate::content::{
    Colour, Loader, Result, Source,
    environment::Environment,
    map::MapFile,
    stunt::{
        block::{CELL, Material},
        map::{StuntMap, piece_error},
        tuning::Tuning,
    },
};

/// How far beyond the grid a car may drive before it is brought back.
pub const OUTSKIRTS_METRES: f64 = 200.0;

/// How deep the sea is.
const SEA_METRES: f32 = 8.0;
/// The floor is a hair under y = 0, so that a road laid on it is what the wheels find.
const FLOOR_HEIGHT: f32 = -0.005;
/// The floor is one triangle, which reaches this far from the origin.
const FLOOR_REACH_METRES: f32 = 8192.0;

pub struct Track {
    pub grid: Grid,
    /// What is solid and stands still.
    pub collider: Collider,
    pub movers: Vec<Mover>,
    pub tuning: Tunings<Tuning>,
    /// A point a little above the road, and the way that the car faces there.
    pub start: StartPose,
    pub route: Arc<Route>,
    pub world: PolygonWorld,
    /// Each entrant's model.
    pub cars: Vec<Arc<Model>>,
    /// The colours of the 16-colour mode.
    pub palette: Vec<Colour>,
}

impl Track {
    /// The movers, so many seconds into a race.
    pub fn movers_at(&self, seconds: f64) -> MoversAt<'_> {
        MoversAt {
            movers: &self.movers,
            seconds,
        }
    }

    /// The first surface along a ray, still or moving, so many seconds into a race.
    pub fn ray(&self, from: DVec3, direction: DVec3, reach: f64, seconds: f64) -> Option<Touch> {
        let still = self.collider.ray(from, direction, reach);
        let reach = still.map_or(reach, |touch| touch.distance);
        let moving = self.movers_at(seconds).ray(from, direction, reach);
        moving.map(|(touch, _)| touch).or(still)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct StartPose {
    pub position: DVec3,
    pub rotation: DQuat,
}

/// What a track is built from.
struct Blueprint<'a> {
    map: &'a StuntMap,
    source: &'a Source,
    layout: &'a Layout,
    environment: &'a Environment,
    environment_source: &'a Source,
}

pub(super) fn build(loader: &Loader, file: &MapFile, map: &StuntMap) -> Result<Course> {
    let source = &file.source;
    let maps_car = MapsCar {
        model: &map.car,
        tuning: &map.tuning,
        source,
    };
    let (field, tuning) = Field::load(loader, &file.card, &maps_car)?;
    let (environment, environment_source) =
        loader.asset::<Environment>(&map.environment, Some(source))?;
    let mut assets = AssetCache::deferring(loader, Some((&environment.swap, &environment_source)))?;

    let layout = layout::lay_out(map, source, &assets.budget)?;
    let start = find_start(map, &layout, source)?;
    check_gates(map, &layout, source)?;
    let blueprint = Blueprint {
        map,
        source,
        layout: &layout,
        environment: &environment,
        environment_source: &environment_source,
    };

    let cars = assets.cars(&field, source)?;
    blueprint.charge_decoration(&mut assets)?;
    let block_mesh = BlockMesh::extract(&layout, source, &mut assets)?;
    let dress = |placed| movers::dress(placed, source, &mut assets);
    let movers: Vec<Mover> = layout.movers.iter().map(dress).collect::<Result<_>>()?;
    assets.paint_deferred()?;

    let font = assets.font.clone();
    let cost_bytes = assets.budget.spent_bytes();
    let mut builder = PolygonWorldBuilder::new(assets, Light::of(&environment));
    let mut triangles = block_mesh.build(&mut builder);
    for road in &layout.roads {
        ribbon::build(&mut builder, &road.sections, &mut triangles)?;
    }
    fittings::add_pillars(&mut builder, &layout, &mut triangles)?;
    let world = blueprint.decorate(builder)?;
    let collider = Collider::new(triangles, boundary(map));

    let driving = (
        collider.fingerprint(),
        &layout.gates,
        start,
        map.laps,
        map.size,
    );
    // An empty list is left out, so that a map with no movers keeps the records of release 0.1.0.
    let map_fingerprint = if movers.is_empty() {
        fingerprint(&driving)
    } else {
        fingerprint(&(driving, &movers))
    };
    let fingerprints = Fingerprints {
        map: map_fingerprint,
        tuning: field.seats_fingerprint,
    };
    let track = Track {
        route: Arc::new(build_route(map, &layout, &collider)),
        grid: layout.grid,
        collider,
        movers,
        tuning,
        start,
        world,
        cars,
        palette: environment.palette,
    };
    Ok(Course {
        card: file.card.clone(),
        fingerprints,
        gates: layout.gates,
        laps: map.laps,
        font,
        field,
        terrain: Terrain::Stunt(Arc::new(track)),
        cost_bytes,
    })
}

fn find_start(map: &StuntMap, layout: &Layout, source: &Source) -> Result<StartPose> {
    if let Some(start) = map.start {
        let cell = IVec3::from(start.at);
        if !layout.grid.contains(cell) {
            return Err(source.error_at_field("start", "`start` lies outside the grid"));
        }
        let heading = DQuat::from_rotation_y(-start.facing.radians());
        let roll = DQuat::from_rotation_z(if start.flip { PI } else { 0.0 });
        return Ok(StartPose {
            position: (cell.as_dvec3() + 0.5) * CELL,
            rotation: heading * roll,
        });
    }
    match layout.start {
        Some(section) => Ok(StartPose {
            position: section.centre + section.up,
            rotation: section.rotation(),
        }),
        None => Err(source.error_at_field(
            "start",
            "the map has no start: give it a `start`, or a `Road` at least 8 m long",
        )),
    }
}

fn check_gates(map: &StuntMap, layout: &Layout, source: &Source) -> Result<()> {
    let mut kinds = layout.gates.iter().map(|gate| gate.kind);
    if map.laps > 1 && !kinds.any(|kind| kind == GateKind::Checkpoint) {
        return Err(source.error_at_field(
            "laps",
            "a map with laps needs a checkpoint, or standing on the finish would win",
        ));
    }
    Ok(())
}

/// The route, with the material of the blocks that it runs over.
fn build_route(map: &StuntMap, layout: &Layout, collider: &Collider) -> Route {
    let mut route = Route::through(&layout.route, map.laps > 1);
    for point in &mut route.points {
        if point.surface.is_some()
            && !point.railed
            && let Some(hit) = collider.ray(point.position + point.up, -point.up, 2.0)
        {
            point.surface = Some(hit.material);
        }
    }
    route
}

/// The floor, and the walls and ceiling if the map has them.
fn boundary(map: &StuntMap) -> Vec<Triangle> {
    let height = if map.sea { -SEA_METRES } else { FLOOR_HEIGHT };
    let floor = [[-1.0, -1.0], [0.0, 1.0], [1.0, -1.0]]
        .map(|[x, z]| Vec3::new(x * FLOOR_REACH_METRES, height, z * FLOOR_REACH_METRES));
    let mut triangles = Vec::from_iter(Triangle::new(floor, None, map.ground));

    if map.walled {
        let half_size = (IVec3::from(map.size).as_dvec3() * CELL / 2.0).as_vec3();
        for outward @ [a, b, c, d] in cuboid(half_size) {
            let is_bottom = area_vector(&outward).y < 0.0;
            if !is_bottom {
                let inward = [d, c, b, a].map(|corner| corner + half_size);
                triangles.extend(Triangle::pair(inward, Material::Concrete));
            }
        }
    }
    triangles
}

impl Blueprint<'_> {
    /// Charges for what is built round the roads and blocks. The scenery counts even where it will be
    /// skipped, so that the editor accepts no map that the game would refuse.
    fn charge_decoration(&self, assets: &mut AssetCache) -> Result<()> {
        let environment = self.environment;
        scenery::charge(assets, environment, self.environment_source)?;

        let mut textures = vec![&environment.floor];
        textures.extend(&environment.sky.picture);
        if !assets.loader.skips_scenery {
            textures.extend(environment.patches.iter().map(|patches| &patches.texture));
        }
        for name in textures {
            assets.texture(name, Some(self.environment_source))?;
        }

        for road in &self.layout.roads {
            ribbon::request_textures(assets, &road.sections)?;
        }
        fittings::charge(assets, self)?;

        for prop in &self.layout.props {
            let model = assets.model(&prop.model, Some(self.source))?;
            charge_placements(&assets.budget, &model, 1)
                .map_err(|over| piece_error(self.source, prop.piece, None, over))?;
        }
        Ok(())
    }

    /// Adds everything that is only for show, and finishes the world.
    fn decorate(&self, mut builder: PolygonWorldBuilder) -> Result<PolygonWorld> {
        let Self {
            layout,
            environment,
            environment_source,
            ..
        } = *self;
        let has_scenery = !builder.assets.loader.skips_scenery;

        for gate in layout.gates.iter().filter(|gate| gate.is_arch) {
            fittings::add_arch(&mut builder, gate)?;
        }
        fittings::add_roadside(&mut builder, self)?;

        let mut occupied = if has_scenery {
            self.footprint()
        } else {
            Vec::new()
        };
        for prop in &layout.props {
            let model = builder.assets.model(&prop.model, Some(self.source))?;
            builder.place(&model, prop.transform.as_mat3(), prop.at.as_vec3());
            occupied.push(Disc {
                centre: prop.at.xz().as_vec2(),
                radius: model.radius() * prop.transform.y_axis.length() as f32,
            });
        }

        let distances = DistanceField::around(&occupied);
        if has_scenery {
            scenery::scatter(&mut builder, environment, environment_source, &distances)?;
        }
        let centre = scenery::on_floor(distances.centre());
        let sky = backdrop::build(&mut builder, environment, environment_source, centre)?;
        let floor = builder
            .assets
            .texture(&environment.floor, Some(environment_source))?;
        Ok(builder.finish(environment, floor, sky))
    }

    /// Discs that cover the floor wherever a car is meant to be.
    fn footprint(&self) -> Vec<Disc> {
        let layout = self.layout;
        let size = layout.grid.size;
        let mut is_column_used = vec![self.map.walled; (size.x * size.z) as usize];
        for (cell, _) in layout.grid.iter() {
            is_column_used[(cell.z * size.x + cell.x) as usize] = true;
        }

        let mut discs = Vec::new();
        for index in (0..size.x * size.z).filter(|&index| is_column_used[index as usize]) {
            let column = Vec2::new((index % size.x) as f32, (index / size.x) as f32);
            discs.push(Disc {
                centre: (column + 0.5) * CELL.x as f32,
                radius: CELL.x as f32 / 2.0,
            });
        }

        let disc_under = |at: DVec3, radius: f64| Disc {
            centre: at.xz().as_vec2(),
            radius: radius as f32,
        };
        for section in layout.sections() {
            discs.push(disc_under(section.centre, section.half_width));
        }
        for point in Route::through(&layout.route, false).points {
            discs.push(disc_under(point.position, point.half_width));
        }
        for placed in &layout.movers {
            let [min, max] = placed.mover.bounds;
            discs.push(disc_under(
                min.midpoint(max),
                (max - min).xz().max_element() / 2.0,
            ));
        }
        discs
    }
}
