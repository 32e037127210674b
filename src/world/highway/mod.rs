//! A highway: its stages, their themes, and the models that become its sprites.

pub mod leg;
pub mod links;
pub mod setting;

use std::sync::Arc;

use bevy::math::{DQuat, DVec3};

use self::{
    leg::{Leg, ScenerySets},
    setting::{LoadedTheme, ModelTable},
};
use super::{
    Course, Fingerprints, Terrain,
    asset_cache::{AssetCache, over_budget},
    field::{Field, MapsCar, Tunings},
    fingerprint,
    gate::{Gate, GateKind},
    model::Model,
    origin::Origin,
    polygon_world::PolygonWorld,
};
use crate::content::{
    Loader, Name, Result, Source,
    budget::{Budget, Item},
    error::suggestion,
    highway::{
        map::{Endless, Section, Stage, Trip},
        tuning::{Tuning, Vehicle},
    },
    library::{Asset, file_names::nearest_name_of},
    map::{MAP_ENDINGS, Map, MapFile, Mode},
};

const MAX_STAGE_METRES: f32 = 50_000.0;
/// The most road that a race makes, while it runs, with the scenery of one section.
const LINK_METRES: f32 = 2700.0;

pub struct Highway {
    pub plan: Plan,
    /// For a trip, they go row by row of its pyramid.
    pub stages: Vec<LoadedStage>,
    pub tuning: Tunings<Tuning>,
    /// Each kind of traffic, and its model.
    pub vehicles: Vec<VehicleKind>,
    pub fixtures: Fixtures,
    pub models: Vec<Arc<Model>>,
    /// An empty world, with all the textures, on which sprites are baked.
    pub studio: PolygonWorld,
}

