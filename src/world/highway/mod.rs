//! A highway: its stages, their themes, and the models that become its sprites.

pub mod leg;
pub mod links;
pub mod setting;

use std::sync::Arc;

use bevy::math::{DQuat, DVec3};

use self::{
    leg::{Leg, Nursery},
    setting::{Setting, Shelf},
};
use super::{
    Course, Fingerprints, Terrain,
    asset_cache::AssetCache,
    fingerprint,
    gate::{Gate, Kind},
    model::Model,
    stage::Stage as Studio,
};
use crate::content::{
    Loader, Name, Result, Source,
    error::suggestion,
    highway::{
        map::{Endless, Section, Stage, Trip},
        tuning::{Tuning, Vehicle},
    },
    map::{Map, MapFile, MapId, Mode},
};

const MAX_STAGE_METRES: f32 = 50_000.0;
const MAX_STAGE_PROPS: f32 = 200_000.0;

pub struct Highway {
    pub plan: Plan,
    /// For a trip, row by row of its pyramid.
    pub stages: Vec<Kit>,
    pub tuning: Tuning,
    /// Each kind of traffic, and its model.
    pub vehicles: Vec<(Vehicle, u16)>,
    pub fixtures: Fixtures,
    pub models: Vec<Arc<Model>>,
    /// An empty stage, with all the textures, on which sprites are baked.
    pub studio: Studio,
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub enum Plan {
    TimeAttack,
    Trip { rows: usize },
    Endless { pace_kmh: [f64; 2] },
}

/// The models that every highway has.
pub struct Fixtures {
    pub car: u16,
    pub checkpoint: u16,
    pub finish: u16,
    pub fork: u16,
}

/// A stage, ready to be driven by itself or joined to others.
pub struct Kit {
    pub title: String,
    pub ending: String,
    pub seconds: u32,
    pub lanes: u32,
    pub traffic_per_km: f64,
    /// Places in the highway's list of vehicles.
    pub traffic: Vec<usize>,
    pub setting: Setting,
    pub leg: Arc<Leg>,
    sections: Vec<Section>,
    nursery: Nursery,
}

pub(super) fn build_stage(loader: &Loader, file: &MapFile, stage: &Stage) -> Result<Course> {
    build(
        loader,
        file,
        Plan::TimeAttack,
        &[(stage.clone(), file.source.clone())],
    )
}

pub(super) fn build_trip(loader: &Loader, file: &MapFile, trip: &Trip) -> Result<Course> {
    if let Some((row, names)) = (1..)
        .zip(&trip.stages)
        .find(|(row, names)| names.len() != *row)
    {
        return Err(file.source.error_at_entry(
            "stages",
            row - 1,
            format!(
                "row {row} of `stages` should have {row} of them, and has {}",
                names.len()
            ),
        ));
    }
    build(
        loader,
        file,
        Plan::Trip {
            rows: trip.stages.len(),
        },
        &read_stages(loader, file, &trip.stages.concat())?,
    )
}

pub(super) fn build_endless(loader: &Loader, file: &MapFile, endless: &Endless) -> Result<Course> {
    build(
        loader,
        file,
        Plan::Endless {
            pace_kmh: endless.pace_kmh,
        },
        &read_stages(loader, file, &endless.stages)?,
    )
}

fn read_stages(loader: &Loader, file: &MapFile, names: &[Name]) -> Result<Vec<(Stage, Source)>> {
    let read = |name: &Name| match MapFile::find(
        loader,
        &MapId {
            mode: Mode::Highway,
            name: name.clone(),
        },
        Some(&file.source),
    )? {
        MapFile {
            map: Map::Highway(stage),
            source,
            ..
        } => Ok((stage, source)),
        _ => Err(file.source.error_at_name(
            name,
            format!("`{name}` is not a stage; a stage's file starts with `Highway(`"),
        )),
    };
    names.iter().map(read).collect()
}

/// The first stage chooses the car and the tuning.
fn build(
    loader: &Loader,
    file: &MapFile,
    plan: Plan,
    stages: &[(Stage, Source)],
) -> Result<Course> {
    let (first, first_source) = stages.first().ok_or_else(|| {
        file.source
            .error_at_field("stages", "the map has no `stages`")
    })?;
    let (tuning, tuning_source) = loader.asset::<Tuning>(&first.tuning, Some(first_source))?;
    let mut shelf = Shelf::new(AssetCache::new(loader, None)?);
    let vehicle = |(name, vehicle): (&Name, &Vehicle)| {
        Ok((vehicle.clone(), shelf.model(name, Some(&tuning_source))?))
    };
    let vehicles = tuning
        .vehicles
        .iter()
        .map(vehicle)
        .collect::<Result<Vec<_>>>()?;
    let [checkpoint, finish, fork] = ["checkpoint", "finish", "fork"]
        .map(|name| shelf.model(&Name::like(&format!("highway_{name}")), None));
    let fixtures = Fixtures {
        car: shelf.car(&first.car, Some(first_source))?,
        checkpoint: checkpoint?,
        finish: finish?,
        fork: fork?,
    };
    let kit = |(index, (stage, source)): (usize, &(Stage, Source))| {
        Kit::new(loader, &mut shelf, stage, source, &tuning, index)
    };
    let mut kits = stages
        .iter()
        .enumerate()
        .map(kit)
        .collect::<Result<Vec<_>>>()?;

    let gates = match plan {
        Plan::TimeAttack => {
            let length = kits[0].leg.length();
            Arc::make_mut(&mut kits[0].leg).span(length as f32 / 2.0, fixtures.checkpoint);
            vec![
                line(Kind::Checkpoint, length / 2.0),
                line(Kind::Finish, length),
            ]
        }
        // The race moves these into place as it learns the way.
        Plan::Trip { rows } => (1..=rows)
            .map(|row| {
                line(
                    if row < rows {
                        Kind::Checkpoint
                    } else {
                        Kind::Finish
                    },
                    1e9,
                )
            })
            .collect(),
        Plan::Endless { .. } => vec![line(Kind::Checkpoint, 1e9)],
    };
    let driving: Vec<_> = kits.iter().map(|kit| kit.fingerprint(plan)).collect();
    let fingerprints = Fingerprints {
        map: fingerprint(&(plan, driving)),
        tuning: fingerprint(&tuning),
    };
    let (font, models) = (shelf.assets.font.clone(), shelf.models);
    let highway = Highway {
        plan,
        stages: kits,
        tuning,
        vehicles,
        fixtures,
        models,
        studio: Studio::empty(shelf.assets.textures),
    };
    Ok(Course {
        card: file.card.clone(),
        fingerprints,
        gates,
        laps: 1,
        tuning: first.tuning.clone(),
        font,
        terrain: Terrain::Highway(Arc::new(highway)),
    })
}

/// A gate across the whole road. A car's position is its offset, its height, and minus its distance.
fn line(kind: Kind, metres: f64) -> Gate {
    Gate {
        kind,
        centre: DVec3::NEG_Z * metres,
        rotation: DQuat::IDENTITY,
        half_size: DVec3::new(2000.0, 50.0, 0.0),
        is_arch: true,
    }
}

impl Kit {
    fn new(
        loader: &Loader,
        shelf: &mut Shelf,
        stage: &Stage,
        source: &Source,
        tuning: &Tuning,
        index: usize,
    ) -> Result<Self> {
        check(stage, source)?;
        let mut nursery = Nursery::new();
        for (name, plantings) in &stage.scenery {
            let plantings = plantings.iter().map(|planting| {
                Ok((
                    planting.clone(),
                    shelf.model(&planting.model, Some(source))?,
                ))
            });
            nursery.insert(name.clone(), plantings.collect::<Result<_>>()?);
        }
        let kind = |name: &Name| {
            let hint = || suggestion(name, tuning.vehicles.keys().map(|known| &**known));
            let place = tuning.vehicles.keys().position(|known| known == name);
            place.ok_or_else(|| {
                source.error_at_name(
                    name,
                    format!("the tuning has no vehicle `{name}`{}", hint()),
                )
            })
        };
        let listed = stage
            .traffic
            .kinds
            .iter()
            .map(kind)
            .collect::<Result<Vec<_>>>()?;
        let mut leg = Leg::shaped(&stage.sections, index);
        leg.plant(&stage.sections, &nursery, 0);
        Ok(Self {
            title: stage.title.clone(),
            ending: stage.ending.clone(),
            seconds: stage.seconds,
            lanes: stage.lanes,
            traffic_per_km: stage.traffic.per_km,
            traffic: if listed.is_empty() {
                (0..tuning.vehicles.len()).collect()
            } else {
                listed
            },
            setting: Setting::load(loader, shelf, &stage.theme, source)?,
            leg: Arc::new(leg),
            sections: stage.sections.clone(),
            nursery,
        })
    }

