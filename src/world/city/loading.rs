//! Turns the file of a city, a shift or a kart circuit into a [`Course`].

use std::sync::Arc;

use bevy::math::{DVec2, Vec2};

use super::{
    Destination, ShiftRules, TaxiWorld, Town, TownRules, blocks,
    builder::TownBuilder,
    circuit,
    items::ItemKit,
    lots,
    moving_hazards::{self, Mover},
    passage, roadway,
    sites::Sites,
    streets::Streets,
    strokes::Paint,
};
use crate::content::{
    Loader, Name, Result, Source,
    city::{
        loose::Loose,
        map::{Circuit, City, Shift},
    },
    environment::Environment,
    map::{Map, MapFile, MapId, Mode},
    planar::{Ground, Tuning},
};
use crate::world::{
    Course, Fingerprints, Terrain,
    asset_cache::AssetCache,
    field::{Field, MapsCar, Tunings},
    fingerprint,
    gate::Gate,
    origin::Origin,
};

pub fn build_city(loader: &Loader, file: &MapFile, city: &City) -> Result<Course> {
    build_streets(loader, file, city, &file.source, None)
}

pub fn build_shift(loader: &Loader, file: &MapFile, shift: &Shift) -> Result<Course> {
    let name = &shift.city;
    let id = MapId {
        mode: Mode::City,
        name: name.clone(),
    };
    let city_file = MapFile::find(loader, &id, Some(&file.source))?;
    let Map::City(city) = &city_file.map else {
        let message = format!("`{name}` is not a city; a city's file starts with `City(`");
        return Err(file.source.error_at_name(name, message));
    };
    build_streets(loader, file, city, &city_file.source, Some(shift))
}

/// `file` is the city's own or a shift's, and `source` is always the city's.
fn build_streets(
    loader: &Loader,
    file: &MapFile,
    city: &City,
    source: &Source,
    shift: Option<&Shift>,
) -> Result<Course> {
    let start = shift.map_or(0, |shift| shift.start);
    if city.landmarks.len() < 2 {
        return Err(source.error_at_field("landmarks", "a city needs two `landmarks` or more"));
    }
    if start >= city.landmarks.len() {
        let last = city.landmarks.len() - 1;
        let message = format!("`start` must be a landmark of the city, from 0 to {last}");
        return Err(file.source.error_at_field("start", message));
    }

    let mut spec = TownSpec {
        source,
        extent: Origin::Field(if city.streets.is_empty() {
            "plan"
        } else {
            "streets"
        }),
        environment: &city.environment,
        environment_named_in: source,
        tuning: &city.tuning,
        car: &city.car,
        traffic: &city.traffic,
        loose: &city.loose,
        ground: Ground::Tarmac,
        laps: 1,
    };
    if let Some(environment) = shift.and_then(|shift| shift.environment.as_ref()) {
        spec.environment = environment;
        spec.environment_named_in = &file.source;
    }

    build(loader, file, &spec, |builder| {
        let streets = Streets::new(city, source, &builder.assets.budget)?;
        let sites = Sites::find(city, &streets, source)?;
        roadway::paint(builder, &streets)?;
        if city.streets.is_empty() {
            blocks::build(builder, city, &streets, &sites)?;
        } else {
            lots::build(builder, city, &streets, &sites)?;
        }
        builder.pieces("pieces", &city.pieces)?;

        let mut stock = |name: &str| builder.figure(&Name::like(name), None);
        let signals = [stock("signal_red")?, stock("signal_green")?];
        let marker = stock("fare_marker")?;
        let mut figure = |model: &Name| builder.figure(model, Some(source));
        let people = city.people.iter().map(&mut figure).collect::<Result<_>>()?;
        let buses = city.buses.iter().map(&mut figure).collect::<Result<_>>()?;
        let tram = city
            .tram
            .as_ref()
            .map(|tram| figure(&tram.model))
            .transpose()?;
        let mut character_figures = Vec::new();
        for character in &city.fares {
            character_figures.push(builder.figure(&character.model, Some(source))?);
        }
        let mut landmarks = Vec::new();
        for (landmark, site) in city.landmarks.iter().zip(&sites.landmarks) {
            landmarks.push(Destination {
                name: landmark.name.clone(),
                at: site.at,
                link: site.link,
                stop: streets.links[site.link].line.middle(),
            });
        }

        let size = streets.size().as_vec2();
        let taxi_world = TaxiWorld {
            blocks: sites.outlines(&streets),
            streets,
            landmarks,
            start,
            shift: shift.map(|shift| ShiftRules {
                seconds: shift.seconds,
                target_dollars: shift.target,
            }),
            people,
            buses,
            tram,
            signals,
            marker,
            characters: city.fares.clone(),
            character_figures,
        };
        Ok(TownLayout {
            game: TownRules::Taxi(Box::new(taxi_world)),
            size,
            gates: Vec::new(),
            items: None,
            movers: Vec::new(),
        })
    })
}

pub fn build_circuit(loader: &Loader, file: &MapFile, circuit: &Circuit) -> Result<Course> {
    let spec = TownSpec {
        source: &file.source,
        extent: Origin::Field("size"),
        environment: &circuit.environment,
        environment_named_in: &file.source,
        tuning: &circuit.tuning,
        car: &circuit.car,
        traffic: &[],
        loose: &circuit.loose,
        ground: circuit.ground,
        laps: circuit.laps,
    };
    build(loader, file, &spec, |builder| {
        let (route, gates) = circuit::build(builder, circuit)?;
        Ok(TownLayout {
            items: Some(ItemKit::build(builder, &route, &circuit.item_rows)?),
            movers: moving_hazards::build(builder, &circuit.hazards)?,
            game: TownRules::Karts(Arc::new(route)),
            size: circuit::size_in_metres(circuit),
            gates,
        })
    })
}