/// One kind of traffic.
pub struct VehicleKind {
    pub spec: Vehicle,
    /// An index into the highway's models.
    pub model: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub enum Plan {
    TimeAttack,
    Trip { rows: usize },
    Endless { pace_kmh: [f64; 2] },
}

/// The models that every highway has.
pub struct Fixtures {
    /// Each entrant's.
    pub cars: Vec<u16>,
    pub checkpoint: u16,
    pub finish: u16,
    pub fork: u16,
}

/// A stage, ready to be driven by itself or joined to others.
pub struct LoadedStage {
    /// The name of its file.
    pub name: Name,
    pub title: String,
    pub ending: String,
    pub seconds: u32,
    pub lanes: u32,
    pub traffic_per_km: f64,
    /// Its left lane is oncoming.
    pub is_two_way: bool,
    /// Indices in the highway's list of vehicles.
    pub traffic: Vec<usize>,
    pub setting: LoadedTheme,
    pub leg: Arc<Leg>,
    sections: Vec<Section>,
    scenery: ScenerySets,
}

pub(super) fn build_stage(loader: &Loader, file: &MapFile, stage: &Stage) -> Result<Course> {
    build(
        loader,
        file,
        Plan::TimeAttack,
        Budget::default(),
        &[(stage.clone(), file.source.clone())],
    )
}

pub(super) fn build_trip(loader: &Loader, file: &MapFile, trip: &Trip) -> Result<Course> {
    for (index, names) in trip.stages.iter().enumerate() {
        let row = index + 1;
        let found = names.len();
        if found != row {
            let message =
                format!("row {row} of `stages` should have {row} of them, and has {found}");
            return Err(file.source.error_at_entry("stages", index, message));
        }
    }
    let plan = Plan::Trip {
        rows: trip.stages.len(),
    };
    build_from_names(loader, file, plan, &trip.stages.concat())
}

pub(super) fn build_endless(loader: &Loader, file: &MapFile, endless: &Endless) -> Result<Course> {
    let plan = Plan::Endless {
        pace_kmh: endless.pace_kmh,
    };
    build_from_names(loader, file, plan, &endless.stages)
}

/// Builds a map that names its stages, each of which is a file of its own.
fn build_from_names(loader: &Loader, file: &MapFile, plan: Plan, names: &[Name]) -> Result<Course> {
    let budget = Budget::default();
    let folder = Mode::Highway.folder();
    let mut stages = Vec::new();
    for name in names {
        let source = loader.require(&folder, name, MAP_ENDINGS, Some(&file.source))?;
        budget
            .charge(Item::FileByte, source.bytes.len() as f64)
            .map_err(|over| over_budget(over, name, &file.source))?;

        let MapFile { map, source, .. } = MapFile::new(name.clone(), source)?;
        let Map::Highway(stage) = map else {
            let message = format!("`{name}` is not a stage; a stage's file starts with `Highway(`");
            return Err(file.source.error_at_name(name, message));
        };
        stages.push((stage, source));
    }
    build(loader, file, plan, budget, &stages)
}

/// The first stage chooses the car and the tuning.
fn build(
    loader: &Loader,
    file: &MapFile,
    plan: Plan,
    budget: Budget,
    stages: &[(Stage, Source)],
) -> Result<Course> {
    let (first, first_source) = stages.first().ok_or_else(|| {
        file.source
            .error_at_field("stages", "the map has no `stages`")
    })?;
    let maps_car = MapsCar {
        model: &first.car,
        tuning: &first.tuning,
        source: first_source,
    };
    let (field, tuning) = Field::load::<Tuning>(loader, &file.card, &maps_car)?;
    let tuning_source =
        loader.require(Tuning::FOLDER, &field.seat(0).car.tuning, &["ron"], None)?;
    for (stage, source) in stages {
        check_length(stage, source)?;
        charge_scenery(stage, source, &budget)?;
    }

    let mut assets = AssetCache::deferring(loader, None)?;
    assets.budget = budget;
    let mut model_table = ModelTable::new(assets);
    let mut vehicles = Vec::new();
    for (name, vehicle) in &tuning.vehicles {
        vehicles.push(VehicleKind {
            spec: vehicle.clone(),
            model: model_table.model(name, Some(&tuning_source))?,
        });
    }
    let mut stock = |name: &str| model_table.model(&Name::like(name), None);
    let fixtures = Fixtures {
        checkpoint: stock("highway_checkpoint")?,
        finish: stock("highway_finish")?,
        fork: stock("highway_fork")?,
        cars: model_table.cars(&field, first_source)?,
    };
    let mut loaded = Vec::new();
    for (index, (stage, source)) in stages.iter().enumerate() {
        loaded.push(LoadedStage::new(
            loader,
            &mut model_table,
            stage,
            source,
            &tuning,
            index,
        )?);
    }
    model_table.assets.paint_deferred()?;

    let gates = gates_for(plan, &loaded[0].leg);
    if plan == Plan::TimeAttack {
        let leg = Arc::make_mut(&mut loaded[0].leg);
        leg.add_arch(leg.length() as f32 / 2.0, fixtures.checkpoint);
    }
    let driving: Vec<_> = loaded.iter().map(|stage| stage.fingerprint(plan)).collect();
    let fingerprints = Fingerprints {
        map: fingerprint(&(plan, driving)),
        tuning: field.seats_fingerprint,
    };
    let ModelTable { assets, models } = model_table;
    let highway = Highway {
        plan,
        stages: loaded,
        tuning,
        vehicles,
        fixtures,
        models,
        studio: PolygonWorld::empty(assets.textures),
    };
    Ok(Course {
        card: file.card.clone(),
        fingerprints,
        gates,
        laps: 1,
        font: assets.font,
        field,
        terrain: Terrain::Highway(Arc::new(highway)),
        cost_bytes: assets.budget.spent_bytes(),
    })
}

fn gates_for(plan: Plan, first_leg: &Leg) -> Vec<Gate> {
    /// Where a gate waits until the race has learnt the way and moves it into place.
    const UNPLACED: f64 = 1e9;
    match plan {
        Plan::TimeAttack => vec![
            gate_at(GateKind::Checkpoint, first_leg.length() / 2.0),
            gate_at(GateKind::Finish, first_leg.length()),
        ],
        Plan::Trip { rows } => {
            let mut gates = vec![gate_at(GateKind::Checkpoint, UNPLACED); rows - 1];
            gates.push(gate_at(GateKind::Finish, UNPLACED));
            gates
        }
        Plan::Endless { .. } => vec![gate_at(GateKind::Checkpoint, UNPLACED)],
    }
}

/// A gate across the whole road. A car's position is its offset, its height, and minus its distance.
fn gate_at(kind: GateKind, metres: f64) -> Gate {
    Gate {
        kind,
        centre: DVec3::NEG_Z * metres,
        rotation: DQuat::IDENTITY,
        half_size: DVec3::new(2000.0, 50.0, 0.0),
        is_arch: true,
    }
}

impl LoadedStage {
    fn new(
        loader: &Loader,
        model_table: &mut ModelTable,
        stage: &Stage,
        source: &Source,
        tuning: &Tuning,
        index: usize,
    ) -> Result<Self> {
        let mut scenery = ScenerySets::new();
        for (name, rules) in &stage.scenery {
            let mut set = Vec::new();
            for rule in rules {
                set.push((rule.clone(), model_table.model(&rule.model, Some(source))?));
            }
            scenery.insert(name.clone(), set);
        }
        let traffic = traffic_kinds(stage, source, tuning)?;

        let mut leg = Leg::shaped(&stage.sections, index);
        leg.plant(&stage.sections, &scenery, 0);
        Ok(Self {
            name: nearest_name_of(source.label.as_ref()),
            title: stage.title.clone(),
            ending: stage.ending.clone(),
            seconds: stage.seconds,
            lanes: stage.lanes,
            traffic_per_km: stage.traffic.per_km,
            is_two_way: stage.traffic.oncoming,
            traffic,
            setting: LoadedTheme::load(loader, model_table, &stage.theme, source)?,
            leg: Arc::new(leg),
            sections: stage.sections.clone(),
            scenery,
        })
    }

