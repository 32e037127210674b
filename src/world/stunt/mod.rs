//! A stunt track: what a map's pieces become, to drive on and to look at.

pub mod bins;
pub mod blocks;
pub mod collision;
pub mod draft;
mod fittings;
pub mod grid;
pub mod layout;
mod ribbon;
pub mod shapes;
pub mod turtle;

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use bevy::math::{DMat3, DQuat, DVec3, Vec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;

use self::{
    collision::{Collider, Triangle},
    grid::Grid,
    layout::Layout,
};
use super::{
    Course, Fingerprints, Terrain,
    asset_cache::AssetCache,
    backdrop, fingerprint,
    gate::Kind,
    light::Light,
    mesh::{Layer, Polygon, area_vector},
    model::{Model, cuboid},
    route::Route,
    scenery::{self, Clearing},
    stage::{Builder, Stage},
};
use crate::content::{
    Colour, Loader, Result, Source,
    environment::Environment,
    map::MapFile,
    stunt::{
        block::{CELL, Material},
        map::StuntMap,
        tuning::Tuning,
    },
};

/// How far beyond the grid a car may drive before it is brought back.
pub const OUTSKIRTS_METRES: f64 = 200.0;

const SEA_METRES: f32 = 8.0;
/// Of blocks, once hidden ones are dropped and flat ones merged.
const MAX_FACES: usize = 1_500_000;

pub struct Track {
    pub grid: Grid,
    pub collider: Collider,
    pub tuning: Tuning,
    /// A point a little above the road, and the way that the car faces there.
    pub start: (DVec3, DQuat),
    pub route: Arc<Route>,
    pub stage: Stage,
    pub car: Arc<Model>,
    /// The colours of the 16-colour mode.
    pub palette: Vec<Colour>,
}

pub(super) fn build(loader: &Loader, file: &MapFile, map: &StuntMap) -> Result<Course> {
    let source = &file.source;
    let layout = layout::lay_out(map, source)?;
    let start = find_start(map, &layout, source)?;
    check_gates(map, &layout, source)?;
    let (tuning, _) = loader.asset::<Tuning>(&map.tuning, Some(source))?;
    let (environment, environment_source) =
        loader.asset::<Environment>(&map.environment, Some(source))?;

    let assets = AssetCache::new(loader, Some((&environment.swap, &environment_source)))?;
    let mut builder = Builder::new(assets, Light::of(&environment));
    let mut triangles = Vec::new();
    add_blocks(&mut builder, &layout.grid, source, &mut triangles)?;
    layout
        .roads
        .iter()
        .try_for_each(|road| ribbon::build(&mut builder, road, &mut triangles))?;
    fittings::add_pillars(&mut builder, &layout, &mut triangles)?;
    let car = builder.assets.car(&map.car, Some(source), 0)?;
    let font = builder.assets.font.clone();
    let stage = dress(
        builder,
        map,
        &layout,
        source,
        (&environment, &environment_source),
        loader.skips_scenery,
    )?;
    let collider = Collider::new(triangles, limits(map));
    let fingerprints = Fingerprints {
        map: fingerprint(&(
            collider.fingerprint(),
            &layout.gates,
            start,
            map.laps,
            map.size,
        )),
        tuning: fingerprint(&tuning),
    };
    let mut route = Route::through(&layout.route, map.laps > 1);
    for point in route
        .points
        .iter_mut()
        .filter(|point| point.surface.is_some() && !point.railed)
    {
        point.surface = collider
            .ray(point.position + point.up, -point.up, 2.0)
            .map(|touch| touch.material)
            .or(point.surface);
    }
    let track = Track {
        grid: layout.grid,
        collider,
        tuning,
        start,
        route: route.into(),

        stage,
        car,
        palette: environment.palette,
    };
    Ok(Course {
        card: file.card.clone(),
        fingerprints,
        gates: layout.gates,
        laps: map.laps,
        tuning: map.tuning.clone(),
        font,
        terrain: Terrain::Stunt(Arc::new(track)),
    })
}

fn find_start(map: &StuntMap, layout: &Layout, source: &Source) -> Result<(DVec3, DQuat)> {
    match (map.start, layout.start) {
        (Some(start), _) if !layout.grid.contains(start.at.into()) => {
            Err(source.error_at_field("start", "`start` lies outside the grid"))
        }
        (Some(start), _) => {
            let roll = DQuat::from_rotation_z(if start.flip {
                std::f64::consts::PI
            } else {
                0.0
            });
            Ok((
                (bevy::math::IVec3::from(start.at).as_dvec3() + 0.5) * CELL,
                DQuat::from_rotation_y(-start.facing.radians()) * roll,
            ))
        }
        (None, Some(section)) => Ok((section.centre + section.up, section.rotation())),
        (None, None) => Err(source.error_at_field(
            "start",
            "the map has no start: give it a `start`, or a `Road` at least 8 m long",
        )),
    }
}

fn check_gates(map: &StuntMap, layout: &Layout, source: &Source) -> Result<()> {
    if map.laps > 1
        && !layout
            .gates
            .iter()
            .any(|gate| gate.kind == Kind::Checkpoint)
    {
        return Err(source.error_at_field(
            "laps",
            "a map with laps needs a checkpoint, or standing on the finish would win",
        ));
    }
    Ok(())
}

fn add_blocks(
    builder: &mut Builder,
    grid: &Grid,
    source: &Source,
    triangles: &mut Vec<Triangle>,
) -> Result<()> {
    let corners: Vec<_> = grid.chunks().collect();
    let faces = AtomicUsize::new(0);
    let fits =
        |quads: &Vec<_>| faces.fetch_add(quads.len(), Ordering::Relaxed) + quads.len() <= MAX_FACES;
    let surfaces = corners
        .par_iter()
        .with_min_len(32)
        .map(|&corner| Some(blocks::surface(grid, corner)).filter(fits));
    let surfaces = surfaces.collect::<Option<Vec<_>>>().ok_or_else(|| {
        source.error(format!(
            "the blocks show more than the limit of {MAX_FACES} faces"
        ))
    })?;
    // For each material, the texture of its walls and that of its tops and undersides.
    let mut skins = [None; Material::ALL.len()];
    for &(_, material) in surfaces.iter().flatten() {
        if skins[material as usize].is_none() {
            let mut stock = |part: &str| {
                builder
                    .assets
                    .stock(&format!("{part}_{material:?}").to_lowercase())
            };
            let top = stock("block")?;
            let has_walls = matches!(
                material,
                Material::Concrete | Material::Grass | Material::Dirt
            );
            skins[material as usize] = Some([if has_walls { stock("wall")? } else { top }, top]);
        }
    }
    let built: Vec<_> = surfaces
        .par_iter()
        .with_min_len(32)
        .map(|quads| {
            let (light, textures) = (&builder.light, &builder.assets.textures);
            let faces: Vec<_> = quads
                .iter()
                .filter_map(|&(corners, material)| {
                    let is_top = area_vector(&corners).normalize().y.abs() > 0.3;
                    let polygon =
                        Polygon::projected(corners, skins[material as usize]?[usize::from(is_top)]);
                    super::mesh::Face::still(&polygon, light, textures)
                })
                .collect();
            let solid: Vec<_> = quads
                .iter()
                .flat_map(|&(corners, material)| Triangle::pair(corners, material))
                .collect();
            (faces, solid)
        })
        .collect();
    for (faces, solid) in built {
        builder.cast_shadows(faces.iter().map(|face| face.corners));
        builder.add_faces(Layer::Solid, faces, None);
        triangles.extend(solid);
    }
    Ok(())
}

/// The floor, and the walls and ceiling if the map has them.
fn limits(map: &StuntMap) -> Vec<Triangle> {
    // A hair under y = 0, so that a road laid on the floor is what the wheels find.
    let height = if map.sea { -SEA_METRES } else { -0.005 };
    let floor = [[-1.0, -1.0], [0.0, 1.0], [1.0, -1.0]]
        .map(|[x, z]| Vec3::new(x * 8192.0, height, z * 8192.0));
    let half = (bevy::math::IVec3::from(map.size).as_dvec3() * CELL / 2.0).as_vec3();
    let walls = cuboid(half)
        .into_iter()
        .filter(|quad| map.walled && area_vector(quad).y >= 0.0);
    let inward = walls.flat_map(|[a, b, c, d]| {
        Triangle::pair([d, c, b, a].map(|corner| corner + half), Material::Concrete)
    });
    Triangle::new(floor, None, map.ground)
        .into_iter()
        .chain(inward)
        .collect()
}

/// Adds all that is only for show.
fn dress(
    mut builder: Builder,
    map: &StuntMap,
    layout: &Layout,
    source: &Source,
    setting: (&Environment, &Source),
    skips_scenery: bool,
) -> Result<Stage> {
    let (environment, environment_source) = setting;
    layout
        .gates
        .iter()
        .filter(|gate| gate.is_arch)
        .try_for_each(|gate| fittings::add_arch(&mut builder, gate))?;
    fittings::add_roadside(&mut builder, layout, environment, environment_source)?;
    let mut taken = if skips_scenery {
        Vec::new()
    } else {
        footprint(map, layout)
    };
    for (name, turn, at) in &layout.props {
        let model = builder.assets.model(name, Some(source))?;
        builder.place(&model, DMat3::as_mat3(turn), at.as_vec3());
        taken.push((
            at.xz().as_vec2(),
            model.radius() * turn.y_axis.length() as f32,
        ));
    }
    let clearing = Clearing::round(&taken);
    if !skips_scenery {
        scenery::strew(&mut builder, environment, environment_source, &clearing)?;
    }
    let sky = backdrop::build(
        &mut builder,
        environment,
        environment_source,
        clearing.centre(),
    )?;
    let floor = builder
        .assets
        .texture(&environment.floor, Some(environment_source))?;
    Ok(builder.finish(environment, floor, sky))
}

/// Discs that cover the floor wherever a car is meant to be.
fn footprint(map: &StuntMap, layout: &Layout) -> Vec<(Vec2, f32)> {
    let size = layout.grid.size;
    let mut columns = vec![map.walled; (size.x * size.z) as usize];
    layout
        .grid
        .iter()
        .for_each(|(cell, _)| columns[(cell.z * size.x + cell.x) as usize] = true);
    let filled = (0..size.x * size.z).filter(|&index| columns[index as usize]);
    let blocks = filled.map(|index| {
        (
            (Vec2::new((index % size.x) as f32, (index / size.x) as f32) + 0.5) * CELL.x as f32,
            2.0,
        )
    });
    let roads = layout
        .roads
        .iter()
        .flatten()
        .map(|section| (section.centre, section.half_width));
    let route = Route::through(&layout.route, false)
        .points
        .into_iter()
        .map(|point| (point.position, point.half_width));
    blocks
        .chain(
            roads
                .chain(route)
                .map(|(at, radius)| (at.xz().as_vec2(), radius as f32)),
        )
        .collect()
}
