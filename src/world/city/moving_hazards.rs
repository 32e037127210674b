//! A kart circuit's moving hazards. Where each is follows from the time alone, so they have no state.

use std::f64::consts::{PI, TAU};

use bevy::math::DVec2;
use serde::Serialize;

use super::builder::TownBuilder;
use crate::{
    content::{
        Result,
        city::trackside::{HazardPath, MovingHazard},
    },
    world::origin::Origin,
};

/// In m/s. A faster hazard could not be seen coming.
const MAX_SPEED: f64 = 30.0;

/// Its look is left out of the map's fingerprint.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Mover {
    #[serde(skip)]
    pub figure: u16,
    #[serde(skip)]
    pub scale: f32,
    pub radius: f64,
    path: HazardPath,
    period_seconds: f64,
    phase: f64,
}

/// A mover at one moment.
pub struct MoverPose {
    pub position: DVec2,
    pub velocity: DVec2,
    pub forward: DVec2,
}

pub(super) fn build(builder: &mut TownBuilder, hazards: &[MovingHazard]) -> Result<Vec<Mover>> {
    let source = builder.source;
    let mut movers = Vec::new();
    for (index, hazard) in hazards.iter().enumerate() {
        let mover = Mover {
            figure: builder.figure(&hazard.model, Some(source))?,
            scale: hazard.scale,
            radius: hazard.solid * f64::from(hazard.scale),
            path: hazard.path,
            period_seconds: hazard.seconds,
            phase: hazard.phase,
        };
        if mover.top_speed() > MAX_SPEED {
            let message = format!(
                "this hazard reaches {:.0} m/s, past the limit of {MAX_SPEED}; give it more `seconds`",
                mover.top_speed()
            );
            return Err(Origin::Entry("hazards", index).error(source, message));
        }
        movers.push(mover);
    }
    Ok(movers)
}

impl Mover {
    /// `seconds` count from the start of the race.
    pub fn at(&self, seconds: f64) -> MoverPose {
        let (sin, cos) = libm::sincos(TAU * (seconds / self.period_seconds + self.phase));
        match self.path {
            HazardPath::Shuttle { from, to } => {
                let span = DVec2::from(to) - DVec2::from(from);
                let along = span.normalize_or(DVec2::X);
                // It swings round as it passes each end, and otherwise faces straight along its line.
                let turning = along.perp() * (cos * (1.0 - 3.0 * sin.abs()).max(0.0));
                MoverPose {
                    position: DVec2::from(from) + span * ((1.0 - cos) / 2.0),
                    velocity: along * (self.top_speed() * sin),
                    forward: (along * (3.0 * sin) - turning).normalize_or(along),
                }
            }
            HazardPath::Orbit { centre, radius } => {
                let forward = DVec2::new(cos, sin);
                MoverPose {
                    position: DVec2::from(centre) + DVec2::new(sin, -cos) * radius,
                    velocity: forward * self.top_speed(),
                    forward,
                }
            }
        }
    }

    fn top_speed(&self) -> f64 {
        let diameter = match self.path {
            HazardPath::Shuttle { from, to } => DVec2::from(from).distance(to.into()),
            HazardPath::Orbit { radius, .. } => 2.0 * radius,
        };
        PI * diameter / self.period_seconds
    }
}
