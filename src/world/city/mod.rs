//! A town: a city or a kart circuit, made of cells.

mod blocks;
pub mod cells;
mod chunking;
mod circuit;
mod edges;
mod filling;
pub mod floor;
mod octagon;
mod site;
pub mod streets;
mod strokes;
pub mod voxels;

use std::sync::Arc;

use bevy::math::{DVec2, IVec2, Vec2};

use self::{
    cells::{CELLS_A_METRE, CHUNK, CHUNK_BITS, Grid, Kinds},
    floor::Floor,
    site::Site,
    streets::Streets,
    voxels::Figure,
};
use super::{
    Course, Fingerprints, Terrain,
    arena::{self, Arena},
    asset_cache::AssetCache,
    fingerprint,
    gate::Gate,
    light::Light,
    route::Route,
    texture::Texture,
};
use crate::content::{
    Loader, Name, Result, Source,
    city::map::{Circuit, City, Shift},
    environment::Environment,
    grid::rectangle,
    map::{Map, MapFile, MapId, Mode},
    planar::{Ground, Tuning},
};

pub struct Town {
    pub geometry: CityGeometry,
    pub environment: Environment,
    pub tuning: Tuning,
    pub size: Vec2,
    /// The figures of the player's car and then of the others, each running and braking.
    pub cars: Vec<[u16; 2]>,
    /// A cube one metre a side, of which smoke is made.
    pub puff: u16,
    pub game: Game,
}

/// What a town is made of.
pub struct CityGeometry {
    pub grid: Grid,
    pub kinds: Kinds,
    pub floor: Floor,
    /// Each wall's texture, and whether it has holes.
    pub facades: Vec<(Texture, bool)>,
    pub figures: Vec<Figure>,
    pub light: Light,
    /// For each of the grid's chunks.
    edges: Vec<Vec<edges::Line>>,
}

pub enum Game {
    Taxi(Rank),
    Karts(Arc<Route>),
}

/// What taxi work needs of a city.
pub struct Rank {
    pub streets: Streets,
    /// Each landmark's name, and where its fares get out.
    pub landmarks: Vec<(String, DVec2)>,
    pub start: usize,
    /// A shift's seconds and its target in dollars; `None` for a free drive.
    pub shift: Option<[u32; 2]>,
    pub people: Vec<u16>,
    /// The figures of a traffic light at red and at green, and of the marker over a fare.
    pub signals: [u16; 2],
    pub marker: u16,
}

impl Arena for Town {
    fn floor(&self, at: DVec2, _: f64) -> arena::Floor {
        arena::Floor::level(self.geometry.ground(at))
    }

    fn nearest_wall(&self, at: DVec2, _: f64, reach: f64) -> Option<DVec2> {
        self.geometry.nearest_wall(at, reach)
    }
}

impl CityGeometry {
    pub fn ground(&self, at: DVec2) -> Ground {
        self.floor
            .ground((at * f64::from(CELLS_A_METRE)).floor().as_ivec2())
    }

    /// The way from the nearest wall to a place, if one is within `reach`.
    pub fn nearest_wall(&self, at: DVec2, reach: f64) -> Option<DVec2> {
        let [low, high] = [at - reach, at + reach]
            .map(|corner| (corner * f64::from(CELLS_A_METRE)).as_ivec2() >> CHUNK_BITS);
        let mut nearest = (reach * reach, None);
        for corner in rectangle(low, high + 1).map(|chunk| chunk * CHUNK) {
            let lines = self
                .grid
                .place_of(corner)
                .map_or(&[][..], |place| &self.edges[place.chunk as usize]);
            for away in lines.iter().map(|&line| {
                edges::away_from(line, at - corner.as_dvec2() / f64::from(CELLS_A_METRE))
            }) {
                if away.length_squared() < nearest.0 {
                    nearest = (away.length_squared(), Some(away));
                }
            }
        }
        nearest.1
    }

    fn fingerprint(&self) -> u64 {
        let walls: Vec<u64> = self.edges.iter().map(fingerprint).collect();
        let places = self
            .grid
            .places
            .iter()
            .map(|place| walls[place.chunk as usize]);
        fingerprint(&places.chain(self.floor.ground_hashes()).collect::<Vec<_>>())
    }
}

pub(super) fn build_city(loader: &Loader, file: &MapFile, city: &City) -> Result<Course> {
    build_streets(loader, file, (city, &file.source), None)
}

pub(super) fn build_shift(loader: &Loader, file: &MapFile, shift: &Shift) -> Result<Course> {
    match MapFile::find(
        loader,
        &MapId {
            mode: Mode::City,
            name: shift.city.clone(),
        },
        Some(&file.source),
    )? {
        MapFile {
            map: Map::City(city),
            source,
            ..
        } => build_streets(loader, file, (&city, &source), Some(shift)),
        _ => Err(file.source.error_at_name(
            &shift.city,
            format!(
                "`{}` is not a city; a city's file starts with `City(`",
                shift.city
            ),
        )),
    }
}