    fn fingerprint(&self, plan: Plan) -> u64 {
        // Links and the endless road are made from the sections and their scenery.
        let plantings = self
            .nursery
            .values()
            .flatten()
            .map(|(rule, _)| (rule.every, rule.on, rule.away, rule.scale, rule.solid));
        let patterns = (plan != Plan::TimeAttack)
            .then(|| (self.seconds, &self.sections, plantings.collect::<Vec<_>>()));
        fingerprint(&(
            self.leg.fingerprint(),
            self.lanes,
            self.traffic_per_km,
            &self.traffic,
            patterns,
        ))
    }
}

fn check(stage: &Stage, source: &Source) -> Result<()> {
    let mut props = 0.0;
    for section in &stage.sections {
        for name in &section.scenery {
            let hint = || suggestion(name, stage.scenery.keys().map(|known| &**known));
            let set = stage.scenery.get(name).ok_or_else(|| {
                source.error_at_name(name, format!("`scenery` has no set `{name}`{}", hint()))
            })?;
            // A link may repeat any section's scenery for over a kilometre.
            props += set
                .iter()
                .map(|planting| 2.0 + 2.0 * section.length.max(200.0) / planting.every)
                .sum::<f32>();
        }
    }
    match stage
        .sections
        .iter()
        .map(|section| section.length)
        .sum::<f32>()
    {
        0.0 => Err(source.error_at_field("sections", "the stage has no `sections`")),
        metres if metres > MAX_STAGE_METRES => Err(source.error_at_field(
            "sections",
            format!("the stage is longer than the limit of {MAX_STAGE_METRES} m"),
        )),
        _ if props > MAX_STAGE_PROPS => Err(source.error_at_field(
            "scenery",
            format!("the stage has more than the limit of {MAX_STAGE_PROPS} pieces of scenery"),
        )),
        _ => Ok(()),
    }
}
