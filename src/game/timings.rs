//! How long each stage of a frame takes. Nothing is recorded until something turns it on.

use bevy::prelude::*;

use crate::{platform::clock::Instant, render::probe::Counts};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<FrameTimings>();
}

#[derive(Resource, Default, Reflect)]
#[reflect(Resource)]
pub(crate) struct FrameTimings {
    pub is_on: bool,
    /// The stages' names, in the order that they were first seen.
    pub stages: Vec<String>,
    /// The milliseconds of each stage in this frame, in the same order. Stages at the end may be missing.
    pub stage_ms: Vec<f64>,
    /// The work in one frame. While this is `None`, the next picture is counted.
    #[reflect(ignore)]
    pub counts: Option<Counts>,
}

impl FrameTimings {
    /// Adds the time from `start` until now to a stage.
    pub fn add_since(&mut self, stage: &str, start: Instant) {
        if self.is_on {
            self.add(stage, start.elapsed().as_secs_f64() * 1000.0);
        }
    }

    pub fn add(&mut self, stage: &str, ms: f64) {
        let known = self.stages.iter().position(|name| name == stage);
        let index = known.unwrap_or(self.stages.len());
        if known.is_none() {
            self.stages.push(stage.into());
        }
        self.stage_ms.resize(self.stages.len(), 0.0);
        self.stage_ms[index] += ms;
    }
}
