//! The cross-fade from one stage's theme to the next.

use crate::{
    sim::highway::journey::Journey,
    world::{
        curve::smoothstep,
        highway::{Highway, setting::LoadedTheme},
    },
};

// The part of a leg between two stages over which the themes blend, as shares of its length.
const BLEND_START: f64 = 0.15;
const BLEND_LENGTH: f64 = 0.7;

/// Two stages, and how far the look has gone from the first to the second, from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ThemeBlend {
    pub stages: [usize; 2],
    pub share: f32,
}

impl ThemeBlend {
    /// The blend at a distance along the road.
    pub(super) fn at(journey: &Journey, metres: f64) -> Self {
        let (leg, along) = journey.leg_at(metres);
        let share = if leg.stages[0] == leg.stages[1] {
            0.0
        } else {
            smoothstep((along / leg.length() - BLEND_START) / BLEND_LENGTH)
        };
        Self {
            stages: leg.stages,
            share: share as f32,
        }
    }

    pub fn settings(self, highway: &Highway) -> [&LoadedTheme; 2] {
        self.stages.map(|stage| &highway.stages[stage].setting)
    }

    /// The setting that has the greater weight.
    pub fn main(self, highway: &Highway) -> &LoadedTheme {
        self.settings(highway)[usize::from(self.share > 0.5)]
    }
}
