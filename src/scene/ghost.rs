//! Recorded runs that are shown beside the player.

use std::{path::Path, sync::Arc};

use crate::{
    content::{Result, Source, map::Mode},
    sim::{
        MAX_SEATS, Seat,
        replay::{Replay, SeatRun},
    },
};

/// Enough for each of the other players of a hot seat.
pub const MAX_GHOSTS: usize = MAX_SEATS - 1;
/// A ghost this near the player's car is hidden, since the two would flicker through each other.
pub(super) const GHOST_OVERLAP_METRES: f64 = 0.3;

#[derive(Clone)]
pub struct Ghost {
    pub label: String,
    pub run: Arc<Replay>,
}

impl Ghost {
    /// Reads a replay of this mode, and labels it with its file's name.
    pub fn read(source: &Source, mode: Mode) -> Result<Self> {
        let run = Replay::read(source)?;
        if run.setup.map.mode != mode {
            return Err(source.error(format!(
                "this run is on {}, so it cannot be a ghost in the {} mode",
                run.setup.map,
                mode.name()
            )));
        }

        let file_stem = Path::new(&source.label).file_stem().unwrap_or_default();
        Ok(Self {
            label: file_stem.to_string_lossy().into(),
            run: run.into(),
        })
    }

    /// A ghost shows one car, so a run of several players becomes one for each, under their names.
    pub fn split_seats(self) -> Vec<Self> {
        if !self.run.setup.is_shared() {
            return vec![self];
        }
        let seats = self.run.setup.seats.iter().zip(&self.run.seats);
        let ghost_of = |(seat, seat_run): (&Seat, &SeatRun)| {
            let mut run = Replay::clone(&self.run);
            run.setup.seats = vec![seat.clone()];
            run.seats = vec![seat_run.clone()];
            Self {
                label: seat.name.clone(),
                run: run.into(),
            }
        };
        seats.map(ghost_of).collect()
    }
}
