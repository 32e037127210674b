//! Why a run can set no record.

use bevy::prelude::*;

/// From the mildest to the worst. A run has the worst that has befallen it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Reflect)]
pub enum Taint {
    Seed,
    Rewound,
    Slowed,
    TakenOver,
    Reloaded,
    Edited,
}

impl Taint {
    pub(crate) fn reason(self) -> &'static str {
        match self {
            Self::Seed => "records are kept for seed 0 alone",
            Self::Rewound => "practice: this run was rewound",
            Self::Slowed => "time was paused or slowed during this run",
            Self::TakenOver => "this run was taken over from a replay",
            Self::Reloaded => "the map or tuning changed during this run",
            Self::Edited => "the car or the race was edited during this run",
        }
    }

    /// Whether it made the run easier to drive.
    pub(super) fn is_help(self) -> bool {
        self != Self::Seed
    }

    /// Whether the run's inputs alone no longer give the run.
    pub(super) fn breaks_replay(self) -> bool {
        matches!(self, Self::Reloaded | Self::Edited)
    }
}