fn build_streets(
    loader: &Loader,
    file: &MapFile,
    (city, source): (&City, &Source),
    shift: Option<&Shift>,
) -> Result<Course> {
    let start = shift.map_or(0, |shift| shift.start);
    match city.landmarks.len() {
        ..2 => {
            return Err(source.error_at_field("landmarks", "a city needs two `landmarks` or more"));
        }
        count if start >= count => {
            return Err(file.source.error_at_field(
                "start",
                format!(
                    "`start` must be a landmark of the city, from 0 to {}",
                    count - 1
                ),
            ));
        }
        _ => {}
    }
    let environment = shift
        .and_then(|shift| Some((shift.environment.as_ref()?, &file.source)))
        .unwrap_or((&city.environment, source));
    let cars = [std::slice::from_ref(&city.car), &city.traffic].concat();
    let parts = Parts {
        environment,
        tuning: &city.tuning,
        cars: &cars,
        ground: Ground::Tarmac,
        laps: 1,
    };
    build(loader, file, source, &parts, |site| {
        let streets = blocks::build(site, city)?;
        city.pieces.iter().try_for_each(|piece| site.piece(piece))?;
        let mut stock = |name: &str| site.figure(&Name::like(name), None, false);
        let (signals, marker) = (
            [stock("signal_red")?, stock("signal_green")?],
            stock("fare_marker")?,
        );
        let people = city
            .people
            .iter()
            .map(|model| site.figure(model, Some(source), false))
            .collect::<Result<_>>()?;
        let stop = |block: [u32; 2]| streets::stop_by(IVec2::new(block[0] as i32, block[1] as i32));
        let landmarks = city
            .landmarks
            .iter()
            .map(|landmark| (landmark.name.clone(), stop(landmark.block)))
            .collect();
        let rank = Rank {
            streets,
            landmarks,
            start,
            shift: shift.map(|shift| [shift.seconds, shift.target]),
            people,
            signals,
            marker,
        };
        Ok((Game::Taxi(rank), streets.size().as_vec2(), Vec::new()))
    })
}

pub(super) fn build_circuit(loader: &Loader, file: &MapFile, circuit: &Circuit) -> Result<Course> {
    let parts = Parts {
        environment: (&circuit.environment, &file.source),
        tuning: &circuit.tuning,
        cars: &vec![circuit.car.clone(); 8],
        ground: circuit.ground,
        laps: circuit.laps,
    };
    build(loader, file, &file.source, &parts, |site| {
        let (route, gates) = circuit::build(site, circuit)?;
        Ok((
            Game::Karts(route.into()),
            circuit.size.map(|side| side as f32).into(),
            gates,
        ))
    })
}

/// What cities and circuits both name.
struct Parts<'a> {
    environment: (&'a Name, &'a Source),
    tuning: &'a Name,
    cars: &'a [Name],
    /// Where nothing else is laid.
    ground: Ground,
    laps: u32,
}

/// `lay_out` returns the game, the town's size in metres, and its gates.
fn build(
    loader: &Loader,
    file: &MapFile,
    source: &Source,
    parts: &Parts,
    lay_out: impl FnOnce(&mut Site) -> Result<(Game, Vec2, Vec<Gate>)>,
) -> Result<Course> {
    let (environment, environment_source) =
        loader.asset::<Environment>(parts.environment.0, Some(parts.environment.1))?;
    let (tuning, _) = loader.asset::<Tuning>(parts.tuning, Some(source))?;
    let mut site = Site::new(
        loader,
        AssetCache::new(loader, Some((&environment.swap, &environment_source)))?,
        source,
    );
    let (game, size, gates) = lay_out(&mut site)?;
    if matches!(game, Game::Taxi(_)) && tuning.fares.is_none() {
        return Err(source.error_at_name(parts.tuning, "a taxi's tuning needs `fares`"));
    }
    if matches!(game, Game::Karts(_)) && tuning.rivals.is_none() {
        return Err(source.error_at_name(parts.tuning, "a kart's tuning needs `rivals`"));
    }
    let both = |(number, name): (usize, &Name)| {
        let model = site.assets.car(name, Some(source), number)?;
        Ok([false, true].map(|is_braking| site.figure_of(&model, is_braking)))
    };
    let cars: Vec<[u16; 2]> = parts
        .cars
        .iter()
        .enumerate()
        .map(both)
        .collect::<Result<_>>()?;
    let (puff, font) = (site.cube(), site.assets.font.clone());
    let outside = strokes::Paint::Texture(
        site.assets
            .texture(&environment.floor, Some(&environment_source))?
            .index,
        IVec2::ZERO,
    );
    let geometry = site.finish(size, (outside, parts.ground), &environment)?;
    if let Game::Taxi(rank) = &game
        && let Some(at) = rank
            .streets
            .thoroughfare()
            .find(|&at| geometry.nearest_wall(at, 1.0).is_some())
    {
        return Err(source.error_at_field(
            "pieces",
            format!(
                "a wall, prop or landmark blocks the street at ({:.0}, {:.0})",
                at.x, at.y
            ),
        ));
    }
    let rules = match &game {
        Game::Taxi(rank) => fingerprint(&(
            rank.streets,
            rank.landmarks
                .iter()
                .map(|landmark| landmark.1)
                .collect::<Vec<_>>(),
            rank.start,
            rank.shift,
            cars.len() > 1,
        )),
        Game::Karts(route) => fingerprint(&(
            route
                .points
                .iter()
                .map(|point| (point.position, point.half_width))
                .collect::<Vec<_>>(),
            parts.laps,
        )),
    };
    let fingerprints = Fingerprints {
        map: fingerprint(&(geometry.fingerprint(), rules)),
        tuning: fingerprint(&tuning),
    };
    let town = Town {
        geometry,
        environment,
        tuning,
        size,
        cars,
        puff,
        game,
    };
    Ok(Course {
        card: file.card.clone(),
        fingerprints,
        gates,
        laps: parts.laps,
        tuning: parts.tuning.clone(),
        font,
        terrain: Terrain::City(Arc::new(town)),
    })
}
