//! The live time gap between the player and a ghost.

use arrayvec::ArrayString;

use super::GO_TICKS;
use crate::{
    content::medals::Measure,
    scene::Ghost,
    sim::{CarRef, replay::SeatRun},
};

const LABEL_BYTES: usize = 20;

/// How the player stands against a ghost.
#[derive(Clone, Copy, Debug)]
pub struct Gap {
    pub label: ArrayString<LABEL_BYTES>,
    /// The ghost's final time or score.
    pub score_or_time: Option<u32>,
    /// How much later the player is at this place, in a race against time.
    pub seconds: Option<f64>,
}

impl Gap {
    /// `time_ms` is the player's clock.
    pub(super) fn to(ghost: &Ghost, own: CarRef, time_ms: u32) -> Self {
        let label = &ghost.label[..ghost.label.floor_char_boundary(LABEL_BYTES)];
        let ghost_ms = ghost_time_ms(ghost.run.solo(), own);
        Self {
            label: ArrayString::from(label).unwrap_or_default(),
            score_or_time: ghost.run.score_or_time(),
            seconds: ghost_ms.map(|ghost_ms| (f64::from(time_ms) - ghost_ms) / 1000.0),
        }
    }
}

/// When a ghost came nearest to where a car now is, between the same two gates.
fn ghost_time_ms(ghost: &SeatRun, own: CarRef) -> Option<f64> {
    let is_timed = own.race.course.card.measure == Measure::Time;
    if !is_timed || own.race.tick() <= GO_TICKS {
        return None;
    }
    if own.progress().finish_ms.is_some() {
        return ghost.finish_ms.map(f64::from);
    }

    let gates_passed = own.progress().splits_ms.len();
    let from_ms = match gates_passed.checked_sub(1) {
        Some(last_gate) => *ghost.splits_ms.get(last_gate)?,
        None => 0,
    };
    let to_ms = ghost.splits_ms.get(gates_passed).copied();
    let position = own.motion().pose.position;
    ghost.trajectory.time_nearest_ms(position, from_ms, to_ms)
}