    fn fingerprint(&self, plan: Plan) -> u64 {
        // Links and the endless road are made from the sections and their scenery.
        let rules: Vec<_> = (self.scenery.values().flatten())
            .map(|(rule, _)| (rule.every, rule.on, rule.away, rule.scale, rule.solid))
            .collect();
        let patterns = match plan {
            Plan::TimeAttack => None,
            _ => Some((self.seconds, &self.sections, rules)),
        };
        let one_way = fingerprint(&(
            self.leg.fingerprint(),
            self.lanes,
            self.traffic_per_km,
            &self.traffic,
            patterns,
        ));
        // Stored runs hold the fingerprints of one-way stages, so those must not change.
        if self.is_two_way { !one_way } else { one_way }
    }
}

/// The indices of a stage's kinds of traffic among the tuning's vehicles. With none listed, it has them all.
fn traffic_kinds(stage: &Stage, source: &Source, tuning: &Tuning) -> Result<Vec<usize>> {
    if stage.traffic.kinds.is_empty() {
        return Ok((0..tuning.vehicles.len()).collect());
    }
    let index_of = |name: &Name| {
        let index = tuning.vehicles.keys().position(|known| known == name);
        index.ok_or_else(|| {
            let hint = suggestion(name, tuning.vehicles.keys().map(|known| &**known));
            source.error_at_name(name, format!("the tuning has no vehicle `{name}`{hint}"))
        })
    };
    stage.traffic.kinds.iter().map(index_of).collect()
}

fn check_length(stage: &Stage, source: &Source) -> Result<()> {
    if stage.sections.is_empty() {
        return Err(source.error_at_field("sections", "the stage has no `sections`"));
    }
    let metres: f32 = stage.sections.iter().map(|section| section.length).sum();
    if metres > MAX_STAGE_METRES {
        let message = format!("the stage is longer than the limit of {MAX_STAGE_METRES} m");
        return Err(source.error_at_field("sections", message));
    }
    Ok(())
}

/// Charges for the props of each section, and for a link with the thickest scenery of any.
fn charge_scenery(stage: &Stage, source: &Source, budget: &Budget) -> Result<()> {
    let mut link_props = 0.0;
    for (index, section) in stage.sections.iter().enumerate() {
        let mut sets = Vec::new();
        for name in &section.scenery {
            sets.push(stage.scenery.get(name).ok_or_else(|| {
                let hint = suggestion(name, stage.scenery.keys().map(|known| &**known));
                source.error_at_name(name, format!("`scenery` has no set `{name}`{hint}"))
            })?);
        }
        // A rule stands at least once, and may stand on both sides.
        let props_along = |metres: f32| -> f64 {
            let rules = sets.iter().copied().flatten();
            rules
                .map(|rule| 2.0 * f64::from(1.0 + metres / rule.every))
                .sum()
        };

        let more_for_link = (props_along(LINK_METRES) - link_props).max(0.0);
        link_props += more_for_link;
        budget
            .charge(
                Item::HighwayProp,
                props_along(section.length) + more_for_link,
            )
            .map_err(|over| Origin::Entry("sections", index).error(source, over))?;
    }
    Ok(())
}
