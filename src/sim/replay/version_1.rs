//! Reads version 1 of the replay format, which holds one player.

use serde::Deserialize;

use super::{SeatRun, Trajectory};
use crate::{
    content::{Side, map::MapId},
    sim::{Input, Rivals, Seat, Setup},
    world::Fingerprints,
};

/// The fields in the order that they are stored.
#[derive(Deserialize)]
pub(super) struct Replay {
    map: MapId,
    rivals: Rivals,
    seed: u64,
    physics_version: u32,
    fingerprints: Fingerprints,
    splits_ms: Vec<u32>,
    finish_ms: Option<u32>,
    score: Option<u32>,
    route: Vec<Side>,
    checksum: u64,
    inputs: Vec<Input>,
    trajectory: Trajectory,
    is_assisted: bool,
}

impl From<Replay> for super::Replay {
    fn from(old: Replay) -> Self {
        // It holds no count of respawns, so its presses of the button stand in for one.
        let presses = old
            .inputs
            .array_windows()
            .filter(|[before, now]| now.respawn && !before.respawn);
        let run = SeatRun {
            respawns: presses.count() as u32,
            inputs: old.inputs,
            trajectory: old.trajectory,
            splits_ms: old.splits_ms,
            finish_ms: old.finish_ms,
            score: old.score,
            route: old.route,
            place: None,
        };
        Self {
            setup: Setup {
                map: old.map,
                rivals: old.rivals,
                seed: old.seed,
                seats: vec![Seat::unnamed(0)],
                items: false,
                grid: Vec::new(),
            },
            physics_version: old.physics_version,
            fingerprints: old.fingerprints,
            seats: vec![run],
            checksum: old.checksum,
            state_version: 0,
            is_assisted: old.is_assisted,
        }
    }
}