/// What the files of cities and of circuits both say.
struct TownSpec<'a> {
    source: &'a Source,
    /// The field that sets the town's size.
    extent: Origin,
    environment: &'a Name,
    environment_named_in: &'a Source,
    tuning: &'a Name,
    car: &'a Name,
    traffic: &'a [Name],
    loose: &'a [Loose],
    /// How the floor drives where nothing else is laid.
    ground: Ground,
    laps: u32,
}

/// What laying out a city or a circuit gives, besides its commands to the builder.
struct TownLayout {
    game: TownRules,
    /// In metres.
    size: Vec2,
    gates: Vec<Gate>,
    items: Option<ItemKit>,
    movers: Vec<Mover>,
}

fn build(
    loader: &Loader,
    file: &MapFile,
    spec: &TownSpec,
    lay_out: impl FnOnce(&mut TownBuilder) -> Result<TownLayout>,
) -> Result<Course> {
    let source = spec.source;
    let (environment, environment_source) =
        loader.asset::<Environment>(spec.environment, Some(spec.environment_named_in))?;
    let maps_car = MapsCar {
        model: spec.car,
        tuning: spec.tuning,
        source,
    };
    let (field, tuning) = Field::load::<Tuning>(loader, &file.card, &maps_car)?;
    let assets = AssetCache::deferring(loader, Some((&environment.swap, &environment_source)))?;
    let font = assets.font.clone();

    let mut builder = TownBuilder::new(assets, source, spec.extent);
    builder.loosen(spec.loose)?;
    let TownLayout {
        mut game,
        size,
        gates,
        items,
        movers,
    } = lay_out(&mut builder)?;
    check_tunings(&game, &field, &tuning, source)?;
    let mut racers = Vec::new();
    for entrant in &field.entrants {
        racers.push(builder.car(
            &entrant.car.model,
            entrant.named_in(source),
            &entrant.livery,
        )?);
    }
    // Traffic takes the liveries that follow, so that none looks like a player.
    let mut traffic = Vec::new();
    let liveries = field.liveries.iter().cycle().skip(field.seat_count);
    for (name, livery) in spec.traffic.iter().zip(liveries) {
        traffic.push(builder.car(name, source, livery)?);
    }
    let shadow = builder.figure(&Name::like("car_shadow"), None)?;
    let outside = (builder.assets).texture(&environment.floor, Some(&environment_source))?;
    let outside = Paint::texture(outside.index).on(spec.ground);
    builder.origin = spec.extent;
    let built = builder.finish(size, outside, &environment)?;

    match &game {
        TownRules::Taxi(taxi_world) => passage::check_streets(&built, &taxi_world.streets, source)?,
        TownRules::Karts(route) => passage::check_track(&built, route, source)?,
    }

    let geometry = built.geometry;
    if let TownRules::Karts(route) = &mut game {
        passage::drape(Arc::make_mut(route), &geometry);
    }
    let ground_plan = geometry.fingerprint(built.loose.hashes().chain(wish_hashes(&game)));
    let still_parts = fingerprint(&(ground_plan, rules_fingerprint(&game, spec)));
    let fingerprints = Fingerprints {
        map: (movers.iter()).fold(still_parts, |hash, mover| fingerprint(&(hash, mover))),
        tuning: field.seats_fingerprint,
    };
    let town = Town {
        puff: geometry.figures.len() as u16 - 1,
        shadow,
        geometry,
        loose: built.loose,
        environment,
        tuning,
        size,
        racers,
        traffic,
        game,
        items,
        movers,
    };
    Ok(Course {
        card: file.card.clone(),
        fingerprints,
        gates,
        laps: spec.laps,
        font,
        field,
        terrain: Terrain::City(Arc::new(town)),
        cost_bytes: built.cost_bytes,
    })
}

fn check_tunings(
    game: &TownRules,
    field: &Field,
    tunings: &Tunings<Tuning>,
    map: &Source,
) -> Result<()> {
    for (entrant, tuning) in field.entrants.iter().zip(&tunings.0) {
        let fault = match game {
            TownRules::Taxi(_) if tuning.fares.is_none() => "a taxi's tuning needs `fares`",
            TownRules::Karts(_) if tuning.rivals.is_none() => "a kart's tuning needs `rivals`",
            _ => continue,
        };
        return Err(entrant
            .named_in(map)
            .error_at_name(&entrant.car.tuning, fault));
    }
    Ok(())
}

/// A hash of what each of a city's characters wants.
fn wish_hashes(game: &TownRules) -> impl Iterator<Item = u64> {
    let characters = match game {
        TownRules::Taxi(taxi_world) => &taxi_world.characters[..],
        TownRules::Karts(_) => &[],
    };
    (characters.iter()).map(|character| fingerprint(&character.wants))
}

/// A hash of what affects a run, apart from the walls and the ground.
fn rules_fingerprint(game: &TownRules, spec: &TownSpec) -> u64 {
    match game {
        TownRules::Taxi(taxi_world) => {
            let stops: Vec<DVec2> = taxi_world
                .landmarks
                .iter()
                .map(|landmark| landmark.stop)
                .collect();
            let has_traffic = !spec.traffic.is_empty();
            fingerprint(&(
                taxi_world.streets.fingerprint(),
                stops,
                taxi_world.start,
                taxi_world.shift,
                has_traffic,
                taxi_world.buses.is_empty(),
            ))
        }
        TownRules::Karts(route) => {
            let line: Vec<_> = (route.points.iter())
                .map(|point| (point.position, point.half_width))
                .collect();
            fingerprint(&(line, spec.laps))
        }
    }
}
